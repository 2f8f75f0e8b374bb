//! The one type that a game keeps.

use std::fmt;

use egui::{Context, Id, Ui, Window, vec2};
use tickstate::graph::{State, Transition};
use tickstate::inspect::Inspect;
use tickstate::{Graph, Observer};

use crate::keys::{self, Keys};
use crate::live::LiveGraph;
use crate::overlay::{self, Overlay};
use crate::reading::Reading;
use crate::trace::Trace;

type Contributor<Game> = Box<dyn FnMut(&mut Ui, &Game) + Send + Sync>;

/// The overlay and the live graph of one machine. `Game` is what its contributors read.
///
/// It is the [`Observer`] of that machine: guard results, times and history come from the calls
/// made through `machine.observed(&mut panels)`, so drawing runs none of the machine's code.
///
/// The methods that draw take the graph to show: `Name::GRAPH`, or the graph of the rules that
/// the machine is running. It may differ from one frame to the next.
pub struct Panels<Game: ?Sized = ()> {
    /// The keys that toggle the panels.
    pub keys: Keys,
    /// Whether the overlay is open. It starts closed.
    pub overlay_open: bool,
    /// Whether the live graph is open. It starts closed.
    pub graph_open: bool,
    error: Option<String>,
    contributors: Vec<(String, Contributor<Game>)>,
    trace: Trace,
    live: LiveGraph,
    id: Option<Id>,
}

impl<Game: ?Sized> Panels<Game> {
    /// Closed panels with the default keys.
    #[must_use]
    pub fn new() -> Self {
        Self {
            keys: Keys::default(),
            overlay_open: false,
            graph_open: false,
            error: None,
            contributors: Vec::new(),
            trace: Trace::default(),
            live: LiveGraph::default(),
            id: None,
        }
    }

    /// Names the windows for egui. Needed only to show two machines of one type at once.
    #[must_use]
    pub fn with_id(mut self, id: Id) -> Self {
        self.id = Some(id);
        self
    }

    /// Adds a section to the overlay, which `contributor` fills on each frame that it is shown.
    pub fn add_contributor(
        &mut self,
        title: impl Into<String>,
        contributor: impl FnMut(&mut Ui, &Game) + Send + Sync + 'static,
    ) {
        (self.contributors).push((title.into(), Box::new(contributor)));
    }

    /// Shows an error at the top of the overlay, such as why rules did not load, or with `None`
    /// takes it away. An error that differs from the last one opens the overlay.
    pub fn set_error(&mut self, error: Option<impl fmt::Display>) {
        let error = error.map(|error| error.to_string());
        self.overlay_open |= error.is_some() && error != self.error;
        self.error = error;
    }

    /// Reads the keys, and shows each open panel in a window. Call it once a frame.
    pub fn show(&mut self, ctx: &Context, graph: Graph<'_>, machine: &impl Inspect, game: &Game) {
        self.read_keys(ctx);
        let id = self
            .id
            .unwrap_or(Id::NULL.with(("tickstate", graph.name())));
        let screen = ctx.content_rect().shrink(12.0);
        let overlay_width = 360.0;

        let mut open = self.overlay_open;
        Window::new(format!("{} overlay", graph.name()))
            .id(id.with("overlay"))
            .open(&mut open)
            .default_pos(screen.right_top() - vec2(overlay_width, 0.0))
            .default_size([overlay_width, screen.height() * 0.8])
            .show(ctx, |ui| self.overlay_ui(ui, graph, machine, game));
        self.overlay_open = open;

        let mut open = self.graph_open;
        let width = (screen.width() - overlay_width - 24.0).max(overlay_width);
        Window::new(format!("{} graph", graph.name()))
            .id(id.with("graph"))
            .open(&mut open)
            .default_pos(screen.left_top())
            .default_size([width, screen.height() * 0.8])
            .show(ctx, |ui| self.graph_ui(ui, graph, machine));
        self.graph_open = open;
    }

    /// Toggles the panels whose keys were pressed, unless a text field has the focus. Call it once
    /// a frame in place of [`show`](Self::show), if you lay the panels out yourself.
    pub fn read_keys(&mut self, ctx: &Context) {
        self.overlay_open ^= keys::toggled(ctx, self.keys.overlay);
        self.graph_open ^= keys::toggled(ctx, self.keys.graph);
    }

    /// Draws the overlay in a place of your own, whether or not it is open.
    pub fn overlay_ui(
        &mut self,
        ui: &mut Ui,
        graph: Graph<'_>,
        machine: &impl Inspect,
        game: &Game,
    ) {
        let overlay = Overlay {
            graph,
            reading: &Reading::of(machine),
            trace: &self.trace,
            error: self.error.as_deref(),
        };
        overlay.show(ui, |ui| {
            for (index, (title, contributor)) in self.contributors.iter_mut().enumerate() {
                ui.push_id(index, |ui| {
                    overlay::section(ui, title, |ui| contributor(ui, game));
                });
            }
        });
    }

    /// Draws the live graph in all the room that `ui` has left, whether or not it is open.
    pub fn graph_ui(&mut self, ui: &mut Ui, graph: Graph<'_>, machine: &impl Inspect) {
        (self.live).show(ui, graph, &Reading::of(machine), &self.trace);
    }

    /// Forgets times, guard results and history, as you need to before watching another machine.
    pub fn clear(&mut self) {
        self.trace = Trace::default();
    }
}

impl<Game: ?Sized> Default for Panels<Game> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Game: ?Sized> fmt::Debug for Panels<Game> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Panels")
            .field("overlay_open", &self.overlay_open)
            .field("graph_open", &self.graph_open)
            .finish_non_exhaustive()
    }
}

impl<Game: ?Sized> Observer for Panels<Game> {
    fn tick(&mut self, elapsed: f64) {
        self.trace.tick(elapsed);
    }

    fn guard(&mut self, transition: Transition<'_>, passed: bool) {
        self.trace.guard(transition, passed);
    }

    fn exit(&mut self, state: State<'_>) {
        self.trace.exit(state);
    }

    fn transition(&mut self, transition: Transition<'_>) {
        self.trace.transition(transition);
    }

    fn enter(&mut self, state: State<'_>) {
        self.trace.enter(state);
    }

    fn suspend(&mut self, state: State<'_>) {
        self.trace.suspend(state);
    }

    fn resume(&mut self, state: State<'_>) {
        self.trace.resume(state);
    }

    fn score(&mut self, transition: Transition<'_>, arm: &str, value: f64) {
        self.trace.score(transition, arm, value);
    }
}
