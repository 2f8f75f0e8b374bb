//! `prove` and `invariant`.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::code::Place;
use super::{Resolver, Scope};
use crate::model::{Claim, Code, Cond, Effect, Formula, Proof, StateId};
use crate::source::Loc;
use crate::{names, syntax, tokens};

impl Resolver<'_> {
    pub(super) fn proofs(&mut self, written: &[syntax::Proof]) {
        for proof in written {
            let claim = self.within(proof.written_in, |this| this.claim(proof));
            self.model.proofs.extend(claim.map(|claim| Proof {
                claim,
                written_in: proof.written_in,
                loc: proof.loc.clone(),
            }));
        }
    }

    fn claim(&mut self, proof: &syntax::Proof) -> Option<Claim<Cond, StateId>> {
        let root: StateId = self.root();
        let formula: &syntax::Cond = match &proof.claim {
            Claim::Reachable(path) => return self.state(path, root).map(Claim::Reachable),
            Claim::Never(formula) => formula,
        };
        let before: usize = self.diags.errors();
        let cond: Cond = self.closed_condition(formula, root);
        if self.diags.errors() > before {
            return None;
        }
        let Some(other) = Formula::new(&self.model, &cond).first_other() else {
            return Some(Claim::Never(cond));
        };
        let mut places: Vec<&Loc> = Vec::new();
        other.each_test(&mut |loc| places.push(loc));
        match other {
            Cond::Named(name, _) if self.model.is_in_missing_block(other) => {
                let message: String = format!(
                    "this is not proved, because the condition `{name}` is not in the file"
                );
                self.diags
                    .warning(&name.loc, message)
                    .help("check the Rust file that includes the machine");
                None
            }
            _ => {
                let fix: &str = match proof.loc.in_file() {
                    true => r#"use only conditions of the types "in", "not", "all" and "any""#,
                    false => {
                        "use only `is_in!`, `!`, `&&` and `||`; to test data, write an `invariant` in a state"
                    }
                };
                self.diags.refuse(
                    places.first().unwrap_or(&&proof.loc),
                    "a proof can only ask which states are active",
                    fix,
                )
            }
        }
    }

    /// The hook that panics unless `test` holds.
    pub(super) fn invariant(&mut self, test: &syntax::Code, scope: &Scope<'_>) -> Option<Effect> {
        let mut code: Code = self.code(test, scope, Place::Invariant);
        if code.flow != crate::model::Flow::PLAIN {
            let message: &str =
                "an invariant cannot use a condition or an argument that may fail or wait";
            return self
                .diags
                .refuse(&code.loc, message, "write the test itself here");
        }
        let message: String = format!(
            "the invariant of `{}` does not hold: {}",
            self.model.describe(scope.state),
            tokens::text(&code.written)
        );
        let span: Span = names::ours_at(code.loc.span());
        let holds: TokenStream = code.tokens;
        code.tokens = quote_spanned!(span=> { __rt::invariant(#holds, #message); });
        Some(Effect::Run(code))
    }
}
