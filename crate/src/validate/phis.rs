//! The rules of phis: they open their block, take one input from each of its predecessors, and
//! every input has their type. Whether an input is available is left to [`super::availability`].

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::checker::FunctionChecker;
use super::codes;
use super::kinds::{self, Kind};
use super::placement::is_line;
use crate::cfg::BlockId;
use crate::diagnostic::Finding;
use crate::spirv::{Id, InstructionIndex, Module, Op};

#[inline(never)]
pub(super) fn check(checker: &mut FunctionChecker) {
    let (module, function) = (checker.module, checker.function);
    let mut phis = Phis {
        checker,
        named_by: Vec::new(),
        expected: Vec::new(),
        reported: FxHashSet::default(),
    };
    for (block, contents) in &function.blocks {
        let in_block =
            || contents.instructions().filter(|&index| module[index].op == Some(Op::Phi));
        let Some(last) = in_block().last() else { continue };
        let intruder = contents
            .instructions()
            .take_while(|&index| index < last)
            .find(|&index| ends_phis(module, index));
        let misplaced = in_block().find(|&phi| {
            block == BlockId::ENTRY || intruder.is_some_and(|intruder| intruder < phi)
        });
        // A first block that is branched to has been reported, and its phis are for those branches.
        let is_target = || phis.checker.doubts.edges.iter().any(|&(_, to)| to == BlockId::ENTRY);
        if let Some(phi) = misplaced.filter(|_| block != BlockId::ENTRY || !is_target()) {
            phis.report_misplaced(phi, block, intruder);
        }
        // Instructions outside the blocks may hold any branch.
        if block != BlockId::ENTRY && function.sound {
            phis.enter(block);
            in_block().for_each(|phi| phis.check_parents(phi, block));
        }
        in_block().for_each(|phi| phis.check_types(phi));
    }
}

/// Lines may stand between phis, and so may the debug sets that predate non-semantic ones.
fn ends_phis(module: &Module, index: InstructionIndex) -> bool {
    let op = module[index].op;
    op.is_some_and(|op| op != Op::Phi) && !is_line(op) && !kinds::is_older_debug_info(module, index)
}

struct Phis<'a, 'b, 'c> {
    checker: &'c mut FunctionChecker<'a, 'b>,
    /// For each block, the last phi that named it as a parent.
    named_by: Vec<Option<InstructionIndex>>,
    /// The predecessors of the current block, but for those whose edge is at fault.
    expected: Vec<BlockId>,
    /// Blocks with a parent that their phis get wrong. Each of them is apt to make the same mistake.
    reported: FxHashSet<(BlockId, BlockId)>,
}

