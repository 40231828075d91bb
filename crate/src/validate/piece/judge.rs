//! Validates a piece, and keeps only the faults that are certain.

use rustc_hash::FxHashSet;

use super::certain;
use crate::cfg::Program;
use crate::diagnostic::{Finding, Findings};
use crate::spirv::Module;
use crate::validate::{codes, ids};

/// `check` validates the module, with or without the rules of structured control flow.
#[inline(never)]
pub(in crate::validate) fn judge(
    module: &Module,
    findings: &mut Findings,
    check: &dyn Fn(bool, &mut Findings) -> Program,
) -> Program {
    findings.add(ids::missing_from_piece(module));
    let mut program = keep_certain(module, findings, check);
    // An id whose declaration is not shown is no fault.
    let faults = findings.iter().filter(|finding| finding.code != codes::MISSING_DECLARATIONS);
    let spans: FxHashSet<_> =
        faults.map(|finding| finding.span).filter(|span| !span.is_empty()).collect();
    program.faulty.retain(|&(index, position)| {
        spans.contains(&module.arguments(index)[position as usize].span)
    });
    program
}

fn keep_certain(
    module: &Module,
    findings: &mut Findings,
    check: &dyn Fn(bool, &mut Findings) -> Program,
) -> Program {
    let mut found = Findings::default();
    let program = check(true, &mut found);
    let mut is_faulty = vec![false; program.functions.len()];
    for finding in found.iter() {
        let (function, finding) = certain::keep(module, &program, finding);
        if let Some(finding) = finding {
            function.into_iter().for_each(|function| is_faulty[function] = true);
            findings.add(finding);
        }
    }
    let is_misjudged = |at: &usize| !program.functions[*at].sound && !is_faulty[*at];
    if !program.structured || !(0..is_faulty.len()).any(|at| is_misjudged(&at)) {
        return program;
    }

    // The paths that were made up do not fit the constructs, but any graph has a tree.
    let mut unstructured = check(false, &mut Findings::default());
    let mut mended = (0..is_faulty.len()).filter(is_misjudged);
    let Some(first) = mended.find(|&at| unstructured.functions[at].sound) else { return program };
    let message = "too little is shown of the constructs round these blocks, so the IR and the \
                   graph follow the branches alone, and not the merge instructions";
    let span = module[program.functions[first].definition].span;
    findings.add(Finding::note(codes::CONSTRUCTS_NOT_SHOWN, span, message.into()));
    for (at, function) in unstructured.functions.iter_mut().enumerate() {
        function.sound &= program.functions[at].sound || !is_faulty[at];
    }
    unstructured
}
