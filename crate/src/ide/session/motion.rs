//! The ways of stepping. Each is a test for the step to stop at, which the chosen lane is active in.

use rustc_hash::FxHashSet;

use super::recording::{Moment, Test};
use super::setup::Setup;
use super::tally::loop_of_body;
use crate::ide::Pane;
use crate::ir::{ControlId, InstructionId, Module};

/// Whether to stop at an instruction, at a depth of calls.
type Stop = Box<dyn Fn(&Module, InstructionId, usize) -> bool>;

#[derive(Clone, Copy, Debug)]
pub enum Motion {
    Instruction,
    /// As `Instruction`, but not into a call.
    OverCall,
    /// To the start of an iteration of the innermost loop, or else out of it.
    Iteration,
    /// To a line, or to the first one below it that runs anything.
    Line(Pane, u32),
}

impl Motion {
    pub(super) fn test(self, setup: &Setup, now: &Moment, lane: usize) -> Test {
        let ir = setup.ir();
        let stop_at = |test: Stop| -> Test {
            Box::new(move |ir, Moment { tally, .. }| {
                tally.active.contains(lane)
                    && tally.latest.is_some_and(|latest| test(ir, latest, tally.calls.len()))
            })
        };
        match (self, now.tally.innermost_loop(ir)) {
            (Self::Instruction, _) => stop_at(Box::new(|_, _, _| true)),
            (Self::OverCall, _) => {
                let here = now.tally.calls.len();
                stop_at(Box::new(move |_, _, depth| depth <= here))
            }
            (Self::Iteration, None) => {
                stop_at(Box::new(|ir, at, _| starts_iteration(ir, at).is_some()))
            }
            (Self::Iteration, Some((control, here))) => {
                let blocks = ir.blocks(control).iter();
                let inside: FxHashSet<_> =
                    blocks.flat_map(|&block| ir.nested_instructions(block)).collect();
                stop_at(Box::new(move |ir, at, depth| {
                    depth <= here
                        && (!inside.contains(&at) || starts_iteration(ir, at) == Some(control))
                }))
            }
            (Self::Line(pane, line), _) => {
                let wanted = instructions_at(setup, pane, line);
                stop_at(Box::new(move |_, at, _| wanted.contains(&at)))
            }
        }
    }
}

fn starts_iteration(ir: &Module, instruction: InstructionId) -> Option<ControlId> {
    let block = ir.block_of(instruction)?;
    loop_of_body(ir, block).filter(|_| ir.instructions(block).next() == Some(instruction))
}

fn instructions_at(setup: &Setup, pane: Pane, line: u32) -> FxHashSet<InstructionId> {
    let (correspondence, ir) = (setup.correspondence(), setup.ir());
    let line_of = |instruction| {
        let place = correspondence.instruction(instruction);
        let range = if pane == Pane::Ir { place.ir? } else { place.assembly };
        (range.line >= line).then_some(range.line)
    };
    let bodies = ir.functions().filter_map(|function| ir.body(function));
    let placed: Vec<_> = bodies
        .flat_map(|body| ir.nested_instructions(body))
        .filter_map(|instruction| Some((line_of(instruction)?, instruction)))
        .collect();
    let first = placed.iter().map(|&(line, _)| line).min();
    placed.into_iter().filter(|&(line, _)| Some(line) == first).map(|(_, found)| found).collect()
}
