//! The text by which the macro and the loader both know a piece.
//!
//! It has no id in it, since a chart numbers its states and fields afresh, and no spacing that rustc's
//! tokens and the loader's could differ in.

use std::fmt::Write;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::piece::{Does, Piece};
use super::place::Held;
use crate::model::{
    Code, Cond, Construct, Delay, Effect, HOST, Model, Operand, OperandKind, OriginKind, Pattern,
    TransitionId, Trigger, Type, UseId, Value,
};
use crate::plan::{MatchId, Plan};
use crate::syntax::Segment;
use crate::tokens;

/// `stream` in a form that means the same once it has been printed and parsed again. That loses the
/// invisible brackets around a fragment of a `macro_rules!`, which matter in a condition.
pub fn portable(stream: TokenStream) -> TokenStream {
    let token = |token: TokenTree| {
        let TokenTree::Group(group) = token else {
            return token;
        };
        let inner: Vec<TokenTree> = portable(group.stream()).into_iter().collect();
        let joins = |at: usize| {
            tokens::is_pair(&inner, at, '&', '&') || tokens::is_pair(&inner, at, '|', '|')
        };
        let delimiter: Delimiter = match group.delimiter() {
            Delimiter::None if (1..inner.len()).any(joins) => Delimiter::Parenthesis,
            other => other,
        };
        Group::new(delimiter, tokens::stream(&inner)).into()
    };
    stream.into_iter().map(token).collect()
}

fn write_tokens(stream: TokenStream, out: &mut String) {
    for token in stream {
        let TokenTree::Group(group) = token else {
            let text: String = token.to_string();
            let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '"');
            if out.ends_with(is_word) && text.starts_with(is_word) {
                out.push(' ');
            }
            out.push_str(&text);
            continue;
        };
        let [open, close]: [&str; 2] = match group.delimiter() {
            Delimiter::Parenthesis => ["(", ")"],
            Delimiter::Brace => ["{", "}"],
            Delimiter::Bracket => ["[", "]"],
            Delimiter::None => ["", ""],
        };
        out.push_str(open);
        write_tokens(group.stream(), out);
        out.push_str(close);
    }
}

/// The key of a type, or of any other tokens.
pub fn type_key(stream: &TokenStream) -> String {
    let mut text = String::new();
    write_tokens(portable(stream.clone()), &mut text);
    text
}

/// The key of the machine whose code something is. That of the host is empty.
pub fn machine_key(model: &Model, written_in: UseId) -> String {
    let block: UseId = model[written_in].block;
    if block == HOST {
        return String::new();
    }
    let used = &model[block];
    let args: String = list(&used.args, |it| code(&it.value));
    let outer: String = machine_key(model, model.block_around(block));
    format!(
        "{outer} {}={}({args})",
        model[used.state].name.rust, used.name
    )
}

fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(text)).join(", ")
}

fn code(code: &Code) -> String {
    let mut text: String = type_key(&code.written);
    text.extend(code.conditions.iter().map(|it| condition(&it.1)));
    // An `elapsed!` of a state that a chart lacks reads as the user's own macro, and asks nothing.
    text += &"?".repeat(code.tests.len() + code.timers.len());
    text.extend(code.raises.iter().filter_map(|it| it.variant.clone()));
    text
}

pub fn condition(cond: &Cond) -> String {
    match cond {
        Cond::Rust(it) => code(it),
        Cond::Let(pattern, value) => format!("let {}={}", type_key(pattern), code(value)),
        Cond::Named(_, inner) => format!("[{}]", condition(inner)),
        Cond::In(_) => "in!".to_owned(),
        Cond::Not(inner) => format!("not({})", condition(inner)),
        Cond::All(parts) => format!("all({})", list(parts, condition)),
        Cond::Any(parts) => format!("any({})", list(parts, condition)),
        Cond::Compare(sides, _) => format!(
            "({} {} {})",
            operand(&sides.0),
            sides.1.symbol(),
            operand(&sides.2)
        ),
        Cond::Truth(it) => operand(it),
    }
}

