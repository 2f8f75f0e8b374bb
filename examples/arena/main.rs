//! A hero against four kinds of enemy and a boss, all built from shared behaviours.
//!
//! `cargo run --example arena [SEED]` plays the fight in the terminal. A seed always gives the same fight.

mod behaviours;
mod enemies;
mod hero;
mod world;

use std::io::{IsTerminal, stdout};
use std::num::ParseIntError;
use std::thread::sleep;
use std::time::Duration;

use enemies::{Archer, Enemy, Goblin, Ogre, Shaman, Warlord};
use hero::{Hero, HeroAction, HeroSignal};
use tickstate_examples::Random;
use world::{Body, Scene, WIDTH};

const DT: f32 = 0.05;

struct Arena {
    hero: Hero,
    body: Body,
    enemies: Vec<(Box<dyn Enemy>, Body)>,
    random: Random,
}

impl Arena {
    fn new(seed: u64) -> Self {
        Self {
            hero: Hero::new(),
            body: Body::new("hero", 0.0, 150),
            enemies: vec![
                (Box::new(Goblin::new()), Body::new("goblin", 15.0, 12)),
                (Box::new(Ogre::new()), Body::new("ogre", 30.0, 24)),
                (Box::new(Archer::new()), Body::new("archer", 40.0, 12)),
                (Box::new(Shaman::new()), Body::new("shaman", 50.0, 14)),
                (Box::new(Warlord::new()), Body::new("warlord", WIDTH, 60)),
            ],
            random: Random::new(seed),
        }
    }

    fn is_over(&self) -> bool {
        self.body.hp <= 0 || self.enemies.is_empty()
    }

    /// Plays one frame, and returns what happened in it.
    fn frame(&mut self) -> Vec<String> {
        let mut story = Vec::new();
        // The player presses jump now and then, in the air too.
        if self.random.between(0.0, 1.0) < 0.04 {
            self.hero.signal(HeroSignal::Jump);
        }
        let distance = |body: &Body| (body.x - self.body.x).abs();
        let nearest = self
            .enemies
            .iter_mut()
            .min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)));
        if let Some((enemy, me)) = nearest {
            let step = self.hero.tick(DT, &mut self.body, me.x);
            let mut scene = Scene {
                me,
                hero: &mut self.body,
                random: &mut self.random,
                story: &mut story,
            };
            for action in step {
                match action {
                    HeroAction::Leap => scene.story.push("the hero jumps".into()),
                    HeroAction::Slash => scene.me.hp -= 4,
                    HeroAction::Bash => {
                        scene.me.hp -= 2;
                        enemy.stun(&mut scene);
                    }
                }
            }
        }
        self.enemies.retain_mut(|(enemy, me)| {
            let mut scene = Scene {
                me,
                hero: &mut self.body,
                random: &mut self.random,
                story: &mut story,
            };
            let lives = scene.me.hp > 0;
            if lives {
                enemy.act(DT, &mut scene)
            } else {
                scene.tell("falls")
            }
            lives
        });
        story
    }

    /// The floor, with each body as its first letter, and the hero as `@` or, in the air, `^`.
    fn floor(&self) -> String {
        let mut floor = vec![b'.'; WIDTH as usize + 1];
        for (_, body) in &self.enemies {
            floor[body.x as usize] = body.name.as_bytes()[0];
        }
        floor[self.body.x as usize] = if self.body.is_airborne { b'^' } else { b'@' };
        format!("{} {:3} hp", String::from_utf8_lossy(&floor), self.body.hp)
    }
}

fn main() -> Result<(), ParseIntError> {
    let seed = std::env::args().nth(1).map_or(Ok(1), |text| text.parse())?;
    let mut arena = Arena::new(seed);
    let is_live = stdout().is_terminal();
    while !arena.is_over() {
        let story = arena.frame();
        if is_live {
            // Up one line and clear it, so that the floor is redrawn below the story.
            for line in story {
                println!("\x1b[2K{line}");
            }
            println!("\x1b[2K{}\x1b[1A", arena.floor());
            sleep(Duration::from_secs_f32(DT / 2.0));
        } else if !story.is_empty() {
            println!("{}  {}", arena.floor(), story.join("; "));
        }
    }
    println!(
        "\nThe hero {}.",
        if arena.enemies.is_empty() {
            "wins"
        } else {
            "falls"
        }
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fight(seed: u64) -> (Vec<String>, i32) {
        let mut arena = Arena::new(seed);
        let mut story = Vec::new();
        while !arena.is_over() {
            story.extend(arena.frame());
        }
        (story, arena.body.hp)
    }

    #[test]
    fn a_seed_replays_its_fight() {
        let (story, hp) = fight(1);
        assert_eq!((story.clone(), hp), fight(1));
        assert_ne!(story, fight(2).0);
        let turns = ["falls", "sword", "rage", "away"];
        let turns: Vec<_> = story
            .iter()
            .filter(|line| turns.iter().any(|it| line.ends_with(it)))
            .collect();
        assert_eq!(
            turns,
            [
                "the goblin runs away",
                "the goblin falls",
                "the ogre falls",
                "the shaman falls",
                "the archer falls",
                "the warlord draws his sword",
                "the warlord flies into a rage",
                "the warlord falls"
            ]
        );
        assert_eq!(hp, 94);
    }

    #[test]
    fn a_jump_pressed_just_before_landing_is_taken() {
        for (frames_early, jumps) in [(2, 2), (7, 1)] {
            let (mut hero, mut body) = (Hero::new(), Body::new("hero", 0.0, 1));
            let mut leaps = 0;
            for frame in 0..20 {
                if frame == 0 || frame == 10 - frames_early {
                    hero.signal(HeroSignal::Jump);
                }
                leaps += hero.tick(DT, &mut body, WIDTH).actions().len();
            }
            assert_eq!(leaps, jumps);
        }
    }
}
