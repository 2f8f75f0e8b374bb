//! What both scenes share: the toolbar, the pace of ticks, and the places of the panels.

use std::error::Error;

use egui::{Button, Panel, Ui};
use tickstate::Graph;
use tickstate::inspect::Inspect;
use tickstate_egui::Panels;

use crate::brain::Brain;
use crate::robot::RobotScene;
use crate::soldier::SoldierScene;

/// Seconds in a tick. It is fixed, so that a single step is the same as any other tick.
pub const STEP: f32 = 1.0 / 60.0;
/// After a stall, the scene skips what is longer than this rather than race to catch up.
const LONGEST_FRAME: f32 = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Robot,
    Soldier,
}

pub struct App {
    tab: Tab,
    paused: bool,
    /// Time that has passed, and has not been ticked yet.
    owed: f32,
    pub robot: RobotScene,
    pub soldier: SoldierScene,
}

impl App {
    pub fn new(tab: Tab, brain: Brain) -> Result<Self, Box<dyn Error>> {
        Ok(Self {
            tab,
            paused: false,
            owed: 0.0,
            robot: RobotScene::new(brain),
            soldier: SoldierScene::new()?,
        })
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let mut ticks = Panel::top("toolbar").show(ui, |ui| self.toolbar(ui)).inner;
        if !self.paused {
            self.owed += ui.input(|input| input.stable_dt).min(LONGEST_FRAME);
            ticks = (self.owed / STEP) as u32;
            self.owed %= STEP;
            ui.ctx().request_repaint();
        }
        match self.tab {
            Tab::Robot => self.robot.ui(ui, ticks),
            Tab::Soldier => self.soldier.ui(ui, ticks),
        }
    }

    /// Returns the number of single steps that were asked for.
    fn toolbar(&mut self, ui: &mut Ui) -> u32 {
        ui.add_space(3.0);
        let bar = ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, Tab::Robot, "Robot");
            ui.selectable_value(&mut self.tab, Tab::Soldier, "Soldier");
            ui.separator();
            let pause = Button::new(if self.paused { "Resume" } else { "Pause" });
            self.paused ^= ui.add(pause.min_size([64.0, 0.0].into())).clicked();
            let step = ui.button("Step").clicked();
            self.paused |= step;
            ui.separator();
            match self.tab {
                Tab::Robot => toggles(ui, &mut self.robot.panels),
                Tab::Soldier => toggles(ui, &mut self.soldier.panels),
            }
            u32::from(step)
        });
        ui.add_space(1.0);
        bar.inner
    }
}

fn toggles<Game>(ui: &mut Ui, panels: &mut Panels<Game>) {
    panels.read_keys(ui.ctx());
    ui.toggle_value(&mut panels.graph_open, "Graph (A)");
    ui.toggle_value(&mut panels.overlay_open, "Overlay (B)");
}

/// Panels that start open, so that the window shows what it is for.
pub fn open_panels<Game>() -> Panels<Game> {
    let mut panels = Panels::new();
    (panels.graph_open, panels.overlay_open) = (true, true);
    panels
}

/// Docks the open panels, the graph first, so that they cover none of the scene.
pub fn dock<Game>(
    ui: &mut Ui,
    [graph_place, overlay_place]: [Panel; 2],
    panels: &mut Panels<Game>,
    graph: Graph<'_>,
    machine: &impl Inspect,
    game: &Game,
) {
    let adjustable = |panel: Panel| panel.resizable(true).min_size(200.0);
    if panels.graph_open {
        adjustable(graph_place).show(ui, |ui| panels.graph_ui(ui, graph, machine));
    }
    if panels.overlay_open {
        adjustable(overlay_place).show(ui, |ui| panels.overlay_ui(ui, graph, machine, game));
    }
}
