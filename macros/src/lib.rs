//! The procedural macro behind `tickstate`.
