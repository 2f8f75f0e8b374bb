//! What a hook or a `do` does: its code, the actions that it returns and the events that it raises.

use quote::quote;

use super::code::Place;
use super::declaration::EnumKind;
use super::{Resolver, Scope};
use crate::model::{Construct, Effect, Raise};
use crate::{syntax, tokens};

impl Resolver<'_> {
    pub(super) fn effect(
        &mut self,
        effect: &syntax::Effect,
        scope: &Scope<'_>,
        place: Place,
    ) -> Option<Effect> {
        Some(match effect {
            syntax::Effect::Run(block) => Effect::Run(self.code(block, scope, place)),
            syntax::Effect::Set(name, value) => self.set(name, value, scope)?,
            syntax::Effect::Call(call) => Effect::Call(self.call_item(call, scope)),
            syntax::Effect::Action(action) => {
                Effect::Action(self.construct(action, EnumKind::Action, scope, place)?)
            }
            syntax::Effect::Raise(event) => {
                Effect::Raise(self.construct(event, EnumKind::Event, scope, place)?)
            }
        })
    }

    /// A `do`. That of an `initial` runs once its state has been entered, and sees nothing that the tree bound.
    pub(super) fn effects_of_do(
        &mut self,
        effects: &[syntax::Effect],
        scope: &Scope<'_>,
    ) -> Vec<Effect> {
        let after_entry = Scope::of(scope.state, false);
        let (scope, place) = match scope.trigger {
            Some(syntax::Trigger::Initial) => (&after_entry, Place::Hook),
            _ => (scope, Place::Do),
        };
        effects
            .iter()
            .filter_map(|it| self.effect(it, scope, place))
            .collect()
    }

    pub(super) fn construct(
        &mut self,
        written: &syntax::Construct,
        kind: EnumKind,
        scope: &Scope<'_>,
        place: Place,
    ) -> Option<Construct> {
        match written {
            syntax::Construct::Rust(code) => self.require_enum(kind, &code.loc)?,
            _ if self.is_external(kind) => {}
            syntax::Construct::Variant(name, _) | syntax::Construct::Data(name, _) => {
                self.variant(kind, name)?;
            }
        }
        self.model.raises |= kind == EnumKind::Event;
        let raised = |variant: Option<String>| {
            (kind == EnumKind::Event).then_some(Raise {
                variant,
                repeats: false,
                is_sure: true,
            })
        };
        let (name, payload) = match written {
            syntax::Construct::Rust(code) => {
                let mut code = self.code(code, scope, place);
                code.raises.extend(raised(None));
                return Some(Construct::Rust(code));
            }
            syntax::Construct::Data(name, fields) => {
                let fields = fields.iter();
                let fields =
                    fields.map(|(field, value)| (field.clone(), self.operand(value, scope)));
                return Some(Construct::Data(name.clone(), fields.collect()));
            }
            syntax::Construct::Variant(name, payload) => (name, payload),
        };
        let path = match kind {
            EnumKind::Action => self.model.action_path(),
            _ => self.model.event_path(),
        };
        let variant = name.ident();
        let path = tokens::located(quote!(#path::), variant.span());
        let whole = syntax::Code {
            tokens: quote!(#path #variant #payload),
            loc: name.loc.clone(),
        };
        let mut code = self.code(&whole, scope, place);
        // A file's spelling need not be a token, so diagrams take it from the name.
        code.written = payload.clone();
        code.raises.extend(raised(Some(name.rust.clone())));
        Some(match kind {
            EnumKind::Action => Construct::Variant(name.clone(), code),
            _ => Construct::Rust(code),
        })
    }
}
