//! The steps that hand over to rules read at run time. `reload` prints the method that they call.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Printer;
use crate::model::{Flow, StateId};
use crate::rust::names::number;
use crate::steps::{List, Phase, Var};

impl Printer<'_> {
    /// A call that runs the rules from `start`. With `chooses`, they add to the regions' choices.
    fn run_rules(&mut self, start: &TokenStream, chooses: bool) -> TokenStream {
        let signature = &self.code.signature;
        let held = self.held();
        let slots = number(self.code.plan.memories.len());
        let empty = quote!([const { __rt::None }; #slots]);
        let captured = self.local(format_ident!("__captured"), empty);
        let choices = chooses.then(|| self.choices());
        let choices = choices.map_or(quote!(__rt::None), |it| quote!(__rt::Some(&mut #it)));
        let elapsed = &signature.elapsed;
        let elapsed = match self.routine.takes_step() {
            true => quote!(__rt::Some(#elapsed)),
            false => quote!(__rt::None),
        };
        let extra =
            quote!(__rt::rules::Start::#start, &mut #held, &mut #captured, #choices, #elapsed,);
        signature.invoke(&format_ident!("__run_rules"), false, &extra, Flow::PLAIN)
    }

    /// Statements that run one list of the rules, and leave its answer in `__answer`.
    pub(super) fn run_list(&mut self, list: List, state: StateId) -> TokenStream {
        let state = number(state.0);
        let kind = format_ident!("{}", format!("{list:?}"));
        let start = match list {
            List::Link => quote!(Link(__intent)),
            _ => quote!(List(#state, __rt::rules::List::#kind)),
        };
        let dispatch = &self.code.plan.dispatch;
        let run = self.run_rules(
            &start,
            dispatch.events.open && matches!(list, List::Events | List::Always),
        );
        if list != List::Events {
            return quote!(let __answer = #run;);
        }
        // Only a rule that was taken can have used up the event.
        let held = self.held();
        quote! {
            #held = __rt::Some(__event);
            let __answer = #run;
            __event = #held.take()?;
        }
    }

    pub(super) fn run_phase(&mut self, var: Var, phase: Phase) -> TokenStream {
        let var = self.var(var);
        let phase = number(phase as usize);
        let run = self.run_rules(&quote!(Phase(#var, #phase)), false);
        quote!(#run;)
    }

    /// The local with the arbiter's tables, which are those of the rules if the call has any.
    pub(super) fn routes(&mut self) -> Ident {
        let declaration = match self.code.model.is_open() {
            true => quote! {
                let __rules = __call.probe.rules();
                let __routes = &__rules.as_deref().map_or(__ROUTES, __rt::rules::Program::routes);
            },
            false => quote!(let __routes = &__ROUTES;),
        };
        self.locals.insert("__routes".to_owned(), declaration);
        format_ident!("__routes")
    }
}
