//! Says what a text is when it holds no module, and how to get one.

use super::classify::{Class, Line, classify};
use super::line;
use crate::diagnostic::Finding;
use crate::spirv::grammar::Table;
use crate::spirv::{self, codes};
use crate::text::Span;

/// Texts that are known by any one of their signs.
const FORMS: [(&[&str], &str); 8] = [
    (
        &["\x03\x02#\x07", "\x07#\x02\x03"],
        "this is a SPIR-V binary that was turned into text, which loses bytes: open the file \
         itself, or paste it as hex or base64",
    ),
    (
        &["<id> bound of", "Capability(Shader);", "MemoryModel(Logical"],
        "this is RenderDoc's view of a module, which is not assembly: save the binary from its \
         shader viewer and open that, or choose the disassembly type \"SPIR-V Asm\"",
    ),
    (
        &["spirv.module ", "spirv.func ", "spv.module ", "spv.func "],
        "this is MLIR's SPIR-V dialect, which is not assembly: make a binary of it with \
         mlir-translate --serialize-spirv",
    ),
    (
        &["module.dialect = ", "spv.Op"],
        "this is SPIR-T, which is not assembly: give the .spv file that it was made from or lifted to",
    ),
    (
        &["@dx.op.", "!dx.entryPoints"],
        "this is DXIL, not SPIR-V: compile the shader with dxc -spirv",
    ),
    (
        &["target triple = ", "define spir_", "define void @", "define dso_local "],
        "this is LLVM IR, not SPIR-V: translate it with llvm-spirv, or with llc and a spirv triple",
    ),
    (
        &["$B1: {"],
        "this is a structured IR, as Tint and Throughline print it: give the SPIR-V that it came from",
    ),
    (VALIDATOR_SIGNS, VALIDATOR),
];

const VALIDATOR_SIGNS: &[&str] = &[
    "error: line ",
    "VUID-",
    "SPIR-V is invalid",
    "SPIR-V module not valid",
    "<id> '",
    "<ID> ",
    "Validation Error",
];
const VALIDATOR: &str = "this is a validator's message, and not the module that it is about: give the \
                         module, as a .spv file or as spirv-dis prints it";

/// It starts with the magic number, and so would pass for a dump.
pub(super) fn translator_text(text: &str) -> Option<Finding> {
    let message = "this is the text form of the SPIR-V/LLVM translator (.spt), which is not \
                   assembly: make a binary of it with llvm-spirv -to-binary";
    is_translator_text(text).then(|| at_first_line(text, message))
}

/// It quotes an instruction, and so would pass for a piece of a module.
pub(super) fn validator_message(text: &str) -> Option<Finding> {
    is_validator_message(text).then(|| at_first_line(text, VALIDATOR))
}

pub(super) fn no_module(text: &str) -> Finding {
    if first_line(text).is_none() {
        let is_blank = text.trim_start_matches('\u{feff}').trim().is_empty();
        let message = if is_blank { spirv::EMPTY } else { "the input is empty but for comments" };
        return Finding::error(codes::EMPTY_INPUT, Span::default(), message.into());
    }
    let is_unreadable = |character: char| {
        character == '\u{fffd}' || (character.is_control() && !character.is_whitespace())
    };
    let message = match known_form(text) {
        Some(message) => message,
        None if text.chars().take(64).filter(|&character| is_unreadable(character)).count() > 1 => {
            "the input is neither text nor a SPIR-V binary, which starts with the magic number 0x07230203"
        }
        None => {
            "there is no SPIR-V here: no instruction, and no dump that starts with the magic number \
             0x07230203. Shader source must be compiled first, with glslang -V, Tint or naga"
        }
    };
    at_first_line(text, message)
}

/// Other IRs have lines that start with `%result =`, and so would pass for broken assembly.
pub(super) fn other_form(text: &str) -> Option<Finding> {
    known_form(text).map(|message| at_first_line(text, message))
}

fn known_form(text: &str) -> Option<&'static str> {
    let (_, message) =
        FORMS.iter().find(|(signs, _)| signs.iter().any(|sign| text.contains(sign)))?;
    Some(message)
}

fn at_first_line(text: &str, message: &str) -> Finding {
    Finding::error(codes::NOT_SPIRV, first_line(text).unwrap_or_default(), message.into())
}

/// The first that is neither blank nor a comment.
fn first_line(text: &str) -> Option<Span> {
    line::split(text).find_map(|(start, line)| {
        let content = line.trim_start_matches('\u{feff}').trim();
        (!content.is_empty() && !content.starts_with(';'))
            .then(|| Span::new(start, start + line.len()))
    })
}

/// Each line has a count of words and an opcode with no `Op`, perhaps as a test's pattern.
fn is_translator_text(text: &str) -> bool {
    let (mut counted, mut spelt) = (0, 0);
    for (_, line) in line::split(text) {
        let pattern = line.split_once(": ").filter(|(before, _)| before.contains("CHECK"));
        let mut words = pattern.map_or(line, |(_, pattern)| pattern).split_whitespace().peekable();
        let has_count = words.next_if(|word| word.parse::<u16>().is_ok()).is_some();
        let has_opcode = words.next().is_some_and(|word| Table::OPCODES.by_name(word).is_some());
        counted += usize::from((has_count || pattern.is_some()) && has_opcode);
        spelt += usize::from(line::anchor(line).is_some());
    }
    counted > spelt.max(1)
}

/// It quotes no more than one instruction at a time. `spirv-val` indents that by two spaces.
fn is_validator_message(text: &str) -> bool {
    let is_listed =
        |line: &str| line::anchor(line).is_some_and(|at| line::instruction(&line[at..]).is_some());
    let lines = classify(text);
    let quotes = lines.array_windows().filter(|[_, line]| is_listed(line.span.of(text)));
    let is_prose = |line: &Line| {
        let content = line.span.of(text);
        !is_listed(content)
            && matches!(line.class, Class::Foreign | Class::Attempt)
            && content.contains(' ')
    };
    let is_indented =
        |start: u32| ["\n  ", "\r  "].iter().any(|it| text[..start as usize].ends_with(it));
    let has_sign = VALIDATOR_SIGNS.iter().any(|sign| text.contains(sign));
    quotes.clone().all(|[above, _]| is_prose(above) || has_sign && !is_listed(above.span.of(text)))
        && (has_sign || quotes.clone().any(|[_, quote]| is_indented(quote.span.start)))
}
