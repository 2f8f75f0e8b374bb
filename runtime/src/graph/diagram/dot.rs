//! Graphviz's DOT.

use core::fmt::{self, Display, Formatter, Write};

use super::{Arrow, Indent, Label, Node, arrows, extras, forks, has_frame, is_link, printable};
use crate::graph::{Graph, State, StateKind};

/// Displays a [`Graph`] in Graphviz's DOT language. [`Graph::dot`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct Dot<'a>(pub(super) Graph<'a>);

const DEFAULTS: &str = r##"  graph [compound=true, fontname="Arial", fontsize=13, labelloc=t, nodesep=0.4, ranksep=0.35, pad=0.2]
  node [shape=box, style="rounded,filled", color="#44546a", fillcolor="#eaf1fb", fontname="Arial", fontsize=12, margin="0.16,0.08"]
  edge [color="#44546a", arrowsize=0.8, fontname="Arial", fontsize=10]
"##;

impl Display for Dot<'_> {
    #[inline]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "digraph {{\n{DEFAULTS}")?;
        contents(f, self.0.root(), 1)?;
        for one in self.0.transitions().flat_map(arrows) {
            arrow(f, one)?;
        }
        f.write_str("}\n")
    }
}

/// Writes a state's title and all that is in its frame.
#[inline]
fn contents(f: &mut Formatter<'_>, state: State<'_>, depth: usize) -> fmt::Result {
    let indent = Indent(depth);
    write!(f, "{indent}label=<<b>")?;
    Text::write(f, |text| Node::State(state).write_title(text))?;
    let parallel = state.kind() == StateKind::Parallel;
    writeln!(f, "</b>{}>", if parallel { "  (parallel)" } else { "" })?;
    let start = Head(Node::State(state));
    if let Some(initial) = state.initial() {
        writeln!(
            f,
            "{indent}{start} [shape=point, width=0.14, fillcolor=\"#44546a\"]"
        )?;
        write!(f, "{indent}{start} -> {} [", Head(Node::State(initial)))?;
        clip(f, "lhead", Node::State(initial))?;
        f.write_str("weight=4]\n")?;
    } else if depth > 1 {
        writeln!(f, "{indent}{start} [shape=point, width=0, style=invis]")?;
    }
    for child in state.children() {
        if has_frame(child) {
            let (style, fill) = (
                if parallel { "dashed" } else { "solid" },
                ["#ffffff", "#f7f8fa"][depth % 2],
            );
            writeln!(f, "{indent}subgraph cluster_{} {{", child.index())?;
            writeln!(
                f,
                "{indent}  graph [style=\"rounded,filled,{style}\", color=\"#8793a5\", fillcolor=\"{fill}\", labeljust=l, margin=14]"
            )?;
            contents(f, child, depth + 1)?;
            writeln!(f, "{indent}}}")?;
        } else {
            node(f, Node::State(child), depth)?;
        }
        forks(child, state).try_for_each(|fork| node(f, fork, depth))?;
    }
    extras(state).try_for_each(|extra| node(f, extra, depth))?;
    if depth > 1 {
        // Unseen arrows keep the two points at the top and the bottom, so that the labels of the
        // frame's own arrows fall outside it.
        let foot = Foot(Node::State(state));
        writeln!(f, "{indent}{foot} [shape=point, width=0, style=invis]")?;
        for child in state.children().map(Node::State) {
            if parallel {
                writeln!(f, "{indent}{start} -> {} [style=invis]", Head(child))?;
            }
            writeln!(
                f,
                "{indent}{} -> {foot} [style=invis, weight=0]",
                Foot(child)
            )?;
        }
    }
    Ok(())
}

