//! What only rustc knows. For each such question the macro has itself called again, with the answer in its input.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::diagnostic::Diagnostics;
use crate::expand::{FindFolders, Library};
use crate::source::Loc;
use crate::syntax::Header;
use crate::{Features, Host, front, limits, tokens};

/// One call of the macro.
pub struct Call<'a> {
    pub input: &'a TokenStream,
    /// The path of the runtime crate.
    pub runtime: &'a TokenStream,
    pub host: Host,
}

impl Call<'_> {
    /// The features and the runtime, as the compiler is given them.
    fn settings(&self) -> TokenStream {
        let Features {
            no_json,
            alloc,
            serde,
            reload,
            inspect,
            defmt,
            verify,
        } = self.host.features;
        let features = [
            (!no_json, "json"),
            (alloc, "alloc"),
            (serde, "serde"),
            (reload, "reload"),
            (inspect, "inspect"),
            (defmt, "defmt"),
            (verify, "verify"),
        ];
        let features = features
            .iter()
            .filter(|it| it.0)
            .map(|it| format_ident!("{}", it.1));
        let runtime = self.runtime;
        quote!([#(#features)*] #runtime)
    }

    /// Asks whether the first of the `unanswered` predicates holds, by a call under it and one under its opposite.
    pub fn ask_cfg(
        &self,
        unanswered: &[TokenStream],
        diags: &mut Diagnostics,
    ) -> Option<TokenStream> {
        let question = unanswered.first()?;
        if BTreeSet::from_iter(unanswered.iter().map(tokens::text)).len() > limits::PREDICATES {
            let message = format!(
                "one call of the macro has at most {} different `#[cfg]` predicates",
                limits::PREDICATES
            );
            return diags.refuse(
                &Loc::default(),
                message,
                "give each machine a call of its own",
            );
        }
        let name = format_ident!("{}", self.host.own_name);
        let settings = self.settings();
        let runtime = self.runtime;
        let [yes, no] = [true, false].map(|holds| {
            let machines = front::block::cfg::answer(self.input.clone(), question, holds);
            quote!(#runtime::__private::features::#name! { #name [] #settings { #machines } })
        });
        Some(quote!(#[cfg(#question)] #yes #[cfg(not(#question))] #no))
    }

    /// Asks the macro of the first machine that `library` lacks for that machine's tokens.
    pub fn fetch(&self, library: &Library, diags: &mut Diagnostics) -> Option<TokenStream> {
        let used = library.missing().next()?;
        if library.fetched() >= limits::FETCHED {
            let message = format!(
                "one call of the macro uses at most {} machines from other calls",
                limits::FETCHED
            );
            return diags.refuse(
                &used.name.span().into(),
                message,
                "give each machine a call of its own",
            );
        }
        let name = format_ident!("{}", self.host.own_name);
        let settings = self.settings();
        let Self { input, runtime, .. } = self;
        let path = &used.path;
        // By way of a macro of the runtime, so that the compiler's own names never meet those of the machine.
        Some(
            quote!(#path! { { #runtime::__without_feature } { used [#name] #settings } [#path] { #input } }),
        )
    }
}

/// The macro that hands a `#[reusable]` machine to the calls that use it, if the machine is one.
pub fn export(
    header: &Header,
    library: &Library,
    folders: Option<FindFolders<'_>>,
) -> Option<TokenStream> {
    let Header {
        name, vis, attrs, ..
    } = header;
    header.is_reusable().then_some(())?;
    let machines = with_own_crate(library.export(name, folders));
    // An exported macro lives at the root of its crate, where no two may share a name.
    let mut hasher = DefaultHasher::new();
    (
        machines.to_string(),
        format!("{:?} {:?}", name.span(), Span::call_site()),
    )
        .hash(&mut hasher);
    let hidden = format_ident!(
        "__tickstate_{}_{:x}",
        name,
        hasher.finish(),
        span = Span::call_site()
    );
    let exported = (vis.to_string() == "pub").then(|| quote!(#[macro_export]));
    let conditions: Vec<_> = attrs.iter().filter(|attr| attr.name == "cfg").collect();
    let alias = tokens::ours(name);
    Some(quote! {
        #(#conditions)*
        #[doc(hidden)]
        #exported
        macro_rules! #hidden {
            ({ $($__callback:tt)* } { $($__settings:tt)* } $__path:tt { $($__input:tt)* }) => {
                $($__callback)*! { $($__settings)* { @used $__path #name { #machines } $($__input)* } }
            };
        }
        #(#conditions)*
        #[doc(hidden)]
        #vis use #hidden as #alias;
    })
}

/// `stream` with `$crate::` in place of each `crate::`.
fn with_own_crate(stream: TokenStream) -> TokenStream {
    let found: Vec<TokenTree> = stream.into_iter().collect();
    let mut output = TokenStream::new();
    for (at, token) in found.iter().enumerate() {
        match token {
            TokenTree::Group(group) => output.extend(tokens::one(tokens::regroup(
                group,
                with_own_crate(group.stream()),
            ))),
            TokenTree::Ident(word)
                if word == "crate" && tokens::is_pair(&found, at + 1, ':', ':') =>
            {
                let mut dollar = Punct::new('$', Spacing::Alone);
                dollar.set_span(word.span());
                output.extend([TokenTree::from(dollar), Ident::clone(word).into()]);
            }
            _ => output.extend([token.clone()]),
        }
    }
    output
}
