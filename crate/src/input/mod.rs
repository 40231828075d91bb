//! Finds the module in a text that is not just assembly. There are two kinds:
//!
//! - A *listing* is instruction lines with something around and before them. It is unwrapped
//!   into plain assembly, which is read, and every span is then carried back to the text as given.
//! - A *dump* is a run of numbers, or base64, that starts with the magic number. It is read as the
//!   binary that it spells.
//!
//! What is passed over is named in a note. A line between a module's first and last is either
//! read, reported, or named in a note of its own.

mod base64;
mod dump;
mod explain;
mod extent;
mod line;
mod listing;
mod margin;
mod numbers;
#[cfg(test)]
mod tests;
mod unescape;
mod view;

use self::listing::Listing;
use crate::Input;
use crate::diagnostic::Findings;
use crate::spirv::{self, Loaded, Module, fits};

/// Makes as much of a module as the input allows. The findings point into the text that it gives.
pub(crate) fn load(input: Input, findings: &mut Findings) -> Loaded {
    match input {
        Input::Binary(bytes) if fits(bytes, findings) => {
            spirv::binary::load(bytes, false, findings)
        }
        Input::Text(text) if fits(text.as_bytes(), findings) => {
            match spirv::text::parse_if_plain(text, findings) {
                Some(module) => Loaded { text: text.into(), module, disassembled: false },
                None => load_pasted(text, findings),
            }
        }
        _ => Loaded::default(),
    }
}

fn load_pasted(text: &str, findings: &mut Findings) -> Loaded {
    let as_given = |module| Loaded { text: text.into(), module, disassembled: false };
    let listing = Listing::find(text);
    // An instruction quoted beside a dump does not outweigh it, but a whole module before it does.
    let whole = listing.as_ref().filter(|listing| listing.is_whole());
    let search_end = whole.map_or(text.len(), Listing::start);
    if let Some(dump) = dump::find(text, 0, search_end) {
        return dump.load(text, findings).unwrap_or_else(|| as_given(Module::default()));
    }
    match listing {
        Some(listing) if listing.is_whole() || !explain::is_glslang_listing(text) => {
            as_given(listing.read(text, findings))
        }
        _ => {
            findings.add(explain::no_module(text));
            as_given(Module::default())
        }
    }
}
