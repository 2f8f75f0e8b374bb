//! A machine that uses another, beside the same states written in place.

use tickstate::state_machine;

use super::{Size, Work, stream};
use crate::measure::{Variant, Workload};

pub const USED: &str = "with a used machine";
pub const IN_PLACE: &str = "written in place";

state_machine! {
    machine Combat(work: &mut Work, sense: u8, reach: u8) {
        clock dt: u32 in ms;
        blows: u32 = 0;
        when sense == 0 => Fled;

        state Chase { when sense < reach => Strike; tick { work.act(1); } }
        state Strike {
            enter { *blows += 1; work.act(2); }
            when *blows >= 3 => Won;
            after 50ms => Chase;
        }
        final state Won {}
        final state Fled {}
    }

    machine Orc(work: &mut Work, sense: u8) {
        clock dt: u32 in ms;

        state Patrol { when sense > 200 => Fight; tick { work.act(3); } }
        state Fight = Combat(work, sense, 64) { on done Won => Patrol; on done Fled => Hide; }
        state Hide { after 100ms => Patrol; }
    }

    machine InPlace(work: &mut Work, sense: u8) {
        clock dt: u32 in ms;

        state Patrol { when sense > 200 => Fight; tick { work.act(3); } }
        state Fight {
            blows: u32 = 0;
            // As the root of `Combat` takes no transition once it has finished.
            when !is_in!(Won) && !is_in!(Fled) && sense == 0 => Fled;
            on done Won => Patrol;
            on done Fled => Hide;

            state Chase { when sense < 64 => Strike; tick { work.act(1); } }
            state Strike {
                enter { *blows += 1; work.act(2); }
                when *blows >= 3 => Won;
                after 50ms => Chase;
            }
            final state Won {}
            final state Fled {}
        }
        state Hide { after 100ms => Patrol; }
    }
}

fn variant<M: Default + 'static>(
    name: &'static str,
    tick: impl Fn(&mut M, &mut Work, u8) + 'static,
) -> Variant {
    stream::variant::<0, (M, Work), u8>(
        name,
        &stream::bytes(),
        Default::default,
        #[inline(always)]
        move |(machine, work), sense| tick(machine, work, sense),
        |(_, work)| tickstate_benches::checksum([work.0]),
    )
}

pub fn workload() -> Workload {
    let variants = vec![
        variant(IN_PLACE, |orc: &mut InPlace, work, sense| {
            orc.tick(16, work, sense);
        }),
        variant(USED, |orc: &mut Orc, work, sense| {
            orc.tick(16, work, sense);
        }),
    ];
    stream::workload("tick-used", "`tick`, an orc", variants)
}

pub const SIZE: Size =
    Size::of::<InPlace, Orc>("Orc: a used machine, against the same states written in place");
