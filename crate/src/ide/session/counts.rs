//! How often each part of a module ran, told in the IR's terms and in the assembly's.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Note, PaneCounts, RunCounts};
use crate::Edge;
use crate::cfg::Function;
use crate::ir::{BlockId, EdgeId, Event, InstructionId, Kind, Module, Terminator};
use crate::print::Line;
use crate::run::{Machine, Mask, Observer};
use crate::spirv::{self, InstructionIndex, Op};
use crate::trace::Correspondence;

/// Each lane counts once, and helpers not at all.
#[derive(Default)]
pub(super) struct Counts {
    instructions: SecondaryMap<InstructionId, u64>,
    edges: SecondaryMap<EdgeId, u64>,
}

impl Observer for Counts {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        self.instructions[instruction] += u64::from((*lanes - *machine.helpers()).count());
    }

    fn edge(&mut self, machine: &Machine, edge: EdgeId, lanes: &Mask) {
        self.edges[edge] += u64::from((*lanes - *machine.helpers()).count());
    }
}

/// The counts of the assembly's instructions and edges, where the IR has something for them.
#[derive(Default)]
struct Translated {
    instructions: FxHashMap<InstructionIndex, u64>,
    edges: FxHashMap<(InstructionIndex, InstructionIndex), u64>,
}

impl Counts {
    pub fn describe(&self, correspondence: Correspondence) -> RunCounts {
        let empty = PaneCounts { idle: Vec::new(), exits: Vec::new() };
        let ir = self.in_ir(correspondence);
        let mut counts = RunCounts { assembly: empty, ir, edges: Vec::new(), blocks: Vec::new() };
        let translated = self.translate(correspondence);
        for function in &correspondence.checked.program.functions {
            translated.tell(correspondence, function, &mut counts);
        }
        counts
    }

    fn block(&self, ir: &Module, block: BlockId) -> u64 {
        ir.instructions(block).next().map_or(0, |first| self.instructions[first])
    }

    fn in_ir(&self, correspondence: Correspondence) -> PaneCounts {
        let (ir, shown) = (&correspondence.built.ir, correspondence.shown);
        let mut counts = PaneCounts { idle: Vec::new(), exits: Vec::new() };
        for (number, &line) in (1..).zip(&shown.printed.lines) {
            let count = match line {
                Line::Function(function) | Line::FunctionEnd(function) => {
                    ir.body(function).map(|body| self.block(ir, body))
                }
                Line::Block(block) | Line::BlockEnd(block) => {
                    (block != BlockId::ROOT).then(|| self.block(ir, block))
                }
                Line::Instruction(instruction) | Line::Source(instruction) => {
                    (ir.block_of(instruction) != Some(BlockId::ROOT))
                        .then(|| self.instructions[instruction])
                }
                Line::ControlEnd(control) => {
                    Some(self.instructions[ir.control_instruction(control)])
                }
                _ => None,
            };
            if count == Some(0) {
                counts.add_idle(number, number);
            }
        }
        counts.exits = self.exits_in_ir(correspondence, &counts.idle);
        counts
    }

    /// The compact view leaves out some terminators, and gives each a brace, which several may share.
    /// A line tells of those only if it has no other, and they agree.
    fn exits_in_ir(&self, correspondence: Correspondence, idle: &[(u32, u32)]) -> Vec<Note> {
        let (ir, shown) = (&correspondence.built.ir, correspondence.shown);
        let has_run = |line| {
            let next = idle.partition_point(|&(_, last)| last < line);
            idle.get(next).is_none_or(|&(first, _)| line < first)
        };
        let mut exits = Vec::new();
        for (at, span) in shown.printed.instructions.iter().filter(|(_, span)| !span.is_empty()) {
            let ways = match (ir.kind(at), ir.edges(at)) {
                (Kind::Terminator(Terminator::BreakIf), &[round, out]) => {
                    vec![("out", self.edges[out]), ("round", self.edges[round])]
                }
                (Kind::Terminator(_), _) => vec![("", self.instructions[at])],
                _ => continue,
            };
            let is_implied = !span.of(&shown.printed.text).starts_with(char::is_alphabetic);
            let is_alone = ir.instructions[at].previous.is_none();
            let line = shown.lines.line(span.start);
            if has_run(line) && !(is_implied && is_alone) {
                exits.push((is_implied, span.start, note(line, &ways)));
            }
        }
        exits.sort_by_key(|(is_implied, start, note)| (note.line, *is_implied, *start));
        let on_one_line = exits.chunk_by(|a, b| a.2.line == b.2.line);
        let told = on_one_line.flat_map(|exits| {
            let spelt = exits.partition_point(|(is_implied, ..)| !is_implied);
            let agree = exits.iter().all(|(.., note)| note.text == exits[0].2.text);
            &exits[..spelt.max(agree.into())]
        });
        told.map(|(.., note)| note.clone()).collect()
    }

    fn translate(&self, correspondence: Correspondence) -> Translated {
        let (ir, module) = (&correspondence.built.ir, &correspondence.checked.module);
        let (mut translated, mut labels) = (Translated::default(), Vec::new());
        let bodies = ir.functions().filter_map(|function| ir.body(function));
        for event in bodies.flat_map(|body| ir.walk_with_hidden(body)) {
            let Event::Instruction(instruction) = event else { continue };
            let origin = ir.origins.instructions[instruction];
            let own = origin.index.expand().filter(|_| origin.added.is_none());
            if ir.is_hidden(instruction) {
                labels.extend(own.filter(|&index| module[index].op == Some(Op::Label)));
                continue;
            }
            // A label is passed whenever the next instruction runs.
            let own = own.filter(|_| matches!(ir.kind(instruction), Kind::Operation(_)));
            for index in labels.drain(..).chain(own) {
                *translated.instructions.entry(index).or_default() +=
                    self.instructions[instruction];
            }
        }
        for (edge, ends) in ir.origins.edges.iter().filter_map(|(edge, &ends)| Some((edge, ends?)))
        {
            *translated.edges.entry(ends).or_default() += self.edges[edge];
        }
        for (&control, &(_, ends)) in &ir.origins.loop_entries {
            translated.edges.insert(ends, self.instructions[ir.control_instruction(control)]);
        }
        translated
    }
}

impl Translated {
    fn tell(&self, correspondence: Correspondence, function: &Function, counts: &mut RunCounts) {
        let (module, lines) = (&correspondence.checked.module, &correspondence.checked.lines);
        let mut idle = |first: InstructionIndex, last: InstructionIndex| {
            counts
                .assembly
                .add_idle(lines.line(module[first].span.start), lines.line(module[last].span.end));
        };
        let count_of = |index| self.instructions.get(&index).copied();
        if function
            .blocks
            .values()
            .next()
            .is_some_and(|entry| count_of(entry.label).unwrap_or(0) == 0)
        {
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

impl PaneCounts {
    fn add_idle(&mut self, first: u32, last: u32) {
        match self.idle.last_mut() {
            Some((_, end)) if *end + 1 >= first => *end = last,
            _ => self.idle.push((first, last)),
        }
    }
}

fn note(line: u32, ways: &[(&str, u64)]) -> Note {
    let spelt = ways.iter().map(|(way, count)| format!("{way} ×{count}").trim_start().to_string());
    let text = spelt.collect::<Vec<_>>().join(", ");
    Note {
        line,
        title: Some(format!("Taken in the whole run, by all lanes together: {text}")),
        text,
    }
}
