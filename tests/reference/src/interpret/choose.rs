//! Which transitions are taken, and where they lead.

use super::code::Bindings;
use super::stack::Stacking;
use super::{Configuration, Departure, Event, Interpreter};
use crate::chart::{
    Entry, FieldId, Hook, Pattern, ROOT, Reach, StateId, Target, Transition, Tree, Trigger, Value,
};
use crate::coverage::Feature;
use crate::world::{Message, Name};

/// A transition whose guard has passed, or a link.
pub struct Choice<'c> {
    pub source: StateId,
    pub transition: Option<&'c Transition>,
    pub bindings: Bindings,
    pub change: Option<Change<'c>>,
    pub target: Option<&'c Target>,
    /// The `do` of its leaf, and then its own.
    pub effects: Vec<&'c Hook>,
    /// The time with which the states that it enters start.
    pub late: u32,
}

/// A change of state.
pub struct Change<'c> {
    pub reach: Reach,
    /// The targets as written.
    pub targets: Vec<StateId>,
    /// The targets, and what is remembered below them.
    pub wanted: Vec<StateId>,
    /// What hooks are told is the target.
    pub to: StateId,
    pub values: &'c [(FieldId, Value)],
    pub restore: Restore,
    pub stacking: Stacking,
}

pub enum Restore {
    Nothing,
    History(StateId),
    Previous(Departure),
}

pub enum Check<'c> {
    NotEnabled,
    Skipped,
    Enabled(Box<Choice<'c>>),
}

pub fn matches(pattern: Pattern, Message(name, number): Message) -> bool {
    match pattern {
        Pattern::Named(wanted) => name == wanted,
        Pattern::CountOf(wanted) => name == Name::Count && number == wanted,
        Pattern::PingOrPong => matches!(name, Name::Ping | Name::Pong),
        Pattern::Any => true,
    }
}

impl<'c> Interpreter<'c> {
    pub(super) fn poll(&mut self, state: StateId) {
        for (index, transition) in self.chart.states[state].transitions.iter().enumerate() {
            if !self.may_start_transition() {
                return;
            }
            let was_unarmed = self.arm(state, index);
            self.coverage.note_if(was_unarmed, Feature::ArmedLate);
            let payload = match transition.trigger {
                Trigger::When | Trigger::Decide => 0,
                Trigger::After(_) if self.visits[state].is_due(index) => 0,
                Trigger::Every(_) => match self.each_period(state, index) {
                    true => return,
                    false => continue,
                },
                Trigger::Signal(pattern) => {
                    let mut latched = Name::ALL.into_iter().filter_map(|name| self.latched(name));
                    match latched.find(|&signal| matches(pattern, signal)) {
                        Some(signal) => signal.1,
                        None => continue,
                    }
                }
                _ => continue,
            };
            match self.check(state, transition, payload) {
                Check::NotEnabled => {}
                Check::Skipped => return,
                Check::Enabled(mut choice) => {
                    if let Trigger::After(_) = transition.trigger {
                        choice.late = self.lateness(state, index);
                        let is_kept = choice
                            .change
                            .as_ref()
                            .is_some_and(|it| it.stacking == Stacking::Push);
                        if is_kept || !self.exits(&choice).contains(&state) {
                            self.visits[state].delays[index] = None;
                        }
                    }
                    self.take(vec![*choice]);
                    if transition.target.is_some() {
                        return;
                    }
                }
            }
        }
    }

    pub(super) fn offer(&mut self, event: Event) {
        match event {
            _ if !self.may_start_transition() => {}
            Event::Sent(event) if !self.chart.is_imported => {
                self.dispatch(Trigger::Event(Pattern::Any), event);
            }
            _ => {
                let chosen = self.choose_as_xstate(event);
                self.take(chosen);
            }
        }
    }

    /// Offers an event or an error, as `trigger` says, and returns whether that was the end of it.
    pub(super) fn dispatch(&mut self, trigger: Trigger, event: Message) -> bool {
        let chosen = self.choose_upwards(trigger, Some(event));
        let (defers, chosen): (Vec<_>, Vec<_>) = chosen
            .into_iter()
            .partition(|it| matches!(it.target, Some(Target::Defer)));
        if self.call.overflowed {
            return true;
        }
        if chosen.is_empty() && !defers.is_empty() {
            self.keep(event);
            return true;
        }
        self.coverage
            .note_if(!defers.is_empty(), Feature::DeferLost);
        let is_taken = !chosen.is_empty();
        self.take(chosen);
        is_taken
    }

