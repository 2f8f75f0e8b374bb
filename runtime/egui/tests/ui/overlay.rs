//! What the overlay shows.

use tickstate_examples::soldier::{Soldier, SoldierRequest, Trooper};

use super::*;

fn oven() -> Screen<Oven> {
    let mut screen = screen(Oven::new());
    press(&mut screen, Key::B);
    screen
}

#[test]
fn states_have_their_times_and_fields() {
    let mut screen = oven();
    assert_shows(&screen, "not running | serial: | 7");
    tick(&mut screen, 0);
    tick(&mut screen, 0);
    assert_shows(
        &screen,
        r#"serial: | 7 | On | 1.00 s | recipe: | <ui::Secret> | Heating | 1.00 s | dish: | "pie""#,
    );
    tick(&mut screen, 60);
    tick(&mut screen, 60);
    assert_shows(&screen, "On | 2.00 s");
    assert_shows(&screen, "Baking | 0.50 s");
    assert!(!text(&screen).contains("dish"));
}

#[test]
fn a_state_that_was_entered_unobserved_has_only_a_lower_bound() {
    let mut screen = oven();
    let game = screen.state_mut();
    game.machine.start(&mut game.kitchen);
    tick(&mut screen, 0);
    assert_shows(&screen, "Heating | at least 0.50 s");
}

#[test]
fn a_huge_field_is_cut_short() {
    let mut screen = oven();
    tick(&mut screen, 0);
    *screen.state_mut().machine.as_heating_mut().unwrap().dish = "é".repeat(1_000_000);
    screen.run();
    assert_shows(&screen, "éé…");
    assert!(text(&screen).len() < 1000);
}

#[test]
fn guards_show_their_last_result_and_are_not_run_again() {
    let mut screen = oven();
    press(&mut screen, Key::A);
    tick(&mut screen, 0);
    screen.state_mut().kitchen.heat = 60;
    screen.run_steps(5);
    assert_shows(&screen, "Root | false | when kitchen.heat > 900 → Melted");
    assert_shows(&screen, "Heating | false | when kitchen.is_hot() → Baking");
    assert_eq!(screen.state().kitchen.guard_runs, 1);

    tick(&mut screen, 60);
    assert_shows(&screen, "Baking | - | after 2s → Heating");
    tick(&mut screen, 1000);
    assert_shows(&screen, "true | when kitchen.heat > 900");
}

#[test]
fn history_is_newest_first() {
    let mut screen = oven();
    (0..5).for_each(|_| tick(&mut screen, 60));
    assert_shows(
        &screen,
        "2.50 s | Baking → Heating | 0.50 s | Heating → Baking",
    );
}

#[test]
fn what_repeats_on_each_tick_takes_one_line_of_history() {
    state_machine! {
        machine Drip(drops: &mut u32) {
            state Dry { after 1 => Wet; }
            final state Off {}
            state Wet {
                when *drops < 1000 do { *drops += 1; };
                when *drops == 1000 => Off;
            }
        }
    }
    let mut screen = screen(Drip::new());
    let (game, mut drops) = (screen.state_mut(), 0);
    for _ in 0..100 {
        game.machine.observed(&mut game.panels).tick(&mut drops);
    }
    press(&mut screen, Key::B);
    assert_shows(
        &screen,
        "100 | Wet: when *drops < 1000 (×99) | 1 | Dry → Wet",
    );
}

#[test]
fn pending_requests_have_their_status() {
    let mut screen = screen(Soldier::new());
    press(&mut screen, Key::B);
    assert_shows(&screen, "none pending");

    let (game, mut body) = (screen.state_mut(), Trooper::load().unwrap());
    game.machine.request(SoldierRequest::Lie);
    game.machine.request(SoldierRequest::Holster);
    game.machine.observed(&mut game.panels).tick(&mut body);
    screen.run();
    assert_shows(
        &screen,
        "Waiting | Lie, priority 0 | Moving | Holster, priority 1",
    );
}

#[test]
fn a_contributor_adds_lines_from_the_game() {
    let mut screen = oven();
    let panels = &mut screen.state_mut().panels;
    panels.add_contributor("Thermometer", |ui, kitchen| {
        ui.label(format!("{} degrees", kitchen.heat));
    });
    tick(&mut screen, 42);
    screen.get_by_label("Thermometer");
    assert_shows(&screen, "42 degrees");
}

#[test]
fn a_new_error_opens_the_overlay_and_stays_until_it_is_mended() {
    let mut screen = screen(Oven::new());
    let report = |screen: &mut Screen<Oven>, error: Option<&str>| {
        screen.state_mut().panels.set_error(error);
        screen.run();
        text(screen).contains("rules.json")
    };
    assert!(report(&mut screen, Some("rules.json:1:1")));
    press(&mut screen, Key::B);
    assert!(!report(&mut screen, Some("rules.json:1:1")));
    assert!(report(&mut screen, Some("rules.json:2:5")));
    assert!(!report(&mut screen, None));
}

#[test]
fn a_result_is_not_shown_beside_the_guard_that_replaced_it() {
    let mut screen = oven();
    tick(&mut screen, 0);
    screen.state_mut().graph = Tuned::GRAPH;
    screen.run();
    assert_shows(&screen, "false | when kitchen.heat > 900");
    assert_shows(&screen, "- | when kitchen.heat > 70");
}

#[test]
fn a_game_shows_its_uses_stack_cooldowns_signals_and_scores() {
    state_machine! {
        machine Combat(fear: f32) {
            state Chase { decide best { 1 => stay, fear => Fled }; }
            final state Fled {}
        }

        machine Orc() {
            clock dt: f32;
            events { Stun }
            signals { #[lasts(3s)] Taunt }
            #[cooldown(5s)]
            on Stun => push Stunned;
            state Fight = Combat(0.25) { on signal Taunt => Fight; }
            state Stunned { after 2s => pop; }
        }
    }
    let mut screen = screen(Orc::new());
    press(&mut screen, Key::A);
    press(&mut screen, Key::B);
    let game = screen.state_mut();
    game.machine.observed(&mut game.panels).tick(0.0);
    game.machine.observed(&mut game.panels).tick(0.5);
    game.machine
        .observed(&mut game.panels)
        .handle(OrcEvent::Stun);
    game.machine.signal(OrcSignal::Taunt);
    game.machine.observed(&mut game.panels).tick(1.0);
    screen.run();
    assert_shows(&screen, "Root: | Fight, FightChase");
    assert_shows(&screen, "4.00 s | Root: on Stun (cooldown 5s)");
    assert_shows(&screen, "2.00 s | Taunt");
    assert_shows(&screen, "FightChase: | stay 1.00, FightFled 0.25");
    assert!(
        symbols(&screen)
            .iter()
            .any(|it| it.name == "state Fight = Combat")
    );

    let game = screen.state_mut();
    game.machine.observed(&mut game.panels).tick(1.0);
    screen.run();
    assert_shows(&screen, "Chase | 0.50 s");
    assert_shows(&screen, "Stunned → FightChase");
    assert!(!text(&screen).contains("Root: | Fight"));
}
