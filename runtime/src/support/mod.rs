//! What generated code calls. None of it is public API: it changes with the macro, whose version
//! is pinned to this crate's.

#![allow(missing_docs)]

mod call;
mod choices;
mod completion;
mod crowd;
#[cfg(feature = "defmt")]
mod defmt;
pub mod features;
#[cfg(any(feature = "inspect", feature = "reload"))]
mod field;
mod kept;
#[cfg(feature = "json")]
pub mod operand;
mod probe;
mod score;
#[cfg(feature = "serde")]
pub mod snapshot;
mod stack;
mod time;

// Generated code names these through this module, since a user's item may hide the prelude's.
pub use core::clone::Clone;
pub use core::default::Default;
use core::fmt::{self, Formatter};
pub use core::marker::PhantomData;
pub use core::mem::replace;
pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, str, u8, u16, u32, u64, u128, usize};
pub use core::result::Result::{self, Err, Ok};

pub use call::Call;
pub use choices::{Choice, Choices, Chosen};
pub use completion::Completion;
pub use crowd::{LARGE_CROWD, List, Lists, block_end, check_len, is_mixed};
#[cfg(any(feature = "inspect", feature = "reload"))]
pub use field::{Field, Printable, Unprintable};
pub use kept::Kept;
pub use probe::{Probe, Watch};
pub use score::{Number, Score, best, random};
pub use stack::{Shape, Stack, each_suspended};
pub use time::{Clock, Count, Milliseconds, Time, Wide, sooner};

pub use crate::arbiter::{Intent, Requests, Routes, Rule};
pub use crate::graph::RequestKind;
#[cfg(feature = "inspect")]
pub use crate::inspect::Left;
#[cfg(feature = "reload")]
pub use crate::live::{playing, support as live};
#[cfg(feature = "reload")]
pub use crate::reload::support as rules;
use crate::{Active, Graph, UnknownName};
pub use crate::{Machine, Observer, Status};

/// The step of a machine that defers events, with `change` applied to the step inside it.
pub fn map_deferring<S, T, E>(
    step: crate::DeferStep<S, E>,
    change: impl FnOnce(S) -> T,
) -> crate::DeferStep<T, E> {
    crate::DeferStep {
        step: change(step.step),
        refused: step.refused,
    }
}

/// A step without its actions.
#[inline(always)]
pub fn flags<A, const N: usize>(step: &crate::ActionStep<A, N>) -> crate::Step {
    step.step
}

pub const fn graph<'a>(words: &'a [u8], text: &'a str) -> Graph<'a> {
    Graph::new(words, text)
}

#[cfg(feature = "verify")]
pub const fn with_places<'a>(mut graph: Graph<'a>, places: &'a str) -> Graph<'a> {
    graph.places = places;
    graph
}

#[cfg(feature = "verify")]
pub const fn needs_value(state: &'static str, field: &'static str) -> crate::verify::NeedsValue {
    crate::verify::NeedsValue { state, field }
}

/// The variant whose name, or else whose other spelling, is `text`.
pub fn parse<T: Copy>(
    of: &'static str,
    all: &[T],
    name: fn(T) -> &'static str,
    aliases: &[(&str, T)],
    text: &str,
) -> Result<T, UnknownName> {
    let named = all.iter().copied().find(|&variant| name(variant) == text);
    let aliased = || {
        aliases
            .iter()
            .find(|(alias, _)| *alias == text)
            .map(|&(_, variant)| variant)
    };
    named.or_else(aliased).ok_or(UnknownName { of })
}

/// The error for a name that no variant of `of` has.
pub const fn unknown_name<T>(of: &'static str) -> Result<T, UnknownName> {
    Err(UnknownName { of })
}

/// Whether the wildcard `stem.*` covers `name`.
pub fn has_stem(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a function's result has no size.
pub const fn is_empty<T>(_: &impl FnOnce() -> T) -> bool {
    size_of::<T>() == 0
}

/// Runs `code` as a function of its own. A `return` in it ends only that, and an unoptimised build
/// frees its temporaries at once.
#[inline(always)]
pub fn apart<T>(code: impl FnOnce() -> T) -> T {
    code()
}

/// Names the result of an `async` block, which has no place to write it.
#[inline(always)]
pub fn giving<T, F: Future<Output = T>>(code: F) -> F {
    code
}

/// Runs a function on a machine as it is dropped, unless the work that it guards was done.
pub struct UnlessDone<'m, M, F: FnMut(&mut M)>(pub &'m mut M, pub F);

