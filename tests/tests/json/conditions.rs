//! Every kind of comparison and operand, beside the Rust that it stands for.

use std::ops::Deref;

use crate::Dice;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Mood {
    Calm,
    Angry,
}

/// It points to a string, but has an equality of its own.
#[derive(Debug)]
struct Caseless(&'static str);

impl Deref for Caseless {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl PartialEq for Caseless {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(other.0)
    }
}

#[derive(Clone)]
struct Point([f32; 2]);

impl From<Point> for [f32; 2] {
    fn from(point: Point) -> Self {
        point.0
    }
}

#[derive(Debug)]
struct Subject {
    single: f32,
    double: f64,
    byte: u8,
    signed: i8,
    wide: u64,
    flag: bool,
    word: &'static str,
    owned: String,
    note: Option<String>,
    caseless: Caseless,
    boxed: Box<i32>,
    list: Vec<i32>,
    mood: Mood,
    mood_seen: Option<Mood>,
    from: [f32; 2],
    to: [f32; 2],
    cell: [i16; 2],
    pair: (f32, f32),
    r#type: u8,
}

impl Subject {
    fn random(dice: &mut Dice) -> Self {
        let words = ["a \"b\"", "z", "Z", ""];
        Self {
            single: dice.pick(&[100.0, 0.1, 0.1_f32.next_up(), 5.0, -2.0, f32::NAN]),
            double: dice.pick(&[100.0, 0.1, 0.1_f32.into()]),
            byte: dice.pick(&[0, 2, 3, 44, 255]),
            signed: dice.pick(&[-128, -2, -1, 0, 124]),
            wide: dice.pick(&[0, 1 << 53, (1 << 53) + 1, u64::MAX]),
            flag: dice.pick(&[true, false]),
            word: dice.pick(&words),
            owned: dice.pick(&words).to_owned(),
            note: dice.pick(&[None, Some("z"), Some("y")]).map(str::to_owned),
            caseless: Caseless(dice.pick(&words)),
            boxed: Box::new(dice.pick(&[0, 1])),
            list: dice.pick(&[vec![], vec![1], vec![2, 1]]),
            mood: dice.pick(&[Mood::Calm, Mood::Angry]),
            mood_seen: dice.pick(&[None, Some(Mood::Calm)]),
            from: dice.pick(&[
                [0.0, 0.0],
                [3.0, 4.0],
                [3.0, 4_f32.next_up()],
                [3.0, 4.000_001],
            ]),
            to: dice.pick(&[[0.0, 0.0], [1.0, 1.0]]),
            cell: dice.pick(&[[1, 1], [2, 0]]),
            pair: dice.pick(&[(0.0, 0.0), (3.0, 4.0)]),
            r#type: dice.pick(&[0, 1]),
        }
    }

    fn mood(&self) -> &Mood {
        &self.mood
    }

    fn point(&self) -> Point {
        Point(self.from)
    }

    fn caseless_z(&self) -> Caseless {
        Caseless("z")
    }
}

struct Counter {
    count: u32,
}

impl Counter {
    fn bump(&mut self) -> u32 {
        self.count += 1;
        self.count
    }
}

fn calm() -> Mood {
    Mood::Calm
}

fn seen(mood: Mood) -> Option<Mood> {
    Some(mood)
}

fn length(a: [f32; 2], b: [f32; 2]) -> f32 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

fn near(a: [f32; 2], b: &[f32; 2]) -> bool {
    length(a, *b) < 2.0
}

fn is_five(length: &f32) -> bool {
    *length == 5.0
}

fn holds(list: &[i32], item: i32, text: &str) -> bool {
    list.contains(&item) && !text.is_empty()
}

fn total(float: f32, whole: &u8, text: &str, none: Option<u8>, flag: bool) -> f32 {
    float + f32::from(whole + none.unwrap_or(0) + u8::from(flag)) + text.len() as f32
}

mod maths {
    pub fn doubled(number: i8) -> i8 {
        number.saturating_mul(2)
    }
}

tickstate::state_machine! {
    machine Judge(s: &Subject, limit: u8, name: &str, counter: &mut Counter) {
        include "machines/conditions.json";
        functions { twice = maths::doubled; }
        condition small_limit = limit < 3;
    }
}

fn expected(s: &Subject, limit: u8, name: &str) -> Vec<JudgeAction> {
    use JudgeAction::*;
    let rules = [
        (WholeF32, s.single == 100.0),
        (FractionF32, s.single == 0.1),
        (FractionF64, s.double <= 0.1),
        (NotEqualNan, s.single != 100.0),
        (AtLeastNan, s.single >= -1.0),
        (FractionU8, s.byte <= 2),
        (NeverEqualU8, false),
        (AboveU8, true),
        (BelowU8, true),
        (PointZeroU8, s.byte == 3),
        (LargeU64, s.wide > 1 << 53),
        (ConstantLeft, 3 <= s.byte),
        (Constants, true),
        (ConstantStrings, false),
        (ConstantNull, true),
        (Str, s.word == "a \"b\""),
        (OwnedString, "m" < s.owned.as_str()),
        (StrWithString, s.word == s.owned),
        (StringOrder, s.owned.as_str() < s.word),
        (Bool, !s.flag),
        (Truth, s.flag),
        (IsNull, s.mood_seen.is_none()),
        (NullLeft, !s.list.is_empty()),
        (
            OptionalNumber,
            s.list.first().is_some_and(|&first| first < 2),
        ),
        (OptionalString, s.note.as_deref() != Some("z")),
        (Boxed, *s.boxed > 0),
        (UnsignedSigned, i128::from(s.wide) > s.signed.into()),
        (IntegerFloat, f32::from(s.byte) >= s.single),
        (TwoFloats, f64::from(s.single) == s.double),
        (Enums, s.mood == Mood::Calm),
        (EnumOrder, s.mood > Mood::Calm),
        (OptionalEnums, s.mood_seen != Some(s.mood)),
        (OwnEquality, s.caseless.0.eq_ignore_ascii_case("z")),
        (Method, s.list.len() >= 2),
        (Index, s.from[1] > s.to[0]),
        (TupleField, s.pair.1 == 4.0),
        (Keyword, s.r#type == 1),
        (CopiedParameter, limit > s.byte),
        (ReferenceParameter, name == "z"),
        (ByValueAndReference, near(s.from, &s.to)),
        (Pointees, holds(&s.list, *s.boxed, &s.owned)),
        (ConstantArguments, true),
        (Bound, s.signed < -1),
        (Distance, length(s.from, s.to) <= 5.0),
        (DistanceBelow, length(s.from, s.to) < 5.0),
        (DistanceRadius, length(s.from, s.pair.into()) > s.single),
        (
            DistanceNumbers,
            (i32::from(s.byte) - i32::from(s.signed)).abs() == 131,
        ),
        (DistanceCells, length(s.cell.map(f32::from), s.to) < 1.5),
        (DistanceArgument, length(s.from, s.to) == 5.0),
        (Abs, s.signed == i8::MIN),
        (Min, s.byte < 3 || s.signed < 3),
        (Max, s.single.max(0.1) == 0.1),
        (Nested, (s.byte > 2) == s.flag),
        (ScriptOperand, s.flag),
        (Script, s.flag && s.byte > 2 || limit >= 3),
        (AllAnyNot, !s.flag || s.byte > 2),
        (ReadBeforeCall, true),
    ];
    let holding = rules.into_iter().filter(|&(_, holds)| holds);
    holding.map(|(action, _)| action).collect()
}

#[test]
fn each_condition_holds_when_its_rust_does() {
    let mut dice = Dice(1);
    let mut judge = Judge::new();
    let mut counter = Counter { count: 0 };
    for _ in 0..2_000 {
        let subject = Subject::random(&mut dice);
        let limit = dice.pick(&[2, 3, 45]);
        let name = dice.pick(&["y", "z"]);
        let step = judge.tick(&subject, limit, name, &mut counter);
        let returned: Vec<_> = step.into_iter().collect();
        assert_eq!(returned, expected(&subject, limit, name), "{subject:?}");
    }
    assert_eq!(counter.count, 2_000, "a method runs once in a check");
}
