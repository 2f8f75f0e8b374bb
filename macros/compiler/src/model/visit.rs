//! Walks over the pieces of guards, effects and targets.

use super::{
    Choice, Code, Cond, Construct, Delay, Destination, Effect, Operand, OperandKind, Origin,
    Previous, StateId, Target, Transition, Trigger, Value,
};
use crate::source::Loc;

/// A leaf of a guard, effect or value.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'m> {
    /// The user's Rust.
    Code(&'m Code),
    /// The start of a file's accessor.
    Origin(&'m Origin),
    /// A file's test of a state.
    In(StateId),
}

impl Code {
    /// Calls `visit` with this code, and with each leaf of the named conditions in it.
    pub fn each_inner_piece<'m>(&'m self, visit: &mut dyn FnMut(Piece<'m>)) {
        visit(Piece::Code(self));
        for (_, cond) in &self.conditions {
            cond.each_piece(&mut |piece| match piece {
                Piece::Code(code) => code.each_inner_piece(visit),
                other => visit(other),
            });
        }
    }
}

impl Cond {
    /// Calls `visit` with each leaf.
    pub fn each_piece<'m>(&'m self, visit: &mut dyn FnMut(Piece<'m>)) {
        match self {
            Self::Rust(code) | Self::Let(_, code) => visit(Piece::Code(code)),
            Self::In(state) => visit(Piece::In(*state)),
            Self::Named(_, inner) | Self::Not(inner) => inner.each_piece(visit),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.each_piece(visit))
            }
            Self::Compare(sides, _) => [&sides.0, &sides.2]
                .into_iter()
                .for_each(|side| side.each_piece(visit)),
            Self::Truth(operand) => operand.each_piece(visit),
        }
    }

    /// Calls `visit` with the place of each test that has one.
    pub fn each_test<'m>(&'m self, visit: &mut dyn FnMut(&'m Loc)) {
        match self {
            Self::Rust(code) | Self::Let(_, code) => visit(&code.loc),
            Self::Named(_, inner) | Self::Not(inner) => inner.each_test(visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|it| it.each_test(visit)),
            Self::Compare(_, loc) => visit(loc),
            Self::Truth(operand) => visit(&operand.loc),
            Self::In(_) => {}
        }
    }

    /// The conditions that must all hold, in order, with those that bind names standing alone.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            Self::Named(_, inner) if inner.binds() => inner.conjuncts(),
            _ => vec![self],
        }
    }

    /// Whether it has a `let` whose names the rest of the transition sees.
    pub fn binds(&self) -> bool {
        match self {
            Self::Let(..) => true,
            Self::Named(_, inner) => inner.binds(),
            Self::All(parts) => parts.iter().any(Self::binds),
            _ => false,
        }
    }

    /// Whether it is `true`, or a file's empty list of conditions.
    pub fn is_trivial(&self) -> bool {
        match self {
            Self::Rust(code) => {
                crate::tokens::lone_name(&code.tokens).is_some_and(|word| word == "true")
            }
            Self::All(parts) => parts.iter().all(Self::is_trivial),
            _ => false,
        }
    }
}

impl Operand {
    /// Calls `visit` with each leaf.
    pub fn each_piece<'m>(&'m self, visit: &mut dyn FnMut(Piece<'m>)) {
        match &self.kind {
            OperandKind::Constant(_) | OperandKind::Given(..) => {}
            OperandKind::Access(origin, _) => visit(Piece::Origin(origin)),
            OperandKind::Call(function, args) => {
                args.iter().for_each(|arg| arg.each_piece(visit));
                let lent = function.exposed.iter().flat_map(|(_, lent)| lent);
                lent.for_each(|it| visit(Piece::Origin(it)));
            }
            OperandKind::Arithmetic(sides) => {
                sides.0.each_piece(visit);
                sides.2.each_piece(visit);
            }
            OperandKind::Test(cond) => cond.each_piece(visit),
        }
    }
}

