//! The actions of a chart: those it names, and the pair that each `invoke` becomes.

use std::collections::HashMap;

use proc_macro2::TokenStream;

use super::Translator;
use super::names::{self, Names};
use crate::front::json::document::{Json, Member, Node};
use crate::front::xstate::config::{self, Action, Chart, Invoke};
use crate::names::{Name, pascal_case, snake_case};
use crate::syntax::{Body, Constant, Construct, Effect, Enum, Operand, OperandKind};

/// What each invoke is called in its actions and events, by its id.
pub struct Labels(HashMap<String, String>);

impl Labels {
    /// Work with no name, or with one that other work has too, is called after its state.
    pub fn new(chart: &Chart) -> Self {
        let mut invokes = HashMap::new();
        for state in &chart.states {
            for invoke in &state.invokes {
                invokes.entry(&invoke.id.text).or_insert((state, invoke));
            }
        }
        let mut labels: HashMap<String, String> = HashMap::new();
        for with_state in [false, true] {
            let label = |&(state, invoke): &(&config::State, &Invoke)| match &invoke.label {
                Some(label) if with_state => Some(format!("{}.{label}", state.key.text)),
                None if with_state => Some(state.key.text.clone()),
                label => label.clone(),
            };
            let mut uses: HashMap<String, usize> =
                (labels.values()).map(|label| (label.clone(), 1)).collect();
            for label in invokes.values().filter_map(label) {
                *uses.entry(label).or_default() += 1;
            }
            invokes.retain(|&id, place| {
                let unique = label(place).filter(|label| uses[label] == 1);
                labels.extend(unique.clone().map(|label| (id.clone(), label)));
                unique.is_none()
            });
        }
        Self(labels)
    }

    pub fn of<'a>(&'a self, invoke: &'a Invoke) -> &'a str {
        self.0.get(&invoke.id.text).unwrap_or(&invoke.id.text)
    }
}

/// The action that starts or stops an invoke, as `verb` says.
fn invoke_action(verb: &str, invoke: &Invoke, labels: &Labels) -> Name {
    let label = labels.of(invoke);
    let rust = pascal_case(verb) + &pascal_case(label);
    names::name(&format!("xstate.{verb}.{label}"), rust, &invoke.id.loc)
}

/// The name of every action in the chart.
pub fn names(chart: &Chart, labels: &Labels, block: &Body) -> Names {
    let mut written = Vec::new();
    for state in &chart.states {
        for action in state.actions() {
            if let Action::Named(call) = action {
                written.push(Name::pascal(&call.name.text, call.name.loc.clone()));
            }
        }
        for invoke in &state.invokes {
            written.extend(["start", "stop"].map(|verb| invoke_action(verb, invoke, labels)));
        }
    }
    Names::new(written, &names::variants(block.actions.as_ref()), &[])
}

