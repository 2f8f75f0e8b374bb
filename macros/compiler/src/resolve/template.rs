//! Templates, put in the places that use them.

use std::borrow::Cow;

use super::Resolver;
use super::table::Entry;
use crate::diagnostic::nearest;
use crate::syntax::{self, Item, Overrides};

/// Replaces the parts of a template's `transition` that a file gives beside its use.
fn apply(overrides: &Overrides, transition: &mut syntax::Transition) {
    fn values(target: &mut syntax::Target) -> Option<&mut Vec<syntax::FieldValue>> {
        match target {
            syntax::Target::States { destinations, .. } => {
                destinations.first_mut().map(|first| &mut first.values)
            }
            syntax::Target::Stacked(_, inner, _) => values(inner),
            _ => None,
        }
    }
    let overrides = overrides.clone();
    let reentered = matches!(
        transition.target,
        syntax::Target::States { reenter: true, .. }
    );
    let inherited = overrides
        .target
        .and_then(|target| values(&mut std::mem::replace(&mut transition.target, target)).cloned());
    if let Some(own) = values(&mut transition.target)
        && let Some(new) = overrides.values.or(inherited.filter(|_| own.is_empty()))
    {
        *own = new;
    }
    if let Some(reenter) = overrides.reenter.or(reentered.then_some(true)) {
        transition.target.set_reenter(reenter);
    }
    if let Some(trigger) = overrides.trigger {
        transition.trigger = trigger;
    }
    if let Some(guard) = overrides.guard {
        transition.guard = guard;
    }
    if let Some(effects) = overrides.effects {
        transition.effects = effects;
    }
    if let Some(cooldown) = overrides.cooldown {
        transition.cooldown = cooldown;
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn reject_endless_templates(&mut self) {
        let table = &mut self.templates;
        let used = |one: &Entry<&Item>| {
            Vec::from_iter(
                one.value
                    .template()
                    .and_then(|name| table.position_from(one.searched, name)),
            )
        };
        let uses: Vec<Vec<usize>> = table.entries.iter().map(used).collect();
        for cycle in crate::order::topological(&uses).1 {
            table.report_cycle(&cycle, self.diags);
        }
    }

    /// The transition that an item stands for.
    pub(super) fn expand_template(
        &mut self,
        written: &'a Item,
    ) -> Option<Cow<'a, syntax::Transition>> {
        let mut item = written;
        let mut layers: Vec<&Overrides> = Vec::new();
        // A chain longer than the list of templates is a cycle, which has been reported.
        for _ in 0..=self.templates.entries.len() {
            let name = match item {
                Item::Transition(transition) => {
                    let mut transition = Cow::Borrowed(&**transition);
                    while let Some(overrides) = layers.pop() {
                        apply(overrides, transition.to_mut());
                    }
                    return Some(transition);
                }
                Item::Use(name) => name,
                // Only a whole entry of a list is marked so.
                Item::Used(..) => break,
                Item::Override(name, overrides) => {
                    layers.push(overrides);
                    name
                }
            };
            self.budget = self.budget.saturating_sub(1);
            let Some(at) = self.templates.find(name) else {
                let fix = if name.loc.in_file() {
                    "add it to \"template_transitions\"".to_owned()
                } else {
                    format!("declare it: `template {name} = when .. => ..;`")
                };
                if !self.model.partial || self.model.include.is_none() {
                    self.templates.unknown(name, fix, self.diags);
                }
                break;
            };
            if !self.has_budget(name) {
                break;
            }
            item = self.templates.entries[at].value;
        }
        // The template that was probably meant leads somewhere, so the graph is not all known.
        let name = written.template()?;
        self.model.partial |= self.templates.position(name).is_some()
            || nearest(&name.rust, self.templates.names().take(256)).is_some();
        None
    }
}
