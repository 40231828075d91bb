//! The arenas that hold a module.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, EntityRef, ListPool, PrimaryMap};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    Attribute, BlockId, BlockRole, Constant, ControlId, ControlKind, EdgeId, FloatFormat,
    FunctionId, InstructionId, Kind, OperandId, Owner, Source, Struct, StructId, Symbol, Target,
    Type, TypeId, ValueId,
};

/// Types, constants, a root block and functions. `Display` prints it.
#[derive(Clone)]
pub struct Module {
    pub(super) symbols: IndexSet<Box<str>, FxBuildHasher>,
    pub(crate) types: IndexSet<Type, FxBuildHasher>,
    pub(crate) structs: PrimaryMap<StructId, Struct>,
    pub(crate) constants: IndexMap<(TypeId, Constant), ValueId, FxBuildHasher>,
    pub(crate) values: PrimaryMap<ValueId, ValueData>,
    pub(crate) operands: PrimaryMap<OperandId, OperandData>,
    pub(crate) instructions: PrimaryMap<InstructionId, InstructionData>,
    pub(crate) blocks: PrimaryMap<BlockId, BlockData>,
    pub(super) controls: PrimaryMap<ControlId, ControlData>,
    pub(super) edges: PrimaryMap<EdgeId, EdgeData>,
    pub(crate) functions: PrimaryMap<FunctionId, FunctionData>,
    pub(crate) parameter_attributes: FxHashMap<ValueId, Vec<Attribute>>,
    pub(super) value_lists: ListPool<ValueId>,
    pub(super) operand_lists: ListPool<OperandId>,
    pub(super) block_lists: ListPool<BlockId>,
    pub(super) edge_lists: ListPool<EdgeId>,
    /// How many arguments all edges have.
    pub(super) argument_count: usize,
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

/// A node in its value's doubly linked list of uses, so that it can move in constant time.
#[derive(Clone)]
pub(crate) struct OperandData {
    pub value: ValueId,
    pub user: InstructionId,
    pub edge: PackedOption<EdgeId>,
    /// Among the edge's arguments, or else the user's operands.
    pub position: u32,
    pub previous: PackedOption<OperandId>,
    pub next: PackedOption<OperandId>,
}

#[derive(Clone)]
pub(crate) struct InstructionData {
    pub kind: Kind,
    pub operands: EntityList<OperandId>,
    pub results: EntityList<ValueId>,
    pub edges: EntityList<EdgeId>,
    pub attributes: Vec<Attribute>,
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
pub(super) struct ControlData {
    pub kind: ControlKind,
    pub instruction: InstructionId,
    pub blocks: EntityList<BlockId>,
    pub exits: EntityList<EdgeId>,
}

#[derive(Clone)]
pub(super) struct EdgeData {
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
    pub is_entry_point: bool,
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
            types: [Type::Void, Type::Bool, int(true), int(false), Type::Float(FloatFormat::F32)]
                .into_iter()
                .collect(),
            structs: PrimaryMap::new(),
            constants: IndexMap::default(),
            values: PrimaryMap::new(),
            operands: PrimaryMap::new(),
            instructions: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            controls: PrimaryMap::new(),
            edges: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            parameter_attributes: FxHashMap::default(),
            value_lists: ListPool::new(),
            operand_lists: ListPool::new(),
            block_lists: ListPool::new(),
            edge_lists: ListPool::new(),
            argument_count: 0,
        };
        module.add_block(BlockRole::Root, Owner::Module);
        module
    }

    /// An empty module whose arenas seldom move while it gets about this many instructions.
    pub(crate) fn with_room(instructions: usize) -> Self {
        let mut module = Self::new();
        module.instructions.reserve(instructions);
        module.values.reserve(instructions);
        module.operands.reserve(2 * instructions);
        module.operand_lists = ListPool::with_capacity(5 * instructions);
        module.value_lists = ListPool::with_capacity(4 * instructions);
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
