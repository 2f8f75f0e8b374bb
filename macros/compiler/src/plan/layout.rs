//! Where the machine's data lives.
//!
//! The active states are nested enums. A compound state gets a level only if its data needs one.
//! Otherwise its descendants are variants of the enum around it, each with a copy of that data, so
//! a deep hierarchy still dispatches on one tag and pays for one. A parallel state is one variant,
//! which holds the data of all its regions.
//!
//! A state that owns a stack always gets a level, and the stack holds values of that level's enum. If it is
//! parallel, that enum has one variant, which stands for each of its regions and holds the data of them all.

use super::{Entry, MemoryId, Plan};
use crate::model::{Delay, FieldId, Model, ROOT, StateId, Timer, TransitionId, Trigger};

/// The most variants that repeat a parent's data. Each use of it is a pattern with them all.
const MOST_HEIRS: usize = 16;

/// The most members of one parent that are repeated. Each transition below it moves them all.
const MOST_HANDED_DOWN: usize = 8;

/// One piece of data in a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Member {
    /// The enum of this state's children.
    Below(StateId),
    /// A field.
    Field(FieldId),
    /// The time spent in this state.
    Time(StateId),
    /// The same in ticks, for a used machine with no clock.
    Ticks(StateId),
    /// What this state has suspended.
    Stack(StateId),
    /// Whether this state had been offered its completion when it was suspended.
    Offered(StateId),
    /// The value of this timer's expression.
    Limit(TransitionId),
    /// Whether that expression has been evaluated, which a loaded machine may still have to do.
    Armed(TransitionId),
    /// Whether this `after` has been taken in this visit.
    Fired(TransitionId),
    /// The time in its state at which the last spent period of this `every` ended.
    Spent(TransitionId),
    /// The same for this state's rules read at run time, a bit for each `after`.
    Marks(StateId),
    /// A `previous` slot that this state carries.
    Carried(MemoryId),
}

impl From<Timer> for Member {
    fn from(timer: Timer) -> Self {
        match timer.in_ticks {
            true => Self::Ticks(timer.state),
            false => Self::Time(timer.state),
        }
    }
}

/// The bit of [`Member::Marks`] for an `after` of a reloadable file.
pub fn mark(model: &Model, id: TransitionId) -> Option<u32> {
    let is_timer =
        |it: &TransitionId| model.is_rule(*it) && matches!(model[*it].trigger, Trigger::After(_));
    let mut timers = model.transitions_of(model[id].source).filter(is_timer);
    1_u32.checked_shl(timers.position(|other| other == id)? as u32)
}

/// The members of each state.
#[derive(Debug, Default)]
pub struct Layout {
    own: Vec<Vec<Member>>,
    is_variant: Vec<bool>,
}

impl Layout {
    pub(super) fn new(plan: &Plan<'_>) -> Self {
        let model = plan.model;
        let mut layout = Self::default();
        let carried = plan.memory_ids().filter(|&id| plan[id].is_carried());
        let carried: Vec<MemoryId> = carried.collect();
        let recalling = recalling(plan);
        for state in model.state_ids() {
            let fields = plan.saved_fields(state).iter().copied();
            let mut own: Vec<Member> = fields
                .map(Member::Field)
                .chain(timers(plan, state))
                .collect();
            let live = carried.iter().filter(|&&id| plan[id].live[state.0]);
            own.extend(live.copied().map(Member::Carried));
            let is_offered = plan.offered.contains(&state) && plan.owner_above(state).is_some();
            own.extend(is_offered.then_some(Member::Offered(state)));
            let is_region = state != ROOT && model.starts_lane(state);
            let is_compound = model.is_compound(state);
            let is_handed_down =
                || own.len() <= MOST_HANDED_DOWN && !recalling[state.0] && is_light(model, state);
            let has_stack = plan.stack(state).is_some();
            let has_level =
                has_stack || is_compound && (is_region || !(own.is_empty() || is_handed_down()));
            own.splice(0..0, has_stack.then_some(Member::Stack(state)));
            if has_level {
                // First, so that inner fields drop before outer ones.
                own.insert(0, Member::Below(state));
            }
            let is_variant = match model[state].parent.filter(|_| is_region) {
                Some(parallel) => layout.owns_enum(parallel),
                None => !is_compound || has_level,
            };
            layout.is_variant.push(is_variant);
            layout.own.push(own);
        }
        layout
    }

    /// The members that belong to `state` itself.
    pub fn own(&self, state: StateId) -> &[Member] {
        &self.own[state.0]
    }

    /// Whether `state` has `member`.
    pub fn has(&self, state: StateId, member: Member) -> bool {
        self.own[state.0].contains(&member)
    }

    /// Whether `state` is a variant of an enum.
    pub fn is_variant(&self, state: StateId) -> bool {
        self.is_variant[state.0]
    }

    /// Whether the children of `state` have an enum of their own.
    pub fn owns_enum(&self, state: StateId) -> bool {
        self.own[state.0].first() == Some(&Member::Below(state))
    }

    /// The state whose enum holds `state`; none for the machine's outermost enum.
    pub fn owner(&self, model: &Model, state: StateId) -> Option<StateId> {
        self.owner_below(model, model[state].parent?)
    }

    /// The owner of the enum that holds the children of the compound `state`.
    pub fn owner_below(&self, model: &Model, state: StateId) -> Option<StateId> {
        model.upwards(state).find(|&above| self.owns_enum(above))
    }

