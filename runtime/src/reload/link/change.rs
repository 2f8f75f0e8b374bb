//! Changes of state: what is entered, and where each field comes from.

use std::boxed::Box;
use std::format;
use std::vec::Vec;

use tickstate_compiler::model::{
    FieldId, OperandKind, ROOT, StateId, TransitionId, Trigger, Value,
};
use tickstate_compiler::plan::{self, Member, MemoryId, Next, RestoreId, Supplied};
use tickstate_compiler::reload::Part;
use tickstate_compiler::source::Loc;

use super::super::program::{Below, Commit, Entry, Fill, Source, Target};
use super::{Linker, id, states};

impl Linker<'_, '_> {
    /// `memory`, which the machine must keep with all that the rules want of it.
    pub(super) fn memory(&mut self, memory: MemoryId, loc: &Loc) -> u16 {
        let wanted = &self.plan[memory];
        let wants_fields =
            wanted.keeps_fields && wanted.cases.iter().any(|it| !it.fields.is_empty());
        let compiled = self.compiled.memories.get(memory.0);
        if compiled.is_none_or(|it| wants_fields && !it.keeps_fields) && self.diags.errors() == 0 {
            self.rebuild(loc, "history that the machine does not yet keep");
        }
        memory.0 as u16
    }

    /// `state`, whose last exit the machine must keep a record of.
    pub(super) fn saved(&mut self, state: StateId, loc: &Loc) -> u16 {
        if !self.compiled.saved[state.0] {
            self.rebuild(
                loc,
                &format!("restoring `{}` from here", self.model.describe(state)),
            );
        }
        id(state)
    }

    fn part(&self, field: FieldId) -> u32 {
        self.catalogue
            .part(Part::Member(self.model[field].state, Member::Field(field)))
            .unwrap_or(0) as u32
    }

    /// What `exit(next)` and `on_transition` are told of a change.
    pub(super) fn target(&mut self, change: &plan::Change<'_>) -> Target {
        let (slot, exits, otherwise) = match change.next {
            Next::Resumed(_) => unreachable!("a reloadable machine has no stack"),
            Next::State(state) => (None, false, state),
            Next::Recalled(memory) => (Some(memory), false, ROOT),
            Next::History {
                memory,
                exits,
                otherwise,
            } => (Some(memory), exits, otherwise),
        };
        let cases = slot.filter(|_| exits).into_iter();
        let cases = cases.flat_map(|slot| &self.plan[slot].cases);
        Target {
            about_to_record: cases.map(|case| id(case.state)).collect(),
            slot: slot.map(|slot| self.memory(slot, change.loc)),
            otherwise: id(otherwise),
        }
    }

    pub(super) fn commit(&mut self, change: &plan::Change<'_>, transition: TransitionId) -> Commit {
        let scope = change.scope;
        let given: Vec<FieldId> = change.supplied.iter().filter_map(|one| one.field).collect();
        let mut commit = Commit {
            scope: states(scope.range(self.model)),
            lanes: self.model.lanes_below(scope.top),
            values: Vec::new(),
            payload: None,
            moves: Vec::new(),
            entry: self.entry(&change.entry, &given, None, change.loc, scope.inclusive),
        };
        // The last use of a bare value is the one that moves it.
        for one in change.supplied.iter().rev() {
            self.supply(one, scope, transition, &mut commit);
        }
        commit.values.reverse();
        commit
    }

    fn supply(
        &mut self,
        one: &Supplied<'_>,
        scope: plan::Scope,
        transition: TransitionId,
        change: &mut Commit,
    ) -> Option<()> {
        let (model, field, loc) = (self.model, one.field?, &one.name.loc);
        let (to, class) = (self.part(field), self.catalogue.classes[field.0]);
        let payload = self
            .catalogue
            .bare_payload(model, transition, one.value, class);
        let (from, movable) = match (one.value, payload) {
            (&Value::Field(from, _), _) => {
                if self.catalogue.classes[from.0] != class {
                    self.diags.error(
                        loc,
                        format!(
                            "`{}` is not of the same type as `{}`",
                            model[from].name.text, one.name.text
                        ),
                    );
                }
                (self.part(from), scope.drops(model, from))
            }
            (_, Some(part)) => (part as u32, !self.plan.dispatch.clones[transition.0]),
            _ => {
                change
                    .values
                    .push((to, self.computed(one, class, transition)?));
                return Some(());
            }
        };
        if movable && change.moves.iter().all(|&(_, other)| other != from) {
            let variant = model[transition]
                .trigger
                .pattern()
                .and_then(|pattern| pattern.alternatives.first())
                .filter(|_| payload.is_some());
            change.payload = variant
                .map(|only| {
                    (
                        matches!(model[transition].trigger, Trigger::Signal(_)),
                        only.variant as u32,
                    )
                })
                .or(change.payload);
            change.moves.push((to, from));
        } else {
            if !self.shapes.types.get(class)?.clone && !self.was_compiled(transition) {
                self.rebuild(
                    loc,
                    &format!(
                        "copying this value, whose type is not known to be `Clone`, into `{}`",
                        one.name.text
                    ),
                );
            }
            change.values.push((to, Source::Clone(from)));
        }
        Some(())
    }

