//! Finds the compiled piece that a chart needs, and gives it its fields, its questions and its arguments.

use std::format;
use std::string::String;
use std::vec::Vec;

use tickstate_compiler::live::{self, Argument, GivenTo, machine_key};
use tickstate_compiler::model::{FieldId, Operand, OperandKind, TransitionId, Trigger, Type};
use tickstate_compiler::rust::user_code::Asked;
use tickstate_compiler::source::Loc;
use tickstate_compiler::syntax::Constant;

use super::super::Takes;
use super::super::catalogue::{KnownField, KnownPiece};
use super::super::op::{Expr, Piece};
use super::Linker;
use super::condition::Typed;

/// Why a piece cannot be had.
pub(super) enum Lack {
    /// The program has no such code.
    Code,
    /// It has, but that needs this field of the compiled machine.
    Field(usize),
}

impl<'a> Linker<'a> {
    /// The index of the piece, and the cells that it is lent. Of several with one key, that with the most fields is meant.
    pub(super) fn find(&self, piece: &live::Piece) -> Result<(usize, Vec<usize>), Lack> {
        let key: String = piece.key(self.plan, piece.payload_of(self.model));
        let candidates: &Vec<usize> = self.pieces.get(key.as_str()).ok_or(Lack::Code)?;
        let lend = |&index: &usize| {
            let fields = self.catalogue.pieces[index].fields.iter();
            let cells = fields.map(|&it| {
                self.like(&self.catalogue.fields[it], piece)
                    .ok_or(Lack::Field(it))
            });
            Ok((index, cells.collect::<Result<Vec<usize>, Lack>>()?))
        };
        let found = candidates.iter().map(lend);
        found
            .min_by_key(|it| {
                it.as_ref()
                    .map_or(usize::MAX, |it| usize::MAX - 1 - it.1.len())
            })
            .unwrap_or(Err(Lack::Code))
    }

    /// The cell of the field that a piece sees in place of one of the compiled machine.
    fn like(&self, known: &KnownField, piece: &live::Piece) -> Option<usize> {
        let is_there = |it: &FieldId| match piece.does {
            live::Does::Default(own) => *it < own,
            _ => !piece.place.gone.contains(it),
        };
        let visible = self
            .model
            .visible_fields(piece.place.state)
            .into_iter()
            .filter(is_there);
        let is_like = |it: &FieldId| {
            self.model[*it].name.rust == known.name
                && self.chart.fields[it.0].class == known.class
                && machine_key(self.model, self.model[*it].written_in) == known.machine
        };
        visible
            .filter(is_like)
            .map(|it| self.chart.fields[it.0].cell)
            .next()
    }

    /// A call of a piece. If the program lacks it, that is reported: as `what`, at `loc`.
    pub(super) fn piece(
        &mut self,
        piece: &live::Piece,
        loc: &Loc,
        what: &dyn Fn() -> String,
    ) -> Option<(Piece, &'a KnownPiece)> {
        let state = piece.place.state;
        match self.find(piece) {
            Ok(found) => return Some(self.call_of(piece, found)),
            Err(Lack::Code) => self.rebuild(loc, state, &what()),
            Err(Lack::Field(field)) => {
                let KnownField {
                    name, state: owner, ..
                } = self.catalogue.fields[field];
                let message = format!(
                    "{} uses `{name}`, and `{}` has no such field or variable of that type",
                    what(),
                    self.model.describe(state)
                );
                let fix = match self.catalogue.states[owner].0 {
                    "" => format!(
                        "keep `{name}` among the `variables` of the top level, with its type"
                    ),
                    path => format!(
                        "`{name}` belongs to `{path}`: keep it there, and this state in that one"
                    ),
                };
                self.refuse(loc, state, message, &fix);
            }
        }
        None
    }

    /// The same for the block's own code.
    pub(super) fn code(&mut self, piece: &live::Piece) -> Piece {
        let loc: Loc = piece
            .place
            .transition
            .map(|it| self.model[it].loc.clone())
            .unwrap_or_default();
        let model = self.model;
        let what = || {
            format!(
                "the block's code in `{}`",
                model.describe(piece.place.state)
            )
        };
        self.piece(piece, &loc, &what)
            .map(|it| it.0)
            .unwrap_or_default()
    }

