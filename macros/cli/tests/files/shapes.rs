// Everything that a diagram can show. The tests only read this file; nothing compiles it.

tickstate::state_machine! {
    machine Vacuum(home: &mut Home) {
        clock dt: f32;
        events { Start, Pause, Resume, Bump, Reset, Ping }
        condition low = home.charge < 20;

        when home.stolen => Gone;
        on Ping do { home.beep(); };

        state Docked {
            tags [Resting];
            on Start => if low { Charging } else if home.dusty { Working } else { stay };
        }
        parallel state Working {
            tags [Noisy];
            on Pause => Paused;
            when low => Charging;
            on done => Docked;

            state Drive {
                on Reset => Forward;
                state Forward { on Bump => Turning; after 60s => Home; }
                state Turning { after 2s => Forward; on Bump => Drive; }
                final state Home {}
            }
            state Brush {
                state Slow { when home.carpet => Fast; }
                state Fast { when !home.carpet => Slow; after 9s => Worn; }
                final state Worn {}
            }
        }
        state Paused {
            on Resume => deep_history(Working);
            on Reset => [Turning, Fast];
        }
        state Charging { when home.charge == 100 => previous(except Charging, Paused); }
        final state Gone {}
    }

    machine Trooper(body: &mut Body) {
        requests { switch Stand {} switch Lie {} switch Die { urgent } }

        state Alive {
            link Dead;
            state Standing { tags [Stand, Upright]; link Kneeling; }
            state Kneeling { link Standing, LyingDown cost 2; }
            state LyingDown { busy while body.is_animating(); then Lying; }
            state Lying { tags [Lie]; link Kneeling; }
        }
        final state Dead { tags [Die]; }
    }

    parallel machine Keyboard() {
        events { Caps, Num, Menu, Back, Reset }
        on Reset => Plain;

        state Letters {
            state Typing {
                on Menu => Settings;
                on Back => Typing;
                state Plain { on Caps => Shouting; }
                state Shouting { on Caps => Plain; }
            }
            state Settings { on Back => history(Typing) else Shouting; }
        }
        state Pad {
            state Digits { on Num => Arrows; }
            state Arrows { on Num => Digits; }
        }
        state Light { on Num => Light; }
    }
}
