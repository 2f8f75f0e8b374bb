//! Writes a random machine as Rust source.

mod block;
mod code;
mod glue;
mod json;
mod xstate;

use crate::chart::Chart;
use crate::{batch, generate};

/// The text of the file that a machine includes.
pub(crate) fn file(chart: &Chart) -> String {
    match chart.is_imported {
        true => xstate::file(chart),
        false => json::file(chart),
    }
}

/// The name and text of each file of the machines with these seeds. The file called `list` declares
/// the others as modules, and has the [`Case`](crate::compare::Case) of each machine in `CASES`.
pub fn files(list: String, seeds: impl Iterator<Item = u64>) -> Vec<(String, String)> {
    let mut files = Vec::new();
    let mut modules = String::new();
    let mut cases = String::new();
    let mut module = |stem: &str, seed: u64, passes: bool, chart: &Chart| {
        let name = format!("{stem}_{seed}{}", when(!passes, "_without_passes"));
        let json = format!("{name}.json");
        let import = match passes {
            true if batch::has_test_tools(seed) => "use tickstate::state_machine;",
            true => "use tickstate_random::without_test_tools as state_machine;",
            false => "use tickstate_random::without_passes as state_machine;",
        };
        let block = block::machine(chart, &json);
        let glue = glue::crowd(chart, passes && batch::has_test_tools(seed));
        let text = format!("use tickstate_random::*;\n{import}\n\n{block}\n{glue}");
        files.push((format!("{name}.rs"), text));
        files.extend(chart.has_file.then(|| (json, file(chart))));
        modules +=
            &format!("#[allow(warnings, clippy::all)]\n#[deny(unreachable_code)]\nmod {name};\n");
        format!("{name}::crowd")
    };
    for seed in seeds {
        let chart = generate::chart(seed);
        for passes in [true, false]
            .into_iter()
            .filter(|&on| on || batch::has_both_modes(seed))
        {
            let crowd = module("seed", seed, passes, &chart);
            let edited = match chart.is_reloadable {
                true => format!(
                    "Some({})",
                    module("edited", seed, passes, &generate::edited(seed))
                ),
                false => "None".into(),
            };
            let live = match chart.is_live {
                true => format!("Some({})", crowd.replace("::crowd", "::live")),
                false => "None".into(),
            };
            cases += &format!(
                "Case {{ seed: {seed}, passes: {passes}, crowd: {crowd}, edited: {edited}, live: {live} }},\n"
            );
        }
    }
    files.push((
        list,
        format!("{modules}\nconst CASES: &[Case] = &[\n{cases}];\n"),
    ));
    files
}

/// The call of the macro for the machine with this seed, unless it includes a file.
pub fn lone_block(seed: u64) -> Option<String> {
    let chart = generate::chart(seed);
    (!chart.has_file).then(|| block::machine(&chart, ""))
}

/// The call of the macro for the machine with this seed, and the text of the file that it includes as `name`.
pub fn block_and_file(seed: u64, name: &str) -> (String, Option<String>) {
    let chart: Chart = generate::chart(seed);
    (
        block::machine(&chart, name),
        chart.has_file.then(|| file(&chart)),
    )
}

/// The call of the macro and its file, for a person to read.
pub(crate) fn source(chart: &Chart) -> String {
    let file = chart.has_file.then(|| file(chart));
    format!(
        "{}\n{}",
        block::machine(chart, "below.json"),
        file.unwrap_or_default()
    )
}

fn join<T>(
    items: impl IntoIterator<Item = T>,
    between: &str,
    text: impl FnMut(T) -> String,
) -> String {
    items
        .into_iter()
        .map(text)
        .collect::<Vec<_>>()
        .join(between)
}

fn one_or_list(items: &[String]) -> String {
    match items {
        [only] => only.clone(),
        several => format!("[{}]", several.join(", ")),
    }
}

/// The text if the condition holds, and otherwise none.
fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}
