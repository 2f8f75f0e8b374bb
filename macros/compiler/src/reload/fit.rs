//! Whether an edited file still describes the machine that was compiled, its transitions aside.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::key::{Keyed, adjustable};
use crate::describe;
use crate::diagnostic::Diagnostics;
use crate::model::{Construct, Effect, Hook, Model, ROOT, StateId, Target, TransitionId, Trigger};
use crate::plan::Plan;
use crate::source::{Loc, SourceFile};
use crate::syntax::{Body, Enum, Field, HOST, Kind, Request, State};

/// Reports that `what` is more than rules can change.
pub fn rebuild(diags: &mut Diagnostics, loc: &Loc, what: &str) {
    diags
        .error(loc, format!("{what} needs a rebuild"))
        .help("the running program has no code for it: build the program again, or undo this edit");
}

/// Reports the edits of one file.
struct Edits<'a> {
    file: &'a Rc<SourceFile>,
    diags: &'a mut Diagnostics,
}

impl Edits<'_> {
    /// An edit that has no place in the file is shown at its start.
    fn refuse(&mut self, loc: &Loc, what: &str) {
        let start = self.file.loc(0..0);
        rebuild(self.diags, if loc.in_file() { loc } else { &start }, what);
    }

    fn align_enum(&mut self, kind: &str, old: &Option<Enum>, new: &mut Option<Enum>) {
        let known = old.iter().flat_map(|old| &old.variants);
        let known: BTreeSet<&String> = known.map(|variant| &variant.name.rust).collect();
        for name in new.iter().flat_map(|new| &new.variants).map(|it| &it.name) {
            if !known.contains(&name.rust) {
                self.refuse(&name.loc, &format!("the new {kind} `{name}`"));
            }
        }
        for variant in new
            .iter()
            .flat_map(|new| &new.variants)
            .filter(|it| it.lasts.is_some())
        {
            self.refuse(&variant.name.loc, "a signal that lasts");
        }

        new.clone_from(old);
    }

    fn align_requests(&mut self, old: &[Request], new: &mut [Request]) {
        let place = |one: &Request| old.iter().position(|it| it.name.rust == one.name.rust);
        new.sort_by_key(place);
        if let Some(Request { name, .. }) = new.first().filter(|it| place(it).is_none()) {
            self.refuse(&name.loc, &format!("the new request `{name}`"));
        } else if new.len() < old.len() {
            self.refuse(&Loc::default(), "removing a request");
        }
    }

    fn align_state(&mut self, old: &State, new: &mut State) {
        let errors = self.diags.errors();
        let name = &new.name;
        let names = old.children.iter().map(|child| &child.name.rust);
        let places: HashMap<&String, usize> = names.zip(0..).collect();
        let place = |child: &State| places.get(&child.name.rust).copied();
        for State { name, .. } in new.children.iter().filter(|it| place(it).is_none()) {
            self.refuse(&name.loc, &format!("the new state `{name}`"));
        }
        let present: BTreeSet<Option<usize>> = new.children.iter().map(place).collect();
        for child in old
            .children
            .iter()
            .filter(|it| !present.contains(&place(it)))
        {
            self.refuse(&name.loc, &format!("removing the state `{}`", child.name));
        }
        let variables = |state: &State| {
            let value = |it: &Field| it.default.as_ref().map(|code| code.tokens.to_string());
            let own = state.fields.iter().filter(|it| it.variable.is_some());
            Vec::from_iter(own.map(|it| (it.name.to_string(), it.variable, value(it))))
        };
        if variables(old) != variables(new) {
            self.refuse(&name.loc, &format!("changing the variables of `{name}`"));
        }
        if new.used.is_some() {
            self.refuse(&name.loc, &format!("using a file in `{name}`"));
        }
        // Two spellings of one name are reported when they are resolved.
        if self.diags.errors() > errors || new.children.len() != old.children.len() {
            return;
        }
        let first =
            initial(new).map(|it| (place(it), it.initial.clone().unwrap_or(it.name.loc.clone())));
        if new.kind != old.kind {
            self.refuse(
                &name.loc,
                &format!("changing what kind of state `{name}` is"),
            );
        } else if new.kind == Kind::Parallel && !new.children.is_sorted_by_key(place) {
            self.refuse(&name.loc, &format!("reordering the regions of `{name}`"));
        } else if let Some((at, loc)) = &first
            && *at != initial(old).and_then(place)
        {
            self.refuse(loc, "another initial state");
        }
        new.children.sort_by_key(place);
        if let Some((Some(at), loc)) = first {
            new.children[at].initial = Some(loc);
        }
        for (old, new) in old.children.iter().zip(&mut new.children) {
            self.align_state(old, new);
        }
    }
}

