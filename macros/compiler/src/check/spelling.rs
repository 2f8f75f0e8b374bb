//! A file declares an event, a signal or an action just by using it, so a slip makes a new one.

use crate::diagnostic::{Diagnostics, Level};
use crate::model::{Lint, ROOT, Variant};
use crate::plan::Plan;

/// The search compares every pair of names, so it stops after this many pairs.
const MOST_PAIRS: usize = 50_000;

pub(super) fn new_names_are_no_slips(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    if model[ROOT].allow.contains(&Lint::Unused) {
        return;
    }
    let level = model.level(ROOT, Lint::Unused, Level::Warning);
    for (kind, declared) in [
        ("event", &model.events),
        ("signal", &model.signals),
        ("action", &model.actions),
    ] {
        let variants = declared.as_ref().map_or(&[][..], |it| &it.variants);
        let new = variants
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_used_once);
        for (at, Variant { name, .. }) in new.take(MOST_PAIRS / variants.len().max(1)) {
            // Of two names that are each used once, the later is reported.
            let mut others = variants
                .iter()
                .enumerate()
                .filter(|&(other, it)| other < at || !it.is_used_once);
            if let Some((_, Variant { name: meant, .. })) =
                others.find(|(_, it)| is_slip(&name.rust, &it.name.rust))
            {
                let message =
                    format!("`{name}` is used only here, and makes a new {kind} beside `{meant}`");
                let fix = format!(
                    "did you mean `{meant}`? If not, declare it in the block: `{kind}s {{ {} }}`",
                    name.rust
                );
                diags.report(level, &name.loc, message).help(fix);
            }
        }
    }
}

/// Whether two names differ by one letter, or by two in a long word. Names that differ in their
/// numbers or in a last capital, such as `Step1` and `Step2` or `KeyA` and `KeyB`, are meant to.
fn is_slip(written: &str, known: &str) -> bool {
    let marks = |name: &str| {
        let last = name.chars().last().filter(|it| it.is_uppercase());
        String::from_iter(name.chars().filter(char::is_ascii_digit).chain(last))
    };
    let shorter = written.len().min(known.len());
    let same_start = written.get(..1) == known.get(..1);
    let allowed = if shorter >= 10 && same_start { 2 } else { 1 };
    (4..=64).contains(&shorter)
        && written.len().abs_diff(known.len()) <= allowed
        && marks(written) == marks(known)
        && strsim::osa_distance(&written.to_lowercase(), &known.to_lowercase()) <= allowed
}
