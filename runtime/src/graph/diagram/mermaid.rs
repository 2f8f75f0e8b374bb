//! Mermaid's `stateDiagram-v2`.

use core::fmt::{self, Display, Formatter, Write};

use super::{Indent, Label, Node, arrows, extras, forks, has_frame, is_plain_word, printable};
use crate::graph::{Graph, State, StateKind};

/// Displays a [`Graph`] as a Mermaid state diagram. [`Graph::mermaid`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct Mermaid<'a>(pub(super) Graph<'a>);

impl Display for Mermaid<'_> {
    #[inline]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let root = self.0.root();
        f.write_str("stateDiagram-v2\n")?;
        // Only a frame can be divided into regions.
        if root.kind() == StateKind::Parallel {
            node(f, Node::State(root), 1)?;
        } else {
            contents(f, root, 1)?;
        }
        // Mermaid moves a state into any frame that mentions it, so arrows stand outside them all.
        for arrow in self.0.transitions().flat_map(arrows) {
            write!(f, "  {} --> {}", arrow.from, arrow.to)?;
            match arrow.label {
                Some(Label::Branch(edge)) if edge.branch().is_none() => {}
                Some(label) => {
                    f.write_str(" : ")?;
                    Text::line(f, label)?;
                }
                None => {}
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

#[inline]
fn contents(f: &mut Formatter<'_>, state: State<'_>, depth: usize) -> fmt::Result {
    let indent = Indent(depth);
    let divided = state.kind() == StateKind::Parallel;
    for (at, child) in state.children().enumerate() {
        if divided && at > 0 {
            writeln!(f, "{indent}--")?;
        }
        node(f, Node::State(child), depth)?;
        forks(child, state).try_for_each(|fork| node(f, fork, depth))?;
        if state.initial() == Some(child) {
            writeln!(f, "{indent}[*] --> {}", Node::State(child))?;
        }
        if child.kind() == StateKind::Final {
            writeln!(f, "{indent}{} --> [*]", Node::State(child))?;
        }
    }
    for (at, extra) in extras(state).enumerate() {
        if divided && at == 0 {
            writeln!(f, "{indent}--")?;
        }
        node(f, extra, depth)?;
    }
    Ok(())
}

#[inline]
fn node(f: &mut Formatter<'_>, node: Node<'_>, depth: usize) -> fmt::Result {
    let indent = Indent(depth);
    if let Node::Choice(_) = node {
        return writeln!(f, "{indent}state {node} <<choice>>");
    }
    match node {
        Node::State(state)
            if has_frame(state)
                && is_plain_word(state.name())
                && state.name() == state.short_name()
                && state.uses().is_none() =>
        {
            write!(f, "{indent}state {node}")?;
        }
        _ => {
            write!(f, "{indent}state \"")?;
            let mut text = Text::new(f);
            node.write_title(&mut text)?;
            // An empty title is a syntax error.
            if text.is_empty() {
                f.write_str("#160;")?;
            }
            write!(f, "\" as {node}")?;
        }
    }
    if let Node::State(state) = node
        && has_frame(state)
    {
        f.write_str(" {\n")?;
        contents(f, state, depth + 1)?;
        return writeln!(f, "{indent}}}");
    }
    f.write_char('\n')?;
    node.details(|line| {
        write!(f, "{indent}{node} : ")?;
        Text::line(f, line)?;
        f.write_char('\n')
    })
}

/// Writes text so that it stays text. A label passes through Mermaid's grammar, Markdown, KaTeX
/// and HTML, so all but a few harmless characters become entity codes.
struct Text<'a, 'b> {
    out: &'a mut Formatter<'b>,
    /// The last characters, in lower case, with `?` for those outside ASCII.
    recent: [u8; 9],
}

impl<'a, 'b> Text<'a, 'b> {
    #[inline]
    fn new(out: &'a mut Formatter<'b>) -> Self {
        Self {
            out,
            recent: [0; 9],
        }
    }

    /// Writes text that ends a line. `direction` would take the first word of the next for its own.
    #[inline]
    fn line(out: &'a mut Formatter<'b>, line: impl Display) -> fmt::Result {
        let mut text = Self::new(out);
        write!(text, "{line}")?;
        if text.recent.ends_with(b"direction") {
            text.out.write_str("#8203;")?;
        }
        Ok(())
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.recent == [0; 9]
    }

    #[inline]
    fn is_harmless(&self, c: char, next: Option<char>) -> bool {
        let last = self.recent[8];
        match c {
            // Markdown would see a list.
            '0'..='9' | '-' | '+' | '=' | ' ' if self.is_empty() || last == b'\n' => false,
            // `direction LR` is a command wherever it stands.
            ' ' => !self.recent.ends_with(b"direction") && last != b' ',
            // Markdown would see an address.
            '.' => !self.recent.ends_with(b"www"),
            // Emphasis cannot start or end inside a word.
            '_' => last.is_ascii_alphanumeric() && next.is_some_and(char::is_alphanumeric),
            ',' | '(' | ')' | '=' | '!' | '?' | '+' | '-' | '/' | '\'' | '|' => true,
            _ => c.is_alphanumeric(),
        }
    }
}

impl Write for Text<'_, '_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut chars = text.chars().map(printable).peekable();
        while let Some(c) = chars.next() {
            match c {
                '<' => self.out.write_str("#lt;"),
                '>' => self.out.write_str("#gt;"),
                '&' => self.out.write_str("#amp;"),
                '"' => self.out.write_str("#quot;"),
                '\n' => self.out.write_str("<br/>"),
                _ if self.is_harmless(c, chars.peek().copied()) => self.out.write_char(c),
                _ => write!(self.out, "#{};", u32::from(c)),
            }?;
            self.recent.rotate_left(1);
            self.recent[8] = if c.is_ascii() {
                (c as u8).to_ascii_lowercase()
            } else {
                b'?'
            };
        }
        Ok(())
    }
}
