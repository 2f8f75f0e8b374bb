//! Finds states: the relatives of one, and the one that a target names.

use super::{Chart, Text};
use crate::diagnostic::Diagnostics;

impl Chart<'_> {
    /// `state`, then its parent, and so on up to the root.
    pub fn upwards(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// Whether `inner` is a descendant of `outer`.
    pub fn is_below(&self, inner: usize, outer: usize) -> bool {
        self.upwards(inner).skip(1).any(|above| above == outer)
    }

    /// Whether `inner` is `outer` or a descendant of it.
    pub fn is_within(&self, inner: usize, outer: usize) -> bool {
        self.upwards(inner).any(|above| above == outer)
    }

    /// The children of `state` that are not history states.
    pub fn substates(&self, state: usize) -> impl Iterator<Item = usize> {
        let children = self.states[state].children.iter().copied();
        children.filter(|&child| !self.states[child].is_history())
    }

    /// The state that a transition of `source` names: `#id`, `.child` or `sibling`.
    pub fn target(&self, source: usize, target: &Text, diags: &mut Diagnostics) -> Option<usize> {
        match target.text.strip_prefix('.') {
            Some(path) => self.find(source, &Text::new(path, &target.loc), diags),
            // XState 4 lets the root name its children without the dot.
            None => self.find(self.states[source].parent.unwrap_or(0), target, diags),
        }
    }

    /// The state that `#id` names, or a path from a child of `start`.
    pub fn find(&self, start: usize, path: &Text, diags: &mut Diagnostics) -> Option<usize> {
        let found = self.try_find(start, &path.text);
        if found.is_none() {
            self.report_unknown(start, path, diags);
        }
        found
    }

    fn try_find(&self, start: usize, path: &str) -> Option<usize> {
        match path.strip_prefix('#') {
            Some(path) => {
                let (state, rest) = first_step(path, |id| self.ids.get(&id).copied())?;
                self.descend(state, rest)
            }
            None => self.descend(start, path),
        }
    }

    fn descend(&self, mut state: usize, mut path: &str) -> Option<usize> {
        while !path.is_empty() {
            (state, path) = first_step(path, |key| self.keys.get(&(state, key)).copied())?;
        }
        Some(state)
    }

    fn report_unknown(&self, start: usize, path: &Text, diags: &mut Diagnostics) {
        // A search costs a pass over every state, which thousands of errors would make quadratic.
        let searched = if diags.errors() < 64 { usize::MAX } else { 0 };
        let written = path.text.as_str();
        let states = || self.states.iter().enumerate().take(searched);
        let known: Vec<String> = states()
            .flat_map(|(index, state)| {
                let relative = self.is_below(index, start).then(|| self.path(start, index));
                [format!("#{}", state.id)].into_iter().chain(relative)
            })
            .collect();
        let last = written.rsplit(['.', '#']).next().unwrap_or(written);
        let error = diags.error(&path.loc, format!("unknown state `{written}`"));
        match states().find(|(_, state)| state.key.text == last) {
            Some((_, state)) => error.help(format!("did you mean `#{}`?", state.id)),
            None => error.suggest(
                written,
                known.iter().map(String::as_str),
                "a target is a sibling, a `.child` or an `#id`; add the state or name another",
            ),
        };
    }

    /// The keys from below `start` down to `state`, joined by dots.
    pub(super) fn path(&self, start: usize, state: usize) -> String {
        let mut keys: Vec<&str> = (self.upwards(state))
            .take_while(|&above| above != start)
            .map(|above| self.states[above].key.text.as_str())
            .collect();
        keys.reverse();
        keys.join(".")
    }
}

/// Looks up the first name of `path`, and returns the rest too. A backslash escapes a dot. Where
/// no such name exists, a dot that should have been escaped is tried as part of the name.
fn first_step(path: &str, find: impl Fn(String) -> Option<usize>) -> Option<(usize, &str)> {
    let mut name = String::new();
    let mut dots = 0;
    let mut chars = path.chars();
    while let Some(c) = chars.next() {
        if c == '.' && dots < crate::limits::LEVELS {
            dots += 1;
            if let Some(found) = find(name.clone()) {
                return Some((found, chars.as_str()));
            }
        }
        name.extend(if c == '\\' { chars.next() } else { Some(c) });
    }
    Some((find(name)?, ""))
}
