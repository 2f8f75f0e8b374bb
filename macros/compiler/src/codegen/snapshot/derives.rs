//! The items behind the two derives.

use super::schema::{Schema, Value};
use crate::codegen::Gen;
use crate::diagnostic::Diagnostics;
use crate::quote::{Tokens, quote};
use crate::tokens::Mentions;

impl Gen<'_, '_> {
    pub(super) fn derived(&self, diags: &mut Diagnostics) -> Tokens {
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
    pub(super) fn bounds(
        &self,
        schema: &Schema,
        is_plain: fn(&Value) -> bool,
        bound: &Tokens,
    ) -> Tokens {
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
