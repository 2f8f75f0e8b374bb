//! Running the random machines with the passes shows something only if the passes change them.

use std::collections::BTreeMap;

use proc_macro2::{TokenStream, TokenTree};
use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::optimise::{self, Pass};
use tickstate_compiler::{front, lower, plan::Plan, resolve};
use tickstate_reference::print;

#[test]
fn each_pass_changes_many_of_the_default_machines() {
    let mut counts: BTreeMap<Pass, usize> = Pass::ALL.iter().map(|&pass| (pass, 0)).collect();
    for source in (0..300).filter_map(print::lone_block) {
        let call: TokenStream = source.parse().unwrap();
        let Some(TokenTree::Group(block)) = call.into_iter().last() else {
            panic!("{source}");
        };
        let mut diags = Diagnostics::default();
        let machine = front::block::parse(block.stream(), &mut diags).remove(0);
        let model = resolve::resolve(machine, &mut diags);
        let plan = Plan::new(&model);
        for pass in optimise::run(&plan, &mut lower::program(&plan), Pass::ALL) {
            *counts.get_mut(&pass).unwrap() += 1;
        }
    }
    println!("{counts:?}");
    // These two need states with no hooks. The behaviour tests of the passes cover them.
    counts.retain(|pass, _| !matches!(pass, Pass::Reports | Pass::Rows));
    // Few random machines have no ring of `always` or of raised events.
    assert!(counts.remove(&Pass::Room) >= Some(4), "{counts:?}");
    assert!(counts.values().all(|&count| count >= 10), "{counts:?}");
}