    /// Each active leaf asks itself and then its ancestors.
    pub(super) fn choose_upwards(
        &mut self,
        trigger: Trigger,
        event: Option<Message>,
    ) -> Vec<Choice<'c>> {
        let chart = self.chart;
        let (mut asked, mut chosen) = (Vec::new(), Vec::new());
        for leaf in self.active().into_iter().filter(|&id| chart.is_leaf(id)) {
            for state in chart.upwards(leaf) {
                if asked.contains(&state) {
                    break;
                }
                asked.push(state);
                let choice = self.ask(state, trigger, event);
                if self.call.overflowed {
                    return Vec::new();
                }
                if let Some(choice) = choice {
                    self.add_unless_beaten(&mut chosen, choice);
                    break;
                }
            }
        }
        chosen
    }

    pub(super) fn add_unless_beaten(&mut self, chosen: &mut Vec<Choice<'c>>, later: Choice<'c>) {
        let exits = self.exits(&later);
        let conflicts = |earlier: &Choice| self.exits(earlier).iter().any(|s| exits.contains(s));
        let is_inside = |earlier: &Choice| self.chart.is_below(later.source, earlier.source);
        if chosen.iter().any(|c| conflicts(c) && !is_inside(c)) {
            return self.coverage.note(Feature::EarlierWins);
        }
        let before = chosen.len();
        chosen.retain(|earlier| !conflicts(earlier));
        (self.coverage).note_if(chosen.len() < before, Feature::InnerWins);
        chosen.push(later);
    }

    pub(super) fn choose_completion(&mut self) -> Option<Choice<'c>> {
        let chart = self.chart;
        let innermost_first = |&id: &StateId| (usize::MAX - chart.upwards(id).count(), id);
        while let Some(state) = (self.completed.iter().copied()).min_by_key(innermost_first) {
            self.completed.retain(|&other| other != state);
            self.call.completing = Some(state);
            if self.is_complete(state)
                && (state == ROOT || !self.is_complete(ROOT))
                && let Some(choice) = self.ask(state, Trigger::Done, None)
            {
                (self.coverage).note_if(chart.is_parallel(state), Feature::ParallelDone);
                return Some(choice);
            }
            if self.call.overflowed {
                // Its `push` had no room.
                self.completed.push(state);
                break;
            }
        }
        self.call.completing = None;
        None
    }

    /// The first enabled transition of a state for this event or, with none, this trigger.
    fn ask(
        &mut self,
        state: StateId,
        trigger: Trigger,
        event: Option<Message>,
    ) -> Option<Choice<'c>> {
        for transition in &self.chart.states[state].transitions {
            let applies = match (transition.trigger, trigger, event) {
                // The `do` of a `pass` may have run into a limit.
                _ if event.is_some() && self.call.overflowed => false,
                (Trigger::Event(pattern), Trigger::Event(_), Some(event))
                | (Trigger::Error(pattern), Trigger::Error(_), Some(event)) => {
                    matches(pattern, event)
                }
                (written, ..) => written == trigger,
            };
            if applies {
                match self.check(state, transition, event.map_or(0, |event| event.1)) {
                    Check::NotEnabled => {}
                    Check::Skipped => return None,
                    Check::Enabled(choice) if matches!(choice.target, Some(Target::Pass)) => {
                        self.coverage.note(Feature::Passed);
                        self.take(vec![*choice]);
                    }
                    Check::Enabled(choice) => return Some(*choice),
                }
            }
        }
        None
    }

    pub(super) fn check(
        &mut self,
        source: StateId,
        transition: &'c Transition,
        payload: u32,
    ) -> Check<'c> {
        let is_silent = self.is_silent(transition);
        let is_cooling = self.countdowns.is_cooling(transition);
        self.coverage.note_if(is_silent, Feature::UsedIsSilent);
        self.coverage.note_if(is_cooling, Feature::CoolingDown);
        if is_silent || is_cooling || transition.done_in.is_some_and(|it| !self.now.active[it]) {
            return Check::NotEnabled;
        }
        let mut bindings = Bindings::with_payload(payload);
        if let Some(guard) = &transition.guard
            && !self.holds(guard, &mut bindings)
        {
            return Check::NotEnabled;
        }
        let mut change = None;
        let mut leaf = None;
        let mut effects = Vec::new();
        if let Some(tree) = &transition.target {
            let Some((target, effect)) = self.decide(tree, &mut bindings) else {
                self.coverage.note(Feature::TreeWithoutLeaf);
                return Check::NotEnabled;
            };
            leaf = Some(target);
            effects.extend(effect);
            change = self.resolve(source, target, transition);
            if change.is_none() && matches!(target, Target::Pop(_)) {
                self.coverage.note(Feature::PopNowhere);
                return Check::NotEnabled;
            }
            if change.is_none() && matches!(target, Target::Previous { .. }) {
                self.coverage.note(Feature::PreviousNowhere);
                return Check::NotEnabled;
            }
        }
        let is_there = |&id: &StateId| self.now.active[id] && self.chart.is_below(id, source);
        if let Trigger::When | Trigger::Decide | Trigger::Always = transition.trigger
            && !self.chart.is_imported
            && let Some(change) = &change
            && change.stacking != Stacking::Pop
            && change.targets.iter().all(is_there)
        {
            self.coverage.note(Feature::Skipped);
            return Check::Skipped;
        }
        if let Some(change) = change.as_ref().filter(|it| it.stacking == Stacking::Push)
            && self.stacks[change.reach.top].len() == self.chart.limits().stack
        {
            self.take_signals(transition);
            self.call.refuses_error = matches!(transition.trigger, Trigger::Error(_));
            self.overflow(Feature::StackFull);
            return Check::Skipped;
        }
        effects.extend(&transition.effect);
        Check::Enabled(Box::new(Choice {
            source,
            transition: Some(transition),
            bindings,
            change,
            target: leaf,
            effects,
            late: 0,
        }))
    }

    /// The leaf that a tree leads to, and its `do`.
    pub(super) fn decide(
        &mut self,
        tree: &'c Tree,
        bindings: &mut Bindings,
    ) -> Option<(&'c Target, Option<&'c Hook>)> {
        match tree {
            Tree::Leaf(target) => Some((target, None)),
            Tree::Do(target, effect) => {
                self.coverage.note(Feature::LeafDo);
                Some((target, Some(effect)))
            }
            Tree::If(guard, yes, no) => {
                self.coverage.note(Feature::IfTree);
                let holds = self.holds(guard, bindings);
                self.decide(if holds { yes } else { no.as_ref()? }, bindings)
            }
            Tree::Match(roll, arms) => {
                self.coverage.note(Feature::MatchTree);
                let rolled = self.roll(*roll, bindings);
                bindings.bound.push((roll.label, rolled));
                self.decide(&arms[rolled as usize / 3], bindings)
            }
            Tree::Choice {
                roll,
                arms,
                otherwise,
            } => {
                let roll = roll.map(|roll| self.roll(roll, bindings));
                let weights: Vec<u32> = arms
                    .iter()
                    .map(|arm| self.roll(arm.0, bindings).saturating_sub(2))
                    .collect();
                let mut open = (0..arms.len()).filter(|&at| weights[at] > 0);
                let picked = match roll {
                    // The roll stands for a quarter of itself less 1.
                    Some(roll) => {
                        let point = roll.saturating_sub(1) * weights.iter().sum::<u32>();
                        open.rfind(|&at| 4 * weights[..at].iter().sum::<u32>() <= point)
                    }
                    None => open.rev().max_by_key(|&at| weights[at]),
                };
                self.coverage.note(match (picked, roll) {
                    (None, _) => Feature::NoArm,
                    (_, Some(_)) => Feature::Random,
                    (_, None) => Feature::Best,
                });
                self.decide(
                    picked.map(|at| &arms[at].1).or(otherwise.as_deref())?,
                    bindings,
                )
            }
        }
    }

    pub(super) fn change_to(&self, source: StateId, to: &[StateId], reenter: bool) -> Change<'c> {
        Change {
            reach: self.chart.reach(source, to, reenter),
            targets: to.to_vec(),
            wanted: to.to_vec(),
            to: to[0],
            values: &[],
            restore: Restore::Nothing,
            stacking: Stacking::None,
        }
    }

    /// Where a target leads now: nowhere for `stay`, or for a `previous` that has no past.
    fn resolve(
        &mut self,
        source: StateId,
        target: &'c Target,
        transition: &Transition,
    ) -> Option<Change<'c>> {
        let reenter = transition.reenter;
        let chart = self.chart;
        let plain = |this: &Self, entry: &'c Entry| Change {
            values: &entry.values,
            ..this.change_to(source, &entry.states, reenter)
        };
        let active_below = |past: &Configuration, top| {
            let mut below = chart.below(top);
            below.retain(|&state| past.active[state]);
            below
        };
        match *target {
            Target::Stay | Target::Pass | Target::Defer => None,
            Target::Within(top) => {
                self.coverage.note(Feature::Within);
                Some(Change {
                    reach: Reach {
                        top,
                        with_top: false,
                    },
                    ..self.change_to(source, &[top], false)
                })
            }
            Target::States(ref entry) => Some(plain(self, entry)),
            Target::Next(ref entry) => {
                self.coverage.note(Feature::Next);
                Some(plain(self, entry))
            }
            Target::Push(ref entry) => {
                let change = plain(self, entry);
                let reach = chart
                    .suspended_by(change.reach)
                    .expect("a state owns its stack");
                Some(Change {
                    reach,
                    stacking: Stacking::Push,
                    ..change
                })
            }
            Target::Pop(ref otherwise) => {
                let Some(top) = self.nearest_stack(source) else {
                    self.coverage.note_if(otherwise.is_some(), Feature::PopElse);
                    return otherwise.as_ref().map(|entry| plain(self, entry));
                };
                Some(Change {
                    reach: Reach {
                        top,
                        with_top: false,
                    },
                    stacking: Stacking::Pop,
                    ..self.change_to(source, &[self.last_suspended(top)], false)
                })
            }
            Target::Unwind(ref entry) => {
                let change = plain(self, entry);
                let owner = self
                    .nearest_stack(source)
                    .filter(|&it| !change.reach.covers(chart, it));
                Some(Change {
                    stacking: owner.map_or(Stacking::None, Stacking::Unwind),
                    ..change
                })
            }
            Target::History {
                of,
                deep,
                fresh,
                ref otherwise,
            } => {
                let mut change = self.change_to(source, &[of], reenter);
                // An active target exits, and its history is recorded before it is read.
                let is_inside = self.now.active[of];
                let past = (is_inside.then_some(&self.now)).or(self.last_exit[of].as_deref());
                let Some(past) = past else {
                    if let Some(entry) = otherwise {
                        self.coverage.note(Feature::HistoryElse);
                        return Some(plain(self, entry));
                    }
                    self.coverage.note(Feature::HistoryDefault);
                    if !chart.is_parallel(of) && !chart.states[of].picks {
                        change.to = chart.initial_child(of);
                    }
                    return Some(change);
                };
                let mut remembered = active_below(past, of);
                remembered.retain(|&state| deep || chart.states[state].parent == Some(of));
                if deep {
                    change.to = self.leaf(past, of);
                } else if !chart.is_parallel(of) {
                    change.to = remembered[0];
                }
                change.wanted.extend(remembered);
                if !fresh {
                    change.restore = Restore::History(of);
                }
                self.coverage.note_if(is_inside, Feature::HistoryFromInside);
                self.coverage.note_if(fresh, Feature::FreshHistory);
                self.coverage.note_if(deep, Feature::DeepHistory);
                self.coverage.note_if(!deep, Feature::ShallowHistory);
                Some(change)
            }
            Target::Previous {
                ref except,
                fresh,
                ref otherwise,
            } => {
                let region = chart.region(source);
                let mut departures = self.departures.iter().rev();
                let Some(departure) = departures.find(|departure| {
                    departure.region == region
                        && chart.is_below(departure.leaf, transition.home)
                        && !except.iter().any(|&s| departure.from.active[s])
                }) else {
                    (self.coverage).note_if(otherwise.is_some(), Feature::PreviousElse);
                    return otherwise.as_ref().map(|entry| plain(self, entry));
                };
                let leaf = departure.leaf;
                let mut change = self.change_to(source, &[leaf], reenter);
                // The regions of a parallel leaf come back as they last exited, which may be now.
                let exited = self.last_exit[leaf]
                    .as_deref()
                    .filter(|_| !self.now.active[leaf]);
                change
                    .wanted
                    .extend(active_below(exited.unwrap_or(&self.now), leaf));
                if !fresh {
                    change.restore = Restore::Previous(departure.clone());
                }
                self.coverage.note(Feature::Previous);
                self.coverage.note_if(fresh, Feature::FreshPrevious);
                (self.coverage).note_if(!except.is_empty(), Feature::PreviousExcept);
                (self.coverage).note_if(chart.is_parallel(leaf), Feature::PreviousParallel);
                Some(change)
            }
        }
    }
}
