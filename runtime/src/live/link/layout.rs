//! Gives each piece of data its word or its cell.

use std::collections::HashMap;
use std::format;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use tickstate_compiler::limits::LIVE_VALUES;
use tickstate_compiler::live::{machine_key, type_key};
use tickstate_compiler::model::{self, FieldId, Kind, Model, ROOT, StateId, TransitionId};
use tickstate_compiler::names::unraw;
use tickstate_compiler::plan::{Counted, Member, MemoryKind, Plan};
use tickstate_compiler::snapshot::{keys, slots};
use tickstate_compiler::source::Loc;

use super::super::chart::{
    After, Area, Countdown, Field, FieldDefault, Holds, NEXT, Offset, Slot, Stack, State,
};
use super::super::op::Delay;
use super::Linker;
use crate::graph::StateKind;

/// Takes so many words and cells from `next` on, and gives the first of each.
fn take(next: &mut Offset, word: usize, cell: usize) -> Offset {
    let first: Offset = *next;
    *next = Offset {
        word: first.word.saturating_add(word),
        cell: first.cell.saturating_add(cell),
    };
    first
}

/// The words and the cells that a member takes, where that does not depend on the states below.
fn size_of(member: Member) -> [usize; 2] {
    match member {
        Member::Field(_)
        | Member::Time(_)
        | Member::Ticks(_)
        | Member::Limit(_)
        | Member::Spent(_) => [0, 1],
        Member::Stack(_) | Member::Offered(_) | Member::Fired(_) => [1, 0],
        Member::Below(_) | Member::Armed(_) | Member::Marks(_) | Member::Carried(_) => [0, 0],
    }
}

/// For each state, the size of the area below it and that of its whole area.
fn sizes(plan: &Plan<'_>) -> Vec<[Offset; 2]> {
    let model: &Model = plan.model;
    let mut sizes: Vec<[Offset; 2]> = std::vec![Default::default(); model.states.len()];
    for state in model.state_ids().rev() {
        let mut below = Offset::default();
        for Offset { word, cell } in model[state].children.iter().map(|it| sizes[it.0][1]) {
            match model.is_parallel(state) {
                true => _ = take(&mut below, word, cell),
                false => {
                    below = Offset {
                        word: below.word.max(word.saturating_add(1)),
                        cell: below.cell.max(cell),
                    }
                }
            }
        }
        let copies: usize = 1 + plan.stack(state).map_or(0, |it| it.room);
        let mut whole = Offset {
            word: below.word.saturating_mul(copies),
            cell: below.cell.saturating_mul(copies),
        };
        for [word, cell] in plan.layout.own(state).iter().copied().map(size_of) {
            take(&mut whole, word, cell);
        }
        sizes[state.0] = [below, whole];
    }
    sizes
}