fn operand(it: &Operand) -> String {
    match &it.kind {
        OperandKind::Constant(constant) => format!("{constant:?}"),
        OperandKind::Given(_, Type::Int | Type::Number) => "_".to_owned(),
        OperandKind::Given(_, other) => format!("_{other:?}"),
        OperandKind::Access(origin, steps) => {
            let mut text: String = match origin.kind {
                OriginKind::Elapsed(timer) => format!("elapsed!({})", timer.in_ticks),
                OriginKind::Field(_) => format!("field {}", origin.variable),
                OriginKind::Payload { moves: true, .. } => format!("move {}", origin.variable),
                _ => origin.variable.to_string(),
            };
            for step in steps {
                let _ = match step {
                    Segment::Field(name) => write!(text, ".{name}"),
                    Segment::Method(name) => write!(text, ".{name}()"),
                    Segment::Index(index) => write!(text, "[{index}]"),
                };
            }
            text
        }
        OperandKind::Call(function, args) => {
            format!("{}({})", function.name.rust, list(args, operand))
        }
        OperandKind::Test(cond) => condition(cond),
        OperandKind::Arithmetic(sides) => format!(
            "({} {} {})",
            operand(&sides.0),
            sides.1.symbol(),
            operand(&sides.2)
        ),
    }
}

fn effect(effect: &Effect) -> String {
    let (word, made): (&str, &Construct) = match effect {
        Effect::Run(it) => return code(it),
        Effect::Set(variable, value) => return format!("{}={}", variable.variable, operand(value)),
        Effect::Call(call) => return format!("call {}", operand(call)),
        Effect::Action(made) => ("action", made),
        Effect::Raise(made) => ("raise", made),
    };
    match made {
        Construct::Rust(it) => format!("{word} {}", code(it)),
        Construct::Variant(name, it) => format!("{word} {} {}", name.rust, code(it)),
        Construct::Data(name, fields) => {
            format!(
                "{word} {} {}",
                name.rust,
                list(fields, |it| format!("{}: {}", it.0.rust, operand(&it.1)))
            )
        }
    }
}

fn value(value: &Value) -> String {
    match value {
        Value::Field(..) => String::new(),
        Value::Rust(it) => code(it),
        Value::Data(it) => operand(it),
    }
}

/// The key of one arm of a `match`.
pub fn arm(plan: &Plan<'_>, id: MatchId, at: usize) -> String {
    let arm = &plan[id].arms[at];
    format!(
        "{} => {} {}",
        code(plan[id].scrutinee),
        type_key(arm.pattern),
        list(arm.guard, condition)
    )
}

fn pattern(trigger: &Trigger) -> String {
    let Some(Pattern {
        binder,
        alternatives,
        whole,
        ..
    }) = trigger.pattern()
    else {
        return String::new();
    };
    let alternatives: String = list(alternatives, |it| {
        it.name.rust.clone() + &type_key(&it.payload)
    });
    let is_signal: bool = matches!(trigger, Trigger::Signal(_));
    format!(
        "{is_signal} {} @ {alternatives} {}",
        list(binder, ToString::to_string),
        list(whole, type_key)
    )
}

/// The key of a transition that binds names. Two that regions can take together have different ones.
pub fn transition(plan: &Plan<'_>, id: TransitionId) -> String {
    let model: &Model = plan.model;
    let text = |it: TransitionId| {
        let source = &model[model[it].source].name.rust;
        format!(
            "{}/{source}/{}/{}",
            machine_key(model, model[it].written_in),
            model[it].loc.in_file(),
            pattern(&model[it].trigger)
        )
    };
    let own: String = text(id);
    let is_alike = |&it: &TransitionId| {
        model[model[it].source].name.rust == model[model[id].source].name.rust && text(it) == own
    };
    let earlier: usize = (0..id.0).map(TransitionId).filter(is_alike).count();
    format!("{own}/{earlier}")
}

