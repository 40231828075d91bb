//! `promote-vars`: a variable whose address does not escape becomes values.
//!
//! Its stores travel as arguments, results and parameters, as phis do. The work is in three steps:
//! [`survey`] finds a variable's loads and stores, [`plan`] finds what each load sees and what that
//! costs, and [`rewrite`] changes the IR. Running the pass again changes nothing.

mod plan;
mod promoted;
mod rewrite;
mod survey;
mod variables;

pub(crate) use promoted::Promoted;
pub(crate) use survey::{Obstacle, Reason, Survey};
pub(crate) use variables::{Held, Promotion, Transfer, Variable};

use crate::dataflow::Dataflow;
use crate::ir::Module;

/// `pass` is how many passes have run before.
pub(super) fn run(module: &mut Module, pass: usize, promotion: &mut Promotion) {
    // Taking the cheapest of those that were left would make a second run differ from the first.
    let was_too_costly = std::mem::take(&mut promotion.too_costly);
    let dataflow = Dataflow::new(module);
    let variables = Survey::new(module, &dataflow).all().flatten().collect();
    let (plans, too_costly) = plan::affordable(module, &dataflow.flow, variables, &was_too_costly);
    let variables = rewrite::rewrite(module, plans).into_iter();
    promotion.variables.extend(variables.map(|variable| Variable { pass, ..variable }));
    (promotion.has_run, promotion.too_costly) = (true, too_costly);
}
