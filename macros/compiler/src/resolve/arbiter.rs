//! Tags, requests and subsets.

use super::Resolver;
use super::table::{Table, duplicate};
use crate::limits::{REQUESTS, SUBSETS};
use crate::model::{LaneId, Request, RequestKind, State, StateId, Subset};
use crate::names::Name;
use crate::syntax;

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

    /// The states that have `tag` themselves.
    fn tagged(&self, tag: usize) -> Vec<StateId> {
        let has_tag = |&state: &StateId| self.model[state].tags.contains(&tag);
        self.model.state_ids().filter(has_tag).collect()
    }

    pub(super) fn requests(&mut self, written: &[syntax::Request]) {
        if let Some(extra) = written.get(REQUESTS) {
            let message = format!("a machine has at most {REQUESTS} requests");
            self.diags.error(&extra.name.loc, message);
        }
        let mut table = Table::new("request");
        for request in written.iter().take(REQUESTS) {
            table.declare(&request.name, request, self.diags);
        }
        for at in 0..table.entries.len() {
            let request = table.entries[at].value;
            let mut find = |name: &Name| {
                let found = table.find(name);
                if found.is_none() {
                    let fix = format!("declare it among the requests: `switch {}`", name.rust);
                    table.unknown(name, fix, self.diags);
                }
                found
            };
            let rule = syntax::Request {
                attrs: request.attrs.clone(),
                name: request.name.clone(),
                kind: request.kind,
                priority: request.priority,
                duration: request.duration.clone(),
                urgent: request.urgent,
                cancels: request.cancels.iter().filter_map(&mut find).collect(),
                exit: request.exit.as_ref().and_then(find),
            };
            self.check_options(request, rule.exit.map(|exit| table.entries[exit].value));
            let (tag, lane) = self.aim(&rule.name);
            self.model.requests.push(Request { rule, tag, lane });
        }
    }

    /// Only a job has a `duration` or an `exit`, and its `exit` is a switch.
    fn check_options(&mut self, request: &syntax::Request, exit: Option<&syntax::Request>) {
        if let Some(name) = &request.exit
            && let Some(exit) = exit.filter(|exit| exit.kind != RequestKind::Switch)
        {
            let message = format!("`{name}` is not a switch, so it cannot be an `exit`");
            self.diags
                .error(&name.loc, message)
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
                    .help(format!("remove it, or make `{}` a job", request.name));
            }
        }
    }

    /// The tag that a request aims at, and the lane that holds it.
    fn aim(&mut self, name: &Name) -> (Option<usize>, LaneId) {
        let model = &self.model;
        let Some(&tag) = self.tags.get(&name.rust) else {
            if !model.partial {
                let message = format!("no state has the tag `{name}`, which this request aims at");
                let known = model.tags.iter().map(|tag| tag.text.as_str());
                let fix = if name.loc.in_file() {
                    format!(r#"tag the state that fulfils it: "tags": ["{name}"]"#)
                } else {
                    format!("tag the state that fulfils it: `tags [{name}];`")
                };
                let error = self.diags.error(&name.loc, message);
                error.suggest(&name.text, known, fix);
            }
            return (None, LaneId(0));
        };
        let states = self.tagged(tag);
        let first = &model[states[0]];
        // A state inside a tagged one has the tag anyway.
        let inherits = |state: &State| state.parent.is_some_and(|above| model.has_tag(above, tag));
        let mut others = states.iter().map(|&state| &model[state]);
        if let Some(other) = others.find(|other| other.lane != first.lane && !inherits(other)) {
            let message =
                format!("the tag `{name}` is in two regions, but a request belongs to one");
            self.diags
                .error(&other.name.loc, message)
                .related(&first.name.loc, format!("`{}` has it too", first.name))
                .help("give each region its own tag and request");
        }
        (Some(tag), first.lane)
    }

    pub(super) fn subsets(&mut self, written: &[syntax::Subset]) {
        if let Some(extra) = written.get(SUBSETS) {
            let message = format!("a machine has at most {SUBSETS} subsets");
            self.diags.error(&extra.name.loc, message);
        }
        let mut table = Table::new("subset");
        for subset in written.iter().take(SUBSETS) {
            table.searched = [subset.written_in; 2];
            table.declare(&subset.name, (), self.diags);
            self.within(subset.written_in, |this| this.subset(subset));
        }
    }

    fn subset(&mut self, subset: &syntax::Subset) {
        let root = self.root();
        let mut without = self.states(&subset.states, root);
        for name in &subset.tags {
            let known = self.model.tags.iter().map(|tag| tag.text.as_str());
            match self.tags.get(&name.rust) {
                Some(&tag) => without.extend(
                    self.tagged(tag)
                        .into_iter()
                        .filter(|&it| self.model.contains(root, it)),
                ),
                None => self
                    .diags
                    .unknown_name("tag", name, known, "no state has it"),
            }
        }
        let condition = self.closed_condition(&subset.condition, root);
        self.model.subsets.push(Subset {
            name: subset.name.clone(),
            without,
            condition,
            written_in: subset.written_in,
        });
    }
}
