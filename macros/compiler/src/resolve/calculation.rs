//! What a file works out and does: calls, arithmetic and `set`.

use super::{Resolver, Scope};
use crate::model::{Builtin, Effect, Function, Operand, OperandKind, Origin, OriginKind, Type};
use crate::names::{self, Name};
use crate::syntax::{self, Constant, Operator, Passing};

impl Resolver<'_> {
    pub(super) fn arithmetic(
        &mut self,
        (left, operator, right): &(syntax::Operand, Operator, syntax::Operand),
        scope: &Scope<'_>,
    ) -> OperandKind {
        self.budget = self.budget.saturating_sub(1);
        let [left, right] = [left, right].map(|side| {
            let side: Operand = self.operand(side, scope);
            self.require(Type::Number, &format!("`{}`", operator.symbol()), &side);
            side
        });
        OperandKind::Arithmetic(Box::new((left, *operator, right)))
    }

    /// `{ "set": NAME, "to": OPERAND }`
    pub(super) fn set(
        &mut self,
        name: &Name,
        value: &syntax::Operand,
        scope: &Scope<'_>,
    ) -> Option<Effect> {
        let value: Operand = self.operand(value, scope);
        let field = self.visible_field(&name.rust, scope);
        let Some((field, wanted)) = field.and_then(|it| Some((it, self.model[it].variable?)))
        else {
            let fields = self
                .model
                .named_fields(scope.state, self.written_in)
                .into_iter();
            let known = fields
                .map(|it| &self.model[it])
                .filter(|it| it.variable.is_some());
            let fix: &str = match field {
                Some(_) => "that is a field of the block, and a file sets only its own `variables`",
                None => "declare it under `variables`, in this state or one around it",
            };
            self.diags.unknown_name(
                "variable",
                name,
                known.map(|it| it.name.rust.as_str()),
                fix.to_owned(),
            );
            return None;
        };
        self.require(wanted, &format!("`{name}`"), &value);
        let variable = self.model.field_name(field, self.written_in);
        let origin: Origin =
            self.origin_at(variable, name.text.clone(), OriginKind::Field(field), scope);
        Some(Effect::Set(origin, value))
    }

    /// `{ "call": NAME, "args": [..] }`
    pub(super) fn call_item(&mut self, call: &syntax::Operand, scope: &Scope<'_>) -> Operand {
        let syntax::OperandKind::Call(name, args) = &call.kind else {
            return self.operand(call, scope);
        };
        Operand {
            kind: self.call(name, args, false, scope),
            loc: call.loc.clone(),
        }
    }

    pub(super) fn call(
        &mut self,
        name: &Name,
        args: &[syntax::Operand],
        needs_result: bool,
        scope: &Scope<'_>,
    ) -> OperandKind {
        let args: Vec<Operand> = args.iter().map(|arg| self.operand(arg, scope)).collect();
        let mut function = Function {
            name: name.clone(),
            bound: None,
            exposed: None,
        };
        let found = self
            .functions
            .find(name)
            .map(|at| &self.functions.entries[at]);
        match found.map(|it| (it.value, it.searched[0])) {
            Some((syntax::Function::Bound(path), _)) => function.bound = Some(path.clone()),
            Some((syntax::Function::Exposed(written), written_in)) => {
                let is_it = |it: &crate::model::Exposed| {
                    it.written_in == written_in && it.written.name.rust == written.name.rust
                };
                let index: Option<usize> = self.model.exposed.iter().position(is_it);
                function.exposed = index.map(|index| (index, self.lend(index, scope)));
                self.check_exposed(name, written, &args, needs_result);
            }
            None => self.check_arity(&function, args.len()),
        }
        OperandKind::Call(function, args)
    }

    /// The parameters that an exposed function sees.
    fn lend(&mut self, exposed: usize, scope: &Scope<'_>) -> Vec<Origin> {
        let places: Vec<usize> = self.model.exposed[exposed].parameters.clone();
        let lend = |place: usize| {
            let param = &self.block().params[place];
            let kind: OriginKind = match param.passing {
                Passing::Value => OriginKind::Copied,
                _ => OriginKind::Reference,
            };
            self.origin_at(param.name.clone(), names::unraw(&param.name), kind, scope)
        };
        places.into_iter().map(lend).collect()
    }

    fn check_exposed(
        &mut self,
        name: &Name,
        written: &syntax::Exposed,
        args: &[Operand],
        needs_result: bool,
    ) {
        let before: usize = self.diags.errors();
        let fix: String = format!("it is `{}`", written.signature());
        let count: usize = written.args.len();
        if args.len() != count {
            let noun: &str = if count == 1 { "argument" } else { "arguments" };
            self.diags
                .error(
                    &name.loc,
                    format!("`{name}` takes {count} {noun}, not {}", args.len()),
                )
                .help(fix);
        } else if needs_result && written.result.is_none() {
            let fix = format!("to run it, put `{{ \"call\": \"{name}\" }}` in a list of actions");
            self.diags
                .error(&name.loc, format!("`{name}` returns nothing"))
                .help(fix);
        } else {
            for (arg, given) in written.args.iter().zip(args) {
                let place: String = format!("`{}` of `{name}`", names::unraw(&arg.name));
                self.require(arg.seen_as, &place, given);
                if let OperandKind::Constant(constant) = &given.kind
                    && arg.seen_as == Type::Int
                    && !fits(constant, &crate::tokens::text(&arg.ty))
                {
                    self.diags
                        .error(&given.loc, format!("this does not fit {place}"))
                        .help(fix.clone());
                }
            }
        }
        self.model.unresolved_operands |= self.diags.errors() > before;
    }

    fn check_arity(&mut self, function: &Function, given: usize) {
        let takes = match function.builtin() {
            // The block, which is not here, may bind the name.
            _ if self.model.header.standalone => return,
            Some(Builtin::Abs) if given != 1 => "one argument",
            Some(Builtin::Distance) if given != 2 => "two arguments",
            Some(Builtin::Min | Builtin::Max) if given < 2 => "two arguments or more",
            _ => return,
        };
        let Name { text, loc, .. } = &function.name;
        self.model.unresolved_operands = true;
        self.diags
            .error(loc, format!("the built-in `{text}` takes {takes}, not {given}"))
            .help(format!("to call a function of your own, bind it in the block: `functions {{ {text} = path; }}`"));
    }
}

/// False for a whole number that is out of the range of an integer type.
fn fits(constant: &Constant, ty: &str) -> bool {
    let is_signed: bool = ty.starts_with('i');
    let bits: u32 = ty[1..].parse().unwrap_or(usize::BITS);
    constant.whole().is_none_or(|whole| {
        let needed: u32 = i128::BITS - whole.max(!whole).leading_zeros() + u32::from(is_signed);
        needed <= bits && (is_signed || whole >= 0)
    })
}
