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
    let name = code.model.type_name("Rules");
    let loading: TokenStream = crate::rust::loading::impls(
        code.names,
        |head, items| quote!(impl #head #name { #items }),
        &quote!(__compiled().read(__source).map(Self)),
    );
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

        #loading
    }
}
