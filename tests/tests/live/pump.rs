//! A live machine whose block has errors, patterns, and fields that its code uses.

use crate::edited;

const FILE: &str = include_str!("pump.json");

fn check(is_fine: bool) -> Result<(), &'static str> {
    if is_fine { Ok(()) } else { Err("dry") }
}

tickstate::state_machine! {
    machine Pump(is_wet: bool, log: &mut Vec<String>) {
        include "pump.json" live;
        error &'static str;
        events { Go, Rate(u8), Label(String) }

        state Off { exit { check(is_wet)?; } }
        state On { litres: u32 = 0; on Label(label) do { log.push(label); } }
        state Priming {
            exit { let _ = elapsed!(On); }
            on Rate(wanted) if wanted > 0 => Flowing { rate: wanted }; }
        state Flowing {
            rate: u8 = 1;
            tick { check(is_wet)?; *litres += u32::from(*rate); log.push(litres.to_string()); }
        }
    }
}

#[test]
fn errors_and_patterns_work_as_in_the_compiled_machine() {
    macro_rules! trace {
        ($pump:expr) => {{
            let (mut pump, mut log) = ($pump, Vec::new());
            let label = PumpEvent::Label("well".into());
            let calls = [
                (Some(PumpEvent::Go), false),
                (Some(PumpEvent::Go), true),
                (Some(PumpEvent::Rate(0)), true),
                (Some(PumpEvent::Rate(3)), true),
                (None, true),
                (Some(label), true),
                (None, true),
                (None, false),
            ];
            for (event, is_wet) in calls {
                let result = match event {
                    Some(event) => pump.handle(event, is_wet, &mut log),
                    None => pump.tick(is_wet, &mut log),
                };
                log.push(format!(
                    "{} {:?}",
                    pump.state(),
                    result.map(|step| step.changed())
                ));
            }
            log
        }};
    }
    let compiled = trace!(Pump::new());
    assert_eq!(trace!(PumpLive::new(&PumpChart::default())), compiled);
    assert_eq!(compiled[0], r#"off Err("dry")"#);
    assert_eq!(
        compiled[6..],
        [
            "well",
            "flowing Ok(false)",
            "6",
            "flowing Ok(false)",
            "broken Ok(true)"
        ]
    );
}

#[test]
fn a_state_cannot_move_away_from_a_field_that_its_code_uses() {
    let text = edited(FILE, r#", { "name": "flowing" }"#, "");
    let text = edited(&text, r#""broken": {"#, r#""flowing": {}, "broken": {"#);
    let error = PumpChart::parse(text).unwrap_err();
    assert!(
        error.to_string().contains("`litres` belongs to `on`"),
        "{error}"
    );
    assert_eq!(error.position(), Some((9, 5)));
}

#[test]
fn a_state_that_the_blocks_code_asks_about_cannot_be_renamed() {
    let text = edited(FILE, r#""on": {"#, r#""running": {"#).replace(r#""on""#, r#""running""#);
    let error = PumpChart::parse(text).unwrap_err();
    assert!(
        error.to_string().contains("the block's code in `priming`"),
        "{error}"
    );
}
