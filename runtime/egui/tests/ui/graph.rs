//! What the live graph shows.

use egui::{Event, Modifiers, MouseWheelUnit, TouchPhase, vec2};
use tickstate_examples::soldier::Soldier;

use super::*;

fn open<M: Inspect>(machine: M) -> Screen<M> {
    let mut screen = screen(machine);
    press(&mut screen, Key::A);
    screen
}

fn names<M>(screen: &Screen<M>, keep: fn(&Symbol) -> bool) -> Vec<String> {
    let symbols = symbols(screen).into_iter().filter(keep);
    let mut names: Vec<_> = symbols.map(|s| s.name.replace('\n', ": ")).collect();
    names.sort();
    names
}

#[test]
fn active_states_and_the_last_transition_are_lit() {
    let mut screen = open(Oven::new());
    let lit = |screen: &Screen<Oven>| names(screen, |symbol| symbol.is_lit).join(", ");
    assert_eq!(lit(&screen), "");
    tick(&mut screen, 0);
    assert_eq!(lit(&screen), "state Heating, state On, state Root");
    tick(&mut screen, 60);
    assert_eq!(
        lit(&screen),
        "Heating → Baking: when kitchen.is_hot(), state Baking, state On, state Root"
    );
}

#[test]
fn only_the_branch_that_was_taken_is_lit() {
    state_machine! {
        machine Coin(heads: bool) {
            state Air { decide if heads { Heads } else { Tails }; }
            final state Heads {}
            final state Tails {}
        }
    }
    let mut screen = open(Coin::new());
    let game = screen.state_mut();
    game.machine.observed(&mut game.panels).tick(false);
    screen.run();
    assert_eq!(
        names(&screen, |s| s.is_lit && s.name.contains('→')),
        ["? → Tails: each tick", "Air → ?: each tick"]
    );
}

#[test]
fn the_graph_follows_a_change_of_rules() {
    let mut screen = open(Oven::new());
    let arrows = |screen: &Screen<Oven>| names(screen, |symbol| symbol.name.contains("ing →"));
    assert_eq!(
        arrows(&screen),
        [
            "Baking → Heating: after 2s",
            "Heating → Baking: when kitchen.is_hot()"
        ]
    );
    screen.state_mut().graph = Tuned::GRAPH;
    screen.run();
    assert_eq!(
        arrows(&screen),
        [
            "Baking → Melted: after 2s",
            "Heating → Baking: when kitchen.heat > 70"
        ]
    );
}

#[test]
fn the_soldier_is_readable() {
    let screen = open(Soldier::new());
    let window = screen
        .get_by_role_and_label(Role::Window, "Soldier graph")
        .rect();
    let mut states = symbols(&screen);
    states.retain(|symbol| symbol.name.starts_with("state "));
    assert_eq!(states.len(), 21, "the root and twenty states");
    for (index, Symbol { name, rect, .. }) in states.iter().enumerate() {
        assert!(window.contains_rect(*rect), "{name} is out of sight");
        // A node with one line is 29 points high when its name is 15.
        assert!(rect.height() > 20.0, "{name} is under 10 points: {rect}");
        for other in &states[..index] {
            assert!(!rect.intersects(other.rect), "{name} meets {}", other.name);
        }
    }
}

#[test]
fn dragging_pans_and_scrolling_zooms() {
    let mut screen = open(Oven::new());
    let baking = |screen: &Screen<Oven>| screen.get_by_label("state Baking").rect();
    let before = baking(&screen);

    let (from, to) = (before.center(), before.center() + vec2(40.0, 30.0));
    screen.hover_at(from);
    screen.drag_at(from);
    screen.hover_at(to);
    screen.drop_at(to);
    screen.run();
    assert!(baking(&screen).center().distance(to) < 1.0);

    screen.hover_at(to);
    screen.event(Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(0.0, 150.0),
        phase: TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    });
    screen.run_steps(8);
    assert!(baking(&screen).width() > 1.5 * before.width());
    assert!(baking(&screen).center().distance(to) < 1.0);
}
