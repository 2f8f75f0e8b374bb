//! What a proof follows, and the runs that it shows.

use crate::verdicts;

/// The verdict on `never is_in!(Bad)`, in a machine with these items that begins in `A`.
#[track_caller]
fn bad(header: &str, items: &str) -> String {
    verdicts(&format!("#[allow(unreachable_state)] {header} machine M(x: bool) {{ events {{ Go, Next(u8) }} prove never is_in!(Bad); {items} }}")).remove(0)
}

#[test]
fn tests_of_states_are_worked_out_and_other_rust_goes_either_way() {
    for guard in [
        "is_in!(Bad)",
        "!is_in!(A)",
        "x && !(is_in!(A) || x)",
        "false",
        "(!is_in!(A))",
        "elsewhere",
    ] {
        assert_eq!(
            bad(
                "",
                &format!(
                    "condition elsewhere = !is_in!(A); state A {{ when {guard} => Bad; }} state Bad {{}}"
                )
            ),
            "holds",
            "{guard}"
        );
    }
    assert_eq!(
        bad("", "state A { when x && !x => Bad; } state Bad {}"),
        "start A; tick Bad; assuming that `x` is true; assuming that `x` is false"
    );
    assert_eq!(
        bad(
            "",
            "state A { on Go if x => A; on Go => Bad; } state Bad {}"
        ),
        "start A; handle(Go) Bad; assuming that `x` is false"
    );
    assert_eq!(
        bad("", "state A { when f(is_in!(Bad)) => Bad; } state Bad {}"),
        "start A; tick Bad; assuming that `f(is_in!(Bad))` is true"
    );
}

#[test]
fn of_the_shortest_runs_the_one_that_assumes_least_is_shown() {
    let items = "state A { on Go if x => Bad; on Next(_) => B; after 9 => Bad; } state B { on Go => Bad; } state Bad {}";
    assert_eq!(
        bad("", items),
        "start A; tick Bad; assuming that `after 9` in `A` is due"
    );
}

#[test]
fn a_state_that_is_only_passed_through_breaks_no_never_and_is_reachable() {
    let block = "machine M() { events { Go } prove never is_in!(B); prove reachable B; state A { on Go => B; } state B { always => A; } }";
    assert_eq!(verdicts(block), ["holds", "holds"]);
}

#[test]
fn a_raise_is_sure_only_where_nothing_can_skip_it() {
    let with_hook = |hook: &str| {
        bad(
            "",
            &format!("state A {{ on Go => Bad; }} state Bad {{ enter {{ {hook} }} on Go => A; }}"),
        )
    };
    for sure in [
        "raise!(Go);",
        "f(); println!(\"a\"); raise!(Go)",
        "if x { f() } raise!(Go); if x { return; }",
        "{ raise!(Go); }",
    ] {
        assert_eq!(with_hook(sure), "holds", "{sure}");
    }
    for unsure in [
        "if x { raise!(Go); }",
        "if x { return; } raise!(Go);",
        "bail!(); raise!(Go);",
        "#[cfg(a)] raise!(Go);",
        "let f = || { raise!(Go); };",
        "for _ in 0..n { raise!(Go); }",
    ] {
        assert!(
            with_hook(unsure)
                .starts_with("start A; handle(Go) Bad; assuming that `raise!(Go)` does not run"),
            "{unsure}"
        );
    }
    assert!(with_hook("raise!(pick());").ends_with("assuming that `raise!(Next)` runs"));
}

#[test]
fn an_error_or_a_dropped_future_can_end_a_call_before_it_has_settled() {
    let items = |code: &str| {
        format!("state A {{ on Go => Bad; }} state Bad {{ enter {{ {code}; }} always => A; }}")
    };
    assert_eq!(
        bad("", &format!("error E; {}", items("f()?"))),
        "start A; handle(Go) Bad; assuming that `{ f()?; }` fails"
    );
    assert_eq!(
        bad("", &format!("error E; on error => A; {}", items("f()?"))),
        "holds"
    );
    assert!(
        bad("async", &items("f().await"))
            .ends_with("the future is dropped while `{ f().await; }` waits")
    );
    assert_eq!(bad("async", &format!("error E; {}", items("f()"))), "holds");
}

