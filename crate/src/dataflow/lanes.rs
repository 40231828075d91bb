//! What differs between lanes to begin with: a stage's inputs, and some operations.

use super::{Place, Root};
use crate::Lanes;
use crate::ir::{Convergence, Decorated, Decorations, Effect, InstructionId, Module, Type};
use crate::spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

const WORKGROUP_SCOPE: u32 = 2;
const SUBGROUP_SCOPE: u32 = 3;
const INVOCATION_SCOPE: u32 = 4;
/// The group operation that gives every lane the total.
const REDUCE: u32 = 0;
/// The one that gives every lane the total of its cluster.
const CLUSTERED_REDUCE: u32 = 3;
/// The `Dim` of the images that are read at the fragment's own position.
const FRAMEBUFFER_DIMS: [u32; 2] = [6, 4173];

/// How an operation's result differs between lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spread {
    /// As its operands do.
    AsOperands,
    /// Within this group and no smaller, or not at all, whatever its operands are.
    Always(Option<Lanes>),
    /// Between subgroups if its operands differ at all, and else not.
    BetweenSubgroups,
}

pub(super) fn of_operation(ir: &Module, instruction: InstructionId) -> Spread {
    use Op::*;
    let (op, differs) = (ir.op(instruction), Spread::Always(Some(Lanes::Quad)));
    let word = |position| ir.word(ir.spirv_operand(instruction, position)?);
    if ir.convergence(instruction) != Some(Convergence::Group) {
        return match (op, ir.effect(instruction)) {
            (Some(ImageRead), _) if reads_own_pixel(ir, instruction) => differs,
            (Some(IsHelperInvocationEXT | ReadClockKHR | CooperativeMatrixLoadKHR), _) => differs,
            (Some(ImageWrite | Store | CopyMemory | ControlBarrier), _) => Spread::AsOperands,
            (_, Effect::Other) => differs,
            _ => Spread::AsOperands,
        };
    }
    let is_workgroup = word(0) == Some(WORKGROUP_SCOPE);
    // A sum or a ballot also tells how many lanes there are.
    let (chooses, counts) = match is_workgroup {
        true => (Spread::Always(None), Spread::Always(None)),
        false => (Spread::BetweenSubgroups, Spread::Always(Some(Lanes::Workgroup))),
    };
    let operation = ir.spirv_operand(instruction, 1).filter(|&it| ir.integer(it).is_none());
    let operation = operation.and_then(|operation| ir.word(operation));
    match op {
        Some(GroupNonUniformAll | GroupNonUniformAny | GroupNonUniformAllEqual) => chooses,
        Some(GroupNonUniformBroadcast | GroupNonUniformBroadcastFirst) => chooses,
        Some(GroupAll | GroupAny | GroupBroadcast) => chooses,
        Some(GroupNonUniformShuffle) if word(2).is_some() => chooses,
        Some(GroupNonUniformBallot) => counts,
        // These have no scope.
        Some(SubgroupAllKHR | SubgroupAnyKHR | SubgroupAllEqualKHR) => Spread::BetweenSubgroups,
        Some(SubgroupFirstInvocationKHR | SubgroupReadInvocationKHR) => Spread::BetweenSubgroups,
        Some(SubgroupBallotKHR) => Spread::Always(Some(Lanes::Workgroup)),
        Some(
            GroupNonUniformQuadBroadcast | GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR,
        ) => Spread::Always(Some(Lanes::Subgroup)),
        Some(
            GroupNonUniformShuffle
            | GroupNonUniformShuffleXor
            | GroupNonUniformQuadSwap
            | GroupNonUniformBallotBitExtract
            | GroupNonUniformBallotFindLSB
            | GroupNonUniformBallotFindMSB,
        ) => Spread::AsOperands,
        _ if operation == Some(CLUSTERED_REDUCE) && word(3).is_some_and(|size| size >= 4) => {
            Spread::Always(Some(Lanes::Subgroup))
        }
        _ if operation != Some(REDUCE) => differs,
        Some(GroupNonUniformBallotBitCount) => Spread::AsOperands,
        Some(GroupNonUniformSMin | GroupNonUniformUMin | GroupNonUniformFMin) => chooses,
        Some(GroupNonUniformSMax | GroupNonUniformUMax | GroupNonUniformFMax) => chooses,
        Some(GroupNonUniformBitwiseAnd | GroupNonUniformBitwiseOr) => chooses,
        Some(GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr) => chooses,
        _ => counts,
    }
}

fn reads_own_pixel(ir: &Module, read: InstructionId) -> bool {
    let dim = || ir.word(*ir.declaration(ir.type_of(ir.spirv_operand(read, 0)?))?.operands.get(1)?);
    dim().is_some_and(|dim| FRAMEBUFFER_DIMS.contains(&dim))
}

