//! Extended instruction sets, by the names under which modules import them.

use super::{ANY_IDS, Entry, FIRST_SET, Slot, TABLES, Table};

/// What the instructions of a set are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SetFamily {
    Glsl,
    OpenCl,
    /// DebugInfo, OpenCL.DebugInfo.100, or any version of NonSemantic.Shader.DebugInfo.
    DebugInfo,
    /// Any other NonSemantic set.
    NonSemantic,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InstructionSet {
    pub family: SetFamily,
    /// None for a set that the grammar lacks.
    pub table: Option<Table>,
    /// Whether every operand of every instruction is an id, as in all NonSemantic sets.
    pub takes_only_ids: bool,
    /// Whether `spirv-as` knows its instructions only by number, so that a disassembly must too.
    pub is_numbered: bool,
}

impl InstructionSet {
    pub const UNKNOWN: Self =
        Self { family: SetFamily::Other, table: None, takes_only_ids: false, is_numbered: true };

    pub fn imported_as(name: &str) -> Self {
        let takes_only_ids = name.starts_with("NonSemantic.");
        let family = match name {
            "GLSL.std.450" => SetFamily::Glsl,
            "OpenCL.std" => SetFamily::OpenCl,
            "DebugInfo" | "OpenCL.DebugInfo.100" => SetFamily::DebugInfo,
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => SetFamily::DebugInfo,
            _ if takes_only_ids => SetFamily::NonSemantic,
            _ => SetFamily::Other,
        };
        // A later version of a NonSemantic set only adds to the earlier ones.
        let table = tables().find(|table| match table.row().name {
            known if takes_only_ids => without_version(known) == without_version(name),
            known if known.ends_with('.') => name.starts_with(known),
            known => known == name,
        });
        let is_numbered = family == SetFamily::NonSemantic
            && without_version(name) == name
            && name != "NonSemantic.DebugPrintf";
        Self { family, table, takes_only_ids, is_numbered }
    }

    /// The commonest set that has an instruction of this name.
    pub fn with_instruction(name: &str) -> Option<Self> {
        let table = tables().find(|table| table.by_name(name).is_some())?;
        Some(Self::imported_as(table.row().name))
    }

    pub fn instruction(self, number: u32) -> Option<Entry> {
        self.table?.by_value(number)
    }

    /// The operands of an instruction, if they can be told.
    pub fn slots(self, number: u32) -> Option<&'static [Slot]> {
        if self.takes_only_ids {
            return Some(ANY_IDS);
        }
        self.instruction(number).map(Entry::slots)
    }
}

fn tables() -> impl Iterator<Item = Table> {
    (FIRST_SET..TABLES.len() as u8).map(Table)
}

fn without_version(name: &str) -> &str {
    name.trim_end_matches(|character: char| character.is_ascii_digit()).trim_end_matches('.')
}
