//! All that a machine can save, and the table that tells the runtime so.

use std::collections::{BTreeMap, HashSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::keys::{afters, cooldowns, path, unit};
use super::options::{self, Options};
use super::slots::{self, Place};
use crate::diagnostic::Diagnostics;
use crate::model::{Attribute, FieldId, Flow, Kind, Model, ROOT, StateId, TransitionId};
use crate::names;
use crate::plan::{Kept, Member};
use crate::rust::names::number;
use crate::rust::user_code::expression;
use crate::rust::{Names, Storage, kept, signal};
use crate::source::Loc;
use crate::syntax::{HOST, Param, Variant};
use crate::tokens::{self, Mentions};

/// One field, in one of the places where the machine can hold it.
#[derive(Clone)]
pub(super) struct Value {
    /// Its number among those that are saved, unless it is skipped.
    pub cell: Option<usize>,
    pub name: String,
    pub ty: TokenStream,
    pub options: Options,
    /// What it is if a snapshot lacks it.
    pub default: Option<TokenStream>,
}

/// The values of a state or a signal, or of one case of a slot.
pub(super) struct Record {
    pub name: String,
    pub values: Vec<Value>,
}

pub(super) struct Slot {
    pub place: Place,
    pub cases: Vec<Record>,
}

#[derive(Default)]
pub(super) struct Schema {
    pub states: Vec<Record>,
    /// Each timer that has members of its own, with its name in its state.
    pub afters: Vec<(TransitionId, String)>,
    /// The same for the periods that each `every` has spent. A snapshot lists them after those.
    pub periods: Vec<(TransitionId, String)>,
    /// The states that count ticks beside the clock. A snapshot lists their counts after the periods.
    pub ticking: Vec<StateId>,
    pub slots: Vec<Slot>,
    pub signals: Vec<Record>,
    /// The events that can be kept.
    pub events: Vec<Record>,
    pub cells: usize,
}

impl Schema {
    pub fn new(storage: &Storage<'_>, diags: &mut Diagnostics) -> Self {
        let model = storage.model;
        let plan = storage.plan;
        let names = storage.names;
        options::check_machine(&model.header.attrs, &names.attrs.serde, diags);
        let fields: Vec<Value> = (0..model.fields.len())
            .map(|field| field_value(names, FieldId(field), diags))
            .collect();
        // A used machine and its host may have fields of one name, which history then saves side by side.
        let values = |ids: &[FieldId]| {
            let mut values: Vec<Value> = Vec::new();
            for &id in ids {
                let mut value = fields[id.0].clone();
                if values.iter().any(|it| it.name == value.name) {
                    value.name = format!("{}.{}", path(model, model[id].state), value.name);
                }
                values.push(value);
            }
            values
        };
        let mut schema = Self::default();
        for state in model.state_ids() {
            // History saves the fields of a whole path side by side.
            if let Some(&own) = model[state].fields.first() {
                let mut path = model.visible_fields(state);
                path.retain(|&it| {
                    model[it].state == state || model[it].written_in == model[own].written_in
                });
                let places = path.iter().map(|&field| {
                    (
                        &fields[field.0],
                        (field >= own && model[field].state == state)
                            .then_some(&model[field].name.loc),
                    )
                });
                refuse_shared_names(places, diags);
            }
            let record = schema.record(path(model, state), values(&model[state].fields));
            schema.states.push(record);
            for (id, name) in afters(plan, state) {
                let has = |member: Member| plan.layout.has(state, member);
                schema
                    .periods
                    .extend(has(Member::Spent(id)).then(|| (id, format!("{name}, spent"))));
                schema.afters.extend(
                    (has(Member::Fired(id)) || has(Member::Limit(id))).then_some((id, name)),
                );
            }
        }
        schema.ticking = model
            .state_ids()
            .filter(|&it| plan.layout.has(it, Member::Ticks(it)))
            .collect();
        schema.afters.sort_by_key(|&(id, _)| id);
        for place in slots::places(plan) {
            let cases = place
                .cases(plan)
                .into_iter()
                .map(|(state, ids)| schema.record(path(model, state), values(ids)))
                .collect();
            schema.slots.push(Slot { place, cases });
        }
        for signal in signal::all(model) {
            let record = schema.payload_record(names, signal, diags);
            schema.signals.push(record);
        }
        for event in kept::variants(plan) {
            let record = schema.payload_record(names, event, diags);
            schema.events.push(record);
        }
        if let (Some(Kept::Whole), Some(ty)) = (&plan.kept, kept::event_type(model)) {
            let record = schema.record(
                "event".to_owned(),
                vec![value("0".to_owned(), &ty, Options::default(), None)],
            );
            schema.events.push(record);
        }
        schema
    }

    fn payload_record(
        &mut self,
        names: &Names<'_>,
        variant: &Variant,
        diags: &mut Diagnostics,
    ) -> Record {
        let values = payload_values(names, variant, diags);
        refuse_shared_names(
            values.iter().map(|value| (value, Some(&variant.name.loc))),
            diags,
        );
        self.record(variant.name.text.clone(), values)
    }

    fn record(&mut self, name: String, mut values: Vec<Value>) -> Record {
        for value in values.iter_mut().filter(|value| !value.options.skip) {
            value.cell = Some(self.cells);
            self.cells += 1;
        }
        Record { name, values }
    }

    /// Every value that is saved, in the order of their cells.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let records = self
            .states
            .iter()
            .chain(self.slots.iter().flat_map(|slot| &slot.cases))
            .chain(&self.signals)
            .chain(&self.events);
        records
            .flat_map(|record| &record.values)
            .filter(|value| value.cell.is_some())
    }

    /// `bound` on each saved type that depends on a generic parameter, and that `is_plain`. Other
    /// types need no bound, and rustc then points at the one that lacks the trait.
    pub fn bounds(
        &self,
        model: &Model,
        is_plain: fn(&Options) -> bool,
        bound: &TokenStream,
    ) -> TokenStream {
        let params = &model.header.generics.params;
        let varies = |ty: &&TokenStream| {
            let mentions = Mentions::of(ty);
            mentions.has("'static") || params.iter().any(|param| mentions.has(&param.name))
        };
        let mut seen = HashSet::new();
        let types = self
            .values()
            .filter(|it| is_plain(&it.options))
            .map(|it| &it.ty);
        let types = types
            .filter(varies)
            .filter(|ty| seen.insert(ty.to_string()));
        quote!(#(#types: #bound,)*)
    }

    /// The runtime's `Layout`.
    pub fn layout(&self, storage: &Storage<'_>) -> TokenStream {
        let plan = storage.plan;
        let model = plan.model;
        let states = model
            .states
            .iter()
            .zip(&self.states)
            .map(|(state, record)| {
                let kind = match state.kind {
                    Kind::Final => quote!(Final),
                    _ if state.children.is_empty() => quote!(Leaf),
                    Kind::Parallel => quote!(Parallel),
                    _ => quote!(Compound),
                };
                let record = record.row();
                let end = number(state.end);
                quote!(State { record: #record, kind: StateKind::#kind, end: #end })
            });
        let afters = self.afters.iter().chain(&self.periods).map(|(id, name)| {
            let state = number(model[*id].source.0);
            quote!((#state, #name))
        });
        let ticking = self.ticking.iter().map(|state| number(state.0));
        let stacks = crate::rust::stack::shapes(storage);
        let cooldowns = cooldowns(plan);
        let lasting = model.lasting.iter().map(|it| number(it.signal));
        let slots = self.slots.iter().map(|Slot { place, cases }| {
            let names = place.names(plan);
            let state = number(place.state(plan).0);
            let cases = cases.iter().map(Record::row);
            let fields_only = matches!(place, Place::Exit(_));
            quote!(Slot { names: &[#(#names),*], state: #state, cases: &[#(#cases),*], fields_only: #fields_only })
        });
        let index: BTreeMap<Place, usize> = self
            .slots
            .iter()
            .enumerate()
            .map(|(at, slot)| (slot.place, at))
            .collect();
        let needs = slots::needs(plan).into_iter().filter_map(|need| {
            let slot = number(*index.get(&need.slot)?);
            let reads = number(*index.get(&need.reads)?);
            let case = need
                .case
                .map(number)
                .map_or(quote!(__rt::None), |case| quote!(__rt::Some(#case)));
            Some(quote!(Need { slot: #slot, case: #case, reads: #reads }))
        });
        let machine = names::unraw(&model.header.name);
        let clock = unit(model);
        let signals = self.signals.iter().map(Record::row);
        let events = self.events.iter().map(Record::row);
        let requests = model.requests.iter().map(|request| &request.rule.name.text);
        quote!({
            use __rt::snapshot::{Field, Layout, Need, Record, Slot, State, StateKind};
            Layout {
                machine: #machine,
                clock: #clock,
                states: &[#(#states),*],
                afters: &[#(#afters,)* #((#ticking, "ticks")),*],
                stacks: #stacks,
                cooldowns: &[#(#cooldowns),*],
                lasting: &[#(#lasting),*],
                slots: &[#(#slots),*],
                needs: &[#(#needs),*],
                signals: &[#(#signals),*],
                events: &[#(#events),*],
                requests: &[#(#requests),*],
            }
        })
    }
}

impl Record {
    fn row(&self) -> TokenStream {
        let fields = self.values.iter().filter_map(|value| {
            let name = &value.name;
            let aliases = &value.options.aliases;
            let cell = number(value.cell?);
            Some(quote!(Field { names: &[#name #(, #aliases)*], cell: #cell }))
        });
        let name = &self.name;
        quote!(Record { name: #name, fields: &[#(#fields),*] })
    }
}

/// Reports each value that has a place and loads by the name of an earlier one.
fn refuse_shared_names<'v>(
    values: impl Iterator<Item = (&'v Value, Option<&'v Loc>)>,
    diags: &mut Diagnostics,
) {
    let mut taken = HashSet::new();
    for (value, loc) in values.filter(|(value, _)| !value.options.skip) {
        for name in [&value.name].into_iter().chain(&value.options.aliases) {
            if let (false, Some(loc)) = (taken.insert(name), loc) {
                diags
                    .error(loc, format!("two fields would be saved as `{name}`"))
                    .help("change the `rename` or `alias` of one");
            }
        }
    }
}

fn field_value(names: &Names<'_>, id: FieldId, diags: &mut Diagnostics) -> Value {
    let model = names.model;
    let field = &model[id];
    let own = field.default.as_ref().filter(|default| {
        // Loading has no parameters or fields to lend, and can neither wait nor fail as the machine does.
        let mentions = Mentions::of(&default.tokens);
        let mut params = model.header.params.iter().flat_map(Param::names);
        let reads_param = !default.parameters.is_empty()
            || field.written_in == HOST && params.any(|name| mentions.has(&names::unraw(&name)));
        field.state == ROOT
            || (field.reads.is_empty() && !reads_param && default.flow == Flow::PLAIN)
    });
    let options = Options::of_field(&field.attrs, &names.attrs.serde, diags);
    value(
        field.name.text.clone(),
        &field.ty,
        options,
        own.map(|it| expression(model, it)),
    )
}

fn payload_values(names: &Names<'_>, signal: &Variant, diags: &mut Diagnostics) -> Vec<Value> {
    let written = match tokens::list(signal.payload.clone()).first() {
        Some(TokenTree::Group(group)) => tokens::list(group.stream()),
        _ => Vec::new(),
    };
    let mut written = tokens::split_commas(&written).into_iter();
    let values = signal.fields.iter().enumerate().map(|(index, field)| {
        let attrs = leading_attributes(written.next().unwrap_or_default());
        let name = field
            .name
            .as_ref()
            .map_or_else(|| index.to_string(), names::unraw);
        value(
            name,
            &field.ty,
            Options::of_field(&attrs, &names.attrs.serde, diags),
            None,
        )
    });
    values.collect()
}

fn leading_attributes(field: &[TokenTree]) -> Vec<Attribute> {
    let attribute = |pair: &[TokenTree]| match pair {
        [hash, TokenTree::Group(group)] if tokens::is_punct(Some(hash), '#') => Some(
            Attribute::new(&tokens::list(group.stream()), group.span().into()),
        ),
        _ => None,
    };
    field.chunks(2).map_while(attribute).collect()
}

fn value(
    name: String,
    ty: &TokenStream,
    options: Options,
    own_default: Option<TokenStream>,
) -> Value {
    let span = names::ours_at(
        ty.clone()
            .into_iter()
            .next()
            .map_or_else(proc_macro2::Span::call_site, |first| first.span()),
    );
    let default = match &options.default {
        Some(Some(function)) => Some(quote!(#function())),
        asked => own_default.or_else(|| {
            (asked.is_some() || options.skip)
                .then(|| quote_spanned!(span=> <#ty as __rt::Default>::default()))
        }),
    };
    Value {
        cell: None,
        name: options.rename.clone().unwrap_or(name),
        ty: ty.clone(),
        options,
        default,
    }
}
