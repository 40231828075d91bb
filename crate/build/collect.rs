//! Asks rspirv for everything that it knows of the grammar.

use std::str::FromStr;

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{INSTRUCTION_TABLE, ext_inst_table};
use rspirv::spirv;

use crate::{Entry, Table, supplement};

const VENDORS: [&str; 10] =
    ["KHR", "EXT", "NV", "INTEL", "ALTERA", "GOOGLE", "AMDX", "AMD", "ARM", "QCOM"];

const INSTRUCTION_SETS: [&str; 15] = [
    "GLSL.std.450",
    "OpenCL.std",
    "NonSemantic.Shader.DebugInfo.100",
    "OpenCL.DebugInfo.100",
    "DebugInfo",
    "NonSemantic.ClspvReflection",
    "NonSemantic.DebugBreak",
    "NonSemantic.DebugPrintf",
    "NonSemantic.VkspReflection",
    "SPV_AMD_gcn_shader",
    "SPV_AMD_shader_ballot",
    "SPV_AMD_shader_explicit_vertex_parameter",
    "SPV_AMD_shader_trinary_minmax",
    "Arm.MotionEngine.100",
    "TOSA.001000.1",
];

pub fn opcodes() -> Table {
    let entries: Vec<_> = INSTRUCTION_TABLE
        .iter()
        .map(|op| Entry {
            name: op.opname.into(),
            value: op.opcode as u32,
            operands: op.operands.into(),
        })
        .collect();
    let mut aliases = supplement::opcode_aliases();
    aliases.extend(entries.iter().filter_map(former_intel_name));
    Table { name: "Op".into(), is_mask: false, entries, aliases }
}

pub fn instruction_sets() -> Vec<Table> {
    let table = |name: &str| {
        let instructions = ext_inst_table(name).expect("rspirv knows the set").iter();
        let entries = instructions.map(|op| Entry {
            name: op.opname.into(),
            value: op.opcode.into(),
            operands: op.operands.into(),
        });
        let entries = entries.chain(supplement::later_instructions(name)).collect();
        Table { name: name.into(), is_mask: false, entries, aliases: Vec::new() }
    };
    INSTRUCTION_SETS.map(table).into()
}

/// Each capability, paired with each one that declaring it declares too.
pub fn implied_capabilities() -> Vec<(u32, u32)> {
    let capabilities = possible_values().filter_map(spirv::Capability::from_u32);
    capabilities
        .flat_map(|capability| {
            let implied = Operand::from(capability).required_capabilities();
            implied.into_iter().map(move |implied| (capability as u32, implied as u32))
        })
        .collect()
}

pub fn enumerations() -> Vec<Table> {
    macro_rules! tables {
        (masks: $($mask:ident)*; values: $($kind:ident)*;) => {
            vec![
                $(mask(stringify!($mask), spirv::$mask::from_bits),)*
                $(enumeration(stringify!($kind), spirv::$kind::from_u32),)*
            ]
        };
    }
    tables! {
        masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl
            MemorySemantics MemoryAccess KernelProfilingInfo RayFlags FragmentShadingRate
            RawAccessChainOperands CooperativeMatrixOperands CooperativeMatrixReduce
            TensorAddressingOperands MatrixMultiplyAccumulateOperands TensorOperands;
        values: StorageClass Decoration BuiltIn Capability SourceLanguage ExecutionModel
            AddressingModel MemoryModel ExecutionMode Dim SamplerAddressingMode SamplerFilterMode
            ImageFormat ImageChannelOrder ImageChannelDataType FPRoundingMode FPDenormMode
            QuantizationModes FPOperationMode OverflowModes LinkageType AccessQualifier
            HostAccessQualifier FunctionParameterAttribute Scope GroupOperation KernelEnqueueFlags
            RayQueryIntersection RayQueryCommittedIntersectionType
            RayQueryCandidateIntersectionType PackedVectorFormat CooperativeMatrixLayout
            CooperativeMatrixUse TensorClampMode InitializationModeQualifier LoadCacheControl
            StoreCacheControl NamedMaximumNumberOfRegisters FPEncoding
            CooperativeVectorMatrixLayout ComponentType;
    }
}

/// rspirv cannot list an enumeration, so each value that could be in one is tried. The second
/// range is where ComponentType follows Vulkan's numbering.
fn possible_values() -> impl Iterator<Item = u32> {
    (0..=0xffff).chain(1_000_491_000..1_000_492_000)
}

fn enumeration<T>(name: &str, from_word: fn(u32) -> Option<T>) -> Table
where
    T: Into<Operand> + FromStr + PartialEq + Copy,
{
    let mut table = Table { name: name.into(), is_mask: false, entries: vec![], aliases: vec![] };
    for (value, enumerant) in possible_values().filter_map(|word| Some((word, from_word(word)?))) {
        let operand = enumerant.into();
        let name = operand.to_string();
        // Nor can it list aliases, but it recognizes them.
        let stem = VENDORS.iter().find_map(|vendor| name.strip_suffix(vendor)).unwrap_or(&name);
        let guesses = VENDORS.iter().map(|vendor| format!("{stem}{vendor}"));
        let aliases = guesses
            .chain(supplement::RENAMED_ENUMERANTS.map(String::from))
            .filter(|guess| *guess != name && guess.parse().ok() == Some(enumerant));
        table.aliases.extend(aliases.map(|alias| (alias, value)));
        table.entries.push(Entry { name, value, operands: operand.additional_operands() });
    }
    table
}

fn mask<T: Into<Operand> + Disassemble>(name: &str, from_bits: fn(u32) -> Option<T>) -> Table {
    let bits = (0..32).filter_map(|bit| Some((1 << bit, from_bits(1 << bit)?)));
    let mut entries: Vec<_> = bits
        .map(|(value, bit)| Entry {
            name: bit.disassemble(),
            value,
            operands: bit.into().additional_operands(),
        })
        .collect();
    let none = supplement::empty_mask(name);
    entries.push(Entry { name: none.into(), value: 0, operands: Vec::new() });
    let renamed = entries.iter().filter_map(|entry| {
        let (_, alias) = supplement::RENAMED_BITS.iter().find(|(name, _)| *name == entry.name)?;
        Some((alias.to_string(), entry.value))
    });
    let aliases = renamed.chain(entries.iter().filter_map(former_intel_name)).collect();
    Table { name: name.into(), is_mask: true, entries, aliases }
}

/// Every name that ends in ALTERA once ended in INTEL.
fn former_intel_name(entry: &Entry) -> Option<(String, u32)> {
    Some((format!("{}INTEL", entry.name.strip_suffix("ALTERA")?), entry.value))
}
