//! Guards, with named conditions written out where they are used.

use proc_macro2::TokenTree;

use super::code::Place;
use super::{Resolver, Scope};
use crate::limits;
use crate::model::{Cond, StateId};
use crate::names::Name;
use crate::syntax::{self, OperandKind};

/// The name that a guard consists of, if it is just one.
fn lone_name(code: &syntax::Code) -> Option<Name> {
    let mut found = code.tokens.clone().into_iter();
    match (found.next(), found.next()) {
        (Some(TokenTree::Ident(name)), None) => Some(Name::of(&name)),
        _ => None,
    }
}

/// The size of a condition: its terms, its depth, and the names in it that may be conditions.
#[derive(Default)]
struct Measure {
    terms: usize,
    depth: usize,
    names: Vec<Name>,
}

impl Measure {
    fn add(&mut self, cond: &syntax::Cond, depth: usize) {
        self.terms += 1;
        self.depth = self.depth.max(depth);
        match cond {
            syntax::Cond::Rust(code) => self.names.extend(lone_name(code)),
            syntax::Cond::Named(name) => self.names.push(name.clone()),
            syntax::Cond::Not(inner) => self.add(inner, depth + 1),
            syntax::Cond::All(parts) | syntax::Cond::Any(parts) => {
                parts.iter().for_each(|part| self.add(part, depth + 1))
            }
            syntax::Cond::Compare(sides, _) => [&sides.0, &sides.2]
                .into_iter()
                .for_each(|side| self.add_operand(side, depth + 1)),
            syntax::Cond::Truth(operand) => self.add_operand(operand, depth + 1),
            syntax::Cond::Let(..) | syntax::Cond::In(_) => {}
        }
    }

    fn add_operand(&mut self, operand: &syntax::Operand, depth: usize) {
        match &operand.kind {
            OperandKind::Test(cond) => self.add(cond, depth),
            OperandKind::Call(_, args) => {
                args.iter().for_each(|arg| self.add_operand(arg, depth + 1))
            }
            OperandKind::Constant(_) | OperandKind::Accessor(_) => {}
        }
    }
}

