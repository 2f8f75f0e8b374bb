//! Turns names into ids: from the syntax tree to the model.

mod arbiter;
#[cfg(feature = "json")]
mod calculation;
mod code;
mod condition;
mod declaration;
mod effect;
mod exposed;
mod flow;
mod initial;
#[cfg(feature = "json")]
mod operand;
mod path;
mod payload;
mod proof;
mod spare;
mod state;
mod table;
mod target;
mod template;
mod transition;
mod trigger;
mod used;

use std::collections::{HashMap, HashSet};

use code::Place;
use proc_macro2::{Ident, TokenStream};
use table::Table;

use crate::diagnostic::Diagnostics;
use crate::model::{Limits, Model, ROOT, StateId};
use crate::source::Loc;
use crate::syntax::{self, HOST, MachineHook, UseId};
use crate::{names, tokens};

struct Resolver<'a> {
    model: Model,
    diags: &'a mut Diagnostics,
    /// The uses as they were written, from `UseId(1)` on.
    uses: &'a [syntax::Use],
    /// The use that the part which is being resolved is written in.
    written_in: UseId,
    /// Whether a used machine or file could not be written out.
    lacks_a_use: bool,
    /// The arguments of used files that an accessor has read.
    read_operands: HashSet<(UseId, usize)>,
    /// The states with each Rust name.
    states: HashMap<String, Vec<StateId>>,
    /// The index of each tag.
    tags: HashMap<String, usize>,
    /// The events, signals and actions, indexed by `EnumKind`.
    variants: [Table<()>; 3],
    conditions: Table<Option<&'a syntax::Cond>>,
    templates: Table<&'a syntax::Item>,
    functions: Table<&'a syntax::Function>,
    /// Terms that named conditions and templates may still expand to, in the whole machine.
    budget: usize,
    /// The fields of the payload that the current transition's accessors read, with the variable
    /// for each.
    payload: Vec<(String, Ident)>,
}

/// What code at one place can see.
#[derive(Clone)]
#[cfg_attr(not(feature = "json"), expect(dead_code))]
struct Scope<'a> {
    state: StateId,
    /// Names that patterns have bound so far. They hide fields and named conditions.
    bound: Vec<String>,
    /// Inside a named condition: the names that are bound where it is used. It does not see those.
    unseen: Vec<String>,
    /// The trigger, which decides what the target may be, and whose payload a file's accessor may read.
    trigger: Option<&'a syntax::Trigger>,
    /// Whether the clock's step is in scope.
    ticks: bool,
    /// Where the transition was written or placed.
    loc: Loc,
}

impl Scope<'_> {
    fn of(state: StateId, ticks: bool) -> Self {
        Self {
            state,
            bound: Vec::new(),
            unseen: Vec::new(),
            trigger: None,
            ticks,
            loc: Loc::default(),
        }
    }

    fn bind(&mut self, pattern: &TokenStream) {
        self.bound
            .extend(tokens::bindings(pattern).iter().map(names::unraw));
        self.unseen.retain(|name| !self.bound.contains(name));
    }
}

/// Resolves a machine whose file, if it has one, has been included.
pub fn resolve(machine: syntax::Machine, diags: &mut Diagnostics) -> Model {
    let syntax::Machine {
        mut header,
        mut body,
    } = machine;
    declaration::name_self_in_params(&mut header);
    state::enforce_limits(&mut body, diags);
    let mut model = Model {
        clock: declaration::clock(&body, diags),
        header,
        error: body.error.take(),
        events: body.events.take(),
        signals: body.signals.take(),
        actions: body.actions.take(),
        machine_hooks: Vec::new(),
        exposed: Vec::new(),
        spare_conditions: Vec::new(),
        include: body.include.take(),
        uses: Vec::new(),
        lasting: Vec::new(),
        states: Vec::new(),
        lanes: Vec::new(),
        fields: Vec::new(),
        transitions: Vec::new(),
        tags: Vec::new(),
        requests: Vec::new(),
        request_attrs: std::mem::take(&mut body.request_attrs),
        subsets: Vec::new(),
        proofs: Vec::new(),
        has_test_tools: false,
        limits: Limits {
            queue: body.limits.queue.unwrap_or(8),
            cascade: body.limits.cascade.unwrap_or(64),
            actions: body.limits.actions.unwrap_or(32),
            deferred: body.limits.deferred.unwrap_or(4),
            stack: body.limits.stack.unwrap_or(4),
        },
        dialect: body.dialect,
        work: std::mem::take(&mut body.work),
        event_aliases: std::mem::take(&mut body.event_aliases),
        raises: false,
        partial: body.partial,
        assumed_reachable: Vec::new(),
        hidden: HashSet::new(),
        unresolved_operands: false,
    };
    model.uses = used::uses(&model, &body.uses);
    let mut resolver = Resolver {
        model,
        diags,
        uses: &body.uses,
        written_in: HOST,
        lacks_a_use: body.lacks_a_use,
        read_operands: HashSet::new(),
        states: HashMap::new(),
        tags: HashMap::new(),
        variants: ["event", "signal", "action"].map(Table::new),
        conditions: Table::new("condition"),
        templates: Table::new("template"),
        functions: Table::new("function"),
        payload: Vec::new(),
        budget: crate::limits::EXPANDED_TERMS,
    };
    resolver.declare(&body);
    let written = resolver.declare_states(&body.root);
    resolver.arguments();
    resolver.defaults(&written);
    for (id, state) in written.iter().enumerate() {
        resolver.define_state(StateId(id), state);
    }
    for (id, state) in written.iter().enumerate() {
        resolver.own_events(StateId(id), state);
    }
    for hook in &body.machine_hooks {
        let body = resolver.within(hook.written_in, |it| {
            it.code(&hook.body, &Scope::of(it.root(), false), Place::Hook)
        });
        resolver.model.machine_hooks.push(MachineHook {
            moment: hook.moment,
            args: hook.args.clone(),
            body,
            written_in: hook.written_in,
        });
    }
    resolver.lasting_signals();
    resolver.requests(&body.requests);
    resolver.subsets(&body.subsets);
    resolver.proofs(&body.proofs);
    resolver.warn_of_unused();
    resolver.spare_conditions();
    // Rules read at run time may raise any event.
    resolver.model.raises |= resolver.model.is_open() && resolver.model.events.is_some();
    resolver.model
}

#[cfg(not(feature = "json"))]
impl Resolver<'_> {
    /// Only a file sets variables, so this is never called.
    fn set(
        &mut self,
        _: &names::Name,
        _: &syntax::Operand,
        _: &Scope<'_>,
    ) -> Option<crate::model::Effect> {
        None
    }

    /// Only a file has such calls, so this is never called.
    fn call_item(&mut self, call: &syntax::Operand, scope: &Scope<'_>) -> crate::model::Operand {
        self.operand(call, scope)
    }

    /// Only a file has operands, so this is never called.
    fn operand(&mut self, operand: &syntax::Operand, _: &Scope<'_>) -> crate::model::Operand {
        crate::model::Operand {
            kind: crate::model::OperandKind::Constant(syntax::Constant::Null),
            loc: operand.loc.clone(),
        }
    }
}
