//! What a live machine has beside the ordinary items: `NameChart`, `NameLive`, and the compiled pieces.

mod api;
mod pieces;
mod scope;
mod tables;
mod values;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::catalogue::Catalogue;
use crate::expand::{Library, Sources};
use crate::model::{FieldId, Model};
use crate::rust::names::numbered;
use crate::rust::{Extras, UserCode};

/// The actions that a step of a live machine can hold at least, and the events that can wait in a call.
const LEAST_ACTIONS: usize = 32;
const LEAST_QUEUE: usize = 16;

/// What the functions here share.
struct Live<'p> {
    code: &'p UserCode<'p>,
    model: &'p Model,
    catalogue: Catalogue<'p>,
    /// The private enum with a variant for each class, which also stands for the machine in the runtime's traits.
    value_enum: Ident,
    /// That type, with its generic arguments.
    value: TokenStream,
    /// The room of a call.
    actions: usize,
    queue: usize,
}

/// Adds those items.
pub fn add(
    code: &UserCode<'_>,
    written: (&Library, &Sources<'_>),
    [serde, inspect]: [bool; 2],
    extras: &mut Extras,
) {
    let model: &Model = code.model;
    let value_enum: Ident = format_ident!("__{}", model.type_name("LiveValue"));
    let arguments: &TokenStream = &code.names.generics.arguments;
    // Twice the compiled bound leaves room for edits.
    let actions: usize = (2 * code.plan.action_capacity)
        .max(model.limits.actions)
        .max(LEAST_ACTIONS);
    let live = Live {
        code,
        model,
        catalogue: Catalogue::new(code.plan),
        value: quote!(#value_enum<#arguments>),
        value_enum,
        actions: if model.actions.is_some() { actions } else { 0 },
        queue: model.limits.queue.max(LEAST_QUEUE),
    };
    extras.types.extend(api::types(&live));
    extras.types.push(values::value_enum(&live));
    extras.impls.extend([
        api::impls(&live, inspect),
        values::impls(&live),
        crate::rust::inherent_impl(
            code.names,
            &[pieces::methods(&live), tables::method(&live, written)],
        ),
    ]);
    #[cfg(feature = "serde")]
    if serde && !code.names.attrs.serde.is_empty() {
        let types = crate::snapshot::live::Live {
            machine: model.type_name("Live"),
            chart: model.type_name("Chart"),
            value: &live.value,
            cell: &|field, inner| live.field_cell(field, inner),
        };
        extras
            .impls
            .extend(crate::snapshot::live::impls(code.storage, &types));
    }
    #[cfg(not(feature = "serde"))]
    let _ = serde;
}

impl Live<'_> {
    /// The cell of a class, as a pattern or a value around `inner`.
    fn cell(&self, class: usize, inner: &TokenStream) -> TokenStream {
        let value: &Ident = &self.value_enum;
        let variant: Ident = numbered("Class", class);
        match class {
            0 => quote!(__rt::live::Cell::Int(#inner)),
            1 => quote!(__rt::live::Cell::Number(#inner)),
            2 => quote!(__rt::live::Cell::Bool(#inner)),
            _ => quote!(__rt::live::Cell::Rust(#value::#variant(#inner))),
        }
    }

    fn class(&self, field: FieldId) -> usize {
        self.catalogue
            .classes
            .of(&self.model[field].ty)
            .unwrap_or_default()
    }

    fn field_cell(&self, field: FieldId, inner: &TokenStream) -> TokenStream {
        self.cell(self.class(field), inner)
    }

    /// The type of the events, which has no values if there are none.
    fn event(&self) -> TokenStream {
        match self.model.events {
            Some(_) => self.code.signature.event.clone(),
            None => quote!(::core::convert::Infallible),
        }
    }

    fn error(&self) -> TokenStream {
        self.model
            .error
            .clone()
            .unwrap_or(quote!(::core::convert::Infallible))
    }
}
