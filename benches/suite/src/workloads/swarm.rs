//! Crowds of machines whose hooks are tiny, so that the branch on the state is nearly all the cost.

use std::hint::black_box;

use tickstate_benches::{Mix, checksum};
use tickstate_examples::Random;

use super::{AGAIN, HAND, OURS, Size, Work, crowd_title, frames_for};
use crate::measure::{Variant, Workload};

/// A variant whose crowd is made of copies of `leaves`, which has one machine in each leaf.
fn variant<const COPY: u8, M: Clone + 'static>(
    name: &'static str,
    (mix, count): (Mix, usize),
    leaves: Vec<M>,
    frame: impl Fn(&mut [M], &mut [Work]) + 'static,
) -> Variant {
    let mut random = Random::new(5);
    let states = mix.states(count, leaves.len());
    let machines: Vec<M> = states.iter().map(|&at| leaves[at].clone()).collect();
    let works: Vec<Work> = (0..count).map(|_| Work(random.bits() as u32)).collect();
    Variant::new(
        name,
        move || (machines.clone(), works.clone()),
        move |(machines, works)| {
            black_box(COPY);
            for _ in 0..frames_for(count) {
                frame(black_box(machines), works);
            }
        },
        |(_, works)| checksum(works.iter().map(|work| work.0)),
    )
}

macro_rules! swarm {
    ($module:ident, $file:literal, $what:literal) => {
        pub mod $module {
            use super::*;

            include!(concat!(env!("OUT_DIR"), $file));

            pub const SIZE: Size = Size::of::<ByHand, Ours>(concat!("Swarm: ", $what));

            #[inline(always)]
            fn by_hand(machines: &mut [ByHand], works: &mut [Work]) {
                for (machine, work) in machines.iter_mut().zip(works) {
                    machine.tick(work);
                }
            }

            pub fn workload(id: &str, mix: Mix, count: usize) -> Workload {
                let mut machine = Ours::new();
                machine.start(&mut Work(0));
                let leaves = LEAVES.map(|_| {
                    let leaf = machine.clone();
                    machine.handle(OursEvent::Next, &mut Work(0));
                    leaf
                });
                let crowd = (mix, count);
                Workload {
                    id: id.into(),
                    title: crowd_title($what, mix, count),
                    calls: count * frames_for(count),
                    variants: vec![
                        variant::<0, _>(HAND, crowd, LEAVES.into(), by_hand),
                        variant::<1, _>(AGAIN, crowd, LEAVES.into(), by_hand),
                        variant::<0, _>(OURS, crowd, leaves.into(), Ours::tick_all),
                    ],
                }
            }
        }
    };
}

swarm!(small, "/swarm_16.rs", "16 states");
swarm!(large, "/swarm_200.rs", "200 nested states");
