//! The stages of a comparison as the page shows them: two at a time, side by side.
//!
//! A stage is read when it is asked about, and only the last few are kept. Stages count from 1, and
//! are always read with `promote-vars`, as they are for their verdicts.

mod align;
mod answers;
mod links;
mod pair;
mod sheet;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::answers::{Counterpart, Listed, Page, Spread};
use self::links::Links;
use self::pair::Pair;
use super::stage_name;
use crate::compare::{AFTER, BEFORE, Side};
use crate::diagnostic::Findings;
use crate::ide::{Analysis, Pane};
use crate::input::Modules;
use crate::text::Escaped;
use crate::{Input, Pass, ReadOptions};

/// An input that a series keeps.
pub enum Content {
    Text(String),
    Binary(Vec<u8>),
}

self_cell::self_cell!(
    struct Split {
        owner: Content,
        #[not_covariant]
        dependent: Modules,
    }
);

/// So many stages stay read: the two that are shown, and two on the way through a value's history.
const KEPT: usize = 4;

#[derive(Default)]
pub struct Series {
    inputs: Vec<Split>,
    stages: Vec<Listed>,
    options: ReadOptions,
    /// The one that was last used comes last.
    kept: Vec<(u32, Rc<Analysis>)>,
    shown: Option<[Rc<Analysis>; 2]>,
    /// By the earlier stage and the later one. None if either has no IR.
    links: FxHashMap<[u32; 2], Option<Links>>,
}

impl Series {
    /// Makes a stage of each module of an input.
    pub fn add(&mut self, name: &str, content: Content) {
        let split = Split::new(content, |content| {
            Modules::split(match content {
                Content::Text(text) => Input::Text(text),
                Content::Binary(bytes) => Input::Binary(bytes),
            })
        });
        let input = self.inputs.len() as u32 + 1;
        split.with_dependent(|_, modules| {
            self.stages.extend((0..modules.entries.len()).map(|at| Listed {
                name: Escaped(&stage_name(name, modules, at)).to_string(),
                input,
                module: at as u32 + 1,
            }));
        });
        self.inputs.push(split);
    }

    pub fn stages(&self) -> &[Listed] {
        &self.stages
    }

    /// Sets two stages side by side, as assembly if either has no IR. Of `options`, only those
    /// count that say how the IR is printed.
    pub fn show(&mut self, stages: [u32; 2], pane: Pane, options: &ReadOptions) -> Option<Spread> {
        let printing = |it: &ReadOptions| (it.names, it.view, it.source_lines);
        if printing(options) != printing(&self.options) {
            self.options = options.clone();
            self.kept.clear();
        }
        let sides = [self.read(stages[BEFORE])?, self.read(stages[AFTER])?];
        let sides = self.shown.insert(sides);
        Some(align::spread(&Pair::new([&sides[BEFORE], &sides[AFTER]]), pane))
    }

    /// One of the two stages that were last shown.
    pub fn side(&self, side: Side) -> Option<&Analysis> {
        Some(self.shown.as_ref()?.get(side)?)
    }

    /// Whether something in a stage has this [`Route::id`](crate::Route::id).
    pub fn has(&mut self, stage: u32, id: &str) -> bool {
        self.read(stage).is_some_and(|analysis| analysis.route(id).is_some())
    }

    /// What a value that one stage [has](Self::has) is in another, which may be an earlier one.
    /// None if either has no IR.
    pub fn follow(&mut self, from: u32, to: u32, id: &str) -> Option<Counterpart> {
        let stages = [from.min(to), from.max(to)];
        if !self.links.contains_key(&stages) {
            let (near, far) = (self.read(from)?, self.read(to)?);
            let sides = if from < to { [&*near, &*far] } else { [&*far, &*near] };
            self.links.insert(stages, Links::new(&Pair::new(sides)));
        }
        Some(self.links[&stages].as_ref()?.follow(if from < to { BEFORE } else { AFTER }, id))
    }

    fn read(&mut self, stage: u32) -> Option<Rc<Analysis>> {
        let analysis = match self.kept.iter().position(|&(kept, _)| kept == stage) {
            Some(at) => self.kept.remove(at).1,
            None => {
                let Listed { input, module, .. } =
                    self.stages.get(stage.checked_sub(1)? as usize)?;
                let mut findings = Findings::default();
                let loaded = self.inputs[*input as usize - 1].with_dependent_mut(|_, modules| {
                    modules.load(*module as usize - 1, &mut findings)
                });
                let options =
                    ReadOptions { passes: vec![Pass::PromoteVars], ..self.options.clone() };
                Rc::new(Analysis::of_loaded(loaded, findings, &options, &mut |_| {}))
            }
        };
        self.kept.drain(..(self.kept.len() + 1).saturating_sub(KEPT));
        self.kept.push((stage, analysis.clone()));
        Some(analysis)
    }
}
