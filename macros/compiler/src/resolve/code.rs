//! The user's Rust, in which `is_in!`, `elapsed!`, `take!`, `raise!` and named conditions are ours.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::declaration::EnumKind;
use super::flow::Plain;
use super::{ROOT, Resolver, Scope};
use crate::diagnostic::nearest;
use crate::model::{Code, Construct, FieldId, Flow, generated};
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
    /// An argument of a used machine.
    Argument,
    Invariant,
}

/// One piece of code while its macros are replaced.
struct Rewriter<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    scope: &'r Scope<'r>,
    place: Place,
    code: Code,
    /// The names that the code itself binds. They are looked for once it has the name of a condition.
    locals: Option<Vec<String>>,
}

impl Resolver<'_> {
    pub(super) fn code(&mut self, written: &syntax::Code, scope: &Scope<'_>, place: Place) -> Code {
        let code = Code {
            tokens: written.tokens.clone(),
            written: written.tokens.clone(),
            tests: Vec::new(),
            timers: Vec::new(),
            parameters: Vec::new(),
            conditions: Vec::new(),
            flow: Flow::PLAIN,
            takes: Vec::new(),
            raises: Vec::new(),
            loc: written.loc.clone(),
        };
        let mut rewriter = Rewriter {
            resolver: self,
            scope,
            place,
            code,
            locals: None,
        };
        if let Some(tokens) = rewriter.rewrite(written.tokens.clone(), false) {
            rewriter.code.tokens = tokens;
        }
        let mut code = rewriter.code;
        let plain: Option<Plain> = match place {
            Place::Default if scope.state == ROOT => Some(Plain::InNew),
            Place::Invariant => Some(Plain::Invariant),
            _ => None,
        };
        self.note_flow(&mut code, plain);
        self.note_parameters(&mut code, scope);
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
        let mut fields = model.named_fields(scope.state, self.written_in).into_iter();
        fields.find(|&field| model[field].name.rust == name)
    }
}

impl Rewriter<'_, '_> {
    /// The tokens with our macros and named conditions replaced, if they have any. With `is_struct`, they
    /// look like the fields of a struct.
    fn rewrite(&mut self, stream: TokenStream, is_struct: bool) -> Option<TokenStream> {
        let found: Vec<TokenTree> = stream.into_iter().collect();
        let mut output = Vec::new();
        let mut changed = false;
        let mut at = 0;
        // Whether the output, as far as it has been searched, may end its hook.
        let mut may_have_left: bool = false;
        let mut searched: usize = 0;
        while let Some(token) = found.get(at) {
            let raised = self.code.raises.len();
            let start = at;
            let mut is_statement: bool = false;
            if let [TokenTree::Ident(name), bang, TokenTree::Group(args), ..] = &found[at..]
                && is_punct(Some(bang), '!')
                && !(at >= 2 && is_pair(&found, at - 2, ':', ':'))
                && let Some(expansion) = self.expand(name, args)
            {
                output.extend(expansion);
                is_statement = name == "raise"
                    && (starts_statement(&found[..start])
                        || tokens::is_group(found[..start].last(), Delimiter::Brace));
                changed = true;
                at += 2;
            } else if let Some(value) = self.condition(&found, at, is_struct) {
                output.extend(value);
                changed = true;
            } else if let TokenTree::Group(group) = token
                && let Some(inner) = self.rewrite(group.stream(), starts_struct(&found, at))
            {
                output.push(tokens::regroup(group, inner).into());
                is_statement = matches!(group.delimiter(), Delimiter::Brace | Delimiter::None)
                    && starts_statement(&found[..start]);
                changed = true;
            } else {
                output.push(token.clone());
            }
            for raise in &mut self.code.raises[raised..] {
                // What a block does after its `raise!` cannot skip that.
                let end: usize = output.len() - usize::from(matches!(token, TokenTree::Group(_)));
                may_have_left |= tokens::may_return(&tokens::stream(&output[searched..end]));
                searched = end;
                raise.repeats |= may_repeat(&found[..start]);
                raise.is_sure &= is_statement && !raise.repeats && !may_have_left;
            }
            at += 1;
        }
        changed.then(|| output.into_iter().collect())
    }

