//! The other half of the random statecharts.

tickstate_random::test_group!("ChartsB.rs", STATECHARTS, reloadable);
