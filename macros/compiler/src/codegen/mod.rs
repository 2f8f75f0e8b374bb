//! Prints the plan as Rust.
//!
//! Each hook becomes one private method, and each state's transitions one more, so the output
//! grows with the graph. A transition is straight-line code: its guard, calls of the exit hooks,
//! one assignment, and calls of the enter hooks. Generated code reaches the runtime as `__rt`.

mod absent;
mod api;
mod arbiter;
mod attributes;
mod commit;
mod contested;
mod crowd;
#[cfg(feature = "json")]
mod cue;
mod doc;
mod enums;
mod generics;
mod guard;
mod handle;
mod hooks;
mod inspect;
mod life_cycle;
mod memory;
mod method;
#[cfg(feature = "json")]
mod operand;
mod query;
#[cfg(feature = "reload")]
mod reload;
mod report;
mod scope;
mod settle;
mod signal;
mod snapshot;
#[cfg(feature = "json")]
mod spelling;
mod storage;
mod straight;
mod table;
mod take;
mod tick;
mod timer;
mod together;
mod views;
mod walk;

pub use report::{report, track};

use std::collections::BTreeSet;

use std::cell::RefCell;

use proc_macro2::{Ident, Literal, TokenStream};

use crate::diagnostic::Diagnostics;
use crate::model::{MachineMoment, Model, Moment, StateId};
use crate::plan::Plan;
use crate::quote::{Quote, Tokens, build, format_ident, quote};
use attributes::Attributes;
use generics::Parts;
use method::Signature;

/// The features of `tickstate` that change the generated code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Snapshots.
    pub serde: bool,
    /// Rules read at run time.
    pub reload: bool,
    /// `Inspect`, for tools.
    pub inspect: bool,
}

/// What every part of the generator needs.
struct Gen<'p, 'm> {
    model: &'m Model,
    plan: &'p Plan<'m>,
    /// The path of the runtime crate.
    runtime: &'p Tokens,
    attrs: Attributes,
    generics: Parts,
    signature: Signature,
    /// `NameState`.
    state_enum: Ident,
    /// The type that timers count with.
    clock: Tokens,
    /// The states that have an `on done`.
    completions: Vec<StateId>,
    /// Whether a call can go on after its first transitions.
    settles: bool,
    /// Whether a tick must know which states were entered during it.
    tracks_entries: bool,
    /// Whether any hook is told the next state.
    passes_next: bool,
    /// The leaves whose events are rows, and for each state whether it is one of them.
    tables: Vec<table::Table>,
    tabled: Vec<bool>,
    /// For each state that is a variant, its path.
    variants: Vec<Tokens>,
    /// `NameEvent::`.
    event_prefix: Tokens,
    /// The walks below a state that the code so far has called.
    walks: RefCell<BTreeSet<(walk::Walk, StateId)>>,
    /// The states whose enums the code so far has emptied, to move data out of them.
    emptied: RefCell<BTreeSet<StateId>>,
}

/// The items of one machine.
pub fn machine(
    plan: &Plan<'_>,
    runtime: &TokenStream,
    features: Features,
    diags: &mut Diagnostics,
) -> TokenStream {
    build(|| write(plan, &runtime.quoted(), features, diags))
}

