//! The robot's room, seen from above.

use egui::emath::RectTransform;
use egui::{
    Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, Ui,
    WidgetInfo, accesskit, pos2, vec2,
};
use tickstate_examples::Vec2;
use tickstate_examples::robot::{Room, World};

const TILES: [Color32; 2] = [Color32::from_rgb(44, 49, 58), Color32::from_rgb(48, 54, 64)];
const WALL: Color32 = Color32::from_rgb(96, 106, 122);
const TEXT: Color32 = Color32::from_rgb(190, 198, 210);
const DARK: Color32 = Color32::from_rgb(20, 22, 26);
const GREEN: Color32 = Color32::from_rgb(88, 214, 141);
const YELLOW: Color32 = Color32::from_rgb(255, 214, 92);
const RED: Color32 = Color32::from_rgb(236, 100, 92);
const BLUE: Color32 = Color32::from_rgb(96, 170, 255);
const BROWN: Color32 = Color32::from_rgb(214, 164, 108);

/// Draws the room as large as it fits, and returns the place that was clicked, if any.
pub fn show(ui: &mut Ui, room: &Room) -> Option<Vec2> {
    let metres = Rect::from_min_max(Pos2::ZERO, point(World::SIZE));
    let space = ui.available_rect_before_wrap();
    let scale = (space.size() / metres.size()).min_elem().max(1.0);
    let rect = Rect::from_center_size(space.center(), metres.size() * scale);
    let response = ui.allocate_rect(rect, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(accesskit::Role::Canvas, true, "Floor"));

    let floor = Floor {
        painter: ui.painter(),
        to_screen: RectTransform::from_to(metres, rect),
        scale,
    };
    floor.tiles();
    floor.bin(point(room.world.trash_bin), room.binned);
    floor.charger(point(room.world.battery));
    for waste in &room.litter {
        floor.waste(point(waste.position));
    }
    floor.robot(room);

    let response = response.on_hover_cursor(CursorIcon::Crosshair);
    let click = response.interact_pointer_pos();
    let at = metres.clamp(floor.to_screen.inverse() * click.filter(|_| response.clicked())?);
    Some(Vec2::new(at.x, at.y))
}

fn point(position: Vec2) -> Pos2 {
    pos2(position.x, position.y)
}

/// Draws in metres.
struct Floor<'a> {
    painter: &'a Painter,
    to_screen: RectTransform,
    /// Points in a metre.
    scale: f32,
}

impl Floor<'_> {
    fn tiles(&self) {
        for x in 0..World::SIZE.x as usize {
            for y in 0..World::SIZE.y as usize {
                let center = pos2(x as f32 + 0.5, y as f32 + 0.5);
                self.block(center, [1.0, 1.0], 0.0, TILES[(x + y) % 2]);
            }
        }
        let (walls, stroke) = (*self.to_screen.to(), Stroke::new(2.0, WALL));
        (self.painter).rect_stroke(walls, 2.0, stroke, StrokeKind::Outside);
        self.caption(pos2(World::SIZE.x / 2.0, 0.2), "Click to drop waste");
    }

    fn bin(&self, at: Pos2, binned: u32) {
        self.block(at, [0.9, 1.1], 0.12, WALL);
        self.block(at - vec2(0.0, 0.58), [1.15, 0.18], 0.06, TEXT);
        for x in [-0.24, 0.0, 0.24] {
            self.block(at + vec2(x, 0.03), [0.07, 0.7], 0.03, TILES[0]);
        }
        self.caption(at + vec2(0.0, 0.7), &format!("Bin: {binned}"));
    }

    fn charger(&self, at: Pos2) {
        self.block(at, [1.3, 1.3], 0.25, GREEN.gamma_multiply(0.3));
        let upper = [vec2(0.15, -0.48), vec2(0.03, 0.08), vec2(-0.28, 0.08)];
        for side in [1.0, -1.0] {
            self.polygon(upper.map(|corner| at + corner * side), YELLOW);
        }
        self.caption(at + vec2(0.0, 0.75), "Charger");
    }

    fn waste(&self, at: Pos2) {
        let corners = [
            (-0.2, -0.1),
            (0.02, -0.22),
            (0.22, -0.04),
            (0.12, 0.2),
            (-0.15, 0.16),
        ];
        self.polygon(corners.map(|(x, y)| at + vec2(x, y)), BROWN);
    }

    fn robot(&self, room: &Room) {
        let at = point(room.character.position);
        self.block(at, [0.95, 0.95], 0.48, BLUE);
        self.block(at - vec2(0.0, 0.08), [0.62, 0.3], 0.15, DARK);
        for x in [-0.14, 0.14] {
            self.block(at + vec2(x, -0.08), [0.12, 0.12], 0.06, Color32::WHITE);
        }
        if room.carried.is_some() {
            self.waste(at + vec2(0.0, 0.42));
        }

        let charge = room.character.battery_charge / 100.0;
        let color = match charge {
            ..0.2 => RED,
            0.2..0.5 => YELLOW,
            _ => GREEN,
        };
        let gauge = at - vec2(0.0, 0.75);
        self.block(gauge, [1.1, 0.26], 0.06, DARK);
        let level = gauge - vec2((1.0 - charge) / 2.0, 0.0);
        self.block(level, [charge, 0.16], 0.03, color);
    }

    fn block(&self, center: Pos2, size: [f32; 2], radius: f32, color: Color32) {
        let rect = Rect::from_center_size(center, size.into());
        let rect = self.to_screen.transform_rect(rect);
        self.painter.rect_filled(rect, radius * self.scale, color);
    }

    fn polygon<const N: usize>(&self, corners: [Pos2; N], color: Color32) {
        let corners = corners.map(|corner| self.to_screen * corner).to_vec();
        (self.painter).add(Shape::convex_polygon(corners, color, Stroke::NONE));
    }

    fn caption(&self, top: Pos2, text: &str) {
        let (top, font) = (self.to_screen * top, FontId::proportional(13.0));
        self.painter.text(top, Align2::CENTER_TOP, text, font, TEXT);
    }
}
