//! Joins a file's states and declarations with the block's.

use std::collections::{HashMap, HashSet};

use crate::diagnostic::Diagnostics;
use crate::syntax::{Body, Enum, Kind, Lint, State};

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
    block.proofs.splice(0..0, file.proofs);
    block.clock = block.clock.take().or(file.clock);
    for ((_, limit), (_, in_file)) in block.limits.each().into_iter().zip(file.limits.each()) {
        *limit = limit.or(*in_file);
    }

    block.dialect = file.dialect;
    block.work = file.work;
    block.event_aliases = file.event_aliases;
    block.partial |= file.partial;
    file.root.name = block.root.name.clone();
    let code = std::mem::replace(&mut block.root, file.root);
    merge_state(&mut block.root, code, "the file", file.partial, diags);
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
    let variants = declared.variants.iter().enumerate();
    let places: HashMap<String, usize> = variants
        .map(|(at, variant)| (variant.name.rust.clone(), at))
        .collect();
    // A declared variant takes the file's spelling, and can take only one.
    let mut spelled = HashSet::new();
    for variant in used.variants {
        let name = &variant.name;
        let Some(&at) = places.get(&name.rust) else {
            declared.variants.push(variant);
            continue;
        };
        let lasts = &mut declared.variants[at].lasts;
        *lasts = lasts.take().or(variant.lasts.clone());
        let text = &mut declared.variants[at].name.text;
        if spelled.insert(at) {
            text.clone_from(&name.text);
        } else if *text != name.text {
            let message = format!(
                "`{}` and `{text}` are both `{}` in Rust",
                name.text, name.rust
            );
            diags
                .error(&name.loc, message)
                .help("spell them alike, or rename one");
        }
    }
}

/// Adds `code` to `state`, whose graph is that of `base`: a file, or a used machine.
pub(super) fn merge_state(
    state: &mut State,
    code: State,
    base: &str,
    partial: bool,
    diags: &mut Diagnostics,
) {
    if code.kind != Kind::Plain && code.kind != state.kind {
        let kind = match code.kind {
            Kind::Final => "final",
            _ => "parallel",
        };
        let message = format!("`{}` is not {kind} in {base}", code.name.text);
        diags
            .error(&code.name.loc, message)
            .related(&state.name.loc, format!("{base} has it here"))
            .help(format!(
                "{base} sets the graph: remove `{kind}` here, or make it so there"
            ));
    }
    state.initial = state.initial.take().or(code.initial);
    state.attrs.extend(code.attrs);
    state.allow.extend(code.allow);
    state.levels.extend(code.levels);
    state.fields.extend(code.fields);
    state.hooks.extend(code.hooks);
    state.transitions.extend(code.transitions);
    state.tags.extend(code.tags);
    state.busy.extend(code.busy);
    if code.used.is_some() {
        if state.children.is_empty() && state.root_of.is_none() {
            // The states in the block's body add to those of the machine, once that is written out.
            state.used = code.used;
            state.children = code.children;
            return;
        }
        diags
            .error(
                &code.name.loc,
                format!("`{}` has states of its own in {base}", code.name),
            )
            .related(&state.name.loc, format!("{base} has it here"))
            .help("use the machine in a state that has none");
    }

    let mut places = Places::new();
    index(state, &mut Vec::new(), &mut places);
    for child in code.children {
        let name = &child.name.text;
        let found = places.get(&child.name.rust).map_or(&[][..], Vec::as_slice);
        if let Some(place) = meant(found) {
            let inner = (place.iter()).fold(&mut *state, |state, &at| &mut state.children[at]);
            merge_state(inner, child, base, partial, diags);
        } else if found.is_empty() {
            if !partial {
                let help = format!("{base} sets the states: add it there, or remove it here");
                diags
                    .error(&child.name.loc, format!("{base} has no state `{name}`"))
                    .suggest(name, places.keys().map(String::as_str), help);
            }
            // It stays, so that code which names it still compiles.
            let allow = vec![Lint::UnreachableState, Lint::DeadEnd];
            state.children.push(State { allow, ..child });
        } else {
            let message = format!("{base} has several states named `{name}`");
            let help =
                format!("nest it as {base} does: `state Parent {{ state {name} {{ .. }} }}`");
            diags.error(&child.name.loc, message).help(help);
        }
    }
}

/// Of the ways to the states of one name, that to a child, or else the only one.
fn meant(found: &[Vec<usize>]) -> Option<&Vec<usize>> {
    let direct = found.iter().find(|place| place.len() == 1);
    direct.or(found.first().filter(|_| found.len() == 1))
}

/// Rearranges the block's states for a chart that has moved or removed some. The code of one that has
/// moved goes with it, and that of one that is gone is dropped.
#[cfg(feature = "json")]
pub(super) fn follow_moves(block: &mut State, chart: &State) {
    let mut names = Places::new();
    index(block, &mut Vec::new(), &mut names);
    let mut strays: Vec<State> = Vec::new();
    keep_those_in(block, chart, &mut strays);
    while let Some(stray) = strays.pop() {
        // Where the block has two states of this name, the other one is meant.
        let mut holder = State::default();
        match names[&stray.name.rust].len() {
            1 => holder.children.push(stray),
            _ => strays.extend(stray.children),
        }
        let mut left: Vec<State> = Vec::new();
        keep_those_in(&mut holder, chart, &mut left);
        match holder.children.pop() {
            Some(found) => {
                block.children.push(found);
                strays.extend(left);
            }
            None => strays.extend(
                left.into_iter()
                    .filter(|it| it.used.is_none())
                    .flat_map(|it| it.children),
            ),
        }
    }
}

/// Moves the states of `code` that `state` lacks to `strays`.
#[cfg(feature = "json")]
fn keep_those_in(code: &mut State, state: &State, strays: &mut Vec<State>) {
    code.kind = Kind::Plain;
    if code.used.is_some() || code.children.is_empty() {
        return;
    }
    let mut places = Places::new();
    index(state, &mut Vec::new(), &mut places);
    for mut child in std::mem::take(&mut code.children) {
        let Some(found) = places.get(&child.name.rust) else {
            strays.push(child);
            continue;
        };
        if let Some(place) = meant(found) {
            keep_those_in(
                &mut child,
                place.iter().fold(state, |it, &at| &it.children[at]),
                strays,
            );
        }
        code.children.push(child);
    }
}

/// For each name, the ways to the states that have it, as indices of children.
type Places = HashMap<String, Vec<Vec<usize>>>;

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
