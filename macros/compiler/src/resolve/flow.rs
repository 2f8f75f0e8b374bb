//! `?`, `.await` and `return` in the user's Rust.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote_spanned;

use super::Resolver;
use crate::diagnostic::Diagnostics;
use crate::model::{Code, Flow};
use crate::names::ours_at;
use crate::tokens::{self, follows_operand, is_group, is_pair, is_punct, is_word};

/// Code that can neither fail nor await, whatever its machine may.
#[derive(Clone, Copy)]
pub(super) enum Plain {
    /// The default of one of the root's fields.
    InNew,
    Invariant,
}

impl Resolver<'_> {
    /// Notes whether `code` may fail or await, and reports where it must not.
    pub(super) fn note_flow(&mut self, code: &mut Code, plain: Option<Plain>) {
        let allowed = if plain.is_some() {
            Flow::PLAIN
        } else {
            self.model.flow()
        };
        // A macro may hide either. To expect them where they are not costs only a wider signature.
        let own = Flow {
            fails: allowed.fails
                && (tokens::has_mark(&code.tokens, '?') || tokens::may_return(&code.tokens)),
            awaits: allowed.awaits
                && (tokens::has_word(code.tokens.clone(), "await")
                    || tokens::has_own_macro(&code.tokens)),
        };
        code.flow = code.flow | own;
        let mut rewriter = Rewriter {
            diags: self.diags,
            allowed,
            plain,
            awaits_wrongly: false,
        };
        if let Some(tokens) = rewriter.rewrite(code.tokens.clone(), false) {
            code.tokens = tokens;
        }
        // rustc would report the same again, and nothing can stand in for the future's result.
        if rewriter.awaits_wrongly {
            code.tokens = self.diags.last_as_expression();
        }
    }
}

/// Goes through the code that belongs to a hook or guard itself, and not to a closure inside it.
struct Rewriter<'d> {
    diags: &'d mut Diagnostics,
    allowed: Flow,
    plain: Option<Plain>,
    awaits_wrongly: bool,
}

impl Rewriter<'_> {
    /// The tokens with each wrong `?` and `.await` reported, and with each `return` giving a `Result`
    /// if the machine can fail. A macro may give the first two a meaning of its own.
    fn rewrite(&mut self, stream: TokenStream, in_macro: bool) -> Option<TokenStream> {
        let found: Vec<TokenTree> = stream.into_iter().collect();
        let mut output = TokenStream::new();
        let mut changed = false;
        let mut at = 0;
        while let Some(token) = found.get(at) {
            let own_body = own_body(&found, at);
            let mut length = 1;
            let replacement = match token {
                _ if own_body > 0 => {
                    length = own_body;
                    None
                }
                TokenTree::Group(group) => {
                    let is_call =
                        is_punct(found[..at].last(), '!') && follows_operand(&found, at - 1);
                    let inner = self.rewrite(group.stream(), in_macro || is_call);
                    inner.map(|inner| tokens::one(tokens::regroup(group, inner)))
                }
                TokenTree::Ident(word) if word == "return" && self.allowed.fails => {
                    length += value_length(&found[at + 1..]);
                    let value = tokens::stream(&found[at + 1..at + length]);
                    let value = self.rewrite(value.clone(), in_macro).unwrap_or(value);
                    let span = ours_at(word.span());
                    let value = if value.is_empty() {
                        quote_spanned!(span=> ())
                    } else {
                        value
                    };
                    Some(quote_spanned!(span=> #word __rt::Returned::returned(#value)))
                }
                _ if in_macro => None,
                _ if is_punct(Some(token), '?')
                    && follows_operand(&found, at)
                    && !self.allowed.fails =>
                {
                    self.refuse(
                        token,
                        "`?`",
                        "a machine with an error type",
                        "declare one in the machine: `error MyError;`",
                    );
                    // The generated function around it may well return an `Option`, and so let it pass.
                    Some(quote_spanned!(token.span()=> .unwrap()))
                }
                _ if is_punct(Some(token), '.')
                    && is_word(found.get(at + 1), "await")
                    && !self.allowed.awaits =>
                {
                    self.refuse(
                        &found[at + 1],
                        "`.await`",
                        "an `async` machine",
                        "write `async machine` in its header",
                    );
                    self.awaits_wrongly = true;
                    None
                }
                _ => None,
            };
            changed |= replacement.is_some();
            output.extend(replacement.unwrap_or_else(|| tokens::stream(&found[at..at + length])));
            at += length;
        }
        changed.then_some(output)
    }

    fn refuse(&mut self, token: &TokenTree, what: &str, lack: &str, fix: &str) {
        let loc = token.span().into();
        if let Some(Plain::Invariant) = self.plain {
            let message: String = format!("{what} cannot be used in an invariant");
            self.diags
                .error(&loc, message)
                .help("an invariant only tests the fields and the parameters");
        } else if let Some(Plain::InNew) = self.plain {
            let message = format!("{what} cannot be used here: this default is evaluated in `new`");
            self.diags.error(&loc, message).help("remove the default and pass the value to `new`, or set the field in the machine's `enter`");
        } else {
            self.diags
                .error(&loc, format!("{what} needs {lack}"))
                .help(fix);
        }
    }
}

/// The number of tokens in the closure, function or future that starts at `at`, or else 0.
fn own_body(found: &[TokenTree], at: usize) -> usize {
    let rest = &found[at..];
    let opens = ["fn", "async", "try", "gen", "macro_rules"];
    let ends_or = at > 0 && is_pair(found, at - 1, '|', '|');
    if is_punct(rest.first(), '|') && !ends_or && !follows_operand(found, at) {
        let head = 1 + rest[1..]
            .iter()
            .position(|it| is_punct(Some(it), '|'))
            .map_or(0, |end| end + 1);
        head + value_length(&rest[head..])
    } else if opens.iter().any(|word| is_word(rest.first(), word))
        && !is_punct(found[..at].last(), '.')
    {
        let ends = |it: &TokenTree| is_group(Some(it), Delimiter::Brace) || is_punct(Some(it), ';');
        rest.iter().position(ends).map_or(rest.len(), |end| end + 1)
    } else {
        0
    }
}

/// The number of tokens up to a `;`, or a comma outside the arguments of a type.
fn value_length(found: &[TokenTree]) -> usize {
    let mut angles = 0_usize;
    let mut ends = |at: usize| {
        let token = found.get(at);
        let after = |first: char, second: char| at >= 2 && is_pair(found, at - 2, first, second);
        let is_result = is_pair(found, 0, '-', '>')
            && !found[..at]
                .iter()
                .any(|it| is_group(Some(it), Delimiter::Brace));
        if is_punct(token, '<') && (angles > 0 || after(':', ':') || is_result) {
            angles += 1;
        } else if is_punct(token, '>') && !(at > 0 && is_pair(found, at - 1, '-', '>')) {
            angles = angles.saturating_sub(1);
        }
        is_punct(token, ';') || (is_punct(token, ',') && angles == 0)
    };
    (0..found.len()).find(|&at| ends(at)).unwrap_or(found.len())
}
