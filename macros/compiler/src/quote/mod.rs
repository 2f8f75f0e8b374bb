//! Writes Rust from templates, in the notation of the `quote` crate: `#name` and `#(..),*`.
//!
//! Every user compiles this crate, and cargo does not optimise it, so that crate costs too much
//! here. It turns each token of a template into code, and each piece of output into calls to rustc.
//! In this module a template stays a string, and a piece of output is a [`Tokens`]: a number that
//! stands for a template with its holes filled. [`build`] makes the real tokens once, at the end.
//!
//! A template's own literals are whole numbers and strings without escapes; any other goes in
//! through a hole. A repetition must name a list, and cannot hold another repetition.

mod arena;
mod macros;
mod template;
#[cfg(test)]
mod tests;
mod writer;

pub use arena::{Holes, Tokens, build};
pub(crate) use macros::{collect, format_ident, hole, quote, quote_spanned, stream};

use proc_macro2::{Group, Ident, Literal, Punct, Span, TokenStream, TokenTree};

/// What can fill a hole. A list takes turns in a repetition, and anything else is repeated whole.
pub trait Quote {
    /// It as output.
    fn quoted(&self) -> Tokens;
}

/// The same for an iterator, which is a list that can be read only once.
pub trait QuoteEach {
    /// Its items as a list.
    fn quoted(self) -> Tokens;
}

impl<I: Iterator<Item: Quote>> QuoteEach for I {
    fn quoted(self) -> Tokens {
        let mut items = Vec::new();
        for item in self {
            items.push(Quote::quoted(&item));
        }
        Tokens::list(items)
    }
}

impl<T: Quote> Quote for [T] {
    fn quoted(&self) -> Tokens {
        QuoteEach::quoted(self.iter())
    }
}

impl<T: Quote> Quote for Option<T> {
    fn quoted(&self) -> Tokens {
        match self {
            Some(value) => value.quoted(),
            None => Tokens::new(),
        }
    }
}

impl<T: Quote + ?Sized> Quote for &T {
    fn quoted(&self) -> Tokens {
        (**self).quoted()
    }
}

impl Quote for Tokens {
    fn quoted(&self) -> Self {
        *self
    }
}

impl Quote for TokenStream {
    fn quoted(&self) -> Tokens {
        Tokens::trees(self.clone().into_iter().collect())
    }
}

macro_rules! one_token {
    ($($ty:ty: $make:expr;)*) => {$(
        impl Quote for $ty {
            fn quoted(&self) -> Tokens {
                Tokens::tree($make(self).into())
            }
        }
    )*};
}

one_token! {
    TokenTree: TokenTree::clone;
    Group: Group::clone;
    Ident: Ident::clone;
    Punct: Punct::clone;
    Literal: Literal::clone;
    str: Literal::string;
    String: Literal::string;
    u32: |value: &u32| Literal::u32_suffixed(*value);
    i32: |value: &i32| Literal::i32_suffixed(*value);
    u128: |value: &u128| Literal::u128_suffixed(*value);
    i128: |value: &i128| Literal::i128_suffixed(*value);
    f64: |value: &f64| Literal::f64_suffixed(*value);
    bool: |value: &bool| Ident::new(&value.to_string(), Span::call_site());
}

/// A part of a name.
pub trait Fragment {
    /// Its text. The first part that is a token also says where the name is.
    fn fragment(&self, span: &mut Option<Span>) -> String;
}

impl Fragment for Ident {
    fn fragment(&self, span: &mut Option<Span>) -> String {
        span.get_or_insert(self.span());
        crate::names::unraw(self)
    }
}

impl Fragment for str {
    fn fragment(&self, _: &mut Option<Span>) -> String {
        self.to_owned()
    }
}

impl Fragment for usize {
    fn fragment(&self, _: &mut Option<Span>) -> String {
        self.to_string()
    }
}

/// The identifier `text`, which is raw if it starts with `r#`.
pub fn ident(text: &str, span: Option<Span>) -> Ident {
    let span = span.unwrap_or_else(Span::call_site);
    match text.strip_prefix("r#") {
        Some(raw) => Ident::new_raw(raw, span),
        None => Ident::new(text, span),
    }
}
