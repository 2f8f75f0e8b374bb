//! The procedural macro behind `tickstate`. Depend on `tickstate`, which re-exports it.

use proc_macro::TokenStream;
use tickstate_compiler::optimise::Pass;
use tickstate_compiler::{Features, Host};

/// Compiles the machines after the first token, which is the path of the `tickstate` crate.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: TokenStream) -> TokenStream {
    expand(input, Pass::ALL)
}

/// The same with no passes, for tests that show that the passes change no behaviour.
#[doc(hidden)]
#[proc_macro]
pub fn compile_without_passes(input: TokenStream) -> TokenStream {
    expand(input, &[])
}

fn expand(input: TokenStream, passes: &'static [Pass]) -> TokenStream {
    let host = Host {
        features: Features {
            serde: cfg!(feature = "serde"),
            reload: cfg!(feature = "reload"),
            inspect: cfg!(feature = "inspect"),
        },
        passes,
        file_of: |span| span.unwrap().local_file(),
    };
    tickstate_compiler::expand(input.into(), host).into()
}
