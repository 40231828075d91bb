//! The arenas that hold a module.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, EntityRef, EntitySet, ListPool, PrimaryMap, SecondaryMap};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::constant::ConstantKey;
use super::header::Header;
use super::types::TypeData;
use super::{
    Attribute, BlockId, BlockRole, Code, ControlId, ControlKind, Declaration, Decorated, EdgeId,
    FloatFormat, FunctionId, InstructionId, Kind, Mode, OperandId, Origins, Owner, Remarks, Source,
    Stage, Struct, StructId, Symbol, Target, Type, TypeId, ValueId,
};
use crate::spirv::grammar::Enumeration;

/// Types, constants, a root block and functions. `Display` prints it.
#[derive(Clone)]
pub struct Module {
    pub(super) symbols: IndexSet<Box<str>, FxBuildHasher>,
    pub(crate) header: Header,
    pub(crate) types: PrimaryMap<TypeId, TypeData>,
    /// The first type that has these parts.
    pub(super) types_by_parts: FxHashMap<Type, TypeId>,
    pub(super) declared_types: FxHashMap<(Type, Declaration), TypeId>,
    pub(crate) structs: PrimaryMap<StructId, Struct>,
    pub(crate) constants: IndexMap<ConstantKey, ValueId, FxBuildHasher>,
    pub(crate) values: PrimaryMap<ValueId, ValueData>,
    pub(crate) operands: PrimaryMap<OperandId, OperandData>,
    pub(crate) instructions: PrimaryMap<InstructionId, InstructionData>,
    pub(crate) blocks: PrimaryMap<BlockId, BlockData>,
    pub(crate) controls: PrimaryMap<ControlId, ControlData>,
    pub(crate) edges: PrimaryMap<EdgeId, EdgeData>,
    pub(crate) functions: PrimaryMap<FunctionId, FunctionData>,
    pub(crate) remarks: FxHashMap<ValueId, Remarks>,
    /// The attributes of parameters and receivers.
    pub(crate) value_attributes: FxHashMap<ValueId, Vec<Attribute>>,
    /// The attributes of instructions. A list never changes, and the first is empty.
    pub(super) attribute_lists: Vec<Vec<Attribute>>,
    /// The list that spells a mask with its parameters.
    pub(super) mask_lists: FxHashMap<Box<[ValueId]>, u32>,
    /// The list that spells such a list's mask, and then a result's decorations.
    pub(super) spelt_lists: FxHashMap<(u32, SmallVec<[Decorated; 1]>), u32>,
    /// The values that a type, a decoration or an execution mode names.
    pub(super) held: EntitySet<ValueId>,
    /// What each [`Form::Reference`](super::Form::Reference) names.
    pub(crate) referents: FxHashMap<ValueId, ValueId>,
    /// For each receiver that propagation added, the value that it carries.
    pub(crate) carried: SecondaryMap<ValueId, PackedOption<ValueId>>,
    pub(crate) origins: Origins,
    /// The literals of one word, and the spellings, which recur on nearly every line.
    pub(super) literals: FxHashMap<(Option<Enumeration>, u32), ValueId>,
    pub(super) enumerant_names: FxHashMap<(Enumeration, u32), Symbol>,
    pub(super) operation_names: FxHashMap<Code, Symbol>,
    pub(super) value_lists: ListPool<ValueId>,
    pub(super) operand_lists: ListPool<OperandId>,
    pub(super) block_lists: ListPool<BlockId>,
    pub(super) edge_lists: ListPool<EdgeId>,
    /// How many arguments all edges have.
    pub(super) argument_count: usize,
}

/// About how many of each thing a module is going to have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    pub instructions: usize,
    pub operands: usize,
    pub values: usize,
    pub edges: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Made(Source),
    /// By its place in the table of constants.
    Constant(u32),
}

#[derive(Clone)]
pub(crate) struct ValueData {
    pub ty: TypeId,
    pub definition: Definition,
    pub name: PackedOption<Symbol>,
    pub first_use: PackedOption<OperandId>,
}

pub(super) const HIDDEN: u32 = u32::MAX;

/// A node in its value's doubly linked list of uses, so that it can move in constant time.
#[derive(Clone)]
pub(crate) struct OperandData {
    pub value: ValueId,
    pub user: InstructionId,
    pub edge: PackedOption<EdgeId>,
    /// Among the edge's arguments, or else the user's operands. [`HIDDEN`] if it is only stated.
    pub position: u32,
    pub previous: PackedOption<OperandId>,
    pub next: PackedOption<OperandId>,
}

#[derive(Clone)]
pub(crate) struct InstructionData {
    pub kind: Kind,
    pub code: Code,
    /// It is kept for the writer alone, and walks pass it by: a label, debug information, a kernel's
    /// merge hint or a statement of the header. All its operands are hidden.
    pub is_hidden: bool,
    pub operands: EntityList<OperandId>,
    /// SPIR-V's operands, where they are not the ones shown.
    pub stated: Option<EntityList<OperandId>>,
    pub results: EntityList<ValueId>,
    pub edges: EntityList<EdgeId>,
    /// Its place among the module's lists of attributes.
    pub attributes: u32,
    /// None once it is removed.
    pub block: PackedOption<BlockId>,
    pub previous: PackedOption<InstructionId>,
    pub next: PackedOption<InstructionId>,
}

