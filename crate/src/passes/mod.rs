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
    /// How many have run.
    passes: usize,
    pub promotion: promote::Promotion,
}

pub(crate) fn run(module: &mut Module, pass: Pass, report: &mut Report) {
    match pass {
        Pass::PromoteVars => promote::run(module, report.passes, &mut report.promotion),
    }
    report.passes += 1;
}

impl Module {
    /// Runs a pass, and [propagates](Self::propagate) the values anew.
    ///
    /// # Errors
    ///
    /// If propagation takes too many arguments.
    pub fn run_pass(&mut self, pass: Pass) -> Result<(), TooManyArguments> {
        self.withdraw();
        run(self, pass, &mut Report::default());
        self.propagate()
    }
}
