//! The interpreter's host for a live machine: what each step does.

use super::catalogue::Events;
use super::chart::{Chart, NEXT, Offset};
use super::op::{Arbiter, Deed, Op, Piece, Report};
use super::storage::{AllRequests, Cell, Storage};
use super::work::{Sent, Work};
use crate::__private::operand::Value;
use crate::__private::{Clock, Intent, Probe, Time, Watch};
use crate::Observer;
use crate::reload::bound::Bound;
use tickstate_compiler::interpret::{CUT, FAILED, Host, Next, Step, Way, YES};

/// What is wanted of a piece.
pub enum Ask<'a> {
    /// Whether a bound admits it, which is an operand.
    Compare(&'a Bound),
    /// What a function says of it, likewise.
    Show(&'a mut dyn FnMut(Value<'_>) -> bool),
    Run,
}

/// The closure that runs the compiled pieces, which need the parameters of the call.
pub trait Code<M: Events<E>, E>:
    FnMut(
    &mut Work<'_, M, E>,
    &mut Storage<M>,
    &Chart,
    &Piece,
    &[Value<'static>],
    Ask<'_>,
) -> Result<u32, M::Error>
{
}

impl<M: Events<E>, E, F> Code<M, E> for F where
    F: FnMut(
        &mut Work<'_, M, E>,
        &mut Storage<M>,
        &Chart,
        &Piece,
        &[Value<'static>],
        Ask<'_>,
    ) -> Result<u32, M::Error>
{
}

/// What a step comes to, or else the end with which the call stops: [`FAILED`] or [`CUT`].
pub(super) type Done<T> = Result<T, Next>;

/// One call.
pub(super) struct Run<'a, 'o, M: Events<E>, E, F> {
    pub chart: &'a Chart,
    pub storage: &'a mut Storage<M>,
    pub work: Work<'a, M, E>,
    pub observer: Option<&'o mut dyn Observer>,
    pub code: F,
}

impl<M: Events<E>, E, F: Code<M, E>> Host for Run<'_, '_, M, E, F> {
    type Op = Op;

    #[inline(always)]
    fn step(&mut self, step: &Step<Op>) -> Way {
        let answered = |answer: Done<u32>| answer.map_or_else(Way::to, |it| step.way(it != 0));
        match step.op {
            Op::Pass => {}
            Op::Within(word, least, more) => {
                return step.way(self.storage.is_within(word, least, more));
            }
            Op::Switch(word, ref table) => {
                return table
                    .get(self.storage.words[word])
                    .map_or_else(|| step.way(false), Way::to);
            }
            Op::Signal(slot) => {
                self.work.signal = slot;
                return step.way(self.storage.signals[slot].is_some());
            }
            Op::Compare(ref piece, ref bound) => {
                return answered(self.ask(piece, &[], Ask::Compare(bound)));
            }
            Op::Run(ref piece) => return answered(self.run_piece(piece)),
            Op::Overflowed => return step.way(self.work.call.step.overflowed),
            Op::BeginTick => self.begin_tick(),
            Op::Advance(cell) => {
                let elapsed = self.work.step;
                self.change_time(cell, |time| time.advance(elapsed));
            }
            Op::ClearSignals => self
                .storage
                .signals
                .iter_mut()
                .filter(|it| it.is_some())
                .for_each(|it| *it = None),
            Op::Ask(question) => return step.way(self.storage.answer(self.chart, question)),
            Op::Do(ref deed) => return self.deed(deed, step).unwrap_or_else(Way::to),
        }
        step.way(true)
    }

    #[inline(always)]
    fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    #[inline(never)]
    fn checked(&mut self, transition: usize, passed: bool) {
        self.tell(|probe| probe.guard(transition, passed));
    }
}

impl<M: Events<E>, E, F: Code<M, E>> Run<'_, '_, M, E, F> {
    /// Runs the steps from `start`, and gives their answer.
    #[inline(never)]
    pub fn routine(&mut self, start: Next) -> Done<bool> {
        let chart: &Chart = self.chart;
        match chart.steps.run(self, start) {
            end @ (FAILED | CUT) => Err(end),
            end => Ok(end == YES),
        }
    }

    #[inline(always)]
    pub fn ask(&mut self, piece: &Piece, given: &[Value<'static>], ask: Ask<'_>) -> Done<u32> {
        match (self.code)(&mut self.work, self.storage, self.chart, piece, given, ask) {
            Ok(CUT) => Err(CUT),
            Ok(answer) => Ok(answer),
            Err(error) => {
                self.work.error = Some(error);
                Err(FAILED)
            }
        }
    }

    #[inline(always)]
    pub fn run_piece(&mut self, piece: &Piece) -> Done<u32> {
        match piece.arguments.is_empty() {
            true => self.ask(piece, &[], Ask::Run),
            false => self.with_arguments(piece, Ask::Run),
        }
    }

    #[inline(always)]
    pub fn tell(&mut self, report: impl FnOnce(&mut Watch<'_, dyn Observer + '_>)) {
        if let Some(observer) = &mut self.observer {
            report(&mut Watch(self.chart.graph(), &mut **observer));
        }
    }

    #[inline(always)]
    fn begin_tick(&mut self) {
        match &mut self.storage.words[self.chart.new_from.clone()] {
            [only] => *only = u32::MAX,
            lanes => lanes.fill(u32::MAX),
        }
        let seconds: f64 = <M::Clock as Clock>::measure(self.work.step) * self.chart.seconds;
        self.tell(|probe| probe.tick(seconds));
    }

    #[inline(always)]
    fn change_time(&mut self, cell: usize, change: impl FnOnce(&mut Time<M::Clock>)) {
        match &mut self.storage.cells[cell] {
            Cell::Time(time) => change(time),
            empty => {
                let mut time: Time<M::Clock> = Time::ZERO;
                change(&mut time);
                *empty = Cell::Time(time);
            }
        }
    }

    #[inline(never)]
    fn deed(&mut self, deed: &Deed, step: &Step<Op>) -> Done<Way> {
        let chart: &Chart = self.chart;
        let words: &mut [u32] = &mut self.storage.words;
        let call = &mut self.work.call;
        let ask = |passed: bool| Ok(step.way(passed));
        let pick = |next: Option<Next>| Ok(next.map_or(step.way(false), Way::to));
        match *deed {
            Deed::Call(start) => return self.routine(start).and_then(ask),
            Deed::Fails(start) => {
                return match self.routine(start) {
                    Err(FAILED) => {
                        self.end_broken_commit();
                        ask(true)
                    }
                    other => other.and_then(|_| ask(false)),
                };
            }
            Deed::Fill(ref range, value) => words[range.clone()].fill(value),
            Deed::Lower(ref range, value) => words[range.clone()]
                .iter_mut()
                .for_each(|it| *it = value.min(*it)),
            Deed::Copy(from, to) => words[to] = words[from],
            Deed::NoteLeaf(state, word) => {
                self.storage.words[word] = self.storage.leaf(chart, state, Offset::default()) as u32
            }
            Deed::NoteNext(ref target) => self.storage.words[NEXT] = self.target(target) as u32,
            Deed::Clear(area) => self.storage.clear(area),

            Deed::Compare(ref operand, ref bound) => {
                return self.show(operand, &mut |it| bound.admits(it)).and_then(ask);
            }
            Deed::ComparePair(ref left, op, ref right) => {
                return self.compare(left, op, right).and_then(ask);
            }
            Deed::Put(cell, ref source) => self.storage.cells[cell] = self.make(source)?,
            Deed::Tell(ref piece, told) => {
                self.work.told = match told {
                    Ok(noted) => noted.map(|word| chart.states[words[word] as usize].known),
                    Err(state) => [chart.states[state].known; 2],
                };
                self.run_piece(piece)?;
            }
            Deed::Match(ref piece, ref arms) => return pick(arms.get(self.run_piece(piece)?)),
            Deed::Choose(ref choice) => return pick(choice.arms.get(self.choose(choice)? as u32)),

            Deed::Report(report, of) => self.report(report, of),
            Deed::Branch(transition, leaf) => self.tell(|probe| probe.branch(transition, leaf)),
            Deed::Changed => call.step.changed = true,
            Deed::Admit => {
                call.cascade += 1;
                call.step.overflowed |= call.cascade > chart.room.cascade;
                return ask(!call.step.overflowed);
            }
            Deed::WasRefused => return ask(call.cascade > chart.room.cascade),
            Deed::HasRoomFor(actions) => {
                call.step.overflowed |= call.acted + actions > chart.room.actions;
                return ask(!call.step.overflowed);
            }
            Deed::CanPush(height, room) => {
                if words[height] == room {
                    call.step.overflowed = true;
                    call.cascade = usize::MAX / 2;
                }
                return ask(words[height] < room);
            }

            Deed::BeginCommit => self.begin_commit(),
            Deed::Enter(ref entry) => self.enter(entry, None)?,
            Deed::EnterBelow(ref below) => self.enter_below(below, None)?,
            Deed::Commit(area, pushes) => self.commit(area, pushes),
            Deed::Pop(owner) => self.pop(owner),
            Deed::ExitSuspended(owner) => self.exit_suspended(owner)?,
            Deed::Record(slot, to, ref unless) => self.record(&chart.slots[slot], to, unless)?,
            Deed::Keep(from, ref slots) => self.keep(from, slots)?,

            Deed::CountTick(cell) => self.change_time(cell, Time::count_tick),
            Deed::Spend(timer) => {
                let [_, end] = self.storage.timer(chart, timer);
                chart.timers[timer]
                    .0
                    .spent
                    .into_iter()
                    .for_each(|it| self.storage.cells[it] = Cell::Time(end));
            }
            Deed::NoteLate(timer, may_be_held) => {
                let [time, limit] = self.storage.timer(chart, timer);
                self.work.late = if may_be_held {
                    time.late_by_step(limit, self.work.step)
                } else {
                    time.minus(limit)
                };
            }
            Deed::StartLate(cell) => self.storage.cells[cell] = Cell::Time(self.work.late),
            Deed::StartCountdown(cell) => self.change_time(cell, |time| *time = time.countdown()),
            Deed::RunDown(cell, counts_ticks) => {
                let step: Time<M::Clock> = if counts_ticks {
                    Time::ticks(1)
                } else {
                    Time::of(self.work.step)
                };
                self.change_time(cell, |time| *time = time.minus(step));
            }
            Deed::ForgetSignal(slot) => self.storage.signals[slot] = None,

            Deed::TakeIncoming => {
                let event: Option<Sent<E>> = self.work.incoming.take();
                self.work.offer(event);
            }
            Deed::TakeRaised => {
                let event: Option<Sent<E>> = call.raised();
                return ask(self.work.offer(event));
            }
            Deed::TakeKept => {
                let event: Option<Sent<E>> = self.take_kept();
                return ask(self.work.offer(event));
            }
            Deed::DropEvent => self.work.event = None,
            Deed::IsEvent(number) => return ask(self.work.number == number),
            Deed::Raise(number) => call.queue_up(Sent {
                number,
                event: None,
            }),
            Deed::KeepEvent(transition) => self.keep_event(transition),
            Deed::RenewKept => self
                .storage
                .extra
                .iter_mut()
                .flat_map(|it| &mut it.kept)
                .for_each(|it| it.1 = true),
            Deed::EndKeptOffer => self.work.offered_from = usize::MAX,
            Deed::ClearQueue => while call.raised().is_some() {},
            Deed::ForgetKept => self.storage.extra.iter_mut().for_each(|it| it.kept.clear()),
            Deed::Recovering => return ask(self.work.is_recovering),
            Deed::SetRecovering(is_recovering) => self.work.is_recovering = is_recovering,

            Deed::ClearChoices => self
                .storage
                .extra
                .iter_mut()
                .for_each(|it| it.choices.clear()),
            Deed::Propose(lane, outcome, [source, exits]) => {
                self.storage
                    .extra
                    .iter_mut()
                    .for_each(|it| it.choices.offer(lane, outcome, source, exits));
            }
            Deed::ReadChoice(lane, word) => {
                words[word] = self
                    .storage
                    .extra
                    .as_ref()
                    .map_or(0, |it| it.choices.of_lane(lane))
            }
            Deed::NextChoice(word) => {
                return ask(self
                    .storage
                    .extra
                    .as_mut()
                    .is_some_and(|it| it.choices.next(&mut words[word])));
            }
            Deed::Arbiter(Arbiter::Link(ref links)) => {
                return pick(links.get(self.work.intent.link().into()));
            }
            Deed::Arbiter(ref step) => return ask(self.arbitrate(step)),
        }
        ask(true)
    }

    fn report(&mut self, report: Report, of: usize) {
        let step = &mut self.work.call.step;
        step.changed |= matches!(report, Report::Took);
        step.handled |= matches!(report, Report::Took | Report::Stayed);
        self.tell(|probe| match report {
            Report::Took | Report::Stayed => probe.transition(of),
            Report::Entered => probe.enter(of),
            Report::Exited => probe.exit(of),
            Report::Suspended => probe.suspend(of),
            Report::Resumed => probe.resume(of),
        });
    }

    /// Takes out the oldest kept event that is due.
    fn take_kept(&mut self) -> Option<Sent<E>> {
        let kept = &mut self.storage.extra.as_mut()?.kept;
        self.work.offered_from = kept.iter().position(|it| it.1)?;
        let Sent { number, event } = kept.remove(self.work.offered_from).0;
        Some(Sent {
            number,
            event: event.and_then(M::from_kept),
        })
    }

    /// Keeps the event of a `defer`, if there is room. One that was kept before goes back to its place.
    fn keep_event(&mut self, transition: usize) {
        let event = Sent {
            number: self.work.number,
            event: self.work.event.take().and_then(M::to_kept),
        };
        match self
            .storage
            .extra
            .as_mut()
            .filter(|it| it.kept.len() < self.chart.room.kept)
        {
            Some(extra) => {
                extra
                    .kept
                    .insert(self.work.offered_from.min(extra.kept.len()), (event, false));
                self.report(Report::Stayed, transition);
            }
            None => {
                self.work.refused = event.event;
                self.work.call.step.overflowed = true;
            }
        }
    }

    fn arbitrate(&mut self, step: &Arbiter) -> bool {
        let chart: &Chart = self.chart;
        let intent: Intent = self.work.intent;
        let (subset, leaf): (usize, usize) = match *step {
            Arbiter::WantsToFire => return matches!(intent, Intent::Fire(_)),
            Arbiter::WantsToMove => return matches!(intent, Intent::Follow { .. }),
            Arbiter::Urgent => return matches!(intent, Intent::Follow { urgent: true, .. }),
            Arbiter::Pick(_, top, subset) | Arbiter::Moved(top, subset) => (
                self.storage.words[subset] as usize,
                self.storage.leaf(chart, top, Offset::default()),
            ),
            _ => (0, 0),
        };
        self.storage
            .change_requests(chart, |requests, holds| match (step, intent) {
                (Arbiter::Age, _) => requests.age(&chart.rules, holds),
                (Arbiter::Forget, _) => *requests = AllRequests::NONE,
                (&Arbiter::Block(lane), _) => requests.block(&chart.rules, lane),
                (&Arbiter::Pick(lane, ..), _) => {
                    self.work.intent = requests.choose(&chart.routes(), lane, subset, leaf)
                }
                (
                    Arbiter::Moved(..),
                    Intent::Follow {
                        request: Some(request),
                        ..
                    },
                ) => requests.moved(&chart.routes(), request, subset, leaf),
                (Arbiter::Complete, Intent::Fire(request)) => requests.complete(request),
                _ => {}
            });
        true
    }
}
