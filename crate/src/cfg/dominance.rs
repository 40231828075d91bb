//! The rules that follow from dominance by branches alone: a block comes after its dominators, and
//! a value is used only where its definition has been passed.
//!
//! Edges that are at fault are left out, since what they let through is the same fault again.

use rustc_hash::FxHashSet;

use super::checker::FunctionChecker;
use super::kinds::{self, Kind};
use super::layout::Home;
use super::{BlockId, Digraph, Dominators, codes, ids};
use crate::diagnostic::Finding;
use crate::spirv::{Id, Index, Op};

pub(super) fn check(checker: &mut FunctionChecker) {
    let function = checker.function;
    let trusted = (!checker.doubts.edges.is_empty()).then(|| trusted_edges(checker));
    let graph = trusted.as_ref().unwrap_or(&function.successors);
    let dominators = (graph.len() > 1).then(|| Dominators::new(graph, BlockId::ENTRY));
    // A lost edge makes blocks look like dominators that are none.
    if let Some(dominators) = &dominators
        && function.sound
        && checker.doubts.sources.is_empty()
    {
        check_block_order(checker, dominators);
    }
    let mut uses = Uses { checker, graph, dominators };
    for (block, contents) in &function.blocks {
        for index in contents.instructions().chain(contents.terminator) {
            uses.check_instruction(index, block);
        }
    }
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

    fn check_instruction(&mut self, user: Index, block: BlockId) {
        let module = self.checker.module;
        let Some(op) = module[user].op else { return };
        for (position, operand) in module.arguments(user).iter().enumerate() {
            let Some(id) = operand.id() else { continue };
            let Some(definition) = module.definition(id) else { continue };
            let checker = &*self.checker.checker;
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

    fn judge_use(&self, user: Index, block: BlockId, definition: Index) -> Option<Fault> {
        match self.checker.checker.homes[definition] {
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
        phi: Index,
        block: BlockId,
        position: usize,
        definition: Index,
    ) -> Option<Fault> {
        let checker = &*self.checker.checker;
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
    fn is_foreign(&self, definition: Index, needing: BlockId) -> bool {
        let home = self.checker.checker.homes[definition];
        home.function() != Some(self.checker.function.definition)
            && (home.block().is_none() || self.reaches(needing))
    }

    fn judge_path(&self, defining: BlockId, needing: BlockId) -> Option<Fault> {
        if self.dominates(defining, needing) {
            return None;
        }
        Some(Fault::Bypassed { defining, needing })
    }

    fn report(&mut self, fault: Fault, id: Id, user: Index, position: usize) {
        let span = self.checker.checker.mark(user, position);
        // A lost edge may be the one that leads through the definition.
        let has_lost_edges =
            !self.checker.function.sound || !self.checker.doubts.sources.is_empty();
        if matches!(fault, Fault::Bypassed { defining, .. } if has_lost_edges && !self.reaches(defining))
            || !self.checker.checker.first_misuse(id, user)
        {
            return;
        }
        let name = self.checker.checker.name(id);
        let finding = match fault {
            Fault::Early => ids::use_before_definition(self.checker.checker, id, user, span),
            Fault::Foreign => {
                let message = format!("{name} belongs to another function");
                self.checker
                    .checker
                    .with_definition(Finding::error(codes::ID_OF_OTHER_FUNCTION, span, message), id)
            }
            Fault::Bypassed { defining, needing } => {
                let path = self.checker.path(self.graph, needing, defining);
                let checker = &*self.checker;
                let [defining, needing] = [defining, needing].map(|block| checker.label(block));
                let path = checker.show_path(&path);
                let phi_block = checker.checker.homes[user]
                    .block()
                    .filter(|_| checker.module[user].op == Some(Op::Phi));
                let usage =
                    if phi_block.is_some() { "is the phi's input from" } else { "is used in" };
                let message = format!(
                    "{name} {usage} {needing}, which can be reached without passing its definition in {defining}{path}"
                );
                let mut finding = Finding::error(codes::USE_NOT_DOMINATED, span, message);
                if let Some(block) = phi_block {
                    finding = finding.edge(needing, checker.label(block));
                }
                checker.checker.with_definition(finding, id)
            }
        };
        self.checker.report(finding);
    }
}
