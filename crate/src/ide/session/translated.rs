//! How often the assembly's instructions and branches ran, from the counts of the IR's.

use rustc_hash::{FxHashMap, FxHashSet};

use super::RunCounts;
use super::counts::{Counts, note};
use crate::Edge;
use crate::cfg::{Block, Function};
use crate::ir::{Event, Kind};
use crate::spirv::{self, InstructionIndex, Op};
use crate::trace::Correspondence;

/// The counts of the assembly's instructions and edges, where the IR has something for them.
#[derive(Default)]
pub(super) struct Translated {
    instructions: FxHashMap<InstructionIndex, u64>,
    edges: FxHashMap<(InstructionIndex, InstructionIndex), u64>,
    /// Of the labels that start a block of the IR, and the terminators that have an instruction there.
    hints: FxHashMap<InstructionIndex, u64>,
}

impl Translated {
    pub fn new(counts: &Counts, correspondence: Correspondence) -> Self {
        let (ir, module) = (&correspondence.built.ir, &correspondence.checked.module);
        let (mut translated, mut labels) = (Self::default(), Vec::new());
        let bodies = ir.functions().filter_map(|function| ir.body(function));
        for event in bodies.flat_map(|body| ir.walk_with_hidden(body)) {
            let Event::Instruction(instruction) = event else { continue };
            let origin = ir.origins.instructions[instruction];
            let own = origin.index.expand().filter(|_| origin.added.is_none());
            if ir.is_hidden(instruction) {
                labels.extend(own.filter(|&index| module[index].op == Some(Op::Label)));
                continue;
            }
            let ends_block = own.filter(|&index| match (ir.kind(instruction), module[index].op) {
                (Kind::Control(_), op) => matches!(op, Some(Op::BranchConditional | Op::Switch)),
                (_, op) => matches!(op, Some(Op::Branch | Op::Return | Op::ReturnValue | Op::Kill)),
            });
            if let Some(index) = ends_block {
                *translated.hints.entry(index).or_default() += counts.instructions[instruction];
            }
            // A label is passed whenever the next instruction runs.
            let own = own.filter(|_| matches!(ir.kind(instruction), Kind::Operation(_)));
            for index in labels.drain(..).chain(own) {
                *translated.instructions.entry(index).or_default() +=
                    counts.instructions[instruction];
            }
        }
        for (block, label) in
            ir.origins.blocks.iter().filter_map(|(block, label)| Some((block, label.expand()?)))
        {
            *translated.hints.entry(label).or_default() += counts.block(ir, block);
        }
        for (edge, ends) in ir.origins.edges.iter().filter_map(|(edge, &ends)| Some((edge, ends?)))
        {
            *translated.edges.entry(ends).or_default() += counts.edges[edge];
        }
        for (&control, &(_, ends)) in &ir.origins.loop_entries {
            translated.edges.insert(ends, counts.instructions[ir.control_instruction(control)]);
        }
        translated
    }

    /// Inlining drops a function's labels, so each block's count comes from what is left of it, or
    /// else from the branches to it.
    fn restore_labels(&mut self, module: &spirv::Module, function: &Function) {
        let targets = |block: &Block| {
            let labels =
                block.targets(module).filter_map(|(_, operand)| module.definition(operand.id()?));
            labels.collect::<FxHashSet<_>>()
        };
        let mut known = FxHashMap::default();
        for block in function.blocks.values() {
            let first =
                block.instructions().find_map(|index| self.instructions.get(&index).copied());
            let hints = [block.label]
                .into_iter()
                .chain(block.terminator)
                .filter_map(|index| self.hints.get(&index).copied());
            let leaving = targets(block)
                .into_iter()
                .filter_map(|to| self.edges.get(&(block.label, to)).copied());
            known.extend(
                hints
                    .chain(first)
                    .chain(leaving.reduce(|a, b| a + b))
                    .max()
                    .map(|count| (block.label, count)),
            );
        }
        // A block that only leads on to one other ran as often as that, if nothing else leads there.
        let parents = parents(module, function);
        for block in function.blocks.values().rev() {
            if let [to] = Vec::from_iter(targets(block))[..]
                && module[to].result.is_some_and(|id| parents[&id].len() == 1)
                && let Some(&count) = known.get(&to)
            {
                known.entry(block.label).or_insert(count);
            }
        }
        let mut arriving = FxHashMap::<_, u64>::default();
        for block in function.blocks.values() {
            let count =
                known.get(&block.label).or(arriving.get(&block.label)).copied().unwrap_or(0);
            self.instructions.insert(block.label, count);
            let taken = |to| self.edges.get(&(block.label, to)).or(known.get(&to)).copied();
            let ways: Vec<_> = targets(block).into_iter().map(|to| (to, taken(to))).collect();
            let rest = count.saturating_sub(ways.iter().filter_map(|&(_, taken)| taken).sum());
            for (to, taken) in ways {
                *arriving.entry(to).or_default() += taken.unwrap_or(rest);
            }
        }
    }