impl Linker<'_> {
    pub(super) fn lay_out(&mut self) -> Option<()> {
        let plan: &Plan<'_> = self.plan;
        let sizes: Vec<[Offset; 2]> = sizes(plan);
        let whole: Offset = sizes[0][1];
        self.allow(whole)?;
        let known_roots: usize = self
            .catalogue
            .fields
            .iter()
            .take_while(|it| it.state == 0)
            .count();
        let mut next = Offset {
            word: NEXT + 1,
            cell: known_roots + self.model[ROOT].fields.len(),
        };
        let start: Offset = take(&mut next, whole.word, whole.cell);
        self.chart.entering = take(&mut next, whole.word, whole.cell).minus(start);
        self.states(start, &sizes);
        self.fields(known_roots);

        let words = |next: &mut Offset, count: usize| take(next, count, 0).word..next.word;
        self.chart.new_from = words(&mut next, self.model.lanes.len());
        self.chart.picked = words(&mut next, plan.acting_initials.len());
        let start: Offset = next;
        for state in &plan.offered {
            self.chart.states[state.0].offered[0] = Some(take(&mut next, 1, 0).word);
        }
        self.slots(&mut next);
        self.countdowns(&mut next);
        self.chart.remembered = Area { start, end: next };
        self.chart.size = next;
        self.allow(next)
    }

    fn allow(&mut self, size: Offset) -> Option<()> {
        if size.word.saturating_add(size.cell) <= LIVE_VALUES {
            return Some(());
        }
        let message =
            format!("a machine that follows this chart would hold more than {LIVE_VALUES} values");
        self.refuse(
            &Loc::default(),
            ROOT,
            message,
            "lower `limits.stack`, or use fewer variables",
        );
        None
    }

    /// The word or the cell of a member.
    pub(super) fn member(&self, member: Member) -> usize {
        self.members[&member]
    }

    fn states(&mut self, root: Offset, sizes: &[[Offset; 2]]) {
        let Self { plan, model, .. } = *self;
        let compiled = || self.catalogue.states.iter().enumerate();
        let by_path: HashMap<&str, usize> = compiled().map(|(at, it)| (it.0, at)).collect();
        let by_variant: HashMap<&str, usize> = compiled().map(|(at, it)| (it.1, at)).collect();
        let mut starts: Vec<Offset> = std::vec![root; model.states.len()];
        for id in model.state_ids() {
            let written: &model::State = &model[id];
            let [below_size, whole_size] = sizes[id.0];
            let start: Offset = starts[id.0];
            let mut next: Offset = start;
            for &member in plan.layout.own(id) {
                match size_of(member) {
                    [0, 0] => {}
                    [0, _] => _ = self.members.insert(member, take(&mut next, 0, 1).cell),
                    _ => _ = self.members.insert(member, take(&mut next, 1, 0).word),
                }
            }
            let end: Offset = start.plus(whole_size);
            let below = Area {
                start: end.minus(below_size),
                end,
            };
            let mut child_start: Offset = below.start;
            child_start.word += usize::from(model.is_compound(id));
            for child in &written.children {
                starts[child.0] = child_start;
                if model.is_parallel(id) {
                    child_start = child_start.plus(sizes[child.0][1]);
                }
            }
            let own = |member: Member| plan.layout.has(id, member).then(|| self.member(member));
            let path: String = model.path(id);
            let variant: String = unraw(&written.variant);
            let parent: usize = written.parent.map_or(0, |it| it.0);
            let known: Option<&usize> = by_path
                .get(path.as_str())
                .or(by_variant.get(variant.as_str()));
            let is_tagged =
                |name: &&str| written.tags.iter().any(|&it| model.tags[it].rust == *name);
            let first_field: usize = written.fields.first().map_or(0, |it| it.0);
            let state = State {
                names: [written.label.clone(), written.name.text.clone(), variant],
                key: keys::path(model, id),
                path,
                kind: match written.kind {
                    Kind::Final => StateKind::Final,
                    _ if written.children.is_empty() => StateKind::Leaf,
                    Kind::Parallel => StateKind::Parallel,
                    Kind::Plain => StateKind::Compound,
                },
                parent,
                end: written.end,
                whole: Area { start, end },
                below,
                fields: first_field..first_field + written.fields.len(),
                times: [Member::Time(id), Member::Ticks(id)].map(own),
                afters: keys::afters(plan, id)
                    .into_iter()
                    .map(|(id, name)| After {
                        name,
                        ..self.after(id)
                    })
                    .collect(),
                stack: plan.stack(id).map(|it| Stack {
                    height: self.member(Member::Stack(id)),
                    first: next,
                    room: it.room,
                    stride: it.stride,
                }),
                offered: [None, own(Member::Offered(id))],
                saved: None,
                known: known
                    .copied()
                    .or(self.chart.states.get(parent).map(|it| it.known))
                    .unwrap_or_default(),
                tags: self
                    .catalogue
                    .tags
                    .iter()
                    .enumerate()
                    .filter(|it| is_tagged(it.1))
                    .map(|it| it.0)
                    .collect(),
                entry: None,
                routines: Default::default(),
            };
            self.chart.states.push(state);
        }
    }

    /// Whether the compiled machine has a variant for this very state.
    pub(super) fn is_known(&self, state: StateId) -> bool {
        let own: &State = &self.chart.states[state.0];
        let (path, variant) = self.catalogue.states[own.known];
        own.path == path || own.names[2] == variant
    }

    fn after(&self, id: TransitionId) -> After {
        let own = |member: Member| self.members.get(&member).copied();
        After {
            name: String::new(),
            time: self.member(self.model.timer(id).into()),
            fired: own(Member::Fired(id)),
            limit: own(Member::Limit(id)),
            spent: own(Member::Spent(id)),
        }
    }

    /// The index in the chart of the timer of an `after` or an `every`.
    pub(super) fn timer(&mut self, id: TransitionId) -> usize {
        if let Some(&known) = self.timers.get(&id.0) {
            return known;
        }
        let after: After = self.after(id);
        let delay: Delay = match self.model[id].trigger.delay() {
            Some(&model::Delay::Fixed(quanta)) => fixed(quanta, self.model.timer(id).in_ticks),
            _ => Delay::Evaluated(after.limit.unwrap_or_default()),
        };
        self.timers.insert(id.0, self.chart.timers.len());
        self.chart.timers.push((after, delay));
        self.chart.timers.len() - 1
    }

    pub(super) fn class(&self, ty: &proc_macro2::TokenStream) -> Option<u32> {
        let spellings = self.catalogue.spellings;
        let key: String = type_key(ty);
        spellings
            .binary_search_by_key(&key.as_str(), |it| it.0)
            .ok()
            .map(|at| spellings[at].1)
    }

    /// The fields of the compiled root keep their cells in every chart, and its other fields follow them.
    fn fields(&mut self, known_roots: usize) {
        let model: &Model = self.model;
        let compiled = self.catalogue.fields;
        self.chart.known_fields = (0..compiled.len())
            .map(|at| (at < known_roots).then_some((at, 0)))
            .collect();
        for (id, written) in model.fields.iter().enumerate() {
            let class: u32 = self.class(&written.ty).unwrap_or_default();
            let machine: String = machine_key(model, written.written_in);
            let state: Option<usize> = self
                .is_known(written.state)
                .then(|| self.chart.states[written.state.0].known);
            let alike = compiled.iter().enumerate().filter(|(_, it)| {
                (it.name, it.machine, it.class) == (&*written.name.rust, &*machine, class)
            });
            let known: Option<usize> = alike
                .clone()
                .find(|it| Some(it.1.state) == state)
                .map(|it| it.0);
            let cell: usize = match written.state {
                ROOT => known.unwrap_or(known_roots + id),
                _ => self.member(Member::Field(FieldId(id))),
            };
            known
                .into_iter()
                .for_each(|it| self.chart.known_fields[it] = Some((cell, written.state.0)));
            self.chart.fields.push(Field {
                name: written.name.text.clone(),
                state: written.state.0,
                known: known
                    .or(alike.map(|it| it.0).next())
                    .filter(|_| written.variable.is_none()),
                machine,
                cell,
                class,
                default: FieldDefault::None,
            });
        }
    }

    /// The slots of the plan come first, under their own numbers.
    fn slots(&mut self, next: &mut Offset) {
        let plan: &Plan<'_> = self.plan;
        let places: Vec<slots::Place> = slots::places(plan);
        for &place in &places {
            let state: StateId = place.state(plan);
            let memory = if let slots::Place::Memory(id) = place {
                Some((id, &plan[id]))
            } else {
                None
            };
            let shared = memory.and_then(|it| self.chart.slots.get(it.1.like?.0));
            let case = |(state, fields): (StateId, &[FieldId])| {
                (state.0, fields.iter().map(|it| it.0).collect())
            };
            let cases: Arc<[(usize, Vec<usize>)]> = shared.map_or_else(
                || place.cases(plan).into_iter().map(case).collect(),
                |it| it.cases.clone(),
            );
            let cells: usize = cases.iter().map(|it| it.1.len()).max().unwrap_or(0);
            for &field in cases
                .iter()
                .flat_map(|it| &it.1)
                .filter(|_| memory.is_none_or(|it| it.1.like.is_none_or(|first| first == it.0)))
            {
                self.require_clone(
                    FieldId(field),
                    &Loc::default(),
                    "history must keep a copy of",
                );
            }
            let holds: Holds = match memory.map(|it| &it.1.kind) {
                None => Holds::Itself,
                Some(MemoryKind::History { deep: false, .. }) => Holds::Child,
                Some(_) => Holds::Leaf,
            };
            match memory {
                None => self.chart.states[state.0].saved = Some(self.chart.slots.len()),
                Some((id, it))
                    if matches!(it.kind, MemoryKind::Previous { .. })
                        && it.like.is_none_or(|first| first == id) =>
                {
                    self.captured.insert(id, take(next, 1, cells));
                }
                Some(_) => {}
            }
            let carriers = memory
                .filter(|it| it.1.is_carried())
                .map(|(_, it)| (0..it.live.len()).filter(|&at| it.live[at]).collect());
            self.chart.slots.push(Slot {
                names: place.names(plan),
                at: take(next, 1, cells),
                cases,
                state: state.0,
                holds,
                carriers,
            });
        }
        let index = |place: slots::Place| places.binary_search(&place).ok();
        let needs = slots::needs(plan).into_iter();
        self.chart.needs = needs
            .filter_map(|it| Some((index(it.slot)?, it.case, index(it.reads)?)))
            .collect();
    }

    pub(super) fn require_clone(&mut self, field: FieldId, loc: &Loc, why: &str) {
        if !self.catalogue.classes[self.chart.fields[field.0].class as usize]
            .traits
            .clone
        {
            let written = &self.model[field];
            self.refuse(
                loc,
                written.state,
                format!("{why} `{}`, whose type is not `Clone`", written.name),
                "derive `Clone` for it and build again, or undo this edit",
            );
        }
    }

    fn countdowns(&mut self, next: &mut Offset) {
        let mut names = keys::cooldowns(self.plan).into_iter();
        for countdown in &self.plan.countdowns {
            let (name, of): (Option<String>, Result<usize, usize>) = match countdown.of {
                Counted::Cooldown(transition) => (names.next(), Ok(transition.0)),
                Counted::Signal(signal) => (
                    Some(format!("{}", self.signals[signal])),
                    Err(self.signals[signal]),
                ),
            };
            let unit: Option<f64> =
                (!self.model[countdown.written_in].counts_ticks).then_some(self.chart.seconds);
            self.chart.countdowns.push(Countdown {
                name: name.unwrap_or_default(),
                cell: take(next, 0, 1).cell,
                of,
                unit,
            });
        }
    }
}

pub(super) fn fixed(quanta: u128, in_ticks: bool) -> Delay {
    Delay::Fixed {
        quanta,
        seconds: quanta as f64 / if in_ticks { 1.0 } else { 1e9 },
        in_ticks,
    }
}
