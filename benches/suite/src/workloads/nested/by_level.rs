//! The player as people write a hierarchy: an `enum` for each level, whose `match` offers the
//! event to the level below first.

use super::ours::PlayerEvent as Event;
use crate::workloads::Work;

/// What is below a leaf.
#[derive(Clone, Copy)]
pub struct Leaf;

impl Leaf {
    fn enter(_: &mut Work) -> Self {
        Self
    }

    fn exit(self, _: &mut Work) {}

    fn handle(self, _: Event, _: &mut Work) -> bool {
        false
    }
}

/// A level of two states, each with the level below it and the number of its first action.
/// `$switch` goes from one to the other, and `$note` runs an action.
macro_rules! level {
    ($level:ident, $switch:ident, $note:ident:
     $a:ident($below_a:ident) $action_a:literal, $b:ident($below_b:ident) $action_b:literal) => {
        #[derive(Clone, Copy)]
        pub enum $level {
            $a($below_a),
            $b($below_b),
        }

        impl $level {
            #[inline(always)]
            pub fn enter(work: &mut Work) -> Self {
                work.act($action_a);
                Self::$a($below_a::enter(work))
            }

            #[inline(always)]
            fn exit(self, work: &mut Work) {
                match self {
                    Self::$a(below) => {
                        below.exit(work);
                        work.act($action_a + 1);
                    }
                    Self::$b(below) => {
                        below.exit(work);
                        work.act($action_b + 1);
                    }
                }
            }

            #[inline(always)]
            pub fn handle(&mut self, event: Event, work: &mut Work) -> bool {
                match self {
                    Self::$a(below) => match (below.handle(event, work), event) {
                        (true, _) => {}
                        (_, Event::$switch) => {
                            self.exit(work);
                            work.act($action_b);
                            *self = Self::$b($below_b::enter(work));
                        }
                        (_, Event::$note) => work.act($action_a + 2),
                        _ => return false,
                    },
                    Self::$b(below) => match (below.handle(event, work), event) {
                        (true, _) => {}
                        (_, Event::$switch) => {
                            self.exit(work);
                            *self = Self::enter(work);
                        }
                        (_, Event::$note) => work.act($action_b + 2),
                        _ => return false,
                    },
                }
                true
            }
        }
    };
}

level!(Player, Power, Report: On(On) 1, Off(Off) 22);
level!(On, Mode, Level: Playing(Playing) 4, Paused(Paused) 13);
level!(Playing, Toggle, Ping: Normal(Leaf) 7, Fast(Leaf) 10);
level!(Paused, Toggle, Ping: Still(Leaf) 16, Seeking(Leaf) 19);
level!(Off, Mode, Level: Standby(Standby) 25, Service(Service) 34);
level!(Standby, Toggle, Ping: Light(Leaf) 28, Deep(Leaf) 31);
level!(Service, Toggle, Ping: Update(Leaf) 37, Verify(Leaf) 40);
