//! Finds the state that a path names.

use super::Resolver;
use crate::diagnostic::nearest;
use crate::model::{ROOT, StateId};
use crate::names::{self, Name};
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
        if segments.len() > 1
            && segments[0].rust == format!("{}State", names::unraw(&model.header.name))
        {
            segments = &segments[1..];
        }
        let Some(last) = segments.last() else {
            return Some(ROOT);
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
        found.retain(|&(holder, _)| !path.absolute || holder == ROOT);
        let around = found
            .iter()
            .filter(|&&(holder, _)| model.contains(holder, from));
        match (around.max(), &found[..]) {
            (Some(&(_, id)), _) | (None, &[(_, id)]) => Some(id),
            (None, []) => {
                // A state that shares its name also goes by its variant, as in `CleanIdle`.
                let is_new = segments.len() == 1 && !self.states.contains_key(&last.rust);
                if is_new
                    && self.diags.suggests()
                    && let Some(id) = model.state_ids().find(|&id| model[id].variant == last.rust)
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

    /// The state that `path` names in `elapsed!`, which gets a timer.
    pub(super) fn timed_state(&mut self, path: &Path, from: StateId) -> Option<StateId> {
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
        self.model.states[state.0].is_timed = true;
        Some(state)
    }

    fn unknown_state(&mut self, path: &Path, segments: &[Name], last: &Name) {
        let model = &self.model;
        // If a file could not be read, the state is probably in it.
        if model.partial && model.include.is_some() {
            return;
        }
        let is_unknown = |name: &&Name| !self.states.contains_key(&name.rust);
        let Some(name) = segments.iter().find(is_unknown) else {
            let meant = self.states[&last.rust][0];
            let written: Vec<&str> = segments.iter().map(|name| name.text.as_str()).collect();
            self.diags
                .error(&path.loc, format!("unknown state `{}`", written.join(".")))
                .help(format!("did you mean `{}`?", model.path(meant)));
            return self.model.assumed_reachable.push(meant);
        };
        let known = model.states[1..].iter().map(|one| one.name.rust.as_str());
        let near = self.diags.suggests().then(|| nearest(&name.rust, known));
        let meant = near.flatten().map(|near| self.states[near][0]);
        let fix = match (meant, nearest(&name.text, ["stay", "previous"])) {
            (Some(meant), _) => format!("did you mean `{}`?", model[meant].name),
            _ if name.loc.in_file() => "add it to \"states\"".to_owned(),
            (None, Some(keyword)) => format!("did you mean `{keyword}`?"),
            (None, None) => format!("declare it: `state {name} {{}}`"),
        };
        let message = format!("unknown state `{name}`");
        self.diags.error(&name.loc, message).help(fix);
        self.model.assumed_reachable.extend(meant);
    }
}
