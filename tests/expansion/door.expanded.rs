#[doc(hidden)]
enum __DoorStates {
    Shut,
    Open { id: u32, __time_open: tickstate::__private::Time<f32> },
    __New,
    __Vacant,
}
///The states of [`Door`].
#[derive(
    ::core::clone::Clone,
    ::core::marker::Copy,
    ::core::fmt::Debug,
    ::core::cmp::PartialEq,
    ::core::cmp::Eq,
    ::core::hash::Hash,
    ::core::cmp::PartialOrd,
    ::core::cmp::Ord
)]
pub enum DoorState {
    ///
    Root,
    ///
    Shut,
    ///
    Open,
}
///The events of [`Door`].
#[derive()]
pub enum DoorEvent {
    ///
    Badge(u32),
}
///The fields of `Open`.
pub struct DoorOpenRef<'__view> {
    ///
    pub id: &'__view u32,
}
///The fields of `Open`.
pub struct DoorOpenMut<'__view> {
    ///
    pub id: &'__view mut u32,
}
/// What one call of the machine did.
pub type DoorStep = tickstate::Step;
/// The machine with an observer, which is told what each call does.
pub struct DoorObserved<'__borrow, __Observer: ?::core::marker::Sized> {
    machine: &'__borrow mut Door,
    observer: &'__borrow mut __Observer,
}
const _: () = {
    use tickstate::__private as __rt;
    impl Door {
        #[inline]
        fn __start(&mut self, __call: &mut __Call<impl __rt::Probe>, motor: &mut Motor) {
            let _ = motor;
            if (match self.__state {
                __DoorStates::__Vacant { .. } => true,
                _ => false,
            }) {} else {
                if self.is_finished() {
                    self.__stop(__call, motor);
                    while __call.raised().is_some() {}
                } else {
                    if !(match self.__state {
                        __DoorStates::__New => true,
                        _ => false,
                    }) {
                        return;
                    }
                }
            }
            self.__begin(__call, motor);
        }
        #[inline]
        fn __stop(&mut self, __call: &mut __Call<impl __rt::Probe>, motor: &mut Motor) {
            let _ = motor;
            if !((match self.__state {
                __DoorStates::__New => true,
                _ => false,
            })
                || (match self.__state {
                    __DoorStates::__Vacant { .. } => true,
                    _ => false,
                }))
            {
                match self.__state {
                    __DoorStates::Shut => {
                        __call.probe.exit(1);
                    }
                    __DoorStates::Open { .. } => {
                        self.__exit_open(__call, motor);
                        __call.probe.exit(2);
                    }
                    _ => {}
                }
                __call.changed();
            }
            self.__state = __DoorStates::__Vacant;
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn __tick(
            &mut self,
            __call: &mut __Call<impl __rt::Probe>,
            dt: f32,
            motor: &mut Motor,
        ) {
            let _ = dt;
            let _ = motor;
            match self.__state {
                __DoorStates::__New => {
                    __rt::rarely();
                    self.__begin(__call, motor);
                    __call.begin_tick(<f32 as __rt::Clock>::measure(dt));
                    return;
                }
                __DoorStates::__Vacant { .. } => {
                    return;
                }
                _ => {}
            }
            __call.begin_tick(<f32 as __rt::Clock>::measure(dt));
            match self.__state {
                __DoorStates::Open { .. } => {
                    let _ = !self.__poll_open(__call, dt, motor);
                }
                _ => {}
            }
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn __handle(
            &mut self,
            __call: &mut __Call<impl __rt::Probe>,
            mut __event: DoorEvent,
            motor: &mut Motor,
        ) {
            let _ = motor;
            match self.__state {
                __DoorStates::__New => {
                    __rt::rarely();
                    self.__begin(__call, motor);
                    match self.__offer_shut(__call, __event, motor) {
                        __rt::None => {
                            return;
                        }
                        __rt::Some(__back) => {
                            __event = __back;
                        }
                    }
                    return;
                }
                __DoorStates::__Vacant { .. } => {
                    return;
                }
                _ => {}
            }
            self.__dispatch(__call, __event, motor);
        }
        #[inline]
        fn __deadline(&self, __waking: __rt::bool) -> __rt::Option<f32> {
            let mut __nearest = __rt::None;
            if !self.is_finished() {
                if !(match self.__state {
                    __DoorStates::__New => true,
                    _ => false,
                }) {
                    match self.__state {
                        __DoorStates::Open { .. } => {
                            __rt::sooner(
                                &mut __nearest,
                                ({
                                    let (__DoorStates::Open { __time_open: __time_open, .. }) = &self
                                        .__state else { __rt::impossible() };
                                    __time_open.until(__rt::Time::fixed(5000000000))
                                }),
                            );
                        }
                        _ => {}
                    }
                }
            }
            __nearest
        }
        #[inline]
        fn __begin(&mut self, __call: &mut __Call<impl __rt::Probe>, motor: &mut Motor) {
            let _ = motor;
            self.__state = __DoorStates::Shut;
            __call.changed();
            __call.probe.enter(1);
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn __ticking_open(
            &mut self,
            __call: &mut __Call<impl __rt::Probe>,
            dt: f32,
            motor: &mut Motor,
        ) {
            let _ = dt;
            let _ = motor;
            __call.begin_tick(<f32 as __rt::Clock>::measure(dt));
            let _ = !self.__poll_open(__call, dt, motor);
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn __dispatch(
            &mut self,
            __call: &mut __Call<impl __rt::Probe>,
            mut __event: DoorEvent,
            motor: &mut Motor,
        ) -> __rt::Option<DoorEvent> {
            let _ = motor;
            match self.__state {
                __DoorStates::Shut => {
                    match self.__offer_shut(__call, __event, motor) {
                        __rt::None => {
                            return __rt::None;
                        }
                        __rt::Some(__back) => {
                            __event = __back;
                        }
                    }
                }
                _ => {}
            }
            __rt::Some(__event)
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn __poll_open(
            &mut self,
            __call: &mut __Call<impl __rt::Probe>,
            dt: f32,
            motor: &mut Motor,
        ) -> __rt::bool {
            let _ = dt;
            let _ = motor;
            ({
                let (__DoorStates::Open { __time_open: __time_open, .. }) = &mut self
                    .__state else { __rt::impossible() };
                __time_open
            })
                .advance(dt);
            if ({
                let __passed = ({
                    let (__DoorStates::Open { __time_open: __time_open, .. }) = &self
                        .__state else { __rt::impossible() };
                    __time_open.reached(__rt::Time::fixed(5000000000))
                });
                __call.probe.tested(1, __passed)
            }) {
                self.__exit_open(__call, motor);
                __call.probe.exit(2);
                __call.took(1);
                self.__state = __DoorStates::Shut;
                __call.probe.enter(1);
                return true;
            }
            false
        }
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn __offer_shut(
            &mut self,
            __call: &mut __Call<impl __rt::Probe>,
            mut __event: DoorEvent,
            motor: &mut Motor,
        ) -> __rt::Option<DoorEvent> {
            let _ = motor;
            match __event {
                DoorEvent::Badge(id) if __call.departs(1, 0, id != 0) => {
                    {
                        let mut __value0: u32 = id;
                        self.__state = __DoorStates::Open {
                            id: __value0,
                            __time_open: __rt::Time::ZERO,
                        };
                    }
                    __call.probe.enter(2);
                    self.__enter_open(__call, motor);
                    return __rt::None;
                }
                _ => {}
            }
            __rt::Some(__event)
        }
        #[inline]
        fn __enter_open(
            &mut self,
            __call: &mut __Call<impl __rt::Probe>,
            motor: &mut Motor,
        ) {
            let _ = motor;
            let (__DoorStates::Open { id: id, .. }) = &mut self.__state else {
                __rt::impossible()
            };
            let _ = id;
            {
                motor.open(*id);
            };
        }
        #[inline]
        fn __exit_open(
            &mut self,
            __call: &mut __Call<impl __rt::Probe>,
            motor: &mut Motor,
        ) {
            let _ = motor;
            let (__DoorStates::Open { id: id, .. }) = &mut self.__state else {
                __rt::impossible()
            };
            let _ = id;
            {
                motor.close();
            };
        }
        /// A machine that has not started. No hook runs.
        #[must_use]
        #[inline]
        pub const fn new() -> Self {
            Self {
                __state: __DoorStates::__New,
            }
        }
        ///Enters the initial states, unless the machine is running. A finished one starts afresh.
        #[inline]
        pub fn start(&mut self, motor: &mut Motor) -> DoorStep {
            let mut __call = __rt::Call::new(());
            self.__start(&mut __call, motor);
            __call.step()
        }
        ///Exits every state. The machine is then finished.
        #[inline]
        pub fn stop(&mut self, motor: &mut Motor) -> DoorStep {
            let mut __call = __rt::Call::new(());
            self.__stop(&mut __call, motor);
            __call.step()
        }
        ///Advances timers, checks polled transitions and runs `tick` hooks. A new machine starts first.
        #[inline]
        pub fn tick(&mut self, dt: f32, motor: &mut Motor) -> DoorStep {
            let mut __call = __rt::Call::new(());
            self.__tick(&mut __call, dt, motor);
            __call.step()
        }
        ///Offers an event to the active states, innermost first. A new machine starts first.
        #[inline]
        pub fn handle(&mut self, event: DoorEvent, motor: &mut Motor) -> DoorStep {
            let mut __call = __rt::Call::new(());
            self.__handle(&mut __call, event, motor);
            __call.step()
        }
        /// The machine, with calls that also report to `observer`. Plain calls pay nothing for this.
        #[must_use]
        #[inline]
        pub fn observed<'__borrow, __Observer: __rt::Observer + ?::core::marker::Sized>(
            &'__borrow mut self,
            observer: &'__borrow mut __Observer,
        ) -> DoorObserved<'__borrow, __Observer> {
            DoorObserved {
                machine: self,
                observer,
            }
        }
        #[inline]
        fn __leaf_root(&self) -> DoorState {
            match self.__state {
                __DoorStates::Shut => DoorState::Shut,
                __DoorStates::Open { .. } => DoorState::Open,
                _ => DoorState::Root,
            }
        }
        /// The machine's states, transitions, tags and links. It can draw itself.
        pub const GRAPH: tickstate::Graph<'static> = __rt::graph(
            b"\x03\0\0\0\x02\0\0\0\x02\0\0\0\0\0\0\0\x02\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0\0\0\0\0\x03\0\0\0\x01\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x03\0\0\0\x03\0\0\0\0\0\0\0\0\0\0\0\x04\0\0\0\0\0\0\0\0\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\x04\0\0\0\x04\0\0\0\0\0\0\0\0\0\0\0\x05\0\0\0\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0\0\0\0\0\x01\0\0\0\x01\0\0\0\0\0\0\0\x01\0\0\0\x03\0\0\0\x05\0\0\0\x06\0\0\0\0\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\x02\0\0\0\x02\0\0\0\x07\0\0\0\0\0\0\0\0\0\0\0\x01\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\x02\0\0\0\0\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x04\0\0\0\x08\0\0\0\x0C\0\0\0\x10\0\0\0\x19\0\0\0 \0\0\0\"\0\0\0",
            "DoorRootShutOpenBadge(id)id != 05s",
        );
        /// The active leaf; with regions, the deepest state that holds all active leaves.
        /// `Root` before the start and after `stop`.
        #[must_use]
        #[inline]
        pub fn state(&self) -> DoorState {
            let mut __leaf = self.__leaf_root();
            __leaf
        }
        /// Whether `state` is active.
        #[must_use]
        #[inline]
        pub fn is_in(&self, state: DoorState) -> __rt::bool {
            let __index = state as __rt::usize;
            if __index == 0 {
                return match self.__state {
                    __DoorStates::__New | __DoorStates::__Vacant { .. } => false,
                    _ => true,
                };
            }
            let __leaf = self.__leaf_root();
            __rt::is_within(b"\x03\0\x02\0\x03\0", __index, __leaf as __rt::usize)
        }
        /// The active states in written order, parents first, without the root.
        pub fn active(&self) -> tickstate::Active<'_, Self, DoorState> {
            __rt::active(self, &DoorState::__ALL, Self::is_in)
        }
        /// Whether the machine has reached its end, or has been stopped.
        #[must_use]
        #[inline]
        pub fn is_finished(&self) -> __rt::bool {
            (match self.__state {
                __DoorStates::__Vacant { .. } => true,
                _ => false,
            })
        }
        /// The time until the nearest timer is due, if any is running.
        #[must_use]
        pub fn next_deadline(&self) -> __rt::Option<f32> {
            self.__deadline(false)
        }
        ///The fields of `Open`, while it is active.
        #[must_use]
        #[inline]
        pub fn as_open(&self) -> __rt::Option<DoorOpenRef<'_>> {
            match &self.__state {
                __DoorStates::Open { id: id, .. } => __rt::Some(DoorOpenRef { id }),
                _ => __rt::None,
            }
        }
        ///The fields of `Open`, while it is active.
        #[must_use]
        #[inline]
        pub fn as_open_mut(&mut self) -> __rt::Option<DoorOpenMut<'_>> {
            match &mut self.__state {
                __DoorStates::Open { id: id, .. } => __rt::Some(DoorOpenMut { id }),
                _ => __rt::None,
            }
        }
        /// Ticks every machine once, faster than a loop does. A parameter marked `#[each]` is a
        /// slice with one item per machine. The order is deterministic, and is that of the
        /// slice where the machines are `async`, or share a `&mut` parameter and lack `#[any_order]`.
        ///
        /// # Panics
        ///
        /// Before anything ticks, if a slice's length is not the number of machines.
        #[track_caller]
        #[inline(always)]
        pub fn tick_all(machines: &mut [Self], dt: f32, motor: &mut Motor) {
            Self::__crowd_in_order(machines, 0, dt, &mut *motor);
        }
        #[inline(always)]
        fn __crowd_in_order(
            machines: &mut [Self],
            __first: __rt::usize,
            dt: f32,
            motor: &mut Motor,
        ) {
            let mut __index = 0;
            while __index < machines.len() {
                let __machine = &mut machines[__index];
                let mut __call = __rt::Call::new(());
                __machine.__tick(&mut __call, dt, &mut *motor);
                __index += 1;
            }
        }
    }
    type __Call<__Probe> = __rt::Call<
        __Probe,
        (),
        (),
        ::core::convert::Infallible,
        0,
        0,
        0,
        0,
    >;
    impl DoorState {
        /// Every state in written order, parents first, from `Root` on.
        pub const ALL: [Self; 3] = Self::__ALL;
        const __ALL: [Self; 3] = [Self::Root, Self::Shut, Self::Open];
        /// The state's name as it was written, joined with its path if another shares it.
        #[must_use]
        pub const fn name(self) -> &'static __rt::str {
            (&["Root", "Shut", "Open"])[self as __rt::usize]
        }
        /// The state around this one, unless it is `Root`.
        #[must_use]
        pub const fn parent(self) -> __rt::Option<Self> {
            match self {
                Self::Root => __rt::None,
                _ => {
                    __rt::Some(
                        (&Self::__ALL)[__rt::entry(b"\0\0\0\0\0\0", self as __rt::usize)],
                    )
                }
            }
        }
    }
    #[automatically_derived]
    impl ::core::fmt::Display for DoorState {
        fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            __f.pad(self.name())
        }
    }
    #[automatically_derived]
    impl ::core::str::FromStr for DoorState {
        type Err = tickstate::UnknownName;
        fn from_str(
            __text: &__rt::str,
        ) -> ::core::result::Result<Self, tickstate::UnknownName> {
            __rt::parse("DoorState", &Self::__ALL, Self::name, &[], __text)
        }
    }
    impl<
        __Observer: __rt::Observer + ?::core::marker::Sized,
    > DoorObserved<'_, __Observer> {
        ///Enters the initial states, unless the machine is running. A finished one starts afresh.
        #[inline]
        pub fn start(&mut self, motor: &mut Motor) -> DoorStep {
            let mut __call = __rt::Call::new(
                __rt::Watch(<Door>::GRAPH, &mut *self.observer),
            );
            self.machine.__start(&mut __call, motor);
            __call.step()
        }
        ///Exits every state. The machine is then finished.
        #[inline]
        pub fn stop(&mut self, motor: &mut Motor) -> DoorStep {
            let mut __call = __rt::Call::new(
                __rt::Watch(<Door>::GRAPH, &mut *self.observer),
            );
            self.machine.__stop(&mut __call, motor);
            __call.step()
        }
        ///Advances timers, checks polled transitions and runs `tick` hooks. A new machine starts first.
        #[inline]
        pub fn tick(&mut self, dt: f32, motor: &mut Motor) -> DoorStep {
            let mut __call = __rt::Call::new(
                __rt::Watch(<Door>::GRAPH, &mut *self.observer),
            );
            self.machine.__tick(&mut __call, dt, motor);
            __call.step()
        }
        ///Offers an event to the active states, innermost first. A new machine starts first.
        #[inline]
        pub fn handle(&mut self, event: DoorEvent, motor: &mut Motor) -> DoorStep {
            let mut __call = __rt::Call::new(
                __rt::Watch(<Door>::GRAPH, &mut *self.observer),
            );
            self.machine.__handle(&mut __call, event, motor);
            __call.step()
        }
    }
    #[automatically_derived]
    impl __rt::Default for Door {
        #[inline]
        fn default() -> Self {
            Self::new()
        }
    }
    #[automatically_derived]
    impl tickstate::Machine for Door {
        type State = DoorState;
        const GRAPH: tickstate::Graph<'static> = Self::GRAPH;
        #[inline]
        fn state(&self) -> DoorState {
            Self::state(self)
        }
        #[inline]
        fn is_in(&self, __state: DoorState) -> __rt::bool {
            Self::is_in(self, __state)
        }
        #[inline]
        fn is_finished(&self) -> __rt::bool {
            Self::is_finished(self)
        }
    }
    #[automatically_derived]
    impl tickstate::Timed for Door {
        type Time = f32;
        #[inline]
        fn next_wake(&self) -> __rt::Option<f32> {
            self.__deadline(true)
        }
    }
    #[automatically_derived]
    impl tickstate::Handles<DoorEvent> for Door {
        #[inline]
        fn accepts(&self, __event: &DoorEvent) -> __rt::bool {
            if self.is_finished() {
                return false;
            }
            let __states: &[__rt::u8] = match __event {
                DoorEvent::Badge { .. } if true => b"\x01\0",
                _ => b"",
            };
            __rt::any_active(self, &DoorState::__ALL, __states)
        }
    }
};
/**
 A state machine.

 # States and transitions

 - **`Door`**, the root
   - **`Shut`**, initial
     - `on Badge(id) if id != 0` → `Open`
   - **`Open`**
     - `after 5s` → `Shut`*/
pub struct Door {
    __state: __DoorStates,
}
