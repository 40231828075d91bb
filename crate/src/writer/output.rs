//! The writer's state: the words of each section so far, and the id of all that has one.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::WriteError;
use crate::ir::{InstructionId, Location, Module, TypeId, ValueId};
use crate::limits;
use crate::spirv::binary::MAGIC;
use crate::spirv::numbering::Numbers;
use crate::spirv::{Id, InstructionIndex, Op, Version};
use crate::table::table;

/// The operands of one instruction.
pub(super) type Words = SmallVec<[u32; 12]>;

/// How many words can follow an instruction's first.
pub(super) const MOST_OPERAND_WORDS: usize = 0xfffe;

/// In the order of a module. What is said of the functions' values is kept apart, so that it does not
/// matter whether a type is declared before them or at its first use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    SamplerAddressing,
    EntryPoints,
    Modes,
    Strings,
    Sources,
    Names,
    LocalNames,
    Processes,
    GroupDecorations,
    Groups,
    Decorations,
    LocalDecorations,
    Declarations,
    GraphEntryPoints,
    Functions,
}

/// Something that stands outside the functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Type(TypeId),
    Constant(ValueId),
    Instruction(InstructionId),
}

/// The state of an attempt to write an item.
pub(super) struct Attempt {
    pub origin: Option<InstructionIndex>,
    /// What has to be written before it.
    pub missing: Vec<Item>,
    /// The operands of the OpTypeForwardPointers that have to stand just before it.
    pub forward: Vec<[u32; 2]>,
}

pub(super) struct Writer<'a> {
    pub ir: &'a Module,
    sections: [Vec<u32>; Section::Functions as usize + 1],
    error: Option<WriteError>,

    pub numbers: &'a Numbers,
    last_number: u32,
    highest_written: u32,
    pub type_ids: SecondaryMap<TypeId, u32>,
    pub value_ids: SecondaryMap<ValueId, u32>,
    pub import_ids: Vec<u32>,

    pub declared_types: EntitySet<TypeId>,
    pub declared_constants: EntitySet<ValueId>,
    pub declared_instructions: EntitySet<InstructionId>,
    /// The ids of the types and constants that have been written.
    pub declared_ids: FxHashSet<u32>,
    /// The id of each plain type and constant, by its opcode and operands.
    pub shared: FxHashMap<(u16, Words), u32>,
    pub attempt: Option<Attempt>,
    /// Items that have been named ahead of their declarations.
    pub promised: Vec<Item>,
    /// Where the first function of the module that was read starts.
    pub first_function: Option<InstructionIndex>,
    /// What the things that were built need, beyond the header's own capabilities.
    pub capabilities: Vec<u32>,

    /// For a value of the function in hand, the place of its block, from 1. Else 0.
    pub places: SecondaryMap<ValueId, u32>,
    pub place: u32,
    pub location: Option<Location>,
}

impl<'a> Writer<'a> {
    pub fn new(ir: &'a Module, numbers: &'a Numbers) -> Self {
        let mut writer = Self {
            ir,
            sections: Default::default(),
            error: None,
            numbers,
            last_number: numbers.values().copied().max().unwrap_or(0),
            highest_written: 0,
            type_ids: table(ir.types.len()),
            value_ids: table(ir.values.len()),
            import_ids: Vec::new(),
            declared_types: EntitySet::new(),
            declared_constants: EntitySet::new(),
            declared_instructions: EntitySet::new(),
            declared_ids: FxHashSet::default(),
            shared: FxHashMap::default(),
            attempt: None,
            promised: Vec::new(),
            first_function: None,
            capabilities: Vec::new(),
            places: table(ir.values.len()),
            place: 0,
            location: None,
        };
        writer.import_ids = ir.header.imports.iter().map(|it| writer.number(it.id)).collect();
        let starts = ir.functions.keys().map(|it| writer.origin_of_value(ir.function_value(it)));
        writer.first_function = starts.flatten().min();
        writer
    }

    /// The number of one of the module's own ids, or else a new one.
    pub fn number(&mut self, id: Option<Id>) -> u32 {
        let number = id.map(|id| self.numbers[id]).unwrap_or_else(|| {
            self.last_number = self.last_number.saturating_add(1);
            self.last_number
        });
        self.highest_written = self.highest_written.max(number);
        number
    }

    /// The id of a value, whether or not its definition has been written yet.
    #[inline]
    pub fn reserve(&mut self, value: ValueId) -> u32 {
        if self.value_ids[value] == 0 {
            self.value_ids[value] = self.number(self.ir.origins.id(value));
        }
        self.value_ids[value]
    }

    pub fn origin_of_value(&self, value: ValueId) -> Option<InstructionIndex> {
        self.ir.origins.assembly.as_ref()?.module.definition(self.ir.origins.id(value)?)
    }

    pub fn emit(&mut self, section: Section, op: Op, operands: &[u32]) {
        self.emit_opcode(section, op as u16, operands);
    }

    /// For an instruction that has no result, or whose result is among these operands.
    pub fn emit_once(&mut self, section: Section, op: Op, operands: &[u32]) {
        if self.shared.insert((op as u16, operands.into()), 0).is_none() {
            self.emit(section, op, operands);
        }
    }

    #[inline]
    pub fn emit_opcode(&mut self, section: Section, opcode: u16, operands: &[u32]) {
        if operands.len() > MOST_OPERAND_WORDS {
            let count = operands.len() + 1;
            self.fail(format!("an instruction would have {count} words, and 65535 is the limit"));
        }
        let words = &mut self.sections[section as usize];
        words.push((operands.len() as u32 + 1) << 16 | u32::from(opcode));
        words.extend_from_slice(operands);
    }

    /// Only the first fault is told. Gives a word to go on with.
    pub fn fail(&mut self, message: String) -> u32 {
        self.error.get_or_insert(WriteError::new(message));
        0
    }

    /// Runs `write`, and lays any fault of it at an instruction's door.
    #[inline]
    pub fn blaming<T>(
        &mut self,
        instruction: InstructionId,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (was_sound, result) = (self.error.is_none(), write(self));
        if let Some(error) = self.error.as_mut().filter(|_| was_sound) {
            error.instruction.get_or_insert(instruction);
        }
        result
    }

    pub fn version(&self) -> Version {
        self.ir.header.version.unwrap_or(Version::LATEST)
    }

    pub fn finish(mut self) -> Result<Vec<u8>, WriteError> {
        if self.highest_written >= limits::ID_BOUND {
            self.fail(format!("the ids would pass their bound's limit of {}", limits::ID_BOUND));
        }
        let Version { major, minor } = self.version();
        if let Some(error) = self.error {
            return Err(error);
        }
        // Generator 0 is for tools that have not registered a number.
        let start =
            [MAGIC, u32::from_be_bytes([0, major, minor, 0]), 0, self.highest_written + 1, 0];
        let words = self.sections.iter().map(Vec::len).sum::<usize>() + start.len();
        let mut bytes = Vec::with_capacity(4 * words);
        for section in std::iter::once(&start[..]).chain(self.sections.iter().map(Vec::as_slice)) {
            bytes.extend(section.iter().flat_map(|word| word.to_le_bytes()));
        }
        Ok(bytes)
    }
}
