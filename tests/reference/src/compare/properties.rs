//! What must hold of an arbiter's trace, whatever the interpreter thinks.

use super::Input;
use crate::chart::{Chart, Hook, StateId, Target};
use crate::world::{Line, World};

pub struct Properties<'c> {
    chart: &'c Chart,
    /// The states that have been entered and not exited.
    open: Vec<StateId>,
}

impl<'c> Properties<'c> {
    pub fn new(chart: &'c Chart) -> Self {
        let open = Vec::new();
        Self { chart, open }
    }

    pub fn check(&mut self, input: Input, world: &World, trace: &[Line]) -> Result<(), String> {
        if self.chart.on_enter && self.chart.on_exit && !self.chart.can_be_cut() {
            self.each_enter_has_one_exit(input, trace)?;
        }
        if !self.chart.requests.is_empty() {
            for (from, to) in self.moves(trace) {
                self.moves_legally(world, from, to)?;
            }
        }
        Ok(())
    }

    fn each_enter_has_one_exit(&mut self, input: Input, trace: &[Line]) -> Result<(), String> {
        for &line in trace {
            match line {
                // A suspended state may be entered once more.
                Line::Enter(state) if !self.open.contains(&state) || self.chart.pushes() => {
                    self.open.push(state)
                }
                Line::Exit(state) if self.open.contains(&state) => {
                    let place = self.open.iter().position(|&it| it == state);
                    self.open.remove(place.expect("it is there"));
                }
                Line::Enter(_) | Line::Exit(_) => return Err(format!("{line:?} is unmatched")),
                _ => {}
            }
        }
        match input {
            Input::Stop if !self.open.is_empty() => Err(format!("{:?} never exited", self.open)),
            _ => Ok(()),
        }
    }

    /// The changes of state that the `do` of no ordinary transition accounts for.
    fn moves(&self, trace: &[Line]) -> Vec<(StateId, StateId)> {
        let (mut announced, mut moves) = (Vec::new(), Vec::new());
        for &line in trace {
            match line {
                Line::Hook(label, _) => announced.extend(self.target_of_do(label)),
                Line::Transition(from, to) => match announced.iter().position(|&id| id == to) {
                    Some(place) => drop(announced.remove(place)),
                    None => moves.push((from, to)),
                },
                _ => {}
            }
        }
        moves
    }

    fn target_of_do(&self, label: u32) -> Option<StateId> {
        let is_it = |hook: &Hook| matches!(hook, Hook::Code(code) if code.label == label);
        let transition =
            (self.chart.transitions()).find(|t| t.effect.as_ref().is_some_and(is_it))?;
        match transition.leaves()[..] {
            [Target::States(entry)] => Some(entry.states[0]),
            _ => None,
        }
    }

    fn moves_legally(&self, world: &World, from: StateId, to: StateId) -> Result<(), String> {
        let chart = self.chart;
        let Some((_, link)) = chart.links(from).find(|(_, link)| link.target == to) else {
            return Err(format!(
                "the unit moved from S{from} to S{to} along no link"
            ));
        };
        let subset = chart.subset(world);
        if chart.is_available(from, subset) && !chart.is_available(chart.landing(link), subset) {
            return Err(format!(
                "the unit left S{from} for S{to}, which is unavailable"
            ));
        }
        Ok(())
    }
}
