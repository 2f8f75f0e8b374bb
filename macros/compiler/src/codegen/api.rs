//! Making, starting, stopping and driving a machine, with and without an observer.

use super::commit::Builder;
use super::generics::Parts;
use super::scope::{Inline, Method, Signature};
use super::storage::Slot;
use super::{Gen, number};
use crate::lists::{Bag, Gather};
use crate::model::{ROOT, StateId};
use crate::plan::Scope;
use crate::quote::{Tokens, format_ident, quote};

/// A public method that runs the machine.
pub(super) struct Driver {
    pub doc: &'static str,
    pub name: &'static str,
    /// The private method behind it.
    pub inner: &'static str,
    pub lifetimes: Tokens,
    /// The parameters before the machine's own, and the same as arguments.
    pub leading: (Tokens, Tokens),
}

impl Gen<'_, '_> {
    /// `NameStep`, with its arguments.
    pub(super) fn step_type(&self) -> Tokens {
        let (name, arguments) = (
            format_ident!("{}Step", self.model.header.name),
            self.model
                .actions
                .as_ref()
                .map(|actions| self.enum_generics(actions).arguments),
        );
        quote!(#name<#arguments>)
    }

    pub(super) fn api_types(&self) -> Vec<Tokens> {
        let (model, runtime, vis, machine) = (
            self.model,
            self.runtime,
            &self.model.header.vis,
            &self.model.header.name,
        );
        let (step, observed) = (model.type_name("Step"), model.type_name("Observed"));
        let (generics, ty) =
            model
                .actions
                .as_ref()
                .map_or((Tokens::new(), quote!(#runtime::Step)), |actions| {
                    let (action, capacity) = (
                        self.enum_type(actions, "Action").0,
                        number(self.plan.action_capacity),
                    );
                    (
                        self.enum_generics(actions).declared,
                        quote!(#runtime::ActionStep<#action, #capacity>),
                    )
                });
        let Parts {
            declared,
            arguments,
            predicates,
            ..
        } = &self.generics;
        vec![
            quote! {
                /// What one call of the machine did.
                #[allow(dead_code, type_alias_bounds, private_interfaces)]
                #vis type #step<#generics> = #ty;
            },
            quote! {
                /// The machine with an observer, which is told what each call does.
                #[allow(dead_code, missing_debug_implementations)]
                #vis struct #observed<'__borrow, #declared __Observer: ?::core::marker::Sized> where #predicates {
                    machine: &'__borrow mut #machine<#arguments>,
                    observer: &'__borrow mut __Observer,
                }
            },
        ]
    }

    pub(super) fn drivers(&self) -> Vec<Driver> {
        let Signature {
            public_step,
            public_step_arg,
            event,
            event_lifetimes,
            ..
        } = &self.signature;
        let plain = |doc, name, inner| Driver {
            doc,
            name,
            inner,
            lifetimes: Tokens::new(),
            leading: Default::default(),
        };
        let mut drivers = vec![
            plain(
                "Enters the initial states, unless the machine is running. A finished one starts afresh.",
                "start",
                "__restart",
            ),
            plain(
                "Exits every state. The machine is then finished.",
                "stop",
                "__stop",
            ),
            Driver {
                leading: (*public_step, *public_step_arg),
                ..plain(
                    "Advances timers, checks polled transitions and runs `tick` hooks. A new machine starts first.",
                    "tick",
                    "__tick",
                )
            },
        ];
        drivers.put_all(self.model.events.as_ref().map(|_| Driver {
            lifetimes: *event_lifetimes,
            leading: (quote!(event: #event,), quote!(event,)),
            ..plain("Offers an event to the active states, innermost first. A new machine starts first.", "handle", "__handle")
        }));
        drivers
    }

    /// A public method on `machine`, which reports to `probe`.
    pub(super) fn driver(&self, driver: &Driver, machine: &Tokens, probe: &Tokens) -> Tokens {
        let Driver {
            doc,
            lifetimes,
            leading: (leading, leading_args),
            ..
        } = driver;
        let (name, inner) = (
            format_ident!("{}", driver.name),
            format_ident!("{}", driver.inner),
        );
        let (
            vis,
            step,
            Signature {
                public,
                public_args,
                ..
            },
        ) = (&self.model.header.vis, self.step_type(), &self.signature);
        let finish = if self.model.actions.is_some() {
            quote!(action_step)
        } else {
            quote!(step)
        };
        quote! {
            #[doc = #doc]
            #[inline]
            #vis fn #name<#lifetimes>(&mut self, #leading #public) -> #step {
                let mut __call = __rt::Call::new(#probe);
                #machine.#inner(&mut __call, #leading_args #public_args);
                __call.#finish()
            }
        }
    }

    pub(super) fn calls(&self) -> Tokens {
        let (model, vis, storage) = (self.model, &self.model.header.vis, self.storage_enum(None));
        let (mut params, mut defaults, mut names) = (Tokens::new(), Tokens::new(), Vec::new());
        for field in model[ROOT].fields.iter().map(|&field| &model[field]) {
            let (name, ty) = (field.name.ident(), &field.ty);
            match field
                .default
                .as_ref()
                .map(|default| self.expression(default))
            {
                Some(default) => defaults.extend(quote!(let #name: #ty = #default;)),
                None => params.extend(quote!(#name: #ty,)),
            }
            names.push(name);
        }
        let constant = defaults.is_empty().then(|| quote!(const));
        let slots = self
            .slots()
            .into_iter()
            .map(|Slot { name, empty, .. }| quote!(#name: #empty));
        let drivers = self
            .drivers()
            .into_iter()
            .map(|driver| self.driver(&driver, &quote!(self), &quote!(())));
        let (observed, arguments) = (
            format_ident!("{}Observed", model.header.name),
            &self.generics.arguments,
        );
        quote! {
            /// A machine that has not started. No hook runs.
            #[must_use]
            #[inline]
            #vis #constant fn new(#params) -> Self {
                #defaults
                Self { __state: #storage::__New, #(#names,)* #(#slots,)* }
            }

            #(#drivers)*

            /// The machine, with calls that also report to `observer`. Plain calls pay nothing for this.
            #[must_use]
            #[inline]
            #vis fn observed<'__borrow, __Observer: __rt::Observer + ?::core::marker::Sized>(
                &'__borrow mut self,
                observer: &'__borrow mut __Observer,
            ) -> #observed<'__borrow, #arguments __Observer> {
                #observed { machine: self, observer }
            }
        }
    }

    pub(super) fn default_impl(&self) -> Tokens {
        let (
            name,
            Parts {
                declared,
                arguments,
                predicates,
                ..
            },
        ) = (&self.model.header.name, &self.generics);
        if self.model[ROOT]
            .fields
            .iter()
            .any(|&field| self.model[field].default.is_none())
        {
            return Tokens::new();
        }
        quote! {
            #[automatically_derived]
            impl<#declared> __rt::Default for #name<#arguments> where #predicates {
                #[inline]
                fn default() -> Self { Self::new() }
            }
        }
    }

    pub(super) fn observed_impl(&self) -> Tokens {
        let (
            name,
            Parts {
                declared,
                arguments,
                predicates,
                ..
            },
        ) = (&self.model.header.name, &self.generics);
        let (observed, probe) = (
            format_ident!("{}Observed", name),
            quote!(__rt::Watch(<#name<#arguments>>::GRAPH, &mut *self.observer)),
        );
        let drivers = self
            .drivers()
            .into_iter()
            .map(|driver| self.driver(&driver, &quote!(self.machine), &probe));
        let with_rules = self.rule_drivers(true);
        quote! {
            impl<#declared __Observer: __rt::Observer + ?::core::marker::Sized> #observed<'_, #arguments __Observer> where #predicates {
                #(#drivers)*
                #with_rules
            }
        }
    }

    /// The leaf that `start` always ends in, if the machine then has only that one and can go on.
    fn first_leaf(&self) -> Option<StateId> {
        let (model, leaf) = (self.model, self.plan.start.landing());
        let is_plain = !self.settles && model.lanes.len() == 1;
        (is_plain && model[leaf].children.is_empty() && !model.ends_machine(leaf)).then_some(leaf)
    }

    /// Starts a new machine, and leaves the function if the machine is finished. `first_call` may
    /// give the whole call for the leaf that `start` ends in.
    pub(super) fn ensure_running(&self, first_call: &dyn Fn(StateId) -> Option<Tokens>) -> Tokens {
        let (storage, start) = (
            self.storage_enum(None),
            self.invoke(&format_ident!("__start"), false, &Tokens::new()),
        );
        let parallel = self.model.is_parallel(ROOT);
        let finals = self
            .finals(ROOT)
            .filter(|_| !parallel)
            .map(|state| self.pattern(state));
        let complete = (parallel && self.model.can_complete(ROOT))
            .then(|| self.is_complete(ROOT))
            .into_iter();
        if self.plan.layout.is_variant(ROOT) && !self.model.can_complete(ROOT) {
            // The tag hides in a member of the one running variant, and is dear to decode in full.
            let running = self.pattern(ROOT);
            return quote! {
                loop {
                    if let #running = self.__state { break; }
                    __rt::rarely();
                    let #storage::__New = self.__state else { return };
                    #start;
                }
            };
        }
        if let Some(call) = self.first_leaf().and_then(first_call) {
            // Where the cold path joins the hot one, the optimiser loads early what `start` wrote.
            return quote! {
                match self.__state {
                    #storage::__New => { __rt::rarely(); #start; #call return; }
                    #storage::__Vacant { .. } #(| #finals)* => return,
                    _ => {}
                }
            };
        }
        // As a `match` with nothing before the next one, this merges into the dispatch on the state.
        quote! {
            loop {
                match self.__state {
                    #storage::__New => { __rt::rarely(); #start }
                    #storage::__Vacant { .. } #(| #finals)* => return,
                    _ => break,
                }
            }
            #(if #complete { return; })*
        }
    }

    pub(super) fn life_cycle(&self) -> Tokens {
        let (storage, root, nothing, settle) = (
            self.storage_enum(None),
            self.state(ROOT),
            Tokens::new(),
            self.settle(),
        );
        let [start, stop, restart, handle] = ["__start", "__stop", "__restart", "__handle"]
            .map(|name| Method::new(format_ident!("{name}"), ROOT));
        let (start_call, stop_call) = (
            self.invoke(&start.name, false, &nothing),
            self.invoke(&stop.name, false, &nothing),
        );
        let mut builder = Builder::default();
        let (value, entries) = (
            self.build(&self.plan.start, &mut builder),
            self.enter_scope(&self.plan.start, true),
        );
        let (statements, exits, stopped) = (
            builder.statements,
            self.exit_scope(
                Scope {
                    top: ROOT,
                    inclusive: true,
                },
                ROOT,
            ),
            self.stopped(),
        );
        let reset = |slots: Vec<Slot>| -> Tokens {
            slots
                .into_iter()
                .map(|Slot { name, empty, .. }| quote!(self.#name = #empty;))
                .gather()
        };
        let (forget_all, forget_history) = (reset(self.slots()), reset(self.memory_slots()));
        let (stir, unexited) = (
            self.stir(),
            self.model
                .exits_on_finish()
                .then(|| quote!(&&!self.is_finished())),
        );
        let mut output = self.method(
            start,
            quote!(#statements self.__state = #value; __call.changed(); #stir #entries #settle),
        );
        output.extend(self.method(
            stop,
            quote! {
                if self.is_in(#root) #unexited {
                    let __next = #root;
                    __call.changed();
                    #exits
                }
                self.__state = #stopped;
                #forget_all
            },
        ));
        output.extend(self.method(
            restart,
            quote! {
                if let #storage::__Vacant { .. } = self.__state {
                    // A panic after `take!` stops the machine without `stop`.
                    #forget_history
                } else if self.is_finished() {
                    #stop_call;
                    while __call.raised().is_some() {}
                } else if self.is_in(#root) {
                    return;
                }
                #start_call;
            },
        ));
        if self.model.events.is_some() {
            let (running, dispatch) = (
                self.ensure_running(&|leaf| self.offer_alone(leaf)),
                self.invoke(&format_ident!("__dispatch"), false, &quote!(__event,)),
            );
            let room = self.settles.then(|| {
                quote!(if __call.overflowed() {
                    return;
                })
            });
            output.extend(self.method(
                Method {
                    inline: Inline::Always,
                    takes_event: true,
                    ..handle
                },
                quote!(#running #room #stir #dispatch; #settle),
            ));
        }
        output
    }
}
