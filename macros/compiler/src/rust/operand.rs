//! A file's operands as Rust expressions, which suit whatever types the block gives them.

use std::collections::BTreeMap;
use std::path::Path;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::condition;
use crate::model::{
    Builtin, Function, Model, Operand, OperandKind, Origin, OriginKind, Type, generated,
};
use crate::names;
use crate::source::Loc;
use crate::syntax::{Comparison, Constant, Operator, Passing, Segment};

/// A `bool`: whether a comparison holds.
pub fn comparison(model: &Model, sides: &(Operand, Comparison, Operand), loc: &Loc) -> TokenStream {
    Writer::write(model, loc, |writer| writer.comparison(sides))
}

/// A `bool`: whether an operand is true.
pub fn is_true(model: &Model, operand: &Operand) -> TokenStream {
    Writer::write(model, &operand.loc, |writer| {
        writer.with_constant(operand, Comparison::Equal, &Constant::Bool(true))
    })
}

/// A value for a field or a payload, of the type that its place has.
pub fn owned(model: &Model, operand: &Operand) -> TokenStream {
    if model.unresolved_operands {
        return quote!(__rt::missing());
    }
    Writer::write(model, &operand.loc, |writer| writer.owned(operand))
}

/// The same for a variable, which takes a number of any type.
pub fn for_variable(model: &Model, wanted: Type, operand: &Operand) -> TokenStream {
    if model.unresolved_operands || !wanted.is_numeric() {
        return owned(model, operand);
    }
    Writer::write(model, &operand.loc, |writer| writer.converted(operand))
}

/// A call, with whatever result.
pub fn call(model: &Model, call: &Operand) -> TokenStream {
    if model.unresolved_operands {
        return quote!(());
    }
    Writer::write(model, &call.loc, |writer| writer.expression(call, false))
}

/// The expression that `body` makes of a reference to an operand.
pub fn with_reference(
    model: &Model,
    operand: &Operand,
    body: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    Writer::write(model, &operand.loc, |writer| {
        body(writer.peeled(operand, false))
    })
}

/// For a loader: what kind of value is behind a reference, as the types that `Shape::of` reads.
pub fn shape(reference: TokenStream) -> TokenStream {
    quote!({
        let __shape = match #reference {
            __operand => (
                __rt::rules::Peek(&*__rt::operand::Side::new(__operand).view()).scalar(),
                __rt::rules::Peek(__operand).optional(),
                __rt::rules::Peek(&*__rt::operand::Side::new(__operand).view()).range(),
            ),
        };
        __shape
    })
}

/// An `f64`, for a delay.
pub fn number(model: &Model, operand: &Operand) -> TokenStream {
    Writer::write(model, &operand.loc, |writer| {
        let view = writer.view(operand, false);
        writer.call("Delay::length", [view])
    })
}

/// Writes one expression, with all that is nested in it.
///
/// rustc cannot point into a JSON file, but it does name the macro that an error came from. So
/// the code of each line goes through a local macro such as `robot_json_line_42`.
struct Writer<'m> {
    model: &'m Model,
    /// The `include`, which is where rustc points.
    span: Span,
    /// The macro whose code is being written.
    current: String,
    /// For each macro, the expressions that it stands for.
    macros: BTreeMap<String, Vec<TokenStream>>,
}

