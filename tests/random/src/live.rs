//! What the source of a live machine refers to.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tickstate::graph::{State, StateKind};
use tickstate::{Graph, Observer};

use crate::{Format, describe, save_and_load};

/// Keeps the name of each state that has been entered and has not exited.
pub struct Open<'a>(pub &'a mut Vec<String>);

impl Observer for Open<'_> {
    fn enter(&mut self, state: State<'_>) {
        self.0
            .extend(state.parent().map(|_| state.name().to_owned()));
    }

    fn exit(&mut self, state: State<'_>) {
        if state.parent().is_some() {
            let place = self.0.iter().position(|it| it == state.name());
            self.0
                .remove(place.unwrap_or_else(|| panic!("{state} exits and is not open")));
        }
    }

    fn suspend(&mut self, state: State<'_>) {
        assert!(
            self.0.iter().any(|it| it == state.name()),
            "{state} is suspended and is not open"
        );
    }
}

/// Checks that the `active` states are open, and that each has the right number of active children.
pub fn is_legal<'a>(
    graph: Graph<'_>,
    active: impl Iterator<Item = &'a str>,
    open: &[String],
) -> Result<(), String> {
    let active: Vec<&str> = active.collect();
    let is_active = |state: &State<'_>| state.parent().is_none() || active.contains(&state.name());
    let fits = |state: State<'_>| {
        let wanted: usize = match state.kind() {
            _ if !is_active(&state) => 0,
            StateKind::Parallel => state.children().count(),
            _ => state.children().count().min(1),
        };
        state.children().filter(is_active).count() == wanted
    };
    let are_open: bool = active.iter().all(|name| open.iter().any(|it| it == name));
    match active.is_empty() && open.is_empty() || are_open && graph.states().all(fits) {
        true => Ok(()),
        false => Err(format!("{active:?} are active, and {open:?} are open")),
    }
}

/// Replaces a live machine with what its snapshot loads as. The compiled machine `M` must load that
/// too, and save the same.
pub fn save_live<L, M>(live: &mut L, format: Format) -> Result<(), String>
where
    L: Serialize + DeserializeOwned,
    M: Serialize + DeserializeOwned,
{
    let text: String = serde_json::to_string(live).map_err(describe)?;
    let compiled: M = serde_json::from_str(&text).map_err(|error| format!("{error}\n{text}"))?;
    let again: String = serde_json::to_string(&compiled).map_err(describe)?;
    if again != text {
        return Err(format!("live it is\n{text}\nand compiled\n{again}"));
    }
    save_and_load(live, format)
}
