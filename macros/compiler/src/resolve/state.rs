//! The tree of states, their names and their fields.

use std::collections::HashMap;

use super::code::Place;
use super::declaration::Table;
use super::{Resolver, Scope, duplicate};
use crate::diagnostic::{Diagnostics, nearest};
use crate::model::{Cond, Field, FieldId, Hook, Kind, LaneId, Lint, Moment, ROOT, State, StateId};
use crate::names::{self, Name};
use crate::{limits, syntax};

/// Replaces a graph that is too large or too deep with an empty one.
pub(super) fn enforce_limits(body: &mut syntax::Body, diags: &mut Diagnostics) {
    let mut open: Vec<(&syntax::State, usize)> = vec![(&body.root, 0)];
    let mut count = 0;
    while let Some((state, depth)) = open.pop() {
        let message = if depth > limits::LEVELS {
            format!("states nest more than {} levels deep here", limits::LEVELS)
        } else if count > limits::STATES {
            format!("a machine has at most {} states", limits::STATES)
        } else {
            count += 1;
            open.extend(state.children.iter().rev().map(|child| (child, depth + 1)));
            continue;
        };
        diags
            .error(&state.name.loc, message)
            .help("split it into several machines");
        body.root = syntax::State {
            fields: body.root.fields.clone(),
            ..syntax::State::new(body.root.name.clone())
        };
        body.subsets.clear();
        body.partial = true;
        return;
    }
}

