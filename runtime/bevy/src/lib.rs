//! [tickstate] machines as Bevy components.
//!
//! Add a [`MachinePlugin`] for each type of machine, and call the machine through a [`Driver`] in a
//! system of your own, which passes its parameters.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use tickstate_bevy::{Driver, Entered, MachinePlugin};
//!
//! #[derive(Resource)]
//! struct Night(bool);
//!
//! #[derive(Component, Default)]
//! struct Shining;
//!
//! tickstate::state_machine! {
//!     #[derive(Component)]
//!     machine Lamp(night: &Night) {
//!         state Off { when night.0 => On; }
//!         state On { when !night.0 => Off; }
//!     }
//! }
//!
//! fn tick_lamps(night: Res<Night>, driver: Driver<Lamp>, lamps: Query<(Entity, &mut Lamp)>) {
//!     for (entity, mut lamp) in lamps {
//!         driver.run(entity, |it| lamp.observed(it).tick(&night));
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(MachinePlugin::<Lamp>::new().with_marker::<Shining>(LampState::On))
//!     .insert_resource(Night(true))
//!     .add_systems(Update, tick_lamps)
//!     .add_observer(|entered: On<Entered<Lamp>>| println!("{} is {}", entered.entity, entered.state));
//! let lamp = app.world_mut().spawn(Lamp::new()).id();
//! app.update();
//! assert!(app.world().entity(lamp).contains::<Shining>());
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `asset` | `MachineFilePlugin`: rules and charts load through the asset server, and reload when saved |
//! | `egui` | `EntityPanels`: the debug overlay and the live graph follow an entity |

#![forbid(unsafe_code)]

#[cfg(feature = "asset")]
mod asset;
mod changes;
mod driver;
mod inbox;
mod marker;
mod outcome;
#[cfg(feature = "egui")]
mod panels;
mod plugin;

#[cfg(feature = "asset")]
pub use asset::{Current, MachineFile, MachineFilePlugin};
pub use changes::{Entered, Exited};
pub use driver::{Driver, Reporter};
pub use inbox::{Inbox, SendEvent};
pub use marker::MarkerSystems;
pub use outcome::{Action, Outcome};
#[cfg(feature = "egui")]
pub use panels::EntityPanels;
pub use plugin::MachinePlugin;
#[cfg(feature = "egui")]
pub use tickstate_egui::egui;
