//! What the passes have done, and the notes that tell the user what they have left undone.

use super::inline::Refusal;
use super::promote::Promotion;
use crate::diagnostic::{Finding, Findings};
use crate::ir::{InstructionId, Module};
use crate::limits;
use crate::text::Span;

pub(crate) mod codes {
    crate::code::codes! {
        CALLS_NOT_INLINED = "calls-not-inlined",
        INDICES_NOT_CLAMPED = "indices-not-clamped",
    }
}

#[derive(Default)]
pub(crate) struct Report {
    /// How many passes have run.
    pub(super) passes: usize,
    pub promotion: Promotion,
    pub(super) not_inlined: Vec<(InstructionId, Refusal)>,
    pub(super) not_clamped: Vec<InstructionId>,
}

pub(crate) fn tell(ir: &Module, report: &Report, findings: &mut Findings) {
    let span = |instruction: InstructionId| {
        let origin =
            ir.origins.assembly.as_ref().zip(ir.origins.instructions[instruction].index.expand());
        origin.map_or(Span::default(), |(assembly, index)| assembly.module[index].span)
    };
    if let [first, ref others @ ..] = report.promotion.too_costly[..] {
        let message = format!(
            "promote-vars leaves the costliest variables in memory, this one and {} more: with them {}",
            others.len(),
            limits::too_many_arguments()
        );
        findings.add(Finding::note(limits::VARIABLES_NOT_PROMOTED, span(first), message));
    }
    for &(call, refusal) in &report.not_inlined {
        let reason = match refusal {
            Refusal::Recursive => "it is recursive".into(),
            Refusal::TooLarge => format!(
                "the copies would pass the limit of {} instructions and operands",
                limits::INLINED
            ),
            Refusal::TooDeep => {
                format!("controls would nest deeper than the limit of {}", limits::NESTING)
            }
            Refusal::ReturnsHandle => {
                "it returns an image or a sampler from inside a control, and no phi may hold that"
                    .into()
            }
            Refusal::Mistyped => {
                "an argument or a returned value does not have its declared type".into()
            }
        };
        let message = format!("inline leaves the calls of this function: {reason}");
        findings.add(Finding::note(codes::CALLS_NOT_INLINED, span(call), message));
    }
    if let [first, ref others @ ..] = report.not_clamped[..] {
        let others = match others.len() {
            0 => String::new(),
            count => format!(", and in {count} more"),
        };
        let message = format!(
            "robustness leaves an index as it is in this instruction{others}: SPIR-V has no way to clamp it there"
        );
        findings.add(Finding::warning(codes::INDICES_NOT_CLAMPED, span(first), message));
    }
}
