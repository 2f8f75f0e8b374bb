//! Whether an edited file still describes the machine that was compiled, its transitions aside.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::key::{Keyed, adjustable};
use crate::diagnostic::Diagnostics;
use crate::model::{Construct, Effect, Model, ROOT, StateId, Target, TransitionId, Trigger};
use crate::plan::Plan;
use crate::source::{Loc, SourceFile};
use crate::syntax::{Body, Kind, State};

/// Reports that `what` is more than rules can change.
pub fn rebuild(diags: &mut Diagnostics, loc: &Loc, what: &str) {
    diags
        .error(loc, format!("{what} needs a rebuild"))
        .help("the running program has no code for it: build the program again, or undo this edit");
}

/// Puts the new file's states, events, signals, actions and requests in the compiled order, so that
/// they get the same ids. Returns whether it has the same ones.
pub(super) fn align(
    old: &Body,
    new: &mut Body,
    file: &Rc<SourceFile>,
    diags: &mut Diagnostics,
) -> bool {
    let (errors, top) = (diags.errors(), file.loc(0..0));
    align_state(&old.root, &mut new.root, &top, diags);
    for (kind, old, new) in [
        ("event", &old.events, &mut new.events),
        ("signal", &old.signals, &mut new.signals),
        ("action", &old.actions, &mut new.actions),
    ] {
        let known: BTreeSet<&str> = old
            .iter()
            .flat_map(|old| &old.variants)
            .map(|variant| variant.name.rust.as_str())
            .collect();
        for name in new
            .iter()
            .flat_map(|new| &new.variants)
            .map(|variant| &variant.name)
            .filter(|name| !known.contains(name.rust.as_str()))
        {
            rebuild(diags, &name.loc, &format!("the new {kind} `{}`", name.text));
        }
        new.clone_from(old);
    }
    let place = |name: &str| {
        old.requests
            .iter()
            .position(|request| request.name.rust == name)
    };
    new.requests
        .sort_by_key(|request| place(&request.name.rust));
    match new
        .requests
        .first()
        .filter(|request| place(&request.name.rust).is_none())
    {
        Some(request) => rebuild(
            diags,
            &request.name.loc,
            &format!("the new request `{}`", request.name.text),
        ),
        None if new.requests.len() < old.requests.len() => {
            rebuild(diags, &top, "removing a request")
        }
        None => {}
    }
    diags.errors() == errors
}

fn initial(state: &State) -> Option<&State> {
    state
        .children
        .iter()
        .find(|child| child.initial.is_some())
        .or(state.children.first())
        .filter(|_| state.kind != Kind::Parallel)
}

fn align_state(old: &State, new: &mut State, top: &Loc, diags: &mut Diagnostics) {
    let (errors, loc) = (
        diags.errors(),
        if new.name.loc.in_file() {
            new.name.loc.clone()
        } else {
            top.clone()
        },
    );
    let places: std::collections::HashMap<&str, usize> = old
        .children
        .iter()
        .enumerate()
        .map(|(at, child)| (child.name.rust.as_str(), at))
        .collect();
    let place = |child: &State| places.get(child.name.rust.as_str()).copied();
    for child in new.children.iter().filter(|child| place(child).is_none()) {
        rebuild(
            diags,
            &child.name.loc,
            &format!("the new state `{}`", child.name.text),
        );
    }
    let present: BTreeSet<usize> = new.children.iter().filter_map(place).collect();
    for (_, child) in old
        .children
        .iter()
        .enumerate()
        .filter(|(at, _)| !present.contains(at))
    {
        rebuild(
            diags,
            &loc,
            &format!("removing the state `{}`", child.name.text),
        );
    }
    // Two spellings of one name are reported when they are resolved.
    if diags.errors() > errors || new.children.len() != old.children.len() {
        return;
    }
    let first = initial(new).map(|child| {
        (
            place(child),
            child.initial.clone().unwrap_or(child.name.loc.clone()),
        )
    });
    if new.kind != old.kind {
        rebuild(
            diags,
            &loc,
            &format!("changing what kind of state `{}` is", new.name.text),
        );
    } else if new.kind == Kind::Parallel && !new.children.is_sorted_by_key(place) {
        rebuild(
            diags,
            &loc,
            &format!("reordering the regions of `{}`", new.name.text),
        );
    } else if let Some((_, loc)) = first
        .as_ref()
        .filter(|(at, _)| *at != initial(old).and_then(place))
    {
        rebuild(diags, loc, "another initial state");
    }
    new.children.sort_by_key(place);
    if let Some((Some(at), loc)) = first {
        new.children[at].initial = Some(loc);
    }
    old.children
        .iter()
        .zip(&mut new.children)
        .for_each(|(old, new)| align_state(old, new, top, diags));
}

/// All of an effect, its constants too.
fn effect_text(model: &Model, state: StateId, effect: &Effect) -> String {
    let (Effect::Action(Construct::Data(_, fields)) | Effect::Raise(Construct::Data(_, fields))) =
        effect
    else {
        return effect.key(model, state).text;
    };
    format!(
        "{} {:?}",
        effect.key(model, state).text,
        fields
            .iter()
            .map(|field| adjustable(model, effect, field))
            .collect::<Vec<_>>()
    )
}

