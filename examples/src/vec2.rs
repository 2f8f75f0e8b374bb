use std::fmt;

/// A point on the floor, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec2 {
    /// Metres from the west wall.
    pub x: f32,
    /// Metres from the north wall.
    pub y: f32,
}

impl Vec2 {
    /// The point at `x`, `y`.
    #[inline]
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// How far it is to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        let (dx, dy) = (other.x - self.x, other.y - self.y);
        (dx * dx + dy * dy).sqrt()
    }

    /// The point `step` metres nearer to `goal`, and never past it.
    #[inline]
    pub fn towards(self, goal: Self, step: f32) -> Self {
        let distance = self.distance(goal);
        if distance <= step {
            return goal;
        }
        let share = step / distance;
        Self::new(
            self.x + (goal.x - self.x) * share,
            self.y + (goal.y - self.y) * share,
        )
    }
}

impl fmt::Display for Vec2 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({:.1}, {:.1})", self.x, self.y)
    }
}
