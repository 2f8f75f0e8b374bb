//! Screens on a stack, one of them behind a choice state.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::Work;
use crate::workloads::stream::alphabet;

state_machine! {
    machine Menu(work: &mut Work) {
        events { Open, Back, Move }
        limits { stack: 2 }

        state Title { on Open => push Options; on Move do { work.act(1); }; }
        state Options {
            enter { work.act(2); }
            on Open => push Opening;
            on Back => pop;
            on Move do { work.act(3); };
        }
        state Opening { always if work.0 & 4 == 0 => Sound; always => Video; }
        state Sound { on Back => pop; on Move do { work.act(4); }; }
        state Video { on Back => pop; on Move do { work.act(5); }; }
    }
}

#[derive(Clone, Copy, Default)]
enum Screen {
    #[default]
    Title,
    Options,
    Sound,
    Video,
}

#[derive(Default)]
struct ByHand {
    screen: Screen,
    height: u8,
    below: [Screen; 2],
}

impl ByHand {
    #[inline(always)]
    fn push(&mut self, screen: Screen) {
        if let Some(place) = self.below.get_mut(usize::from(self.height)) {
            *place = std::mem::replace(&mut self.screen, screen);
            self.height += 1;
        }
    }

    #[inline(always)]
    fn handle(&mut self, event: MenuEvent, work: &mut Work) {
        match (self.screen, event) {
            (Screen::Title, MenuEvent::Open) => {
                self.push(Screen::Options);
                work.act(2);
            }
            (Screen::Options, MenuEvent::Open) if work.0 & 4 == 0 => self.push(Screen::Sound),
            (Screen::Options, MenuEvent::Open) => self.push(Screen::Video),
            (Screen::Title, MenuEvent::Back) | (_, MenuEvent::Open) => {}
            (_, MenuEvent::Back) => {
                if let Some(&screen) = self.below.get(usize::from(self.height).wrapping_sub(1)) {
                    self.screen = screen;
                    self.height -= 1;
                }
            }
            (Screen::Title, MenuEvent::Move) => work.act(1),
            (Screen::Options, MenuEvent::Move) => work.act(3),
            (Screen::Sound, MenuEvent::Move) => work.act(4),
            (Screen::Video, MenuEvent::Move) => work.act(5),
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["menu", "Menu: a stack and a choice state"],
        alphabet!(MenuEvent: Open Back Move),
        ByHand::handle,
        |menu: &mut Menu, event, work| {
            menu.handle(event, work);
        },
    )
}