#[test]
fn so_can_a_limit() {
    let chain = "state A { on Go => B; } state B { always => Bad; } state Bad { always => A; }";
    assert_eq!(
        bad("", &format!("limits {{ cascade: 2 }} {chain}")),
        "holds"
    );
    assert_eq!(
        bad("", &format!("limits {{ cascade: 1 }} {chain}")),
        "start A; handle(Go) Bad; this call runs into a limit, and is cut short"
    );
    let run = bad(
        "",
        "state P { state A { every 5 do { raise!(Go); }; on Go => Bad; } state Bad { always => A; } }",
    );
    assert!(
        run.contains("the tick spans several periods of `every 5` in `A`")
            && run.ends_with("is cut short"),
        "{run}"
    );
}

#[test]
fn history_stacks_and_kept_events_are_followed() {
    // `Bad` follows if `B` is active again after `A`.
    let history = |kind: &str| {
        let left = format!(
            "state Left {{ state P {{ state Q {{ state B {{ on Go => C; }} state C {{ on Go => A; }} }} }} state A {{ on Go => {kind}(P); }} }}"
        );
        bad(
            "parallel",
            &format!(
                "{left} state Right {{ state Fresh {{ always if is_in!(A) => Back; }} state Back {{ always if is_in!(B) => Bad; }} state Bad {{}} }}"
            ),
        )
    };
    assert_eq!(history("deep_history"), "holds");
    assert!(history("history").ends_with("handle(Go) A, Back; handle(Go) B, Bad"));
    assert_eq!(
        bad(
            "",
            "state A { on Go => push B; } state B { on Go => pop else Bad; } state Bad {}"
        ),
        "holds"
    );
    assert_eq!(
        bad(
            "",
            "state A { on Go => B; } state B { on Go => previous else Bad; } state Bad {}"
        ),
        "holds"
    );
    // A `Next` that comes too early is dropped, unless it is kept.
    let kept = |item: &str| {
        bad(
            "",
            &format!(
                "state A {{ on Go => B do {{ raise!(Next(0)); raise!(Go); }}; }} state B {{ {item} on Go => C; }} state C {{ on Next(_) => Bad; }} state Bad {{}}"
            ),
        )
    };
    assert_eq!(kept(""), "start A; handle(Go) C; handle(Next) Bad");
    assert_eq!(kept("defer Next(_);"), "start A; handle(Go) Bad");
}

#[test]
fn payloads_and_trees_go_either_way() {
    assert_eq!(
        bad(
            "",
            "state A { on Next(n) => A; on _ if is_in!(Bad) => Bad; } state Bad {}"
        ),
        "holds"
    );
    assert_eq!(
        bad(
            "",
            "state A { on Next(0) => A; on Next(_) => Bad; } state Bad {}"
        ),
        "start A; handle(Next) Bad; assuming that the payload does not match `on Next(0)` in `A`"
    );
    assert_eq!(
        bad(
            "",
            "state A { on Go => match x { _ if is_in!(A) => A, _ => Bad }; } state Bad {}"
        ),
        "holds"
    );
    assert_eq!(
        bad(
            "",
            "state A { on Go => match x { true => A, false => Bad }; } state Bad {}"
        ),
        "start A; handle(Go) Bad; assuming that `x` does not match `true`"
    );
}

#[test]
fn a_run_through_the_arbiter_makes_its_requests() {
    let items = "requests { switch Far; job Work } state A { link B, W; } state W { tags [Work]; link A; on Go => B; } state B { link Bad, A; } state Bad { tags [Far]; }";
    assert_eq!(bad("", items), "start A; request(Far) A; tick B; tick Bad");
}

