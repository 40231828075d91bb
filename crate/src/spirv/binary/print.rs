//! Prints a decoded module as `spirv-dis` would, and records where everything went.
//!
//! The text assembles to the same instructions. Words that have no spelling are `!` immediates,
//! and an instruction that has none is an `OpUnknown`.

use std::fmt::Write;

use crate::diagnostic::Finding;
use crate::limits;
use crate::spirv::grammar;
use crate::spirv::{InstructionIndex, Module, OperandKind, SetFamily, Version};
use crate::text::{Span, push_short};

/// Opcodes start in the column after this.
const INDENT: &str = "               ";

/// The registered generators, by number.
const GENERATORS: &str = "Khronos|LunarG|Valve|Codeplay|NVIDIA|ARM|Khronos LLVM/SPIR-V Translator|\
    Khronos SPIR-V Tools Assembler|Khronos Glslang Reference Front End|Qualcomm|AMD|Intel|\
    Imagination|Google Shaderc over Glslang|Google spiregg|Google rspirv|\
    X-LEGEND Mesa-IR/SPIR-V Translator|Khronos SPIR-V Tools Linker|Wine VKD3D Shader Compiler|\
    Tellusim Clay Shader Compiler|W3C WebGPU Group WHLSL Shader Translator|Google Clspv|\
    LLVM MLIR SPIR-V Serializer|Google Tint Compiler|Google ANGLE Shader Compiler|\
    Netease Games Messiah Shader Compiler|Xenia Xenia Emulator Microcode Translator|\
    Embark Studios Rust GPU Compiler Backend|gfx-rs community Naga|\
    Mikkosoft Productions MSP Shader Compiler|SpvGenTwo community SpvGenTwo SPIR-V IR Tools|\
    Google Skia SkSL|TornadoVM Beehive SPIRV Toolkit|DragonJoker ShaderWriter|\
    Rayan Hatout SPIRVSmith|Saarland University Shady|Taichi Graphics Taichi|\
    heroseh Hero C Compiler|Meta SparkSL|SirLynix Nazara ShaderLang Compiler|\
    Khronos Slang Compiler|Zig Software Foundation Zig Compiler|Rendong Liang spq|\
    LLVM LLVM SPIR-V Backend";

/// Gives nothing if the text would pass the limit.
pub(super) fn print(module: &mut Module, raw_ids: bool) -> Option<String> {
    let mut out = String::with_capacity(module.words.len() * 16);
    header(module, &mut out);
    instructions(module, raw_ids, out)
}

/// Prints a module that was read from a text, with that text's names.
pub(crate) fn reprint(module: &Module) -> Option<String> {
    let version =
        module.version.map(|Version { major, minor }| format!("; Version: {major}.{minor}\n"));
    instructions(&mut module.clone(), false, version.unwrap_or_default())
}

fn instructions(module: &mut Module, raw_ids: bool, mut out: String) -> Option<String> {
    for index in module.instructions.keys() {
        instruction(module, index, raw_ids, &mut out);
        if out.len() > limits::PRINTED_BYTES {
            return None;
        }
    }
    Some(out)
}

pub(super) fn too_large() -> Finding {
    let message =
        format!("the disassembly passes the limit of {} MiB", limits::PRINTED_BYTES >> 20);
    Finding::error(limits::OUTPUT_TOO_LARGE, Span::default(), message)
}

fn header(module: &Module, out: &mut String) {
    let [_, version, generator, bound, schema, ..] = module.words[..] else { return };
    let [_, major, minor, _] = version.to_be_bytes();
    let (tool, revision) = (generator >> 16, generator & 0xffff);
    let unregistered = format!("Unknown({tool})");
    let tool = GENERATORS.split('|').nth(tool as usize).unwrap_or(&unregistered);
    let _ = write!(
        out,
        "; SPIR-V\n; Version: {major}.{minor}\n; Generator: {tool}; {revision}\n; Bound: {bound}\n\
         ; Schema: {schema}\n"
    );
}

fn instruction(module: &mut Module, index: InstructionIndex, raw_ids: bool, out: &mut String) {
    let instruction = &module[index];
    let operands = instruction.operands.clone();
    let name = grammar::opcode_name(instruction.opcode).filter(|_| !instruction.damaged);
    let assigned = name.and(instruction.result).map(|result| module.ids[result].name);

    let taken = assigned.map_or(0, |name| (name.end - name.start) as usize + " = ".len());
    let start = out.len() + INDENT.len().saturating_sub(taken);
    out.push_str(INDENT);
    out.truncate(start);
    let result_span = assigned.map(|name| {
        name.push_from(&module.names, out);
        let span = Span::new(start, out.len());
        out.push_str(" = ");
        span
    });
    out.push_str("Op");
    match name {
        Some(name) => push_short(out, name),
        None => {
            let _ = write!(out, "Unknown({}, {})", instruction.opcode, module.word_count(index));
        }
    }

    // After an immediate, an assembler no longer follows the grammar, so it knows no names.
    let mut follows_grammar = name.is_some();
    for position in operands {
        let operand = module.operands[position as usize];
        module.operands[position as usize].span = match result_span {
            Some(span) if matches!(operand.kind, OperandKind::Result) => span,
            _ => {
                out.push(' ');
                let start = out.len();
                if let Some(id) = operand.id() {
                    module.ids[id].name.push_from(&module.names, out);
                } else if raw_ids && is_non_semantic_opcode(module, index, operand.kind) {
                    module.write_words(&operand, "", out);
                } else if !operand.verbatim
                    && (follows_grammar || operand.kind == OperandKind::String)
                {
                    module.write_literal(index, &operand, out);
                } else {
                    module.write_words(&operand, if follows_grammar { "!" } else { "" }, out);
                    follows_grammar = false;
                }
                Span::new(start, out.len())
            }
        };
    }
    module.instructions[index].span = Span::new(start, out.len());
    out.push('\n');
}

/// Every version of `spirv-as` takes these by number, and only some know their names.
fn is_non_semantic_opcode(module: &Module, index: InstructionIndex, kind: OperandKind) -> bool {
    kind == OperandKind::ExtendedOpcode
        && module.extended(index).is_some_and(|extended| extended.family == SetFamily::NonSemantic)
}
