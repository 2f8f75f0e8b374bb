//! Counts of what the interpreter did, so that a feature which no machine exercises is noticed.

macro_rules! features {
    ($($list:ident: $($feature:ident)*;)*) => {
        /// Something that happened at run time, and not merely something that was written.
        #[derive(Clone, Copy, Debug)]
        #[allow(missing_docs)]
        pub enum Feature { $($($feature,)*)* }

        impl Feature {
            const ALL: &[Self] = &[$($(Self::$feature,)*)*];
            $(
                /// What this group of machines must show.
                pub const $list: &[Self] = &[$(Self::$feature),*];
            )*
        }
    };
}

features! {
    STATECHARTS:
        When Decide Signal Event Done Always FixedTimer ComputedTimer Template
        TimerInTicks TimerInF32 TimerInF64 TimerInDuration TimerInU8 TimerInU32 Deadline BadStep
        LetGuard IsIn Condition IfTree MatchTree TreeWithoutLeaf
        Stay Targetless Skipped Reenter SelfOrAncestor BetweenRegions SeveralTargets ParallelRoot
        SeveralChosen EarlierWins InnerWins ParallelDone Finished
        ShallowHistory DeepHistory FreshHistory HistoryFromInside HistoryDefault HistoryElse
        Previous PreviousExcept FreshPrevious PreviousParallel PreviousElse PreviousNowhere
        FieldDefault FieldSupplied FieldRequired FieldMoved FieldCloned FieldTaken FieldRestored
        TakenInDo PayloadRead PayloadMoved
        Raised QueueFull CascadeLimit CompletionOwed Actions ActionLimit MachineHook ExitNext Stop Restart
        ImportedAfter ImportedDone ImportedWildcard ImportedAlwaysRests ImportedFinish
        Snapshot
        Failed Recovered FailedAgain Abandoned CutBeforeCommit CutAfterCommit CutWhileTaking CutInCompletion ArmedLate
        Deferred DeferredAgain DeferLost Refused Reoffered ReofferedByNextCall Passed
        Within Picked InitialDo LeafDo EnterFrom ConditionInHook
        Every EveryTwice EveryOwed Elapsed CarriedOver;
    ARBITERS:
        Link InheritedLink CostlyLink LinkInRegion Then Busy Urgent Outranked Blocked
        SwitchDone ActionOnArrival ActionAtOnce ActionGoesRound JobHolds StateHolds
        JobLapsed ActionLapsed ExitSwitch Cancelled Cancels WayOut WayOutThroughUnavailable
        ArbiterSkipped;
    GAMES:
        InUsed InNestedUse UsedIsSilent DoneIn Next Eager
        Push PushTwice PushOverStack PushOnParallel StackFull Pop PopElse PopNowhere Unwind UnwoundByOwner
        Cooldown CoolingDown SignalLasted SignalTaken Random Best NoArm SnapshotOfStack;
}

/// How often each [`Feature`] happened.
#[derive(Clone)]
pub struct Coverage([u64; Feature::ALL.len()]);

impl Default for Coverage {
    fn default() -> Self {
        Self([0; Feature::ALL.len()])
    }
}

impl Coverage {
    pub(crate) fn note(&mut self, feature: Feature) {
        self.note_if(true, feature);
    }

    pub(crate) fn note_if(&mut self, happened: bool, feature: Feature) {
        self.0[feature as usize] += u64::from(happened);
    }

    /// Adds the counts of another run.
    pub fn add(&mut self, other: &Self) {
        for (sum, count) in self.0.iter_mut().zip(other.0) {
            *sum += count;
        }
    }

    /// How often it happened.
    pub fn count(&self, feature: Feature) -> u64 {
        self.0[feature as usize]
    }
}
