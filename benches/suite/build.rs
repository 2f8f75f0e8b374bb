//! Writes the machines that are too large to keep as source: the swarms and the arbiter's graphs.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs, io};

/// `Ours` and `ByHand`, with `groups` parents of `leaves` leaves each, or only leaves if `groups`
/// is 0. A leaf acts on most ticks and leaves on about one in 64. `Next` steps through the leaves.
fn swarm(groups: usize, leaves: usize) -> String {
    let count = groups.max(1) * leaves;
    let (mut ours, mut arms, mut names) = (String::new(), String::new(), String::new());
    for group in 0..groups.max(1) {
        let (mut parent_check, mut parent_action) = (String::new(), String::new());
        if groups > 0 {
            let (test, target) = (
                format!("work.0 >> 24 == {group}"),
                (group + 1) % groups * leaves,
            );
            parent_action = format!("work.act({});", count + group);
            parent_check = format!("if {test} {{ *self = Self::S{target}; }} else");
            let _ = writeln!(
                ours,
                "state G{group} {{ when {test} => S{target}; tick {{ {parent_action} }}"
            );
        }
        for leaf in group * leaves..(group + 1) * leaves {
            let test = format!("work.0 & 63 == {}", leaf % 64);
            let (target, next) = (group * leaves + (leaf + 5) % leaves, (leaf + 1) % count);
            let action = format!("work.act({});", leaf + 1);
            let _ = writeln!(
                ours,
                "state S{leaf} {{ when {test} => S{target}; tick {{ {action} }} on Next => S{next}; }}"
            );
            let _ = writeln!(
                arms,
                "Self::S{leaf} => {parent_check} if {test} \
                 {{ *self = Self::S{target}; {parent_action} }} else {{ {parent_action} {action} }}"
            );
            let _ = write!(names, "S{leaf}, ");
        }
        ours += if groups > 0 { "}\n" } else { "" };
    }
    format!(
        "tickstate::state_machine! {{ #[derive(Clone)] pub machine Ours(#[each] work: &mut Work) {{\n\
         events {{ Next }}\n{ours} }} }}\n\
         #[derive(Clone, Copy)] pub enum ByHand {{ {names} }}\n\
         pub const LEAVES: [ByHand; {count}] = {{ use ByHand::*; [{names}] }};\n\
         impl ByHand {{ #[inline(always)] pub fn tick(&mut self, work: &mut Work) {{\n\
         match self {{\n{arms} }} }} }}\n"
    )
}

/// `Unit`, a ring of `states` states with shortcuts and ten goals, and the same graph as `LINKS`
/// and `GOALS`.
fn arbiter(states: usize) -> String {
    let goals: Vec<usize> = (0..10).map(|goal| goal * states / 10).collect();
    let (mut body, mut requests, mut names) = (String::new(), String::new(), String::new());
    let mut links = Vec::new();
    for state in 0..states {
        let own =
            [(1, 1), (states - 1, 1), (7, 9)].map(|(step, cost)| ((state + step) % states, cost));
        let _ = write!(body, "state S{state} {{ ");
        for (target, cost) in own {
            let _ = write!(body, "link S{target} cost {cost}; ");
        }
        if goals.contains(&state) {
            let _ = write!(body, "tags [Goal{state}]; ");
            let _ = write!(requests, "state Goal{state} {{}} ");
            let _ = write!(names, "UnitRequest::Goal{state}, ");
        }
        body += "}\n";
        links.push(own);
    }
    format!(
        "tickstate::state_machine! {{ pub machine Unit(work: &mut Work) {{\n\
         requests {{ {requests} }}\non_enter(state) {{ work.visit(state as usize - 1); }}\n{body} }} }}\n\
         pub const REQUESTS: [UnitRequest; 10] = [{names}];\n\
         pub static GOALS: [usize; 10] = {goals:?};\n\
         pub static LINKS: [Links; {states}] = {links:?};\n"
    )
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(folder.join("swarm_16.rs"), swarm(0, 16))?;
    fs::write(folder.join("swarm_200.rs"), swarm(20, 9))?;
    fs::write(folder.join("arbiter_20.rs"), arbiter(20))?;
    fs::write(folder.join("arbiter_200.rs"), arbiter(200))
}
