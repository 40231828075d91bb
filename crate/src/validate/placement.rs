//! Sorts instructions into functions and blocks, and reports those that have no place.
//!
//! A damaged instruction is taken for whatever its place calls for, so that it causes no second
//! error. A function that may have lost a block or a terminator that way is not sound.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, iter_entity_range};

use super::home::Home;
use super::{codes, kinds};
use crate::cfg::{Block, BlockId, Digraph, Function};
use crate::diagnostic::{Finding, Findings};
use crate::spirv::{InstructionIndex, Module, Op, grammar};

/// The functions have no edges and no merges yet.
pub(super) struct Placement {
    pub globals: Vec<InstructionIndex>,
    pub functions: Vec<Function>,
    pub homes: SecondaryMap<InstructionIndex, Home>,
    /// Whether the input ends inside a function, so that what was to follow may be lost.
    pub is_unfinished: bool,
}

#[inline(never)]
pub(super) fn sort(module: &Module, findings: &mut Findings) -> Placement {
    let mut homes = SecondaryMap::new();
    homes.resize(module.instructions.len());
    let mut sorter =
        Sorter { module, findings, homes, next: InstructionIndex::new(0), last_stray: None };
    let (mut globals, mut functions) = (Vec::new(), Vec::new());
    while let Some((index, op)) = sorter.peek() {
        if sorter.starts_function(index) {
            functions.push(sorter.function(index));
        } else if op.is_none_or(|op| may_stand_in_module(module, index, op)) {
            globals.push(sorter.take(Home::Module));
        } else {
            sorter.stray(|| "stands outside every function".into());
        }
    }
    let is_unfinished = functions.last().is_some_and(|function| {
        !matches!(sorter.op(function.last), Some(Op::FunctionEnd | Op::GraphEndARM))
    });
    Placement { globals, functions, homes: sorter.homes, is_unfinished }
}

pub(super) fn is_merge(op: Option<Op>) -> bool {
    matches!(op, Some(Op::SelectionMerge | Op::LoopMerge))
}

pub(super) fn is_line(op: Option<Op>) -> bool {
    matches!(op, Some(Op::Line | Op::NoLine))
}

pub(super) fn is_terminator(op: Op) -> bool {
    use Op::*;
    matches!(op, Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable | Kill)
        || matches!(op, TerminateInvocation | IgnoreIntersectionKHR | TerminateRayKHR)
        || op == EmitMeshTasksEXT
}

/// Extensions keep adding declarations, so any of their opcodes but a terminator passes.
pub(super) fn may_stand_in_module(module: &Module, index: InstructionIndex, op: Op) -> bool {
    use Op::*;
    match op {
        Capability | Extension | ExtInstImport | MemoryModel | EntryPoint | ExecutionMode
        | ExecutionModeId | Variable | Undef | ConstantPipeStorage | Nop => true,
        ExtInst => !kinds::computes(module, index),
        _ if kinds::is_extension(op as u32) => !is_terminator(op),
        _ => op.is_type() || op.is_constant() || op.is_annotation() || op.is_debug(),
    }
}

/// The opcode that an instruction has or, if it is damaged, is known to have been given.
pub(super) fn meant_op(module: &Module, index: InstructionIndex) -> Option<Op> {
    let instruction = module.instructions.get(index)?;
    instruction.op.or_else(|| {
        let (op, _) =
            grammar::instruction(instruction.opcode).filter(|_| instruction.opcode != 0)?;
        Some(op.unwrap_or(kinds::stand_in(instruction.opcode)))
    })
}

struct Sorter<'a> {
    module: &'a Module,
    findings: &'a mut Findings,
    homes: SecondaryMap<InstructionIndex, Home>,
    next: InstructionIndex,
    last_stray: Option<InstructionIndex>,
}

