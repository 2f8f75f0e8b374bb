//! The list of states and transitions on a machine's rustdoc page.

use proc_macro2::TokenStream;
use quote::quote;

use crate::describe;
use crate::model::{Kind, Model, ROOT, StateId, TransitionId};
use crate::plan::Plan;

/// Nobody reads a longer list, and every build would pay for it.
const LINES: usize = 300;
/// Characters of one name or guard.
const WIDTH: usize = 200;
/// Destinations of one transition.
const TARGETS: usize = 12;

/// An attribute to follow the machine's own doc comment.
pub fn listing(plan: &Plan<'_>) -> TokenStream {
    let model = plan.model;
    let mut lines = model.state_ids().flat_map(|state| {
        let indent = "  ".repeat(model[state].depth);
        let heading = format!("{indent}- {}", state_line(model, state));
        let listed = model
            .transitions_of(state)
            .filter(|&id| !model.is_alarm(id));
        let transitions =
            listed.map(move |id| format!("{indent}  - {}", transition_line(plan, id)));
        std::iter::once(heading).chain(transitions)
    });
    let described = model.header.attrs.iter().any(|attr| attr.name == "doc");
    let summary = if described { "" } else { "A state machine." };
    let mut page = Vec::from([summary, "", "# States and transitions", ""].map(str::to_owned));
    page.extend(lines.by_ref().take(LINES));
    if lines.next().is_some() {
        page.extend(["", "The list stops here. `GRAPH` has the rest."].map(str::to_owned));
    }
    // Rustdoc strips the indent that all lines share, and those of a `///` have one space.
    let page: String = page.iter().map(|line| format!("\n {line}")).collect();
    quote!(#[doc = #page])
}

fn state_line(model: &Model, id: StateId) -> String {
    let state = &model[id];
    let is_initial = state
        .parent
        .is_some_and(|parent| model[parent].initial == Some(id));
    let marks = [
        (id == ROOT, "the root"),
        (is_initial, "initial"),
        (state.kind == Kind::Parallel, "parallel"),
        (state.kind == Kind::Final, "final"),
    ];
    let mut parts = vec![format!("**{}**", code(&model.describe(id)))];
    parts.extend(marks.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    parts.extend(
        state
            .root_of
            .map(|used| format!("uses {}", code(&model[used].name))),
    );
    for &tag in &state.tags {
        parts.push(format!("tagged {}", code(&model.tags[tag].text)));
    }
    let busy = state
        .busy
        .iter()
        .map(|(_, it)| describe::condition(model, it));
    parts.extend(busy.map(|busy| format!("busy while {}", code(&busy))));
    parts.join(", ")
}

fn transition_line(plan: &Plan<'_>, id: TransitionId) -> String {
    let (cause, ways) = describe::transition(plan, id);
    let mut line = code(&cause);
    for (at, (target, branch)) in ways.iter().enumerate().take(TARGETS) {
        line += if at == 0 { " → " } else { ", " };
        line += &code(target);
        if !branch.is_empty() {
            line += &format!(" ({})", code(branch));
        }
    }
    if ways.len() > TARGETS {
        line + ", …"
    } else {
        line
    }
}

/// `text` as a code span, in which nothing is markup, a link or a test.
fn code(text: &str) -> String {
    // A line break could end the span, and rustc refuses marks that reverse the text's direction.
    let is_unfit =
        |c: char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let mut shown: String = text
        .chars()
        .take(WIDTH)
        .map(|c| if is_unfit(c) { ' ' } else { c })
        .collect();
    shown.extend(text.chars().nth(WIDTH).map(|_| '…'));
    let longest = shown.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let pad = if longest > 0 || shown.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{shown}{pad}{fence}")
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenTree;

    use super::*;
    use crate::{Host, tokens};

    /// The listing in the expansion of `source`.
    fn page(source: &str) -> String {
        let output = crate::expand(
            format!("tickstate {source}").parse().unwrap(),
            Host::default(),
        );
        let doc = |token| match token {
            TokenTree::Group(group) => tokens::string_value(tokens::list(group.stream()).get(2)?),
            _ => None,
        };
        output
            .into_iter()
            .filter_map(doc)
            .find(|text| text.contains("# States"))
            .unwrap()
    }

    #[test]
    fn lists_states_and_transitions_as_they_nest() {
        let page = page(
            "machine Door(key: &[u8]) { events { Push } when key[0] == 1 => Gone;
                state Shut { tags [Safe]; on Push => if key.is_empty() { stay } else { Open }; }
                state Open { state Wide { after 3 => previous; } }
                final state Gone {} }",
        );
        let expected = "
 A state machine.
 \n # States and transitions
 \n - **`Door`**, the root
   - `when key[0] == 1` → `Gone`
   - **`Shut`**, initial, tagged `Safe`
     - `on Push` → `stay` (`key.is_empty()`), `Open` (`else`)
   - **`Open`**
     - **`Wide`**, initial
       - `after 3` → `previous`
   - **`Gone`**, final";
        assert_eq!(page, expected);
    }

    #[test]
    fn no_text_can_end_its_span() {
        assert_eq!(code("a\n```\n[b]`"), "```` a ``` [b]` ````");
        assert_eq!(code("\u{202E}<b>"), "` <b>`");
    }

    #[test]
    fn a_large_machine_gets_a_short_page() {
        let states: String = (0..400)
            .map(|n| format!("state S{n} {{ after 1 => S{}; }}", (n + 1) % 400))
            .collect();
        let page = page(&format!("machine Big() {{ {states} }}"));
        assert!(page.lines().count() < LINES + 10 && page.ends_with("`GRAPH` has the rest."));
    }
}