/// All of one of the block's transitions, which can use the file's conditions and templates.
fn transition_text(model: &Model, id: TransitionId) -> Vec<String> {
    let transition = &model[id];
    let state = transition.source;
    let mut parts = vec![format!(
        "{:?}",
        crate::describe::trigger(model, &transition.trigger)
    )];
    parts.extend(
        transition
            .guard
            .iter()
            .map(|guard| guard.key(model, state).text),
    );
    parts.extend(
        transition
            .effects
            .iter()
            .map(|effect| effect_text(model, state, effect)),
    );
    transition.target.each_target(&mut |target| match target {
        Target::States {
            destinations,
            reenter,
        } => {
            for one in destinations {
                parts.push(format!(
                    "{:?} {reenter} {:?}",
                    one.state,
                    one.history
                        .as_ref()
                        .map(|history| (history.deep, history.fresh))
                ));
                parts.extend(one.values.iter().map(|(name, value)| {
                    format!(
                        "{}: {}",
                        name.rust,
                        (value.clone(), 0).key(model, state).text
                    )
                }));
            }
        }
        Target::Previous(previous) => parts.push(format!(
            "{:?}",
            (&previous.except, previous.fresh, previous.reenter)
        )),
        Target::If { branches, .. } => {
            parts.extend(branches.iter().map(|(cond, _)| cond.key(model, state).text))
        }
        Target::Match { arms, .. } => parts.extend(
            arms.iter()
                .flat_map(|(_, guard, _)| guard)
                .map(|guard| guard.key(model, state).text),
        ),
        Target::None | Target::Stay => parts.push(format!("{target:?}")),
    });
    parts
}

/// Reports whatever differs between two aligned plans, other than what rules carry.
pub fn fits(
    compiled: &Plan<'_>,
    edited: &Plan<'_>,
    file: &Rc<SourceFile>,
    diags: &mut Diagnostics,
) {
    let (old, new, top) = (compiled.model, edited.model, file.loc(0..0));
    let in_file = |loc: &Loc| {
        if loc.in_file() {
            loc.clone()
        } else {
            top.clone()
        }
    };
    for state in old.state_ids() {
        let mut changed = |differs: bool, what: &str| {
            if differs {
                rebuild(
                    diags,
                    &in_file(&new[state].name.loc),
                    &format!("changing {what} of `{}`", new.describe(state)),
                );
            }
        };
        let hooks = |model: &Model| {
            let mut hooks: Vec<_> = model[state]
                .hooks
                .iter()
                .map(|hook| {
                    (
                        hook.moment as usize,
                        effect_text(model, state, &hook.effect),
                    )
                })
                .collect();
            hooks.sort_by_key(|&(moment, _)| moment);
            hooks
        };
        let tags = |model: &Model| {
            model[state]
                .tags
                .iter()
                .map(|&tag| model.tags[tag].rust.clone())
                .collect::<BTreeSet<_>>()
        };
        let busy = |model: &Model| {
            model[state]
                .busy
                .as_ref()
                .map(|busy| busy.key(model, state))
        };
        let own = |model: &Model| {
            model
                .transitions_of(state)
                .filter(|&id| !model.is_rule(id))
                .collect::<Vec<_>>()
        };
        let texts = |model: &Model| {
            own(model)
                .into_iter()
                .map(|id| transition_text(model, id))
                .collect::<Vec<_>>()
        };
        changed(hooks(old) != hooks(new), "the actions");
        changed(tags(old) != tags(new), "the tags");
        changed(busy(old) != busy(new), "the `busy` condition");
        changed(
            texts(old) != texts(new),
            "a condition or template that is compiled into the block's transitions",
        );
        let shares = own(old)
            .into_iter()
            .zip(own(new))
            .any(|(old, new)| edited.dispatch.clones[new.0] && !compiled.dispatch.clones[old.0]);
        changed(shares, "which transitions share a payload with those");
    }
    for (old, new) in old
        .requests
        .iter()
        .zip(&new.requests)
        .map(|(old, new)| (&old.rule, &new.rule))
    {
        if (old.kind, old.exit, &old.cancels) != (new.kind, new.exit, &new.cancels) {
            rebuild(
                diags,
                &in_file(&new.name.loc),
                &format!(
                    "changing the kind, `exit` or `cancels` of `{}`",
                    new.name.text
                ),
            );
        }
    }
    let subsets = |model: &Model| {
        model
            .subsets
            .iter()
            .map(|subset| subset.condition.key(model, ROOT))
            .collect::<Vec<_>>()
    };
    if subsets(old) != subsets(new) {
        rebuild(
            diags,
            &new.subsets
                .first()
                .map_or(top.clone(), |subset| in_file(&subset.name.loc)),
            "changing which subsets there are, or when they apply,",
        );
    }
    if let Some(link) = new
        .transitions
        .iter()
        .find(|one| compiled.routes.is_none() && matches!(one.trigger, Trigger::Link { .. }))
    {
        rebuild(diags, &in_file(&link.loc), "the first link of a machine");
    }
    if (old.limits.queue, old.limits.cascade, old.limits.actions)
        != (new.limits.queue, new.limits.cascade, new.limits.actions)
    {
        rebuild(diags, &top, "changing the limits");
    } else if edited.action_capacity > compiled.action_capacity {
        rebuild(
            diags,
            &top,
            &format!(
                "returning more than {} actions from one call",
                compiled.action_capacity
            ),
        );
    }
}
