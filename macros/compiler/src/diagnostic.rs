//! Errors and warnings, gathered so that one build reports them all.

use std::fmt::Write as _;
use std::ops::Range;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::names::{Name, ours_at};
use crate::source::{Loc, SourceFile};

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// What is wrong, where, and what to write instead.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// Error or warning.
    pub level: Level,
    /// What is wrong.
    pub message: String,
    pub loc: Loc,
    /// Lines that show how it comes about.
    pub detail: Option<String>,
    /// The fix, where one is known.
    pub help: Option<String>,
    /// The other end of a conflict.
    pub related: Vec<(Loc, String)>,
    /// With any names here, this warning stands for an error that holds if none is a constant.
    pub unless_constant: Vec<Ident>,
    /// The use of a machine or a file that has brought this about, by its number. It is 0 if none is known.
    pub caused_by: usize,
}

impl Diagnostic {
    /// Adds the fix.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Adds the other end of a conflict.
    pub fn related(&mut self, loc: &Loc, note: impl Into<String>) -> &mut Self {
        self.related.push((loc.clone(), note.into()));
        self
    }

    /// Offers the nearest of `known` as the fix, or else `otherwise`.
    pub fn suggest<'a>(
        &mut self,
        written: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: impl Into<String>,
    ) -> &mut Self {
        match nearest(written, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self.help(otherwise),
        }
    }

    /// The message and its fix, with `file:line:column` and the line for each place in a file.
    /// Places in the block are left to whoever can show them.
    pub fn render(&self) -> String {
        self.render_with(|_| None)
    }

    /// The same, with each note about a token whose place `locate` gives.
    pub fn render_with(&self, locate: fn(Span) -> Option<String>) -> String {
        let mut text = self.message.clone();
        if let Loc::File(file, range) = &self.loc {
            text.push_str(&excerpt(file, range));
        }
        text.extend(self.detail.iter().map(|it| format!("\n{it}")));
        for (loc, note) in &self.related {
            let place = match loc {
                Loc::File(file, range) => Some(excerpt(file, range)),
                Loc::Span(span) => locate(*span).map(|place| format!(": {place}")),
            };
            text.extend(place.map(|place| format!("\nnote: {note}{place}")));
        }
        if let Some(help) = &self.help {
            let _ = write!(text, "\nhelp: {help}");
        }
        text
    }
}

/// `file:line:column`, the line, and a mark under `range`, starting on a new line.
pub fn excerpt(file: &SourceFile, range: &Range<usize>) -> String {
    // A minified file is one long line, so only the part around the mark is shown.
    const MARGIN: usize = 80;
    let (line, column) = file.position(range.start);
    let indent = (column - 1).min(MARGIN);
    let visible = |c: char| if c.is_control() { ' ' } else { c };
    let (before, after) = file.text.split_at_checked(range.start).unwrap_or_default();
    let lead: usize = before.chars().rev().take(indent).map(char::len_utf8).sum();
    let rest = after.chars().take_while(|c| !matches!(c, '\r' | '\n'));
    let near = before[before.len() - lead..].chars().chain(rest);
    let shown: String = near.take(2 * MARGIN).map(visible).collect();
    let room = shown.chars().count().saturating_sub(indent);
    let marked = file
        .text
        .get(range.clone())
        .map_or(1, |text| text.chars().take(room).count());
    let gutter = " ".repeat(line.to_string().len());
    format!(
        "\n{gutter}--> {}:{line}:{column}\n{line} | {shown}\n{gutter} | {}{}",
        file.path,
        " ".repeat(indent),
        "^".repeat(marked.max(1)),
    )
}

/// Makes rustc report `text` at `span`.
pub(crate) fn compile_error(span: Span, text: &str) -> TokenStream {
    let mut text = Literal::string(text);
    text.set_span(span);
    // In the caller's edition, `::core` could mean one of its own modules.
    let path = quote_spanned!(ours_at(span)=> ::core::);
    quote_spanned!(span=> #path compile_error! { #text })
}

/// The diagnostics of one machine.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    /// The use that what is reported now belongs to, by its number.
    pub current_use: usize,
}

