//! The choice of clips for a state.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use super::{Clip, ClipFileError, file};
use crate::graph::{Graph, State};

/// Picks clips by a unit's state and properties, from the rules of a JSON file.
///
/// A rule names a `state`, or a `tag` (every leaf that has it), or neither (every leaf), and may
/// ask for properties in `when`. In each `layer`, the most specific rule that matches wins: a
/// state before a tag before neither, then the most properties, then the tag of the innermost
/// state, then the rule written first.
///
/// ```json
/// {
///   "properties": { "weapon": ["rifle", "pistol"] },
///   "rules": [
///     { "tag": "Upright", "clip": { "name": "idle", "loop": true } },
///     { "state": "Reloading", "when": { "weapon": "rifle" }, "clip": "rifle_reload" },
///     { "state": "Throwing", "variants": [{ "name": "overarm", "weight": 3 }, "underarm"] }
///   ]
/// }
/// ```
///
/// It is plain data, so one selector can serve every unit of a kind, on any thread.
#[derive(Clone, Debug)]
pub struct Selector {
    layers: Vec<Layer>,
    /// For each state, the subjects that take it in, each with its distance up the hierarchy.
    subjects: Vec<Vec<(Subject, usize)>>,
}

/// What a rule is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    State(usize),
    Tag(String),
    AnyLeaf,
}

impl Subject {
    fn rank(&self) -> u8 {
        match self {
            Self::State(_) => 2,
            Self::Tag(_) => 1,
            Self::AnyLeaf => 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub name: String,
    pub rules: BTreeMap<Subject, Vec<Rule>>,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// Its place in the file.
    pub order: usize,
    /// Each property that it asks for, with the values that will do.
    pub when: Vec<(String, Vec<String>)>,
    /// None at all where the rule is to play nothing.
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub(super) struct Variant {
    pub name: String,
    pub weight: f32,
    pub looping: bool,
    pub speed: f32,
    pub seconds: Option<f32>,
}

impl Selector {
    /// Reads a clip file for the machine that `graph` describes.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is malformed, or names a state or tag that the machine lacks.
    pub fn load(path: impl AsRef<Path>, graph: Graph<'_>) -> Result<Self, ClipFileError> {
        file::load(path.as_ref(), graph).map(|layers| Self::new(layers, graph))
    }

    /// Reads the contents of a clip file, as text or bytes. Messages call it `<clips>`.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn parse(contents: impl AsRef<[u8]>, graph: Graph<'_>) -> Result<Self, ClipFileError> {
        file::parse(contents.as_ref(), graph).map(|layers| Self::new(layers, graph))
    }

    fn new(layers: Vec<Layer>, graph: Graph<'_>) -> Self {
        let subjects = graph.states().map(subjects_of).collect();
        Self { layers, subjects }
    }

    /// The clips for a state, which is `NameState::X as usize`: at most one for each layer, in the
    /// order that the file first names them. It allocates nothing.
    ///
    /// `properties` are the unit's names and values. `random` gives a number from 0 to 1, and is
    /// called once for each winning rule that has several variants.
    pub fn select(
        &self,
        state: usize,
        properties: &[(&str, &str)],
        mut random: impl FnMut() -> f32,
    ) -> impl Iterator<Item = Clip<'_>> {
        let subjects = self.subjects.get(state).map_or(&[][..], Vec::as_slice);
        self.layers.iter().filter_map(move |layer| {
            let variant = layer.winner(subjects, properties)?.pick(&mut random)?;
            Some(Clip {
                name: &variant.name,
                layer: &layer.name,
                looping: variant.looping,
                speed: variant.speed,
                seconds: variant.seconds,
            })
        })
    }
}

/// Tags and catch-alls reach leaves only: a parent that shared them would play each clip twice.
fn subjects_of(state: State<'_>) -> Vec<(Subject, usize)> {
    let mut subjects = std::vec![(Subject::State(state.index()), 0)];
    if state.children().next().is_none() {
        let upwards = core::iter::successors(Some(state), |state| state.parent());
        for (distance, holder) in upwards.enumerate() {
            subjects.extend(
                holder
                    .tags()
                    .map(|tag| (Subject::Tag(tag.into()), distance)),
            );
        }
        subjects.push((Subject::AnyLeaf, 0));
    }
    subjects
}

impl Layer {
    fn winner(&self, subjects: &[(Subject, usize)], properties: &[(&str, &str)]) -> Option<&Rule> {
        let candidates = subjects.iter().flat_map(|(subject, distance)| {
            let rules = self.rules.get(subject).into_iter().flatten();
            rules.map(move |rule| (subject.rank(), *distance, rule))
        });
        candidates
            .filter(|(.., rule)| rule.matches(properties))
            .max_by_key(|&(rank, distance, rule)| {
                (rank, rule.when.len(), Reverse((distance, rule.order)))
            })
            .map(|(.., rule)| rule)
    }
}

impl Rule {
    fn matches(&self, properties: &[(&str, &str)]) -> bool {
        self.when.iter().all(|(wanted, values)| {
            (properties.iter())
                .any(|(name, value)| name == wanted && values.iter().any(|one| one == value))
        })
    }

    fn pick(&self, random: &mut impl FnMut() -> f32) -> Option<&Variant> {
        // The last variant takes whatever the others leave, rounding and wild rolls included.
        let (last, others) = self.variants.split_last()?;
        if others.is_empty() {
            return Some(last);
        }
        let weight = |variant: &Variant| f64::from(variant.weight);
        let mut roll = f64::from(random()) * self.variants.iter().map(weight).sum::<f64>();
        let hit = others.iter().find(|variant| {
            roll -= weight(variant);
            roll < 0.0
        });
        hit.or(Some(last))
    }
}
