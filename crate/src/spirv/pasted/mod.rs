//! Finds the module in a text that is not just assembly.

use super::Loaded;
use crate::diagnostic::Findings;

pub(super) fn load(text: &str, findings: &mut Findings) -> Loaded {
    if text.trim().is_empty() {
        findings.add(super::empty_input());
    }
    Loaded { text: text.into(), module: super::text::parse(text, findings), disassembled: false }
}
