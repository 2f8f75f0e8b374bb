//! Gives each of a file's spellings a Rust name of its own.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{Enum, Variant};

/// The Rust name of each spelling of one kind of thing.
pub struct Names {
    /// Each spelling once, at its first place, in written order.
    written: Vec<Name>,
    rust: BTreeMap<String, String>,
}

impl Names {
    /// Makes the Rust names in `written` differ. A spelling that the block has `declared` is its
    /// own name. Where several give one name, the plainest keeps it and the others are numbered,
    /// so that moving things about in the file renames nothing.
    pub fn new(mut written: Vec<Name>, declared: &HashSet<&str>, reserved: &[&str]) -> Self {
        let mut seen = HashSet::new();
        written.retain(|name| seen.insert(name.text.clone()));
        for name in &mut written {
            if declared.contains(name.text.as_str()) {
                name.rust.clone_from(&name.text);
            }
        }
        let mut clashing: Vec<&mut Name> = written.iter_mut().collect();
        clashing.sort_by_cached_key(|name| {
            let symbols = name.text.chars().filter(|c| !c.is_alphanumeric()).count();
            (name.text != name.rust, symbols, name.text.clone())
        });
        let mut taken: HashSet<String> = reserved.iter().map(|&name| name.to_owned()).collect();
        clashing.retain(|name| !taken.insert(name.rust.clone()));
        let mut counts: HashMap<String, usize> = HashMap::new();
        for name in clashing {
            let stem = name.rust.clone();
            let apart = stem.starts_with(char::is_lowercase) || stem.ends_with(char::is_numeric);
            let gap = if apart { "_" } else { "" };
            let count = counts.entry(stem.clone()).or_insert(1);
            while !taken.insert(name.rust.clone()) {
                *count += 1;
                name.rust = format!("{stem}{gap}{count}");
            }
        }
        let pair = |name: &Name| (name.text.clone(), name.rust.clone());
        let rust = written.iter().map(pair).collect();
        Self { written, rust }
    }

    /// The name of a spelling that was given to [`Self::new`].
    pub fn get(&self, text: &str, loc: &Loc) -> Name {
        name(text, self.rust[text].clone(), loc)
    }

    /// The spellings that start with `prefix`.
    pub fn starting_with<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let from = self.rust.range(prefix.to_owned()..);
        from.map(|(text, _)| text.as_str())
            .take_while(move |text| text.starts_with(prefix))
    }

    /// An enum with a variant for each spelling, in written order.
    pub fn to_enum(&self, loc: &Loc) -> Enum {
        Enum {
            variants: self.written.iter().cloned().map(Variant::unit).collect(),
            ..Enum::new(loc.clone())
        }
    }
}

/// A spelling with the Rust name that is proposed for it.
pub fn name(text: &str, rust: String, loc: &Loc) -> Name {
    Name {
        text: text.to_owned(),
        rust,
        loc: loc.clone(),
    }
}

/// The names of the variants that the block declares.
pub fn variants(declared: Option<&Enum>) -> HashSet<&str> {
    let variants = declared.iter().flat_map(|declared| &declared.variants);
    variants.map(|variant| variant.name.rust.as_str()).collect()
}
