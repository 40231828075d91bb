//! The spellings that are Tint's. Whatever is not here is spelt from the grammar.
//!
//! An opcode is here if Tint turns it into exactly one instruction with the same meaning.

use crate::ir::{BinaryOp, Operation, UnaryOp};
use crate::spirv::grammar::{self, Enumeration};
use crate::spirv::{BuiltIn, Decoration, GlslStd450Op, Op};

#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    /// The grammar's name for it.
    Generic,
    /// One of the IR's own operations.
    Own(Operation),
    /// A built-in function.
    Named(&'static str),
    /// With the result's scalar type in angle brackets, and this name or else the grammar's.
    OfScalar(Option<&'static str>),
    /// With the image's type in angle brackets.
    OfImage(&'static str),
    /// The grammar's name, with the image operands' mask at this position as a `u32`, even if it is 0.
    WithMask(usize),
    /// A built-in function with no scope operand, if the scope is Subgroup.
    InSubgroup(&'static str),
    /// The same for a group operation: `subgroup` and this, which scans too if the flag is set.
    Reduction(&'static str, bool),
    /// One of [`BARRIERS`], if it has the operands of one.
    Barrier,
}

impl Spelling {
    /// Tint's name for the instruction, if it has just one.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Named(name) | Self::OfImage(name) | Self::InSubgroup(name) => Some(name),
            Self::OfScalar(name) => name,
            _ => None,
        }
    }
}

/// The OpControlBarriers that have a name, by their execution scope, memory scope and semantics.
pub(super) const BARRIERS: [([u32; 3], &str); 3] = [
    ([2, 2, 0x108], "workgroupBarrier"),
    ([2, 2, 0x48], "storageBarrier"),
    ([2, 2, 0x808], "textureBarrier"),
];

/// The words of `@interpolate`: two kinds, then two ways of sampling.
pub(super) const INTERPOLATIONS: [(Decoration, &str); 4] = [
    (Decoration::Flat, "flat"),
    (Decoration::NoPerspective, "linear"),
    (Decoration::Centroid, "centroid"),
    (Decoration::Sample, "sample"),
];

/// Whether Tint has a built-in function for an opcode that has no result.
pub(crate) fn is_void_function(op: Op) -> bool {
    matches!(op, Op::ImageWrite | Op::AtomicStore)
}

pub(crate) fn of_opcode(op: Op) -> Spelling {
    use Spelling::*;
    let binary = |op| Own(Operation::Binary(op));
    match op {
        Op::Variable => Own(Operation::Var),
        Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => Own(Operation::Override),
        Op::Load => Own(Operation::Load),
        Op::Store => Own(Operation::Store),
        Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::CompositeExtract
        | Op::VectorExtractDynamic => Own(Operation::Access),
        Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
            Own(Operation::Construct)
        }
        Op::VectorShuffle => Own(Operation::Swizzle),
        Op::CopyObject => Own(Operation::Let),
        Op::FunctionCall => Own(Operation::Call),
        Op::Bitcast => Own(Operation::Bitcast),
        Op::FConvert | Op::ConvertFToU => Own(Operation::Convert),
        Op::DemoteToHelperInvocation => Own(Operation::Discard),
        Op::FNegate => Own(Operation::Unary(UnaryOp::Negation)),
        Op::LogicalNot => Own(Operation::Unary(UnaryOp::Not)),
        Op::FAdd => binary(BinaryOp::Add),
        Op::FSub => binary(BinaryOp::Subtract),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => binary(BinaryOp::Multiply),
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => {
            binary(BinaryOp::Multiply)
        }
        Op::FDiv | Op::UDiv => binary(BinaryOp::Divide),
        Op::FRem | Op::UMod => binary(BinaryOp::Modulo),
        Op::LogicalAnd => binary(BinaryOp::And),
        Op::LogicalOr => binary(BinaryOp::Or),
        Op::FOrdEqual | Op::LogicalEqual => binary(BinaryOp::Equal),
        Op::FOrdNotEqual | Op::LogicalNotEqual => binary(BinaryOp::NotEqual),
        Op::FOrdLessThan => binary(BinaryOp::LessThan),
        Op::FOrdGreaterThan => binary(BinaryOp::GreaterThan),
        Op::FOrdLessThanEqual => binary(BinaryOp::LessThanEqual),
        Op::FOrdGreaterThanEqual => binary(BinaryOp::GreaterThanEqual),
        Op::ControlBarrier => Barrier,
        Op::IEqual => Named("spirv.equal"),
        Op::INotEqual => Named("spirv.not_equal"),
        Op::All => Named("all"),
        Op::Any => Named("any"),
        Op::Dot => Named("dot"),
        Op::Transpose => Named("transpose"),
        Op::BitReverse => Named("reverseBits"),
        Op::QuantizeToF16 => Named("quantizeToF16"),
        Op::DPdx => Named("dpdx"),
        Op::DPdxCoarse => Named("dpdxCoarse"),
        Op::DPdxFine => Named("dpdxFine"),
        Op::DPdy => Named("dpdy"),
        Op::DPdyCoarse => Named("dpdyCoarse"),
        Op::DPdyFine => Named("dpdyFine"),
        Op::Fwidth => Named("fwidth"),
        Op::FwidthCoarse => Named("fwidthCoarse"),
        Op::FwidthFine => Named("fwidthFine"),
        Op::IAdd => OfScalar(Some("spirv.add")),
        Op::ISub => OfScalar(Some("spirv.sub")),
        Op::IMul => OfScalar(Some("spirv.mul")),
        Op::SDiv | Op::SMod | Op::SNegate | Op::Not | Op::BitCount => OfScalar(None),
        Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor => OfScalar(None),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => OfScalar(None),
        Op::ConvertFToS | Op::ConvertSToF | Op::ConvertUToF => OfScalar(None),
        Op::ImageQuerySize
        | Op::ImageQuerySizeLod
        | Op::ImageQueryLevels
        | Op::ImageQuerySamples => OfScalar(None),
        Op::Image => OfImage("spirv.op_image"),
        Op::SampledImage => OfImage("spirv.op_sampled_image"),
        Op::ImageSampleImplicitLod
        | Op::ImageSampleExplicitLod
        | Op::ImageFetch
        | Op::ImageRead => WithMask(2),
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => WithMask(2),
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageWrite => {
            WithMask(3)
        }
        Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => WithMask(3),
        Op::ImageGather | Op::ImageDrefGather => WithMask(3),
        Op::GroupNonUniformElect => InSubgroup("subgroupElect"),
        Op::GroupNonUniformAll => InSubgroup("subgroupAll"),
        Op::GroupNonUniformAny => InSubgroup("subgroupAny"),
        Op::GroupNonUniformBallot => InSubgroup("subgroupBallot"),
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => Reduction("Add", true),
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => Reduction("Mul", true),
        Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => Reduction("Min", false),
        Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => Reduction("Max", false),
        Op::GroupNonUniformBitwiseAnd => Reduction("And", false),
        Op::GroupNonUniformBitwiseOr => Reduction("Or", false),
        Op::GroupNonUniformBitwiseXor => Reduction("Xor", false),
        _ => Generic,
    }
}

pub(crate) fn of_glsl(op: GlslStd450Op) -> Spelling {
    use GlslStd450Op::*;
    let of_scalar = |name| Spelling::OfScalar(Some(name));
    Spelling::Named(match op {
        SAbs => return of_scalar("spirv.abs"),
        SSign => return of_scalar("spirv.sign"),
        SMin => return of_scalar("spirv.s_min"),
        SMax => return of_scalar("spirv.s_max"),
        SClamp => return of_scalar("spirv.s_clamp"),
        UMin => return of_scalar("spirv.u_min"),
        UMax => return of_scalar("spirv.u_max"),
        UClamp => return of_scalar("spirv.u_clamp"),
        FindILsb => return of_scalar("spirv.find_i_lsb"),
        FindSMsb => return of_scalar("spirv.find_s_msb"),
        FindUMsb => return of_scalar("spirv.find_u_msb"),
        RoundEven => "round",
        Trunc => "trunc",
        FAbs => "abs",
        FSign => "sign",
        Floor => "floor",
        Ceil => "ceil",
        Fract => "fract",
        Radians => "radians",
        Degrees => "degrees",
        Sin => "sin",
        Cos => "cos",
        Tan => "tan",
        Asin => "asin",
        Acos => "acos",
        Atan => "atan",
        Sinh => "sinh",
        Cosh => "cosh",
        Tanh => "tanh",
        Asinh => "asinh",
        Acosh => "acosh",
        Atanh => "atanh",
        Atan2 => "atan2",
        Pow => "pow",
        Exp => "exp",
        Log => "log",
        Exp2 => "exp2",
        Log2 => "log2",
        Sqrt => "sqrt",
        InverseSqrt => "inverseSqrt",
        Determinant => "determinant",
        FMin => "min",
        FMax => "max",
        FClamp => "clamp",
        FMix => "mix",
        Step => "step",
        SmoothStep => "smoothstep",
        Fma => "fma",
        Length => "length",
        Distance => "distance",
        Cross => "cross",
        PackSnorm4x8 => "pack4x8snorm",
        PackUnorm4x8 => "pack4x8unorm",
        PackSnorm2x16 => "pack2x16snorm",
        PackUnorm2x16 => "pack2x16unorm",
        PackHalf2x16 => "pack2x16float",
        UnpackSnorm4x8 => "unpack4x8snorm",
        UnpackUnorm4x8 => "unpack4x8unorm",
        UnpackSnorm2x16 => "unpack2x16snorm",
        UnpackUnorm2x16 => "unpack2x16unorm",
        UnpackHalf2x16 => "unpack2x16float",
        MatrixInverse => "spirv.inverse",
        Modf => "spirv.modf",
        Frexp => "spirv.frexp",
        Ldexp => "spirv.ldexp",
        Normalize => "spirv.normalize",
        FaceForward => "spirv.face_forward",
        Reflect => "spirv.reflect",
        Refract => "spirv.refract",
        _ => return Spelling::Generic,
    })
}

/// Such as `subgroupInclusiveAdd`, if Tint has this group operation.
pub(crate) fn reduction(name: &str, scans: bool, operation: u32) -> Option<String> {
    let kind = ["", "Inclusive", "Exclusive"]
        .get(operation as usize)
        .filter(|_| scans || operation == 0)?;
    Some(format!("subgroup{kind}{name}"))
}

pub(super) fn barrier(operands: [Option<u32>; 3]) -> Option<&'static str> {
    BARRIERS.iter().find(|(words, _)| words.map(Some) == operands).map(|&(_, name)| name)
}

