//! From a binary to a module and its disassembly, in one go.

mod decode;
mod names;
mod print;

use super::{Loaded, codes};
use crate::diagnostic::{Finding, Findings};
use crate::text::Span;

pub(super) const MAGIC: u32 = 0x0723_0203;
pub(super) const HEADER_WORDS: usize = 5;

/// Decodes as much as can be decoded. The findings point into the disassembly.
pub(super) fn load(bytes: &[u8], raw_ids: bool, findings: &mut Findings) -> Loaded {
    let nothing = Loaded { disassembled: true, ..Loaded::default() };
    let mut decoded = match words(bytes) {
        Ok(words) => decode::decode(words, bytes.len()),
        Err(finding) => {
            findings.add(finding);
            return nothing;
        }
    };
    names::assign(&mut decoded.module, raw_ids);
    let Some(text) = print::print(&mut decoded.module) else {
        findings.add(print::too_large());
        return nothing;
    };
    let module = decoded.report(&text, findings);
    module.warn_of_unknowns(findings);
    Loaded { text, module, disassembled: true }
}

/// The whole words of a binary of either byte order, if it has a header.
fn words(bytes: &[u8]) -> Result<Vec<u32>, Finding> {
    let error = |code, message| Err(Finding::error(code, Span::default(), message));
    let (chunks, _) = bytes.as_chunks::<4>();
    let mut words: Vec<u32> = chunks.iter().map(|chunk| u32::from_le_bytes(*chunk)).collect();
    if words.first() == Some(&MAGIC.swap_bytes()) {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    match words.first() {
        None if bytes.is_empty() => Err(super::empty_input()),
        Some(&first) if first != MAGIC => error(
            codes::NOT_SPIRV,
            format!(
                "the input is neither text nor a SPIR-V binary: it starts with {first:#010x} (the \
                 bytes {}), and SPIR-V's magic number is {MAGIC:#010x}",
                chunks[0].map(|byte| format!("{byte:02x}")).join(" "),
            ),
        ),
        _ if words.len() < HEADER_WORDS => error(
            codes::CUT_SHORT,
            format!("the binary is cut short: it has {} of a header's 20 bytes", bytes.len()),
        ),
        _ => Ok(words),
    }
}
