//! Borrows and moves that the machine cannot allow.

use tickstate::state_machine;

state_machine! {
    machine Borrowing(list: &mut Vec<String>) {
        events { Say(String) }
        state A {
            name: Option<String> = None;
            exit { list.clear(); }
            when let Some(first) = list.first() => B { text: first.clone() };
            when let Some(text) = name.as_ref() => B { text: text.clone() };
            on Say(text) => B { text } do { list.push(text); };
        }
        state B { text: String; after 1 => B { text: *text }; when false => A; }
    }
}

fn main() {}
