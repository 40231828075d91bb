//! What kind of thing each id is, what kind each operand wants, and which may refer forwards.
//!
//! The grammar only says that an operand is an id. Where an opcode takes more than values and its
//! operands are not listed here one by one, anything passes: a valid module is never refused.

use cranelift_entity::SecondaryMap;

use super::home::Home;
use crate::spirv::{Id, Instruction, InstructionIndex, Module, Op, Operand, SetFamily};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Undefined,
    Value,
    Type,
    Label,
    Function,
    String,
    Set,
    DecorationGroup,
    /// The result of a non-semantic or debug instruction, which only its like may use.
    NonSemantic,
    /// Defined by an opcode that says too little: unknown, damaged, or without a type.
    Opaque,
    /// Defined twice, or by an instruction that has no place. No use of it can be judged.
    Spoiled,
}

impl Kind {
    pub fn described(self) -> &'static str {
        match self {
            Self::Value => "a value",
            Self::Type => "a type",
            Self::Label => "a label",
            Self::Function => "a function",
            Self::String => "a string",
            Self::Set => "an instruction set",
            Self::DecorationGroup => "a decoration group",
            Self::NonSemantic => "the result of a non-semantic instruction",
            Self::Undefined | Self::Opaque | Self::Spoiled => "an id",
        }
    }
}

pub(super) fn classify(
    module: &Module,
    homes: &SecondaryMap<InstructionIndex, Home>,
) -> SecondaryMap<Id, Kind> {
    let mut kinds = SecondaryMap::new();
    kinds.resize(module.ids.len());
    for (index, instruction) in &module.instructions {
        let Some(id) = instruction.result else { continue };
        let is_spoiled = module.definition(id) != Some(index) || homes[index] == Home::Stray;
        kinds[id] = if is_spoiled { Kind::Spoiled } else { of_result(module, index) };
    }
    kinds
}

pub(crate) fn of_result(module: &Module, index: InstructionIndex) -> Kind {
    let instruction = &module[index];
    match judged_as(instruction) {
        None => Kind::Opaque,
        Some(Op::Label) => Kind::Label,
        Some(Op::Function | Op::GraphARM) => Kind::Function,
        Some(Op::String) => Kind::String,
        Some(Op::ExtInstImport) => Kind::Set,
        Some(Op::DecorationGroup) => Kind::DecorationGroup,
        Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR) if is_non_semantic(module, index) => {
            Kind::NonSemantic
        }
        Some(_) if instruction.result_type.is_some() => Kind::Value,
        Some(op) if declares_type(op) => Kind::Type,
        Some(_) => Kind::Opaque,
    }
}

/// The opcode whose rules an instruction follows, if the grammar explains it.
#[inline]
pub(super) fn judged_as(instruction: &Instruction) -> Option<Op> {
    instruction.op.or_else(|| instruction.is_understood().then(|| stand_in(instruction.opcode)))
}

const ABORT_KHR: u16 = 5121;

/// Of the opcodes that the grammar has and [`Op`] lacks, one ends a block and leads nowhere. The
/// others take only values and, as an OpNop may, stand anywhere.
pub(super) fn stand_in(opcode: u16) -> Op {
    if opcode == ABORT_KHR { Op::Unreachable } else { Op::Nop }
}

/// Opcodes from this number on are handed out to extensions.
pub(super) fn is_extension(opcode: u32) -> bool {
    opcode >= 4096
}

/// [`Op::is_type`] follows the grammar's classes, which leave out some vendors' types.
pub(super) fn declares_type(op: Op) -> bool {
    let motion_estimation = Op::TypeVmeImageINTEL as u32..=Op::TypeAvcSicResultINTEL as u32;
    op.is_type() || op == Op::TypeTaskSequenceALTERA || motion_estimation.contains(&(op as u32))
}

fn family(module: &Module, index: InstructionIndex) -> Option<SetFamily> {
    module.extended(index).map(|extended| extended.family)
}

fn is_non_semantic(module: &Module, index: InstructionIndex) -> bool {
    matches!(family(module, index), Some(SetFamily::DebugInfo | SetFamily::NonSemantic))
}

/// Whether an instruction is from one of the extended sets that compute values from values.
pub(super) fn computes(module: &Module, index: InstructionIndex) -> bool {
    matches!(family(module, index), Some(SetFamily::Glsl | SetFamily::OpenCl))
}

