//! What `GRAPH.mermaid()` and `GRAPH.dot()` print. `.ci/diagrams/run` has the real tools draw it.

use tickstate::state_machine;

state_machine! {
    machine Player(volume: u8, title: &str) {
        events { Play, Stop, Back, Beep }
        requests { switch Quiet {} }
        on Beep do {};

        state Stopped {
            tags [Quiet];
            on Play => if volume > 0 { history(Active) } else { stay };
            when title == "<b>\"a\" & [b]\\N; #1" => Broken;
            on Back => previous(except Stopped);
        }
        parallel state Active {
            link Stopped cost 2;
            on Stop => Stopped;
            state Sound {
                on Back => Soft;
                state Soft { busy while volume > 9; after 2 => Sound; }
            }
            state Note {}
        }
        final state Broken {}
    }
}

#[test]
fn mermaid_shows_the_whole_graph() {
    let expected = r#"stateDiagram-v2
  state "Stopped" as Stopped
  Stopped : tags Quiet
  state choice_1 <<choice>>
  state "previous" as previous_3_0
  [*] --> Stopped
  state Active {
    state Sound {
      state "Soft" as Soft
      Soft : busy while volume #gt; 9
      [*] --> Soft
      state "any state in Sound" as any_3
      state "re-enter Sound" as again_3
    }
    --
    state "Note" as state_5
    --
    state "H" as history_2
  }
  state "Broken" as Broken
  Broken --> [*]
  state "any state" as any_0
  any_0 : on Beep
  Stopped --> choice_1 : (1) on Play
  choice_1 --> history_2 : volume #gt; 0
  choice_1 --> Stopped : else =#gt; stay
  Stopped --> Broken : (2) when title == #quot;#lt;b#gt;#92;#quot;a#92;#quot; #amp; #91;b#93;#92;#92;N#59; #35;1#quot;
  Stopped --> previous_3_0 : (3) on Back
  previous_3_0 --> Active
  Active --> Stopped : link cost 2
  Active --> Stopped : on Stop
  any_3 --> Soft : on Back
  Soft --> again_3 : after 2
"#;
    assert_eq!(Player::GRAPH.mermaid().to_string(), expected);
}

#[test]
fn dot_shows_frames_links_and_text_as_text() {
    let dot = Player::GRAPH.dot().to_string();
    for part in [
        "subgraph cluster_2 {",
        "label=<<b>Active</b>  (parallel)>",
        "start_0 -> Stopped [",
        "Broken [peripheries=2, ",
        "end_2 -> Stopped [ltail=cluster_2, style=dashed, ",
        "previous_3_0 -> start_2 [lhead=cluster_2, style=dotted",
        ">tags Quiet<",
        r"(2) when title == &quot;&lt;b&gt;\\&quot;a\\&quot; &amp; [b]\\\\N;<br/>#1&quot;",
    ] {
        assert!(dot.contains(part), "no {part:?} in:\n{dot}");
    }
}

#[test]
fn drawing_allocates_nothing() {
    use std::fmt::Write;
    let mut text = String::with_capacity(1 << 14);
    let used = allocation_counter::measure(|| {
        write!(text, "{}{}", Player::GRAPH.mermaid(), Player::GRAPH.dot()).unwrap();
    });
    assert_eq!(used.count_total, 0);
}

#[test]
fn mermaid_does_not_read_a_guard_as_a_direction() {
    tickstate::state_machine! {
        machine Vane(direction: bool) {
            state Still { when direction => Lrm; }
            state Lrm { after 1 => Still; }
        }
    }
    let text = Vane::GRAPH.mermaid().to_string();
    assert!(text.contains("direction"), "{text}");
    assert!(
        !text
            .lines()
            .any(|line| line.trim_end().ends_with("direction")),
        "{text}"
    );
}
