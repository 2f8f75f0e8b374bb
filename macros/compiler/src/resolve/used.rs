//! What is particular to a used machine or file: whose names its code sees, and its arguments.

use quote::ToTokens;

use super::code::Place;
use super::{Resolver, Scope};
use crate::model::{
    Argument, Code, Destination, FieldId, HOST, Model, OriginKind, Param, Piece, ROOT, StateId,
    Use, UseId, Value,
};
use crate::names::unraw;
use crate::syntax;
use crate::tokens::Mentions;

/// The machine itself and each use in it. Their states and arguments are filled in later.
pub(super) fn uses(model: &Model, written: &[syntax::Use]) -> Vec<Use> {
    let mut uses = vec![Use {
        name: unraw(&model.header.name),
        loc: model.header.name.span().into(),
        host: None,
        state: ROOT,
        block: HOST,
        params: model.header.params.clone(),
        args: Vec::new(),
        step: model.clock.step.as_ref().map(|(name, _)| name.clone()),
        counts_ticks: false,
        carries_over: model.clock.carry_over.is_some(),
        state_type: model.type_name("State").into_token_stream(),
    }];
    for one in written {
        let host = &uses[one.host.0];
        let as_a_file = Use {
            name: one.name.clone(),
            loc: one.loc.clone(),
            host: Some(one.host),
            params: Vec::new(),
            args: Vec::new(),
            step: None,
            state_type: host.state_type.clone(),
            ..*host
        };
        uses.push(match &one.machine {
            None => as_a_file,
            Some(machine) => Use {
                block: UseId(uses.len()),
                params: machine.params.clone(),
                step: machine.step.clone().filter(|_| model.clock.step.is_some()),
                counts_ticks: machine.step.is_none() && model.clock.step.is_some(),
                carries_over: machine.carries_over,
                state_type: machine.state_type.clone(),
                ..as_a_file
            },
        });
    }
    uses
}

