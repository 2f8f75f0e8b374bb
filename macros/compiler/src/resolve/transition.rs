//! The entries of a state's list.

use super::{Resolver, Scope, payload};
use crate::model::{
    Delay, Finding, Kind, Lint, StateId, Target, Transition, TransitionId, Trigger,
};
use crate::names;
use crate::source::Loc;
use crate::syntax::{self, HOST, Item};

impl<'a> Resolver<'a> {
    pub(super) fn item(&mut self, source: StateId, item: &'a Item) {
        if let Item::Used(written_in, inner) = item {
            return self.within(*written_in, |this| this.item(source, inner));
        }
        let Some(written) = self.expand_template(item) else {
            return self.excuse_dead_ends(source);
        };
        let errors = self.diags.errors();
        let dialect = self.model.dialect;
        let loc = item.template().map_or(&written.loc, |name| &name.loc);
        if self.model[source].kind == Kind::Final && dialect.reports(Finding::TransitionInFinal) {
            let state = &self.model[source].name;
            let message = format!("`{state}` is final, so it cannot have transitions");
            self.diags
                .error(loc, message)
                .related(&state.loc, "it is declared final here")
                .help("make it an ordinary state, or give its parent an `on done`");
        }
        let mut scope = Scope::of(source, written.trigger.is_polled());
        scope.loc = loc.clone();
        scope.trigger = Some(&written.trigger);
        let trigger = self.trigger(&written.trigger, loc, source);
        if let Some(pattern) = trigger.as_ref().and_then(Trigger::pattern) {
            scope.bound = pattern
                .names
                .iter()
                .map(|it| names::unraw(&it.name))
                .collect();
        }
        let guard = written.guard.as_ref();
        let guard = guard.map(|guard| self.guard(guard, &mut scope));
        let mut target = self.target(&written.target, &scope);
        let mut effects = self.effects_of_do(&written.effects, &scope);
        if !self.defers_rightly(&written, &target, loc) {
            target = Target::Stay;
        }
        let cooldown = self.cooldown(&written, source, loc);
        let done_in = match &written.trigger {
            syntax::Trigger::DoneIn(path) => self.final_child(path, source),
            _ => None,
        };
        let read = std::mem::take(&mut self.payload);
        if matches!(written.trigger, syntax::Trigger::Always)
            && matches!(written.target, syntax::Target::None)
            && dialect.reports(Finding::AlwaysWithoutTarget)
            && !self.model.partial
        {
            self.diags
                .error(
                    loc,
                    "`always` needs a target, or it would be taken for ever",
                )
                .help("add a target, or use `when`, which is checked once in a tick");
        }
        let lost_target = matches!(target, Target::None)
            && matches!(
                written.target,
                syntax::Target::States { .. } | syntax::Target::Stacked(..)
            );
        let faulty = lost_target || self.diags.errors() > errors;
        if faulty {
            self.excuse_dead_ends(source);
        }
        let Some(mut trigger) = trigger else {
            let assumed = &mut self.model.assumed_reachable;
            return target.each_destination(&mut |destination| assumed.push(destination.state));
        };
        if let Trigger::Signal(pattern) | Trigger::Event(pattern) = &mut trigger {
            payload::bind(pattern, read);
            payload::mark_moves(&mut effects, &mut target);
        }
        self.model.transitions.push(Transition {
            source,
            trigger,
            guard,
            target,
            effects,
            faulty,
            cooldown,
            done_in,
            written_in: self.written_in,
            loc: loc.clone(),
        });
    }

    fn cooldown(
        &mut self,
        written: &syntax::Transition,
        source: StateId,
        loc: &Loc,
    ) -> Option<Delay> {
        let delay = written.cooldown.as_ref()?;
        let (message, fix) = match (&written.trigger, &written.target) {
            (syntax::Trigger::Initial, _) => (
                "an `initial` is always taken, so it has no cooldown",
                "remove the cooldown",
            ),
            (_, syntax::Target::Defer) => (
                "a `defer` has no cooldown",
                "remove it, or put it on the transition that takes the event",
            ),
            _ => return Some(self.delay(delay, loc, source)),
        };
        self.diags.refuse(loc, message, fix)
    }

    /// The final state that `on done` names in `source`.
    fn final_child(&mut self, path: &syntax::Path, source: StateId) -> Option<StateId> {
        let state = self.state(path, source)?;
        let model = &self.model;
        let completes = |state: &StateId| model.completed_by(*state).any(|it| it == source);
        if completes(&state) {
            return Some(state);
        }
        let message = format!(
            "`{}` is not a final child of `{}`",
            model.describe(state),
            model.describe(source)
        );
        let finals = model.subtree(source).filter(completes).take(8);
        let finals = Vec::from_iter(finals.map(|it| format!("`{}`", model[it].name)));
        let fix = match finals.is_empty() {
            true => "`on done` goes on the parent of a `final` state".to_owned(),
            false => format!("name {}", finals.join(" or ")),
        };
        self.diags.refuse(&path.loc, message, &fix)
    }

    /// A file writes `defer` as a target, where it could stand in any transition.
    fn defers_rightly(&mut self, written: &syntax::Transition, target: &Target, loc: &Loc) -> bool {
        let mut defers = false;
        target.each_target(&mut |it| defers |= matches!(it, Target::Defer));
        let is_whole = matches!(
            (&written.trigger, target),
            (syntax::Trigger::Event(_), Target::Defer)
        );
        let is_right = !defers || (is_whole && written.effects.is_empty());
        if !is_right {
            self.diags
                .error(
                    loc,
                    "`defer` must be the whole target of an `event`, with no `actions`",
                )
                .help("give it a transition of its own, with `conditions` if it needs them");
        }
        is_right
    }

    /// The events that a state sends to the machine. Every list must be resolved by now.
    pub(super) fn own_events(&mut self, source: StateId, state: &syntax::State) {
        self.model.raises |= state.done_event.is_some();
        self.model.states[source.0].done_event = state.done_event.clone();
        for (delay, event) in &state.alarms {
            let id = TransitionId(self.model.transitions.len());
            let trigger = Trigger::After(self.delay(delay, &event.loc, source));
            self.model.transitions.push(Transition {
                source,
                trigger,
                guard: None,
                target: Target::None,
                effects: Vec::new(),
                faulty: false,
                cooldown: None,
                done_in: None,
                written_in: HOST,
                loc: event.loc.clone(),
            });
            self.model.states[source.0].alarms.push((id, event.clone()));
            self.model.raises = true;
        }
    }

    /// A transition of `source` had an error, and may have been the way out.
    fn excuse_dead_ends(&mut self, source: StateId) {
        if !self.model[source].allow.contains(&Lint::DeadEnd) {
            for state in self.model.subtree(source) {
                self.model.states[state.0].allow.push(Lint::DeadEnd);
            }
        }
    }
}
