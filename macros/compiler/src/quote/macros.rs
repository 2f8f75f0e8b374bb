//! The macros, which only find the names in a template.

/// [`Tokens`](super::Tokens) from a template. It must run inside [`build`](super::build).
macro_rules! quote {
    ($($token:tt)*) => {
        $crate::quote::quote_spanned!(@ None, $($token)*)
    };
}

/// The same, with the template's own tokens at a span.
macro_rules! quote_spanned {
    (@ $span:expr, $($token:tt)*) => {{
        #[allow(unused_imports)]
        use $crate::quote::{Quote as _, QuoteEach as _};
        let holes = $crate::quote::Holes::None;
        $crate::quote::collect! { holes $($token)* }
        holes.fill(stringify!($($token)*), $span)
    }};
    ($span:expr=> $($token:tt)*) => {{
        let span = Some($span);
        $crate::quote::quote_spanned!(@ span, $($token)*)
    }};
}

/// A finished `TokenStream` from a template, with or without a span.
macro_rules! stream {
    (at $span:expr=> $($token:tt)*) => {
        $crate::quote::build(|| $crate::quote::quote_spanned!($span=> $($token)*))
    };
    ($($token:tt)*) => {
        $crate::quote::build(|| $crate::quote::quote!($($token)*))
    };
}

/// Shows `hole!` each token with the one before it.
macro_rules! collect {
    (@ $holes:ident ($($before:tt)*) ($($token:tt)*)) => {
        $($crate::quote::hole! { $holes $before $token })*
    };
    ($holes:ident $($token:tt)*) => {
        $crate::quote::collect! { @ $holes (. $($token)*) ($($token)* .) }
    };
}

macro_rules! hole {
    ($holes:ident # $name:ident) => {
        // Under its own name, so that an iterator can fill a second hole.
        let $name = $name.quoted();
        let $holes = $crate::quote::Holes::After(&$holes, $name);
    };
    ($holes:ident $before:tt ($($token:tt)*)) => { $crate::quote::collect! { $holes $($token)* } };
    ($holes:ident $before:tt [$($token:tt)*]) => { $crate::quote::collect! { $holes $($token)* } };
    ($holes:ident $before:tt {$($token:tt)*}) => { $crate::quote::collect! { $holes $($token)* } };
    ($holes:ident $before:tt $token:tt) => {};
}

/// An identifier, as `format!` would write it, at the first argument that is an identifier.
macro_rules! format_ident {
    ($format:literal) => {
        $crate::quote::ident(&format!($format), None)
    };
    ($format:literal $(, $part:expr)+ $(,)?) => {{
        use $crate::quote::Fragment as _;
        let mut span = None;
        let text = format!($format $(, $part.fragment(&mut span))+);
        $crate::quote::ident(&text, span)
    }};
}

pub(crate) use {collect, format_ident, hole, quote, quote_spanned, stream};
