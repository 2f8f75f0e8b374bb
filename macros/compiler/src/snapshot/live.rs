//! What a live machine needs in order to be saved: serde for the values that have Rust types.
//!
//! The runtime lays the snapshot out by the chart. It finds the names of fields and payloads in the
//! `Layout` of the compiled machine, and asks for each value by the number that it has there.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::schema::{Record, Schema, Value};
use crate::diagnostic::Diagnostics;
use crate::model::{FieldId, ROOT};
use crate::plan::Kept;
use crate::rust::generics::Parts;
use crate::rust::names::{number, numbered};
use crate::rust::{Storage, event, kept, signal};
use crate::tokens::Mentions;

/// The live machine's own types.
pub struct Live<'a> {
    /// `NameLive`, without its generic arguments.
    pub machine: Ident,
    /// `NameChart`, likewise.
    pub chart: Ident,
    /// The enum of the values of fields, with them.
    pub value: &'a TokenStream,
    /// The cell that holds a field, as a pattern or a value around some tokens.
    pub cell: &'a dyn Fn(FieldId, &TokenStream) -> TokenStream,
}

/// A signal or an event that can be saved: its record, its path and its members.
type Payload<'s> = (&'s Record, TokenStream, Vec<TokenStream>);

pub fn impls(storage: &Storage<'_>, live: &Live<'_>) -> TokenStream {
    // The compiled machine has reported any mistake.
    let schema = Schema::new(storage, &mut Diagnostics::default());
    let impls = storage.names.attrs.serde.iter().map(|derive| {
        let condition = derive.condition.iter();
        let items: TokenStream = match derive.name == "Serialize" {
            true => save(storage, &schema, live),
            false => load(storage, &schema, live),
        };
        quote!(#(#[cfg(#condition)])* const _: () = { #items };)
    });
    impls.collect()
}

/// Each field, with what is saved of it.
fn fields<'s>(storage: &Storage<'_>, schema: &'s Schema) -> Vec<(FieldId, &'s Value)> {
    let ids = storage.model.states.iter().flat_map(|state| &state.fields);
    ids.copied()
        .zip(schema.states.iter().flat_map(|it| &it.values))
        .collect()
}

