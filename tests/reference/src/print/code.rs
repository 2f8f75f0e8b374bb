//! The Rust inside a machine.

use super::{join, when};
use crate::chart::{Chart, Clock, Code, Guard, Hook, Number, Operator, ROOT, Roll, StateId};
use crate::world::{Message, Name};

pub fn state_name(state: StateId) -> String {
    match state {
        ROOT => "Root".into(),
        _ => format!("S{state}"),
    }
}

pub fn clock_type(clock: Clock) -> &'static str {
    match clock {
        Clock::F32 => "f32",
        Clock::F64 => "f64",
        Clock::Duration => "Duration",
        Clock::U8 => "u8",
        Clock::Ticks | Clock::U32 => "u32",
    }
}

pub fn operator(operator: Operator) -> &'static str {
    match operator {
        Operator::Less => "<",
        Operator::AtMost => "<=",
        Operator::Equal => "==",
        Operator::Unequal => "!=",
        Operator::AtLeast => ">=",
        Operator::Greater => ">",
    }
}

pub fn number(chart: &Chart, number: Number) -> String {
    match number {
        Number::Constant(number) => number.to_string(),
        Number::Field(field) => format!("{}.n", chart.fields[field].name),
        Number::Bound(label) => format!("v{label}"),
        Number::Count => "count".into(),
        Number::Gift => "gift.n".into(),
        Number::IsIn(state) => format!("is_in!(S{state}) as u32"),
        Number::Dt => "dt.ms()".into(),
        Number::Next => "next as u32".into(),
        Number::From => "from as u32".into(),
        Number::Elapsed(state) => format!("elapsed!({}).ms()", state_name(state)),
        Number::Condition(index) => format!("c{index} as u32"),
    }
}

/// The world, by way of whatever can cut this machine's calls short.
pub fn world(chart: &Chart) -> String {
    format!(
        "w{}{}",
        when(chart.waits, ".pause().await"),
        when(chart.fails, ".gate()?")
    )
}

pub fn roll(chart: &Chart, roll: Roll) -> String {
    format!(
        "{}.roll({}, {})",
        world(chart),
        roll.label,
        number(chart, roll.shown)
    )
}

pub fn guard(chart: &Chart, whole: &Guard) -> String {
    let operand = |inner: &Guard| match inner {
        Guard::All(_) | Guard::Any(_) => format!("({})", guard(chart, inner)),
        _ => guard(chart, inner),
    };
    match whole {
        Guard::Roll(left, op, right) => format!("{} {} {right}", roll(chart, *left), operator(*op)),
        Guard::Let(label, rest) => {
            let rest = join(rest, "", |rest| format!(" && {}", operand(rest)));
            format!(
                "let Some(v{label}) = {}.pick{}({label}){rest}",
                world(chart),
                when(chart.can_be_cut(), "_shared")
            )
        }
        Guard::Flag(flag) => format!("w.flag({flag})"),
        Guard::IsIn(state) => format!("is_in!(S{state})"),
        Guard::Condition(index) => format!("c{index}"),
        Guard::Not(inner) if matches!(**inner, Guard::Roll(..)) => format!("!({})", operand(inner)),
        Guard::Not(inner) => format!("!{}", operand(inner)),
        Guard::All(guards) => join(guards, " && ", operand),
        Guard::Any(guards) => join(guards, " || ", operand),
    }
}

/// A block or a list of actions.
pub fn hook(chart: &Chart, hook: &Hook) -> String {
    let code = match hook {
        Hook::Code(code) => code,
        Hook::Actions(actions) => {
            let say = |&action: &Number| format!("Say({})", number(chart, action));
            return format!("[{}]", join(actions, ", ", say));
        }
    };
    let name = |&field: &usize| chart.fields[field].name.clone();
    let (label, shown) = (code.label, number(chart, code.shown));
    let w = world(chart);
    let touched = join(&code.touched, ", ", name);
    let raise = join(code.raise, "", |(Message(name, n), chance)| {
        let payload = match name {
            Name::Count => format!("({n})"),
            Name::Gift => format!(" {{ gift: Token::new({n}) }}"),
            Name::Ping | Name::Pong => String::new(),
        };
        format!(" if {w}.roll({label}, 0) < {chance} {{ raise!({name:?}{payload}); }}")
    });
    let take = join(&code.taken, "", |field| {
        format!(" drop(take!({}));", name(field))
    });
    format!("{{ {w}.hook({label}, {shown}, &mut [{touched}]);{raise}{take} }}")
}

/// A hook as an item of a state, under this keyword.
pub fn state_hook(chart: &Chart, keyword: &str, body: &Hook) -> String {
    let next = match body {
        Hook::Code(Code {
            shown: Number::Next,
            ..
        }) => "(next)",
        Hook::Code(Code {
            shown: Number::From,
            ..
        }) => "(from)",
        _ => "",
    };
    let end = when(matches!(body, Hook::Actions(_)), ";");
    format!("{keyword}{next} {}{end}", hook(chart, body))
}
