use super::parse;
use crate::diagnostic::Diagnostics;
use crate::syntax::{Cond, Item, Machine, Target, Value};
use crate::tokens::text;

fn read(source: &str) -> Machine {
    let mut diags = Diagnostics::default();
    parse(source.parse().unwrap(), &mut diags).remove(0)
}

/// The tests and the values of each transition among `items`, as text.
fn pieces(items: &str) -> Vec<String> {
    fn add(cond: &Cond, found: &mut Vec<String>) {
        match cond {
            Cond::Rust(code) | Cond::Let(_, code) => found.push(text(&code.tokens)),
            Cond::All(parts) | Cond::Any(parts) => parts.iter().for_each(|part| add(part, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    for item in read(&format!("machine M() {{ {items} }}"))
        .body
        .root
        .transitions
    {
        let Item::Transition(transition) = item else {
            continue;
        };
        transition
            .guard
            .iter()
            .for_each(|guard| add(guard, &mut found));
        match &transition.target {
            Target::If { branches, .. } => add(&branches[0].0, &mut found),
            Target::States { destinations, .. } => {
                for one in &destinations[0].values {
                    let Value::Rust(code) = &one.value else {
                        continue;
                    };
                    found.push(text(&code.tokens));
                }
            }
            _ => {}
        }
    }
    found
}

#[test]
fn half_typed_rust_is_passed_on() {
    assert_eq!(pieces("when npc. => A;"), ["npc."]);
    assert_eq!(pieces("when npc. && b => A;"), ["npc.", "b"]);
    assert_eq!(pieces("when a && => A;"), ["a &&"]);
    assert_eq!(pieces("when f(npc., ) || b => A;"), ["f(npc.,)", "b"]);
    assert_eq!(pieces("on E => A { a: npc., b: 1 };"), ["npc.", "1"]);
    assert_eq!(pieces("on E => A { a: |x, y| x. };").len(), 1);
    assert_eq!(pieces("decide if let P { a } = npc. { A };"), ["npc."]);
    assert_eq!(pieces("after npc. if b => A;"), ["b"]);
}

#[test]
fn types_are_known_by_their_meaning() {
    let machine = read(
        "machine M(a: &str, b: &mut [u8], c: &'a (dyn A + B), d: &[u8; 2], e: &str::Chars, f: u8) {
            clock dt: core::time::Duration;
            events = wire::Input<'_, u8>;
            n: u8; wide: u128; list: Vec<u8>;
        }",
    );
    let params = machine.header.params.iter();
    let are_unsized: Vec<bool> = params.map(|param| param.referent_is_unsized).collect();
    assert_eq!(are_unsized, [true, true, true, false, false, false]);
    let body = machine.body;
    let are_scalar: Vec<bool> = body
        .root
        .fields
        .iter()
        .map(|field| field.is_scalar)
        .collect();
    assert_eq!(are_scalar, [true, false, false]);
    assert_eq!(body.clock.unwrap().type_name, "Duration");
    assert_eq!(
        text(&body.events.unwrap().external_path.unwrap()),
        "wire::Input"
    );
}

/// Each form nests or chains, at lengths on both sides of what syn is given.
#[test]
fn no_rust_overflows_the_stack() {
    let forms = [
        ("!", ""),
        ("& ", ""),
        ("&mut ", ""),
        ("a + ", ""),
        ("a = ", ""),
        ("a >>= ", ""),
        ("a.b().", ""),
        ("|a, b| ", ""),
        ("return ", ""),
        (".. ", ""),
        ("a @ ", ""),
        ("if ", " {}"),
        ("let a = ", ""),
        ("Vec<", ">"),
        ("a::<", ">"),
        ("<", " as A>::B"),
        ("Fn() -> ", ""),
        ("dyn A<B = ", ">"),
        ("a::<b, ", ""),
        ("a., ", ""),
        ("1", ""),
        ("(", ")"),
        ("[u8; {", "}]"),
        ("const {", "}"),
        ("{ fn f() ", "}"),
        ("{ impl A { fn f() ", "}}"),
        ("A { a: ", "}"),
    ];
    let places = [
        "machine M(a: &RUST) { clock dt: RUST; events = RUST; state A { f: RUST = RUST; } }",
        "machine M() { state A { when RUST && b => A { a: x as RUST, b: RUST, c }; } }",
        "machine M() { events { E(u8) } state A { on E(RUST) if let RUST = a => A; } }",
        "machine M<T: A<U, RUST>, U>() { #[derive(RUST)] #[doc = RUST] state A { f: T; } }",
    ];
    let compile_all = move || {
        for (open, close) in forms {
            for count in [5, 11, 15, 22, 46, 120, 1000] {
                let rust = format!("{}a{}", open.repeat(count), close.repeat(count));
                // proc-macro2 itself recurses on brackets, and the limit on them is tested elsewhere.
                if count > 120 && close.contains([')', '}']) {
                    continue;
                }
                for place in places {
                    let source = format!("tickstate {}", place.replace("RUST", &rust));
                    let host = crate::Host::default();
                    crate::expand(source.parse().unwrap_or_default(), host);
                }
            }
        }
    };
    // This is a quarter of the stack that rustc gives a macro.
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread.spawn(compile_all).unwrap().join().unwrap();
}
