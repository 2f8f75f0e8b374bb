//! The panels as a user meets them: keys go in, and what is on the screen is checked.

mod graph;
mod inspect;
mod keys;
mod overlay;

use egui::accesskit::{Role, Toggled};
use egui::{Key, Rect};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use tickstate::inspect::Inspect;
use tickstate::{Graph, state_machine};
use tickstate_egui::Panels;

/// Not `Debug`.
#[derive(Default)]
struct Secret;

#[derive(Default)]
struct Kitchen {
    heat: u32,
    guard_runs: u32,
}

impl Kitchen {
    fn is_hot(&mut self) -> bool {
        self.guard_runs += 1;
        self.heat > 50
    }
}

state_machine! {
    machine Oven(kitchen: &mut Kitchen) {
        clock dt: f32;
        serial: u32 = 7;

        when kitchen.heat > 900 => Melted;
        state On {
            recipe: Secret = Secret;
            state Heating {
                dish: String = "pie".to_owned();
                when kitchen.is_hot() => Baking;
            }
            state Baking { after 2s => Heating; }
        }
        final state Melted {}
    }

    /// The oven as other rules might have it: the same states, and other transitions.
    machine Tuned(kitchen: &mut Kitchen) {
        clock dt: f32;

        when kitchen.heat > 900 => Melted;
        state On {
            state Heating { when kitchen.heat > 70 => Baking; }
            state Baking { after 2s => Melted; }
        }
        final state Melted {}
    }
}

/// A game with one machine and a text field.
struct Game<M> {
    machine: M,
    graph: Graph<'static>,
    kitchen: Kitchen,
    panels: Panels<Kitchen>,
    chat: String,
}

type Screen<M> = Harness<'static, Game<M>>;

fn screen<M: Inspect>(machine: M) -> Screen<M> {
    let game = Game {
        machine,
        graph: M::GRAPH,
        kitchen: Kitchen::default(),
        panels: Panels::new(),
        chat: String::new(),
    };
    let frame = |ui: &mut egui::Ui, game: &mut Game<M>| {
        let label = ui.label("Chat");
        ui.text_edit_singleline(&mut game.chat)
            .labelled_by(label.id);
        (game.panels).show(ui.ctx(), game.graph, &game.machine, &game.kitchen);
    };
    let builder = Harness::builder().with_size([1280.0, 800.0]);
    builder.with_max_steps(16).build_ui_state(frame, game)
}

fn press<M>(screen: &mut Screen<M>, key: Key) {
    screen.key_press(key);
    screen.run();
}

/// Ticks the oven by half a second.
fn tick(screen: &mut Screen<Oven>, heat: u32) {
    let game = screen.state_mut();
    game.kitchen.heat = heat;
    let mut oven = game.machine.observed(&mut game.panels);
    oven.tick(0.5, &mut game.kitchen);
    screen.run();
}

/// The text of every label, in order.
fn text<M>(screen: &Screen<M>) -> String {
    let labels = screen.query_all_by_role(Role::Label);
    let labels: Vec<_> = labels.filter_map(|label| label.value()).collect();
    let labels: Vec<_> = labels.iter().map(|label| label.trim()).collect();
    labels.join(" | ")
}

#[track_caller]
fn assert_shows<M>(screen: &Screen<M>, expected: &str) {
    let text = text(screen);
    assert!(text.contains(expected), "no `{expected}` in `{text}`");
}

/// A state or an arrow of the live graph.
struct Symbol {
    name: String,
    rect: Rect,
    is_lit: bool,
}

fn symbols<M>(screen: &Screen<M>) -> Vec<Symbol> {
    let symbol = |node: egui_kittest::Node<'_>| Symbol {
        name: node.accesskit_node().label().unwrap(),
        rect: node.rect(),
        is_lit: node.accesskit_node().toggled() == Some(Toggled::True),
    };
    let nodes = screen.query_all_by_role(Role::GraphicsSymbol);
    nodes.map(symbol).collect()
}
