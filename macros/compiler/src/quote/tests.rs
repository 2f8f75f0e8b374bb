use proc_macro2::{Ident, Span};

use super::{Tokens, build, format_ident, quote, stream};

/// Compares with the same Rust as proc-macro2 reads it, which also shows which marks are joined.
#[track_caller]
fn assert_writes(write: impl FnOnce() -> Tokens, expected: &str) {
    let expected: proc_macro2::TokenStream = expected.parse().unwrap();
    assert_eq!(build(write).to_string(), expected.to_string());
}

#[test]
fn operators_lifetimes_and_literals_survive() {
    assert_writes(
        || {
            quote!(
                fn f<'a>(x: &'a u8) -> bool {
                    x.0 >= 1_u32 && y != "a # (b" || ::z(0..=2)
                }
            )
        },
        r#"fn f< 'a>(x: & 'a u8) -> bool { x.0 >= 1_u32 && y != "a # (b" || ::z(0..=2) }"#,
    );
    let documented = || {
        quote! {
            /// Says "so" of `#[each]`.
            struct A;
        }
    };
    assert_writes(
        documented,
        r##"#[doc = r#" Says "so" of `#[each]`."#] struct A;"##,
    );
}

#[test]
fn lists_take_turns_and_the_rest_is_repeated() {
    let write = || {
        let names = ["a", "b"].iter().map(|name| format_ident!("{name}"));
        let (values, owner) = (Vec::from([true, false, true]), Some(quote!(self)));
        quote!(#(#owner.#names = #names + #values)&&*; #(#values),*)
    };
    assert_writes(
        write,
        "self.a = a + true && self.b = b + false; true, false, true",
    );
}

#[test]
fn output_that_comes_to_no_token_is_empty() {
    let write = || {
        let (nothing, word) = (Tokens::new(), quote!(word));
        let (none, blanks): ([Tokens; 0], _) = ([], [nothing, nothing]);
        assert!(quote!(#nothing #(#word #none;)* #(#blanks)*).is_empty());
        assert!(!quote!(#nothing #word).is_empty());
        quote!(#(#blanks),*)
    };
    assert_writes(write, ",");
}

#[test]
fn a_build_inside_another_leaves_it_whole() {
    let write = || {
        let outer = quote!(outer);
        let inner = stream!(inner);
        quote!(#outer #inner)
    };
    assert_writes(write, "outer inner");
}

#[test]
fn a_long_chain_needs_no_stack() {
    let write = || (0..200_000).fold(Tokens::new(), |before, _| quote!(#before a));
    assert_eq!(build(write).into_iter().count(), 200_000);
}

#[test]
fn a_raw_name_is_joined_without_its_prefix() {
    let name = Ident::new_raw("type", Span::call_site());
    assert_eq!(format_ident!("{}State{}", name, 2_usize), "typeState2");
}
