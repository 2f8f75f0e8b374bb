use super::*;
use crate::diagnostic::Diagnostics;

pub fn model(body: &str) -> Model {
    model_of(&format!("machine M() {{ {body} }}"))
}

pub fn model_of(source: &str) -> Model {
    let mut diags = Diagnostics::default();
    let machine = crate::front::block::parse(source.parse().unwrap(), &mut diags).remove(0);
    let model = crate::resolve::resolve(machine, &mut diags);
    assert_eq!(diags.errors(), 0, "{diags:?}");
    model
}

/// The top of the only transition's scope, `+` if it is inclusive, and the states entered.
fn effect_of(source: &str, target: &str) -> String {
    let body = "state A { @A state A1 { @A1 } state A2 {} }
        parallel state P { @P state L { @L state L1 { @L1 } state L2 {} } state R { state R1 {} state R2 {} } }";
    let words = body
        .split_whitespace()
        .map(|word| match word.strip_prefix('@') {
            Some(place) if place == source => format!("when go() => {target};"),
            Some(_) => String::new(),
            None => word.to_owned(),
        });
    let model = model(&words.collect::<Vec<_>>().join(" "));
    let plan = Plan::new(&model);
    let change = plan.outcomes[0].change.as_ref().unwrap();
    let mut text = format!(
        "{}{}:",
        model[change.scope.top].label,
        if change.scope.inclusive { "+" } else { "" }
    );
    for entry in change.entered() {
        text += &format!(" {}", model[entry.state].label);
    }
    text
}

#[test]
fn the_declaring_state_decides_what_exits_and_enters() {
    assert_eq!(effect_of("A1", "A1"), "A: A1");
    assert_eq!(effect_of("A1", "A"), "Root: A A1");
    assert_eq!(effect_of("A", "A2"), "A: A2");
    assert_eq!(effect_of("A", "reenter A2"), "Root: A A2");
    assert_eq!(effect_of("A1", "R2"), "Root: P L L1 R R2");
    assert_eq!(effect_of("L1", "L2"), "L: L2");
    assert_eq!(effect_of("L", "L"), "L+: L L1");
    assert_eq!(effect_of("L1", "R2"), "Root: P L L1 R R2");
    assert_eq!(effect_of("P", "[R2, L2]"), "P: L L2 R R2");
}

#[test]
fn previous_remembers_only_leaves_that_it_can_return_to() {
    let model = model(
        "state Boot { config: u8 = 0; when a() => Work; }
         state Work { job: u8 = 0; when a() => Dock; }
         state Dock { when a() => Charge; }
         state Charge { when a() => previous(except Dock, Charge); }",
    );
    let plan = Plan::new(&model);
    let memory = &plan.memories[0];
    assert_eq!(
        memory
            .cases
            .iter()
            .map(|case| model[case.state].label.as_str())
            .collect::<Vec<_>>(),
        ["Work"]
    );
    assert!(memory.is_carried());
    assert_eq!(memory.live, [false, false, false, true, true]);
}

#[test]
fn only_events_that_two_regions_share_are_chosen_together() {
    let model = model(
        "events { Both, One, Off } on Off => Idle; state Idle { on One => P; }
         parallel state P { state L { on Both do {}; on One do {}; } state R { on Both do {}; } }",
    );
    let plan = Plan::new(&model);
    assert_eq!(plan.dispatch.together, [false, false, true, false, true]);
    assert!(!plan.dispatch.events.can_conflict);
}

#[test]
fn the_graph_bounds_actions_unless_it_can_loop() {
    let capacity =
        |body: &str| Plan::new(&model(&format!("actions {{ X }} {body}"))).action_capacity;
    assert_eq!(
        capacity("state A { enter [X]; exit [X]; when a() => B do [X]; } state B { enter [X]; }"),
        4
    );
    assert_eq!(
        capacity("state A { always if a() => B do [X]; } state B { always if a() => A; }"),
        32
    );
}