/// The kind that the id at `position` among an instruction's arguments must have, if only one will do.
#[inline]
pub(crate) fn wanted(
    module: &Module,
    index: InstructionIndex,
    op: Op,
    position: usize,
) -> Option<Kind> {
    use Op::*;
    Some(match (op, position) {
        (Branch | SelectionMerge, _) | (LoopMerge, 0 | 1) | (BranchConditional | Switch, 1..) => {
            Kind::Label
        }
        (Phi, _) if position % 2 == 1 => Kind::Label,

        (FunctionCall | ExecutionMode | ExecutionModeId | GraphEntryPointARM, 0)
        | (GetKernelWorkGroupSize | GetKernelPreferredWorkGroupSizeMultiple, 0)
        | (GetKernelMaxNumSubgroups, 0)
        | (GetKernelNDrangeSubGroupCount | GetKernelNDrangeMaxSubGroupSize, 1)
        | (GetKernelLocalSizeForSubgroupCount | EntryPoint, 1)
        | (EnqueueKernel, 6) => Kind::Function,

        (Function | TypeVector | TypeMatrix | TypeImage | TypeSampledImage, _)
        | (TypeRuntimeArray | TypeStruct | TypePointer | TypeForwardPointer | TypeFunction, _)
        | (TypeArray | MemberName | MemberDecorate, 0) => Kind::Type,
        (TypeArray, _) => Kind::Value,
        (_, 0) if module[index].opcode == ABORT_KHR => Kind::Type,

        (Line | Source, _) => Kind::String,
        (GroupDecorate | GroupMemberDecorate, 0) => Kind::DecorationGroup,
        (ExtInst | ExtInstWithForwardRefsKHR, 0) => Kind::Set,
        (ExtInst | ExtInstWithForwardRefsKHR, _) if !computes(module, index) => return None,
        (SpecConstantOp, _)
            if module.arguments(index).first().is_none_or(|op| is_extension(op.word())) =>
        {
            return None;
        }
        _ if takes_more_than_values(op) => return None,
        _ => Kind::Value,
    })
}

fn takes_more_than_values(op: Op) -> bool {
    use Op::*;
    match op {
        // These take types.
        SizeOf
        | ExecutionModeId
        | BufferPointerEXT
        | IsNodePayloadValidAMDX
        | UntypedVariableKHR
        | UntypedAccessChainKHR
        | UntypedInBoundsAccessChainKHR
        | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR
        | UntypedArrayLengthKHR
        | UntypedImageTexelPointerEXT
        | UntypedVariableLengthArrayINTEL
        | CooperativeMatrixLengthKHR
        | CooperativeMatrixLengthNV
        | ConstantSizeOfEXT
        | AsmINTEL => true,
        // These take functions.
        ConstantFunctionPointerINTEL
        | TaskSequenceCreateALTERA
        | CooperativeMatrixReduceNV
        | CooperativeMatrixPerElementOpNV
        | CooperativeMatrixLoadTensorNV
        | CooperativeMatrixStoreTensorNV
        | ConditionalEntryPointINTEL => true,
        // These take names.
        AliasDomainDeclINTEL | AliasScopeDeclINTEL => true,
        _ => annotates(op) || declares_type(op),
    }
}

/// Whether an instruction only says something about ids, which are mostly defined after it.
pub(super) fn annotates(op: Op) -> bool {
    matches!(op, Op::Name | Op::MemberName) || op.is_annotation()
}

/// Whether the argument at `position` may name an id of `kind` that is defined later. Forward
/// pointers are not known here.
pub(crate) fn may_refer_forwards(
    module: &Module,
    index: InstructionIndex,
    op: Op,
    position: usize,
    kind: Kind,
) -> bool {
    use Op::*;
    match op {
        GroupDecorate | GroupMemberDecorate | ExtInstWithForwardRefsKHR => position > 0,
        Phi | TypeForwardPointer | EntryPoint | ExecutionMode | ExecutionModeId => true,
        ConditionalEntryPointINTEL | ConditionalCapabilityINTEL | ConditionalExtensionINTEL => true,
        ExtInst => position > 0 && describes_what_follows(module, index),
        _ => annotates(op) || matches!(kind, Kind::Label | Kind::Function),
    }
}

/// In the older debug sets, a composite type names its members and a function its definition
/// before they come.
fn describes_what_follows(module: &Module, index: InstructionIndex) -> bool {
    const DEBUG_TYPE_COMPOSITE: u32 = 10;
    const DEBUG_FUNCTION: u32 = 20;
    is_older_debug_info(module, index)
        && matches!(
            module.arguments(index).get(1).map(Operand::word),
            Some(DEBUG_TYPE_COMPOSITE | DEBUG_FUNCTION)
        )
}

/// Whether an instruction is from one of the two debug sets that predate non-semantic instructions,
/// and so are not bound by their rules.
pub(super) fn is_older_debug_info(module: &Module, index: InstructionIndex) -> bool {
    let import = || module.definition(module.id_argument(index, 0)?);
    let is_non_semantic = |import: InstructionIndex| {
        let name = module.arguments(import).first().map(|name| module.literal_words(name));
        name.is_some_and(|words| words.starts_with(&[u32::from_le_bytes(*b"NonS")]))
    };
    matches!(family(module, index), Some(SetFamily::DebugInfo))
        && !import().is_some_and(is_non_semantic)
}
