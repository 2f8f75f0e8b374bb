//! Triggers, with their patterns and delays.

use proc_macro2::TokenStream;
use quote::quote;

use super::code::Place;
use super::declaration::EnumKind;
use super::{Resolver, Scope};
use crate::model::{Alternative, Delay, Pattern, Quantum, StateId, Trigger};
use crate::names::{self, Name};
use crate::source::Loc;
use crate::{syntax, tokens};

impl Resolver<'_> {
    pub(super) fn trigger(
        &mut self,
        trigger: &syntax::Trigger,
        loc: &Loc,
        source: StateId,
    ) -> Option<Trigger> {
        Some(match trigger {
            syntax::Trigger::Tick => Trigger::Tick,
            syntax::Trigger::Done | syntax::Trigger::DoneIn(_) => Trigger::Done,
            syntax::Trigger::Always => Trigger::Always,
            syntax::Trigger::Initial => Trigger::Initial,
            syntax::Trigger::Error(pattern) => Trigger::Error(self.error_pattern(pattern, loc)?),
            syntax::Trigger::Every(delay) => {
                let period = self.delay(delay, loc, source);
                if matches!(period, Delay::Fixed(0)) {
                    self.diags
                        .error(loc, "the period of an `every` must be above zero")
                        .help("to run in every tick, use a `tick` hook or a `when`");
                }
                Trigger::Every(period)
            }
            syntax::Trigger::Signal(pattern) => {
                Trigger::Signal(self.pattern(pattern, EnumKind::Signal, loc)?)
            }
            syntax::Trigger::Event(pattern) => {
                Trigger::Event(self.pattern(pattern, EnumKind::Event, loc)?)
            }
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

    fn error_pattern(&mut self, written: &TokenStream, loc: &Loc) -> Option<Pattern> {
        if self.model.error.is_none() && !self.model.header.standalone {
            return self.diags.refuse(
                loc,
                "this machine has no error type",
                "declare one in the machine: `error MyError;`",
            );
        }
        let lone = tokens::lone_name(written);
        let is_any = written.is_empty() || lone.as_ref().is_some_and(|name| name == "_");
        let binder = lone.filter(|name| !is_any && !names::is_capitalised(&names::unraw(name)));
        Some(Pattern {
            names: if is_any {
                Vec::new()
            } else {
                tokens::lone_names(written)
            },
            whole: (!is_any && binder.is_none()).then(|| written.clone()),
            binder,
            alternatives: Vec::new(),
        })
    }

    fn pattern(&mut self, written: &syntax::Pattern, kind: EnumKind, loc: &Loc) -> Option<Pattern> {
        if let Some(binder) = written.binder.as_ref().filter(|_| kind == EnumKind::Signal) {
            self.diags
                .error(&binder.span().into(), "a signal cannot be bound whole")
                .help("name the signal, and bind its payload: `on signal Alarm { at }`");
            return None;
        }
        if written.variants.is_empty() {
            // `on hit` is a name that matches everything, which is rarely what was meant.
            if let Some(binder) = &written.binder
                && let meant = Name::pascal(&names::unraw(binder), binder.span().into())
                && self.variants[kind as usize].find(&meant).is_some()
            {
                let message = format!("`{meant}` is a variable, so it would match every event");
                let fix = format!("did you mean `{}`?", meant.rust);
                self.diags.error(&meant.loc, message).help(fix);
                return None;
            }
            self.require_enum(kind, loc)?;
            for entry in &mut self.variants[kind as usize].entries {
                entry.used = true;
            }
        }
        let alternative = |(name, payload): &(Name, TokenStream)| {
            Some(Alternative {
                variant: self.awaited(kind, name)?,
                name: name.clone(),
                payload: payload.clone(),
            })
        };
        let alternatives: Vec<_> = written.variants.iter().filter_map(alternative).collect();
        let payloads = alternatives.iter().map(Alternative::with_payload);
        let payloads: Option<Vec<TokenStream>> = payloads.collect();
        let mut names = Vec::from_iter(written.binder.clone().map(tokens::LoneName::sure));
        if let Some(payloads) = payloads {
            names.extend(tokens::lone_names(&quote!(#(#payloads)|*)));
        }
        (alternatives.len() == written.variants.len()).then(|| Pattern {
            binder: written.binder.clone(),
            alternatives,
            whole: None,
            names,
        })
    }

    /// The index of the event or signal that a pattern names. An unknown one is reported.
    fn awaited(&mut self, kind: EnumKind, name: &Name) -> Option<usize> {
        let (other, mistake, fix) = match kind {
            EnumKind::Signal => (EnumKind::Event, "an event, not one of the signals", "on"),
            _ => (
                EnumKind::Signal,
                "a signal, not one of the events",
                "on signal",
            ),
        };
        if self.variants[kind as usize].position(name).is_none() {
            if self.is_external(kind) {
                self.variants[kind as usize].declare(name, (), self.diags);
            } else if self.variants[other as usize].find(name).is_some() {
                self.diags
                    .error(&name.loc, format!("`{name}` is {mistake}"))
                    .help(format!("write `{fix} {name}`"));
                return None;
            }
        }
        self.variant(kind, name)
    }

    pub(super) fn delay(&mut self, delay: &syntax::Delay, loc: &Loc, source: StateId) -> Delay {
        let scope = Scope::of(source, false);
        let quantum = self.model.quantum(self.written_in);
        let quanta = match (delay, quantum) {
            (syntax::Delay::Rust(code), _) => {
                return Delay::Rust(self.code(code, &scope, Place::Guard));
            }
            (syntax::Delay::Data(operand), _) => return Delay::Data(self.operand(operand, &scope)),
            (&syntax::Delay::Time(nanos), Quantum::Nanosecond) => nanos,
            (&syntax::Delay::Time(nanos), Quantum::Count(Some(rate))) => rate.counts_in(nanos),
            // The clock is in the block, which is not here, so the time is kept only to be shown.
            (&syntax::Delay::Time(nanos), _) if self.model.header.standalone => {
                let tokens = syntax::time_text(nanos).parse().unwrap_or_default();
                let code = syntax::Code {
                    tokens,
                    loc: loc.clone(),
                };
                return Delay::Rust(self.code(&code, &scope, Place::Guard));
            }
            (&syntax::Delay::Time(nanos), Quantum::Count(None)) => {
                let fix = match self
                    .model
                    .clock
                    .step
                    .as_ref()
                    .filter(|_| self.block().step.is_some())
                {
                    Some((name, ty)) => format!(
                        "give the clock a unit: `clock {name}: {} in ms;`",
                        tokens::text(ty)
                    ),
                    None => {
                        "declare a clock in the block, `clock dt: f32;`, or give a number of ticks"
                            .to_owned()
                    }
                };
                let message = "this delay is a time, but the machine's clock has no unit";
                self.diags.error(loc, message).help(fix);
                nanos.min(1)
            }
            (&syntax::Delay::Number(seconds), Quantum::Nanosecond) => {
                (seconds * 1e9).round() as u128
            }
            (&syntax::Delay::Number(counts), Quantum::Count(_)) => counts.ceil() as u128,
        };
        if quantum != Quantum::Nanosecond && quanta > u64::MAX.into() {
            self.diags
                .error(loc, "this delay is too long for any clock")
                .help(format!("the longest is {} counts", u64::MAX));
        }
        Delay::Fixed(quanta)
    }
}
