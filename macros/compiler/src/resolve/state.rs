//! The tree of states, their names and their fields.

use std::collections::{BTreeSet, HashMap};

use super::code::Place;
use super::table::{Table, duplicate};
use super::{Resolver, Scope};
use crate::diagnostic::Diagnostics;
use crate::model::{
    Cond, Field, FieldId, Finding, Hook, Kind, LaneId, Lint, Moment, Piece, ROOT, State, StateId,
};
use crate::names::{self, Name};
use crate::syntax::{HOST, UseId};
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
        body.proofs.clear();
        body.machine_hooks.retain(|it| it.written_in == HOST);
        body.uses.clear();
        body.signals
            .iter_mut()
            .flat_map(|it| &mut it.variants)
            .for_each(|it| it.lasts = None);
        body.partial = true;
        return;
    }
}

impl<'a> Resolver<'a> {
    /// Gives each state its id, and returns them in that order.
    pub(super) fn declare_states(&mut self, root: &'a syntax::State) -> Vec<&'a syntax::State> {
        let mut written = Vec::new();
        self.declare_state(root, root.name.clone(), None, &mut written);
        let is_empty = root.children.is_empty() && !self.model.partial;
        if is_empty && self.model.dialect.reports(Finding::NoStates) {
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
                let message = format!("`{name}` is final, so it cannot have children");
                self.diags
                    .error(&child.name.loc, message)
                    .related(&name.loc, "it is declared final here")
                    .help("move this state out, or make its parent an ordinary state");
                Kind::Plain
            }
            (Kind::Parallel, None) => Kind::Plain,
            (kind, _) => kind,
        };
        let mut allow = parent.map_or_else(Vec::new, |parent| model[parent].allow.clone());
        allow.retain(|lint| state.levels.iter().all(|(set, _)| set != lint));
        let lints = Lint::ALL.map(|(_, lint)| lint);
        allow.extend(lints.iter().filter(|lint| state.allow.contains(lint)));
        self.states.entry(name.rust.clone()).or_default().push(id);
        model.states.push(State {
            variant: crate::tokens::ours(&name.ident()),
            label: name.text.clone(),
            name,
            attrs: state.attrs.clone(),
            description: state.description.clone(),
            allow,
            levels: state.levels.clone(),
            kind,
            parent,
            children: Vec::new(),
            end: 0,
            depth: parent.map_or(0, |parent| model[parent].depth + 1),
            lane,
            initial: None,
            initial_history: None,
            initial_transition: None,
            is_timed: false,
            is_timed_in_ticks: false,
            done_event: None,
            alarms: Vec::new(),
            fields: Vec::new(),
            hooks: Vec::new(),
            transitions: 0..0,
            tags: Vec::new(),
            busy: Vec::new(),
            written_in: state.written_in,
            root_of: state.root_of,
        });
        if let Some(used) = state.root_of {
            model.uses[used.0].state = id;
        }
        self.declare_fields(id, &state.fields);
        self.declare_tags(id, &state.tags);
        let mut siblings = Table::new("state");
        for child in &state.children {
            let child_id = StateId(written.len());
            self.model.states[id.0].children.push(child_id);
            let mut name = child.name.clone();
            let usable = self.is_usable(&name) && siblings.declare(&name, (), self.diags);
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
            let message = "the name `Root` is reserved for the machine itself";
            self.diags
                .error(&name.loc, message)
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
        let pairs = state.children.iter().zip(&children);
        let mut marked = pairs.filter_map(|(child, &id)| Some((child.initial.as_ref()?, id)));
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
            let message = format!("`{}` has two initial children", self.model.describe(id));
            let error = self.diags.error(loc, message);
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
        // A used machine has names of its own. Only in one state must all differ.
        let mut taken: HashMap<(UseId, String), Name> = HashMap::new();
        for written_in in BTreeSet::from_iter(fields.iter().map(|field| field.written_in)) {
            let mut names = self.within(written_in, |this| this.parameter_names());
            let above = self
                .model
                .visible_fields(state)
                .into_iter()
                .map(|it| &self.model[it]);
            names.extend(
                above
                    .filter(|it| it.written_in == written_in)
                    .map(|it| it.name.clone()),
            );
            taken.extend(
                names
                    .into_iter()
                    .map(|name| ((written_in, name.rust.clone()), name)),
            );
        }
        let mut own: HashMap<String, Name> = HashMap::new();
        for field in fields {
            let mut name = Name::of(&field.name);
            if let (Some(_), Some(default)) = (field.variable, &field.default) {
                name.loc = default.loc.clone();
            }
            if let Some(first) = own
                .get(&name.rust)
                .or(taken.get(&(field.written_in, name.rust.clone())))
            {
                let message = format!("the name `{name}` is already taken here");
                let fix = "hooks see parameters and the fields of every enclosing state by name: rename one of them";
                self.diags
                    .error(&name.loc, message)
                    .related(&first.loc, format!("`{first}` is first declared here"))
                    .help(fix);
                continue;
            }
            own.insert(name.rust.clone(), name.clone());
            let ty = super::declaration::name_self(&self.model.header, &field.ty);
            let id = FieldId(self.model.fields.len());
            self.model.states[state.0].fields.push(id);
            self.model.fields.push(Field {
                state,
                attrs: field.attrs.clone(),
                name,
                ty,
                reads: Vec::new(),
                is_scalar: field.is_scalar,
                variable: field.variable,
                default: None,
                written_in: field.written_in,
            });
        }
    }

    /// Resolves the default of each field of the `written` states.
    pub(super) fn defaults(&mut self, written: &[&syntax::State]) {
        for (state, written) in self.model.state_ids().zip(written) {
            // A field whose name was taken has been left out.
            let mut candidates = written.fields.iter();
            for id in self.model[state].fields.clone() {
                let field = &self.model[id];
                let written = candidates.find(|it| {
                    it.written_in == field.written_in && names::unraw(&it.name) == field.name.rust
                });
                if let Some(default) = written.and_then(|it| it.default.as_ref()) {
                    self.within(field.written_in, |this| this.default(id, default));
                }
            }
        }
    }

    fn default(&mut self, field: FieldId, written: &syntax::Code) {
        let state = self.model[field].state;
        let mut default = self.code(written, &Scope::of(state, false), Place::Default);
        if self.asks_about_states(Piece::Code(&default)) {
            let message = "a default is evaluated before its state is active, so it cannot use an argument that asks about states";
            self.diags
                .error(&default.loc, message)
                .help("set the field in an `enter`, or pass a field of the host");
            default.parameters.clear();
            default.tokens = self.diags.last_as_expression();
        }
        // The fields of the root are locals of `new`, and rules read at run time give a default only the root's.
        let mut reads = Vec::new();
        if state != ROOT {
            reads = self.fields_read(if self.model.is_open() { ROOT } else { state }, &default);
            reads.retain(|&it| it < field);
        }
        self.model.fields[field.0].reads = reads;
        self.model.fields[field.0].default = Some(default);
    }

    /// States that share a name are told apart by their paths. Those of a use also carry its state's name.
    fn name_variants(&mut self) {
        let model = &mut self.model;
        let mut counts: HashMap<(UseId, &str), usize> = HashMap::new();
        for state in &model.states {
            *counts
                .entry((state.written_in, &state.name.rust))
                .or_default() += 1;
        }
        let is_plain = |state: &State| {
            counts[&(state.written_in, state.name.rust.as_str())] == 1
                || state.depth == model[model[state.written_in].state].depth + 1
        };
        let is_plain: Vec<bool> = model.states.iter().map(is_plain).collect();
        let (own, others): (Vec<StateId>, Vec<StateId>) = model
            .state_ids()
            .partition(|id| is_plain[id.0] && model[*id].written_in == HOST);
        let mut taken: HashMap<String, StateId> = own
            .into_iter()
            .map(|id| (model[id].name.rust.clone(), id))
            .collect();
        for id in others {
            let root = model[model[id].written_in].state;
            let skipped = if is_plain[id.0] {
                model[id].depth
            } else {
                model[root].depth + 1
            };
            let mut joined = if root == ROOT {
                String::new()
            } else {
                names::unraw(&model[root].variant)
            };
            joined.extend(
                model
                    .downwards(id)
                    .into_iter()
                    .skip(skipped)
                    .map(|above| model[above].name.rust.as_str()),
            );
            if let Some(&other) = taken.get(&joined) {
                if model.dialect.reports(Finding::PathsClash) {
                    let spelled = |id| Name {
                        text: model.path(id),
                        rust: joined.clone(),
                        loc: model[id].name.loc.clone(),
                    };
                    duplicate(self.diags, "state", &spelled(other), &spelled(id));
                }
                joined = format!("{joined}_{}", id.0);
            }
            let path = model.path(id);
            let state = &mut model.states[id.0];
            state.variant = names::ident(&joined, names::ours_at(state.name.loc.span()));
            taken.insert(joined.clone(), id);
            state.label = if state.name.loc.in_file() {
                path
            } else {
                joined
            };
        }
    }

    /// Resolves everything in a state that can name another.
    pub(super) fn define_state(&mut self, id: StateId, state: &'a syntax::State) {
        for hook in &state.hooks {
            let mut scope = Scope::of(id, hook.moment == Moment::Tick);
            hook.argument.iter().for_each(|next| scope.bind(next));
            if let Some(effect) = self.within(hook.written_in, |this| match &hook.effect {
                syntax::Effect::Run(test) if hook.moment == Moment::Invariant => {
                    this.invariant(test, &scope)
                }
                effect => this.effect(effect, &scope, Place::Hook),
            }) {
                self.model.states[id.0].hooks.push(Hook {
                    moment: hook.moment,
                    argument: hook.argument.clone(),
                    effect,
                    is_eager: hook.is_eager,
                    written_in: hook.written_in,
                });
            }
        }
        for written in state.busy.chunk_by(|a, b| a.0 == b.0) {
            let written_in = written[0].0;
            let each = |this: &mut Self| {
                written
                    .iter()
                    .map(|(_, cond)| this.closed_condition(cond, id))
                    .collect()
            };
            let mut busy: Vec<Cond> = self.within(written_in, each);
            let busy = if busy.len() > 1 {
                Cond::Any(busy)
            } else {
                busy.remove(0)
            };
            self.model.states[id.0].busy.push((written_in, busy));
        }

        if let Some(history) = &state.initial_history
            && !state.children.is_empty()
        {
            self.model.states[id.0].initial_history =
                Some(self.history(history, id, true, &Scope::of(id, false)));
        }
        let first = self.model.transitions.len();
        for item in &state.transitions {
            self.item(id, item);
        }
        self.note_initial(id, state, first);
        self.model.states[id.0].transitions = first..self.model.transitions.len();
    }
}