/// Puts the new file's states, events, signals, actions and requests in the compiled order, so that
/// they get the same ids. Returns whether it has the same ones.
pub(super) fn align(
    old: &Body,
    new: &mut Body,
    file: &Rc<SourceFile>,
    diags: &mut Diagnostics,
) -> bool {
    let errors = diags.errors();
    let mut edits = Edits { file, diags };
    edits.align_state(&old.root, &mut new.root);
    edits.align_enum("event", &old.events, &mut new.events);
    edits.align_enum("signal", &old.signals, &mut new.signals);
    edits.align_enum("action", &old.actions, &mut new.actions);
    edits.align_requests(&old.requests, &mut new.requests);
    diags.errors() == errors
}

fn initial(state: &State) -> Option<&State> {
    let marked = state.children.iter().find(|child| child.initial.is_some());
    let first = marked.or(state.children.first());
    first.filter(|_| state.kind != Kind::Parallel)
}

/// All of an effect, its constants too.
fn effect_text(model: &Model, state: StateId, effect: &Effect) -> String {
    let mut text = effect.key(model, state).text;
    if let Effect::Action(Construct::Data(_, fields)) | Effect::Raise(Construct::Data(_, fields)) =
        effect
    {
        text.extend(
            fields
                .iter()
                .map(|it| format!(" {:?}", adjustable(model, effect, it))),
        );
    }
    text
}

/// All of one of the block's transitions, which can use the file's conditions and templates.
fn transition_text(model: &Model, id: TransitionId) -> Vec<String> {
    let transition = &model[id];
    let state = transition.source;
    let trigger = describe::trigger(model, &transition.trigger, HOST);
    let mut parts = vec![format!(
        "{trigger:?} {} {:?}",
        transition.guard.is_some(),
        transition.done_in
    )];
    parts.extend(
        transition
            .cooldown
            .iter()
            .map(|it| describe::delay(model, it, HOST)),
    );
    let conditions = transition.conditions().into_iter();
    parts.extend(conditions.map(|cond| cond.key(model, state).text));
    let effects = transition.all_effects().into_iter();
    parts.extend(effects.map(|effect| effect_text(model, state, effect)));
    transition.target.each_target(&mut |target| match target {
        Target::States {
            destinations,
            reenter,
        } => {
            for one in destinations {
                let history = one.history.as_ref().map(|it| (it.deep, it.fresh));
                parts.push(format!(
                    "{:?} {reenter} {history:?} {}",
                    one.state, one.within
                ));
                for (name, value) in &one.values {
                    let value = (value.clone(), 0).key(model, state).text;
                    parts.push(format!("{}: {value}", name.rust));
                }
            }
        }
        Target::Previous(it) => parts.push(format!("{:?}", (&it.except, it.fresh, it.reenter))),
        Target::If { branches, .. } => parts.push(format!("if {}", branches.len())),
        Target::Match { arms, .. } => parts.push(format!("match {}", arms.len())),
        Target::Do(_, effects) => parts.push(format!("do {}", effects.len())),
        Target::Choice(choice) => parts.extend(
            choice
                .numbers()
                .map(|it| (it.clone(), 0).key(model, state).text),
        ),
        // A reloadable machine has no stack.
        Target::Stacked(..) | Target::Pop(..) => {}
        Target::None | Target::Stay | Target::Pass | Target::Defer => {
            parts.push(format!("{target:?}"))
        }
    });
    parts
}

