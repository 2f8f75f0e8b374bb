//! A transition's `do`, its values, and the assignment that makes its states active.
//!
//! Everything that can panic runs before the one assignment, so the machine is never between two
//! configurations. Fields that move are taken out just before it, with an empty variant standing
//! in. Only `take!` runs the user's code after that, and the whole machine then stands as stopped.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::entry::{Builder, duplicate, owned};
use super::names::numbered;
use super::operand;
use super::storage::Binding;
use super::user_code::{At, UserCode, states_asked, value_of};
use crate::model::{FieldId, Operand, StateId, Value, generated};
use crate::plan::{Change, Entry, Member, Next, OutcomeId, Scope, Write};
use crate::rust::user_code::Asked;
use crate::syntax::UseId;

/// Makes the states of a start active.
pub fn initial(code: &UserCode<'_>, entry: &Entry) -> TokenStream {
    let mut builder = Builder::new(code);
    let value = builder.state(entry);
    let statements = builder.statements;
    quote!(#statements self.__state = #value;)
}

fn statements_of_do(code: &UserCode<'_>, id: OutcomeId) -> TokenStream {
    let effects = code.plan[id].effects.iter();
    effects.map(|effect| code.effect(effect, false)).collect()
}

/// The `do` of an outcome.
pub fn effects(code: &UserCode<'_>, id: OutcomeId) -> TokenStream {
    let outcome = &code.plan[id];
    let effects = &outcome.effects;
    let asked = states_asked(|visit| effects.iter().for_each(|it| it.each_piece(visit)));
    let mut at = At::transition(code.model, outcome.transition, &outcome.bound);
    if at.is_lent {
        // The `do` of an `initial =>` runs later than its tree, once the state has been entered.
        at = At::state(at.state, false).of(at.written_in);
    }
    let mut prelude = code.prelude(at, &asked);
    if outcome.change.is_none() {
        prelude.extend(stand_ins(code, &code.plan.taken(id, true)));
    }
    let statements = statements_of_do(code, id);
    match prelude.is_empty() {
        true => statements,
        false => quote!({ #prelude #statements }),
    }
}

/// Stand-ins for fields that `take!` names but cannot have, which is reported elsewhere.
fn stand_ins(code: &UserCode<'_>, fields: &[FieldId]) -> TokenStream {
    let names = fields.iter().map(|&field| owned(field));
    let types = fields.iter().map(|&field| &code.model[field].ty);
    quote!(#(let #names: #types = __rt::missing();)*)
}

/// Evaluates the supplied values in written order, and hands them to `builder`.
pub fn supply(
    code: &UserCode<'_>,
    written_in: UseId,
    change: &Change<'_>,
    moved: &[(usize, FieldId)],
    builder: &mut Builder<'_>,
) -> TokenStream {
    let model = code.model;
    let mut output = TokenStream::new();
    for (index, one) in change.supplied.iter().enumerate() {
        let mut local = numbered("value", index);
        let variable = one.field.and_then(|it| model[it].variable);
        let value = match one.value {
            Value::Field(field, loc) if loc.in_file() && variable.is_some() => {
                let value = Operand::of_field(model, *field, written_in, loc);
                variable.map(|it| operand::for_variable(model, it, &value))
            }
            Value::Data(value) if variable.is_some() => {
                variable.map(|it| operand::for_variable(model, it, value))
            }
            Value::Field(field, loc) if moved.contains(&(index, *field)) => {
                local = generated::owned(*field, loc.span());
                builder.moved.extend(one.field.map(|to| (to, *field)));
                None
            }
            Value::Field(field, _) => {
                let name = model.field_name(*field, written_in);
                Some(duplicate(model, *field, &quote!(&*#name)))
            }
            Value::Rust(written) => Some(value_of(
                model,
                one.field.map_or(&quote!(_), |it| &model[it].ty),
                written,
            )),
            Value::Data(operand) => one.field.map(|_| operand::owned(model, operand)),
        };
        let ty = one.field.map(|field| &model[field].ty).into_iter();
        output.extend(value.map(|value| quote!(let mut #local #(: #ty)* = #value;)));
        builder
            .given
            .extend(one.field.map(|field| (field, local.into_token_stream())));
    }
    output
}

/// The parts of a commit.
struct Parts {
    /// Statements that evaluate the supplied values.
    values: TokenStream,
    /// Statements that evaluate the defaults and read history.
    built: TokenStream,
    /// The new value of the enum.
    value: TokenStream,
    /// What must be moved out of its old value first.
    taken_out: Vec<Binding>,
}

fn parts(
    code: &UserCode<'_>,
    change: &Change<'_>,
    write: &Write,
    at: At<'_>,
    is_opened: bool,
) -> Parts {
    let mut builder = Builder::new(code);
    builder.opened = is_opened.then_some(at);
    let values = supply(code, at.written_in, change, &write.moved, &mut builder);
    let mut taken_out: Vec<Binding> = Vec::new();
    for &(state, member) in &write.kept {
        let local = match member {
            Member::Field(field) => owned(field),
            _ => numbered("kept", taken_out.len()).into_token_stream(),
        };
        builder.members.push((member, local.clone()));
        taken_out.push((state, member, quote!(mut #local)));
    }
    let value = match write.parallel {
        Some(parallel) => {
            match change.scope.inclusive {
                true => builder.add_members(&change.entry),
                false => builder.add_regions(&change.entry),
            }
            builder.finish(parallel)
        }
        None if change.scope == Scope::ALL => builder.state(&change.entry),
        None => builder.below(&change.entry.below),
    };
    let built = builder.statements;
    Parts {
        values,
        built,
        value,
        taken_out,
    }
}

/// The values, the defaults and the assignment, and before them the `do` if that is wanted.
pub fn commit(code: &UserCode<'_>, id: OutcomeId, with_effects: bool) -> TokenStream {
    let statements = statements(code, id, with_effects);
    if !code.has_large_states || code.plan.commit_flow(id, with_effects).awaits {
        return statements;
    }
    let call = code.in_own_frame(
        code.model[code.plan[id].transition].loc.span(),
        code.plan.commit_flow(id, with_effects),
        statements,
    );
    quote!(#call;)
}

fn statements(code: &UserCode<'_>, id: OutcomeId, with_effects: bool) -> TokenStream {
    let outcome = &code.plan[id];
    let Some(change) = &outcome.change else {
        return TokenStream::new();
    };
    let write = code.plan.write(id);
    let at = At::transition(code.model, outcome.transition, &outcome.bound);
    let recalls = matches!(change.next, Next::Recalled(_));
    let parts = parts(
        code,
        change,
        &write,
        at,
        !write.taken.is_empty() && !recalls,
    );
    let asked = states_asked(|visit| code.plan.each_piece(id, with_effects, visit));
    if !write.taken.is_empty() {
        let effects = with_effects.then(|| statements_of_do(code, id));
        let states = code.bind_states(at, &asked);
        let taking = taking(code, at, &asked, &write, parts, effects, recalls);
        return quote!({ #states #taking });
    }
    let Parts {
        values,
        built,
        value,
        mut taken_out,
    } = parts;
    let assign = if write.owner.is_none() && !write.empties() {
        quote!(self.__state = #value;)
    } else {
        let moved = write.moved.iter();
        taken_out.extend(moved.map(|&(_, field)| code.storage.field(field, owned(field))));
        let find = find_place(code, &write, Vec::new(), &quote!(&mut self.__state));
        let assign = match outcome.pushes() {
            true => quote!(__stack.push(__rt::replace(__place, #value));),
            false => replace(code, write.owner, &taken_out, &quote!(*__place = #value;)),
        };
        quote!(#find #assign)
    };
    if values.is_empty() && built.is_empty() {
        return assign;
    }
    let prelude = (!values.is_empty()).then(|| code.prelude(at, &asked));
    quote!({ #prelude #values #built #assign })
}

/// Binds the enum that is written as `__place`, its `__stack` if that is wanted, and `others` too, from `states`.
fn find_place(
    code: &UserCode<'_>,
    write: &Write,
    mut others: Vec<Binding>,
    states: &TokenStream,
) -> TokenStream {
    let Some(owner) = write.owner else {
        return quote!(let __place = #states;);
    };
    others.push((owner, Member::Below(owner), quote!(__place)));
    others.extend(
        write
            .uses_stack
            .then(|| (owner, Member::Stack(owner), quote!(__stack))),
    );
    code.storage.bind(&others, states)
}

/// Runs `body` with `bindings` moved out of `__place`. The rest of the old value drops after it.
fn replace(
    code: &UserCode<'_>,
    owner: Option<StateId>,
    bindings: &[Binding],
    body: &TokenStream,
) -> TokenStream {
    let Some(deepest) = bindings.iter().map(|&(state, ..)| state).max() else {
        return body.clone();
    };
    let vacant = code.storage.vacant(&code.names.storage_enum(owner));
    let pattern = code.storage.pattern_within(owner, deepest, bindings);
    quote!(match __rt::replace(__place, #vacant) { #pattern => { #body } _ => __rt::impossible() };)
}

/// A commit that uses `take!`. The states move into a local, so the user's code owns the departing
/// fields and still borrows the others.
fn taking(
    code: &UserCode<'_>,
    at: At<'_>,
    asked: &[Asked],
    write: &Write,
    parts: Parts,
    effects: Option<TokenStream>,
    recalls: bool,
) -> TokenStream {
    let model = code.model;
    let Parts {
        values,
        built,
        value,
        mut taken_out,
    } = parts;
    let (of_root, stored) = code.visible(at);
    let is_outside = |&it: &FieldId| {
        write
            .owner
            .is_some_and(|owner| model.contains(model[it].state, owner))
    };
    let (outside, inside): (Vec<FieldId>, Vec<FieldId>) =
        stored.iter().copied().partition(is_outside);

    let mut prelude = code.bind_params(at);
    prelude.extend(code.bind_root_fields(at, &of_root));
    for &field in &inside {
        let name = code.named(at, field).2;
        let local = owned(field);
        prelude.extend(quote!(let #name = &mut #local;));
        if taken_out.iter().all(|it| it.1 != Member::Field(field)) {
            taken_out.push(code.storage.field(field, quote!(mut #local)));
        }
    }
    prelude.extend(super::used::bind_parameters(code, at, asked));
    prelude.extend(code.reveal_fields(at, &[of_root, stored].concat()));
    let unavailable = write.taken.iter().filter(|field| !inside.contains(field));
    prelude.extend(stand_ins(code, &unavailable.copied().collect::<Vec<_>>()));

    // A `previous` slot may be inside the states, so it is read while they are in place.
    let early = recalls.then_some(&built);
    let late = (!recalls).then_some(&built);
    let lent = outside.into_iter().map(|it| code.named(at, it)).collect();
    let find = find_place(code, write, lent, &quote!(&mut __whole));
    let body = quote!(#prelude #effects #values #late *__place = #value; self.__state = __whole;);
    let assign = replace(code, write.owner, &taken_out, &body);
    let stopped = code.storage.stopped();
    quote!(#early let mut __whole = __rt::replace(&mut self.__state, #stopped); #find #assign)
}
