//! Imports run one way: a stage names only those that `docs/internals.md` lets it use.

use std::fs;
use std::path::Path;

/// What every stage may use.
const BASE: &str = "diagnostic limits names order source tokens";

const STAGES: [(&str, &str); 20] = [
    ("syntax", ""),
    ("front", "syntax"),
    ("expand", "syntax front"),
    ("model", "syntax"),
    ("resolve", "syntax model"),
    ("plan", "model"),
    ("check", "model plan"),
    ("describe", "syntax model plan"),
    ("blame", "syntax front expand model resolve plan check"),
    ("again", "syntax front expand Features Host"),
    ("steps", "model plan"),
    ("lower", "model plan steps"),
    ("optimise", "model plan steps"),
    ("interpret", "model steps"),
    ("play", "model plan steps lower interpret"),
    ("prove", "model plan describe steps interpret play"),
    ("rust", "syntax model plan describe steps"),
    ("snapshot", "syntax model plan describe rust"),
    (
        "live",
        "syntax front expand model resolve plan describe rust snapshot",
    ),
    (
        "reload",
        "syntax front expand model resolve plan describe steps lower rust",
    ),
];

/// The modules that the code at `path` names after `crate::`, less what its tests name.
fn imports(path: &Path) -> Vec<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries
            .flat_map(|it| imports(&it.unwrap().path()))
            .collect();
    }
    if path.ends_with("tests.rs") || path.extension().unwrap() != "rs" {
        return Vec::new();
    }
    let text = fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let list = match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap(),
            None => rest.split(',').next().unwrap(),
        };
        let is_name = |c: &char| c.is_alphanumeric() || *c == '_';
        names.extend(
            list.split(',')
                .map(|it| it.trim().chars().take_while(is_name).collect()),
        );
    }
    names
}

#[test]
fn each_stage_uses_only_what_it_may() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for entry in fs::read_dir(source).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let allowed = match STAGES.iter().find(|(stage, _)| *stage == name) {
            Some((_, allowed)) => allowed,
            None if name == "lib" => continue,
            None if BASE.split(' ').any(|base| base == name) => "",
            None => panic!("`{name}` is not in the list of stages"),
        };
        for import in imports(&path) {
            let mut known = BASE.split(' ').chain(allowed.split(' ')).chain([name, ""]);
            assert!(known.any(|it| it == import), "`{name}` uses `{import}`");
        }
    }
}
