//! `Serialize` and `Deserialize` for a machine.
//!
//! They cannot be derived: a derive would key the storage by position, and a save would not outlive
//! the next edit of the graph. The runtime's `snapshot` module holds the format. This one lists
//! what the machine can save, under lasting names, and moves the values.

mod load;
mod options;
mod save;
mod schema;
mod slots;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::attributes::Derive;
use super::{Features, Gen};
use crate::diagnostic::Diagnostics;
use crate::tokens::Mentions;
use schema::{Schema, Value};

impl Gen<'_, '_> {
    /// The items behind whichever of the two derives the machine names.
    pub(super) fn snapshot_impls(
        &self,
        features: Features,
        diags: &mut Diagnostics,
    ) -> TokenStream {
        let Some(first) = self.attrs.serde.first() else {
            return TokenStream::new();
        };
        if !features.serde {
            return needs_feature(first, diags);
        }
        let schema = Schema::new(self, diags);
        let impls = self.attrs.serde.iter().map(|derive| {
            let (path, condition) = (&derive.path, derive.condition.iter());
            let items = if derive.name == "Serialize" {
                self.save(&schema)
            } else {
                self.load(&schema)
            };
            quote! {
                #(#[cfg(#condition)])*
                const _: () = {
                    // The user's import of the derive is not to be reported as unused.
                    #[allow(unused_imports)]
                    use #path as _;
                    #items
                };
            }
        });
        let layout = schema.layout(self);
        quote! {
            static __LAYOUT: __rt::snapshot::Layout = #layout;
            #(#impls)*
        }
    }

    /// `bound` on each saved type that depends on a generic parameter, and that `is_plain`. Other
    /// types need no bound, and rustc then points at the one that lacks the trait.
    fn bounds(
        &self,
        schema: &Schema,
        is_plain: fn(&Value) -> bool,
        bound: &TokenStream,
    ) -> TokenStream {
        let params = &self.model.header.generics.params;
        let varies = |value: &&Value| {
            let mentions = Mentions::of(&value.ty);
            mentions.has("'static") || params.iter().any(|param| mentions.has(&param.name))
        };
        let mut seen = std::collections::HashSet::new();
        let values = schema
            .values()
            .filter(|value| is_plain(value))
            .filter(varies);
        let types = values
            .map(|value| &value.ty)
            .filter(|ty| seen.insert(ty.to_string()));
        quote!(#(#types: #bound,)*)
    }
}

fn needs_feature(derive: &Derive, diags: &mut Diagnostics) -> TokenStream {
    let (message, help) = (
        "saving and loading a machine needs tickstate's `serde` feature",
        "add `features = [\"serde\"]` to tickstate in Cargo.toml",
    );
    let Some(condition) = &derive.condition else {
        diags.error(&derive.loc, message).help(help);
        return TokenStream::new();
    };
    // Only rustc can tell whether the derive is asked for.
    let text = format!("{message}\nhelp: {help}");
    quote_spanned!(derive.loc.span()=> #[cfg(#condition)] ::core::compile_error!(#text);)
}
