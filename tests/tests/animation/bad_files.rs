use tickstate::animation::Selector;
use tickstate_examples::Random;

use crate::selector::FILE;
use crate::{Unit, UnitState};

/// Each rule has a `§` just before the place that the error must name.
const MISTAKES: &[(&str, &str)] = &[
    (r#"{"state": §"Standng", "clip": "a"}"#, "mean `Standing`"),
    (r#"{"tag": §"upright", "clip": "a"}"#, "mean `Upright`"),
    (r#"{"state": "Dead", "tag": §"Ready", "clip": "a"}"#, "both"),
    (r#"{§"stat": "Dead", "clip": "a"}"#, "mean `state`"),
    (r#"{"when": {§"wepon": "bow"}, "clip": "a"}"#, "`weapon`?"),
    (r#"{"when": {"weapon": §"bov"}, "clip": "a"}"#, "mean `bow`"),
    (r#"{"when": {"weapon": §[]}, "clip": "a"}"#, "at least one"),
    (r#"{"when": {"weapon": §true}, "clip": "a"}"#, "a string"),
    (r#"§{"state": "Dead"}"#, "`clip` or `variants`"),
    (r#"{"clip": "a", "variants": §["b"]}"#, "not both"),
    (r#"{"variants": §[]}"#, "is empty"),
    (r#"{"clip": §7}"#, "a name or an object"),
    (r#"{"clip": §""}"#, "cannot be empty"),
    (r#"{"clip": §{"loop": true}}"#, "needs the key `name`"),
    (r#"{"clip": {"name": "a", "loop": §1}}"#, "`true` or"),
    (r#"{"clip": {"name": "a", "weight": §0}}"#, "above zero"),
    (r#"{"clip": {"name": "a", "speed": §-1}}"#, "above zero"),
    (r#"{"clip": {"name": "a", "seconds": §1e99}}"#, "too large"),
    (r#"{"clip": "a", §"clip": "b"}"#, "repeated"),
    (r#"{"clip": "a"}, §{"clip": "b"}"#, "can never win"),
    (r#"{"clip": "a"} §{"clip": "b"}"#, "add a comma"),
];

#[test]
fn each_mistake_is_one_error_with_its_line_and_column() {
    for (marked, words) in MISTAKES {
        let column = marked.find('§').unwrap() + 1;
        let rule = marked.replace('§', "");
        let file = format!("{{\"properties\": {{\"weapon\": [\"bow\"]}}, \"rules\": [\n{rule}]}}");
        let error = Selector::parse(file, Unit::GRAPH).unwrap_err();
        let message = error.to_string();
        assert_eq!(error.position(), Some((2, column)), "{message}");
        assert!(message.contains(&format!(":2:{column}\n")), "{message}");
        assert!(message.contains(words), "{message}");
        assert!(!message.contains("\n\n"), "{message}");
    }
}

#[test]
fn one_load_reports_many_mistakes_but_not_without_end() {
    let rules = r#"{"state": "Nowhere", "clip": "a"},"#.repeat(25);
    let error = Selector::parse(format!("{{\"rules\": [{rules}]}}"), Unit::GRAPH).unwrap_err();
    assert_eq!(error.to_string().matches("unknown state").count(), 20);
    assert!(error.to_string().ends_with("and 5 more"));
}

#[test]
fn a_missing_file_is_named() {
    let error = Selector::load("no/clips.json", Unit::GRAPH).unwrap_err();
    assert!(error.to_string().contains("cannot read `no/clips.json`"));
    assert_eq!(error.position(), None);
}

#[test]
fn a_mangled_file_loads_or_is_refused_with_a_place() {
    let scraps = [
        "null", "[]", "{}", "0", "-1", "1e40", "\"\"", "\"é\"", "\"Dead\"", "\\",
    ];
    let mut random = Random::new(3);
    let mut below = |end: usize| random.bits() as usize % end;
    let mut loaded = 0;
    let mut refused = 0;
    for _ in 0..3_000 {
        let mut bytes = FILE.as_bytes().to_vec();
        let at = below(bytes.len());
        match below(4) {
            0 => bytes[at] = below(256) as u8,
            1 => bytes.truncate(at),
            2 => drop(bytes.drain(at..bytes.len().min(at + below(40)))),
            // A whole string gives way, which tends to leave good JSON of the wrong shape.
            _ => {
                let mut parts: Vec<_> = FILE.split('"').map(str::to_owned).collect();
                let string = 2 * below(parts.len() / 2) + 1;
                parts[string] = "§".to_owned();
                let scrap = scraps[below(scraps.len())];
                bytes = parts.join("\"").replace("\"§\"", scrap).into_bytes();
            }
        }
        match Selector::parse(&bytes, Unit::GRAPH) {
            Ok(selector) => {
                loaded += 1;
                for state in UnitState::ALL {
                    let mut clips = selector.select(state as usize, &[], || 0.9);
                    assert!(clips.all(|clip| !clip.name.is_empty() && clip.speed > 0.0));
                }
            }
            Err(error) => {
                refused += 1;
                assert!(error.position().is_some(), "{error}");
            }
        }
    }
    assert!(loaded > 100 && refused > 1_000, "{loaded} and {refused}");
}
