//! Turns the labels of branches and merge instructions into blocks, and checks the form of both.
//!
//! These rules hold in kernels too. Afterwards a function's edges stay among its own blocks, and
//! none leads to its entry block.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use spirv_names::LoopControl;

use super::checker::{Checker, Doubts};
use super::codes;
use super::kinds::Kind;
use super::placement::is_merge;
use crate::cfg::{Block, BlockId, Digraph, Edge, Function, Merge};
use crate::diagnostic::{Code, Finding};
use crate::spirv::{InstructionIndex, Op};

/// Fills in a function's successors and its blocks' merges.
#[inline(never)]
pub(super) fn resolve(checker: &mut Checker, function: &mut Function) -> Doubts {
    let (mut doubts, mut edges, mut headers) =
        (Doubts::default(), Vec::new(), FxHashMap::default());
    for block in function.blocks.keys() {
        let mut resolver = Resolver { checker, function, block, doubts: &mut doubts };
        resolver.add_edges(&mut edges);
        function.blocks[block].merge = resolver.merge(&mut headers);
    }
    function.successors = Digraph::new(function.blocks.len(), &edges);
    doubts
}

struct Resolver<'a, 'b> {
    checker: &'b mut Checker<'a>,
    function: &'b Function,
    block: BlockId,
    doubts: &'b mut Doubts,
}

