//! Which controls become constructs, and which constructs stand round each block.

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, BlockRole, ControlId, ControlKind, Event, Kind, Merge, Module, Target};

/// Gives every control a merge block of its own, but for an `if` that had none and is still only a
/// conditional break, continue or fallthrough.
pub(super) fn choose_merges(ir: &mut Module, body: BlockId) {
    for control in controls(ir, body) {
        let is_bare = ir.controls[control].merge == Merge::None && only_guards(ir, control);
        ir.controls[control].merge = if is_bare { Merge::None } else { Merge::Own };
    }
}

/// The controls of a block and of all that is nested in it, the outer ones first.
pub(super) fn controls(ir: &Module, body: BlockId) -> Vec<ControlId> {
    let kinds = ir.nested_instructions(body).map(|instruction| ir.kind(instruction));
    kinds
        .filter_map(|kind| if let Kind::Control(control) = kind { Some(control) } else { None })
        .collect()
}

fn only_guards(ir: &Module, control: ControlId) -> bool {
    let leaves =
        |&arm: &BlockId| ir.only_target(arm).is_some_and(|it| it != Target::After(control));
    let is_own =
        |&edge| ir.block_of(ir.origin(edge)).is_some_and(|it| ir.blocks(control).contains(&it));
    ir.control_kind(control) == ControlKind::If
        && ir.blocks(control).iter().any(leaves)
        && ir.exits(control).iter().all(is_own)
}

/// The innermost constructs round a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Enclosing {
    /// Any construct, and its block that this one is or lies in.
    pub construct: Option<(ControlId, BlockId)>,
    /// A loop, a switch or a scope.
    pub breakable: Option<ControlId>,
    pub looped: Option<ControlId>,
}

pub(super) struct Constructs(FxHashMap<BlockId, Enclosing>);

impl Constructs {
    pub fn new(ir: &Module, body: BlockId) -> Self {
        let mut constructs = Self(FxHashMap::default());
        for event in ir.walk(body) {
            let Event::Enter(block) = event else { continue };
            let Some(control) = ir.control_of(Target::Block(block)) else { continue };
            let (mut enclosing, kind) = (constructs.around(ir, control), ir.control_kind(control));
            if ir.controls[control].merge != Merge::None && ir.role(block) != BlockRole::Initializer
            {
                enclosing.construct = Some((control, block));
                enclosing.breakable =
                    if kind == ControlKind::If { enclosing.breakable } else { Some(control) };
                enclosing.looped =
                    if kind == ControlKind::Loop { Some(control) } else { enclosing.looped };
            }
            constructs.0.insert(block, enclosing);
        }
        constructs
    }

    pub fn of(&self, block: Option<BlockId>) -> Enclosing {
        block.and_then(|block| self.0.get(&block)).copied().unwrap_or_default()
    }

    pub fn around(&self, ir: &Module, control: ControlId) -> Enclosing {
        self.of(ir.block_of(ir.control_instruction(control)))
    }
}
