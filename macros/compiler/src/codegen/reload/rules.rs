//! `NameRules`, and what it tells the loader about the compiled machine.

use crate::codegen::Gen;
use crate::quote::{Tokens, format_ident, quote};
use crate::reload::Catalogue;

impl Gen<'_, '_> {
    /// The methods and the other items of a reloadable machine.
    pub(in super::super) fn reload_parts(&self) -> [Tokens; 2] {
        let Some(file) = self
            .model
            .include
            .as_ref()
            .and_then(|include| include.text.as_deref())
            .filter(|_| self.model.reloads())
        else {
            return Default::default();
        };
        let catalogue = Catalogue::new(self.plan);
        let methods = [
            self.piece_methods(&catalogue),
            self.part_methods(&catalogue),
            self.rule_methods(&catalogue),
            self.rule_drivers(false),
            self.next_deadline_with(),
        ];
        [
            methods.into_iter().collect(),
            [
                self.value_enum(&catalogue),
                self.rules_impl(&catalogue, file),
            ]
            .into_iter()
            .collect(),
        ]
    }

    fn rules_impl(&self, catalogue: &Catalogue, file: &str) -> Tokens {
        let (runtime, vis, name) = (
            self.runtime,
            &self.model.header.vis,
            format_ident!("{}Rules", self.model.header.name),
        );
        let (block, operands, types) = (
            self.model.header.source.to_string(),
            self.operand_shapes(catalogue),
            self.type_shapes(catalogue),
        );
        let requests = if self.plan.routes.is_some() {
            quote!(__ROUTES.rules)
        } else {
            quote!(&[])
        };
        quote! {
            fn __compiled() -> __rt::rules::Compiled {
                __rt::rules::Compiled { block: #block, file: #file, operands: [#(#operands),*].into(), types: [#(#types),*].into(), requests: #requests }
            }

            impl #name {
                /// Reads the rules from a file.
                ///
                /// # Errors
                ///
                /// If the file cannot be read, would not compile, or needs a rebuild.
                #vis fn load(path: impl ::core::convert::AsRef<__rt::rules::Path>) -> ::core::result::Result<Self, #runtime::reload::Error> {
                    __compiled().load(path.as_ref()).map(Self)
                }

                /// Reads the rules from the contents of a file.
                ///
                /// # Errors
                ///
                /// If they would not compile, or need a rebuild.
                #vis fn parse(text: impl ::core::convert::AsRef<[__rt::u8]>) -> ::core::result::Result<Self, #runtime::reload::Error> {
                    __compiled().parse(text.as_ref(), "<rules>").map(Self)
                }

                /// Follows a file. Until it has been read without an error, the rules are the compiled ones.
                #[must_use]
                #vis fn watch(path: impl ::core::convert::AsRef<__rt::rules::Path>) -> #runtime::reload::Watcher<Self> {
                    __compiled().watch(path.as_ref(), Self)
                }

                /// The machine's graph under these rules.
                #[must_use]
                #vis fn graph(&self) -> #runtime::Graph<'_> { self.0.graph() }
            }

            /// The rules of the file as it was compiled.
            impl __rt::Default for #name {
                fn default() -> Self { Self(__compiled().original()) }
            }
        }
    }
}
