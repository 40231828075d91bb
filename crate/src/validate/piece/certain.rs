//! Tells the faults of a piece that no unseen part could mend from those that come of a guess.
//!
//! A rule of one instruction holds as it is. A rule of the graph holds if its proof needs only
//! paths that are shown in full. An unseen branch may add a path, but it cannot take one away.

use cranelift_entity::{EntityRef, EntitySet};

use crate::cfg::{BlockId, Function, Program};
use crate::diagnostic::Finding;
use crate::spirv::{Id, InstructionIndex, Module, Op};
use crate::text::Span;
use crate::validate::codes::*;

/// The position of the function that a finding is in, and the finding if it is certain.
pub(super) fn keep(
    module: &Module,
    program: &Program,
    finding: &Finding,
) -> (Option<usize>, Option<Finding>) {
    let Some(index) = instruction(module, finding.span) else { return (None, None) };
    let after = program.functions.partition_point(|function| function.definition <= index);
    let position = after.checked_sub(1).filter(|&at| index <= program.functions[at].last);
    let is_certain = position.is_none_or(|position| {
        let shown = Shown { module, function: &program.functions[position] };
        shown.is_whole(shown.function.definition, shown.function.last)
            || shown.proves(finding, index) == Some(true)
    });
    // What a post quotes from elsewhere need not come in the module's order.
    let is_out_of_order = finding.code == USE_BEFORE_DEFINITION
        && (finding.related.first().and_then(|related| instruction(module, related.0)))
            .is_some_and(|definition| module.has_gap_in(index.index() + 1..definition.index() + 1));
    let kept = (is_certain && !is_out_of_order).then(|| {
        let mut kept = finding.clone();
        kept.related.retain(|(span, _)| !span.is_empty());
        kept
    });
    (position, kept)
}

/// The shown instruction that a span is in.
fn instruction(module: &Module, span: Span) -> Option<InstructionIndex> {
    module.instruction_at(span.end).filter(|_| !span.is_empty())
}

#[derive(Clone, Copy, PartialEq)]
enum Edges {
    Branches,
    /// As the rules of constructs have it, a header also leads to what it declares.
    Structural,
}

