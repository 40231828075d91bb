//! Judges the stages of a pipeline one at a time, and puts what [`compare`](crate::compare) finds into words.
//!
//! [`judge_all`] hands over each verdict as it is ready. A caller that holds the modules itself
//! gives them to a [`Comparer`] in turn. Either way, no more than three modules are held at once.

mod changes;
mod difference;
mod reasons;
pub mod series;
mod speaker;

use std::rc::Rc;
use std::sync::Arc;

use self::speaker::Speaker;
use crate::compare::{self, AFTER, BEFORE, Matching, Obstacle, Side, Verdict, codes};
use crate::diagnostic::{Finding, Findings};
use crate::input::{Loaded, Modules};
use crate::run::codes::{BAD_INPUT, NO_ENTRY};
use crate::run::{Fault, Program};
use crate::stages::{Built, Checked};
use crate::text::{Escaped, Span};
use crate::{Behaviour, ChangeKind, CompareOptions, Input, Pass, ReadOptions, Stage, ir, pipeline};

const UNCHANGED: &str = "nothing changed";

/// Judges each module of each named input.
pub(crate) fn judge_all(
    inputs: &[(&str, Input)],
    options: &CompareOptions,
    verdict: &mut dyn FnMut(Stage),
) {
    let mut comparer = Comparer::new(options.clone());
    for (input, &(given, content)) in (1..).zip(inputs) {
        let mut modules = Modules::split(content);
        let count = modules.entries.len();
        for at in 0..count {
            let mut findings = Findings::default();
            let loaded = modules.load(at, &mut findings);
            if inputs.len() == 1 && count == 1 && findings.error_count() == 0 {
                let message = "this is the only module: give another to compare it with".into();
                findings.add(Finding::error(codes::NOTHING_TO_COMPARE, Span::default(), message));
            }
            let name = stage_name(given, &modules, at);
            verdict(comparer.judge(&name, [input, at as u32 + 1], loaded, findings));
        }
    }
}

/// What the module at `index` of the input named `given` is called.
fn stage_name(given: &str, modules: &Modules, index: usize) -> String {
    match &modules.entries[index].name {
        Some(name) if modules.entries.len() > 1 => name.clone(),
        _ if index == 0 => given.into(),
        _ => format!("{given}, module {}", index + 1),
    }
}

/// A stage that has an IR.
struct Held {
    /// Counted from 1.
    number: u32,
    is_valid: bool,
    checked: Checked,
    built: Built,
}

pub(crate) struct Comparer {
    options: CompareOptions,
    /// Whether the options have been checked against a stage, and name their inputs by key.
    has_settled: bool,
    count: u32,
    /// The last stage that is valid, or while none is, the last that has an IR.
    earlier: Option<Rc<Held>>,
    /// The last stage that can be run, if `earlier` cannot.
    runnable: Option<Rc<Held>>,
}

impl Comparer {
    pub fn new(options: CompareOptions) -> Self {
        let has_settled = options.run.inputs.is_empty() && options.run.entry.is_none();
        Self { options, has_settled, count: 0, earlier: None, runnable: None }
    }

    /// Judges the next stage, which is the `module` of an `input`. `findings` are those of loading it.
    pub fn judge(
        &mut self,
        name: &str,
        [input, module]: [u32; 2],
        loaded: Loaded,
        mut findings: Findings,
    ) -> Stage {
        self.count += 1;
        let options = ReadOptions { passes: vec![Pass::PromoteVars], ..ReadOptions::default() };
        let checked = pipeline::check_loaded(loaded, &mut findings, &mut |_| {});
        let built = pipeline::build(&checked, &options, &mut findings, &mut |_| {});
        let (is_first, is_valid) = (self.count == 1, findings.error_count() == 0);
        if let Some(Built { ir, .. }) = built.as_ref().filter(|_| is_valid && !self.has_settled) {
            self.settle(ir).into_iter().for_each(|fault| findings.add(fault.finding(ir)));
        }
        let mut stage = Stage {
            name: Escaped(name).to_string(),
            input,
            module,
            ok: findings.error_count() == 0,
            diagnostics: findings.locate(&checked.lines),
            since: None,
            changes: Vec::new(),
            behaviour: if is_first { Behaviour::Same } else { Behaviour::Unknown },
            reason: match (is_first, is_valid) {
                (true, _) => "it is the first stage",
                (_, true) => "no stage before it is valid",
                (_, false) => "it is invalid",
            }
            .into(),
            difference: None,
        };
        let Some(built) = built.filter(|_| !checked.module.instructions.is_empty()) else {
            return stage;
        };
        let held = Rc::new(Held { number: self.count, is_valid, checked, built });
        if let Some(earlier) = self.earlier.clone() {
            self.follow(earlier, &held, &mut stage);
        }
        if held.is_valid || !self.earlier.as_ref().is_some_and(|earlier| earlier.is_valid) {
            self.earlier = Some(held);
        }
        stage
    }

