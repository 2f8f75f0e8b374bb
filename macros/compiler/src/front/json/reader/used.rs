//! The file that a state names with `use`.

use super::Reader;
use crate::front::json::document::Object;
use crate::syntax::{Used, UsedFile};

impl Reader<'_> {
    /// The `use` and the `args` of a state.
    pub(super) fn used_file(&mut self, object: &Object<'_>) -> Option<Used> {
        if object.get("args").is_some() {
            object.require("a state with `args`", "use", self.diags)?;
        }
        let node = object.get("use")?;
        let path = node.text("`use`", self.diags);
        let args = self.optional(object.get("args"), |reader, node| {
            reader.fields(node, "`args`")
        });
        self.partial |= path.is_none() || args.is_none();
        Some(Used::File(UsedFile {
            path: path?.to_owned(),
            args: args?.unwrap_or_default(),
            loc: node.loc.clone(),
        }))
    }
}