#[inline]
fn node(f: &mut Formatter<'_>, node: Node<'_>, depth: usize) -> fmt::Result {
    write!(f, "{}{node} [", Indent(depth))?;
    f.write_str(match node {
        Node::State(state) if state.kind() == StateKind::Final => "peripheries=2, ",
        Node::State(_) => "",
        Node::Any(_) | Node::Again(_) => "style=\"rounded,dotted\", height=0.3, ",
        Node::History(_) | Node::DeepHistory(_) => {
            "shape=circle, fixedsize=true, width=0.36, fillcolor=\"#fff4d6\", "
        }
        Node::Previous(..) | Node::Pop(..) => "shape=ellipse, height=0.3, margin=0.03, fillcolor=\"#fff4d6\", ",
        Node::Choice(_) => {
            return f.write_str(
                "shape=diamond, style=filled, fillcolor=\"#fff4d6\", width=0.3, height=0.3, label=\"\"]\n",
            );
        }
    })?;
    let weight = if let Node::State(_) = node { 'b' } else { 'i' };
    write!(f, "label=<<{weight}>")?;
    Text::write(f, |text| node.write_title(text))?;
    write!(f, "</{weight}>")?;
    node.details(|line| {
        f.write_str("<br/><font point-size=\"10\">")?;
        Text::write(f, |text| write!(text, "{line}"))?;
        f.write_str("</font>")
    })?;
    f.write_str(">]\n")
}

#[inline]
fn arrow(f: &mut Formatter<'_>, arrow: Arrow<'_>) -> fmt::Result {
    write!(f, "  {} -> {} [", Foot(arrow.from), Head(arrow.to))?;
    clip(f, "ltail", arrow.from)?;
    clip(f, "lhead", arrow.to)?;
    let Some(label) = arrow.label else {
        return f.write_str("style=dotted, arrowhead=open]\n");
    };
    if matches!(label, Label::Trigger(transition) if is_link(transition)) {
        f.write_str("style=dashed, color=\"#2a7d6b\", fontcolor=\"#2a7d6b\", ")?;
    }
    // The table keeps the text clear of the arrow.
    f.write_str("label=<<table border=\"0\"><tr><td>")?;
    Text::write(f, |text| write!(text, "{label}"))?;
    f.write_str("</td></tr></table>>]\n")
}

/// Ends an arrow at the border of `node`, if that is a frame.
#[inline]
fn clip(f: &mut Formatter<'_>, end: &str, node: Node<'_>) -> fmt::Result {
    match node {
        Node::State(state) if has_frame(state) => write!(f, "{end}=cluster_{}, ", state.index()),
        _ => Ok(()),
    }
}

/// The id that an arrow into a node names. For a frame, that is a point at its top.
struct Head<'a>(Node<'a>);

/// The id that an arrow out of a node names. For a frame, that is a point at its bottom.
struct Foot<'a>(Node<'a>);

impl Display for Head<'_> {
    #[inline]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_end(f, self.0, "start")
    }
}

impl Display for Foot<'_> {
    #[inline]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_end(f, self.0, "end")
    }
}

#[inline]
fn write_end(f: &mut Formatter<'_>, node: Node<'_>, point: &str) -> fmt::Result {
    match node {
        Node::State(state) if has_frame(state) => write!(f, "{point}_{}", state.index()),
        _ => node.fmt(f),
    }
}

/// Writes text into an HTML-like label so that it stays text, in lines of a readable length.
struct Text<'a, 'b> {
    out: &'a mut Formatter<'b>,
    column: usize,
}

impl Text<'_, '_> {
    /// A line ends at its first space past this column.
    const WRAP: usize = 36;
    /// Or here, space or not: Graphviz refuses a very long word.
    const CUT: usize = 100;

    #[inline]
    fn write(
        out: &mut Formatter<'_>,
        words: impl FnOnce(&mut dyn Write) -> fmt::Result,
    ) -> fmt::Result {
        let mut text = Text { out, column: 0 };
        words(&mut text)?;
        // An element with no text in it is a syntax error.
        if text.column == 0 {
            out.write_char(' ')
        } else {
            Ok(())
        }
    }
}

impl Write for Text<'_, '_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for c in text.chars().map(printable) {
            let parts = c == '\n' || (c == ' ' && self.column >= Self::WRAP);
            if parts || self.column >= Self::CUT {
                self.column = 0;
                self.out.write_str("<br/>")?;
            }
            match c {
                _ if parts => continue,
                '<' => self.out.write_str("&lt;"),
                '>' => self.out.write_str("&gt;"),
                '&' => self.out.write_str("&amp;"),
                '"' => self.out.write_str("&quot;"),
                // `\N` would be the node's id.
                '\\' => self.out.write_str("\\\\"),
                _ => self.out.write_char(c),
            }?;
            self.column += 1;
        }
        Ok(())
    }
}
