//! Input at each limit compiles, and input past it is refused with the limit in the message.

use crate::{STACK, compile, host, scratch};

/// The errors for `block`, with `file` as its `FILE`, as they are written in the expansion.
fn errors(name: &str, block: &str, file: Option<&str>) -> String {
    let path = scratch(name);
    let run = || {
        let output = compile(block, file.map(|text| (&*path, text)), host(false)).to_string();
        output
            .split("compile_error")
            .skip(1)
            .map(|rest| rest.split("\" }").next().unwrap())
            .collect()
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK)
            .spawn_scoped(scope, run)
            .unwrap()
            .join()
            .unwrap()
    })
}

#[track_caller]
fn assert_refused(errors: &str, limit: &str) {
    assert!(errors.contains(limit), "{errors:.400}");
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn states() {
    let ring = |count: usize| {
        let states: String = (0..count)
            .map(|at| format!("state S{at} {{ on Go => S{}; }}", (at + 1) % count))
            .collect();
        errors(
            "states",
            &format!("machine M() {{ events {{ Go }} {states} }}"),
            None,
        )
    };
    assert_eq!(ring(4096), "");
    assert_refused(&ring(4097), "4096");
}

#[test]
fn regions_that_all_take_one_event() {
    let regions: String = (0..4096)
        .map(|at| format!("state R{at} {{ on Go => stay; tick {{}} }}"))
        .collect();
    let block = format!("parallel machine M() {{ events {{ Go }} {regions} }}");
    assert_eq!(errors("regions", &block, None), "");
}

#[test]
fn levels() {
    let tower = |depth| {
        errors(
            "levels",
            &format!(
                "machine M() {{ {} }}",
                nest("parallel state S { after 1 => S;", "", "}", depth)
            ),
            None,
        )
    };
    assert_eq!(tower(32), "");
    for depth in [33, 126, 1000] {
        assert_refused(&tower(depth), "32 levels");
    }
}

#[test]
fn nesting_in_a_block() {
    let with = |item: String| {
        errors(
            "block",
            &format!("machine M(a: bool) {{ state A {{ {item}; }} }}"),
            None,
        )
    };
    let shapes: [fn(usize) -> String; 4] = [
        |depth| format!("when {} => A", nest("a && !(", "a", ")", depth)),
        |depth| format!("when a => {}", nest("if a {", "A", "} else { A }", depth)),
        |depth| format!("when a => {}", nest("match a { _ => ", "A", "}", depth)),
        |depth| format!("when a => {}", nest("previous else ", "A", "", depth)),
    ];
    for shape in shapes {
        assert_eq!(with(shape(124)), "");
        assert_refused(&with(shape(1000)), "128 levels");
    }
}

#[test]
fn long_flat_input_needs_no_stack() {
    let with = |item: String| {
        errors(
            "flat",
            &format!("machine M(a: bool) {{ state A {{ {item}; }} }}"),
            None,
        )
    };
    assert_eq!(with(format!("when {} a => A", "!".repeat(10_000))), "");
    assert_eq!(with(format!("when {} a => A", "a && ".repeat(4000))), "");
    assert_eq!(
        with(format!(
            "when a => {} {{ A }}",
            "if a { A } else ".repeat(2000)
        )),
        ""
    );
    assert_refused(
        &with(format!("when {} a => A", "let b = a && ".repeat(10_000))),
        "128",
    );
}

#[test]
fn nesting_and_size_of_a_file() {
    let with = |text: String| {
        errors(
            "file",
            "machine M(x: bool) { include FILE; condition a = x; }",
            Some(&text),
        )
    };
    let guarded = |condition: String| {
        with(format!(
            r#"{{"states": {{"A": {{"transitions": [{{"target": "A", "conditions": [{condition}]}}]}}}}}}"#
        ))
    };
    assert_eq!(
        guarded(nest(r#"{"type":"not","condition":"#, r#""[a]""#, "}", 120)),
        ""
    );
    assert_refused(
        &guarded(nest(
            r#"{"type":"not","condition":"#,
            r#""[a]""#,
            "}",
            100_000,
        )),
        "128",
    );
    assert_eq!(
        guarded(format!(r#""{}""#, nest("[a] AND (", "[a]", ")", 120))),
        ""
    );
    assert_refused(
        &guarded(format!(r#""{}""#, nest("NOT (", "[a]", ")", 100_000))),
        "128",
    );
    assert_refused(&with(" ".repeat((16 << 20) + 1)), "16 MiB");
}

#[test]
fn tests_in_one_guard() {
    let guard = |count: usize| {
        let tests = vec!["n > 1"; count].join(" && ");
        let block = format!("machine M(n: u8) {{ state A {{ when {tests} => A; }} }}");
        errors("guard", &block, None)
    };
    assert_eq!(guard(1000), "");
    assert_refused(&guard(20_000), "4096");
}
