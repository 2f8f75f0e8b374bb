//! The user's Rust, in which `is_in!`, `take!` and `raise!` are ours.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::declaration::EnumKind;
use super::{Resolver, Scope};
use crate::model::{Code, Construct, FieldId, generated};
use crate::names::{self, Name};
use crate::syntax;
use crate::tokens::{self, Mentions, is_pair, is_punct};

/// The kinds of place where code stands. They differ in which of our macros they allow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Hook,
    Guard,
    Do,
    Value,
    Default,
}

/// One piece of code while its macros are replaced.
struct Rewriter<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    scope: &'r Scope<'r>,
    place: Place,
    code: Code,
}

impl Resolver<'_> {
    pub(super) fn code(&mut self, written: &syntax::Code, scope: &Scope<'_>, place: Place) -> Code {
        let code = Code {
            tokens: written.tokens.clone(),
            written: written.tokens.clone(),
            tests: Vec::new(),
            takes: Vec::new(),
            loc: written.loc.clone(),
        };
        let mut rewriter = Rewriter {
            resolver: self,
            scope,
            place,
            code,
        };
        if let Some(tokens) = rewriter.rewrite(written.tokens.clone()) {
            rewriter.code.tokens = tokens;
        }
        let mut code = rewriter.code;
        if !scope.unseen.is_empty() {
            let mentions = Mentions::of(&code.tokens);
            let hidden = scope.unseen.iter().filter(|name| mentions.has(name));
            self.model.hidden.extend(hidden.cloned());
            let is_unseen = |word: &str| scope.unseen.iter().any(|name| name == word);
            code.tokens = tokens::ours_where(&code.tokens, &is_unseen);
        }
        code
    }

    /// The field that code in `scope` means by `name`, if there is one.
    pub(super) fn visible_field(&self, name: &str, scope: &Scope<'_>) -> Option<FieldId> {
        let model = &self.model;
        let fields = model
            .upwards(scope.state)
            .flat_map(|state| &model[state].fields);
        fields
            .copied()
            .find(|&field| model[field].name.rust == name)
    }
}

impl Rewriter<'_, '_> {
    /// The tokens with our macros replaced, if they have any.
    fn rewrite(&mut self, stream: TokenStream) -> Option<TokenStream> {
        let found: Vec<TokenTree> = stream.into_iter().collect();
        let mut output = Vec::new();
        let mut changed = false;
        let mut at = 0;
        while let Some(token) = found.get(at) {
            if let [TokenTree::Ident(name), bang, TokenTree::Group(args), ..] = &found[at..]
                && is_punct(Some(bang), '!')
                && !(at >= 2 && is_pair(&found, at - 2, ':', ':'))
                && let Some(expansion) = self.expand(name, args)
            {
                output.extend(expansion);
                changed = true;
                at += 2;
            } else if let TokenTree::Group(group) = token
                && let Some(inner) = self.rewrite(group.stream())
            {
                output.push(tokens::regroup(group, inner).into());
                changed = true;
            } else {
                output.push(token.clone());
            }
            at += 1;
        }
        changed.then(|| output.into_iter().collect())
    }

    /// What `name!(args)` stands for, if it is one of our macros.
    fn expand(&mut self, name: &Ident, args: &Group) -> Option<TokenStream> {
        let word = name.to_string();
        let (places, belongs, argument): (&[Place], _, _) = match word.as_str() {
            "is_in" => (
                &[Place::Hook, Place::Guard, Place::Do, Place::Value],
                "a guard or a hook",
                "State",
            ),
            "take" => (
                &[Place::Do, Place::Value],
                "a transition's `do` or its target's braces",
                "field",
            ),
            "raise" => (&[Place::Hook, Place::Do], "a hook or a `do` block", "Event"),
            _ => return None,
        };
        let args = tokens::list(args.stream());
        let has_name = args
            .iter()
            .any(|token| matches!(token, TokenTree::Ident(_)));
        let span = name.span();
        let expansion = match (word.as_str(), &args[..]) {
            _ if !places.contains(&self.place) => {
                let message = format!("`{word}!` cannot be used here");
                self.fail(span, &message, &format!("it belongs in {belongs}"))
            }
            ("raise", [_, ..]) => self.raise(&args, span),
            ("take", [TokenTree::Ident(field)]) => self.take(field),
            ("is_in", _) if has_name => self.is_in(&args, span),
            _ => {
                let fix = format!("write it like this: `{word}!({argument})`");
                self.fail(span, &format!("`{word}!` takes one argument"), &fix)
            }
        };
        // After an error, a value of the right type keeps rustc from reporting more.
        Some(expansion.unwrap_or_else(|| match word.as_str() {
            "is_in" => quote!(false),
            "raise" => quote!(()),
            _ => self.resolver.diags.last_as_expression(),
        }))
    }

    fn fail(&mut self, span: Span, message: &str, fix: &str) -> Option<TokenStream> {
        self.resolver.diags.error(&span.into(), message).help(fix);
        None
    }

    fn raise(&mut self, args: &[TokenTree], span: Span) -> Option<TokenStream> {
        let comma = usize::from(args.len() > 1 && is_punct(args.last(), ','));
        let written = syntax::Construct::new(&args[..args.len() - comma]);
        let event = self
            .resolver
            .construct(&written, EnumKind::Event, self.scope, self.place);
        let Construct::Rust(event) = event? else {
            return None;
        };
        self.code.tests.extend(event.tests);
        self.code.takes.extend(event.takes);
        let call = generated::call();
        let event = event.tokens;
        Some(quote_spanned!(names::ours_at(span)=> #call.raise(#event)))
    }

    fn take(&mut self, field: &Ident) -> Option<TokenStream> {
        let name = Name::of(field);
        let Some(id) = self.resolver.visible_field(&name.rust, self.scope) else {
            let model = &self.resolver.model;
            let visible = model.visible_fields(self.scope.state);
            let known = visible.iter().map(|&field| model[field].name.text.as_str());
            let fix = "`take!` consumes a field of this state, or of one around it";
            self.resolver.diags.unknown_name("field", &name, known, fix);
            return None;
        };
        self.code.takes.push((id, name.loc));
        Some(tokens::one(generated::owned(id, field.span())))
    }

    fn is_in(&mut self, args: &[TokenTree], span: Span) -> Option<TokenStream> {
        let mut path = syntax::Path {
            segments: Vec::new(),
            absolute: false,
            loc: args[0].span().into(),
        };
        for token in args {
            match token {
                TokenTree::Ident(name) => path.segments.push(Name::of(name)),
                TokenTree::Punct(punct) if matches!(punct.as_char(), '.' | ':') => {}
                _ => {
                    let fix = "write `is_in!(A) || is_in!(B)` for several";
                    return self.fail(span, "`is_in!` takes one state", fix);
                }
            }
        }
        let state = self.resolver.state(&path, self.scope.state)?;
        self.code.tests.push(state);
        Some(tokens::one(generated::is_in(state, span)))
    }
}
