//! Says what a text is when it holds no module.

use super::line;
use crate::diagnostic::Finding;
use crate::spirv::{self, codes};
use crate::text::Span;

pub(super) fn no_module(text: &str) -> Finding {
    let lines = line::split(text)
        .map(|(start, line)| (start, line, line.trim_start_matches('\u{feff}').trim()));
    let mut lines = lines.filter(|(.., content)| !content.is_empty()).peekable();
    if lines.peek().is_none() {
        return Finding::error(codes::EMPTY_INPUT, Span::default(), spirv::EMPTY.into());
    }
    let Some((start, line, _)) = lines.find(|(.., content)| !content.starts_with(';')) else {
        let message = "the input is empty but for comments";
        return Finding::error(codes::EMPTY_INPUT, Span::default(), message.into());
    };
    let is_unreadable = |character: char| {
        character == '\u{fffd}' || (character.is_control() && !character.is_whitespace())
    };
    let message = if text.contains("\x03\x02#\x07") || text.contains("\x07#\x02\x03") {
        "this is a SPIR-V binary that was turned into text, which loses bytes: open the file \
         itself, or paste it as hex or base64"
    } else if is_glslang_listing(text) {
        "this is glslang's human-readable dump (-H), which is not assembly: use the .spv file, or \
         what spirv-dis prints for it"
    } else if text.chars().take(64).filter(|&character| is_unreadable(character)).count() > 1 {
        "the input is neither text nor a SPIR-V binary, which starts with the magic number 0x07230203"
    } else {
        "there is no SPIR-V here: no instruction, and no dump that starts with the magic number \
         0x07230203. Shader source must be compiled first, with glslang -V, Tint or naga"
    };
    Finding::error(codes::NOT_SPIRV, Span::new(start, start + line.len()), message.into())
}

/// glslang prints opcodes without their "Op", under a header of its own.
pub(super) fn is_glslang_listing(text: &str) -> bool {
    text.contains("// Id's are bound by")
        || line::split(text).any(|(_, line)| {
            line.starts_with("        ")
                && matches!(line.trim(), "FunctionEnd" | "Capability Shader")
        })
}
