//! What the stages of the [pipeline](crate::pipeline) leave behind.

use std::sync::Arc;

use crate::cfg::Program;
use crate::ir;
use crate::passes::Report;
use crate::print::Printed;
use crate::spirv::{self, InstructionIndex};
use crate::text::Lines;

/// The input after validation.
pub(crate) struct Checked {
    pub text: Arc<String>,
    pub lines: Arc<Lines>,
    pub module: Arc<spirv::Module>,
    pub disassembled: bool,
    pub program: Program,
}

/// The IR after propagation, with what the passes did.
pub(crate) struct Built {
    pub ir: ir::Module,
    pub report: Report,
}

/// The IR's text.
pub(crate) struct Shown {
    pub printed: Printed,
    pub lines: Lines,
}

impl Checked {
    /// The instruction under a cursor, or else the first on its line.
    pub fn instruction_at(&self, line: u32, column: u32) -> Option<InstructionIndex> {
        self.module.instruction_at(self.lines.offset(&self.text, line, column)).or_else(|| {
            let (line, all) = (self.lines.span(line), self.module.instructions.values().as_slice());
            let first = all.partition_point(|instruction| instruction.span.end <= line.start);
            let is_there = all.get(first)?.span.start < line.end;
            is_there.then(|| InstructionIndex::from_u32(first as u32))
        })
    }
}
