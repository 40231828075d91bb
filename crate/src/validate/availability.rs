//! The rules that follow from dominance by branches alone: a block comes after its dominators, and
//! a value is used only where its definition has been passed.
//!
//! Edges that are at fault are left out, since what they let through is the same fault again.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::FunctionChecker;
use super::home::Home;
use super::kinds::{self, Kind};
use super::{codes, ids};
use crate::cfg::{BlockId, Digraph, Dominators};
use crate::diagnostic::Finding;
use crate::spirv::{Id, InstructionIndex, Op};
use crate::text::Span;

#[inline(never)]
pub(super) fn check(checker: &mut FunctionChecker) {
    let function = checker.function;
    let trusted = (!checker.doubts.edges.is_empty()).then(|| trusted_edges(checker));
    let graph = trusted.as_ref().unwrap_or(&function.successors);
    let dominators = (graph.len() > 1).then(|| Dominators::new(graph, BlockId::ENTRY));
    // A lost edge makes blocks look like dominators that are none.
    if let Some(dominators) = &dominators
        && !checker.has_lost_edges()
    {
        check_block_order(checker, dominators);
    }
    let mut uses =
        Uses { checker, graph, dominators, bypasses: Vec::new(), bypass_of: FxHashMap::default() };
    for (block, contents) in &function.blocks {
        for index in contents.instructions().chain(contents.terminator) {
            uses.check_instruction(index, block);
        }
    }
    uses.bypasses.into_iter().for_each(|finding| uses.checker.report(finding));
}

fn trusted_edges(checker: &FunctionChecker) -> Digraph {
    let edges = checker.function.successors.edges();
    let trusted: Vec<_> = edges.filter(|edge| !checker.doubts.edges.contains(edge)).collect();
    Digraph::new(checker.function.blocks.len(), &trusted)
}

fn check_block_order(checker: &mut FunctionChecker, dominators: &Dominators) {
    let mut late = FxHashSet::default();
    for block in checker.function.blocks.keys() {
        if let Some(dominator) = dominators.immediate(block)
            && dominator > block
            && late.insert(dominator)
        {
            let (name, other) = (checker.label(block), checker.label(dominator));
            let message = format!(
                "{name} is written before {other}, which dominates it and so must come first"
            );
            let finding =
                Finding::error(codes::BLOCK_BEFORE_DOMINATOR, checker.label_span(block), message);
            checker.report(
                finding.related(checker.label_span(dominator), format!("{other} starts here")),
            );
        }
    }
}

struct Uses<'a, 'b, 'c> {
    checker: &'c mut FunctionChecker<'a, 'b>,
    graph: &'c Digraph,
    /// None for a function of one block.
    dominators: Option<Dominators>,
    /// The findings about uses that are not dominated, which later uses may add to.
    bypasses: Vec<Finding>,
    /// The place among those of each edge that passes definitions by. A defining block has its
    /// place as an edge to itself.
    bypass_of: FxHashMap<(BlockId, BlockId), usize>,
}

/// How a use of a value that some function defines breaks the rules.
enum Fault {
    Early,
    Foreign,
    /// The value's block does not dominate the block that needs it.
    Bypassed {
        defining: BlockId,
        needing: BlockId,
    },
}