fn names(names: &[Held]) -> String {
    list(names, |it| format!("{} of {}", it.name, it.binder))
}

impl Piece {
    /// The variant whose payload a file's accessors read in it, and whether that is a signal.
    pub fn payload_of<'m>(&self, model: &'m Model) -> Option<(&'m crate::names::Name, bool)> {
        let trigger: &Trigger = &model[self.place.transition?].trigger;
        Some((
            &trigger.pattern()?.alternatives.first()?.name,
            matches!(trigger, Trigger::Signal(_)),
        ))
    }

    /// Its key, where `payload` is [`Self::payload_of`]. The fields that it is lent are no part of that.
    pub fn key(&self, plan: &Plan<'_>, payload: Option<(&crate::names::Name, bool)>) -> String {
        let model: &Model = plan.model;
        let place = &self.place;
        let mut key: String = match &self.does {
            Does::Test(cond, binds) => format!("test {} {}", condition(cond), names(binds)),
            Does::Match(id) => {
                let arms = 0..plan[*id].arms.len();
                format!(
                    "match {}",
                    list(arms, |at| format!(
                        "{} {:?}",
                        arm(plan, *id, at),
                        list(&plan[*id].arms[at].binds, ToString::to_string)
                    ))
                )
            }
            Does::Fits => format!(
                "fits {}",
                list(place.transition, |it| pattern(&model[it].trigger))
            ),
            Does::Take(taken) => format!(
                "take {} {}",
                names(taken),
                list(place.transition, |it| transition(plan, it))
            ),
            Does::Open(is_signal, name) => format!("open {is_signal} {name}"),
            Does::Operand(it) => operand(it),
            Does::Effect(it, argument) => format!("do {} {}", list(argument, type_key), effect(it)),
            Does::Send(is_event, name) => format!("send {is_event} {name}"),
            Does::MachineHook(at) => {
                let hook = &model.machine_hooks[*at];
                format!(
                    "{:?} {} {}",
                    hook.moment,
                    list(&hook.args, type_key),
                    code(&hook.body)
                )
            }
            Does::Value(it, field) => format!(
                "value {} as {}",
                value(it),
                list(*field, |it| type_key(&model[it].ty))
            ),
            Does::Default(field) => format!(
                "default {} as {}",
                list(&model[*field].default, code),
                type_key(&model[*field].ty)
            ),
            Does::Delay(Delay::Rust(it)) => format!("delay {}", code(it)),
            Does::Delay(Delay::Data(it)) => format!("delay of {}", operand(it)),
            Does::Delay(Delay::Fixed(_)) => String::new(),
            Does::Score(it) => format!("score {}", value(it)),
        };
        key += &machine_key(model, place.block);
        if self.ticks(plan) {
            key += " in a tick";
        }
        if let Some((name, is_signal)) = payload.filter(|_| !self.payload(plan).is_empty()) {
            let _ = write!(key, " with {is_signal} {}", name.rust);
        }
        if let Some(id) = place.transition.filter(|_| self.holds_names(plan)) {
            let used: Vec<Held> = self.names(plan);
            let kept = |later: &Vec<Held>| list(&used, |it| later.contains(it).to_string());
            let _ = write!(
                key,
                " in {} {} [{}] [{}] [{}]",
                transition(plan, id),
                place.has_payload,
                names(&place.bound),
                names(&used),
                list(&place.later, kept)
            );
        }
        key
    }

    /// Whether it has anything to do with the names that its transition binds.
    fn holds_names(&self, plan: &Plan<'_>) -> bool {
        !self.place.bound.is_empty()
            || match &self.does {
                Does::Test(_, binds) => !binds.is_empty(),
                Does::Match(id) => plan[*id].arms.iter().any(|it| !it.binds.is_empty()),
                _ => false,
            }
    }
}
