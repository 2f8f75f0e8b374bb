//! What the macro tells rustc besides the machine: diagnostics, and the files that it read.

use std::collections::HashSet;
use std::path::Path;

use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;

use crate::diagnostic::{Diagnostics, Level};
use crate::source::Loc;

/// More than a screenful of errors helps nobody, and rustc is slow to print thousands.
const MOST: usize = 100;

/// Each diagnostic at its own token. The other end of a conflict is a second one, since that is
/// the only way to show two places.
pub fn report(diags: &Diagnostics) -> TokenStream {
    let mut output = TokenStream::new();
    let mut seen = HashSet::new();
    for level in [Level::Error, Level::Warning] {
        for diagnostic in diags
            .iter()
            .filter(|diagnostic| diagnostic.level == level)
            .take(MOST)
        {
            let text = diagnostic.render();
            // A template's mistake comes up wherever it is used.
            if diagnostic.loc.in_file() && !seen.insert(text.clone()) {
                continue;
            }
            output.extend(emit(level, diagnostic.loc.span(), &text));
            for (loc, note) in &diagnostic.related {
                if let Loc::Span(span) = loc {
                    output.extend(emit(level, *span, &format!("note: {note}")));
                }
            }
        }
    }
    output
}

fn emit(level: Level, span: Span, text: &str) -> TokenStream {
    match level {
        Level::Error => crate::diagnostic::compile_error(span, text),
        // On stable Rust a macro cannot warn, except by using something deprecated.
        Level::Warning => {
            let mut text = Literal::string(text);
            text.set_span(span);
            let name = proc_macro2::Ident::new("STATE_MACHINE_CHECK", span);
            quote! {
                const _: () = {
                    #[deprecated(note = #text)]
                    const #name: () = ();
                    #name
                };
            }
        }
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
