//! Settles at compile time, as far as it is known what there is to settle.
//!
//! One round of the loop is folded for what is pending, and becomes a routine. Where the loop would
//! start over, that routine calls the one for what is pending then. Where the rounds might never end,
//! the first is followed by the loop itself.

use std::collections::HashMap;

use super::{END, Folder, Rest};
use crate::model::StateId;
use crate::optimise::known::Known;
use crate::optimise::pending::Pending;
use crate::optimise::tails;
use crate::plan::Plan;
use crate::steps::{self, Arm, Label, Op, Program, Routine, Step, Steps, Subject, Test};

/// The most rounds that follow one another without the loop.
const MOST_ROUNDS: usize = 10;

/// With more states, folding takes the compiler longer than it is worth.
const MOST_STATES: usize = 256;

/// Whether [`Pending`] tells all about how the machine settles. That of an XState chart has more to
/// it, and rules that are read at run time can do anything.
pub fn can_fold_settling(plan: &Plan<'_>) -> bool {
    let model = plan.model;
    plan.settles
        && model.states.len() <= MOST_STATES
        && !model.is_open()
        && !model.dialect.always_rests
        && !model.exits_on_finish()
}

/// How the machine settles from one place.
#[derive(Clone)]
struct Way {
    /// What to call, if anything.
    routine: Option<Routine>,
    /// Whether that may come to the loop.
    loops: bool,
    end: Known,
}

/// The routines that folding has made.
pub struct Made {
    /// The number of each `Offering` and of each `Settling`, by its steps.
    routines: [HashMap<Steps, usize>; 2],
    next_number: usize,
    ways: HashMap<Pending, Way>,
    by_the_loop: Option<Way>,
    /// What is pending in each round that is being folded, and whether it may come to the loop.
    open: Vec<(Pending, bool)>,
    /// Whether starting over ends a path, as it does while the loop itself is read.
    reads_loop: bool,
}

impl Made {
    pub fn new(program: &Program) -> Self {
        let mut made = Self {
            routines: Default::default(),
            next_number: 0,
            ways: HashMap::new(),
            by_the_loop: None,
            open: Vec::new(),
            reads_loop: false,
        };
        for (routine, steps) in &program.routines {
            if let Routine::Offering(number) | Routine::Settling(number) = *routine {
                let settles = usize::from(!routine.takes_event());
                made.routines[settles].insert(steps.clone(), number);
                made.next_number = made.next_number.max(number + 1);
            }
        }
        made
    }

    fn add(&mut self, name: fn(usize) -> Routine, steps: &[Step]) -> Routine {
        let mut steps = tails::share(steps);
        tails::drop_last(&mut steps, &END[0]);
        let routines = &mut self.routines[usize::from(!name(0).takes_event())];
        let number = *routines.entry(steps).or_insert(self.next_number);
        self.next_number = self.next_number.max(number + 1);
        name(number)
    }
}

impl<'p> Folder<'p> {
    /// The routines that the folded steps may call.
    pub fn into_routines(self) -> Vec<(Routine, Steps)> {
        let [offering, settling] = self.made.routines.map(HashMap::into_iter);
        let offering = offering.map(|(steps, at)| (Routine::Offering(at), steps));
        let settling = settling.map(|(steps, at)| (Routine::Settling(at), steps));
        offering.chain(settling).collect()
    }

    /// Writes the call that settles the machine, if there may be anything to settle.
    pub fn settle(&mut self, known: Known, out: &mut Steps) -> Option<Known> {
        if !self.settles {
            return None;
        }
        if self.made.reads_loop || known.pending.is_past_settling(self.plan.model) {
            let mut known = known;
            known.pending.is_cut = true;
            return Some(known);
        }
        let way = match self.made.ways.get(&known.pending) {
            Some(way) => way.clone(),
            None => self.find_way(&known.pending)?,
        };
        let is_later_round = !self.made.open.is_empty();
        let way = match way.loops && is_later_round {
            true => self.by_the_loop()?,
            false => way,
        };
        if let Some((_, loops)) = self.made.open.last_mut() {
            *loops |= way.loops;
        }
        out.extend(way.routine.map(|it| Step::Do(Op::Call(it))));
        Some(known.followed_by(&way.end))
    }

    fn find_way(&mut self, pending: &Pending) -> Option<Way> {
        let open = &self.made.open;
        let may_offer_kept = self.plan.kept.is_some() && !pending.has_offered_kept;
        let is_endless = open.len() == MOST_ROUNDS || open.iter().any(|(it, _)| it == pending);
        if may_offer_kept || is_endless || !pending.knows_queue() {
            return self.by_the_loop();
        }
        self.made.open.push((pending.clone(), false));
        let reading = self.round(pending.clone(), false);
        let (_, loops) = self.made.open.pop()?;
        let Some((steps, end)) = reading else {
            return self.by_the_loop();
        };
        let routine = does_something(&steps).then(|| self.made.add(Routine::Settling, &steps));
        let way = Way {
            routine,
            loops,
            end,
        };
        self.made.ways.insert(pending.clone(), way.clone());
        Some(way)
    }

