//! Tells the procedural macro which features this copy of the crate has.
//!
//! Cargo builds that macro once, with the features that build scripts ask for too, so its own say
//! nothing about the program. A call passes through one macro for each feature, which adds its name.

#[doc(hidden)]
#[macro_export]
macro_rules! __with_feature {
    ($own:ident [$next:ident $($rest:ident)*] [$($on:ident)*] $($machines:tt)*) => {
        $crate::__private::features::$next! { $next [$($rest)*] [$($on)* $own] $($machines)* }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __without_feature {
    ($own:ident [$next:ident $($rest:ident)*] $on:tt $($machines:tt)*) => {
        $crate::__private::features::$next! { $next [$($rest)*] $on $($machines)* }
    };
}

macro_rules! features {
    ($($name:ident = $feature:literal)*) => {$(
        #[cfg(feature = $feature)]
        pub use crate::__with_feature as $name;
        #[cfg(not(feature = $feature))]
        pub use crate::__without_feature as $name;
    )*};
}

features!(json = "json" alloc = "alloc" serde = "serde" reload = "reload" inspect = "inspect" defmt = "defmt" verify = "verify");
pub use tickstate_macros::{compile, compile_without_passes};
