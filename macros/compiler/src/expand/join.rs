//! Joins the declarations of a used machine or file with those of its host.

use proc_macro2::{TokenStream, TokenTree};

use crate::diagnostic::Diagnostics;
use crate::source::Loc;
use crate::syntax::{Body, Clock, Enum, Item, State, Use, UseId, Variant};
use crate::tokens;

/// Notes on each part of `body` that it is written in the use `id`.
pub(super) fn mark(body: &mut Body, id: UseId) {
    mark_state(&mut body.root, id);
    body.machine_hooks
        .iter_mut()
        .for_each(|it| it.written_in = id);
    body.subsets.iter_mut().for_each(|it| it.written_in = id);
    body.proofs.iter_mut().for_each(|it| it.written_in = id);
    for variant in body.signals.iter_mut().flat_map(|it| &mut it.variants) {
        variant.lasts.iter_mut().for_each(|it| it.0 = id);
    }
}

fn mark_state(state: &mut State, id: UseId) {
    state.written_in = id;
    state.fields.iter_mut().for_each(|it| it.written_in = id);
    state.hooks.iter_mut().for_each(|it| it.written_in = id);
    state.busy.iter_mut().for_each(|it| it.0 = id);
    let items = std::mem::take(&mut state.transitions).into_iter();
    state.transitions = items.map(|item| Item::Used(id, Box::new(item))).collect();
    state.children.iter_mut().for_each(|it| mark_state(it, id));
}

/// Adds to `host` what `inner` declares for the whole machine.
pub(super) fn join(host: &mut Body, mut inner: Body, used: &Use, diags: &mut Diagnostics) {
    if let Some(clock) = &inner.clock {
        check_clock(host.clock.as_ref(), clock, used, diags);
    }
    let enums = [
        ("event", &mut host.events, inner.events),
        ("signal", &mut host.signals, inner.signals),
        ("action", &mut host.actions, inner.actions),
    ];
    for (kind, declared, joined) in enums {
        if let Some(joined) = joined {
            join_enum(kind, declared, joined, used, diags);
        }
    }
    for request in inner.requests {
        match host
            .requests
            .iter()
            .find(|it| it.name.rust == request.name.rust)
        {
            None => host.requests.push(request),
            Some(other) if other.kind == request.kind => {}
            Some(other) => {
                let message = format!(
                    "the request `{}` is of another kind in `{}`",
                    other.name, used.name
                );
                conflict(
                    diags,
                    message,
                    [&other.name.loc, &request.name.loc],
                    used,
                    "make them the same kind, or rename one",
                );
            }
        }
    }
    if host.request_attrs.is_empty() {
        host.request_attrs = inner.request_attrs;
    }
    for ((_, limit), (_, joined)) in host.limits.each().into_iter().zip(inner.limits.each()) {
        *limit = (*limit).max(*joined);
    }
    host.subsets.append(&mut inner.subsets);
    // A used machine is proved where it is declared. A used file is compiled nowhere else.
    if used.machine.is_none() {
        host.proofs.append(&mut inner.proofs);
    }
    host.machine_hooks.append(&mut inner.machine_hooks);
    host.partial |= inner.partial;
    host.lacks_a_use |= inner.lacks_a_use;
}

/// Reports two declarations that do not agree: the first is the host's.
fn conflict(
    diags: &mut Diagnostics,
    message: String,
    [ours, theirs]: [&Loc; 2],
    used: &Use,
    fix: &str,
) {
    diags
        .error(&used.loc, message)
        .related(theirs, format!("`{}` declares it here", used.name))
        .related(ours, "the other is here")
        .help(fix);
}