impl<'a, 'b> Resolver<'a, 'b> {
    fn block(&self) -> &'b Block {
        &self.function.blocks[self.block]
    }

    fn label(&self, block: BlockId) -> &'a str {
        self.function.blocks[block].name(self.checker.module)
    }

    fn add_edges(&mut self, edges: &mut Vec<Edge>) {
        let module = self.checker.module;
        let is_ambiguous =
            self.block().id(module).is_some_and(|id| self.checker.kinds[id] == Kind::Spoiled);
        let terminator = self.block().terminator.filter(|&index| !module[index].damaged);
        if is_ambiguous || terminator.is_none() {
            self.doubts.sources.insert(self.block);
        }
        let Some(terminator) = terminator else { return };
        for (position, _) in self.block().targets(module) {
            match self.target(terminator, position) {
                Some(BlockId::ENTRY) => self.report_branch_to_entry(terminator, position),
                Some(target) => edges.push((self.block, target)),
                None => _ = self.doubts.sources.insert(self.block),
            }
        }
    }

    fn report_branch_to_entry(&mut self, terminator: InstructionIndex, position: usize) {
        let (from, to) = (self.label(self.block), self.label(BlockId::ENTRY));
        let span = self.checker.mark(terminator, position);
        self.doubts.sources.insert(self.block);
        // One new first block mends all such branches, and no other edge is in doubt yet.
        let is_first = self.doubts.edges.is_empty();
        self.doubts.edges.insert((self.block, BlockId::ENTRY));
        if is_first {
            let message = format!(
                "{from} branches to {to}, but nothing may branch to a function's first block"
            );
            let entry = self.checker.module.result_span(self.function.blocks[BlockId::ENTRY].label);
            let finding = Finding::error(codes::BRANCH_TO_ENTRY, span, message).edge(from, to);
            self.checker.report(finding.related(entry, "the first block starts here"));
        }
    }

    /// The block that an argument names. If there is none, that has been reported.
    fn target(&mut self, user: InstructionIndex, position: usize) -> Option<BlockId> {
        let module = self.checker.module;
        let id = module.id_argument(user, position)?;
        let block = self.checker.block(self.function, id);
        if block.is_some() {
            return block;
        }
        let span = self.checker.mark(user, position);
        let is_label = match self.checker.kinds[id] {
            Kind::Label => true,
            Kind::Opaque if module.definition(id).is_some_and(|index| !module[index].damaged) => {
                false
            }
            _ => return None,
        };
        let what = if is_label { "a block of another function" } else { "not a label" };
        let (from, to) = (self.label(self.block), self.checker.name(id));
        let finding = if is_merge(module[user].op) {
            let code = if is_label { codes::ID_OF_OTHER_FUNCTION } else { codes::WRONG_KIND };
            let opcode = module.opcode_name(user);
            Finding::error(code, span, format!("{opcode} names {to}, which is {what}"))
        } else {
            let code = if is_label { codes::BRANCH_TO_OTHER_FUNCTION } else { codes::WRONG_KIND };
            Finding::error(code, span, format!("{from} branches to {to}, which is {what}"))
                .edge(from, to)
        };
        self.checker.report(self.checker.with_definition(finding, id));
        None
    }

    /// What the block's merge instruction declares. `headers` has each merge block's header.
    fn merge(&mut self, headers: &mut FxHashMap<BlockId, BlockId>) -> Option<Merge> {
        let (mut last, mut count, mut is_placed) = (None, 0, true);
        for index in self.block().instructions() {
            if is_merge(self.checker.module[index].op) {
                is_placed = is_placed && self.check_place(index);
                (last, count) = (Some(index), count + 1);
            } else if self.may_be_merge(index) {
                self.doubts.headers.insert(self.block);
            }
        }
        // Of several, nothing says which is meant. One that is out of place may be another block's.
        let merge = self.declaration(last?);
        let merge =
            merge.filter(|&merge| count == 1 && (!is_placed || self.is_distinct(merge, headers)));
        if merge.is_none() {
            self.doubts.headers.insert(self.block);
        }
        merge
    }

    /// Whether a damaged instruction has a merge instruction's opcode, or starts as one does.
    fn may_be_merge(&self, index: InstructionIndex) -> bool {
        let module = self.checker.module;
        let instruction = &module[index];
        let names_label = || {
            let mut ids = module.operands(index).iter().filter_map(|operand| operand.id());
            ids.next().is_some_and(|id| self.checker.kinds[id] == Kind::Label)
        };
        instruction.damaged && (is_merge(Op::from_u32(instruction.opcode.into())) || names_label())
    }

    /// Tells whether a merge instruction stands just before a branch that suits it.
    fn check_place(&mut self, merge: InstructionIndex) -> bool {
        let module = self.checker.module;
        let Some(terminator) = self.block().terminator else { return false };
        let (other, suitable) = match module[merge].op {
            Some(Op::LoopMerge) => (Op::Branch, "OpBranch or OpBranchConditional"),
            _ => (Op::Switch, "OpBranchConditional or OpSwitch"),
        };
        let next = InstructionIndex::new(merge.index() + 1);
        let suits = module[next].op.is_some_and(|op| op == other || op == Op::BranchConditional);
        if next == terminator && suits {
            return true;
        }
        self.doubts.headers.insert(self.block);
        if !module[next].damaged {
            let message = format!(
                "{} must stand just before an {suitable}, but {} follows it",
                module.opcode_name(merge),
                module.opcode_name(next)
            );
            let finding = Finding::error(codes::MISPLACED_MERGE, module[merge].span, message);
            self.checker.report(finding.related(module[next].span, "this follows it"));
        }
        false
    }

    fn declaration(&mut self, instruction: InstructionIndex) -> Option<Merge> {
        let block = self.target(instruction, 0);
        let mut continue_target = None;
        if self.checker.module[instruction].op == Some(Op::LoopMerge) {
            self.check_loop_control(instruction);
            continue_target = Some(self.target(instruction, 1)?);
        }
        Some(Merge { instruction, block: block?, continue_target })
    }

    /// Tells whether the merge block has no other part to play for a header.
    fn is_distinct(&mut self, merge: Merge, headers: &mut FxHashMap<BlockId, BlockId>) -> bool {
        let (header, name) = (self.label(self.block), self.label(merge.block));
        let first = *headers.entry(merge.block).or_insert(self.block);
        let finding = if merge.continue_target.is_some() && merge.block == self.block {
            let message = format!("the loop at {header} names its own header as its merge block");
            self.error(codes::MERGE_IS_HEADER, merge.instruction, 0, message)
        } else if merge.continue_target == Some(merge.block) {
            let message = format!(
                "the loop at {header} names {name} as both its merge block and its continue target"
            );
            self.error(codes::MERGE_IS_CONTINUE_TARGET, merge.instruction, 1, message)
        } else if let Some(other) =
            self.function.blocks[first].merge.filter(|_| first != self.block)
        {
            self.doubts.headers.insert(first);
            let message = format!(
                "{header} names {name} as its merge block, but so does {}; each header needs its own",
                self.label(first)
            );
            self.error(codes::SHARED_MERGE, merge.instruction, 0, message)
                .related(self.checker.module[other.instruction].span, "it is first named here")
        } else {
            return true;
        };
        self.checker.report(finding);
        false
    }

    fn error(
        &mut self,
        code: Code,
        index: InstructionIndex,
        position: usize,
        message: String,
    ) -> Finding {
        Finding::error(code, self.checker.mark(index, position), message)
    }

    fn check_loop_control(&mut self, merge: InstructionIndex) {
        const MASK: usize = 2;
        let arguments = self.checker.module.arguments(merge);
        let control = LoopControl::from_bits_retain(arguments[MASK].word());
        let unrolling = [
            (LoopControl::UNROLL, "Unroll"),
            (LoopControl::PEEL_COUNT, "PeelCount"),
            (LoopControl::PARTIAL_COUNT, "PartialCount"),
        ];
        for (bit, name) in unrolling {
            if control.contains(bit | LoopControl::DONT_UNROLL) {
                let message = format!("the loop controls {name} and DontUnroll exclude each other");
                let finding = self.error(codes::LOOP_CONTROL, merge, MASK, message);
                self.checker.report(finding);
            }
        }
        // Parameters follow the mask in the order of their bits.
        let earlier = LoopControl::DEPENDENCY_LENGTH
            | LoopControl::MIN_ITERATIONS
            | LoopControl::MAX_ITERATIONS;
        let position = MASK + 1 + (control & earlier).bits().count_ones() as usize;
        if control.contains(LoopControl::ITERATION_MULTIPLE)
            && arguments.get(position).is_some_and(|multiple| multiple.word() == 0)
        {
            let message = "the loop control IterationMultiple must be greater than 0".into();
            let finding = self.error(codes::LOOP_CONTROL, merge, position, message);
            self.checker.report(finding);
        }
    }
}
