//! Damaged blocks and files, expanded with the `serde` and `reload` features on.

use crate::samples::{self, Original, Sample};
use crate::{assert_reached, host, scratch, survive};

/// A reloadable machine with every `#[serde(..)]` option that a snapshot takes.
const BLOCK: &str = r#"
    #[derive(Serialize, Deserialize)]
    machine Saved(x: bool) {
        include FILE reloadable;
        #[serde(skip)] cache: u8 = 0;
        #[serde(skip, default = "nine")] lives: u8 = 9;
        #[serde(with = "codec")] home: Place = Place::HOME;
        state Busy {
            #[serde(default, alias = "hp", rename = "life")] health: u8;
            #[serde(serialize_with = "save", deserialize_with = "load")] tool: u8 = 0;
            when x => previous;
        }
    }"#;
const FILE: &str = r#"{ "initial": "Idle", "states": {
    "Idle": { "transitions": [
        { "event": "go", "target": "Busy", "transfer": { "health": { "accessor": ["lives"] } } }
    ] },
    "Busy": { "transitions": [{ "after": 2, "target": "Idle", "actions": ["rest"] }] }
} }"#;

/// Makes a sample derive the traits of a snapshot, and makes its file reloadable.
fn use_features(sample: &mut Sample) {
    if !sample.block.contains("Serialize") {
        let derives = "#[derive(Serialize, Deserialize)] ";
        sample.block.insert_str(0, derives);
    }
    sample.block = (sample.block).replace("include FILE ;", "include FILE reloadable ;");
}

/// Which of the features left their code in an expansion that has no errors.
struct Generated {
    snapshot: bool,
    options: bool,
    rules: bool,
}

#[test]
fn damaged_input_is_survived_with_snapshots_and_reloading() {
    let [mut blocks, mut files, _] = samples::all();
    for original in blocks.iter_mut().chain(&mut files) {
        if let Original::Block(sample) | Original::File(sample) = original {
            use_features(sample);
        }
    }
    let own = Sample {
        block: BLOCK.into(),
        file: Some(FILE.into()),
    };
    let own = vec![Original::Block(own.clone()), Original::File(own)];
    let kinds = [blocks, files, own];
    let path = scratch("features");
    let outcomes = survive(
        600,
        move |seed| samples::damaged(&kinds, seed),
        move |sample| {
            let output = sample.expand(&path, host(true));
            let has = |code| output.contains(code) && !output.contains("compile_error");
            Generated {
                snapshot: has("fn serialize") && has("fn deserialize"),
                options: has("codec :: serialize"),
                rules: has("fn tick_with"),
            }
        },
    );
    assert_reached(&outcomes, "gave snapshots", |found| found.snapshot);
    assert_reached(&outcomes, "used `#[serde(with)]`", |found| found.options);
    assert_reached(&outcomes, "gave rules", |found| found.rules);
}
