//! Where a piece of code runs, and which names of patterns it finds there.
//!
//! The code of one transition is several pieces, between which the interpreter runs. So a name that a
//! pattern binds is *held* in a local of the call, whose type rustc infers. A piece takes out those
//! that it uses, and puts back those that a later one does.

use std::collections::HashMap;

use proc_macro2::Ident;

use super::key;
use crate::model::{self, FieldId, Model, StateId, TransitionId, Trigger, UseId};
use crate::names::unraw;
use crate::plan::{ChoiceId, ConditionId, Decision, MatchId, OutcomeId, Plan, Test, mention};
use crate::tokens::Mentions;

/// A name that a pattern has bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Held {
    pub name: Ident,
    /// The text of what binds it, which is empty for the pattern of the trigger.
    pub binder: String,
}

/// When the names in the pattern of a trigger come out of its payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    /// Never: each piece reads them where they are.
    Borrowed,
    /// Once the guard has passed, since a pattern in the tree may move them.
    TakenEarly,
    /// For the `do` and the values.
    TakenLate,
}

/// A place where a piece runs.
#[derive(Clone, Debug)]
pub struct Place {
    pub state: StateId,
    /// The machine whose names it sees.
    pub block: UseId,
    /// Whether the clock's step is in scope.
    pub ticks: bool,
    /// Whether it runs in a commit, and sees the fields of the states that are being entered.
    pub is_in_commit: bool,
    pub transition: Option<TransitionId>,
    /// The names that are bound there, outermost first.
    pub bound: Vec<Held>,
    /// For each way on, the names that later pieces use.
    pub later: Vec<Vec<Held>>,
    /// Whether the payload has been taken apart by then.
    pub has_payload: bool,
    /// The fields that an earlier `take!` has consumed.
    pub gone: Vec<FieldId>,
}

impl Place {
    /// A place outside any transition.
    pub fn state(model: &Model, state: StateId, ticks: bool, written_in: UseId) -> Self {
        Self {
            state,
            block: model[written_in].block,
            ticks,
            is_in_commit: false,
            transition: None,
            bound: Vec::new(),
            later: Vec::new(),
            has_payload: false,
            gone: Vec::new(),
        }
    }

    /// A place in a transition, with no names.
    pub fn transition(model: &Model, id: TransitionId) -> Self {
        let trigger: &Trigger = &model[id].trigger;
        let ticks: bool = trigger.is_polled() || matches!(trigger, Trigger::Link { .. });
        Self {
            is_in_commit: matches!(trigger, Trigger::Initial),
            transition: Some(id),
            ..Self::state(model, model[id].source, ticks, model[id].written_in)
        }
    }
}

/// The innermost of `bound` for each name that `mentions` has.
pub fn used(bound: &[Held], mentions: &Mentions) -> Vec<Held> {
    let is_used = |&(at, held): &(usize, &Held)| {
        mentions.has(&unraw(&held.name)) && bound[at + 1..].iter().all(|it| it.name != held.name)
    };
    bound
        .iter()
        .enumerate()
        .filter(is_used)
        .map(|it| it.1.clone())
        .collect()
}

pub fn mentions_of<'m>(each: impl FnOnce(&mut dyn FnMut(model::Piece<'m>))) -> Mentions {
    let mut mentions = Mentions::default();
    each(&mut |piece| mention(&mut mentions, piece));
    mentions
}

pub fn held(names: &[Ident], binder: &str) -> Vec<Held> {
    // What a file reads of a payload is never held.
    let own = names
        .iter()
        .filter(|it| !it.to_string().starts_with("__payload_"));
    own.map(|name| Held {
        name: name.clone(),
        binder: binder.to_owned(),
    })
    .collect()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Condition(ConditionId),
    Match(MatchId),
    Choice(ChoiceId),
    Outcome(OutcomeId),
}

