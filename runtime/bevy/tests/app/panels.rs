//! The panels, drawn by egui with no window.

use bevy_ecs::system::RunSystemOnce;
use egui::{Context, RawInput, Shape};
use tickstate_bevy::EntityPanels;

use super::*;

/// All the text that the panels draw.
fn screen(app: &mut App) -> String {
    let show = |mut panels: ResMut<EntityPanels<Orc>>, orcs: Query<&Orc>| {
        let ctx = Context::default();
        let mut text = String::new();
        // A window takes a frame to find its size.
        for _ in 0..3 {
            let mut output =
                ctx.run_ui(RawInput::default(), |ui| panels.show(ui, Orc::GRAPH, &orcs));
            output.textures_delta.clear();
            text.clear();
            for clipped in output.shapes {
                if let Shape::Text(shape) = clipped.shape {
                    text = text + shape.galley.text() + "\n";
                }
            }
        }
        text
    };
    app.world_mut().run_system_once(show).unwrap()
}

fn follow(app: &mut App, entity: Entity) {
    let mut panels = app.world_mut().resource_mut::<EntityPanels<Orc>>();
    panels.panels().overlay_open = true;
    panels.follow(entity);
    assert_eq!(panels.followed(), Some(entity));
}

#[test]
fn the_panels_show_the_state_and_the_history_of_the_chosen_entity_alone() {
    let mut app = orc_app();
    let [fighter, sulker] = [(); 2].map(|()| app.world_mut().spawn(Orc::new()).id());
    assert_eq!(screen(&mut app), "");

    follow(&mut app, fighter);
    send(&mut app, fighter, OrcEvent::See(sulker));
    send(&mut app, sulker, OrcEvent::See(fighter));
    send(&mut app, sulker, OrcEvent::Lose);
    app.update();
    let shown = screen(&mut app);
    assert!(
        shown.contains("Wind") && shown.contains("Idle → Fight"),
        "{shown}"
    );

    follow(&mut app, sulker);
    let shown = screen(&mut app);
    assert!(
        shown.contains("Sulk") && !shown.contains("Idle → Fight"),
        "{shown}"
    );

    app.world_mut().despawn(sulker);
    assert_eq!(screen(&mut app), "");
}
