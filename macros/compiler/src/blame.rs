//! Reports a mistake inside a used machine once, however often the machine is used.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::{TokenStream, TokenTree};

use crate::diagnostic::{Diagnostic, Diagnostics, Level};
use crate::expand::{self, FindFolders, Library, Sources, UsedSource};
use crate::front::block;
use crate::model::{HOST, Model, UseId};
use crate::plan::Plan;
use crate::source::Loc;
use crate::syntax::Header;
use crate::{check, resolve};

/// The diagnostics of the machines of one call of the macro.
#[derive(Default)]
pub struct Blame {
    found: Vec<Diagnostic>,
    /// The place and the message of each that is inside a use.
    seen: HashSet<(String, String)>,
    /// For the place of each error that a used machine has by itself: a note about its first use.
    notes: HashMap<String, (Loc, String)>,
}

impl Blame {
    /// Adds what was found in one machine.
    pub fn add(
        &mut self,
        diags: &Diagnostics,
        model: &Model,
        sources: &Sources<'_>,
        folders: Option<FindFolders<'_>>,
    ) {
        let mut machines: HashMap<*const Header, UsedPlaces> = HashMap::new();
        for diagnostic in diags.iter() {
            let Some(key) = diagnostic.loc.key().filter(|_| !sources.uses.is_empty()) else {
                self.found.push(diagnostic.clone());
                continue;
            };
            let mut holds = |source: &UsedSource<'_>| match (&diagnostic.loc, source.machine) {
                (Loc::File(file, _), _) => {
                    source.file.as_ref().is_some_and(|it| Rc::ptr_eq(it, file))
                }
                (_, Some((header, _))) => machines
                    .entry(header)
                    .or_insert_with(|| UsedPlaces::new(header))
                    .tokens
                    .contains(&key),
                _ => false,
            };
            let likely = diagnostic.caused_by.checked_sub(1).into_iter();
            let Some(at) = likely
                .chain(0..sources.uses.len())
                .find(|&at| holds(&sources.uses[at]))
            else {
                self.found.push(diagnostic.clone());
                continue;
            };
            let notes = uses_around(model, UseId(at + 1));
            let is_own = sources.uses[at].machine.is_some_and(|(header, library)| {
                let places = machines
                    .entry(header)
                    .or_insert_with(|| UsedPlaces::new(header));
                let alone = places
                    .alone
                    .get_or_insert_with(|| found_alone(header, library, folders));
                alone.contains(&key)
            });
            if is_own {
                if let Some(note) = notes
                    .into_iter()
                    .next()
                    .filter(|_| diagnostic.level == Level::Error)
                {
                    self.notes.entry(key).or_insert(note);
                }
            } else if self.seen.insert((key, diagnostic.message.clone())) {
                let mut diagnostic = diagnostic.clone();
                diagnostic.related.extend(notes);
                self.found.push(diagnostic);
            }
        }
    }

    /// Adds them all to `diags`.
    pub fn finish(self, diags: &mut Diagnostics) {
        for mut diagnostic in self.found {
            let key = diagnostic.loc.key().filter(|_| !self.notes.is_empty());
            diagnostic
                .related
                .extend(key.and_then(|key| self.notes.get(&key)).cloned());
            diags.push(diagnostic);
        }
    }
}

/// A note for the use `id`, and one for each use around it.
fn uses_around(model: &Model, id: UseId) -> Vec<(Loc, String)> {
    let note = |id: UseId| {
        let used = &model[id];
        (
            used.loc.clone(),
            format!("`{}` uses `{}` here", model.describe(used.state), used.name),
        )
    };
    model
        .uses_around(id)
        .filter(|&it| it != HOST)
        .map(note)
        .collect()
}

/// The places in a used machine.
struct UsedPlaces {
    tokens: HashSet<String>,
    /// Those where it has a mistake by itself, once that has been worked out.
    alone: Option<HashSet<String>>,
}

impl UsedPlaces {
    fn new(header: &Header) -> Self {
        let mut tokens = HashSet::new();
        add_places(header.source.clone(), &mut tokens);
        Self {
            tokens,
            alone: None,
        }
    }
}

fn add_places(stream: TokenStream, places: &mut HashSet<String>) {
    for token in stream {
        places.extend(Loc::from(token.span()).key());
        if let TokenTree::Group(group) = token {
            places.extend(
                [group.span_open(), group.span_close()]
                    .into_iter()
                    .filter_map(|it| Loc::from(it).key()),
            );
            add_places(group.stream(), places);
        }
    }
}

/// The places that are reported where a machine is compiled by itself.
fn found_alone(
    header: &Header,
    library: &Library,
    folders: Option<FindFolders<'_>>,
) -> HashSet<String> {
    let mut diags = Diagnostics::default();
    for mut machine in block::parse(header.source.clone(), &mut diags) {
        expand::expand(&mut machine, library, folders, &mut diags);
        let model = resolve::resolve(machine, &mut diags);
        check::run(&Plan::new(&model), &mut diags);
    }
    diags.iter().filter_map(|it| it.loc.key()).collect()
}