impl<M, F: FnMut(&mut M)> UnlessDone<'_, M, F> {
    #[inline(always)]
    pub fn done(self) {
        core::mem::forget(self);
    }
}

impl<M, F: FnMut(&mut M)> Drop for UnlessDone<'_, M, F> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.1)(self.0);
    }
}

/// What `return` can be given in a machine that has an error type: a value, or a `Result` of one.
#[diagnostic::on_unimplemented(
    message = "this code gives `{T}`, and fails with `{E}`, so it cannot return `{Self}`"
)]
pub trait Returned<T, E> {
    fn returned(self) -> Result<T, E>;
}

#[diagnostic::do_not_recommend]
impl<T, E> Returned<T, E> for T {
    #[inline(always)]
    fn returned(self) -> Result<T, E> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Returned<T, E> for Result<T, E> {
    #[inline(always)]
    fn returned(self) -> Self {
        self
    }
}

#[inline(always)]
pub fn defer_step<S, E>(step: S, refused: Option<E>) -> crate::DeferStep<S, E> {
    crate::DeferStep { step, refused }
}

/// Whether a state in a table such as [`entry`] reads is active.
#[inline]
pub fn any_active<M: crate::Machine>(machine: &M, all: &[M::State], table: &[u8]) -> bool {
    (0..table.len() / 2).any(|at| machine.is_in(all[entry(table, at)]))
}

/// Gives the type of state of each machine that a `#[reusable]` one uses.
pub trait Uses<const USE: usize> {
    type State;
}

/// The state of a used machine that has this index in its host, where its root has the index `root`. Any
/// other state of the host counts as that root.
#[inline(always)]
pub fn own_state<S: Copy>(all: &[S], index: usize, root: usize) -> S {
    *all.get(index.wrapping_sub(root)).unwrap_or(&all[0])
}

/// Shows what a function writes.
pub fn shown(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl fmt::Debug {
    struct Shown<F>(F);
    impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> fmt::Debug for Shown<F> {
        fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
            self.0(f)
        }
    }
    Shown(write)
}

/// Tells the optimiser that this path is seldom taken.
#[cold]
#[inline]
pub fn rarely() {}

/// Stands where the graph rules a case out, such as a hook that runs while its state is inactive.
#[cold]
pub fn impossible() -> ! {
    unreachable!("tickstate: the machine is in a configuration that its graph rules out")
}

/// Checks an `invariant`.
#[track_caller]
pub fn invariant(holds: bool, message: &str) {
    assert!(holds, "{message}");
}

/// Stands for a value that a machine with compile errors lacks.
pub fn missing<T>() -> T {
    impossible()
}

#[diagnostic::on_unimplemented(
    message = "a parameter of a machine that is not a reference must be `Copy`, and `{Self}` is not",
    label = "every hook and guard gets this",
    note = "write the parameter as `&{Self}` or `&mut {Self}`"
)]
pub trait Parameter: Sized {
    fn copied(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Copy> Parameter for T {
    #[inline(always)]
    fn copied(&self) -> T {
        *self
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` must be `Clone`, because the machine needs a second copy of it",
    label = "the machine clones this",
    note = "a field is cloned when `history` or `previous` restores it (`fresh history(..)` and `fresh previous` do not), or when it is passed on while its state stays active",
    note = "a payload is cloned when two transitions can both take it in one call"
)]
pub trait Duplicate: Sized {
    fn duplicate(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Duplicate for T {
    #[inline(always)]
    fn duplicate(&self) -> T {
        self.clone()
    }
}

/// One entry of a table of little-endian `u16`s, which rustc reads faster than an array.
#[inline(always)]
pub const fn entry(table: &[u8], index: usize) -> usize {
    u16::from_le_bytes([table[2 * index], table[2 * index + 1]]) as usize
}

/// Whether `leaf` is `state` or below it, where `ends` has the index after each state's descendants.
#[inline(always)]
pub fn is_within(ends: &[u8], state: usize, leaf: usize) -> bool {
    (state..entry(ends, state)).contains(&leaf)
}

/// The states after the root that are active.
#[inline]
pub fn active<'a, M, S>(
    machine: &'a M,
    all: &'a [S],
    is_in: fn(&M, S) -> bool,
) -> Active<'a, M, S> {
    Active::new(machine, &all[1..], is_in)
}
