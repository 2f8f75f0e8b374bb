//! Every entered field gets a value, and every value has a field.

use std::collections::BTreeSet;

use crate::diagnostic::Diagnostics;
use crate::model::{FieldId, Model, Piece, ROOT, Trigger};
use crate::plan::{Below, Change, Entry, Fill, Plan, RestoreId};

/// The fields with no default that `entry` itself takes from defaults.
fn lacking<'m>(model: &'m Model, entry: &Entry) -> impl Iterator<Item = FieldId> + use<'m> {
    let defaults =
        entry.state != ROOT && matches!(entry.fill, Fill::Default | Fill::SavedOrDefault);
    model[entry.state]
        .fields
        .iter()
        .copied()
        .filter(move |&field| defaults && model[field].default.is_none())
}

/// The same for everything that may be entered below. A slot is looked into once.
fn lacking_below(
    plan: &Plan<'_>,
    below: &Below,
    seen: &mut BTreeSet<RestoreId>,
    found: &mut BTreeSet<FieldId>,
) {
    let mut restores = Vec::new();
    below.each_possible(
        &mut |entry| found.extend(lacking(plan.model, entry)),
        &mut |restore| restores.push(restore),
    );
    for restore in restores {
        if seen.insert(restore) {
            for (_, entry) in &plan[restore].cases {
                found.extend(lacking(plan.model, entry));
                lacking_below(plan, &entry.below, seen, found);
            }
        }
    }
}

pub(super) fn entered_states_get_their_fields(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let mut seen = BTreeSet::default();
    let mut at_start = BTreeSet::default();
    lacking_below(plan, &plan.start.below, &mut seen, &mut at_start);
    for &field in at_start.iter().filter(|_| !model.partial) {
        let (name, state) = (&model[field].name, model.describe(model[field].state));
        diags
            .error(
                &name.loc,
                format!(
                    "the machine starts in `{state}`, so its field `{}` needs a default",
                    name.text
                ),
            )
            .help(format!(
                "write `{}: Type = value;`, or make it a field of the machine, which `new` takes",
                name.text
            ));
    }
    for outcome in &plan.outcomes {
        let Some(change) = &outcome.change else {
            continue;
        };
        let mut missing: BTreeSet<FieldId> = lacking(model, &change.entry)
            .filter(|_| change.scope.inclusive)
            .collect();
        lacking_below(plan, &change.entry.below, &mut seen, &mut missing);
        for supplied in &change.supplied {
            // A misspelt field is one mistake, which the next check reports.
            let meant = || {
                missing.iter().copied().find(|&field| {
                    crate::diagnostic::nearest(
                        &supplied.name.rust,
                        [model[field].name.rust.as_str()],
                    )
                    .is_some()
                })
            };
            if let Some(field) = supplied.field.or_else(meant) {
                missing.remove(&field);
            }
        }
        for &field in missing.iter() {
            let (name, state) = (&model[field].name, model.describe(model[field].state));
            let text = &name.text;
            let fix = if matches!(model[outcome.transition].trigger, Trigger::Link { .. }) {
                format!(
                    "a link supplies no values, so give the field a default: `{text}: Type = value;`"
                )
            } else if !is_suppliable(change, model, field) {
                format!(
                    "it can be entered here with nothing to restore, so give the field a default: `{text}: Type = value;`"
                )
            } else if change.loc.in_file() {
                format!(r#"add "transfer": {{ "{text}": .. }}, or give the field a default"#)
            } else {
                format!(
                    "supply it in the target's braces, `{{ {text}: .. }}`, or give the field a default"
                )
            };
            diags
                .error(change.loc, format!("missing field `{text}` of `{state}`"))
                .help(fix);
        }
    }
}

fn is_suppliable(change: &Change<'_>, model: &Model, field: FieldId) -> bool {
    let mut found = false;
    change.each_entered(&mut |entry| {
        found |= entry.state == model[field].state && entry.fill == Fill::Default
    });
    found
}

pub(super) fn supplied_fields_are_entered(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for change in plan
        .outcomes
        .iter()
        .filter_map(|outcome| outcome.change.as_ref())
        .filter(|_| !model.header.standalone)
    {
        for (at, surplus) in change
            .supplied
            .iter()
            .enumerate()
            .filter(|(_, one)| one.field.is_none())
        {
            let name = surplus.name;
            let staying = model
                .visible_fields(change.scope.top)
                .into_iter()
                .find(|&field| model[field].name.rust == name.rust);
            if let Some(first) = change.supplied[..at]
                .iter()
                .find(|other| other.name.rust == name.rust && other.field.is_some())
            {
                diags
                    .error(
                        &name.loc,
                        format!("the field `{}` is supplied twice", name.text),
                    )
                    .related(&first.name.loc, "it is first supplied here")
                    .help("remove one");
            } else if let Some(field) = staying {
                diags
                    .error(
                        &name.loc,
                        format!(
                            "`{}` stays active here, so its field `{}` cannot be supplied",
                            model.describe(model[field].state),
                            name.text
                        ),
                    )
                    .help(format!(
                        "assign it instead: `do {{ *{} = ..; }}`",
                        name.rust
                    ));
            } else {
                let (mut known, mut last) = (Vec::new(), change.scope.top);
                change.each_entered(&mut |entry| {
                    known.extend(
                        model[entry.state]
                            .fields
                            .iter()
                            .map(|&field| model[field].name.text.as_str()),
                    );
                    last = entry.state;
                });
                let state = model.describe(if let crate::plan::Next::State(target) = change.next {
                    target
                } else {
                    last
                });
                diags.unknown(
                    &name.loc,
                    "field",
                    &name.text,
                    known,
                    format!(
                        "remove it, or declare it: `state {state} {{ {}: Type; }}`",
                        name.rust
                    ),
                );
            }
        }
    }
}

pub(super) fn taken_fields_depart(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for outcome in plan
        .outcomes
        .iter()
        .filter(|outcome| !model[outcome.transition].faulty)
    {
        let mut check = |piece: Piece<'_>| {
            let Piece::Code(code) = piece else { return };
            for (field, loc) in &code.takes {
                let state = model[*field].state;
                if state == ROOT
                    || !outcome
                        .change
                        .as_ref()
                        .is_some_and(|change| change.scope.covers(model, state))
                {
                    let name = &model[*field].name.text;
                    diags.error(loc, format!("`{name}` cannot be taken, because `{}` stays active", model.describe(state)))
                        .help(format!("`take!` consumes a field of a state that is left: use `{name}.clone()` or `core::mem::take({name})`"));
                }
            }
        };
        model[outcome.transition]
            .effects
            .iter()
            .for_each(|effect| effect.each_piece(&mut check));
        outcome
            .change
            .iter()
            .flat_map(|change| &change.supplied)
            .for_each(|one| one.value.each_piece(&mut check));
    }
}
