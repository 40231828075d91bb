//! Writes assembled instructions as words.

use spirv_names::Op;

use crate::diagnostic::{Finding, Findings};
use crate::limits;
use crate::spirv::binary::MAGIC;
use crate::spirv::{InstructionIndex, Module, Version, codes};
use crate::text::Span;

pub(super) fn instruction(
    module: &Module,
    index: InstructionIndex,
    out: &mut Vec<u32>,
    findings: &mut Findings,
) {
    check_redefinition(module, index, findings);
    out.push((module.word_count(index) as u32) << 16 | u32::from(module[index].opcode));
    for operand in module.operands(index) {
        match operand.id() {
            Some(id) => out.push(module.ids[id].number),
            None => out.extend(module.encoding(operand)),
        }
    }
}

/// The encoding of literals depends on types, values and sets, so each can be defined only once.
fn check_redefinition(module: &Module, index: InstructionIndex, findings: &mut Findings) {
    let role = |index: InstructionIndex| {
        let op = module[index].op?;
        Some((op.is_type(), module[index].result_type.is_some(), op == Op::ExtInstImport))
            .filter(|&role| role != (false, false, false))
    };
    if let Some(result) = module[index].result
        && let Some(first) = module.definition(result).filter(|&first| first != index)
        && role(index).is_some_and(|second| role(first) == Some(second))
    {
        let message = format!("{} is defined a second time", module.name(result));
        let finding = Finding::error(codes::CANNOT_ENCODE, module.result_span(index), message);
        findings.add(finding.related(module.result_span(first), "it is first defined here"));
    }
}

pub(super) fn fill_header(
    words: &mut [u32],
    module: &Module,
    version: Option<Version>,
    findings: &mut Findings,
) {
    let Version { major, minor } = version.or(module.version).unwrap_or(Version::LATEST);
    let highest = module.ids.iter().max_by_key(|(_, entry)| entry.number);
    let bound = highest.map_or(0, |(_, entry)| entry.number).saturating_add(1);
    // Too many ids have been reported already; this is for one that keeps too high a number.
    if bound > limits::ID_BOUND && findings.error_count() == 0 {
        let mention =
            module.operands.iter().find(|operand| operand.id() == highest.map(|(id, _)| id));
        let message = format!("this id takes the bound past its limit of {}", limits::ID_BOUND);
        let span = mention.map_or(Span::default(), |operand| operand.span);
        findings.add(Finding::error(limits::BOUND_TOO_LARGE, span, message));
    }
    // Generator 0 is for tools that have not registered a number.
    words[..4].copy_from_slice(&[MAGIC, u32::from_be_bytes([0, major, minor, 0]), 0, bound]);
}
