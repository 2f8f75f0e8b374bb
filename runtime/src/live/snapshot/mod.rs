//! Snapshots of a live machine, in the format of the compiled one.

mod load;
mod save;

use std::format;
use std::string::String;
use std::vec::Vec;

use serde::{Deserializer, Serializer};

use super::catalogue::Compiled;
use super::chart::{After, Chart, Holds};
use super::storage::Cell;
use crate::__private::Shape;
use crate::__private::snapshot::{self, Fault, Field, Layout, Need, Record};

/// What the compiled machine saves, and under which names.
pub struct SavedNames {
    pub layout: &'static Layout<'static>,
    /// For each of its fields, the number of that value in `layout`, unless it is skipped.
    pub fields: &'static [Option<usize>],
}

/// Something that holds a value with a Rust type.
pub enum Saved<'a, M: Compiled> {
    Field(&'a Cell<M>),
    Signal(&'a M::Signal),
    Event(&'a M::Kept),
}

/// Each `cell` here is the number of a value in the compiled machine's layout.
pub trait Saves: Compiled {
    const NAMES: SavedNames;

    fn write<S: Serializer>(cell: usize, from: Saved<'_, Self>, to: S) -> Result<S::Ok, S::Error>;
}

pub trait Loads<'de>: Compiled {
    /// The members of payloads that have been read.
    type Payloads;
    const NO_PAYLOADS: Self::Payloads;
    const NAMES: SavedNames;

    /// Gives a field, or notes a member of a payload.
    fn read<D: Deserializer<'de>>(
        cell: usize,
        payloads: &mut Self::Payloads,
        from: D,
    ) -> Result<Cell<Self>, D::Error>;
    /// What a field of the compiled machine is if a snapshot lacks it.
    fn default(field: usize) -> Option<Cell<Self>>;
    /// Each index is one of the compiled layout.
    fn signal(index: usize, payloads: &mut Self::Payloads) -> Result<Self::Signal, Fault<'static>>;
    fn event(index: usize, payloads: &mut Self::Payloads) -> Result<Self::Kept, Fault<'static>>;
}

/// One value that a snapshot can have.
#[derive(Clone, Copy)]
enum Value {
    /// A field of a state, or in a slot, and the cell that it is in.
    Field {
        id: usize,
        cell: usize,
        in_slot: bool,
    },
    /// A member of a signal's payload or of an event's, by its number in the compiled layout.
    Signal(usize, usize),
    Event(usize),
}

/// What stands under `after` in a timer.
#[derive(Clone, Copy)]
enum Timer<'c> {
    After(&'c After),
    Spent(&'c After),
    Ticks(usize),
}

/// An event that can be kept.
#[derive(Clone, Copy)]
struct KeptEvent {
    /// Its number, unless the record is for any event of an enum that the user already had.
    number: Option<usize>,
    /// Its index in the compiled layout, if it has a payload.
    compiled: Option<usize>,
}

/// What each index of a chart's [`Layout`] stands for.
struct Indices<'c> {
    values: Vec<Value>,
    /// The index of the first value of each record: those of the states, and then of each case of each slot.
    firsts: Vec<usize>,
    timers: Vec<(usize, Timer<'c>)>,
    events: Vec<KeptEvent>,
}

/// The names and the first value of a record.
type Rows<'c> = (&'c str, Vec<(Vec<String>, usize)>);

/// The names under which a field is saved, unless it is skipped.
fn field_names(chart: &Chart, names: &SavedNames, id: usize) -> Option<Vec<String>> {
    let Some(known) = chart.fields[id].known else {
        return Some(std::vec![chart.fields[id].name.clone()]);
    };
    let cell: usize = names.fields[known]?;
    let field = names
        .layout
        .states
        .iter()
        .flat_map(|it| it.record.fields)
        .find(|it| it.cell == cell)?;
    Some(field.names.iter().map(|&it| it.into()).collect())
}

impl<'c> Indices<'c> {
    fn add(&mut self, value: Value) -> usize {
        self.values.push(value);
        self.values.len() - 1
    }

    /// The record of some fields of `state`, which are in a slot from the cell `slot` on, if that is given.
    fn record(
        &mut self,
        (chart, names): (&'c Chart, &SavedNames),
        state: usize,
        fields: &[usize],
        slot: Option<usize>,
    ) -> Rows<'c> {
        self.firsts.push(self.values.len());
        let mut rows: Vec<(Vec<String>, usize)> = Vec::new();
        for (at, &id) in fields.iter().enumerate() {
            let cell: usize = slot.map_or(chart.fields[id].cell, |first| first + at);
            let index: usize = self.add(Value::Field {
                id,
                cell,
                in_slot: slot.is_some(),
            });
            let Some(mut names) = field_names(chart, names, id) else {
                continue;
            };
            // A used machine and its host may have fields of one name.
            if rows.iter().any(|it| it.0[0] == names[0]) {
                names[0] = format!("{}.{}", chart.states[chart.fields[id].state].key, names[0]);
            }
            rows.push((names, index));
        }
        (&chart.states[state].key, rows)
    }

    fn payload(
        &mut self,
        name: &'c str,
        record: &Record<'_>,
        value: impl Fn(usize) -> Value,
    ) -> Rows<'c> {
        let row = |it: &Field<'_>| {
            (
                it.names.iter().map(|&it| it.into()).collect(),
                self.add(value(it.cell)),
            )
        };
        (name, record.fields.iter().map(row).collect())
    }

    /// The records of the states, of the cases of the slots, of the signals and of the events.
    fn records(&mut self, chart: &'c Chart, names: &SavedNames) -> Vec<Rows<'c>> {
        let mut records: Vec<Rows<'c>> = Vec::new();
        for (index, state) in chart.states.iter().enumerate() {
            records.push(self.record(
                (chart, names),
                index,
                &Vec::from_iter(state.fields.clone()),
                None,
            ));
        }
        for slot in &chart.slots {
            records.extend(slot.cases.iter().map(|(state, fields)| {
                self.record((chart, names), *state, fields, Some(slot.at.cell))
            }));
        }
        for (slot, (name, record)) in chart.signals.iter().zip(names.layout.signals).enumerate() {
            records.push(self.payload(name, record, |cell| Value::Signal(slot, cell)));
        }
        let compiled: &[Record<'static>] = names.layout.events;
        if let [whole @ Record { name: "event", .. }] = compiled {
            self.events.push(KeptEvent {
                number: None,
                compiled: Some(0),
            });
            records.push(self.payload(whole.name, whole, Value::Event));
        }
        let any_event: bool = !self.events.is_empty();
        for (number, event) in chart
            .events
            .iter()
            .enumerate()
            .filter(|it| it.1.is_deferred && !any_event)
        {
            let known: Option<usize> = compiled
                .iter()
                .position(|it| event.names.iter().any(|name| name == it.name));
            if known.is_some() || event.can_be_sent {
                self.events.push(KeptEvent {
                    number: Some(number),
                    compiled: known,
                });
                records.push(known.map_or((&event.names[0], Vec::new()), |it| {
                    self.payload(&event.names[0], &compiled[it], Value::Event)
                }));
            }
        }
        records
    }

    /// The timers that have more to save than the time of their state, in the compiled machine's order, and their names.
    fn timers(&mut self, chart: &'c Chart) -> Vec<String> {
        let afters = || {
            chart
                .states
                .iter()
                .enumerate()
                .flat_map(|(at, it)| it.afters.iter().map(move |it| (at, it)))
        };
        self.timers.extend(
            afters()
                .filter(|it| it.1.fired.or(it.1.limit).is_some())
                .map(|it| (it.0, Timer::After(it.1))),
        );
        self.timers.extend(
            afters()
                .filter(|it| it.1.spent.is_some())
                .map(|it| (it.0, Timer::Spent(it.1))),
        );
        self.timers.extend(
            chart
                .states
                .iter()
                .enumerate()
                .filter_map(|(at, it)| Some((at, Timer::Ticks(it.times[1]?)))),
        );
        let name = |(_, timer): &(usize, Timer<'_>)| match timer {
            Timer::After(after) => after.name.clone(),
            Timer::Spent(after) => format!("{}, spent", after.name),
            Timer::Ticks(_) => "ticks".into(),
        };
        self.timers.iter().map(name).collect()
    }
}

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// Gives `work` the layout of the snapshots of `chart`.
fn with_layout<T>(
    chart: &Chart,
    names: &SavedNames,
    work: impl FnOnce(&Layout<'_>, &Indices<'_>) -> T,
) -> T {
    let mut indices = Indices {
        values: Vec::new(),
        firsts: Vec::new(),
        timers: Vec::new(),
        events: Vec::new(),
    };
    let rows: Vec<Rows<'_>> = indices.records(chart, names);
    let field_names: Vec<Vec<Vec<&str>>> = rows
        .iter()
        .map(|it| it.1.iter().map(|it| borrowed(&it.0)).collect())
        .collect();
    let fields = rows.iter().zip(&field_names).map(|(rows, names)| {
        rows.1
            .iter()
            .zip(names)
            .map(|(row, names)| Field { names, cell: row.1 })
            .collect()
    });
    let fields: Vec<Vec<Field<'_>>> = fields.collect();
    let records: Vec<Record<'_>> = rows
        .iter()
        .zip(&fields)
        .map(|(rows, fields)| Record {
            name: rows.0,
            fields,
        })
        .collect();
    let mut rest: &[Record<'_>] = &records;
    let mut next = |count: usize| rest.split_off(..count).unwrap_or_default();

    let states = next(chart.states.len()).iter().zip(&chart.states);
    let states: Vec<snapshot::State<'_>> = states
        .map(|(&record, it)| snapshot::State {
            record,
            kind: it.kind,
            end: it.end,
        })
        .collect();
    let slot_names: Vec<Vec<&str>> = chart.slots.iter().map(|it| borrowed(&it.names)).collect();
    let slots = chart.slots.iter().zip(&slot_names);
    let slots = slots.map(|(it, names)| snapshot::Slot {
        names,
        state: it.state,
        cases: next(it.cases.len()),
        fields_only: it.holds == Holds::Itself,
    });
    let slots: Vec<snapshot::Slot<'_>> = slots.collect();
    let timer_names: Vec<String> = indices.timers(chart);
    let stacks = chart.states.iter().enumerate();
    let stacks = stacks.filter_map(|(owner, it)| {
        it.stack.map(|stack| Shape {
            owner,
            end: it.end,
            room: stack.room,
            stride: stack.stride,
        })
    });
    let layout = Layout {
        machine: names.layout.machine,
        clock: names.layout.clock,
        states: &states,
        afters: &Vec::from_iter(
            indices
                .timers
                .iter()
                .map(|it| it.0)
                .zip(borrowed(&timer_names)),
        ),
        slots: &slots,
        stacks: &Vec::from_iter(stacks),
        cooldowns: &Vec::from_iter(
            chart
                .countdowns
                .iter()
                .filter(|it| it.of.is_ok())
                .map(|it| it.name.as_str()),
        ),
        lasting: &Vec::from_iter(chart.countdowns.iter().filter_map(|it| it.of.err())),
        needs: &Vec::from_iter(chart.needs.iter().map(|&(slot, case, reads)| Need {
            slot,
            case,
            reads,
        })),
        signals: next(chart.signals.len()),
        events: next(indices.events.len()),
        requests: &Vec::from_iter(chart.requests.iter().map(|it| it.names[0].as_str())),
    };
    work(&layout, &indices)
}
