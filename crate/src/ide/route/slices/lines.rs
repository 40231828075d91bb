//! The lines of both texts that hold a slice. The page dims the others.

use cranelift_entity::EntitySet;

use super::Sliced;
use crate::dataflow::Slice;
use crate::ide::route::Router;
use crate::ir::{BlockId, Owner, Source};
use crate::print::Line;
use crate::spirv::{InstructionIndex, Op};

impl Router<'_> {
    /// The lines of the instructions, and of the frames of their controls and functions.
    pub(super) fn ir_lines(&self, slice: &Slice) -> Vec<u32> {
        let (ir, flow, shown) = (self.ir, &self.facts.dataflow.flow, self.correspondence.shown);
        let mut holds = vec![false; shown.printed.lines.len() + 1];
        let (mut blocks, mut functions) = (EntitySet::<BlockId>::new(), EntitySet::new());
        for instruction in slice.instructions.iter() {
            let span = self.instruction_span(instruction);
            holds[if span.end > 0 { shown.lines.line(span.start) as usize } else { 0 }] = true;
            blocks.extend(ir.block_of(instruction));
            functions.extend(flow.function(instruction));
        }
        for value in slice.values.iter() {
            match ir.source(value) {
                Source::BlockParameter(block, _) => _ = blocks.insert(block),
                Source::FunctionParameter(function, _) => _ = functions.insert(function),
                _ => {}
            }
        }
        let has_control = |control| slice.instructions.contains(ir.control_instruction(control));
        let lines = (1..).zip(&shown.printed.lines).filter(|&(number, &line)| {
            holds[number as usize]
                || match line {
                    Line::Constant(value) => slice.values.contains(value),
                    Line::Function(function) | Line::FunctionEnd(function) => {
                        functions.contains(function)
                    }
                    Line::Block(block) | Line::BlockEnd(block) => match ir.owner(block) {
                        Owner::Control(control) => blocks.contains(block) || has_control(control),
                        Owner::Function(function) => functions.contains(function),
                        Owner::Module => blocks.contains(block),
                    },
                    Line::ControlEnd(control) => has_control(control),
                    Line::Source(instruction) => slice.instructions.contains(instruction),
                    Line::Blank | Line::Struct(_) | Line::Instruction(_) => false,
                }
        });
        lines.map(|(number, _)| number).collect()
    }

    /// The lines of the instructions and values, and of their labels, merges and functions.
    pub(super) fn assembly_lines(&self, Sliced { slice, removed, .. }: &Sliced) -> Vec<u32> {
        let (ir, correspondence) = (self.ir, self.correspondence);
        let (module, mut held) =
            (&correspondence.checked.module, EntitySet::<InstructionIndex>::new());
        held.extend(
            slice
                .instructions
                .iter()
                .chain(removed.iter().copied())
                .filter_map(|it| correspondence.origin(it)),
        );
        for index in removed.iter().filter_map(|&it| correspondence.origin(it)) {
            held.extend(
                module.id_argument(index, 0).and_then(|pointer| module.definition(pointer)),
            );
        }
        let is_held =
            |id| ir.origins.ids[id].expand().is_some_and(|value| slice.values.contains(value));
        held.extend(
            module.ids.keys().filter(|&id| is_held(id)).filter_map(|id| module.definition(id)),
        );
        let (mut in_block, mut in_function, mut is_next_held) = (false, false, false);
        for (index, instruction) in module.instructions.iter().rev() {
            let is_held = held.contains(index)
                || match instruction.op {
                    Some(Op::Label) => in_block,
                    Some(Op::Function) => in_function,
                    Some(Op::SelectionMerge | Op::LoopMerge) => is_next_held,
                    _ => false,
                };
            in_block = (in_block || is_held) && instruction.op != Some(Op::Label);
            in_function = (in_function || is_held) && instruction.op != Some(Op::Function);
            is_next_held = is_held;
            held.extend(is_held.then_some(index));
        }
        let mut lines = correspondence
            .checked
            .lines
            .of_ascending(held.iter().map(|index| module[index].span.start));
        lines.dedup();
        lines
    }
}
