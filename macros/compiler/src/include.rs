//! Finds an included file, has its front end read it, and joins its states with the block's.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::lists::{Bag, Gather};
use crate::source::SourceFile;
use crate::syntax::{Body, Enum, Include, Kind, Machine, State};

/// Where a relative path is looked for.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// The folder of the source file that calls the macro.
    pub source: Option<PathBuf>,
    /// The root of its package.
    pub package: Option<PathBuf>,
}

/// Adds the file that `machine` includes, if any, and returns the path that it was read from.
pub fn expand(
    machine: &mut Machine,
    folders: &Folders,
    diags: &mut Diagnostics,
) -> Option<PathBuf> {
    let include = machine.body.include.clone()?;
    let path = find(&include, folders, diags);
    let file = path
        .as_deref()
        .and_then(|path| read(&include, path, &shown(path, folders), &machine.body, diags));
    match file {
        Some((file, text)) if !(file.partial && file.root.children.is_empty()) => {
            machine.body.include = Some(Include {
                text: include.reloadable.then(|| text.text.clone()),
                ..include
            });
            merge(&mut machine.body, file, diags);
        }
        _ => machine.body.partial = true,
    }
    path
}

fn find(include: &Include, folders: &Folders, diags: &mut Diagnostics) -> Option<PathBuf> {
    let mut tried: Vec<PathBuf> = [&folders.source, &folders.package]
        .into_iter()
        .flatten()
        .map(|folder| folder.join(&include.path))
        .gather();
    if tried.is_empty() {
        tried.push(PathBuf::from(&include.path));
    }
    let found = tried.iter().find(|path| path.is_file());
    if found.is_none() {
        diags.error(&include.loc, format!("cannot find the file `{}`", include.path))
            .help("the path is tried beside this source file, then from the folder that holds `Cargo.toml`");
    }
    found.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()))
}

/// The path as messages show it: from the working folder, like rustc's own, where it can be.
fn shown(path: &Path, folders: &Folders) -> String {
    let tidy = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let path = tidy(path);
    let bases = std::env::current_dir()
        .ok()
        .into_iter()
        .chain(folders.package.clone());
    let relative = bases
        .filter_map(|base| path.strip_prefix(tidy(&base)).ok())
        .next();
    relative.unwrap_or(&path).display().to_string()
}

#[cfg(feature = "json")]
fn read(
    include: &Include,
    path: &Path,
    shown: &str,
    block: &Body,
    diags: &mut Diagnostics,
) -> Option<(Body, Rc<SourceFile>)> {
    let file = crate::json::load(path, shown, include.loc.span(), diags)?;
    let body = match include.format {
        crate::syntax::Format::Json => crate::json::read(&file, diags),
        crate::syntax::Format::XState => crate::xstate::read(&file, block, diags),
    };
    Some((body, file))
}

#[cfg(not(feature = "json"))]
fn read(
    include: &Include,
    _: &Path,
    _: &str,
    _: &Body,
    diags: &mut Diagnostics,
) -> Option<(Body, Rc<SourceFile>)> {
    diags
        .error(&include.loc, "`include` needs tickstate's `json` feature")
        .help("it is on by default: add `features = [\"json\"]` in Cargo.toml");
    None
}

/// Puts the file's graph under the block's code. The file's states replace the block's tree.
pub fn merge(block: &mut Body, mut file: Body, diags: &mut Diagnostics) {
    for (declared, used) in [
        (&mut block.events, file.events),
        (&mut block.signals, file.signals),
        (&mut block.actions, file.actions),
    ] {
        merge_enum(declared, used, diags);
    }
    block.conditions.splice(0..0, file.conditions);
    block.templates.splice(0..0, file.templates);
    block.requests.splice(0..0, file.requests);
    block.subsets.splice(0..0, file.subsets);
    block.clock = block.clock.take().or(file.clock);
    block.limits.queue = block.limits.queue.or(file.limits.queue);
    block.limits.cascade = block.limits.cascade.or(file.limits.cascade);
    block.limits.actions = block.limits.actions.or(file.limits.actions);
    block.dialect = file.dialect;
    block.event_aliases = file.event_aliases;
    block.partial |= file.partial;
    file.root.name = block.root.name.clone();
    let code = std::mem::replace(&mut block.root, file.root);
    merge_state(&mut block.root, code, file.partial, diags);
}

