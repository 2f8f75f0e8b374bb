//! State machines and statecharts that compile to a plain `match`.
//!
//! You describe the graph in [`state_machine!`], or in a JSON file that it includes. The macro
//! checks it and writes the enums that you would have written by hand: `no_std`, with no heap, no
//! `dyn` and no `unsafe`. A machine can be ticked from a game loop, sent events, or both.
//!
//! ```
//! struct Kettle { degrees: u32 }
//!
//! tickstate::state_machine! {
//!     machine Control(kettle: &mut Kettle) {
//!         clock dt: u32 in ms;
//!         events { Boil { to: u32 }, Lift }
//!
//!         state Off {
//!             on Boil { to } => Heating { goal: to };
//!         }
//!         state On {
//!             on Lift => Off; // from either child
//!
//!             state Heating {
//!                 goal: u32; // exists only in this state
//!                 when kettle.degrees >= *goal => KeepingWarm;
//!                 tick { kettle.degrees += dt / 100; }
//!             }
//!             state KeepingWarm {
//!                 after 60s => Off;
//!             }
//!         }
//!     }
//! }
//!
//! let mut kettle = Kettle { degrees: 20 };
//! let mut control = Control::new();
//!
//! control.handle(ControlEvent::Boil { to: 80 }, &mut kettle);
//! while control.is_in(ControlState::Heating) {
//!     control.tick(500, &mut kettle);
//! }
//! assert_eq!(kettle.degrees, 80);
//! assert_eq!(control.next_deadline(), Some(60_000));
//! ```
//!
//! # Finding your way
//!
//! - [`state_machine!`] sums up the syntax and the generated methods. The `docs` folder of the
//!   repository has a tutorial and the full reference.
//! - [`Step`] and [`ActionStep`] are what a call returns, and [`Status`] is where a request to
//!   the arbiter stands.
//! - [`Machine`], [`Handles`] and [`Timed`] are what any machine can be asked.
//! - [`Graph`] describes a machine to tools, and an [`Observer`] watches one run.
//! - [`animation`] ties states to an engine's clips.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `json` (default) | `include "file.json";`, at compile time only |
//! | `alloc` | `Crowd`, a collection that ticks only the machines with something to do. It needs a heap. |
//! | `animation` | `animation::Selector`, which reads a clip file. It needs `std`. |
//! | `reload` | `include "file.json" reloadable;` or `live;`: rules or a whole chart that a running program reads and follows. It needs `std`. |
//! | `serde` | Snapshots, by `#[derive(Serialize, Deserialize)]` on a machine |
//! | `inspect` | `inspect::Inspect` on every machine, through which debugging tools read it |
//! | `verify` | For tests: `start_in`, `NameEvent::ALL` and `verify::Coverage`. It needs a heap. |
//! | `defmt` | `#[derive(defmt::Format)]` on a machine |
//! | `tracing` | `Tracer`, an observer that emits `tracing` events |

#![no_std]
#![forbid(unsafe_code)]

#[cfg(any(feature = "alloc", feature = "verify"))]
extern crate alloc;
#[cfg(any(feature = "animation", feature = "reload"))]
extern crate std;

pub mod animation;
#[allow(missing_docs)]
mod arbiter;
#[cfg(feature = "alloc")]
mod crowd;
mod failed;
pub mod graph;
#[cfg(feature = "inspect")]
pub mod inspect;
#[cfg(feature = "reload")]
mod live;
pub mod log;
mod machine;
mod observer;
#[cfg(feature = "reload")]
pub mod reload;
#[cfg(feature = "serde")]
pub mod snapshot;
mod state;
mod step;
#[cfg(feature = "tracing")]
mod tracer;
#[cfg(feature = "verify")]
pub mod verify;

#[doc(hidden)]
#[path = "support/mod.rs"]
pub mod __private;

pub use arbiter::Status;
#[cfg(feature = "alloc")]
pub use crowd::{Crowd, CrowdKey, CrowdMember};
pub use failed::Failed;
pub use graph::Graph;
pub use log::Log;
pub use machine::{Handles, Machine, Timed};
pub use observer::Observer;
pub use state::{Active, UnknownName};
pub use step::{ActionStep, Actions, DeferStep, IntoActions, Step};
#[cfg(feature = "tracing")]
pub use tracer::Tracer;

#[doc = include_str!("state_machine.md")]
#[macro_export]
macro_rules! state_machine {
    // Passing `$crate` lets the dependency be renamed, and this macro be re-exported.
    ($($machines:tt)*) => {
        $crate::__private::features::json! { json [alloc serde reload inspect defmt verify compile] [] $crate { $($machines)* } }
    };
}
