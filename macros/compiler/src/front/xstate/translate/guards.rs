//! Guards, as the block's conditions.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Translator;
use super::names::{self, Names};
use crate::front::xstate::config::{self, Chart, Guard, Text};
use crate::names::snake_case;
use crate::syntax::{Body, Cond};

/// The condition that each named guard stands for.
pub struct Guards {
    names: Names,

    /// Guards that have one set of `params`, and whose condition in the block is named without them.
    without_params: HashSet<String>,
}

impl Guards {
    pub fn new(chart: &Chart, block: &Body) -> Self {
        let declared: HashSet<&str> = (block.conditions.iter())
            .map(|(name, _)| name.rust.as_str())
            .collect();
        let mut named = BTreeMap::new();
        for transition in chart.states.iter().flat_map(|state| state.transitions()) {
            if let Some(guard) = &transition.guard {
                collect(guard, &mut named);
            }
        }
        let mut per_name: HashMap<&str, usize> = HashMap::new();
        let mut per_rust_name: HashMap<String, usize> = HashMap::new();
        for (text, name) in &named {
            *per_name.entry(&name.text).or_default() += 1;
            *per_rust_name.entry(snake_case(text)).or_default() += 1;
        }

        let mut written = Vec::new();
        let mut without_params = HashSet::new();
        for (text, name) in &named {
            let mut rust = snake_case(text);
            if per_rust_name[&rust] > 1 {
                rust = snake_case(&with_symbols_as_words(text));
            }
            if *text != name.text && per_name[&*name.text] == 1 && !declared.contains(&*rust) {
                let plain = [name.text.clone(), snake_case(&name.text)];
                if let Some(plain) = plain.into_iter().find(|plain| declared.contains(&**plain)) {
                    without_params.insert(text.clone());
                    rust = plain;
                }
            }
            written.push(names::name(text, rust, &name.loc));
        }
        Self {
            names: Names::new(written, &declared, &[]),

            without_params,
        }
    }
}

/// A guard with other `params` is another condition.
fn spelling(name: &Text, params: &str) -> String {
    match params {
        "" => name.text.clone(),
        _ => format!("{}({params})", name.text),
    }
}

fn collect<'a>(guard: &'a Guard, named: &mut BTreeMap<String, &'a Text>) {
    match guard {
        Guard::Named(name, params) => {
            named.entry(spelling(name, params)).or_insert(name);
        }
        Guard::In(..) => {}
        Guard::Not(inner) => collect(inner, named),
        Guard::All(inner) | Guard::Any(inner) => inner.iter().for_each(|one| collect(one, named)),
    }
}

/// Tells `n < 3` from `n > 3`, which numbering would leave the reader to guess.
fn with_symbols_as_words(text: &str) -> String {
    const WORDS: [(&str, &str); 12] = [
        ("!==", " ne "),
        ("===", " eq "),
        ("!=", " ne "),
        ("==", " eq "),
        ("<=", " le "),
        (">=", " ge "),
        ("&&", " and "),
        ("||", " or "),
        ("=", " eq "),
        ("<", " lt "),
        (">", " gt "),
        ("!", " not "),
    ];
    (WORDS.iter()).fold(text.to_owned(), |text, (symbol, word)| {
        text.replace(symbol, word)
    })
}

impl Translator<'_> {
    /// The condition for a guard of one of `source`'s transitions.
    pub(super) fn condition(&mut self, source: usize, guard: &Guard) -> Cond {
        let mut each = |guards: &[Guard]| {
            let conditions = guards.iter().map(|guard| self.condition(source, guard));
            conditions.collect()
        };
        match guard {
            Guard::All(guards) => Cond::All(each(guards)),
            Guard::Any(guards) => Cond::Any(each(guards)),
            Guard::Not(guard) => Cond::Not(Box::new(self.condition(source, guard))),
            Guard::Named(name, params) => self.named_condition(name, params),
            Guard::In(path, levels) => {
                let start = levels.and_then(|levels| self.chart.upwards(source).nth(levels));
                match self.chart.find(start.unwrap_or(0), path, self.diags) {
                    Some(state) if !self.chart.states[state].is_history() => {
                        Cond::In(self.path(state, &path.loc))
                    }
                    _ => Cond::Any(Vec::new()),
                }
            }
        }
    }

    fn named_condition(&mut self, guard: &Text, params: &str) -> Cond {
        let name = self.guards.names.get(&spelling(guard, params), &guard.loc);
        if self.guards.without_params.remove(&name.text) {
            let message = format!("the condition `{}` is not given `{params}`", name.rust);
            self.diags.warning(&guard.loc, message).help(format!(
                "name it `{}`, so that changing the `params` asks for a new condition",
                snake_case(&name.text)
            ));
        }
        let mut declared = self.block.conditions.iter();
        if config::is_inline_code(&guard.text) && !declared.any(|(one, _)| one.rust == name.rust) {
            let line = format!("condition {} = ..;", name.ident());
            self.refuse_inline_code("guard", &name, &line);
            return Cond::Any(Vec::new());
        }
        Cond::Named(name)
    }
}
