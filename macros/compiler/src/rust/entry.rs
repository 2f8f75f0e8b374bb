//! The data of states that are being entered, as the value of an enum.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::names::{number, numbered};
use super::storage::{Binding, Members, Storage};
use super::user_code::{At, UserCode};
use super::{hooks, initial, memory};
use crate::model::{FieldId, Model, ROOT, StateId, generated};
use crate::names::ours_at;
use crate::plan::{Below, Entry, Fill, Member, Restore};

/// The local that holds a field by value, or by reference while it is cloned.
pub fn owned(field: FieldId) -> TokenStream {
    generated::owned(field, Span::call_site()).into_token_stream()
}

/// The bindings of `fields` to those locals.
pub fn owned_bindings(storage: &Storage<'_>, fields: &[FieldId]) -> Vec<Binding> {
    fields
        .iter()
        .map(|&it| storage.field(it, owned(it)))
        .collect()
}

/// A clone of a field, through a reference to it. A missing `Clone` is shown at the field.
pub fn duplicate(model: &Model, field: FieldId, reference: &TokenStream) -> TokenStream {
    let ty = &model[field].ty;
    let span = ours_at(model[field].name.loc.span());
    quote_spanned!(span=> <#ty as __rt::Duplicate>::duplicate(#reference))
}

/// An `Option` of a clone of what a field was when its state last exited.
pub fn saved(code: &UserCode<'_>, field: FieldId) -> TokenStream {
    let state = code.model[field].state;
    let slot = code.names.of("saved", state);
    let index = number(field.0 - code.model[state].fields[0].0);
    let value = duplicate(code.model, field, &quote!(&__saved.#index));
    quote!((match &self.#slot { __rt::Some(__saved) => __rt::Some(#value), __rt::None => __rt::None }))
}

/// A value that is being built, and the statements that must run before it.
pub struct Builder<'p> {
    code: &'p UserCode<'p>,
    /// The local of each field whose value is at hand.
    pub given: BTreeMap<FieldId, TokenStream>,
    /// Each field that a departing one moves into, with that one.
    pub moved: BTreeMap<FieldId, FieldId>,
    /// The place whose fields are in scope, if the states have been moved out of the machine.
    pub opened: Option<At<'p>>,
    /// The statements so far.
    pub statements: TokenStream,
    /// The members, with their values, that the next variant holds.
    pub members: Members,
    locals: usize,
}

impl<'p> Builder<'p> {
    /// A builder with nothing at hand.
    pub fn new(code: &'p UserCode<'p>) -> Self {
        Self {
            code,
            given: BTreeMap::new(),
            moved: BTreeMap::new(),
            opened: None,
            statements: TokenStream::new(),
            members: Vec::new(),
            locals: 0,
        }
    }

    /// A block with the value that `build` gives, and its own statements.
    pub fn block(&self, build: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let mut inner = Self {
            given: self.given.clone(),
            moved: self.moved.clone(),
            opened: self.opened,
            locals: self.locals,
            ..Self::new(self.code)
        };
        let value = build(&mut inner);
        let statements = inner.statements;
        quote!({ #statements #value })
    }

    /// An `Option` of what the slot at `slot` restores.
    pub fn restored(&self, restore: &Restore, slot: &TokenStream) -> TokenStream {
        let code = self.code;
        let flow = code.plan.flow_below(restore.top);
        let arms = restore.cases.iter().map(|(at, entry)| {
            let case = &code.plan[restore.memory].cases[*at];
            let held = memory::case(code.storage, restore.memory, case, owned);
            let value = self.block(|inner| {
                let value = inner.state(entry);
                quote!(__rt::Some(#value))
            });
            let value = code.in_own_frame(Span::call_site(), flow, value);
            quote!(__rt::Some(#held) => #value,)
        });
        quote!(match #slot { #(#arms)* _ => __rt::None })
    }

    fn local(&mut self, value: &TokenStream) -> TokenStream {
        let name = numbered("built", self.locals);
        self.locals += 1;
        self.statements.extend(quote!(let mut #name = #value;));
        name.into_token_stream()
    }

    /// The value of the enum that holds the state of `entry`.
    pub fn state(&mut self, entry: &Entry) -> TokenStream {
        self.add_members(entry);
        match self.code.plan.layout.is_variant(entry.state) {
            true => self.finish(entry.state),
            false => self.below(&entry.below),
        }
    }

    /// The variant for `state`, with the members so far.
    pub fn finish(&mut self, state: StateId) -> TokenStream {
        let variant = self.code.storage.variant(state);
        if self.members.is_empty() {
            return variant.clone();
        }
        let members = self
            .code
            .storage
            .braced(state, &std::mem::take(&mut self.members));
        quote!(#variant { #members })
    }

    /// Adds the members of a state and of its regions. Outer defaults are evaluated first.
    pub fn add_members(&mut self, entry: &Entry) {
        let layout = &self.code.plan.layout;
        let has_enum = layout.owns_enum(entry.state);
        let (inner, data) = layout.own(entry.state).split_at(usize::from(has_enum));
        for &member in data.iter().chain(inner) {
            let value = match member {
                Member::Field(field) => {
                    if !self.given.contains_key(&field) {
                        let local = self.local(&self.fill(field, entry.fill));
                        self.given.insert(field, local);
                    }
                    self.given[&field].clone()
                }
                Member::Below(_) => {
                    let outer = std::mem::take(&mut self.members);
                    let value = self.below(&entry.below);
                    self.members = outer;
                    value
                }
                other => self.code.storage.blank(other),
            };
            self.members.push((member, value));
        }
        if !has_enum {
            self.add_regions(entry);
        }
    }

    /// Adds the members of a state's regions.
    pub fn add_regions(&mut self, entry: &Entry) {
        if let Below::Regions(regions) = &entry.below {
            regions.iter().for_each(|region| self.add_members(region));
        }
    }

    /// The value of the enum that holds the children of a state.
    pub fn below(&mut self, below: &Below) -> TokenStream {
        let code = self.code;
        let apart = |below: &Below| self.block(|inner| inner.below(below));
        match below {
            Below::Child(child) => self.state(child),
            Below::Restore(id, fallback) => {
                let restored = memory::restore(self, code, *id);
                let fallback = fallback
                    .as_deref()
                    .map_or(quote!(__rt::impossible()), apart);
                self.local(&quote! {
                    match #restored { __rt::Some(__restored) => __restored, __rt::None => #fallback }
                })
            }
            Below::IfLeft(state, left, never) => {
                let saved = code.names.of("saved", *state);
                let [left, never] = [left, never].map(|below| apart(below));
                self.local(&quote!(if self.#saved.is_some() #left else #never))
            }
            Below::Initial(id) => self.local(&initial::below(self, code, *id)),
            Below::Wanted(children, default) => {
                // Each branch ends in a variant of its own, which takes what the states above hand down.
                let members: Members = std::mem::take(&mut self.members);
                let branch = |build: &dyn Fn(&mut Self) -> TokenStream| {
                    self.block(|inner| {
                        inner.members = members.clone();
                        build(inner)
                    })
                };
                let arms = children.iter().map(|child| {
                    let [first, end] = [child.state.0, code.model[child.state].end].map(number);
                    let value: TokenStream = branch(&|inner| inner.state(child));
                    quote!(#first..#end => #value)
                });
                let default: TokenStream = branch(&|inner| inner.below(default));
                let value: TokenStream = quote!(match __call.wanted { #(#arms)* _ => #default });
                self.local(&value)
            }
            Below::Resumed => quote!(__stack.pop()),
            Below::Regions(regions) => {
                regions.iter().for_each(|region| self.add_members(region));
                self.finish(regions[0].state)
            }
            Below::Nothing => quote!(__rt::impossible()),
        }
    }

    /// The expression that `call` makes of a `&mut` to each of `fields`, each with its comma. Those have just
    /// been built, or belong to a state that stays.
    pub fn lending(
        &self,
        fields: &[FieldId],
        call: &dyn Fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let code = self.code;
        let stored = |read: FieldId| {
            let is_stored = !self.given.contains_key(&read) && code.model[read].state != ROOT;
            self.moved.get(&read).copied().or(is_stored.then_some(read))
        };
        let lent = fields
            .iter()
            .map(|&read| match (stored(read), self.opened) {
                _ if code.model[read].state == ROOT => hooks::lend_root_field(code.model, read),
                (None, _) => {
                    let local = &self.given[&read];
                    quote!(&mut #local)
                }
                (Some(read), Some(at)) => {
                    let name = code.named(at, read).2;
                    quote!(&mut *#name)
                }
                (Some(read), None) => owned(read),
            });
        let call = call(quote!(#(#lent,)*));
        let bound = fields.iter().filter(|_| self.opened.is_none());
        let bound: Vec<FieldId> = bound.copied().filter_map(stored).collect();
        if bound.is_empty() {
            return call;
        }
        let bind = code.storage.bind(
            &owned_bindings(code.storage, &bound),
            &quote!(&mut self.__state),
        );
        quote!({ #bind #call })
    }

    fn default(&self, field: FieldId) -> Option<TokenStream> {
        let declared = &self.code.model[field];
        declared.default.as_ref()?;
        Some(self.lending(&declared.reads, &|lent| {
            hooks::default_of(self.code, field, &lent)
        }))
    }

    /// The value of a field that the transition does not supply.
    fn fill(&self, field: FieldId, fill: Fill) -> TokenStream {
        let declared = &self.code.model[field];
        let ty = &declared.ty;
        let default = self.default(field).unwrap_or_else(|| match fill {
            Fill::AnyDefault => {
                quote_spanned!(ours_at(declared.name.loc.span())=> <#ty as __rt::Default>::default())
            }
            _ => quote!(__rt::missing()),
        });
        match fill {
            Fill::Default | Fill::AnyDefault => default,
            Fill::Remembered => duplicate(self.code.model, field, &owned(field)),
            Fill::Saved | Fill::SavedOrDefault => {
                let saved = saved(self.code, field);
                quote!(match #saved { __rt::Some(__saved) => __saved, __rt::None => #default })
            }
        }
    }
}
