//! A stick figure in the soldier's pose.

use egui::{Color32, Id, Pos2, Rect, Sense, Stroke, Ui, vec2};
use tickstate_examples::soldier::SoldierState;

/// Head, neck, hip, hand, and the knee and foot of each leg: centimetres forward and up.
type Pose = [(i16, i16); 8];

#[rustfmt::skip]
fn pose(state: SoldierState) -> Pose {
    use SoldierState::*;
    let upright = |hand| [(0, 162), (0, 146), (0, 90), hand, (12, 46), (14, 0), (-6, 46), (-16, 0)];
    let kneeling = |hand| [(6, 118), (4, 102), (-6, 48), hand, (34, 48), (34, 0), (-10, 2), (-52, 2)];
    match state {
        Root | Alive | Standing | Drawing | Rising | StandingUp => upright((48, 128)),
        Reloading => upright((26, 104)),
        Throwing => upright((-36, 184)),
        Holstering | Holstered => upright((12, 88)),
        KneelingDown | Kneeling | GettingUp | Packing => kneeling((52, 90)),
        Unpacking | Repairing => kneeling((58, 46)),
        SittingDown | Sitting => [(-26, 78), (-28, 62), (-30, 4), (16, 44), (12, 36), (42, 0), (14, 20), (56, 0)],
        LyingDown | Lying => [(56, 34), (44, 22), (-4, 6), (80, 6), (-42, 4), (-80, 8), (-42, 4), (-78, 0)],
        Dead => [(-68, 12), (-52, 6), (0, 4), (-20, 0), (38, 14), (76, 0), (40, 2), (80, 2)],
    }
}

pub fn show(ui: &mut Ui, state: SoldierState, has_canister: bool) {
    let size = vec2(ui.available_width().min(240.0), 200.0);
    let (response, painter) = ui.allocate_painter(size, Sense::hover());
    let ground = response.rect.center_bottom() - vec2(0.0, 10.0);
    let scale = (size.x / 190.0).min(0.95);

    let target = pose(state);
    let [head, neck, hip, hand, knee, foot, other_knee, other_foot] =
        std::array::from_fn(|joint| {
            let glide = |axis: char, to: i16| {
                let id = Id::unique(("joint", joint, axis));
                ui.ctx().animate_value_with_time(id, to.into(), 0.35)
            };
            let (x, y) = target[joint];
            ground + scale * vec2(glide('x', x), -glide('y', y))
        });

    let visuals = ui.visuals();
    let floor = Stroke::new(1.0, visuals.weak_text_color());
    painter.hline(response.rect.x_range(), ground.y + 4.0, floor);
    let color = match state {
        SoldierState::Dead => visuals.weak_text_color(),
        _ => Color32::from_rgb(96, 170, 255),
    };
    let limb = |joints: &[Pos2]| {
        for pair in joints.windows(2) {
            painter.line_segment([pair[0], pair[1]], Stroke::new(7.0 * scale, color));
            painter.circle_filled(pair[1], 3.5 * scale, color);
        }
    };
    limb(&[hip, neck, hand]);
    limb(&[hip, knee, foot]);
    limb(&[neck, hip, other_knee, other_foot]);
    painter.circle_filled(head, 13.0 * scale, color);
    if has_canister {
        let canister = Rect::from_center_size(hand + vec2(0.0, 14.0), scale * vec2(22.0, 30.0));
        painter.rect_filled(canister, 3.0, Color32::from_rgb(236, 100, 92));
    }
}