    /// Whether the compiled file has a transition here with the same targets and transfers. rustc has
    /// then checked the traits that it needs, which cannot be asked of a generic type afterwards.
    fn was_compiled(&self, transition: TransitionId) -> bool {
        let summary = |plan: &plan::Plan<'_>, id: TransitionId| {
            let changes = plan.changes_of(id).map(|change| {
                (
                    change.scope,
                    change
                        .supplied
                        .iter()
                        .map(|one| one.field)
                        .collect::<Vec<_>>(),
                )
            });
            (plan.dispatch.clones[id.0], changes.collect::<Vec<_>>())
        };
        self.compiled
            .model
            .transitions_of(self.model[transition].source)
            .any(|other| summary(self.compiled, other) == summary(self.plan, transition))
    }

    fn computed(
        &mut self,
        one: &Supplied<'_>,
        class: usize,
        transition: TransitionId,
    ) -> Option<Source> {
        let piece = (one.value.clone(), class);
        if let Some(found) = self
            .catalogue
            .values
            .find(self.model, &piece, self.model[transition].source)
            .filter(|_| self.sees_step(&piece, transition))
        {
            return Some(Source::Compiled(found as u32));
        }
        if let (Value::Data(operand), Some(ty)) = (one.value, self.catalogue.primitive(class))
            && let OperandKind::Constant(constant) = &operand.kind
        {
            return Some(Source::Constant(
                class as u32,
                self.constant(constant, &ty, &operand.loc),
            ));
        }
        self.rebuild(
            &one.name.loc,
            &format!("this new transfer into `{}`", one.name.text),
        );
        None
    }

    /// `memory` is the slot that is being restored, if any. Only an `entered` state gets fields.
    fn entry(
        &mut self,
        entry: &plan::Entry,
        given: &[FieldId],
        memory: Option<u16>,
        loc: &Loc,
        entered: bool,
    ) -> Entry {
        let model = self.model;
        let mut fills = Vec::new();
        for &field in model[entry.state]
            .fields
            .iter()
            .filter(|field| entered && entry.state != ROOT && !given.contains(field))
        {
            let fill = match entry.fill {
                plan::Fill::Default => Fill::Default,
                plan::Fill::Remembered => Fill::Remembered(memory.unwrap_or(0)),
                plan::Fill::Saved | plan::Fill::SavedOrDefault => {
                    self.saved(entry.state, loc);
                    Fill::Saved
                }
                plan::Fill::AnyDefault => {
                    let compiled = self.compiled.restores.iter().any(|restore| {
                        restore.fill == entry.fill && Some(restore.memory.0 as u16) == memory
                    });
                    let has_default = self
                        .shapes
                        .types
                        .get(self.catalogue.classes[field.0])
                        .is_some_and(|traits| traits.default);
                    if model[field].default.is_none() && !has_default && !compiled {
                        self.diags.error(loc, format!("the field `{}` of `{}` has no default, and its type is not `Default`", model[field].name.text, model.describe(entry.state)))
                            .help("set \"restore_transfer_variables\" to true");
                    }
                    Fill::Default
                }
            };
            fills.push((self.part(field), fill));
        }
        Entry {
            state: id(entry.state),
            fills,
            below: self.below(&entry.below, given, memory, loc),
        }
    }

    fn below(
        &mut self,
        below: &plan::Below,
        given: &[FieldId],
        memory: Option<u16>,
        loc: &Loc,
    ) -> Below {
        match below {
            // A reloadable machine has no `initial =>` and no stack.
            plan::Below::Nothing
            | plan::Below::Initial(_)
            | plan::Below::Resumed
            | plan::Below::Wanted(..) => Below::Entries(Vec::new()),
            plan::Below::Child(child) => {
                Below::Entries(std::vec![self.entry(child, given, memory, loc, true)])
            }
            plan::Below::Regions(regions) => Below::Entries(
                regions
                    .iter()
                    .map(|region| self.entry(region, given, memory, loc, true))
                    .collect(),
            ),
            plan::Below::Restore(restore, fallback) => Below::Restore(
                self.restore(*restore, loc),
                fallback
                    .as_ref()
                    .map(|fallback| Box::new(self.below(fallback, &[], None, loc))),
            ),
            plan::Below::IfLeft(state, left, never) => Below::IfLeft(
                self.saved(*state, loc),
                Box::new(self.below(left, &[], None, loc)),
                Box::new(self.below(never, &[], None, loc)),
            ),
        }
    }

    fn restore(&mut self, restore: RestoreId, loc: &Loc) -> usize {
        if let Some(known) = self.restores[restore.0] {
            return known;
        }
        let (plan, memory) = (self.plan, self.memory(self.plan[restore].memory, loc));
        let cases = plan[restore].cases.iter().map(|(case, entry)| {
            (
                id(plan[plan[restore].memory].cases[*case].state),
                self.entry(entry, &[], Some(memory), loc, true),
            )
        });
        let cases = cases.collect();
        self.program.restores.push((memory, cases));
        *self.restores[restore.0].insert(self.program.restores.len() - 1)
    }
}
