use super::*;

#[test]
fn the_raider_escapes_with_wounds_and_a_saved_game_goes_the_same_way() {
    let story = |is_reloaded: bool| {
        let (mut app, mut walls) = (game(), Vec::new());
        let end = play(&mut app, |second, world| {
            walls.push(wall(world));
            if is_reloaded && second == 8 {
                let scene = save::save(world)?;
                save::load(world, &scene)?;
            }
            Ok(())
        });
        let words = app.world().resource::<overlay::Screen>().words.join(" ");
        assert!(
            words.contains("Sentry overlay") && words.contains("post"),
            "{words}"
        );
        let mut raiders = app.world_mut().query::<&RaiderLive>();
        let wounds = *raiders.single(app.world()).unwrap().data().wounds;
        (end.unwrap(), wounds, walls)
    };
    let (end, wounds, walls) = story(false);
    assert_eq!(end, "escaped");
    assert!((1..100).contains(&wounds), "{wounds}");
    assert!(
        walls[0].contains("R!?"),
        "the alarm runs ahead: {}",
        walls[0]
    );
    assert!(walls[10].starts_with("....."), "{}", walls[10]);
    assert_eq!(story(true), (end, wounds, walls));
}

/// So the manual's examples compile, and do what the game does.
#[test]
fn each_example_in_the_manual_is_a_part_of_the_game() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let game = squeezed(concat!(
        include_str!("main.rs"),
        include_str!("sentry.rs"),
        include_str!("raider.rs"),
        include_str!("save.rs"),
        include_str!("overlay.rs"),
        include_str!("../assets/sentry.json"),
        include_str!("../assets/raider.json"),
    ));
    let blocks = include_str!("../../../docs/bevy.md")
        .split("```")
        .skip(1)
        .step_by(2);
    let examples: Vec<_> = blocks
        .filter_map(|it| it.strip_prefix("rust").or(it.strip_prefix("json")))
        .collect();
    assert!(examples.len() >= 8);
    for example in examples {
        assert!(game.contains(&squeezed(example)), "{example}");
    }
}
