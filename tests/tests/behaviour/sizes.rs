//! Shapes for which the compiler changes how it lays a machine out, or must watch its stack.

use tickstate::state_machine;

#[test]
fn an_unoptimised_call_needs_a_few_times_the_size_of_the_machine() {
    macro_rules! ring {
        ($($state:ident => $next:ident),*) => {
            state_machine! {
                machine Radio() {
                    events { Up, Home, Again }
                    state Full { samples: [u8; 32768] = [1; 32768]; on Up => A; }
                    $(state $state { on Up => $next; on Home => Full; on Again => $state; })*
                }
            }
        };
    }
    ring!(A => B, B => C, C => D, D => E, E => F, F => G, G => H, H => I, I => Full);
    let run = || {
        let mut radio = Radio::new();
        for _ in 0..10 {
            radio.handle(RadioEvent::Up);
        }
        radio.as_full().unwrap().samples[9]
    };
    let thread = std::thread::Builder::new().stack_size(16 * size_of::<Radio>());
    assert_eq!(thread.spawn(run).unwrap().join().unwrap(), 1);
}

#[test]
fn forty_regions_keep_their_own_fields_and_exit_backwards() {
    macro_rules! wide {
        ($($region:ident)*) => {
            state_machine! {
                machine Hall(order: &mut Vec<u8>) {
                    events { Add(u8), Leave }
                    parallel state Open {
                        on Leave => Shut;
                        $(state $region {
                            seat: u8 = order.len() as u8;
                            exit { order.push(*seat); }
                            on Add(more) do { *seat += more + order.len() as u8; order.push(0); };
                        })*
                    }
                    final state Shut {}
                }
            }
        };
    }
    wide!(
        R0 R1 R2 R3 R4 R5 R6 R7 R8 R9 R10 R11 R12 R13 R14 R15 R16 R17 R18 R19
        R20 R21 R22 R23 R24 R25 R26 R27 R28 R29 R30 R31 R32 R33 R34 R35 R36 R37 R38 R39
    );
    let (mut hall, mut order) = (Hall::new(), Vec::new());
    hall.handle(HallEvent::Add(1), &mut order);
    assert_eq!(*hall.as_r39().unwrap().seat, 40);
    order.clear();
    hall.handle(HallEvent::Leave, &mut order);
    assert!(order.into_iter().eq((1..=40).rev()));
}

#[test]
fn many_previous_each_remember_for_themselves() {
    macro_rules! rooms {
        ($($room:ident except $skipped:ident then $next:ident),*) => {
            state_machine! {
                machine House() {
                    events { On(u8), Back }
                    $(state $room {
                        mark: u8 = 0;
                        on On(mark) => $next { mark };
                        on Back => previous(except $skipped);
                    })*
                }
            }
        };
    }
    rooms!(
        A except I then B, B except A then C, C except B then D, D except C then E,
        E except D then F, F except E then G, G except F then H, H except G then I,
        I except H then A
    );
    let mut house = House::new();
    for mark in 1..=5 {
        house.handle(HouseEvent::On(mark));
    }
    house.handle(HouseEvent::Back);
    assert_eq!(*house.as_d().unwrap().mark, 3);
    house.handle(HouseEvent::Back);
    assert_eq!(*house.as_f().unwrap().mark, 5);
}

#[test]
fn a_raised_event_costs_a_step_only_the_actions_that_it_can_cause() {
    state_machine! {
        machine Modem() {
            events { Dial, Failed }
            actions { Send([u8; 64]), Report }
            state Idle { on Dial => Dialling; }
            state Dialling { enter [Send([0; 64])]; enter { raise!(Failed); } on Failed => Idle do [Report]; }
        }
    }
    assert_eq!(
        size_of::<ModemStep>(),
        size_of::<tickstate::ActionStep<ModemAction, 2>>()
    );
    let step = Modem::new().handle(ModemEvent::Dial);
    assert_eq!((step.actions().count(), step.overflowed()), (2, false));
}
