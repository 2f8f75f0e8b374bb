//! The lines of a script, to and from text.

use serde_json::Value as Json;
use tickstate_compiler::diagnostic::nearest;
use tickstate_compiler::model::{Model, ROOT, StateId, Type};
use tickstate_compiler::names::Name;

use super::Game;
use super::data::part_of;

/// The words that start a line which is not an event.
const WORDS: [&str; 7] = [
    "tick", "signal", "request", "cancel", "set", "expect", "send",
];

/// One line.
#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    /// No script has this: a machine starts before the first line that is not a `set`.
    Start,
    Event(usize),
    Tick(Option<u128>),
    Signal(usize),
    Request(usize),
    Cancel(usize),
    Set(String, Json),
    Expect(StateId),
    /// `---`, which begins another script.
    Afresh,
}

/// A name without what its spellings differ in.
fn bare(name: &str) -> String {
    name.chars()
        .filter(|it| !matches!(it, ' ' | '_' | '-'))
        .flat_map(char::to_lowercase)
        .collect()
}

/// What goes with the one of `known` that is `text`, or else with the only one that is another spelling of it.
fn find<T: PartialEq + Clone>(kind: &str, text: &str, known: &[(String, T)]) -> Result<T, String> {
    let meant = |is_meant: &dyn Fn(&str) -> bool| {
        let mut found: Vec<&(String, T)> = known.iter().filter(|it| is_meant(&it.0)).collect();
        found.dedup_by(|a, b| a.1 == b.1);
        found
    };
    let exact: Vec<&(String, T)> = meant(&|it| it == text);
    let found: Vec<&(String, T)> = if exact.is_empty() {
        meant(&|it| bare(it) == bare(text))
    } else {
        exact
    };
    match found[..] {
        [only] => Ok(only.1.clone()),
        [] => Err(match nearest(text, known.iter().map(|it| it.0.as_str())) {
            Some(name) => format!("unknown {kind} `{text}`\nhelp: did you mean `{name}`?"),
            None => {
                format!("unknown {kind} `{text}`\nhelp: an empty line lists what this machine has")
            }
        }),
        _ => Err(format!(
            "`{text}` can be several {kind}s\nhelp: spell it as the machine does, and a state with its path"
        )),
    }
}

/// Each name as it is written, and as Rust spells it.
fn spellings<'n>(names: impl Iterator<Item = (usize, &'n Name)>) -> Vec<(String, usize)> {
    names
        .flat_map(|(at, name)| [(name.text.clone(), at), (name.rust.clone(), at)])
        .collect()
}

/// A name that cannot stand on a line as the file spells it goes by its name in Rust.
fn spelt(name: &Name) -> &str {
    if name.text.contains(char::is_control) || name.text.trim() != name.text {
        &name.rust
    } else {
        &name.text
    }
}

