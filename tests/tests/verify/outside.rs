//! Three classic problems, each written once as a machine and once for stateright, in a right and a wrong version.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::hash::Hash;

use stateright::{Checker, Model, Property};
use tickstate_compiler::plan::Plan;
use tickstate_compiler::prove::{self, Search, Verdict, Watched};

/// A problem for stateright: where it starts, each state that can follow another, and what must not be.
#[derive(Clone)]
struct Problem<S> {
    is_right: bool,
    start: S,
    next: fn(bool, &S) -> Vec<S>,
    is_bad: fn(&S) -> bool,
    /// Whether the search is to go on past a bad state, so as to count them all.
    counts: bool,
}

impl<S: Clone + Debug + Hash + PartialEq> Model for Problem<S> {
    type State = S;
    type Action = S;

    fn init_states(&self) -> Vec<S> {
        vec![self.start.clone()]
    }

    fn actions(&self, state: &S, actions: &mut Vec<S>) {
        actions.extend((self.next)(self.is_right, state));
    }

    fn next_state(&self, _: &S, action: S) -> Option<S> {
        Some(action)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("safe", |problem: &Self, state| {
            problem.counts || !(problem.is_bad)(state)
        })]
    }
}

/// Both must find as many states, the same verdict, and a shortest run of the same length.
#[track_caller]
fn agree<S: Clone + Debug + Hash + PartialEq + Send + Sync + 'static>(
    block: fn(bool) -> String,
    start: S,
    next: fn(bool, &S) -> Vec<S>,
    is_bad: fn(&S) -> bool,
    calls: usize,
) {
    for is_right in [true, false] {
        let check = |counts| {
            Problem {
                is_right,
                start: start.clone(),
                next,
                is_bad,
                counts,
            }
            .checker()
            .threads(1)
            .spawn_bfs()
            .join()
        };
        let theirs = check(false)
            .discovery("safe")
            .map(|path| path.into_states().len());

        let model = crate::model(&block(is_right));
        let plan = Plan::new(&model);
        let ours = prove::verdicts(&plan, 100_000)
            .into_iter()
            .map(|verdict| match verdict {
                Verdict::Holds => None,
                Verdict::Fails(run) => Some(run.lines.len()),
                Verdict::Unfinished(limit) => panic!("{limit}"),
            });
        assert_eq!(ours.collect::<Vec<_>>()[0], theirs);
        assert_eq!(theirs, (!is_right).then_some(calls));

        let mut search = Search::new(
            &plan,
            vec![false; model.states.len()],
            Watched::Entries(BTreeSet::new()),
        )
        .unwrap();
        assert_eq!(search.run(100_000, &mut |_, _| true), None);
        // Ours has one more, for the machine that has not started.
        assert_eq!(
            search.configurations().len() - 1,
            check(true).unique_state_count()
        );
    }
}

/// The wrong version gives the turn away before it raises its flag.
#[test]
fn petersons_lock() {
    fn block(is_right: bool) -> String {
        let process = |me: usize| {
            let other = 1 - me;
            let flag = if is_right {
                format!("!is_in!(Idle{other})")
            } else {
                format!("(is_in!(Wait{other}) || is_in!(Inside{other}))")
            };
            format!(
                "state P{me} {{
                    state Idle{me} {{ on Step{me} => Half{me}; }}
                    state Half{me} {{ on Step{me} => Wait{me}; }}
                    state Wait{me} {{ on Step{me} if !({flag}) || is_in!(Turn{me}) => Inside{me}; }}
                    state Inside{me} {{ on Step{me} => Idle{me}; }}
                }}"
            )
        };
        let yields_in = if is_right { "Half" } else { "Idle" };
        let turn = |me: usize| {
            format!(
                "state Turn{me} {{ on Step{me} if is_in!({yields_in}{me}) => Turn{}; }}",
                1 - me
            )
        };
        format!(
            "parallel machine Peterson() {{ events {{ Step0, Step1 }} prove never is_in!(Inside0) && is_in!(Inside1); {} {} state Turn {{ {} {} }} }}",
            process(0),
            process(1),
            turn(0),
            turn(1),
        )
    }

    #[derive(Clone, Debug, Default, Hash, PartialEq)]
    struct Lock {
        line: [u8; 2],
        flag: [bool; 2],
        turn: usize,
    }

    fn next(is_right: bool, lock: &Lock) -> Vec<Lock> {
        let step = |me: usize| {
            let mut next = lock.clone();
            match (lock.line[me], is_right) {
                (0, true) | (1, false) => next.flag[me] = true,
                (0, false) | (1, true) => next.turn = 1 - me,
                (2, _) if lock.flag[1 - me] && lock.turn != me => return None,
                (2, _) => {}
                _ => next.flag[me] = false,
            }
            next.line[me] = (lock.line[me] + 1) % 4;
            Some(next)
        };
        (0..2).filter_map(step).collect()
    }

    agree(block, Lock::default(), next, |lock| lock.line == [3, 3], 7);
}

