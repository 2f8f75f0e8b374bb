//! Commits: the values that a transition supplies, and what it enters.

use std::boxed::Box;
use std::format;
use std::vec::Vec;

use tickstate_compiler::describe;
use tickstate_compiler::live::{self, Does, Payload, Place};
use tickstate_compiler::model::{
    self, FieldId, Operand, OperandKind, Origin, OriginKind, ROOT, Trigger, Type, Value,
};
use tickstate_compiler::plan::{self, Change, OutcomeId, StackChange, Supplied};
use tickstate_compiler::source::Loc;
use tickstate_compiler::tokens;

use super::super::Takes;
use super::super::chart::{Below, Entry, FieldDefault, Fill, PHASE, TAKING};
use super::super::op::{Deed, Op, Piece, Source};
use super::Linker;
use crate::__private::operand;
use tickstate_compiler::interpret::Next;

/// Whether a file's accessor in some code reads the payload.
pub(super) fn reads_payload<'m>(each: impl FnOnce(&mut dyn FnMut(model::Piece<'m>))) -> bool {
    let mut reads: bool = false;
    each(&mut |it| {
        reads |= matches!(
            it,
            model::Piece::Origin(Origin {
                kind: OriginKind::Payload { .. },
                ..
            })
        )
    });
    reads
}