fn signals<'s>(storage: &Storage<'_>, schema: &'s Schema) -> Vec<Payload<'s>> {
    let path: Ident = storage.model.type_name("Signal");
    let all = schema.signals.iter().zip(signal::all(storage.model));
    let payload = |(record, variant): (&'s Record, &crate::model::Variant)| {
        let name: Ident = variant.name.ident();
        (record, quote!(#path::#name), event::members(variant))
    };
    all.map(payload).collect()
}

fn events<'s>(storage: &Storage<'_>, schema: &'s Schema) -> Vec<Payload<'s>> {
    let path: TokenStream = storage.model.event_path();
    let all = schema.events.iter().zip(kept::variants(storage.plan));
    let payload = |(record, variant): (&'s Record, &crate::model::Variant)| {
        let name: Ident = variant.name.ident();
        (record, quote!(#path::#name), event::members(variant))
    };
    all.map(payload).collect()
}

/// The one value of a kept event of an enum that the user already had.
fn whole_event<'s>(storage: &Storage<'_>, schema: &'s Schema) -> Option<&'s Record> {
    schema
        .events
        .first()
        .filter(|_| matches!(storage.plan.kept, Some(Kept::Whole)))
}

/// An arm that writes `value`, which `pattern` binds in `subject`.
fn write_arm(value: &Value, pattern: &TokenStream, subject: &TokenStream) -> Option<TokenStream> {
    let cell = number(value.cell?);
    let ty = &value.ty;
    let own: Option<TokenStream> = value.options.serialize_with.clone();
    let write: TokenStream =
        own.unwrap_or_else(|| quote!(<#ty as __rt::snapshot::Serialize>::serialize));
    Some(
        quote!(#cell => match #subject { #pattern if true => return #write(__value, __to), _ => {} },),
    )
}

fn save(storage: &Storage<'_>, schema: &Schema, live: &Live<'_>) -> TokenStream {
    let mut arms = TokenStream::new();
    let subject: TokenStream = quote!(__from);
    for (field, value) in fields(storage, schema) {
        let cell: TokenStream = (live.cell)(field, &quote!(__value));
        arms.extend(write_arm(
            value,
            &quote!(__rt::live::Saved::Field(#cell)),
            &subject,
        ));
    }
    for (kind, payloads) in [
        (quote!(Signal), signals(storage, schema)),
        (quote!(Event), events(storage, schema)),
    ] {
        for (record, path, members) in payloads {
            for (value, member) in record.values.iter().zip(members) {
                arms.extend(write_arm(
                    value,
                    &quote!(__rt::live::Saved::#kind(#path { #member: __value, .. })),
                    &subject,
                ));
            }
        }
    }
    for value in whole_event(storage, schema)
        .iter()
        .flat_map(|it| &it.values)
    {
        arms.extend(write_arm(
            value,
            &quote!(__rt::live::Saved::Event(__value)),
            &subject,
        ));
    }
    let generics = &storage.names.generics;
    let Parts {
        declared,
        arguments,
        predicates,
        ..
    } = generics;
    let bounds: TokenStream = schema.bounds(
        storage.model,
        |it| it.serialize_with.is_none(),
        &quote!(__rt::snapshot::Serialize),
    );
    let Live { machine, value, .. } = live;
    let layout: TokenStream = layout(storage, schema);
    quote! {
        impl<#declared> __rt::live::Saves for #value where #predicates #bounds {
            #layout
            fn write<__S: __rt::snapshot::Serializer>(__cell: __rt::usize, __from: __rt::live::Saved<'_, Self>, __to: __S) -> __rt::Result<__S::Ok, __S::Error> {
                match __cell { #arms _ => {} }
                __rt::impossible()
            }
        }

        #[automatically_derived]
        impl<#declared> __rt::snapshot::Serialize for #machine<#arguments> where #predicates #bounds {
            fn serialize<__S: __rt::snapshot::Serializer>(&self, __to: __S) -> __rt::Result<__S::Ok, __S::Error> {
                self.0.save(__to)
            }
        }
    }
}

/// The compiled machine's layout, and the number there of each field that is saved.
fn layout(storage: &Storage<'_>, schema: &Schema) -> TokenStream {
    let cells =
        fields(storage, schema)
            .into_iter()
            .map(|(_, value)| match value.cell.map(number) {
                Some(cell) => quote!(__rt::Some(#cell)),
                None => quote!(__rt::None),
            });
    quote!(const NAMES: __rt::live::SavedNames = __rt::live::SavedNames { layout: &__LAYOUT, fields: &[#(#cells),*] };)
}

fn load(storage: &Storage<'_>, schema: &Schema, live: &Live<'_>) -> TokenStream {
    let model = storage.model;
    let bound: TokenStream = quote!(__rt::snapshot::Deserialize<'__de>);
    let read = |Value { ty, options, .. }: &Value| {
        let own: Option<TokenStream> = options.deserialize_with.clone();
        own.unwrap_or_else(|| quote!(<#ty as #bound>::deserialize))
    };
    let mut reads = TokenStream::new();
    let mut defaults = TokenStream::new();
    for (field, value) in fields(storage, schema) {
        if let Some(cell) = value.cell.map(number) {
            let read: TokenStream = read(value);
            let filled: TokenStream = (live.cell)(field, &quote!(#read(__from)?));
            reads.extend(quote!(#cell => return __rt::Ok(#filled),));
        }
        // The default of a field of the root may read the others, which are not at hand here.
        let reads_others = |default: &&TokenStream| {
            let mentions: Mentions = Mentions::of(default);
            model[field].state == ROOT
                && model[ROOT]
                    .fields
                    .iter()
                    .any(|&it| mentions.has(&model[it].name.rust))
        };
        if let Some(default) = value.default.as_ref().filter(|it| !reads_others(it)) {
            let index = number(field.0);
            let ty = &value.ty;
            let filled: TokenStream = (live.cell)(field, &quote!(__default));
            defaults
                .extend(quote!(#index => { let __default: #ty = #default; __rt::Some(#filled) }));
        }
    }
    let records = schema.signals.iter().chain(&schema.events);
    let members = records
        .flat_map(|it| &it.values)
        .filter_map(|it| Some((it.cell?, it)));
    let members: Vec<(usize, &Value)> = members.collect();
    let cells: Vec<Ident> = members.iter().map(|it| numbered("cell", it.0)).collect();
    let types = members.iter().map(|it| &it.1.ty);
    for ((cell, value), name) in members.iter().zip(&cells) {
        let cell = number(*cell);
        let read: TokenStream = read(value);
        reads.extend(quote!(#cell => __draft.#name = __rt::Some(#read(__from)?),));
    }
    let build = |payloads: Vec<Payload<'_>>| {
        let arm = |(index, (record, path, members)): (usize, Payload<'_>)| {
            let index = number(index);
            let values = record.taken();
            quote!(#index => __rt::Ok(#path { #(#members: #values),* }),)
        };
        TokenStream::from_iter(payloads.into_iter().enumerate().map(arm))
    };
    let signals: TokenStream = build(signals(storage, schema));
    let mut events: TokenStream = build(events(storage, schema));
    events.extend(
        whole_event(storage, schema)
            .into_iter()
            .flat_map(Record::taken)
            .map(|it| quote!(0 => __rt::Ok(#it),)),
    );

    let generics = &storage.names.generics;
    let Parts {
        declared,
        arguments,
        predicates,
        ..
    } = generics;
    let bounds: TokenStream = schema.bounds(model, |it| it.deserialize_with.is_none(), &bound);
    let Live {
        machine,
        chart,
        value,
        ..
    } = live;
    let compiled: TokenStream = storage.names.machine();
    let layout: TokenStream = layout(storage, schema);
    let vis = &model.header.vis;
    let runtime = storage.names.runtime;
    let fault: TokenStream = quote!(__rt::snapshot::Fault<'static>);
    quote! {
        struct __Payloads<#declared> where #predicates { #(#cells: __rt::Option<#types>,)* __machine: __rt::PhantomData<#compiled> }

        // On the machine, so that `Self` in a field's default means what it does elsewhere.
        impl<#declared> #compiled where #predicates {
            fn __loaded_default(__field: __rt::usize) -> __rt::Option<__rt::live::Cell<#value>> { match __field { #defaults _ => __rt::None } }
        }

        impl<'__de, #declared> __rt::live::Loads<'__de> for #value where #predicates #bounds {
            type Payloads = __Payloads<#arguments>;
            const NO_PAYLOADS: Self::Payloads = __Payloads { #(#cells: __rt::None,)* __machine: __rt::PhantomData };
            #layout
            fn read<__D: __rt::snapshot::Deserializer<'__de>>(__cell: __rt::usize, __draft: &mut Self::Payloads, __from: __D) -> __rt::Result<__rt::live::Cell<Self>, __D::Error> {
                match __cell { #reads _ => {} }
                __rt::Ok(__rt::live::Cell::Empty)
            }
            fn default(__field: __rt::usize) -> __rt::Option<__rt::live::Cell<Self>> { <#compiled>::__loaded_default(__field) }
            fn signal(__index: __rt::usize, __draft: &mut Self::Payloads) -> __rt::Result<Self::Signal, #fault> { match __index { #signals _ => __rt::missing() } }
            fn event(__index: __rt::usize, __draft: &mut Self::Payloads) -> __rt::Result<Self::Kept, #fault> { match __index { #events _ => __rt::missing() } }
        }

        impl<#declared> #machine<#arguments> where #predicates {
            /// Loads a snapshot, of a live machine or a compiled one, into a machine that follows `chart`.
            ///
            /// # Errors
            ///
            /// If the input is not a snapshot that such a machine can be in.
            #vis fn restore<'__de, __D: __rt::snapshot::Deserializer<'__de>>(chart: &#chart<#arguments>, from: __D) -> __rt::Result<Self, #runtime::snapshot::Error<__D::Error>> where #bounds {
                __rt::live::Live::restore(&chart.0, from).map(Self)
            }
        }

        /// The machine follows the chart that was compiled.
        #[automatically_derived]
        impl<'__de, #declared> #bound for #machine<#arguments> where #predicates #bounds {
            fn deserialize<__D: __rt::snapshot::Deserializer<'__de>>(__from: __D) -> __rt::Result<Self, __D::Error> {
                Self::restore(&__rt::Default::default(), __from).map_err(#runtime::snapshot::Error::into_inner)
            }
        }
    }
}
