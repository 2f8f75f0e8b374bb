//! Leaving regions out changes no verdict, and the length of no run.

use std::collections::BTreeSet;

use fastrand::Rng;
use tickstate_compiler::model::{Claim, Formula};
use tickstate_compiler::plan::Plan;
use tickstate_compiler::prove::{self, Input, Search, Verdict, Watched};

use crate::{model, verdicts};

#[test]
fn forty_regions_that_do_not_matter_cost_nothing() {
    let region = |at: usize| {
        format!(
            "state R{at} {{ state Off{at} {{ when x => On{at}; on Go => On{at}; }} state On{at} {{ enter {{ f(); }} after 1 => Off{at}; }} }}"
        )
    };
    let regions: String = (0..40).map(region).collect();
    let own =
        "state Own { state A { when is_in!(On7) => B; } state B { always if !is_in!(On7) => A; } }";
    let proofs =
        "prove never is_in!(B) && is_in!(Off7); prove reachable On3; prove never is_in!(B);";
    let found = verdicts(&format!(
        "parallel machine M(x: bool) {{ events {{ Go }} {proofs} {regions} {own} }}"
    ));
    assert_eq!(
        found,
        [
            "holds",
            "holds",
            "start Off7, A; tick On7, B; assuming that `x` is true"
        ]
    );
}

/// Four regions of two states, which now and then have to do with each other.
fn random_block(rng: &mut Rng) -> String {
    let state = |rng: &mut Rng| format!("S{}x{}", rng.usize(..4), rng.usize(..2));
    let mut regions = String::new();
    for region in 0..4 {
        regions += &format!("state R{region} {{");
        for own in 0..2 {
            let trigger = match rng.u32(..12) {
                0..5 => format!("on E{}", rng.usize(..4)),
                5 => format!("on E{} if is_in!({})", rng.usize(..4), state(rng)),
                6 => format!("when is_in!({})", state(rng)),
                7 => "when true".to_owned(),
                8 => format!(
                    "always if {}",
                    if rng.bool() {
                        "x".to_owned()
                    } else {
                        format!("x && is_in!({})", state(rng))
                    }
                ),
                9 => "on signal S".to_owned(),
                _ => ["after 2", "after 2", "every 2"][rng.usize(..3)].to_owned(),
            };
            let target = match rng.u32(..30) {
                0 => "Out".to_owned(),
                1 => state(rng),
                _ => format!("S{region}x{}", 1 - own),
            };
            let effect = match rng.u32(..20) {
                0 => format!("do {{ raise!(E{}); }}", rng.usize(..4)),
                1 => "do { f()?; }".to_owned(),
                2..5 => "do [Beep, Beep]".to_owned(),
                _ => String::new(),
            };
            regions += &format!("state S{region}x{own} {{ {trigger} => {target} {effect}; }}");
        }
        regions += "}";
    }
    let outer = if rng.u32(..3) == 0 {
        format!("on E{} => Out;", rng.usize(..4))
    } else {
        String::new()
    };
    format!(
        "#[allow(unreachable_state, shadowed_transition)] machine M(x: bool) {{
            error E; events {{ E0, E1, E2, E3 }} signals {{ S }} actions {{ Beep }} limits {{ cascade: 3, actions: 2, queue: 1 }}
            prove never is_in!({}) && is_in!({}); prove never is_in!(Out); prove never is_in!({}) && !is_in!({});
            parallel state P {{ {outer} {regions} }} state Out {{ on E0 => deep_history(P); }}
        }}",
        state(rng), state(rng), state(rng), state(rng),
    )
}

#[test]
fn random_machines_get_the_verdicts_of_a_whole_search() {
    let mut shortened = 0;
    for seed in 0..400 {
        let block = random_block(&mut Rng::with_seed(seed));
        let model = model(&block);
        let plan = Plan::new(&model);
        let mut whole = Search::new(
            &plan,
            vec![false; model.states.len()],
            Watched::Entries(BTreeSet::new()),
        )
        .unwrap();
        assert_eq!(whole.run(100_000, &mut |_, _| true), None);
        for (proof, verdict) in model.proofs.iter().zip(prove::verdicts(&plan, 100_000)) {
            let Claim::Never(cond) = &proof.claim else {
                unreachable!()
            };
            let formula = Formula::new(&model, cond);
            let broken = whole
                .configurations()
                .iter()
                .filter(|&&node| formula.holds(&|state| whole.is_in(node, state)));
            let expected = broken.map(|&node| whole.distance(node)).min();
            let found = match verdict {
                Verdict::Fails(run) => {
                    shortened += usize::from(run.lines[0].leaves.len() < 4);
                    // A first call that is not `start` counts as two.
                    Some(
                        run.lines.len()
                            + usize::from(!run.lines.iter().any(|it| {
                                it.input == Input::Call(tickstate_compiler::play::Call::Start)
                            })),
                    )
                }
                _ => None,
            };
            assert_eq!(found, expected, "seed {seed}, {cond:?}\n{block}");
        }
    }
    assert!(shortened > 200, "only {shortened} runs left a region out");
}
