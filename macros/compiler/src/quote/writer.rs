//! Turns output into tokens.

use proc_macro2::{Group, Span, TokenStream, TokenTree};

use super::arena::{Arena, Node, Place, Tokens};
use super::template::Op;

pub(super) fn write(arena: &Arena, tokens: Tokens) -> TokenStream {
    let mut writer = Writer {
        arena,
        tasks: vec![Task::Node(tokens)],
        output: Vec::new(),
        opens: Vec::new(),
    };
    while let Some(task) = writer.tasks.pop() {
        writer.run(task);
    }
    writer.since(0)
}

enum Task<'a> {
    Node(Tokens),
    Ops(&'a [Op], Place),
    /// Moves the output from this index on to a span.
    Locate(usize, Span),
}

/// What is left to do is a list, since output can nest deeper than the stack.
struct Writer<'a> {
    arena: &'a Arena,
    tasks: Vec<Task<'a>>,
    output: Vec<TokenTree>,
    /// Where in the output each open bracket is.
    opens: Vec<usize>,
}

impl<'a> Writer<'a> {
    fn since(&mut self, start: usize) -> TokenStream {
        self.output.split_off(start).into_iter().collect()
    }

    fn run(&mut self, task: Task<'a>) {
        match task {
            Task::Node(tokens) => self.node(tokens),
            Task::Ops(ops, place) => self.ops(ops, place),
            Task::Locate(start, span) => {
                for tree in &mut self.output[start..] {
                    crate::tokens::locate(tree, span);
                }
            }
        }
    }

    fn node(&mut self, tokens: Tokens) {
        match self.arena.node(tokens) {
            None => {}
            Some(Node::Tree(tree)) => self.output.push(tree.clone()),
            Some(Node::Trees(trees)) => self.output.extend_from_slice(trees),
            Some(&Node::Pair(first, second)) => {
                self.tasks.push(Task::Node(second));
                self.tasks.push(Task::Node(first));
            }
            Some(Node::List(items)) => {
                for &item in items.iter().rev() {
                    self.tasks.push(Task::Node(item));
                }
            }
            Some(&Node::Filled(ref ops, first, span)) => {
                self.tasks.push(Task::Ops(
                    ops,
                    Place {
                        first,
                        turn: None,
                        span,
                    },
                ));
            }
            Some(&Node::Located(inner, span)) => {
                self.tasks.push(Task::Locate(self.output.len(), span));
                self.tasks.push(Task::Node(inner));
            }
        }
    }

    fn ops(&mut self, mut ops: &'a [Op], place: Place) {
        while let [op, rest @ ..] = ops {
            ops = rest;
            let mut tree = match op {
                Op::Tree(tree) => tree.clone(),
                Op::Open => {
                    self.opens.push(self.output.len());
                    continue;
                }
                Op::Close(delimiter) => {
                    let start = self.opens.pop().unwrap_or_default();
                    TokenTree::Group(Group::new(*delimiter, self.since(start)))
                }
                Op::Hole(hole) => {
                    let tokens = self.arena.hole(*hole, place);
                    if tokens.is_empty() {
                        continue;
                    }
                    self.tasks.push(Task::Ops(rest, place));
                    return self.node(tokens);
                }
                Op::Repeat(repeat) => {
                    self.tasks.push(Task::Ops(rest, place));
                    for turn in (0..self.arena.turns(repeat, place)).rev() {
                        let place = Place {
                            turn: Some(turn),
                            ..place
                        };
                        self.tasks.push(Task::Ops(&repeat.body, place));
                        if turn > 0 {
                            self.tasks.push(Task::Ops(&repeat.separator, place));
                        }
                    }
                    return;
                }
            };
            if let Some(span) = place.span {
                tree.set_span(span);
            }
            self.output.push(tree);
        }
    }
}
