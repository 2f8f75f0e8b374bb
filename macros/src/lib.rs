//! The procedural macro behind `tickstate`. Depend on `tickstate`, which re-exports it.

use proc_macro::TokenStream;
use tickstate_compiler::Host;
use tickstate_compiler::codegen::Features;

/// Compiles the machines after the first token, which is the path of the `tickstate` crate.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: TokenStream) -> TokenStream {
    let features = Features {
        serde: cfg!(feature = "serde"),
        reload: cfg!(feature = "reload"),
        inspect: cfg!(feature = "inspect"),
    };
    tickstate_compiler::expand(
        input.into(),
        Host {
            features,
            file_of: |span| span.unwrap().local_file(),
        },
    )
    .into()
}
