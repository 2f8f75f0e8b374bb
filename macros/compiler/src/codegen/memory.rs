//! The slots of history and `previous`: their types, and the code that writes and reads them.

use proc_macro2::{Ident, Span};

use super::commit::Builder;
use super::storage::{Binding, Slot};
use super::{Gen, number, private};
use crate::model::generated;
use crate::model::{FieldId, ROOT, StateId};
use crate::plan::{Case, Change, Member, MemoryId, MemoryKind, Restore, Test};
use crate::quote::{Quote, Tokens, format_ident, quote};

fn locals(fields: &[FieldId]) -> Vec<Ident> {
    fields
        .iter()
        .map(|&field| generated::owned(field, Span::call_site()))
        .collect()
}

impl Gen<'_, '_> {
    pub(super) fn memory_ids(&self) -> impl Iterator<Item = MemoryId> + use<> {
        (0..self.plan.memories.len()).map(MemoryId)
    }

    pub(super) fn memory_enum(&self, memory: MemoryId) -> Ident {
        format_ident!("__{}Memory{}", self.model.header.name, memory.0)
    }

    pub(super) fn memory_type(&self, memory: MemoryId) -> Tokens {
        let (name, arguments) = (self.memory_enum(memory), &self.generics.arguments);
        quote!(#name<#arguments>)
    }

    pub(super) fn memory_types(&self) -> Vec<Tokens> {
        let declare = |id: MemoryId| {
            let memory = &self.plan[id];
            let variants = memory.cases.iter().map(|case| {
                let (variant, types) = (
                    &self.model[case.state].variant,
                    memory
                        .stored(case)
                        .iter()
                        .map(|&field| &self.model[field].ty),
                );
                quote!(#variant(#(#types),*),)
            });
            self.private_enum(&self.memory_enum(id), &variants.collect(), true)
        };
        self.memory_ids().map(declare).collect()
    }

    pub(super) fn memory_slots(&self) -> Vec<Slot> {
        let memories = self.memory_ids().filter(|&id| !self.plan[id].is_carried());
        let memories = memories.map(|id| Slot {
            name: private("memory", id.0),
            ty: self.memory_type(id),
            empty: self.vacant(&self.memory_enum(id)),
        });
        let saved = self
            .model
            .state_ids()
            .filter(|state| self.plan.saved[state.0])
            .map(|state| {
                let types = self
                    .saved_fields(state)
                    .iter()
                    .map(|&field| &self.model[field].ty);
                Slot {
                    name: private("saved", state.0),
                    ty: quote!(::core::option::Option<(#(#types,)*)>),
                    empty: quote!(__rt::None),
                }
            });
        memories.chain(saved).collect()
    }

    /// The fields that are kept from the last exit of `state`. The root's never go away.
    pub(super) fn saved_fields(&self, state: StateId) -> &[FieldId] {
        if state == ROOT {
            &[]
        } else {
            &self.model[state].fields
        }
    }

    /// A case, as a pattern or an expression over `values`.
    pub(super) fn case(
        &self,
        memory: MemoryId,
        case: &Case,
        values: impl IntoIterator<Item = impl Quote>,
    ) -> Tokens {
        let (name, variant, values) = (
            self.memory_enum(memory),
            &self.model[case.state].variant,
            values.into_iter(),
        );
        quote!(#name::#variant(#(#values),*))
    }

    fn bindings(&self, fields: &[FieldId]) -> Vec<Binding> {
        fields
            .iter()
            .zip(locals(fields))
            .map(|(&field, local)| {
                (
                    self.model[field].state,
                    Member::Field(field),
                    quote!(#local),
                )
            })
            .collect()
    }

    fn clones(&self, fields: &[FieldId]) -> Vec<Tokens> {
        fields
            .iter()
            .zip(locals(fields))
            .map(|(&field, local)| self.duplicate(field, &quote!(#local)))
            .collect()
    }

    /// The patterns of the states that carry a slot, each binding it as `__slot`.
    fn carriers(&self, memory: MemoryId) -> Tokens {
        let states = self
            .model
            .state_ids()
            .filter(|&state| self.plan.layout.has(state, Member::Carried(memory)));
        let patterns = states.map(|state| {
            self.pattern_within(
                None,
                state,
                &[(state, Member::Carried(memory), quote!(__slot))],
            )
        });
        quote!(#(#patterns)|*)
    }

    /// The slot as an `Option` of a reference: a carried one is not always there.
    pub(super) fn slot(&self, memory: MemoryId) -> Tokens {
        if !self.plan[memory].is_carried() {
            let name = private("memory", memory.0);
            return quote!(__rt::Some(&self.#name));
        }
        let carriers = self.carriers(memory);
        quote!((match &self.__state { #carriers => __rt::Some(__slot), _ => __rt::None }))
    }

    /// The state that a slot holds, or `Root`.
    pub(super) fn recalled(&self, memory: MemoryId) -> Tokens {
        let name = private("recalled", memory.0);
        quote!(self.#name())
    }

    /// Whether a slot holds a descendant of `state`.
    pub(super) fn recalls(&self, memory: MemoryId, state: StateId) -> Tokens {
        let (recalled, first, end) = (
            self.recalled(memory),
            number(state.0 + 1),
            number(self.model[state].end),
        );
        quote!((#first..#end).contains(&(#recalled as __rt::usize)))
    }

    pub(super) fn memory_test(&self, test: &Test<'_>) -> Tokens {
        match *test {
            Test::Cond(cond) => self.truth_of(cond),
            Test::Recalls(memory, state) => self.recalls(memory, state),
            Test::HasHistory {
                state,
                memory,
                exits,
            } => {
                let saved = private("saved", state.0);
                let recorded = memory.map_or(quote!(self.#saved.is_some()), |memory| {
                    self.recalls(memory, state)
                });
                let active = exits.then(|| self.is_active(state)).into_iter();
                quote!((#recorded #(|| #active)*))
            }
        }
    }

    /// What a history slot will hold once a transition's exits are done.
    pub(super) fn upcoming(&self, memory: MemoryId, exits: bool, otherwise: StateId) -> Tokens {
        let (recalled, root, otherwise) = (
            self.recalled(memory),
            self.state(ROOT),
            self.state(otherwise),
        );
        let stored = quote!(match #recalled { #root => #otherwise, __recalled => __recalled });
        if !exits {
            return stored;
        }
        let current = self.plan[memory].cases.iter().map(|case| {
            let (pattern, state) = (self.pattern(case.state), self.state(case.state));
            quote!(#pattern => #state,)
        });
        quote!(match self.__state { #(#current)* _ => #stored })
    }

    /// Statements that record the history of `state` as it exits.
    pub(super) fn record_history(&self, state: StateId) -> Tokens {
        let records = self.plan.saved[state.0] || self.plan.memories.iter().any(|memory| matches!(memory.kind, MemoryKind::History { state: of, .. } if of == state));
        let name = private("record", state.0);
        if records {
            quote!(self.#name();)
        } else {
            Tokens::new()
        }
    }

    /// The `previous` slots that a change writes.
    pub(super) fn written_by(&self, change: &Change<'_>) -> Vec<MemoryId> {
        let (model, scope) = (self.model, change.scope);
        let writes = |&id: &MemoryId| {
            let MemoryKind::Previous { lane, .. } = self.plan[id].kind else {
                return false;
            };
            let landing = change.entry.landing();
            let is_dead =
                lane.0 == 0 && !model.is_compound(landing) && !self.plan[id].live[landing.0];
            let in_lane =
                lane == model[scope.top].lane && (scope.inclusive || !model.is_parallel(scope.top));
            !self.plan[id].cases.is_empty()
                && ((in_lane && !is_dead) || model.lanes_below(scope.top).contains(&lane.0))
        };
        self.memory_ids().filter(writes).collect()
    }

    /// For each `previous` slot that a change writes, a local and its value after the exits.
    pub(super) fn captures(&self, change: &Change<'_>) -> Vec<(Ident, Tokens)> {
        let capture = |id: MemoryId| {
            let method = private("capture", id.0);
            (private("captured", id.0), quote!(self.#method()))
        };
        self.written_by(change).into_iter().map(capture).collect()
    }

    /// Stores those locals, once the commit shows whether the leaf has changed.
    pub(super) fn keep_captures(&self, change: &Change<'_>) -> Tokens {
        let keep = |id: MemoryId| {
            let (method, local) = (private("keep", id.0), private("captured", id.0));
            quote!(self.#method(#local);)
        };
        self.written_by(change).into_iter().map(keep).collect()
    }

    pub(super) fn memory_methods(&self) -> Tokens {
        let mut output: Tokens = self.memory_ids().map(|id| self.slot_methods(id)).collect();
        output.extend(
            self.plan
                .restores
                .iter()
                .enumerate()
                .map(|(index, restore)| self.restore_method(index, restore)),
        );
        for state in self
            .model
            .state_ids()
            .filter(|&state| !self.record_history(state).is_empty())
        {
            let own = self.memory_ids().filter(|&id| matches!(self.plan[id].kind, MemoryKind::History { state: of, .. } if of == state));
            let (slots, captures): (Vec<Ident>, Vec<Ident>) = own
                .map(|id| (private("memory", id.0), private("capture", id.0)))
                .collect();
            // Every clone is made before any slot is written, in case one panics.
            let mut body = quote!(#(let #slots = self.#captures();)*);
            if self.plan.saved[state.0] {
                let (saved, fields) = (private("saved", state.0), self.saved_fields(state));
                let (bind, clones) = (
                    self.bind_members(&self.bindings(fields), &quote!(&self.__state)),
                    self.clones(fields),
                );
                body.extend(quote!(#bind self.#saved = __rt::Some((#(#clones,)*));));
            }
            let name = private("record", state.0);
            output
                .extend(quote!(#[inline] fn #name(&mut self) { #body #(self.#slots = #slots;)* }));
        }
        output
    }

    fn slot_methods(&self, id: MemoryId) -> Tokens {
        let memory = &self.plan[id];
        let [case_of, recalled, capture, keep, place] =
            ["case", "recalled", "capture", "keep", "memory"].map(|stem| private(stem, id.0));
        let (ty, state_enum, root, slot, vacant) = (
            self.memory_type(id),
            &self.state_enum,
            self.state(ROOT),
            self.slot(id),
            self.vacant(&self.memory_enum(id)),
        );
        let (mut states, mut captures, mut copies) = (Tokens::new(), Tokens::new(), Tokens::new());
        for case in &memory.cases {
            let fields = memory.stored(case);
            let (held, copy, state) = (
                self.case(id, case, locals(fields)),
                self.case(id, case, self.clones(fields)),
                self.state(case.state),
            );
            let active = self.pattern_within(None, case.state, &self.bindings(fields));
            let inside = if let MemoryKind::Previous { except, .. } = &memory.kind {
                &except[..]
            } else {
                &[]
            };
            let inside: Vec<StateId> = inside
                .iter()
                .copied()
                .filter(|&skipped| self.model.is_below(skipped, case.state))
                .collect();
            let unless = (!inside.is_empty())
                .then(|| self.any_active(inside, &quote!(self.__state)))
                .into_iter();
            states.extend(quote!(#held => #state,));
            captures.extend(quote!(#active #(if !#unless)* => #copy,));
            copies.extend(quote!(#held => #copy,));
        }
        let mut store = quote!(let __leaf = Self::#case_of(&__captured); if __leaf != #root && !self.is_in(__leaf) { self.#place = __captured; });
        if memory.is_carried() {
            let carriers = self.carriers(id);
            captures.extend(quote!(#carriers => match __slot { #copies _ => #vacant },));
            store = quote!(if let #carriers = &mut self.__state { *__slot = __captured; });
        }
        let keep = matches!(memory.kind, MemoryKind::Previous { .. })
            .then(|| quote!(#[inline(always)] fn #keep(&mut self, __captured: #ty) { #store }));
        quote! {
            #[inline(always)]
            fn #case_of(__slot: &#ty) -> #state_enum { match __slot { #states _ => #root } }
            #[inline(always)]
            fn #recalled(&self) -> #state_enum { match #slot { __rt::Some(__slot) => Self::#case_of(__slot), __rt::None => #root } }
            #[inline]
            fn #capture(&self) -> #ty { match &self.__state { #captures _ => #vacant } }
            #keep
        }
    }

    fn restore_method(&self, index: usize, restore: &Restore) -> Tokens {
        let memory = &self.plan[restore.memory];
        let arms = restore.cases.iter().map(|(case, entry)| {
            let (case, mut builder) = (&memory.cases[*case], Builder::default());
            let (held, value) = (
                self.case(restore.memory, case, locals(memory.stored(case))),
                self.build(entry, &mut builder),
            );
            let statements = builder.statements;
            quote!(__rt::Some(#held) => { #statements __rt::Some(#value) })
        });
        let (name, params, slot, arguments) = (
            private("restore", index),
            &self.signature.params,
            self.slot(restore.memory),
            &self.generics.arguments,
        );
        let states = self.storage_enum(self.plan.layout.owner_below(self.model, restore.top));
        quote!(#[inline] fn #name(&self, #params) -> __rt::Option<#states<#arguments>> { match #slot { #(#arms)* _ => __rt::None } })
    }
}
