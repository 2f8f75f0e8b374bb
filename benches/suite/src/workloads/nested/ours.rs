//! The player in tickstate. The other variants number their actions as here.

use tickstate::state_machine;

use crate::workloads::Work;

state_machine! {
    pub machine Player(work: &mut Work) {
        events { Power, Mode, Toggle, Report, Level, Ping }

        state On {
            enter { work.act(1); }
            exit { work.act(2); }
            on Power => Off;
            on Report do { work.act(3); };
            state Playing {
                enter { work.act(4); }
                exit { work.act(5); }
                on Mode => Paused;
                on Level do { work.act(6); };
                state Normal {
                    enter { work.act(7); }
                    exit { work.act(8); }
                    on Toggle => Fast;
                    on Ping do { work.act(9); };
                }
                state Fast {
                    enter { work.act(10); }
                    exit { work.act(11); }
                    on Toggle => Normal;
                    on Ping do { work.act(12); };
                }
            }
            state Paused {
                enter { work.act(13); }
                exit { work.act(14); }
                on Mode => Playing;
                on Level do { work.act(15); };
                state Still {
                    enter { work.act(16); }
                    exit { work.act(17); }
                    on Toggle => Seeking;
                    on Ping do { work.act(18); };
                }
                state Seeking {
                    enter { work.act(19); }
                    exit { work.act(20); }
                    on Toggle => Still;
                    on Ping do { work.act(21); };
                }
            }
        }
        state Off {
            enter { work.act(22); }
            exit { work.act(23); }
            on Power => On;
            on Report do { work.act(24); };
            state Standby {
                enter { work.act(25); }
                exit { work.act(26); }
                on Mode => Service;
                on Level do { work.act(27); };
                state Light {
                    enter { work.act(28); }
                    exit { work.act(29); }
                    on Toggle => Deep;
                    on Ping do { work.act(30); };
                }
                state Deep {
                    enter { work.act(31); }
                    exit { work.act(32); }
                    on Toggle => Light;
                    on Ping do { work.act(33); };
                }
            }
            state Service {
                enter { work.act(34); }
                exit { work.act(35); }
                on Mode => Standby;
                on Level do { work.act(36); };
                state Update {
                    enter { work.act(37); }
                    exit { work.act(38); }
                    on Toggle => Verify;
                    on Ping do { work.act(39); };
                }
                state Verify {
                    enter { work.act(40); }
                    exit { work.act(41); }
                    on Toggle => Update;
                    on Ping do { work.act(42); };
                }
            }
        }
    }
}
