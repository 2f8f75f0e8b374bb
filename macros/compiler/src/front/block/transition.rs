//! `TRIGGER [if GUARD] [=> TARGET] [do ..];`

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::expression::Until;
use super::parser::{Parsed, Parser, Reported};
use crate::names::{Name, is_capitalised, is_keyword};
use crate::source::Loc;
use crate::syntax::{
    Attribute, Construct, Delay, Effect, Item, Overrides, Pattern, Target, Transition, Trigger,
    nanoseconds_in,
};
use crate::tokens::{self, is_pair, is_punct};

impl Parser<'_> {
    /// Reads a transition and gives it to `keep`. Half of one is kept too, so that an editor
    /// sees its guard.
    pub fn transition(&mut self, attrs: &[Attribute], keep: impl FnOnce(Item)) -> Parsed<()> {
        let cooldown = self.delay_in(attrs, "cooldown");
        if self.eat_word("use") {
            let name = self.name("a template's name", "use flee;")?;
            keep(match cooldown {
                Some(_) => Item::Override(
                    name,
                    Box::new(Overrides {
                        cooldown: Some(cooldown),
                        ..Overrides::default()
                    }),
                ),
                None => Item::Use(name),
            });
            return self.semicolon();
        }
        let mut transition = self.trigger()?;
        transition.cooldown = cooldown;
        let rest = self.target_and_effects(&mut transition);
        keep(Item::Transition(Box::new(transition)));
        rest
    }

    fn trigger(&mut self) -> Parsed<Transition> {
        let loc = self.loc();
        let mut guard = None;
        let mut target = Target::None;
        let trigger = if self.eat_word("when") {
            guard = Some(self.condition(Until::End, "when npc.hp == 0 => Dead;")?);
            Trigger::Tick
        } else if self.eat_word("decide") {
            target = self.tree()?;
            Trigger::Tick
        } else if self.eat_word("always") {
            Trigger::Always
        } else if self.eat_word("after") {
            Trigger::After(self.delay("after 2s => Patrol;")?)
        } else if self.eat_word("every") {
            Trigger::Every(self.delay("every 2s do { .. };")?)
        } else if self.eat_word("initial") {
            Trigger::Initial
        } else if self.eat_word("defer") {
            target = Target::Defer;
            Trigger::Event(self.pattern("defer Send(_);")?)
        } else if !self.eat_word("on") {
            return self.fail("a transition", "when npc.hp == 0 => Dead;");
        } else if self.eat_word("done") {
            match self.word().is_some_and(|word| is_capitalised(&word)) {
                true => Trigger::DoneIn(self.path("on done Won => Patrol;")?),
                false => Trigger::Done,
            }
        } else if self.eat_word("signal") {
            Trigger::Signal(self.pattern("on signal Alarm => Flee;")?)
        } else if self.is_error_trigger() {
            self.at += 1;
            Trigger::Error(tokens::stream(self.error_pattern()))
        } else {
            Trigger::Event(self.pattern("on Hit(damage) => Hurt;")?)
        };
        if guard.is_none() && matches!(target, Target::None | Target::Defer) {
            if self.is_word("when") {
                self.expected("`if`")
                    .help("a guard after a trigger starts with `if`: `on Hit if low_hp => Flee;`");
            }
            if self.eat_word("if") || self.eat_word("when") {
                guard = Some(self.condition(Until::End, "on Hit if low_hp => Flee;")?);
            }
        }
        Ok(Transition {
            guard,
            ..Transition::new(trigger, target, loc)
        })
    }

    /// Whether `error` comes next as a keyword. In a machine with no error type it is a name for the
    /// event, unless another name follows, which can only be a pattern.
    fn is_error_trigger(&self) -> bool {
        let has_pattern =
            matches!(self.ahead(1), Some(TokenTree::Ident(next)) if next != "if" && next != "do");
        self.is_word("error") && (self.machine.has_error || has_pattern)
    }

    /// The pattern after `on error`, which may be left out.
    fn error_pattern(&mut self) -> &[TokenTree] {
        let rest = &self.tokens[self.at..];
        let ends = |at: usize| {
            is_pair(rest, at, '=', '>')
                || is_pair(rest, at, '-', '>')
                || is_punct(rest.get(at), ';')
                || ["if", "do"]
                    .iter()
                    .any(|word| tokens::is_word(rest.get(at), word))
        };
        self.take((0..rest.len()).find(|&at| ends(at)).unwrap_or(rest.len()))
    }

    fn target_and_effects(&mut self, transition: &mut Transition) -> Parsed<()> {
        if let Target::Defer = transition.target {
            if self.is_pair('=', '>') || self.is_word("do") {
                self.error("a `defer` only keeps the event, so it has no target and no `do`")
                    .help(
                        "end it here; to run code too, write `on .. => pass do { .. };` before it",
                    );
                return Err(Reported);
            }
            return self.semicolon();
        }
        let decides = !matches!(transition.target, Target::None);
        if !decides && self.arrow() {
            transition.target = self.target()?;
        }
        let acts = self.is_word("do");
        let mut ends_in_block = decides;
        while self.eat_word("do") {
            ends_in_block = self.is_group(Delimiter::Brace);
            transition.effects.extend(self.effects("do { .. }")?);
        }
        if acts && !decides && matches!(transition.target, Target::None) && self.is_pair('=', '>') {
            self.error("the target comes before `do`")
                .help("write `TRIGGER => Target do { .. };`");
            self.at += 2;
            transition.target = self.target()?;
        }
        if !acts && matches!(transition.target, Target::None) && !self.is_punct(';') {
            return self.fail("`=>` or `do`", "on Hit => Hurt;` or `on Hit do { .. };");
        }
        // As after a block in Rust, the `;` may be left out.
        if ends_in_block && (self.is_done() || self.starts_item()) {
            Ok(())
        } else {
            self.semicolon()
        }
    }

    /// `=>`, or `->` with an error.
    pub fn arrow(&mut self) -> bool {
        if self.is_pair('-', '>') {
            self.error("expected `=>`, found `->`")
                .help("a target follows `=>`, as in a `match`");
        }
        self.eat_pair('=', '>') || self.eat_pair('-', '>')
    }

    /// A block, or a list of actions.
    pub fn effects(&mut self, example: &str) -> Parsed<Vec<Effect>> {
        if let Some(list) = self.eat_group(Delimiter::Bracket) {
            return self
                .inside(&list)
                .configured_list("[Stop, Play(1)]", |parser, _| {
                    let action = parser.expression(Until::Comma, "[Stop, Play(1)]")?;
                    Ok(Effect::Action(Construct::new(&tokens::list(action.tokens))))
                });
        }
        Ok(vec![Effect::Run(self.rust_block(example)?)])
    }

    fn pattern(&mut self, example: &str) -> Parsed<Pattern> {
        let mut pattern = Pattern {
            binder: None,
            variants: Vec::new(),
        };
        self.open_fragment();
        let binds = |word: String| word != "_" && !is_capitalised(&word) && !is_keyword(&word);
        let leads = is_pair(&self.tokens, self.at + 1, ':', ':')
            || matches!(self.ahead(1), Some(TokenTree::Group(_)));
        if self.word().is_some_and(binds) && !leads {
            pattern.binder = Some(self.ident("a name", example)?);
            if !self.eat_punct('@') {
                return Ok(pattern);
            }
        }
        if self.alternatives(&mut pattern.variants, example)? {
            pattern.variants.clear();
        }
        Ok(pattern)
    }

    /// Reads `A | B(x)`, and returns whether one of them is `_`.
    fn alternatives(
        &mut self,
        variants: &mut Vec<(Name, TokenStream)>,
        example: &str,
    ) -> Parsed<bool> {
        let mut any = false;
        self.eat_punct('|');
        loop {
            self.open_fragment();
            if self.eat_word("_") {
                any = true;
            } else if let Some(group) = self.eat_group(Delimiter::Parenthesis) {
                let mut inner = self.inside(&group);
                any |= inner.alternatives(variants, example)?;
                inner.finish(example)?;
            } else {
                // The enum is known, so a path before the variant adds nothing.
                while is_pair(&self.tokens, self.at + 1, ':', ':') {
                    self.at += 3;
                }
                let name = self.name("the name of an event or signal", example)?;
                let payload = self.eat_payload();
                variants.push((name, payload.map(TokenTree::from).into_iter().collect()));
            }
            if !self.eat_punct('|') {
                return Ok(any);
            }
        }
    }

    pub fn delay(&mut self, example: &str) -> Parsed<Delay> {
        let delay = self.expression(Until::Guard, example)?;
        let found = tokens::list(delay.tokens.clone());
        let negative = is_punct(found.first(), '-');
        let [TokenTree::Literal(literal)] = &found[usize::from(negative)..] else {
            return Ok(Delay::Rust(delay));
        };
        let written = literal.to_string().replace('_', "");
        let suffix = written.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let digits = &written[..written.len() - suffix.len()];
        let Ok(number) = digits.parse::<f64>() else {
            return Ok(Delay::Rust(delay));
        };
        if negative {
            self.diags.error(&delay.loc, "a delay cannot be negative");
        }
        if let Some(unit) = nanoseconds_in(suffix) {
            return Ok(Delay::Time(match digits.parse::<u128>() {
                Ok(whole) => whole.saturating_mul(unit),
                Err(_) => (number * unit as f64).round() as u128,
            }));
        }
        if suffix.is_empty()
            && let Some(unit) = self.word().filter(|word| nanoseconds_in(word).is_some())
        {
            self.error("a unit follows its number with no space")
                .help(format!("write `{digits}{unit}`"));
            self.at += 1;
            return Ok(Delay::Number(number));
        }
        // Beyond 2^53 an `f64` drops digits, so rustc reads the literal.
        if suffix.is_empty() && number < 9e15 {
            return Ok(Delay::Number(number));
        }
        if !suffix.is_empty()
            && suffix.chars().all(char::is_alphabetic)
            && !suffix.ends_with("size")
            && !suffix.starts_with('x')
        {
            self.unknown_unit(&delay.loc, suffix);
            return Ok(Delay::Number(number));
        }
        Ok(Delay::Rust(delay))
    }

    pub fn unknown_unit(&mut self, loc: &Loc, written: &str) {
        self.diags
            .error(loc, format!("unknown unit `{written}`"))
            .help("the units are `ns`, `us`, `ms`, `s`, `min` and `h`");
    }
}
