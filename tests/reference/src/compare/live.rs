//! Live machines, beside the interpreter and under random edits.

use fastrand::Rng;

use super::{Caller, Case, Driven, Input, check_each, run_without};
use crate::world::{self, Line, World};
use crate::{batch, generate, print};

/// Some live machines of one type. `open` holds each state that has been entered and has not exited.
pub trait Live: Driven {
    /// Has the first machine follow another chart, unless that is refused.
    fn switch_to(
        &mut self,
        text: &str,
        world: &mut World,
        open: &mut Vec<String>,
    ) -> Result<(), String>;
    /// Makes a call of it, and checks that its states are then a legal configuration, and all open.
    fn watch(
        &mut self,
        input: Input,
        world: &mut World,
        open: &mut Vec<String>,
    ) -> Result<(), String>;
}

/// Reads a chart, and gives an empty crowd that follows it.
pub type MakeLive = fn(&str) -> Result<Box<dyn Live>, String>;

fn live_cases(cases: &[Case]) -> Vec<Case> {
    cases
        .iter()
        .copied()
        .filter(|case| case.live.is_some())
        .collect()
}

/// Checks each live machine with the file that it was compiled from, and with an edited one.
pub fn live_machines_with_interpreter(cases: &[Case]) {
    let lacks = |line: &Line| matches!(line, Line::Accepts(_));
    check_each(&live_cases(cases), |case, chart| {
        let live: MakeLive = case.live.expect("the others were left out");
        run_without(case.seed, live(&print::file(chart))?, chart, lacks)?;
        let edited = generate::edited(case.seed);
        if edited.actions && edited.can_cascade() {
            // Only a fresh compile could tell the interpreter how many actions fit in a step.
            return Ok(());
        }
        let file: String = print::file(&edited);
        let outcome = match live(&file) {
            // An edit can raise the bound on a call's actions past any room that was compiled.
            Err(error) if error.contains("needs room for `actions") && !batch::is_default() => {
                return Ok(());
            }
            loaded => loaded.and_then(|machine| run_without(case.seed, machine, &edited, lacks)),
        };
        outcome
            .map(drop)
            .map_err(|fault| format!("with the chart {file}\n{fault}"))
    });
}

/// Changes the chart of each live machine again and again while it runs.
pub fn switches_at_random(cases: &[Case]) {
    let (mut accepted, mut tried): (usize, usize) = (0, 0);
    check_each(&live_cases(cases), |case, chart| {
        let files: [String; 2] = [
            print::file(chart),
            print::file(&generate::edited(case.seed)),
        ];
        let alive = world::tokens_alive();
        let mut machine: Box<dyn Live> = case.live.expect("the others were left out")(&files[0])?;
        machine.grow();
        let (mut world, mut caller) = (World::new(case.seed), Caller::new(chart, case.seed));
        let mut open: Vec<String> = Vec::new();
        let mut file: String = files[0].clone();
        for step in 0..=600 {
            let rng: &mut Rng = &mut caller.rng;
            if rng.u32(..15) == 0 {
                let edited: String = (0..rng.u32(..3))
                    .fold(files[rng.usize(..2)].clone(), |text, _| {
                        edit(&text, chart.states.len(), rng)
                    });
                tried += 1;
                if machine.switch_to(&edited, &mut world, &mut open).is_ok() {
                    accepted += 1;
                    file = edited;
                }
            }
            let input: Input = if step == 600 {
                Input::Stop
            } else {
                caller.next(open.is_empty())
            };
            world.flags = caller.flags;
            machine
                .watch(input, &mut world, &mut open)
                .map_err(|fault| format!("step {step}, {input:?}: {fault}\nunder {file}"))?;
            world.take_trace();
        }
        drop(machine);
        match (&open[..], world::tokens_alive() - alive) {
            ([], 0) => Ok(()),
            (_, leaked) => Err(format!(
                "{open:?} never exited, and {leaked} fields were never dropped"
            )),
        }
    });
    println!("{accepted} of {tried} edits were accepted");
    assert!(
        accepted * 2 >= tried || !batch::is_default(),
        "too many edits were refused"
    );
}

/// Changes the states of a file, in which those of the compiled machine are numbered below `states`.
fn edit(text: &str, states: usize, rng: &mut Rng) -> String {
    let [old, other] = [(); 2].map(|()| format!("\"S{}\"", rng.usize(1..states)));
    let new: String = format!("\"N{}\"", rng.u16(..));
    let lists: Vec<usize> = text
        .match_indices("\"states\": [")
        .map(|(at, key)| at + key.len())
        .collect();
    let (before, after) = text.split_at(lists[rng.usize(..lists.len())]);
    let edited: String = match rng.u32(..4) {
        0 => text.replace(&old, &new),
        1 => format!(
            r#"{before}{{"name": {new}, "transitions": [{{"after": 0, "target": {other}}}]}}, {after}"#
        ),
        2 => format!(
            r#"{before}{{"name": {new}, "parallel": true, "states": [{{"name": "a{0}"}}, {{"name": "b{0}"}}]}}, {after}"#,
            rng.u16(..)
        ),
        _ => text.replacen("\"parallel\": true", "\"parallel\": false", 1),
    };
    let allowed: &str = r#"{"allow": ["unreachable_state", "dead_end"], "#;
    if edited.starts_with(allowed) {
        edited
    } else {
        edited.replacen('{', allowed, 1)
    }
}