impl<'m> Writer<'m> {
    fn write(
        model: &'m Model,
        loc: &Loc,
        body: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        let span = names::ours_at(loc.span());
        let mut writer = Self {
            model,
            span,
            current: String::new(),
            macros: BTreeMap::default(),
        };
        let expression = writer.at(loc, body);
        let definitions = writer.macros.iter().map(|(name, bodies)| {
            let name = Ident::new(name, span);
            let numbers = (0..bodies.len()).map(Literal::usize_unsuffixed);
            quote!(macro_rules! #name { #((#numbers) => { #bodies };)* })
        });
        quote!(({ #(#definitions)* #expression }))
    }

    /// `body`, by way of the macro for the line of `loc`.
    fn at(&mut self, loc: &Loc, body: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let Some(name) = macro_name(loc).filter(|name| *name != self.current) else {
            return body(self);
        };
        let outer = std::mem::replace(&mut self.current, name);
        let expression = body(self);
        let name = std::mem::replace(&mut self.current, outer);
        let ident = Ident::new(&name, self.span);
        let bodies = self.macros.entry(name).or_default();
        let number = Literal::usize_unsuffixed(bodies.len());
        bodies.push(expression);
        quote_spanned!(self.span=> #ident!(#number))
    }

    /// A call of one of the runtime's functions.
    fn call(&self, function: &str, args: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let path = function.split("::").map(|name| Ident::new(name, self.span));
        let args = args.into_iter();
        quote_spanned!(self.span=> __rt::operand #(::#path)*(#(#args),*))
    }

    fn comparison(
        &mut self,
        (left, comparison, right): &(Operand, Comparison, Operand),
    ) -> TokenStream {
        match (&left.kind, &right.kind) {
            (OperandKind::Constant(Constant::Null), _) => {
                self.with_constant(right, *comparison, &Constant::Null)
            }
            (_, OperandKind::Constant(constant)) => self.with_constant(left, *comparison, constant),
            (OperandKind::Constant(constant), _) => {
                self.with_constant(right, comparison.flipped(), constant)
            }
            _ => {
                let left = self.peeled(left, calls_method(right));
                let right = self.peeled(right, false);
                let test = match comparison {
                    Comparison::Equal | Comparison::NotEqual => quote_spanned!(self.span=> equal()),
                    _ => {
                        let op = self.op(*comparison);
                        quote_spanned!(self.span=> order(#op))
                    }
                };
                let not = (*comparison == Comparison::NotEqual).then(|| quote!(!));
                let views = [
                    quote_spanned!(self.span=> __left),
                    quote_spanned!(self.span=> __right),
                ]
                .map(|side| self.view_of(&side));
                quote_spanned! {self.span=>
                    match (#left, #right) {
                        (__left, __right) => #not __rt::operand::Pair::new((__left, __right), (#(#views),*)).#test,
                    }
                }
            }
        }
    }

    fn with_constant(
        &mut self,
        operand: &Operand,
        comparison: Comparison,
        constant: &Constant,
    ) -> TokenStream {
        let function = match constant {
            Constant::Null => return self.with_null(operand, comparison == Comparison::Equal),
            Constant::Bool(_) => "LikeBool::is",
            Constant::Text(_) => "LikeText::is",
            Constant::Integer(_) | Constant::Float(_) => "LikeNumber::is",
        };
        let expression = self.expression(operand, false);
        let view = self.view_of(&quote_spanned!(self.span=> &#expression));
        self.call(function, [view, self.op(comparison), self.value(constant)])
    }

    fn with_null(&mut self, operand: &Operand, equal: bool) -> TokenStream {
        if let OperandKind::Constant(constant) = &operand.kind {
            return ((*constant == Constant::Null) == equal).to_token_stream();
        }
        let not = (!equal).then(|| quote!(!));
        let option = self.peeled(operand, false);
        let test = self.call("Nullable::is_null", [option]);
        quote!(#not #test)
    }

    fn op(&self, comparison: Comparison) -> TokenStream {
        // The runtime's `Op` has the same variants.
        let variant = Ident::new(&format!("{comparison:?}"), self.span);
        quote_spanned!(self.span=> __rt::operand::Op::#variant)
    }

    /// A constant as the runtime's `Value`.
    fn value(&self, constant: &Constant) -> TokenStream {
        let value = match constant {
            Constant::Null => quote!(Null),
            Constant::Bool(value) => quote!(Bool(#value)),
            Constant::Integer(value) => quote!(Signed(#value)),
            // A file has no way to name `PI`.
            Constant::Float(value) => quote!(Literal(#value)),
            Constant::Text(text) => quote!(Text(#text)),
        };
        quote_spanned!(self.span=> __rt::operand::Value::#value)
    }

    /// A place or a value. With `held`, a place that is `Copy` is read now, and so not left borrowed.
    fn expression(&mut self, operand: &Operand, held: bool) -> TokenStream {
        self.at(&operand.loc, |writer| {
            let span = writer.span;
            match &operand.kind {
                OperandKind::Constant(Constant::Null) => quote_spanned!(span=> __rt::operand::Null),
                OperandKind::Constant(Constant::Bool(value)) => value.to_token_stream(),
                OperandKind::Constant(Constant::Text(text)) => text.to_token_stream(),
                OperandKind::Constant(number) => {
                    let range = range(number);
                    let value = writer.value(number);
                    quote_spanned!(span=> __rt::operand::Number::<__rt::operand::#range>::new(#value))
                }
                OperandKind::Access(origin, steps) if held => {
                    let place = writer.access(origin, steps);
                    quote_spanned!(span=> *__rt::operand::Hold::new(&#place).hold())
                }
                OperandKind::Access(origin, steps) => writer.access(origin, steps),
                OperandKind::Call(function, args) => writer.function(function, args),
                OperandKind::Given(place, _) => generated::given(*place).into_token_stream(),
                OperandKind::Arithmetic(sides) => {
                    let mut args = Vec::from([&sides.0, &sides.2].map(|it| writer.numeric(it)));
                    if sides.1 == Operator::Divide {
                        return writer.call("divide", args);
                    }
                    // The runtime's `Operator` has the same variants.
                    let operator = Ident::new(&format!("{:?}", sides.1), span);
                    args.insert(1, quote_spanned!(span=> __rt::operand::Operator::#operator));
                    writer.call("calculate", args)
                }
                OperandKind::Test(cond) => {
                    let test = condition::truth(writer.model, cond);
                    quote!((#test))
                }
            }
        })
    }

    fn access(&self, origin: &Origin, steps: &[Segment]) -> TokenStream {
        let span = self.span;
        // The variable keeps its hygiene, but an error must not point at its declaration.
        let mut variable = origin.variable.clone();
        variable.set_span(variable.span().located_at(span));
        if steps.is_empty() && matches!(origin.kind, OriginKind::Reference | OriginKind::Field(_)) {
            return quote_spanned!(span=> *#variable);
        }
        let number = |index| {
            let mut literal = Literal::usize_unsuffixed(index);
            literal.set_span(span);
            literal
        };
        let steps = steps.iter().map(|step| match step {
            Segment::Field(name) => {
                let member = name.parse().map_or_else(
                    |_| names::ident(name, span).to_token_stream(),
                    |index| number(index).to_token_stream(),
                );
                quote_spanned!(span=> .#member)
            }
            Segment::Method(name) => {
                let method = names::ident(name, span);
                quote_spanned!(span=> .#method())
            }
            &Segment::Index(index) => {
                let index = number(index);
                quote_spanned!(span=> [#index])
            }
        });
        quote!(#variable #(#steps)*)
    }

    /// A reference to an operand or, if that is a reference, to what it refers to.
    fn peeled(&mut self, operand: &Operand, held: bool) -> TokenStream {
        let expression = self.expression(operand, held);
        quote_spanned!(self.span=> __rt::operand::Peel::new(&#expression).peel())
    }

    /// A reference to the scalar in an operand, or else to the operand.
    fn view(&mut self, operand: &Operand, held: bool) -> TokenStream {
        self.at(&operand.loc, |writer| {
            let reference = writer.peeled(operand, held);
            writer.view_of(&reference)
        })
    }

    fn view_of(&self, reference: &TokenStream) -> TokenStream {
        quote_spanned!(self.span=> &*__rt::operand::Side::new(#reference).view())
    }

    fn function(&mut self, function: &Function, args: &[Operand]) -> TokenStream {
        // An argument must not stay borrowed while a later one calls a method.
        let last_method = args.iter().rposition(calls_method).unwrap_or(0);
        let args = args
            .iter()
            .enumerate()
            .map(|(at, arg)| (arg, at < last_method));
        if let Some((index, lent)) = &function.exposed {
            return self.exposed(*index, lent, args);
        }
        let Some(builtin) = function.builtin() else {
            let args: Vec<_> = args.map(|(arg, held)| self.argument(arg, held)).collect();
            return self.at(&function.name.loc, |writer| {
                let name = names::ident(&function.name.rust, writer.span);
                let path = function.bound.as_ref().map_or(
                    name.to_token_stream(),
                    |path| quote_spanned!(writer.span=> (#path)),
                );
                quote_spanned!(writer.span=> #path(#(#args),*))
            });
        };
        if builtin == Builtin::Distance {
            let views: Vec<_> = args.map(|(arg, held)| self.view(arg, held)).collect();
            return self.call("Distance::to", views);
        }
        let numbers: Vec<_> = args.map(|(arg, _)| self.numeric(arg)).collect();
        match builtin {
            Builtin::Abs => self.call("abs", numbers),
            _ => self.reduce(&function.name.rust, &numbers),
        }
    }

    /// The arguments come first, since they may read a parameter that the function is then lent.
    fn exposed<'o>(
        &mut self,
        index: usize,
        lent: &[Origin],
        args: impl Iterator<Item = (&'o Operand, bool)>,
    ) -> TokenStream {
        let model = self.model;
        let exposed = &model.exposed[index];
        let values: Vec<TokenStream> = (args.zip(&exposed.written.args))
            .map(
                |((arg, held), declared)| match declared.seen_as.is_numeric() {
                    true => self.converted(arg),
                    false if matches!(arg.kind, OperandKind::Given(..)) => {
                        self.expression(arg, false)
                    }
                    false => self.argument(arg, held),
                },
            )
            .collect();
        let locals: Vec<Ident> = (0..values.len())
            .map(|at| super::names::numbered("passed", at))
            .collect();
        let lent = lent
            .iter()
            .zip(&exposed.parameters)
            .map(|(origin, &place)| {
                let variable = &origin.variable;
                match model[exposed.written_in].params[place].passing {
                    Passing::Mutable(_) => quote!(&mut *#variable),
                    _ => quote!(#variable),
                }
            });
        let machine = crate::tokens::ours(&model.header.name);
        let generics = super::generics::Parts::new(&model.header.generics).arguments;
        let name = model.exposed_name(index);
        quote_spanned!(self.span=> (match (#(#values,)*) { (#(#locals,)*) => <#machine<#generics>>::#name(#(#locals,)* #(#lent,)*) }))
    }

    /// A number that has no Rust type any more.
    fn numeric(&mut self, operand: &Operand) -> TokenStream {
        if matches!(
            operand.kind,
            OperandKind::Arithmetic(_)
                | OperandKind::Given(..)
                | OperandKind::Constant(Constant::Integer(_) | Constant::Float(_))
        ) {
            return self.expression(operand, false);
        }
        self.at(&operand.loc, |writer| {
            let view = writer.view(operand, false);
            writer.call("Numeric::untyped", [view])
        })
    }

    /// A number of any type, as the one that its place has.
    fn converted(&mut self, operand: &Operand) -> TokenStream {
        let number = self.numeric(operand);
        self.convert(number)
    }

    fn convert(&self, value: TokenStream) -> TokenStream {
        self.call(
            "Constant::convert",
            [value, quote_spanned!(self.span=> &mut __rt::None)],
        )
    }

    /// `min` or `max` of some numbers, in halves so that a long list nests only a little.
    fn reduce(&self, function: &str, numbers: &[TokenStream]) -> TokenStream {
        if numbers.len() < 2 {
            return quote!(#(#numbers)*);
        }
        let (first, second) = numbers.split_at(numbers.len() / 2);
        self.call(
            function,
            [first, second].map(|half| self.reduce(function, half)),
        )
    }

    fn argument(&mut self, operand: &Operand, held: bool) -> TokenStream {
        self.at(&operand.loc, |writer| {
            writer.untyped(operand).unwrap_or_else(|| {
                let reference = writer.peeled(operand, held);
                writer.call("Arg::arg", [reference])
            })
        })
    }

    fn owned(&mut self, operand: &Operand) -> TokenStream {
        self.untyped(operand).unwrap_or_else(|| {
            let stays = match &operand.kind {
                OperandKind::Access(origin, steps) => match steps.last() {
                    Some(step) => !matches!(step, Segment::Method(_)),
                    None => !matches!(
                        origin.kind,
                        OriginKind::Payload { moves: true, .. }
                            | OriginKind::Copied
                            | OriginKind::Elapsed(_)
                    ),
                },
                _ => false,
            };
            let borrow = stays.then(|| quote_spanned!(self.span=> &));
            let expression = self.expression(operand, false);
            self.call("Give::give", [quote!(#borrow #expression)])
        })
    }

    /// A constant, or a number that the file works out or owns, converted to whichever type its place has.
    fn untyped(&mut self, operand: &Operand) -> Option<TokenStream> {
        let value = match &operand.kind {
            OperandKind::Constant(Constant::Text(text)) => {
                self.call("Text", [text.to_token_stream()])
            }
            OperandKind::Constant(_) => self.expression(operand, false),
            OperandKind::Call(function, _) if function.builtin().is_some() => {
                self.expression(operand, false)
            }
            OperandKind::Arithmetic(_) | OperandKind::Given(..) => self.expression(operand, false),
            _ if self.model.type_of(operand).is_some_and(Type::is_numeric) => self.numeric(operand),
            _ => return None,
        };
        Some(self.convert(value))
    }
}

/// `robot_json_line_42`
fn macro_name(loc: &Loc) -> Option<String> {
    let Loc::File(file, range) = loc else {
        return None;
    };
    let name = Path::new(&file.path).file_name().unwrap_or_default();
    Some(format!(
        "{}_line_{}",
        names::snake_case(&name.to_string_lossy()),
        file.line(range.start)
    ))
}

/// Whether an operand may need a parameter mutably.
fn calls_method(operand: &Operand) -> bool {
    match &operand.kind {
        OperandKind::Constant(_) | OperandKind::Given(..) => false,
        OperandKind::Access(_, steps) => {
            steps.iter().any(|step| matches!(step, Segment::Method(_)))
        }
        OperandKind::Call(function, args) => {
            function.exposed.is_some() || args.iter().any(calls_method)
        }
        OperandKind::Arithmetic(sides) => calls_method(&sides.0) || calls_method(&sides.2),
        OperandKind::Test(_) => true,
    }
}

/// The runtime's type that says which Rust types a number fits.
fn range(number: &Constant) -> TokenStream {
    let Some(whole) = number.whole() else {
        return quote!(Real);
    };
    let narrowest = |prefix: &str, bits: u32| {
        let name = Ident::new(
            &format!("{prefix}{}", bits.next_power_of_two().max(8)),
            Span::call_site(),
        );
        quote!(::core::primitive::#name)
    };
    let bits = i128::BITS - whole.max(!whole).leading_zeros();
    let unsigned = if whole < 0 {
        quote!(__rt::operand::Never)
    } else {
        narrowest("u", bits)
    };
    let signed = narrowest("i", bits + 1);
    quote!(Whole<#unsigned, #signed>)
}