impl Effect {
    /// Calls `visit` with each leaf.
    pub fn each_piece<'m>(&'m self, visit: &mut dyn FnMut(Piece<'m>)) {
        match self {
            Self::Run(code) => visit(Piece::Code(code)),
            Self::Set(variable, value) => {
                value.each_piece(visit);
                visit(Piece::Origin(variable));
            }
            Self::Call(call) => call.each_piece(visit),
            Self::Action(made) | Self::Raise(made) => match made {
                Construct::Rust(code) | Construct::Variant(_, code) => visit(Piece::Code(code)),
                Construct::Data(_, fields) => {
                    fields.iter().for_each(|(_, value)| value.each_piece(visit))
                }
            },
        }
    }
}

impl Value {
    /// Calls `visit` with each leaf.
    pub fn each_piece<'m>(&'m self, visit: &mut dyn FnMut(Piece<'m>)) {
        match self {
            Self::Field(..) => {}
            Self::Rust(code) => visit(Piece::Code(code)),
            Self::Data(operand) => operand.each_piece(visit),
        }
    }
}

impl Delay {
    /// Calls `visit` with each leaf.
    pub fn each_piece<'m>(&'m self, visit: &mut dyn FnMut(Piece<'m>)) {
        match self {
            Self::Fixed(_) => {}
            Self::Rust(code) => visit(Piece::Code(code)),
            Self::Data(operand) => operand.each_piece(visit),
        }
    }
}

impl Transition {
    /// The `do` of each part of its tree, and then its own.
    pub fn all_effects(&self) -> Vec<&Effect> {
        let mut effects = Vec::new();
        self.target.each_target(&mut |target| {
            if let Target::Do(_, own) = target {
                effects.extend(own);
            }
        });
        effects.extend(&self.effects);
        effects
    }

    /// Whether it is a `defer`.
    pub fn defers(&self) -> bool {
        matches!(self.target, Target::Defer)
    }

    /// For an `initial =>` that runs no code: where it leads.
    pub fn fixed_destinations(&self) -> Option<&[Destination]> {
        let Target::States { destinations, .. } = &self.target else {
            return None;
        };
        let is_fixed = matches!(self.trigger, Trigger::Initial)
            && self.effects.is_empty()
            && destinations.iter().all(|it| it.values.is_empty());
        is_fixed.then_some(destinations)
    }

    /// Its guard, and each test of its tree.
    pub fn conditions(&self) -> Vec<&Cond> {
        let mut conditions = Vec::from_iter(&self.guard);
        self.target.each_target(&mut |target| match target {
            Target::If { branches, .. } => conditions.extend(branches.iter().map(|it| &it.0)),
            Target::Match { arms, .. } => conditions.extend(arms.iter().flat_map(|it| &it.1)),
            _ => {}
        });
        conditions
    }
}

impl Target {
    /// Calls `visit` with this target and each one nested in it.
    pub fn each_target<'m>(&'m self, visit: &mut dyn FnMut(&'m Self)) {
        visit(self);
        let branches = match self {
            Self::If { branches, .. } => branches.iter().map(|(_, target)| target).collect(),
            Self::Match { arms, .. } => arms.iter().map(|(_, _, target)| target).collect(),
            Self::Choice(choice) => choice.arms.iter().map(|(_, target)| target).collect(),
            Self::Do(inner, _) | Self::Stacked(_, inner, _) => vec![&**inner],
            _ => Vec::new(),
        };
        for target in branches.into_iter().chain(self.fallbacks()) {
            target.each_target(visit);
        }
    }

    /// The targets after its own `else`, of which each of several destinations can have one.
    pub fn fallbacks(&self) -> Vec<&Self> {
        match self {
            Self::States { destinations, .. } => destinations
                .iter()
                .filter_map(|one| one.history.as_ref()?.otherwise.as_deref())
                .collect(),
            Self::Previous(Previous { otherwise, .. })
            | Self::If { otherwise, .. }
            | Self::Choice(Choice { otherwise, .. })
            | Self::Pop(otherwise, _) => Vec::from_iter(otherwise.as_deref()),
            _ => Vec::new(),
        }
    }

    /// Whether it, or any target nested in it, is `wanted`.
    pub fn has(&self, wanted: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.each_target(&mut |it| found |= wanted(it));
        found
    }

    /// Calls `visit` with each destination, in any branch.
    pub fn each_destination<'m>(&'m self, visit: &mut dyn FnMut(&'m Destination)) {
        self.each_target(&mut |target| {
            if let Self::States { destinations, .. } = target {
                destinations.iter().for_each(&mut *visit);
            }
        });
    }
}
