//! The front end for the macro's own syntax.
//!
//! It reads token trees directly and never parses the user's Rust. That keeps the macro quick to
//! build, lets it go on after a mistake, and hands a half-typed line to the editor as it is.

mod arbiter;
mod attribute;
mod body;
mod declaration;
mod expression;
mod fragment;
mod header;
mod parser;
mod rust;
mod target;
mod transition;

#[cfg(feature = "json")]
pub(crate) use transition::UNITS;

pub(crate) use transition::construct;

use proc_macro2::{Delimiter, Span, TokenStream};

use crate::diagnostic::Diagnostics;
use crate::syntax::Machine;
use crate::{limits, tokens};
use parser::Parser;

/// Reads every machine in one call of the macro.
pub fn parse(input: TokenStream, diags: &mut Diagnostics) -> Vec<Machine> {
    if let Some(span) = tokens::too_deep(input.clone(), limits::BLOCK_NESTING) {
        diags
            .error(
                &span.into(),
                format!(
                    "brackets nest more than {} levels deep here",
                    limits::BLOCK_NESTING
                ),
            )
            .help(format!(
                "states nest up to {} levels; move deep Rust into a function",
                limits::LEVELS
            ));
        return Vec::new();
    }
    let mut parser = Parser::new(
        tokens::list(fragment::protect(input)),
        Span::call_site(),
        diags,
    );
    let mut machines = Vec::new();
    while !parser.is_done() {
        match parser.machine() {
            Ok(machine) => machines.push(machine),
            Err(_) => {
                while parser
                    .next()
                    .is_some_and(|token| !tokens::is_group(Some(&token), Delimiter::Brace))
                {
                }
            }
        }
        parser.eat_punct(';');
    }
    machines
}
