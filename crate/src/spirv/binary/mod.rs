//! From a binary to a module and its disassembly, in one go.

mod decode;
mod names;
mod print;

pub(crate) use names::has_friendly_name;
pub(crate) use print::reprint;

use rustc_hash::FxHashMap;

use super::words::Fault;
use super::{Loaded, codes};
use crate::diagnostic::{Finding, Findings};
use crate::text::Span;

pub(crate) const MAGIC: u32 = 0x0723_0203;
pub(crate) const HEADER_WORDS: usize = 5;

/// Decodes as much as can be decoded. The findings point into the disassembly.
pub(crate) fn load(bytes: &[u8], raw_ids: bool, findings: &mut Findings) -> Loaded {
    let mut decoded = match words(bytes) {
        Ok(words) => decode::decode(words, bytes.len()),
        Err((code, message)) => {
            findings.add(Finding::error(code, Span::default(), message));
            return Loaded::default();
        }
    };
    names::assign(&mut decoded.module, raw_ids);
    let Some(text) = print::print(&mut decoded.module, raw_ids) else {
        findings.add(print::too_large());
        return Loaded::default();
    };
    let module = decoded.report(&text, findings);
    module.warn_of_unknowns(findings);
    Loaded { text, module }
}

/// The disassembly of a sound binary, with these spellings for the ids of these numbers.
#[cfg_attr(not(feature = "wasm"), expect(dead_code, reason = "only the bindings ask for it"))]
pub(crate) fn print_with_names(bytes: &[u8], names: &FxHashMap<u32, &str>) -> Option<String> {
    let mut module = decode::decode(words(bytes).ok()?, bytes.len()).module;
    names::assign_given(&mut module, names);
    print::print(&mut module, false)
}

/// The whole words of a binary of either byte order, if it has a header.
fn words(bytes: &[u8]) -> Result<Vec<u32>, Fault> {
    let (chunks, _) = bytes.as_chunks::<4>();
    let mut words: Vec<u32> = chunks.iter().map(|chunk| u32::from_le_bytes(*chunk)).collect();
    if words.first() == Some(&MAGIC.swap_bytes()) {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    match words.first() {
        None if bytes.is_empty() => Err((codes::EMPTY_INPUT, super::EMPTY.into())),
        Some(&first) if first != MAGIC => Err((codes::NOT_SPIRV, not_spirv(first, bytes))),
        _ if words.len() < HEADER_WORDS => {
            let message =
                format!("the binary is cut short: it has {} of a header's 20 bytes", bytes.len());
            Err((codes::CUT_SHORT, message))
        }
        _ => Ok(words),
    }
}

fn not_spirv(first: u32, bytes: &[u8]) -> String {
    let [a, b, c, d] = first.to_le_bytes();
    let zero = memchr::memchr(0, bytes).map(|at| format!(" byte {at} is zero,"));
    format!(
        "the input is neither text nor a SPIR-V binary:{} it starts with {first:#010x} (the bytes \
         {a:02x} {b:02x} {c:02x} {d:02x}), and SPIR-V's magic number is {MAGIC:#010x}",
        zero.unwrap_or_default()
    )
}
