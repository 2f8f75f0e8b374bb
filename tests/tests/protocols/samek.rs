//! The test chart for hierarchical machines from Miro Samek's "Practical UML Statecharts in C/C++"
//! (second edition), and the trace of his test of 21 events.
//!
//! His framework runs a transition's action before the exits, and ours runs a `do` after them. So an
//! action that comes with a change of state is in the guard here.

use tickstate::state_machine;

use crate::Log;

impl Log {
    fn act(&mut self, action: &str) -> bool {
        self.push(action);
        true
    }
}

state_machine! {
    machine Chart(log: &mut Log) {
        events { A, B, C, D, E, F, G, H, I }
        flag: bool = false;
        on_enter(state) { log.push(format!("{}-ENTRY", state.name().to_lowercase())); }
        on_exit(state) { log.push(format!("{}-EXIT", state.name().to_lowercase())); }
        initial => S2 do { log.push("top-INIT"); };

        state S {
            initial => S11 do { log.push("s-INIT"); };
            on E if log.act("s-E") => S11;
            on I if *flag do { *flag = false; log.push("s-I"); };

            state S1 {
                initial => S11 do { log.push("s1-INIT"); };
                on A if log.act("s1-A") => S1;
                on B if log.act("s1-B") => S11;
                on C if log.act("s1-C") => S2;
                on D if !*flag && log.act("s1-D") => within S do { *flag = true; };
                on F if log.act("s1-F") => S211;
                on I do { log.push("s1-I"); };

                state S11 {
                    on D if *flag && log.act("s11-D") => within S1 do { *flag = false; };
                    on G if log.act("s11-G") => S211;
                    on H if log.act("s11-H") => within S;
                }
            }
            state S2 {
                initial => S211 do { log.push("s2-INIT"); };
                on C if log.act("s2-C") => S1;
                on F if log.act("s2-F") => S11;
                on I if !*flag do { *flag = true; log.push("s2-I"); };

                state S21 {
                    initial => S211 do { log.push("s21-INIT"); };
                    on A if log.act("s21-A") => S21;
                    on B if log.act("s21-B") => S211;
                    on G if log.act("s21-G") => S1;

                    state S211 {
                        on D if log.act("s211-D") => within S21;
                        on H if log.act("s211-H") => within S;
                    }
                }
            }
        }
    }
}

#[test]
fn the_chart_gives_its_published_trace() {
    use ChartEvent::*;
    let steps = [
        (A, "s21-A;s211-EXIT;s21-EXIT;s21-ENTRY;s21-INIT;s211-ENTRY"),
        (B, "s21-B;s211-EXIT;s211-ENTRY"),
        (D, "s211-D;s211-EXIT;s21-INIT;s211-ENTRY"),
        (E, "s-E;s211-EXIT;s21-EXIT;s2-EXIT;s1-ENTRY;s11-ENTRY"),
        (I, "s1-I"),
        (F, "s1-F;s11-EXIT;s1-EXIT;s2-ENTRY;s21-ENTRY;s211-ENTRY"),
        (I, "s2-I"),
        (I, "s-I"),
        (F, "s2-F;s211-EXIT;s21-EXIT;s2-EXIT;s1-ENTRY;s11-ENTRY"),
        (A, "s1-A;s11-EXIT;s1-EXIT;s1-ENTRY;s1-INIT;s11-ENTRY"),
        (B, "s1-B;s11-EXIT;s11-ENTRY"),
        (D, "s1-D;s11-EXIT;s1-EXIT;s-INIT;s1-ENTRY;s11-ENTRY"),
        (D, "s11-D;s11-EXIT;s1-INIT;s11-ENTRY"),
        (E, "s-E;s11-EXIT;s1-EXIT;s1-ENTRY;s11-ENTRY"),
        (G, "s11-G;s11-EXIT;s1-EXIT;s2-ENTRY;s21-ENTRY;s211-ENTRY"),
        (
            H,
            "s211-H;s211-EXIT;s21-EXIT;s2-EXIT;s-INIT;s1-ENTRY;s11-ENTRY",
        ),
        (H, "s11-H;s11-EXIT;s1-EXIT;s-INIT;s1-ENTRY;s11-ENTRY"),
        (
            C,
            "s1-C;s11-EXIT;s1-EXIT;s2-ENTRY;s2-INIT;s21-ENTRY;s211-ENTRY",
        ),
        (
            G,
            "s21-G;s211-EXIT;s21-EXIT;s2-EXIT;s1-ENTRY;s1-INIT;s11-ENTRY",
        ),
        (
            C,
            "s1-C;s11-EXIT;s1-EXIT;s2-ENTRY;s2-INIT;s21-ENTRY;s211-ENTRY",
        ),
        (
            C,
            "s2-C;s211-EXIT;s21-EXIT;s2-EXIT;s1-ENTRY;s1-INIT;s11-ENTRY",
        ),
    ];
    let mut log = Log::default();
    let mut chart = Chart::new();
    chart.start(&mut log);
    assert_eq!(
        log.take().replace(", ", ";"),
        "top-INIT;s-ENTRY;s2-ENTRY;s2-INIT;s21-ENTRY;s211-ENTRY"
    );
    for (event, trace) in steps {
        chart.handle(event, &mut log);
        assert_eq!(log.take().replace(", ", ";"), trace, "{event:?}");
    }
}
