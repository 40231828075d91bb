//! Reads a SPIR-V module into the IR.
//!
//! One SPIR-V instruction becomes at most one IR instruction, and one edge at most one terminator.
//! Every definition dominates its uses; making it visible there is left to propagation. The reader
//! takes any module that the stages before it give, however faulty: an id that it cannot resolve
//! becomes an opaque value or type, and a function that is not sound is left out.

mod annotations;
pub(crate) mod codes;
mod constants;
mod functions;
mod header;
mod ids;
mod instructions;
mod remarks;
mod structure;
mod types;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

pub(crate) use annotations::Annotations;

use self::ids::Meaning;
use crate::cfg::Program;
use crate::diagnostic::Findings;
use crate::ir::{
    self, Assembly, BlockId, Layout, OperandId, Origins, Room, StructId, TypeId, ValueId,
};
use crate::spirv::{self, Id, InstructionIndex, Op};
use crate::table::table;

/// The edges into a block would need more arguments than the limit allows. It holds a branch.
pub(crate) struct TooManyArguments(pub InstructionIndex);

pub(crate) fn read(
    assembly: &Assembly,
    program: &Program,
    findings: &mut Findings,
) -> Result<ir::Module, TooManyArguments> {
    let spirv = &*assembly.module;
    let room = room(spirv, program);
    let mut reader = Reader {
        spirv,
        program,
        annotations: &Annotations::new(spirv, program),
        ir: ir::Module::with_room(room),
        hidden: table(spirv.ids.len()),
        imports: FxHashMap::default(),
        references: Vec::new(),
        has_logical_copies: spirv.instructions.values().any(|it| it.op == Some(Op::CopyLogical)),
        meanings: table(spirv.ids.len()),
        layouts: SecondaryMap::new(),
        fixed_structs: EntitySet::new(),
        early_uses: Vec::new(),
        refines_buffers: types::buffer_pointers_stay_put(spirv),
        selector_suffix: None,
        searched_edges: 0,
    };
    reader.ir.origins =
        Origins { assembly: Some(assembly.clone()), ..Origins::with_room(room, spirv.ids.len()) };
    reader.ir.header.version = spirv.version;
    reader.ir.header.is_unstructured = !program.structured;
    reader.declare_structs();
    for &index in &program.globals {
        reader.instruction(index, BlockId::ROOT);
    }
    let functions = reader.declare_functions();
    for (declared, function) in functions.into_iter().zip(&program.functions) {
        reader.function_body(declared, function, findings)?;
    }
    reader.read_locations();
    reader.resolve_references();
    Ok(reader.ir)
}

/// Most instructions of a block become one of the IR's, and so does each edge.
fn room(spirv: &spirv::Module, program: &Program) -> Room {
    let mut room = Room { values: spirv.ids.len(), ..Room::default() };
    for function in &program.functions {
        room.edges += function.successors.edges().count();
        for block in function.blocks.values() {
            room.instructions += 1;
            for index in block.instructions().chain(block.terminator) {
                let arguments = spirv.arguments(index).len();
                let (instructions, operands) = match spirv[index].op {
                    Some(Op::Nop | Op::Line | Op::NoLine | Op::Branch | Op::SelectionMerge) => {
                        (0, 0)
                    }
                    Some(Op::Phi) => (0, arguments / 2),
                    Some(Op::BranchConditional) => (1, 1),
                    _ => (1, arguments),
                };
                room.instructions += instructions;
                room.operands += operands;
            }
        }
    }
    room.instructions += room.edges;
    room
}

struct Reader<'a> {
    spirv: &'a spirv::Module,
    program: &'a Program,
    annotations: &'a Annotations<'a>,
    ir: ir::Module,
    /// The values of the ids that the IR does not show: labels, debug information and its strings.
    hidden: SecondaryMap<Id, PackedOption<ValueId>>,
    /// The place of each instruction set among the header's imports.
    imports: FxHashMap<Id, u32>,
    /// The constants that stand for an id which had no value to give.
    references: Vec<(ValueId, Id)>,
    /// Whether an OpCopyLogical may need two equal arrays to be two types.
    has_logical_copies: bool,
    /// What each id means here: a function's own ids are forgotten at its end.
    meanings: SecondaryMap<Id, Meaning>,
    layouts: SecondaryMap<TypeId, Option<Layout>>,
    /// The structs whose members are all NonWritable.
    fixed_structs: EntitySet<StructId>,
    /// Operands in the root block that name a function, which is declared after them.
    early_uses: Vec<(OperandId, Id)>,
    /// Whether a buffer's pointers can take their space and access from its decorations.
    refines_buffers: bool,
    /// The last number that a selector's name may not have, once one has been named.
    selector_suffix: Option<u64>,
    /// How many edges the search for irreducible cycles has followed.
    searched_edges: usize,
}