fn merge_enum(declared: &mut Option<Enum>, used: Option<Enum>, diags: &mut Diagnostics) {
    let Some(used) = used else { return };
    let Some(declared) = declared else {
        *declared = Some(used);
        return;
    };
    if declared.external.is_some() {
        return;
    }
    let places: std::collections::HashMap<String, usize> = declared
        .variants
        .iter()
        .enumerate()
        .map(|(at, variant)| (variant.name.rust.clone(), at))
        .collect();
    let mut spelled = vec![false; declared.variants.len()];
    for variant in used.variants {
        match places.get(&variant.name.rust) {
            Some(&at)
                if std::mem::replace(&mut spelled[at], true)
                    && declared.variants[at].name.text != variant.name.text =>
            {
                let (name, other) = (&variant.name, &declared.variants[at].name.text);
                diags
                    .error(
                        &name.loc,
                        format!(
                            "`{}` and `{other}` are both `{}` in Rust",
                            name.text, name.rust
                        ),
                    )
                    .help("spell them alike, or rename one");
            }
            Some(&at) => declared.variants[at].name.text = variant.name.text,
            None => declared.variants.push(variant),
        }
    }
}

fn merge_state(state: &mut State, code: State, partial: bool, diags: &mut Diagnostics) {
    if code.kind != Kind::Plain && code.kind != state.kind {
        let kind = if code.kind == Kind::Final {
            "final"
        } else {
            "parallel"
        };
        diags
            .error(
                &code.name.loc,
                format!("`{}` is not {kind} in the file", code.name.text),
            )
            .related(&state.name.loc, "the file has it here")
            .help(format!(
                "the file sets the graph: remove `{kind}` here, or make it so there"
            ));
    }
    state.initial = state.initial.take().or(code.initial);
    state.attrs.put_all(code.attrs);
    state.allow.put_all(code.allow);
    state.fields.put_all(code.fields);
    state.hooks.put_all(code.hooks);
    state.transitions.put_all(code.transitions);
    state.tags.put_all(code.tags);
    state.busy.put_all(code.busy);
    let mut places = Places::new();
    index(state, &mut Vec::new(), &mut places);
    for child in code.children {
        let found = places.get(&child.name.rust).map_or(&[][..], Vec::as_slice);
        let direct = found.iter().find(|place| place.len() == 1);
        match direct.or(found.first().filter(|_| found.len() == 1)) {
            Some(place) => merge_state(
                place
                    .iter()
                    .fold(&mut *state, |state, &at| &mut state.children[at]),
                child,
                partial,
                diags,
            ),
            None if found.is_empty() => {
                if !partial {
                    let name = &child.name;
                    diags
                        .error(&name.loc, format!("the file has no state `{}`", name.text))
                        .suggest(
                            &name.text,
                            places.keys().map(String::as_str),
                            "the file sets the states: add it there, or remove it here",
                        );
                }
                // It stays, so that code which names it still compiles.
                let allow = vec![
                    crate::syntax::Lint::UnreachableState,
                    crate::syntax::Lint::DeadEnd,
                ];
                state.children.push(State { allow, ..child });
            }
            None => {
                diags
                    .error(
                        &child.name.loc,
                        format!("the file has several states named `{}`", child.name.text),
                    )
                    .help(format!(
                        "nest it as the file does: `state Parent {{ state {} {{ .. }} }}`",
                        child.name.text
                    ));
            }
        }
    }
}

/// For each name, the ways to the states that have it, as indices of children.
type Places = std::collections::HashMap<String, Vec<Vec<usize>>>;

fn index(state: &State, way: &mut Vec<usize>, places: &mut Places) {
    for (at, child) in state.children.iter().enumerate() {
        way.push(at);
        places
            .entry(child.name.rust.clone())
            .or_default()
            .push(way.clone());
        index(child, way, places);
        way.pop();
    }
}
