//! The compiler behind `tickstate`. Its items are not a stable interface: depend on `tickstate`.
//!
//! ```text
//! front ► syntax ► expand ► resolve ► model ► plan ► check ► lower ► steps ► optimise ► rust
//! ```
//!
//! No stage stops at an error. Each reports it, repairs what it can, and hands on something well
//! formed, so that one build shows every mistake and the user's types still exist.

// Its items are public only for the crates of this workspace, so a name may speak for itself.
#![allow(missing_docs)]

/// Lets an id index the list that it counts in.
macro_rules! index_by {
    ($owner:ty { $($list:ident[$id:ty] -> $item:ty,)* }) => {$(
        impl<'m> std::ops::Index<$id> for $owner {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }
    )*};
}

mod again;
pub mod blame;
pub mod check;
pub mod describe;
pub mod diagnostic;
pub mod expand;
pub mod front;
pub mod interpret;
pub mod limits;
#[cfg(feature = "reload")]
pub mod live;
pub mod lower;
pub mod model;
pub mod names;
pub mod optimise;
mod order;
pub mod plan;
pub mod play;
pub mod prove;
#[cfg(feature = "reload")]
pub mod reload;
pub mod resolve;
pub mod rust;
pub mod snapshot;
pub mod source;
pub mod steps;
pub mod syntax;
pub mod tokens;

use std::path::PathBuf;

use blame::Blame;
use diagnostic::Diagnostics;
use expand::{FindFolders, Folders, Library};
use optimise::Pass;
use plan::Plan;
use proc_macro2::{Span, TokenStream};

/// The features of `tickstate` that change the generated code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// `json`, which is on by default, is off.
    pub no_json: bool,
    /// `Crowd`.
    pub alloc: bool,
    /// Snapshots.
    pub serde: bool,
    /// Rules read at run time.
    pub reload: bool,
    /// `Inspect`, for tools.
    pub inspect: bool,
    /// `defmt::Format`.
    pub defmt: bool,
    /// `start_in`, `NameEvent::ALL`, and what `Coverage` needs.
    pub verify: bool,
}

/// What the macro knows about the build that calls it.
#[derive(Clone, Copy)]
pub struct Host {
    /// The features that are on.
    pub features: Features,
    /// The passes to run. Only tests leave any out.
    pub passes: &'static [Pass],
    /// The source file that holds a token.
    pub file_of: fn(Span) -> Option<PathBuf>,
    /// Where a token is, in words.
    pub place_of: fn(Span) -> Option<String>,
    /// The same as `file:line`.
    pub line_of: fn(Span) -> Option<String>,
    /// The macro in the runtime's `features` that calls this compiler.
    pub own_name: &'static str,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            features: Features::default(),
            passes: Pass::ALL,
            file_of: |_| None,
            place_of: |_| None,
            line_of: |_| None,
            own_name: "compile",
        }
    }
}

/// Compiles one call of the macro. The first token of `input` is the path of the runtime crate.
pub fn expand(input: TokenStream, host: Host) -> TokenStream {
    let mut input = input.into_iter();
    let runtime: TokenStream = input.next().into_iter().collect();
    let mut diags = Diagnostics::default();
    let mut output = TokenStream::new();
    let input: TokenStream = input.collect();
    let (library, machines) = Library::read(input.clone(), &mut diags);
    let mut unanswered = library.unanswered();
    unanswered.extend(machines.iter().flat_map(|it| it.body.unanswered.clone()));
    let call = again::Call {
        input: &input,
        runtime: &runtime,
        host,
    };
    if let Some(again) = call
        .ask_cfg(&unanswered, &mut diags)
        .or_else(|| call.fetch(&library, &mut diags))
    {
        return again;
    }
    let folders = |span: Span| Folders {
        source: (host.file_of)(span).and_then(|file| Some(file.parent()?.to_owned())),
        package: std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
    };
    let folders: Option<FindFolders<'_>> = (!host.features.no_json).then_some(&folders);
    let mut blame = Blame::default();
    for mut machine in machines {
        let mut own = Diagnostics::default();
        output.extend(again::export(&machine.header, &library, folders));
        let sources = expand::expand(&mut machine, &library, folders, &mut own);
        if let Some(include) = &mut machine.body.include {
            include.reloadable &= host.features.reload && include.text.is_some();
        }
        let mut model = resolve::resolve(machine, &mut own);
        model.has_test_tools = host.features.verify;
        #[cfg(feature = "reload")]
        reload::refuse_what_rules_lack(&mut model, &mut own);
        let plan = Plan::new(&model);
        check::run(&plan, &mut own);
        prove::run(&plan, &mut own);
        output.extend(print(&plan, (&library, &sources), &runtime, host, &mut own));
        output.extend(sources.files.iter().map(|file| rust::track(file)));
        blame.add(&own, &model, &sources, folders);
    }
    blame.finish(&mut diags);
    let mut reported = rust::report(&diags, &runtime, host.place_of);
    reported.extend(output);
    reported
}

/// The items of one machine, with those that its features add.
fn print(
    plan: &Plan<'_>,
    #[cfg_attr(not(feature = "reload"), expect(unused_variables))] written: (
        &Library,
        &expand::Sources<'_>,
    ),
    runtime: &TokenStream,
    host: Host,
    diags: &mut Diagnostics,
) -> TokenStream {
    let mut program = lower::program(plan);
    if host.features.alloc {
        lower::add_sleep(plan, &mut program);
    }
    optimise::run(plan, &mut program, host.passes);
    let names = rust::Names::new(plan, runtime, host.features.defmt);
    let storage = rust::Storage::new(plan, &names);
    let code = rust::UserCode::new(&storage, &program);
    let mut extras = rust::Extras {
        places: host
            .features
            .verify
            .then(|| describe::places(plan, host.line_of)),
        ..rust::Extras::default()
    };
    extras
        .impls
        .extend(snapshot::impls(&storage, host.features.serde, diags));
    if host.features.alloc {
        extras.impls.extend(rust::crowd::member(&code, &program));
    }
    if host.features.inspect {
        extras.impls.extend(rust::inspect::implementation(&storage));
    }
    #[cfg(feature = "reload")]
    {
        reload::check(plan, diags);
        reload::print::add(&code, &mut extras);
        if host.features.reload && live::check(plan.model, diags) && diags.errors() == 0 {
            live::print::add(
                &code,
                written,
                [host.features.serde, host.features.inspect],
                &mut extras,
            );
        }
    }
    rust::machine(&code, &program, extras)
}
