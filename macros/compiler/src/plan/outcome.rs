//! How a transition decides where to go, and what each answer leaves and enters.

use proc_macro2::Ident;

use super::entry::Aim;
use super::{
    Below, ConditionId, Entry, Fill, Match, MatchArm, MatchId, MemoryId, MemoryKind, Plan,
};
use crate::model::{
    Destination, FieldId, LaneId, Model, Previous, ROOT, StateId, Target, TransitionId, Trigger,
    Value,
};
use crate::names::Name;
use crate::source::Loc;

/// One way that a transition can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OutcomeId(pub usize);

/// A decision tree: the user's own, and the branches that history and `previous` add.
#[derive(Debug)]
pub enum Decision {
    /// The transition is not enabled.
    Nothing,
    /// It is taken.
    Take(OutcomeId),
    /// The first branch whose test passes, or else the last.
    If(Vec<(Test, Decision)>, Box<Decision>),
    /// The first arm that matches.
    Match(MatchId, Vec<Decision>),
}

impl Decision {
    /// Whether it can find that the transition is not enabled.
    pub fn is_fallible(&self) -> bool {
        match self {
            Self::Nothing => true,
            Self::Take(_) => false,
            Self::If(branches, otherwise) => {
                otherwise.is_fallible() || branches.iter().any(|(_, then)| then.is_fallible())
            }
            Self::Match(_, arms) => arms.iter().any(Self::is_fallible),
        }
    }
}

/// A question in a decision tree.
#[derive(Debug)]
pub enum Test {
    /// The user's.
    Cond(ConditionId),
    /// Whether `state` has history, as its slot or its saved fields show.
    HasHistory {
        /// The state.
        state: StateId,
        /// Its slot, unless it is parallel.
        memory: Option<MemoryId>,
        /// If it is active, this transition exits it, and so gives it history.
        exits: bool,
    },
    /// Whether a slot holds a leaf below this state.
    Recalls(MemoryId, StateId),
}

/// One way that a transition can end.
#[derive(Debug)]
pub struct Outcome<'m> {
    /// The transition.
    pub transition: TransitionId,
    /// False only where no target was written.
    pub ends_list: bool,
    /// What exits and enters, if anything.
    pub change: Option<Change<'m>>,
    /// The names that are bound on the way to it, those of the trigger's pattern first.
    pub bound: Vec<Ident>,
}

/// The part of the machine that a transition replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    /// Everything below this state.
    pub top: StateId,
    /// And the state itself, which is then the root or a region.
    pub inclusive: bool,
}

impl Scope {
    /// The whole machine.
    pub const ALL: Self = Self {
        top: ROOT,
        inclusive: true,
    };

    /// Everything below `top`.
    pub fn below(top: StateId) -> Self {
        Self {
            top,
            inclusive: false,
        }
    }

    /// The least scope that exits `state` and enters it again.
    fn around(model: &Model, state: StateId) -> Self {
        match model[state].parent {
            Some(parent) if !model.is_parallel(parent) || model.dialect.parallel_stays => {
                Self::below(parent)
            }
            _ => Self {
                top: state,
                inclusive: true,
            },
        }
    }

    /// The scope of a transition from `source` to `targets`. A target that is marked `true` stands
    /// for something inside it.
    pub fn of(model: &Model, source: StateId, targets: &[(StateId, bool)], reenter: bool) -> Self {
        let stays = |&(target, inside): &(StateId, bool)| {
            model.is_below(target, source)
                || (target == source && (inside || model.dialect.self_target_stays))
        };
        if !reenter && targets.iter().all(stays) {
            return Self::below(source);
        }
        let top = targets.iter().fold(source, |top, &(target, _)| {
            model.common_ancestor(top, target)
        });
        let between_regions = model.is_parallel(top) && !model.dialect.parallel_stays;
        if top == source || targets.contains(&(top, false)) || between_regions {
            Self::around(model, top)
        } else {
            Self::below(top)
        }
    }

    /// The ids of the states in it.
    pub fn range(self, model: &Model) -> std::ops::Range<usize> {
        self.top.0 + usize::from(!self.inclusive)..model[self.top].end
    }

    /// Whether `state` is in it.
    pub fn covers(self, model: &Model, state: StateId) -> bool {
        self.range(model).contains(&state.0)
    }

    /// Whether leaving it drops `field`. The root's fields stay.
    pub fn drops(self, model: &Model, field: FieldId) -> bool {
        model[field].state != ROOT && self.covers(model, model[field].state)
    }

    /// The lane of its top, and the depth from which it replaces that lane's states, if it does.
    pub fn own_lane(self, model: &Model) -> Option<(LaneId, usize)> {
        let top = &model[self.top];
        let depth = top.depth + usize::from(!self.inclusive);
        (self.inclusive || !model.is_parallel(self.top)).then_some((top.lane, depth))
    }

    /// Whether two transitions would exit the same state.
    pub fn overlaps(self, model: &Model, other: Self) -> bool {
        let (a, b) = (self.range(model), other.range(model));
        a.start.max(b.start) < a.end.min(b.end)
    }
}

