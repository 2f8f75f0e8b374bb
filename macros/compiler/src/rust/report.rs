//! What the macro tells rustc besides the machine: diagnostics, and the files that it read.

use std::collections::HashSet;
use std::path::Path;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::diagnostic::{Diagnostic, Diagnostics, Level, compile_error};
use crate::tokens;

/// More than a screenful of errors helps nobody, and rustc is slow to print thousands.
const MOST: usize = 100;

/// Each diagnostic at its own token. A macro can mark only one place, so a note says in words where
/// the other end of a conflict is.
pub fn report(
    diags: &Diagnostics,
    runtime: &TokenStream,
    locate: fn(Span) -> Option<String>,
) -> TokenStream {
    let mut output = TokenStream::new();
    let mut seen = HashSet::new();
    for level in [Level::Error, Level::Warning] {
        for diagnostic in diags.iter().filter(|it| it.level == level).take(MOST) {
            let text = diagnostic.render_with(locate);
            // A template's mistake comes up wherever it is used.
            if !diagnostic.loc.in_file() || seen.insert(text.clone()) {
                output.extend(emit(diagnostic, &text, runtime));
            }
        }
    }
    output
}

fn emit(diagnostic: &Diagnostic, text: &str, runtime: &TokenStream) -> TokenStream {
    let span = diagnostic.loc.span();
    if diagnostic.level == Level::Error {
        return compile_error(span, text);
    }
    let mut text = Literal::string(text);
    text.set_span(span);
    if !diagnostic.unless_constant.is_empty() {
        let tests = diagnostic
            .unless_constant
            .iter()
            .map(|it| is_binding(it, runtime));
        let core = tokens::located(quote!(::core::), span);
        let fail = quote_spanned!(span=> #core panic!("{}", #text));
        return quote!(const _: () = if true #(&& #tests)* { #fail };);
    }
    // On stable Rust a macro cannot warn, except by using something deprecated.
    let name = Ident::new("STATE_MACHINE_CHECK", span);
    quote! {
        const _: () = {
            #[deprecated(note = #text)]
            const #name: () = ();
            #name
        };
    }
}

/// A constant expression for whether `name` binds in a pattern. A constant gives the value its type. A binding leaves
/// it with none, and so with no size.
pub(super) fn is_binding(name: &Ident, runtime: &TokenStream) -> TokenStream {
    let name: Ident = tokens::ours(name);
    quote! {
        #runtime::__private::is_empty(&|| {
            let __value = (|| loop {})();
            if let #name = __value {}
            __value
        })
    }
}

/// Makes cargo rebuild the caller when the file changes.
pub fn track(file: &Path) -> TokenStream {
    let small = file
        .metadata()
        .is_ok_and(|meta| meta.len() <= 4 * crate::limits::FILE_BYTES as u64);
    let path = file.to_str().filter(|_| small).into_iter();
    quote!(#(const _: &[::core::primitive::u8] = ::core::include_bytes!(#path);)*)
}
