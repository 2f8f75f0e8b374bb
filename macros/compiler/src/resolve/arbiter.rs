//! Tags, requests and subsets.

use super::declaration::Table;
use super::{Resolver, duplicate};
use crate::model::{LaneId, ROOT, Request, RequestKind, StateId, Subset};
use crate::names::Name;
use crate::{limits, syntax};

impl Resolver<'_> {
    pub(super) fn declare_tags(&mut self, state: StateId, tags: &[Name]) {
        for tag in tags {
            let known = &mut self.model.tags;
            let at = *self.tags.entry(tag.rust.clone()).or_insert_with(|| {
                known.push(tag.clone());
                known.len() - 1
            });
            if known[at].text != tag.text && known[at].loc.in_file() && tag.loc.in_file() {
                duplicate(self.diags, "tag", &known[at], tag);
            }
            if !self.model[state].tags.contains(&at) {
                self.model.states[state.0].tags.push(at);
            }
        }
    }

    fn tagged(&self, tag: usize) -> Vec<StateId> {
        self.model
            .state_ids()
            .filter(|&state| self.model[state].tags.contains(&tag))
            .collect()
    }

    pub(super) fn requests(&mut self, written: &[syntax::Request]) {
        if let Some(extra) = written.get(limits::REQUESTS) {
            self.diags.error(
                &extra.name.loc,
                format!("a machine has at most {} requests", limits::REQUESTS),
            );
        }
        let mut table = Table::default();
        for request in written.iter().take(limits::REQUESTS) {
            table.declare("request", &request.name, request, self.diags);
        }
        for at in 0..table.entries.len() {
            let request = table.entries[at].value;
            let mut find = |name: &Name| {
                let found = table.find(name);
                if found.is_none() {
                    table.unknown(
                        "request",
                        name,
                        format!("declare it among the requests: `switch {}`", name.rust),
                        self.diags,
                    );
                }
                found
            };
            let cancels = request.cancels.iter().filter_map(&mut find).collect();
            let exit = request.exit.as_ref().and_then(find);
            if let (Some(name), Some(exit)) =
                (&request.exit, exit.map(|exit| table.entries[exit].value))
                && exit.kind != RequestKind::Switch
            {
                self.diags
                    .error(
                        &name.loc,
                        format!("`{}` is not a switch, so it cannot be an `exit`", name.text),
                    )
                    .related(&exit.name.loc, "it is declared here")
                    .help("name a switch: nothing would renew or cancel any other kind");
            }
            let job_options = [
                ("duration", request.duration.as_ref().map(|(_, loc)| loc)),
                ("exit", request.exit.as_ref().map(|name| &name.loc)),
            ];
            for (option, loc) in job_options {
                if let Some(loc) = loc.filter(|_| request.kind != RequestKind::Job) {
                    self.diags
                        .error(loc, format!("only a job has `{option}`"))
                        .help(format!("remove it, or make `{}` a job", request.name.text));
                }
            }
            let syntax::Request {
                attrs,
                name,
                kind,
                priority,
                duration,
                urgent,
                ..
            } = request.clone();
            let (tag, lane) = self.aim(&name);
            self.model.requests.push(Request {
                rule: syntax::Request {
                    attrs,
                    name,
                    kind,
                    priority,
                    duration,
                    exit,
                    urgent,
                    cancels,
                },
                tag,
                lane,
            });
        }
    }

    /// The tag that a request aims at, and the lane that holds it.
    fn aim(&mut self, name: &Name) -> (Option<usize>, LaneId) {
        let Some(&tag) = self.tags.get(&name.rust) else {
            if !self.model.partial {
                let known = self.model.tags.iter().map(|tag| tag.text.as_str());
                let fix = if name.loc.in_file() {
                    format!(r#""tags": ["{}"]"#, name.text)
                } else {
                    format!("`tags [{}];`", name.text)
                };
                self.diags
                    .error(
                        &name.loc,
                        format!(
                            "no state has the tag `{}`, which this request aims at",
                            name.text
                        ),
                    )
                    .suggest(
                        &name.text,
                        known,
                        format!("tag the state that fulfils it: {fix}"),
                    );
            }
            return (None, LaneId(0));
        };
        let states = self.tagged(tag);
        let first = &self.model[states[0]];
        // A state inside a tagged one has the tag anyway.
        let strays = |&&state: &&StateId| {
            self.model[state].lane != first.lane
                && !self.model[state]
                    .parent
                    .is_some_and(|parent| self.model.has_tag(parent, tag))
        };
        if let Some(&other) = states.iter().find(strays) {
            self.diags
                .error(
                    &self.model[other].name.loc,
                    format!(
                        "the tag `{}` is in two regions, but a request belongs to one",
                        name.text
                    ),
                )
                .related(&first.name.loc, format!("`{}` has it too", first.name.text))
                .help("give each region its own tag and request");
        }
        (Some(tag), first.lane)
    }

    pub(super) fn subsets(&mut self, written: &[syntax::Subset]) {
        if let Some(extra) = written.get(limits::SUBSETS) {
            self.diags.error(
                &extra.name.loc,
                format!("a machine has at most {} subsets", limits::SUBSETS),
            );
        }
        let mut table = Table::default();
        for subset in written.iter().take(limits::SUBSETS) {
            table.declare("subset", &subset.name, (), self.diags);
            let mut without: Vec<StateId> = subset
                .states
                .iter()
                .filter_map(|path| self.state(path, ROOT))
                .collect();
            for name in &subset.tags {
                match self.tags.get(&name.rust) {
                    Some(&tag) => without.extend(self.tagged(tag)),
                    None => self.diags.unknown(
                        &name.loc,
                        "tag",
                        &name.text,
                        self.model.tags.iter().map(|tag| tag.text.as_str()),
                        "no state has it",
                    ),
                }
            }
            let condition = self.closed_condition(&subset.condition, ROOT);
            self.model.subsets.push(Subset {
                name: subset.name.clone(),
                without,
                condition,
            });
        }
    }
}
