//! The machines that a call of the macro can use, and how one gets from another call to this one.
//!
//! A macro cannot look a name up. So a `#[reusable]` machine comes with a `macro_rules!` of its own name,
//! which holds its tokens. The using call hands itself to that macro, and is called again with
//! `@used [PATH] Name { MACHINES }` before its own machines.

use proc_macro2::{Delimiter, Ident, Literal, TokenStream, TokenTree};
use quote::quote;

use super::FindFolders;
use crate::diagnostic::Diagnostics;
use crate::front::block;
use crate::limits::BLOCK_NESTING;
use crate::syntax::{Header, Include, Machine, Used, UsedMachine};
use crate::tokens;

/// The machines of one call of the macro, and those that it has fetched from others.
#[derive(Default)]
pub struct Library {
    own: Vec<Definition>,
    fetched: Vec<Fetched>,
}

struct Definition {
    header: Header,
    include: Option<Include>,
    uses: Vec<UsedMachine>,
}

/// A machine from another call, with all that it uses.
struct Fetched {
    path: TokenStream,
    name: Ident,
    library: Library,
}

impl Library {
    /// Reads the input of one call of the macro. It also gives the call's own machines.
    pub fn read(input: TokenStream, diags: &mut Diagnostics) -> (Self, Vec<Machine>) {
        Self::read_within(input, BLOCK_NESTING, diags)
    }

    fn read_within(
        input: TokenStream,
        room: usize,
        diags: &mut Diagnostics,
    ) -> (Self, Vec<Machine>) {
        let mut library = Self::default();
        let found: Vec<TokenTree> = input.into_iter().collect();
        let mut rest = &found[..];
        while let [
            at,
            word,
            TokenTree::Group(path),
            TokenTree::Ident(name),
            TokenTree::Group(inner),
            after @ ..,
        ] = rest
            && tokens::is_punct(Some(at), '@')
            && tokens::is_word(Some(word), "used")
            && room > 0
        {
            library.fetched.push(Fetched {
                path: path.stream(),
                name: name.clone(),
                library: Self::read_within(inner.stream(), room - 1, &mut Diagnostics::default()).0,
            });
            rest = after;
        }
        let mut machines = block::parse(tokens::stream(rest), diags);
        library.own = machines.iter().map(Definition::new).collect();
        for at in library.uses().filter_map(|used| library.own_at(&used.path)) {
            machines[at].header.is_used = true;
        }
        (library, machines)
    }

    /// The machine at `path`, and the library that it is in.
    pub fn find(&self, path: &TokenStream) -> Option<(&Header, &Self)> {
        if let Some(own) = self.own_at(path) {
            return Some((&self.own[own].header, self));
        }
        let Fetched { name, library, .. } = &self.fetched[self.fetched_at(path)?];
        let own = library.own_at(&tokens::one(name.clone()))?;
        Some((&library.own[own].header, library))
    }

    fn own_at(&self, path: &TokenStream) -> Option<usize> {
        let name = tokens::lone_name(path)?;
        let is_built = |header: &Header| {
            conditions(header).all(|it| !tokens::is_word(tokens::list(it).first(), "false"))
        };
        self.own
            .iter()
            .position(|it| it.header.name == name && is_built(&it.header))
    }

    fn fetched_at(&self, path: &TokenStream) -> Option<usize> {
        let path = tokens::text(path);
        self.fetched
            .iter()
            .position(|it| tokens::text(&it.path) == path)
    }

    /// The predicates of `#[cfg]` that decide which of several machines of one name is used.
    pub fn unanswered(&self) -> Vec<TokenStream> {
        let names = self.uses().filter_map(|used| tokens::lone_name(&used.path));
        let namesakes =
            names.map(|name| Vec::from_iter(self.own.iter().filter(|it| it.header.name == name)));
        let predicates = namesakes
            .filter(|it| it.len() > 1)
            .flatten()
            .flat_map(|it| conditions(&it.header));
        predicates
            .filter(|it| tokens::lone_name(it).is_none_or(|word| word != "true" && word != "false"))
            .collect()
    }

