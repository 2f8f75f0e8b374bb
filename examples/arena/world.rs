//! The bodies in the arena, and what they can do to each other. The floor is one line.

use tickstate_examples::Random;

pub const WIDTH: f32 = 60.0;

/// A hero or an enemy.
#[derive(Debug)]
pub struct Body {
    pub name: &'static str,
    pub x: f32,
    pub hp: i32,
    pub full: i32,
    pub is_airborne: bool,
}

impl Body {
    pub fn new(name: &'static str, x: f32, hp: i32) -> Self {
        Self {
            name,
            x,
            hp,
            full: hp,
            is_airborne: false,
        }
    }

    /// Its health, from 0 to 1.
    pub fn health(&self) -> f32 {
        self.hp as f32 / self.full as f32
    }

    /// Moves toward `x`, or with a negative `step` away from it.
    pub fn walk(&mut self, x: f32, step: f32) {
        self.x = (self.x + (x - self.x).signum() * step).clamp(0.0, WIDTH);
    }
}

/// All that an enemy can see and touch.
pub struct Scene<'a> {
    pub me: &'a mut Body,
    pub hero: &'a mut Body,
    pub random: &'a mut Random,
    pub story: &'a mut Vec<String>,
}

impl Scene<'_> {
    pub fn distance(&self) -> f32 {
        (self.me.x - self.hero.x).abs()
    }

    pub fn roll(&mut self) -> f32 {
        self.random.between(0.0, 1.0)
    }

    pub fn approach(&mut self, step: f32) {
        self.me.walk(self.hero.x, step);
    }

    pub fn tell(&mut self, what: &str) {
        self.story.push(format!("the {} {what}", self.me.name));
    }

    /// An attack, which misses a hero who is in the air or out of `reach`.
    pub fn attack(&mut self, what: &str, damage: i32, reach: f32) {
        let hits = !self.hero.is_airborne && self.distance() <= reach;
        self.hero.hp -= if hits { damage } else { 0 };
        self.tell(&format!("{what}{}", if hits { "" } else { ", and misses" }));
    }
}
