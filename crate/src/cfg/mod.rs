//! Functions as control-flow graphs, and the rules of control flow and ids.
//!
//! [`check`] takes any module, however damaged, in near-linear time. It reports each fault once:
//! a check that finds one notes what is then in doubt, and later checks pass over that.

mod branches;
mod capabilities;
mod cases;
mod checker;
pub(crate) mod codes;
mod constructs;
mod dead;
mod digraph;
mod dominance;
mod dominators;
mod exits;
mod headers;
mod ids;
pub(crate) mod kinds;
mod layout;
mod loops;
mod phis;
mod program;
mod reconvergence;
mod structure;
mod terminators;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use checker::{name, opcode_name};
pub(crate) use constructs::{Constructs, Shape};
pub(crate) use digraph::{BlockId, Digraph};
pub(crate) use dominators::Dominators;
pub(crate) use program::{Block, Function, Merge, Program};

use crate::diagnostic::Findings;
use crate::spirv::Module;
use capabilities::Capabilities;
use checker::{Checker, Doubts, FunctionChecker};

/// Sorts `module` into functions and blocks, and reports what breaks a rule of control flow or ids.
pub(crate) fn check(module: &Module, findings: &mut Findings) -> Program {
    let layout::Layout { globals, mut functions, homes, is_unfinished } =
        layout::sort(module, findings);
    let mut checker = Checker::new(module, Capabilities::of(module, &globals), homes, findings);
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
fn check_function(checker: &mut Checker, function: &Function, doubts: Doubts) -> bool {
    let mut checker = FunctionChecker::new(checker, function, doubts);
    if checker.shared.capabilities.structured {
        structure::check(&mut checker);
    }
    terminators::check(&mut checker);
    phis::check(&mut checker);
    dominance::check(&mut checker);
    checker.doubts.is_empty()
}
