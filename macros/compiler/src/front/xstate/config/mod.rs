//! An XState config with one spelling for each thing, and its names still as text.

mod action;
mod formula;
mod guard;
mod invoke;
mod keys;
mod lookup;
mod state;
mod transition;

use std::collections::HashMap;

use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Member, Node};
use crate::source::Loc;

pub use guard::is_inline_code;

/// A string and where it is.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    pub loc: Loc,
}

impl Text {
    pub fn new(text: impl Into<String>, loc: &Loc) -> Self {
        Self {
            text: text.into(),
            loc: loc.clone(),
        }
    }

    fn key(member: &Member) -> Self {
        Self::new(&member.key, &member.loc)
    }
}

/// A whole config.
#[derive(Default)]
pub struct Chart<'a> {
    /// Every state, the root first and each before its descendants.
    pub states: Vec<State<'a>>,
    /// The state that each `#id` names.
    ids: HashMap<String, usize>,
    /// The child that each state has under each key.
    keys: HashMap<(usize, String), usize>,
}

/// XState's `type`, where a state with no children is never `Parallel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Parallel,
    Final,
    History { deep: bool },
}

/// One state node. Other nodes are indices of [`Chart::states`].
pub struct State<'a> {
    pub key: Text,
    pub id: String,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub kind: Kind,
    pub description: Option<String>,
    pub tags: Vec<Text>,
    /// The transition to the initial child or, for a history node, to its default.
    pub default: Option<Transition<'a>>,
    pub entry: Vec<Action<'a>>,
    pub exit: Vec<Action<'a>>,
    pub invokes: Vec<Invoke<'a>>,
    pub on: Vec<Handler<'a>>,
    pub after: Vec<Handler<'a>>,
    pub on_done: Vec<Transition<'a>>,
    pub always: Vec<Transition<'a>>,
}

impl<'a> State<'a> {
    pub fn is_history(&self) -> bool {
        matches!(self.kind, Kind::History { .. })
    }

    /// Every transition that something triggers.
    pub fn transitions(&self) -> impl Iterator<Item = &Transition<'a>> {
        let invoked = self.invokes.iter().flat_map(|invoke| &invoke.events);
        (self.on.iter().chain(&self.after))
            .flat_map(|handler| &handler.candidates)
            .chain(invoked.flat_map(|(_, candidates)| candidates))
            .chain(&self.on_done)
            .chain(&self.always)
    }

    /// Every action, wherever it runs.
    pub fn actions(&self) -> impl Iterator<Item = &Action<'a>> {
        (self.transitions().chain(&self.default))
            .flat_map(|transition| &transition.actions)
            .chain(&self.entry)
            .chain(&self.exit)
    }
}

/// An event or a delay, and the transitions that are tried for it in order.
pub struct Handler<'a> {
    pub key: Text,
    pub candidates: Vec<Transition<'a>>,
}

pub struct Transition<'a> {
    pub targets: Vec<Text>,
    pub guard: Option<Guard>,
    pub actions: Vec<Action<'a>>,
    pub reenter: bool,
    pub loc: Loc,
}

/// A name, and the data that the file gives with it.
pub struct Call<'a> {
    pub name: Text,
    pub params: Vec<&'a Member>,
}

pub enum Action<'a> {
    Named(Call<'a>),
    Raise(Call<'a>),
}

pub enum Guard {
    /// A name, and its `params` as text or nothing.
    Named(Text, String),
    /// A `#id`, or a path that starts this many levels above the transition's state. With no
    /// levels it starts at the root.
    In(Text, Option<usize>),
    Not(Box<Guard>),
    All(Vec<Guard>),
    Any(Vec<Guard>),
}

impl Guard {
    /// The guards as one, with no `join` around a single guard.
    fn joined(mut guards: Vec<Self>, join: fn(Vec<Self>) -> Self) -> Self {
        match guards.len() {
            1 => guards.remove(0),
            _ => join(guards),
        }
    }
}

/// An `invoke`, or one of XState 4's `activities`.
pub struct Invoke<'a> {
    /// The id that its events carry.
    pub id: Text,
    /// The `id` or else the `src`, unless an editor made both up.
    pub label: Option<String>,
    pub source: Option<String>,
    pub input: Vec<&'a Member>,
    pub events: Vec<(InvokeEvent, Vec<Transition<'a>>)>,
}

/// What invoked work can tell the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InvokeEvent {
    Done,
    Error,
    Snapshot,
}

/// Reads as much of a config as it can, and reports the rest.
pub fn read<'a>(document: &'a Node, diags: &mut Diagnostics) -> Chart<'a> {
    let mut chart = Chart::default();
    chart.read_state(Text::new("", &document.loc), document, None, diags);
    chart
}

/// The value under a key. As in JavaScript, `null` is as good as none.
fn get<'a>(object: &'a Node, key: &str) -> Option<&'a Node> {
    object
        .get(key)
        .filter(|node| !matches!(node.value, Json::Null))
}

/// The items of a list, or the value itself: XState takes either almost everywhere.
fn items(node: Option<&Node>) -> &[Node] {
    node.map_or(&[], Node::one_or_many)
}

fn text(node: &Node, what: &str, diags: &mut Diagnostics) -> Option<Text> {
    Some(Text::new(node.text(what, diags)?, &node.loc))
}

/// The members in the order that JavaScript lists them: whole numbers first, by value.
fn in_js_order<'a>(node: Option<&'a Node>, what: &str, diags: &mut Diagnostics) -> Vec<&'a Member> {
    let members = node.and_then(|node| node.members(what, diags));
    let mut members: Vec<&Member> = members.into_iter().flatten().collect();
    members.sort_by_key(|member| {
        let index = member.key.parse::<u32>().ok();
        index
            .filter(|index| index.to_string() == member.key)
            .unwrap_or(u32::MAX)
    });
    members
}