impl Uses<'_, '_, '_> {
    fn reaches(&self, block: BlockId) -> bool {
        self.dominators.as_ref().is_none_or(|dominators| dominators.reaches(block))
    }

    fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.dominators.as_ref().is_none_or(|dominators| dominators.dominates(above, below))
    }

    fn check_instruction(&mut self, user: InstructionIndex, block: BlockId) {
        let module = self.checker.module;
        let Some(op) = module[user].op else { return };
        let label = self.checker.function.blocks[block].label;
        for (position, operand) in module.arguments(user).iter().enumerate() {
            let Some(id) = operand.id() else { continue };
            let Some(definition) = module.definition(id) else { continue };
            // Most values are used soon after their definition, in its block.
            if op != Op::Phi && (label..user).contains(&definition) {
                continue;
            }
            let checker = &*self.checker.shared;
            if checker.homes[definition].function().is_none() || checker.kinds[id] == Kind::Label {
                continue;
            }
            let fault = match op {
                Op::Phi => self.judge_input(user, block, position, definition),
                _ => self.judge_use(user, block, definition),
            };
            let is_allowed = |fault: &Fault| {
                matches!(fault, Fault::Early)
                    && kinds::may_refer_forwards(module, user, op, position, checker.kinds[id])
            };
            if let Some(fault) = fault.filter(|fault| !is_allowed(fault))
                && !checker.faulty.contains(&(user, position as u32))
            {
                self.report(fault, id, user, position);
            }
        }
    }

    fn judge_use(
        &self,
        user: InstructionIndex,
        block: BlockId,
        definition: InstructionIndex,
    ) -> Option<Fault> {
        match self.checker.shared.homes[definition] {
            Home::Block(function, defining)
                if function == self.checker.function.definition
                    && defining != block
                    && self.reaches(block) =>
            {
                // A dominator that comes later is a fault of the blocks' order.
                self.judge_path(defining, block)
            }
            _ if self.is_foreign(definition, block) => Some(Fault::Foreign),
            _ => (definition >= user).then_some(Fault::Early),
        }
    }

    /// A phi uses its input at the end of the parent.
    fn judge_input(
        &self,
        phi: InstructionIndex,
        block: BlockId,
        position: usize,
        definition: InstructionIndex,
    ) -> Option<Fault> {
        let checker = &*self.checker.shared;
        let parent =
            checker.block(self.checker.function, checker.module.id_argument(phi, position + 1)?)?;
        if self.is_foreign(definition, parent) {
            return Some(Fault::Foreign);
        }
        let is_taken = self.reaches(block)
            && self.reaches(parent)
            && !checker.faulty.contains(&(phi, position as u32 + 1));
        self.judge_path(checker.homes[definition].block().filter(|_| is_taken)?, parent)
    }

    /// Dominance, which keeps a block's values in their function, says nothing about dead blocks.
    fn is_foreign(&self, definition: InstructionIndex, needing: BlockId) -> bool {
        let home = self.checker.shared.homes[definition];
        home.function() != Some(self.checker.function.definition)
            && (home.block().is_none() || self.reaches(needing))
    }

    fn judge_path(&self, defining: BlockId, needing: BlockId) -> Option<Fault> {
        (!self.dominates(defining, needing)).then_some(Fault::Bypassed { defining, needing })
    }

    #[cold]
    fn report(&mut self, fault: Fault, id: Id, user: InstructionIndex, position: usize) {
        let checker = &mut *self.checker.shared;
        let span = checker.mark(user, position);
        if !checker.first_misuse(id, user) {
            return;
        }
        let finding = match fault {
            Fault::Early => ids::use_before_definition(checker, id, user, span),
            Fault::Foreign => {
                let message = format!("{} belongs to another function", checker.name(id));
                let finding = Finding::error(codes::ID_OF_OTHER_FUNCTION, span, message);
                checker.with_definition(finding, id)
            }
            Fault::Bypassed { defining, needing } => {
                return self.add_bypass(id, user, span, defining, needing);
            }
        };
        checker.report(finding);
    }

    /// Values that are missed by way of the same block or the same edge share one finding.
    fn add_bypass(
        &mut self,
        id: Id,
        user: InstructionIndex,
        span: Span,
        defining: BlockId,
        needing: BlockId,
    ) {
        const RELATED: usize = 20;
        // A lost edge may be the one that leads through the definition.
        if self.checker.has_lost_edges() && !self.reaches(defining) {
            return;
        }
        let mut place = self.bypass_of.get(&(defining, defining)).copied();
        let mut path = Vec::new();
        if place.is_none() {
            path = self.checker.path(self.graph, needing, defining);
            let cause = self.checker.edge_past(&path, defining).unwrap_or((defining, defining));
            place = Some(*self.bypass_of.entry(cause).or_insert(self.bypasses.len()));
            self.bypass_of.extend(place.map(|place| ((defining, defining), place)));
        }
        match place.and_then(|place| self.bypasses.get_mut(place)) {
            Some(finding) if finding.related.len() < RELATED => {
                let name = self.checker.name(id);
                finding.related.push((span, format!("{name} may be missing here in the same way")));
            }
            Some(_) => {}
            None => {
                let finding = self.describe_bypass(id, user, span, [defining, needing], &path);
                self.bypasses.push(finding);
            }
        }
    }

    fn describe_bypass(
        &self,
        id: Id,
        user: InstructionIndex,
        span: Span,
        blocks: [BlockId; 2],
        path: &[BlockId],
    ) -> Finding {
        let checker = &*self.checker;
        let (name, [defining, needing]) =
            (checker.name(id), blocks.map(|block| checker.label(block)));
        let is_phi = checker.module[user].op == Some(Op::Phi);
        let usage = if is_phi { "is the phi's input from" } else { "is used in" };
        let message = match path {
            [_] => format!(
                "{name} {usage} the first block, {needing}, which runs before its definition in {defining}"
            ),
            _ => format!(
                "{name} {usage} {needing}, which can be reached without passing its definition in {defining}{}",
                checker.show_path(path)
            ),
        };
        let mut finding = Finding::error(codes::USE_NOT_DOMINATED, span, message);
        if let Some(block) = checker.shared.homes[user].block().filter(|_| is_phi) {
            finding = finding.edge(needing, checker.label(block));
        }
        checker.shared.with_definition(finding, id)
    }
}
