//! The catalogue's operands, tests, values and effects, each behind its index.

use proc_macro2::{Span, TokenStream};

use crate::codegen::method::{Inline, Method};
use crate::codegen::scope::{At, tests_in};
use crate::codegen::{Gen, number, private, signal};
use crate::model::generated;
use crate::model::{Cond, Construct, Effect, Operand, OperandKind, ROOT, Trigger, Value};
use crate::names;
use crate::quote::{Quote, Tokens, format_ident, quote};
use crate::reload::{Catalogue, Compiled, Keyed, adjustable};
use crate::syntax::Constant;
use crate::tokens::Mentions;

impl Gen<'_, '_> {
    /// The type of the event that a piece may read, and of the clock's step.
    pub(super) fn now_types(&self) -> (Tokens, Tokens) {
        let event = if self.model.events.is_some() {
            self.signature.event
        } else {
            quote!(())
        };
        (
            event,
            self.model
                .clock
                .step
                .as_ref()
                .map_or(quote!(__rt::u32), |(_, ty)| quote!(#ty)),
        )
    }

    /// A method that sees the event, if any, and the step, if any.
    pub(super) fn piece_method(&self, name: &str, extra: &Tokens, returns: Tokens) -> Method {
        let (event, step) = self.now_types();
        Method {
            extra: quote!(#extra __event: &__rt::Option<#event>, __elapsed: __rt::Option<#step>,),
            returns,
            ..Method::new(format_ident!("{name}"), ROOT)
        }
    }

    /// A pattern for the `Option` that holds a piece's payload, and that place.
    fn payload_of<T>(&self, compiled: &Compiled<T>) -> Option<(Tokens, Tokens)> {
        match &self.model[compiled.payload?].trigger {
            Trigger::Signal(pattern) => {
                let only = pattern.alternatives.first()?;
                let (name, payload, slot) = (
                    self.signal_struct(only.variant),
                    signal::payload(only),
                    private("signal", only.variant),
                );
                Some((quote!(__rt::Some(#name #payload)), quote!(&self.#slot)))
            }
            other => {
                let wanted = self.event_pattern(other.pattern()?);
                Some((quote!(__rt::Some(#wanted)), quote!(__event)))
            }
        }
    }

    /// The arms of a `match` on an index, with each piece's names in scope.
    fn arms<T: Keyed>(&self, shelf: &[Compiled<T>], body: impl Fn(&T) -> Tokens) -> Tokens {
        let arm = |(index, compiled): (usize, &Compiled<T>)| {
            let (index, body, mentions) = (
                number(index),
                body(&compiled.piece),
                compiled.piece.mentions(),
            );
            let prelude = self.prelude(
                &At::new(compiled.state, false),
                &tests_in(|visit| compiled.piece.pieces(visit)),
            );
            let step = self
                .model
                .clock
                .step
                .iter()
                .map(|(name, _)| name)
                .filter(|name| mentions.has(&names::unraw(name)));
            let (pattern, place): (Vec<_>, Vec<_>) =
                self.payload_of(compiled).into_iter().collect();
            quote!(#index => {
                #prelude
                #(let __rt::Some(#step) = __elapsed else { __rt::impossible() };)*
                #(let #pattern = #place else { __rt::impossible() };)*
                let __result = #body;
                __result
            })
        };
        let arms = shelf.iter().enumerate().map(arm);
        quote!(match __index { #(#arms)* _ => __rt::impossible() })
    }

    pub(super) fn piece_methods(&self, catalogue: &Catalogue) -> Tokens {
        let index = quote!(__index: __rt::u32,);
        let operands = self.arms(&catalogue.operands.pieces, |operand| {
            self.with_reference(operand, |reference| quote!({ let __answer = __with(__rt::operand::Side::new(#reference).value()); __answer }))
        });
        let with = quote!(#index __with: impl ::core::ops::FnOnce(__rt::operand::Value<'_>) -> __rt::bool,);
        let values = self.arms(&catalogue.values.pieces, |(value, class)| {
            let (variant, value) = (
                private("Class", *class),
                match value {
                    Value::Rust(code) => self.expression(code),
                    Value::Data(operand) => self.owned(operand),
                    Value::Field(..) => quote!(__rt::impossible()),
                },
            );
            quote!(__Value::#variant(#value))
        });
        let effects = self.arms(&catalogue.effects.pieces, |effect| {
            self.adjustable_effect(effect)
        });
        let arguments = &self.generics.arguments;
        [
            self.method(
                Method {
                    inline: Inline::Always,
                    ..self.piece_method("__operand", &with, quote!(-> __rt::bool))
                },
                operands,
            ),
            self.method(
                self.piece_method("__test", &index, quote!(-> __rt::bool)),
                self.arms(&catalogue.tests.pieces, |cond| self.truth_of(cond)),
            ),
            self.method(
                self.piece_method("__value", &index, quote!(-> __Value<#arguments>)),
                values,
            ),
            self.method(
                self.piece_method(
                    "__effect",
                    &quote!(#index __constants: &[__rt::rules::Constant],),
                    Tokens::new(),
                ),
                effects,
            ),
        ]
        .into_iter()
        .collect()
    }

    /// An effect as a block, with the constants that rules can change taken from `__constants`.
    fn adjustable_effect(&self, effect: &Effect) -> Tokens {
        let (method, path, name, fields) = match effect {
            Effect::Action(Construct::Data(name, fields)) => {
                (quote!(act), self.model.action_path(), name.ident(), fields)
            }
            Effect::Raise(Construct::Data(name, fields)) => {
                (quote!(raise), self.model.event_path(), name.ident(), fields)
            }
            _ => {
                let statements = self.effects([effect], false);
                return quote!({ #statements });
            }
        };
        let mut constants = (0..).map(number);
        let fields = fields.iter().map(|field| {
            let member = field
                .0
                .text
                .parse()
                .map_or_else(|_| field.0.ident().quoted(), number);
            let index = adjustable(self.model, effect, field).and_then(|_| constants.next());
            let value = index.map_or_else(
                || self.owned(&field.1),
                |index| quote!(__constants[#index].get()),
            );
            quote!(#member: #value)
        });
        quote!(__call.#method(#path::#name { #(#fields),* }))
    }

    /// Whether a type cannot be named outside the machine's own `impl`.
    pub(super) fn is_generic(&self, ty: &TokenStream) -> bool {
        let mentions = Mentions::of(ty);
        let own = self
            .model
            .events
            .iter()
            .flat_map(|events| &events.generics.params);
        mentions.has("impl")
            || mentions.has("Self")
            || self
                .model
                .header
                .generics
                .params
                .iter()
                .chain(own)
                .any(|param| mentions.has(&param.name))
    }

    /// For each operand, what kind of value it has, so that an ill-typed edit is refused. rustc
    /// works that out from a closure that is never called.
    pub(super) fn operand_shapes(&self, catalogue: &Catalogue) -> Vec<Tokens> {
        let shape = |compiled: &Compiled<Operand>| {
            let Some(scope) = self.typed_scope(compiled) else {
                return self.shape_by_use(compiled);
            };
            let shape = self.with_reference(&compiled.piece, |reference| quote!({
                let __shape = match #reference {
                    __operand => (__rt::rules::Peek(&*__rt::operand::Side::new(__operand).view()).scalar(), __rt::rules::Peek(__operand).optional()),
                };
                __shape
            }));
            quote!(__rt::rules::Shape::of(|| { #[allow(unused_imports)] use __rt::rules::Lacking as _; #scope #shape }))
        };
        catalogue.operands.pieces.iter().map(shape).collect()
    }

    /// Declarations of all that an operand reads, unless that takes a generic type.
    fn typed_scope(&self, compiled: &Compiled<Operand>) -> Option<Tokens> {
        let (model, mentions) = (self.model, compiled.piece.mentions());
        let params = model
            .header
            .params
            .iter()
            .map(|param| (param.name.clone(), param.ty.clone()));
        let fields = model
            .visible_fields(compiled.state)
            .into_iter()
            .map(|field| (model[field].name.ident(), model[field].ty.clone()));
        let mut names: Vec<_> = params
            .chain(model.clock.step.clone())
            .chain(fields.map(|(name, ty)| (name, crate::quote::stream!(&mut #ty))))
            .collect();
        names.retain(|(name, _)| mentions.has(&names::unraw(name)));
        let mut payload = Tokens::new();
        if let Some((pattern, _)) = self.payload_of(compiled) {
            let is_signal = matches!(model[compiled.payload?].trigger, Trigger::Signal(_));
            let declared = if is_signal {
                model.signals.as_ref()?
            } else {
                model.events.as_ref()?
            };
            if declared
                .variants
                .iter()
                .any(|variant| self.is_generic(&variant.payload))
                || declared.external.iter().any(|ty| self.is_generic(ty))
            {
                return None;
            }
            payload = quote!(let #pattern = &__rt::missing::<__rt::Option<_>>() else { __rt::impossible() };);
        }
        let tests = tests_in(|visit| compiled.piece.pieces(visit))
            .into_iter()
            .map(|state| generated::is_in(state, Span::call_site()));
        let (names, types): (Vec<_>, Vec<_>) = names.into_iter().collect();
        (!types.iter().any(|ty| self.is_generic(ty))).then(|| quote!(#(let #tests = false;)* #(let mut #names: #types = __rt::missing();)* #payload))
    }

    /// The shape of an operand of a generic type, from the constants that the file compares it with.
    fn shape_by_use(&self, compiled: &Compiled<Operand>) -> Tokens {
        let (model, text) = (self.model, compiled.piece.text(self.model));
        let mut open: Vec<&Cond> = Vec::new();
        for transition in &model.transitions {
            open.extend(&transition.guard);
            transition.target.each_target(&mut |target| {
                if let crate::model::Target::If { branches, .. } = target {
                    open.extend(branches.iter().map(|(cond, _)| cond));
                }
            });
        }
        let (mut kind, mut optional, truth) = (
            quote!(Other),
            false,
            OperandKind::Constant(Constant::Bool(true)),
        );
        while let Some(cond) = open.pop() {
            let pairs = match cond {
                Cond::Compare(sides, _) => {
                    vec![(&sides.0, &sides.2.kind), (&sides.2, &sides.0.kind)]
                }
                Cond::Truth(operand) => vec![(&**operand, &truth)],
                Cond::Named(_, inner) | Cond::Not(inner) => {
                    open.push(inner);
                    continue;
                }
                Cond::All(parts) | Cond::Any(parts) => {
                    open.extend(parts);
                    continue;
                }
                _ => continue,
            };
            for (side, other) in pairs {
                match (&side.kind, other) {
                    (OperandKind::Test(inner), _) => open.push(inner),
                    (_, OperandKind::Constant(constant)) if side.key(model, ROOT).text == text => {
                        match constant {
                            Constant::Null => optional = true,
                            Constant::Bool(_) => kind = quote!(Bool),
                            Constant::Text(_) => kind = quote!(Text),
                            Constant::Integer(_) | Constant::Float(_) => kind = quote!(Number),
                        }
                    }
                    _ => {}
                }
            }
        }
        quote!(__rt::rules::Shape { kind: __rt::rules::Kind::#kind, optional: #optional })
    }

    /// For each class of field, whether it is `Clone` and whether it is `Default`. A generic type is
    /// known to be either only where the compiled file needs that.
    pub(super) fn type_shapes(&self, catalogue: &Catalogue) -> Vec<Tokens> {
        let shape = |ty: &TokenStream| {
            if self.is_generic(ty) {
                return quote!(__rt::rules::Traits {
                    clone: false,
                    default: false
                });
            }
            quote!({
                #[allow(unused_imports)] use __rt::rules::Lacking as _;
                let __type = __rt::rules::Of::<#ty>::new();
                __rt::rules::Traits { clone: __type.is_clone(), default: __type.is_default() }
            })
        };
        catalogue.types.iter().map(shape).collect()
    }
}
