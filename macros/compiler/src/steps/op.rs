//! The things that a step can do.

use super::Routine;
use crate::model::{LaneId, MachineMoment, Moment, StateId, TransitionId, UseId};
use crate::plan::{CountdownId, MemoryId, OutcomeId, Scope};

/// A number that lives for one run of a routine. It starts as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// The outcome that a lane has chosen, plus one.
    Chosen(LaneId),
    /// The choice whose turn it is, in the same form.
    Current,
    /// Whether the state that was asked last has chosen a transition.
    Took,
    /// Whether any region of this parallel state has.
    RegionTook(StateId),
    /// Whether a state that several regions share has been asked.
    Asked(StateId),
    /// The subset that applies, plus one.
    Subset,
    /// Whether the last `always` left the same states active.
    Resting,
    /// The first `defer` that has been chosen, plus one.
    Deferring,
    /// Whether an `every` has changed state in this tick.
    Changed,
    /// Whether an `every` has ended its list in this tick.
    Stayed,
    /// Whether a `push` for an error has found no room.
    Refused,
    /// Whether a region has unwound the stack of this state.
    Unwound(StateId),
}

/// The parts of taking a transition, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// The exits, and the record of history.
    Exit,
    /// The `do`.
    Act,
    /// The values, the commit and `on_transition`.
    Commit,
    /// The entries.
    Enter,
}

impl Phase {
    /// Every phase, in order.
    pub const ALL: [Self; 4] = [Self::Exit, Self::Act, Self::Commit, Self::Enter];
}

