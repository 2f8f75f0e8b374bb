//! What a machine must do, as `docs/semantics.md` words it. Nothing is planned ahead: every
//! question is a search of the chart, and every past configuration is kept whole.

mod arbiter;
mod choose;
mod code;
mod commit;
mod countdown;
mod cut;
mod kept;
mod stack;
mod take;
mod time;
mod used;
mod xstate;

use std::collections::VecDeque;
use std::rc::Rc;

use arbiter::Requests;
use countdown::Countdowns;
use stack::{Stacking, Suspended};

use self::cut::Cut;
use self::kept::Kept;
use self::time::Visit;
use crate::chart::{Chart, FieldId, Hook, ROOT, Reach, StateId, Trigger};
use crate::compare::Input;
use crate::coverage::{Coverage, Feature};
use crate::interpret::choose::{Change, Restore};
use crate::world::{Line, Message, Name, World};

pub struct Interpreter<'c> {
    chart: &'c Chart,
    pub world: World,
    pub coverage: Coverage,
    /// How many actions fit in a step.
    room: usize,
    started: bool,
    now: Configuration,
    visits: Vec<Visit>,
    /// For each state, the whole machine as it was when that state last exited.
    last_exit: Vec<Option<Rc<Configuration>>>,
    /// Every leaf that was ever left, oldest first.
    departures: Vec<Departure>,
    /// Completions that have not been offered yet. They outlast a call that is cut short.
    completed: Vec<StateId>,
    signals: Vec<Message>,
    kept: Vec<Kept>,
    /// For each state, what is suspended below it, oldest first.
    stacks: Vec<Vec<Suspended>>,
    countdowns: Countdowns,
    /// For each field, whether its drop leaves a trace.
    seen: Vec<bool>,
    requests: Requests,
    call: Call,
}

#[derive(Clone)]
struct Configuration {
    active: Vec<bool>,
    values: Vec<u32>,
}

#[derive(Clone)]
struct Departure {
    region: StateId,
    leaf: StateId,
    from: Rc<Configuration>,
}

/// An event. Only an imported chart has the last two kinds.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    Sent(Message),
    Done(StateId),
    After(StateId, u32),
}

/// What lasts for one call.
#[derive(Default)]
struct Call {
    changed: bool,
    handled: bool,
    overflowed: bool,
    actions: Vec<u32>,
    dt: u32,
    cascade: usize,
    queue: VecDeque<Event>,
    /// How many of those were raised before the states now being entered.
    older: usize,
    /// Whether an imported chart has had an event or a transition since it last settled.
    is_awake: bool,
    /// Whether an imported chart has finished, and has yet to run its exit hooks.
    is_finishing: bool,
    entered: Vec<StateId>,
    /// Those that a `pop` has brought back, until their hooks have run.
    resumed: Vec<StateId>,
    refused: Option<Message>,
    /// The place of the kept event that is being offered.
    offered_from: Option<usize>,
    /// The `do` of each `initial =>` that has picked, until it runs.
    picked: Vec<(StateId, Vec<Hook>)>,
    /// While a change of state is under way, whether it is past its commit.
    has_committed: Option<bool>,
    /// The state whose completion is being offered.
    completing: Option<StateId>,
    /// While a transition with `take!` has the states: the fields that it has dropped.
    taken: Option<Vec<FieldId>>,
    /// Whether an error is being offered, or has been and was not taken.
    has_given_up: bool,
    is_ticking: bool,
    /// Whether the `push` of an `on error` has had no room.
    refuses_error: bool,
}

impl<'c> Interpreter<'c> {
    pub fn new(chart: &'c Chart, world: World, room: usize) -> Self {
        let states = chart.states.len();
        Self {
            chart,
            world,
            coverage: Coverage::default(),
            room,
            started: false,
            now: Configuration {
                active: vec![false; states],
                values: chart.fields.iter().map(|field| field.label).collect(),
            },
            visits: vec![Visit::default(); states],
            last_exit: vec![None; states],
            departures: Vec::new(),
            completed: Vec::new(),
            signals: Vec::new(),
            kept: Vec::new(),
            stacks: vec![Vec::new(); states],
            countdowns: Countdowns::default(),
            seen: vec![false; chart.fields.len()],
            requests: Requests::new(chart),
            call: Call::default(),
        }
    }

