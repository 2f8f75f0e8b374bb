//! Random statecharts with uses, stacks, cooldowns and choices.

tickstate_random::test_group!("Games.rs", GAMES);
