//! What games need: uses, stacks, cooldowns, signals that last and choices.

use fastrand::Rng;

use super::Generator;
use super::code::Scope;
use super::transitions::Site;
use crate::chart::{Kind, ROOT, StateId, Target, Transition, Trigger};
use crate::world::Name;

/// Those of them that one machine may use.
#[derive(Clone, Copy, Default)]
pub struct Game {
    is_game: bool,
    uses: bool,
    pub stacks: bool,
    cooldowns: bool,
    pub lasting: bool,
    pub choices: bool,
    eager: bool,
}

impl Game {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed.wrapping_mul(0xd6e8_feb8_6659_fd93));
        let mut percent = |share: u32| rng.u32(..100) < share;
        Self {
            is_game: true,
            uses: percent(60),
            stacks: percent(70),
            cooldowns: percent(50),
            lasting: percent(40),
            choices: percent(50),
            eager: percent(50),
        }
    }
}

impl Generator {
    /// Marks the used states and the signals that last, once the states are there.
    pub(super) fn prepare_game(&mut self) {
        if !self.game.is_game {
            return;
        }
        self.driver.carry_over &= !self.game.stacks;
        for state in self.chart.ids() {
            let children = self.chart.states[state].children.clone();
            self.chart.states[state].is_used = self.game.uses
                && !self.chart.has_file
                && state != ROOT
                && !children.is_empty()
                && self.percent(65);
            // With a second final child, it matters which one `on done` names.
            if let [_, second, .., last] = children[..]
                && self.chart.is_final(last)
                && self.chart.is_leaf(second)
            {
                self.chart.states[second].kind = Kind::Final;
            }
        }
        for name in Name::ALL {
            if self.game.lasting && self.percent(70) {
                let delay = self.delay();
                self.chart.lasting.push((name, delay));
            }
        }
    }

    pub(super) fn add_game_hooks(&mut self, state: StateId) {
        if self.game.eager {
            self.chart.states[state].eager =
                self.some_of(0..self.chart.states[state].tick.len(), 50);
        }
        if self.game.stacks && state != self.home {
            let scope = self.scope(state);
            let [suspend, resume] = [(); 2].map(|()| {
                let code = self.percent(45).then(|| self.code(&scope));
                self.hooks(code, &scope)
            });
            let written = &mut self.chart.states[state];
            (written.suspend, written.resume) = (suspend, resume);
        }
    }

    /// May give a transition a cooldown, and its `on done` a final child.
    pub(super) fn add_game_marks(&mut self, source: StateId, transition: &mut Transition) {
        if self.game.cooldowns && self.percent(35) {
            transition.cooldown = Some(self.delay());
        }
        if self.game.is_game && transition.trigger == Trigger::Done && self.percent(60) {
            let mut endings = self.chart.states[source].children.clone();
            endings.retain(|&it| self.chart.is_final(it));
            transition.done_in = self.pick(&endings);
        }
    }

    pub(super) fn game_target(&mut self, site: Site, scope: &Scope) -> Option<Target> {
        if !self.game.is_game {
            return None;
        }
        match self.rng.u32(..20) {
            0..5 if self.game.stacks => {
                // Nothing can be taken from a state that is only suspended.
                let style = self.style;
                self.style.take = false;
                let entry = self.entry(site, scope);
                self.style = style;
                let reach = self.chart.suspended_by(self.chart.reach(
                    site.source,
                    &entry.states,
                    site.reenter,
                ))?;
                self.chart
                    .holds(self.home, reach.top)
                    .then_some(Target::Push(entry))
            }
            5..9 if self.game.stacks && !site.reenter => Some(Target::Pop(
                self.percent(35).then(|| self.entry(site, scope)),
            )),
            9 if self.game.stacks => Some(Target::Unwind(self.entry(site, scope))),
            10..12 if site.source != self.home => {
                let parent = self.chart.states[site.source]
                    .parent
                    .filter(|&it| !self.chart.is_parallel(it))?;
                let next = *self.chart.states[parent]
                    .children
                    .iter()
                    .find(|&&it| it > site.source)?;
                Some(Target::Next(self.entry_to(vec![next], site, scope)))
            }
            _ => None,
        }
    }
}
