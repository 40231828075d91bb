//! The operands of terminators, other than where they lead: conditions, weights, selectors and
//! returned values. A fault here leaves the graph as it is.

use super::checker::FunctionChecker;
use super::codes;
use crate::cfg::BlockId;
use crate::diagnostic::{Code, Finding};
use crate::spirv::{InstructionIndex, Op, Version};

#[inline(never)]
pub(super) fn check(checker: &mut FunctionChecker) {
    let module = checker.module;
    for (block, contents) in &checker.function.blocks {
        let Some(index) = contents.terminator else { continue };
        match module[index].op {
            Some(Op::BranchConditional) => {
                let rule = "the condition of a branch must be a Boolean";
                check_type(checker, index, Op::TypeBool, codes::CONDITION_TYPE, rule);
                check_weights(checker, index);
                if module.version >= Some(Version { major: 1, minor: 6 }) {
                    check_distinct_targets(checker, block, "SPIR-V 1.6");
                }
            }
            Some(Op::Switch) => {
                let rule = "the selector of a switch must be an integer";
                check_type(checker, index, Op::TypeInt, codes::SELECTOR_TYPE, rule);
            }
            Some(Op::Return | Op::ReturnValue) => check_return(checker, index),
            _ => {}
        }
    }
}

fn check_type(
    checker: &mut FunctionChecker,
    index: InstructionIndex,
    wanted: Op,
    code: Code,
    rule: &str,
) {
    let checker = &mut *checker.shared;
    let Some(id) = checker.module.id_argument(index, 0) else { return };
    if let Some(ty) = checker.value_type(id).filter(|&ty| checker.type_op(ty) != Some(wanted)) {
        let message = format!("{} has the type {}, but {rule}", checker.name(id), checker.name(ty));
        let finding = Finding::error(code, checker.mark(index, 0), message);
        checker.report(checker.with_definition(finding, id));
    }
}

fn check_weights(checker: &mut FunctionChecker, branch: InstructionIndex) {
    if let [first, rest @ ..] = &checker.module.arguments(branch)[3..]
        && rest.len() != 1
    {
        let message = format!("a branch takes two weights or none, not {}", rest.len() + 1);
        let span = first.span.to(checker.module[branch].span);
        checker.report(Finding::error(codes::BRANCH_WEIGHTS, span, message));
    }
}

/// Refuses a conditional branch whose two targets are one block, as `ruler` does.
pub(super) fn check_distinct_targets(checker: &mut FunctionChecker, block: BlockId, ruler: &str) {
    if let Some(branch) = checker.function.blocks[block].terminator
        && checker.terminator_op(block) == Some(Op::BranchConditional)
        && let &[first, second] = checker.function.successors.targets(block)
        && first == second
        && !checker.shared.faulty.contains(&(branch, 2))
    {
        let (from, to) = (checker.label(block), checker.label(first));
        let message =
            format!("both sides of the branch in {from} go to {to}, which {ruler} forbids");
        let span = checker.mark(branch, 2);
        checker.report(Finding::error(codes::EQUAL_TARGETS, span, message).edge(from, to));
    }
}

fn check_return(checker: &mut FunctionChecker, index: InstructionIndex) {
    let (module, definition) = (checker.module, checker.function.definition);
    let checker = &mut *checker.shared;
    let (Some(function), Some(wanted)) =
        (module[definition].result, module[definition].result_type)
    else {
        return;
    };
    let Some(is_void) = checker.type_op(wanted).map(|op| op == Op::TypeVoid) else { return };
    let function = checker.name(function);
    let (span, message) = match module.id_argument(index, 0) {
        None if is_void => return,
        None => {
            let wanted = checker.name(wanted);
            (
                module[index].span,
                format!("{function} returns {wanted}, but OpReturn gives no value"),
            )
        }
        Some(_) if is_void => {
            let message = format!("{function} returns nothing, so it must end in OpReturn");
            (checker.mark(index, 0), message)
        }
        Some(id) => {
            let Some(found) = checker.value_type(id).filter(|&ty| ty != wanted) else { return };
            let [id, found, wanted] = [id, found, wanted].map(|id| checker.name(id));
            let message = format!("{id} has the type {found}, but {function} returns {wanted}");
            (checker.mark(index, 0), message)
        }
    };
    let declared = module.operands(definition)[0].span;
    let finding = Finding::error(codes::RETURN_TYPE, span, message);
    checker.report(finding.related(declared, "the return type is declared here"));
}
