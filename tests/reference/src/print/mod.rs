//! Writes a random machine as Rust source.

mod block;
mod code;
mod glue;
mod json;

use crate::chart::Chart;
use crate::generate;

/// The name and text of each file of the machine with this seed. The module `seed_N` calls the
/// macro, and has a function `crowd` that gives a [`Crowd`](crate::compare::Crowd).
pub fn files(seed: u64) -> Vec<(String, String)> {
    let chart = generate::chart(seed);
    let json = format!("seed_{seed}.json");
    let (block, glue) = (block::machine(&chart, &json), glue::crowd(&chart));
    let module = format!("use tickstate_random::*;\n\n{block}\n{glue}");
    let mut files = vec![(format!("seed_{seed}.rs"), module)];
    files.extend(chart.has_file.then(|| (json, json::file(&chart))));
    files
}

/// The call of the macro and its file, for a person to read.
pub(crate) fn source(chart: &Chart) -> String {
    let file = chart.has_file.then(|| json::file(chart));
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
