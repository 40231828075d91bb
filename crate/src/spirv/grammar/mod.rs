//! The SPIR-V grammar: opcodes, enumerations and extended instruction sets.
//!
//! The build script packs rspirv's tables into static arrays. Looking up a name or a core
//! opcode takes constant time, and any other number is a binary search.

mod expected;
mod sets;
#[cfg(test)]
mod spirv_as;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use spirv_names::Op;

pub(crate) use expected::Expected;
pub(crate) use sets::{InstructionSet, SetFamily};

include!(concat!(env!("OUT_DIR"), "/grammar.rs"));

/// Opcodes from here on belong to extensions, and are few and far between.
const FIRST_EXTENSION_OPCODE: u16 = 512;

/// An instruction of the grammar. One that is newer than rspirv has no `Op`.
type Known = (Option<Op>, Entry);

/// By opcode.
static CORE_INSTRUCTIONS: LazyLock<Vec<Option<Known>>> =
    LazyLock::new(|| (0..FIRST_EXTENSION_OPCODE).map(search_instruction).collect());

/// For each table, its entries and their aliases.
static BY_NAME: LazyLock<Vec<FxHashMap<&str, Entry>>> = LazyLock::new(|| {
    // Of two entries with one name, the earlier wins.
    let entries = |row: &TableRow| (row.start..row.aliases_end).rev().map(Entry);
    TABLES.iter().map(|row| entries(row).map(|entry| (entry.name(), entry)).collect()).collect()
});

/// An opcode's name, without the "Op".
pub(crate) fn opcode_name(opcode: u16) -> Option<&'static str> {
    instruction(opcode).map(|(_, entry)| entry.name())
}

/// What the grammar knows of an opcode. The newest have no [`Op`].
#[inline]
pub(crate) fn instruction(opcode: u16) -> Option<Known> {
    CORE_INSTRUCTIONS
        .get(usize::from(opcode))
        .copied()
        .unwrap_or_else(|| search_instruction(opcode))
}

#[cold]
fn search_instruction(opcode: u16) -> Option<Known> {
    Some((Op::from_u32(opcode.into()), Table::OPCODES.by_value(opcode.into())?))
}

/// The name of a value, or of one bit of a mask.
pub(crate) fn enumerant_name(enumeration: Enumeration, value: u32) -> Option<&'static str> {
    enumeration.table().by_value(value).map(Entry::name)
}

/// The capabilities that declaring `capability` declares directly.
pub(crate) fn implied_capabilities(capability: u32) -> impl Iterator<Item = u32> {
    let first = IMPLIED_CAPABILITIES.partition_point(|&(key, _)| u32::from(key) < capability);
    let pairs = IMPLIED_CAPABILITIES[first..].iter();
    pairs.take_while(move |&&(key, _)| u32::from(key) == capability).map(|pair| pair.1.into())
}

pub(crate) const ANY_IDS: &[Slot] = &[Slot { kind: Kind::Id, count: Count::Any }];

/// A place for operands in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub kind: Kind,
    pub count: Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Count {
    One,
    Optional,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    ResultType,
    Result,
    Id,
    Integer,
    Float,
    String,
    /// A number of the result type.
    Constant,
    /// A number of the selector's type, then a label.
    Case,
    IdAndInteger,
    IdAndId,
    ExtendedOpcode,
    Opcode,
    Enumerant(Enumeration),
}

impl Kind {
    /// What an operand of this kind is called in a message. A pair goes by its first half.
    pub fn description(self) -> String {
        match self {
            Self::ResultType => "a result type",
            Self::Result => "a result id",
            Self::Id | Self::IdAndInteger | Self::IdAndId => "an id",
            Self::Integer | Self::Case => "an integer",
            Self::Float | Self::Constant => "a number",
            Self::String => "a string in double quotes",
            Self::ExtendedOpcode => "an extended instruction",
            Self::Opcode => "an operation",
            Self::Enumerant(enumeration) => {
                let name = enumeration.name();
                let vowel = name.starts_with(['A', 'E', 'I', 'O']) || name.starts_with("FP");
                return format!("{} {name}", if vowel { "an" } else { "a" });
            }
        }
        .into()
    }
}

/// A set of enumerants or mask bits, such as `StorageClass`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Enumeration(Table);