    /// Later stages may lose the names of the inputs, and the inputs that nothing reads. Gives what
    /// is wrong with the options, and then no stage is run.
    fn settle(&mut self, ir: &ir::Module) -> Option<Fault> {
        let options = &mut self.options.run;
        let by_key = Program::new(ir, options).and_then(|program| {
            program.inputs(options)?;
            let given = program.given(&options.inputs)?.into_iter();
            let inputs = given.map(|(key, value)| (key.into(), value.into_owned())).collect();
            Ok((Some(program.entry.clone()), inputs))
        });
        match by_key {
            Ok(settled) => {
                ((options.entry, options.inputs), self.has_settled) = (settled, true);
                None
            }
            Err(fault) if [BAD_INPUT, NO_ENTRY].contains(&fault.code) => {
                (self.options.runs, self.has_settled) = (Some(0), true);
                Some(fault)
            }
            Err(_) => None,
        }
    }

    /// A stage that cannot be run is bridged, as an invalid one is.
    fn follow(&mut self, earlier: Rc<Held>, held: &Held, stage: &mut Stage) {
        match self.compare([&earlier, held], stage) {
            Some(AFTER) => self.runnable = Some(earlier),
            Some(_) => {
                let mut bridged = stage.clone();
                let runnable = self.runnable.as_deref();
                if runnable.is_some_and(|it| self.compare([it, held], &mut bridged).is_none()) {
                    (*stage, self.runnable) = (bridged, None);
                }
            }
            None if stage.changes.is_empty() || !held.is_valid => {}
            None => self.runnable = None,
        }
    }

    /// Gives the side that cannot be run, if that is why the behaviour is unknown.
    fn compare(&self, sides: [&Held; 2], stage: &mut Stage) -> Option<Side> {
        stage.since = Some(sides[BEFORE].number);
        let is_repeated = sides.iter().all(|side| side.is_valid) && is_repeated(sides);
        // A debug build goes the long way, and checks that it ends at the same place.
        if is_repeated && !cfg!(debug_assertions) {
            (stage.behaviour, stage.reason) = (Behaviour::Same, UNCHANGED.into());
            return None;
        }
        let matching = Matching::new(sides.map(|side| &side.built.ir));
        let speakers = sides.map(|side| Speaker::new(&side.checked, &side.built));
        let edits = matching.edits(sides.map(|side| &side.built.report.promotion));
        debug_assert!(!is_repeated || edits.is_empty(), "a module differs from itself: {edits:?}");
        stage.changes = changes::of(&speakers, &matching, &edits);
        if !sides.iter().all(|side| side.is_valid) {
            return None;
        }
        let (CompareOptions { run, runs }, mut stuck) = (&self.options, None);
        let are_unrelated = stage.changes.iter().any(|it| it.kind == ChangeKind::Unmatched);
        let (behaviour, reason) = match () {
            () if edits.is_empty() => (Behaviour::Same, UNCHANGED.into()),
            () if are_unrelated => (Behaviour::Unknown, "the two have little in common".into()),
            () if *runs == Some(0) => (Behaviour::Unknown, "the stages were not run".into()),
            () => match compare::judge(&matching, &edits, run, *runs) {
                Verdict::NoEntry => {
                    (Behaviour::Unknown, "the two have no entry point in common".into())
                }
                Verdict::Unaffected => {
                    (Behaviour::Same, "no entry point calls what changed".into())
                }
                Verdict::Agreed(evidence) => {
                    stuck =
                        evidence.tally.obstacles.iter().find_map(|(obstacle, _)| match obstacle {
                            &Obstacle::CannotRun(side, _) if evidence.tally.agreed == 0 => {
                                Some(side)
                            }
                            _ => None,
                        });
                    reasons::of(&speakers, &evidence)
                }
                Verdict::Differed(found) => {
                    let difference =
                        stage.difference.insert(difference::of(&speakers, &matching, *found));
                    (Behaviour::Different, difference.message.clone())
                }
            },
        };
        (stage.behaviour, stage.reason) = (behaviour, Escaped(&reason).to_string());
        stuck
    }
}

/// Whether the later module is the earlier one word for word, as it is after half of a pipeline's passes.
fn is_repeated(sides: [&Held; 2]) -> bool {
    let [before, after] = sides.map(|side| &side.checked);
    let lists = [before, after].map(|it| it.module.instructions.values().as_slice());
    // The two sides of a diff share their text, so there it says nothing.
    let is_apart = !Arc::ptr_eq(&before.text, &after.text)
        || lists[BEFORE]
            .last()
            .zip(lists[AFTER].first())
            .is_some_and(|(last, first)| last.span.end <= first.span.start);
    let texts =
        |side: Side| lists[side].iter().map(move |it| it.span.of(&sides[side].checked.text));
    is_apart
        && sides[BEFORE].built.ir.header.version == sides[AFTER].built.ir.header.version
        && texts(BEFORE).eq(texts(AFTER))
}
