//! `tickstate run`: plays a machine by the lines of standard input.

use std::io::{self, BufRead, BufReader, IsTerminal};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tickstate_compiler::model::Model;

use crate::play::{Game, Line, Machine, Outcome};
use crate::report::printable;
use crate::{complain, print};

const HELP: &str = "\
A line is one of these:
  EVENT            hands the machine an event; so does `send EVENT`
  tick [TIME]      one tick, in which a time such as `500ms` or `2` passes
  signal NAME      leaves a signal for the next tick
  request NAME     makes a request; `cancel NAME` withdraws it
  set NAME VALUE   gives a value that the game would supply, such as `20`, `true` or `[3, 4]`
  expect STATE     fails unless that state is active
  ---              begins again, with a new machine
  # TEXT           a comment
";

/// One use of the command.
struct Session<'g, 'p> {
    game: &'g Game<'p>,
    machine: Machine,
    /// A person types the lines, so they need no echo and a mistake ends nothing.
    is_typed: bool,
}

/// It answers whether every line was understood, and every `expect` held.
pub fn run(game: &Game<'_>) -> io::Result<bool> {
    let is_typed: bool = io::stdin().is_terminal();
    let mut session: Session<'_, '_> = Session {
        game,
        machine: Machine::new(game),
        is_typed,
    };
    let input: Box<dyn BufRead> = match is_typed {
        true => Box::new(io::stdin().lock()),
        // A script is a file, which may be UTF-16 or start with a byte order mark.
        false => Box::new(BufReader::new(
            DecodeReaderBytesBuilder::new()
                .strip_bom(true)
                .build(io::stdin()),
        )),
    };
    if is_typed {
        print(&format!(
            "Playing {}. An empty line shows help, and the end of input quits.\n",
            game.model.header.name
        ))?;
        session.show(&Outcome::default(), true)?;
    }
    let mut has_passed: bool = true;
    let mut number: usize = 0;
    for bytes in input.split(b'\n') {
        let bytes: Vec<u8> = bytes?;
        for text in String::from_utf8_lossy(&bytes)
            .trim_end_matches('\r')
            .split('\r')
        {
            number += 1;
            if let Err(mistake) = session.line(text.trim())? {
                let place: String = if is_typed {
                    String::new()
                } else {
                    format!("line {number}: ")
                };
                complain(&printable(&format!("error: {place}{mistake}\n")));
                has_passed = false;
            }
        }
    }
    if !is_typed && number == 0 {
        session.start()?;
    }
    Ok(has_passed)
}

impl Session<'_, '_> {
    fn line(&mut self, text: &str) -> io::Result<Result<(), String>> {
        if text.is_empty() || text == "help" && self.game.parse(text).is_err() {
            return print(&printable(&help(self.game))).map(Ok);
        }
        if text.starts_with('#') {
            return Ok(Ok(()));
        }
        let line: Line = match self.game.parse(text) {
            Ok(line) => line,
            Err(mistake) => return Ok(Err(mistake)),
        };
        match line {
            Line::Afresh => self.machine = Machine::new(self.game),
            // The start can read values too, so it waits for them.
            Line::Set(..) => {}
            _ => self.start()?,
        }
        if !self.is_typed {
            print(&printable(&format!("> {text}\n")))?;
        }
        self.game
            .wildcard_note(text, &line)
            .iter()
            .for_each(|note| complain(&printable(note)));
        let outcome: Outcome = self.game.play(&mut self.machine, &line);
        self.show(&outcome, self.is_typed && line == Line::Afresh)?;
        Ok(match line {
            Line::Expect(state) if !self.game.is_in(&self.machine, state) => Err(format!(
                "expected `{}`, but the machine is in {}",
                self.game.path(state),
                self.states(&self.machine)
            )),
            _ => Ok(()),
        })
    }

    /// Starts the machine, unless it has started.
    fn start(&mut self) -> io::Result<()> {
        if self.game.has_started(&self.machine) {
            return Ok(());
        }
        let outcome: Outcome = self.game.play(&mut self.machine, &Line::Start);
        match self.is_typed && outcome.actions.is_empty() {
            true => Ok(()),
            false => self.show(&outcome, false),
        }
    }

    fn states(&self, machine: &Machine) -> String {
        let leaves = self
            .game
            .leaves(machine)
            .into_iter()
            .map(|it| self.game.path(it));
        Vec::from_iter(leaves).join(", ")
            + if self.game.is_finished(machine) {
                " (finished)"
            } else {
                ""
            }
    }

    /// Prints the active states and the actions. With `looks_ahead`, a new machine shows where it would start.
    fn show(&self, outcome: &Outcome, looks_ahead: bool) -> io::Result<()> {
        let mut started: Option<Machine> = looks_ahead.then(|| self.machine.clone());
        started
            .iter_mut()
            .for_each(|it| drop(self.game.play(it, &Line::Start)));
        let machine: &Machine = started.as_ref().unwrap_or(&self.machine);
        if !self.game.has_started(machine) {
            return Ok(());
        }
        let mut text: String = format!("{}\n", self.states(machine));
        text.extend(
            (!outcome.actions.is_empty())
                .then(|| format!("  actions: {}\n", outcome.actions.join(", "))),
        );
        text.extend((!outcome.unset.is_empty()).then(|| {
            format!(
                "  not set: {}\n",
                Vec::from_iter(outcome.unset.iter().cloned()).join(", ")
            )
        }));
        text.extend(
            outcome
                .overflowed
                .then_some("  the call ran into a limit, and was cut short\n"),
        );
        print(&printable(&text))
    }
}

/// What a line can be, and the names that this machine has.
fn help(game: &Game<'_>) -> String {
    let model: &Model = game.model;
    let events = game
        .events_from_outside()
        .map(|it| game.player.events.text(it).to_owned());
    let signals = model
        .signals
        .iter()
        .flat_map(|it| &it.variants)
        .map(|it| it.name.text.clone());
    let lists: [(&str, Vec<String>); 5] = [
        ("events", events.collect()),
        ("signals", signals.collect()),
        (
            "requests",
            model
                .requests
                .iter()
                .map(|it| it.rule.name.text.clone())
                .collect(),
        ),
        ("values to set", game.names.values.keys().cloned().collect()),
        (
            "states",
            model.state_ids().skip(1).map(|it| game.path(it)).collect(),
        ),
    ];
    let lists = lists
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(|(kind, names)| format!("Its {kind}: {}\n", names.join("; ")));
    lists.fold(HELP.to_owned(), |text, list| text + &list)
}
