//! Declarations of one kind by name, and the mistakes that any kind can have.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostics, Level, nearest};
use crate::model::Lint;
use crate::names::Name;
use crate::syntax::{HOST, UseId};

/// Declarations of one kind, in written order.
pub(super) struct Table<T> {
    /// What messages call one of them.
    pub kind: &'static str,
    pub entries: Vec<Entry<T>>,
    /// The use whose declarations are meant, and the machine whose block a file can also draw on.
    pub searched: [UseId; 2],
    places: HashMap<(UseId, String), usize>,
}

pub(super) struct Entry<T> {
    pub name: Name,
    pub value: T,
    pub used: bool,
    /// What [`Table::searched`] is where it is written.
    pub searched: [UseId; 2],
}

impl<T> Table<T> {
    pub fn new(kind: &'static str) -> Self {
        Self {
            kind,
            entries: Vec::new(),
            searched: [HOST; 2],
            places: HashMap::new(),
        }
    }

    /// Adds a declaration, unless its name is taken.
    pub fn declare(&mut self, name: &Name, value: T, diags: &mut Diagnostics) -> bool {
        let key = (self.searched[0], name.rust.clone());
        if let Some(&first) = self.places.get(&key) {
            duplicate(diags, self.kind, &self.entries[first].name, name);
            return false;
        }
        self.places.insert(key, self.entries.len());
        self.entries.push(Entry {
            name: name.clone(),
            value,
            used: false,
            searched: self.searched,
        });
        true
    }

    /// The index of `name`. A file's spelling finds a block's name in any case, as `[Low HP]`
    /// and `lowHp` both find `low_hp`.
    pub fn position(&self, name: &Name) -> Option<usize> {
        self.position_from(self.searched, name)
    }

    /// The same where other uses are `searched`.
    pub fn position_from(&self, [own, block]: [UseId; 2], name: &Name) -> Option<usize> {
        let find = |id: UseId| {
            let spelled = || {
                self.places
                    .get(&(id, name.text.clone()))
                    .filter(|_| name.loc.in_file())
            };
            self.places
                .get(&(id, name.rust.clone()))
                .or_else(spelled)
                .copied()
        };
        if self.entries.is_empty() {
            return None;
        }
        find(own).or_else(|| find(block).filter(|&at| !self.entries[at].name.loc.in_file()))
    }

    /// The index of `name`, which now counts as used.
    pub fn find(&mut self, name: &Name) -> Option<usize> {
        let at = self.position(name)?;
        self.entries[at].used = true;
        Some(at)
    }

    /// The Rust name of each declaration.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let own = self
            .entries
            .iter()
            .filter(|entry| entry.searched == self.searched);
        own.map(|entry| entry.name.rust.as_str())
    }

    /// Reports that there is no `name`, with the nearest one or else `otherwise` as the fix.
    pub fn unknown(&mut self, name: &Name, otherwise: String, diags: &mut Diagnostics) {
        let mut fix = otherwise;
        if diags.suggests()
            && let Some(meant) = nearest(&name.rust, self.names())
        {
            let at = self.places[&(self.searched[0], meant.to_owned())];
            // The one that was meant is not also reported as unused.
            self.entries[at].used = true;
            fix = format!("did you mean `{}`?", self.entries[at].name);
        }
        let message = format!("unknown {} `{name}`", self.kind);
        diags.error(&name.loc, message).help(fix);
    }

    /// Reports the declarations of the machine itself that nothing uses.
    pub fn report_unused(&self, level: Level, diags: &mut Diagnostics) {
        for Entry { name, .. } in self
            .entries
            .iter()
            .filter(|entry| !entry.used && entry.searched[0] == HOST)
        {
            let message = format!("nothing uses the {} `{name}`", self.kind);
            let allow = Lint::Unused.how_to_allow(name.loc.in_file(), "the machine");
            let fix = format!("remove it, or {allow}");
            diags.report(level, &name.loc, message).help(fix);
        }
    }

    /// Reports declarations that each use the next, the last using the first.
    pub fn report_cycle(&mut self, cycle: &[usize], diags: &mut Diagnostics) {
        cycle.iter().for_each(|&at| self.entries[at].used = true);
        let name = |at: usize| &self.entries[at].name;
        let first = name(cycle[0]);
        let way = cycle.iter().take(8).chain(&cycle[..1]);
        let way: Vec<String> = way.map(|&at| format!("`{}`", name(at))).collect();
        let message = format!("the {} `{first}` is defined by itself", self.kind);
        let error = diags.error(&first.loc, message);
        error.help(format!("break the cycle: {}", way.join(" uses ")));
        if let [_, .., last] = *cycle {
            let last = name(last);
            error.related(&last.loc, format!("`{last}` closes the cycle"));
        }
    }
}

/// Reports a second `kind` named like `first`, with both places.
pub(super) fn duplicate(diags: &mut Diagnostics, kind: &str, first: &Name, second: &Name) {
    let rust = &second.rust;
    let message = if first.text == second.text {
        format!("the {kind} `{second}` is declared twice")
    } else {
        format!("the {kind}s `{first}` and `{second}` are both `{rust}` in Rust")
    };
    diags
        .error(&second.loc, message)
        .related(&first.loc, format!("`{first}` is first declared here"))
        .help("rename or remove one of them");
}
