//! The part of a machine that its JSON file holds.

use std::collections::BTreeMap;

use super::{code, join, one_or_list};
use crate::chart::{
    Chart, Clock, Delay, Entry, Guard, Hook, Kind, Number, Operator, Pattern, ROOT, RequestKind,
    Roll, StateId, Target, Transition, Tree, Trigger, Value,
};
use crate::world::Name;

/// The keys and values of an object, in written order.
#[derive(Default)]
struct Object(Vec<String>);

impl Object {
    fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.0.push(format!("\"{key}\": {}", value.to_string()));
        self
    }

    fn maybe(self, key: &str, value: Option<impl ToString>) -> Self {
        value
            .into_iter()
            .fold(self, |this, value| this.with(key, value))
    }

    fn flag(self, key: &str, is_set: bool) -> Self {
        self.maybe(key, is_set.then_some(true))
    }

    /// Leaves the key out if the list is empty.
    fn list<T>(
        self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        text: impl FnMut(T) -> String,
    ) -> Self {
        let items = join(items, ", ", text);
        self.maybe(key, (!items.is_empty()).then(|| format!("[{items}]")))
    }

    fn map(self, key: &str, entries: impl Iterator<Item = (String, String)>) -> Self {
        let map = entries.fold(Self::default(), |map, (key, value)| map.with(&key, value));
        self.maybe(key, (!map.0.is_empty()).then(|| map.end()))
    }

    fn end(self) -> String {
        format!("{{{}}}", self.0.join(", "))
    }
}

fn object(key: &str, value: impl ToString) -> Object {
    Object::default().with(key, value)
}

fn typed(kind: &str) -> Object {
    object("type", quoted(kind))
}

fn quoted(text: &str) -> String {
    format!("\"{text}\"")
}

fn state_name(state: &StateId) -> String {
    format!("\"S{state}\"")
}

fn tag_name(tag: &usize) -> String {
    format!("\"R{tag}\"")
}

fn constant(number: impl ToString) -> String {
    object("value", number).end()
}

fn accessor(path: &str) -> String {
    object("accessor", format!("[{path}]")).end()
}

/// A call of a function that takes the world first.
fn call(function: &str, arguments: &[String]) -> String {
    let arguments = format!("[{}, {}]", accessor("\"w\""), arguments.join(", "));
    object("function", quoted(function))
        .with("args", arguments)
        .end()
}

fn flag(flag: usize) -> String {
    call("flag", &[constant(flag)])
}

pub fn file(chart: &Chart) -> String {
    let printer = |trigger| Printer { chart, trigger };
    let conditions = (chart.conditions.iter().enumerate().step_by(2))
        .map(|(id, guard)| (format!("c{id}"), printer(Trigger::When).guard(guard)));
    let templates = (chart.transitions().filter(|t| t.in_file)).filter_map(|t| {
        Some((
            format!("t{}", t.template?),
            printer(t.trigger).transition(t),
        ))
    });
    let requests = chart.requests.iter().enumerate().map(|(id, request)| {
        let object = match request.kind {
            RequestKind::Job { duration, exit } => {
                (typed("job").with("duration", duration)).maybe("exit", exit.as_ref().map(tag_name))
            }
            other => typed(other.keyword()),
        };
        let object = (object.with("priority", request.priority))
            .flag("urgent", request.urgent)
            .list("cancels", &request.cancels, tag_name);
        (format!("R{id}"), object.end())
    });
    let root = Object::default()
        .map("conditions", conditions)
        .map(
            "template_transitions",
            templates.collect::<BTreeMap<_, _>>().into_iter(),
        )
        .map("requests", requests)
        .list(
            "subsets",
            chart.subsets.iter().enumerate(),
            |(id, subset)| {
                object("name", format!("\"U{id}\""))
                    .list("without", &subset.states, state_name)
                    .list("without_tags", &subset.tags, tag_name)
                    .with("conditions", flag(id))
                    .end()
            },
        );
    state(chart, ROOT, root)
}

