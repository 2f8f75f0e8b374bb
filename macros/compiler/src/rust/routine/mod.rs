//! Prints each routine as one private method, step by step.

mod op;
mod rules;
mod test;

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::condition::{self, unpacked};
use super::names::{number, numbered};
use super::signature::Method;
use super::user_code::{UserCode, touch, without_mut_lint};
use super::{event, signal};
use crate::model::{Flow, Model, ROOT, StateId, Trigger};
use crate::rust::{flow, initial};
use crate::steps::{
    Arm, Label, List, NEW, Op, Program, Routine, Row, Step, Subject, Test, Var, ends_in_jump,
    never_ends,
};

/// The methods of all routines.
pub fn methods(code: &UserCode<'_>, program: &Program) -> TokenStream {
    let method = |(&routine, steps): (&Routine, &Vec<Step>)| {
        let name = code.names.routine(routine);
        let mut printer = Printer::new(code, routine);
        if routine.takes_next() {
            printer.is_given(&format_ident!("__next"));
        }
        if routine.takes_from() && code.plan.tells_from {
            printer.is_given(&format_ident!("__from"));
        }
        let body = printer.body(steps);
        let event = match &code.model.error {
            Some(error) if routine.takes_error() => error,
            _ => &code.signature.event,
        };
        let step = &code.signature.step_type;
        let state_enum = &code.names.state_enum;
        let mut method = Method {
            ticks: routine.takes_step(),
            inlined: program.inlined.contains(&routine),
            names_event: routine.takes_event() && !routine.takes_error(),
            flow: code.flow(routine),
            ..Method::new(name.clone(), routine.state())
        };
        match routine {
            Routine::Deadline(_) => {
                return quote!(#[inline] fn #name(&self, __waking: __rt::bool) -> __rt::Option<#step> { #body });
            }
            Routine::Sleep => {
                return quote!(#[inline(always)] fn #name(&self, __length: &mut __rt::u128) -> __rt::bool { #body });
            }
            Routine::CatchUp => {
                let clock = &code.storage.clock;
                return quote!(#[inline] fn #name(&mut self, __time: __rt::Time<#clock>, __ticks: __rt::Time<#clock>) { #body });
            }
            Routine::List(List::Initial, state) => {
                return initial::function(code, state, &body).unwrap_or_default();
            }
            Routine::Follow => method.extra = quote!(__intent: __rt::Intent,),
            _ if routine.takes_event() => method.extra = quote!(mut __event: #event,),
            _ if routine.takes_next() && code.plan.tells_next => {
                method.extra = quote!(__next: #state_enum,);
            }
            _ if routine.takes_from() && code.plan.tells_from => {
                method.extra = quote!(__from: #state_enum,)
            }
            _ => {}
        }
        method.gives = match (routine.answers(), routine.takes_event()) {
            (true, true) => quote!(__rt::Option<#event>),
            (true, false) => quote!(__rt::bool),
            (false, _) => TokenStream::new(),
        };
        code.method(method, &body)
    };
    program.routines.iter().map(method).collect()
}

/// Prints the steps of one routine.
pub struct Printer<'p> {
    code: &'p UserCode<'p>,
    routine: Routine,
    /// The `let` of each local that the steps so far have used. A parameter has none.
    locals: BTreeMap<String, TokenStream>,
    /// The innermost names that the user's patterns have bound.
    bound: &'p [Ident],
    /// How many chains of tests are open. rustc warns of a label that hides another.
    chains: usize,
    /// Whether the table that is being printed has the id of a transition in each row.
    rows_have_ids: bool,
}

/// Whether two steps can be arms of one `match` on the event: the second runs only if the
/// pattern or the guard of the first has failed.
fn share_a_match(model: &Model, first: &Step, second: &Step) -> bool {
    let on_event = |step: &Step| match step {
        Step::If(
            Test::Pattern {
                transition,
                clones: false,
                ..
            },
            ..,
        ) => {
            matches!(
                model[*transition].trigger,
                Trigger::Event(_) | Trigger::Error(_)
            )
        }
        _ => false,
    };
    on_event(first)
        && on_event(second)
        && matches!(first, Step::If(_, then, _) if ends_in_jump(then))
}

impl<'p> Printer<'p> {
    /// A printer for steps that see what `routine` does.
    pub fn new(code: &'p UserCode<'p>, routine: Routine) -> Self {
        Self {
            code,
            routine,
            locals: BTreeMap::new(),
            bound: &[],
            chains: 0,
            rows_have_ids: false,
        }
    }

    /// Notes that the method has `name` as a parameter.
    pub fn is_given(&mut self, name: &Ident) {
        self.locals.insert(name.to_string(), TokenStream::new());
    }

    /// `steps` as the whole body of a method.
    pub fn body(&mut self, steps: &[Step]) -> TokenStream {
        let statements = self.steps(steps);
        let answer = (!steps.iter().any(never_ends)).then(|| self.answer(false));
        let locals = self.locals.values();
        quote!(#(#locals)* #statements #answer)
    }

    /// A local of the whole routine, which starts as `value`.
    fn local(&mut self, name: Ident, value: TokenStream) -> Ident {
        let declaration = self.locals.entry(name.to_string());
        declaration.or_insert_with(|| quote!(let mut #name = #value;));
        name
    }

    /// A local that starts as `None`.
    fn optional(&mut self, name: Ident) -> Ident {
        self.local(name, quote!(__rt::None))
    }

    /// A local that holds a `NameState`.
    fn noted(&mut self, name: &str) -> Ident {
        self.local(format_ident!("{name}"), self.code.names.state(ROOT))
    }

    fn var(&mut self, var: Var) -> Ident {
        let names = self.code.names;
        let name = match var {
            Var::Chosen(lane) => names.of("chosen", self.code.model.lanes[lane.0]),
            Var::Current => format_ident!("__current"),
            Var::Took => format_ident!("__took"),
            Var::RegionTook(state) => names.of("took", state),
            Var::Asked(state) => names.of("asked", state),
            Var::Subset => format_ident!("__subset"),
            Var::Resting => format_ident!("__resting"),
            Var::Deferring => format_ident!("__deferring"),
            Var::Changed => format_ident!("__changed"),
            Var::Stayed => format_ident!("__stayed"),
            Var::Refused => format_ident!("__refused"),
            Var::Unwound(owner) => names.of("unwound", owner),
        };
        self.local(name, quote!(0_u32))
    }

    fn label(&self, label: Label) -> syn::Lifetime {
        let name = match label {
            Label::Loop => "'__loop".to_owned(),
            Label::List => "'__list".to_owned(),
            Label::Chain => format!("'__chain{}", self.chains),
            Label::Tail(at) => format!("'__tail{at}"),
        };
        syn::Lifetime::new(&name, Span::call_site())
    }

    fn answer(&mut self, answer: bool) -> TokenStream {
        let value = match (self.routine.answers(), self.routine.takes_event()) {
            _ if matches!(self.routine, Routine::List(List::Initial, _)) => match answer {
                true => quote!(__picked),
                false => return quote!(__rt::impossible()),
            },
            (true, true) if answer => quote!(__rt::None),
            (true, true) => quote!(__rt::Some(__event)),
            (true, false) => quote!(#answer),
            _ if matches!(self.routine, Routine::Deadline(_)) => {
                let nearest = self.optional(format_ident!("__nearest"));
                quote!(#nearest)
            }
            _ => TokenStream::new(),
        };
        flow::succeed(self.code.flow(self.routine), value)
    }

    /// A call of another routine.
    fn call(&mut self, routine: Routine) -> TokenStream {
        self.call_with(&quote!(self), routine, self.code.flow(routine))
    }

    /// The same on `machine`, which passes an error on only if `flow` fails.
    fn call_with(&mut self, machine: &TokenStream, routine: Routine, flow: Flow) -> TokenStream {
        let extra = match routine {
            Routine::Follow => quote!(__intent,),
            _ if routine.takes_event() => quote!(__event,),
            _ if routine.takes_next() && self.code.plan.tells_next => {
                let next = self.noted("__next");
                quote!(#next,)
            }
            _ if routine.takes_from() && self.code.plan.tells_from => {
                let from = self.noted("__from");
                quote!(#from,)
            }
            _ => TokenStream::new(),
        };
        let name = self.code.names.routine(routine);
        let signature = &self.code.signature;
        signature.invoke_on(machine, &name, routine.takes_step(), &extra, flow)
    }

    /// `steps` as statements, less those that rustc would report as unreachable.
    pub fn steps(&mut self, steps: &[Step]) -> TokenStream {
        let last = steps.iter().position(never_ends);
        let steps = last.map_or(steps, |last| &steps[..=last]);
        let mut output = TokenStream::new();
        let model = self.code.model;
        for run in steps.chunk_by(|first, second| share_a_match(model, first, second)) {
            output.extend(match &run[0] {
                Step::If(Test::Pattern { .. }, ..) => self.patterns(run),
                step => self.step(step),
            });
        }
        output
    }

    /// The same, in the scope of `names`.
    fn steps_with(&mut self, names: &'p [Ident], steps: &[Step]) -> TokenStream {
        let outer = self.bound;
        if !names.is_empty() {
            self.bound = names;
        }
        let output = self.steps(steps);
        self.bound = outer;
        output
    }

    fn step(&mut self, step: &Step) -> TokenStream {
        match step {
            Step::Do(op) => self.op(*op),
            Step::If(Test::Fails(routine), then, otherwise) => {
                self.catch(*routine, then, otherwise)
            }
            Step::Fail => quote!(return __rt::Err(__event);),
            Step::If(test, then, otherwise) => self.branch(test, then, otherwise),
            Step::Switch(subject, arms, last) => self.switch(*subject, arms, last),
            Step::Rows(leaves, shared) => self.rows(leaves, shared),
            Step::Block(name, steps) => {
                let opens = usize::from(*name == Label::Chain);
                self.chains += opens;
                let name = self.label(*name);
                let steps = self.steps(steps);
                self.chains -= opens;
                quote!(#name: { #steps })
            }
            Step::Loop(steps) => {
                let steps = self.steps(steps);
                quote!('__loop: loop { #steps })
            }
            Step::Break(name) => {
                let name = self.label(*name);
                quote!(break #name;)
            }
            Step::Continue => quote!(continue '__loop;),
            Step::Return(answer) => {
                let answer = self.answer(*answer);
                quote!(return #answer;)
            }
        }
    }

    /// Runs `routine`, and then `failed` with its error or else `otherwise`.
    fn catch(&mut self, routine: Routine, failed: &[Step], otherwise: &[Step]) -> TokenStream {
        let flow = self.code.flow(routine);
        let call = self.call_with(
            &quote!(self),
            routine,
            Flow {
                fails: false,
                ..flow
            },
        );
        let otherwise = self.steps(otherwise);
        if !flow.fails {
            return quote!(#call; if true { #otherwise } else { __rt::impossible() });
        }
        let failed = self.steps(failed);
        let declare = (!self.routine.takes_error()).then(|| quote!(let));
        quote!(match #call { __rt::Err(__error) => { #declare __event = __error; #failed } __rt::Ok(()) => { #otherwise } })
    }

    fn branch(&mut self, test: &Test, then: &[Step], otherwise: &[Step]) -> TokenStream {
        let check = self.check(test);
        let value = &check.value;
        let then = self.steps_with(check.binds.unwrap_or_default(), then);
        let otherwise = self.steps(otherwise);
        let condition = match (test, check.binds.map(|it| unpacked(self.code.plan, it))) {
            // A routine gives back the event that it does not take.
            (Test::Call(routine), _) if routine.takes_event() => {
                let back = quote!(__rt::Some(__back) => { __event = __back; #otherwise });
                return quote!(match #value { __rt::None => { #then } #back });
            }
            (Test::TakeRaised | Test::TakeKept, _) => quote!(let __rt::Some(__event) = #value),
            (_, Some(names)) => quote!(let #names = (#value)),
            (Test::Condition(_) | Test::Subset(_), _) => quote!((#value)),
            _ if then.is_empty() && otherwise.is_empty() => return quote!(let _ = #value;),
            _ => check.value,
        };
        match otherwise.is_empty() {
            true => quote!(if #condition { #then }),
            false => quote!(if #condition { #then } else { #otherwise }),
        }
    }

    /// One `match` for some steps that each test a pattern.
    fn patterns(&mut self, steps: &[Step]) -> TokenStream {
        let model = self.code.model;
        let mut before = TokenStream::new();
        let mut arms = TokenStream::new();
        let mut subject = quote!(__event);
        for step in steps {
            let Step::If(
                Test::Pattern {
                    transition,
                    clones,
                    borrows,
                    guard,
                },
                then,
                _,
            ) = step
            else {
                continue;
            };
            let names = self.code.plan.payload_names(*transition);
            let (local, arm) = if *borrows {
                // Inside a guard the payload can be read, and nothing moves.
                let attempt =
                    self.steps_with(names, &[Step::when((**guard).clone(), then.clone())]);
                let later = touch(&self.code.plan.payload_names_used(*transition));
                let arm = quote!(if { #later #attempt; false } => __rt::impossible(),);
                (TokenStream::new(), arm)
            } else {
                let check = self.check(guard);
                let innermost = check.binds.filter(|it| !it.is_empty()).unwrap_or(names);
                let then = self.steps_with(innermost, then);
                check.arm(self.code.plan, &numbered("bound", transition.0), &then)
            };
            before.extend(local);
            let pattern = match &model[*transition].trigger {
                Trigger::Signal(pattern) => {
                    let take = signal::take(model, pattern, *clones, &arm);
                    return quote!(#before #take);
                }
                other if *borrows => without_mut_lint(&event::pattern(model, other.pattern())),
                other => event::pattern(model, other.pattern()),
            };
            if *clones {
                let clone = event::cloner(&model[*transition].trigger);
                subject = quote!(#clone(&__event));
                arms.extend(quote!(__rt::Some(#pattern) #arm));
            } else {
                arms.extend(quote!(#pattern #arm));
            }
        }
        quote!(#before match #subject { #arms _ => {} })
    }

    fn switch(&mut self, subject: Subject, arms: &[Arm], last: &[Step]) -> TokenStream {
        let code = self.code;
        let mut before = TokenStream::new();
        let value = match subject {
            Subject::Match(id) => {
                let arms = arms.iter().zip(&code.plan[id].arms);
                let bodies = arms.map(|(arm, written)| self.steps_with(&written.binds, &arm.steps));
                return condition::user_match(code, id, &bodies.collect::<Vec<_>>());
            }
            Subject::Choice(id) => condition::choice(code, id),
            Subject::State(_) | Subject::Running => quote!(self.__state),
            Subject::Event => quote!(__event),
            Subject::Link => quote!(__intent.link()),
            Subject::Alarm => quote!(__alarm),
            Subject::Picked(id) => {
                let index = number(code.plan.acting_initials.partition_point(|&it| it < id));
                quote!(__rt::replace(&mut __call.picked[#index], 0))
            }
            Subject::Var(var) => {
                let var = self.var(var);
                quote!(#var)
            }
            Subject::Rules(list, state) => {
                before = self.run_list(list, state);
                quote!(__answer)
            }
        };
        let variants = (subject == Subject::Event).then(|| event::variants(code.model));
        let pattern = |&key: &usize| {
            let index = number(key);
            match (subject, &variants) {
                (_, Some(variants)) => variants[&key].clone(),
                (Subject::State(_), _) => code.storage.pattern(StateId(key)),
                (Subject::Running, _) => code.storage.not_running(key == NEW),
                (Subject::Alarm, _) => quote!(__rt::Some((_, #index))),
                (Subject::Rules(..), _) if key == 0 => quote!(__rt::Some(false)),
                (Subject::Rules(..), _) => quote!(__rt::Some(true)),
                _ => quote!(#index),
            }
        };
        let mut printed = TokenStream::new();
        for arm in arms {
            let patterns = arm.keys.iter().map(pattern);
            let steps = self.steps(&arm.steps);
            printed.extend(quote!(#(#patterns)|* => { #steps }));
        }
        // With a `_`, a jump through a table first tests that the tag is in its range.
        let others = match subject {
            Subject::State(ROOT) if arms.len() > 2 => {
                let keys = arms.iter().flat_map(|arm| &arm.keys);
                code.storage
                    .other_variants(&keys.map(|&it| StateId(it)).collect())
            }
            _ => quote!(_),
        };
        let last = self.steps(last);
        quote!(#before match #value { #printed #others => { #last } })
    }

    fn rows(&mut self, leaves: &[(StateId, Vec<Row>)], shared: &[Step]) -> TokenStream {
        let model = self.code.model;
        let plan = self.code.plan;
        let storage = self.code.storage;
        self.rows_have_ids = shared.contains(&Op::RowDeparts.into());
        let mut arms = TokenStream::new();
        for (leaf, rows) in leaves {
            let mut printed = Vec::new();
            for row in rows {
                let outcome = &plan[row.outcome];
                let pattern = event::pattern(model, model[outcome.transition].trigger.pattern());
                let to = outcome
                    .change
                    .as_ref()
                    .map_or(ROOT, |it| it.entry.landing());
                let to = storage.variant(to);
                printed.push(if self.rows_have_ids {
                    let id = number(outcome.transition.0);
                    quote!(#pattern => (#to, #id),)
                } else {
                    let test = self.check(&row.test).value;
                    let steps = self.steps(&row.steps);
                    quote!(#pattern if #test => { #steps #to })
                });
            }
            let leaf = storage.variant(*leaf);
            arms.extend(quote!(#leaf => match __event { #(#printed)* _ => break '__rows },));
        }
        let shared = self.steps(shared);
        quote!('__rows: { let __row = match self.__state { #arms _ => break '__rows }; #shared })
    }
}