/// The lanes that have to reach an instruction together, if that is a rule.
pub(super) fn needed_by(ir: &Module, instruction: InstructionId) -> Option<Lanes> {
    match ir.convergence(instruction)? {
        Convergence::Derivative => Some(Lanes::Quad),
        Convergence::Barrier => match ir.word(ir.spirv_operand(instruction, 0)?) {
            Some(INVOCATION_SCOPE) => None,
            Some(SUBGROUP_SCOPE) => Some(Lanes::Subgroup),
            _ => Some(Lanes::Workgroup),
        },
        Convergence::Group => None,
    }
}

/// The smallest group within which memory may differ before the module runs.
pub(super) fn of_memory(ir: &Module, place: &Place) -> Option<Lanes> {
    use StorageClass::*;
    let pointer = place.root.pointer().unwrap_or(place.region.0);
    match ir.storage_class(ir.type_of(pointer)) {
        Some(Input) if matches!(place.root, Root::Variable(_)) => of_input(ir, place),
        // What no variable is known for is judged by the variables that it may be.
        Some(
            Input | Function | Private | Output | Generic | Workgroup | TaskPayloadWorkgroupEXT,
        ) => None,
        Some(Uniform | UniformConstant | PushConstant | StorageBuffer | PhysicalStorageBuffer) => {
            None
        }
        Some(CrossWorkgroup | AtomicCounter | Image) => None,
        _ => Some(Lanes::Quad),
    }
}

fn of_input(ir: &Module, place: &Place) -> Option<Lanes> {
    use BuiltIn::*;
    let variable = place.root.pointer()?;
    let member = || {
        let Type::Struct(id) = ir[ir.pointee(ir.type_of(variable))?] else { return None };
        Some(&ir[id].members.get(place.path.first()?.constant()? as usize)?.remarks.decorations[..])
    };
    let lists: [&[Decorated]; 2] = [ir.decorations(variable), member().unwrap_or(&[])];
    let models = || ir.entry_points().iter().map(|entry| entry.stage.model());
    let is_patch =
        models().len() > 0 && models().all(|it| it == Some(ExecutionModel::TessellationControl));
    // Only a fragment shader's quads lie within one primitive.
    let has_quads = models().len() == 0 || models().any(|it| it == Some(ExecutionModel::Fragment));
    let per_primitive = if has_quads { Lanes::Subgroup } else { Lanes::Quad };
    // A built-in comes first, since glslang calls any integer flat, even a lane's own number.
    match lists.iter().find_map(|list| list.word(ir, Decoration::BuiltIn)).map(BuiltIn::from_u32) {
        Some(Some(
            NumWorkgroups
            | WorkgroupSize
            | WorkgroupId
            | NumSubgroups
            | SubgroupSize
            | SubgroupMaxSize
            | NumEnqueuedSubgroups
            | EnqueuedWorkgroupSize
            | GlobalSize
            | GlobalOffset
            | WorkDim
            | BaseVertex
            | BaseInstance
            | DrawIndex
            | DeviceIndex
            | PatchVertices
            | LaunchSizeKHR,
        )) => None,
        Some(Some(SubgroupId)) => Some(Lanes::Workgroup),
        Some(Some(LocalInvocationId | GlobalInvocationId)) if is_flat_along(ir, place) => None,
        Some(Some(InvocationId | SubgroupLocalInvocationId)) => Some(Lanes::Quad),
        // The invocations of a patch all see the same vertices.
        None | Some(Some(PrimitiveId | Position | PointSize | ViewIndex)) if is_patch => None,
        Some(Some(
            FrontFacing | PrimitiveId | Layer | ViewportIndex | ViewIndex | ShadingRateKHR,
        )) => Some(per_primitive),
        Some(_) => Some(Lanes::Quad),
        None => {
            let constant =
                [Decoration::Flat, Decoration::PerPrimitiveEXT, Decoration::PerVertexKHR];
            let is_flat = constant.iter().any(|&it| lists.iter().any(|list| list.has(it)));
            Some(if is_flat { per_primitive } else { Lanes::Quad })
        }
    }
}

/// Whether every workgroup is one lane thick along the axis that a component of an id is for.
/// A size of 1 by 1 by 1 does not count: it is what a compiler gives a shader that states none.
fn is_flat_along(ir: &Module, component: &Place) -> bool {
    let is_flat = |function| {
        let are_one = ir.workgroup_size(function)?.map(|extent| ir.word(extent) == Some(1));
        Some(*are_one.get(component.path.first()?.constant()? as usize)? && are_one != [true; 3])
    };
    let entries = ir.entry_points();
    !entries.is_empty() && entries.iter().all(|entry| is_flat(entry.function) == Some(true))
}