/// One thing to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Runs a routine, and ignores its answer.
    Call(Routine),
    /// Sets a variable.
    Set(Var, usize),
    /// Marks this path as seldom taken.
    Rarely,

    /// Runs a state's hooks, or the first group of them.
    Hook(StateId, Moment),
    /// Runs a later group of its `tick` hooks.
    TickHooks(StateId, usize),
    /// Runs `on_enter` or `on_exit` for a state, or `on_transition` for the noted states.
    MachineHook(MachineMoment, StateId),
    /// The same for the hook of a used machine.
    UsedHook(UseId, MachineMoment, StateId),
    /// Runs the `do` of an outcome.
    Effects(OutcomeId),
    /// Evaluates the values and defaults of an outcome, and makes its states active.
    Commit(OutcomeId),
    /// The same in one piece with the `do`, which runs first and takes a field.
    EffectsAndCommit(OutcomeId),
    /// Makes the initial states active.
    CommitInitial,
    /// Makes the state that `start_in` is given active, with those around it.
    CommitWanted,
    /// Leaves no state active.
    CommitStopped,
    /// Notes the active leaf at or below a state, for `on_transition` and `enter(from)`.
    NoteFrom(StateId),
    /// Puts that note aside for a lane, while other regions commit.
    HoldFrom(LaneId),
    /// Notes it again.
    ResumeFrom(LaneId),
    /// Evaluates the values of an outcome of an `initial =>`, and makes it the routine's answer.
    Pick(OutcomeId),
    /// Notes the target of an outcome, or `Root`, for `exit(next)` and `on_transition`.
    NoteNext(Option<OutcomeId>),

    /// Begins a tick: the observer is told, and every active state counts as old.
    BeginTick,
    /// Notes that the states in a scope were entered in this tick.
    MarkNew(Scope),
    /// Makes the step say `changed()`.
    Changed,
    /// Reports a transition that changes state.
    Took(TransitionId),
    /// Reports a transition that does not, or that may fail before it does.
    Stayed(TransitionId),
    /// Tells the observer which leaf of its tree a transition has come to.
    Branch(OutcomeId),
    /// Tells the observer that a state is entered.
    Entered(StateId),
    /// Tells the observer that a state has exited.
    Exited(StateId),
    /// [`Op::Entered`] for the active leaf below a state.
    EnteredLeaf(StateId),
    /// [`Op::Exited`] for the active leaf below a state.
    ExitedLeaf(StateId),
    /// Tells the observer that a state has been suspended.
    Suspended(StateId),
    /// Tells the observer that a state resumes.
    Resumed(StateId),
    /// Exits what is on the stack of a state, latest first. Each stands in for the active states meanwhile.
    ExitSuspended(StateId),
    /// Drops what is on the stack of a state.
    ClearStack(StateId),
    /// Notes in an active state whether it has been offered its completion.
    /// With `true`, the `push` is itself what takes that completion.
    HoldOffered(StateId, bool),
    /// Makes that count again.
    ResumeOffered(StateId),
    /// [`Test::Departs`](super::Test::Departs) for the row that was picked, which has no guard.
    RowDeparts,
    /// [`Op::Commit`] for the row that was picked.
    RowCommit,

    /// Adds the clock's step to a state's time, and one to its ticks.
    AdvanceTimer(StateId),
    /// Evaluates the delay of a timer.
    Arm(TransitionId),
    /// Notes that an `after` has been taken in this visit.
    Fire(TransitionId),
    /// Moves an `every` on by one period.
    Spend(TransitionId),
    /// Notes how late an `after` is. With `true`, one that was due before this tick counts as on time.
    NoteLate(TransitionId, bool),
    /// Gives a state that has just been entered that time.
    StartLate(StateId),
    /// Lowers the answer of `next_deadline` to the time that a timer has left.
    Deadline(TransitionId),
    /// Lowers it to zero.
    DueNow,
    /// Lowers it to the time that a countdown has left.
    CountdownDeadline(CountdownId),
    /// Ends a machine's sleep no later than a timer falls due.
    WakeFor(TransitionId),
    /// Adds what a sleeper has missed to a state's time and to its ticks.
    CatchUp(StateId),
    /// Takes it off a cooldown.
    CatchUpCooldown(CountdownId),
    /// Evaluates the delay of a countdown, and starts it.
    StartCountdown(CountdownId),
    /// Takes the clock's step off a countdown.
    RunDown(CountdownId),
    /// Sets a countdown to zero.
    EndCountdown(CountdownId),
    /// Keeps the event of a `defer`, or refuses it if there is no room.
    KeepEvent(TransitionId),
    /// Makes every kept event due to be offered again.
    RenewKept,
    /// Ends the offer of a kept event.
    EndKeptOffer,
    /// Forgets the work that an error has ended, and notes that the error is being offered.
    BeginRecovery,
    /// Notes that it has been taken.
    EndRecovery,
    /// Forgets the signals.
    ClearSignals,
    /// Forgets the signals, but for those that have time left.
    ExpireSignals,
    /// Drops the raised events.
    ClearQueue,
    /// Notes that a state is owed its `on done`, whenever it is next complete.
    Owe(StateId),
    /// Notes that it is being offered that.
    BeginOffer(StateId),
    /// Notes that it has been offered that, unless it has come to be owed another since the offer began.
    EndOffer(StateId),

    /// Records the history of a state.
    Record(StateId),
    /// Copies the active leaf for a `previous` slot.
    Capture(MemoryId),
    /// Stores that copy, unless the leaf is still active.
    Keep(MemoryId),
    /// Forgets history, `previous`, kept events, countdowns and which completions have been offered.
    ForgetHistory,
    /// Forgets the requests.
    ForgetRequests,

    /// Adds an outcome to the choices of the regions, unless it loses a conflict. With `false`, it
    /// only wins conflicts and is not taken.
    Propose(OutcomeId, bool),
    /// Sets [`Var::Chosen`] to the choice of a lane that is left after the conflicts.
    ReadChoice(LaneId),
    /// Puts the event aside, for the chosen transitions to bind its payload.
    HoldEvent,
    /// Puts aside the names that an outcome needs from this phase on.
    Hold(OutcomeId, Phase),
    /// Binds them again, and at the first phase that runs code the payload too.
    Resume(OutcomeId, Phase),
    /// Runs one phase of the rule that a variable holds, if it holds a rule.
    RulePhase(Var, Phase),

    /// Lets jobs and actions lapse.
    AgeRequests,
    /// Marks the requests of an inactive lane as blocked.
    BlockRequests(LaneId),
    /// Works out what the requests want of a lane.
    PickRequest(LaneId),
    /// Completes the picked action where the unit stands.
    CompleteRequest,
    /// Tells the picked request where the lane now is.
    MovedRequest(LaneId),

    /// Raises the event that a state sends as it completes.
    RaiseDone(StateId),
    /// Takes that event back, if it was raised in this step.
    WithdrawDone(StateId),
    /// Moves the actions that start and stop invoked work behind the others of this step.
    DeferWork,
    /// Notes that the machine may have finished.
    MarkFinishing,
    /// Notes whether anything has happened since the machine last came to rest.
    SetAtRest(bool),
    /// Notes the active leaves.
    NoteLeaves,
    /// Forgets which alarm fell due first.
    ClearAlarm,
    /// Compares an alarm that is due with the first so far.
    RankAlarm(TransitionId),
    /// Makes the event of the alarm that fell due first.
    AlarmEvent,
}