/// A change of state.
#[derive(Debug)]
pub struct Change<'m> {
    /// What exits.
    pub scope: Scope,
    /// What enters. It starts at the top of the scope, which enters only if that is inclusive.
    pub entry: Entry,
    /// The values that the transition supplies, in written order.
    pub supplied: Vec<Supplied<'m>>,
    /// What `exit(next)` and `on_transition` are told.
    pub next: Next,
    /// When the transition is skipped whole.
    pub skip: Skip,
    /// Where the target was written.
    pub loc: &'m Loc,
}

impl Change<'_> {
    /// Calls `visit` with each state that is certain to be entered, in entry order.
    pub fn each_entered<'e>(&'e self, visit: &mut dyn FnMut(&'e Entry)) {
        self.entry.each_certain(&mut |entry| {
            if self.scope.inclusive || entry.state != self.scope.top {
                visit(entry);
            }
        });
    }
}

/// A value in a target's braces.
#[derive(Debug)]
pub struct Supplied<'m> {
    /// The name that it was given under.
    pub name: &'m Name,
    /// The field that it fills, unless no entered state has one left by that name.
    pub field: Option<FieldId>,
    /// The value.
    pub value: &'m Value,
}

/// The first target, with history resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// This state.
    State(StateId),
    /// What the slot holds.
    Recalled(MemoryId),
    /// What a state's history will hold once the exits are done, or else `otherwise`.
    History {
        /// Its slot.
        memory: MemoryId,
        /// If it is active, this transition exits it.
        exits: bool,
        /// The answer if it has no history.
        otherwise: StateId,
    },
}

/// When a `when`, `decide` or `always` is skipped because it is already where it leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skip {
    /// Never.
    Never,
    /// When all of these are active.
    Active(Vec<StateId>),
    /// When the slot holds an active descendant of the declaring state.
    Recalled(MemoryId),
}

impl<'m> Plan<'m> {
    pub(super) fn decide(&mut self, transition: TransitionId, target: &'m Target) -> Decision {
        match target {
            _ if self.budget == 0 => Decision::Nothing,
            Target::None => self.take(transition, false, None),
            Target::Stay => self.take(transition, true, None),
            Target::States {
                destinations,
                reenter,
            } => self.decide_states(transition, destinations, *reenter),
            Target::Previous(previous) => self.decide_previous(transition, previous),
            Target::If {
                branches,
                otherwise,
            } => {
                let branches = branches
                    .iter()
                    .map(|(cond, then)| {
                        let test = Test::Cond(self.condition(transition, cond));
                        (test, self.decide(transition, then))
                    })
                    .collect();
                Decision::If(
                    branches,
                    self.decide_otherwise(transition, otherwise.as_deref()),
                )
            }
            Target::Match { scrutinee, arms } => {
                let id = MatchId(self.matches.len());
                let heads = arms.iter().map(|(pattern, guard, _)| MatchArm {
                    pattern,
                    guard: guard.as_ref(),
                    binds: Vec::new(),
                    guard_binds: Vec::new(),
                });
                self.matches.push(Match {
                    transition,
                    scrutinee,
                    bound: Vec::new(),
                    arms: heads.collect(),
                });
                let arms = arms
                    .iter()
                    .map(|(_, _, then)| self.decide(transition, then));
                Decision::Match(id, arms.collect())
            }
        }
    }

    fn decide_otherwise(
        &mut self,
        transition: TransitionId,
        target: Option<&'m Target>,
    ) -> Box<Decision> {
        Box::new(target.map_or(Decision::Nothing, |target| self.decide(transition, target)))
    }

    fn take(
        &mut self,
        transition: TransitionId,
        ends_list: bool,
        change: Option<Change<'m>>,
    ) -> Decision {
        self.outcomes.push(Outcome {
            transition,
            ends_list,
            change,
            bound: Vec::new(),
        });
        Decision::Take(OutcomeId(self.outcomes.len() - 1))
    }

    fn skips_active(&self, transition: TransitionId) -> bool {
        match self.model[transition].trigger {
            Trigger::Tick => true,
            Trigger::Always => !self.model.dialect.always_reenters,
            _ => false,
        }
    }