impl Translator<'_> {
    pub(super) fn effects(&mut self, actions: &[Action]) -> Vec<Effect> {
        actions.iter().map(|action| self.effect(action)).collect()
    }

    fn effect(&mut self, action: &Action) -> Effect {
        self.effects += 1;
        match action {
            Action::Raise(event) => {
                self.raises += 1;
                let name = self.events.name(&event.name.text, &event.name.loc);
                let declared = self.block.events.as_ref();
                Effect::Raise(self.construct(name, &event.params, "events", declared))
            }
            Action::Named(call) => {
                let name = self.actions.get(&call.name.text, &call.name.loc);
                let declared = self.block.actions.as_ref();
                if config::is_inline_code(&name.text)
                    && !names::variants(declared).contains(&*name.rust)
                {
                    let line = format!("actions {{ {} }}", name.rust);
                    self.refuse_inline_code("action", &name, &line);
                }
                if name.text == "xstate.assign" && !names::variants(declared).contains(&*name.rust)
                {
                    let message = format!(
                        "`xstate.assign` is returned as the action `{}`: what it assigns is not carried over, and later guards do not see it",
                        name.rust
                    );
                    self.diags.warning(&name.loc, message).help(format!("write a named action or a hook in its place, or add to the block: `actions {{ {} {{ assignment: &'static str }} }}`", name.rust));
                    return Effect::Action(Construct::Variant(name, TokenStream::new()));
                }
                Effect::Action(self.construct(name, &call.params, "actions", declared))
            }
        }
    }

    fn invoke_name(&self, verb: &str, invoke: &Invoke) -> Name {
        let written = invoke_action(verb, invoke, &self.labels);
        self.actions.get(&written.text, &written.loc)
    }

    pub(super) fn invoke_action(
        &mut self,
        verb: &str,
        invoke: &Invoke,
        input: &[&Member],
    ) -> Effect {
        self.effects += 1;
        let name = self.invoke_name(verb, invoke);
        Effect::Action(self.construct(name, input, "actions", self.block.actions.as_ref()))
    }

    /// The actions that start and stop the work of each id. It warns where one id is not one piece of work.
    pub(super) fn work(&mut self) -> Vec<[Name; 2]> {
        let chart = self.chart;
        let mut work = Vec::new();
        let mut latest: HashMap<&str, (usize, &Invoke)> = HashMap::new();
        for (index, state) in chart.states.iter().enumerate() {
            for invoke in &state.invokes {
                let Some((other, earlier)) = latest.insert(&invoke.id.text, (index, invoke)) else {
                    work.push(["start", "stop"].map(|verb| self.invoke_name(verb, invoke)));
                    continue;
                };
                let around = chart.upwards(index).find(|&it| chart.is_within(other, it));
                let overlaps = around.is_some_and(|it| {
                    it == other || chart.states[it].kind == config::Kind::Parallel
                });
                if overlaps || earlier.source != invoke.source {
                    let message = format!(
                        "two invokes have the id `{}`, so they share their actions and events",
                        invoke.id.text
                    );
                    let warning = self.diags.warning(&invoke.id.loc, message);
                    warning
                        .related(&earlier.id.loc, "the other is here")
                        .help("give each its own `id`");
                }
            }
        }
        work
    }

    /// A variant, with the file's data in the fields that the block declares for it.
    fn construct(
        &mut self,
        name: Name,
        params: &[&Member],
        keyword: &str,
        declared: Option<&Enum>,
    ) -> Construct {
        let variants = declared.into_iter().flat_map(|declared| &declared.variants);
        let fields: Vec<Name> = (variants.filter(|variant| variant.name.rust == name.rust))
            .flat_map(|variant| &variant.fields)
            .filter_map(|field| field.name.as_ref().map(Name::of))
            .collect();
        let mut values = Vec::new();
        let mut lost = None;
        for param in params {
            let spellings = [param.key.clone(), snake_case(&param.key)];
            match fields.iter().find(|field| spellings.contains(&field.rust)) {
                Some(field) => {
                    let mut field = field.clone();
                    field.loc = param.loc.clone();
                    values.push((field, constant(&param.value)));
                }
                None => lost = lost.or(Some(param)),
            }
        }
        if let Some(lost) = lost {
            let fields: Vec<String> = (params.iter())
                .map(|param| format!("{}: {}", snake_case(&param.key), rust_type(&param.value)))
                .collect();
            let message = format!("`{}` is not passed on with `{}`", lost.key, name.text);
            self.diags.warning(&lost.loc, message).help(format!(
                "to receive it, add to the block: `{keyword} {{ {} {{ {} }} }}`",
                name.rust,
                fields.join(", ")
            ));
        }
        if fields.is_empty() {
            Construct::Variant(name, TokenStream::new())
        } else {
            Construct::Data(name, values)
        }
    }
}

/// A list or an object is passed as its JSON text.
fn constant(node: &Node) -> Operand {
    let constant = (node.as_constant()).unwrap_or_else(|| Constant::Text(node.to_string()));
    Operand {
        kind: OperandKind::Constant(constant),
        loc: node.loc.clone(),
    }
}

fn rust_type(node: &Node) -> &'static str {
    match node.value {
        Json::Null => "Option<&'static str>",
        Json::Bool(_) => "bool",
        Json::Integer(_) => "i64",
        Json::Float(_) => "f64",
        Json::Text(_) | Json::Array(_) | Json::Object(_) => "&'static str",
    }
}
