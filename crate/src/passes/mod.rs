//! Steps from IR to IR, run between the reader and propagation.
//!
//! A pass edits through the builder and the use lists. It keeps each definition dominating its
//! uses and leaves visibility to propagation. It knows nothing of SPIR-V, and reports what it did
//! in terms of the IR's handles.

pub(crate) mod promote;

use crate::Pass;
use crate::ir::{Module, TooManyArguments};

/// What the passes have done.
#[derive(Default)]
pub(crate) struct Report {
    pub promotion: promote::Promotion,
}

pub(crate) fn run(module: &mut Module, passes: &[Pass]) -> Result<Report, TooManyArguments> {
    let mut report = Report::default();
    for (position, pass) in passes.iter().enumerate() {
        match pass {
            Pass::PromoteVars => promote::run(module, position, &mut report.promotion),
        }
    }
    Ok(report)
}
