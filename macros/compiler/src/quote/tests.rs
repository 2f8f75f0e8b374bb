use std::path::PathBuf;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

use super::template::{self, Op};
use super::{Tokens, build, format_ident, quote, stream};
use crate::tokens::{is_punct, is_word};

/// Compares with the same Rust as proc-macro2 reads it, which also shows which marks are joined.
#[track_caller]
fn assert_writes(write: impl FnOnce() -> Tokens, expected: &str) {
    let expected: TokenStream = expected.parse().unwrap();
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

/// Adds the literals that stand in the templates of `source`.
fn add_literals(source: TokenStream, in_template: bool, found: &mut Vec<String>) {
    let tokens = Vec::from_iter(source);
    for (at, token) in tokens.iter().enumerate() {
        let is_named = |name: &&str| at >= 2 && is_word(tokens.get(at - 2), name);
        match token {
            TokenTree::Literal(literal) if in_template => found.push(literal.to_string()),
            TokenTree::Group(group) => {
                let opens = ["quote", "quote_spanned", "stream"].iter().any(is_named)
                    && is_punct(tokens.get(at - 1), '!');
                add_literals(group.stream(), in_template || opens, found);
            }
            _ => {}
        }
    }
}

/// The reader knows whole numbers and plain strings, and would take `1.5` or `'a'` apart.
#[test]
fn every_literal_in_our_templates_is_read_whole() {
    let (mut paths, mut found) = (vec![PathBuf::from("src/codegen")], Vec::new());
    while let Some(path) = paths.pop() {
        match path.read_dir() {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => {
                let source = std::fs::read_to_string(path).unwrap();
                // A doc comment reaches the reader as a raw string, whatever it holds.
                let code = source
                    .lines()
                    .filter(|line| !line.trim_start().starts_with("///"));
                let code = Vec::from_iter(code).join("\n");
                add_literals(code.parse().unwrap(), false, &mut found);
            }
        }
    }
    assert!(found.len() > 20);
    for literal in found {
        let literal = literal.leak();
        let read = template::read(literal);
        assert!(
            matches!(&read[..], [Op::Tree(tree)] if tree.to_string() == *literal),
            "{literal}"
        );
    }
}
