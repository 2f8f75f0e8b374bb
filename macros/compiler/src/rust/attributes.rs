//! Sorts the user's attributes among the generated items.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use crate::model::{Attribute, Model, StateId};
use crate::source::Loc;
use crate::tokens;

/// Derives that the machine can only have if its storage has them too.
const STRUCTURAL: [&str; 6] = ["Debug", "Clone", "Copy", "PartialEq", "Eq", "Hash"];

/// One trait in a `derive`. As tokens, it is an attribute that derives just that trait.
pub struct Derive {
    /// The last name of its path.
    pub name: String,
    pub path: TokenStream,
    /// The predicate of the `cfg_attr` around it.
    pub condition: Option<TokenStream>,
    pub loc: Loc,
}

impl ToTokens for Derive {
    fn to_tokens(&self, output: &mut TokenStream) {
        let path = &self.path;
        output.extend(match &self.condition {
            Some(condition) => quote!(#[cfg_attr(#condition, derive(#path))]),
            None => quote!(#[derive(#path)]),
        });
    }
}

/// The machine's attributes, by where they go.
#[derive(Default)]
pub struct Attributes {
    /// On the machine's struct.
    pub machine: TokenStream,
    /// On the inner types.
    pub storage: TokenStream,
    /// On `NameState`.
    pub states: Vec<Attribute>,
    /// On `NameLive`.
    pub live: Vec<Attribute>,
    /// `#[cfg]`, on every item.
    pub conditions: TokenStream,
    /// `#[allow]` and the other lint levels, on the code.
    pub lints: TokenStream,
    /// `Serialize` and `Deserialize`, which are implemented by path and not derived.
    pub serde: Vec<Derive>,
    /// The derive of `Debug`, which views share.
    pub debug: Option<TokenStream>,
    /// That derive, if it is the standard one. The machine's own `Debug` is then printed, to hide its storage.
    pub standard_debug: Option<Derive>,
    /// Whether a derive of `Format` is taken for defmt's, which the storage then needs too.
    has_defmt: bool,
}

impl Attributes {
    /// Sorts the attributes of a machine.
    pub fn new(model: &Model, has_defmt: bool) -> Self {
        let attrs = &model.header.attrs;
        // Only another crate's derive of that name takes such an attribute.
        let mut of_fields = model
            .fields
            .iter()
            .flat_map(|field| &field.attrs)
            .chain(attrs);
        let is_standard = of_fields.all(|attr| attr.name != "debug");
        let mut sorted = Self {
            has_defmt,
            ..Self::default()
        };
        let mut shared = Vec::new();
        let mut storage = Vec::new();
        for attr in &without_serde(attrs) {
            if attr.is_lint() {
                attr.to_tokens(&mut sorted.lints);
            }
            match attr.name.as_str() {
                "cfg" => attr.to_tokens(&mut sorted.conditions),
                "states" => sorted.states.extend(attr.arguments()),
                "live" => sorted.live.extend(attr.arguments()),
                "storage" => storage.extend(attr.arguments()),
                "expect" | "any_order" | "each_step" | "reusable" => {}
                _ => {
                    for derive in derives(attr) {
                        sorted.add_derive(derive, is_standard, &mut shared);
                    }
                    without(attr, "derive").to_tokens(&mut sorted.machine);
                }
            }
        }
        sorted.storage.extend(except_derives(&shared, &storage));
        sorted
    }

    /// Places one of the machine's derives. If the storage gets it too, its name joins `shared`.
    fn add_derive(&mut self, derive: Derive, is_standard: bool, shared: &mut Vec<&str>) {
        match derive.name.as_str() {
            "Serialize" | "Deserialize" => return self.serde.push(derive),
            // The machine has it anyway wherever `new` takes nothing.
            "Default" => return,
            "Debug" if self.debug.is_none() => self.debug = Some(derive.to_token_stream()),
            _ => {}
        }
        let mut structural = STRUCTURAL
            .into_iter()
            .chain(self.has_defmt.then_some("Format"));
        if let Some(name) = structural.find(|name| *name == derive.name) {
            derive.to_tokens(&mut self.storage);
            shared.push(name);
        }
        let path = tokens::text(&derive.path);
        match is_standard
            && (path == "Debug" || path.ends_with("fmt::Debug"))
            && self.standard_debug.is_none()
        {
            true => self.standard_debug = Some(derive),
            false => derive.to_tokens(&mut self.machine),
        }
    }
}

/// The traits that `derive(..)` or `cfg_attr(.., derive(..))` names.
fn derives(attr: &Attribute) -> Vec<Derive> {
    let mut condition = None;
    let mut lists = vec![attr.clone()];
    if attr.name == "cfg_attr" {
        let mut arguments = attr.arguments().into_iter();
        condition = arguments.next().map(|predicate| predicate.meta);
        lists = arguments.collect();
    }
    let derive = |written: Attribute| {
        let path = tokens::parse(&written.meta, syn::Path::parse_mod_style);
        let name = path.and_then(|path| Some(path.segments.last()?.ident.to_string()));
        Derive {
            name: name.unwrap_or_default(),
            path: written.meta,
            condition: condition.clone(),
            loc: written.loc,
        }
    };
    lists.retain(|list| list.name == "derive");
    lists
        .iter()
        .flat_map(Attribute::arguments)
        .map(derive)
        .collect()
}

/// What is left of `attr` without the attributes called `name`, in a `cfg_attr` too.
fn without(attr: &Attribute, name: &str) -> Option<Attribute> {
    if attr.name != "cfg_attr" {
        return (attr.name != name).then(|| attr.clone());
    }
    let mut arguments = attr.arguments().into_iter();
    let condition = arguments.next()?.meta;
    let kept = arguments.filter(|inner| inner.name != name);
    let kept: Vec<TokenStream> = kept.map(|inner| inner.meta).collect();
    (!kept.is_empty()).then(|| Attribute {
        meta: quote!(cfg_attr(#condition, #(#kept),*)),
        ..attr.clone()
    })
}

/// The attributes less `serde(..)`, which snapshots read and which no derive is there to take.
pub fn without_serde(attrs: &[Attribute]) -> Vec<Attribute> {
    attrs
        .iter()
        .filter_map(|attr| without(attr, "serde"))
        .collect()
}

/// The attributes as they were written.
pub fn print<'a>(attrs: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let attrs = attrs.into_iter();
    quote!(#(#attrs)*)
}

/// The lint attributes of `state` and of the states around it.
pub fn lints_around(model: &Model, state: StateId) -> TokenStream {
    let attrs = model
        .downwards(state)
        .into_iter()
        .flat_map(|it| &model[it].attrs);
    print(attrs.filter(|attr| attr.is_lint()))
}

/// An empty doc comment, unless `attrs` has one. `missing_docs` is reported even inside a macro.
pub fn documented(model: &Model, attrs: &[Attribute]) -> Option<TokenStream> {
    let is_needed = !model.header.vis.is_empty() && attrs.iter().all(|attr| attr.name != "doc");
    is_needed.then(|| quote!(#[doc = ""]))
}

/// The one allowance, for a machine whose methods may have more than seven arguments. They have up
/// to five of their own, and clippy counts them in a macro too.
pub fn many_arguments(model: &Model) -> Option<TokenStream> {
    let is_needed = model.header.params.len() > 2
        || model[crate::model::ROOT].fields.len() > 7
        || model.is_open();
    is_needed.then(|| quote!(#[allow(clippy::too_many_arguments)]))
}

/// The attributes, less any derives of the traits in `given`.
fn except_derives(given: &[&str], attrs: &[Attribute]) -> TokenStream {
    let print = |attr: &Attribute| {
        let mut derives = derives(attr);
        derives.retain(|derive| !given.contains(&derive.name.as_str()));
        let rest = without(attr, "derive");
        quote!(#(#derives)* #rest)
    };
    attrs.iter().map(print).collect()
}

/// The attributes after derives of `given`, which the user may name again.
pub fn with_derives(given: &[&str], attrs: &[Attribute]) -> TokenStream {
    let paths = given.iter().map(|name| {
        let module = match *name {
            "Debug" => quote!(fmt),
            "Clone" => quote!(clone),
            "Copy" => quote!(marker),
            "Hash" => quote!(hash),
            _ => quote!(cmp),
        };
        let name = format_ident!("{name}");
        quote!(::core::#module::#name)
    });
    let others = except_derives(given, attrs);
    quote!(#[derive(#(#paths),*)] #others)
}