fn state(chart: &Chart, id: StateId, start: Object) -> String {
    let state = &chart.states[id];
    let indent = "  ".repeat(chart.upwards(id).count());
    let initial = state
        .children
        .iter()
        .find(|&&id| chart.states[id].marked_initial);
    let transitions = state.transitions.iter().filter(|t| t.in_file);
    let then = state.links.iter().find(|link| link.is_then);
    let links = state.links.iter().filter(|link| !link.is_then);
    start
        .flag("parallel", state.kind == Kind::Parallel)
        .flag("final", state.kind == Kind::Final)
        .maybe("initial", initial.map(state_name))
        .list("tags", &state.tags, tag_name)
        .list("links", links, |link| {
            (object("target", state_name(&link.target)).with("cost", link.cost)).end()
        })
        .maybe("then", then.map(|link| state_name(&link.target)))
        .maybe("busy", state.busy.map(flag))
        .list("transitions", transitions, |transition| {
            let trigger = transition.trigger;
            let text = match transition.template {
                Some(label) => object("template", format!("\"t{label}\"")).end(),
                None => Printer { chart, trigger }.transition(transition),
            };
            format!("\n{indent}  {text}")
        })
        .list("states", &state.children, |child| {
            let text = self::state(chart, *child, object("name", state_name(child)));
            format!("\n{indent}{text}")
        })
        .end()
}

/// Prints the parts of a transition with this trigger, which says where its payload is.
struct Printer<'c> {
    chart: &'c Chart,
    trigger: Trigger,
}

