//! Proofs, and the tools for a machine's tests.

#![deny(warnings)]

mod files;
mod outside;
mod proofs;
mod regions;
mod tools;

use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::model::Model;
use tickstate_compiler::plan::Plan;
use tickstate_compiler::prove::{self, Verdict};
use tickstate_compiler::{check, expand, resolve};

/// The last machine of a block that has no other error.
#[track_caller]
fn model(block: &str) -> Model {
    let mut diags = Diagnostics::default();
    let (library, mut machines) = expand::Library::read(block.parse().unwrap(), &mut diags);
    let mut machine = machines.pop().unwrap();
    expand::expand(&mut machine, &library, None, &mut diags);
    let model = resolve::resolve(machine, &mut diags);
    check::run(&Plan::new(&model), &mut diags);
    assert_eq!(diags.errors(), 0, "{block}\n{diags:?}");
    model
}

/// For each proof: `holds`, why it could not finish, or the lines of its run with `; ` between them.
#[track_caller]
fn verdicts(block: &str) -> Vec<String> {
    let model = model(block);
    let plan = Plan::new(&model);
    let text = |verdict: Verdict<'_>| match verdict {
        Verdict::Holds => "holds".to_owned(),
        Verdict::Unfinished(limit) => limit.to_string(),
        Verdict::Fails(run) => Vec::from_iter(
            run.text(&plan)
                .lines()
                .map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
        )
        .join("; "),
    };
    prove::verdicts(&plan, tickstate_compiler::limits::CONFIGURATIONS)
        .into_iter()
        .map(text)
        .collect()
}
