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

pub mod check;
pub mod describe;
pub mod diagnostic;
#[cfg(feature = "json")]
pub mod expand;
pub mod front;
pub mod limits;
pub mod lower;
pub mod model;
pub mod names;
pub mod optimise;
mod order;
pub mod plan;
#[cfg(feature = "reload")]
pub mod reload;
pub mod resolve;
pub mod rust;
mod snapshot;
pub mod source;
pub mod steps;
pub mod syntax;
pub mod tokens;

use crate::source::Loc;
use quote::{format_ident, quote};
use std::collections::BTreeSet;
use std::path::PathBuf;

use proc_macro2::{Ident, Span, TokenStream};

use diagnostic::Diagnostics;
use optimise::Pass;
use plan::Plan;
use syntax::Machine;

/// The features of `tickstate` that change the generated code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// `json`, which is on by default, is off.
    pub no_json: bool,
    /// Snapshots.
    pub serde: bool,
    /// Rules read at run time.
    pub reload: bool,
    /// `Inspect`, for tools.
    pub inspect: bool,
    /// `defmt::Format`.
    pub defmt: bool,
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
    let machines = front::block::parse(input.clone(), &mut diags);
    let unanswered = machines.iter().flat_map(|machine| &machine.body.unanswered);
    if let Some(again) = ask_rustc(&input, unanswered.collect(), &runtime, host, &mut diags) {
        return again;
    }
    for mut machine in machines {
        let file = add_file(&mut machine, host, &mut diags);
        #[cfg_attr(not(feature = "reload"), expect(unused_mut))]
        let mut model = resolve::resolve(machine, &mut diags);
        #[cfg(feature = "reload")]
        reload::refuse_what_rules_lack(&mut model, &mut diags);
        let plan = Plan::new(&model);
        check::run(&plan, &mut diags);
        output.extend(print(&plan, &runtime, host, &mut diags));
        output.extend(file.as_deref().map(rust::track));
    }
    let mut reported = rust::report(&diags, &runtime, host.place_of);
    reported.extend(output);
    reported
}

/// Only rustc knows whether a `#[cfg]` holds. So the macro calls itself twice, under the first of the
/// `unanswered` predicates and under its opposite, each time with the answer written into `input`.
fn ask_rustc(
    input: &TokenStream,
    unanswered: Vec<&TokenStream>,
    runtime: &TokenStream,
    host: Host,
    diags: &mut Diagnostics,
) -> Option<TokenStream> {
    let question = *unanswered.first()?;
    if BTreeSet::from_iter(unanswered.into_iter().map(tokens::text)).len() > limits::PREDICATES {
        let message = format!(
            "one call of the macro has at most {} different `#[cfg]` predicates",
            limits::PREDICATES
        );
        return diags.refuse(
            &Loc::default(),
            message,
            "give each machine a call of its own",
        );
    }
    let Features {
        no_json,
        serde,
        reload,
        inspect,
        defmt,
    } = host.features;
    let features = [
        (!no_json, "json"),
        (serde, "serde"),
        (reload, "reload"),
        (inspect, "inspect"),
        (defmt, "defmt"),
    ];
    let features: Vec<Ident> = features
        .iter()
        .filter(|it| it.0)
        .map(|it| format_ident!("{}", it.1))
        .collect();
    let name = format_ident!("{}", host.own_name);
    let [yes, no] = [true, false].map(|holds| {
    let machines = front::block::cfg::answer(input.clone(), question, holds);
    quote!(#runtime::__private::features::#name! { #name [] [#(#features)*] #runtime { #machines } })
  });
    Some(quote!(#[cfg(#question)] #yes #[cfg(not(#question))] #no))
}

/// The items of one machine, with those that its features add.
fn print(
    plan: &Plan<'_>,
    runtime: &TokenStream,
    host: Host,
    diags: &mut Diagnostics,
) -> TokenStream {
    let mut program = lower::program(plan);
    optimise::run(plan, &mut program, host.passes);
    let names = rust::Names::new(plan, runtime, host.features.defmt);
    let storage = rust::Storage::new(plan, &names);
    let code = rust::UserCode::new(&storage, &program);
    let mut extras = rust::Extras::default();
    extras
        .impls
        .extend(snapshot::impls(&storage, host.features.serde, diags));
    if host.features.inspect {
        extras.impls.extend(rust::inspect::implementation(&storage));
    }
    #[cfg(feature = "reload")]
    {
        reload::check(plan, diags);
        reload::print::add(&code, &mut extras);
    }
    rust::machine(&code, &program, extras)
}

/// Adds the file that `machine` includes, if any, and returns its path.
fn add_file(machine: &mut Machine, host: Host, diags: &mut Diagnostics) -> Option<PathBuf> {
    let loc = machine.body.include.as_ref()?.loc.clone();
    let file = match host.features.no_json {
        #[cfg(feature = "json")]
        false => {
            let folders = expand::Folders {
                source: (host.file_of)(loc.span()).and_then(|file| Some(file.parent()?.to_owned())),
                package: std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
            };
            expand::expand(machine, &folders, diags)
        }
        _ => {
            machine.body.partial = true;
            let help = "it is on by default: add `features = [\"json\"]` in Cargo.toml";
            diags.refuse(&loc, "`include` needs tickstate's `json` feature", help)
        }
    };
    let include = machine.body.include.as_mut()?;
    include.reloadable &= host.features.reload && include.text.is_some();
    file
}
