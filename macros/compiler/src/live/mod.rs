//! Live machines: the code that is compiled for charts to come, and how a chart finds it.
//!
//! The macro compiles each [`Piece`] of Rust by itself, under a key that says what it is. The loader runs
//! the block and a chart through the ordinary stages, makes the key of each piece that the chart
//! needs in the same way, and looks it up.

mod catalogue;
mod key;
mod piece;
mod place;
pub mod print;

use std::path::PathBuf;
use std::rc::Rc;

pub use key::{machine_key, type_key};
pub use piece::{Argument, Does, GivenTo, MOST_ARGUMENTS, Piece, is_split};
pub use place::{Held, Payload, Place, Places};

use crate::diagnostic::Diagnostics;
use crate::expand::{self, Chart, Folders, Library};
use crate::model::{Alternative, Model, Trigger};
use crate::names::Name;
use crate::source::{Loc, SourceFile};
use crate::syntax::{Enum, Format, Variant};
use crate::{names, resolve};

/// What a program carries of its machine, as it was written.
#[derive(Debug)]
pub struct Written {
    /// The machine's block, and after it those of the machines that it uses.
    pub blocks: &'static str,
    pub name: &'static str,
    /// Each file, under its key. The first is the included one.
    pub files: &'static [(&'static str, &'static str)],
    /// The Rust name and the spelling of each event, signal and action.
    pub variants: [&'static [(&'static str, &'static str)]; 3],
}

/// The model of the machine with `file` as its graph, and the other files that it has asked for.
pub fn model(
    written: &Written,
    file: Rc<SourceFile>,
    given: Option<&[(PathBuf, Vec<u8>)]>,
    diags: &mut Diagnostics,
) -> (Option<Model>, Vec<PathBuf>) {
    let (library, machines) = Library::read(written.blocks.parse().unwrap_or_default(), diags);
    let Some(mut machine) = machines
        .into_iter()
        .find(|it| names::unraw(&it.header.name) == written.name)
    else {
        return (None, Vec::new());
    };
    let chart = Chart {
        file,
        compiled: written.files,
        given,
    };
    let sources = expand::expand_with(
        &mut machine,
        &library,
        Some(&|_| Folders::default()),
        Some(&chart),
        diags,
    );
    let body = &mut machine.body;
    if body.partial {
        return (None, sources.files);
    }
    // The block may count on a name that only the compiled file declared.
    for (declared, compiled) in [&mut body.events, &mut body.signals, &mut body.actions]
        .into_iter()
        .zip(written.variants)
    {
        for &(rust, text) in compiled {
            let declared: &mut Enum = declared.get_or_insert_default();
            if declared.external.is_none()
                && declared.variants.iter().all(|it| it.name.rust != rust)
            {
                let name = Name {
                    text: text.to_owned(),
                    rust: rust.to_owned(),
                    loc: Loc::default(),
                };
                declared.variants.push(Variant::unit(name));
            }
        }
    }
    (Some(resolve::resolve(machine, diags)), sources.files)
}

/// Whether it takes Rust to tell if a payload fits the pattern of a trigger.
pub fn looks_at_payload(trigger: &Trigger) -> bool {
    let is_written = |it: &Alternative| !it.name.loc.in_file() && !it.payload.is_empty();
    trigger.pattern().is_some_and(|it| {
        it.binder.is_some() || it.whole.is_some() || it.alternatives.iter().any(is_written)
    })
}

/// Whether the machine is live. It reports one that cannot be.
pub fn check(model: &Model, diags: &mut Diagnostics) -> bool {
    let Some(include) = model.include.as_ref().filter(|it| it.is_live) else {
        return false;
    };
    if include.format != Format::Json {
        diags
            .error(&include.loc, "only tickstate's own JSON can be live")
            .help("remove `live`");
    }
    if model.header.is_async {
        diags
            .error(
                &include.loc,
                "an `async` machine cannot be live, since the interpreter cannot wait",
            )
            .help("remove `live`, or return an action and wait outside the machine");
    }
    for exposed in model
        .exposed
        .iter()
        .filter(|it| it.written.args.len() > MOST_ARGUMENTS)
    {
        let message = format!(
            "in a live machine, an exposed function takes at most {MOST_ARGUMENTS} arguments"
        );
        diags
            .error(&exposed.written.name.loc, message)
            .help("split it into several functions");
    }
    true
}
