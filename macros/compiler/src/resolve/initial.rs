//! `initial => TARGET;`

use super::Resolver;
use crate::model::{Piece, StateId, Target, Transition, TransitionId, Trigger};
use crate::source::Loc;
use crate::syntax;

impl Resolver<'_> {
    /// Finds the `initial =>` of `state` among the transitions from `first` on, and drops any that is wrong.
    pub(super) fn note_initial(&mut self, state: StateId, written: &syntax::State, first: usize) {
        let mut marked = written
            .children
            .iter()
            .find_map(|child| child.initial.clone());
        // A file must name an initial child, which the block may then replace.
        let mut is_replaceable = marked.as_ref().is_some_and(Loc::in_file);
        let mut at = first;
        while let Some(transition) = self.model.transitions.get(at) {
            if !matches!(transition.trigger, Trigger::Initial) {
                at += 1;
                continue;
            }
            let transition = self.model.transitions.remove(at);
            let mut destinations = Vec::new();
            transition
                .target
                .each_destination(&mut |it| destinations.push(it.state));
            let earlier = marked
                .replace(transition.loc.clone())
                .filter(|_| !std::mem::take(&mut is_replaceable));
            if let Some(earlier) = earlier {
                let message = format!("`{}` has two initial children", self.model.describe(state));
                self.diags
                    .error(&transition.loc, message)
                    .related(&earlier, "the other is here")
                    .help("keep one `initial`");
            } else if let Some((message, fix)) = self.within(transition.written_in, |this| {
                this.fault_of_initial(&transition)
            }) {
                self.diags.error(&transition.loc, message).help(fix);
            } else if let (Some(&landing), false) = (destinations.first(), transition.faulty) {
                let child = self.model.child_toward(state, landing);
                self.model.states[state.0].initial = Some(child);
                let is_only_a_mark = matches!(transition.fixed_destinations(), Some([only]) if only.state == child && only.history.is_none());
                if !is_only_a_mark {
                    self.model.states[state.0].initial_transition = Some(TransitionId(at));
                    self.model.transitions.insert(at, transition);
                    at += 1;
                }
                continue;
            }
            self.model.assumed_reachable.extend(destinations);
        }
    }

    /// What is wrong with an `initial =>`, and the fix.
    fn fault_of_initial(&self, transition: &Transition) -> Option<(String, &'static str)> {
        let model = &self.model;
        let name = model.describe(transition.source);
        if model.is_parallel(transition.source) {
            let message = format!("`{name}` is parallel, so all its regions start together");
            return Some((message, "give each region an `initial` of its own"));
        }
        if transition.guard.is_some() {
            return Some((
                "`initial` takes no guard".to_owned(),
                "write a tree: `initial => if warm { Running } else { Cold };`",
            ));
        }
        let mut leads_below = true;
        let mut asks = false;
        let mut ask = |piece: Piece<'_>| {
            let needs_more = matches!(piece, Piece::Code(code) if !(code.takes.is_empty() && code.conditions.is_empty()));
            asks |= needs_more || self.asks_about_states(piece);
        };
        transition
            .conditions()
            .into_iter()
            .for_each(|cond| cond.each_piece(&mut ask));
        transition.target.each_target(&mut |target| match target {
            Target::States {
                destinations,
                reenter,
            } => {
                leads_below &= !reenter
                    && destinations
                        .iter()
                        .all(|it| model.is_below(it.state, transition.source));
                let values = destinations.iter().flat_map(|it| &it.values);
                values.for_each(|(_, value)| value.each_piece(&mut ask));
            }
            Target::If { otherwise, .. } => leads_below &= otherwise.is_some(),
            Target::Match { scrutinee, .. } => ask(Piece::Code(scrutinee)),
            Target::Do(..) => {}
            Target::Choice(choice) => {
                leads_below &= choice.otherwise.is_some() || choice.always_picks();
                choice
                    .numbers()
                    .for_each(|number| number.each_piece(&mut ask));
            }
            _ => leads_below = false,
        });
        if transition.faulty {
            None
        } else if !leads_below {
            Some((
                format!("this `initial` must always lead to a state inside `{name}`"),
                "name a descendant in every branch",
            ))
        } else if asks {
            let message = format!(
                "`initial` picks its target before `{name}` is active, so it cannot ask about states or take a field"
            );
            Some((
                message,
                "decide by parameters and fields, or start in a child that has an `always`",
            ))
        } else {
            None
        }
    }
}
