//! The input that gets damaged: every machine in the tests and the examples.

use std::path::Path;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use tickstate_compiler::Host;
use tickstate_compiler::tokens::{is_group, is_word, string_value};

use crate::damage::{BLOCK, JSON, Random, SCRIPT, edit};

/// A block, and the text of the file that it includes as `FILE`.
#[derive(Clone, Debug)]
pub struct Sample {
    pub block: String,
    pub file: Option<String>,
}

impl Sample {
    /// The text of its expansion. The file is written to `path`.
    pub fn expand(&self, path: &Path, host: Host) -> String {
        let file = self.file.as_deref().map(|text| (path, text));
        crate::compile(&self.block, file, host).to_string()
    }
}

/// A damaged sample of one of the `kinds`, which take turns.
pub fn damaged(kinds: &[Vec<Original>], seed: u64) -> Sample {
    let mut random = Random(seed);
    let originals = &kinds[seed as usize % kinds.len()];
    originals[random.below(originals.len())].damaged(&mut random)
}

pub enum Original {
    Block(Sample),
    File(Sample),
    Script(&'static str),
}

impl Original {
    fn damaged(&self, random: &mut Random) -> Sample {
        let edits = 1 + random.below(3);
        let mut damage = |text: &str, notation| {
            (0..edits).fold(text.to_owned(), |text, _| edit(&text, notation, random))
        };
        match self {
            Self::Block(sample) => Sample {
                block: damage(&sample.block, &BLOCK),
                file: sample.file.clone(),
            },
            Self::File(sample) => Sample {
                block: sample.block.clone(),
                file: sample.file.as_ref().map(|text| damage(text, &JSON)),
            },
            Self::Script(line) => Sample {
                block:
                    "machine M(x: bool) { include FILE; condition a = x; condition low_hp = !a; }"
                        .into(),
                file: Some(format!(
                    r#"{{"states": {{"A": {{"transitions": [{{"target": "A", "conditions": ["{}"]}}]}}}}}}"#,
                    damage(line, &SCRIPT)
                )),
            },
        }
    }
}

/// The blocks, the files and the scripts.
pub fn all() -> [Vec<Original>; 3] {
    let mut found = Vec::new();
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    for package in [tests, &tests.join("../examples")] {
        search(package, package, &mut found);
    }
    let files: Vec<_> = found
        .iter()
        .filter(|sample| sample.file.is_some())
        .cloned()
        .map(Original::File)
        .collect();
    assert!(found.len() > 50 && !files.is_empty());
    let scripts = [
        "[a] AND ([Low HP] OR NOT [a])",
        "not([a]or[a])and not not [Low HP]",
    ];
    [
        found.into_iter().map(Original::Block).collect(),
        files,
        scripts.map(Original::Script).into(),
    ]
}

fn search(path: &Path, package: &Path, found: &mut Vec<Sample>) {
    if let Ok(entries) = path.read_dir() {
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
            .iter()
            .filter(|path| !path.ends_with("target"))
            .for_each(|path| search(path, package, found));
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let source = std::fs::read_to_string(path)
            .unwrap()
            .parse()
            .unwrap_or_default();
        blocks(source, &[path.parent().unwrap(), package], found);
    }
}

fn blocks(source: TokenStream, folders: &[&Path], found: &mut Vec<Sample>) {
    let tokens: Vec<TokenTree> = source.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else {
            continue;
        };
        if at < 2 || !is_word(tokens.get(at - 2), "state_machine") {
            blocks(group.stream(), folders, found);
            continue;
        }
        let machines: Vec<TokenTree> = group.stream().into_iter().collect();
        for machine in machines.split_inclusive(|token| is_group(Some(token), Delimiter::Brace)) {
            let [header @ .., TokenTree::Group(body)] = machine else {
                continue;
            };
            let mut file = None;
            let name_file = |token: TokenTree| {
                let read = |path: String| {
                    folders
                        .iter()
                        .find_map(|folder| std::fs::read_to_string(folder.join(&path)).ok())
                };
                let Some(text) = string_value(&token).and_then(read) else {
                    return token;
                };
                file = Some(text);
                Ident::new("FILE", token.span()).into()
            };
            let body: TokenStream = body.stream().into_iter().map(name_file).collect();
            let header: TokenStream = header.iter().cloned().collect();
            found.push(Sample {
                block: format!("{header} {{ {body} }}"),
                file,
            });
        }
    }
}