    pub fn tell(
        &mut self,
        correspondence: Correspondence,
        function: &Function,
        counts: &mut RunCounts,
    ) {
        let (module, lines) = (&correspondence.checked.module, &correspondence.checked.lines);
        let entry = function.blocks.values().next().map(|entry| entry.label);
        if entry.is_some_and(|entry| self.instructions.get(&entry).is_none_or(|&count| count == 0))
        {
            self.restore_labels(module, function);
        }
        let mut idle = |first: InstructionIndex, last: InstructionIndex| {
            counts
                .assembly
                .add_idle(lines.line(module[first].span.start), lines.line(module[last].span.end));
        };
        let count_of = |index| self.instructions.get(&index).copied();
        if entry.is_some_and(|entry| count_of(entry) == Some(0)) {
            return idle(function.definition, function.last);
        }
        let mut ends = Vec::new();
        for block in function.blocks.values() {
            // An instruction that a pass took away has run if the one before it has.
            let mut count = 0;
            for index in
                [block.label].into_iter().chain(block.instructions()).chain(block.terminator)
            {
                count = count_of(index).unwrap_or(count);
                if count == 0 {
                    idle(index, index);
                }
            }
            if count_of(block.label) > Some(0) {
                counts.blocks.push(block.name(module).into());
            }
            ends.extend(
                block.terminator.filter(|_| count > 0).map(|terminator| (block, terminator, count)),
            );
        }

        let parents = parents(module, function);
        for (block, terminator, count) in ends {
            let (mut ways, mut seen) = (Vec::new(), FxHashSet::default());
            let targets = block.targets(module).filter_map(|(_, operand)| operand.id());
            for id in targets.filter(|&id| seen.insert(id)) {
                let Some(label) = module.definition(id) else { continue };
                // Only a branch to a join is sure to be an edge of the IR.
                let taken = match parents[&id].len() {
                    1 => count_of(label),
                    _ => self.edges.get(&(block.label, label)).copied(),
                };
                let (to, taken) = (module.short_name(id), taken.unwrap_or(0));
                ways.push((to, taken));
                if taken > 0 {
                    counts
                        .edges
                        .push((Edge { from: block.name(module).into(), to: to.into() }, taken));
                }
            }
            match (&mut ways[..], module[terminator].op) {
                ([], _) => ways.push(("", count)),
                ([only], _) => only.0 = "",
                ([first, second], Some(Op::BranchConditional)) => {
                    (first.0, second.0) = ("true", "false")
                }
                _ => ways.retain(|&(_, taken)| taken > 0),
            }
            counts.assembly.exits.push(note(lines.line(module[terminator].span.start), &ways));
        }
    }
}

/// The labels of the blocks that branch to each label.
fn parents(
    module: &spirv::Module,
    function: &Function,
) -> FxHashMap<spirv::Id, Vec<InstructionIndex>> {
    let mut parents: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for block in function.blocks.values() {
        for id in block.targets(module).filter_map(|(_, operand)| operand.id()) {
            let known = parents.entry(id).or_default();
            if known.last() != Some(&block.label) {
                known.push(block.label);
            }
        }
    }
    parents
}
