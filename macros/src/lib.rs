//! The procedural macro behind `tickstate`. Depend on `tickstate`, which re-exports it.

use proc_macro::{TokenStream, TokenTree};
use tickstate_compiler::optimise::Pass;
use tickstate_compiler::{Features, Host};

/// Compiles `compile [] [FEATURES] PATH { MACHINES }`, where the path is that of `tickstate`.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: TokenStream) -> TokenStream {
    expand(input, "compile", Pass::ALL)
}

/// The same with no passes, for tests that show that the passes change no behaviour.
#[doc(hidden)]
#[proc_macro]
pub fn compile_without_passes(input: TokenStream) -> TokenStream {
    expand(input, "compile_without_passes", &[])
}

fn expand(input: TokenStream, own_name: &'static str, passes: &'static [Pass]) -> TokenStream {
    let input: Vec<TokenTree> = input.into_iter().collect();
    let [
        _,
        _,
        TokenTree::Group(features),
        runtime,
        TokenTree::Group(machines),
    ] = &input[..]
    else {
        return TokenStream::new();
    };
    let has = |name: &str| {
        features
            .stream()
            .into_iter()
            .any(|it| it.to_string() == name)
    };
    let host = Host {
        features: Features {
            no_json: !has("json"),
            alloc: has("alloc"),
            serde: has("serde"),
            reload: has("reload"),
            inspect: has("inspect"),
            defmt: has("defmt"),
            verify: has("verify"),
        },
        passes,
        own_name,
        file_of: |span| span.unwrap().local_file(),
        line_of: |span| Some(format!("{}:{}", span.unwrap().file(), span.unwrap().line())),
        place_of: |span| {
            Some(format!(
                "line {}, column {}",
                span.unwrap().line(),
                span.unwrap().column()
            ))
        },
    };
    let input = TokenStream::from_iter([runtime.clone().into(), machines.stream()]);
    tickstate_compiler::expand(input.into(), host).into()
}