impl Resolver<'_> {
    /// Empties each named condition that uses itself or is too large, so that writing the others
    /// out is sure to end.
    pub(super) fn reject_endless_conditions(&mut self) {
        let mut measures: Vec<Measure> = Vec::new();
        let mut uses: Vec<Vec<usize>> = Vec::new();
        for entry in &self.conditions.entries {
            let mut measure = Measure::default();
            entry.value.iter().for_each(|cond| measure.add(cond, 1));
            uses.push(
                measure
                    .names
                    .iter()
                    .filter_map(|name| self.conditions.position(name))
                    .collect(),
            );
            measures.push(measure);
        }
        let (order, cycles) = crate::order::topological(&uses);
        for cycle in cycles {
            let entries = &mut self.conditions.entries;
            let names: Vec<&Name> = cycle.iter().map(|&at| &entries[at].name).collect();
            report_cycle(self.diags, "condition", &names);
            cycle
                .into_iter()
                .for_each(|at| (entries[at].value, entries[at].used) = (None, true));
        }
        for at in order {
            let live = uses[at]
                .iter()
                .filter(|&&used| self.conditions.entries[used].value.is_some());
            let (terms, depth) = live.fold((0, 0), |(terms, depth), &used| {
                (
                    terms + measures[used].terms,
                    measures[used].depth.max(depth),
                )
            });
            measures[at].terms += terms;
            measures[at].depth += depth;
            let entry = &mut self.conditions.entries[at];
            if entry.value.is_some()
                && (measures[at].terms > limits::GUARD_TERMS
                    || measures[at].depth > limits::BLOCK_NESTING)
            {
                self.diags
                    .error(
                        &entry.name.loc,
                        format!(
                            "the condition `{}` is too large once it is written out",
                            entry.name.text
                        ),
                    )
                    .help(format!(
                        "the limit is {} tests, {} levels deep: move some of it into a function",
                        limits::GUARD_TERMS,
                        limits::BLOCK_NESTING
                    ));
                entry.value = None;
                self.model.partial = true;
            }
        }
    }

    /// A condition that binds nothing for later use: `busy while`, or a subset's.
    pub(super) fn closed_condition(&mut self, cond: &syntax::Cond, state: StateId) -> Cond {
        self.condition(cond, &mut Scope::of(state, true))
    }

    /// Resolves a guard, and adds what it binds to `scope`.
    pub(super) fn condition(&mut self, cond: &syntax::Cond, scope: &mut Scope<'_>) -> Cond {
        self.budget = self.budget.saturating_sub(1);
        match cond {
            syntax::Cond::Rust(code) => {
                let name = lone_name(code).filter(|name| {
                    !scope.bound.contains(&name.rust) && self.conditions.position(name).is_some()
                });
                match name {
                    Some(name) => self.named(&name, scope),
                    None => Cond::Rust(self.code(code, scope, Place::Guard)),
                }
            }
            syntax::Cond::Let(pattern, value) => {
                let value = self.code(value, scope, Place::Guard);
                scope.bind(pattern);
                Cond::Let(pattern.clone(), value)
            }
            syntax::Cond::Named(name) => self.named(name, scope),
            syntax::Cond::In(path) => self
                .state(path, scope.state)
                .map_or(Cond::Any(Vec::new()), Cond::In),
            syntax::Cond::Not(inner) => {
                Cond::Not(Box::new(self.condition(inner, &mut scope.clone())))
            }
            syntax::Cond::All(parts) => Cond::All(
                parts
                    .iter()
                    .map(|part| self.condition(part, scope))
                    .collect(),
            ),
            syntax::Cond::Any(parts) => Cond::Any(
                parts
                    .iter()
                    .map(|part| self.condition(part, &mut scope.clone()))
                    .collect(),
            ),
            syntax::Cond::Compare(sides, loc) => Cond::Compare(
                Box::new((
                    self.operand(&sides.0, scope),
                    sides.1,
                    self.operand(&sides.2, scope),
                )),
                loc.clone(),
            ),
            syntax::Cond::Truth(operand) => Cond::Truth(Box::new(self.operand(operand, scope))),
        }
    }

    fn named(&mut self, name: &Name, scope: &mut Scope<'_>) -> Cond {
        let found = self.conditions.find(name);
        if found.is_none() && !self.model.header.standalone {
            let fix = format!(
                "add it to the machine's block: `condition {} = ..;`",
                name.ident()
            );
            if self.model.dialect.lenient {
                // An imported file is not ours to mend, so even a near miss needs the line.
                let message = format!("unknown condition `{}`", name.text);
                self.diags.error(&name.loc, message).help(fix);
                self.conditions.declare("condition", name, None, self.diags);
                self.conditions.find(name);
            } else {
                self.conditions.unknown("condition", name, fix, self.diags);
            }
        }
        let written = found
            .and_then(|at| self.conditions.entries[at].value)
            .filter(|_| self.has_budget(name));
        let meaning = written.map_or(Cond::Any(Vec::new()), |cond| self.condition(cond, scope));
        Cond::Named(name.clone(), Box::new(meaning))
    }

    /// Whether one more use of a condition or template may be written out.
    pub(super) fn has_budget(&mut self, name: &Name) -> bool {
        if self.budget == 0 && !self.model.partial {
            self.model.partial = true;
            self.diags
                .error(
                    &name.loc,
                    format!(
                        "this machine's guards have more than {} tests once they are written out",
                        limits::EXPANDED_TERMS
                    ),
                )
                .help("move large conditions into functions");
        }
        self.budget > 0
    }
}

/// Reports declarations that each use the next, the last using the first.
pub(super) fn report_cycle(
    diags: &mut crate::diagnostic::Diagnostics,
    kind: &str,
    cycle: &[&Name],
) {
    let way: Vec<String> = cycle
        .iter()
        .take(8)
        .chain(&cycle[..1])
        .map(|name| format!("`{}`", name.text))
        .collect();
    let error = diags.error(
        &cycle[0].loc,
        format!("the {kind} `{}` is defined by itself", cycle[0].text),
    );
    error.help(format!("break the cycle: {}", way.join(" uses ")));
    if let [_, .., last] = cycle {
        error.related(&last.loc, format!("`{}` closes the cycle", last.text));
    }
}
