//! Targets and decision trees.

use proc_macro2::{Delimiter, Group, TokenTree};

use super::expression::Until;
use super::parser::{Parsed, Parser, Reported};
use crate::limits::BLOCK_NESTING;
use crate::names::Name;
use crate::syntax::{
    Choice, Code, Destination, FieldValue, History, Path, Previous, Stacking, Target, Value,
};
use crate::tokens;

const EXAMPLE: &str = "=> Attack { enemy }";

impl Parser<'_> {
    /// The target after `=>`.
    pub fn target(&mut self) -> Parsed<Target> {
        self.target_within(false, BLOCK_NESTING)
    }

    /// The tree of a `decide`.
    pub fn tree(&mut self) -> Parsed<Target> {
        const EXAMPLE: &str = "decide if low_hp { Flee } else if enemy_near { Attack };";
        if !["if", "match", "random", "best"]
            .iter()
            .any(|word| self.is_word(word))
        {
            return self.fail("`if`, `match`, `random` or `best`", EXAMPLE);
        }
        self.target_within(true, BLOCK_NESTING)
    }

    /// A target of at most `room` levels. Where it `decides`, an `if` may lack its `else`.
    fn target_within(&mut self, decides: bool, room: usize) -> Parsed<Target> {
        let Some(room) = room.checked_sub(1) else {
            self.error(format!(
                "a target nests more than {BLOCK_NESTING} levels deep"
            ));
            return Err(Reported);
        };
        self.open_fragment();
        let reenter = self.eat_word("reenter");
        let loc = self.loc();
        let mut target = if self.eat_word("stay") {
            Target::Stay
        } else if self.eat_word("pass") {
            Target::Pass
        } else if self.is_word("if") {
            self.branches(decides, room)?
        } else if self.eat_word("match") {
            self.arms(decides, room)?
        } else if self.is_word("random") || self.is_word("best") {
            Target::Choice(self.choice(decides, room)?)
        } else if let Some(stacking) = [Stacking::Push, Stacking::Unwind]
            .into_iter()
            .find(|it| self.eat_word(it.word()))
        {
            Target::Stacked(stacking, Box::new(self.target_within(decides, room)?), loc)
        } else if self.eat_word("pop") {
            Target::Pop(self.otherwise(decides, room)?, loc)
        } else if let Some(braces) = self.eat_group(Delimiter::Brace) {
            self.leaf(&braces, decides, room)?
        } else if self.is_word("previous")
            || (self.is_word("fresh") && tokens::is_word(self.ahead(1), "previous"))
        {
            self.previous(decides, room)?
        } else if let Some(list) = self.eat_group(Delimiter::Bracket) {
            const SEVERAL: &str = "=> [Legs.Walk, Arms.Aim]";
            let mut inner = self.inside(&list);
            if inner.is_done() {
                return inner.fail("a state", SEVERAL);
            }
            Target::States {
                destinations: inner.commas(SEVERAL, |parser| parser.destination(false, room))?,
                reenter,
            }
        } else {
            Target::one(self.destination(decides, room)?)
        };
        if reenter {
            target.set_reenter(true);
        }
        Ok(target)
    }

    /// `{ TARGET }`. In a `decide`, `{}` is a branch that does not trigger.
    fn leaf(&mut self, braces: &Group, decides: bool, room: usize) -> Parsed<Target> {
        let mut inner = self.inside(braces);
        if decides && inner.is_done() {
            return Ok(Target::If {
                branches: Vec::new(),
                otherwise: None,
            });
        }
        let target = inner.branch(decides, room)?;
        inner.eat_punct(';');
        inner.finish("if low_hp { Flee } else { Attack }")?;
        Ok(target)
    }

    /// The target of a branch or an arm, with its own `do` if it has one.
    fn branch(&mut self, decides: bool, room: usize) -> Parsed<Target> {
        let target = self.target_within(decides, room)?;
        let mut effects = Vec::new();
        while self.eat_word("do") {
            effects.extend(self.effects("Cooling do { .. }")?);
        }
        Ok(match effects.is_empty() {
            true => target,
            false => Target::Do(Box::new(target), effects),
        })
    }

    fn branches(&mut self, decides: bool, room: usize) -> Parsed<Target> {
        const EXAMPLE: &str = "if low_hp { Flee } else { Attack }";
        let loc = self.loc();
        let mut branches = Vec::new();
        let otherwise = loop {
            if !self.eat_word("if") {
                let braces = self.group(Delimiter::Brace, EXAMPLE)?;
                break Some(Box::new(self.leaf(&braces, decides, room)?));
            }
            let condition = self.condition(Until::Brace, EXAMPLE)?;
            let Ok(braces) = self.group(Delimiter::Brace, EXAMPLE) else {
                // The half-typed condition is kept, so that an editor sees it.
                branches.push((condition, Target::Stay));
                break None;
            };
            branches.push((condition, self.leaf(&braces, decides, room)?));
            if !self.eat_word("else") {
                if !decides {
                    let message = "this `if` has no `else`, so the transition could have no target";
                    let fix =
                        "add `else { stay }`, or write `decide if ..;`, which may leave it out";
                    self.diags.error(&loc, message).help(fix);
                }
                break None;
            }
        };
        Ok(Target::If {
            branches,
            otherwise,
        })
    }

    fn arms(&mut self, decides: bool, room: usize) -> Parsed<Target> {
        const EXAMPLE: &str = "match npc.mood { Mood::Calm => Patrol, _ => Attack }";
        let scrutinee = self.expression(Until::Brace, EXAMPLE)?;
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut inner = self.inside(&braces);
        let mut arms = Vec::new();
        while !inner.is_done() {
            let (_, is_kept) = inner.configured_attributes();
            let pattern = tokens::stream(inner.skip(Until::Guard));
            if pattern.is_empty() {
                return inner.fail("a pattern", EXAMPLE);
            }
            let guard = if inner.eat_word("if") {
                Some(inner.condition(Until::End, EXAMPLE)?)
            } else {
                None
            };
            if !inner.arrow() {
                return inner.fail("`=>`", EXAMPLE);
            }
            let target = inner.branch(decides, room)?;
            arms.extend(is_kept.then_some((pattern, guard, target)));
            inner.end_of_arm(EXAMPLE)?;
        }
        Ok(Target::Match { scrutinee, arms })
    }

    /// The comma after an arm, which the last one and one in braces may lack.
    fn end_of_arm(&mut self, example: &str) -> Parsed<()> {
        let follows_braces = tokens::is_group(self.tokens.get(self.at - 1), Delimiter::Brace);
        match self.eat_punct(',') || self.is_done() || follows_braces {
            true => Ok(()),
            false => self.fail("`,`", example),
        }
    }

    /// `random(ROLL) { .. }` or `best { .. }`, and its `else`.
    fn choice(&mut self, decides: bool, room: usize) -> Parsed<Choice> {
        let is_random = self.is_word("random");
        let example = match is_random {
            true => "random(npc.roll()) { 3 => Jab, 1 => Smash }",
            false => "best { npc.hunger => Eat, npc.fear => Flee }",
        };
        self.at += 1;
        let mut roll = None;
        if is_random {
            let parentheses = self.group(Delimiter::Parenthesis, example)?;
            let mut inner = self.inside(&parentheses);
            roll = Some(Value::Rust(inner.expression(Until::Comma, example)?));
            inner.finish(example)?;
        }
        let braces = self.group(Delimiter::Brace, example)?;
        let mut inner = self.inside(&braces);
        if inner.is_done() {
            return inner.fail("a number and its target", example);
        }
        let mut arms = Vec::new();
        while !inner.is_done() {
            let (_, is_kept) = inner.configured_attributes();
            let number = Value::Rust(inner.expression(Until::Comma, example)?);
            if !inner.arrow() {
                return inner.fail("`=>`", example);
            }
            let target = inner.branch(decides, room)?;
            arms.extend(is_kept.then_some((number, target)));
            inner.end_of_arm(example)?;
        }
        let otherwise = self.otherwise(decides, room)?;
        Ok(Choice {
            roll,
            arms,
            otherwise,
        })
    }

    fn otherwise(&mut self, decides: bool, room: usize) -> Parsed<Option<Box<Target>>> {
        Ok(if self.eat_word("else") {
            Some(Box::new(self.target_within(decides, room)?))
        } else {
            None
        })
    }

    fn previous(&mut self, decides: bool, room: usize) -> Parsed<Target> {
        const EXAMPLE: &str = "previous(except Charging, Docking)";
        let fresh = self.eat_word("fresh");
        let loc = self.loc();
        self.at += 1;
        let mut except = Vec::new();
        if let Some(group) = self.eat_group(Delimiter::Parenthesis) {
            let mut inner = self.inside(&group);
            if !inner.is_done() {
                inner.keyword("except", EXAMPLE)?;
            }
            except = inner.commas(EXAMPLE, |parser| parser.path(EXAMPLE))?;
        }
        Ok(Target::Previous(Previous {
            except,
            fresh,
            reenter: false,
            otherwise: self.otherwise(decides, room)?,
            loc,
        }))
    }

    fn destination(&mut self, decides: bool, room: usize) -> Parsed<Destination> {
        if self.eat_word("within") {
            let path = self.path("=> within Parent")?;
            return Ok(Destination {
                values: self.values()?,
                within: true,
                ..Destination::new(path)
            });
        }
        if self.eat_word("next") {
            let next = Destination::next(self.last_loc());
            return Ok(Destination {
                values: self.values()?,
                ..next
            });
        }

        let fresh = self.eat_word("fresh");
        let deep = self.eat_word("deep_history");
        let has_history = deep || self.eat_word("history");
        let path = if has_history {
            let parentheses = self.group(Delimiter::Parenthesis, "history(Clean)")?;
            let mut inner = self.inside(&parentheses);
            let path = inner.path("history(Clean)")?;
            inner.finish("history(Clean)")?;
            path
        } else if fresh {
            let expected = "`history`, `deep_history` or `previous`";
            return self.fail(expected, "fresh history(Clean)");
        } else {
            self.path(EXAMPLE)?
        };
        let values = self.values()?;
        let mut history = None;
        if has_history {
            let otherwise = self.otherwise(decides, room)?;
            history = Some(History {
                deep,
                fresh,
                otherwise,
            });
        }
        Ok(Destination {
            values,
            history,
            ..Destination::new(path)
        })
    }

    /// `Idle` or `Clean.Idle`.
    pub fn path(&mut self, example: &str) -> Parsed<Path> {
        self.open_fragment();
        let loc = self.loc();
        let mut segments = vec![self.name("a state's name", example)?];
        while self.eat_punct('.') || self.eat_pair(':', ':') {
            segments.push(self.name("a state's name", example)?);
        }
        Ok(Path {
            segments,
            absolute: false,
            loc,
        })
    }

    fn values(&mut self) -> Parsed<Vec<FieldValue>> {
        if self.is_group(Delimiter::Parenthesis) {
            return self.fail("`{`", EXAMPLE);
        }
        let Some(braces) = self.eat_group(Delimiter::Brace) else {
            return Ok(Vec::new());
        };
        self.inside(&braces)
            .configured_list(EXAMPLE, |parser, _| parser.value())
    }

    /// `field: value`, or `field` alone.
    fn value(&mut self) -> Parsed<FieldValue> {
        let example = "=> Attack { enemy: id }` or `=> Attack do { .. }";
        let name = self.ident("a field's name", example)?;
        let value = if self.eat_punct(':') {
            self.expression(Until::Comma, "=> Attack { enemy: id }")?
        } else if self.is_done() || self.is_punct(',') {
            Code::new(&[TokenTree::Ident(name.clone())])
        } else {
            let fix = "these braces give the target's fields; code goes after `do`: `=> Attack do { .. }`";
            self.expected("`:` or `,`").help(fix);
            return Err(Reported);
        };
        Ok(FieldValue {
            name: Name::of(&name),
            value: Value::Rust(value),
        })
    }
}
