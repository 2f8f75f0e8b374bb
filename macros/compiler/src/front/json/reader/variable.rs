//! `variables`: the fields that a file owns.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote};

use super::{Reader, names};
use crate::front::json::document::{Member, Node, Object};
use crate::syntax::{Code, Field, HOST, Type};

const TYPES: [(&str, Type); 3] = [
    ("int", Type::Int),
    ("number", Type::Number),
    ("bool", Type::Bool),
];

impl Reader<'_> {
    pub(super) fn variables(&mut self, state: &Object<'_>) -> Vec<Field> {
        let members: Vec<&Member> = self.entries(state, "variables");
        let fields: Vec<Field> = members.iter().filter_map(|it| self.variable(it)).collect();
        self.partial |= fields.len() < members.len();
        fields
    }

    fn variable(&mut self, member: &Member) -> Option<Field> {
        let what = "a variable";
        let name = self.name(&member.key, &member.loc, names::field)?;
        let object = self.object(&member.value, what, &["type", "value"])?;
        let written: &Node = object.require(what, "type", self.diags)?;
        let variable: Type = written.choice("a variable's `type`", &TYPES, self.diags)?;
        let value: Option<TokenStream> = self.first_value(variable, object.get("value"));
        // The place of the `include` is what lets the block's code see the name.
        let span: Span = member.loc.span();
        let rust: &str = if name.rust.starts_with(char::is_numeric) || name.rust.starts_with("__") {
            let message = format!("`{name}` cannot be the name of a variable");
            return self
                .diags
                .refuse(&name.loc, message, "start it with a letter");
        } else {
            &name.rust
        };
        Some(Field {
            attrs: Vec::new(),
            name: crate::names::ident(rust, span),
            ty: match variable {
                Type::Int => quote!(i32),
                Type::Number => quote!(f32),
                _ => quote!(bool),
            },
            is_scalar: true,
            variable: Some(variable),
            // A wrong value is reported, and the variable stays for those that use it.
            default: Some(Code {
                tokens: value.or_else(|| self.first_value(variable, None))?,
                loc: member.loc.clone(),
            }),
            written_in: HOST,
        })
    }

    /// What a variable holds as its state is entered. Without a `value`, that is zero or `false`.
    fn first_value(&mut self, variable: Type, value: Option<&Node>) -> Option<TokenStream> {
        let diags = &mut *self.diags;
        Some(match variable {
            Type::Int => {
                let read = |it: &Node| {
                    it.integer(
                        "the `value` of an `int`",
                        i32::MIN.into(),
                        i32::MAX.into(),
                        diags,
                    )
                };
                Literal::i64_unsuffixed(value.map_or(Some(0), read)?).into_token_stream()
            }
            Type::Number => {
                let number: f64 = value.map_or(Some(0.0), |it| {
                    it.number("the `value` of a `number`", diags)
                })?;
                let number: f32 = (number as f32).clamp(f32::MIN, f32::MAX);
                Literal::f32_unsuffixed(number).into_token_stream()
            }
            _ => value
                .map_or(Some(false), |it| {
                    it.boolean("the `value` of a `bool`", diags)
                })?
                .into_token_stream(),
        })
    }
}
