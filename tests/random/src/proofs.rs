//! Holds the prover to what random machines really do.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs, process};

use proc_macro2::{TokenStream, TokenTree};
use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::expand::{self, Folders, Library};
use tickstate_compiler::model::{Claim, Cond, Delay, HOST, Model, Proof, StateId, Trigger};
use tickstate_compiler::plan::Plan;
use tickstate_compiler::play::Call;
use tickstate_compiler::prove::{self, Assumed, Run, Search, Verdict, Watched};
use tickstate_compiler::resolve;
use tickstate_compiler::source::Loc;
use tickstate_reference::compare::Input;
use tickstate_reference::compare::runs::{self, Compiled, Subject};
use tickstate_reference::world::{Message, Name};
use tickstate_reference::{batch, print};

/// The most runs that are replayed for one machine.
const MOST_REPLAYS: usize = 24;

/// What has been checked.
#[derive(Debug, Default)]
struct Counts {
    machines: usize,
    /// The searches that came to their end.
    finished: usize,
    /// The sets of active states that were reached, and were found by a search.
    reached: usize,
    /// The `never`s that a run had broken, and that failed.
    refuted: usize,
    /// The runs of more than a start that were replayed, and those of them that a random run was as short as.
    replayed: usize,
    matched: usize,
}

/// Checks each machine, by searches of up to `most` configurations.
pub fn check_all(machines: impl Iterator<Item = (u64, Compiled)>, most: usize) {
    let mut counts: Counts = Counts::default();
    let mut failures: Vec<(u64, String)> = Vec::new();
    for (seed, compiled) in machines {
        failures.extend(
            check(seed, compiled, most, &mut counts)
                .err()
                .map(|fault| (seed, fault)),
        );
    }
    println!("{counts:?}");
    let source = |seed: u64| {
        let (block, file) = print::block_and_file(seed, "below.json");
        block + &file.unwrap_or_default()
    };
    if let Some((seed, fault)) = failures.iter().min_by_key(|it| source(it.0).len()) {
        panic!(
            "{}\n\nseed {seed}: {fault}\n\nthese fail: {:?}",
            source(*seed),
            Vec::from_iter(failures.iter().map(|it| it.0))
        );
    }
    let is_thorough: bool =
        2 * counts.finished > counts.machines && counts.refuted > 0 && counts.matched > 0;
    assert!(
        is_thorough || !batch::is_default(),
        "little was checked: {counts:?}"
    );
}

/// The machine with this seed, as the macro reads it.
fn model(seed: u64) -> Model {
    let name: String = format!("tickstate-proof-{}-{seed}.json", process::id());
    let (block, file) = print::block_and_file(seed, &name);
    file.iter().for_each(|text| {
        fs::write(env::temp_dir().join(&name), text).expect("the temporary folder takes a file")
    });
    let Some(TokenTree::Group(block)) = block
        .parse::<TokenStream>()
        .ok()
        .and_then(|it| it.into_iter().last())
    else {
        panic!("seed {seed} gives no call of the macro");
    };
    let mut diags: Diagnostics = Diagnostics::default();
    let (library, mut machines) = Library::read(block.stream(), &mut diags);
    let mut machine = machines.pop().expect("the last machine uses the others");
    let folders = |_| Folders {
        source: Some(env::temp_dir()),
        package: None,
    };
    expand::expand(&mut machine, &library, Some(&folders), &mut diags);
    let _ = fs::remove_file(env::temp_dir().join(&name));
    let model: Model = resolve::resolve(machine, &mut diags);
    assert_eq!(diags.errors(), 0, "seed {seed}");
    model
}