impl Resolver<'_> {
    /// Runs `resolve` on something that is written in the use `id`.
    pub(super) fn within<T>(&mut self, id: UseId, resolve: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.written_in;
        self.set_use(id);
        let resolved = resolve(self);
        self.set_use(outer);
        resolved
    }

    fn set_use(&mut self, id: UseId) {
        self.written_in = id;
        self.diags.current_use = id.0;
        let searched = [id, self.model[id].block];
        self.conditions.searched = searched;
        self.templates.searched = searched;
        self.functions.searched = searched;
    }

    /// The machine whose parameters are in scope.
    pub(super) fn block(&self) -> &Use {
        &self.model[self.model[self.written_in].block]
    }

    /// The state that `Root` means here.
    pub(super) fn root(&self) -> StateId {
        self.model[self.written_in].state
    }

    /// Resolves the arguments of each used machine, outer ones first.
    pub(super) fn arguments(&mut self) {
        for (written, id) in self.uses.iter().zip(self.model.use_ids().skip(1)) {
            let args = written.machine.iter().flat_map(|machine| &machine.args);
            let args = self.within(written.host, |this| {
                args.map(|arg| this.argument(arg, id)).collect()
            });
            self.model.uses[id.0].args = args;
        }
    }

    fn argument(&mut self, written: &syntax::Code, id: UseId) -> Argument {
        let state = self.model[id].state;
        let value = self.code(written, &Scope::of(state, true), Place::Argument);
        let mut reads = self.fields_read(state, &value);
        reads.retain(|&it| {
            self.model
                .uses_around(self.model[it].written_in)
                .all(|it| it != id)
        });
        let mut asks_about_states = false;
        value.each_inner_piece(&mut |piece| asks_about_states |= self.asks_about_states(piece));
        Argument {
            value,
            reads,
            asks_about_states,
        }
    }

    /// The arguments behind the parameters that a piece of code names.
    fn arguments_of(&self, piece: Piece<'_>) -> Vec<&Argument> {
        let places = match piece {
            Piece::Code(code) => &code.parameters[..],
            Piece::Origin(origin) => origin.parameter.as_slice(),
            Piece::In(_) => &[],
        };
        places
            .iter()
            .filter_map(|&at| self.block().args.get(at))
            .collect()
    }

    /// Whether a piece of code, or an argument that it needs, has an `is_in!` or an `elapsed!`.
    pub(super) fn asks_about_states(&self, piece: Piece<'_>) -> bool {
        let itself = match piece {
            Piece::Code(code) => !(code.tests.is_empty() && code.timers.is_empty()),
            Piece::Origin(origin) => matches!(origin.kind, OriginKind::Elapsed(_)),
            Piece::In(_) => true,
        };
        itself
            || self
                .arguments_of(piece)
                .iter()
                .any(|it| it.asks_about_states)
    }

    /// The fields that some code in `state` reads, by itself or by way of an argument.
    pub(super) fn fields_read(&self, state: StateId, code: &Code) -> Vec<FieldId> {
        let mut mentions = Mentions::default();
        let mut reads = Vec::new();
        code.each_inner_piece(&mut |piece| {
            reads.extend(self.arguments_of(piece).iter().flat_map(|it| &it.reads));
            match piece {
                Piece::Code(code) => mentions.add(&code.tokens),
                Piece::Origin(origin) => mentions.insert(unraw(&origin.variable)).as_value = true,
                Piece::In(_) => {}
            }
        });
        let named = self.model.named_fields(state, self.written_in).into_iter();
        reads.extend(named.filter(|&it| mentions.uses(&self.model[it].name.rust).as_value));
        reads.sort_unstable();
        reads.dedup();
        reads
    }

    /// Notes which parameters `code` names. It then fails or awaits if their arguments do.
    pub(super) fn note_parameters(&self, code: &mut Code, scope: &Scope<'_>) {
        if !self.model.uses_machines() {
            return;
        }
        let mentions = Mentions::of(&code.tokens);
        let is_named = |param: &Param| {
            let mut names = param.names().into_iter().map(|name| unraw(&name));
            names.any(|name| mentions.has(&name) && !scope.bound.contains(&name))
        };
        let params = &self.block().params;
        code.parameters = (0..params.len())
            .filter(|&at| is_named(&params[at]))
            .collect();
        let arguments = self.arguments_of(Piece::Code(code));
        code.flow = arguments
            .iter()
            .fold(code.flow, |flow, it| flow | it.value.flow);
    }

    /// A machine that enters its own root again keeps the root's fields, so a used one passes them on.
    pub(super) fn keep_root_fields(
        &self,
        destinations: &mut [Destination],
        reenter: bool,
        source: StateId,
    ) {
        let model = &self.model;
        let root = self.root();
        let top = destinations
            .iter()
            .fold(source, |top, it| model.common_ancestor(top, it.state));
        let is_target = destinations.iter().any(|it| it.state == top);
        let is_entered = is_target
            || if top == source {
                reenter
            } else {
                model.is_parallel(top)
            };
        if self.written_in == HOST || top != root || !is_entered || destinations[0].within {
            return;
        }
        let first = &mut destinations[0];
        for &field in &model[root].fields {
            first.values.push((
                model[field].name.clone(),
                Value::Field(field, first.loc.clone()),
            ));
        }
    }

    /// The states of the lane of `source` that a `previous` skips because they are the host's.
    pub(super) fn states_of_host(&self, source: StateId) -> Vec<StateId> {
        let model = &self.model;
        let around = model
            .upwards(self.root())
            .filter(|&it| model[it].lane == model[source].lane && !model.starts_lane(it));
        let siblings = |state: StateId| {
            let children = model[state]
                .parent
                .iter()
                .flat_map(|&parent| &model[parent].children);
            children.copied().filter(move |&it| it != state)
        };
        around.flat_map(siblings).collect()
    }
}
