//! The facts of the grammar that rspirv lacks or cannot list.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::Op;

use crate::{Entry, Table};

/// Aliases that differ from today's name by more than a vendor's suffix.
pub const RENAMED_ENUMERANTS: [&str; 7] = [
    "HlslCounterBufferGOOGLE",
    "HlslSemanticGOOGLE",
    "FragmentSizeNV",
    "InvocationsPerPixelNV",
    "StorageUniformBufferBlock16",
    "StorageUniform16",
    "ShadingRateNV",
];

/// Mask bits, each with its alias.
pub const RENAMED_BITS: [(&str, &str); 15] = [
    ("MakeTexelAvailable", "MakeTexelAvailableKHR"),
    ("MakeTexelVisible", "MakeTexelVisibleKHR"),
    ("NonPrivateTexel", "NonPrivateTexelKHR"),
    ("VolatileTexel", "VolatileTexelKHR"),
    ("AllowContract", "AllowContractFastINTEL"),
    ("AllowReassoc", "AllowReassocINTEL"),
    ("OptNoneEXT", "OptNoneINTEL"),
    ("Relaxed", "None"),
    ("OutputMemory", "OutputMemoryKHR"),
    ("MakeAvailable", "MakeAvailableKHR"),
    ("MakeVisible", "MakeVisibleKHR"),
    ("MakePointerAvailable", "MakePointerAvailableKHR"),
    ("MakePointerVisible", "MakePointerVisibleKHR"),
    ("NonPrivatePointer", "NonPrivatePointerKHR"),
    ("SkipTrianglesKHR", "SkipBuiltinPrimitivesNV"),
];

pub fn opcode_aliases() -> Vec<(String, u32)> {
    macro_rules! aliases {
        ($($alias:ident)*) => { vec![$((stringify!($alias).into(), Op::$alias as u32)),*] };
    }
    aliases! {
        SDotKHR UDotKHR SUDotKHR SDotAccSatKHR UDotAccSatKHR SUDotAccSatKHR TypeCooperativeVectorNV
        GroupNonUniformPartitionNV ReportIntersectionNV TypeAccelerationStructureNV
        RayQueryGetClusterIdNV DemoteToHelperInvocationEXT DecorateStringGOOGLE
        MemberDecorateStringGOOGLE
    }
}

/// What version 101 adds to a NonSemantic set, whose operands are all ids.
pub fn later_instructions(set: &str) -> Vec<Entry> {
    if set != "NonSemantic.Shader.DebugInfo.100" {
        return Vec::new();
    }
    table(set, "DebugTypeVectorIdEXT DebugTypeCooperativeMatrixKHR", 109..).entries
}

/// The name of a mask with no bit set.
pub fn empty_mask(mask: &str) -> &'static str {
    match mask {
        "MemorySemantics" => "Relaxed",
        "RayFlags" | "CooperativeMatrixOperands" => "NoneKHR",
        "TensorOperands" => "NoneARM",
        _ => "None",
    }
}

/// The enumerations of DebugInfo and OpenCL.DebugInfo.100. The second only adds to the first,
/// except that it renumbers the encodings.
pub fn debug_enumerations() -> Vec<Table> {
    let mut flags = table(
        "DebugInfoFlags",
        "None FlagIsProtected FlagIsPrivate FlagIsLocal FlagIsDefinition FlagFwdDecl FlagArtificial
         FlagExplicit FlagPrototyped FlagObjectPointer FlagStaticMember FlagIndirectVariable
         FlagLValueReference FlagRValueReference FlagIsOptimized FlagIsEnumClass
         FlagTypePassByValue FlagTypePassByReference",
        std::iter::once(0).chain((0..).map(|bit| 1 << bit)),
    );
    flags.is_mask = true;
    flags.aliases.push(("FlagIsPublic".into(), 3));

    let mut operations = table(
        "DebugOperation",
        "Deref Plus Minus PlusUconst BitPiece Swap Xderef StackValue Constu Fragment",
        0..,
    );
    for entry in &mut operations.entries {
        let count = match entry.name.as_str() {
            "PlusUconst" | "Constu" => 1,
            "BitPiece" | "Fragment" => 2,
            _ => 0,
        };
        let (kind, quantifier) = (OperandKind::LiteralInteger, OperandQuantifier::One);
        entry.operands = vec![LogicalOperand { kind, quantifier }; count];
    }

    let encodings = "Unspecified Address Boolean Float Signed SignedChar Unsigned UnsignedChar";
    vec![
        flags,
        operations,
        table("DebugBaseTypeAttributeEncoding", encodings, 0..),
        table(FIRST_DEBUG_ENCODING, encodings, (0..).filter(|&value| value != 3)),
        table("DebugCompositeType", "Class Structure Union", 0..),
        table("DebugTypeQualifier", "ConstType VolatileType RestrictType AtomicType", 0..),
        table("DebugImportedEntity", "ImportedModule ImportedDeclaration", 0..),
    ]
}

/// The name of the table for a kind of operand that is an enumerant.
pub fn enumeration_of(kind: OperandKind) -> String {
    use rspirv::grammar::debuginfo::ExtOperandKind::DebugBaseTypeAttributeEncoding;
    match kind {
        OperandKind::Debuginfo(DebugBaseTypeAttributeEncoding) => FIRST_DEBUG_ENCODING.into(),
        OperandKind::Debuginfo(kind) => format!("{kind:?}"),
        OperandKind::OpenclDebuginfo100(kind) => format!("{kind:?}"),
        _ => format!("{kind:?}"),
    }
}

const FIRST_DEBUG_ENCODING: &str = "DebugInfoEncoding";

fn table(name: &str, enumerants: &str, values: impl Iterator<Item = u32>) -> Table {
    let entries = enumerants.split_whitespace().zip(values);
    let entries = entries.map(|(name, value)| Entry { name: name.into(), value, operands: vec![] });
    Table { name: name.into(), is_mask: false, entries: entries.collect(), aliases: Vec::new() }
}
