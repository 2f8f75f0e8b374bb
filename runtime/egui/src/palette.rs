//! The colours that both panels share, for dark and light themes.

use egui::{Color32, Visuals};

#[derive(Clone, Copy)]
pub(crate) struct Palette {
    pub background: Color32,
    pub node: Color32,
    pub line: Color32,
    pub text: Color32,
    pub weak: Color32,
    /// Active states, and guards that passed.
    pub lit: Color32,
    /// Guards that failed.
    pub failed: Color32,
    /// The last transition.
    pub flash: Color32,
}

impl Palette {
    pub fn of(visuals: &Visuals) -> Self {
        let pick = |dark: u32, light: u32| {
            let [_, r, g, b] = if visuals.dark_mode { dark } else { light }.to_be_bytes();
            Color32::from_rgb(r, g, b)
        };
        Self {
            background: pick(0x14161a, 0xfcfcfd),
            node: pick(0x2a2f38, 0xe9ecf1),
            line: pick(0x737d8c, 0x8a93a1),
            text: pick(0xe6e9ee, 0x1c2026),
            weak: pick(0xa0a9b6, 0x596270),
            lit: pick(0x58d68d, 0x11843f),
            failed: pick(0xe58a84, 0xb4372f),
            flash: pick(0xffb648, 0xc76a00),
        }
    }
}
