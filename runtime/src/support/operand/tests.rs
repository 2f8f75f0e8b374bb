extern crate std;

use std::boxed::Box;
use std::string::String;

use super::Value::{self, F32, F64, Literal, Null, RootF32, RootF64, Signed, Unsigned};
use super::{Op, Side, compare, root};

const OPS: [Op; 6] = [
    Op::Equal,
    Op::NotEqual,
    Op::Less,
    Op::LessOrEqual,
    Op::Greater,
    Op::GreaterOrEqual,
];

/// Seeded bit patterns.
fn noise() -> impl Iterator<Item = u64> {
    let next = |x: &u64| {
        Some(
            x.wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1)
                .rotate_left(23),
        )
    };
    core::iter::successors(Some(7), next)
}

/// Asserts that `left` and `right` compare as `a` and `b` do, either way round.
#[track_caller]
fn assert_like<T: PartialOrd>(left: Value<'_>, right: Value<'_>, a: T, b: T) {
    for op in OPS {
        assert_eq!(
            compare(left, op, right),
            op.holds(&a, &b),
            "{left:?} {op:?} {right:?}"
        );
        assert_eq!(
            compare(right, op, left),
            op.holds(&b, &a),
            "{right:?} {op:?} {left:?}"
        );
    }
}

#[test]
fn numbers_of_any_two_types_compare_by_value() {
    let two = |power| 2_f64.powi(power);
    // Each row is one number, and the rows rise.
    let rows: &[&[Value<'_>]] = &[
        &[F32(f32::NEG_INFINITY), F64(f64::NEG_INFINITY)],
        &[Literal(-1e300), F64(-1e300)],
        &[Signed(i128::MIN), F64(-two(127)), F32(-two(127) as f32)],
        &[Signed(i128::MIN + 1)],
        &[Signed(-1), F32(-1.0), Literal(-1.0)],
        &[Literal(-0.5), F32(-0.5)],
        &[
            Signed(0),
            Unsigned(0),
            F32(-0.0),
            F64(0.0),
            Literal(0.0),
            RootF32(0.0),
            RootF64(0.0),
        ],
        &[Literal(1e-60), F64(1e-60)],
        &[Unsigned(2), Signed(2), RootF32(4.0), RootF64(4.0)],
        &[Literal(2.5), F32(2.5), F64(2.5), RootF32(6.25)],
        &[Unsigned(3), Literal(3.0)],
        &[Signed(1 << 24), F32(16_777_216.0)],
        &[Signed((1 << 24) + 1), F64(16_777_217.0)],
        &[
            Unsigned(1 << 53),
            F64(two(53)),
            Literal(two(53)),
            RootF64(two(106)),
        ],
        &[Unsigned((1 << 53) + 1), Signed((1 << 53) + 1)],
        &[Signed(i128::MAX), Unsigned(i128::MAX as u128)],
        &[Unsigned(1 << 127), F64(two(127)), F32(two(127) as f32)],
        &[Unsigned(u128::MAX)],
        &[F64(two(128)), Literal(two(128))],
        &[
            F32(f32::INFINITY),
            RootF32(f32::INFINITY),
            RootF64(f64::INFINITY),
        ],
    ];
    let ranked = || {
        (rows.iter().enumerate())
            .flat_map(|(rank, row)| row.iter().map(move |&value| (rank, value)))
    };
    for (a, left) in ranked() {
        for (b, right) in ranked() {
            assert_like(left, right, a, b);
        }
        for unordered in [
            F32(f32::NAN),
            F64(f64::NAN),
            RootF32(f32::NAN),
            Null,
            Value::Other,
        ] {
            assert_like(left, unordered, 0.0, f64::NAN);
        }
    }
}

#[test]
fn a_literal_is_rounded_to_the_float_that_it_meets() {
    assert_like(Literal(0.1), F32(0.1), 0, 0);
    assert_like(Literal(0.1), F64(0.1), 0, 0);
    assert_like(F64(0.1), F32(0.1), 0, 1);
}

#[test]
fn the_square_root_is_that_of_std() {
    let edges = [
        0.0,
        1.0,
        2.0,
        4_f64.next_down(),
        5e-324,
        f64::MAX,
        f64::INFINITY,
    ];
    let normal = noise().map(|bits| f64::from_bits(bits >> 1));
    let subnormal = noise().map(|bits| f64::from_bits(bits >> 12 >> (bits % 52)));
    let squares = normal
        .take(50_000)
        .chain(subnormal.take(5_000))
        .chain(edges);
    for square in squares.filter(|square| !square.is_nan()) {
        assert_eq!(root::sqrt(square), square.sqrt(), "{square:e}");
    }
}

#[test]
fn a_root_that_is_not_taken_compares_as_if_it_were() {
    macro_rules! around {
        ($square:expr, $root:ident, $plain:ident) => {
            let root = $square.sqrt();
            for other in [
                root.next_down(),
                root,
                root.next_up(),
                -root,
                root * 2.0,
                root / 2.0,
                0.0,
                1e-42,
            ] {
                assert_like($root($square), $plain(other), root, other);
            }
        };
    }
    for bits in
        noise()
            .take(20_000)
            .chain([0, 1 << 33, 0x3F80_0000 << 33, 0x3F7F_FFFF << 33, u64::MAX])
    {
        around!(f32::from_bits((bits >> 33) as u32), RootF32, F32);
        around!(f64::from_bits(bits >> 1), RootF64, F64);
    }
}

#[test]
fn any_operand_has_a_value() {
    struct Opaque;
    macro_rules! shown {
        ($operand:expr) => {
            std::format!("{:?}", Side::new(&$operand).value())
        };
    }
    assert_eq!(shown!(3_u8), "Unsigned(3)");
    assert_eq!(shown!(Box::new(0.5_f32)), "F32(0.5)");
    assert_eq!(shown!(&String::from("a")), "Text(\"a\")");
    assert_eq!(shown!(Some(String::from("a"))), "Text(\"a\")");
    assert_eq!(shown!(Some(true)), "Bool(true)");
    assert_eq!(shown!(None::<Opaque>), "Null");
    assert_eq!(shown!(Some(Opaque)), "Other");
    assert_eq!(shown!(Opaque), "Other");
}
