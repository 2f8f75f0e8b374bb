//! Snapshots of stacks, cooldowns and signals that last.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tickstate::{Timed, state_machine};

state_machine! {
    machine Dig() {
        state Digging { depth: u8 = 3; after 5 => Done; }
        final state Done {}
    }

    #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
    machine Miner() {
        clock dt: u32 in ms;
        limits { stack: 2 }
        events { Stun, Wake }
        signals { #[lasts(500ms)] Call }
        #[cooldown(50ms)]
        on Stun => push Stunned;

        state Work = Dig() { on signal Call => Work; }
        state Stunned { on Wake => pop; after 1s => pop; }
    }
}

fn miner() -> Miner {
    let mut miner = Miner::new();
    for _ in 0..2 {
        miner.tick(60);
        miner.handle(MinerEvent::Stun);
    }
    miner.signal(MinerSignal::Call);
    miner.tick(20);
    miner
}

const JSON: &str = include_str!("../snapshots/fixtures/miner-2.json");

#[test]
fn all_of_it_is_saved() {
    let loaded: [Miner; 2] = [
        serde_json::from_str(JSON).unwrap(),
        postcard::from_bytes(include_bytes!("../snapshots/fixtures/miner-2.postcard")).unwrap(),
    ];
    for mut machine in loaded {
        assert_eq!((&machine, machine.next_wake()), (&miner(), Some(30)));
        for _ in 0..2 {
            machine.handle(MinerEvent::Wake);
        }
        assert_eq!(*machine.as_work_digging().unwrap().depth, 3);
    }
}

#[test]
fn a_stack_that_the_machine_cannot_hold_is_refused() {
    let refusal = |edit: &dyn Fn(&mut Vec<Value>)| {
        let mut snapshot: Value = serde_json::from_str(JSON).unwrap();
        edit(snapshot["root"]["$stack"].as_array_mut().unwrap());
        serde_json::from_value::<Miner>(snapshot)
            .unwrap_err()
            .to_string()
    };
    let refusals = [
        refusal(&|stack| stack.push(stack[1].clone())),
        refusal(&|stack| stack[1]["states"] = json!({ "Asleep": {} })),
        refusal(&|stack| stack[1]["states"] = json!({ "Work": {} })),
    ];
    let causes = [
        "the stack of `Root` has more levels than its room of 2",
        "unknown state `Asleep`",
        "`Work` is active, but none of its children is",
    ];
    assert_eq!(
        refusals,
        causes.map(|cause| format!("cannot load this snapshot of `Miner`: {cause}"))
    );
}
