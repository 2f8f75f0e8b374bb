//! Random transitions.

use std::cmp::Reverse;

use super::Generator;
use super::code::Scope;
use crate::chart::{
    Clock, Delay, Entry, Events, FieldId, Hook, Number, Pattern, ROOT, Reach, StateId, Target,
    Transition, Tree, Trigger, Value,
};
use crate::world::Name;

/// What the target of the transition being made must suit.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub source: StateId,
    pub trigger: Trigger,
    pub reenter: bool,
}

impl Generator {
    pub(super) fn add_transitions(&mut self, state: StateId, count: usize) {
        let count = count.saturating_sub(usize::from(!self.chart.is_leaf(state)));
        let mut triggers: Vec<_> = (0..count).map(|_| self.trigger()).collect();
        if self.chart.is_complete(state, &|_| true) {
            // A region that always starts again would keep its parallel state from completing.
            let is_region = state != ROOT && self.chart.region(state) == state;
            let count = self.one_of(if is_region {
                &[0, 0, 0, 0, 1]
            } else {
                &[0, 1, 1, 1, 2]
            });
            triggers.extend(vec![Trigger::Done; count]);
        }
        if self.chart.fails && self.percent(35) {
            let name = Pattern::Named(self.one_of(&Name::ALL));
            triggers.push(Trigger::Error(self.one_of(&[
                name,
                Pattern::Any,
                Pattern::Any,
                Pattern::PingOrPong,
            ])));
        }
        if self.driver.defers
            && self.chart.events != Events::None
            && state != ROOT
            && self.percent(45)
        {
            self.add_defer(state);
        }
        if self.chart.states[state].picks {
            self.add_initial(state);
        }
        for trigger in triggers {
            // Half of the transitions of a used machine's root are added by its host.
            if let Some(parent) = self.chart.states[state]
                .parent
                .filter(|_| self.chart.states[state].is_used)
            {
                self.home = if self.percent(50) {
                    state
                } else {
                    self.chart.home(parent)
                };
            }
            let mut transition = self.transition(state, trigger);
            self.add_game_marks(state, &mut transition);
            self.chart.states[state].transitions.push(transition);
        }
        if self.style.templates && self.home == ROOT && self.percent(35) {
            self.use_template(state);
        }
        (self.chart.states[state].transitions)
            .sort_by_key(|transition| (!transition.in_file, Reverse(transition.home)));
    }

    fn add_defer(&mut self, state: StateId) {
        self.in_file = false;
        let name = Pattern::Named(self.one_of(&Name::ALL));
        let pattern = self.one_of(&[name, name, Pattern::PingOrPong, Pattern::Any]);
        let mut scope = self.scope(state);
        scope.locals.extend(payload(Trigger::Event(pattern)));
        let guard = self.percent(35).then(|| self.guard(&scope, 1));
        let target = Some(Tree::Leaf(Target::Defer));
        self.chart.states[state].transitions.push(Transition {
            trigger: Trigger::Event(pattern),
            guard,
            target,
            reenter: false,
            effect: None,
            template: None,
            home: self.home,
            cooldown: None,
            done_in: None,
            in_file: false,
        });
    }

    fn add_initial(&mut self, source: StateId) {
        self.in_file = false;
        self.is_picking = true;
        let site = Site {
            source,
            trigger: Trigger::Initial,
            reenter: false,
        };
        let depth = self.rng.u32(..3);
        let target = self.tree(site, &self.scope(source), depth);
        self.is_picking = false;
        // With no code and a child as its target, it would be only a mark.
        let is_mark = matches!(&target, Tree::Leaf(Target::States(entry)) if self.chart.states[entry.states[0]].parent == Some(source));
        let effect = (is_mark || self.percent(40)).then(|| self.effect(&self.scope(source)));
        self.chart.states[source].transitions.push(Transition {
            trigger: Trigger::Initial,
            guard: None,
            target: Some(target),
            reenter: false,
            effect,
            template: None,
            home: self.home,
            cooldown: None,
            done_in: None,
            in_file: false,
        });
    }

    /// A `do` that takes no field.
    fn effect(&mut self, scope: &Scope) -> Hook {
        match self.chart.actions && self.percent(40) {
            true => self.actions(scope),
            false => Hook::Code(self.code(scope)),
        }
    }

