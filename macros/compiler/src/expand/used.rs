//! Writes out each machine or file that a state uses.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::join::{join, mark};
use super::library::Library;
use super::merge::merge_state;
use super::substitute::instance;
use super::{Expander, Place, UsedSource};
use crate::limits::{LEVELS, STATES, USED_SIZE};
use crate::source::Loc;
use crate::syntax::{
    Body, Code, Dialect, Header, MachineUse, State, Use, UseId, Used, UsedMachine,
};
use crate::tokens;

/// What tells a machine from all others, and its name.
pub(super) fn identity(header: &Header, library: &Library) -> (String, String) {
    let name = header.name.to_string();
    (format!("{library:p} {name}"), name)
}

impl<'a> Expander<'a, '_> {
    /// Writes out what the states of `body` use.
    pub(super) fn uses_in(&mut self, body: &mut Body, place: &Place<'a>) {
        let mut root = std::mem::take(&mut body.root);
        self.uses_below(&mut root, body, place);
        body.root = root;
    }

    fn uses_below(&mut self, state: &mut State, body: &mut Body, place: &Place<'a>) {
        let below = Place {
            depth: place.depth + 1,
            ..place.clone()
        };
        for child in &mut state.children {
            let Some(used) = child.used.take() else {
                self.uses_below(child, body, &below);
                continue;
            };
            let id = UseId(self.uses.len() + 1);
            let inner = match used {
                Used::Machine(used) => self.used_machine(used, child, body, &below),
                #[cfg(feature = "json")]
                Used::File(used) => self.used_file(used, &below),
                #[cfg(not(feature = "json"))]
                Used::File(_) => None,
            };
            match inner {
                Some(inner) => self.write_out(id, inner, child, body),
                None => {
                    body.partial = true;
                    body.lacks_a_use = true;
                }
            }
        }
    }

    /// Makes the root of `inner` the using `state`, and joins its declarations with those of `body`.
    fn write_out(&mut self, id: UseId, mut inner: Body, state: &mut State, body: &mut Body) {
        let own = &mut self.uses[id.0 - 1];
        own.conditions = std::mem::take(&mut inner.conditions);
        own.templates = std::mem::take(&mut inner.templates);
        own.functions = std::mem::take(&mut inner.functions);
        let mut added = std::mem::replace(state, std::mem::take(&mut inner.root));
        state.each(&mut |it| self.states += usize::from(it.written_in == id));
        for child in &mut added.children {
            refuse_uses_in(child, &own.name, self.diags);
        }
        state.name = added.name.clone();
        state.written_in = added.written_in;
        state.root_of = Some(id);
        state.description = added.description.take().or(state.description.take());
        // The arguments can read the host's fields, and the defaults of the used machine can read the arguments.
        state.fields.splice(0..0, std::mem::take(&mut added.fields));
        merge_state(
            state,
            added,
            &format!("`{}`", own.name),
            inner.partial,
            self.diags,
        );
        join(body, inner, own, self.diags);
    }

    /// The body of a used machine, with all that it includes or uses in turn.
    fn used_machine(
        &mut self,
        used: UsedMachine,
        state: &State,
        host: &Body,
        place: &Place<'a>,
    ) -> Option<Body> {
        let loc = Loc::from(used.name.span());
        let name = &used.name;
        let Some((header, library)) = place.library.find(&used.path) else {
            let message =
                format!("the states of `{name}` are not checked, because it is declared elsewhere");
            self.diags
                .warning(&loc, message)
                .help("`cargo check` checks them");
            return None;
        };
        let mut machine = instance(header, &used, self.host, self.diags)?;
        if machine
            .body
            .include
            .as_ref()
            .is_some_and(|it| it.format != crate::syntax::Format::Json)
            || host.dialect != Dialect::default()
        {
            let message =
                "an XState chart follows other rules, so it can neither use a machine nor be used";
            return self.diags.refuse(
                &loc,
                message,
                "keep it a machine of its own, in a field of the state",
            );
        }
        self.begin(
            identity(header, library),
            &loc,
            tokens::count(&header.source),
            place,
        )?;
        let id = UseId(self.uses.len() + 1);
        let mut fetched = place.fetched.clone();
        let state_type = match &fetched {
            Some((outer, ty)) => {
                let place = id.0 - outer.0;
                quote!(<#ty as __rt::Uses<#place>>::State)
            }
            None if std::ptr::eq(library, place.library) => {
                tokens::one(format_ident!("{}State", header.name))
            }
            None => {
                let ty = super::substitute::machine_type(&used);
                fetched = Some((id, ty.clone()));
                quote!(<#ty as __rt::Machine>::State)
            }
        };
        let clock = machine.body.clock.as_ref();
        let own = MachineUse {
            args: self.arguments(used.args, &machine.header, state, &loc),
            params: machine.header.params,
            step: clock.map(|it| it.name.clone()),
            carries_over: clock.is_some_and(|it| it.carry_over.is_some()),
            state_type,
        };
        let own = Use {
            name: header.name.to_string(),
            loc,
            host: place.id,
            machine: Some(own),
            ..Use::default()
        };
        self.add(
            own,
            UsedSource {
                machine: Some((header, library)),
                file: None,
            },
        );
        mark(&mut machine.body, id);
        let lints = machine
            .header
            .attrs
            .into_iter()
            .filter(|it| it.is_lint() && it.name != "expect");
        machine.body.root.attrs.extend(lints);
        self.body(
            &mut machine.body,
            &Place {
                id,
                library,
                depth: place.depth,
                fetched,
            },
        );
        self.open.pop();
        Some(machine.body)
    }

    /// One argument for each parameter, made up if it is missing.
    fn arguments(
        &mut self,
        mut args: Vec<Code>,
        header: &Header,
        state: &State,
        loc: &Loc,
    ) -> Vec<Code> {
        let count = header.params.len();
        if args.len() != count {
            let name = &header.name;
            let names = header.params.iter().map(|it| it.name.to_string());
            let names = Vec::from_iter(names).join(", ");
            let noun = if count == 1 { "argument" } else { "arguments" };
            self.diags
                .error(
                    loc,
                    format!("`{name}` takes {count} {noun}, not {}", args.len()),
                )
                .related(&name.span().into(), "it is declared here")
                .help(format!(
                    "give one for each parameter: `state {} = {name}({names})`",
                    state.name
                ));
            args.clear();
        }
        let tokens: TokenStream = quote!(__rt::missing());
        args.resize(
            count,
            Code {
                tokens,
                loc: loc.clone(),
            },
        );
        args
    }

    /// Notes that a machine or a file of this `size` is being written out, unless that would never end.
    pub(super) fn begin(
        &mut self,
        identity: (String, String),
        loc: &Loc,
        size: usize,
        place: &Place<'_>,
    ) -> Option<()> {
        if let Some(first) = self.open.iter().position(|it| it.0 == identity.0) {
            let way = self.open[first..].iter().chain([&identity]);
            let way = Vec::from_iter(way.map(|(_, name)| format!("`{name}`"))).join(" uses ");
            let message = format!("`{}` would be inside itself", identity.1);
            return self
                .diags
                .refuse(loc, message, &format!("break the circle: {way}"));
        }
        if self.size > USED_SIZE {
            return None;
        }
        self.size += size;
        if self.size > USED_SIZE || self.states > STATES || place.depth > LEVELS {
            self.size = USED_SIZE + 1;
            let message = "this machine is too large once its uses are written out";
            let fix = format!(
                "the limits are {STATES} states, {LEVELS} levels and {} MiB: split it into several machines",
                USED_SIZE >> 20
            );
            return self.diags.refuse(loc, message, &fix);
        }
        self.open.push(identity);
        Some(())
    }

    pub(super) fn add(&mut self, own: Use, source: UsedSource<'a>) -> UseId {
        self.uses.push(own);
        self.sources.uses.push(source);
        UseId(self.uses.len())
    }
}

/// A body adds to the states of the machine that it uses, and cannot give them others.
fn refuse_uses_in(state: &mut State, used: &str, diags: &mut crate::diagnostic::Diagnostics) {
    if state.used.take().is_some() {
        diags
            .error(
                &state.name.loc,
                format!("`{used}` sets what is inside `{}`", state.name),
            )
            .help(format!("write this use in `{used}`"));
    }
    for child in &mut state.children {
        refuse_uses_in(child, used, diags);
    }
}