/// The forks that a philosopher takes, in order. In the right version the last one reaches the other way first.
fn forks(is_right: bool, seat: usize) -> [usize; 2] {
    if is_right && seat == 4 {
        [0, 4]
    } else {
        [seat, (seat + 1) % 5]
    }
}

fn philosophers(is_right: bool) -> String {
    let is_free = |fork: usize| {
        let holder = |seat: usize| match forks(is_right, seat) {
            [first, _] if first == fork => Some(format!("is_in!(Thinks{seat})")),
            [_, second] if second == fork => Some(format!("!is_in!(Eats{seat})")),
            _ => None,
        };
        Vec::from_iter((0..5).filter_map(holder)).join(" && ")
    };
    let seat = |seat: usize| {
        let [first, second] = forks(is_right, seat).map(is_free);
        format!(
            "state Seat{seat} {{
                state Thinks{seat} {{ on Move{seat} if {first} => Holds{seat}; }}
                state Holds{seat} {{ on Move{seat} if {second} => Eats{seat}; }}
                state Eats{seat} {{ on Move{seat} => Thinks{seat}; }}
            }}"
        )
    };
    let stuck = Vec::from_iter((0..5).map(|seat| format!("is_in!(Holds{seat})"))).join(" && ");
    let seats: String = (0..5).map(seat).collect();
    format!(
        "parallel machine Table() {{ events {{ Move0, Move1, Move2, Move3, Move4 }} prove never {stuck}; prove reachable Eats0; {seats} }}"
    )
}

#[test]
fn five_dining_philosophers() {
    /// The seat that holds each fork.
    type Table = [Option<usize>; 5];

    fn next(is_right: bool, table: &Table) -> Vec<Table> {
        let step = |seat: usize| {
            let mut next = *table;
            match forks(is_right, seat)
                .into_iter()
                .find(|&fork| table[fork] != Some(seat))
            {
                Some(fork) if table[fork].is_some() => return None,
                Some(fork) => next[fork] = Some(seat),
                None => forks(is_right, seat)
                    .into_iter()
                    .for_each(|fork| next[fork] = None),
            }
            Some(next)
        };
        (0..5).filter_map(step).collect()
    }

    agree(
        philosophers,
        [None; 5],
        next,
        |table| (0..5).all(|seat| table.contains(&Some(seat))),
        6,
    );
    // The deadlock is also the one trap.
    assert_eq!(crate::verdicts(&philosophers(true))[1], "holds");
    assert!(
        crate::verdicts(&philosophers(false))[1]
            .ends_with("Holds0, Holds1, Holds2, Holds3, Holds4")
    );
}

/// In the wrong version, the gate opens whatever the signal shows.
#[test]
fn a_level_crossing() {
    fn block(is_right: bool) -> String {
        let guard = if is_right { "if is_in!(Stop)" } else { "" };
        format!(
            "parallel machine Crossing() {{
                events {{ Train, Clear, Lowered }}
                prove never is_in!(Go) && !is_in!(Down);
                state Gate {{ state Up {{ on Train => Lowering; }} state Lowering {{ on Lowered => Down; }} state Down {{ on Clear {guard} => Up; }} }}
                state Signal {{ state Stop {{ when is_in!(Down) => Go; }} state Go {{ after 30 => Stop; }} }}
            }}"
        )
    }

    /// The gate is up, lowering or down, and the signal shows go or not.
    fn next(is_right: bool, &(gate, go): &(u8, bool)) -> Vec<(u8, bool)> {
        let moved = (!(is_right && gate == 2 && go)).then_some(((gate + 1) % 3, go));
        moved
            .into_iter()
            .chain((go || gate == 2).then_some((gate, !go)))
            .collect()
    }

    agree(block, (0, false), next, |&(gate, go)| go && gate != 2, 5);
}