fn check_clock(host: Option<&Clock>, clock: &Clock, used: &Use, diags: &mut Diagnostics) {
    let spelt = |clock: &Clock| {
        let counts_seconds = ["f32", "f64", "Duration"].contains(&clock.type_name.as_str());
        let unit = clock
            .rate
            .filter(|_| !counts_seconds)
            .map(|rate| format!(" in {}", rate.text()));
        type_text(&clock.ty) + &unit.unwrap_or_default()
    };
    let name = &used.name;
    let ty = spelt(clock);
    let theirs = Loc::from(clock.name.span());
    let fix = format!("declare the same in both: `clock {}: {ty};`", clock.name);
    match host {
        Some(host) if spelt(host) == ty => {}
        Some(host) => {
            let message = format!(
                "the clock of `{name}` is `{ty}`, but this machine's is `{}`",
                spelt(host)
            );
            conflict(
                diags,
                message,
                [&host.name.span().into(), &theirs],
                used,
                &fix,
            );
        }
        None => {
            let message = format!("the clock of `{name}` is `{ty}`, but this machine has none");
            diags
                .error(&used.loc, message)
                .related(&theirs, format!("`{name}` declares it here"))
                .help(fix);
        }
    }
}

fn join_enum(
    kind: &str,
    declared: &mut Option<Enum>,
    mut joined: Enum,
    used: &Use,
    diags: &mut Diagnostics,
) {
    joined
        .variants
        .iter_mut()
        .for_each(|it| it.is_joined |= used.machine.is_some());
    let Some(declared) = declared else {
        *declared = Some(joined);
        return;
    };
    if let Some(external) = &joined.external {
        if declared.loc.in_file() {
            *declared = joined;
        } else if declared
            .external
            .as_ref()
            .is_none_or(|own| type_text(own) != type_text(external))
        {
            let ty = type_text(external);
            let message = format!(
                "the {kind}s of `{}` are the enum `{ty}`, which no others can join",
                used.name
            );
            let fix = format!("use that enum in both: `{kind}s = {ty};`");
            conflict(diags, message, [&declared.loc, &joined.loc], used, &fix);
        }
        return;
    }
    if declared.external.is_some() {
        return;
    }
    if declared.attrs.is_empty() {
        declared.attrs = joined.attrs;
    }
    for param in joined.generics.params {
        if declared
            .generics
            .params
            .iter()
            .all(|it| it.name != param.name)
        {
            declared.generics.params.push(param);
        }
    }
    for mut variant in joined.variants {
        let Some(known) = declared
            .variants
            .iter_mut()
            .find(|it| it.name.rust == variant.name.rust)
        else {
            // The host numbers its variants.
            variant.discriminant = TokenStream::new();
            declared.variants.push(variant);
            continue;
        };
        let lasts = known.lasts.take().or(variant.lasts.take());
        // A file only names a variant, and leaves its payload to a block.
        if known.name.loc.in_file() && !variant.name.loc.in_file() {
            *known = variant;
        } else if !variant.name.loc.in_file() && payload_text(known) != payload_text(&variant) {
            let message = format!(
                "the {kind} `{}` has another payload in `{}`",
                known.name, used.name
            );
            conflict(
                diags,
                message,
                [&known.name.loc, &variant.name.loc],
                used,
                "give both the same payload, or rename one",
            );
        }
        known.lasts = lasts;
        known.is_used_once = false;
    }
}

fn payload_text(variant: &Variant) -> Vec<(String, String)> {
    let types = variant.fields.iter().map(|field| type_text(&field.ty));
    let mut members: Vec<(String, String)> =
        variant.member_names().into_iter().zip(types).collect();
    members.sort();
    members
}

/// A type without the modules in its paths, since each machine may reach it by another.
fn type_text(ty: &TokenStream) -> String {
    tokens::text(&without_modules(ty.clone()))
}

fn without_modules(ty: TokenStream) -> TokenStream {
    let found = tokens::list(ty);
    let mut kept = TokenStream::new();
    let mut at = 0;
    while let Some(token) = found.get(at) {
        match token {
            TokenTree::Ident(_) if tokens::is_pair(&found, at + 1, ':', ':') => {}
            TokenTree::Punct(_) if tokens::is_pair(&found, at, ':', ':') => at += 1,
            TokenTree::Group(group) => kept.extend(tokens::one(tokens::regroup(
                group,
                without_modules(group.stream()),
            ))),
            _ => kept.extend([token.clone()]),
        }
        at += 1;
    }
    kept
}
