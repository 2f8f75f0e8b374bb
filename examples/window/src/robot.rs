//! The robot's scene.

use std::time::Duration;

use egui::{CentralPanel, Panel, ProgressBar, Ui};
use tickstate_egui::Panels;
use tickstate_examples::robot::{Robot, Room, Waste};

use crate::app::{STEP, dock, open_panels};
use crate::brain::Brain;
use crate::floor;

pub struct RobotScene {
    pub robot: Brain,
    pub room: Room,
    pub panels: Panels<Room>,
}

impl RobotScene {
    pub fn new(robot: Brain) -> Self {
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
            robot,
            room: Room::new(7),
            panels,
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, ticks: u32) {
        let error = self.robot.poll(&mut self.room, &mut self.panels);
        self.panels.set_error(error);
        if !matches!(self.robot, Brain::Compiled(_, None)) {
            // A paused window draws no frames by itself, and would miss a save.
            ui.ctx().request_repaint_after(Duration::from_millis(300));
        }
        (0..ticks).for_each(|_| self.tick());

        let places = [
            Panel::right("robot graph").default_size(ui.available_width() / 2.0),
            Panel::bottom("robot overlay").default_size(ui.available_height() / 2.0),
        ];
        let Self {
            robot,
            room,
            panels,
        } = self;
        match robot {
            Brain::Compiled(robot, watcher) => {
                let graph = watcher
                    .as_ref()
                    .map_or(Robot::GRAPH, |it| it.rules().graph());
                dock(ui, places, panels, graph, robot, room);
            }
            Brain::Live(robot, _) => dock(ui, places, panels, robot.graph(), robot, room),
        }
        CentralPanel::default().show(ui, |ui| {
            if let Some(position) = floor::show(ui, &self.room) {
                self.room.litter.push_back(Waste { position });
            }
        });
    }

    fn tick(&mut self) {
        let waste: Option<Waste> = self.room.advance(STEP);
        self.robot.tick(waste, &mut self.room, &mut self.panels);
        self.room.follow(self.robot.state());
    }
}
