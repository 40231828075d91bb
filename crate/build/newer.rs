//! What SPIRV-Tools 2026.4 has that rspirv's grammar, of Vulkan SDK 1.4.341, does not.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::Capability;

use crate::{Entry, Table};

/// A value, its name, and its operands as [`operand`] spells them.
type Row = (u32, &'static str, &'static str);

const OPCODES: &[Row] = &[
    (4195, "BitcastExtractEXT", "type result id id"),
    (4505, "BFloat16MulAddQCOM", "type result id id id"),
    (4545, "ImageGatherQCOM", "type result id id id id image?"),
    (5121, "AbortKHR", "id id"),
    (5147, "ConstantDataKHR", "type result integer*"),
    (5148, "SpecConstantDataKHR", "type result integer*"),
    (5158, "PoisonKHR", "type result"),
    (5159, "FreezeKHR", "type result id"),
    (5293, "CooperativeMatrixConvertUseEXT", "type result id"),
    (5304, "HitObjectRecordFromQueryEXT", "id id id id id?"),
    (5363, "CooperativeMatrixGetCoordinateEXT", "type result id id"),
    (5366, "CooperativeMatrixReduceEXT", "type result id reduce id"),
    (5369, "CooperativeMatrixPerElementOpEXT", "type result id id id*"),
    (5946, "ReadPipeBlockingALTERA", "id id id id"),
    (5947, "WritePipeBlockingALTERA", "id id id id"),
    (6096, "CompositeConstructContinuedINTEL", "id*"),
    (6142, "ControlBarrierArriveEXT", "id id id"),
    (6143, "ControlBarrierWaitEXT", "id id id"),
    (6258, "PredicatedLoadINTEL", "type result id id id memory?"),
    (6259, "PredicatedStoreINTEL", "id id id memory?"),
    (6916, "FDot2MixAcc32VALVE", "type result id id id"),
    (6917, "FDot2MixAcc16VALVE", "type result id id id"),
    (6918, "FDot4MixAcc32VALVE", "type result id id id"),
];

/// Each with the capability that it implies.
const CAPABILITIES: &[(u32, &str, Option<Capability>)] = &[
    (4228, "Float6EXT", None),
    (4229, "Float4EXT", None),
    (4230, "Float8UnsignedE8M0EXT", None),
    (4231, "MXInt8EXT", None),
    (4232, "BitcastExtractEXT", None),
    (4504, "BFloat16MulAddQCOM", None),
    (4506, "SubgroupSizeQCOM", None),
    (4539, "MultipleWaitQueuesQCOM", None),
    (4543, "ImageGatherLinearQCOM", None),
    (4544, "ImageGatherExtendedModesQCOM", None),
    (5016, "Int64ImageEXT", Some(Capability::Int64)),
    (5120, "AbortKHR", None),
    (5146, "ConstantDataKHR", None),
    (5156, "PoisonFreezeKHR", None),
    (5181, "WeakLinkageAMD", Some(Capability::Linkage)),
    (5381, "RayTracingOpacityMicromapKHR", Some(Capability::Shader)),
    (5429, "CooperativeMatrixConversionsEXT", None),
    (5430, "CooperativeMatrixReductionsEXT", None),
    (5432, "CooperativeMatrixPerElementOperationsEXT", None),
    (5438, "CooperativeMatrixGetCoordinateEXT", None),
    (5447, "CooperativeMatrixDecodeVectorNV", Some(Capability::CooperativeMatrixBlockLoadsNV)),
    (6032, "RayTracingOpacityMicromapExecutionModeKHR", Some(Capability::Shader)),
    (6141, "SplitBarrierEXT", None),
    (6257, "PredicatedIOINTEL", None),
    (6265, "RoundedDivideSqrtINTEL", None),
    (6912, "DotProductFloat16AccFloat32VALVE", Some(Capability::Float16)),
    (6913, "DotProductFloat16AccFloat16VALVE", Some(Capability::Float16)),
    (6914, "DotProductBFloat16AccVALVE", Some(Capability::BFloat16TypeKHR)),
    (6915, "DotProductFloat8AccFloat32VALVE", Some(Capability::Float8EXT)),
    (7041, "IntrinsicSAMSUNG", None),
];

