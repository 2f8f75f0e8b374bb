//! No call of a machine allocates.

use tickstate::state_machine;

#[test]
fn regions_history_timers_actions_and_the_arbiter_allocate_nothing() {
    state_machine! {
        machine Everything(windy: bool) {
            clock dt: f32;
            events { Go(u8), Out, Echo }
            signals { Ping(u8) }
            actions { Entered(EverythingState), Heard(u8) }
            requests { switch Kneel, job Work { exit: Stand }, switch Stand }
            subsets { Wind without [tag Work] while windy; }
            parallel state Alive {
                on Out => Away;
                state Legs {
                    state Standing { tags [Stand]; link Kneeling; }
                    state Kneeling { tags [Kneel]; link Standing, Working; }
                    state Working { tags [Work]; link Kneeling; enter [Entered(EverythingState::Working)]; }
                }
                state Arms {
                    state Rest { on Go(at) => Aim { at } do { raise!(Echo); }; }
                    state Aim { at: u8; on Echo do [Heard(*at)]; on signal Ping(at) => Aim { at }; after 250ms => previous; }
                }
            }
            state Away { after 200ms => deep_history(Alive); }
        }
    }
    let (mut visited, mut actions) = ([false; EverythingState::ALL.len()], 0);
    let counted = allocation_counter::measure(|| {
        let mut crowd = [Everything::new(), Everything::new()];
        actions += crowd[0].start(false).actions().len();
        for n in 3..200_u8 {
            let (machine, windy) = (&mut crowd[0], n % 50 > 40);
            match n % 23 {
                0 => {
                    actions += machine
                        .handle(EverythingEvent::Go(n), windy)
                        .actions()
                        .len()
                }
                1 => machine.signal(EverythingSignal::Ping(n)),
                2 => actions += machine.handle(EverythingEvent::Out, windy).actions().len(),
                3..15 => _ = machine.request(EverythingRequest::Work),
                _ => actions += machine.tick(0.1, windy).actions().len(),
            }
            machine
                .active()
                .for_each(|state| visited[state as usize] = true);
            Everything::tick_all(&mut crowd, 0.1, windy, |_, step| {
                actions += step.actions().len()
            });
        }
        actions += crowd[0].stop(false).actions().len();
    });
    assert!(actions > 0 && !visited[1..].contains(&false), "{visited:?}");
    assert_eq!(counted.count_total, 0);
}
