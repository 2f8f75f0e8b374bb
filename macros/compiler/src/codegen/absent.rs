//! Stands in for the parts of the generator that a feature leaves out, which is time saved in a
//! clean build. No machine can need a part whose feature is off, so each writes nothing.

#[cfg(not(feature = "json"))]
mod json {
    use crate::codegen::Gen;
    use crate::model::{Operand, StateId};
    use crate::plan::Outcome;
    use crate::quote::Tokens;
    use crate::source::Loc;
    use crate::syntax::Comparison;

    impl Gen<'_, '_> {
        pub fn comparison(&self, _: &(Operand, Comparison, Operand), _: &Loc) -> Tokens {
            Tokens::new()
        }
        pub fn truth(&self, _: &Operand) -> Tokens {
            Tokens::new()
        }
        pub fn owned(&self, _: &Operand) -> Tokens {
            Tokens::new()
        }
        pub fn number(&self, _: &Operand) -> Tokens {
            Tokens::new()
        }
        pub fn spelling_impls(&self) -> Tokens {
            Tokens::new()
        }
        pub fn raise_completions(&self, _: StateId) -> Tokens {
            Tokens::new()
        }
        pub fn exit_if_finishing(&self) -> Option<Tokens> {
            None
        }
        pub fn rest_test(&self, _: &Outcome<'_>) -> Option<Tokens> {
            None
        }
        pub fn stir(&self) -> Option<Tokens> {
            None
        }
        pub fn ring_alarms(&self) -> Option<(Tokens, Tokens)> {
            None
        }
    }
}

#[cfg(not(feature = "reload"))]
mod reload {
    use proc_macro2::Ident;

    use crate::codegen::Gen;
    use crate::model::{LaneId, StateId, TransitionId};
    use crate::quote::Tokens;

    impl Gen<'_, '_> {
        pub fn list(
            &self,
            _: (StateId, &str),
            transitions: &[TransitionId],
            _: impl FnOnce() -> Tokens,
            mut compiled: impl FnMut(&[TransitionId]) -> Tokens,
        ) -> Tokens {
            compiled(transitions)
        }
        pub fn rules_take_turns(&self) -> bool {
            false
        }
        #[cfg(feature = "serde")]
        pub fn mark(&self, _: TransitionId) -> Option<u32> {
            None
        }
        pub fn first_rule(&self, _: &Tokens, _: bool) -> Tokens {
            Tokens::new()
        }
        pub fn rules_type(&self) -> Option<Tokens> {
            None
        }
        pub fn rule_drivers(&self, _: bool) -> Tokens {
            Tokens::new()
        }
        pub fn choose_rule(&self, _: StateId, _: bool) -> Tokens {
            Tokens::new()
        }
        pub fn chosen_rule(&self, _: LaneId, _: &Ident, _: bool) -> (Tokens, [Tokens; 5]) {
            Default::default()
        }
        pub fn follow_rule(&self) -> Option<Tokens> {
            None
        }
        pub fn reload_parts(&self) -> [Tokens; 2] {
            Default::default()
        }
    }
}
