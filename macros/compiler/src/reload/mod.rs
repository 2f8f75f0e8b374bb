//! Rules read at run time: what a reloadable machine compiles in, and whether an edited file fits it.
//!
//! The program carries the text of its block and of its file. The loader runs both through the
//! ordinary stages, once with the compiled file and once with the edited one, so it knows exactly
//! what the macro knew, and there is one definition of what a file means.

mod catalogue;
mod check;
mod fit;
mod key;
pub mod print;

pub use catalogue::{Catalogue, Compiled, Part, Shelf};
pub use check::{check, refuse_what_rules_lack};
pub use fit::{fits, rebuild};
pub use key::{Key, Keyed, adjustable};

use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::front::{block, json};
use crate::model::Model;
use crate::source::SourceFile;
use crate::{expand, resolve, syntax};

fn joined(block: &str, file: &Rc<SourceFile>, diags: &mut Diagnostics) -> Option<syntax::Machine> {
    let mut machine = block::parse(block.parse().ok()?, diags).pop()?;
    let body = json::read(file, diags);
    if body.partial {
        return None;
    }
    expand::merge(&mut machine.body, body, diags);
    Some(machine)
}

/// The models of the machine in `block` with the file that was `compiled` and with the `edited` one.
/// Their states, fields, events, signals and requests have the same ids.
pub fn models(
    block: &str,
    compiled: &Rc<SourceFile>,
    edited: &Rc<SourceFile>,
    diags: &mut Diagnostics,
) -> Option<(Model, Model)> {
    let mut settled = Diagnostics::default();
    let old = joined(block, compiled, &mut settled)?;
    let mut new = joined(block, edited, diags)?;
    fit::align(&old.body, &mut new.body, edited, diags).then_some(())?;
    let old = resolve::resolve(old, &mut settled);
    let mut new = resolve::resolve(new, diags);
    let was_open = new.is_open();
    refuse_what_rules_lack(&mut new, diags);
    (new.is_open() == was_open).then_some((old, new))
}
