//! What the source of a random machine refers to, and the tests that each group of them gets.

mod keeper;
mod live;
pub mod proofs;

pub use std::time::Duration;

pub use keeper::keeper;
pub use live::{Open, is_legal, save_live};

use serde::de::DeserializeOwned;
pub use serde::{Deserialize, Serialize};
pub use tickstate::CrowdMember;
use tickstate::{ActionStep, Status};
pub use tickstate_reference::compare::{Crowd, Driven, Format, Input, Live};
use tickstate_reference::world;
pub use tickstate_reference::world::{Line, Message, Millis, Name, Token, World, drive};

/// Includes a group of machines and defines its tests.
#[macro_export]
macro_rules! test_group {
    ($file:literal, $features:ident, reloadable) => {
        $crate::test_group!($file, $features);

        #[test]
        fn loaded_rules_do_what_compiled_ones_do() {
            compare::loaded_rules_with_compiled(CASES);
        }
    };
    ($file:literal, $features:ident) => {
        use tickstate_reference::compare::{self, Case};
        use tickstate_reference::coverage::Feature;

        include!(concat!(env!("OUT_DIR"), "/machines/", $file));

        #[test]
        fn machines_do_what_the_interpreter_does() {
            compare::with_interpreter(CASES, Feature::$features);
        }

        #[test]
        fn live_machines_do_what_the_interpreter_does() {
            compare::live_machines_with_interpreter(CASES);
        }

        #[test]
        fn a_change_of_chart_leaves_a_legal_configuration() {
            compare::switches_at_random(CASES);
        }

        #[test]
        fn no_proof_rules_out_what_a_machine_does() {
            let cases = CASES.iter().filter(|case| case.passes);
            $crate::proofs::check_all(cases.map(|case| (case.seed, Some(case.crowd))), 1500);
        }

        #[test]
        fn start_in_enters_each_state() {
            compare::starts_in_each_state(CASES);
        }

        #[test]
        fn tick_all_does_what_single_ticks_do() {
            compare::crowds_with_single_ticks(CASES);
        }

        #[test]
        fn a_crowd_does_what_single_ticks_do() {
            compare::sleepers_with_single_ticks(CASES, $crate::keeper);
        }
    };
}

/// `state_machine!`, with none of the compiler's passes.
#[macro_export]
macro_rules! without_passes {
    ($($machines:tt)*) => {
        tickstate::__private::features::json! { json [alloc serde reload inspect defmt compile_without_passes] [] tickstate { $($machines)* } }
    };
}

/// `state_machine!` as most programs have it, without the feature `verify`.
#[macro_export]
macro_rules! without_test_tools {
    ($($machines:tt)*) => {
        tickstate::__private::features::json! { json [alloc serde reload inspect defmt compile] [] tickstate { $($machines)* } }
    };
}

/// Turns a [`Message`] into a variant of a machine's own enum. `Count` holds its number under the
/// given name.
#[macro_export]
macro_rules! variant {
    ($enum:ident, $count:tt, $message:expr) => {
        match $message {
            Message(Name::Ping, _) => $enum::Ping,
            Message(Name::Pong, _) => $enum::Pong,
            Message(Name::Count, n) => $enum::Count { $count: n },
            Message(Name::Gift, n) => $enum::Gift {
                gift: Token::new(n),
            },
        }
    };
}

/// Turns an event back into a [`Message`].
#[macro_export]
macro_rules! message {
    ($enum:ident, $event:expr) => {
        match $event {
            $enum::Ping => Message(Name::Ping, 0),
            $enum::Pong => Message(Name::Pong, 0),
            $enum::Count(n) => Message(Name::Count, n),
            $enum::Gift { gift } => Message(Name::Gift, gift.n),
        }
    };
}

/// The events of the machines that use an existing enum, and the error of those that have one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Event {
    Ping,
    Pong,
    Count(u32),
    Gift { gift: Token },
}

impl From<Message> for Event {
    fn from(message: Message) -> Self {
        variant!(Self, 0, message)
    }
}

/// [`World::roll`], for a JSON file to call.
pub fn roll(world: &World, label: u32, shown: u32) -> u32 {
    world.roll(label, shown)
}

/// The roll of a `random` in a JSON file.
pub fn share(world: &World, label: u32, shown: u32) -> f32 {
    (world.roll(label, shown) as f32 - 1.0) / 4.0
}

/// A weight or a score in a JSON file.
pub fn weight(world: &World, label: u32, shown: u32) -> i32 {
    world.roll(label, shown) as i32 - 2
}

/// [`World::make`], for a JSON file to call.
pub fn make(world: &World, label: u32, shown: u32) -> Token {
    world.make(label, shown)
}

/// [`World::flag`], for a JSON file to call.
pub fn flag(world: &World, flag: usize) -> bool {
    world.flag(flag)
}

/// A random delay for an integer clock.
pub fn counts(world: &World, label: u32, grain: u32) -> u32 {
    world.roll(label, 0) * grain
}

/// A random delay for any other clock.
pub fn seconds(world: &World, label: u32, grain: u32) -> f64 {
    f64::from(counts(world, label, grain)) / 1e3
}

/// Replaces a machine with what its snapshot loads as.
pub fn save_and_load<M: Serialize + DeserializeOwned>(
    machine: &mut M,
    format: Format,
) -> Result<(), String> {
    *machine = match format {
        Format::Json => {
            let text = serde_json::to_string(machine).map_err(describe)?;
            serde_json::from_str(&text).map_err(|error| format!("{error}\n{text}"))?
        }
        Format::Postcard => {
            let bytes = postcard::to_allocvec(machine).map_err(describe)?;
            postcard::from_bytes(&bytes).map_err(describe)?
        }
        Format::Toml => {
            let text = toml::to_string(machine).map_err(describe)?;
            toml::from_str(&text).map_err(|error| format!("{error}\n{text}"))?
        }
        Format::Ron => {
            let text = ron::to_string(machine).map_err(describe)?;
            ron::from_str(&text).map_err(|error| format!("{error}\n{text}"))?
        }
        Format::Cbor | Format::PackedCbor => {
            let bytes = match format {
                Format::Cbor => serde_cbor::to_vec(machine),
                _ => serde_cbor::ser::to_vec_packed(machine),
            };
            serde_cbor::from_slice(&bytes.map_err(describe)?).map_err(describe)?
        }
    };
    Ok(())
}

/// The text of an error.
pub fn describe(error: impl ToString) -> String {
    error.to_string()
}

/// How many actions fit in this type of step.
pub fn room<A, const N: usize>(_: Option<ActionStep<A, N>>) -> usize {
    N
}

/// Traces the error of a call.
pub fn failed(world: &World, error: Event) {
    world.log(Line::Failed(message!(Event, error)));
}

/// Traces which events a machine accepts.
pub fn accepted(world: &World, accepts: impl Fn(Message) -> bool) {
    for name in Name::ALL
        .into_iter()
        .filter(|&name| accepts(Message(name, 1)))
    {
        world.log(Line::Accepts(name));
    }
}

/// Traces a deadline.
pub fn deadline(world: &World, deadline: Option<impl Millis>) {
    world.log(Line::Deadline(deadline.map(Millis::ms)));
}

/// Traces the status of a request.
pub fn status(world: &World, request: usize, status: Status) {
    let status = match status {
        Status::Idle => world::Status::Idle,
        Status::Waiting => world::Status::Waiting,
        Status::Moving => world::Status::Moving,
        Status::Holding => world::Status::Holding,
        Status::Blocked => world::Status::Blocked,
        Status::Done => world::Status::Done,
    };
    world.log(Line::Status(request, status));
}
