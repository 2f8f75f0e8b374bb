//! The robot and the soldier in a window, with the overlay (B) and the live graph (A).
//!
//! Run it with `cargo run -p tickstate-window`.

mod app;
mod brain;
mod figure;
mod floor;
mod robot;
mod soldier;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use app::{App, Tab};
use brain::Brain;

const USAGE: &str = "usage: tickstate-window [--soldier] [--rules FILE | --live FILE]";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut tab = Tab::Robot;
    let mut brain: Brain = Brain::compiled();
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--soldier") => tab = Tab::Soldier,
            Some(option @ ("--rules" | "--live")) => {
                let file = arguments
                    .next()
                    .ok_or(format!("{option} needs a file\n{USAGE}"))?;
                let follow: fn(&Path) -> Brain = if option == "--live" {
                    Brain::live
                } else {
                    Brain::with_rules
                };
                brain = follow(file.as_ref());
            }
            Some("-h" | "--help") => {
                println!("{USAGE}");
                return Ok(());
            }
            _ => return Err(format!("unknown argument {argument:?}\n{USAGE}").into()),
        }
    }

    let mut app = App::new(tab, brain)?;
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size([1280.0, 800.0]),
        ..Default::default()
    };
    eframe::run_ui_native("tickstate", options, move |ui, _| app.ui(ui))
        .map_err(|error| format!("cannot open a window: {error}").into())
}
