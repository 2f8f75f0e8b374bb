//! Each hook and default as one method, and the code that enters or exits one state.

use super::method::{Inline, Method};
use super::scope::{At, tests_in};
use super::{Gen, number, private};
use crate::model::{FieldId, Hook, MachineMoment, Moment, ROOT, StateId};
use crate::quote::{Tokens, format_ident, quote};

fn hook_name(moment: Moment, state: StateId) -> proc_macro2::Ident {
    private(["enter", "exit", "tick"][moment as usize], state.0)
}

fn machine_hook_name(moment: MachineMoment) -> proc_macro2::Ident {
    format_ident!("__on_{}", ["enter", "exit", "transition"][moment as usize])
}

impl Gen<'_, '_> {
    pub(super) fn has_hook(&self, state: StateId, moment: Moment) -> bool {
        self.model[state]
            .hooks
            .iter()
            .any(|hook| hook.moment == moment)
    }

    fn takes_next(&self, state: StateId) -> bool {
        self.model[state]
            .hooks
            .iter()
            .any(|hook| hook.next.is_some())
    }

    /// A statement that runs the hooks of `state`, or nothing if it has none.
    pub(super) fn run_hook(&self, state: StateId, moment: Moment) -> Tokens {
        if !self.has_hook(state, moment) {
            return Tokens::new();
        }
        let next = if moment == Moment::Exit && self.takes_next(state) {
            quote!(__next,)
        } else {
            Tokens::new()
        };
        let call = self.invoke(&hook_name(moment, state), moment == Moment::Tick, &next);
        quote!(#call;)
    }

    /// A statement that runs a machine-wide hook with these arguments, or nothing.
    pub(super) fn run_machine_hook(
        &self,
        moment: MachineMoment,
        args: impl FnOnce() -> Tokens,
    ) -> Tokens {
        if !self.has_machine_hook(moment) {
            return Tokens::new();
        }
        let (args, name) = (args(), machine_hook_name(moment));
        let call = self.invoke(&name, false, &quote!(#args,));
        quote!(#call;)
    }

    /// All that entering `state` does besides telling the observer.
    pub(super) fn enter_work(&self, state: StateId) -> Tokens {
        let mut output = if state == ROOT {
            Tokens::new()
        } else {
            self.run_machine_hook(MachineMoment::Enter, || self.state(state))
        };
        output.extend(Tokens::join(&[
            self.run_hook(state, Moment::Enter),
            self.arm_timers(state),
        ]));
        let due = self
            .model
            .completed_by(state)
            .filter_map(|above| self.completions.iter().position(|&other| other == above))
            .map(number);
        output.extend(quote!(#(__call.mark_due(#due);)*));
        output.extend(self.raise_completions(state));
        output
    }

    /// All that exiting `state` does besides telling the observer. Its history is recorded at
    /// once: no later exit hook can see the fields.
    pub(super) fn exit_work(&self, state: StateId) -> Tokens {
        let mut output = self.run_hook(state, Moment::Exit);
        output.extend(
            (state != ROOT)
                .then(|| self.run_machine_hook(MachineMoment::Exit, || self.state(state))),
        );
        output.extend(self.record_history(state));
        output
    }

    pub(super) fn enter_state(&self, state: StateId) -> Tokens {
        let (index, work) = (number(state.0), self.enter_work(state));
        if state == ROOT {
            work
        } else {
            quote!(__call.probe.enter(#index); #work)
        }
    }

    pub(super) fn exit_state(&self, state: StateId) -> Tokens {
        let (index, work) = (number(state.0), self.exit_work(state));
        if state == ROOT {
            work
        } else {
            quote!(#work __call.probe.exit(#index);)
        }
    }

    /// The default of a state's field.
    pub(super) fn default_of(&self, field: FieldId) -> Option<Tokens> {
        let (name, args) = (private("default", field.0), &self.signature.args);
        self.model[field]
            .default
            .as_ref()
            .map(|_| quote!(Self::#name(#args)))
    }

    pub(super) fn hook_methods(&self) -> Tokens {
        let model = self.model;
        let mut output = Tokens::new();
        for state in model.state_ids() {
            for moment in [Moment::Enter, Moment::Exit, Moment::Tick]
                .into_iter()
                .filter(|&moment| self.has_hook(state, moment))
            {
                output.extend(self.hook_method(state, moment));
            }
        }
        for moment in [
            MachineMoment::Enter,
            MachineMoment::Exit,
            MachineMoment::Transition,
        ]
        .into_iter()
        .filter(|&moment| self.has_machine_hook(moment))
        {
            output.extend(self.machine_hook_method(moment));
        }
        for (index, field) in model
            .fields
            .iter()
            .enumerate()
            .filter(|(_, field)| field.state != ROOT)
        {
            let Some(default) = &field.default else {
                continue;
            };
            let (name, params, ty, value) = (
                private("default", index),
                &self.signature.params,
                &field.ty,
                super::scope::as_operand(&default.tokens),
            );
            let names = self.bind_params(&At::new(ROOT, false));
            output.extend(quote!(#[inline] fn #name(#params) -> #ty { #names #value }));
        }
        output
    }

    fn hook_method(&self, state: StateId, moment: Moment) -> Tokens {
        let ticks = moment == Moment::Tick;
        let hooks: Vec<&Hook> = self.model[state]
            .hooks
            .iter()
            .filter(|hook| hook.moment == moment)
            .collect();
        let tests = tests_in(|visit| hooks.iter().for_each(|hook| hook.effect.each_piece(visit)));
        let mut body = self.prelude(&At::new(state, ticks), &tests);
        for (at, hook) in hooks.iter().enumerate() {
            let effect = self.effects([&hook.effect], at + 1 == hooks.len());
            body.extend(
                hook.next
                    .as_ref()
                    .map_or_else(|| effect, |next| quote!({ let #next = __next; #effect })),
            );
        }
        let state_enum = &self.state_enum;
        let extra = if moment == Moment::Exit && self.takes_next(state) {
            quote!(__next: #state_enum,)
        } else {
            Tokens::new()
        };
        self.method(
            Method {
                ticks,
                inline: if ticks { Inline::Always } else { Inline::Hint },
                extra,
                ..Method::new(hook_name(moment, state), state)
            },
            body,
        )
    }

    fn machine_hook_method(&self, moment: MachineMoment) -> Tokens {
        let hooks: Vec<_> = self
            .model
            .machine_hooks
            .iter()
            .filter(|hook| hook.moment == moment)
            .collect();
        let names: Vec<_> = (0..hooks[0].args.len())
            .map(|index| private("state", index))
            .collect();
        let tests: Vec<StateId> = hooks
            .iter()
            .flat_map(|hook| hook.body.tests.iter().copied())
            .collect();
        let mut body = self.prelude(&At::new(ROOT, false), &tests);
        for (at, hook) in hooks.iter().enumerate() {
            let (args, block) = (&hook.args, self.block(&hook.body, at + 1 == hooks.len()));
            body.extend(quote!({ #(let #args = #names;)* #block }));
        }
        let state_enum = &self.state_enum;
        self.method(
            Method {
                extra: quote!(#(#names: #state_enum,)*),
                ..Method::new(machine_hook_name(moment), ROOT)
            },
            body,
        )
    }
}