/// The transitions of `state` that the block has.
fn compiled_in(model: &Model, state: StateId) -> impl Iterator<Item = TransitionId> {
    model.transitions_of(state).filter(|&id| !model.is_rule(id))
}

/// Each part of a state that rules cannot change, as text, after what a message calls it.
fn fixed_parts(model: &Model, state: StateId) -> [(&'static str, Vec<String>); 4] {
    let mut hooks = Vec::from_iter(&model[state].hooks);
    hooks.sort_by_key(|hook| hook.moment as usize);
    let hook = |it: &Hook| {
        format!(
            "{:?} {} {}",
            it.moment,
            it.is_eager,
            effect_text(model, state, &it.effect)
        )
    };
    let tags = model[state]
        .tags
        .iter()
        .map(|&it| model.tags[it].rust.clone());
    let busy = model[state]
        .busy
        .iter()
        .map(|(_, it)| it.key(model, state).text);
    let own = compiled_in(model, state).flat_map(|id| transition_text(model, id));
    let shared = "a condition or template that is compiled into the block's transitions";
    [
        ("the actions", hooks.into_iter().map(hook).collect()),
        ("the tags", BTreeSet::from_iter(tags).into_iter().collect()),
        ("the `busy` condition", busy.collect()),
        (shared, own.collect()),
    ]
}

/// Reports whatever differs between two aligned plans, other than what rules carry.
pub fn fits(
    compiled: &Plan<'_>,
    edited: &Plan<'_>,
    file: &Rc<SourceFile>,
    diags: &mut Diagnostics,
) {
    let [old, new] = [compiled.model, edited.model];
    let mut edits = Edits { file, diags };
    for state in old.state_ids() {
        let parts = fixed_parts(old, state)
            .into_iter()
            .zip(fixed_parts(new, state));
        let changed = parts.filter(|(old, new)| old != new).map(|(old, _)| old.0);
        let mut pairs = compiled_in(old, state).zip(compiled_in(new, state));
        let shares = pairs
            .any(|(old, new)| edited.dispatch.clones[new.0] && !compiled.dispatch.clones[old.0]);
        for what in changed.chain(shares.then_some("which transitions share a payload with those"))
        {
            let what = format!("changing {what} of `{}`", new.describe(state));
            edits.refuse(&new[state].name.loc, &what);
        }
    }
    for (old, new) in old.requests.iter().zip(&new.requests) {
        let [old, new] = [&old.rule, &new.rule];
        if (old.kind, old.exit, &old.cancels) != (new.kind, new.exit, &new.cancels) {
            let what = format!("changing the kind, `exit` or `cancels` of `{}`", new.name);
            edits.refuse(&new.name.loc, &what);
        }
    }
    let subsets = |model: &Model| {
        Vec::from_iter(model.subsets.iter().map(|it| it.condition.key(model, ROOT)))
    };
    if subsets(old) != subsets(new) {
        let loc = new.subsets.first().map(|it| it.name.loc.clone());
        let what = "changing which subsets there are, or when they apply,";
        edits.refuse(&loc.unwrap_or_default(), what);
    }
    let mut all = new.transitions.iter().filter(|_| compiled.routes.is_none());
    if let Some(link) = all.find(|it| matches!(it.trigger, Trigger::Link { .. })) {
        edits.refuse(&link.loc, "the first link of a machine");
    }
    let room = compiled.action_capacity;
    if old.limits != new.limits {
        edits.refuse(&Loc::default(), "changing the limits");
    } else if edited.action_capacity > room {
        let what = format!("returning more than {room} actions from one call");
        edits.refuse(&Loc::default(), &what);
    }
}
