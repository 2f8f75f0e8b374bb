//! The machine's named things other than states, and whether each is used.

use proc_macro2::TokenStream;
use quote::quote;

use super::Resolver;
use super::table::Table;
use crate::diagnostic::{Diagnostics, Level};
use crate::model::{Clock, Enum, Finding, Lasting, Lint, Quantum, ROOT};
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{self, GenericKind, Header, Passing, Rate};
use crate::tokens::{self, Mentions};

/// The three enums that a machine declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EnumKind {
    Event,
    Signal,
    Action,
}

pub(super) fn clock(body: &syntax::Body, diags: &mut Diagnostics) -> Clock {
    let default_rate = body.dialect.default_rate();
    let Some(clock) = &body.clock else {
        return Clock {
            step: None,
            type_name: "u32".to_owned(),
            quantum: Quantum::Count(default_rate),
            carry_over: None,
        };
    };
    let written = clock.type_name.as_str();
    let (ty, type_name) = match written {
        "Instant" => (quote!(::core::time::Duration), "Duration"),
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => (quote!(u64), "u64"),
        _ => (clock.ty.clone(), written),
    };
    if type_name != written {
        let last = clock.ty.clone().into_iter().last();
        let span = last.map_or(clock.name.span(), |last| last.span());
        let message = format!("`{written}` cannot be a machine's clock");
        let fix = "a clock is the time since the last tick: `f32` or `f64` seconds, `Duration`, or an unsigned integer";
        diags.error(&span.into(), message).help(fix);
    }
    let in_seconds = matches!(type_name, "f32" | "f64" | "Duration");
    if in_seconds && clock.rate.is_some_and(|rate| rate != Rate::SECONDS) {
        let message = format!("a clock of type `{type_name}` counts seconds, and takes no unit");
        let fix = "remove `in ..`, or use an unsigned integer: `clock dt: u32 in ms;`";
        diags.error(&clock.name.span().into(), message).help(fix);
    }
    let is_unsigned = matches!(type_name, "u8" | "u16" | "u32" | "u64" | "u128" | "usize");
    let quantum = if is_unsigned || (clock.rate.is_some() && !in_seconds) {
        Quantum::Count(clock.rate.or(default_rate))
    } else {
        Quantum::Nanosecond
    };
    if let Some(loc) = clock
        .carry_over
        .as_ref()
        .filter(|_| body.dialect.milliseconds)
    {
        diags
            .error(
                loc,
                "the delays of an XState chart are events, which carry no time over",
            )
            .help("remove `#[carry_over]`");
    }
    Clock {
        step: Some((clock.name.clone(), ty)),
        type_name: type_name.to_owned(),
        quantum,
        carry_over: clock.carry_over.clone(),
    }
}

