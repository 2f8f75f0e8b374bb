//! Conditions and decision trees.
//!
//! What a `let` or a `match` binds is carried out of it in a tuple. The temporaries of the test,
//! such as a lock's guard, are then gone before any hook runs.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::names::numbered;
use super::user_code::{At, UserCode, expression, states_asked, touch, value_of, without_mut_lint};
use super::{flow, operand};
use crate::model::{Cond, Model, Value, generated};
use crate::names::ours_at;
use crate::plan::{ChoiceId, ConditionId, MatchId, Plan, PlannedChoice, let_names};
use crate::rust::names::number;
use crate::{describe, tokens};

/// A tuple of `names`.
pub fn tuple(names: &[Ident]) -> TokenStream {
    quote!((#(#names,)*))
}

/// A pattern that binds `names` again, from an `Option` of their tuple. It also matches where one
/// of them is a constant.
pub fn unpacked(plan: &Plan<'_>, names: &[Ident]) -> TokenStream {
    let mutability = names
        .iter()
        .map(|it| plan.mutable.contains(it).then(|| quote!(mut)));
    quote!(__rt::Some((#(#mutability #names,)*)))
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
    pub fn arm(
        &self,
        plan: &Plan<'_>,
        local: &Ident,
        body: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let value = &self.value;
        let Some(names) = self.binds.map(|it| unpacked(plan, it)) else {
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
        _ if cond.binds() => chain(model, cond, &TokenStream::new(), true),
        Cond::Compare(..) | Cond::Truth(_) if model.unresolved_operands => quote!(false),
        Cond::Rust(code) | Cond::Let(_, code) => value_of(model, &quote!(__rt::bool), code),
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

/// A guard with `let`s, which the caller's edition may not be able to chain. It runs `passed` in their
/// scope. With `may_close`, a `return` that a macro hides in one gives the guard's answer.
fn chain(model: &Model, cond: &Cond, passed: &TokenStream, may_close: bool) -> TokenStream {
    let shared = touch(&shared_names(cond));
    let mut steps = quote!(#shared #passed break '__guard true;);
    let mut may_return = false;
    for part in cond.conjuncts().into_iter().rev() {
        steps = if let Cond::Let(pattern, value) = part {
            may_return |= tokens::may_return(&value.tokens);
            let pattern = without_mut_lint(pattern);
            let value = expression(model, value);
            quote!(if let #pattern = (#value) { #steps })
        } else {
            let value = truth(model, part);
            quote!(if (#value) { #steps })
        };
    }
    let steps = quote!(('__guard: { #steps; false }));
    match may_return && may_close {
        true => flow::apart(model, cond.flow(), &quote!(__rt::bool), steps),
        false => steps,
    }
}

/// The names that named conditions bind in a guard. Other guards may be the ones that need them.
fn shared_names(cond: &Cond) -> Vec<Ident> {
    match cond {
        Cond::Named(..) => {
            let names = let_names(cond)
                .into_iter()
                .filter(|it| !it.is_capitalised());
            names.map(|it| it.name).collect()
        }
        Cond::All(parts) => parts.iter().flat_map(shared_names).collect(),
        _ => Vec::new(),
    }
}

/// A guard with `let`s, as an `Option` of the tuple of `names`.
pub fn binding<'p>(model: &Model, cond: &Cond, names: &'p [Ident], may_close: bool) -> Check<'p> {
    let tuple = tuple(names);
    let test = chain(
        model,
        cond,
        &quote!(__found = __rt::Some(#tuple);),
        may_close,
    );
    let value = quote!(({ let mut __found = __rt::None; let _ = #test; __found }));
    Check {
        value,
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
    // A closure would move a bound name even where the test fails, and only a tree's test can move one.
    let may_close =
        condition.bound.is_empty() || code.plan.guards[condition.transition.0] == Some(id);
    let Check { value, binds } = binding(code.model, condition.cond, &condition.binds, may_close);
    let value = quote!({ #prelude #value });
    Check { value, binds }
}

/// The user's `match`, with one of `bodies` for each arm. The arm only notes that it was chosen, and
/// its body runs once the `match` has ended.
pub fn user_match(code: &UserCode<'_>, id: MatchId, bodies: &[TokenStream]) -> TokenStream {
    let written = &code.plan[id];
    // One prelude serves the value and the guards.
    let asked = states_asked(|visit| written.each_piece(visit));
    let at = At::transition(code.model, written.transition, &written.bound);
    match_after(code, id, &code.prelude(at, &asked), bodies)
}

/// The same, where `prelude` brings its names into scope.
pub fn match_after(
    code: &UserCode<'_>,
    id: MatchId,
    prelude: &TokenStream,
    bodies: &[TokenStream],
) -> TokenStream {
    let written = &code.plan[id];
    let mut locals = TokenStream::new();
    let mut arms = TokenStream::new();
    let mut chosen = TokenStream::new();
    for (index, (arm, body)) in written.arms.iter().zip(bodies).enumerate() {
        let local = numbered("arm", index);
        let names = tuple(&arm.binds);
        let choose = quote!(#local = __rt::Some(#names););
        let check = arm.guard.map(|guard| match guard.binds() {
            true => binding(code.model, guard, &arm.guard_binds, true),
            false => {
                let value = truth(code.model, guard);
                Check::plain(quote!((#value)))
            }
        });
        let (before, rest) = match check {
            Some(check) => check.arm(code.plan, &numbered("bound", index), &choose),
            None => (TokenStream::new(), quote!(=> { #choose })),
        };
        let pattern = without_mut_lint(arm.pattern);
        let names = unpacked(code.plan, &arm.binds);
        locals.extend(quote!(let mut #local = __rt::None; #before));
        arms.extend(quote!(#pattern #rest));
        chosen.extend(quote!(if let #names = #local { #body } else));
    }
    let value = expression(code.model, written.scrutinee);
    quote!({ #locals { #prelude match (#value) { #arms }; } #chosen { __rt::impossible() } })
}

/// The place of the arm that a `random` or a `best` picks, or one past the last. The observer is told each number.
pub fn choice(code: &UserCode<'_>, id: ChoiceId) -> TokenStream {
    let model = code.model;
    let PlannedChoice {
        transition,
        choice,
        bound,
    } = &code.plan[id];
    let at = At::transition(model, *transition, bound);
    let prelude = code.prelude(
        at,
        &states_asked(|visit| choice.numbers().for_each(|it| it.each_piece(visit))),
    );
    let evaluate = |number: &Value| score(model, number);
    let roll = choice.roll.iter().map(evaluate);
    let numbers = choice.arms.iter().map(|(number, _)| evaluate(number));
    // An `initial =>` picks while the states are being built, where there is no observer.
    let report = (!at.is_lent).then(|| {
        let arms = choice
            .arms
            .iter()
            .map(|(_, target)| describe::destinations(code.plan, *transition, target));
        let transition = number(transition.0);
        quote!(__call.probe.scores(#transition, &[#(#arms),*], &__numbers);)
    });
    let pick = match choice.roll {
        Some(_) => quote!(__rt::random(__roll, &__numbers)),
        None => quote!(__rt::best(&__numbers)),
    };
    let count = number(choice.arms.len());
    quote!(({ #prelude #(let __roll = #roll;)* let __numbers: [__rt::Score; #count] = [#(#numbers),*]; #report #pick }))
}

/// A roll, a weight or a score.
pub fn score(model: &Model, number: &Value) -> TokenStream {
    match number {
        Value::Rust(written) => {
            let value = value_of(model, &quote!(_), written);
            quote_spanned!(ours_at(written.loc.span())=> __rt::Number::score(&(#value)))
        }
        Value::Data(value) if !model.unresolved_operands => {
            let value = operand::number(model, value);
            quote!(__rt::Number::score(&#value))
        }
        _ => quote!(__rt::missing::<__rt::Score>()),
    }
}
