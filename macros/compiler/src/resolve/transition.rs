//! Triggers, and templates put in their places.

use std::borrow::Cow;

use ::quote::quote;
use proc_macro2::{Literal, TokenStream, TokenTree};

use super::code::Place;
use super::condition::report_cycle;
use super::{Resolver, Scope};
use crate::model::{
    Alternative, Delay, Kind, Lint, Pattern, Quantum, StateId, Target, Transition, Trigger,
};
use crate::names::{self, Name};
use crate::source::Loc;
use crate::syntax::{self, Item, Overrides};
use crate::tokens;

fn template_of(item: &Item) -> Option<&Name> {
    match item {
        Item::Transition(_) => None,
        Item::Use(name) | Item::Override(name, _) => Some(name),
    }
}

fn apply(overrides: &Overrides, transition: &mut syntax::Transition) {
    fn values(target: &mut syntax::Target) -> Option<&mut Vec<syntax::FieldValue>> {
        match target {
            syntax::Target::States { destinations, .. } => {
                destinations.first_mut().map(|first| &mut first.values)
            }
            _ => None,
        }
    }
    let Overrides {
        trigger,
        guard,
        target,
        values: given,
        reenter,
        effects,
    } = overrides.clone();
    let reentered = matches!(
        transition.target,
        syntax::Target::States { reenter: true, .. }
    );
    let inherited = target
        .and_then(|target| values(&mut std::mem::replace(&mut transition.target, target)).cloned());
    if let Some(own) = values(&mut transition.target)
        && let Some(new) = given.or(inherited.filter(|_| own.is_empty()))
    {
        *own = new;
    }
    if let Some(reenter) = reenter.or(reentered.then_some(true)) {
        transition.target.set_reenter(reenter);
    }
    if let Some(trigger) = trigger {
        transition.trigger = trigger;
    }
    if let Some(guard) = guard {
        transition.guard = guard;
    }
    if let Some(effects) = effects {
        transition.effects = effects;
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn reject_endless_templates(&mut self) {
        let used = |item: &Item| template_of(item).and_then(|name| self.templates.position(name));
        let uses: Vec<Vec<usize>> = self
            .templates
            .entries
            .iter()
            .map(|entry| used(entry.value).into_iter().collect())
            .collect();
        for cycle in crate::order::topological(&uses).1 {
            cycle
                .iter()
                .for_each(|&at| self.templates.entries[at].used = true);
            report_cycle(
                self.diags,
                "template",
                &cycle
                    .iter()
                    .map(|&at| &self.templates.entries[at].name)
                    .collect::<Vec<_>>(),
            );
        }
    }

    /// The transition that an item stands for.
    fn expand_template(&mut self, mut item: &'a Item) -> Option<Cow<'a, syntax::Transition>> {
        let mut layers: Vec<&Overrides> = Vec::new();
        // A chain longer than the list of templates is a cycle, which has been reported.
        for _ in 0..=self.templates.entries.len() {
            let name = match item {
                Item::Transition(written) => {
                    let mut transition = Cow::Borrowed(&**written);
                    layers
                        .iter()
                        .rev()
                        .for_each(|overrides| apply(overrides, transition.to_mut()));
                    return Some(transition);
                }
                Item::Use(name) => name,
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
                    format!("declare it: `template {} = when .. => ..;`", name.text)
                };
                if !self.model.partial || self.model.include.is_none() {
                    self.templates.unknown("template", name, fix, self.diags);
                }
                break;
            };
            if !self.has_budget(name) {
                break;
            }
            item = self.templates.entries[at].value;
        }
        None
    }

    pub(super) fn item(&mut self, source: StateId, item: &'a Item) {
        let written = self.expand_template(item);
        let errors = self.diags.errors();
        let Some(written) = written else {
            // The template that was probably meant still leads somewhere.
            let meant = template_of(item).and_then(|name| {
                crate::diagnostic::nearest(
                    &name.rust,
                    self.templates
                        .entries
                        .iter()
                        .take(256)
                        .map(|entry| entry.name.rust.as_str()),
                )
            });
            self.model.partial |= meant.is_some()
                || template_of(item).is_some_and(|name| self.templates.position(name).is_some());
            return self.excuse_dead_ends(source);
        };
        let loc = template_of(item)
            .map_or(&written.loc, |name| &name.loc)
            .clone();
        if self.model[source].kind == Kind::Final && !self.model.dialect.lenient {
            let state = &self.model[source].name;
            self.diags
                .error(
                    &loc,
                    format!("`{}` is final, so it cannot have transitions", state.text),
                )
                .related(&state.loc, "it is declared final here")
                .help("make it an ordinary state, or give its parent an `on done`");
        }
        let polled = matches!(
            written.trigger,
            syntax::Trigger::Tick | syntax::Trigger::Signal(_) | syntax::Trigger::After(_)
        );
        let mut scope = Scope {
            trigger: Some(&written.trigger),
            ..Scope::of(source, polled)
        };
        let trigger = self.trigger(&written.trigger, &loc, source);
        let bindings = trigger
            .as_ref()
            .and_then(Trigger::pattern)
            .into_iter()
            .flat_map(|pattern| &pattern.bindings);
        scope.bound.extend(bindings.map(names::unraw));
        let guard = written
            .guard
            .as_ref()
            .map(|guard| self.condition(guard, &mut scope));
        let mut target = self.target(&written.target, &scope);
        let mut effects: Vec<_> = written
            .effects
            .iter()
            .filter_map(|effect| self.effect(effect, &scope, Place::Do))
            .collect();
        if matches!(
            (&written.trigger, &written.target),
            (syntax::Trigger::Always, syntax::Target::None)
        ) && !self.model.dialect.lenient
            && !self.model.partial
        {
            self.diags
                .error(
                    &loc,
                    "`always` needs a target, or it would be taken for ever",
                )
                .help("add a target, or use `when`, which is checked once in a tick");
        }
        let faulty = self.diags.errors() > errors
            || matches!(
                (&target, &written.target),
                (Target::None, syntax::Target::States { .. })
            );
        if faulty {
            self.excuse_dead_ends(source);
        }
        let Some(mut trigger) = trigger else {
            target.each_destination(&mut |destination| {
                self.model.assumed_reachable.push(destination.state)
            });
            return;
        };
        if let Trigger::Signal(pattern) | Trigger::Event(pattern) = &mut trigger {
            bind_payload(pattern, &scope.payload.borrow());
            super::payload::mark_moves(&mut effects, &mut target);
        }
        self.model.transitions.push(Transition {
            source,
            trigger,
            guard,
            target,
            effects,
            faulty,
            loc,
        });
    }

    /// The events that a state sends to the machine. Every list must be resolved by now.
    pub(super) fn cues(&mut self, source: StateId, state: &syntax::State) {
        self.model.raises |= state.done_event.is_some();
        self.model.states[source.0].done_event = state.done_event.clone();
        for (delay, event) in &state.alarms {
            let id = crate::model::TransitionId(self.model.transitions.len());
            let trigger = Trigger::After(self.delay(delay, &event.loc, source));
            self.model.transitions.push(Transition {
                source,
                trigger,
                guard: None,
                target: Target::None,
                effects: Vec::new(),
                faulty: false,
                loc: event.loc.clone(),
            });
            self.model.states[source.0].alarms.push((id, event.clone()));
            self.model.raises = true;
        }
    }

    /// A transition of `source` had an error, and may have been the way out.
    fn excuse_dead_ends(&mut self, source: StateId) {
        if !self.model[source].allow.contains(&Lint::DeadEnd) {
            self.model
                .subtree(source)
                .for_each(|state| self.model.states[state.0].allow.push(Lint::DeadEnd));
        }
    }

    fn trigger(
        &mut self,
        trigger: &syntax::Trigger,
        loc: &Loc,
        source: StateId,
    ) -> Option<Trigger> {
        Some(match trigger {
            syntax::Trigger::Tick => Trigger::Tick,
            syntax::Trigger::Done => Trigger::Done,
            syntax::Trigger::Always => Trigger::Always,
            syntax::Trigger::Signal(pattern) => Trigger::Signal(self.pattern(pattern, true, loc)?),
            syntax::Trigger::Event(pattern) => Trigger::Event(self.pattern(pattern, false, loc)?),
            syntax::Trigger::After(delay) => Trigger::After(self.delay(delay, loc, source)),
            &syntax::Trigger::Link { cost, then } => {
                let millionths = (cost * 1e6).round();
                if !(1.0..=1e15).contains(&millionths) {
                    let range = if cost > 0.0 {
                        "from 0.000001 to 1000000000"
                    } else {
                        "above zero"
                    };
                    self.diags
                        .error(loc, format!("a link's cost must be {range}, not `{cost}`"))
                        .help("the cost is 1 unless it is given");
                }
                Trigger::Link {
                    cost: (millionths as u64).clamp(1, 1_000_000_000_000_000),
                    then,
                }
            }
        })
    }

    fn pattern(
        &mut self,
        written: &syntax::Pattern,
        is_signal: bool,
        loc: &Loc,
    ) -> Option<Pattern> {
        let (kind, declared, table, others) = if is_signal {
            (
                "signal",
                &self.model.signals,
                &mut self.signals,
                &mut self.events,
            )
        } else {
            (
                "event",
                &self.model.events,
                &mut self.events,
                &mut self.signals,
            )
        };
        if let Some(binder) = written.binder.as_ref().filter(|_| is_signal) {
            self.diags
                .error(&binder.span().into(), "a signal cannot be bound whole")
                .help("name the signal, and bind its payload: `on signal Alarm { at }`");
            return None;
        }
        if written.variants.is_empty() {
            // `on hit` is a name that matches everything, which is rarely what was meant.
            let meant = written
                .binder
                .as_ref()
                .map(|binder| Name::pascal(&names::unraw(binder), binder.span().into()));
            if let Some(meant) = meant.filter(|meant| table.find(meant).is_some()) {
                self.diags
                    .error(
                        &meant.loc,
                        format!(
                            "`{}` is a variable, so it would match every event",
                            meant.text
                        ),
                    )
                    .help(format!("did you mean `{}`?", meant.rust));
                return None;
            }
            if declared.is_none() {
                self.diags
                    .error(loc, format!("this machine has no {kind}s"))
                    .help(format!("declare them: `{kind}s {{ .. }}`"));
                return None;
            }
            table.entries.iter_mut().for_each(|entry| entry.used = true);
        }
        let external = declared
            .as_ref()
            .is_some_and(|declared| declared.external.is_some());
        let mut pattern = Pattern {
            binder: written.binder.clone(),
            alternatives: Vec::new(),
            bindings: written.binder.iter().cloned().collect(),
        };
        for (name, payload) in &written.variants {
            if external && table.position(name).is_none() {
                table.declare(kind, name, (), self.diags);
            }
            if let Some(variant) = table.find(name) {
                pattern.alternatives.push(Alternative {
                    variant,
                    name: name.clone(),
                    payload: payload.clone(),
                });
            } else if others.find(name).is_some() {
                let (other, fix) = if is_signal {
                    ("an event", "on")
                } else {
                    ("a signal", "on signal")
                };
                self.diags
                    .error(
                        &name.loc,
                        format!("`{}` is {other}, not one of the {kind}s", name.text),
                    )
                    .help(format!("write `{fix} {}`", name.text));
            } else {
                table.unknown(
                    kind,
                    name,
                    format!("declare it: `{kind}s {{ {} }}`", name.rust),
                    self.diags,
                );
            }
        }
        let payloads = pattern
            .alternatives
            .iter()
            .filter_map(Alternative::with_payload);
        let payloads: Vec<TokenStream> = payloads.collect();
        if !payloads.is_empty() {
            pattern
                .bindings
                .extend(tokens::bindings(quote!(#(#payloads)|*)));
        }
        (pattern.alternatives.len() == written.variants.len()).then_some(pattern)
    }

    fn delay(&mut self, delay: &syntax::Delay, loc: &Loc, source: StateId) -> Delay {
        let scope = Scope::of(source, false);
        let quanta = match (delay, self.model.clock.quantum) {
            (syntax::Delay::Rust(code), _) => {
                return Delay::Rust(self.code(code, &scope, Place::Guard));
            }
            (syntax::Delay::Data(operand), _) => return Delay::Data(self.operand(operand, &scope)),
            (&syntax::Delay::Time(nanos), Quantum::Nanosecond) => nanos,
            (&syntax::Delay::Time(nanos), Quantum::Count(Some(unit))) => nanos.div_ceil(unit),
            (&syntax::Delay::Time(nanos), Quantum::Count(None)) => {
                let fix = match &self.model.clock.step {
                    Some((name, ty)) => format!(
                        "give the clock a unit: `clock {name}: {} in ms;`",
                        tokens::text(ty)
                    ),
                    None => {
                        "declare a clock in the block, `clock dt: f32;`, or give a number of ticks"
                            .to_owned()
                    }
                };
                self.diags
                    .error(
                        loc,
                        "this delay is a time, but the machine's clock has no unit",
                    )
                    .help(fix);
                nanos.min(1)
            }
            (&syntax::Delay::Number(seconds), Quantum::Nanosecond) => {
                (seconds * 1e9).round() as u128
            }
            (&syntax::Delay::Number(counts), Quantum::Count(_)) => counts.ceil() as u128,
        };
        if self.model.clock.quantum != Quantum::Nanosecond && quanta > u64::MAX.into() {
            self.diags
                .error(loc, "this delay is too long for any clock")
                .help(format!("the longest is {} counts", u64::MAX));
        }
        Delay::Fixed(quanta)
    }
}

/// Makes a file's pattern bind the fields that its accessors read.
fn bind_payload(pattern: &mut Pattern, read: &[(String, proc_macro2::Ident)]) {
    let Some(only) = pattern
        .alternatives
        .first_mut()
        .filter(|_| !read.is_empty())
    else {
        return;
    };
    let members = read.iter().map(|(member, _)| -> TokenTree {
        member.parse().map_or_else(
            |_| names::ident(member, only.name.loc.span()).into(),
            |index| Literal::usize_unsuffixed(index).into(),
        )
    });
    let variables = read.iter().map(|(_, variable)| variable);
    only.payload = quote!({ #(#members: #variables,)* .. });
    pattern
        .bindings
        .extend(read.iter().map(|(_, variable)| variable.clone()));
}
