//! The soldier's scene: a button for each request.

use std::error::Error;

use egui::{Button, CentralPanel, Grid, Panel, Ui};
use tickstate::Status;
use tickstate::graph::RequestKind;
use tickstate_egui::Panels;
use tickstate_examples::soldier::{Body, Soldier, SoldierRequest, Trooper, Unit};

use crate::app::{STEP, dock, open_panels};
use crate::figure;

pub struct SoldierScene {
    pub soldier: Soldier,
    body: Trooper,
    /// The jobs and actions that are wanted. They lapse unless they are made again on each tick.
    renewed: Vec<SoldierRequest>,
    pub panels: Panels<Trooper>,
}

impl SoldierScene {
    pub fn new() -> Result<Self, Box<dyn Error>> {
        Ok(Self {
            soldier: Soldier::new(),
            body: Trooper::load()?,
            renewed: Vec::new(),
            panels: open_panels(),
        })
    }

    pub fn ui(&mut self, ui: &mut Ui, ticks: u32) {
        (0..ticks).for_each(|_| self.tick());

        // What the other panels and the buttons leave.
        let graph_width = ui.available_width() - 460.0;
        let places = [
            Panel::right("soldier graph").default_size(graph_width),
            Panel::right("soldier overlay").default_size(280.0),
        ];
        let graph = Soldier::GRAPH;
        dock(
            ui,
            places,
            &mut self.panels,
            graph,
            &self.soldier,
            &self.body,
        );
        CentralPanel::default().show(ui, |ui| {
            figure::show(ui, self.soldier.state(), self.body.has_canister());
            ui.separator();
            self.controls(ui);
        });
    }

    fn tick(&mut self) {
        self.renewed
            .retain(|&request| self.soldier.request(request) != Status::Done);
        let engine = &mut self.body.rig().engine;
        engine.advance(STEP);
        engine.cut_short.clear();
        self.soldier.observed(&mut self.panels).tick(&mut self.body);
    }

    fn controls(&mut self, ui: &mut Ui) {
        Grid::new("requests").show(ui, |ui| {
            for (request, about) in SoldierRequest::ALL
                .into_iter()
                .zip(Soldier::GRAPH.requests())
            {
                let is_pending =
                    !matches!(self.soldier.status(request), Status::Idle | Status::Done);
                let is_wanted = match about.kind() {
                    RequestKind::Job | RequestKind::Action => self.renewed.contains(&request),
                    _ => is_pending,
                };
                let button = Button::new(about.name()).selected(is_wanted);
                if ui.add_sized([84.0, 22.0], button).clicked() {
                    self.toggle(request, about.kind(), is_wanted);
                }
                ui.weak(format!("{:?}", about.kind()).to_lowercase());
                ui.end_row();
            }
        });
        ui.weak("Click again to withdraw.");
        ui.separator();

        let mut held = self.body.has_canister();
        ui.checkbox(&mut held, "Carry a canister");
        self.body.hold_canister(held);
        if self.soldier.is_finished() && ui.button("Revive").clicked() {
            self.renewed.clear();
            self.soldier
                .observed(&mut self.panels)
                .start(&mut self.body);
        }
        ui.separator();
        for playback in &self.body.rig().engine.playing {
            ui.weak(format!("clip {}", playback.name));
        }
    }

    fn toggle(&mut self, request: SoldierRequest, kind: RequestKind, is_wanted: bool) {
        match (kind, is_wanted) {
            (RequestKind::Job | RequestKind::Action, false) => self.renewed.push(request),
            (RequestKind::Job | RequestKind::Action, true) => {
                self.renewed.retain(|&other| other != request);
            }
            (_, false) => {
                self.soldier.request(request);
            }
            (_, true) => self.soldier.cancel(request),
        }
    }
}
