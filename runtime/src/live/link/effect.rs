//! Hooks, `do`s, delays and choices.

use std::format;
use std::string::String;
use std::vec::Vec;

use tickstate_compiler::describe;
use tickstate_compiler::live::{self, Does, Payload, Place};
use tickstate_compiler::model::{
    Construct, Delay, Effect, Hook, MachineMoment, Moment, Operand, OperandKind, OriginKind,
    StateId, TransitionId, Type, UseId, Value,
};
use tickstate_compiler::names::Name;
use tickstate_compiler::plan::{ChoiceId, OutcomeId};

use super::super::Takes;
use super::super::chart::{FROM, NEXT};
use super::super::op::{Choice, Deed, Expr, Op, Piece, Source, Table};
use super::{Linker, layout};
use tickstate_compiler::interpret::Next;

impl Linker<'_> {
    pub(super) fn hooks(
        &mut self,
        state: StateId,
        moment: Moment,
        group: usize,
        mut next: Next,
    ) -> Next {
        let model = self.model;
        let hooks: Vec<&Hook> = model
            .hook_groups(state, moment)
            .into_iter()
            .nth(group)
            .unwrap_or_default();
        for hook in hooks.into_iter().rev() {
            let place: Place = Place::state(model, state, moment == Moment::Tick, hook.written_in);
            next = match hook.argument {
                None => self.effect(&hook.effect, &place, false, next),
                Some(_) => {
                    let piece: Piece = self.code(&live::Piece::hook(model, hook, &place));
                    self.deed(
                        Deed::Tell(
                            piece,
                            Ok([if moment.is_arrival() { FROM } else { NEXT }; 2]),
                        ),
                        next,
                    )
                }
            };
        }
        next
    }

    /// `on_enter` and `on_exit` are told a `NameState`, so they skip a state that has none.
    pub(super) fn machine_hooks(
        &mut self,
        written_in: UseId,
        moment: MachineMoment,
        state: StateId,
        mut next: Next,
    ) -> Next {
        let model = self.model;
        let told: Result<[usize; 2], usize> = match moment {
            MachineMoment::Transition => Ok([FROM, NEXT]),
            _ if self.is_known(state) => Err(state.0),
            _ => return next,
        };
        let place: Place = Place::state(model, model[written_in].state, false, written_in);
        for (at, _) in model
            .machine_hooks
            .iter()
            .enumerate()
            .rev()
            .filter(|it| (it.1.moment, it.1.written_in) == (moment, written_in))
        {
            let piece: Piece = self.code(&live::Piece::new(Does::MachineHook(at), &place));
            next = self.deed(Deed::Tell(piece, told), next);
        }
        next
    }

    /// The `do` of an outcome, and before it the taking of its payload.
    pub(super) fn effects(&mut self, id: OutcomeId, mut next: Next) -> Next {
        let plan = self.plan;
        let values = plan[id].change.iter().flat_map(|it| &it.supplied);
        let mut is_needed: bool = values
            .into_iter()
            .any(|it| super::change::reads_payload(|visit| it.value.each_piece(visit)));
        for (effect, place) in Vec::from_iter(plan[id].effects.iter().zip(self.places.outcome(id)))
            .into_iter()
            .rev()
        {
            next = self.effect(effect, &place, is_needed, next);
            is_needed |= super::change::reads_payload(|visit| effect.each_piece(visit));
        }
        self.take_payload(plan[id].transition, Payload::TakenLate, next)
    }

    /// Takes the payload of a transition apart, if this is `when` it does so.
    pub(super) fn take_payload(&mut self, id: TransitionId, when: Payload, next: Next) -> Next {
        let names = self.places.taken(id);
        if names.is_empty() || self.places.payload(id) != when {
            return next;
        }
        let model = self.model;
        let pattern = model[id].trigger.pattern();
        // The regions that have yet to choose may look at it.
        let is_shared = |&other: &TransitionId| {
            let looks: bool = live::looks_at_payload(&model[other].trigger)
                || !self.plan.payload_names(other).is_empty();
            other != id
                && looks
                && self.plan.dispatch.together[other.0]
                && model[other]
                    .trigger
                    .pattern()
                    .zip(pattern)
                    .is_some_and(|(a, b)| a.overlaps(b))
        };
        let is_chosen_early: bool =
            when == Payload::TakenEarly && self.plan.dispatch.together[id.0];
        let is_needed: bool = self.plan.dispatch.clones[id.0]
            || is_chosen_early && model.transition_ids().any(|it| is_shared(&it));
        let piece: Piece = self.code(&live::Piece::new(
            Does::Take(names),
            &Place::transition(model, id),
        ));
        let piece: Piece = self.cloning(piece, id, is_needed);
        self.chart.steps.then(Op::Run(piece.into()), next)
    }

    /// With `is_needed`, later code reads the payload.
    fn effect(&mut self, effect: &Effect, place: &Place, is_needed: bool, next: Next) -> Next {
        let model = self.model;
        if let Effect::Set(variable, value) = effect {
            let OriginKind::Field(field) = variable.kind else {
                return next;
            };
            let (cell, class) = (
                self.chart.fields[field.0].cell,
                self.chart.fields[field.0].class,
            );
            let takes: Takes = Takes::any(model[field].variable.unwrap_or(Type::Int));
            let value: Option<Expr> =
                self.given(value, takes, &format!("`{}`", variable.text), place);
            return value.map_or(next, |it| {
                self.deed(Deed::Put(cell, Source::Convert(it, class)), next)
            });
        }
        if let Some((is_event, name, fields)) = sent_by_file(effect) {
            if let Some(number) = self
                .chart
                .events
                .iter()
                .position(|it| is_event && it.is_new && it.names[1] == name.rust)
                .filter(|_| fields.is_empty())
            {
                return self.deed(Deed::Raise(number as u32), next);
            }
            if let Some(piece) = self.send(is_event, &name, fields, place) {
                return self.chart.steps.then(Op::Run(piece.into()), next);
            }
        }
        let wanted = live::Piece::effect(model, effect, place);
        let piece: Option<Piece> = match (effect, sent_by_file(effect)) {
            (
                Effect::Call(Operand {
                    kind: OperandKind::Call(function, _),
                    ..
                }),
                _,
            ) if self.is_unknown(function) => None,
            (Effect::Call(call), _) => self
                .piece(&wanted, &call.loc, &|| {
                    format!("the call `{}`", describe::operand(model, call))
                })
                .map(|it| it.0),
            (_, Some((_, name, _))) => self
                .piece(&wanted, &name.loc, &|| {
                    format!("`{name}` with this payload")
                })
                .map(|it| it.0),
            _ => Some(self.code(&wanted)),
        };
        let piece: Option<Piece> = piece.map(|it| self.moving(it, &wanted, is_needed));
        piece.map_or(next, |it| self.chart.steps.then(Op::Run(it.into()), next))
    }

    /// Has a file's piece that moves a member of the payload take a clone, if the payload is still needed.
    pub(super) fn moving(&mut self, piece: Piece, wanted: &live::Piece, is_needed: bool) -> Piece {
        match wanted
            .place
            .transition
            .filter(|_| wanted.moves_payload(self.plan))
        {
            Some(id) => self.cloning(
                piece,
                id,
                is_needed || self.plan.dispatch.clones[id.0] || self.plan.borrows_payload(id),
            ),
            None => piece,
        }
    }

    /// A declared action or event, if the interpreter can work out all of its payload.
    fn send(
        &mut self,
        is_event: bool,
        name: &Name,
        fields: &[(Name, Operand)],
        place: &Place,
    ) -> Option<Piece> {
        let declared = if is_event {
            &self.model.events
        } else {
            &self.model.actions
        };
        let members: Vec<String> = declared
            .as_ref()?
            .variants
            .iter()
            .find(|it| it.name.rust == name.rust)?
            .member_names();
        let wanted = live::Piece::new(Does::Send(is_event, name.rust.clone()), place);
        let found = self.find(&wanted).ok()?;
        let (mut piece, known) = self.call_of(&wanted, found);
        let value = |member: &String| {
            fields
                .iter()
                .find(|it| it.0.rust == *member)
                .map(|it| &it.1)
        };
        let Some(values) = members
            .iter()
            .map(value)
            .collect::<Option<Vec<&Operand>>>()
            .filter(|it| it.len() == fields.len())
        else {
            let fix: String = match members.is_empty() {
                true => "it has no payload".into(),
                false => format!("its payload is `{}`", members.join("`, `")),
            };
            self.refuse(
                &name.loc,
                place.state,
                format!("`{name}` is not given the `args` that it has"),
                &fix,
            );
            return Some(piece);
        };
        let takes: Vec<Takes> = known.takes.iter().copied().collect::<Option<_>>()?;
        values
            .iter()
            .all(|it| self.is_plain(it, place))
            .then_some(())?;
        let arguments = values.into_iter().zip(takes).zip(members);
        let arguments = arguments.map(|((value, takes), member)| {
            self.given(value, takes, &format!("`{member}` of `{name}`"), place)
        });
        piece.arguments = arguments
            .map(|it| it.unwrap_or(Expr::Text("".into())))
            .collect();
        Some(piece)
    }

    /// Whether an operand is one that the interpreter can hold, and that is no `Option`. One that the program lacks
    /// counts as such, so that it is itself what is reported.
    pub(super) fn is_plain(&mut self, operand: &Operand, place: &Place) -> bool {
        let shape = match &operand.kind {
            OperandKind::Access(origin, steps)
                if steps.is_empty() && matches!(origin.kind, OriginKind::Field(_)) =>
            {
                self.operand(operand, place).and_then(|it| it.shape)
            }
            OperandKind::Access(..) | OperandKind::Call(..) => {
                match self.find(&live::Piece::operand(self.model, operand, place)) {
                    Ok((index, _)) => self.catalogue.pieces[index].shape,
                    Err(_) => return true,
                }
            }
            _ => return true,
        };
        shape.is_some_and(|it| {
            !it.optional && (it.number.is_some() || it.kind == crate::reload::shape::Kind::Bool)
        })
    }

    /// A file's delay, roll, weight or score, if it is a plain number.
    fn plain_number(&mut self, operand: &Operand, place: &Place) -> Option<Source> {
        self.is_plain(operand, place).then_some(())?;
        Some(Source::Length(
            self.number(operand, place)
                .map_or(Expr::Text("".into()), |it| it.expr),
        ))
    }

    fn source(&mut self, wanted: &live::Piece, operand: Option<&Operand>) -> Source {
        let Some(operand) = operand else {
            return Source::Piece(self.code(wanted));
        };
        let model = self.model;
        self.plain_number(operand, &wanted.place)
            .unwrap_or_else(|| {
                let what = || format!("`{}` as a number", describe::operand(model, operand));
                Source::Piece(
                    self.piece(wanted, &operand.loc, &what)
                        .map(|it| it.0)
                        .unwrap_or_default(),
                )
            })
    }

    /// Evaluates a delay into a cell.
    pub(super) fn delay(
        &mut self,
        delay: &Delay,
        state: StateId,
        written_in: UseId,
        cell: usize,
        next: Next,
    ) -> Next {
        let wanted = live::Piece::delay(
            self.model,
            delay,
            &Place::state(self.model, state, false, written_in),
        );
        let source: Source = match delay {
            Delay::Fixed(quanta) => {
                Source::Fixed(layout::fixed(*quanta, self.model[written_in].counts_ticks))
            }
            Delay::Rust(_) => self.source(&wanted, None),
            Delay::Data(operand) => self.source(&wanted, Some(operand)),
        };
        self.deed(Deed::Put(cell, source), next)
    }

    pub(super) fn choice(&mut self, id: ChoiceId, arms: Table) -> Choice {
        let plan = self.plan;
        let (transition, written) = (plan[id].transition, plan[id].choice);
        let place: Place = self.places.choice(id);
        let mut number = |value: &Value| {
            let operand: Option<&Operand> = if let Value::Data(it) = value {
                Some(it)
            } else {
                None
            };
            self.source(&live::Piece::score(plan.model, value, &place), operand)
        };
        let leads_to = written
            .arms
            .iter()
            .map(|it| describe::destinations(plan, transition, &it.1));
        Choice {
            roll: written.roll.as_ref().map(&mut number),
            numbers: written.arms.iter().map(|it| number(&it.0)).collect(),
            arms,
            // An `initial =>` picks while the states are being built, where there is no observer.
            report: (!place.is_in_commit).then(|| (transition.0, leads_to.collect())),
        }
    }
}

/// The members of a payload, as a file gives them.
type Members = [(Name, Operand)];

/// If a file's list has this action or raised event: whether it is an event, its name and its payload.
fn sent_by_file(effect: &Effect) -> Option<(bool, Name, &Members)> {
    let (is_event, made): (bool, &Construct) = match effect {
        Effect::Action(made) => (false, made),
        Effect::Raise(made) => (true, made),
        _ => return None,
    };
    match made {
        Construct::Data(name, fields) => Some((is_event, name.clone(), fields)),
        Construct::Variant(name, _) => name
            .loc
            .in_file()
            .then(|| (is_event, name.clone(), &[][..])),
        Construct::Rust(code) => {
            let rust: String = code
                .raises
                .first()
                .filter(|_| code.loc.in_file())?
                .variant
                .clone()?;
            Some((
                is_event,
                Name {
                    text: rust.clone(),
                    rust,
                    loc: code.loc.clone(),
                },
                &[],
            ))
        }
    }
}