    /// A template is made as if for the root, so that it reads only what every state sees.
    fn use_template(&mut self, state: StateId) {
        if self.templates.is_empty() || self.percent(25) {
            let (style, game) = (self.style, std::mem::take(&mut self.game));
            (self.style.history, self.style.previous, self.style.fields) = (false, false, false);
            let trigger = self.trigger();
            let mut template = self.transition(ROOT, trigger);
            template.template = Some(self.label());
            self.templates.push(template);
            (self.style, self.game) = (style, game);
        }
        let template = self.one_of(&self.templates.clone());
        for target in template.leaves() {
            if let Target::States(entry) = target {
                let reach = self.chart.reach(state, &entry.states, template.reenter);
                self.need_defaults(&self.chart.entered(reach, &entry.states));
            }
        }
        let list = &mut self.chart.states[state].transitions;
        list.insert(self.rng.usize(..=list.len()), template);
    }

    fn trigger(&mut self) -> Trigger {
        loop {
            let name = Pattern::Named(self.one_of(&Name::ALL));
            let count = Pattern::CountOf(self.rng.u32(..3));
            return match self.rng.u32(..20) {
                0..4 if self.style.polled => Trigger::When,
                4 if self.style.polled && self.style.trees => Trigger::Decide,
                5..8 if self.chart.signals => {
                    Trigger::Signal(self.one_of(&[name, name, name, count]))
                }
                8..11 if self.driver.every && self.percent(50) => Trigger::Every(self.delay()),
                8..11 if self.style.timers => Trigger::After(self.delay()),
                11..13 if self.style.always => Trigger::Always,
                13.. if self.chart.events != Events::None => {
                    let rare = self.one_of(&[count, Pattern::PingOrPong, Pattern::Any]);
                    Trigger::Event(self.one_of(&[name, name, rare]))
                }
                _ => continue,
            };
        }
    }

    pub(super) fn fixed_delay(&mut self) -> u32 {
        match self.chart.clock {
            Clock::Ticks => self.rng.u32(1..5),
            // Some fall between two steps, and some are too long for a `u8`.
            _ => self.one_of(&[10, 30, 60, 90, 100, 150, 210, 300, 450]),
        }
    }

    pub(super) fn delay(&mut self) -> Delay {
        match self.percent(60) {
            true => Delay::Fixed(self.fixed_delay()),
            false => Delay::Computed {
                label: self.label(),
            },
        }
    }

    fn transition(&mut self, source: StateId, trigger: Trigger) -> Transition {
        // On an arbiter's graph the code of a `do` tells a transition from a link in the trace.
        let is_marked = !self.chart.requests.is_empty();
        let is_rust = matches!(
            trigger,
            Trigger::Every(_)
                | Trigger::Event(Pattern::CountOf(_))
                | Trigger::Signal(Pattern::CountOf(_))
        );
        self.in_file = self.chart.has_file && !is_marked && !is_rust && self.percent(88);
        let mut scope = match trigger {
            Trigger::Event(_) | Trigger::Error(_) | Trigger::Done | Trigger::Always => {
                self.scope(source)
            }
            _ => self.scope_of_tick(source),
        };
        scope.locals.extend(payload(trigger));
        let guard = match trigger {
            Trigger::Decide => None,
            Trigger::When => Some(self.binding_guard(&mut scope)),
            Trigger::Always => Some(self.guard(&scope, 1)),
            _ => self.percent(40).then(|| self.guard(&scope, 2)),
        };
        let needs_target = matches!(trigger, Trigger::Decide | Trigger::Always);
        let has_target = needs_target || self.in_file && !self.chart.actions || self.percent(88);
        let share = if self.chart.is_leaf(source) { 3 } else { 25 };
        let site = Site {
            source,
            trigger,
            reenter: has_target && trigger != Trigger::Decide && self.percent(share),
        };
        let is_tree = trigger == Trigger::Decide
            || self.style.trees && self.percent(20)
            || self.game.choices && self.percent(30);
        let target = has_target.then(|| self.tree(site, &scope, if is_tree { 2 } else { 0 }));

        let has_actions = self.percent(30) || self.in_file && !has_target;
        let effect = if !is_marked && self.chart.actions && has_actions {
            Some(self.actions(&scope))
        } else if !self.in_file && (is_marked || !has_target || self.percent(55)) {
            let mut code = self.code(&scope);
            if let Some(Tree::Leaf(Target::States(entry))) = &target
                && self.style.take
                && self.percent(30)
            {
                let reach = self.chart.reach(source, &entry.states, site.reenter);
                let is_read = |field| entry.values.iter().any(|value| value.1.reads(field));
                let mut spare = scope.fields.clone();
                spare.retain(|&field| self.departs(field, reach) && !is_read(field));
                code.taken = self.pick(&spare);
            }
            Some(Hook::Code(code))
        } else {
            None
        };
        Transition {
            trigger,
            guard,
            target,
            reenter: site.reenter,
            effect,
            template: None,
            home: self.home,
            cooldown: None,
            done_in: None,
            in_file: self.in_file,
        }
    }