/// An enumerant in snake case. One that the grammar lacks goes by its enumeration and its number.
pub(crate) fn enumerant(enumeration: Enumeration, word: u32) -> String {
    grammar::enumerant_name(enumeration, word)
        .map_or_else(|| format!("{}_{word}", snake_case(enumeration.name())), snake_case)
}

/// The enumerant that has this name in snake case.
pub(crate) fn named(enumeration: Enumeration, name: &str) -> Option<u32> {
    let mut entries = enumeration.table().entries();
    entries.find(|entry| snake_case(entry.name()) == name).map(|entry| entry.value())
}

pub(crate) fn builtin(word: u32) -> String {
    String::from(match BuiltIn::from_u32(word) {
        Some(BuiltIn::Position | BuiltIn::FragCoord) => "position",
        Some(BuiltIn::PointSize) => "__point_size",
        Some(BuiltIn::CullDistance) => "__cull_distance",
        Some(BuiltIn::ClipDistance) => "clip_distances",
        Some(BuiltIn::SampleId) => "sample_index",
        Some(BuiltIn::SubgroupLocalInvocationId) => "subgroup_invocation_id",
        _ => return enumerant(Enumeration::BUILT_IN, word),
    })
}

/// What follows the sampled type in `spirv.image<…>`, from the words that follow it in OpTypeImage.
pub(crate) fn image_parameters(words: &[u32]) -> Vec<String> {
    let word = |position: usize| words.get(position).copied();
    let choose = |position, names: &[&str]| {
        let word = word(position).unwrap_or(2);
        names.get(word as usize).map_or(word.to_string(), |&name| name.into())
    };
    let dimension = word(0).unwrap_or(0);
    vec![
        if dimension < 3 {
            choose(0, &["1d", "2d", "3d"])
        } else {
            enumerant(Enumeration::DIM, dimension)
        },
        choose(1, &["not_depth", "depth", "depth_unknown"]),
        choose(2, &["non_arrayed", "arrayed"]),
        choose(3, &["single_sampled", "multi_sampled"]),
        choose(4, &["known_at_runtime", "sampling_compatible", "rw_op_compatible"]),
        texel_format(word(5).unwrap_or(0)),
        choose(6, &["read", "write", "read_write"]),
    ]
}

