use super::*;

fn lex(source: &str) -> TokenStream {
    source.parse().unwrap()
}

#[test]
fn text_is_spaced_as_typed() {
    for source in [
        "npc.hp == 0",
        "!world.is_alive(*enemy) && a[1] <= -2",
        "let Some(x) = Foo::bar(&mut y, 1..3)",
        "matches!(a, B { c: 1 }) || a != b * 2",
    ] {
        assert_eq!(text(&lex(source)), source);
    }
}

#[test]
fn a_pattern_may_bind_any_name_that_is_not_written_as_a_variant() {
    let names = bindings(&lex(
        "a::B { c: Some(mut d), e, f: g @ 1..=u8::MAX, h: NONE, .. }",
    ));
    assert_eq!(
        names.iter().map(Ident::to_string).collect::<Vec<_>>(),
        ["d", "e", "g", "NONE"]
    );
}

#[test]
fn format_strings_mention_what_they_capture() {
    let mentions = Mentions::of(&lex(r#"println!("{who:>width$}", x.y, 0..z)"#));
    assert!(
        ["who", "width", "x", "z"]
            .iter()
            .all(|name| mentions.has(name))
    );
    assert!(!mentions.has("y"));
}

#[test]
fn string_literals_are_unescaped() {
    let value = |source| string_value(&list(lex(source))[0]);
    assert_eq!(value(r#""a\\b\u{e9}\x41\"""#).unwrap(), "a\\béA\"");
    assert_eq!(value(r##"r#"a\b"#"##).unwrap(), "a\\b");
    assert_eq!(value("12"), None);
}
