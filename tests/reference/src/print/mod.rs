//! Writes a random machine as Rust source.

mod block;
mod code;
mod glue;
mod json;

use crate::chart::Chart;
use crate::generate;

pub(crate) use json::file;

/// The name and text of each file of the machines with these seeds. The file called `list` declares
/// the others as modules, and has the [`Case`](crate::compare::Case) of each machine in `CASES`.
pub fn files(list: String, seeds: impl Iterator<Item = u64>) -> Vec<(String, String)> {
    let (mut files, mut modules, mut cases) = (Vec::new(), String::new(), String::new());
    let mut module = |name: String, chart: &Chart| {
        let json = format!("{name}.json");
        let (block, glue) = (block::machine(chart, &json), glue::crowd(chart));
        files.push((
            format!("{name}.rs"),
            format!("use tickstate_random::*;\n\n{block}\n{glue}"),
        ));
        files.extend(chart.has_file.then(|| (json, file(chart))));
        modules += &format!("#[allow(warnings, clippy::all)]\nmod {name};\n");
        format!("{name}::crowd")
    };
    for seed in seeds {
        let chart = generate::chart(seed);
        let crowd = module(format!("seed_{seed}"), &chart);
        let edited = match chart.is_reloadable {
            true => format!(
                "Some({})",
                module(format!("edited_{seed}"), &generate::edited(seed))
            ),
            false => "None".into(),
        };
        cases += &format!("Case {{ seed: {seed}, crowd: {crowd}, edited: {edited} }},\n");
    }
    files.push((
        list,
        format!("{modules}\nconst CASES: &[Case] = &[\n{cases}];\n"),
    ));
    files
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
