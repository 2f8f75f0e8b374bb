//! XState files, through the macro.

mod corpus;
mod invokes;
mod names;
mod semantics;

/// The names of a step's actions, with commas between.
macro_rules! actions {
    ($step:expr) => {{
        let step = $step;
        assert!(!step.overflowed());
        let names: Vec<&str> = step.actions().map(|action| action.name()).collect();
        names.join(", ")
    }};
}

/// The actions for the event of this name.
macro_rules! send {
    ($machine:ident, $event:literal $(, $argument:expr)*) => {
        actions!($machine.handle($event.parse().unwrap() $(, $argument)*))
    };
}

use {actions, send};
