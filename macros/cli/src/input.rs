//! Takes one file as far through the compiler as it can go without rustc.

use std::path::Path;
use std::rc::Rc;

use proc_macro2::{Ident, LexError, Span, TokenStream};
use tickstate::Graph;
use tickstate_compiler::blame::Blame;
use tickstate_compiler::diagnostic::{Diagnostic, Diagnostics, Level};
use tickstate_compiler::expand::{self, Folders, Library};
use tickstate_compiler::front::{json, xstate};
use tickstate_compiler::model::Model;
use tickstate_compiler::plan::Plan;
use tickstate_compiler::source::{Loc, SourceFile};
use tickstate_compiler::syntax::{self, Body, Clock, Header};
use tickstate_compiler::{check, describe, prove, resolve, tokens};

use crate::blocks;
use crate::cfg::Configuration;

/// The language of a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Json,
    Rust,
}

/// What a file is read for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Its proofs run too.
    Check,
    Describe,
    /// A JSON machine, which has no clock of its own, gets one in seconds.
    Play,
}

/// A file, with what was found in it.
pub struct Input {
    pub path: String,
    pub kind: Kind,
    purpose: Purpose,
    pub machines: Vec<Machine>,
    /// Each is placed in a file, unless it is about this one as a whole.
    pub problems: Vec<Diagnostic>,
}

/// A machine's description of itself.
pub struct Machine {
    words: Vec<u8>,
    text: String,
    /// The functions that it offers to its file.
    pub exposed: Vec<syntax::Exposed>,
    pub model: Model,
}

impl Machine {
    pub fn graph(&self) -> Graph<'_> {
        tickstate::__private::graph(&self.words, &self.text)
    }
}

