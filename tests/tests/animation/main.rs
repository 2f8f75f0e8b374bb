//! `tickstate::animation`: tracks, the choice of clips, and bad clip files.

mod bad_files;
mod selector;
mod tracks;

tickstate::state_machine! {
    #[allow(unreachable_state, dead_end)]
    machine Unit() {
        state Alive {
            tags [Living];
            state Standing { tags [Upright, Ready]; }
            state Throwing { tags [Upright]; }
            state Lying {}
        }
        state Dead {}
    }
}
