//! Random statecharts that keep to what an XState chart can say.

use super::Generator;
use crate::chart::{
    Clock, Code, Delay, Entry, Events, Guard, Hook, Limits, Number, Pattern, ROOT, StateId, Target,
    Transition, Tree, Trigger,
};
use crate::world::{Message, Name};

/// How many conditions the block supplies.
const CONDITIONS: usize = 4;

impl Generator {
    pub(super) fn imported(&mut self) {
        // Under a float clock, rounding decides between two timers that are due together.
        use Clock::{Duration, Ticks, U8, U32};
        (self.style.fields, self.style.finals) = (false, true);
        self.chart.clock = self.one_of(&[Ticks, Duration, U8, U32]);
        (self.chart.has_file, self.chart.is_imported) = (true, true);
        (self.chart.events, self.chart.actions) = (Events::Declared, true);
        (self.chart.on_enter, self.chart.on_exit) = (true, true);
        self.chart.conditions = (0..CONDITIONS).map(Guard::Flag).collect();
        self.chart.limits = Some(Limits {
            queue: self.rng.usize(2..6),
            cascade: self.rng.usize(2..12),
            actions: 500,
            deferred: 4,
            stack: 4,
        });
        let size = self.rng.usize(6..=12);
        self.add_state(None, size);
        for id in self.chart.ids() {
            let hooks = [(); 3].map(|()| self.imported_hook());
            let count = self.rng.usize(1..4);
            let transitions = (0..count).map(|_| self.imported_transition(id)).collect();
            let state = &mut self.chart.states[id];
            [state.enter, state.exit, state.tick] = hooks;
            state.transitions = transitions;
        }
    }

    fn imported_hook(&mut self) -> Vec<Hook> {
        let raise = (Message(self.one_of(&Name::ALL), 0), 3);
        let code = Code {
            label: self.label(),
            shown: Number::Constant(0),
            touched: Vec::new(),
            raise: self.percent(20).then_some(raise),
            taken: None,
        };
        self.some_of([Hook::Code(code)], 30)
    }

    fn imported_transition(&mut self, source: StateId) -> Transition {
        let can_complete = source != ROOT && self.chart.is_complete(source, &|_| true);
        let trigger = match self.rng.u32(..20) {
            0..8 if can_complete => Trigger::Done,
            8..12 => Trigger::After(Delay::Fixed(self.fixed_delay())),
            12..14 if self.style.always => Trigger::Always,
            14 => Trigger::Event(Pattern::Any),
            _ => Trigger::Event(Pattern::Named(self.one_of(&Name::ALL))),
        };
        let guard = match self.percent(20) {
            true => Guard::IsIn(self.rng.usize(1..self.chart.states.len())),
            false => Guard::Condition(self.rng.usize(..CONDITIONS)),
        };
        let states = self.destinations(source);
        let of = states[0];
        // The manual lists a restart, and history from inside, as different from XState's.
        let target = if states.contains(&ROOT) || self.percent(12) {
            None
        } else if trigger != Trigger::Always
            && !self.chart.is_leaf(of)
            && !self.chart.holds(of, source)
            && self.percent(50)
        {
            let (deep, fresh, otherwise) = (self.percent(50), false, None);
            Some(Target::History {
                of,
                deep,
                fresh,
                otherwise,
            })
        } else {
            let values = Vec::new();
            Some(Target::States(Entry { states, values }))
        };
        Transition {
            trigger,
            guard: (trigger == Trigger::Always || self.percent(35)).then_some(guard),
            reenter: source != ROOT && target.is_some() && self.percent(25),
            target: target.map(Tree::Leaf),
            effect: Some(Hook::Actions(vec![Number::Constant(self.label())])),
            template: None,
            home: ROOT,
            cooldown: None,
            done_in: None,
            in_file: true,
        }
    }
}
