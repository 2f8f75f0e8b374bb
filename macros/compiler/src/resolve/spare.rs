//! The conditions that the block of a live machine declares for charts which are yet to be written.

use super::{Resolver, Scope};
use crate::diagnostic::Diagnostics;
use crate::model::{Cond, HOST, Piece, ROOT, StateId};
use crate::names::Name;
use crate::tokens::Mentions;

impl Resolver<'_> {
    /// Resolves each in the first state that has all the fields that it names.
    pub(super) fn spare_conditions(&mut self) {
        if !self.model.include.as_ref().is_some_and(|it| it.is_live) {
            return;
        }
        let entries = self.conditions.entries.iter();
        let spare =
            entries.filter(|it| !it.used && it.searched[0] == HOST && !it.name.loc.in_file());
        for name in Vec::from_iter(spare.map(|it| it.name.clone())) {
            let mut mentions = Mentions::default();
            self.try_condition(&name, ROOT).0.each_piece(&mut |piece| {
                if let Piece::Code(code) = piece {
                    code.each_inner_piece(&mut |inner| {
                        if let Piece::Code(code) = inner {
                            mentions.add(&code.tokens);
                        }
                    });
                }
            });
            let model = &self.model;
            let names = model.fields.iter().map(|it| &it.name.rust);
            let needed: Vec<&String> = names.filter(|it| mentions.uses(it).as_value).collect();
            let has_them = |&state: &StateId| {
                let fields = model.named_fields(state, HOST);
                needed
                    .iter()
                    .all(|name| fields.iter().any(|&it| model[it].name.rust == **name))
            };
            for state in Vec::from_iter(model.state_ids().filter(has_them)) {
                if let (cond, true) = self.try_condition(&name, state) {
                    self.model.spare_conditions.push((state, cond));
                    break;
                }
            }
        }
    }

    /// A condition as it is in `state`, and whether it is valid there. The machine stays as it was.
    fn try_condition(&mut self, name: &Name, state: StateId) -> (Cond, bool) {
        let timed: Vec<bool> = self.model.states.iter().map(|it| it.is_timed).collect();
        let reported: Diagnostics = std::mem::take(self.diags);
        let cond: Cond = self.named(name, &mut Scope::of(state, true));
        let is_valid: bool = std::mem::replace(self.diags, reported).errors() == 0;
        for (state, is_timed) in self.model.states.iter_mut().zip(timed) {
            state.is_timed = is_timed;
        }
        (cond, is_valid)
    }
}
