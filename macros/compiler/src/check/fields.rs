//! Every entered field gets a value, and every value has a field.

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostics, nearest};
use crate::model::{FieldId, HOST, Model, Piece, ROOT, Trigger, Value};
use crate::names::unraw;
use crate::plan::{Below, Change, Entry, Fill, Next, Plan, RestoreId, mention};
use crate::tokens::Mentions;

/// The fields with no default that `entry` itself takes from defaults.
fn lacking<'m>(model: &'m Model, entry: &Entry) -> impl Iterator<Item = FieldId> + use<'m> {
    let defaults =
        entry.state != ROOT && matches!(entry.fill, Fill::Default | Fill::SavedOrDefault);
    let fields = model[entry.state].fields.iter().copied();
    fields.filter(move |&field| defaults && model[field].default.is_none())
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
    for restore in restores.into_iter().map(|it| plan[it].like.unwrap_or(it)) {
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
        let name = &model[field].name;
        let state = model.describe(model[field].state);
        let message =
            format!("the machine starts in `{state}`, so its field `{name}` needs a default");
        let fix = match model[field].written_in {
            HOST => format!(
                "write `{name}: Type = value;`, or make it a field of the machine, which `new` takes"
            ),
            _ => format!(
                "write `{name}: Type = value;`, or supply it in the host: `initial => {state} {{ {name}: .. }};`"
            ),
        };
        diags.error(&name.loc, message).help(fix).caused_by = model[field].written_in.0;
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
            let is_near = |&field: &FieldId| {
                nearest(&supplied.name.rust, [model[field].name.rust.as_str()]).is_some()
            };
            let meant = || missing.iter().copied().find(is_near);
            if let Some(field) = supplied.field.or_else(meant) {
                missing.remove(&field);
            }
        }
        for field in missing {
            let text = &model[field].name;
            let state = model.describe(model[field].state);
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
    let fits = |entry: &Entry| entry.state == model[field].state && entry.fill == Fill::Default;
    change.entered().into_iter().any(fits)
}

pub(super) fn supplied_fields_are_entered(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let changes = plan.outcomes.iter().flat_map(|outcome| &outcome.change);
    for change in changes.filter(|_| !plan.model.header.standalone) {
        for (at, supplied) in change.supplied.iter().enumerate() {
            if supplied.field.is_none() {
                report_surplus(plan.model, change, at, diags);
            }
        }
    }
}

/// Says why the value at `at` in the target's braces fills no field.
fn report_surplus(model: &Model, change: &Change<'_>, at: usize, diags: &mut Diagnostics) {
    let name = change.supplied[at].name;
    let rust = &name.rust;
    let mut earlier = change.supplied[..at].iter();
    let mut staying = model.visible_fields(change.scope.top).into_iter();
    if let Some(first) = earlier.find(|other| other.name.rust == *rust && other.field.is_some()) {
        diags
            .error(&name.loc, format!("the field `{name}` is supplied twice"))
            .related(&first.name.loc, "it is first supplied here")
            .help("remove one");
    } else if let Some(field) = staying.find(|&field| model[field].name.rust == *rust) {
        let state = model.describe(model[field].state);
        let message =
            format!("`{state}` stays active here, so its field `{name}` cannot be supplied");
        let fix = format!("assign it instead: `do {{ *{rust} = ..; }}`");
        diags.error(&name.loc, message).help(fix);
    } else {
        let entered = change.entered_states();
        let fields = entered.iter().flat_map(|&state| &model[state].fields);
        let known = fields.map(|&field| model[field].name.text.as_str());
        let state = model.describe(match change.next {
            Next::State(target) => target,
            _ => entered.last().copied().unwrap_or(change.scope.top),
        });
        let fix = format!("remove it, or declare it: `state {state} {{ {rust}: Type; }}`");
        diags.unknown_name("field", name, known, fix);
    }
}

pub(super) fn taken_fields_depart(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for id in model.transition_ids().filter(|&id| !model[id].faulty) {
        for outcome in plan.outcomes_of(id) {
            let change = plan[outcome].change.as_ref();
            plan.each_piece(outcome, true, &mut |piece| {
let Piece::Code(code) = piece else { return };
for (field, loc) in &code.takes {
if !change.is_some_and(|change| change.drops(model, *field)) {
let name = &model[*field].name;
let state = model.describe(model[*field].state);
let is_suspended = change.is_some_and(|change| change.scope.drops(model, *field));
let reason = if is_suspended { "is only suspended" } else { "stays active" };
let message = format!("`{name}` cannot be taken, because `{state}` {reason}");
let fix = format!(
"`take!` consumes a field of a state that is left: use `{name}.clone()` or `core::mem::take({name})`"
);
diags.error(loc, message).help(fix);
}
}
});
        }
    }
}

pub(super) fn assigned_fields_are_not_hidden(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for id in model.transition_ids() {
        let Some(outcome) = plan
            .outcomes_of(id)
            .map(|it| &plan[it])
            .find(|it| !it.bound.is_empty())
        else {
            continue;
        };
        let mut mentions = Mentions::default();
        for effect in model[id].all_effects() {
            effect.each_piece(&mut |piece| mention(&mut mentions, piece));
        }
        for field in model.named_fields(model[id].source, model[id].written_in) {
            let name = &model[field].name;
            if let Some(binding) = outcome.bound.iter().find(|it| unraw(it) == name.rust)
                && mentions.uses(&name.rust).assigned
            {
                let message =
                    format!("this `{name}` hides the field, so the `do` does not change the field");
                let warning = diags.warning(&binding.span().into(), message);
                warning.related(&name.loc, "the field is declared here");
                warning.help(format!(
                    "rename the binding; `*{name} = ..` then sets the field"
                ));
            }
        }
    }
}

pub(super) fn variables_get_their_type(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let changes = plan.outcomes.iter().flat_map(|it| &it.change);
    for one in changes
        .flat_map(|it| &it.supplied)
        .filter(|_| !model.unresolved_operands)
    {
        if let (Some(wanted), Value::Data(value)) =
            (one.field.and_then(|it| model[it].variable), one.value)
        {
            wanted.require(
                &format!("`{}`", one.name),
                (value, model.type_of(value)),
                diags,
            );
        }
    }
}