#[derive(Clone)]
pub(crate) struct BlockData {
    pub role: BlockRole,
    pub owner: Owner,
    /// The next block of the same control.
    pub sibling: PackedOption<BlockId>,
    pub parameters: EntityList<ValueId>,
    pub incoming: EntityList<EdgeId>,
    pub first: PackedOption<InstructionId>,
    pub last: PackedOption<InstructionId>,
    pub selectors: EntityList<ValueId>,
    pub is_default: bool,
}

#[derive(Clone)]
pub(crate) struct ControlData {
    pub kind: ControlKind,
    pub instruction: InstructionId,
    pub blocks: EntityList<BlockId>,
    pub exits: EntityList<EdgeId>,
    pub merge: Merge,
    /// The mask of its merge instruction and that mask's parameters, or nothing.
    pub hints: Vec<ValueId>,
}

/// Where the merge block of a control is, in a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Merge {
    /// Just after it.
    Own,
    /// After this scope, which holds the control and the joins that come before the merge block.
    After(ControlId),
    /// It has no merge instruction: it is a branch that leaves a construct, or a scope for a join.
    None,
}

#[derive(Clone)]
pub(crate) struct EdgeData {
    pub from: InstructionId,
    pub target: Target,
    pub arguments: EntityList<OperandId>,
}

#[derive(Clone)]
pub(crate) struct FunctionData {
    pub(super) value: ValueId,
    pub(super) parameters: EntityList<ValueId>,
    pub(super) return_type: TypeId,
    pub(super) body: PackedOption<BlockId>,
    pub attributes: Vec<Attribute>,
    /// Its FunctionControl mask.
    pub control: u32,
    /// The stages that it is an entry point of, and their modes.
    pub stages: Vec<Stage>,
    pub modes: Vec<Mode>,
    /// The type of an OpGraphARM.
    pub graph_type: Option<TypeId>,
    pub is_removed: bool,
    /// Its control flow is not the reader's, so its merges may no longer be what SPIR-V allows.
    pub is_restructured: bool,
    /// It has a body that could not be read, so nothing is known of what it does.
    pub is_left_out: bool,
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}

impl Module {
    /// A module with an empty root block.
    pub fn new() -> Self {
        let int = |signed| Type::Int { signed, width: 32 };
        let mut module = Self {
            symbols: IndexSet::default(),
            header: Header::default(),
            types: PrimaryMap::new(),
            types_by_parts: FxHashMap::default(),
            declared_types: FxHashMap::default(),
            structs: PrimaryMap::new(),
            constants: IndexMap::default(),
            values: PrimaryMap::new(),
            operands: PrimaryMap::new(),
            instructions: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            controls: PrimaryMap::new(),
            edges: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            remarks: FxHashMap::default(),
            value_attributes: FxHashMap::default(),
            attribute_lists: vec![Vec::new()],
            mask_lists: FxHashMap::default(),
            spelt_lists: FxHashMap::default(),
            held: EntitySet::new(),
            referents: FxHashMap::default(),
            carried: SecondaryMap::new(),
            origins: Origins::default(),
            literals: FxHashMap::default(),
            enumerant_names: FxHashMap::default(),
            operation_names: FxHashMap::default(),
            value_lists: ListPool::new(),
            operand_lists: ListPool::new(),
            block_lists: ListPool::new(),
            edge_lists: ListPool::new(),
            argument_count: 0,
        };
        for ty in [Type::Void, Type::Bool, int(true), int(false), Type::Float(FloatFormat::F32)] {
            module.add_type(ty);
        }
        module.add_block(BlockRole::Root, Owner::Module);
        module
    }

    /// An empty module whose arenas seldom move. An arena that moves leaves its old room behind,
    /// whereas room that is never used is never touched, so each gets half as much again.
    pub(crate) fn with_room(room: Room) -> Self {
        let Room { instructions, operands, values, edges } = room;
        let [instructions, operands, values, edges] =
            [instructions, operands, values, edges].map(|count| count + count / 2);
        let mut module = Self::new();
        module.instructions.reserve(instructions);
        module.values.reserve(values);
        module.operands.reserve(operands);
        module.edges.reserve(edges);
        module.blocks.reserve(edges);
        module.controls.reserve(edges / 2);
        // The shortest list takes four words.
        module.operand_lists = ListPool::with_capacity(4 * instructions);
        module.value_lists = ListPool::with_capacity(4 * values);
        module.edge_lists = ListPool::with_capacity(8 * edges);
        module.block_lists = ListPool::with_capacity(2 * edges);
        module
    }

    /// The handle of a string, which is the same each time. Indexing the module gives it back.
    pub fn symbol(&mut self, text: &str) -> Symbol {
        Symbol::new(
            self.symbols
                .get_index_of(text)
                .unwrap_or_else(|| self.symbols.insert_full(text.into()).0),
        )
    }
}

impl std::ops::Index<Symbol> for Module {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol.index()]
    }
}
