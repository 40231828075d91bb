//! Decides which lines a block has.
//!
//! A terminator that carries nothing and goes where the closing brace leads has no line. An `if`
//! that never ends, and one of whose arms only leaves, is a guard: its other arm follows it.

use smallvec::SmallVec;

use super::Compact;
use super::folding::Fold;
use crate::ir::{
    Added, BlockId, BlockRole, ControlId, ControlKind, InstructionId, Kind, Owner, Target,
    Terminator,
};

pub(super) struct Layout {
    pub block: BlockId,
    pub statements: Vec<InstructionId>,
    /// The terminators that its closing brace stands for.
    pub implied: SmallVec<[InstructionId; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Guard {
    /// The arm that only leaves.
    pub leaves: BlockId,
    pub goes_on: BlockId,
    unreachable: InstructionId,
}

impl Compact<'_, '_> {
    pub(super) fn layout(&self, block: BlockId) -> Layout {
        let mut layout = Layout { block, statements: Vec::new(), implied: SmallVec::new() };
        let mut next = Some(block);
        while let Some(part) = next.take() {
            for statement in self.statements(part) {
                if self.is_implied(statement, block) {
                    layout.implied.push(statement);
                    continue;
                }
                layout.statements.push(statement);
                if let Some(guard) = self.guard(statement) {
                    layout.implied.push(guard.unreachable);
                    next = Some(guard.goes_on);
                    break;
                }
            }
        }
        layout
    }

    fn statements(&self, block: BlockId) -> impl Iterator<Item = InstructionId> {
        self.ir.instructions(block).filter(|&it| self.folding.folds[it] == Fold::Statement)
    }

    fn is_implied(&self, instruction: InstructionId, holder: BlockId) -> bool {
        let ir = self.ir;
        let Kind::Terminator(terminator) = ir.kind(instruction) else { return false };
        if ir.all_operands(instruction).next().is_some() {
            return false;
        }
        match (terminator, ir.owner(holder), ir.edges(instruction)) {
            (Terminator::Unreachable, ..) => self.only_closes(instruction),
            (Terminator::Return, Owner::Function(_), _) => true,
            (Terminator::Exit, ..) => self.yields(instruction, holder),
            (Terminator::Continue | Terminator::NextIteration, Owner::Control(own), &[edge]) => {
                ir.control_of(ir.target(edge)) == Some(own)
            }
            _ => false,
        }
    }

    /// Whether it is the `unreachable` that follows a control with no join.
    fn only_closes(&self, instruction: InstructionId) -> bool {
        self.ir.origins.instructions[instruction].added == Some(Added::NoJoin)
    }

    /// Whether an exit leaves the `if`, `switch` or `scope` in whose braces it directly stands.
    pub(super) fn yields(&self, exit: InstructionId, holder: BlockId) -> bool {
        let ir = self.ir;
        let (Owner::Control(own), &[edge]) = (ir.owner(holder), ir.edges(exit)) else {
            return false;
        };
        ir.target(edge) == Target::After(own) && ir.control_kind(own) != ControlKind::Loop
    }

    pub(super) fn guard(&self, instruction: InstructionId) -> Option<Guard> {
        let ir = self.ir;
        let Kind::Control(control) = ir.kind(instruction) else { return None };
        let [on_true, on_false] = self.arms(control)?;
        let unreachable = ir.instructions[instruction].next.expand()?;
        let never_ends = ir.exits(control).is_empty() && ir.results(instruction).is_empty();
        if !never_ends || !self.only_closes(unreachable) {
            return None;
        }
        // A fold that is given up must not change the answer, so they count as instructions here.
        let only = |arm| match ir.kind(ir.instructions(arm).next()?) {
            Kind::Terminator(terminator) => Some(terminator),
            _ => None,
        };
        let (leaves, goes_on) = match (only(on_true), only(on_false)) {
            (None | Some(Terminator::Continue), Some(_)) => (on_false, on_true),
            (Some(_), _) => (on_true, on_false),
            (None, None) => return None,
        };
        Some(Guard { leaves, goes_on, unreachable })
    }

    /// The true and the false arm of an `if`.
    pub(super) fn arms(&self, control: ControlId) -> Option<[BlockId; 2]> {
        let arm = |role| self.ir.block_with_role(control, role);
        (self.ir.control_kind(control) == ControlKind::If).then_some(())?;
        Some([arm(BlockRole::True)?, arm(BlockRole::False)?])
    }
}
