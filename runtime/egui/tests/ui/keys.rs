//! Opening and closing the panels.

use egui::{Event, KeyboardShortcut, Modifiers};

use super::*;

/// Whether the overlay, and whether the graph, is on the screen.
fn shown(screen: &Screen<Oven>) -> (bool, bool) {
    let overlay = screen.query_by_label("Active states").is_some();
    (overlay, !symbols(screen).is_empty())
}

#[test]
fn b_toggles_the_overlay_and_a_the_graph() {
    let mut screen = screen(Oven::new());
    assert_eq!(shown(&screen), (false, false));
    for (key, expected) in [
        (Key::B, (true, false)),
        (Key::A, (true, true)),
        (Key::B, (false, true)),
        (Key::A, (false, false)),
    ] {
        press(&mut screen, key);
        assert_eq!(shown(&screen), expected);
    }
}

#[test]
fn keys_can_be_rebound_or_taken_away() {
    let mut screen = screen(Oven::new());
    screen.state_mut().panels.keys = tickstate_egui::Keys {
        overlay: Some(KeyboardShortcut::new(Modifiers::SHIFT, Key::F3)),
        graph: None,
    };
    for key in [Key::A, Key::B, Key::F3] {
        press(&mut screen, key);
        assert_eq!(shown(&screen), (false, false));
    }
    screen.key_press_modifiers(Modifiers::SHIFT, Key::F3);
    screen.run();
    assert_eq!(shown(&screen), (true, false));
}

#[test]
fn keys_are_ignored_while_a_text_field_has_the_focus() {
    let mut screen = screen(Oven::new());
    screen.get_by_role(Role::TextInput).focus();
    screen.run();
    press(&mut screen, Key::A);
    press(&mut screen, Key::B);
    assert_eq!(shown(&screen), (false, false));

    press(&mut screen, Key::Escape);
    press(&mut screen, Key::B);
    assert_eq!(shown(&screen), (true, false));
}

#[test]
fn a_held_key_toggles_once_and_another_shortcut_not_at_all() {
    let mut screen = screen(Oven::new());
    screen.key_press_modifiers(Modifiers::COMMAND, Key::A);
    for repeat in [false, true] {
        screen.event(Event::Key {
            key: Key::B,
            physical_key: None,
            pressed: true,
            repeat,
            modifiers: Modifiers::NONE,
        });
        screen.run();
    }
    assert_eq!(shown(&screen), (true, false));
}
