//! Gives each of a file's spellings a Rust name of its own.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{Enum, Variant};

/// The spellings of one kind of thing, each with the Rust name that it would like.
#[derive(Default)]
pub struct Wishes {
    wishes: BTreeMap<String, String>,
    /// Each spelling with its first place, in written order.
    written: Vec<(String, Loc)>,
}

impl Wishes {
    pub fn add(&mut self, text: &str, rust: String, loc: &Loc) {
        if !self.wishes.contains_key(text) {
            self.wishes.insert(text.to_owned(), rust);
            self.written.push((text.to_owned(), loc.clone()));
        }
    }

    /// Settles the names. A spelling that the block has `declared` is its own name. Of several
    /// that want one name, the plainest gets it and the others are numbered, so that moving things
    /// about in the file renames nothing.
    pub fn grant(self, declared: &HashSet<&str>, reserved: &[&str]) -> Names {
        let mut wishes: Vec<(String, String)> = self.wishes.into_iter().collect();
        for (text, rust) in &mut wishes {
            if declared.contains(text.as_str()) {
                rust.clone_from(text);
            }
        }
        wishes.sort_by_key(|(text, rust)| {
            let symbols = text.chars().filter(|c| !c.is_alphanumeric()).count();
            (text != rust, symbols)
        });
        let mut taken: HashSet<String> = reserved.iter().map(|&name| name.to_owned()).collect();
        let (mut granted, losers): (Vec<_>, Vec<_>) =
            (wishes.into_iter()).partition(|(_, rust)| taken.insert(rust.clone()));
        let mut counts: HashMap<String, usize> = HashMap::new();
        for (text, wish) in losers {
            let apart = wish.starts_with(char::is_lowercase) || wish.ends_with(char::is_numeric);
            let gap = if apart { "_" } else { "" };
            let count = counts.entry(wish.clone()).or_insert(1);
            let rust = loop {
                *count += 1;
                let rust = format!("{wish}{gap}{count}");
                if taken.insert(rust.clone()) {
                    break rust;
                }
            };
            granted.push((text, rust));
        }
        Names {
            rust: granted.into_iter().collect(),
            written: self.written,
        }
    }
}

/// The Rust name of each spelling.
pub struct Names {
    rust: BTreeMap<String, String>,
    written: Vec<(String, Loc)>,
}

impl Names {
    /// The name of a spelling that was wished for.
    pub fn get(&self, text: &str, loc: &Loc) -> Name {
        Name {
            text: text.to_owned(),
            rust: self.rust[text].clone(),
            loc: loc.clone(),
        }
    }

    /// The spellings that start with `prefix`.
    pub fn starting_with<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let from = self.rust.range(prefix.to_owned()..);
        from.map(|(text, _)| text.as_str())
            .take_while(move |text| text.starts_with(prefix))
    }

    /// An enum with a variant for each spelling, in written order.
    pub fn to_enum(&self, loc: &Loc) -> Enum {
        let mut made = Enum::new(loc.clone());
        made.variants = (self.written.iter())
            .map(|(text, loc)| Variant::unit(self.get(text, loc)))
            .collect();
        made
    }
}

/// The names of the variants that the block declares.
pub fn variants(declared: Option<&Enum>) -> HashSet<&str> {
    let variants = declared.iter().flat_map(|declared| &declared.variants);
    variants.map(|variant| variant.name.rust.as_str()).collect()
}
