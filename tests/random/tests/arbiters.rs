//! Random graphs of links, with requests and subsets.

tickstate_random::test_group!("Arbiters.rs", ARBITERS, reloadable);
