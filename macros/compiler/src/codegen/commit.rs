//! Builds the new states' data, and puts it in the place of the old.
//!
//! Everything that can panic runs before the one assignment, so the machine is never between two
//! configurations. Fields that move are taken out just before it, with an empty variant standing
//! in. Only `take!` runs the user's code after that, and the whole machine then stands as stopped.

use std::collections::BTreeMap;

use proc_macro2::Span;

use super::scope::{At, tests_in};
use super::storage::Binding;
use super::{Gen, number, private};
use crate::model::generated;
use crate::model::{FieldId, Piece, ROOT, StateId, Value};
use crate::names;
use crate::plan::{Below, Change, Entry, Fill, Member, Next, Outcome};
use crate::quote::{Quote, Tokens, quote, quote_spanned};

/// An expression being built, and the statements that must run before it.
#[derive(Default)]
pub(super) struct Builder {
    /// Fields whose values are at hand.
    pub given: BTreeMap<FieldId, Option<Tokens>>,
    pub statements: Tokens,
    /// The members, with their values, that the next variant holds for its ancestors.
    inherited: Vec<Tokens>,
    locals: usize,
}

impl Builder {
    fn local(&mut self, value: &Tokens) -> Tokens {
        let name = private("built", self.locals);
        self.locals += 1;
        self.statements.extend(quote!(let #name = #value;));
        name.quoted()
    }
}

fn owned(field: FieldId) -> Tokens {
    generated::owned(field, Span::call_site()).quoted()
}

impl Gen<'_, '_> {
    /// A clone of a field, through a reference to it. A missing `Clone` is shown at the field.
    pub(super) fn duplicate(&self, field: FieldId, reference: &Tokens) -> Tokens {
        let (span, ty) = (
            names::ours_at(self.model[field].name.loc.span()),
            &self.model[field].ty,
        );
        quote_spanned!(span=> <#ty as __rt::Duplicate>::duplicate(#reference))
    }

    /// The value of the enum that holds `entry`'s state.
    pub(super) fn build(&self, entry: &Entry, builder: &mut Builder) -> Tokens {
        let mut members = std::mem::take(&mut builder.inherited);
        self.build_members(entry, builder, &mut members);
        if !self.plan.layout.is_variant(entry.state) {
            builder.inherited = members;
            return self.build_below(&entry.below, builder);
        }
        let variant = self.variant(entry.state);
        if members.is_empty() {
            variant
        } else {
            quote!(#variant { #(#members),* })
        }
    }

    fn build_members(&self, entry: &Entry, builder: &mut Builder, members: &mut Vec<Tokens>) {
        let own = self.plan.layout.own(entry.state);
        // Outer defaults are evaluated before inner ones.
        let (below, data) = own.split_at(usize::from(self.plan.layout.owns_enum(entry.state)));
        for &member in data.iter().chain(below) {
            let value = match member {
                Member::Field(field) => builder
                    .given
                    .entry(field)
                    .or_default()
                    .take()
                    .unwrap_or_else(|| builder.local(&self.fill(field, entry.fill))),
                Member::Below(_) => self.build_below(&entry.below, builder),
                other => self.blank(other),
            };
            let name = self.member_name(member);
            members.push(quote!(#name: #value));
        }
        self.build_regions(entry, builder, members);
    }

    /// The value on entry of a member that is neither a field nor an enum.
    pub(super) fn blank(&self, member: Member) -> Tokens {
        match member {
            Member::Time(_) | Member::Limit(_) => quote!(__rt::Time::ZERO),
            Member::Marks(_) => quote!(0),
            Member::Carried(memory) => self.vacant(&self.memory_enum(memory)),
            _ => quote!(false),
        }
    }

    fn build_regions(&self, entry: &Entry, builder: &mut Builder, members: &mut Vec<Tokens>) {
        if let Below::Regions(regions) = &entry.below {
            regions
                .iter()
                .for_each(|region| self.build_members(region, builder, members));
        }
    }

    fn build_below(&self, below: &Below, builder: &mut Builder) -> Tokens {
        let apart = |below: &Below| {
            let mut inner = Builder::default();
            let value = self.build_below(below, &mut inner);
            let statements = inner.statements;
            quote!({ #statements #value })
        };
        match below {
            Below::Child(child) => self.build(child, builder),
            Below::Restore(restore, fallback) => {
                let (name, args) = (private("restore", restore.0), &self.signature.args);
                let fallback = fallback
                    .as_deref()
                    .map_or(quote!(__rt::impossible()), apart);
                builder.local(&quote!(match self.#name(#args) { __rt::Some(__restored) => __restored, __rt::None => #fallback }))
            }
            Below::IfLeft(state, left, never) => {
                let (saved, left, never) = (private("saved", state.0), apart(left), apart(never));
                builder.local(&quote!(if self.#saved.is_some() #left else #never))
            }
            Below::Nothing | Below::Regions(_) => quote!(__rt::impossible()),
        }
    }

    /// The value of a field that the transition does not supply.
    pub(super) fn fill(&self, field: FieldId, fill: Fill) -> Tokens {
        let declared = &self.model[field];
        let default = self.default_of(field).unwrap_or_else(|| {
            let (span, ty) = (names::ours_at(declared.name.loc.span()), &declared.ty);
            if fill == Fill::AnyDefault {
                quote_spanned!(span=> <#ty as __rt::Default>::default())
            } else {
                quote!(__rt::missing())
            }
        });
        match fill {
            Fill::Default | Fill::AnyDefault => default,
            Fill::Remembered => self.duplicate(field, &owned(field)),
            Fill::Saved | Fill::SavedOrDefault => {
                let (saved, index) = (
                    private("saved", declared.state.0),
                    number(field.0 - self.model[declared.state].fields[0].0),
                );
                let value = self.duplicate(field, &quote!(&__saved.#index));
                quote!(match &self.#saved { __rt::Some(__saved) => #value, __rt::None => #default })
            }
        }
    }

    /// Visits the values of an outcome, and its `do` if that is wanted.
    pub(super) fn each_piece(
        &self,
        outcome: &Outcome<'_>,
        with_effects: bool,
        visit: &mut dyn FnMut(Piece<'_>),
    ) {
        self.model[outcome.transition]
            .effects
            .iter()
            .filter(|_| with_effects)
            .for_each(|effect| effect.each_piece(visit));
        outcome
            .change
            .iter()
            .flat_map(|change| &change.supplied)
            .for_each(|one| one.value.each_piece(visit));
    }

    fn taken(&self, outcome: &Outcome<'_>) -> Vec<FieldId> {
        let mut taken = Vec::new();
        self.each_piece(outcome, true, &mut |piece| {
            if let Piece::Code(code) = piece {
                taken.extend(code.takes.iter().map(|&(field, _)| field));
            }
        });
        taken
    }

    /// Stand-ins for fields that `take!` names but cannot have, which is reported elsewhere.
    pub(super) fn untakeable(&self, outcome: &Outcome<'_>, available: &[FieldId]) -> Tokens {
        let stand_in = |field: FieldId| {
            let (name, ty) = (owned(field), &self.model[field].ty);
            quote!(let #name: #ty = __rt::missing();)
        };
        self.taken(outcome)
            .into_iter()
            .filter(|field| !available.contains(field))
            .map(stand_in)
            .collect()
    }

    /// Evaluates the supplied values in written order. Bare fields that move are added to `moved`.
    fn supply(
        &self,
        change: &Change<'_>,
        builder: &mut Builder,
        moved: &mut Vec<FieldId>,
    ) -> Tokens {
        let model = self.model;
        let mut output = Tokens::new();
        for (index, one) in change.supplied.iter().enumerate() {
            let value = match one.value {
                Value::Field(field, loc) => {
                    let again = change.supplied[index + 1..].iter().any(
                        |later| matches!(later.value, Value::Field(other, _) if other == field),
                    );
                    let departs = model[*field].state != ROOT
                        && change.scope.covers(model, model[*field].state);
                    if let Some(target) = one.field.filter(|_| departs && !again) {
                        moved.push(*field);
                        *builder.given.entry(target).or_default() =
                            Some(generated::owned(*field, loc.span()).quoted());
                        continue;
                    }
                    let name = model[*field].name.ident();
                    self.duplicate(*field, &quote!(&*#name))
                }
                Value::Rust(code) => self.expression(code),
                Value::Data(_) if model.unresolved_operands && one.field.is_some() => {
                    quote!(__rt::missing())
                }
                Value::Data(_) if one.field.is_none() => continue,
                Value::Data(operand) => self.owned(operand),
            };
            let local = private("value", index);
            let ty = one.field.map(|field| &model[field].ty).into_iter();
            output.extend(quote!(let #local #(: #ty)* = #value;));
            if let Some(field) = one.field {
                *builder.given.entry(field).or_default() = Some(local.quoted());
            }
        }
        output
    }

    /// The values, the defaults and the assignment.
    pub(super) fn commit(&self, outcome: &Outcome<'_>, change: &Change<'_>, at: &At) -> Tokens {
        let (model, layout, scope) = (self.model, &self.plan.layout, change.scope);
        let (mut builder, mut moved) = (Builder::default(), Vec::new());
        let values = self.supply(change, &mut builder, &mut moved);

        // The enum whose value is replaced, that value, and what it keeps of the old one.
        let mut kept: Vec<Binding> = Vec::new();
        let mut keep = |holder: StateId, member: Member| {
            let local = if let Member::Field(field) = member {
                owned(field)
            } else {
                private("kept", kept.len()).quoted()
            };
            let name = self.member_name(member);
            kept.push((holder, member, quote!(mut #local)));
            quote!(#name: #local)
        };
        let (owner, value) = if scope.inclusive && scope.top == ROOT {
            (None, self.build(&change.entry, &mut builder))
        } else if !scope.inclusive && model.is_compound(scope.top) {
            for (state, member) in layout.handed_down(model, scope.top) {
                builder.inherited.push(keep(state, member));
            }
            (
                layout.owner_below(model, scope.top),
                self.build_below(&change.entry.below, &mut builder),
            )
        } else {
            let (cell, mut members) = (layout.cell(model, scope.top), Vec::new());
            for (state, member) in layout.members(model, cell) {
                if !scope.covers(model, state) {
                    let on_path = model.contains(state, at.state) && model.contains(cell, state);
                    members.push(keep(if on_path { state } else { cell }, member));
                }
            }
            if scope.inclusive {
                self.build_members(&change.entry, &mut builder, &mut members)
            } else {
                self.build_regions(&change.entry, &mut builder, &mut members)
            }
            let variant = self.variant(cell);
            (
                layout.owner(model, cell),
                quote!(#variant { #(#members),* }),
            )
        };
        let place: Vec<Binding> = owner
            .map(|owner| (owner, Member::Below(owner), quote!(__place)))
            .into_iter()
            .collect();
        let built = builder.statements;
        if !self.taken(outcome).is_empty() {
            return self.commit_taking(
                outcome,
                at,
                Taking {
                    owner,
                    place,
                    kept,
                    values,
                    built,
                    value,
                },
            );
        }
        let prelude = (!values.is_empty()).then(|| {
            self.prelude(
                at,
                &tests_in(|visit| self.each_piece(outcome, false, visit)),
            )
        });
        if owner.is_none() && kept.is_empty() && moved.is_empty() {
            return quote!(#prelude #values #built self.__state = #value;);
        }
        let find = if owner.is_some() {
            self.bind_members(&place, &quote!(&mut self.__state))
        } else {
            quote!(let __place = &mut self.__state;)
        };
        kept.extend(
            moved
                .into_iter()
                .map(|field| (model[field].state, Member::Field(field), owned(field))),
        );
        let assign = self.replace(owner, &kept, &quote!(*__place = #value;));
        quote!(#prelude #values #built #find #assign)
    }

    /// Runs `body` with `bindings` moved out of `__place`. The rest of the old value drops after it.
    fn replace(&self, owner: Option<StateId>, bindings: &[Binding], body: &Tokens) -> Tokens {
        let Some(deepest) = bindings.iter().map(|&(state, ..)| state).max() else {
            return *body;
        };
        let (vacant, pattern) = (
            self.emptied(owner),
            self.pattern_within(owner, deepest, bindings),
        );
        quote!(match __rt::replace(__place, #vacant) { #pattern => { #body } _ => __rt::impossible() };)
    }

    fn commit_taking(&self, outcome: &Outcome<'_>, at: &At, taking: Taking) -> Tokens {
        let model = self.model;
        let Taking {
            owner,
            mut place,
            mut kept,
            values,
            built,
            value,
        } = taking;
        let acts = self.acts_in_commit(outcome);
        let visible = self.visible(at);
        let stored = model
            .visible_fields(at.state)
            .into_iter()
            .filter(|&field| model[field].state != ROOT);
        let (outside, inside): (Vec<FieldId>, Vec<FieldId>) = stored.partition(|&field| {
            owner.is_some_and(|owner| model.contains(model[field].state, owner))
        });
        let named = |field: &FieldId| {
            (
                model[*field].state,
                Member::Field(*field),
                model[*field].name.ident().quoted(),
            )
        };
        place.extend(
            outside
                .iter()
                .filter(|field| visible.contains(field))
                .map(named),
        );
        let mut lent = Tokens::new();
        for &field in &inside {
            let (name, local) = (model[field].name.ident(), owned(field));
            lent.extend(
                visible
                    .contains(&field)
                    .then(|| quote!(let #name = &mut #local;)),
            );
            if kept
                .iter()
                .all(|&(_, member, _)| member != Member::Field(field))
            {
                kept.push((model[field].state, Member::Field(field), quote!(mut #local)));
            }
        }
        // A `previous` slot may be inside the states, so it is read while they are in place.
        let recalls = outcome
            .change
            .as_ref()
            .is_some_and(|change| matches!(change.next, Next::Recalled(_)));
        let (early, late) = if recalls {
            (built, Tokens::new())
        } else {
            (Tokens::new(), built)
        };
        let tests = self.bind_tests(&tests_in(|visit| self.each_piece(outcome, acts, visit)));
        let find = if owner.is_some() {
            self.bind_members(&place, &quote!(&mut __whole))
        } else {
            quote!(let __place = &mut __whole;)
        };
        let (stopped, params, root, untaken) = (
            self.stopped(),
            self.bind_params(at),
            self.bind_root_fields(&visible),
            self.untakeable(outcome, &inside),
        );
        let effects = acts.then(|| self.effects(&model[outcome.transition].effects, false));
        let body = quote!(#params #root #lent #untaken #effects #values #late *__place = #value; self.__state = __whole;);
        let assign = self.replace(owner, &kept, &body);
        quote!(#tests #early let mut __whole = __rt::replace(&mut self.__state, #stopped); #find #assign)
    }
}

/// The parts of a commit that uses `take!`.
struct Taking {
    owner: Option<StateId>,
    place: Vec<Binding>,
    kept: Vec<Binding>,
    values: Tokens,
    built: Tokens,
    value: Tokens,
}
