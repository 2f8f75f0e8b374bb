//! The machines and worlds of the examples.
