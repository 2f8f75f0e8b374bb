//! A chart exported from an XState editor, run against a server that fails twice.
//!
//! `cargo run --example download`

use tickstate::state_machine;

/// The chart's `retryDelay`, in milliseconds.
const RETRY_DELAY: u32 = 500;
const STEP: u32 = 100;

state_machine! {
    machine Download(attempts: u32) {
        include xstate "machines/download.json";
        clock dt: u32 in ms;
        condition can_retry = attempts < 3;
    }
}

/// Downloads from a server that refuses the first `refusals` requests, and logs each action.
fn run(refusals: u32, mut log: impl FnMut(u32, &str)) -> DownloadState {
    let mut download = Download::new();
    let (mut now, mut attempts) = (0, 0);
    let mut inbox = "user.start".parse::<DownloadEvent>().ok();
    while !download.is_finished() && !download.is_in(DownloadState::Failed) {
        let step = match inbox.take() {
            Some(event) => download.handle(event, attempts),
            None => {
                now += STEP;
                download.tick(STEP, attempts)
            }
        };
        for action in step {
            log(now, action.name());
            // The `invoke` is ours to carry out, and its result goes back in as an event.
            if action == DownloadAction::StartFetchFile {
                attempts += 1;
                inbox = Some(if attempts > refusals {
                    DownloadEvent::FetchFileDone
                } else {
                    DownloadEvent::FetchFileError
                });
            }
        }
    }
    download.state()
}

fn main() {
    let end = run(2, |now, action| println!("{now:>5} ms  {action}"));
    println!("the download is {end}");
}

#[test]
fn it_retries_twice_and_no_more() {
    let mut starts = Vec::new();
    let end = run(2, |now, action| {
        starts.extend((action == "xstate.start.fetchFile").then_some(now));
    });
    assert_eq!((end, starts), (DownloadState::Saved, vec![0, 500, 1000]));
    assert_eq!(run(3, |_, _| {}), DownloadState::Failed);
}
