//! The public methods that make and drive a machine, with and without an observer.

use super::generics::Parts;
use super::method::Signature;
use super::storage::Slot;
use super::{Gen, number};
use crate::model::ROOT;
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
                .map(|actions| super::generics::enum_generics(self.model, actions).arguments),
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
                        super::generics::enum_type(self.model, actions, "Action").0,
                        number(self.plan.action_capacity),
                    );
                    (
                        crate::quote::Quote::quoted(
                            &super::generics::enum_generics(self.model, actions).declared,
                        ),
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
        drivers.extend(self.model.events.as_ref().map(|_| Driver {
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
}