/// `Rgba32f` is `rgba32float`, `Rg8Snorm` is `rg8snorm`, and `R16` is `r16unorm`.
fn texel_format(word: u32) -> String {
    let name = match grammar::enumerant_name(Enumeration::IMAGE_FORMAT, word) {
        None => return enumerant(Enumeration::IMAGE_FORMAT, word),
        Some("Unknown") => return "undefined".into(),
        Some("R11fG11fB10f") => return "rg11b10ufloat".into(),
        Some(name) => name.to_ascii_lowercase(),
    };
    let channels = name.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let kind = match &name[channels.len()..] {
        "" => "unorm",
        "f" => "float",
        "i" => "sint",
        "ui" => "uint",
        other => other,
    };
    format!("{channels}{kind}")
}

/// What an extended instruction's name starts with: `GLSL.std.450` gives `glsl`.
pub(crate) fn set_prefix(set: &str) -> String {
    match set.trim_start_matches("NonSemantic.").split('.').next() {
        Some("OpenCL") => "opencl".into(),
        Some("") | None => "extended".into(),
        Some(name) => snake_case(name),
    }
}

/// `ConvertFToS` is `convert_f_to_s`, and `TraceRayKHR` is `trace_ray_khr`.
pub(crate) fn snake_case(name: &str) -> String {
    let bytes = name.as_bytes();
    let mut snake = String::with_capacity(name.len() + 4);
    for (position, &byte) in bytes.iter().enumerate() {
        let starts_word = position > 0 && byte.is_ascii_uppercase() && {
            let (before, after) = (bytes[position - 1], bytes.get(position + 1));
            before.is_ascii_alphanumeric()
                && (!before.is_ascii_uppercase() || after.is_some_and(u8::is_ascii_lowercase))
        };
        if starts_word {
            snake.push('_');
        }
        snake.push(if byte.is_ascii_alphanumeric() {
            byte.to_ascii_lowercase().into()
        } else {
            '_'
        });
    }
    snake
}
