//! The manual's Rust examples, as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../docs/arbiter.md")]
mod arbiter {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/json.md")]
mod json {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/language.md")]
mod language {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/protocols.md")]
mod protocols {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/games.md")]
mod games {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/recipes.md")]
mod recipes {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/api.md")]
mod api {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
mod tutorial {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/xstate.md")]
mod xstate {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/reload.md")]
mod reload {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/verify.md")]
mod verify {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/live.md")]
mod live {}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/snapshots.md")]
mod snapshots {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools.md")]
mod tools {}
