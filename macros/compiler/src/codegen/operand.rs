//! A file's operands.

use proc_macro2::TokenStream;
use quote::quote;

use super::Gen;
use crate::model::Operand;
use crate::source::Loc;
use crate::syntax::Comparison;

impl Gen<'_, '_> {
    pub(super) fn comparison(&self, _: &(Operand, Comparison, Operand), _: &Loc) -> TokenStream {
        quote!(::core::compile_error!(
            "a file's operands are not compiled yet"
        ))
    }

    pub(super) fn truth(&self, _: &Operand) -> TokenStream {
        quote!(::core::compile_error!(
            "a file's operands are not compiled yet"
        ))
    }

    pub(super) fn owned(&self, operand: &Operand) -> TokenStream {
        self.truth(operand)
    }

    pub(super) fn number(&self, operand: &Operand) -> TokenStream {
        self.truth(operand)
    }
}
