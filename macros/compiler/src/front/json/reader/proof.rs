//! The items of `"prove"`.

use super::{Reader, opening};
use crate::front::json::document::Node;
use crate::syntax::{Claim, HOST, Proof};

impl Reader<'_> {
    pub(super) fn proof(&mut self, node: &Node) -> Option<Proof> {
        let before: usize = self.diags.errors();
        let object = self.object(node, "a proof", &["never", "reachable"])?;
        let claim: Claim = match (object.get("never"), object.get("reachable")) {
            (Some(formula), None) => Claim::Never(self.guard(formula)),
            (None, Some(state)) => Claim::Reachable(self.path(state, "`reachable`")?),
            _ if self.diags.errors() > before => return None,
            _ => {
                let fix = r#"write `{ "never": CONDITION }` or `{ "reachable": STATE }`"#;
                return self.diags.refuse(
                    &opening(node),
                    "a proof has either `never` or `reachable`",
                    fix,
                );
            }
        };
        Some(Proof {
            claim,
            written_in: HOST,
            loc: opening(node),
        })
    }
}
