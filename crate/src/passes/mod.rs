//! Steps from IR to IR, run between the reader and propagation.
//!
//! A pass edits through the builder and the use lists. It keeps each definition dominating its
//! uses and leaves visibility to propagation. It reports what it did in terms of the IR's
//! handles, and sets `is_restructured` on a function whose control flow it changes.

mod dead;
pub(crate) mod extract;
mod inline;
mod instances;
pub(crate) mod promote;
pub(crate) mod report;
mod robustness;
mod scopes;
mod unused;

pub(crate) use self::report::Report;
use crate::Pass;
use crate::ir::{Event, Module, Owner, TooManyArguments};

pub(crate) fn run(module: &mut Module, pass: Pass, report: &mut Report) {
    match pass {
        Pass::PromoteVars => promote::run(module, report.passes, &mut report.promotion),
        Pass::Inline => report.not_inlined = inline::run(module),
        Pass::RemoveDead => dead::run(module),
        Pass::Robustness => report.not_clamped = robustness::run(module),
    }
    if pass != Pass::PromoteVars && report.promotion.has_run {
        report.promotion.follow_edits(module);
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
        let is_nested = |block| matches!(self.owner(block), Owner::Control(_));
        let instructions = self.walk_all().filter_map(Event::instruction);
        let nested = instructions
            .filter(|&it| self.is_variable(it) && self.block_of(it).is_some_and(is_nested));
        nested
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|variable| self.store_initializer(variable));
        run(self, pass, &mut Report::default());
        self.propagate()
    }
}
