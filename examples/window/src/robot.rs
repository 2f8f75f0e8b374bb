//! The robot's scene.

use std::path::Path;
use std::time::Duration;

use egui::{CentralPanel, Panel, ProgressBar, Ui};
use tickstate::reload::Watcher;
use tickstate_egui::Panels;
use tickstate_examples::robot::{Robot, RobotRules, RobotSignal, Room, Waste};

use crate::app::{STEP, dock, open_panels};
use crate::floor;

pub struct RobotScene {
    pub robot: Robot,
    pub room: Room,
    pub panels: Panels<Room>,
    /// The file of `--rules`. Without one, the robot runs its compiled transitions.
    watcher: Option<Watcher<RobotRules>>,
}

impl RobotScene {
    pub fn new(rules: Option<&Path>) -> Self {
        let mut panels = open_panels();
        panels.add_contributor("Room", |ui, room: &Room| {
            let charge = room.character.battery_charge;
            let battery = ProgressBar::new(charge / 100.0).text(format!("battery {charge:.1}"));
            ui.add(battery);
            ui.monospace(format!("position {}", room.character.position));
            let (lying, binned) = (room.litter.len(), room.binned);
            ui.monospace(format!("{lying} on the floor, {binned} in the bin"));
        });
        Self {
            robot: Robot::new(),
            room: Room::new(7),
            panels,
            watcher: rules.map(RobotRules::watch),
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, ticks: u32) {
        if let Some(watcher) = &mut self.watcher {
            watcher.poll();
            self.panels.set_error(watcher.error());
            // A paused window draws no frames by itself, and would miss a save.
            ui.ctx().request_repaint_after(Duration::from_millis(300));
        }
        (0..ticks).for_each(|_| self.tick());

        let places = [
            Panel::right("robot graph").default_size(ui.available_width() / 2.0),
            Panel::bottom("robot overlay").default_size(ui.available_height() / 2.0),
        ];
        let rules = self.watcher.as_ref().map(Watcher::rules);
        let graph = rules.map_or(Robot::GRAPH, RobotRules::graph);
        dock(ui, places, &mut self.panels, graph, &self.robot, &self.room);
        CentralPanel::default().show(ui, |ui| {
            if let Some(position) = floor::show(ui, &self.room) {
                self.room.litter.push_back(Waste { position });
            }
        });
    }

    fn tick(&mut self) {
        let room = &mut self.room;
        if let Some(waste) = room.advance(STEP) {
            self.robot.signal(RobotSignal::WasteDetected { waste });
        }
        let mut robot = self.robot.observed(&mut self.panels);
        match self.watcher.as_ref().map(Watcher::rules) {
            Some(rules) => robot.tick_with(rules, STEP, &mut room.character, &room.world),
            None => robot.tick(STEP, &mut room.character, &room.world),
        };
        room.follow(self.robot.state());
    }
}
