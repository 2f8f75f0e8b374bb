//! `Serialize` and `Deserialize` for a machine.
//!
//! They cannot be derived: a derive would key the storage by position, and a save would not outlive
//! the next edit of the graph. The runtime's `snapshot` module holds the format. This one lists
//! what the machine can save, under lasting names, and moves the values.

#[cfg(feature = "serde")]
mod derives;
#[cfg(feature = "serde")]
mod load;
#[cfg(feature = "serde")]
mod options;
#[cfg(feature = "serde")]
mod save;
#[cfg(feature = "serde")]
mod schema;
#[cfg(feature = "serde")]
mod slots;

use super::attributes::Derive;
use super::{Features, Gen};
use crate::diagnostic::Diagnostics;
use crate::quote::{Tokens, quote_spanned};

impl Gen<'_, '_> {
    /// The items behind whichever of the two derives the machine names.
    pub(super) fn snapshot_impls(&self, features: Features, diags: &mut Diagnostics) -> Tokens {
        let Some(first) = self.attrs.serde.first() else {
            return Tokens::new();
        };
        match features.serde {
            #[cfg(feature = "serde")]
            true => self.derived(diags),
            _ => needs_feature(first, diags),
        }
    }
}

fn needs_feature(derive: &Derive, diags: &mut Diagnostics) -> Tokens {
    let (message, help) = (
        "saving and loading a machine needs tickstate's `serde` feature",
        "add `features = [\"serde\"]` to tickstate in Cargo.toml",
    );
    let Some(condition) = &derive.condition else {
        diags.error(&derive.loc, message).help(help);
        return Tokens::new();
    };
    // Only rustc can tell whether the derive is asked for.
    let text = format!("{message}\nhelp: {help}");
    quote_spanned!(derive.loc.span()=> #[cfg(#condition)] ::core::compile_error!(#text);)
}
