//! Reads a SPIR-V module into the IR.
//!
//! One SPIR-V instruction becomes at most one IR instruction, and one edge at most one terminator.
//! Every definition dominates its uses; making it visible there is left to propagation. The reader
//! takes any module that the stages before it give, however faulty: an id that it cannot resolve
//! becomes an opaque value or type, and a function that is not sound is left out.

mod annotations;
mod attributes;
pub(crate) mod codes;
mod constants;
mod functions;
mod ids;
mod instructions;
mod layout;
mod provenance;
mod spellings;
mod structure;
mod types;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

pub(crate) use annotations::Annotations;
pub(crate) use provenance::{Added, Identity, Mention, Origin, Provenance, Subject};

use self::ids::Meaning;
use self::layout::Layout;
use crate::Names;
use crate::cfg::Program;
use crate::diagnostic::Findings;
use crate::ir::{self, BlockId, OperandId, StructId, Symbol, TypeId, ValueId};
use crate::spirv::grammar::Enumeration;
use crate::spirv::{self, Id, InstructionIndex};
use crate::table::table;

/// The edges into a block would need more arguments than the limit allows. It holds a branch.
pub(crate) struct TooManyArguments(pub InstructionIndex);

pub(crate) fn read(
    spirv: &spirv::Module,
    program: &Program,
    names: Names,
    findings: &mut Findings,
) -> Result<(ir::Module, Provenance), TooManyArguments> {
    // Most instructions become one of the IR's. Past this many, tables grow as they turn out to.
    let room = spirv.instructions.len().min(1 << 18);
    let mut reader = Reader {
        spirv,
        program,
        names,
        annotations: &Annotations::new(spirv, program),
        ir: ir::Module::with_room(room),
        provenance: Provenance::with_room(room, spirv.ids.len()),
        meanings: table(spirv.ids.len()),
        layouts: SecondaryMap::new(),
        fixed_structs: EntitySet::new(),
        literals: FxHashMap::default(),
        enumerant_names: FxHashMap::default(),
        operation_names: FxHashMap::default(),
        early_uses: Vec::new(),
        refines_buffers: types::buffer_pointers_stay_put(spirv),
        selector_suffix: None,
        searched_edges: 0,
    };
    reader.declare_structs();
    for &index in &program.globals {
        reader.instruction(index, BlockId::ROOT);
    }
    let functions = reader.declare_functions();
    for (declared, function) in functions.into_iter().zip(&program.functions) {
        reader.function_body(declared, function, findings)?;
    }
    Ok((reader.ir, reader.provenance))
}

struct Reader<'a> {
    spirv: &'a spirv::Module,
    program: &'a Program,
    names: Names,
    annotations: &'a Annotations<'a>,
    ir: ir::Module,
    provenance: Provenance,
    /// What each id means here: a function's own ids are forgotten at its end.
    meanings: SecondaryMap<Id, Meaning>,
    layouts: SecondaryMap<TypeId, Option<Layout>>,
    /// The structs whose members are all NonWritable.
    fixed_structs: EntitySet<StructId>,
    /// The immediates of one word, which recur on nearly every line.
    literals: FxHashMap<(Option<Enumeration>, u32), ValueId>,
    enumerant_names: FxHashMap<(Enumeration, u32), Symbol>,
    /// By instruction set and opcode.
    operation_names: FxHashMap<(Option<Id>, u32), Symbol>,
    /// Operands in the root block that name a function, which is declared after them.
    early_uses: Vec<(OperandId, Id)>,
    /// Whether a buffer's pointers can take their space and access from its decorations.
    refines_buffers: bool,
    /// The last number that a selector's name may not have, once one has been named.
    selector_suffix: Option<u64>,
    /// How many edges the search for irreducible cycles has followed.
    searched_edges: usize,
}
