//! The functions of `expose { .. }`, and `VOCABULARY`.

use proc_macro2::TokenStream;
use quote::quote;

use super::attributes::{self, lints_around};
use super::user_code::touch;
use crate::model::{Exposed, HOST, Model};
use crate::syntax::Passing;

pub fn items(model: &Model) -> TokenStream {
    let functions = model.exposed.iter().enumerate();
    let functions = functions.map(|(index, exposed)| function(model, index, exposed));
    let own = model.exposed.iter().filter(|it| it.written_in == HOST);
    let lines = own.map(|Exposed { written, .. }| match written.doc().as_str() {
        "" => format!("{}\n", written.signature()),
        doc => format!("{}\n    {doc}\n", written.signature()),
    });
    let text: String = lines.collect();
    let vis = &model.header.vis;
    let vocabulary = (!text.is_empty()).then(|| {
        quote! {
            /// The functions that the machine's file can call: a line for each, and its documentation below it.
            #vis const VOCABULARY: &'static __rt::str = #text;
        }
    });
    quote!(#(#functions)* #vocabulary)
}

fn function(model: &Model, index: usize, exposed: &Exposed) -> TokenStream {
    let written = &exposed.written;
    let block = &model[exposed.written_in];
    let args = written.args.iter().map(|it| {
        let crate::syntax::ExposedArg {
            mutability,
            name,
            ty,
            ..
        } = it;
        quote!(#mutability #name: #ty)
    });
    let lent = exposed.parameters.iter().map(|&place| &block.params[place]);
    let touched: TokenStream = touch(lent.clone().map(|it| &it.name));
    let lent = lent.map(|param| {
        let name = &param.name;
        let ty = &param.ty;
        match &param.passing {
            Passing::Mutable(referent) => quote!(#name: &mut #referent),
            _ => quote!(#name: #ty),
        }
    });
    let attrs = attributes::print(written.attrs.iter().filter(|it| it.is_lint()));
    let lints = lints_around(model, block.state);
    let name = model.exposed_name(index);
    let result = written.result.iter().map(|it| &it.0);
    let body = &written.body;
    quote!(#[inline] #lints #attrs fn #name(#(#args,)* #(#lent,)*) #(-> #result)* { #touched #body })
}