/// `ty` with the machine's own type in place of `Self`, since other items repeat it.
pub(super) fn name_self(header: &Header, ty: &TokenStream) -> TokenStream {
    if !tokens::has_word(ty.clone(), "Self") {
        return ty.clone();
    }
    let name = &header.name;
    let arguments = header.generics.params.iter().map(|param| &param.argument);
    let machine = quote!(#name::<#(#arguments),*>);
    tokens::map_words(ty, &|word| {
        tokens::is_word(Some(word), "Self").then(|| machine.clone())
    })
}

pub(super) fn name_self_in_params(header: &mut Header) {
    let mut params = std::mem::take(&mut header.params);
    for param in &mut params {
        param.ty = name_self(header, &param.ty);
        if let Passing::Shared(ty) | Passing::Mutable(ty) = &mut param.passing {
            *ty = name_self(header, ty);
        }
    }
    header.params = params;
}

impl<'a> Resolver<'a> {
    pub(super) fn declare(&mut self, body: &'a syntax::Body) {
        let model = &mut self.model;
        let header = &model.header;
        let enums = [&mut model.events, &mut model.signals, &mut model.actions];
        for (declared, table) in enums.into_iter().zip(&mut self.variants) {
            let Some(declared) = declared else { continue };
            let variants = &mut declared.variants;
            variants.retain(|variant| table.declare(&variant.name, (), self.diags));
            for (entry, variant) in table.entries.iter_mut().zip(variants) {
                entry.used = variant.is_joined;
            }
            let own = &mut declared.generics.params;
            let of_machine = &header.generics.params;
            own.retain(|param| of_machine.iter().all(|other| other.name != param.name));
            let allowed = (table.kind == "event").then_some(GenericKind::Lifetime);
            if let Some(param) = own.iter().find(|param| Some(param.kind) != allowed) {
                let machine = &header.name;
                let name = &param.name;
                let message = format!("`{name}` is not a generic parameter of the machine");
                let fix = format!(
                    "declare it there: `machine {machine}<{name}>`; only events have lifetimes of their own"
                );
                self.diags.error(&declared.loc, message).help(fix);
            }
        }
        let used = self
            .uses
            .iter()
            .map(|it| (&it.conditions, &it.templates, &it.functions));
        let all = [(&body.conditions, &body.templates, &body.functions)]
            .into_iter()
            .chain(used);
        for (id, (conditions, templates, functions)) in self.model.use_ids().zip(all) {
            self.within(id, |this| {
                for (name, cond) in conditions {
                    this.conditions.declare(name, Some(cond), this.diags);
                }
                for (name, item) in templates {
                    this.templates.declare(name, item, this.diags);
                }
                for (name, function) in functions {
                    if this.functions.declare(name, function, this.diags)
                        && let syntax::Function::Exposed(written) = function
                    {
                        this.expose(written);
                    }
                }
            });
        }

        self.reject_endless_conditions();
        self.reject_endless_templates();
        let mut parameters = Table::new("parameter");
        for name in self.parameter_names() {
            parameters.declare(&name, (), self.diags);
        }
    }

    pub(super) fn declared(&self, kind: EnumKind) -> Option<&Enum> {
        let model = &self.model;
        [&model.events, &model.signals, &model.actions][kind as usize].as_ref()
    }

    /// Whether the enum is one that the user already has, whose variants are unknown here.
    pub(super) fn is_external(&self, kind: EnumKind) -> bool {
        self.declared(kind)
            .is_some_and(|one| one.external.is_some())
    }

    /// Whether a used machine is out of sight, which is no error for the command. That machine may declare
    /// what this one lacks.
    fn lacks_a_used_machine(&self) -> bool {
        self.model.partial && self.diags.errors() == 0
    }

    /// Reports at `loc` if the machine has no such enum.
    pub(super) fn require_enum(&mut self, kind: EnumKind, loc: &Loc) -> Option<()> {
        if self.declared(kind).is_some() {
            return Some(());
        }
        if self.lacks_a_used_machine() {
            return None;
        }
        let kind = self.variants[kind as usize].kind;
        let message = format!("this machine has no {kind}s");
        let fix = format!("declare them: `{kind}s {{ .. }}`");
        self.diags.error(loc, message).help(fix);
        None
    }

    /// The index of a variant. An unknown one is reported.
    pub(super) fn variant(&mut self, kind: EnumKind, name: &Name) -> Option<usize> {
        let is_whole = !self.lacks_a_used_machine();
        let table = &mut self.variants[kind as usize];
        let found = table.find(name);
        if found.is_none() && is_whole {
            let fix = format!("declare it: `{}s {{ {} }}`", table.kind, name.rust);
            table.unknown(name, fix, self.diags);
        }
        found
    }

    /// The parameters, and the clock's step.
    pub(super) fn parameter_names(&self) -> Vec<Name> {
        let params = self.block().params.iter().map(|param| &param.name);
        params.chain(&self.block().step).map(Name::of).collect()
    }

    pub(super) fn lasting_signals(&mut self) {
        let signals = self.model.signals.iter().flat_map(|it| &it.variants);
        let lasting = signals
            .enumerate()
            .filter_map(|(at, it)| Some((at, it.lasts.clone()?, it.name.loc.clone())));
        for (signal, (written_in, delay), loc) in Vec::from_iter(lasting) {
            let delay = self.within(written_in, |this| this.delay(&delay, &loc, this.root()));
            self.model.lasting.push(Lasting {
                signal,
                delay,
                written_in,
            });
        }
    }

    pub(super) fn warn_of_unused(&mut self) {
        // A chart that is read at run time may use what the compiled file does not.
        let is_live: bool = self.model.include.as_ref().is_some_and(|it| it.is_live);
        if is_live || self.model.partial || self.model[ROOT].allow.contains(&Lint::Unused) {
            return;
        }
        let level = self.model.level(ROOT, Lint::Unused, Level::Warning);
        for kind in [EnumKind::Event, EnumKind::Signal] {
            let mut attrs = self.declared(kind).into_iter().flat_map(|one| &one.attrs);
            let is_allowed =
                attrs.any(|attr| attr.name == "allow" && Mentions::of(&attr.meta).has("unused"));
            let matters =
                kind == EnumKind::Signal || self.model.dialect.reports(Finding::UnusedEvent);
            if matters && !is_allowed {
                self.variants[kind as usize].report_unused(level, self.diags);
            }
        }
        for (written, id) in self.uses.iter().zip(self.model.use_ids().skip(1)) {
            let operands = written.operands.iter().enumerate();
            for (_, (name, _)) in
                operands.filter(|&(at, _)| !self.read_operands.contains(&(id, at)))
            {
                let message = format!("nothing in `{}` reads the argument `{name}`", written.name);
                self.diags
                    .report(level, &name.loc, message)
                    .help("remove it, or spell it as that file's accessors do");
            }
        }
        // The block may use what a file declares.
        if !self.model.header.standalone {
            self.templates.report_unused(level, self.diags);
            self.conditions.report_unused(level, self.diags);
        }
    }
}
