//! The player's world for a script. It pauses for all that is not the graph's, and a `Turn` answers.

use tickstate_compiler::interpret::Next;
use tickstate_compiler::model::{Code, Construct, Effect, StateId, TransitionId};
use tickstate_compiler::play::{self, Data, World};
use tickstate_compiler::steps::{Op, Subject, Test, Var};

type Linker<'p> = play::Linker<'p, Script>;

#[derive(Default)]
pub struct Script {
    /// The word with the subset that applies.
    pub subset: usize,
}

/// The answer to a test is the first way if it passes, and the second if not. Anything else has one way, unless
/// it says otherwise.
pub enum Question<'p> {
    Do(Op),
    Test(Test),
    /// The keys of the arms, which have a way each. The last way is for any other value.
    Switch(Subject, Vec<usize>),
    Fits(TransitionId),
    /// The second way is for an action that has no room.
    Effect(&'p Effect),
    Data(Data),
}

impl<'p> World<'p> for Script {
    type Question = Question<'p>;

    fn leaves_out(&self, _: StateId) -> bool {
        false
    }

    fn op(linker: &mut Linker<'p>, op: Op, next: Next) -> Next {
        if let Op::PickRequest(_) = op {
            linker.player.world.subset = linker.var(Var::Subset);
        }
        match op {
            Op::Entered(_) | Op::Took(_) | Op::Stayed(_) | Op::Branch(_) => linker.report(op, next),
            _ => linker.ask(Question::Do(op), vec![next]),
        }
    }

    fn test(linker: &mut Linker<'p>, test: &Test, ways: [Next; 2]) -> Next {
        match test {
            Test::Admit => linker.admit(ways, Linker::count_step),
            _ => linker.ask(Question::Test(test.clone()), ways.into()),
        }
    }

    fn switch(
        linker: &mut Linker<'p>,
        subject: Subject,
        arms: &[(usize, Next)],
        last: Next,
    ) -> Next {
        let (keys, mut ways): (Vec<usize>, Vec<Next>) = arms.iter().copied().unzip();
        ways.push(last);
        linker.ask(Question::Switch(subject, keys), ways)
    }

    fn fits(linker: &mut Linker<'p>, transition: TransitionId, ways: [Next; 2]) -> Next {
        linker.ask(Question::Fits(transition), ways.into())
    }

    fn effect(linker: &mut Linker<'p>, effect: &'p Effect, mut next: Next) -> Next {
        match effect {
            Effect::Run(code) | Effect::Raise(Construct::Rust(code)) => {
                return Self::code(linker, code, next);
            }
            Effect::Raise(Construct::Data(name, _)) => {
                next = linker.raise(linker.player.events.number(&name.rust), next)
            }
            _ => {}
        }
        let full: Next = linker.overflow(next);
        linker.ask(Question::Effect(effect), vec![next, full])
    }

    /// Of a block of Rust, only each `raise!` that is sure to run has any effect.
    fn code(linker: &mut Linker<'p>, code: &'p Code, next: Next) -> Next {
        let raised = code
            .raises
            .iter()
            .filter(|it| it.is_sure)
            .filter_map(|it| it.variant.as_deref());
        raised.rfold(next, |next, name| {
            linker.raise(linker.player.events.number(name), next)
        })
    }

    fn data(linker: &mut Linker<'p>, data: Data, next: Next) -> Next {
        linker.ask(Question::Data(data), vec![next])
    }
}
