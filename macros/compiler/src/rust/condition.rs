//! Conditions and decision trees.
//!
//! What a `let` or a `match` binds is carried out of it in a tuple. The temporaries of the test,
//! such as a lock's guard, are then gone before any hook runs.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use super::names::numbered;
use super::operand;
use super::user_code::{At, UserCode, expression, states_asked};
use crate::model::{Cond, Model, Piece, generated};
use crate::plan::{ConditionId, MatchId};

/// A tuple of `names`.
pub fn tuple(names: &[Ident]) -> TokenStream {
    quote!((#(#names,)*))
}

/// A pattern that binds `names` again, from an `Option` of their tuple.
pub fn unpacked(names: &[Ident]) -> TokenStream {
    quote!(__rt::Some((#(mut #names,)*)))
}

/// A test as an expression.
pub struct Check<'p> {
    /// A `bool` or, if the test binds, an `Option` of a tuple.
    pub value: TokenStream,
    /// The names in that tuple.
    pub binds: Option<&'p [Ident]>,
}

impl Check<'_> {
    /// A test that binds nothing.
    pub fn plain(value: TokenStream) -> Self {
        Self { value, binds: None }
    }

    /// A statement to put before a `match`, and the guard and body of one of its arms. `local` is
    /// where bound names wait between the two.
    pub fn arm(&self, local: &Ident, body: &TokenStream) -> (TokenStream, TokenStream) {
        let value = &self.value;
        let Some(names) = self.binds.map(unpacked) else {
            return (TokenStream::new(), quote!(if #value => { #body }));
        };
        let arm = quote! {
            if { #local = #value; #local.is_some() } => {
                let #names = #local else { __rt::impossible() };
                #body
            }
        };
        (quote!(let mut #local = __rt::None;), arm)
    }
}

/// A condition as a `bool`, with its names in scope.
pub fn truth(model: &Model, cond: &Cond) -> TokenStream {
    let part = |part: &Cond| {
        let value = truth(model, part);
        match part {
            Cond::Rust(_) => value,
            _ => quote!((#value)),
        }
    };
    match cond {
        _ if cond.binds() => chain(model, cond, &quote!(true), &quote!(false)),
        Cond::Compare(..) | Cond::Truth(_) if model.unresolved_operands => quote!(false),
        Cond::Rust(code) | Cond::Let(_, code) => expression(code),
        Cond::Named(_, inner) => truth(model, inner),
        Cond::In(state) => generated::is_in(*state, Span::call_site()).into_token_stream(),
        Cond::Not(inner) => {
            let inner = part(inner);
            quote!(!#inner)
        }
        Cond::All(parts) if parts.is_empty() => quote!(true),
        Cond::Any(parts) if parts.is_empty() => quote!(false),
        Cond::All(parts) => {
            let parts = parts.iter().map(part);
            quote!(#(#parts)&&*)
        }
        Cond::Any(parts) => {
            let parts = parts.iter().map(part);
            quote!(#(#parts)||*)
        }
        Cond::Compare(sides, loc) => operand::comparison(model, sides, loc),
        Cond::Truth(value) => operand::is_true(model, value),
    }
}

/// A guard with `let`s, which the caller's edition may not be able to chain.
fn chain(model: &Model, cond: &Cond, passed: &TokenStream, failed: &TokenStream) -> TokenStream {
    let mut steps = quote!(break '__guard #passed;);
    for part in cond.conjuncts().into_iter().rev() {
        steps = if let Cond::Let(pattern, value) = part {
            let value = expression(value);
            quote!(if let #pattern = (#value) { #steps })
        } else {
            let value = truth(model, part);
            quote!(if (#value) { #steps })
        };
    }
    quote!(('__guard: { #steps; #failed }))
}

/// A guard with `let`s, as an `Option` of the tuple of `names`.
fn binding<'p>(model: &Model, cond: &Cond, names: &'p [Ident]) -> Check<'p> {
    let tuple = tuple(names);
    Check {
        value: chain(
            model,
            cond,
            &quote!(__rt::Some(#tuple)),
            &quote!(__rt::None),
        ),
        binds: Some(names),
    }
}

/// A guard, or a test in a decision tree.
pub fn check<'p>(code: &UserCode<'p>, id: ConditionId) -> Check<'p> {
    let condition = &code.plan[id];
    let at = At::transition(code.model, condition.transition, &condition.bound);
    if !condition.cond.binds() {
        return Check::plain(code.closed(condition.cond, at));
    }
    let prelude = code.prelude(at, &states_asked(|visit| condition.cond.each_piece(visit)));
    let Check { value, binds } = binding(code.model, condition.cond, &condition.binds);
    let value = quote!({ #prelude #value });
    Check { value, binds }
}

/// The user's `match`, with one of `bodies` for each arm. The arm only notes that it was chosen, and
/// its body runs once the `match` has ended.
pub fn user_match(code: &UserCode<'_>, id: MatchId, bodies: &[TokenStream]) -> TokenStream {
    let written = &code.plan[id];
    let mut locals = TokenStream::new();
    let mut arms = TokenStream::new();
    let mut chosen = TokenStream::new();
    for (index, (arm, body)) in written.arms.iter().zip(bodies).enumerate() {
        let local = numbered("arm", index);
        let names = tuple(&arm.binds);
        let choose = quote!(#local = __rt::Some(#names););
        let check = arm.guard.map(|guard| match guard.binds() {
            true => binding(code.model, guard, &arm.guard_binds),
            false => {
                let value = truth(code.model, guard);
                Check::plain(quote!((#value)))
            }
        });
        let (before, rest) = match check {
            Some(check) => check.arm(&numbered("bound", index), &choose),
            None => (TokenStream::new(), quote!(=> { #choose })),
        };
        let pattern = arm.pattern;
        let names = unpacked(&arm.binds);
        locals.extend(quote!(let mut #local = __rt::None; #before));
        arms.extend(quote!(#pattern #rest));
        chosen.extend(quote!(if let #names = #local { #body } else));
    }
    // One prelude serves the value and the guards.
    let asked = states_asked(|visit| {
        visit(Piece::Code(written.scrutinee));
        let guards = written.arms.iter().filter_map(|arm| arm.guard);
        guards.for_each(|guard| guard.each_piece(visit));
    });
    let at = At::transition(code.model, written.transition, &written.bound);
    let prelude = code.prelude(at, &asked);
    let value = expression(written.scrutinee);
    quote!({ #locals { #prelude match (#value) { #arms }; } #chosen { __rt::impossible() } })
}