impl Diagnostics {
    /// Reports an error.
    pub fn error(&mut self, loc: &Loc, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Level::Error, loc, message)
    }

    /// Reports an error with its fix, and returns `None` for the value that could not be read.
    pub fn refuse<T>(&mut self, loc: &Loc, message: impl Into<String>, help: &str) -> Option<T> {
        self.error(loc, message).help(help);
        None
    }

    /// Reports a warning.
    pub fn warning(&mut self, loc: &Loc, message: impl Into<String>) -> &mut Diagnostic {
        self.report(Level::Warning, loc, message)
    }

    /// Reports `message` at `level`.
    pub fn report(
        &mut self,
        level: Level,
        loc: &Loc,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.errors += usize::from(level == Level::Error);
        let at = self.list.len();
        self.list.push(Diagnostic {
            level,
            message: message.into(),
            loc: loc.clone(),
            detail: None,
            help: None,
            related: Vec::new(),
            unless_constant: Vec::new(),
            caused_by: self.current_use,
        });
        &mut self.list[at]
    }

    /// Reports a mistake that is none if one of `names` is a constant. Only rustc can tell, so the
    /// macro leaves an error to it, and any other tool warns.
    pub fn report_unless_constant(
        &mut self,
        level: Level,
        loc: &Loc,
        message: &str,
        names: Vec<Ident>,
    ) -> &mut Diagnostic {
        if names.is_empty() || level == Level::Warning {
            return self.report(level, loc, message);
        }
        let diagnostic = self.warning(loc, message);
        diagnostic.unless_constant = names;
        diagnostic
    }

    /// Reports a name that is not among `known`, with the nearest one or else `otherwise` as the fix.
    pub fn unknown<'a>(
        &mut self,
        loc: &Loc,
        kind: &str,
        written: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: impl Into<String>,
    ) {
        let searched = if self.suggests() { usize::MAX } else { 0 };
        self.error(loc, format!("unknown {kind} `{written}`"))
            .suggest(written, known.into_iter().take(searched), otherwise);
    }

    /// The same for a [`Name`].
    pub fn unknown_name<'a>(
        &mut self,
        kind: &str,
        name: &Name,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: impl Into<String>,
    ) {
        self.unknown(&name.loc, kind, &name.text, known, otherwise);
    }

    /// Whether to look for the name that was meant. A search is a pass over every name, which
    /// thousands of errors would make quadratic.
    pub fn suggests(&self) -> bool {
        self.errors < 64
    }

    /// The latest error, to stand where an expression is wanted. rustc prints it only once, and
    /// asks nothing of its type.
    pub(crate) fn last_as_expression(&self) -> TokenStream {
        let last = self.list.last();
        let error = last.map(|last| compile_error(last.loc.span(), &last.render()));
        quote!((#error))
    }

    /// Adds a diagnostic that was found apart.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.level == Level::Error);
        self.list.push(diagnostic);
    }

    /// How many errors there are so far.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Every diagnostic, in the order found.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.list.iter()
    }
}

/// The name in `known` that `written` is most likely a slip for.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |name: &str| String::from_iter(name.chars().take(64).flat_map(char::to_lowercase));
    let folded = fold(written);
    let length = folded.chars().count();
    let allowed = (length / 3).max(usize::from(length > 1));
    known
        .into_iter()
        .filter(|name| *name != written && name.len().abs_diff(written.len()) <= 4 * allowed)
        .map(|name| (strsim::osa_distance(&folded, &fold(name)), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_slips_and_nothing_far_off() {
        let known = ["Patrol", "Attack", "Idle"];
        assert_eq!(nearest("Ptarol", known), Some("Patrol"));
        assert_eq!(nearest("idle", known), Some("Idle"));
        assert_eq!(nearest("Sleep", known), None);
    }

    #[test]
    fn an_excerpt_of_a_long_line_shows_the_part_around_the_mark() {
        let text = format!("é\n{}x{}", "é".repeat(999), "-".repeat(999));
        let at = text.find('x').unwrap();
        let file = SourceFile::new("a.json".into(), text, proc_macro2::Span::call_site());
        let lead = "é".repeat(80);
        let rest = "-".repeat(79);
        let indent = " ".repeat(80);
        assert_eq!(
            excerpt(&file, &(at..at + 1)),
            format!("\n --> a.json:2:1000\n2 | {lead}x{rest}\n  | {indent}^")
        );
    }

    #[test]
    fn an_excerpt_counts_characters_and_any_line_ending() {
        let file = SourceFile::new(
            "a.json".into(),
            "{\r\n\"é\": x\r}".into(),
            proc_macro2::Span::call_site(),
        );
        assert_eq!(
            excerpt(&file, &(9..10)),
            "\n --> a.json:2:6\n2 | \"é\": x\n  |      ^"
        );
    }
}