impl Input {
    pub fn read(path: &Path, configuration: &Configuration, purpose: Purpose) -> Self {
        let is_rust = path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("rs"));
        let mut input = Self {
            path: path.display().to_string(),
            kind: if is_rust { Kind::Rust } else { Kind::Json },
            purpose,
            machines: Vec::new(),
            problems: Vec::new(),
        };
        let mut diags = Diagnostics::default();
        let is_blank = || {
            std::fs::metadata(path).is_ok_and(|file| file.len() < 4096)
                && std::fs::read_to_string(path).is_ok_and(|text| text.trim().is_empty())
        };
        if is_rust && is_blank() {
            return input;
        }
        match json::load(path, &input.path, Span::call_site(), &mut diags) {
            Some(file) if is_rust => input.read_rust(path, &file, configuration),
            Some(file) => input.read_json(path, &file),
            None => input.problems.extend(diags.iter().cloned()),
        }
        input
    }

    fn read_json(&mut self, path: &Path, file: &Rc<SourceFile>) {
        let mut diags = Diagnostics::default();
        let document = json::document::parse(file, &mut Diagnostics::default());
        let body = if document.as_ref().is_some_and(xstate::recognises) {
            xstate::read(file, &Body::new(file.loc(0..0)), &mut diags)
        } else {
            let clock: Option<Clock> = (self.purpose == Purpose::Play).then(seconds);
            Body {
                clock,
                ..json::read(file, &mut diags)
            }
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let header = Header::standalone(&name);
        self.compile(
            vec![syntax::Machine { header, body }],
            &Library::default(),
            &folders(path),
            &mut diags,
        );
        self.collect(&diags, |_| file.loc(0..0));
    }

    fn read_rust(&mut self, path: &Path, file: &Rc<SourceFile>, configuration: &Configuration) {
        let tokens = match lex(&file.text) {
            Ok(tokens) => tokens,
            Err(error) => {
                let mut diags = Diagnostics::default();
                diags
                    .error(&file.loc(error.span().byte_range()), "this is not made of Rust's tokens, so no machine can be found")
                    .help("look here for a bracket, string or comment that is not closed, or for a stray character");
                return self.problems.extend(diags.iter().cloned());
            }
        };
        let folders = folders(path);
        let all = blocks::find(&tokens);
        let read = |found: &blocks::Block, diags: &mut Diagnostics| {
            Library::read(configuration.apply(found.tokens.clone()), diags)
        };
        for found in &all {
            let mut diags = Diagnostics::default();
            if found.is_template {
                diags
                    .warning(
                        &found.name.span().into(),
                        "this block is not checked, because a macro fills in parts of it",
                    )
                    .help("`cargo check` checks it wherever that macro is called");
            } else {
                let (mut library, machines) = read(found, &mut diags);
                // A machine in another block of this file is found by its name.
                for used in Vec::from_iter(library.missing().cloned()) {
                    let name = tokens::one(used.name.clone());
                    let mut others = all
                        .iter()
                        .map(|other| read(other, &mut Diagnostics::default()).0);
                    if let Some(other) = others.find(|other| other.find(&name).is_some()) {
                        library.add(&used, other);
                    }
                }
                self.compile(machines, &library, &folders, &mut diags);
            }
            self.collect(&diags, |span| {
                // A token that the compiler made up has no place of its own.
                let place = Some(span.byte_range()).filter(|range| range.end > 0);
                file.loc(place.unwrap_or_else(|| found.name.span().byte_range()))
            });
        }
    }

    fn compile(
        &mut self,
        machines: Vec<syntax::Machine>,
        library: &Library,
        folders: &Folders,
        diags: &mut Diagnostics,
    ) {
        let folders = |_: Span| folders.clone();
        let mut blame = Blame::default();
        for mut machine in machines {
            let mut own = Diagnostics::default();
            let sources = expand::expand(&mut machine, library, Some(&folders), &mut own);
            // As in a build with tickstate's default features.
            machine
                .body
                .include
                .iter_mut()
                .for_each(|include| include.reloadable = false);
            let model = resolve::resolve(machine, &mut own);
            let plan = Plan::new(&model);
            check::run(&plan, &mut own);
            if self.purpose == Purpose::Check {
                prove::run(&plan, &mut own);
            }
            let (words, text) = describe::graph(&plan);
            let exposed = model
                .exposed
                .iter()
                .filter(|it| it.written_in == syntax::HOST);
            let exposed: Vec<syntax::Exposed> = exposed.map(|it| it.written.clone()).collect();
            blame.add(&own, &model, &sources, Some(&folders));
            self.machines.push(Machine {
                words,
                text,
                exposed,
                model,
            });
        }
        blame.finish(diags);
    }

    /// Keeps the diagnostics, with a place in a file for each token.
    fn collect(&mut self, diags: &Diagnostics, place: impl Fn(Span) -> Loc) {
        for mut problem in diags.iter().cloned() {
            let related = problem.related.iter_mut().map(|(loc, _)| loc);
            for loc in related.chain([&mut problem.loc]) {
                if let Loc::Span(span) = *loc {
                    *loc = place(span);
                }
            }
            self.problems.push(problem);
        }
    }

    /// Whether there is nothing to say about it.
    pub fn is_empty(&self) -> bool {
        self.machines.is_empty() && self.problems.is_empty()
    }

    pub fn is_sound(&self) -> bool {
        self.count(Level::Error) == 0
    }

    pub fn count(&self, level: Level) -> usize {
        self.problems
            .iter()
            .filter(|problem| problem.level == level)
            .count()
    }

    pub fn machine_names(&self) -> String {
        Vec::from_iter(self.machines.iter().map(|machine| machine.graph().name())).join(", ")
    }

    /// Makes it an error that the file holds no machine.
    pub fn require_a_machine(&mut self) {
        if self.machines.is_empty() && self.is_sound() {
            self.refuse(
                format!("found no machine in `{}`", self.path),
                "name a JSON machine, or a Rust file with a `state_machine!` block".to_owned(),
            );
        }
    }

    /// Forgets the machines with other names.
    pub fn keep_only(&mut self, name: &str) {
        let names = self.machine_names();
        self.machines
            .retain(|machine| machine.graph().name() == name);
        if self.machines.is_empty() && self.is_sound() {
            self.refuse(
                format!("`{}` has no machine `{name}`", self.path),
                format!("it has {names}"),
            );
        }
    }

    /// Makes it an error that the file holds more than one machine.
    pub fn require_only_one(&mut self) {
        if self.machines.len() > 1 {
            let fix: String = format!(
                "choose one of {} with `--machine NAME`",
                self.machine_names()
            );
            self.refuse(format!("`{}` has several machines", self.path), fix);
        }
    }

    fn refuse(&mut self, message: String, help: String) {
        let mut diags = Diagnostics::default();
        diags.error(&Span::call_site().into(), message).help(help);
        self.problems.extend(diags.iter().cloned());
    }
}

/// `clock dt: f64;`
fn seconds() -> Clock {
    let [name, ty] = ["dt", "f64"].map(|it| Ident::new(it, Span::call_site()));
    Clock {
        name,
        type_name: ty.to_string(),
        ty: tokens::one(ty),
        rate: None,
        carry_over: None,
    }
}

/// The file's tokens. A script's `#!` line is blanked, so that offsets hold.
fn lex(text: &str) -> Result<TokenStream, LexError> {
    match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => {
            let end = text.find('\n').unwrap_or(text.len());
            (" ".repeat(end) + &text[end..]).parse()
        }
        _ => text.parse(),
    }
}

/// Where the macro would look for the file's includes.
fn folders(path: &Path) -> Folders {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut above = path.ancestors().skip(1);
    Folders {
        source: path.parent().map(Path::to_owned),
        package: above
            .find(|folder| folder.join("Cargo.toml").is_file())
            .map(Path::to_owned),
    }
}
