use tickstate::animation::{Clip, Player, Tracks};

use crate::UnitState::{self, Alive, Standing, Throwing};

#[derive(Default)]
struct Recorder {
    calls: Vec<String>,
    finished: Vec<&'static str>,
}

impl Player for Recorder {
    type Handle = String;

    fn start(&mut self, clip: Clip<'_>) -> String {
        self.calls.push(format!("+{}", clip.name));
        clip.name.to_owned()
    }

    fn stop(&mut self, name: String) {
        self.calls.push(format!("-{name}"));
    }

    fn is_finished(&self, name: &String) -> bool {
        self.finished.contains(&name.as_str())
    }
}

fn started<const N: usize>(
    clips: [(UnitState, Clip<'_>); N],
) -> (Tracks<UnitState, String, N>, Recorder) {
    let mut tracks = Tracks::new();
    let mut player = Recorder::default();
    for (state, clip) in clips {
        tracks.start(&mut player, state, clip).unwrap();
    }
    player.calls.clear();
    (tracks, player)
}

#[test]
fn a_state_plays_until_its_last_clip_ends_and_never_waits_for_a_loop() {
    let (tracks, mut player) = started([
        (Alive, Clip::looping("breathe")),
        (Throwing, Clip::once("arm")),
        (Throwing, Clip::once("shout")),
    ]);
    assert!(!tracks.is_playing(&player, Alive));
    player.finished.push("arm");
    assert!(tracks.is_playing(&player, Throwing) && tracks.any_playing(&player));
    player.finished.push("shout");
    assert!(!tracks.is_playing(&player, Throwing) && !tracks.any_playing(&player));
}

#[test]
fn leaving_a_state_stops_its_own_clips_once_finished_or_not() {
    let (mut tracks, mut player) = started([
        (Throwing, Clip::once("arm")),
        (Alive, Clip::once("blink")),
        (Throwing, Clip::once("shout")),
    ]);
    player.finished.push("arm");
    tracks.stop(&mut player, Throwing);
    tracks.stop(&mut player, Throwing);
    assert_eq!(player.calls, ["-arm", "-shout"]);
    assert!(tracks.is_playing(&player, Alive));
}

#[test]
fn a_clip_that_finds_no_room_is_not_started() {
    let (mut tracks, mut player) = started([(Throwing, Clip::once("arm"))]);
    let full = tracks.start(&mut player, Standing, Clip::once("idle"));
    assert!(full.unwrap_err().to_string().contains("larger capacity"));

    tracks.stop(&mut player, Throwing);
    let fits = tracks.start(&mut player, Standing, Clip::once("idle"));
    assert_eq!(fits, Ok(()));
    assert_eq!(player.calls, ["-arm", "+idle"]);
}
