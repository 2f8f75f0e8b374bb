//! The front end for the macro's own syntax.
//!
//! It reads the machine's own words from token trees, so that it can go on after a mistake. The
//! user's Rust is handed on as the tokens that were written, even if it is half typed.

mod arbiter;
mod attribute;
mod body;
pub mod cfg;
mod declaration;
mod expose;
mod expression;
mod fragment;
mod guard;
mod header;
mod parser;
mod rust;
mod target;
#[cfg(test)]
mod tests;
mod transition;
mod ty;
mod used;

use parser::Parser;
use proc_macro2::{Delimiter, Span, TokenStream};

use crate::diagnostic::Diagnostics;
use crate::front::block::parser::Context;
use crate::limits::{BLOCK_NESTING, LEVELS};
use crate::syntax::Machine;
use crate::tokens;

/// Reads every machine in one call of the macro.
pub fn parse(input: TokenStream, diags: &mut Diagnostics) -> Vec<Machine> {
    if let Some(span) = tokens::too_deep(input.clone(), BLOCK_NESTING) {
        let message = format!("brackets nest more than {BLOCK_NESTING} levels deep here");
        let fix = format!("states nest up to {LEVELS} levels; move deep Rust into a function");
        diags.error(&span.into(), message).help(fix);
        return Vec::new();
    }
    let input = tokens::list(fragment::protect(input));
    let mut context = Context::default();
    let mut parser = Parser::new(input, Span::call_site(), diags, &mut context);
    let mut machines = Vec::new();
    while !parser.is_done() {
        if let Ok(machine) = parser.machine() {
            machines.push(machine);
        } else {
            while !parser.is_done() && parser.eat_group(Delimiter::Brace).is_none() {
                parser.at += 1;
            }
        }
        parser.eat_punct(';');
    }
    machines
}
