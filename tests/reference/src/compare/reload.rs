//! Rules read at run time, beside the interpreter and a fresh compile.

use super::{Case, check_each, run};
use crate::chart::Chart;
use crate::{batch, generate, print};

/// Checks each reloadable machine with the file that it was compiled from, and with an edited one.
/// The edited file is also compiled afresh, and gets the same calls.
pub fn loaded_rules_with_compiled(cases: &[Case]) {
    let mut cases = cases.to_vec();
    cases.retain(|case| case.edited.is_some());
    let mut refused = 0;
    check_each(&cases, |case, chart| {
        let loaded = |chart: &Chart| {
            let mut machine = (case.crowd)();
            machine.load_rules(&print::file(chart)).map(|()| machine)
        };
        run(case.seed, loaded(chart)?, chart)
            .map_err(|fault| format!("with its own file, {fault}"))?;

        let edited = generate::edited(case.seed);
        let blame = |who, fault| format!("{who} {}\n{fault}", print::file(&edited));
        let fresh = case.edited.expect("the others were left out")();
        run(case.seed, fresh, &edited).map_err(|fault| blame("compiled from", fault))?;
        match loaded(&edited) {
            Ok(machine) => run(case.seed, machine, &edited).map(drop),
            // A new target can, say, leave a state that the compiled history never had to record.
            Err(error) if error.contains("needs a rebuild") => {
                println!("seed {}: {error}", case.seed);
                refused += 1;
                Ok(())
            }
            Err(error) => Err(error),
        }
        .map_err(|fault| blame("with the rules", fault))
    });
    println!("{refused} of {} edited files need a rebuild", cases.len());
    assert!(
        refused * 4 <= cases.len() || !batch::is_default(),
        "too many edits were refused"
    );
}
