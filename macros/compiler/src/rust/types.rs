//! The machine's struct, and the private types inside it.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::generics::marker_type;
use super::names::number;
use super::storage::{Members, Storage, parts};
use super::{attributes, doc, kept, memory, signal};
use crate::model::{Attribute, ROOT, Request, StateId};
use crate::plan::{Member, OutcomeId};
use crate::syntax::RequestKind;
use crate::tokens;

/// One of the machine's own fields that the user did not declare.
pub struct Slot {
    pub name: Ident,
    pub ty: TokenStream,
    /// Its value in a new machine.
    pub empty: TokenStream,
}

/// Everything on the machine's struct but the states and the root's fields.
pub fn slots(storage: &Storage<'_>) -> Vec<Slot> {
    let mut slots = memory::slots(storage);
    slots.extend(signal::slots(storage.model));
    slots.extend(request_slot(storage));
    slots.extend(completion_slot(storage));
    slots.extend(kept::slot(storage));
    slots.extend(super::countdown::slot(storage));
    slots
}

/// The slot of the requests, if the machine has an arbiter.
pub fn request_slot(storage: &Storage<'_>) -> Option<Slot> {
    let runtime = storage.names.runtime;
    let requests = &storage.model.requests;
    let lapses = |it: &Request| matches!(it.rule.kind, RequestKind::Job | RequestKind::Action);
    let may_lapse = storage.model.is_open() || requests.iter().any(lapses);
    let [count, ages] = [requests.len(), usize::from(may_lapse) * requests.len()].map(number);
    storage.plan.routes.as_ref().map(|_| Slot {
        name: format_ident!("__requests"),
        ty: quote!(#runtime::__private::Requests<#count, #ages>),
        empty: quote!(__rt::Requests::NONE),
    })
}

/// The slot that tells which completions have been offered, if the machine needs one.
pub fn completion_slot(storage: &Storage<'_>) -> Option<Slot> {
    let runtime = storage.names.runtime;
    let count = number(storage.plan.offered.len());
    (!storage.plan.offered.is_empty()).then(|| Slot {
        name: format_ident!("__completions"),
        ty: quote!([#runtime::__private::Completion; #count]),
        empty: quote!([__rt::Completion::Owed; #count]),
    })
}

/// Statements that empty `slots`.
pub fn reset(slots: impl IntoIterator<Item = Slot>) -> TokenStream {
    let reset = |Slot { name, empty, .. }| quote!(self.#name = #empty;);
    slots.into_iter().map(reset).collect()
}

fn declaration(attrs: &[Attribute], name: &Ident, ty: &TokenStream) -> TokenStream {
    let attrs = attributes::print(&attributes::without_serde(attrs));
    quote!(#attrs #name: #ty,)
}

/// The machine's struct.
pub fn machine(storage: &Storage<'_>) -> TokenStream {
    let Storage { model, names, .. } = storage;
    let with_defaults = &names.generics.with_defaults;
    let arguments = &names.generics.arguments;
    let predicates = &names.generics.predicates;
    let fields = model[ROOT].fields.iter().map(|&field| &model[field]);
    let fields = fields
        .map(|field| declaration(&field.attrs, &tokens::ours(&field.name.ident()), &field.ty));
    let slots = slots(storage).into_iter();
    let slots = slots.map(|slot| declaration(&[], &slot.name, &slot.ty));
    let vis = &model.header.vis;
    let name = &model.header.name;
    let attrs = &names.attrs.machine;
    let listing = doc::listing(storage.plan);
    let states = names.storage_enum(None);
    quote! {
        #attrs
        #listing
        #vis struct #name<#with_defaults> where #predicates {
            __state: #states<#arguments>,
            #(#fields)*
            #(#slots)*
        }
    }
}

/// The enums of the states.
pub fn state_enums(storage: &Storage<'_>) -> Vec<TokenStream> {
    let Storage { model, plan, .. } = storage;
    let owners = model.state_ids().filter(|&it| plan.layout.owns_enum(it));
    let owners: Vec<Option<StateId>> = [None].into_iter().chain(owners.map(Some)).collect();
    // A variant that is never used would still cost each `match` a test.
    let mut emptied = BTreeSet::from([None]);
    for id in (0..plan.outcomes.len()).filter(|_| owners.len() > 1) {
        let write = plan.write(OutcomeId(id));
        emptied.extend(write.empties().then_some(write.owner));
    }
    let mut groups = Vec::new();
    let declare = |owner: Option<StateId>| {
        let states = plan.layout.variants_in(model, owner).into_iter();
        let mut variants: TokenStream = states
            .map(|state| variant(storage, state, &mut groups))
            .collect();
        variants.extend(owner.is_none().then(|| quote!(__New,)));
        let name = storage.names.storage_enum(owner);
        private_enum(storage, &name, &variants, emptied.contains(&owner))
    };
    let enums: Vec<TokenStream> = owners.into_iter().map(declare).collect();
    [enums, groups].concat()
}

/// A private enum with the machine's generics and derives. Its empty variant also uses the generics.
pub fn private_enum(
    storage: &Storage<'_>,
    name: &Ident,
    variants: &TokenStream,
    can_be_empty: bool,
) -> TokenStream {
    let declared = &storage.names.generics.declared;
    let predicates = &storage.names.generics.predicates;
    let attrs = &storage.names.attrs.storage;
    let marker = marker_type(storage.model);
    let vacant = (can_be_empty || marker.is_some()).then(|| quote!(__Vacant #marker));
    quote! {
        #[doc(hidden)]
        #attrs
        enum #name<#declared> where #predicates { #variants #vacant }
    }
}

/// The type for the members of a wide variant at `places`. Each struct that it needs joins `groups`.
fn group(
    storage: &Storage<'_>,
    state: StateId,
    members: &Members,
    places: Range<usize>,
    groups: &mut Vec<TokenStream>,
) -> TokenStream {
    if places.len() == 1 {
        return members[places.start].1.clone();
    }
    let name = storage.names.group(state, &places);
    let parts = parts(places).map(|it| group(storage, state, members, it, groups));
    let tuple = quote!((#(#parts,)*));
    let Some(name) = name else { return tuple };
    let attrs = &storage.names.attrs.storage;
    groups.push(quote!(#[doc(hidden)] #attrs struct #name #tuple;));
    quote!(#name)
}

fn variant(storage: &Storage<'_>, state: StateId, groups: &mut Vec<TokenStream>) -> TokenStream {
    let Storage { model, names, .. } = storage;
    let runtime = names.runtime;
    let arguments = &names.generics.arguments;
    let clock = &storage.clock;
    let ty = |member: Member| match member {
        Member::Field(field) => model[field].ty.clone(),
        Member::Below(state) => {
            let inner = names.storage_enum(Some(state));
            quote!(#inner<#arguments>)
        }
        Member::Stack(owner) => super::stack::ty(storage, owner),
        Member::Time(_) | Member::Ticks(_) | Member::Limit(_) | Member::Spent(_) => {
            quote!(#runtime::__private::Time<#clock>)
        }
        Member::Marks(_) => quote!(::core::primitive::u32),
        Member::Armed(_) | Member::Fired(_) | Member::Offered(_) => quote!(::core::primitive::bool),
        Member::Carried(id) => memory::ty(names, id),
    };
    let declare = |(member, ty): &(Member, TokenStream)| match member {
        Member::Field(field) => declaration(&model[*field].attrs, &names.member(*member), ty),
        _ => declaration(&[], &names.member(*member), ty),
    };
    let variant = &model[state].variant;
    let members = storage.plan.layout.members(model, state).into_iter();
    let members: Members = members.map(|(_, it)| (it, ty(it))).collect();
    let declared = match storage.is_wide(state) {
        _ if members.is_empty() => return quote!(#variant,),
        true => {
            let ty = group(storage, state, &members, 0..members.len(), groups);
            quote!(__members: #ty)
        }
        false => members.iter().map(declare).collect(),
    };
    quote!(#variant { #declared },)
}
