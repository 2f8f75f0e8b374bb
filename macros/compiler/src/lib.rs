//! The compiler behind `tickstate`. Its items are not a stable interface: depend on `tickstate`.
//!
//! ```text
//! block  ─┐
//! json   ─┼─► syntax ─► resolve ─► model ─► plan ─► check ─► codegen ─► tokens
//! xstate ─┘                                   └─► describe ─► diagrams
//! ```
//!
//! No stage stops at an error. Each reports it, repairs what it can, and hands on something well
//! formed, so that one build shows every mistake and the user's types still exist.

pub mod check;
pub mod codegen;
pub mod describe;
pub mod diagnostic;
#[cfg(feature = "json")]
pub mod expand;
pub mod front;
pub mod limits;
pub mod model;
pub mod names;
mod order;
pub mod plan;
mod quote;
#[cfg(feature = "reload")]
pub mod reload;
pub mod resolve;
pub mod source;
pub mod syntax;
pub mod tokens;

use std::path::PathBuf;

use proc_macro2::{Span, TokenStream};

use diagnostic::Diagnostics;
use syntax::Machine;

/// What the macro knows about the build that calls it.
#[derive(Clone, Copy)]
pub struct Host {
    /// The features of `tickstate` that change the generated code.
    pub features: codegen::Features,
    /// The source file that holds a token.
    pub file_of: fn(Span) -> Option<PathBuf>,
}

/// Compiles one call of the macro. The first token of `input` is the path of the runtime crate.
pub fn expand(input: TokenStream, host: Host) -> TokenStream {
    let mut input = input.into_iter();
    let runtime: TokenStream = input.next().into_iter().collect();
    let mut diags = Diagnostics::default();
    let mut output = TokenStream::new();
    for mut machine in front::block::parse(input.collect(), &mut diags) {
        let file = add_file(&mut machine, host, &mut diags);
        let model = resolve::resolve(machine, &mut diags);
        let plan = plan::Plan::new(&model);
        check::run(&plan, &mut diags);
        output.extend(codegen::machine(&plan, &runtime, host.features, &mut diags));
        output.extend(file.as_deref().map(codegen::track));
    }
    let mut reported = codegen::report(&diags);
    reported.extend(output);
    reported
}

/// Adds the file that `machine` includes, if any, and returns its path.
#[cfg(feature = "json")]
fn add_file(machine: &mut Machine, host: Host, diags: &mut Diagnostics) -> Option<PathBuf> {
    let source = (host.file_of)(machine.body.include.as_ref()?.loc.span());
    let folders = expand::Folders {
        source: source.and_then(|file| Some(file.parent()?.to_owned())),
        package: std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
    };
    let file = expand::expand(machine, &folders, diags);
    let include = machine.body.include.as_mut()?;
    include.reloadable &= host.features.reload && include.text.is_some();
    file
}

#[cfg(not(feature = "json"))]
fn add_file(machine: &mut Machine, _: Host, diags: &mut Diagnostics) -> Option<PathBuf> {
    let include = machine.body.include.as_mut()?;
    diags
        .error(&include.loc, "`include` needs tickstate's `json` feature")
        .help("it is on by default: add `features = [\"json\"]` in Cargo.toml");
    (include.reloadable, machine.body.partial) = (false, true);
    None
}
