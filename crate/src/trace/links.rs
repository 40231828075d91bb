//! Which line of the IR came from which line of the assembly, and the reverse.

use super::Correspondence;
use crate::ir::Identity;
use crate::ir::{BlockId, FunctionId, ValueId};
use crate::print::Line;
use crate::spirv::{InstructionIndex, Op};
use crate::stages::Checked;

impl Correspondence<'_> {
    /// For each line of the IR, its line in the assembly, or 0.
    pub fn links(&self) -> Vec<u32> {
        let Checked { module, lines, .. } = self.checked;
        let starts = lines
            .of_ascending(module.instructions.values().map(|instruction| instruction.span.start));
        let link =
            |&line| self.line_origin(line).map_or(0, |index| starts[index.as_u32() as usize]);
        self.shown.printed.lines.iter().map(link).collect()
    }

    /// For each line of the assembly, the line of the IR that shows it, or 0.
    pub fn twins(&self) -> Vec<u32> {
        let (module, printed) = (&self.checked.module, &self.shown.printed);
        let mut twins = vec![0; self.checked.lines.count()];
        let mut link = |index: InstructionIndex, line: u32| {
            let twin = &mut twins[self.assembly_line(index) as usize - 1];
            *twin = if *twin == 0 { line } else { *twin };
        };
        for (number, &line) in (1..).zip(&printed.lines) {
            let is_added = matches!(line, Line::Instruction(shown) if self.built.ir.origins.instructions[shown].added.is_some());
            let has_label = |block| self.built.ir.origins.blocks[block].is_some();
            let is_frame =
                matches!(line, Line::BlockEnd(_) | Line::ControlEnd(_) | Line::Source(_))
                    || matches!(line, Line::Block(block) if !has_label(block));
            let is_own = !is_added && !is_frame;
            self.line_origin(line)
                .filter(|_| is_own)
                .into_iter()
                .for_each(|index| link(index, number));
        }
        for (value, span) in printed.values.iter().filter(|(_, span)| span.end > 0) {
            self.defining_instruction(value)
                .into_iter()
                .for_each(|index| link(index, self.shown.lines.line(span.start)));
        }
        for (instruction, span) in printed.instructions.iter().filter(|(_, span)| span.end > 0) {
            let origin = self.built.ir.origins.instructions[instruction];
            if let (Some(index), None) = (origin.index.expand(), origin.added) {
                link(index, self.shown.lines.line(span.start));
            }
        }
        // A label, a merge instruction or a branch that only leads on is shown by what comes of it.
        let mut next = 0;
        for (index, instruction) in module.instructions.iter().rev() {
            let twin = &mut twins[self.assembly_line(index) as usize - 1];
            if *twin == 0 && matches!(instruction.op, Some(Op::Label | Op::SelectionMerge)) {
                *twin = next;
            }
            let ends_block = instruction.op.is_some_and(|op| op.is_control_flow() && op != Op::Phi);
            next = if *twin != 0 || ends_block { *twin } else { next };
        }
        twins
    }

    pub fn line_origin(&self, line: Line) -> Option<InstructionIndex> {
        let origins = &self.built.ir.origins;
        match line {
            Line::Blank => None,
            Line::Struct(id) => origins.structs[id].expand(),
            Line::Constant(value) => self.defining_instruction(value),
            Line::Function(function) => Some(self.source_function(function).definition),
            Line::FunctionEnd(function) => Some(self.source_function(function).last),
            Line::Block(block) | Line::BlockEnd(block) => self.block_origin(block),
            Line::Instruction(instruction) | Line::Source(instruction) => self.origin(instruction),
            Line::ControlEnd(control) => self.origin(self.built.ir.control_instruction(control)),
        }
    }

    pub fn source_function(&self, function: FunctionId) -> &crate::cfg::Function {
        &self.checked.program.functions[self.built.ir.origins.functions[function] as usize]
    }

    /// The label that a block starts at, or else where its first instruction came from.
    fn block_origin(&self, block: BlockId) -> Option<InstructionIndex> {
        let first = || self.origin(self.built.ir.instructions(block).next()?);
        self.built.ir.origins.blocks[block].expand().or_else(first)
    }

    fn defining_instruction(&self, value: ValueId) -> Option<InstructionIndex> {
        let Identity::Is(subject) = self.built.ir.origins.values[value]? else { return None };
        self.built.ir.origins.definition(&self.checked.module, subject)
    }

    fn assembly_line(&self, index: InstructionIndex) -> u32 {
        self.checked.lines.line(self.checked.module[index].span.start)
    }
}