    pub(super) fn call_of(
        &mut self,
        piece: &live::Piece,
        (index, cells): (usize, Vec<usize>),
    ) -> (Piece, &'a KnownPiece) {
        let known: &'a KnownPiece = &self.catalogue.pieces[index];
        let asked = piece
            .asked(self.plan)
            .into_iter()
            .filter_map(|(_, asked)| match asked {
                Asked::In(state) => Some(state.0),
                Asked::Elapsed(timer) => Some(self.member(timer.into())),
                Asked::Parameter(_) => None,
            });
        let asked = asked.collect();
        let arguments = piece.arguments.iter().enumerate();
        let arguments = arguments.map(|(at, it)| {
            self.argument(it, known.takes.get(at).copied().flatten(), &piece.place)
        });
        let call = Piece {
            index: index as u32,
            clones: false,
            is_in_commit: piece.place.is_in_commit,
            arguments: arguments.collect(),
            cells: cells.into(),
            asked,
        };
        (call, known)
    }

    fn argument(&mut self, argument: &Argument, takes: Option<Takes>, place: &live::Place) -> Expr {
        let Argument {
            operand,
            seen_as,
            given_to,
        } = argument;
        if let (OperandKind::Constant(Constant::Text(text)), GivenTo::Exposed) =
            (&operand.kind, given_to)
        {
            return Expr::Text(text.as_str().into());
        }
        let any: Type = if *given_to != GivenTo::Exposed && seen_as.is_numeric() {
            Type::Number
        } else {
            *seen_as
        };
        self.given(
            operand,
            takes.unwrap_or(Takes::any(any)),
            "its place",
            place,
        )
        .unwrap_or(Expr::Text("".into()))
    }

    /// An operand for a place that `takes` only some values. A mistake is reported.
    pub(super) fn given(
        &mut self,
        operand: &Operand,
        takes: Takes,
        name: &str,
        place: &live::Place,
    ) -> Option<Expr> {
        let typed: Typed = self.operand(operand, place)?;
        let Takes {
            seen_as,
            takes_null,
            range: (least, most),
        } = takes;
        match &operand.kind {
            OperandKind::Constant(Constant::Null) if takes_null => {}
            OperandKind::Constant(it)
                if seen_as == Type::Int && it.whole().is_some_and(|it| it < least || it > most) =>
            {
                self.refuse(
                    &operand.loc,
                    place.state,
                    format!("this does not fit {name}"),
                    &format!("give a number from {least} to {most}"),
                );
            }
            _ => self.require(seen_as, name, operand, &typed),
        }
        Some(typed.expr)
    }

    /// Has a piece take a clone of the payload of a transition, if that `is_needed` later.
    pub(super) fn cloning(&mut self, mut piece: Piece, id: TransitionId, is_needed: bool) -> Piece {
        let catalogue = self.catalogue;
        let written = &self.model[id];
        let (names, can_clone) = match &written.trigger {
            Trigger::Signal(_) => (catalogue.written.variants[1], &catalogue.signals_clone),
            _ => (catalogue.written.variants[0], &catalogue.events_clone),
        };
        let alternatives = written
            .trigger
            .pattern()
            .map_or(&[][..], |it| &it.alternatives);
        let is_named = |name: &str| {
            alternatives.is_empty() || alternatives.iter().any(|it| it.name.rust == name)
        };
        let is_clone: bool = match written.trigger {
            Trigger::Error(_) => catalogue.error_clones,
            Trigger::Event(_) if can_clone.is_empty() => catalogue.whole_event_clones,
            _ => names
                .iter()
                .zip(can_clone)
                .all(|(name, &is_clone)| is_clone || !is_named(name.0)),
        };
        if is_needed && !is_clone {
            let message = format!(
                "a transition of `{}` needs a copy of its payload here, which is not `Clone`",
                self.model.describe(written.source)
            );
            self.refuse(
                &written.loc,
                written.source,
                message,
                "derive `Clone` for it and build again, or let only one transition use it",
            );
        }
        piece.clones = is_needed;
        piece
    }
}
