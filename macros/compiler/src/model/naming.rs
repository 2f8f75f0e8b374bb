//! The names of the machine's public types.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;

use super::{Enum, Model, ROOT, StateId};
use crate::tokens::Mentions;
use crate::{names, tokens};

impl Model {
    /// `NameState`, `NameEvent` and so on.
    pub fn type_name(&self, suffix: &str) -> Ident {
        format_ident!("{}{suffix}", tokens::ours(&self.header.name))
    }

    /// The function that is generated for one of [`Model::exposed`].
    pub fn exposed_name(&self, index: usize) -> Ident {
        format_ident!("__exposed{index}_{}", self.exposed[index].written.name.rust)
    }

    /// The path before an event's variant.
    pub fn event_path(&self) -> TokenStream {
        self.enum_path(self.events.as_ref(), "Event")
    }

    /// The path before an action's variant.
    pub fn action_path(&self) -> TokenStream {
        self.enum_path(self.actions.as_ref(), "Action")
    }

    fn enum_path(&self, declared: Option<&Enum>, suffix: &str) -> TokenStream {
        let external = declared.and_then(|declared| declared.external_path.clone());
        external.unwrap_or_else(|| tokens::one(self.type_name(suffix)))
    }

    /// Whether the type of an event, or of its payload, has a lifetime that the machine does not have.
    pub fn event_borrows(&self, ty: &TokenStream) -> bool {
        let params = &self.header.generics.params;
        Mentions::of(ty)
            .lifetimes()
            .any(|name| name != "'static" && params.iter().all(|it| it.name != name))
    }

    /// What a message calls `state`: the root goes by the machine's name.
    pub fn describe(&self, state: StateId) -> String {
        if state == ROOT {
            names::unraw(&self.header.name)
        } else {
            self[state].name.text.clone()
        }
    }
}
