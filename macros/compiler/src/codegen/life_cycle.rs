//! Starting and stopping, and what `tick` and `handle` do about a machine that is not running.

use super::Gen;
use super::commit::Builder;
use super::method::{Inline, Method};
use super::storage::Slot;
use crate::model::{ROOT, StateId};
use crate::plan::Scope;
use crate::quote::{Tokens, format_ident, quote};

impl Gen<'_, '_> {
    /// The leaf that `start` always ends in, if the machine then has only that one and can go on.
    fn first_leaf(&self) -> Option<StateId> {
        let (model, leaf) = (self.model, self.plan.start.landing());
        let is_plain = !self.settles && model.lanes.len() == 1;
        (is_plain && model[leaf].children.is_empty() && !model.ends_machine(leaf)).then_some(leaf)
    }

    /// Starts a new machine, and leaves the function if the machine is finished. `first_call` may
    /// give the whole call for the leaf that `start` ends in.
    pub(super) fn ensure_running(&self, first_call: &dyn Fn(StateId) -> Option<Tokens>) -> Tokens {
        let (storage, start) = (
            self.storage_enum(None),
            self.invoke(&format_ident!("__start"), false, &Tokens::new()),
        );
        let parallel = self.model.is_parallel(ROOT);
        let finals = self
            .finals(ROOT)
            .filter(|_| !parallel)
            .map(|state| self.pattern(state));
        let complete = (parallel && self.model.can_complete(ROOT))
            .then(|| self.is_complete(ROOT))
            .into_iter();
        if self.plan.layout.is_variant(ROOT) && !self.model.can_complete(ROOT) {
            // The tag hides in a member of the one running variant, and is dear to decode in full.
            let running = self.pattern(ROOT);
            return quote! {
                loop {
                    if let #running = self.__state { break; }
                    __rt::rarely();
                    let #storage::__New = self.__state else { return };
                    #start;
                }
            };
        }
        if let Some(call) = self.first_leaf().and_then(first_call) {
            // Where the cold path joins the hot one, the optimiser loads early what `start` wrote.
            return quote! {
                match self.__state {
                    #storage::__New => { __rt::rarely(); #start; #call return; }
                    #storage::__Vacant { .. } #(| #finals)* => return,
                    _ => {}
                }
            };
        }
        // As a `match` with nothing before the next one, this merges into the dispatch on the state.
        quote! {
            loop {
                match self.__state {
                    #storage::__New => { __rt::rarely(); #start }
                    #storage::__Vacant { .. } #(| #finals)* => return,
                    _ => break,
                }
            }
            #(if #complete { return; })*
        }
    }

    pub(super) fn life_cycle(&self) -> Tokens {
        let (storage, root, nothing, settle) = (
            self.storage_enum(None),
            self.state(ROOT),
            Tokens::new(),
            self.settle(),
        );
        let [start, stop, restart, handle] = ["__start", "__stop", "__restart", "__handle"]
            .map(|name| Method::new(format_ident!("{name}"), ROOT));
        let (start_call, stop_call) = (
            self.invoke(&start.name, false, &nothing),
            self.invoke(&stop.name, false, &nothing),
        );
        let mut builder = Builder::default();
        let (value, entries) = (
            self.build(&self.plan.start, &mut builder),
            self.enter_scope(&self.plan.start, true),
        );
        let (statements, exits, stopped) = (
            builder.statements,
            self.exit_scope(
                Scope {
                    top: ROOT,
                    inclusive: true,
                },
                ROOT,
            ),
            self.stopped(),
        );
        let reset = |slots: Vec<Slot>| -> Tokens {
            slots
                .into_iter()
                .map(|Slot { name, empty, .. }| quote!(self.#name = #empty;))
                .collect()
        };
        let (forget_all, forget_history) = (reset(self.slots()), reset(self.memory_slots()));
        let (stir, unexited) = (
            self.stir(),
            self.model
                .exits_on_finish()
                .then(|| quote!(&&!self.is_finished())),
        );
        let mut output = self.method(
            start,
            quote!(#statements self.__state = #value; __call.changed(); #stir #entries #settle),
        );
        output.extend(self.method(
            stop,
            quote! {
                if self.is_in(#root) #unexited {
                    let __next = #root;
                    __call.changed();
                    #exits
                }
                self.__state = #stopped;
                #forget_all
            },
        ));
        output.extend(self.method(
            restart,
            quote! {
                if let #storage::__Vacant { .. } = self.__state {
                    // A panic after `take!` stops the machine without `stop`.
                    #forget_history
                } else if self.is_finished() {
                    #stop_call;
                    while __call.raised().is_some() {}
                } else if self.is_in(#root) {
                    return;
                }
                #start_call;
            },
        ));
        if self.model.events.is_some() {
            let (running, dispatch) = (
                self.ensure_running(&|leaf| self.offer_alone(leaf)),
                self.invoke(&format_ident!("__dispatch"), false, &quote!(__event,)),
            );
            let room = self.settles.then(|| {
                quote!(if __call.overflowed() {
                    return;
                })
            });
            output.extend(self.method(
                Method {
                    inline: Inline::Always,
                    takes_event: true,
                    ..handle
                },
                quote!(#running #room #stir #dispatch; #settle),
            ));
        }
        output
    }
}