struct Shown<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Shown<'_> {
    /// None or false if the finding, which is at `index`, may come of a guess.
    fn proves(&self, finding: &Finding, index: InstructionIndex) -> Option<bool> {
        let (module, blocks) = (self.module, &self.function.blocks);
        let here = self.block_at(index);
        let operand =
            module.arguments(index).iter().position(|operand| operand.span == finding.span);
        let named = operand.and_then(|position| self.block(module.id_argument(index, position)?));
        let related = finding.related.first().and_then(|related| instruction(module, related.0));
        let there = related.and_then(|related| self.block_at(related));
        Some(match finding.code {
            DUPLICATE_ID
            | WRONG_KIND
            | USE_BEFORE_DEFINITION
            | OUTSIDE_BLOCK
            | MISSING_TERMINATOR
            | MISSING_FUNCTION_END
            | EQUAL_TARGETS
            | BRANCH_WEIGHTS
            | CONDITION_TYPE
            | SELECTOR_TYPE
            | PHI_TYPE
            | MISPLACED_PHI
            | MISPLACED_MERGE
            | SHARED_MERGE
            | MERGE_IS_CONTINUE_TARGET
            | LOOP_CONTROL
            | BRANCH_TO_OTHER_FUNCTION
            | ID_OF_OTHER_FUNCTION
            | BRANCH_TO_ENTRY => finding.related.iter().all(|(span, _)| !span.is_empty()),
            MERGE_IS_HEADER => self.is_whole(blocks[here?].label, index),
            // Only an earlier instruction could make one of the targets a break or a continue.
            MISSING_MERGE if module[index].op == Some(Op::Switch) => {
                self.is_whole(InstructionIndex::new(index.index() - 1), index)
            }
            MISSING_MERGE | RETURN_TYPE => self.is_whole(self.function.definition, index),
            PHI_PARENTS => {
                let parent = if operand.is_some() { named? } else { there? };
                let next = index.index() + 1;
                self.is_solid(parent)
                    && self.is_whole(blocks[here?].label, index)
                    && !module.has_gap_in(next..next + 1)
            }
            BAD_SELECTION_EXIT | BAD_LOOP_EXIT | BAD_CONTINUE_EXIT => {
                // Unless a shown header gives the target its part, an unseen loop may.
                let (from, to) = (here?, named?);
                let declares = |&header: &BlockId| {
                    blocks[header]
                        .merge
                        .is_some_and(|merge| merge.block == to || merge.continue_target == Some(to))
                };
                let declarer = blocks.keys().find(declares)?;
                self.is_solid(from)
                    && self.leads(there?, from, None)
                    && self.leads(declarer, from, None)
            }
            BACK_EDGE_TO_NON_LOOP => {
                named? <= here?
                    && self.is_solid(named?)
                    && self.is_solid(here?)
                    && self.leads(named?, here?, None)
            }
            MISPLACED_BACK_EDGE => {
                let target = blocks[named?].merge?.continue_target;
                self.is_solid(here?) && here != target && self.leads(named?, here?, target)
            }
            MISSING_BACK_EDGE => {
                let target = blocks[here?].merge?.continue_target?;
                let reached = self.reached([target].into_iter(), None, Edges::Structural);
                reached.iter().all(|block| self.is_solid(block))
            }
            HEADER_NOT_DOMINATING => {
                // The rule does not hold for a header that nothing leads to.
                let header = here?;
                let is_entered = self.function.successors.edges().any(|(from, to)| {
                    to == header
                        && blocks[from].terminator.is_some_and(|end| !module[end].is_made_up())
                });
                is_entered
                    && self.is_solid(header)
                    && self.is_bypassed(header, named?, Edges::Structural)
            }
            USE_NOT_DOMINATED if module[index].op == Some(Op::Phi) => {
                let parent = self.block(module.id_argument(index, operand? + 1)?)?;
                self.is_solid(parent) && self.is_bypassed(there?, parent, Edges::Branches)
            }
            USE_NOT_DOMINATED => {
                self.is_whole(blocks[here?].label, index)
                    && self.is_bypassed(there?, here?, Edges::Branches)
            }
            _ => false,
        })
    }

    fn block_at(&self, index: InstructionIndex) -> Option<BlockId> {
        let blocks = self.function.blocks.values().as_slice();
        Some(BlockId::new(blocks.partition_point(|block| block.label <= index).checked_sub(1)?))
    }

    fn block(&self, label: Id) -> Option<BlockId> {
        let definition = self.module.definition(label)?;
        self.block_at(definition).filter(|&block| self.function.blocks[block].label == definition)
    }

    /// Whether two instructions are shown, with all between them. Nothing is made up but at a gap.
    fn is_whole(&self, first: InstructionIndex, last: InstructionIndex) -> bool {
        !self.module[first].is_made_up()
            && !self.module[last].is_made_up()
            && !self.module.has_gap_in(first.index() + 1..last.index() + 1)
    }

    fn is_solid(&self, block: BlockId) -> bool {
        let block = &self.function.blocks[block];
        block.terminator.is_some_and(|terminator| self.is_whole(block.label, terminator))
    }

    /// The blocks that shown paths lead to from the ends of `starts`, and those themselves.
    fn reached(
        &self,
        starts: impl Iterator<Item = BlockId>,
        avoided: Option<BlockId>,
        edges: Edges,
    ) -> EntitySet<BlockId> {
        let mut work: Vec<_> = starts.collect();
        let mut reached = EntitySet::new();
        reached.extend(work.iter().copied());
        while let Some(from) = work.pop() {
            let block = &self.function.blocks[from];
            if block.terminator.is_none_or(|terminator| self.module[terminator].is_made_up()) {
                continue;
            }
            let declared = block
                .merge
                .filter(|_| edges == Edges::Structural)
                .into_iter()
                .flat_map(|merge| [Some(merge.block), merge.continue_target]);
            let targets = self.function.successors.targets(from).iter().copied();
            for to in targets.chain(declared.flatten()).filter(|&to| Some(to) != avoided) {
                if reached.insert(to) && self.is_solid(to) {
                    work.push(to);
                }
            }
        }
        reached
    }

    fn leads(&self, from: BlockId, to: BlockId, avoided: Option<BlockId>) -> bool {
        self.reached([from].into_iter(), avoided, Edges::Structural).contains(to)
    }

    /// Whether `block` certainly does not dominate `goal`. It dominates no block written before it.
    fn is_bypassed(&self, block: BlockId, goal: BlockId, edges: Edges) -> bool {
        let is_shown = |earlier: &BlockId| {
            let end = self.function.blocks[*earlier].terminator;
            end.is_some_and(|end| !self.module[end].is_made_up())
        };
        let earlier = self.function.blocks.keys().take(block.index()).filter(is_shown);
        self.reached(earlier, Some(block), edges).contains(goal)
    }
}
