//! The functions of `expose { .. }`, and the parameters that each of them sees.

use super::Resolver;
use crate::model::Exposed;
use crate::names::unraw;
use crate::syntax;
use crate::tokens::Mentions;

impl Resolver<'_> {
    pub(super) fn expose(&mut self, written: &syntax::Exposed) {
        let mentions: Mentions = Mentions::of(&written.body);
        let is_named = |name: &proc_macro2::Ident| {
            mentions.has(&unraw(name)) && written.args.iter().all(|it| it.name != *name)
        };
        let mut parameters: Vec<usize> = Vec::new();
        for (place, param) in self.block().params.clone().iter().enumerate() {
            match (param.names().iter().find(|it| is_named(it)), &param.pattern) {
                (None, _) => {}
                (Some(_), None) => parameters.push(place),
                (Some(name), Some(_)) => {
                    let message =
                        format!("an exposed function cannot see `{name}`, which a pattern binds");
                    self.diags
                        .error(&written.name.loc, message)
                        .help("give that parameter a plain name");
                }
            }
        }
        self.model.exposed.push(Exposed {
            written: written.clone(),
            written_in: self.written_in,
            parameters,
        });
    }
}
