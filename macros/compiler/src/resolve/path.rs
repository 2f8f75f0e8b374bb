//! Finds the state that a path names.

use super::Resolver;
use crate::diagnostic::nearest;
use crate::model::{ROOT, StateId, Timer};
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::Path;

impl Resolver<'_> {
    /// The states that `paths` name, less the unknown ones.
    pub(super) fn states(&mut self, paths: &[Path], from: StateId) -> Vec<StateId> {
        paths
            .iter()
            .filter_map(|path| self.state(path, from))
            .collect()
    }

    /// The state that `path` names when it is written in `from`.
    pub(super) fn state(&mut self, path: &Path, from: StateId) -> Option<StateId> {
        let model = &self.model;
        let mut segments = &path.segments[..];
        if segments.len() > 1 && segments[0].rust == format!("{}State", self.block().name) {
            segments = &segments[1..];
        }
        let root = self.root();
        if let [first, rest @ ..] = segments
            && first.rust == "Root"
            && root != ROOT
        {
            return self.state(
                &Path {
                    segments: rest.to_vec(),
                    absolute: true,
                    loc: path.loc.clone(),
                },
                from,
            );
        }
        let Some(last) = segments.last() else {
            return Some(root);
        };
        // Each state that the path could mean, after the state that its first name is a child of.
        let with_holder = |&id: &StateId| {
            let mut above = Some(id);
            for name in segments.iter().rev() {
                above = model[above.filter(|&state| model[state].name.rust == name.rust)?].parent;
            }
            Some((above.unwrap_or(ROOT), id))
        };
        let namesakes = self.states.get(&last.rust).into_iter().flatten();
        let mut found: Vec<(StateId, StateId)> = namesakes.filter_map(with_holder).collect();
        found.retain(|&(holder, _)| {
            model.contains(root, holder) && (!path.absolute || holder == root)
        });
        let around = found
            .iter()
            .filter(|&&(holder, _)| model.contains(holder, from))
            .max()
            .copied();
        // The states of a used machine take no name away from those written here.
        let is_own = |&(holder, id): &(StateId, StateId)| {
            model[model.child_toward(holder, id)].written_in == self.written_in
        };
        if found.iter().any(is_own) {
            found.retain(is_own);
        }
        match (around, &found[..]) {
            (Some((_, id)), _) | (None, &[(_, id)]) => Some(id),
            (None, []) => {
                // A state that shares its name also goes by its variant, as in `CleanIdle`.
                let is_new = segments.len() == 1 && self.state_named(&last.rust).is_none();
                let prefix = if root == ROOT {
                    String::new()
                } else {
                    model[root].variant.to_string()
                };
                if is_new
                    && self.diags.suggests()
                    && let Some(id) = model
                        .subtree(root)
                        .find(|&id| model[id].variant == format!("{prefix}{}", last.rust))
                {
                    return Some(id);
                }
                self.unknown_state(path, segments, last);
                None
            }
            (None, _) => {
                let message = format!("`{last}` could be any of {} states", found.len());
                let error = self.diags.error(&path.loc, message);
                let mut paths = Vec::new();
                for &(_, id) in found.iter().take(4) {
                    let path = format!("`{}`", model.path(id));
                    error.related(&model[id].name.loc, format!("{path} is here"));
                    paths.push(path);
                }
                error.help(format!("write its path: {}", paths.join(" or ")));
                let candidates = found.iter().map(|&(_, id)| id);
                self.model.assumed_reachable.extend(candidates);
                None
            }
        }
    }

    /// The first state with this Rust name, of those that can be named here.
    fn state_named(&self, name: &str) -> Option<StateId> {
        let root = self.root();
        self.states
            .get(name)?
            .iter()
            .copied()
            .find(|&it| root == ROOT || self.model.is_below(it, root))
    }

    /// The sibling after `source`, for a `next` at `loc`.
    pub(super) fn next_sibling(&mut self, source: StateId, loc: &Loc) -> Option<StateId> {
        let model = &self.model;
        let name = model.describe(source);
        let (message, fix) = match model[source].parent.filter(|_| source != self.root()) {
            None => (
                "the root has no siblings, so nothing is `next`".to_owned(),
                "name the target, or write this in a state",
            ),
            Some(parent) if model.is_parallel(parent) => (
                format!(
                    "`{name}` is a region, so its siblings are active with it and none is `next`"
                ),
                "name the target, or write this in a state of the region",
            ),
            Some(parent) if model[source].end == model[parent].end => (
                format!("`{name}` is the last of its siblings, so nothing is `next`"),
                "name the target, or add a state after this one",
            ),
            Some(_) => return Some(StateId(model[source].end)),
        };
        self.diags.refuse(loc, message, fix)
    }

    /// The timer of the state that `path` names in `elapsed!`.
    pub(super) fn timer(&mut self, path: &Path, from: StateId) -> Option<Timer> {
        let state = self.state(path, from)?;
        if !self.model.contains(state, from) {
            let [name, here] = [state, from].map(|it| self.model.describe(it));
            self.diags
                .error(
                    &path.loc,
                    format!("`{name}` may not be active here, so it has no elapsed time"),
                )
                .help(format!("name `{here}`, or a state around it"));
            return None;
        }
        let in_ticks = self.model[self.written_in].counts_ticks;
        self.model.states[state.0].is_timed |= !in_ticks;
        self.model.states[state.0].is_timed_in_ticks |= in_ticks;
        Some(Timer { state, in_ticks })
    }

    fn unknown_state(&mut self, path: &Path, segments: &[Name], last: &Name) {
        let model = &self.model;
        // If a file could not be read, the state is probably in it.
        if model.partial && (model.include.is_some() || self.lacks_a_use) {
            return;
        }
        let is_unknown = |name: &&Name| self.state_named(&name.rust).is_none();
        let Some(name) = segments.iter().find(is_unknown) else {
            let meant = self.state_named(&last.rust).unwrap_or(ROOT);
            let written: Vec<&str> = segments.iter().map(|name| name.text.as_str()).collect();
            self.diags
                .error(&path.loc, format!("unknown state `{}`", written.join(".")))
                .help(format!("did you mean `{}`?", model.path(meant)));
            return self.model.assumed_reachable.push(meant);
        };
        let known = model
            .subtree(self.root())
            .skip(1)
            .map(|one| model[one].name.rust.as_str());
        let near = self.diags.suggests().then(|| nearest(&name.rust, known));
        let meant = near.flatten().and_then(|near| self.state_named(near));
        let fix = match (meant, nearest(&name.text, ["stay", "previous", "next", "pop"])) {
            (Some(meant), _) => format!("did you mean `{}`?", model[meant].name),
            _ if name.loc.in_file() => "add it to \"states\"".to_owned(),
            (None, Some(keyword)) => format!("did you mean `{keyword}`?"),
            (None, None) if self.states.contains_key(&name.rust) => "a used machine does not see the states of its host: end in a `final` state, and give the host an `on done`".to_owned(),
(None, None) => format!("declare it: `state {name} {{}}`"),
        };
        let message = format!("unknown state `{name}`");
        self.diags.error(&name.loc, message).help(fix);
        self.model.assumed_reachable.extend(meant);
    }
}
