//! The robot's scene.

use egui::{CentralPanel, Panel, ProgressBar, Ui};
use tickstate_egui::Panels;
use tickstate_examples::robot::{Robot, RobotSignal, Room, Waste};

use crate::app::{STEP, dock, open_panels};
use crate::floor;

pub struct RobotScene {
    pub robot: Robot,
    pub room: Room,
    pub panels: Panels<Room>,
}

impl RobotScene {
    pub fn new() -> Self {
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
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, ticks: u32) {
        (0..ticks).for_each(|_| self.tick());

        let places = [
            Panel::right("robot graph").default_size(ui.available_width() / 2.0),
            Panel::bottom("robot overlay").default_size(ui.available_height() / 2.0),
        ];
        let graph = Robot::GRAPH;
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
        robot.tick(STEP, &mut room.character, &room.world);
        room.follow(self.robot.state());
    }
}