    /// Makes one call, and traces what it returns.
    pub fn apply(&mut self, input: Input) {
        self.call = Call::default();
        let result = match input {
            Input::Start => self.attempt(|this| this.recovering(Self::start)),
            Input::Stop => self.attempt(Self::stop),
            Input::Tick(dt) => self.attempt(|this| {
                this.recovering(|this| {
                    // A tick that is cut short has had its signals too.
                    this.call.is_ticking = true;
                    this.run(|this| this.tick(dt));
                    this.call.is_ticking = false;
                })
            }),
            Input::Handle(event) => {
                self.attempt(|this| this.recovering(|this| this.run(|this| this.handle(event))))
            }
            Input::Signal(signal) => {
                self.signals.retain(|latched| latched.0 != signal.0);
                self.countdowns.renew(signal.0);
                return self.signals.push(signal);
            }
            Input::Request(request) => {
                let status = self.request(request);
                return self.world.log(Line::Status(request, status));
            }
            Input::Cancel(request) => return self.cancel(request, Feature::Cancelled),
        };
        if self.call.is_ticking {
            self.signals.clear();
        }
        match result {
            Ok(()) => {}
            Err(Cut::Abandoned) => {
                self.coverage.note(Feature::Abandoned);
                return self.world.log(Line::Abandoned);
            }
            Err(Cut::Failed(error)) => {
                self.coverage.note(Feature::Failed);
                self.world.log(Line::Failed(error));
                if !self.chart.actions {
                    return;
                }
            }
        }
        let call = &self.call;
        (self.world).log(Line::Step(call.changed, call.handled, call.overflowed));
        for &action in &call.actions {
            self.world.log(Line::Action(action));
        }
        if let Some(event) = call.refused {
            self.world.log(Line::Refused(event));
        }
    }

    fn handle(&mut self, event: Message) {
        if self.kept.iter().any(|it| it.is_due) {
            self.coverage.note(Feature::ReofferedByNextCall);
            self.recovering(Self::settle);
            if self.is_finished() {
                return;
            }
        }
        self.call.is_awake = true;
        self.offer(Event::Sent(event));
        self.settle();
    }

    /// Traces all that can be asked of a machine between calls.
    pub fn show(&mut self) {
        let (chart, active) = (self.chart, self.active());
        let state = self.leaf(&self.now, ROOT);
        self.world.log(Line::State(state, self.is_finished()));
        for &state in active.iter().filter(|&&state| state != ROOT) {
            self.world.log(Line::Active(state));
        }
        for &state in active.iter().filter(|&&state| state != ROOT) {
            self.world.log(Line::IsIn(state));
        }
        for (id, (field, &value)) in chart.fields.iter().zip(&self.now.values).enumerate() {
            if field.state == ROOT || self.now.active[field.state] {
                self.seen[id] = true;
                self.world.log(Line::Field(value));
            }
        }
        let deadline = self.next_deadline();
        self.coverage.note_if(deadline.is_some(), Feature::Deadline);
        self.world.log(Line::Deadline(deadline));
        if chart.has_queries() {
            self.world.log(Line::Wake(self.next_wake()));
            let transitions = || {
                active
                    .iter()
                    .flat_map(|&state| &chart.states[state].transitions)
                    .filter(|it| !self.is_silent(it))
            };
            let takes = |name| {
                transitions().any(|it| matches!(it.trigger, Trigger::Event(pattern) if choose::matches(pattern, Message(name, 1))))
            };
            for name in Name::ALL
                .into_iter()
                .filter(|&name| takes(name) && !self.is_finished())
            {
                self.world.log(Line::Accepts(name));
            }
        }
        self.show_requests();
    }

    pub fn is_finished(&self) -> bool {
        self.started && (!self.now.active[ROOT] || self.is_complete(ROOT))
    }

    fn active(&self) -> Vec<StateId> {
        self.chart.ids().filter(|&id| self.now.active[id]).collect()
    }

    fn is_complete(&self, state: StateId) -> bool {
        self.chart.is_complete(state, &|id| self.now.active[id])
    }

    /// The active leaf at or below a state, or the outermost parallel state on the way to it.
    fn leaf(&self, configuration: &Configuration, state: StateId) -> StateId {
        let children = &self.chart.states[state].children;
        match children.iter().find(|&&child| configuration.active[child]) {
            Some(&child) if !self.chart.is_parallel(state) => self.leaf(configuration, child),
            _ => state,
        }
    }

    fn start(&mut self) {
        if self.started && !self.is_finished() {
            return;
        }
        self.coverage.note_if(self.started, Feature::Restart);
        if self.now.active[ROOT] {
            self.stop();
        }
        self.forget();
        let change = Change {
            reach: Reach::EVERYTHING,
            targets: Vec::new(),
            wanted: Vec::new(),
            to: ROOT,
            values: &[],
            restore: Restore::Nothing,
            stacking: Stacking::None,
        };
        let (entered, values) = self.build(&change, Vec::new());
        self.started = true;
        self.swap(&[], &entered, values, &[]);
        self.call.is_awake = true;
        self.enter(&Vec::from_iter(
            entered.into_iter().map(|state| (state, ROOT)),
        ));
        self.settle();
    }