impl Sorter<'_> {
    #[inline]
    fn op(&self, index: InstructionIndex) -> Option<Op> {
        meant_op(self.module, index)
    }

    #[inline]
    fn peek(&self) -> Option<(InstructionIndex, Option<Op>)> {
        self.module.instructions.is_valid(self.next).then(|| (self.next, self.op(self.next)))
    }

    #[inline]
    fn take(&mut self, home: Home) -> InstructionIndex {
        let index = self.next;
        self.homes[index] = home;
        self.next = InstructionIndex::new(index.index() + 1);
        index
    }

    /// Whether an instruction is too damaged for its opcode to be told.
    fn is_garbled(&self, index: InstructionIndex) -> bool {
        self.module[index].damaged && self.op(index).is_none()
    }

    /// Whether a parameter or a label follows, which a garbled instruction must then lead up to.
    fn precedes_body(&self, index: InstructionIndex) -> bool {
        let mut following =
            (index.index() + 1..).map(|index| self.op(InstructionIndex::new(index)));
        matches!(following.find(|&op| !is_line(op)), Some(Some(Op::FunctionParameter | Op::Label)))
    }

    fn starts_function(&self, index: InstructionIndex) -> bool {
        matches!(self.op(index), Some(Op::Function | Op::GraphARM))
            || (self.is_garbled(index) && self.precedes_body(index))
    }

    /// Takes an instruction that has no place. A run of them is one fault.
    fn stray(&mut self, complaint: impl FnOnce() -> String) {
        let index = self.take(Home::Stray);
        let in_run = self.last_stray.replace(index).is_some_and(|last| {
            let between = InstructionIndex::new(last.index() + 1)..index;
            iter_entity_range(between).all(|index| !self.starts_function(index))
                && self.op(last) != Some(Op::FunctionEnd)
        });
        if !in_run && !self.module[index].damaged {
            let message = format!("{} {}", self.module.opcode_name(index), complaint());
            let span = self.module[index].span;
            self.findings.add(Finding::error(codes::OUTSIDE_BLOCK, span, message));
        }
    }

    fn function(&mut self, definition: InstructionIndex) -> Function {
        self.take(Home::Module);
        let mut function = Function {
            definition,
            last: definition,
            parameters: Vec::new(),
            blocks: PrimaryMap::new(),
            successors: Digraph::default(),
            sound: !self.module[definition].damaged,
        };
        let ended = match self.op(definition) {
            Some(Op::GraphARM) => self.graph_body(&mut function),
            _ => self.function_body(&mut function),
        };
        function.last = InstructionIndex::new(self.next.index() - 1);
        if !ended && !self.is_cut_short() && !self.module[function.last].damaged {
            self.report_missing_end(&function);
        }
        function
    }

    fn is_cut_short(&self) -> bool {
        self.module.cut_short && self.peek().is_none()
    }

    fn report_missing_end(&mut self, function: &Function) {
        let module = self.module;
        let id =
            module[function.definition].result.map_or("the function", |id| module.short_name(id));
        let is_graph = self.op(function.definition) == Some(Op::GraphARM);
        let end = if is_graph { "OpGraphEndARM" } else { "OpFunctionEnd" };
        let message = format!("{id} ends here without an {end}");
        let finding =
            Finding::error(codes::MISSING_FUNCTION_END, module[function.last].span, message);
        self.findings
            .add(finding.related(module.result_span(function.definition), "it starts here"));
    }

    /// Takes all up to the OpFunctionEnd, and tells whether there is one.
    fn function_body(&mut self, function: &mut Function) -> bool {
        let (module, home) = (self.module, Home::Function(function.definition));
        while let Some((index, op)) = self.peek() {
            let garbled_definition = self.is_garbled(index) && module[index].result.is_some();
            match op {
                Some(Op::Function | Op::GraphARM) => break,
                Some(Op::FunctionEnd) => {
                    self.take(home);
                    return true;
                }
                Some(Op::FunctionParameter) if function.blocks.is_empty() => {
                    function.parameters.push(self.take(home));
                }
                None if garbled_definition
                    && function.blocks.is_empty()
                    && self.precedes_body(index) =>
                {
                    function.parameters.push(self.take(home));
                }
                Some(Op::Label) => self.block(function),
                None if garbled_definition => self.block(function),
                _ if op.is_none() || is_line(op) || module.is_debug(index) => {
                    self.take(home);
                }
                _ => {
                    function.sound = false;
                    self.stray(|| match function.blocks.last() {
                        Some((_, block)) => format!(
                            "is in no block: {} has ended, and no OpLabel starts another",
                            block.name(module)
                        ),
                        None => "is in no block: a function's body starts with an OpLabel".into(),
                    });
                }
            }
        }
        function.sound &= !self.is_cut_short() || !function.blocks.is_empty();
        false
    }

    /// Takes all up to the OpGraphEndARM as one block, and tells whether there is one.
    fn graph_body(&mut self, graph: &mut Function) -> bool {
        let (start, home) = (self.next, Home::Block(graph.definition, BlockId::ENTRY));
        let is_bound = |op| matches!(op, Some(Op::GraphEndARM | Op::GraphARM | Op::Function));
        while self.peek().is_some_and(|(_, op)| !is_bound(op)) {
            self.take(home);
        }
        let body = start..self.next;
        let terminator = (self.op(self.next) == Some(Op::GraphEndARM)).then(|| self.take(home));
        graph.blocks.push(Block { label: graph.definition, body, terminator, merge: None });
        terminator.is_some()
    }

    fn block(&mut self, function: &mut Function) {
        let home = Home::Block(function.definition, function.blocks.next_key());
        let label = self.take(home);
        self.last_stray = None;
        let mut block = Block { label, body: self.next..self.next, terminator: None, merge: None };
        while let Some((index, op)) = self.peek() {
            match op {
                Some(Op::Label | Op::FunctionEnd | Op::Function | Op::GraphARM) => break,
                Some(op) if is_terminator(op) => {
                    block.terminator = Some(self.take(home));
                    break;
                }
                Some(Op::FunctionParameter) => {
                    function.sound = false;
                    let message = "an OpFunctionParameter belongs before the first OpLabel".into();
                    let span = self.module[index].span;
                    self.findings.add(Finding::error(codes::MISPLACED_PARAMETER, span, message));
                }
                _ => {}
            }
            self.take(home);
            block.body.end = self.next;
        }
        if block.terminator.is_none() {
            self.end_without_terminator(&mut block);
        }
        // A label that is written too early takes the terminator of the block before, and leaves
        // its own instructions outside.
        let lacks_end = |(_, before): (BlockId, &Block)| before.terminator.is_none();
        if block.body.start == block.body.end && function.blocks.last().is_some_and(lacks_end) {
            self.last_stray = block.terminator;
        }
        function.sound &= !self.module[label].damaged;
        function.blocks.push(block);
    }

    /// An opcode that we do not know is the terminator of a block that it ends. Where the input ends,
    /// the function's missing end is the one fault.
    fn end_without_terminator(&mut self, block: &mut Block) {
        let module = self.module;
        let last = block.instructions().filter(|&index| !is_line(module[index].op)).last();
        if let Some(last) = last.filter(|&last| !module[last].is_understood()) {
            (block.body.end, block.terminator) = (last, Some(last));
        } else if self.peek().is_some() && !module[block.label].damaged {
            let message = format!(
                "{} ends without a terminator, such as OpBranch or OpReturn",
                block.name(module)
            );
            let span = module[last.unwrap_or(block.label)].span;
            let finding = Finding::error(codes::MISSING_TERMINATOR, span, message);
            self.findings
                .add(finding.related(module.result_span(block.label), "the block starts here"));
        }
    }
}