const ENUMERANTS: &[(&str, Row)] = &[
    ("Decoration", (5145, "UTFEncodedKHR", "")),
    ("Decoration", (5440, "CooperativeMatrixTransposeEXT", "")),
    ("Decoration", (7040, "IntrinsicSAMSUNG", "integer")),
    ("ExecutionMode", (4507, "SubgroupSizeHalfQCOM", "")),
    ("ExecutionMode", (4508, "SubgroupSizeFullQCOM", "")),
    ("ExecutionMode", (5157, "ArithmeticPoisonKHR", "")),
    ("ExecutionMode", (6031, "OpacityMicromapIdKHR", "id")),
    ("FPEncoding", (4223, "Float6E2M3EXT", "")),
    ("FPEncoding", (4224, "Float6E3M2EXT", "")),
    ("FPEncoding", (4225, "Float4E2M1EXT", "")),
    ("FPEncoding", (4226, "Float8UnsignedE8M0EXT", "")),
    ("FPEncoding", (4227, "MXInt8EXT", "")),
    ("LinkageType", (3, "WeakAMD", "")),
    ("LoopControl", (1 << 28, "MultipleWaitQueuesQCOM", "integer")),
    ("RayFlags", (1 << 10, "ForceOpacityMicromap2StateKHR", "")),
    ("SourceLanguage", (14, "Pred", "")),
    ("SourceLanguage", (15, "ApilaJai", "")),
    ("TensorAddressingOperands", (1 << 2, "DecodeVectorFunc", "id")),
];

/// A name that ends in a dot is imported with a version after it.
const INSTRUCTION_SETS: &[(&str, &[Row])] = &[
    ("Arm.ExperimentalMLOperations.", &[(0, "CALL", "integer id*")]),
    (
        "NonSemantic.Graph.DebugInfo.",
        &[(1, "DebugGraph", "id*"), (2, "DebugOperation", "id*"), (3, "DebugTensor", "id*")],
    ),
];

/// A row replaces the entry that has its value, and a name that it displaces becomes an alias.
pub fn update(table: &mut Table) {
    let rows: Vec<Row> = match table.name.as_str() {
        "Op" => OPCODES.into(),
        "Capability" => CAPABILITIES.iter().map(|&(value, name, _)| (value, name, "")).collect(),
        name => ENUMERANTS.iter().filter(|(of, _)| *of == name).map(|&(_, row)| row).collect(),
    };
    for new in rows.iter().map(entry) {
        let old = table.entries.extract_if(.., |old| old.value == new.value);
        table
            .aliases
            .extend(old.filter(|old| old.name != new.name).map(|old| (old.name, old.value)));
        table.entries.push(new);
    }
}

/// Leaves the pairs sorted.
pub fn update_implied_capabilities(pairs: &mut Vec<(u32, u32)>) {
    for &(capability, _, implied) in CAPABILITIES {
        pairs.retain(|pair| pair.0 != capability);
        pairs.extend(implied.map(|implied| (capability, implied as u32)));
    }
    pairs.sort();
}

pub fn instruction_sets() -> impl Iterator<Item = Table> {
    INSTRUCTION_SETS.iter().map(|&(name, rows)| Table {
        name: name.into(),
        is_mask: false,
        entries: rows.iter().map(entry).collect(),
        aliases: Vec::new(),
    })
}

fn entry(&(value, name, operands): &Row) -> Entry {
    Entry { name: name.into(), value, operands: operands.split_whitespace().map(operand).collect() }
}

/// A kind, then `?` if it is optional or `*` if it repeats.
fn operand(spelling: &str) -> LogicalOperand {
    let quantifier = match spelling.chars().last() {
        Some('?') => OperandQuantifier::ZeroOrOne,
        Some('*') => OperandQuantifier::ZeroOrMore,
        _ => OperandQuantifier::One,
    };
    let kind = match spelling.trim_end_matches(['?', '*']) {
        "type" => OperandKind::IdResultType,
        "result" => OperandKind::IdResult,
        "id" => OperandKind::IdRef,
        "integer" => OperandKind::LiteralInteger,
        "image" => OperandKind::ImageOperands,
        "memory" => OperandKind::MemoryAccess,
        "reduce" => OperandKind::CooperativeMatrixReduce,
        other => panic!("{other} is no kind of operand"),
    };
    LogicalOperand { kind, quantifier }
}
