//! The locals of generated code that the user's code refers to, once our macros are replaced.

use proc_macro2::{Ident, Span};

use super::{FieldId, StateId, Timer};
use crate::names::ours_at;

/// The scratch space of the current call.
pub fn call() -> Ident {
    Ident::new("__call", Span::call_site())
}

/// Whether `state` is active.
pub fn is_in(state: StateId, span: Span) -> Ident {
    Ident::new(&format!("__in_{}", state.0), ours_at(span))
}

/// A departing field, by value.
pub fn owned(field: FieldId, span: Span) -> Ident {
    Ident::new(&format!("__taken_{}", field.0), ours_at(span))
}

/// An argument that the interpreter has worked out.
pub fn given(place: usize) -> Ident {
    Ident::new(&format!("__argument_{place}"), Span::call_site())
}

/// What a timer shows.
pub fn elapsed(timer: Timer, span: Span) -> Ident {
    let stem = if timer.in_ticks { "ticks" } else { "elapsed" };
    Ident::new(&format!("__{stem}_{}", timer.state.0), ours_at(span))
}
