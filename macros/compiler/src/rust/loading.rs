//! The functions with which `NameRules` and `NameChart` are read.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::Names;

/// `load`, `parse`, `watch`, `graph`, `Default` and `Loadable`. `implement` makes an `impl` of a head, such as `Default for`, and
/// its items. `read` turns `__source` into a `Read<Self>`.
pub fn impls(
    names: &Names<'_>,
    implement: impl Fn(TokenStream, TokenStream) -> TokenStream,
    read: &TokenStream,
) -> TokenStream {
    let runtime = names.runtime;
    let vis = &names.model.header.vis;
    let result: TokenStream = quote!(__rt::Result<Self, #runtime::reload::Error>);
    let reader: TokenStream = quote!(<Self as #runtime::reload::Loadable>::__read);
    let methods: TokenStream = quote! {
        /// Reads a file.
        ///
        /// # Errors
        ///
        /// If it cannot be read, would not compile, or needs a rebuild.
        #vis fn load(path: impl ::core::convert::AsRef<__rt::rules::Path>) -> #result {
            #reader(__rt::rules::Source::File(path.as_ref())).result
        }

        /// Reads the contents of a file.
        ///
        /// # Errors
        ///
        /// If they would not compile, or need a rebuild.
        #vis fn parse(text: impl ::core::convert::AsRef<[__rt::u8]>) -> #result {
            #reader(__rt::rules::Source::Text(text.as_ref())).result
        }

        /// Follows a file, and any that it uses. Until it has been read without an error, the compiled one stands in.
        #[must_use]
        #vis fn watch(path: impl ::core::convert::AsRef<__rt::rules::Path>) -> #runtime::reload::Watcher<Self> {
            __rt::rules::watch(path.as_ref(), #reader)
        }

        /// The states, transitions, tags and links that a machine has under this file.
        #[must_use]
        #vis fn graph(&self) -> #runtime::Graph<'_> { self.0.graph() }
    };
    let default: TokenStream = quote!(
        fn default() -> Self {
            __rt::rules::compiled(#reader)
        }
    );
    let methods: TokenStream = implement(TokenStream::new(), methods);
    let default: TokenStream = implement(quote!(__rt::Default for), default);
    let loadable: TokenStream = implement(
        quote!(#runtime::reload::Loadable for),
        quote!(fn __read(__source: __rt::rules::Source<'_>) -> __rt::rules::Read<Self> { #read }),
    );
    quote!(#loadable #methods #[doc = "The file as it was compiled."] #default)
}
