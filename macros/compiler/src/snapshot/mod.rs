//! `Serialize` and `Deserialize` for a machine.
//!
//! They cannot be derived: a derive would key the storage by position, and a save would not outlive
//! the next edit of the graph. The runtime's `snapshot` module holds the format. This one lists
//! what the machine can save, under lasting names, and moves the values.

#[cfg(any(feature = "serde", feature = "reload"))]
pub mod keys;
#[cfg(all(feature = "serde", feature = "reload"))]
pub mod live;
#[cfg(feature = "serde")]
mod load;
#[cfg(feature = "serde")]
mod options;
#[cfg(feature = "serde")]
mod save;
#[cfg(feature = "serde")]
mod schema;
#[cfg(any(feature = "serde", feature = "reload"))]
pub mod slots;

use proc_macro2::TokenStream;
use quote::quote_spanned;

use crate::diagnostic::Diagnostics;
use crate::rust::Storage;
use crate::rust::attributes::Derive;

/// The items behind whichever of the two derives the machine names.
pub fn impls(
    storage: &Storage<'_>,
    has_feature: bool,
    diags: &mut Diagnostics,
) -> Option<TokenStream> {
    let first = storage.names.attrs.serde.first()?;
    match has_feature {
        #[cfg(feature = "serde")]
        true => Some(derived(storage, diags)),
        _ => needs_feature(first, diags),
    }
}

#[cfg(feature = "serde")]
fn derived(storage: &Storage<'_>, diags: &mut Diagnostics) -> TokenStream {
    let schema = schema::Schema::new(storage, diags);
    let impls = storage.names.attrs.serde.iter().map(|derive| {
        let path = crate::tokens::all_ours(&derive.path);
        let condition = derive.condition.iter();
        let items = match derive.name == "Serialize" {
            true => save::items(storage, &schema),
            false => load::items(storage, &schema),
        };
        quote::quote! {
            #(#[cfg(#condition)])*
            const _: () = {
                // The user's import of the derive is not to be reported as unused.
                use #path as _;
                #items
            };
        }
    });
    let layout = schema.layout(storage);
    quote::quote!(static __LAYOUT: __rt::snapshot::Layout<'static> = #layout; #(#impls)*)
}

fn needs_feature(derive: &Derive, diags: &mut Diagnostics) -> Option<TokenStream> {
    let message = "saving and loading a machine needs tickstate's `serde` feature";
    let help = "add `features = [\"serde\"]` to tickstate in Cargo.toml";
    let Some(condition) = &derive.condition else {
        diags.error(&derive.loc, message).help(help);
        return None;
    };
    // Only rustc can tell whether the derive is asked for.
    let text = format!("{message}\nhelp: {help}");
    Some(quote_spanned!(derive.loc.span()=> #[cfg(#condition)] ::core::compile_error!(#text);))
}