impl Phis<'_, '_, '_> {
    fn enter(&mut self, block: BlockId) {
        let checker = &*self.checker;
        self.named_by.resize(checker.function.blocks.len(), None);
        self.expected.clear();
        let predecessors = checker.predecessors(block).iter();
        self.expected
            .extend(predecessors.filter(|&&from| !checker.doubts.edges.contains(&(from, block))));
    }

    fn name(&self, phi: InstructionIndex) -> &str {
        self.checker.module[phi].result.map_or("", |id| self.checker.name(id))
    }

    fn report_misplaced(
        &mut self,
        phi: InstructionIndex,
        block: BlockId,
        intruder: Option<InstructionIndex>,
    ) {
        let (module, name, label) =
            (self.checker.module, self.name(phi), self.checker.label(block));
        let error = |message| Finding::error(codes::MISPLACED_PHI, module[phi].span, message);
        let finding = match intruder.filter(|_| block != BlockId::ENTRY) {
            Some(intruder) => {
                let opcode = module.opcode_name(intruder);
                error(format!(
                    "the phi {name} comes after {opcode}, but the phis of {label} must come first"
                ))
                .related(module[intruder].span, "it belongs before this instruction")
            }
            None => error(format!(
                "the phi {name} is in the first block, {label}, which nothing can branch to"
            )),
        };
        self.checker.report(finding);
        // A use between the phi's place and the phi is the same fault.
        if let Some(id) = module[phi].result {
            self.checker.shared.first_misuse(id, phi);
        }
    }

    fn check_parents(&mut self, phi: InstructionIndex, block: BlockId) {
        let arguments = self.checker.module.arguments(phi);
        if arguments.len() % 2 == 1 {
            let message = format!("the last input of the phi {} names no parent", self.name(phi));
            let span = self.checker.mark(phi, arguments.len() - 1);
            return self.checker.report(Finding::error(codes::PHI_PARENTS, span, message));
        }
        let mut all_right = true;
        for (position, operand) in arguments.iter().enumerate().skip(1).step_by(2) {
            if !operand.id().is_some_and(|id| self.check_parent(phi, block, position, id)) {
                self.checker.mark(phi, position);
                all_right = false;
            }
        }
        // A wrong parent most likely stands for the missing one.
        if all_right && let Some(missing) = self.first_missing(phi) {
            self.report_missing(phi, block, missing);
        }
    }

    fn first_missing(&self, phi: InstructionIndex) -> Option<BlockId> {
        self.expected.iter().copied().find(|from| self.named_by[from.index()] != Some(phi))
    }

    /// Tells whether `id` is a predecessor that the phi has not named yet.
    fn check_parent(
        &mut self,
        phi: InstructionIndex,
        block: BlockId,
        position: usize,
        id: Id,
    ) -> bool {
        let checker = &*self.checker;
        let parent = checker.shared.block(checker.function, id);
        let label = checker.label(block);
        let complaint = match parent {
            None if checker.shared.kinds[id] != Kind::Label => return false,
            None => "as a parent, but that is a block of another function".into(),
            Some(parent) if checker.predecessors(block).binary_search(&parent).is_ok() => {
                if self.named_by[parent.index()].replace(phi) != Some(phi) {
                    return true;
                }
                "as a parent twice".into()
            }
            Some(parent) if checker.doubts.sources.contains(&parent) => return false,
            // An unknown terminator may be a branch.
            Some(parent) if checker.terminator_op(parent).is_none() => return true,
            Some(_) => format!("as a parent, but that does not branch to {label}"),
        };
        if self.reported.insert((block, parent.unwrap_or(block))) {
            let (name, parent) = (self.name(phi), checker.name(id));
            let span = checker.module.arguments(phi)[position].span;
            let message = format!("the phi {name} names {parent} {complaint}");
            let mut finding = Finding::error(codes::PHI_PARENTS, span, message);
            for &from in checker.predecessors(block).iter().take(4) {
                let message = format!("{} branches to {label} here", checker.label(from));
                finding = finding.related(checker.edge_span(from, block), message);
            }
            self.checker.report(finding);
        }
        false
    }

    fn report_missing(&mut self, phi: InstructionIndex, block: BlockId, missing: BlockId) {
        if self.reported.insert((block, missing)) {
            let checker = &*self.checker;
            let (name, from, to) = (self.name(phi), checker.label(missing), checker.label(block));
            let message = format!("the phi {name} has no input for {from}, which branches to {to}");
            let finding = Finding::error(codes::PHI_PARENTS, checker.module[phi].span, message)
                .related(checker.edge_span(missing, block), "the branch is here")
                .edge(from, to);
            self.checker.report(finding);
        }
    }

    fn check_types(&mut self, phi: InstructionIndex) {
        let checker = &mut *self.checker.shared;
        let module = checker.module;
        let (Some(result), Some(wanted)) = (module[phi].result, module[phi].result_type) else {
            return;
        };
        let Some(op) = checker.type_op(wanted) else { return };
        let (name, wanted_name) = (checker.name(result), checker.name(wanted));
        if let Some(what) = checker.capabilities.barred_from_phis(op) {
            let message =
                format!("the phi {name} has the type {wanted_name}, but a phi cannot yield {what}");
            return checker.report(Finding::error(
                codes::PHI_TYPE,
                module.operands(phi)[0].span,
                message,
            ));
        }
        let mut is_first = true;
        for (position, operand) in module.arguments(phi).iter().enumerate().step_by(2) {
            let Some(id) = operand.id() else { continue };
            let Some(found) = checker.value_type(id).filter(|&ty| ty != wanted) else { continue };
            let span = checker.mark(phi, position);
            if std::mem::take(&mut is_first) {
                let (input, found) = (checker.name(id), checker.name(found));
                let message = format!(
                    "{input} has the type {found}, but the phi {name} has the type {wanted_name}"
                );
                checker.report(
                    checker.with_definition(Finding::error(codes::PHI_TYPE, span, message), id),
                );
            }
        }
    }
}
