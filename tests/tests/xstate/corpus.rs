//! Runs folders of XState files through the macro: `cases`, which `random.mjs` recorded from XState
//! 5.33.4, and `charts`. `TICKSTATE_CORPUS` names a folder to run in their place, from the root of
//! the workspace:
//!
//! - `scxml/*.json`: `{ "machine", "initial", "initial_trace", "steps": [{ "event", "expect",
//!   "trace" }] }`, with the sorted active leaves and the actions after the start and each step.
//!   `random.mjs` also writes `"guards"`, and `"tick"`, `"open"` and `"finished"` in a step.
//! - `real/*.json`: plain configs, which must start or be refused for a known reason.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use serde_json::value::RawValue;
use tickstate_compiler::diagnostic::{Diagnostics, Level};
use tickstate_compiler::source::SourceFile;
use tickstate_compiler::syntax::{Body, Cond, Delay, Item, State};

/// What a file's author would have to mend for XState 5 too, or code that is not in the file.
const GOOD_REASONS: [&str; 4] = [
    "unknown state",
    "but no `initial`",
    "is inline code",
    "has no static meaning",
];

#[test]
fn cases_give_their_configurations_and_traces() {
    let mut program = Program::new("cases");
    let mut expected = Vec::new();
    for (name, text) in files("scxml", "cases") {
        let raw: HashMap<String, &RawValue> = serde_json::from_str(&text).unwrap();
        let case: Value = serde_json::from_str(&text).unwrap();
        let mut block = String::new();
        for (bit, guard) in strings(&case["guards"]).iter().enumerate() {
            writeln!(block, "condition {guard} = open & 1 << {bit} != 0;").unwrap();
        }
        let line = |leaves, trace| format!("{:?} {:?}", strings(leaves), strings(trace));
        let mut lines = vec![(line(&case["initial"], &case["initial_trace"]), None)];
        let mut script = String::new();
        for step in case["steps"].as_array().unwrap() {
            let input = match step["event"].as_str() {
                Some(event) => format!("Event({event:?})"),
                None => format!("Tick({})", step["tick"]),
            };
            let open = step["open"].as_u64().unwrap_or(0);
            write!(script, "(Input::{input}, {open}), ").unwrap();
            lines.push((
                line(&step["expect"], &step["trace"]),
                step["finished"].as_bool(),
            ));
        }
        program.add(&name, raw["machine"].get(), "", &block, &script);
        expected.push((name, lines));
    }

    let played = program.run();
    let mut failed = 0;
    for (name, lines) in &expected {
        assert_eq!(played[name].len(), lines.len());
        let wrong = lines.iter().zip(&played[name]).position(|(wanted, got)| {
            wanted.0 != got.0 || wanted.1.is_some_and(|finished| finished != got.1)
        });
        if let Some(at) = wrong {
            failed += 1;
            let wanted = &lines[at];
            let got = &played[name][at];
            println!(
                "{name}, step {at}:\n  wanted {} {:?}\n     got {} {}",
                wanted.0, wanted.1, got.0, got.1
            );
        }
    }
    println!(
        "{} of {} cases pass",
        expected.len() - failed,
        expected.len()
    );
    assert_eq!(failed, 0);
}

#[test]
fn real_files_start_or_are_refused_for_a_good_reason() {
    let mut program = Program::new("real");
    let files = files("real", "charts");
    for (name, text) in &files {
        let file = SourceFile::new(name.clone(), text.clone(), proc_macro2::Span::call_site());
        let mut diags = Diagnostics::default();
        let body =
            tickstate_compiler::front::xstate::read(&file, &Body::new(file.loc(0..0)), &mut diags);
        let errors: Vec<_> = diags
            .iter()
            .filter(|one| one.level == Level::Error)
            .collect();
        for error in &errors {
            let good = GOOD_REASONS
                .iter()
                .any(|reason| error.message.contains(reason));
            assert!(good, "{}", error.render());
        }
        if let Some(first) = errors.first() {
            println!("{name} is refused: {}", first.message);
            continue;
        }
        let mut needs = Needs::default();
        needs.of_state(&body.root);
        let joined = |lines: BTreeSet<String>| lines.into_iter().collect::<String>();
        program.add(name, text, &joined(needs.delays), &joined(needs.guards), "");
    }
    let played = program.run();
    for (name, lines) in &played {
        let start = &lines[0].0;
        assert!(
            !start.starts_with("[]") && !start.contains("(overflow)"),
            "{name}: {start}"
        );
    }
    println!(
        "{} of {} real files compile and start",
        played.len(),
        files.len()
    );
    assert!(!played.is_empty());
}