#[test]
fn a_cooldown_runs_only_once_it_has_started() {
    let items =
        "clock dt: f32; state A { #[cooldown(1s)] on Go => stay; on Go => Bad; } state Bad {}";
    assert_eq!(bad("", items), "start A; handle(Go) A; handle(Go) Bad");
}

#[test]
fn a_trap_is_found_and_a_finished_or_restarted_machine_is_none() {
    let machine = |end: &str| {
        verdicts(&format!(
            "machine M() {{ events {{ Go, End }} prove reachable A; state A {{ on Go => B; }} state B {{ on Go => A; on End => C; }} {end} }}"
        ))
    };
    assert_eq!(machine("final state C {}"), ["holds"]);
    assert_eq!(machine("state C { on Go => B; }"), ["holds"]);
    assert_eq!(
        machine("state C { on Go => D; } final state D {}"),
        ["start A; handle(Go) B; handle(End) C"]
    );
}

#[test]
fn a_machine_that_is_not_running_breaks_nothing() {
    assert_eq!(
        verdicts("machine M() { error E; prove never !is_in!(A); state A { exit { f()?; } } }"),
        ["holds"]
    );
}

#[test]
fn a_search_past_its_limit_is_no_pass_but_still_shows_a_failure() {
    let region = |at: usize| {
        format!(
            "state R{at} {{ state Off{at} {{ after 1 => On{at}; }} state On{at} {{ after 1 => Off{at}; }} }}"
        )
    };
    let regions: String = (0..17).map(region).collect();
    let all_off = Vec::from_iter((0..17).map(|at| format!("is_in!(Off{at})"))).join(" && ");
    let block = format!(
        "parallel machine M() {{ prove never {all_off} && is_in!(On0); prove never {all_off}; {regions} }}"
    );
    let found = verdicts(&block);
    assert_eq!(found[0], "the machine has more than 100000 configurations");
    assert!(found[1].starts_with("start Off0, Off1,") && !found[1].contains("tick"));
}

tickstate::state_machine! {
    /// The names of new items are still free for fields and conditions.
    machine Old(prove: bool) {
        invariant: bool = true;
        state A { when *invariant && prove => B; }
        state B { when prove => A; }
    }

    parallel machine Crossing() {
        events { Train(u8), Clear, Lowered }
        prove never is_in!(Go) && !is_in!(Down);
        prove reachable Up;

        state Gate {
            state Up { on Train(_number) => Lowering; }
            state Lowering { on Lowered => Down; }
            state Down { on Clear if is_in!(Stop) => Up; }
        }
        state Signal {
            state Stop { when is_in!(Down) => Go; }
            state Go { after 30 => Stop; }
        }
    }
}

#[test]
fn a_machine_whose_proofs_hold_compiles_and_runs() {
    let mut crossing = Crossing::new();
    crossing.handle(CrossingEvent::Train(1));
    crossing.handle(CrossingEvent::Lowered);
    crossing.tick();
    assert!(!crossing.handle(CrossingEvent::Clear).handled() && crossing.is_in(CrossingState::Go));
    assert!(Old::new().tick(true).changed());
}

#[test]
fn a_run_makes_a_request_after_those_that_cancel_it_or_says_that_it_cannot() {
    let run = |cancels: &str| {
        let machine = format!(
            "parallel machine M() {{
                requests {{ switch Up {{ cancels: [{cancels}] }} switch Out {{ cancels: [Up] }} switch Other }}
                prove never is_in!(High) && is_in!(Far);
                state Lift {{ state Low {{ tags [Other]; link High; }} state High {{ tags [Up]; link Low; }} }}
                state Reach {{ state Near {{ link Far; }} state Far {{ tags [Out]; link Near; }} }}
            }}"
        );
        verdicts(&machine).remove(0)
    };
    assert_eq!(
        run("Other"),
        "start Low, Near; request(Out) Low, Near; request(Up) Low, Near; tick High, Far"
    );
    assert!(
        run("Out").ends_with("assuming that `Up` is pending, though another request cancels it"),
        "{}",
        run("Out")
    );
}
