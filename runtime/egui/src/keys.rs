//! The keys that open and close the panels.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

/// The keys that toggle the panels. `None` leaves a panel without one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keys {
    /// Toggles the overlay. The default is B.
    pub overlay: Option<KeyboardShortcut>,
    /// Toggles the live graph. The default is A.
    pub graph: Option<KeyboardShortcut>,
}

impl Default for Keys {
    fn default() -> Self {
        let plain = |key| Some(KeyboardShortcut::new(Modifiers::NONE, key));
        Self {
            overlay: plain(Key::B),
            graph: plain(Key::A),
        }
    }
}

/// Whether `shortcut` went down an odd number of times in this frame.
///
/// The press is not consumed, so that the panels of several machines can share a key.
pub(crate) fn toggled(ctx: &Context, shortcut: Option<KeyboardShortcut>) -> bool {
    let Some(shortcut) = shortcut.filter(|_| !ctx.text_edit_focused()) else {
        return false;
    };
    let is_press = |event: &&Event| {
        matches!(event, Event::Key { key, modifiers, pressed: true, repeat: false, .. }
            if *key == shortcut.logical_key && modifiers.matches_exact(shortcut.modifiers))
    };
    ctx.input(|input| input.events.iter().filter(is_press).count() % 2 == 1)
}