    /// What stands for the token at `at`, if it is a named condition in the place of a value.
    fn condition(
        &mut self,
        found: &[TokenTree],
        at: usize,
        is_struct: bool,
    ) -> Option<TokenStream> {
        let (
            TokenTree::Ident(word),
            Place::Hook | Place::Do | Place::Value | Place::Argument | Place::Invariant,
        ) = (&found[at], self.place)
        else {
            return None;
        };
        let name = Name::of(word);
        if !self.resolver.means_condition(&name, self.scope) || !is_lone_value(found, at) {
            return None;
        }
        let locals = self
            .locals
            .get_or_insert_with(|| tokens::local_names(&self.code.written));
        if locals.contains(&name.rust) {
            return None;
        }
        let mut scope = self.scope.clone();
        scope.bound.extend(locals.iter().cloned());
        let cond = self.resolver.named(&name, &mut scope);
        self.code.flow = self.code.flow | cond.flow();
        let stand_in = Ident::new(
            &format!("__condition_{}", name.rust),
            names::ours_at(word.span()),
        );
        self.code.conditions.push((stand_in.clone(), cond));
        let is_edge = |token: Option<&TokenTree>| token.is_none() || is_punct(token, ',');
        let is_shorthand = is_struct && is_edge(found[..at].last()) && is_edge(found.get(at + 1));
        Some(if is_shorthand {
            quote!(#word: #stand_in)
        } else {
            quote!(#stand_in)
        })
    }

    /// What `name!(args)` stands for, if it is one of our macros.
    fn expand(&mut self, name: &Ident, args: &Group) -> Option<TokenStream> {
        let word = name.to_string();
        let (places, belongs, argument): (&[Place], _, _) = match word.as_str() {
            "is_in" => (
                &[
                    Place::Hook,
                    Place::Guard,
                    Place::Do,
                    Place::Value,
                    Place::Argument,
                    Place::Invariant,
                ],
                "a guard or a hook",
                "State",
            ),
            "elapsed" if self.names_a_state(args) => (
                &[
                    Place::Hook,
                    Place::Guard,
                    Place::Do,
                    Place::Value,
                    Place::Argument,
                    Place::Invariant,
                ],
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
            ("elapsed", _) => self.elapsed(&args, span),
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
        self.code.timers.extend(event.timers);
        self.code.conditions.extend(event.conditions);
        self.code.flow = self.code.flow | event.flow;
        self.code.takes.extend(event.takes);
        self.code.raises.extend(event.raises);
        let call = generated::call();
        let event = event.tokens;
        Some(quote_spanned!(names::ours_at(span)=> #call.raise(#event)))
    }

    fn take(&mut self, field: &Ident) -> Option<TokenStream> {
        let name = Name::of(field);
        let Some(id) = self.resolver.visible_field(&name.rust, self.scope) else {
            let model = &self.resolver.model;
            let visible = model.named_fields(self.scope.state, self.resolver.written_in);
            let known = visible.iter().map(|&field| model[field].name.text.as_str());
            let fix = "`take!` consumes a field of this state, or of one around it";
            self.resolver.diags.unknown_name("field", &name, known, fix);
            return None;
        };
        self.code.takes.push((id, name.loc));
        Some(tokens::one(generated::owned(id, field.span())))
    }

    fn is_in(&mut self, args: &[TokenTree], span: Span) -> Option<TokenStream> {
        let Some(path) = path(args) else {
            return self.fail(
                span,
                "`is_in!` takes one state",
                "write `is_in!(A) || is_in!(B)` for several",
            );
        };
        let state = self.resolver.state(&path, self.scope.state)?;
        self.code.tests.push(state);
        Some(tokens::one(generated::is_in(state, span)))
    }

    /// Whether `args` are a state's name, or a slip for one. Any other `elapsed!` is the user's own macro.
    fn names_a_state(&self, args: &Group) -> bool {
        let path = path(&tokens::list(args.stream()));
        let Some(last) = path.as_ref().and_then(|path| path.segments.last()) else {
            return false;
        };
        let model = &self.resolver.model;
        let looks_like_one =
            names::is_capitalised(&last.rust) && last.rust.contains(char::is_lowercase);
        self.resolver.states.contains_key(&last.rust)
            || looks_like_one
                && model.states.iter().any(|it| {
                    it.variant == last.rust
                        || nearest(&last.rust, [it.name.rust.as_str()]).is_some()
                })
    }

    fn elapsed(&mut self, args: &[TokenTree], span: Span) -> Option<TokenStream> {
        let timer = self.resolver.timer(&path(args)?, self.scope.state)?;
        self.code.timers.push(timer);
        Some(tokens::one(generated::elapsed(timer, span)))
    }
}

/// Whether the word at `at` stands by itself for a value: it is no member, label, path or call.
fn is_lone_value(found: &[TokenTree], at: usize) -> bool {
    let before = found[..at].last();
    let next = found.get(at + 1);
    let follows_path = at >= 2 && is_pair(found, at - 2, ':', ':');
    let is_assigned = is_punct(next, '=')
        && !is_pair(found, at + 1, '=', '=')
        && !is_pair(found, at + 1, '=', '>');
    let is_called = tokens::is_group(next, Delimiter::Parenthesis)
        || (is_punct(next, '!') && !is_pair(found, at + 1, '!', '='));
    !(is_punct(before, '.')
        || is_punct(before, '\'')
        || follows_path
        || is_punct(next, ':')
        || is_assigned
        || is_called)
}

/// Whether what follows these tokens is a statement of their block, and runs whenever that gets so far.
fn starts_statement(before: &[TokenTree]) -> bool {
    before.is_empty() || is_punct(before.last(), ';')
}

/// Whether what follows these tokens may be in a loop, a closure or a macro. In doubt, it may.
fn may_repeat(before: &[TokenTree]) -> bool {
    let statement = before.rsplit(|it| is_punct(Some(it), ';')).next();
    let statement = statement.unwrap_or_default();
    let ends_value = |token: Option<&TokenTree>| match token {
        Some(TokenTree::Ident(word)) => {
            !["move", "async", "return", "break", "mut"].contains(&&*word.to_string())
        }
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::Parenthesis,
        Some(TokenTree::Literal(_)) => true,
        _ => false,
    };
    let is_macro = is_punct(before.last(), '!');
    is_macro
        || statement.iter().enumerate().any(|(at, token)| match token {
            TokenTree::Ident(word) => {
                ["for", "while", "loop", "macro_rules"].contains(&&*word.to_string())
            }
            TokenTree::Punct(punct) if punct.as_char() == '|' => {
                let is_second = at > 0 && is_pair(statement, at - 1, '|', '|');
                !is_second && !ends_value(statement[..at].last())
            }
            _ => false,
        })
}

/// Whether the group at `at` is braces after a capitalised name, and no `if` or `while` wants them.
fn starts_struct(found: &[TokenTree], at: usize) -> bool {
    let is_type = matches!(found[..at].last(), Some(TokenTree::Ident(name)) if names::is_capitalised(&name.to_string()));
    let mut statement = found[..at]
        .iter()
        .rev()
        .take_while(|it| !is_punct(Some(it), ';') && !tokens::is_group(Some(it), Delimiter::Brace));
    is_type
        && tokens::is_group(found.get(at), Delimiter::Brace)
        && !statement.any(|it| {
            ["if", "while"]
                .iter()
                .any(|word| tokens::is_word(Some(it), word))
        })
}

/// The path of a state that `args` consist of.
fn path(args: &[TokenTree]) -> Option<syntax::Path> {
    let mut path = syntax::Path {
        segments: Vec::new(),
        absolute: false,
        loc: args.first()?.span().into(),
    };
    for token in args {
        match token {
            TokenTree::Ident(name) => path.segments.push(Name::of(name)),
            TokenTree::Punct(punct) if matches!(punct.as_char(), '.' | ':') => {}
            _ => return None,
        }
    }
    Some(path)
}