    /// The loop ends as one of its rounds does, and that may have begun in any state.
    fn by_the_loop(&mut self) -> Option<Way> {
        if self.made.by_the_loop.is_some() {
            return self.made.by_the_loop.clone();
        }
        let mut idle = Pending::default();
        idle.has_offered_kept = true;
        let outer = std::mem::replace(&mut self.made.reads_loop, true);
        let last_round = self.round(idle.clone(), true);
        self.made.reads_loop = outer;
        let mut end = Known::default();
        end.forget_states(self.plan.model);
        end.pending = last_round.map_or(idle, |(_, it)| it.pending);
        self.made.by_the_loop = Some(Way {
            routine: Some(Routine::Settle),
            loops: true,
            end,
        });
        self.made.by_the_loop.clone()
    }

    /// What is left of one round, and what is known once the machine has settled.
    fn round(&mut self, pending: Pending, only_reads: bool) -> Option<(Steps, Known)> {
        let [Step::Loop(round)] = &self.program.routines[&Routine::Settle][..] else {
            return None;
        };
        let rest = vec![
            Rest::Steps(END),
            Rest::End(Label::Loop),
            Rest::Steps(&[Step::Continue]),
            Rest::Steps(round),
        ];
        let known = Known::of_pending(pending);
        let outer = std::mem::replace(&mut self.is_settling, true);
        let reading = self.apart(rest, known.clone(), only_reads);
        self.is_settling = outer;
        let (steps, answers) = reading?;
        Some((steps, known.after_call(answers.iter().map(|(_, end)| end))?))
    }

    /// Writes the call that offers the event. It is a call even if no state can take the event, which
    /// is thus dropped before the machine settles.
    pub(super) fn dispatch(&mut self, known: Known, out: &mut Steps) -> Option<Known> {
        let steps = &self.program.routines[&Routine::Dispatch];
        let rest = vec![Rest::Steps(END), Rest::Steps(steps)];
        let (routine, answers) = match self.apart(rest, known.clone(), false) {
            Some((left, answers)) => (self.made.add(Routine::Offering, &left), answers),
            None => (Routine::Dispatch, self.read(Routine::Dispatch, &known)?.1),
        };
        out.push(Op::Call(routine).into());
        known.after_call(answers.iter().map(|(_, end)| end))
    }

    /// Writes a copy of `then` for each event that may have been raised. It returns what is known if
    /// none was.
    pub(super) fn take_raised(
        &mut self,
        then: &'p [Step],
        rest: &[Rest<'p>],
        mut known: Known,
        out: &mut Steps,
    ) -> Option<Known> {
        let mut arms = Vec::new();
        for variant in known.pending.raised() {
            let mut taken = known.clone();
            taken.pending.take(variant);
            taken.event = variant;
            arms.push(Arm::new(variant?, self.branch(then, rest, taken)?));
        }
        if !arms.is_empty() {
            let by_variant = Step::Switch(Subject::Event, arms, Vec::new());
            out.push(Step::when(Test::TakeRaised, vec![by_variant]));
        }
        known.pending.clear_queue();
        Some(known)
    }

    /// A branch on the state in which all the states that have no arm share one path.
    pub(super) fn switch_while_settling(
        &mut self,
        step: &'p Step,
        rest: &[Rest<'p>],
        mut known: Known,
        out: &mut Steps,
    ) -> Option<(&'p [Step], Known)> {
        let model = self.plan.model;
        let Step::Switch(subject, arms, last) = step else {
            return None;
        };
        let is_idle = self.teaches_nothing(step)?;
        let before = known.clone();
        let mut folded = Vec::new();
        let mut going_on = &last[..];
        let keyed = arms
            .iter()
            .flat_map(|arm| arm.keys.iter().map(move |&key| (key, arm)));
        for (key, arm) in keyed {
            self.spend(1 + known.size() / 4)?;
            match known.pending.is_active(model, StateId(key)) {
                Some(false) => continue,
                Some(true) if folded.is_empty() || !is_idle => {
                    going_on = &arm.steps;
                    break;
                }
                _ => {}
            }
            let active = known.clone().with_active(model, StateId(key));
            let steps = self.branch(&arm.steps, if is_idle { &[] } else { rest }, active)?;
            folded.push(Arm::new(key, steps));
            known.pending.rule_out(model, StateId(key));
        }
        if is_idle && !folded.is_empty() {
            let last = self.branch(going_on, &[], known)?;
            out.push(Step::Switch(*subject, folded, last));
            return Some((&[], before));
        }
        out.extend((!folded.is_empty()).then(|| Step::Switch(*subject, folded, Vec::new())));
        Some((going_on, known))
    }
}

/// Whether a folded round has more than questions about the machine.
fn does_something(steps: &[Step]) -> bool {
    let mut acts = false;
    steps::each_step(steps, &mut |step| {
        acts |= matches!(step, Step::Do(_));
        step.each_test(&mut |test| acts |= matches!(test, Test::Call(_) | Test::TakeRaised));
    });
    acts
}
