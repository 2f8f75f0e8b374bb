//! A machine's description of itself: `Name::GRAPH`.

// A graph is two literals, which cost rustc next to nothing however large the machine is.
// `words` is little-endian `u32`s, and `text` is every string end to end:
//
//   header       the numbers of states, transitions, edges and requests
//   states       name, label, description, busy, first tag, tags, parent, end, kind, initial,
//                first transition, transitions, used machine
//   transitions  source, trigger, trigger text, guard, effects, first edge, edges, cooldown
//   edges        kind, target, branch
//   requests     name, kind, priority
//   strings      where each starts in `text`, and where the last one ends
//
// A string is an index into that last table. String 0 is empty, and string 1 is the machine's
// name. The compiler's `describe` module writes this layout.

mod diagram;
mod state;
mod transition;

use core::fmt;

pub use diagram::{Dot, Mermaid};
pub use state::{Request, RequestKind, State, StateKind};
pub use transition::{Edge, EdgeKind, Transition, Trigger};

const HEADER: usize = 4;
/// Words in a record of each table.
const WIDTHS: [usize; 4] = [13, 8, 3, 3];

#[derive(Clone, Copy)]
enum Table {
    States,
    Transitions,
    Edges,
    Requests,
    Strings,
}

/// The states, transitions, tags, links and requests of a machine.
#[derive(Clone, Copy)]
pub struct Graph<'a> {
    words: &'a [u8],
    text: &'a str,
    /// What tests can cover, as the compiler's `describe::places` writes it. It does not tell graphs apart.
    #[cfg(feature = "verify")]
    pub(crate) places: &'a str,
    /// In a chart, the compiled state that each state is, if any. Empty in any other graph.
    #[cfg(feature = "reload")]
    pub(crate) known: &'a [Option<usize>],
}

impl PartialEq for Graph<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.words, self.text) == (other.words, other.text)
    }
}

impl Eq for Graph<'_> {}

impl core::hash::Hash for Graph<'_> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        (self.words, self.text).hash(state);
    }
}

impl<'a> Graph<'a> {
    pub(crate) const fn new(words: &'a [u8], text: &'a str) -> Self {
        Self {
            words,
            text,
            #[cfg(feature = "verify")]
            places: "",
            #[cfg(feature = "reload")]
            known: &[],
        }
    }

    /// The machine's name.
    #[must_use]
    pub fn name(self) -> &'a str {
        self.string(1)
    }

    /// The root state.
    #[must_use]
    pub fn root(self) -> State<'a> {
        State(self.record(0))
    }

    /// Every state in written order, parents first, from the root on.
    pub fn states(self) -> impl ExactSizeIterator<Item = State<'a>> + DoubleEndedIterator + Clone {
        (0..self.len(Table::States)).map(move |index| State(self.record(index)))
    }

    /// The state with this index, which is `NameState::X as usize`.
    #[inline]
    #[must_use]
    pub fn state(self, index: usize) -> Option<State<'a>> {
        (index < self.len(Table::States)).then(|| State(self.record(index)))
    }

    /// Every transition and link, state by state, in written order.
    pub fn transitions(self) -> impl ExactSizeIterator<Item = Transition<'a>> + Clone {
        (0..self.len(Table::Transitions)).map(move |index| Transition(self.record(index)))
    }

    /// The transition or link with this index.
    #[inline]
    #[must_use]
    pub fn transition(self, index: usize) -> Option<Transition<'a>> {
        (index < self.len(Table::Transitions)).then(|| Transition(self.record(index)))
    }

    /// Every request, in written order.
    pub fn requests(self) -> impl ExactSizeIterator<Item = Request<'a>> + Clone {
        (0..self.len(Table::Requests)).map(move |index| Request(self.record(index)))
    }

    #[inline]
    fn record(self, index: usize) -> Record<'a> {
        Record { graph: self, index }
    }

    #[inline]
    fn word(self, at: usize) -> usize {
        let bytes = &self.words[4 * at..4 * at + 4];
        u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize
    }

    #[inline]
    fn len(self, table: Table) -> usize {
        self.word(table as usize)
    }

    fn start(self, table: Table) -> usize {
        HEADER
            + (0..table as usize)
                .map(|before| self.word(before) * WIDTHS[before])
                .sum::<usize>()
    }

    fn string(self, index: usize) -> &'a str {
        let at = self.start(Table::Strings) + index;
        &self.text[self.word(at)..self.word(at + 1)]
    }
}

impl fmt::Debug for Graph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.name())?;
        f.debug_set()
            .entries(self.states())
            .entries(self.transitions())
            .finish()
    }
}

/// One row of a table.
#[derive(Clone, Copy)]
struct Record<'a> {
    graph: Graph<'a>,
    index: usize,
}

impl<'a> Record<'a> {
    fn number(self, table: Table, column: usize) -> usize {
        self.graph
            .word(self.graph.start(table) + self.index * WIDTHS[table as usize] + column)
    }

    fn string(self, table: Table, column: usize) -> &'a str {
        self.graph.string(self.number(table, column))
    }

    fn optional(self, table: Table, column: usize) -> Option<&'a str> {
        Some(self.string(table, column)).filter(|text| !text.is_empty())
    }

    /// The range whose start and length are in two columns side by side.
    fn range(self, table: Table, column: usize) -> core::ops::Range<usize> {
        let first = self.number(table, column);
        first..first + self.number(table, column + 1)
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
            && (core::ptr::eq(self.graph.words, other.graph.words) || self.graph == other.graph)
    }
}

impl Eq for Record<'_> {}