fn check(seed: u64, compiled: Compiled, most: usize, counts: &mut Counts) -> Result<(), String> {
    let mut model: Model = model(seed);
    let room: usize = Plan::new(&model).action_capacity;
    let subject: Subject = Subject { compiled, room };
    let reached: BTreeMap<Vec<usize>, usize> = runs::reached_at_random(seed, subject);
    // The last two states of some sets, so that a proof may leave the first regions out.
    let pairs = reached.keys().step_by(reached.len() / 2 + 1).map(|set| {
        set.iter()
            .rev()
            .take(2)
            .map(|&it| Cond::In(StateId(it)))
            .collect()
    });
    model.proofs = pairs
        .map(|pair| Proof {
            claim: Claim::Never(Cond::All(pair)),
            written_in: HOST,
            loc: Loc::default(),
        })
        .collect();
    let plan: Plan<'_> = Plan::new(&model);
    for (proof, verdict) in model.proofs.iter().zip(prove::verdicts(&plan, most)) {
        match verdict {
            Verdict::Holds => {
                return Err(format!("a run breaks {:?}, which was proved", proof.claim));
            }
            Verdict::Fails(_) => counts.refuted += 1,
            Verdict::Unfinished(_) => {}
        }
    }

    let mut search: Search<'_> = Search::new(
        &plan,
        vec![false; model.states.len()],
        Watched::Entries(BTreeSet::new()),
    )
    .map_err(|it| it.to_string())?;
    let mut found: BTreeMap<Vec<usize>, usize> = BTreeMap::new();
    let is_finished: bool = search
        .run(most, &mut |search, node| {
            found
                .entry(Vec::from_iter(
                    (1..model.states.len()).filter(|&it| search.is_in(node, StateId(it))),
                ))
                .or_insert(node);
            true
        })
        .is_none();
    counts.machines += 1;
    counts.finished += usize::from(is_finished);
    // A search that has ended early has still found all that is nearer than where it ended.
    let horizon: usize = if is_finished {
        usize::MAX
    } else {
        found
            .values()
            .map(|&it| search.distance(it))
            .max()
            .unwrap_or(0)
    };
    for (states, &calls) in reached.iter().filter(|it| *it.1 < horizon) {
        match found.get(states).map(|&it| search.distance(it)) {
            Some(distance) if distance <= calls => counts.reached += 1,
            distance => {
                return Err(format!(
                    "{calls} calls lead to {states:?}, but the search needs {distance:?}"
                ));
            }
        }
    }

    let runs = found
        .iter()
        .filter(|it| !it.0.is_empty())
        .map(|(states, &node)| (states, node, search.run_to(node)));
    for (states, node, run, inputs) in runs
        .filter_map(|(states, node, run)| {
            inputs(&model, &run, seed).map(|it| (states, node, run, it))
        })
        .take(MOST_REPLAYS)
    {
        let replayed: Vec<Vec<usize>> = runs::replay(seed, subject, &inputs);
        let has_leaves = |(line, active): (&prove::Line<'_>, &Vec<usize>)| {
            line.leaves
                .iter()
                .all(|it| it.0 == 0 || active.contains(&it.0))
        };
        if replayed.last() != Some(states) || !run.lines.iter().zip(&replayed).all(has_leaves) {
            return Err(format!("this run gives {replayed:?}:\n{}", run.text(&plan)));
        }
        counts.replayed += usize::from(inputs.len() > 1);
        counts.matched +=
            usize::from(inputs.len() > 1 && reached.get(states) == Some(&search.distance(node)));
    }
    Ok(())
}

/// The calls of a run that assumes nothing of any code, and in which no timers compete.
fn inputs(model: &Model, run: &Run<'_>, seed: u64) -> Option<Vec<Input>> {
    let mut timers: BTreeSet<usize> = BTreeSet::new();
    for assumed in run.lines.iter().flat_map(|it| &it.assumed) {
        match *assumed {
            Assumed::Due(id, _)
                if matches!(model[id].trigger, Trigger::After(Delay::Fixed(_)))
                    && !model.timer(id).in_ticks =>
            {
                timers.insert(id.0)
            }
            _ => return None,
        };
    }
    if timers.len() > 1 || timers.len() == 1 && !runs::takes_long_ticks(seed) {
        return None;
    }
    let named = |text: &str| {
        Name::ALL
            .into_iter()
            .find(|it| format!("{it:?}").eq_ignore_ascii_case(text))
            .map(|it| Message(it, 1))
    };
    let input = |line: &prove::Line<'_>| {
        Some(match line.input {
            prove::Input::Call(Call::Start) => Input::Start,
            prove::Input::Call(Call::Stop) => Input::Stop,
            prove::Input::Call(Call::Tick)
                if line
                    .assumed
                    .iter()
                    .any(|it| matches!(it, Assumed::Due(_, true))) =>
            {
                runs::LONG_TICK
            }
            prove::Input::Call(Call::Tick) => Input::Tick(0),
            prove::Input::Call(Call::Handle(event)) => Input::Handle(named(&run.events[event])?),
            prove::Input::Signal(signal) => {
                Input::Signal(named(&model.signals.as_ref()?.variants[signal].name.rust)?)
            }
            prove::Input::Request(request) => Input::Request(request),
            prove::Input::Cancel(request) => Input::Cancel(request),
        })
    };
    run.lines.iter().map(input).collect()
}
