//! How often each part of a module ran, and what the lines of the IR show of that.

use cranelift_entity::SecondaryMap;

use super::translated::Translated;
use super::{Note, PaneCounts, RunCounts};
use crate::ir::{BlockId, EdgeId, InstructionId, Kind, Module, Terminator};
use crate::print::Line;
use crate::run::{Machine, Mask, Observer};
use crate::sort::SharedSort;
use crate::trace::Correspondence;

/// Each lane counts once, and helpers not at all.
#[derive(Default)]
pub(super) struct Counts {
    pub instructions: SecondaryMap<InstructionId, u64>,
    pub edges: SecondaryMap<EdgeId, u64>,
}

impl Observer for Counts {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        self.instructions[instruction] += u64::from((*lanes - *machine.helpers()).count());
    }

    fn edge(&mut self, machine: &Machine, edge: EdgeId, lanes: &Mask) {
        self.edges[edge] += u64::from((*lanes - *machine.helpers()).count());
    }
}

impl Counts {
    pub fn describe(&self, correspondence: Correspondence) -> RunCounts {
        let empty = PaneCounts { idle: Vec::new(), exits: Vec::new() };
        let ir = self.in_ir(correspondence);
        let mut counts = RunCounts { assembly: empty, ir, edges: Vec::new(), blocks: Vec::new() };
        let mut translated = Translated::new(self, correspondence);
        for function in &correspondence.checked.program.functions {
            translated.tell(correspondence, function, &mut counts);
        }
        counts
    }

    pub fn block(&self, ir: &Module, block: BlockId) -> u64 {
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
            if has_run(line) && !(is_implied && (is_alone || self.instructions[at] == 0)) {
                exits.push((is_implied, span.start, note(line, &ways)));
            }
        }
        exits.shared_sort_by_key(|(is_implied, start, note)| (note.line, *is_implied, *start));
        let on_one_line = exits.chunk_by(|a, b| a.2.line == b.2.line);
        let told = on_one_line.flat_map(|exits| {
            let spelt = exits.partition_point(|(is_implied, ..)| !is_implied);
            let agree = exits.iter().all(|(.., note)| note.text == exits[0].2.text);
            &exits[..spelt.max(agree.into())]
        });
        told.map(|(.., note)| note.clone()).collect()
    }
}

impl PaneCounts {
    pub(super) fn add_idle(&mut self, first: u32, last: u32) {
        match self.idle.last_mut() {
            Some((_, end)) if *end + 1 >= first => *end = last,
            _ => self.idle.push((first, last)),
        }
    }
}

pub(super) fn note(line: u32, ways: &[(&str, u64)]) -> Note {
    let spelt = ways.iter().map(|(way, count)| format!("{way} ×{count}").trim_start().to_string());
    let text = spelt.collect::<Vec<_>>().join(", ");
    Note {
        line,
        title: Some(format!("Taken in the whole run, by all lanes together: {text}")),
        text,
    }
}
