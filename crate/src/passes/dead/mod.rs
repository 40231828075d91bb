//! `remove-dead`: folds the branches that constants decide, and removes what affects no output.
//!
//! [`fold`] takes out the code that cannot run, and [`sweep`] the code whose results nothing sees.
//! Each can make work for the other. The interface stays, so the module takes the same inputs.

mod fold;
pub(super) mod sweep;

use super::unused;
use crate::ir::{AddressSpace, BlockId, Decorations, Module, ValueId};
use crate::spirv::Decoration;

/// Each round is linear. Only a constant that goes round a loop needs more than two.
const MOST_ROUNDS: usize = 8;

pub(super) fn run(ir: &mut Module) {
    let mut needed = unused::needed_whoever_calls(ir);
    if needed.is_empty() {
        // A library that exports nothing, or a piece of a module, has no output but its functions.
        needed.extend(ir.functions());
    }
    let globals = ir.instructions(BlockId::ROOT).flat_map(|it| ir.results(it)).copied();
    let is_whole = unused::is_whole(ir);
    let mut roots: Vec<_> = globals.filter(|&it| !is_whole || is_interface(ir, it)).collect();
    roots.extend(needed.iter().map(|function| ir.function_value(function)));
    for _ in 0..MOST_ROUNDS {
        let has_folded = fold::run(ir);
        let has_pruned = unused::remove(ir, roots.iter().copied());
        if !(sweep::all_but_effects(ir, &needed) || has_folded || has_pruned) {
            break;
        }
    }
}

pub(super) fn fold(ir: &mut Module) {
    for _ in (0..MOST_ROUNDS).take_while(|_| fold::run(ir)) {}
}

/// Whether a pipeline or another module may know of a value of the root block.
fn is_interface(ir: &Module, value: ValueId) -> bool {
    use AddressSpace::*;
    unused::is_linked(ir, value)
        || ir.decorations(value).has(Decoration::SpecId)
        || !matches!(ir.address_space(ir.type_of(value)), None | Some(Private | Workgroup))
}
