//! An instruction's operands in a line, as in `%result = OpLoad %type %pointer [MemoryAccess]`.

use crate::spirv::grammar::{Count, Entry, Kind, Slot};

/// What the arguments of common instructions are for. The grammar has only their kinds.
/// Enumerants go by their enumeration and are not listed.
const ROLES: &str = "\
Source version file text;Name target name;MemberName struct member name;String text;\
Line file line column;Extension name;ExtInstImport name;ExtInst set instruction operand;\
EntryPoint function name interface;ExecutionMode function;ExecutionModeId function;\
Decorate target;DecorateId target;DecorateString target;MemberDecorate struct member;\
TypeInt width signedness;TypeFloat width;TypeVector component count;TypeMatrix column count;\
TypeImage sampled_type depth arrayed multisampled sampled;TypeSampledImage image;\
TypeArray element length;TypeRuntimeArray element;TypeStruct member;TypePointer pointee;\
TypeFunction returned parameter;TypeForwardPointer pointer;Constant value;SpecConstant default;\
ConstantComposite part;SpecConstantComposite part;Function function_type;\
FunctionCall function argument;Variable initializer;Load pointer;Store pointer value;\
CopyMemory target source;AccessChain base index;InBoundsAccessChain base index;\
PtrAccessChain base element index;InBoundsPtrAccessChain base element index;\
ArrayLength struct member;VectorExtractDynamic vector index;\
VectorInsertDynamic vector component index;VectorShuffle first second component;\
CompositeConstruct part;CompositeExtract composite index;CompositeInsert part composite index;\
SampledImage image sampler;ImageSampleImplicitLod sampled_image coordinate;\
ImageSampleExplicitLod sampled_image coordinate;\
ImageSampleDrefImplicitLod sampled_image coordinate reference;\
ImageSampleDrefExplicitLod sampled_image coordinate reference;ImageFetch image coordinate;\
ImageGather sampled_image coordinate component;ImageRead image coordinate;\
ImageWrite image coordinate texel;ImageTexelPointer image coordinate sample;\
VectorTimesScalar vector scalar;MatrixTimesScalar matrix scalar;VectorTimesMatrix vector matrix;\
MatrixTimesVector matrix vector;Select condition if_true if_false;ShiftLeftLogical base shift;\
ShiftRightLogical base shift;ShiftRightArithmetic base shift;\
BitFieldInsert base insert offset count;BitFieldSExtract base offset count;\
BitFieldUExtract base offset count;ControlBarrier execution_scope memory_scope semantics;\
MemoryBarrier scope semantics;AtomicLoad pointer scope semantics;\
AtomicStore pointer scope semantics value;AtomicExchange pointer scope semantics value;\
AtomicCompareExchange pointer scope if_equal if_unequal value comparator;\
AtomicIAdd pointer scope semantics value;Phi value parent;LoopMerge merge continue;\
SelectionMerge merge;Branch target;BranchConditional condition if_true if_false weight;\
Switch selector default literal target;ReturnValue value";

/// A whole instruction.
pub(super) fn of_opcode(entry: Entry) -> String {
    let result = if entry.result_position().is_some() { "%result = " } else { "" };
    format!("{result}Op{} {}", entry.name(), of_arguments(entry)).trim_end().into()
}

/// What follows an opcode.
pub(super) fn of_arguments(entry: Entry) -> String {
    let roles =
        ROLES.split(';').find_map(|line| line.strip_prefix(entry.name())?.strip_prefix(' '));
    of_slots(entry.slots(), roles.unwrap_or(""))
}

/// What follows an enumerant or an extended instruction.
pub(super) fn of_parameters(entry: Entry) -> String {
    of_slots(entry.slots(), "")
}

fn of_slots(slots: &[Slot], roles: &str) -> String {
    let mut roles = roles.split_ascii_whitespace();
    let mut next = |before: &str, kind: &str, after: &str| {
        format!("{before}{}{after}", roles.next().unwrap_or(kind))
    };
    let words = slots.iter().filter_map(|slot| {
        let word = match slot.kind {
            Kind::Result => return None,
            Kind::ResultType => "%type".into(),
            Kind::Id => next("%", "id", ""),
            Kind::Integer => next("", "integer", ""),
            Kind::Float | Kind::Constant => next("", "number", ""),
            Kind::String => next("\"", "string", "\""),
            Kind::Case => next("(", "integer", " ") + &next("%", "id", ")"),
            Kind::IdAndInteger => next("(%", "id", " ") + &next("", "integer", ")"),
            Kind::IdAndId => next("(%", "id", " ") + &next("%", "id", ")"),
            Kind::ExtendedOpcode | Kind::Opcode => next("", "operation", ""),
            Kind::Enumerant(enumeration) => enumeration.name().into(),
        };
        Some(match slot.count {
            Count::One => word,
            Count::Optional => format!("[{word}]"),
            Count::Any => word + "…",
        })
    });
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::grammar::Table;

    #[test]
    fn there_is_a_role_for_each_argument_that_is_no_enumerant() {
        for line in ROLES.split(';') {
            let (name, roles) = line.split_once(' ').unwrap();
            let slots = Table::OPCODES.by_name(name).unwrap().argument_slots().iter();
            let wanted = slots.map(|slot| match slot.kind {
                Kind::Enumerant(_) => 0,
                Kind::Case | Kind::IdAndId | Kind::IdAndInteger => 2,
                _ => 1,
            });
            assert_eq!(roles.split(' ').count(), wanted.sum(), "{name}");
        }
    }
}