    fn departs(&self, field: FieldId, reach: Reach) -> bool {
        let state = self.chart.fields[field].state;
        state != ROOT && reach.covers(&self.chart, state)
    }

    fn tree(&mut self, site: Site, scope: &Scope, depth: u32) -> Tree {
        if depth == 0 {
            return Tree::Leaf(self.target(site, scope));
        }
        let branch = |this: &mut Self, scope: &Scope| {
            let depth = if this.percent(20) { depth - 1 } else { 0 };
            match this.tree(site, scope, depth) {
                Tree::Leaf(target) if this.driver.leaf_do && !this.in_file && this.percent(40) => {
                    // The `do` of an `initial =>` sees nothing that the tree has bound.
                    let scope = if this.is_picking {
                        &this.scope(site.source)
                    } else {
                        scope
                    };
                    Tree::Do(target, this.effect(scope))
                }
                tree => tree,
            }
        };
        if self.game.choices && self.percent(60) {
            let roll = self.percent(50).then(|| self.roll(scope));
            let arms = (0..self.rng.u32(1..4))
                .map(|_| (self.roll(scope), branch(self, scope)))
                .collect();
            let has_else = site.trigger == Trigger::Initial || self.percent(50);
            return Tree::Choice {
                roll,
                arms,
                otherwise: has_else.then(|| Box::new(self.tree(site, scope, 0))),
            };
        }
        let mut inner = scope.clone();
        if !self.in_file && self.percent(30) {
            let roll = self.roll(scope);
            inner.locals.push(Number::Bound(roll.label));
            let arms = [scope, &inner, scope].map(|scope| branch(self, scope));
            return Tree::Match(roll, Box::new(arms));
        }
        let guard = self.binding_guard(&mut inner);
        let yes = Box::new(branch(self, &inner));
        let has_else = site.trigger != Trigger::Decide || self.percent(30);
        Tree::If(guard, yes, has_else.then(|| Box::new(branch(self, scope))))
    }

    fn target(&mut self, site: Site, scope: &Scope) -> Target {
        if site.trigger == Trigger::Initial {
            return Target::States(self.entry(site, scope));
        }
        if let Some(target) = self.game_target(site, scope) {
            return target;
        }
        let is_plain = !self.in_file && !site.reenter;
        if is_plain
            && self.driver.passes
            && matches!(site.trigger, Trigger::Event(_) | Trigger::Error(_))
            && self.percent(25)
        {
            return Target::Pass;
        }
        if is_plain && self.driver.within && site.source != self.home && self.percent(15) {
            let around: Vec<_> = self
                .chart
                .upwards(site.source)
                .filter(|&it| !self.chart.is_leaf(it) && self.chart.holds(self.home, it))
                .collect();
            let state = self.one_of(&around);
            self.need_defaults(&self.chart.below(state));
            return Target::Within(state);
        }
        let mut composites = self.chart.below(self.home);
        composites.retain(|&state| !self.chart.is_leaf(state));
        let region = self.chart.region(site.source).max(self.home);
        let has_past = !self.chart.is_parallel(region) && !self.chart.is_leaf(region);
        match self.rng.u32(..20) {
            0 if site.trigger != Trigger::Always && !site.reenter => Target::Stay,
            1..6 if self.style.history && !composites.is_empty() => {
                let of = self.one_of(&composites);
                let reach = self.chart.reach(site.source, &[of], site.reenter);
                self.need_defaults(&self.chart.entered(reach, &[of]));
                self.need_defaults(&self.chart.below(of));
                Target::History {
                    of,
                    deep: self.percent(50),
                    fresh: self.percent(25),
                    otherwise: self.percent(45).then(|| self.entry(site, scope)),
                }
            }
            6..12 if self.style.previous && has_past => {
                let (fresh, inside) = (self.percent(25), self.chart.below(region));
                if fresh {
                    self.need_defaults(&inside);
                    self.need_defaults(&[region]);
                }
                let share = self.one_of(&[0, 20, 40]);
                Target::Previous {
                    except: self.some_of(inside, share),
                    fresh,
                    otherwise: self.percent(35).then(|| self.entry(site, scope)),
                }
            }
            _ => Target::States(self.entry(site, scope)),
        }
    }