impl Printer<'_> {
    fn transition(&self, transition: &Transition) -> String {
        let pattern = |pattern| match pattern {
            Pattern::Named(name) => format!("\"{name:?}\""),
            Pattern::PingOrPong => r#"["Ping", "Pong"]"#.into(),
            Pattern::Any => quoted("*"),
            Pattern::CountOf(_) => unreachable!("a file cannot say it"),
        };
        let start = match transition.trigger {
            Trigger::When | Trigger::Decide => Object::default(),
            Trigger::Signal(signal) => object("signal", pattern(signal)),
            Trigger::Event(event) => object("event", pattern(event)),
            Trigger::After(delay) => object("after", self.delay(delay)),
            Trigger::Done => object(
                "done",
                transition
                    .done_in
                    .as_ref()
                    .map_or("true".into(), state_name),
            ),
            Trigger::Always => object("always", true),
            Trigger::Every(_) | Trigger::Error(_) | Trigger::Initial => {
                unreachable!("the block has it")
            }
        };
        let actions = match &transition.effect {
            Some(Hook::Actions(actions)) => &actions[..],
            _ => &[],
        };
        start
            .list("conditions", &transition.guard, |guard| self.guard(guard))
            .maybe(
                "target",
                transition.target.as_ref().map(|tree| self.tree(tree)),
            )
            .flag("reenter", transition.reenter)
            .maybe("cooldown", transition.cooldown.map(|it| self.delay(it)))
            .list("actions", actions, |&number| {
                let action = object("action", quoted("Say"));
                action.list("args", [number], |n| self.number(n)).end()
            })
            .end()
    }

    fn delay(&self, delay: Delay) -> String {
        let clock = self.chart.clock;
        match delay {
            Delay::Fixed(ticks) if clock == Clock::Ticks => ticks.to_string(),
            Delay::Fixed(ms) => format!("\"{ms}ms\""),
            Delay::Computed { label } => {
                let is_counted = matches!(clock, Clock::Ticks | Clock::U8 | Clock::U32);
                let function = if is_counted { "counts" } else { "seconds" };
                call(function, &[constant(label), constant(clock.grain())])
            }
        }
    }

    fn payload(&self, name: Name) -> String {
        match (self.trigger, name) {
            (Trigger::Event(_), Name::Count) => r#""events", "Count", "args", 0"#,
            (Trigger::Event(_), _) => r#""events", "Gift", "args", "gift""#,
            (_, Name::Count) => r#""signals", "Count", "args", "count""#,
            (_, _) => r#""signals", "Gift", "args", "gift""#,
        }
        .into()
    }

    fn number(&self, number: Number) -> String {
        match number {
            Number::Constant(number) => constant(number),
            Number::Field(field) => {
                accessor(&format!("\"{}\", \"n\"", self.chart.fields[field].name))
            }
            Number::Count => accessor(&self.payload(Name::Count)),
            Number::Gift => accessor(&(self.payload(Name::Gift) + ", \"n\"")),
            _ => unreachable!("a file cannot say it"),
        }
    }

    fn call(&self, function: &str, roll: Roll) -> String {
        call(function, &[constant(roll.label), self.number(roll.shown)])
    }

    fn guard(&self, guard: &Guard) -> String {
        let group = |kind, guards| typed(kind).list("conditions", guards, |g| self.guard(g));
        match guard {
            Guard::Roll(roll, operator, right) => match operator {
                Operator::Equal => typed("="),
                _ => typed(code::operator(*operator)),
            }
            .with("left", self.call("roll", *roll))
            .with("right", constant(right)),
            Guard::IsIn(state) => typed("in").with("state", state_name(state)),
            Guard::Flag(_) => unreachable!("only the conditions of an imported chart read flags"),
            Guard::Condition(id) => return format!("\"[c{id}]\""),
            Guard::Not(inner) => typed("not").with("condition", self.guard(inner)),
            Guard::All(guards) => group("all", guards),
            Guard::Any(guards) => group("any", guards),
            Guard::Let(..) => unreachable!("a file cannot say it"),
        }
        .end()
    }

    fn tree(&self, tree: &Tree) -> String {
        match tree {
            Tree::Leaf(target) => self.target(target),
            Tree::If(guard, yes, no) => {
                let branch = object("conditions", self.guard(guard)).with("target", self.tree(yes));
                (typed("decision").list("branches", [branch], Object::end))
                    .maybe("default", no.as_ref().map(|no| self.tree(no)))
                    .end()
            }
            Tree::Choice {
                roll,
                arms,
                otherwise,
            } => {
                let (kind, key) = if roll.is_some() {
                    ("random", "weight")
                } else {
                    ("best", "score")
                };
                typed(kind)
                    .maybe("roll", roll.map(|it| self.call("share", it)))
                    .list("branches", arms, |(roll, arm)| {
                        object(key, self.call("weight", *roll))
                            .with("target", self.tree(arm))
                            .end()
                    })
                    .maybe("default", otherwise.as_ref().map(|it| self.tree(it)))
                    .end()
            }
            Tree::Do(..) => unreachable!("the block has it"),
            Tree::Match(..) => unreachable!("a file cannot say it"),
        }
    }

    fn target(&self, target: &Target) -> String {
        let (memory, otherwise) = match target {
            Target::Stay => return typed("stay").end(),
            Target::Pass | Target::Defer | Target::Within(_) => unreachable!("the block has it"),
            Target::States(entry) => return self.entry(entry),
            Target::Next(entry) => return typed("next").map("transfer", self.values(entry)).end(),
            Target::Push(entry) => return typed("push").with("state", self.entry(entry)).end(),
            Target::Unwind(entry) => return typed("unwind").with("state", self.entry(entry)).end(),
            Target::Pop(otherwise) => (typed("pop"), otherwise),
            Target::History {
                of,
                deep,
                fresh,
                otherwise,
            } => {
                let memory = typed(if *deep { "deep_history" } else { "history" });
                (
                    memory.with("state", state_name(of)).flag("fresh", *fresh),
                    otherwise,
                )
            }
            Target::Previous {
                except,
                fresh,
                otherwise,
            } => {
                let memory = typed("history_first").list("ignore", except, state_name);
                (memory.flag("restore_transfer_variables", !fresh), otherwise)
            }
        };
        (memory.maybe("default", otherwise.as_ref().map(|entry| self.entry(entry)))).end()
    }

    fn values(&self, entry: &Entry) -> impl Iterator<Item = (String, String)> {
        let name = |field: usize| &self.chart.fields[field].name;
        entry.values.iter().map(move |&(field, value)| {
            let value = match value {
                Value::Made(roll) => self.call("make", roll),
                Value::Bare(source) => accessor(&quoted(name(source))),
                Value::Gift => accessor(&self.payload(Name::Gift)),
                Value::Taken(_) => unreachable!("a file cannot say it"),
            };
            (name(field).clone(), value)
        })
    }

    fn entry(&self, entry: &Entry) -> String {
        let mut states: Vec<_> = entry.states.iter().map(state_name).collect();
        if !entry.values.is_empty() {
            states[0] = object("state", &states[0])
                .map("transfer", self.values(entry))
                .end();
        }
        one_or_list(&states)
    }
}