/// The lines of Rust that a file asks for.
#[derive(Default)]
struct Needs {
    guards: BTreeSet<String>,
    delays: BTreeSet<String>,
}

impl Needs {
    fn of_state(&mut self, state: &State) {
        for (delay, _) in &state.alarms {
            if let Delay::Rust(name) = delay {
                self.delays
                    .insert(format!("const {}: u32 = 1000;", name.tokens));
            }
        }
        for item in &state.transitions {
            let Item::Transition(transition) = item else {
                continue;
            };

            transition
                .guard
                .iter()
                .for_each(|guard| self.of_guard(guard));
        }
        state.children.iter().for_each(|child| self.of_state(child));
    }

    fn of_guard(&mut self, guard: &Cond) {
        match guard {
            Cond::Named(name) => {
                self.guards
                    .insert(format!("condition {} = open != 0;", name.ident()));
            }
            Cond::Not(inner) => self.of_guard(inner),
            Cond::All(inner) | Cond::Any(inner) => inner.iter().for_each(|one| self.of_guard(one)),
            _ => {}
        }
    }
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The name and text of each JSON file in a `folder` of the corpus, or else in our `own` folder.
fn files(folder: &str, own: &str) -> Vec<(String, String)> {
    let folder = match env::var_os("TICKSTATE_CORPUS") {
        Some(corpus) => workspace().join(corpus).join(folder),
        None => workspace().join("tests/tests/xstate").join(own),
    };
    let entries = fs::read_dir(&folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut files: Vec<(String, String)> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "json"))
        .map(|path| {
            let name = path.file_stem().unwrap().to_string_lossy().into_owned();
            (name, fs::read_to_string(path).unwrap())
        })
        .collect();
    files.sort();
    assert!(!files.is_empty(), "{folder:?} has no JSON files");
    files
}

fn strings(list: &Value) -> Vec<&str> {
    let items = list.as_array().into_iter().flatten();
    items.map(|item| item.as_str().unwrap()).collect()
}

/// A crate with one machine for each file.
struct Program {
    name: &'static str,
    folder: PathBuf,
    modules: Vec<String>,
    calls: String,
}

impl Program {
    fn new(name: &'static str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("xstate")
            .join(name);
        fs::create_dir_all(folder.join("src")).unwrap();
        Self {
            name,
            folder,
            modules: Vec::new(),
            calls: String::new(),
        }
    }

    fn add(&mut self, name: &str, config: &str, items: &str, block: &str, script: &str) {
        let file = format!("{name}.json");
        fs::write(self.folder.join("src").join(&file), config).unwrap();
        let module = format!("m{}", self.modules.len());
        self.modules.push(format!(
            "mod {module} {{ {items} tickstate::state_machine! {{ machine M(open: u32) {{
                include xstate {file:?}; clock dt: u32 in ms; {block} }} }} player!(); }}\n"
        ));
        writeln!(
            self.calls,
            "{module}::play({name:?}, &[(Input::Start, 0), {script}]);"
        )
        .unwrap();
    }

    /// For each machine and input: the leaves and actions, and whether it has finished.
    fn run(self) -> HashMap<String, Vec<(String, bool)>> {
        let manifest = format!(
            "[package]\nname = {:?}\nedition = \"2021\"\n[dependencies]\n\
             tickstate = {{ path = {:?} }}\n[profile.dev]\ndebug = false\nincremental = false\n[workspace]\n",
            self.name,
            workspace().join("runtime"),
        );
        let driver = include_str!("driver.rs");
        let modules = self.modules.concat();
        let main = format!("{driver}{modules}fn main() {{\n{}}}\n", self.calls);
        fs::write(self.folder.join("Cargo.toml"), manifest).unwrap();
        fs::write(self.folder.join("src/main.rs"), main).unwrap();
        fs::copy(
            workspace().join("Cargo.lock"),
            self.folder.join("Cargo.lock"),
        )
        .unwrap();
        let output = Command::new(env!("CARGO"))
            .args(["run", "--quiet", "--offline", "--target-dir", "../target"])
            .current_dir(&self.folder)
            .stderr(Stdio::inherit())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "the program in {:?} failed",
            self.folder
        );

        let mut played: HashMap<String, Vec<_>> = HashMap::new();
        for line in String::from_utf8(output.stdout).unwrap().lines() {
            let [name, seen, finished] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("unexpected output: {line}");
            };
            let lines = played.entry(name.to_owned()).or_default();
            lines.push((seen.to_owned(), finished == "true"));
        }
        played
    }
}
