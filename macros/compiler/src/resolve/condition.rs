//! Guards, with named conditions written out where they are used.

use super::code::Place;
use super::{Resolver, Scope};
use crate::limits::{BLOCK_NESTING, EXPANDED_TERMS, GUARD_TERMS};
use crate::model::{Cond, Operand, StateId, Type};
use crate::names::Name;
use crate::syntax::{self, OperandKind};
use crate::tokens::Mentions;

/// The name that a guard consists of, if it is just one.
fn lone_name(code: &syntax::Code) -> Option<Name> {
    crate::tokens::lone_name(&code.tokens)
        .as_ref()
        .map(Name::of)
}

/// Whether the Rust in a condition has `name`.
fn mentions(cond: &syntax::Cond, name: &str) -> bool {
    match cond {
        syntax::Cond::Rust(code) | syntax::Cond::Let(_, code) => {
            Mentions::of(&code.tokens).has(name)
        }
        syntax::Cond::Not(inner) => mentions(inner, name),
        syntax::Cond::All(parts) | syntax::Cond::Any(parts) => {
            parts.iter().any(|it| mentions(it, name))
        }
        _ => false,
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
            syntax::Cond::Compare(sides, _) => {
                self.add_operand(&sides.0, depth + 1);
                self.add_operand(&sides.2, depth + 1);
            }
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
            OperandKind::Arithmetic(sides) => {
                self.terms += 1;
                self.depth = self.depth.max(depth);
                self.add_operand(&sides.0, depth + 1);
                self.add_operand(&sides.2, depth + 1);
            }
            OperandKind::Constant(_) | OperandKind::Accessor(_) | OperandKind::Elapsed(_) => {}
        }
    }
}

