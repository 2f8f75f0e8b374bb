//! The user's Rust, in which `is_in!`, `take!` and `raise!` are ours.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};

use super::{Resolver, Scope};
use crate::model::generated;
use crate::model::{Code, Construct, Effect, FieldId};
use crate::names::{self, Name};
use crate::quote::{build, quote, stream};
use crate::source::Loc;
use crate::syntax;
use crate::tokens::{self, is_pair, is_punct};

/// The kinds of place where code stands. They differ in which of our macros they allow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Hook,
    Guard,
    Do,
    Value,
    Default,
}

/// The two enums whose values the machine makes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Made {
    Event,
    Action,
}

impl Resolver<'_> {
    pub(super) fn code(&mut self, written: &syntax::Code, scope: &Scope<'_>, place: Place) -> Code {
        let mut code = Code {
            tokens: written.tokens.clone(),
            written: written.tokens.clone(),
            tests: Vec::new(),
            takes: Vec::new(),
            loc: written.loc.clone(),
        };
        if let Some(tokens) = self.rewrite(written.tokens.clone(), &mut code, scope, place) {
            code.tokens = tokens;
        }
        code
    }

    /// The tokens with our macros replaced, if they have any.
    fn rewrite(
        &mut self,
        stream: TokenStream,
        code: &mut Code,
        scope: &Scope<'_>,
        place: Place,
    ) -> Option<TokenStream> {
        let found: Vec<TokenTree> = stream.into_iter().collect();
        let (mut out, mut changed, mut at) = (Vec::new(), false, 0);
        while let Some(token) = found.get(at) {
            let mut replacement = None;
            match (token, found.get(at + 2)) {
                (TokenTree::Ident(name), Some(TokenTree::Group(args)))
                    if is_punct(found.get(at + 1), '!')
                        && !(at >= 2 && is_pair(&found, at - 2, ':', ':')) =>
                {
                    replacement = self.expand(name, args, code, scope, place);
                    at += if replacement.is_some() { 2 } else { 0 };
                }
                (TokenTree::Group(group), _) => {
                    replacement = self
                        .rewrite(group.stream(), code, scope, place)
                        .map(|inner| {
                            let mut rewritten = Group::new(group.delimiter(), inner);
                            rewritten.set_span(group.span());
                            TokenTree::from(rewritten).into()
                        });
                }
                _ => {}
            }
            changed |= replacement.is_some();
            match replacement {
                Some(replacement) => out.extend(replacement),
                None => out.push(token.clone()),
            }
            at += 1;
        }
        changed.then(|| out.into_iter().collect())
    }

    fn expand(
        &mut self,
        name: &Ident,
        args: &Group,
        code: &mut Code,
        scope: &Scope<'_>,
        place: Place,
    ) -> Option<TokenStream> {
        let word = name.to_string();
        let (allowed, belongs, example) = match word.as_str() {
            "is_in" => (
                place != Place::Default,
                "a guard or a hook",
                "is_in!(State)",
            ),
            "take" => (
                matches!(place, Place::Do | Place::Value),
                "a transition's `do` or its target's braces",
                "take!(field)",
            ),
            "raise" => (
                matches!(place, Place::Hook | Place::Do),
                "a hook or a `do` block",
                "raise!(Event)",
            ),
            _ => return None,
        };
        let (loc, span) = (Loc::from(name.span()), names::ours_at(name.span()));
        let found = tokens::list(args.stream());
        let expansion = if !allowed {
            self.diags
                .error(&loc, format!("`{word}!` cannot be used here"))
                .help(format!("it belongs in {belongs}"));
            None
        } else if let ("raise", [_, ..]) = (word.as_str(), &found[..]) {
            let comma = usize::from(found.len() > 1 && is_punct(found.last(), ','));
            match self.construct(
                &syntax::Construct::new(&found[..found.len() - comma]),
                Made::Event,
                scope,
                place,
            ) {
                Some(Construct::Rust(event)) => {
                    code.tests.extend(event.tests);
                    code.takes.extend(event.takes);
                    let (call, event) = (generated::call(), event.tokens);
                    Some(stream!(at span=> #call.raise(#event)))
                }
                _ => Some(stream!(())),
            }
        } else if let ("take", [TokenTree::Ident(field)]) = (word.as_str(), &found[..]) {
            self.field(&Name::of(field), scope).map(|id| {
                code.takes.push((id, field.span().into()));
                TokenTree::from(generated::owned(id, field.span())).into()
            })
        } else if word == "is_in"
            && found
                .iter()
                .any(|token| matches!(token, TokenTree::Ident(_)))
        {
            let names = found.iter().filter_map(|token| {
                if let TokenTree::Ident(name) = token {
                    Some(Name::of(name))
                } else {
                    None
                }
            });
            if found.iter().any(|token| {
                !matches!(token, TokenTree::Ident(_))
                    && !is_punct(Some(token), '.')
                    && !is_punct(Some(token), ':')
            }) {
                self.diags
                    .error(&loc, "`is_in!` takes one state")
                    .help("write `is_in!(A) || is_in!(B)` for several");
                return Some(stream!(false));
            }
            let path = syntax::Path {
                segments: names.collect(),
                absolute: false,
                loc: found[0].span().into(),
            };
            Some(
                self.state(&path, scope.state)
                    .map_or(stream!(false), |state| {
                        code.tests.push(state);
                        TokenTree::from(generated::is_in(state, span)).into()
                    }),
            )
        } else {
            self.diags
                .error(&loc, format!("`{word}!` takes one argument"))
                .help(format!("write it like this: `{example}`"));
            None
        };
        Some(expansion.unwrap_or_else(|| match word.as_str() {
            "is_in" => stream!(false),
            "raise" => stream!(()),
            _ => self.diags.last_as_expression(),
        }))
    }

    /// The field that code in `scope` means by `name`, if there is one.
    pub(super) fn visible_field(&self, name: &str, scope: &Scope<'_>) -> Option<FieldId> {
        let mut fields = self
            .model
            .upwards(scope.state)
            .flat_map(|state| &self.model[state].fields);
        fields
            .find(|&&field| self.model[field].name.rust == name)
            .copied()
    }

    fn field(&mut self, name: &Name, scope: &Scope<'_>) -> Option<FieldId> {
        let found = self.visible_field(&name.rust, scope);
        if found.is_none() {
            let visible = self.model.visible_fields(scope.state);
            let known = visible
                .iter()
                .map(|&field| self.model[field].name.text.as_str());
            self.diags.unknown(
                &name.loc,
                "field",
                &name.text,
                known,
                "`take!` consumes a field of this state, or of one around it",
            );
        }
        found
    }

    pub(super) fn effect(
        &mut self,
        effect: &syntax::Effect,
        scope: &Scope<'_>,
        place: Place,
    ) -> Option<Effect> {
        match effect {
            syntax::Effect::Run(block) => Some(Effect::Run(self.code(block, scope, place))),
            syntax::Effect::Action(action) => self
                .construct(action, Made::Action, scope, place)
                .map(Effect::Action),
            syntax::Effect::Raise(event) => self
                .construct(event, Made::Event, scope, place)
                .map(Effect::Raise),
        }
    }

    fn construct(
        &mut self,
        written: &syntax::Construct,
        made: Made,
        scope: &Scope<'_>,
        place: Place,
    ) -> Option<Construct> {
        let (kind, declared, table) = match made {
            Made::Event => ("event", &self.model.events, &mut self.events),
            Made::Action => ("action", &self.model.actions, &mut self.actions),
        };
        let name = match written {
            syntax::Construct::Variant(name, _) | syntax::Construct::Data(name, _) => Some(name),
            syntax::Construct::Rust(code) if declared.is_none() => {
                self.diags
                    .error(&code.loc, format!("this machine has no {kind}s"))
                    .help(format!("declare them: `{kind}s {{ .. }}`"));
                return None;
            }
            syntax::Construct::Rust(_) => None,
        };
        let external = declared
            .as_ref()
            .is_some_and(|declared| declared.external.is_some());
        if let Some(name) = name.filter(|name| !external && table.find(name).is_none()) {
            table.unknown(
                kind,
                name,
                format!("declare it: `{kind}s {{ {} }}`", name.rust),
                self.diags,
            );
            return None;
        }
        self.model.raises |= made == Made::Event;
        Some(match written {
            syntax::Construct::Rust(code) => Construct::Rust(self.code(code, scope, place)),
            syntax::Construct::Data(name, fields) => Construct::Data(
                name.clone(),
                fields
                    .iter()
                    .map(|(field, value)| (field.clone(), self.operand(value, scope)))
                    .collect(),
            ),
            syntax::Construct::Variant(name, payload) => {
                let path = if made == Made::Event {
                    self.model.event_path()
                } else {
                    self.model.action_path()
                };
                let variant = name.ident();
                let path = build(|| quote!(#path::).located_at(variant.span()));
                let whole = syntax::Code {
                    tokens: stream!(#path #variant #payload),
                    loc: name.loc.clone(),
                };
                let mut code = self.code(&whole, scope, place);
                // A file's spelling need not be a token, so diagrams take it from the name.
                code.written = payload.clone();
                if made == Made::Action {
                    return Some(Construct::Variant(name.clone(), code));
                }
                Construct::Rust(code)
            }
        })
    }
}
