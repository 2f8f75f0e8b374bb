//! What the test programs share.

mod manual;
