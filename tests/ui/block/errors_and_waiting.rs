async fn read() -> Result<u8, ()> {
    Ok(1)
}

fn probe() -> Result<u8, ()> {
    Ok(1)
}

struct Stalled;

tickstate::state_machine! {
    machine Plain() {
        state A {
            enter { probe()?; }
            when read().await.is_ok() => A;
            on error cause => A;
        }
    }

    async machine Fallible() {
        error ();
        first: u8 = probe()?;
        state A {
            on error _ => stay;
            on error () => A;
        }
    }

    machine Mismatched() {
        error Stalled;
        state A {
            enter { probe()?; }
        }
    }
}

fn main() {}