impl Resolver<'_> {
    /// Empties each named condition that uses itself or is too large, so that writing the others
    /// out is sure to end.
    pub(super) fn reject_endless_conditions(&mut self) {
        let table = &mut self.conditions;
        let mut measures = Vec::new();
        let mut uses: Vec<Vec<usize>> = Vec::new();
        for entry in &table.entries {
            let mut measure = Measure::default();
            entry.value.iter().for_each(|cond| measure.add(cond, 1));
            let used = measure
                .names
                .iter()
                .filter_map(|name| table.position_from(entry.searched, name));
            uses.push(used.collect());
            measures.push(measure);
        }
        let (order, cycles) = crate::order::topological(&uses);
        for cycle in cycles {
            table.report_cycle(&cycle, self.diags);
            cycle.iter().for_each(|&at| table.entries[at].value = None);
        }
        for at in order {
            uses[at].retain(|&used| table.entries[used].value.is_some());
            let used = uses[at].iter().map(|&used| &measures[used]);
            let terms: usize = used.clone().map(|measure| measure.terms).sum();
            let depth = used.map(|measure| measure.depth).max().unwrap_or(0);
            let measure = &mut measures[at];
            measure.terms += terms;
            measure.depth += depth;
            let is_too_large = measure.terms > GUARD_TERMS || measure.depth > BLOCK_NESTING;
            if is_too_large && table.entries[at].value.take().is_some() {
                let name = &table.entries[at].name;
                let message = format!("the condition `{name}` is too large once it is written out");
                let fix = format!(
                    "the limit is {GUARD_TERMS} tests, {BLOCK_NESTING} levels deep: move some of it into a function"
                );
                self.diags.error(&name.loc, message).help(fix);
                self.model.partial = true;
            }
        }
    }

    /// A whole guard. rustc's stack would not hold one that is too large.
    pub(super) fn guard(&mut self, cond: &syntax::Cond, scope: &mut Scope<'_>) -> Cond {
        let guard = self.condition(cond, scope);
        let mut places = Vec::new();
        guard.each_test(&mut |loc| places.push(loc));
        let Some(&loc) = places.get(GUARD_TERMS) else {
            return guard;
        };
        let message = format!("this guard is too large: the limit is {GUARD_TERMS} tests");
        self.diags
            .error(loc, message)
            .help("move some of it into a function");
        Cond::Any(Vec::new())
    }

    /// A condition that binds nothing for later use: `busy while`, or a subset's.
    pub(super) fn closed_condition(&mut self, cond: &syntax::Cond, state: StateId) -> Cond {
        self.guard(cond, &mut Scope::of(state, true))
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
            syntax::Cond::All(parts) => {
                let part = |part| self.condition(part, scope);
                Cond::All(parts.iter().map(part).collect())
            }
            syntax::Cond::Any(parts) => {
                let part = |part| self.condition(part, &mut scope.clone());
                Cond::Any(parts.iter().map(part).collect())
            }
            syntax::Cond::Compare(sides, loc) => {
                let left = self.operand(&sides.0, scope);
                let right = self.operand(&sides.2, scope);
                let before: usize = self.diags.errors();
                Type::require_alike(
                    [&left, &right].map(|it| (it, self.model.type_of(it))),
                    self.diags,
                );
                self.model.unresolved_operands |= self.diags.errors() > before;
                Cond::Compare(Box::new((left, sides.1, right)), loc.clone())
            }
            syntax::Cond::Truth(operand) => {
                let operand = self.operand(operand, scope);
                self.require(Type::Bool, "a condition", &operand);
                Cond::Truth(Box::new(operand))
            }
        }
    }

    /// Reports an operand that is known not to suit its `place`.
    pub(super) fn require(&mut self, wanted: Type, place: &str, operand: &Operand) {
        // What could not be resolved has become `null`.
        if !self.model.unresolved_operands || self.model.type_of(operand).is_some() {
            let before: usize = self.diags.errors();
            wanted.require(place, (operand, self.model.type_of(operand)), self.diags);
            self.model.unresolved_operands |= self.diags.errors() > before;
        }
    }

    pub(super) fn named(&mut self, name: &Name, scope: &mut Scope<'_>) -> Cond {
        let found = self.conditions.find(name);
        if found.is_none() && !self.model.header.standalone {
            let ident = name.ident();
            let fix = format!("add it to the machine's block: `condition {ident} = ..;`");
            if self.model.dialect.is_fixed_in_block() {
                // The file's spelling stays, so even a near miss needs its own declaration.
                let message = format!("unknown condition `{name}`");
                self.diags.error(&name.loc, message).help(fix);
                self.conditions.declare(name, None, self.diags);
                self.conditions.find(name);
            } else {
                self.conditions.unknown(name, fix, self.diags);
            }
        }
        let written = found
            .and_then(|at| self.conditions.entries[at].value)
            .filter(|_| self.has_budget(name));
        // It means what it meant where it was written, and only its own `let`s come back out.
        let mut inner = scope.clone();
        inner.unseen.append(&mut inner.bound);
        let written_in = found.map_or(self.written_in, |at| {
            self.conditions.entries[at].searched[0]
        });
        let meaning = written.map_or(Cond::Any(Vec::new()), |it| {
            self.within(written_in, |this| this.condition(it, &mut inner))
        });
        scope.unseen.retain(|name| !inner.bound.contains(name));
        scope.bound.extend(inner.bound);
        Cond::Named(name.clone(), Box::new(meaning))
    }

    /// Whether a word that stands as a value in code of `scope` means a named condition. A condition
    /// that uses its own name, as in `low = low(tank)`, shows that the name has another meaning.
    pub(super) fn means_condition(&self, name: &Name, scope: &Scope<'_>) -> bool {
        let Some(at) = self.conditions.position(name) else {
            return false;
        };
        let mut params = self
            .block()
            .params
            .iter()
            .flat_map(syntax::Param::names)
            .chain(self.block().step.clone());
        !scope.bound.contains(&name.rust)
            && self.visible_field(&name.rust, scope).is_none()
            && !params.any(|param| crate::names::unraw(&param) == name.rust)
            && !self.conditions.entries[at]
                .value
                .is_some_and(|cond| mentions(cond, &name.rust))
    }

    /// Whether one more use of a condition or template may be written out.
    pub(super) fn has_budget(&mut self, name: &Name) -> bool {
        if self.budget == 0 && !self.model.partial {
            self.model.partial = true;
            let message = format!(
                "this machine's guards have more than {EXPANDED_TERMS} tests once they are written out"
            );
            let fix = "move large conditions into functions";
            self.diags.error(&name.loc, message).help(fix);
        }
        self.budget > 0
    }
}