impl<'a> Resolver<'a> {
    /// Gives each state its id, and returns them in that order.
    pub(super) fn declare_states(&mut self, root: &'a syntax::State) -> Vec<&'a syntax::State> {
        let mut written = Vec::new();
        self.declare_state(root, root.name.clone(), None, &mut written);
        if root.children.is_empty() && !self.model.partial && !self.model.dialect.lenient {
            self.diags
                .error(&root.name.loc, "this machine has no states")
                .help("add one: `state Idle {}`");
        }
        self.name_variants();
        written
    }

    fn declare_state(
        &mut self,
        state: &'a syntax::State,
        name: Name,
        parent: Option<StateId>,
        written: &mut Vec<&'a syntax::State>,
    ) {
        let id = StateId(written.len());
        written.push(state);
        let model = &mut self.model;
        let lane = match parent.filter(|&parent| !model.is_parallel(parent)) {
            Some(parent) => model[parent].lane,
            None => {
                model.lanes.push(id);
                LaneId(model.lanes.len() - 1)
            }
        };
        let kind = match (state.kind, state.children.first()) {
            (Kind::Final, Some(child)) => {
                self.diags
                    .error(
                        &child.name.loc,
                        format!("`{}` is final, so it cannot have children", name.text),
                    )
                    .related(&name.loc, "it is declared final here")
                    .help("move this state out, or make its parent an ordinary state");
                Kind::Plain
            }
            (Kind::Parallel, None) => Kind::Plain,
            (kind, _) => kind,
        };
        let mut allow = parent.map_or_else(Vec::new, |parent| model[parent].allow.clone());
        allow.extend(
            Lint::ALL
                .iter()
                .map(|&(_, lint)| lint)
                .filter(|lint| state.allow.contains(lint)),
        );
        self.states.entry(name.rust.clone()).or_default().push(id);
        model.states.push(State {
            variant: name.ident(),
            label: name.text.clone(),
            name,
            attrs: state.attrs.clone(),
            description: state.description.clone(),
            allow,
            kind,
            parent,
            children: Vec::new(),
            end: 0,
            depth: parent.map_or(0, |parent| model[parent].depth + 1),
            lane,
            initial: None,
            initial_history: None,
            done_event: None,
            alarms: Vec::new(),
            fields: Vec::new(),
            hooks: Vec::new(),
            transitions: 0..0,
            tags: Vec::new(),
            busy: None,
        });
        self.declare_fields(id, &state.fields);
        self.declare_tags(id, &state.tags);
        let mut siblings = Table::default();
        for child in &state.children {
            let child_id = StateId(written.len());
            self.model.states[id.0].children.push(child_id);
            let mut name = child.name.clone();
            let usable = self.is_usable(&name) && siblings.declare("state", &name, (), self.diags);
            if !usable {
                name.rust = format!("{}Again{}", name.rust, child_id.0);
                self.model.assumed_reachable.push(child_id);
            }
            self.declare_state(child, name, Some(id), written);
            if !usable {
                self.model.states[child_id.0].allow.push(Lint::DeadEnd);
            }
        }
        self.model.states[id.0].end = written.len();
        self.choose_initial(id, state);
    }

    fn is_usable(&mut self, name: &Name) -> bool {
        if name.rust == "Root" {
            self.diags
                .error(
                    &name.loc,
                    "the name `Root` is reserved for the machine itself",
                )
                .help("rename this state");
        } else if !name.loc.in_file() && !names::is_capitalised(&name.rust) {
            self.diags
                .error(&name.loc, "a state's name starts with a capital")
                .help(format!("write `{}`", names::pascal_case(&name.rust)));
        }
        name.rust != "Root"
    }

    fn choose_initial(&mut self, id: StateId, state: &syntax::State) {
        let children = self.model[id].children.clone();
        let mut marked = state
            .children
            .iter()
            .zip(&children)
            .filter_map(|(child, &id)| Some((child.initial.as_ref()?, id)));
        let first = marked.next();
        if self.model.is_parallel(id) {
            if let Some((loc, _)) = first {
                self.diags
                    .error(loc, "a region is not initial: all regions start together")
                    .help("remove `initial`");
            }
            return;
        }
        for (loc, other) in marked {
            let error = self.diags.error(
                loc,
                format!("`{}` has two initial children", self.model.describe(id)),
            );
            error.help("keep `initial` on one of them");
            if let Some((first, _)) = first {
                error.related(first, "the first is marked here");
            }
            self.model.assumed_reachable.push(other);
        }
        self.model.states[id.0].initial =
            first.map(|(_, child)| child).or(children.first().copied());
    }

    fn declare_fields(&mut self, state: StateId, fields: &[syntax::Field]) {
        if fields.is_empty() {
            return;
        }
        let above = self
            .model
            .visible_fields(state)
            .into_iter()
            .map(|field| self.model[field].name.clone());
        let mut taken: HashMap<String, Name> = self
            .parameter_names()
            .into_iter()
            .chain(above)
            .map(|name| (name.rust.clone(), name))
            .collect();
        for field in fields {
            let name = Name::of(&field.name);
            if let Some(first) = taken.get(&name.rust) {
                self.diags.error(&name.loc, format!("the name `{}` is already taken here", name.text))
                    .related(&first.loc, format!("`{}` is first declared here", first.text))
                    .help("hooks see parameters and the fields of every enclosing state by name: rename one of them");
                continue;
            }
            taken.insert(name.rust.clone(), name.clone());
            let default = field
                .default
                .as_ref()
                .map(|default| self.code(default, &Scope::of(state, false), Place::Default));
            self.model.states[state.0]
                .fields
                .push(FieldId(self.model.fields.len()));
            self.model.fields.push(Field {
                state,
                attrs: field.attrs.clone(),
                name,
                ty: field.ty.clone(),
                is_scalar: field.is_scalar,
                default,
            });
        }
    }

    /// States that share a name are told apart by their paths.
    fn name_variants(&mut self) {
        let mut taken: HashMap<String, StateId> = HashMap::new();
        let (unique, clashing): (Vec<StateId>, Vec<StateId>) =
            self.model.state_ids().partition(|&id| {
                self.states[&self.model[id].name.rust].len() == 1 || self.model[id].depth == 1
            });
        taken.extend(
            unique
                .into_iter()
                .map(|id| (self.model[id].name.rust.clone(), id)),
        );
        for id in clashing {
            let name = self.model[id].name.clone();
            let mut joined: String = self.model.downwards(id)[1..]
                .iter()
                .map(|&above| self.model[above].name.rust.as_str())
                .collect();
            if let Some(&other) = taken.get(&joined) {
                if !self.model.dialect.lenient {
                    let spelled = |id| Name {
                        text: self.model.path(id),
                        rust: joined.clone(),
                        loc: self.model[id].name.loc.clone(),
                    };
                    duplicate(self.diags, "state", &spelled(other), &spelled(id));
                }
                joined = format!("{joined}_{}", id.0);
            }
            taken.insert(joined.clone(), id);
            let label = if name.loc.in_file() {
                self.model.path(id)
            } else {
                joined.clone()
            };
            let state = &mut self.model.states[id.0];
            (state.variant, state.label) = (names::ident(&joined, name.loc.span()), label);
        }
    }

    /// Resolves everything in a state that can name another.
    pub(super) fn define_state(&mut self, id: StateId, state: &'a syntax::State) {
        for hook in &state.hooks {
            let mut scope = Scope::of(id, hook.moment == Moment::Tick);
            hook.next.iter().for_each(|next| scope.bind(next));
            if let Some(effect) = self.effect(&hook.effect, &scope, Place::Hook) {
                self.model.states[id.0].hooks.push(Hook {
                    moment: hook.moment,
                    next: hook.next.clone(),
                    effect,
                });
            }
        }
        let mut busy: Vec<Cond> = state
            .busy
            .iter()
            .map(|cond| self.closed_condition(cond, id))
            .collect();
        self.model.states[id.0].busy = if busy.len() > 1 {
            Some(Cond::Any(busy))
        } else {
            busy.pop()
        };
        if let Some(history) = state
            .initial_history
            .as_ref()
            .filter(|_| !state.children.is_empty())
        {
            self.model.states[id.0].initial_history =
                Some(self.history(history, id, true, &Scope::of(id, false)));
        }
        let first = self.model.transitions.len();
        for item in &state.transitions {
            self.item(id, item);
        }
        self.model.states[id.0].transitions = first..self.model.transitions.len();
    }

    /// The state that `path` names when it is written in `from`.
    pub(super) fn state(&mut self, path: &syntax::Path, from: StateId) -> Option<StateId> {
        let model = &self.model;
        let mut segments = &path.segments[..];
        let qualifier = format!("{}State", names::unraw(&model.header.name));
        if segments.len() > 1 && segments[0].rust == qualifier {
            segments = &segments[1..];
        }
        let Some(last) = segments.last() else {
            return Some(ROOT);
        };
        // Each state that the path could mean, with the state that its first name is a child of.
        let holder = |&id: &StateId| {
            segments
                .iter()
                .rev()
                .try_fold(Some(id), |at, name| {
                    at.filter(|&at| model[at].name.rust == name.rust)
                        .map(|at| model[at].parent)
                })
                .map(|holder| (id, holder.unwrap_or(ROOT)))
        };
        let mut found: Vec<(StateId, StateId)> = self
            .states
            .get(&last.rust)
            .into_iter()
            .flatten()
            .filter_map(holder)
            .collect();
        if path.absolute {
            found.retain(|&(_, holder)| holder == ROOT);
        }
        let near = found
            .iter()
            .filter(|&&(_, holder)| model.contains(holder, from))
            .max_by_key(|&&(_, holder)| holder);
        match (near, &found[..]) {
            (Some(&(id, _)), _) | (None, &[(id, _)]) => Some(id),
            (None, []) => {
                let joined = self.states.contains_key(&last.rust)
                    || segments.len() > 1
                    || self.diags.errors() >= 64;
                let variant = if joined {
                    None
                } else {
                    model.state_ids().find(|&id| model[id].variant == last.rust)
                };
                variant.or_else(|| self.unknown_state(path, segments))
            }
            (None, _) => {
                let paths: Vec<String> = found
                    .iter()
                    .take(4)
                    .map(|&(id, _)| format!("`{}`", model.path(id)))
                    .collect();
                let error = self.diags.error(
                    &path.loc,
                    format!("`{}` could be any of {} states", last.text, found.len()),
                );
                error.help(format!("write its path: {}", paths.join(" or ")));
                for &(id, _) in found.iter().take(4) {
                    error.related(&model[id].name.loc, format!("`{}` is here", model.path(id)));
                }
                self.model
                    .assumed_reachable
                    .extend(found.iter().map(|&(id, _)| id));
                None
            }
        }
    }

    fn unknown_state(&mut self, path: &syntax::Path, segments: &[Name]) -> Option<StateId> {
        let model = &self.model;
        // If a file could not be read, the state is probably in it.
        if model.partial && model.include.is_some() {
            return None;
        }
        let stranger = segments
            .iter()
            .find(|name| !self.states.contains_key(&name.rust));
        let name = stranger.or(segments.last())?;
        let names = model.states[1..]
            .iter()
            .map(|state| state.name.rust.as_str());
        let near = if stranger.is_none() {
            Some(name.rust.as_str())
        } else {
            (self.diags.errors() < 64)
                .then(|| nearest(&name.rust, names))
                .flatten()
        };
        let meant = near.map(|near| self.states[near][0]);
        let written: Vec<&str> = segments.iter().map(|name| name.text.as_str()).collect();
        let error = match stranger {
            Some(name) => self
                .diags
                .error(&name.loc, format!("unknown state `{}`", name.text)),
            None => self
                .diags
                .error(&path.loc, format!("unknown state `{}`", written.join("."))),
        };
        let keyword = nearest(&name.text, ["stay", "previous"]).filter(|_| !name.loc.in_file());
        error.help(match (meant, keyword) {
            (Some(meant), _) if stranger.is_none() => {
                format!("did you mean `{}`?", model.path(meant))
            }
            (Some(meant), _) => format!("did you mean `{}`?", model[meant].name.text),
            (None, Some(keyword)) => format!("did you mean `{keyword}`?"),
            (None, None) if name.loc.in_file() => "add it to \"states\"".to_owned(),
            (None, None) => format!("declare it: `state {} {{}}`", name.text),
        });
        self.model.assumed_reachable.extend(meant);
        None
    }
}
