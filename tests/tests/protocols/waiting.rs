//! `async machine`

use std::cell::Cell;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use tickstate::state_machine;

use crate::{Fault, Log, failing, fault};

impl Log {
    /// Waits once, and then runs.
    async fn later(&mut self, entry: &str) -> Result<bool, Fault> {
        let mut has_waited = false;
        std::future::poll_fn(|_| match std::mem::replace(&mut has_waited, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
        .await;
        self.run(entry)
    }
}

/// Polls a future so many times at most, and then drops it.
fn poll<F: Future>(times: usize, future: F) -> Option<F::Output> {
    let mut future = pin!(future);
    (0..times).find_map(|_| {
        match future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(output) => Some(output),
            Poll::Pending => None,
        }
    })
}

fn finish<F: Future + Send>(future: F) -> F::Output {
    poll(100, future).unwrap()
}

macro_rules! wait {
    ($future:expr) => {
        $future.await
    };
}

state_machine! {
    async machine Motor(log: &mut Log) {
        error Fault;
        events<'a> { Go(&'a str), Halt }
        // It is `Send` and not `Sync`.
        odometer: Cell<u8> = Cell::new(0);
        on_transition(_, _) { log.later("on_transition").await?; }
        on error Fault(text) if text == "tick" do { log.later("handler").await?; };

        state Off {
            exit { wait!(log.later("exit"))?; }
            on Go(name) if log.later("guard").await? => Fast { given: log.later("value").await? } do { log.later(name).await?; };
        }
        state On {
            made: Vec<bool> = vec![log.later("default").await?];
            enter { log.later("enter").await?; odometer.set(1); }
            tick { log.later("tick").await?; }
            on Halt => Off;
            state Fast { given: bool; }
        }
    }
}

const ALL: [&str; 7] = [
    "guard",
    "exit",
    "do",
    "value",
    "default",
    "on_transition",
    "enter",
];

#[test]
fn every_piece_of_code_can_wait() {
    let mut log = Log::default();
    let mut motor = Motor::new();
    assert!(
        finish(motor.handle(MotorEvent::Go("do"), &mut log))
            .unwrap()
            .changed()
    );
    assert_eq!(log.take(), ALL.join(", "));
    log.failing.push("tick");
    finish(motor.tick(&mut log)).unwrap();
    finish(motor.stop(&mut log)).unwrap();
    assert_eq!(log.take(), "tick, handler");
    assert_eq!(
        finish(Motor::new().handle(MotorEvent::Go("do"), &mut failing(&["do"]))),
        fault("do")
    );
}

#[test]
fn a_dropped_future_leaves_the_machine_on_its_side_of_the_commit() {
    for done in 0..ALL.len() {
        let mut log = Log::default();
        let mut motor = Motor::new();
        assert_eq!(
            poll(done + 1, motor.handle(MotorEvent::Go("do"), &mut log)),
            None
        );
        assert_eq!(log.take(), ALL[..done].join(", "));
        assert_eq!(
            motor.state(),
            if done < 5 {
                MotorState::Off
            } else {
                MotorState::Fast
            }
        );
        assert_eq!(
            finish(motor.handle(MotorEvent::Halt, &mut log))
                .unwrap()
                .changed(),
            done >= 5
        );
    }
}

state_machine! {
    async machine Blink(#[each] log: &mut Log, extra: &mut (impl Extend<u8> + Send)) {
        actions { Lit }
        state Dark {
            when let Ok(lit) = log.later("let").await && lit => match log.later("match").await { Ok(_) => Bright, Err(_) => stay };
        }
        state Bright {
            enter [Lit];
            enter { if log.entries.is_empty() { return; } extra.extend([1]); }
            enter { log.later("enter").await.unwrap(); }
            after u32::from(log.later("delay").await.is_ok()) => Dark;
        }
    }
}

#[test]
fn a_machine_that_cannot_fail_returns_its_step_to_crowds_and_observers() {
    let mut crowd = [Blink::new(), Blink::new()];
    let mut logs = [Log::default(), failing(&["match"])];
    let mut seen = Vec::new();
    finish(Blink::tick_all(
        &mut crowd,
        &mut logs,
        &mut Vec::new(),
        |at, step| seen.push((at, step.actions().len())),
    ));
    assert_eq!(seen, [(0, 1), (1, 0)]);
    assert_eq!(logs[0].take(), "let, match, enter, delay");
    let mut history = tickstate::Log::<4>::new();
    assert!(
        finish(
            crowd[0]
                .observed(&mut history)
                .tick(&mut logs[0], &mut Vec::new())
        )
        .changed()
    );
    assert_eq!(history.transitions(Blink::GRAPH).count(), 1);
}
