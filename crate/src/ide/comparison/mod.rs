//! Judges the stages of a pipeline one at a time, and puts what [`compare`](crate::compare) finds into words.
//!
//! [`judge_all`] hands over each verdict as it is ready. A caller that holds the modules itself
//! gives them to a [`Comparer`] in turn. Either way, no more than three modules are held at once.

mod changes;
mod speaker;

use std::rc::Rc;

use self::speaker::Speaker;
use crate::compare::{Matching, codes, edits_of_promoted};
use crate::diagnostic::{Finding, Findings};
use crate::input::{Loaded, Modules};
use crate::pipeline;
use crate::stages::{Built, Checked};
use crate::text::{Escaped, Span};
use crate::{Behaviour, Input, Pass, ReadOptions, Stage};

/// Judges each module of each named input.
pub(crate) fn judge_all(inputs: &[(&str, Input)], verdict: &mut dyn FnMut(Stage)) {
    let mut comparer = Comparer::default();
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
            let name = match &modules.entries[at].name {
                Some(name) => name.clone(),
                None if at == 0 => given.into(),
                None => format!("{given}, module {}", at + 1),
            };
            verdict(comparer.judge(&name, [input, at as u32 + 1], loaded, findings));
        }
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

#[derive(Default)]
pub(crate) struct Comparer {
    count: u32,
    /// The last stage that is valid, or while none is, the last that has an IR.
    earlier: Option<Rc<Held>>,
}

impl Comparer {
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
        let is_first = self.count == 1;
        let mut stage = Stage {
            name: Escaped(name).to_string(),
            input,
            module,
            ok: findings.error_count() == 0,
            diagnostics: findings.locate(&checked.lines),
            since: None,
            changes: Vec::new(),
            behaviour: if is_first { Behaviour::Same } else { Behaviour::Unknown },
            reason: match findings.error_count() {
                _ if is_first => "it is the first stage",
                0 => "no stage before it is valid",
                _ => "it is invalid",
            }
            .into(),
        };
        let Some(built) = built.filter(|_| !checked.module.instructions.is_empty()) else {
            return stage;
        };
        let held = Rc::new(Held { number: self.count, is_valid: stage.ok, checked, built });
        if let Some(earlier) = &self.earlier {
            compare([earlier, &held], &mut stage);
        }
        if held.is_valid || !self.earlier.as_ref().is_some_and(|earlier| earlier.is_valid) {
            self.earlier = Some(held);
        }
        stage
    }
}

fn compare(sides: [&Held; 2], stage: &mut Stage) {
    let matching = Matching::new(sides.map(|side| &side.built.ir));
    let speakers = sides.map(|side| Speaker::new(&side.checked, &side.built));
    let mut edits = matching.edits();
    edits.extend(edits_of_promoted(
        sides.map(|side| (&side.built.ir, &side.built.report.promotion)),
    ));
    stage.since = Some(sides[0].number);
    stage.changes = changes::of(&speakers, &matching, &edits);
    if sides.iter().all(|side| side.is_valid) {
        (stage.behaviour, stage.reason) = match edits.is_empty() {
            true => (Behaviour::Same, "nothing changed".into()),
            false => (Behaviour::Unknown, "the stages were not run".into()),
        };
    }
}
