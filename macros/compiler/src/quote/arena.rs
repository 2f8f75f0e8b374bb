//! Where output is kept while it is written.

use std::cell::RefCell;
use std::rc::Rc;

use proc_macro2::{Span, TokenStream, TokenTree};

use super::template::{self, Op, Repeat};
use super::writer;

/// A piece of output. It means something only inside the call of [`build`] that made it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tokens(usize);

/// What fills the holes of a template so far.
pub enum Holes<'a> {
    /// Nothing.
    None,
    /// One more.
    After(&'a Self, Tokens),
}

pub(super) enum Node {
    Tree(TokenTree),
    Trees(Vec<TokenTree>),
    Pair(Tokens, Tokens),
    List(Vec<Tokens>),
    /// A template, the place of its first hole in [`Arena::holes`], and its span.
    Filled(Rc<Vec<Op>>, usize, Option<Span>),
    Located(Tokens, Span),
}

pub(super) struct Arena {
    /// `Tokens(n)` is node `n - 1`, and `Tokens(0)` is empty. Only a list can be an empty node.
    nodes: Vec<Node>,
    holes: Vec<Tokens>,
    /// The templates that have been read, by the address and length of their text.
    templates: Vec<(usize, usize, Rc<Vec<Op>>)>,
}

impl Arena {
    const EMPTY: Self = Self {
        nodes: Vec::new(),
        holes: Vec::new(),
        templates: Vec::new(),
    };
}

thread_local! {
    static ARENA: RefCell<Arena> = const { RefCell::new(Arena::EMPTY) };
}

/// Puts the arena of the surrounding call back. rustc's tokens must not outlive one expansion.
struct Outer(Arena);

impl Drop for Outer {
    fn drop(&mut self) {
        ARENA.with_borrow_mut(|arena| std::mem::swap(arena, &mut self.0));
    }
}

/// The tokens that `write` puts together.
pub fn build(write: impl FnOnce() -> Tokens) -> TokenStream {
    let _outer = Outer(ARENA.replace(Arena::EMPTY));
    write().stream()
}

fn add(node: Node) -> Tokens {
    ARENA.with(|arena| {
        let nodes = &mut arena.borrow_mut().nodes;
        nodes.push(node);
        Tokens(nodes.len())
    })
}

impl Tokens {
    /// Nothing.
    pub const fn new() -> Self {
        Self(0)
    }

    pub(super) fn tree(tree: TokenTree) -> Self {
        add(Node::Tree(tree))
    }

    pub(super) fn trees(trees: Vec<TokenTree>) -> Self {
        if trees.is_empty() {
            Self(0)
        } else {
            add(Node::Trees(trees))
        }
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        add(Node::List(items))
    }

    /// Whether there are no tokens.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Appends each of `pieces`.
    pub fn extend(&mut self, pieces: impl IntoIterator<Item = Self>) {
        for piece in pieces {
            if self.0 == 0 {
                *self = piece;
            } else if piece.0 != 0 {
                *self = add(Node::Pair(*self, piece));
            }
        }
    }

    /// `pieces`, one after another.
    pub fn join(pieces: &[Self]) -> Self {
        pieces.iter().copied().collect()
    }

    /// The same tokens, meaning the same, shown at `span`.
    pub fn located_at(self, span: Span) -> Self {
        if self.0 == 0 {
            self
        } else {
            add(Node::Located(self, span))
        }
    }

    /// The tokens themselves.
    pub fn stream(self) -> TokenStream {
        ARENA.with_borrow(|arena| writer::write(arena, self))
    }
}

impl IntoIterator for Tokens {
    type Item = Self;
    type IntoIter = std::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::once(self)
    }
}

impl FromIterator<Tokens> for Tokens {
    fn from_iter<I: IntoIterator<Item = Tokens>>(items: I) -> Self {
        let mut all = Self::new();
        all.extend(items);
        all
    }
}

impl Holes<'_> {
    /// The template `text` with these in its holes.
    pub fn fill(&self, text: &'static str, span: Option<Span>) -> Tokens {
        ARENA.with(|arena| {
            let arena = &mut *arena.borrow_mut();
            let (ops, first) = (arena.template(text), arena.holes.len());
            self.store(&mut arena.holes);
            if !arena.writes(
                &ops,
                Place {
                    first,
                    turn: None,
                    span,
                },
            ) {
                return Tokens(0);
            }
            arena.nodes.push(Node::Filled(ops, first, span));
            Tokens(arena.nodes.len())
        })
    }

    fn store(&self, holes: &mut Vec<Tokens>) {
        if let Self::After(before, last) = *self {
            before.store(holes);
            holes.push(last);
        }
    }
}

/// Where in a filled template an [`Op`] runs.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub first: usize,
    /// In a repetition, which item of its lists is wanted.
    pub turn: Option<usize>,
    pub span: Option<Span>,
}

impl Arena {
    fn template(&mut self, text: &'static str) -> Rc<Vec<Op>> {
        let (known, address, length) = (&*self.templates, text.as_ptr() as usize, text.len());
        let (mut low, mut high) = (0, known.len());
        while low < high {
            let middle = (low + high) >> 1;
            let entry = &known[middle];
            if entry.0 == address && entry.1 == length {
                return Rc::clone(&entry.2);
            } else if entry.0 < address || (entry.0 == address && entry.1 < length) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        let ops = Rc::new(template::read(text));
        self.templates
            .insert(low, (address, length, Rc::clone(&ops)));
        ops
    }

    pub(super) fn node(&self, tokens: Tokens) -> Option<&Node> {
        if tokens.0 == 0 {
            None
        } else {
            Some(&self.nodes.as_slice()[tokens.0 - 1])
        }
    }

    pub(super) fn hole(&self, hole: usize, place: Place) -> Tokens {
        let tokens = self.holes.as_slice()[place.first + hole];
        if let Some(turn) = place.turn
            && let Some(Node::List(items)) = self.node(tokens)
        {
            return items[turn];
        }
        tokens
    }

    /// The length of the shortest list in a repetition.
    pub(super) fn turns(&self, repeat: &Repeat, place: Place) -> usize {
        let mut turns = None;
        for hole in repeat.holes.clone() {
            if let Some(Node::List(items)) = self.node(self.holes[place.first + hole]) {
                turns = Some(items.len().min(turns.unwrap_or(usize::MAX)));
            }
        }
        turns.expect("a repetition has a list")
    }

    /// Whether `ops` come to any token.
    fn writes(&self, mut ops: &[Op], place: Place) -> bool {
        while let [op, rest @ ..] = ops {
            let writes = match op {
                Op::Hole(hole) => self.hole(*hole, place).0 != 0,
                Op::Repeat(repeat) => (0..self.turns(repeat, place)).any(|turn| {
                    let place = Place {
                        turn: Some(turn),
                        ..place
                    };
                    self.writes(&repeat.body, place) || (turn > 0 && !repeat.separator.is_empty())
                }),
                _ => true,
            };
            if writes {
                return true;
            }
            ops = rest;
        }
        false
    }
}