    fn decide_states(
        &mut self,
        transition: TransitionId,
        destinations: &'m [Destination],
        reenter: bool,
    ) -> Decision {
        let model = self.model;
        let source = model[transition].source;
        let mut aims: Vec<Aim<'m>> = destinations.iter().map(Aim::at).collect();
        let targets: Vec<(StateId, bool)> = aims
            .iter()
            .map(|aim| {
                (
                    aim.state,
                    aim.history.is_some() && model.dialect.history_stays,
                )
            })
            .collect();
        let scope = Scope::of(model, source, &targets, reenter);
        if scope.range(model).is_empty() {
            return self.take(transition, true, None);
        }
        let first = aims[0];
        let exits = scope.covers(model, first.state);
        let memory = first
            .history
            .filter(|_| model.is_compound(first.state))
            .map(|history| {
                self.memory(MemoryKind::History {
                    state: first.state,
                    deep: history.deep,
                })
            });
        // A lone history's `else` may lead anywhere, so it is a branch with a scope of its own.
        let otherwise = first
            .history
            .and_then(|history| history.otherwise.as_deref())
            .filter(|_| aims.len() == 1);
        aims[0].known = otherwise.is_some();
        let entry = self.enter(scope.top, &aims);
        let mut fallback = model[first.state].initial.unwrap_or(first.state);
        if let Some(Target::States { destinations, .. }) = first
            .history
            .and_then(|history| history.otherwise.as_deref())
        {
            fallback = destinations[0].state;
        }
        let skips = self.skips_active(transition)
            && aims.iter().all(|aim| model.is_below(aim.state, source));
        let mut change = Change {
            scope,
            entry,
            supplied: Vec::new(),
            next: memory.map_or(Next::State(first.state), |memory| Next::History {
                memory,
                exits,
                otherwise: fallback,
            }),
            skip: if skips {
                Skip::Active(aims.iter().map(|aim| aim.state).collect())
            } else {
                Skip::Never
            },
            loc: &destinations[0].loc,
        };
        change.supplied = supply(model, &change, destinations);
        let taken = self.take(transition, true, Some(change));
        if otherwise.is_none() {
            return taken;
        }
        self.saved[first.state.0] |= memory.is_none();
        Decision::If(
            vec![(
                Test::HasHistory {
                    state: first.state,
                    memory,
                    exits,
                },
                taken,
            )],
            self.decide_otherwise(transition, otherwise),
        )
    }

    /// What exits depends on the leaf, so there is a branch for each level at which it can part
    /// from the declaring state, the deepest first.
    fn decide_previous(&mut self, transition: TransitionId, previous: &'m Previous) -> Decision {
        let model = self.model;
        let source = model[transition].source;
        let lane = model[source].lane;
        let memory = self.memory(MemoryKind::Previous {
            lane,
            except: previous.except.clone(),
        });
        let fill = match (previous.fresh, previous.loc.in_file()) {
            (false, _) => Fill::Remembered,
            (true, false) => Fill::Default,
            (true, true) => Fill::AnyDefault,
        };
        let (mut branches, mut covered) = (Vec::new(), 0);
        for top in model
            .upwards(source)
            .take_while(|&above| model[above].lane == lane)
        {
            let cases = &self[memory].cases;
            let inside = cases.partition_point(|case| case.state.0 < model[top].end)
                - cases.partition_point(|case| case.state <= top);
            let reenters = top == source && previous.reenter;
            if inside == covered || (reenters && !model.starts_lane(top)) {
                continue;
            }
            covered = inside;
            let below = Below::Restore(self.restore(memory, top, fill), None);
            let own = if reenters {
                self.revived(top, previous.fresh, true)
            } else {
                Fill::Default
            };
            let skips = self.skips_active(transition) && model.is_compound(source);
            let change = Change {
                scope: Scope {
                    top,
                    inclusive: reenters,
                },
                entry: Entry {
                    state: top,
                    fill: own,
                    below,
                },
                supplied: Vec::new(),
                next: Next::Recalled(memory),
                skip: if skips {
                    Skip::Recalled(memory)
                } else {
                    Skip::Never
                },
                loc: &previous.loc,
            };
            branches.push((
                Test::Recalls(memory, top),
                self.take(transition, true, Some(change)),
            ));
        }
        Decision::If(
            branches,
            self.decide_otherwise(transition, previous.otherwise.as_deref()),
        )
    }
}

/// Matches each value with a field: first on its destination's own path, then in any other
/// entered state.
fn supply<'m>(
    model: &Model,
    change: &Change<'_>,
    destinations: &'m [Destination],
) -> Vec<Supplied<'m>> {
    let values = destinations.iter().flat_map(|one| {
        one.values
            .iter()
            .map(move |(name, value)| (one.state, name, value))
    });
    let (owners, mut supplied): (Vec<StateId>, Vec<Supplied<'m>>) = values
        .map(|(state, name, value)| {
            (
                state,
                Supplied {
                    name,
                    field: None,
                    value,
                },
            )
        })
        .collect();
    if supplied.is_empty() {
        return supplied;
    }
    let mut open: Vec<FieldId> = Vec::new();
    change.each_entered(&mut |entry| {
        open.extend(
            model[entry.state]
                .fields
                .iter()
                .filter(|_| entry.state != ROOT),
        )
    });
    for anywhere in [false, true] {
        for (one, &owner) in supplied
            .iter_mut()
            .zip(&owners)
            .filter(|(one, _)| one.field.is_none())
        {
            let fits = |&field: &FieldId| {
                let (name, state) = (&model[field].name.rust, model[field].state);
                (*name == one.name.rust || *name == one.name.text)
                    && (anywhere || model.contains(state, owner) || model.contains(owner, state))
            };
            one.field = open.iter().position(fits).map(|at| open.remove(at));
        }
    }
    supplied
}