fn write(plan: &Plan<'_>, runtime: &Tokens, features: Features, diags: &mut Diagnostics) -> Tokens {
    let model = plan.model;
    let settles = plan.settles() || model.reloads();
    let inner_ticks = model.states.iter().any(|state| {
        !state.children.is_empty() && state.hooks.iter().any(|hook| hook.moment == Moment::Tick)
    });
    let event_path = model.event_path();
    let mut generator = Gen {
        model,
        plan,
        runtime,
        attrs: Attributes::new(&model.header.attrs),
        generics: Parts::new(&model.header.generics),
        signature: Signature::default(),
        state_enum: format_ident!("{}State", model.header.name),
        clock: timer::clock_type(model, runtime),
        completions: plan.completions(),
        settles,
        tracks_entries: settles || inner_ticks || model.lanes.len() > 1 || plan.routes.is_some(),
        passes_next: model
            .states
            .iter()
            .flat_map(|state| &state.hooks)
            .any(|hook| hook.next.is_some()),
        tables: Vec::new(),
        tabled: Vec::new(),
        variants: Vec::new(),
        event_prefix: quote!(#event_path::),
        walks: RefCell::default(),
        emptied: RefCell::default(),
    };
    generator.signature = generator.signature();
    generator.variants = generator.variants();
    generator.tables = generator.tables();
    generator.tabled = generator.tabled(&generator.tables);
    let mut optional = generator.snapshot_impls(features, diags);
    optional.extend(features.inspect.then(|| generator.inspect_impl()));
    generator.items(optional)
}

impl Gen<'_, '_> {
    fn items(&self, optional: Tokens) -> Tokens {
        let (runtime, name, lints) = (self.runtime, &self.model.header.name, &self.attrs.lints);
        let Parts {
            declared,
            arguments,
            predicates,
            ..
        } = &self.generics;
        let [rule_methods, rule_items] = self.reload_parts();
        let public = [
            self.calls(),
            self.queries(),
            self.signal_method(),
            self.request_methods(),
            self.view_methods(),
            self.tick_all(),
            rule_methods,
        ];
        let private = [
            self.life_cycle(),
            self.tick_methods(),
            self.handle_methods(),
            self.settle_methods(),
            self.arbiter_methods(),
            self.hook_methods(),
            self.memory_methods(),
            self.timer_methods(),
            self.leaf_methods(),
            // Last, since the others ask for them.
            self.walk_methods(),
        ];
        let others = [
            self.call_alias(),
            self.state_impls(),
            self.spelling_impls(),
            self.default_impl(),
            self.observed_impl(),
            self.signal_impls(),
            self.arbiter_tables(),
            optional,
            rule_items,
        ];
        let implementation = quote! {
            // Hooks get every parameter and field whether or not they use it, and generated code
            // is more uniform than a person's.
            #[allow(
                dead_code, irrefutable_let_patterns, private_interfaces, unreachable_code, unreachable_patterns,
                unused_assignments, unused_braces, unused_labels, unused_mut, unused_parens, unused_variables,
                clippy::borrowed_box, clippy::ptr_arg, clippy::too_many_arguments, clippy::used_underscore_binding,
                clippy::no_effect_underscore_binding, clippy::semicolon_if_nothing_returned,
                clippy::trivially_copy_pass_by_ref, clippy::needless_pass_by_value, clippy::ref_option,
                clippy::large_types_passed_by_value, clippy::similar_names, clippy::many_single_char_names
            )]
            #lints
            const _: () = {
                use #runtime::__private as __rt;
                impl<#declared> #name<#arguments> where #predicates {
                    #(#private)*
                    #(#public)*
                }
                #(#others)*
            };
        };
        // rust-analyzer completes a name by comparing offsets in two expansions, so what quotes a
        // guard's text (`GRAPH`, and the machine's documentation) must come after the guard itself.
        let mut storage = self.storage_types();
        let machine = storage.remove(0);
        let types = [
            storage,
            self.public_enums(),
            self.view_types(),
            self.api_types(),
            self.signal_types(),
            self.rules_type().into_iter().collect(),
        ];
        let conditions = &self.attrs.conditions;
        types
            .into_iter()
            .flatten()
            .chain([implementation, machine])
            .map(|item| quote!(#conditions #item))
            .collect()
    }

    /// `NameState::X`.
    fn state(&self, state: StateId) -> Tokens {
        let (path, variant) = (&self.state_enum, &self.model[state].variant);
        quote!(#path::#variant)
    }

    fn has_machine_hook(&self, moment: MachineMoment) -> bool {
        self.model
            .machine_hooks
            .iter()
            .any(|hook| hook.moment == moment)
    }
}

/// A number with no suffix.
fn number(value: usize) -> Tokens {
    Literal::usize_unsuffixed(value).quoted()
}

/// A private name, such as `__poll3`.
fn private(stem: &str, index: usize) -> Ident {
    format_ident!("__{stem}{index}")
}
