//! Joins a file's states and declarations with the block's.

use crate::diagnostic::Diagnostics;
use crate::syntax::{Body, Enum, Kind, State};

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
    state.attrs.extend(code.attrs);
    state.allow.extend(code.allow);
    state.fields.extend(code.fields);
    state.hooks.extend(code.hooks);
    state.transitions.extend(code.transitions);
    state.tags.extend(code.tags);
    state.busy.extend(code.busy);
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
