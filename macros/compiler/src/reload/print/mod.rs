//! What a reloadable machine has beside the ordinary items: `NameRules`, the calls that take it, and
//! the `Host` through which the interpreter reaches the machine.

mod code;
mod host;
mod shapes;

use proc_macro2::TokenStream;
use quote::quote;

use super::Catalogue;
use crate::model::ROOT;
use crate::rust::api::{self, Driver};
use crate::rust::signature::Params;
use crate::rust::{Extras, UserCode, inherent_impl};
use crate::steps::Routine;

/// Adds those items, if the machine is reloadable.
pub fn add(code: &UserCode<'_>, extras: &mut Extras) {
    let model = code.model;
    let include = model.include.as_ref().filter(|it| it.reloadable);
    let Some(file) = include.and_then(|it| it.text.as_deref()) else {
        return;
    };
    let catalogue = Catalogue::new(code.plan);
    let runtime = code.names.runtime;
    let vis = &model.header.vis;
    let name = model.type_name("Rules");
    extras.types.push(quote! {
        /// The transitions of the machine's file, read at run time. Clones share them, and
        /// one value can serve any number of machines on any number of threads.
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        #vis struct #name(#runtime::__private::rules::Shared);
    });
    let drivers = drivers(code);
    let probe = |inner: TokenStream| quote!(__rt::rules::Ruled(&rules.0, #inner));
    let plain = drivers
        .iter()
        .map(|it| it.print(code, &quote!(self), &probe(quote!(()))));
    let methods = [
        code::methods(code, &catalogue),
        plain.collect(),
        deadline(code),
    ];
    let watch = probe(quote!(__rt::Watch(rules.graph(), &mut *self.observer)));
    extras.impls.extend([
        inherent_impl(code.names, &methods),
        api::observed_impl(code, &drivers, &watch),
        host::items(code, &catalogue),
        rules_impl(code, &catalogue, file),
    ]);
}

/// `start_with`, `tick_with` and `handle_with`.
fn drivers(code: &UserCode<'_>) -> Vec<Driver> {
    let rules = code.model.type_name("Rules");
    let with_rules = |plain: Driver| {
        let name = plain.name;
        let mut leading = Params {
            declared: quote!(rules: &#rules,),
            passed: TokenStream::new(),
        };
        leading.push(plain.leading);
        Driver {
            doc: format!("As `{name}`, with the transitions of `rules` in place of the file's."),
            name: format!("{name}_with"),
            routine: plain.routine,
            leading,
        }
    };
    let plain = api::drivers(code).into_iter();
    plain
        .filter(|it| it.routine != Routine::Stop)
        .map(with_rules)
        .collect()
}

fn deadline(code: &UserCode<'_>) -> TokenStream {
    let vis = &code.model.header.vis;
    let rules = code.model.type_name("Rules");
    let step = &code.signature.step_type;
    let root = code.names.state(ROOT);
    let own = code.names.routine(Routine::Deadline(false));
    quote! {
        /// As `next_deadline`, with the delays of `rules` in place of the file's.
        #[must_use]
        #vis fn next_deadline_with(&self, rules: &#rules) -> __rt::Option<#step> {
            if !self.is_in(#root) || self.is_finished() { return __rt::None; }
            __rt::rules::deadline(&rules.0, self, self.#own(false))
        }
    }
}

/// The methods of `NameRules`, and what they tell the loader about the compiled machine.
fn rules_impl(code: &UserCode<'_>, catalogue: &Catalogue, file: &str) -> TokenStream {
    let runtime = code.names.runtime;
    let vis = &code.model.header.vis;
    let name = code.model.type_name("Rules");
    let block = code.model.header.source.to_string();
    let operands = catalogue.operands.pieces.iter();
    let operands = operands.map(|it| shapes::of_operand(code.model, it));
    let types = catalogue
        .types
        .iter()
        .map(|it| shapes::of_type(code.model, it));
    let requests = match code.plan.routes {
        Some(_) => quote!(__ROUTES.rules),
        None => quote!(&[]),
    };
    quote! {
        fn __compiled() -> __rt::rules::Compiled {
            __rt::rules::Compiled {
                block: #block, file: #file, operands: [#(#operands),*].into(), types: [#(#types),*].into(), requests: #requests,
            }
        }

        impl #name {
            fn __read(__source: __rt::rules::Source<'_>) -> __rt::rules::Read<Self> { __compiled().read(__source).map(Self) }

            /// Reads the rules from a file.
            ///
            /// # Errors
            ///
            /// If the file cannot be read, would not compile, or needs a rebuild.
            #vis fn load(path: impl ::core::convert::AsRef<__rt::rules::Path>) -> ::core::result::Result<Self, #runtime::reload::Error> {
                Self::__read(__rt::rules::Source::File(path.as_ref())).result
            }

            /// Reads the rules from the contents of a file.
            ///
            /// # Errors
            ///
            /// If they would not compile, or need a rebuild.
            #vis fn parse(text: impl ::core::convert::AsRef<[__rt::u8]>) -> ::core::result::Result<Self, #runtime::reload::Error> {
                Self::__read(__rt::rules::Source::Text(text.as_ref())).result
            }

            /// Follows a file. Until it has been read without an error, the rules are the compiled ones.
            #[must_use]
            #vis fn watch(path: impl ::core::convert::AsRef<__rt::rules::Path>) -> #runtime::reload::Watcher<Self> {
                __rt::rules::watch(path.as_ref(), Self::__read)
            }

            /// The machine's graph under these rules.
            #[must_use]
            #vis fn graph(&self) -> #runtime::Graph<'_> { self.0.graph() }
        }

        /// The rules of the file as it was compiled.
        impl __rt::Default for #name {
            fn default() -> Self { __rt::rules::compiled(Self::__read) }
        }
    }
}