    fn uses(&self) -> impl Iterator<Item = &UsedMachine> {
        self.own.iter().flat_map(|it| &it.uses)
    }

    /// The uses of machines that are still to be fetched.
    pub fn missing(&self) -> impl Iterator<Item = &UsedMachine> {
        self.uses().filter(|used| {
            self.own_at(&used.path).is_none() && self.fetched_at(&used.path).is_none()
        })
    }

    /// How many have been.
    pub fn fetched(&self) -> usize {
        self.fetched.len()
    }

    /// Adds the machine that `used` names, from the input of another call.
    pub fn add(&mut self, used: &UsedMachine, library: Self) {
        let UsedMachine { path, name, .. } = used.clone();
        self.fetched.push(Fetched {
            path,
            name,
            library,
        });
    }

    /// The input for a library of the machine `name` and all that it uses. `folders` are those of this call.
    pub fn export(&self, name: &Ident, folders: Option<FindFolders<'_>>) -> TokenStream {
        let mut own = Vec::new();
        let mut fetched = Vec::new();
        let mut open = vec![tokens::one(name.clone())];
        while let Some(path) = open.pop() {
            match (self.own_at(&path), self.fetched_at(&path)) {
                (Some(at), _) if !own.contains(&at) => {
                    own.push(at);
                    open.extend(self.own[at].uses.iter().map(|used| used.path.clone()));
                }
                (None, Some(at)) if !fetched.contains(&at) => fetched.push(at),
                _ => {}
            }
        }
        let fetched = fetched.into_iter().map(|at| {
            let Fetched {
                path,
                name,
                library,
            } = &self.fetched[at];
            let inner = library.export(name, None);
            quote!(@used [#path] #name { #inner })
        });
        let own = own.into_iter().map(|at| self.own[at].portable(folders));
        quote!(#(#fetched)* #(#own)*)
    }
}

/// The predicate of each `#[cfg]` on a machine.
fn conditions(header: &Header) -> impl Iterator<Item = TokenStream> {
    let attrs = header.attrs.iter().filter(|attr| attr.name == "cfg");
    attrs
        .flat_map(|attr| attr.arguments())
        .map(|predicate| predicate.meta)
}

impl Definition {
    fn new(machine: &Machine) -> Self {
        let mut uses = Vec::new();
        machine.body.root.each(&mut |state| {
            if let Some(Used::Machine(used)) = &state.used {
                uses.push(used.clone());
            }
        });
        Self {
            header: machine.header.clone(),
            include: machine.body.include.clone(),
            uses,
        }
    }

    /// Its tokens, with the whole path of the file that it includes.
    fn portable(&self, folders: Option<FindFolders<'_>>) -> TokenStream {
        let mut source: Vec<TokenTree> = self.header.source.clone().into_iter().collect();
        if let Some((include, folders)) = self.include.as_ref().zip(folders)
            && let Some(path) = folders(include.loc.span())
                .candidates(&include.path)
                .iter()
                .find(|it| it.is_file())
            && let Ok(path) = std::path::absolute(path)
            && let Some(TokenTree::Group(body)) = source.last_mut()
            && body.delimiter() == Delimiter::Brace
        {
            let mut items = tokens::list(body.stream());
            let names_it = |pair: &[TokenTree]| {
                tokens::is_word(pair.first(), "include") && tokens::string_value(&pair[1]).is_some()
            };
            if let Some(at) = items.windows(2).position(names_it) {
                let mut literal = Literal::string(&path.to_string_lossy());
                literal.set_span(include.loc.span());
                items[at + 1] = literal.into();
            }
            *body = tokens::regroup(body, tokens::stream(&items));
        }
        tokens::stream(&source)
    }
}