impl Linker<'_> {
    /// Links the defaults, the ways of reading slots, and `entries`, which enter each state by default.
    pub(super) fn entries(&mut self, entries: &[plan::Entry]) {
        let Self { plan, model, .. } = *self;
        for (id, field) in model.fields.iter().enumerate() {
            let Some(default) = &field.default else {
                continue;
            };
            self.chart.fields[id].default = match field.variable {
                Some(variable) => {
                    FieldDefault::Value(first_value(variable, &tokens::text(&default.tokens)))
                }
                None if field.state == ROOT => continue,
                None => FieldDefault::Piece(self.code(&live::Piece::default(model, FieldId(id)))),
            };
        }
        for restore in &plan.restores {
            let cases = restore.cases.iter().map(|(case, entry)| {
                (plan[restore.memory].cases[*case].state.0, self.entry(entry))
            });
            let cases: Vec<(usize, Entry)> = cases.collect();
            self.chart.restores.push((restore.top.0, cases));
        }
        for entry in entries {
            let mut lacks_a_default: bool = false;
            let mut note = |it: &plan::Entry| {
                lacks_a_default |= it.fill == plan::Fill::Default
                    && model[it.state]
                        .fields
                        .iter()
                        .any(|&it| model[it].default.is_none());
            };
            entry.below.each_possible(&mut note, &mut |_| {});
            // A region may have to be entered itself. Any other state is only given a child.
            if entry.state != ROOT && model.starts_lane(entry.state) {
                note(entry);
            }
            let is_needed: bool =
                !model[entry.state].children.is_empty() || model.starts_lane(entry.state);
            self.chart.states[entry.state.0].entry =
                (is_needed && !lacks_a_default).then(|| self.entry(entry));
        }
    }

    pub(super) fn entry(&mut self, entry: &plan::Entry) -> Entry {
        let fill: Fill = match entry.fill {
            plan::Fill::Default => Fill::Default,
            plan::Fill::AnyDefault => Fill::AnyDefault,
            plan::Fill::Remembered => Fill::Remembered,
            plan::Fill::Saved | plan::Fill::SavedOrDefault => Fill::Saved,
        };
        let model = self.model;
        for &field in model[entry.state]
            .fields
            .iter()
            .filter(|&&it| entry.fill == plan::Fill::AnyDefault && model[it].default.is_none())
        {
            if !self.catalogue.classes[self.chart.fields[field.0].class as usize]
                .traits
                .default
            {
                let message = format!(
                    "`history_first` can enter `{}`, whose field `{}` has no default",
                    model.describe(entry.state),
                    model[field].name
                );
                self.refuse(
                    &Loc::default(),
                    entry.state,
                    message,
                    "list that state under `ignore`, or restore its fields",
                );
            }
        }
        Entry {
            state: entry.state.0,
            fill,
            below: self.below(&entry.below),
        }
    }

    fn below(&mut self, below: &plan::Below) -> Below {
        let plan = self.plan;
        match below {
            plan::Below::Nothing | plan::Below::Resumed | plan::Below::Wanted(..) => {
                Below::Entries(Vec::new())
            }
            plan::Below::Child(child) => Below::Entries(std::vec![self.entry(child)]),
            plan::Below::Regions(regions) => {
                Below::Entries(regions.iter().map(|it| self.entry(it)).collect())
            }
            plan::Below::Restore(id, fallback) => {
                let fallback: Option<Box<Below>> =
                    fallback.as_ref().map(|it| Box::new(self.below(it)));
                Below::Restore(
                    plan[*id].memory.0,
                    plan[*id].like.unwrap_or(*id).0,
                    fallback,
                )
            }
            plan::Below::IfLeft(state, left, never) => Below::IfLeft(
                self.chart.states[state.0].saved.unwrap_or_default(),
                Box::new(self.below(left)),
                Box::new(self.below(never)),
            ),
            plan::Below::Initial(id) => Below::Initial(self.model[*id].source.0),
        }
    }

    /// The values, the defaults and the change itself, and before them the `do` if that is wanted.
    pub(super) fn commit(&mut self, id: OutcomeId, with_effects: bool, mut next: Next) -> Next {
        let plan = self.plan;
        let Some(change) = &plan[id].change else {
            return next;
        };
        let top: usize = change.scope.top.0;
        if change.stack == StackChange::Pop {
            next = self.deed(Deed::Pop(top), next);
        } else {
            let state = &self.chart.states[top];
            let area = if change.scope.inclusive {
                state.whole
            } else {
                state.below
            };
            next = self.deed(Deed::Commit(area, plan[id].pushes().then_some(top)), next);
            next = self.build(id, change, next);
            next = self.deed(Deed::BeginCommit, next);
        }
        if with_effects {
            next = self.effects(id, next);
        } else if plan[id].effects.is_empty() {
            next = self.take_payload(plan[id].transition, Payload::TakenLate, next);
        }
        match plan.taken(id, true).is_empty() {
            true => next,
            false => self.set(PHASE, TAKING as usize, next),
        }
    }

    /// What an `initial =>` does once it has picked an outcome, in the middle of a commit.
    pub(super) fn pick(&mut self, id: OutcomeId, mut next: Next) -> Next {
        let plan = self.plan;
        let Some(change) = &plan[id].change else {
            return next;
        };
        next = self.build(id, change, next);
        if let Some(at) = plan
            .acting_initials
            .iter()
            .position(|&it| it == plan[id].transition)
        {
            next = self.set(self.chart.picked.start + at, id.0 + 1, next);
        }
        self.take_payload(plan[id].transition, Payload::TakenLate, next)
    }

    /// Evaluates the values of an outcome in written order, and builds its states.
    fn build(&mut self, id: OutcomeId, change: &Change<'_>, mut next: Next) -> Next {
        let plan = self.plan;
        let deed: Deed = match change.scope.inclusive {
            true => Deed::Enter(self.entry(&change.entry)),
            false => Deed::EnterBelow(self.below(&change.entry.below)),
        };
        next = self.deed(deed, next);
        if change.supplied.is_empty() {
            return next;
        }
        let places: Vec<Place> = self.places.outcome(id).split_off(plan[id].effects.len());
        let moved: Vec<(usize, FieldId)> = if places[0].is_in_commit {
            Vec::new()
        } else {
            plan.write(id).moved
        };
        let members: Vec<Option<usize>> = change
            .supplied
            .iter()
            .zip(&places)
            .map(|(one, place)| self.whole_member(one, place))
            .collect();
        next = self.open(id, change, &members, next);
        let mut is_needed: bool = members.iter().any(Option::is_some);
        for (at, (one, place)) in change
            .supplied
            .iter()
            .zip(&places)
            .enumerate()
            .rev()
            .filter(|it| members[it.0].is_none())
        {
            let source: Option<Source> = match one.value {
                Value::Field(field, loc) => {
                    self.field_value(one, (*field, loc), moved.contains(&(at, *field)), place)
                }
                Value::Rust(_) => Some(Source::Piece(
                    self.code(&live::Piece::value(self.model, one.value, one.field, place)),
                )),
                Value::Data(operand) => self.data_value(one, operand, is_needed, place),
            };
            is_needed |= reads_payload(|visit| one.value.each_piece(visit));
            next = match (source, one.field) {
                (Some(source), Some(field)) => {
                    self.deed(Deed::Put(self.entering(field), source), next)
                }
                (Some(Source::Piece(piece)), None) => {
                    self.chart.steps.then(Op::Run(piece.into()), next)
                }
                _ => next,
            };
        }
        next
    }

    /// The cell in which a commit builds a field.
    fn entering(&self, field: FieldId) -> usize {
        self.chart.fields[field.0].cell + self.chart.entering.cell
    }

    fn field_value(
        &mut self,
        one: &Supplied<'_>,
        (from, loc): (FieldId, &Loc),
        moves: bool,
        place: &Place,
    ) -> Option<Source> {
        let to: FieldId = one.field?;
        if self.model[to].variable.is_some() && loc.in_file() {
            return self.data_value(
                one,
                &Operand::of_field(self.model, from, place.block, loc),
                false,
                place,
            );
        }
        let (cell, class) = (
            self.chart.fields[from.0].cell,
            self.chart.fields[from.0].class,
        );
        if class != self.chart.fields[to.0].class {
            let message = format!(
                "`{}` is a `{}`, but `{}` is a `{}`",
                self.model[from].name,
                tokens::text(&self.model[from].ty),
                one.name,
                tokens::text(&self.model[to].ty)
            );
            self.refuse(
                loc,
                place.state,
                message,
                "a field goes only to one of its own type",
            );
        }
        if moves {
            return Some(Source::Moved(cell));
        }
        self.require_clone(from, loc, "this needs a copy of");
        Some(Source::Clone(cell, place.is_in_commit))
    }

    fn data_value(
        &mut self,
        one: &Supplied<'_>,
        operand: &Operand,
        is_needed: bool,
        place: &Place,
    ) -> Option<Source> {
        let model = self.model;
        let to: FieldId = one.field?;
        let class: u32 = self.chart.fields[to.0].class;
        let takes: Option<Takes> = self.catalogue.classes[class as usize].takes;
        if let Some(takes) =
            takes.filter(|_| model[to].variable.is_some() || self.is_plain(operand, place))
        {
            return Some(Source::Convert(
                self.given(operand, takes, &format!("`{}`", one.name), place)?,
                class,
            ));
        }
        let wanted = live::Piece::value(model, one.value, one.field, place);
        let (piece, _) = self.piece(&wanted, &operand.loc, &|| {
            format!(
                "`{}` as a value for `{}`",
                describe::operand(model, operand),
                one.name
            )
        })?;
        Some(Source::Piece(self.moving(piece, &wanted, is_needed)))
    }

    /// If a value is a whole member of the payload, which can move to its field: the place of that member.
    fn whole_member(&mut self, one: &Supplied<'_>, place: &Place) -> Option<usize> {
        let Value::Data(
            operand @ Operand {
                kind: OperandKind::Access(origin, steps),
                ..
            },
        ) = one.value
        else {
            return None;
        };
        let OriginKind::Payload { of_signal, .. } = origin.kind else {
            return None;
        };
        let class: u32 = self.chart.fields[one.field?.0].class;
        if !steps.is_empty()
            || self.catalogue.classes[class as usize].takes.is_some()
                && self.is_plain(operand, place)
        {
            return None;
        }
        let name = &self.model[place.transition?]
            .trigger
            .pattern()?
            .alternatives
            .first()?
            .name;
        let declared = if of_signal {
            &self.model.signals
        } else {
            &self.model.events
        };
        let variant = declared
            .as_ref()?
            .variants
            .iter()
            .find(|it| it.name.rust == name.rust)?;
        let at: usize = variant
            .member_names()
            .iter()
            .position(|it| origin.variable == format!("__payload_{it}"))?;
        (self.class(&variant.fields[at].ty) == Some(class)
            && !self.model.event_borrows(&variant.fields[at].ty))
        .then_some(at)
    }

    /// Takes the payload apart once nothing else reads it. `members` has the member for each value that is one.
    fn open(
        &mut self,
        id: OutcomeId,
        change: &Change<'_>,
        members: &[Option<usize>],
        mut next: Next,
    ) -> Next {
        let transition = self.plan[id].transition;
        let trigger: &Trigger = &self.model[transition].trigger;
        let (Some(last), Some(only)) = (
            members.iter().flatten().max(),
            trigger.pattern().and_then(|it| it.alternatives.first()),
        ) else {
            return next;
        };
        let mut cells: Vec<usize> = std::vec![usize::MAX; last + 1];
        for (member, field) in members
            .iter()
            .zip(&change.supplied)
            .filter_map(|(member, one)| member.zip(one.field))
        {
            if cells[member] == usize::MAX {
                cells[member] = self.entering(field);
            } else {
                self.require_clone(field, change.loc, "this needs a copy of");
                next = self.deed(
                    Deed::Put(self.entering(field), Source::Clone(cells[member], false)),
                    next,
                );
            }
        }
        let does = Does::Open(
            matches!(trigger, Trigger::Signal(_)),
            only.name.rust.clone(),
        );
        let piece: Piece = self.code(&live::Piece::new(
            does,
            &Place::state(self.model, ROOT, false, model::HOST),
        ));
        let piece: Piece = self.cloning(
            Piece {
                cells: cells.into(),
                ..piece
            },
            transition,
            self.plan.dispatch.clones[transition.0],
        );
        self.chart.steps.then(Op::Run(piece.into()), next)
    }
}

/// What a variable starts with, from the literal that the reader has made of it.
fn first_value(variable: Type, literal: &str) -> operand::Value<'static> {
    match variable {
        Type::Int => operand::Value::Signed(literal.parse().unwrap_or_default()),
        Type::Number => operand::Value::F32(literal.parse().unwrap_or_default()),
        _ => operand::Value::Bool(literal == "true"),
    }
}
