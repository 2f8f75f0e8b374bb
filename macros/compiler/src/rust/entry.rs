//! The data of states that are being entered, as the value of an enum.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::hooks;
use super::names::{number, numbered};
use super::storage::{Binding, Storage};
use super::user_code::UserCode;
use crate::model::{FieldId, Model, generated};
use crate::names::ours_at;
use crate::plan::{Below, Entry, Fill, Member};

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
    /// Fields whose values are at hand.
    pub given: BTreeMap<FieldId, TokenStream>,
    /// The statements so far.
    pub statements: TokenStream,
    /// The members, with their values, that the next variant holds.
    pub members: Vec<TokenStream>,
    locals: usize,
}

impl<'p> Builder<'p> {
    /// A builder with nothing at hand.
    pub fn new(code: &'p UserCode<'p>) -> Self {
        Self {
            code,
            given: BTreeMap::new(),
            statements: TokenStream::new(),
            members: Vec::new(),
            locals: 0,
        }
    }

    fn local(&mut self, value: &TokenStream) -> TokenStream {
        let name = numbered("built", self.locals);
        self.locals += 1;
        self.statements.extend(quote!(let #name = #value;));
        name.into_token_stream()
    }

    /// The value of the enum that holds the state of `entry`.
    pub fn state(&mut self, entry: &Entry) -> TokenStream {
        self.add_members(entry);
        match self.code.plan.layout.is_variant(entry.state) {
            true => self.finish(self.code.storage.variant(entry.state)),
            false => self.below(&entry.below),
        }
    }

    /// `variant` with the members so far.
    pub fn finish(&mut self, variant: &TokenStream) -> TokenStream {
        match &std::mem::take(&mut self.members)[..] {
            [] => variant.clone(),
            members => quote!(#variant { #(#members),* }),
        }
    }

    /// Adds the members of a state and of its regions. Outer defaults are evaluated first.
    pub fn add_members(&mut self, entry: &Entry) {
        let layout = &self.code.plan.layout;
        let has_enum = layout.owns_enum(entry.state);
        let (inner, data) = layout.own(entry.state).split_at(usize::from(has_enum));
        for &member in data.iter().chain(inner) {
            let value = match member {
                Member::Field(field) => match self.given.remove(&field) {
                    Some(value) => value,
                    None => self.local(&self.fill(field, entry.fill)),
                },
                Member::Below(_) => {
                    let outer = std::mem::take(&mut self.members);
                    let value = self.below(&entry.below);
                    self.members = outer;
                    value
                }
                other => self.code.storage.blank(other),
            };
            let name = self.code.names.member(member);
            self.members.push(quote!(#name: #value));
        }
        self.add_regions(entry);
    }

    /// Adds the members of a state's regions.
    pub fn add_regions(&mut self, entry: &Entry) {
        if let Below::Regions(regions) = &entry.below {
            regions.iter().for_each(|region| self.add_members(region));
        }
    }

    /// The value of the enum that holds the children of a compound state.
    pub fn below(&mut self, below: &Below) -> TokenStream {
        let code = self.code;
        let apart = |below: &Below| {
            let mut inner = Builder::new(code);
            let value = inner.below(below);
            let statements = inner.statements;
            quote!({ #statements #value })
        };
        match below {
            Below::Child(child) => self.state(child),
            Below::Restore(restore, fallback) => {
                let name = code
                    .names
                    .one_of("restore", code.plan[*restore].top, restore.0);
                let args = &code.signature.private.passed;
                let fallback = fallback
                    .as_deref()
                    .map_or(quote!(__rt::impossible()), apart);
                self.local(&quote! {
                    match self.#name(#args) { __rt::Some(__restored) => __restored, __rt::None => #fallback }
                })
            }
            Below::IfLeft(state, left, never) => {
                let saved = code.names.of("saved", *state);
                let [left, never] = [left, never].map(|below| apart(below));
                self.local(&quote!(if self.#saved.is_some() #left else #never))
            }
            Below::Nothing | Below::Regions(_) => quote!(__rt::impossible()),
        }
    }

    /// The value of a field that the transition does not supply.
    fn fill(&self, field: FieldId, fill: Fill) -> TokenStream {
        let declared = &self.code.model[field];
        let ty = &declared.ty;
        let default = hooks::default_of(self.code, field).unwrap_or_else(|| match fill {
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
