//! Words and text: the grammar, the decoder, the assembler and the disassembler.
//!
//! Whatever the words or the text hold, they give a [`Module`] and the text that its spans point into.
//! Only faults of words and text are reported here; ids and control flow are validated later.

mod append;
pub(crate) mod binary;
pub(crate) mod codes;
mod float;
pub(crate) mod grammar;
pub(crate) mod literal;
mod module;
pub(crate) mod numbering;
pub(crate) mod splice;
mod suggest;
pub(crate) mod text;
mod unknown;
mod words;

pub(crate) use grammar::SetFamily;
pub(crate) use literal::parse_word;
pub use module::{FloatFormat, Version};
pub(crate) use module::{
    Id, Instruction, InstructionIndex, Module, NumberType, Operand, OperandKind, string_words,
};
pub(crate) use spirv_names::{
    AccessQualifier, AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode,
    ExecutionModel, FPRoundingMode, FunctionParameterAttribute, GlslStd450Op, GroupOperation,
    ImageFormat, ImageOperands, LinkageType, MemoryModel, Op, OpenclStd100Op,
    SamplerAddressingMode, SamplerFilterMode, Scope, StorageClass,
};
pub(crate) use suggest::suggest;
pub(crate) use text::lexer::{Lexer, TokenKind};

use crate::diagnostic::{Finding, Findings};
use crate::text::{Lines, Span};
use crate::{AssembleOptions, Assembled, DisassembleOptions, Disassembled, limits};

pub(crate) const EMPTY: &str = "the input is empty";

/// A binary's module, and its disassembly.
#[derive(Debug, Default)]
pub(crate) struct Loaded {
    pub text: String,
    pub module: Module,
}

/// Turns assembly into a binary, as `spirv-as` does.
///
/// The text must be plain assembly. Like `spirv-as`, this checks only what it needs for encoding:
/// the module may be invalid. No opcode is refused because of the version.
///
/// ```
/// use spirv_throughline::{AssembleOptions, assemble};
///
/// let assembled = assemble("OpCapability Shader", &AssembleOptions::default());
/// assert_eq!(assembled.binary[20..], [17, 0, 2, 0, 1, 0, 0, 0]);
///
/// let assembled = assemble("OpCapability Shadre", &AssembleOptions::default());
/// assert_eq!(assembled.diagnostics[0].message, "Shadre is not a Capability; did you mean Shader?");
/// ```
pub fn assemble(text: &str, options: &AssembleOptions) -> Assembled {
    let mut findings = Findings::default();
    let text = if fits(text.as_bytes(), &mut findings) { text } else { "" };
    let words = text::encode(text, options, &mut findings);
    let ok = findings.error_count() == 0;
    let binary =
        if ok { words.iter().flat_map(|word| word.to_le_bytes()).collect() } else { Vec::new() };
    Assembled { ok, binary, diagnostics: findings.locate(&Lines::new(text)) }
}

/// Turns a binary of either byte order into assembly, as `spirv-dis` does.
///
/// What the grammar lacks is printed by number, in a form that [`assemble`] reads back.
///
/// ```
/// use spirv_throughline::{AssembleOptions, DisassembleOptions, assemble, disassemble};
///
/// let binary = assemble("%1 = OpTypeInt 32 0", &AssembleOptions::default()).binary;
/// let disassembled = disassemble(&binary, &DisassembleOptions::default());
/// assert!(disassembled.assembly.ends_with("%uint = OpTypeInt 32 0\n"));
/// ```
pub fn disassemble(bytes: &[u8], options: &DisassembleOptions) -> Disassembled {
    let mut findings = Findings::default();
    let assembly = match fits(bytes, &mut findings) {
        true => binary::load(bytes, options.raw_ids, &mut findings).text,
        false => String::new(),
    };
    let diagnostics = findings.locate(&Lines::new(&assembly));
    Disassembled { ok: findings.error_count() == 0, assembly, diagnostics }
}

pub(crate) fn fits(input: &[u8], findings: &mut Findings) -> bool {
    let fits = input.len() <= limits::INPUT_BYTES;
    if !fits {
        let limit = limits::INPUT_BYTES >> 20;
        let message = format!("the input has {} bytes, and the limit is {limit} MiB", input.len());
        findings.add(Finding::error(limits::INPUT_TOO_LARGE, Span::default(), message));
    }
    fits
}

/// The start of a user's text that may be too long to show.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

impl Version {
    pub(crate) const LATEST: Self = Self { major: 1, minor: 6 };

    fn is_known(self) -> bool {
        self.major == Self::LATEST.major && self <= Self::LATEST
    }

    fn unknown(self, span: Span) -> Finding {
        let Self { major, minor } = self;
        let message =
            format!("version {major}.{minor} is not known, so it is read as 1.0 to 1.6 are");
        Finding::warning(codes::UNKNOWN_VERSION, span, message)
    }
}