    fn stop(&mut self) {
        let active = self.active();
        self.coverage.note_if(!active.is_empty(), Feature::Stop);
        let has_exited = self.chart.is_imported && self.is_finished();
        if !has_exited {
            self.exit_all();
        }
        self.swap(&active, &[], Vec::new(), &[]);
        self.call.changed &= !has_exited;
        self.started = true;
        self.call.queue.clear();
        self.forget();
        self.signals.clear();
        self.requests = Requests::new(self.chart);
    }

    fn forget(&mut self) {
        self.last_exit.fill(None);
        self.departures.clear();
        self.countdowns = Countdowns::default();
        self.kept.clear();
    }

    fn exit_all(&mut self) {
        for state in self.active().into_iter().rev() {
            self.exit(state, ROOT);
        }
    }

    /// Starts a new machine, and goes on with a call unless the machine is finished.
    fn run(&mut self, call: impl FnOnce(&mut Self)) {
        if !self.started {
            self.recovering(Self::start);
        }
        if self.chart.is_imported {
            self.raise_owed_completions();
        } else if self.is_finished() && self.completed.contains(&ROOT) {
            self.recovering(Self::settle);
        }
        self.call.entered.clear();
        if !self.is_finished() {
            call(self);
            self.coverage.note_if(self.is_finished(), Feature::Finished);
        }
    }

    fn tick(&mut self, dt: i32) {
        self.coverage.note_if(dt < 0, Feature::BadStep);
        self.call.dt = dt.max(0).unsigned_abs();
        for state in self.active() {
            self.visits[state].age += self.call.dt;
        }
        self.run_down();
        for state in self.chart.ids() {
            if self.has_stayed(state) && !self.chart.is_imported {
                self.poll(state);
            }
        }
        self.settle();
        if self.chart.is_imported {
            self.ring_alarms();
            if self.is_finished() {
                return;
            }
        }
        if !self.chart.requests.is_empty() {
            self.arbitrate();
            self.settle();
        }
        for state in self.chart.ids() {
            self.run_tick_hooks(state);
        }
        self.settle();
        self.expire_signals();
    }

    fn run_tick_hooks(&mut self, state: StateId) {
        let written = &self.chart.states[state];
        if !self.now.active[state] || self.had_finished_use(state) {
            return;
        }
        for (place, hook) in written.tick.iter().enumerate() {
            if self.has_stayed(state) || written.eager.contains(&place) {
                self.coverage
                    .note_if(!self.has_stayed(state), Feature::Eager);
                self.run_hook(hook, &code::Bindings::default());
            }
        }
    }

    /// Whether a state has been active since before this tick.
    fn has_stayed(&self, state: StateId) -> bool {
        self.now.active[state] && !self.call.entered.contains(&state)
    }

    fn latched(&self, name: Name) -> Option<Message> {
        self.signals.iter().copied().find(|signal| signal.0 == name)
    }

    fn may_start_transition(&self) -> bool {
        !self.call.overflowed && !self.is_complete(ROOT)
    }

    fn raise(&mut self, event: Event) {
        if self.call.queue.len() < self.chart.limits().queue {
            self.call.queue.push_back(event);
        } else {
            self.overflow(Feature::QueueFull);
        }
    }

    fn settle(&mut self) {
        if self.chart.is_imported {
            return self.settle_as_xstate();
        }
        while !self.call.overflowed {
            let mut chosen = Vec::new();
            if self.may_start_transition() {
                chosen = self.choose_upwards(Trigger::Always, None);
            }
            let is_completion = chosen.is_empty() && !self.call.overflowed;
            if is_completion {
                chosen.extend(self.choose_completion());
            }
            if !chosen.is_empty() {
                if self.count_step() {
                    self.take(chosen);
                } else if is_completion {
                    self.coverage.note(Feature::CompletionOwed);
                    self.completed.push(chosen[0].source);
                }
                self.call.completing = None;
            } else if self.may_start_transition()
                && let Some(event) = self.call.queue.pop_front()
            {
                if self.count_step() {
                    self.coverage.note(Feature::Raised);
                    self.offer(event);
                }
            } else if !self.may_start_transition() || !self.offer_kept() {
                return;
            }
        }
    }

    /// Counts a step of settling, and says whether it is within the limit.
    fn count_step(&mut self) -> bool {
        self.call.cascade += 1;
        if self.call.cascade > self.chart.limits().cascade {
            self.overflow(Feature::CascadeLimit);
        }
        !self.call.overflowed
    }

    fn overflow(&mut self, cause: Feature) {
        self.coverage.note(cause);
        self.call.overflowed = true;
        self.call.queue.clear();
    }
}
