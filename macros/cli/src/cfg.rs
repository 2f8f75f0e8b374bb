//! `--cfg`, which answers the `#[cfg]`s in a block as rustc would.

use clap::Args;
use proc_macro2::TokenStream;
use tickstate_compiler::diagnostic::Diagnostics;
use tickstate_compiler::front::block;
use tickstate_compiler::syntax::Attribute;
use tickstate_compiler::{limits, tokens};

/// A name, and its value if it has one.
type Setting = (String, Option<String>);

/// What `#[cfg]` finds set.
#[derive(Args)]
pub struct Configuration {
    /// Sets a name for `#[cfg]`, such as `unix` or `feature=radio`. Nothing else is set.
    #[arg(long = "cfg", value_name = "NAME[=VALUE]", value_parser = setting)]
    settings: Vec<Setting>,
}

/// The quotes that rustc wants around a value may be left out.
fn setting(text: &str) -> Result<Setting, String> {
    let (name, value) = match text.split_once('=') {
        Some((name, value)) => (name.trim(), Some(value.trim().trim_matches('"').to_owned())),
        None => (text.trim(), None),
    };
    match name.parse().ok().as_ref().and_then(tokens::lone_name) {
        Some(_) => Ok((name.to_owned(), value)),
        None => Err(
            "write a name, such as `unix`, or a name and a value, such as `feature=radio`"
                .to_owned(),
        ),
    }
}

impl Configuration {
    /// The tokens of a block, with each `#[cfg]` on a part of a machine answered.
    pub fn apply(&self, mut block: TokenStream) -> TokenStream {
        let machines = block::parse(block.clone(), &mut Diagnostics::default());
        let mut questions: Vec<&TokenStream> =
            machines.iter().flat_map(|it| &it.body.unanswered).collect();
        let mut seen = std::collections::HashSet::new();
        questions.retain(|it| seen.insert(tokens::text(it)));
        for question in questions.into_iter().take(limits::PREDICATES) {
            let predicate = Attribute::new(&tokens::list(question.clone()), Default::default());
            block = block::cfg::answer(block, question, self.holds(&predicate));
        }
        block
    }

    fn holds(&self, predicate: &Attribute) -> bool {
        let parts = predicate.arguments();
        let mut parts = parts.iter().map(|part| self.holds(part));
        match (
            predicate.name.as_str(),
            &tokens::list(predicate.meta.clone())[..],
        ) {
            ("all", [_, _]) => parts.all(|it| it),
            ("any", [_, _]) => parts.any(|it| it),
            ("not", [_, _]) => !parts.any(|it| it),
            ("true", [_]) => true,
            (name, written) => self.settings.contains(&(
                name.to_owned(),
                written.get(2).and_then(tokens::string_value),
            )),
        }
    }
}
