//! The ready observers: `Log` and `Tracer`.

use std::io;
use std::sync::{Arc, Mutex};

use tickstate::{Log, Tracer, state_machine};

state_machine! {
    machine Oven(heat: u32) {
        clock dt: f32;
        events { Poke }

        on Poke => stay;
        state Cold { when heat > 10 => if heat > 50 { Hot } else { Warm }; }
        state Warm { when heat == 0 => Cold; }
        state Hot { when heat == 0 => Cold; }
    }

    /// The oven as other rules might have it.
    machine Tuned(heat: u32) {
        events { Poke }

        on Poke => stay;
        state Cold { when heat > 30 => if heat > 50 { Hot } else { Warm }; }
        state Warm { when heat == 0 => Cold; }
        state Hot { when heat == 0 => Cold; }
    }

    parallel machine Pair() {
        events { Go }

        state Left { state A { on Go => B; } state B { on Go => A; } }
        state Right { state C { on Go => D; } state D { on Go => C; } }
    }
}

fn bake<const N: usize>(heats: &[u32]) -> Log<N> {
    let (mut oven, mut log) = (Oven::new(), Log::new());
    for &heat in heats {
        oven.observed(&mut log).tick(0.5, heat);
    }
    log
}

fn targets<const N: usize>(log: &Log<N>, graph: tickstate::Graph<'_>) -> Vec<String> {
    let name = |taken: tickstate::log::Taken<'_>| taken.target.unwrap().to_string();
    log.transitions(graph).map(name).collect()
}

#[test]
fn a_log_prints_what_was_taken_and_each_latest_check() {
    let log = bake::<8>(&[0, 60, 60, 0, 5]);
    assert_eq!(
        log.display(Oven::GRAPH).to_string(),
        "tick 2: Cold -> Hot, when heat > 10\n\
         tick 4: Hot -> Cold, when heat == 0\n\
         tick 4: Hot, when heat == 0: true\n\
         tick 5: Cold, when heat > 10: false\n"
    );
    let times: Vec<_> = log.transitions(Oven::GRAPH).map(|t| t.time).collect();
    assert_eq!(times, [1.0, 2.0]);
}

#[test]
fn a_full_log_drops_the_oldest_but_never_for_a_failed_guard() {
    let log = bake::<2>(&[60, 0, 20, 20, 20, 20, 20]);
    assert_eq!(targets(&log, Oven::GRAPH), ["Cold", "Warm"]);
    assert_eq!(log.checks(Oven::GRAPH).count(), 2);
    assert_eq!(bake::<0>(&[60]).display(Oven::GRAPH).to_string(), "");
}

#[test]
fn a_log_leaves_out_what_other_rules_lack() {
    assert_eq!(targets(&bake::<8>(&[60, 0]), Tuned::GRAPH), ["Cold"]);
}

#[test]
fn a_log_gives_each_region_its_own_target() {
    let (mut pair, mut log) = (Pair::new(), Log::<8>::new());
    pair.observed(&mut log).handle(PairEvent::Go);
    pair.observed(&mut log).handle(PairEvent::Go);
    assert_eq!(targets(&log, Pair::GRAPH), ["B", "D", "A", "C"]);
}

#[test]
fn a_transition_that_stays_has_no_target() {
    let (mut oven, mut log) = (Oven::new(), Log::<8>::new());
    oven.observed(&mut log).handle(OvenEvent::Poke, 0);
    oven.observed(&mut log).tick(0.5, 20);
    let entered = log.transitions(Oven::GRAPH).map(|t| t.target.is_some());
    assert_eq!(entered.collect::<Vec<_>>(), [false, true]);
}

#[derive(Clone, Default)]
struct Output(Arc<Mutex<Vec<u8>>>);

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_tracer_emits_an_event_for_each_report() {
    let output = Output::default();
    let writer = output.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .without_time()
        .with_writer(move || writer.clone())
        .finish();

    let mut oven = Oven::new();
    oven.start(0);
    tracing::subscriber::with_default(subscriber, || oven.observed(&mut Tracer).tick(0.5, 20));

    let text = String::from_utf8(output.0.lock().unwrap().clone()).unwrap();
    assert_eq!(
        text.lines().map(str::trim).collect::<Vec<_>>(),
        [
            r#"TRACE tickstate: guard machine="Oven" state="Cold" transition=when heat > 10 passed=true"#,
            r#"DEBUG tickstate: exit machine="Oven" state="Cold""#,
            r#"INFO tickstate: transition machine="Oven" state="Cold" transition=when heat > 10 targets=[Hot, Warm]"#,
            r#"DEBUG tickstate: enter machine="Oven" state="Warm""#,
        ]
    );
}
