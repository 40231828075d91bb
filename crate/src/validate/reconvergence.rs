//! The rules that the MaximallyReconvergesKHR execution mode adds to an entry point and all that it
//! calls: paths meet only where the structure says so, and a conditional branch has two targets.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use spirv_names::ExecutionMode;

use super::checker::{Checker, Doubts, FunctionChecker};
use super::{codes, terminators};
use crate::cfg::Function;
use crate::diagnostic::Finding;
use crate::spirv::{Id, InstructionIndex, Op};

const MODE: &str = "the execution mode MaximallyReconvergesKHR";

#[inline(never)]
pub(super) fn check(checker: &mut Checker, globals: &[InstructionIndex], functions: &[Function]) {
    let module = checker.module;
    let asks = |&&index: &&InstructionIndex| {
        module[index].op == Some(Op::ExecutionMode)
            && module.arguments(index)[1].word() == ExecutionMode::MaximallyReconvergesKHR as u32
    };
    let mut work: Vec<Id> =
        globals.iter().filter(asks).filter_map(|&index| module.id_argument(index, 0)).collect();
    if work.is_empty() {
        return;
    }
    let mut unchecked: FxHashMap<Id, &Function> = functions
        .iter()
        .filter_map(|function| Some((module[function.definition].result?, function)))
        .collect();
    while let Some(id) = work.pop() {
        let Some(function) = unchecked.remove(&id) else { continue };
        let instructions = function.blocks.values().flat_map(|block| block.instructions());
        let calls = instructions.filter(|&index| module[index].op == Some(Op::FunctionCall));
        work.extend(calls.filter_map(|call| module.id_argument(call, 0)));
        if function.sound {
            check_function(&mut FunctionChecker::new(checker, function, Doubts::default()));
        }
    }
}

fn check_function(checker: &mut FunctionChecker) {
    let function = checker.function;
    let mut may_join = EntitySet::new();
    for (block, contents) in &function.blocks {
        terminators::check_distinct_targets(checker, block, MODE);
        if let Some(merge) = contents.merge {
            may_join.insert(merge.block);
            may_join.extend(merge.continue_target.into_iter().flat_map(|target| [block, target]));
        }
        if checker.terminator_op(block) == Some(Op::Switch) {
            may_join.extend(function.successors.targets(block).iter().copied());
        }
    }
    for block in function.blocks.keys().filter(|&block| !may_join.contains(block)) {
        if let &[first, second, ..] = checker.predecessors(block) {
            let [name, one, other] = [block, first, second].map(|block| checker.label(block));
            let message = format!(
                "{one} and {other} both branch to {name}, but under {MODE} paths may meet only in a merge block, a continue target, a loop header or a case"
            );
            let finding =
                Finding::error(codes::UNDECLARED_JOIN, checker.label_span(block), message)
                    .related(checker.edge_span(first, block), "one branch is here")
                    .related(checker.edge_span(second, block), "another is here");
            checker.report(finding.edge(other, name));
        }
    }
}
