//! The machine's struct and its nested enums, and the patterns that reach into them.

use proc_macro2::Ident;

use super::generics::Parts;
use super::{Gen, attributes, private};
use crate::model::{ROOT, StateId};
use crate::plan::Member;
use crate::quote::{Quote, Tokens, format_ident, quote};

/// A member of a state, and the pattern that binds it.
pub(super) type Binding = (StateId, Member, Tokens);

/// One of the machine's own fields that the user did not declare.
pub(super) struct Slot {
    pub name: Ident,
    pub ty: Tokens,
    /// Its value in a new machine.
    pub empty: Tokens,
}

impl Gen<'_, '_> {
    /// The empty variant of a storage enum.
    pub(super) fn vacant(&self, name: &Ident) -> Tokens {
        let marker =
            (!self.model.header.generics.params.is_empty()).then(|| quote!((__rt::PhantomData)));
        quote!(#name::__Vacant #marker)
    }

    /// The enum of the states below `owner`, or the outermost one.
    pub(super) fn storage_enum(&self, owner: Option<StateId>) -> Ident {
        let machine = &self.model.header.name;
        owner.map_or_else(
            || format_ident!("__{}States", machine),
            |owner| format_ident!("__{}States{}", machine, owner.0),
        )
    }

    pub(super) fn variants(&self) -> Vec<Tokens> {
        let outermost = self.storage_enum(None).quoted();
        let path = |state: StateId| {
            let (owner, variant) = (
                self.plan.layout.owner(self.model, state),
                &self.model[state].variant,
            );
            let name = owner.map_or(outermost, |_| self.storage_enum(owner).quoted());
            quote!(#name::#variant)
        };
        self.model.state_ids().map(path).collect()
    }

    /// The path of the variant for `state`.
    pub(super) fn variant(&self, state: StateId) -> Tokens {
        self.variants[state.0]
    }

    /// The variant for `state`, with `value`'s code for each member and the state that it belongs to.
    #[cfg(any(feature = "reload", feature = "serde"))]
    pub(super) fn variant_with(
        &self,
        state: StateId,
        value: &dyn Fn(StateId, Member) -> Tokens,
    ) -> Tokens {
        let members = self.plan.layout.members(self.model, state);
        let members = members.into_iter().map(|(of, member)| {
            let (name, value) = (self.member_name(member), value(of, member));
            quote!(#name: #value)
        });
        let variant = self.variant(state);
        quote!(#variant { #(#members),* })
    }

    /// What stands in the enum of `owner` while data moves out of it.
    pub(super) fn emptied(&self, owner: Option<StateId>) -> Tokens {
        self.emptied.borrow_mut().extend(owner);
        self.vacant(&self.storage_enum(owner))
    }

    /// The machine after `stop`. It also stands in while fields move.
    pub(super) fn stopped(&self) -> Tokens {
        self.vacant(&self.storage_enum(None))
    }

    pub(super) fn member_name(&self, member: Member) -> Ident {
        match member {
            Member::Field(field) => {
                let field = &self.model[field];
                // Regions share a variant, and their fields may share a name.
                if self.model.starts_lane(field.state) {
                    format_ident!("__{}_{}", field.name.rust, field.state.0)
                } else {
                    field.name.ident()
                }
            }
            Member::Below(state) => private("in", state.0),
            Member::Time(state) => private("time", state.0),
            Member::Limit(transition) => private("limit", transition.0),
            Member::Armed(transition) => private("armed", transition.0),
            Member::Fired(transition) => private("fired", transition.0),
            Member::Marks(state) => private("marks", state.0),
            Member::Carried(memory) => private("memory", memory.0),
        }
    }

    pub(super) fn member_type(&self, member: Member) -> Tokens {
        let (runtime, clock, arguments) = (self.runtime, &self.clock, &self.generics.arguments);
        match member {
            Member::Field(field) => self.model[field].ty.quoted(),
            Member::Below(state) => {
                let name = self.storage_enum(Some(state));
                quote!(#name<#arguments>)
            }
            Member::Time(_) | Member::Limit(_) => quote!(#runtime::__private::Time<#clock>),
            Member::Marks(_) => quote!(::core::primitive::u32),
            Member::Armed(_) | Member::Fired(_) => quote!(::core::primitive::bool),
            Member::Carried(memory) => self.memory_type(memory),
        }
    }

    /// A private enum with the machine's generics and derives. Its empty variant also uses the generics.
    pub(super) fn private_enum(
        &self,
        name: &Ident,
        variants: &Tokens,
        can_be_empty: bool,
    ) -> Tokens {
        let Parts {
            declared,
            predicates,
            ..
        } = &self.generics;
        let (attrs, marker) = (
            &self.attrs.storage,
            super::generics::marker_type(self.model),
        );
        let vacant = (can_be_empty || marker.is_some()).then(|| quote!(__Vacant #marker));
        quote! {
            #[doc(hidden)]
            #attrs
            #[allow(dead_code, non_camel_case_types, clippy::enum_variant_names, clippy::large_enum_variant, clippy::upper_case_acronyms)]
            enum #name<#declared> where #predicates { #variants #vacant }
        }
    }

    /// Everything on the machine's struct but the states and the root's fields.
    pub(super) fn slots(&self) -> Vec<Slot> {
        self.memory_slots()
            .into_iter()
            .chain(self.signal_slots())
            .chain(self.request_slot())
            .collect()
    }

    /// The machine's struct, and then the types inside it. They follow from the code, so come last.
    pub(super) fn storage_types(&self) -> Vec<Tokens> {
        let (model, layout) = (self.model, &self.plan.layout);
        let owners = model
            .state_ids()
            .filter(|&state| layout.owns_enum(state))
            .map(Some);
        let enums = [None].into_iter().chain(owners).map(|owner| {
            let states = layout.variants_in(model, owner);
            let mut variants: Tokens = states
                .into_iter()
                .map(|state| self.variant_declaration(state))
                .collect();
            variants.extend(owner.is_none().then(|| quote!(__New,)));
            // A variant that is never used would still cost each `match` a test.
            let can_be_empty = owner.is_none_or(|owner| self.emptied.borrow().contains(&owner));
            self.private_enum(&self.storage_enum(owner), &variants, can_be_empty)
        });
        let (vis, name, attrs, states) = (
            &model.header.vis,
            &model.header.name,
            &self.attrs.machine,
            self.storage_enum(None),
        );
        let Parts {
            with_defaults,
            arguments,
            predicates,
            ..
        } = &self.generics;
        let fields = model[ROOT].fields.iter().map(|&field| {
            let field = &model[field];
            let (attrs, name, ty) = (
                attributes::print(&attributes::without_serde(&field.attrs)),
                field.name.ident(),
                &field.ty,
            );
            quote!(#attrs #name: #ty)
        });
        let slots = self
            .slots()
            .into_iter()
            .map(|Slot { name, ty, .. }| quote!(#name: #ty));
        let listing = self.listing();
        let machine = quote! {
            #attrs
            #listing
            #[allow(dead_code, clippy::struct_field_names, clippy::struct_excessive_bools)]
            #vis struct #name<#with_defaults> where #predicates {
                __state: #states<#arguments>,
                #(#fields,)*
                #(#slots,)*
            }
        };
        [machine]
            .into_iter()
            .chain(enums)
            .chain(self.memory_types())
            .collect()
    }

    fn variant_declaration(&self, state: StateId) -> Tokens {
        let (variant, members) = (
            &self.model[state].variant,
            self.plan.layout.members(self.model, state),
        );
        if members.is_empty() {
            return quote!(#variant,);
        }
        let members = members.into_iter().map(|(_, member)| {
            let attrs = if let Member::Field(field) = member {
                &self.model[field].attrs[..]
            } else {
                &[]
            };
            let (attrs, name, ty) = (
                attributes::print(&attributes::without_serde(attrs)),
                self.member_name(member),
                self.member_type(member),
            );
            quote!(#attrs #name: #ty)
        });
        quote!(#variant { #(#members),* },)
    }

    /// A pattern for the outermost enum that matches while `state` is active.
    pub(super) fn pattern(&self, state: StateId) -> Tokens {
        let layout = &self.plan.layout;
        if layout.is_bare(self.model, state) && layout.owner(self.model, state).is_none() {
            return self.variant(state);
        }
        self.pattern_within(None, state, &[])
    }

    /// A pattern for the enum of `owner` that matches while `state` is active, and binds members of
    /// `state` and its ancestors.
    pub(super) fn pattern_within(
        &self,
        owner: Option<StateId>,
        state: StateId,
        bindings: &[Binding],
    ) -> Tokens {
        let (model, layout) = (self.model, &self.plan.layout);
        let mut variants = Vec::new();
        if model.is_compound(state) && !layout.owns_enum(state) {
            variants = layout.variants_below(model, state);
        }
        let mut members = Tokens::new();
        for above in model.upwards(state) {
            if Some(above) == owner {
                break;
            }
            if layout.owns_enum(above) && !variants.is_empty() {
                let name = self.member_name(Member::Below(above));
                let inner = self.any_variant(&variants, &members);
                (variants, members) = (Vec::new(), quote!(#name: #inner,));
            }
            for (_, member, pattern) in bindings.iter().filter(|(at, ..)| *at == above) {
                // With our span on the name, rustc does not ask for the shorthand.
                let mut name = self.member_name(*member);
                name.set_span(proc_macro2::Span::call_site());
                members.extend(quote!(#name: #pattern,));
            }
            if layout.is_variant(above) {
                variants = vec![above];
            }
        }
        self.any_variant(&variants, &members)
    }

    /// A pattern for any of the variants for `states`, which all have `members`.
    fn any_variant(&self, states: &[StateId], members: &Tokens) -> Tokens {
        let patterns = states.iter().map(|&state| {
            let variant = self.variant(state);
            if self.plan.layout.is_bare(self.model, state) {
                variant
            } else {
                quote!(#variant { #members .. })
            }
        });
        quote!(#(#patterns)|*)
    }

    /// A `let` that binds members of active states, all on one path, from `states`.
    pub(super) fn bind_members(&self, bindings: &[Binding], states: &Tokens) -> Tokens {
        let Some(deepest) = bindings.iter().map(|&(state, ..)| state).max() else {
            return Tokens::new();
        };
        let pattern = self.pattern_within(None, deepest, bindings);
        quote!(let (#pattern) = #states else { __rt::impossible() };)
    }

    /// Whether any of `states` is active.
    pub(super) fn any_active(
        &self,
        states: impl IntoIterator<Item = StateId>,
        storage: &Tokens,
    ) -> Tokens {
        let patterns: Vec<Tokens> = states
            .into_iter()
            .map(|state| self.pattern(state))
            .collect();
        if patterns.is_empty() {
            quote!(false)
        } else {
            quote!((match #storage { #(#patterns)|* => true, _ => false }))
        }
    }

    pub(super) fn is_active(&self, state: StateId) -> Tokens {
        self.any_active([state], &quote!(self.__state))
    }
}
