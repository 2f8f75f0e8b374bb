//! Half of the random statecharts.

tickstate_random::test_group!("ChartsA.rs", STATECHARTS, reloadable);
