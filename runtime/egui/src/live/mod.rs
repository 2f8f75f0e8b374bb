//! The live graph: a machine's states and transitions, drawn as it runs.
//!
//! `chart` turns a graph into boxes and arrows, `layout` places them, and `paint` draws them. Only
//! the last happens on every frame.

mod chart;
mod layout;
mod paint;
#[cfg(test)]
mod tests;

use dagre::RankDir;
use egui::emath::TSTransform;
use egui::{Align2, Color32, Rangef, Rect, Response, Sense, Ui, Vec2, vec2};
use tickstate::Graph;

use self::chart::Chart;
use self::layout::{LABEL_FONT, Layout};
use self::paint::Canvas;
use crate::palette::Palette;
use crate::reading::Reading;
use crate::trace::{Trace, fingerprint};

const ZOOM: Rangef = Rangef {
    min: 0.05,
    max: 4.0,
};
/// Fitting does not blow a small graph up beyond this.
const LARGEST_FIT: f32 = 1.25;
/// A chart with more arrows than this is too slow to lay out twice.
const FEW_ARROWS: usize = 50;
const FLASH_SECONDS: f64 = 0.8;

#[derive(Default)]
pub(crate) struct LiveGraph {
    drawing: Option<Drawing>,
    /// `None` until the user pans or zooms, and the graph is fitted to the panel meanwhile.
    camera: Option<Camera>,
    /// The last change of state, and when it was first shown.
    flash: (Option<u64>, f64),
}

struct Drawing {
    /// Of everything that the chart depends on.
    fingerprint: u64,
    chart: Chart,
    /// Downwards, and for a small chart also rightwards. The one that fits the panel better is shown.
    layouts: Vec<Layout>,
}

#[derive(Clone, Copy)]
struct Camera {
    layout: usize,
    /// From the layout to the panel, whose centre is the origin.
    transform: TSTransform,
}

impl LiveGraph {
    pub fn show(&mut self, ui: &mut Ui, graph: Graph<'_>, reading: &Reading, trace: &Trace) {
        let size = ui.available_size_before_wrap().max(Vec2::splat(64.0));
        let (response, painter) = ui.allocate_painter(size, Sense::click_and_drag());
        let panel = response.rect;
        let glow = self.glow(ui, trace);

        let active: Vec<_> = reading.states.iter().map(|state| state.index).collect();
        let current = |drawing: &Drawing| {
            // A partial chart follows the machine about.
            fingerprint((graph, drawing.chart.is_partial.then_some(&active)))
        };
        self.drawing.take_if(|old| old.fingerprint != current(old));
        let drawing = self.drawing.get_or_insert_with(|| {
            let mut drawing = Drawing::new(ui, graph, Chart::new(graph, &active));
            drawing.fingerprint = current(&drawing);
            let is_lost = |camera: &mut Camera| camera.layout >= drawing.layouts.len();
            (self.camera).take_if(|camera| drawing.chart.is_partial || is_lost(camera));
            drawing
        });

        let fitted = drawing.fit(panel);
        if response.double_clicked() {
            self.camera = None;
        } else if let Some(moved) = self.camera.unwrap_or(fitted).steered(ui, &response) {
            self.camera = Some(moved);
        }
        let camera = self.camera.unwrap_or(fitted);

        let palette = Palette::of(ui.visuals());
        painter.rect_filled(panel, 4.0, palette.background);
        let canvas = Canvas {
            ui,
            id: response.id,
            painter: &painter,
            to_screen: TSTransform::from_translation(panel.center().to_vec2()) * camera.transform,
            palette,
            graph,
            reading,
            trace,
            glow,
        };
        canvas.draw(&drawing.chart, &drawing.layouts[camera.layout]);

        let hint = if drawing.chart.is_partial {
            "Too large to draw whole: these are the active states and where they lead"
        } else if self.camera.is_some() {
            "Double-click to fit"
        } else {
            "Drag to pan, scroll to zoom"
        };
        let corner = panel.left_bottom() + vec2(8.0, -6.0);
        painter.text(corner, Align2::LEFT_BOTTOM, hint, LABEL_FONT, palette.line);
    }

    /// How brightly the last change of state still flashes, from 1 down to 0.
    fn glow(&mut self, ui: &Ui, trace: &Trace) -> f32 {
        let now = ui.input(|input| input.time);
        let change = trace.last_change().next().map(|taken| taken.group);
        if change != self.flash.0 {
            self.flash = (change, now);
        }
        let glow = 1.0 - (now - self.flash.1) / FLASH_SECONDS;
        if change.is_some() && glow > 0.0 {
            ui.ctx().request_repaint();
        }
        glow.clamp(0.0, 1.0) as f32
    }
}

impl Drawing {
    fn new(ui: &Ui, graph: Graph<'_>, chart: Chart) -> Self {
        let measure = |text: &str, font| {
            let galley = (ui.painter()).layout_no_wrap(text.to_owned(), font, Color32::WHITE);
            galley.size().x
        };
        let mut layouts = vec![Layout::new(graph, &chart, RankDir::TB, &measure)];
        if chart.arrows.len() <= FEW_ARROWS {
            layouts.push(Layout::new(graph, &chart, RankDir::LR, &measure));
        }
        Self {
            fingerprint: 0,
            layouts,
            chart,
        }
    }

    fn fit(&self, panel: Rect) -> Camera {
        let scale = |layout: &Layout| (panel.size() / layout.bounds.size()).min_elem();
        let layout = usize::from(self.layouts.get(1).map(scale) > Some(scale(&self.layouts[0])));
        let scale = scale(&self.layouts[layout]).clamp(ZOOM.min, LARGEST_FIT);
        let center = self.layouts[layout].bounds.center().to_vec2();
        let transform = TSTransform::new(-scale * center, scale);
        Camera { layout, transform }
    }
}

impl Camera {
    /// Where this frame's drag, scroll or pinch takes the camera, if there is one.
    ///
    /// `egui::Scene` would do this, but it scales text as an image, which blurs small labels.
    fn steered(mut self, ui: &Ui, response: &Response) -> Option<Self> {
        let before = self.transform;
        self.transform.translation += response.drag_delta();
        if let Some(pointer) = ui.ctx().pointer_hover_pos()
            && response.contains_pointer()
        {
            let zoom = ui.input(|i| i.zoom_delta() * (i.smooth_scroll_delta.y / 300.0).exp());
            if zoom != 1.0 {
                let zoom = ZOOM.clamp(before.scaling * zoom) / before.scaling;
                let fixed = pointer - response.rect.center();
                self.transform = TSTransform::new(fixed * (1.0 - zoom), zoom) * self.transform;
            }
        }
        (self.transform != before).then_some(self)
    }
}