/// The places in the transitions of one plan.
pub struct Places<'p> {
    plan: &'p Plan<'p>,
    /// For each part of a transition that binds names: [`Place::bound`] and [`Place::later`].
    names: HashMap<Part, (Vec<Held>, Vec<Vec<Held>>)>,
    /// The transitions in whose tree a pattern looks at a name of the payload.
    early: Vec<TransitionId>,
}

impl<'p> Places<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let mut places = Self {
            plan,
            names: HashMap::new(),
            early: Vec::new(),
        };
        for id in plan.model.transition_ids() {
            let mut outcomes = plan.outcomes_of(id).map(|it| &plan[it].bound);
            if outcomes.all(|bound| held(bound, "").is_empty())
                && held(plan.payload_names(id), "").is_empty()
            {
                continue;
            }
            let payload: Vec<Held> = held(plan.payload_names(id), "");
            let decision: &Decision = &plan.decisions[id.0];
            match plan.guards[id.0] {
                Some(guard) => places.condition_needs(id, guard, decision, &payload, Vec::new()),
                None => places.needs(id, decision, &payload),
            };
        }
        places
    }

    /// Notes the names at each part of `decision`, and gives those of `bound` that it uses.
    fn needs(&mut self, id: TransitionId, decision: &Decision, bound: &[Held]) -> Vec<Held> {
        let plan = self.plan;
        let (part, mentions, later): (Part, Mentions, Vec<Vec<Held>>) = match decision {
            Decision::Nothing => return Vec::new(),
            Decision::Take(outcome) => {
                let mut mentions = Mentions::default();
                plan.each_piece(*outcome, true, &mut |it| mention(&mut mentions, it));
                (Part::Outcome(*outcome), mentions, Vec::new())
            }
            Decision::If(branches, otherwise) => {
                let mut needed: Vec<Held> = self.needs(id, otherwise, bound);
                for (test, then) in branches.iter().rev() {
                    needed = match test {
                        Test::Cond(test) => self.condition_needs(id, *test, then, bound, needed),
                        _ => joined(needed, self.needs(id, then, bound)),
                    };
                }
                return needed;
            }
            Decision::Choice(choice, arms) => {
                let mentions = mentions_of(|visit| {
                    plan[*choice]
                        .choice
                        .numbers()
                        .for_each(|it| it.each_piece(visit))
                });
                let later = arms.iter().map(|then| self.needs(id, then, bound));
                let later: Vec<Vec<Held>> = later.collect();
                (Part::Choice(*choice), mentions, later)
            }
            Decision::Match(matched, arms) => {
                let mentions: Mentions = mentions_of(|visit| plan[*matched].each_piece(visit));
                self.note_pattern(id, bound, &mentions);
                let arm = |(at, then): (usize, &Decision)| {
                    let own: Vec<Held> = held(
                        &plan[*matched].arms[at].binds,
                        &key::arm(plan, *matched, at),
                    );
                    self.needs(id, then, &[bound, &own].concat())
                };
                (
                    Part::Match(*matched),
                    mentions,
                    arms.iter().enumerate().map(arm).collect(),
                )
            }
        };
        let needed: Vec<Held> = later.iter().cloned().fold(used(bound, &mentions), joined);
        self.names.insert(part, (bound.to_vec(), later));
        needed
    }

    /// The same for a test and what follows it. `otherwise` are the names that are used if it fails.
    fn condition_needs(
        &mut self,
        id: TransitionId,
        test: ConditionId,
        then: &Decision,
        bound: &[Held],
        otherwise: Vec<Held>,
    ) -> Vec<Held> {
        let plan = self.plan;
        let mentions: Mentions = mentions_of(|visit| plan[test].cond.each_piece(visit));
        if plan[test].cond.binds() && plan.guards[id.0] != Some(test) {
            self.note_pattern(id, bound, &mentions);
        }
        let inner: Vec<Held> = [bound, &self.binds(test)].concat();
        let later: Vec<Held> = joined(otherwise, self.needs(id, then, &inner));
        self.names
            .insert(Part::Condition(test), (bound.to_vec(), vec![later.clone()]));
        joined(later, used(bound, &mentions))
    }

    fn note_pattern(&mut self, id: TransitionId, bound: &[Held], mentions: &Mentions) {
        if used(bound, mentions).iter().any(|it| it.binder.is_empty()) {
            self.early.push(id);
        }
    }

    /// The names that a test binds for later code.
    pub fn binds(&self, id: ConditionId) -> Vec<Held> {
        match &self.plan[id].binds[..] {
            [] => Vec::new(),
            names => held(names, &key::condition(self.plan[id].cond)),
        }
    }

    pub fn payload(&self, id: TransitionId) -> Payload {
        match self.plan.borrows_payload(id) || self.plan.model[id].defers() {
            true => Payload::Borrowed,
            false if self.early.binary_search(&id).is_ok() => Payload::TakenEarly,
            false => Payload::TakenLate,
        }
    }

    /// The names that come out of the payload of a transition, if any do.
    pub fn taken(&self, id: TransitionId) -> Vec<Held> {
        match held(self.plan.payload_names(id), "").is_empty()
            || self.payload(id) == Payload::Borrowed
        {
            true => Vec::new(),
            false => held(&self.plan.payload_names_used(id), ""),
        }
    }

    fn at(&self, id: TransitionId, part: Part) -> Place {
        let mut place: Place = Place::transition(self.plan.model, id);
        if let Some((bound, later)) = self.names.get(&part).cloned() {
            place.bound = bound;
            place.later = later;
            place.has_payload = match (part, self.payload(id)) {
                (_, Payload::Borrowed) => false,
                (Part::Condition(test), _) if self.plan.guards[id.0] == Some(test) => false,
                (Part::Outcome(_), _) | (_, Payload::TakenEarly) => true,
                _ => false,
            };
        }
        place
    }

    pub fn condition(&self, id: ConditionId) -> Place {
        self.at(self.plan[id].transition, Part::Condition(id))
    }

    pub fn matched(&self, id: MatchId) -> Place {
        self.at(self.plan[id].transition, Part::Match(id))
    }

    /// A number is only read, so its piece puts every name back.
    pub fn choice(&self, id: ChoiceId) -> Place {
        let place: Place = self.at(self.plan[id].transition, Part::Choice(id));
        Place {
            later: vec![place.bound.clone()],
            ..place
        }
    }

    /// The place of each effect of an outcome, and then of each of its values.
    pub fn outcome(&self, id: OutcomeId) -> Vec<Place> {
        let plan = self.plan;
        let first: Place = self.at(plan[id].transition, Part::Outcome(id));
        let mut pieces: Vec<Vec<model::Piece<'_>>> = Vec::new();
        for effect in &plan[id].effects {
            let mut own = Vec::new();
            effect.each_piece(&mut |it| own.push(it));
            pieces.push(own);
        }
        for one in plan[id].change.iter().flat_map(|it| &it.supplied) {
            let mut own = Vec::new();
            one.value.each_piece(&mut |it| own.push(it));
            pieces.push(own);
        }
        let mut gone: Vec<FieldId> = Vec::new();
        let mut places: Vec<Place> = Vec::new();
        for (at, own) in pieces.iter().enumerate() {
            let mut place = Place {
                gone: gone.clone(),
                ..first.clone()
            };
            if !place.bound.is_empty() {
                let later: Mentions = mentions_of(|visit| {
                    pieces[at + 1..].iter().flatten().for_each(|it| visit(*it))
                });
                place.later = vec![used(&place.bound, &later)];
            }
            // The `do` of an `initial =>` runs later than its tree, once the state has been entered.
            if place.is_in_commit && at < plan[id].effects.len() {
                place = Place::state(plan.model, place.state, false, place.block);
            }
            places.push(place);
            for piece in own {
                if let model::Piece::Code(code) = piece {
                    gone.extend(code.takes.iter().map(|it| it.0));
                }
            }
        }
        places
    }
}

fn joined(mut all: Vec<Held>, more: Vec<Held>) -> Vec<Held> {
    for held in more {
        if !all.contains(&held) {
            all.push(held);
        }
    }
    all
}
