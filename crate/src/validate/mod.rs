//! Sorts a module into functions and blocks, and applies the rules of control flow and ids.
//!
//! [`check`] takes any module, however damaged, in near-linear time. It reports each fault once:
//! a check that finds one notes what is then in doubt, and later checks pass over that.

mod availability;
mod branches;
mod capabilities;
mod checker;
pub(crate) mod codes;
mod home;
mod ids;
pub(crate) mod kinds;
mod phis;
mod piece;
mod placement;
mod reconvergence;
mod structure;
mod terminators;
#[cfg(test)]
pub(crate) mod tests;

use crate::cfg::{Function, Program};
use crate::diagnostic::Findings;
use crate::spirv::Module;
use capabilities::Capabilities;
use checker::{Checker, Doubts, FunctionChecker};
pub(crate) use piece::complete;

/// Sorts `module` into functions and blocks, and reports what breaks a rule of control flow or ids.
pub(crate) fn check(module: &Module, findings: &mut Findings) -> Program {
    let check =
        |may_be_structured, findings: &mut _| check_all(module, may_be_structured, findings);
    if module.is_piece { piece::judge(module, findings, &check) } else { check(true, findings) }
}

fn check_all(module: &Module, may_be_structured: bool, findings: &mut Findings) -> Program {
    let placement::Placement { globals, mut functions, homes, is_unfinished } =
        placement::sort(module, findings);
    let mut checker = Checker::new(module, Capabilities::of(module, &globals), homes, findings);
    checker.capabilities.structured &= may_be_structured;
    ids::check(&mut checker, is_unfinished);
    for function in &mut functions {
        let doubts = branches::resolve(&mut checker, function);
        function.sound &= check_function(&mut checker, function, doubts);
    }
    reconvergence::check(&mut checker, &globals, &functions);
    Program {
        structured: checker.capabilities.structured,
        globals,
        functions,
        faulty: checker.faulty,
    }
}

/// Tells whether the branches and merge instructions keep all their rules.
#[inline(never)]
fn check_function(checker: &mut Checker, function: &Function, doubts: Doubts) -> bool {
    let mut checker = FunctionChecker::new(checker, function, doubts);
    if checker.shared.capabilities.structured {
        structure::check(&mut checker);
    }
    terminators::check(&mut checker);
    phis::check(&mut checker);
    availability::check(&mut checker);
    checker.doubts.is_empty()
}
