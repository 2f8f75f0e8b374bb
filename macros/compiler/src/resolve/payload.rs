//! The fields of a payload that a file's transition reads, and where it moves them.
//!
//! A designer cannot write `.clone()`, and the order of a file's keys must not matter. So a whole
//! field moves at its last use, which comes after any other value that only reads from it.

use std::collections::HashSet;

use proc_macro2::{Ident, Literal};
use quote::quote;

use crate::model::{
    Construct, Effect, Operand, OperandKind, OriginKind, Pattern, Piece, Target, Value,
};
use crate::{names, tokens};

/// Makes a file's pattern bind each member that its accessors `read` to its variable.
pub(super) fn bind(pattern: &mut Pattern, read: Vec<(String, Ident)>) {
    let Some(only) = pattern
        .alternatives
        .first_mut()
        .filter(|_| !read.is_empty())
    else {
        return;
    };
    let members = read.iter().map(|(member, _)| match member.parse() {
        Ok(index) => tokens::one(Literal::usize_unsuffixed(index)),
        Err(_) => tokens::one(names::ident(member, only.name.loc.span())),
    });
    let variables: Vec<Ident> = read.iter().map(|(_, variable)| variable.clone()).collect();
    only.payload = quote!({ #(#members: #variables,)* .. });
    pattern
        .names
        .extend(variables.into_iter().map(tokens::LoneName::sure));
}

/// The variables that are read later in the transition.
type Later = HashSet<Ident>;

/// Marks the last uses, going backwards through the values of `target` and then `effects`.
pub(super) fn mark_moves(effects: &mut [Effect], target: &mut Target) {
    let mut later = in_target(target);
    for effect in effects.iter_mut().rev() {
        if let Effect::Action(Construct::Data(_, fields))
        | Effect::Raise(Construct::Data(_, fields)) = effect
        {
            fields.sort_by_key(|(_, operand)| is_whole_field(operand));
            for (_, operand) in fields.iter_mut().rev() {
                mark(operand, &mut later);
            }
        } else {
            effect.each_piece(&mut |piece| note(piece, &mut later));
        }
    }
}

fn in_target(target: &mut Target) -> Later {
    let mut later = Later::new();
    let otherwise = match target {
        Target::States { destinations, .. } => {
            for destination in destinations.iter_mut().rev() {
                let history = destination.history.as_mut();
                let fallback = history.and_then(|history| history.otherwise.as_deref_mut());
                later.extend(fallback.into_iter().flat_map(in_target));
                let values = &mut destination.values;
                values.sort_by_key(
                    |(_, value)| matches!(value, Value::Data(operand) if is_whole_field(operand)),
                );
                for (_, value) in values.iter_mut().rev() {
                    if let Value::Data(operand) = value {
                        mark(operand, &mut later);
                    }
                }
            }
            None
        }
        Target::If {
            branches,
            otherwise,
        } => {
            later.extend(branches.iter_mut().flat_map(|(_, leaf)| in_target(leaf)));
            otherwise.as_deref_mut()
        }
        Target::Previous(previous) => previous.otherwise.as_deref_mut(),
        Target::Choice(choice) => {
            later.extend(choice.arms.iter_mut().flat_map(|(_, leaf)| in_target(leaf)));
            choice.otherwise.as_deref_mut()
        }
        Target::Pop(otherwise, _) => otherwise.as_deref_mut(),
        Target::Do(inner, _) | Target::Stacked(_, inner, _) => Some(&mut **inner),
        Target::None | Target::Stay | Target::Pass | Target::Defer | Target::Match { .. } => None,
    };
    later.extend(otherwise.into_iter().flat_map(in_target));
    later
}

fn is_whole_field(operand: &Operand) -> bool {
    matches!(&operand.kind, OperandKind::Access(origin, steps)
        if steps.is_empty() && matches!(origin.kind, OriginKind::Payload { .. }))
}

fn mark(operand: &mut Operand, later: &mut Later) {
    if is_whole_field(operand)
        && let OperandKind::Access(origin, _) = &mut operand.kind
        && let OriginKind::Payload { moves, .. } = &mut origin.kind
    {
        *moves = !later.contains(&origin.variable);
    }
    operand.each_piece(&mut |piece| note(piece, later));
}

fn note(piece: Piece<'_>, later: &mut Later) {
    if let Piece::Origin(origin) = piece {
        later.insert(origin.variable.clone());
    }
}