    /// One state, most often a near one; or one in each of several regions.
    pub(super) fn destinations(&mut self, source: StateId) -> Vec<StateId> {
        let mut parallels: Vec<_> = self.chart.ids().collect();
        parallels
            .retain(|&state| self.chart.is_parallel(state) && self.chart.holds(self.home, state));
        let parent = self.chart.states[source]
            .parent
            .filter(|_| source != self.home);
        if let Some(parallel) = self.pick(&parallels).filter(|_| self.percent(12)) {
            let regions = self.chart.states[parallel].children.clone();
            let mut states: Vec<_> = (regions.into_iter())
                .map(|region| self.pick(&self.chart.below(region)).unwrap_or(region))
                .collect();
            self.rng.shuffle(&mut states);
            states.truncate(self.rng.usize(2..4));
            return states;
        }
        let siblings = parent.map(|id| &self.chart.states[id].children);
        let ending = siblings
            .into_iter()
            .flatten()
            .find(|&&id| self.chart.is_final(id));
        if let Some(&ending) = ending
            && self.percent(35)
        {
            return vec![ending];
        }
        if let Some(parallel) = self
            .pick(&parallels)
            .filter(|&id| !self.chart.holds(id, source) && self.percent(30))
        {
            return vec![parallel];
        }
        let around = match self.percent(60) {
            true => parent.unwrap_or(self.home),
            false => self.home,
        };
        let states = self.chart.below(around);
        let first = self.one_of(&states);
        vec![if first == source {
            self.one_of(&states)
        } else {
            first
        }]
    }

    pub(super) fn entry(&mut self, site: Site, scope: &Scope) -> Entry {
        let states = match site.trigger {
            Trigger::Initial => vec![self.one_of(&self.chart.below(site.source))],
            _ => self.destinations(site.source),
        };
        self.entry_to(states, site, scope)
    }

    pub(super) fn entry_to(&mut self, states: Vec<StateId>, site: Site, scope: &Scope) -> Entry {
        let reach = self.chart.reach(site.source, &states, site.reenter);
        let mut entered = self.chart.entered(reach, &states);
        let is_picked = |state| {
            self.chart.upwards(state).skip(1).any(|above| {
                reach.covers(&self.chart, above) && self.chart.is_left_to_pick(above, &states)
            })
        };
        entered.retain(|&state| state != ROOT && !is_picked(state));
        let mut fields: Vec<_> = (entered.iter())
            .flat_map(|&state| self.chart.states[state].fields.clone())
            .filter(|_| self.style.fields)
            .collect();
        fields.retain(|&id| !self.chart.fields[id].has_default || self.percent(30));
        self.rng.shuffle(&mut fields);

        // What one value consumes, the later ones cannot read.
        let (mut readable, mut movable) = (scope.clone(), scope.fields.clone());
        let mut values = Vec::new();
        for field in fields {
            let name = &self.chart.fields[field].name;
            let namesake = movable
                .iter()
                .find(|&&id| self.chart.fields[id].name == *name);
            let source = namesake.copied().or_else(|| self.pick(&movable));
            let value = match (self.rng.u32(..10), source) {
                (0..4, _) if readable.locals.contains(&Number::Gift) => {
                    readable.locals.retain(|&local| local != Number::Gift);
                    Value::Gift
                }
                (0..3, Some(source))
                    if self.style.take && !self.in_file && self.departs(source, reach) =>
                {
                    readable.fields.retain(|&other| other != source);
                    movable.retain(|&other| other != source);
                    Value::Taken(source)
                }
                (0..6, Some(source)) => {
                    movable.retain(|&other| other != source);
                    Value::Bare(source)
                }
                _ => Value::Made(self.roll(&readable)),
            };
            values.push((field, value));
        }
        Entry { states, values }
    }
}

/// The number that the pattern of a trigger binds.
fn payload(trigger: Trigger) -> Option<Number> {
    let (Trigger::Event(pattern) | Trigger::Signal(pattern) | Trigger::Error(pattern)) = trigger
    else {
        return None;
    };
    match pattern {
        Pattern::Named(Name::Count) => Some(Number::Count),
        Pattern::Named(Name::Gift) => Some(Number::Gift),
        _ => None,
    }
}

impl Value {
    fn reads(self, field: FieldId) -> bool {
        match self {
            Self::Made(roll) => roll.shown == Number::Field(field),
            Self::Bare(other) | Self::Taken(other) => other == field,
            Self::Gift => false,
        }
    }
}
