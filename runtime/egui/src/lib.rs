//! A debug overlay and a live node graph for any [tickstate] machine, in any [egui] host.
//!
//! Keep one [`Panels`] for the machine that you want to watch, tick the machine through it, and
//! show it once a frame. **B** then toggles the overlay, and **A** the graph.
//!
//! ```
//! use tickstate_egui::Panels;
//!
//! tickstate::state_machine! {
//!     machine Lamp(light: &f32) {
//!         state Off { when *light < 0.2 => On; }
//!         state On { when *light > 0.4 => Off; }
//!     }
//! }
//!
//! fn frame(ctx: &egui::Context, lamp: &mut Lamp, light: f32, panels: &mut Panels<f32>) {
//!     lamp.observed(panels).tick(&light);
//!     panels.show(ctx, Lamp::GRAPH, lamp, &light);
//! }
//!
//! let mut panels = Panels::new();
//! panels.add_contributor("Sensor", |ui, light: &f32| {
//!     ui.label(format!("light {light:.2}"));
//! });
//! ```

#![forbid(unsafe_code)]

mod keys;
mod live;
mod overlay;
mod palette;
mod panels;
mod reading;
mod trace;

pub use egui;
pub use keys::Keys;
pub use panels::Panels;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/observing.md")]
mod manual {}