impl Enumeration {
    pub fn name(self) -> &'static str {
        self.0.row().name
    }

    pub fn is_mask(self) -> bool {
        self.0.row().is_mask
    }

    pub fn table(self) -> Table {
        self.0
    }

    /// What a word stands for: its value, or each of its bits from the lowest. None is unknown.
    pub fn parts(self, word: u32) -> impl Iterator<Item = Option<Entry>> {
        let mut rest = Some(word);
        std::iter::from_fn(move || {
            let word = rest?;
            let part = if self.is_mask() { word & word.wrapping_neg() } else { word };
            rest = Some(word ^ part).filter(|&rest| rest != 0);
            Some(self.0.by_value(part))
        })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (1..FIRST_SET).map(|number| Self(Table(number)))
    }
}

/// Named numbers: the opcodes, an enumeration, or the instructions of an extended set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Table(u8);

/// A table's entries are sorted by value from `start` to `end`, and its aliases follow.
struct TableRow {
    name: &'static str,
    is_mask: bool,
    start: u16,
    end: u16,
    aliases_end: u16,
}

impl Table {
    /// Their names lack the "Op".
    pub const OPCODES: Self = Self(0);

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn by_value(self, value: u32) -> Option<Entry> {
        let row = self.row();
        let values = &VALUES[row.start.into()..row.end.into()];
        // The first enumerants count up from 0.
        let is_in_place = values.get(value as usize) == Some(&value);
        let position =
            if is_in_place { value as usize } else { values.binary_search(&value).ok()? };
        Some(Entry(row.start + position as u16))
    }

    /// Aliases are found too.
    pub fn by_name(self, name: &str) -> Option<Entry> {
        BY_NAME[usize::from(self.0)].get(name).copied()
    }

    /// By value, without the aliases.
    pub fn entries(self) -> impl Iterator<Item = Entry> {
        (self.row().start..self.row().end).map(Entry)
    }

    fn row(self) -> &'static TableRow {
        &TABLES[usize::from(self.0)]
    }
}

/// An opcode, an enumerant or an extended instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry(u16);

impl Entry {
    /// The opcode that a word of assembly such as `OpLoad` names.
    pub fn opcode(word: &str) -> Option<Self> {
        Table::OPCODES.by_name(word.strip_prefix("Op")?)
    }

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    pub fn value(self) -> u32 {
        VALUES[usize::from(self.0)]
    }

    /// An instruction's operands, or the parameters that follow an enumerant.
    pub fn slots(self) -> &'static [Slot] {
        SIGNATURES[usize::from(SIGNATURE_OF[usize::from(self.0)])]
    }

    /// Where an instruction has its result among its operands: 1 if it has a result type.
    pub fn result_position(self) -> Option<usize> {
        self.slots().iter().take(2).position(|slot| slot.kind == Kind::Result)
    }

    /// An instruction's operands after the result type and the result.
    pub fn argument_slots(self) -> &'static [Slot] {
        &self.slots()[self.result_position().map_or(0, |position| position + 1)..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_found_by_its_name_and_by_its_value() {
        for table in (0..TABLES.len() as u8).map(Table) {
            for entry in table.entries() {
                assert_eq!(table.by_name(entry.name()), Some(entry), "{}", entry.name());
                assert_eq!(table.by_value(entry.value()), Some(entry), "{}", entry.name());
            }
        }
    }

    #[test]
    fn an_alias_has_the_value_of_todays_name() {
        for (table, alias, name) in [
            (Table::OPCODES, "DecorateStringGOOGLE", "DecorateString"),
            (Table::OPCODES, "FPGARegINTEL", "FPGARegALTERA"),
            (Enumeration::STORAGE_CLASS.table(), "RayPayloadNV", "RayPayloadKHR"),
            (Enumeration::CAPABILITY.table(), "ShadingRateNV", "FragmentDensityEXT"),
            (Enumeration::MEMORY_ACCESS.table(), "NonPrivatePointerKHR", "NonPrivatePointer"),
        ] {
            let value = table.by_name(alias).unwrap().value();
            assert_eq!(table.by_value(value).unwrap().name(), name);
        }
    }

    #[test]
    fn geometry_implies_shader() {
        use spirv_names::Capability::{Geometry, Shader};
        assert_eq!(implied_capabilities(Geometry as u32).collect::<Vec<_>>(), [Shader as u32]);
    }
}
