//! The patterns and values that reach into the machine's nested enums.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::names::Names;
use crate::model::{Delay, FieldId, Model, Quantum, ROOT, StateId, TransitionId, Trigger};
use crate::plan::{Member, Plan};

/// rustc's time to check a pattern grows with the square of its variant's members. A variant with more
/// than this has them in nested groups.
const MOST_NAMED: usize = 32;
/// The most parts of one such group. Derives take tuples of up to twelve.
const GROUP: usize = 8;

/// Some members of one variant, each with its type, value or pattern.
pub type Members = Vec<(Member, TokenStream)>;

/// A member of a state, and the pattern that binds it.
pub type Binding = (StateId, Member, TokenStream);

/// Where the data of one machine is, as Rust.
pub struct Storage<'p> {
    pub model: &'p Model,
    pub plan: &'p Plan<'p>,
    pub names: &'p Names<'p>,
    /// The type that timers count with.
    pub clock: TokenStream,
    /// For each state, the path of its variant.
    variants: Vec<TokenStream>,
    /// For each variant with nested groups, the place of each member.
    wide: BTreeMap<StateId, BTreeMap<Member, usize>>,
}

/// The clock's own type, or a wider one if a delay might not fit in it.
fn clock_type(model: &Model, runtime: &TokenStream) -> TokenStream {
    let ty = match &model.clock.step {
        Some((_, ty)) => ty.clone(),
        None => quote!(::core::primitive::u32),
    };
    let most: u128 = match model.clock.type_name.as_str() {
        "u16" => u16::MAX.into(),
        "u32" | "usize" => u32::MAX.into(),
        "u64" | "u128" => u128::MAX,
        _ => u8::MAX.into(),
    };
    let may_not_fit = |id: TransitionId| match model[id].trigger {
        Trigger::After(Delay::Fixed(delay)) => delay > most,
        // The constant for an alarm is in milliseconds, so the clock's type says nothing of its size.
        Trigger::After(Delay::Rust(_)) => model.is_alarm(id),
        // Periods are counted from the entry of the state, however long ago that was.
        Trigger::Every(_) => true,
        _ => false,
    };
    // How late a timer is must not be lost to a narrow type.
    // Nor must a count of ticks.
    let may_lose_time = model
        .uses
        .iter()
        .any(|it| it.carries_over || it.counts_ticks)
        && most < u32::MAX.into();
    let cooldowns = model.transitions.iter().flat_map(|it| &it.cooldown);
    let mut countdowns = cooldowns.chain(model.lasting.iter().map(|it| &it.delay));
    let has_long_countdown =
        countdowns.any(|it| matches!(it, Delay::Fixed(delay) if *delay > most));
    let is_integer = model.clock.quantum != Quantum::Nanosecond;
    match is_integer
        && (model.is_open()
            || may_lose_time
            || has_long_countdown
            || model.transition_ids().any(may_not_fit))
    {
        true => quote!(#runtime::__private::Wide<#ty>),
        false => ty,
    }
}

impl<'p> Storage<'p> {
    /// The storage that `plan` lays out.
    pub fn new(plan: &'p Plan<'p>, names: &'p Names<'p>) -> Self {
        let model = plan.model;
        let path = |state: StateId| {
            let name = names.storage_enum(plan.layout.owner(model, state));
            let variant = &model[plan.layout.variant_name(model, state)].variant;
            quote!(#name::#variant)
        };
        let places = |state: StateId| {
            let members = plan.layout.members(model, state).into_iter().map(|it| it.1);
            let places: BTreeMap<Member, usize> = members.zip(0..).collect();
            // A group has no room for an attribute.
            let has_attribute = |member: &Member| matches!(member, Member::Field(it) if model[*it].attrs.iter().any(|attr| attr.name != "doc"));
            (places.len() > MOST_NAMED && !places.keys().any(has_attribute))
                .then_some((state, places))
        };
        let parallel = model.state_ids().filter(|&it| {
            model.is_parallel(it)
                && plan.layout.is_variant(it)
                && (it == ROOT || !model.starts_lane(it))
        });
        Self {
            wide: parallel.filter_map(places).collect(),
            model,
            plan,
            names,
            clock: clock_type(model, names.runtime),
            variants: model.state_ids().map(path).collect(),
        }
    }

    /// The path of the variant for `state`.
    pub fn variant(&self, state: StateId) -> &TokenStream {
        &self.variants[state.0]
    }

    /// The variant for `state`, with `value`'s code for each member and the state that it belongs to.
    pub fn variant_with(
        &self,
        state: StateId,
        value: &dyn Fn(StateId, Member) -> TokenStream,
    ) -> TokenStream {
        let members = self.plan.layout.members(self.model, state).into_iter();
        let members = members.map(|(of, member)| (member, value(of, member)));
        let members = self.braced(state, &members.collect());
        let variant = self.variant(state);
        quote!(#variant { #members })
    }

    /// Whether the variant for `state` has its members in nested groups.
    pub fn is_wide(&self, state: StateId) -> bool {
        self.wide.contains_key(&state)
    }

    /// What stands in the braces of the variant for `state`. A pattern may leave members out.
    pub fn braced(&self, state: StateId, members: &Members) -> TokenStream {
        let Some(places) = self.wide.get(&state).filter(|_| !members.is_empty()) else {
            let names = members.iter().map(|&(member, _)| self.names.member(member));
            let items = members.iter().map(|(_, item)| item);
            return quote!(#(#names: #items,)*);
        };
        let items: BTreeMap<usize, &TokenStream> = members
            .iter()
            .map(|(it, item)| (places[it], item))
            .collect();
        let group = self.group(state, &items, 0..places.len());
        quote!(__members: #group,)
    }

    /// The group for the members at `places`, with `_` for those that `items` lacks.
    fn group(
        &self,
        state: StateId,
        items: &BTreeMap<usize, &TokenStream>,
        places: Range<usize>,
    ) -> TokenStream {
        match items.range(places.clone()).next() {
            None => quote!(_),
            Some((_, &item)) if places.len() == 1 => item.clone(),
            Some(_) => {
                let name = self.names.group(state, &places);
                let parts = parts(places).map(|it| self.group(state, items, it));
                quote!(#name(#(#parts,)*))
            }
        }
    }

    /// The empty variant of a private enum.
    pub fn vacant(&self, name: &Ident) -> TokenStream {
        let is_generic = !self.model.header.generics.params.is_empty();
        let marker = is_generic.then(|| quote!((__rt::PhantomData)));
        quote!(#name::__Vacant #marker)
    }

    /// The states of a machine after `stop`.
    pub fn stopped(&self) -> TokenStream {
        self.vacant(&self.names.storage_enum(None))
    }

    /// A pattern for a machine that is new, or else for one that is stopped or in a final state.
    pub fn not_running(&self, new: bool) -> TokenStream {
        let model = self.model;
        let states = self.names.storage_enum(None);
        let finals = model[ROOT]
            .children
            .iter()
            .filter(|&&it| model.ends_machine(it) && model.is_compound(ROOT));
        let finals = finals.map(|&state| self.pattern(state));
        match new {
            true => quote!(#states::__New),
            false => quote!(#states::__Vacant { .. } #(| #finals)*),
        }
    }

    /// A pattern that names each variant of the outermost enum, but for those of `states`.
    pub fn other_variants(&self, states: &BTreeSet<StateId>) -> TokenStream {
        let all = self.plan.layout.variants_in(self.model, None).into_iter();
        let others = all
            .filter(|it| !states.contains(it))
            .map(|it| self.variant(it));
        let name = self.names.storage_enum(None);
        quote!(#(#others { .. } |)* #name::__New | #name::__Vacant { .. })
    }

    /// The value on entry of a member that is neither a field nor an enum.
    pub fn blank(&self, member: Member) -> TokenStream {
        match member {
            Member::Time(_) | Member::Ticks(_) | Member::Limit(_) | Member::Spent(_) => {
                quote!(__rt::Time::ZERO)
            }
            Member::Stack(_) => quote!(__rt::Stack::EMPTY),
            Member::Marks(_) => quote!(0),
            Member::Carried(memory) => self.vacant(&self.names.memory_enum(memory)),
            _ => quote!(false),
        }
    }

    /// A pattern for the outermost enum that matches while `state` is active.
    pub fn pattern(&self, state: StateId) -> TokenStream {
        let layout = &self.plan.layout;
        if layout.is_bare(self.model, state) && layout.owner(self.model, state).is_none() {
            return self.variant(state).clone();
        }
        self.pattern_within(None, state, &[])
    }

    /// A pattern for the enum of `owner` that matches while `state` is active, and binds members of
    /// `state` and its ancestors.
    pub fn pattern_within(
        &self,
        owner: Option<StateId>,
        state: StateId,
        bindings: &[Binding],
    ) -> TokenStream {
        let model = self.model;
        let layout = &self.plan.layout;
        let mut variants = Vec::new();
        if model.is_compound(state) && !layout.owns_enum(state) {
            variants = layout.variants_below(model, state);
        }
        let mut members = Members::new();
        for above in model.upwards(state).take_while(|&it| Some(it) != owner) {
            if layout.owns_enum(above) && !variants.is_empty() {
                let inner = self.any_variant(&std::mem::take(&mut variants), &members);
                members = vec![(Member::Below(above), inner)];
            }
            let own = bindings.iter().filter(|(at, ..)| *at == above);
            members.extend(own.map(|(_, member, pattern)| (*member, pattern.clone())));
            if layout.is_variant(above) {
                variants = vec![above];
            }
        }
        self.any_variant(&variants, &members)
    }

    /// A pattern for any of the variants for `states`, which all have `members`.
    fn any_variant(&self, states: &[StateId], members: &Members) -> TokenStream {
        let patterns = states.iter().map(|&state| {
            let variant = self.variant(state);
            match self.plan.layout.is_bare(self.model, state) {
                true => variant.clone(),
                false => {
                    let members = self.braced(state, members);
                    quote!(#variant { #members .. })
                }
            }
        });
        quote!(#(#patterns)|*)
    }

    /// The binding of a field to `name`.
    pub fn field(&self, field: FieldId, name: impl ToTokens) -> Binding {
        let state = self.model[field].state;
        (state, Member::Field(field), name.into_token_stream())
    }

    /// The bindings of those of `members` that `state` has, each to its own name.
    pub fn members(&self, state: StateId, members: &[Member]) -> Vec<Binding> {
        let present = members
            .iter()
            .filter(|&&it| self.plan.layout.has(state, it));
        let binding = |&it: &Member| (state, it, self.names.member(it).into_token_stream());
        present.map(binding).collect()
    }

    /// A `let` that binds members of active states, all on one path, from `states`.
    pub fn bind(&self, bindings: &[Binding], states: &TokenStream) -> TokenStream {
        let Some(deepest) = bindings.iter().map(|&(state, ..)| state).max() else {
            return TokenStream::new();
        };
        let pattern = self.pattern_within(None, deepest, bindings);
        quote!(let (#pattern) = #states else { __rt::impossible() };)
    }

    /// A block that gives one member of an active state, as `states` lends it.
    pub fn member(&self, state: StateId, member: Member, states: &TokenStream) -> TokenStream {
        let bind = self.bind(&self.members(state, &[member]), states);
        let name = self.names.member(member);
        quote!(({ #bind #name }))
    }

    /// Whether any of `states` is active in `storage`.
    pub fn any_active(&self, states: &[StateId], storage: &TokenStream) -> TokenStream {
        if states.is_empty() {
            return quote!(false);
        }
        let patterns = states.iter().map(|&state| self.pattern(state));
        quote!((match #storage { #(#patterns)|* => true, _ => false }))
    }

    /// The active leaf or parallel state at or below `state`, in its lane, while it is active.
    pub fn leaf_below(&self, state: StateId) -> TokenStream {
        let method = self.names.leaf(self.model[state].lane);
        match self.model.is_compound(state) {
            true => quote!(self.#method()),
            false => self.names.state(state),
        }
    }
}

/// The parts of a group of members.
pub fn parts(places: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let width = places.len().div_ceil(GROUP);
    let starts = places.clone().step_by(width);
    starts.map(move |at| at..places.end.min(at + width))
}
