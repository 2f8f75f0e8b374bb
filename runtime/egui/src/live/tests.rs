//! Layouts of random machines.

use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::{describe, front::block, plan::Plan, resolve};
use tickstate_examples::Random;

use super::*;

/// The description of a machine with this body.
fn compile(body: &str) -> (Vec<u8>, String) {
    let tokens = format!("machine M(x: u32) {{ {body} }}").parse().unwrap();
    let mut diagnostics = Diagnostics::default();
    let machine = block::parse(tokens, &mut diagnostics).remove(0);
    let model = resolve::resolve(machine, &mut diagnostics);
    assert_eq!(diagnostics.errors(), 0, "{body}");
    describe::graph(&Plan::new(&model))
}

/// Twelve states, nested at random, with transitions between any two.
fn random_body(seed: u64) -> String {
    let mut random = Random::new(seed);
    let mut below = |limit: u8| random.between(0.0, limit.into()) as usize;
    let (mut body, mut depth) = (String::new(), 0);
    for state in 0..12 {
        let closed = below(3).min(depth);
        depth = depth + 1 - closed;
        body += &format!("{} state S{state} {{", "}".repeat(closed));
        let [a, b] = [below(12), below(12)];
        body += &match below(4) {
            0 => format!("link S{a};"),
            1 => format!("when x > 1 => S{a}; when x == 0 && some_long_condition(x) => S{b};"),
            2 => format!("decide if x > 2 {{ S{a} }} else {{ S{b} }};"),
            _ => format!("after 3 => S{a};"),
        };
    }
    body + &"}".repeat(depth)
}

#[test]
fn nothing_overlaps_and_frames_hold_their_own_states_only() {
    for seed in 0..10 {
        let (words, text) = compile(&random_body(seed));
        let graph = tickstate::__private::graph(&words, &text);
        let chart = Chart::new(graph, &[]);
        for direction in [RankDir::TB, RankDir::LR] {
            let layout = Layout::new(graph, &chart, direction, &|text, _| 7.0 * text.len() as f32);
            let labels = layout.arrows.iter().map(|path| path.label);
            let mut boxes = layout.nodes.clone();
            boxes.extend(labels.filter(Rect::is_positive));
            for (index, rect) in boxes.iter().enumerate() {
                let meets = boxes[..index].iter().any(|other| other.intersects(*rect));
                assert!(!meets, "seed {seed}");
            }
            for (node, &rect) in chart.nodes.iter().zip(&layout.nodes) {
                for &(owner, frame) in &layout.frames {
                    let [owner, state] = [owner, node.state].map(|i| graph.state(i).unwrap());
                    let place = (frame.contains_rect(rect), frame.intersects(rect));
                    let is_inside = owner.contains(state);
                    assert_eq!(place, (is_inside, is_inside), "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn a_large_machine_shows_where_it_is_and_where_it_can_go() {
    let ring = (0..500).map(|i| format!("state S{i} {{ after 1 => S{}; }}", (i + 1) % 500));
    let (words, text) = compile(&ring.collect::<String>());
    let chart = Chart::new(tickstate::__private::graph(&words, &text), &[0, 301]);
    let titles: Vec<_> = chart.nodes.iter().map(|node| &node.title).collect();
    assert_eq!(titles, ["M", "S300", "S301"]);
    assert!(chart.is_partial);
    assert_eq!(chart.arrows.len(), 1);
}
