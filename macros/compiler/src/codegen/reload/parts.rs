//! Takes the states apart and puts others together, for transitions that were not compiled.
//!
//! Every member has a place in an array of one enum, with a variant for each type. A transition
//! fills such an array with the new fields, opens the old states into another, and builds the new
//! states from the two.

use crate::codegen::{Gen, number, private, signal};
use crate::model::generated;
use crate::model::{FieldId, ROOT, StateId};
use crate::plan::Member;
use crate::quote::{Tokens, format_ident, quote};
use crate::reload::{Catalogue, Part};

impl Gen<'_, '_> {
    pub(super) fn value_enum(&self, catalogue: &Catalogue) -> Tokens {
        let (declared, predicates, clock, marker) = (
            &self.generics.declared,
            &self.generics.predicates,
            &self.clock,
            crate::codegen::generics::marker_type(self.model),
        );
        let (variants, types) = (
            (0..catalogue.types.len()).map(|class| private("Class", class)),
            &catalogue.types,
        );
        quote! {
            #[allow(clippy::large_enum_variant)]
            enum __Value<#declared> where #predicates { #(#variants(#types),)* Time(__rt::Time<#clock>), Flag(__rt::bool), Marks(__rt::u32), Unused #marker }
        }
    }

    /// The variant of `__Value` that holds a member.
    fn holder(&self, catalogue: &Catalogue, member: Member) -> Tokens {
        let variant = match member {
            Member::Field(field) => private("Class", catalogue.classes[field.0]),
            Member::Time(_) | Member::Limit(_) => format_ident!("Time"),
            Member::Marks(_) => format_ident!("Marks"),
            _ => format_ident!("Flag"),
        };
        quote!(__Value::#variant)
    }

    pub(super) fn parts_type(&self, catalogue: &Catalogue) -> Tokens {
        let (arguments, count) = (&self.generics.arguments, number(catalogue.parts.len()));
        quote!([__rt::Option<__Value<#arguments>>; #count])
    }

    /// The index of each part that is a member of a state.
    fn places(catalogue: &Catalogue) -> std::collections::BTreeMap<Member, Tokens> {
        catalogue
            .parts
            .iter()
            .enumerate()
            .filter_map(|(at, (part, _))| {
                if let Part::Member(_, member) = part {
                    Some((*member, number(at)))
                } else {
                    None
                }
            })
            .collect()
    }

    pub(super) fn part_methods(&self, catalogue: &Catalogue) -> Tokens {
        let (parts, arguments, states, places) = (
            self.parts_type(catalogue),
            &self.generics.arguments,
            self.storage_enum(None),
            Self::places(catalogue),
        );
        let place = |member: Member| (places[&member], self.holder(catalogue, member));
        let (open, assemble, lanes) = (
            self.open(None, &quote!(__states), &place),
            self.assemble(None, &place),
            number(self.model.lanes.len()),
        );
        let constants = (0..catalogue.types.len())
            .filter(|&class| catalogue.primitive(class).is_some())
            .map(|class| {
                let (index, variant) = (number(class), private("Class", class));
                quote!(#index => __Value::#variant(__constant.get()),)
            });
        let (payloads, fills) = (self.payload_methods(catalogue), self.fill_method(catalogue));
        quote! {
            #[inline]
            fn __open(__states: #states<#arguments>, __old: &mut #parts) { #open }
            #[inline]
            fn __assemble(__leaves: &[__rt::u16; #lanes], __scope: __rt::rules::Scope, __old: &mut #parts, __new: &mut #parts) -> #states<#arguments> { #assemble }
            fn __constant(__class: __rt::u32, __constant: &__rt::rules::Constant) -> __Value<#arguments> { match __class { #(#constants)* _ => __rt::impossible() } }
            #payloads
            #fills
        }
    }

    fn open(
        &self,
        owner: Option<StateId>,
        value: &Tokens,
        place: &dyn Fn(Member) -> (Tokens, Tokens),
    ) -> Tokens {
        let variants = self.plan.layout.variants_in(self.model, owner);
        let arms = variants.into_iter().map(|state| {
            let members = self.plan.layout.members(self.model, state);
            let (names, locals): (Vec<_>, Vec<_>) = members
                .iter()
                .enumerate()
                .map(|(at, &(_, member))| (self.member_name(member), private("member", at)))
                .collect();
            let stores = members
                .iter()
                .zip(&locals)
                .map(|(&(_, member), local)| match member {
                    Member::Below(inner) => self.open(Some(inner), &quote!(#local), place),
                    _ => {
                        let (index, holder) = place(member);
                        quote!(__old[#index] = __rt::Some(#holder(#local));)
                    }
                });
            let variant = self.variant(state);
            quote!(#variant { #(#names: #locals),* } => { #(#stores)* })
        });
        quote!(match #value { #(#arms)* _ => {} })
    }

    fn assemble(
        &self,
        owner: Option<StateId>,
        place: &dyn Fn(Member) -> (Tokens, Tokens),
    ) -> Tokens {
        let value = |of: StateId, member: Member| {
            let blank = match member {
                Member::Below(inner) => return self.assemble(Some(inner), place),
                Member::Field(_) => quote!(__rt::impossible()),
                _ => self.blank(member),
            };
            let ((index, holder), of) = (place(member), number(of.0));
            quote!(match if __scope.covers(#of) { &mut __new[#index] } else { &mut __old[#index] }.take() { __rt::Some(#holder(__part)) => __part, _ => #blank })
        };
        let variants = self.plan.layout.variants_in(self.model, owner);
        let arms = variants.into_iter().map(|state| {
            let (first, end) = (number(state.0), number(self.model[state].end));
            let variant = self.variant_with(state, &value);
            quote!(#first..#end => #variant,)
        });
        let lane = number(owner.map_or(0, |owner| self.model[owner].lane.0));
        quote!(match __leaves[#lane] { #(#arms)* _ => __rt::impossible() })
    }

    /// `Some` of a clone of what `reference` refers to, or `None` if its type is not `Clone`.
    fn try_clone(&self, catalogue: &Catalogue, class: usize, reference: &Tokens) -> Tokens {
        let (ty, variant) = (&catalogue.types[class], private("Class", class));
        quote!(__rt::rules::Of::<#ty>::new().try_clone(#reference).map(__Value::#variant))
    }

    /// Methods that clone one part, and that move all the parts of a payload.
    fn payload_methods(&self, catalogue: &Catalogue) -> Tokens {
        let (model, mut clones) = (self.model, Tokens::new());
        let mut moves: std::collections::BTreeMap<(bool, usize), (Tokens, Tokens)> =
            std::collections::BTreeMap::new();
        for (index, &(part, class)) in catalogue.parts.iter().enumerate() {
            let (Some(class), index) = (class, number(index)) else {
                continue;
            };
            let bind = match part {
                Part::Member(ROOT, Member::Field(field)) => {
                    let name = model[field].name.ident();
                    quote!(let __part = &self.#name;)
                }
                Part::Member(state, member) => {
                    self.bind_members(&[(state, member, quote!(__part))], &quote!(&self.__state))
                }
                Part::Signal(variant, at) | Part::Event(variant, at) => {
                    let is_signal = matches!(part, Part::Signal(..));
                    let (path, slot, members) = self.payload_place(is_signal, variant);
                    let (member, local, holder) =
                        (&members[at], private("part", at), private("Class", class));
                    let (pattern, stores) = moves.entry((is_signal, variant)).or_default();
                    pattern.extend(quote!(#member: #local,));
                    stores.extend(quote!(__old[#index] = __rt::Some(__Value::#holder(#local));));
                    quote!(let __rt::Some(#path { #member: __part, .. }) = &#slot else { return __rt::None };)
                }
            };
            let clone = self.try_clone(catalogue, class, &quote!(__part));
            clones.extend(quote!(#index => { #bind #clone }));
        }
        let moves = moves.into_iter().map(|((is_signal, variant), (pattern, stores))| {
            let ((path, slot, _), index) = (self.payload_place(is_signal, variant), number(variant));
            quote!((#is_signal, #index) => if let __rt::Some(#path { #pattern .. }) = #slot.take() { #stores },)
        });
        let (parts, arguments, event, lifetimes) = (
            self.parts_type(catalogue),
            &self.generics.arguments,
            self.now_types().0,
            &self.signature.event_lifetimes,
        );
        quote! {
            fn __clone_part<#lifetimes>(&self, __index: __rt::u32, __event: &__rt::Option<#event>) -> __rt::Option<__Value<#arguments>> {
                #[allow(unused_imports)] use __rt::rules::Lacking as _;
                match __index { #clones _ => __rt::None }
            }
            #[inline]
            fn __move_payload<#lifetimes>(&mut self, __payload: (__rt::bool, __rt::u32), __event: &mut __rt::Option<#event>, __old: &mut #parts) {
                match __payload { #(#moves)* _ => {} }
            }
        }
    }

    /// The path of a payload's type, the `Option` that holds it, and its members.
    fn payload_place(&self, is_signal: bool, index: usize) -> (Tokens, Tokens, Vec<Tokens>) {
        if is_signal {
            let (name, slot) = (self.signal_struct(index), private("signal", index));
            return (
                quote!(#name),
                quote!(self.#slot),
                signal::members(&self.signals()[index]).0,
            );
        }
        let variant = self
            .model
            .events
            .as_ref()
            .map(|events| &events.variants[index]);
        let (path, name) = (
            self.model.event_path(),
            variant.map(|variant| variant.name.ident()),
        );
        (
            quote!(#path::#name),
            quote!((*__event)),
            variant
                .map(|variant| signal::members(variant).0)
                .unwrap_or_default(),
        )
    }

    /// The method that gives a field its default, or what the machine remembers of it.
    fn fill_method(&self, catalogue: &Catalogue) -> Tokens {
        let (model, places) = (self.model, Self::places(catalogue));
        let mut arms = Tokens::new();
        for field in (0..model.fields.len())
            .map(FieldId)
            .filter(|&field| model[field].state != ROOT)
        {
            let (state, ty) = (model[field].state, &model[field].ty);
            let (index, holder) = (
                &places[&Member::Field(field)],
                self.holder(catalogue, Member::Field(field)),
            );
            let default = self.default_of(field).map_or(
                quote!(__rt::rules::Of::<#ty>::new().try_default()),
                |default| quote!(__rt::Some(#default)),
            );
            let mut remembered = Tokens::new();
            if self.plan.saved[state.0] {
                let (slot, at) = (
                    private("saved", state.0),
                    number(field.0 - model[state].fields[0].0),
                );
                let clone = self.duplicate(field, &quote!(&__saved.#at));
                remembered.extend(quote!(__rt::rules::Fill::Saved if self.#slot.is_some() => self.#slot.as_ref().map(|__saved| #clone),));
            }
            for id in self.memory_ids() {
                let (memory, local) = (
                    &self.plan[id],
                    generated::owned(field, proc_macro2::Span::call_site()),
                );
                let cases = memory
                    .cases
                    .iter()
                    .filter(|case| memory.stored(case).contains(&field));
                let cases: Vec<Tokens> = cases
                    .map(|case| {
                        self.case(
                            id,
                            case,
                            memory.stored(case).iter().map(|&other| {
                                if other == field {
                                    quote!(#local)
                                } else {
                                    quote!(_)
                                }
                            }),
                        )
                    })
                    .collect();
                let (slot, memory, clone) = (
                    private("memory", id.0),
                    number(id.0),
                    self.duplicate(field, &quote!(#local)),
                );
                remembered.extend((!cases.is_empty()).then(|| quote!(__rt::rules::Fill::Remembered(#memory) => match &self.#slot { #(#cases)|* => __rt::Some(#clone), _ => __rt::None },)));
            }
            arms.extend(quote!(#index => match __fill { #remembered _ => #default }.map(#holder),));
        }
        let (params, arguments) = (&self.signature.params, &self.generics.arguments);
        quote! {
            #[inline]
            fn __fill(&self, __index: __rt::u32, __fill: __rt::rules::Fill, #params) -> __rt::Option<__Value<#arguments>> {
                #[allow(unused_imports)] use __rt::rules::Lacking as _;
                match __index { #arms _ => __rt::None }
            }
        }
    }
}
