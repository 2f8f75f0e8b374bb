//! What a designer might do to a machine's file while the game runs.

use super::Generator;
use crate::chart::{
    Delay, Entry, Guard, ROOT, RequestKind, StateId, Target, Transition, Tree, Trigger,
};

impl Generator {
    /// Changes the file, within what has been compiled in.
    pub(super) fn edit(&mut self) {
        for state in self.chart.ids() {
            let mut list = std::mem::take(&mut self.chart.states[state].transitions);
            let in_block = list.split_off(list.partition_point(|t| t.in_file));
            let mut list = self.edit_list(state, list);
            list.extend(in_block);
            self.chart.states[state].transitions = list;
        }
        self.edit_arbiter();
    }

    fn edit_list(&mut self, state: StateId, mut list: Vec<Transition>) -> Vec<Transition> {
        // A copy needs only what its original does; one of a timer would need another timer.
        let copy = self
            .pick(&list)
            .filter(|copy| !matches!(copy.trigger, Trigger::After(_)));
        // A state evaluates its computed delays as they were compiled, and these leave a trace.
        let is_computed =
            |t: &Transition| matches!(t.trigger, Trigger::After(Delay::Computed { .. }));
        let computed: Vec<_> = list.iter().filter(|t| is_computed(t)).cloned().collect();
        list.retain(|t| !is_computed(t) && self.percent(85));
        if let Some(mut copy) = copy.filter(|_| self.percent(40)) {
            copy.template = None;
            self.retarget(state, &mut copy);
            list.push(copy);
        }
        if self.percent(50) {
            self.rng.shuffle(&mut list);
        }
        list.extend(computed);
        for transition in list.iter_mut().filter(|t| t.template.is_none()) {
            if self.percent(30) {
                self.retarget(state, transition);
            }
            if let Trigger::After(Delay::Fixed(delay)) = &mut transition.trigger {
                *delay = self.fixed_delay();
            }
            if let Some(guard) = &mut transition.guard {
                self.edit_guard(guard);
            }
        }
        list
    }

    fn retarget(&mut self, source: StateId, transition: &mut Transition) {
        let (chart, states) = (self.chart.clone(), self.destinations(source));
        let entered = chart.entered(chart.reach(source, &states, transition.reenter), &states);
        let mut fields = chart.fields.iter().filter(|field| field.state != ROOT);
        let has_defaults = fields.all(|field| field.has_default || !entered.contains(&field.state));
        if has_defaults && transition.trigger != Trigger::Decide {
            let values = Vec::new();
            transition.target = Some(Tree::Leaf(Target::States(Entry { states, values })));
        }
    }

    fn edit_guard(&mut self, guard: &mut Guard) {
        match guard {
            Guard::Roll(_, operator, right) if self.percent(60) => {
                (*operator, *right) = self.comparison();
            }
            Guard::Not(inner) => self.edit_guard(inner),
            Guard::All(guards) | Guard::Any(guards) => {
                guards.iter_mut().for_each(|guard| self.edit_guard(guard));
            }
            _ => {}
        }
    }

    fn edit_arbiter(&mut self) {
        let (mut states, mut requests) = (self.chart.states.clone(), self.chart.requests.clone());
        let links = states.iter_mut().flat_map(|state| &mut state.links);
        for link in links.filter(|link| !link.is_then) {
            link.cost = self.cost();
        }
        for request in &mut requests {
            request.priority = self.rng.u32(..3);
            if let RequestKind::Job { duration, .. } = &mut request.kind {
                *duration = self.rng.u32(..4);
            }
        }
        (self.chart.states, self.chart.requests) = (states, requests);
    }
}
