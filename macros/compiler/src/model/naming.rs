//! The names of the machine's public types.

use proc_macro2::{Ident, TokenStream};

use super::{Enum, Model, ROOT, StateId};
use crate::quote::format_ident;
use crate::{names, tokens};

impl Model {
    /// `NameState`, `NameEvent` and so on.
    pub fn type_name(&self, suffix: &str) -> Ident {
        format_ident!("{}{suffix}", self.header.name)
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
        let Some(external) = declared.and_then(|declared| declared.external.clone()) else {
            return tokens::one(self.type_name(suffix));
        };
        let mut path = tokens::list(external);
        if let [proc_macro2::TokenTree::Group(fragment)] = &path[..] {
            path = tokens::list(fragment.stream());
        }
        path.into_iter()
            .take_while(|token| !tokens::is_punct(Some(token), '<'))
            .collect()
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