impl Game<'_> {
    /// Reads a line that is neither empty nor a comment. An error has its fix.
    pub fn parse(&self, text: &str) -> Result<Line, String> {
        let model: &Model = self.model;
        let (word, rest) = text
            .split_once(char::is_whitespace)
            .map_or((text, ""), |(word, rest)| (word, rest.trim()));
        let signals = || {
            spellings(
                model
                    .signals
                    .iter()
                    .flat_map(|it| &it.variants)
                    .map(|it| &it.name)
                    .enumerate(),
            )
        };
        let requests = || spellings(model.requests.iter().map(|it| &it.rule.name).enumerate());
        let line: Result<Line, String> = match word {
            "---" => Ok(Line::Afresh),
            "tick" if rest.is_empty() => return Ok(Line::Tick(None)),
            "tick" => self.clock.parse(rest).map(|it| Line::Tick(Some(it))),
            _ if WORDS.contains(&word) && rest.is_empty() => Err(format!(
                "`{word}` needs a name\nhelp: an empty line shows what a line can be"
            )),
            "signal" => find("signal", rest, &signals()).map(Line::Signal),
            "request" => find("request", rest, &requests()).map(Line::Request),
            "cancel" => find("request", rest, &requests()).map(Line::Cancel),
            "expect" => self.state(rest).map(Line::Expect),
            "set" => self.setting(rest),
            "send" => self.event(rest),
            _ => {
                return self.event(text).map_err(|unknown| {
                    let kinds = [("signal", signals()), ("request", requests())];
                    match (
                        kinds.iter().find(|it| find("", text, &it.1).is_ok()),
                        nearest(word, WORDS),
                    ) {
                        (Some((kind, _)), _) => format!(
                            "`{text}` is a {kind}, not an event\nhelp: write `{kind} {text}`"
                        ),
                        (_, Some(meant)) if !unknown.contains("did you mean") => {
                            format!("unknown command `{word}`\nhelp: did you mean `{meant}`?")
                        }
                        _ => unknown,
                    }
                });
            }
        };
        // An event may well be called `cancel` or `set alarm`.
        line.or_else(|error| {
            find("event", text, &self.events())
                .map(Line::Event)
                .map_err(|_| error)
        })
    }

    fn events(&self) -> Vec<(String, usize)> {
        let names = self.player.events.names.iter().enumerate();
        let mut known: Vec<(String, usize)> =
            spellings(names.filter_map(|(at, it)| Some((at, it.as_ref()?))));
        known.extend(
            known
                .clone()
                .into_iter()
                .filter_map(|(name, at)| Some((self.model.event_aliases.get(&name)?.clone(), at))),
        );
        known
    }

    /// A name that only a wildcard covers stands for the narrowest such.
    fn event(&self, text: &str) -> Result<Line, String> {
        let known: Vec<(String, usize)> = self.events();
        let covers = |name: &str| {
            name == "*"
                || name
                    .strip_suffix(".*")
                    .is_some_and(|stem| tickstate::__private::has_stem(text, stem))
        };
        let wildcard = known
            .iter()
            .filter(|it| self.model.dialect.spelled && covers(&it.0))
            .max_by_key(|it| it.0.len());
        find("event", text, &known)
            .or_else(|error| wildcard.map(|it| it.1).ok_or(error))
            .map(Line::Event)
    }

    /// If a line is an event only by way of a wildcard: a note that says so, with the name that it may be a slip for.
    pub fn wildcard_note(&self, text: &str, line: &Line) -> Option<String> {
        let Line::Event(event) = *line else {
            return None;
        };
        let name: &str = text.strip_prefix("send ").unwrap_or(text).trim();
        let known: Vec<(String, usize)> = self.events();
        find("event", name, &known).err()?;
        let meant: Option<&str> = nearest(
            name,
            known
                .iter()
                .map(|it| it.0.as_str())
                .filter(|it| !it.ends_with('*')),
        );
        Some(format!(
            "note: `{name}` is taken as `{}`{}\n",
            self.player.events.text(event),
            meant
                .map(|it| format!("; did you mean `{it}`?"))
                .unwrap_or_default()
        ))
    }

    fn state(&self, text: &str) -> Result<StateId, String> {
        let model: &Model = self.model;
        let paths: Vec<(String, StateId)> =
            model.state_ids().map(|it| (self.path(it), it)).collect();
        let names = model
            .state_ids()
            .flat_map(|it| [&model[it].name.text, &model[it].label].map(|name| (name.clone(), it)));
        find("state", text, &paths)
            .or_else(|_| find("state", text, &Vec::from_iter(names.chain(paths.clone()))))
    }

    /// The names from below the root down to `state`.
    pub fn path(&self, state: StateId) -> String {
        if state == ROOT {
            "Root".to_owned()
        } else {
            self.model.spelt_path(state, spelt)
        }
    }

    /// Both the name and the value can have spaces, so the name is the longest start that is known.
    fn setting(&self, text: &str) -> Result<Line, String> {
        let all = self.names.values.keys();
        let wholes = all.flat_map(|name| {
            name.match_indices(['.', '['])
                .map(|(at, _)| &name[..at])
                .filter(|it| !it.contains([' ', '(']))
                .chain([name.as_str()])
        });
        let mut known: Vec<(String, String)> =
            wholes.map(|it| (it.to_owned(), it.to_owned())).collect();
        known.sort();
        // A part of a payload or of a field is read under another name, once a transition has passed it on.
        let is_part = |name: &str| {
            self.names
                .values
                .iter()
                .any(|(whole, values)| values.is_empty() && part_of(name, whole).is_some())
        };
        let splits = text
            .rmatch_indices(char::is_whitespace)
            .take(64)
            .map(|(at, _)| (text[..at].trim_end(), text[at..].trim_start()));
        let found = splits
            .filter_map(|(name, value)| Some((find("name", name, &known).ok()?, value)))
            .next();
        let (name, value) = match (found, text.split_once(char::is_whitespace)) {
            (Some(found), _) => found,
            (None, Some((name, value))) if is_part(name) => (name.to_owned(), value.trim()),
            (None, Some((name, value))) => (find("name", name, &known)?, value),
            (None, None) => {
                return Err(
                    "`set` needs a name and a value\nhelp: write `set NAME VALUE`".to_owned(),
                );
            }
        };
        let value: Json = match value.parse() {
            Ok(value) => value,
            Err(error) if value.starts_with(['[', '{', '"']) => {
                return Err(format!("`{value}` is not JSON: {error}"));
            }
            Err(_) => value.into(),
        };
        self.check_kind(&name, &value)?;
        Ok(Line::Set(name, value))
    }

    /// A value of the wrong kind would only make every test of it fail.
    fn check_kind(&self, name: &str, value: &Json) -> Result<(), String> {
        let variable: Option<Type> = self
            .model
            .fields
            .iter()
            .find(|it| it.name.text == name)
            .and_then(|it| it.variable);
        let tried: &[Json] = self.names.values.get(name).map_or(&[], Vec::as_slice);
        let is_all = |is_kind: fn(&Json) -> bool| !tried.is_empty() && tried.iter().all(is_kind);
        let wanted: &str = match variable {
            Some(Type::Int) if !value.is_i64() => "a whole number",
            Some(Type::Number) if !value.is_number() => "a number",
            _ if (variable == Some(Type::Bool) || is_all(Json::is_boolean))
                && !value.is_boolean() =>
            {
                "`true` or `false`"
            }
            _ => return Ok(()),
        };
        Err(format!("`{name}` takes {wanted}, not `{value}`"))
    }

    /// The text that is read as `line`.
    pub fn text(&self, line: &Line) -> String {
        let model: &Model = self.model;
        match line {
            Line::Event(event) => {
                let name: &str = self.player.events.names[*event]
                    .as_ref()
                    .map(spelt)
                    .unwrap_or_default();
                if !name.starts_with('#') && self.parse(name).as_ref() == Ok(line) {
                    name.to_owned()
                } else {
                    format!("send {name}")
                }
            }
            Line::Tick(None) => "tick".to_owned(),
            Line::Tick(Some(time)) => format!("tick {}", self.clock.text(*time)),
            Line::Signal(at) => format!(
                "signal {}",
                model
                    .signals
                    .as_ref()
                    .map(|it| spelt(&it.variants[*at].name))
                    .unwrap_or_default()
            ),
            Line::Request(at) => format!("request {}", spelt(&model.requests[*at].rule.name)),
            Line::Cancel(at) => format!("cancel {}", spelt(&model.requests[*at].rule.name)),
            Line::Set(name, value) => format!("set {name} {value}"),
            Line::Expect(state) => format!("expect {}", self.path(*state)),
            Line::Start | Line::Afresh => "---".to_owned(),
        }
    }
}