    /// The variant that holds the members of `state`, which is a variant or a region.
    pub fn cell(&self, model: &Model, state: StateId) -> StateId {
        let mut above = model.upwards(state);
        above.find(|&it| self.is_variant(it)).unwrap_or(ROOT)
    }

    /// The variants of the enum of `owner`, or of the outermost one.
    pub fn variants_in(&self, model: &Model, owner: Option<StateId>) -> Vec<StateId> {
        match owner {
            None if self.is_variant(ROOT) => vec![ROOT],
            _ => self.variants_below(model, owner.unwrap_or(ROOT)),
        }
    }

    /// The variants that stand for the children of the compound `state`.
    pub fn variants_below(&self, model: &Model, state: StateId) -> Vec<StateId> {
        let variants = |&child: &StateId| match self.is_variant(child) {
            true => vec![child],
            false => self.variants_below(model, child),
        };
        match &model[state].children[..] {
            [first, ..] if model.is_parallel(state) => vec![*first],
            children => children.iter().flat_map(variants).collect(),
        }
    }

    /// The state that the variant for `state` is named after.
    pub fn variant_name(&self, model: &Model, state: StateId) -> StateId {
        let parallel = model[state].parent.filter(|&it| model.is_parallel(it));
        parallel.map_or(state, |it| model[it].children[0])
    }

    /// The members that every variant below the compound `state` holds for it and its ancestors.
    pub fn handed_down(&self, model: &Model, state: StateId) -> Vec<(StateId, Member)> {
        let above = model.upwards(state).take_while(|&it| !self.owns_enum(it));
        above.flat_map(|it| self.with_regions(model, it)).collect()
    }

    /// Whether `state` is a leaf whose variant has no members.
    pub fn is_bare(&self, model: &Model, state: StateId) -> bool {
        self.is_variant(state)
            && model[state].children.is_empty()
            && self.members(model, state).is_empty()
    }

    /// The members of the variant for `state`, in the order that they drop.
    pub fn members(&self, model: &Model, state: StateId) -> Vec<(StateId, Member)> {
        if let Some(parallel) = model[state]
            .parent
            .filter(|&it| model.is_parallel(it) && self.owns_enum(it))
        {
            return self.of_regions(model, parallel);
        }
        let mut members = self.with_regions(model, state);
        if let Some(parent) = model[state].parent {
            members.extend(self.handed_down(model, parent));
        }
        members
    }

    fn of_regions(&self, model: &Model, parallel: StateId) -> Vec<(StateId, Member)> {
        let regions = model[parallel].children.iter().rev();
        regions
            .flat_map(|&it| self.with_regions(model, it))
            .collect()
    }

    fn with_regions(&self, model: &Model, state: StateId) -> Vec<(StateId, Member)> {
        let mut members = Vec::new();
        if model.is_parallel(state) && !self.owns_enum(state) {
            members = self.of_regions(model, state);
        }
        members.extend(self.own(state).iter().map(|&member| (state, member)));
        members
    }
}

/// The members that the timers of `state` need.
fn timers(plan: &Plan<'_>, state: StateId) -> Vec<Member> {
    let model = plan.model;
    let mut members = Vec::new();
    let mut is_timed = model.is_open() || model[state].is_timed;
    let mut counts_ticks = model[state].is_timed_in_ticks;
    for id in model.transitions_and_alarms(state) {
        if let Some(delay) = model[id].trigger.delay() {
            is_timed |= !model.timer(id).in_ticks;
            counts_ticks |= model.timer(id).in_ticks;
            if !matches!(delay, Delay::Fixed(_)) {
                members.extend([Member::Limit(id), Member::Armed(id)]);
            }
            let stays = plan.outcomes_of(id).any(|it| !plan.ends_visit(&plan[it]));
            members.extend(match model[id].trigger {
                Trigger::Every(_) => Some(Member::Spent(id)),
                _ => stays.then_some(Member::Fired(id)),
            });
        }
    }
    members.extend(is_timed.then_some(Member::Time(state)));
    members.extend(counts_ticks.then_some(Member::Ticks(state)));
    members.extend(model.is_open().then_some(Member::Marks(state)));
    members
}

/// Whether the data of the compound `state` is cheap to repeat in each variant below it.
fn is_light(model: &Model, state: StateId) -> bool {
    let is_scalar = |&field: &FieldId| model[field].is_scalar;
    // Rules read at run time rebuild the states level by level.
    !model.is_open()
        && (state == ROOT || model[state].fields.iter().all(is_scalar))
        && model.lane_leaves(state).nth(MOST_HEIRS).is_none()
}

/// For each state, whether history, `previous` or an `initial =>` can decide what is entered somewhere below it.
/// What they restore is built apart from the states around it, as the value of an enum.
fn recalling(plan: &Plan<'_>) -> Vec<bool> {
    let mut recalling = vec![false; plan.model.states.len()];
    let mut note = |entry: &Entry| {
        if entry.below.is_dynamic() && !recalling[entry.state.0] {
            for above in plan.model.upwards(entry.state) {
                recalling[above.0] = true;
            }
        }
    };
    let changes = plan.outcomes.iter().flat_map(|outcome| &outcome.change);
    let restored = plan.restores.iter().flat_map(|restore| &restore.cases);
    let tops = (changes.map(|change| &change.entry)).chain(restored.map(|(_, entry)| entry));
    let started_in = plan.start_in.iter().flat_map(|it| &it.defaults);
    for top in tops.chain([&plan.start]).chain(started_in) {
        note(top);
        top.below.each_possible(&mut note, &mut |_| {});
    }
    recalling
}
