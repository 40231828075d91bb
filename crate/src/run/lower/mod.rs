//! Lowers an entry point and all that it calls to a [`Program`].
//!
//! Every value gets rows of its own, and every instruction becomes a few actions on rows. Types are
//! not validated, so nothing here trusts them. What cannot be lowered becomes a step that fails,
//! and stops only the runs that reach it.

mod algebra;
mod atomics;
mod composites;
mod control;
mod emit;
mod entry;
mod extended;
mod groups;
mod images;
mod operations;
mod pointers;
mod ports;
mod types;
mod variables;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::entry::Reach;
pub(crate) use self::entry::{Entry, entries};
use self::types::Layout;
use super::action::Action;
use super::codes::CANNOT_RUN;
use super::fault::Fault;
use super::memory::Memory;
use super::options::RunOptions;
use super::program::Program;
use super::registers::{Register, Registers};
use super::scalar::Scalar;
use super::shape::{Leaf, ShapeId, Shapes};
use crate::ir::{self, FunctionId, InstructionId, Target, TypeId, ValueId};
use crate::sort::SharedSort;
use crate::spirv::{AddressingModel, ExecutionMode};

type Lowered<T = ()> = Result<T, Fault>;

struct Lowerer<'a> {
    ir: &'a ir::Module,
    options: &'a RunOptions,
    program: Program,
    /// Whether pointers are addresses, as a kernel's are.
    is_physical: bool,
    pointer: Scalar,
    /// Each execution mode of the entry point with its first operand, which for some is a width.
    float_modes: FxHashSet<(u32, u32)>,
    /// The key of each port, and whether it is an input's, with how many ports have asked for it.
    keys: FxHashMap<(String, bool), u32>,
    /// The place among the ports of the first that has a buffer's address or a constant's id.
    buffers: FxHashMap<u64, usize>,
    specializations: FxHashMap<u32, usize>,
    /// The instruction that is being lowered, its operands, and its actions so far.
    instruction: Option<InstructionId>,
    operands: SmallVec<[ValueId; 6]>,
    actions: Vec<Action>,
    shapes: FxHashMap<(TypeId, Layout), Lowered<ShapeId>>,
    /// The shapes of physical pointers that are still to be told their pointees.
    pointers: Vec<(ShapeId, TypeId)>,
    leaves: FxHashMap<ShapeId, Rc<[Leaf]>>,
    /// The pointers that are the same in every run.
    addresses: FxHashMap<ValueId, u64>,
    /// The values of the root block that could not be made.
    failures: FxHashMap<ValueId, Fault>,
    constants: FxHashMap<(Scalar, u64), Register>,
    /// Rows for values that last one instruction: the free ones by their count, and those in use.
    free: FxHashMap<u32, Vec<u32>>,
    borrowed: Vec<Register>,
    slots: FxHashMap<Target, u32>,
    results: FxHashMap<FunctionId, Register>,
}

impl Program {
    /// Of the options, only `entry` and the specialization constants among the inputs matter here.
    pub fn new(ir: &ir::Module, options: &RunOptions) -> Result<Rc<Self>, Fault> {
        let entry = Entry::choose(ir, options.entry.as_deref())?;
        let (reach, mut lowerer) = (Reach::from(ir, &entry), Lowerer::new(ir, options, &entry));
        lowerer.root(&entry, &reach)?;
        lowerer.call_entry()?;
        for &function in &reach.functions {
            lowerer.function(function)?;
        }
        lowerer.program.functions = reach.functions;
        lowerer.finish()
    }
}

impl<'a> Lowerer<'a> {
    fn new(ir: &'a ir::Module, options: &'a RunOptions, entry: &Entry) -> Self {
        let addressing = ir.header.models.and_then(|[model, _]| AddressingModel::from_u32(model));
        let pointer =
            if addressing == Some(AddressingModel::Physical32) { Scalar::U32 } else { Scalar::U64 };
        let modes = &ir.function(entry.function).modes;
        let program = Program {
            entry: entry.name.clone(),
            function: entry.function,
            functions: Vec::new(),
            stage: entry.stage,
            ports: Vec::new(),
            shapes: Shapes::default(),
            steps: Vec::new(),
            starts: SecondaryMap::new(),
            slots: 0,
            loops: Vec::new(),
            setup: Vec::new(),
            prologue: Vec::new(),
            builtins: Vec::new(),
            workgroup_size: None,
            has_quads: modes.iter().any(|mode| mode.is(ExecutionMode::DerivativeGroupQuadsKHR)),
            has_atomics: false,
            has_barriers: false,
            has_derivatives: false,
            spans_workgroup: false,
            registers: Registers::new(),
            memory: Memory::new(pointer.width()),
            values: SecondaryMap::new(),
            pointees: FxHashMap::default(),
        };
        Self {
            ir,
            options,
            program,
            is_physical: matches!(
                addressing,
                Some(AddressingModel::Physical32 | AddressingModel::Physical64)
            ),
            pointer,
            float_modes: modes
                .iter()
                .filter_map(|mode| Some((mode.word, ir.word(*mode.operands.first()?)?)))
                .collect(),
            keys: FxHashMap::default(),
            buffers: FxHashMap::default(),
            specializations: FxHashMap::default(),
            instruction: None,
            operands: SmallVec::new(),
            actions: Vec::new(),
            shapes: FxHashMap::default(),
            pointers: Vec::new(),
            leaves: FxHashMap::default(),
            addresses: FxHashMap::default(),
            failures: FxHashMap::default(),
            constants: FxHashMap::default(),
            free: FxHashMap::default(),
            borrowed: Vec::new(),
            slots: FxHashMap::default(),
            results: FxHashMap::default(),
        }
    }

    fn finish(mut self) -> Lowered<Rc<Program>> {
        if let Some([x, y, z]) = self.ir.workgroup_size(self.program.function) {
            self.program.workgroup_size = Some([self.word(x)?, self.word(y)?, self.word(z)?]);
        }
        self.link_pointers();
        self.program.ports.shared_sort_by_key(|port| port.variable);
        Ok(Rc::new(self.program))
    }

    /// Starts on an instruction, and frees the rows that the last one borrowed.
    fn begin(&mut self, instruction: InstructionId) {
        (self.instruction, self.operands) =
            (Some(instruction), self.ir.spirv_operands(instruction));
        self.actions.clear();
        for register in self.borrowed.drain(..) {
            self.free.entry(register.count).or_default().push(register.row);
        }
    }

    /// How a message calls the instruction that is being lowered.
    fn subject(&self) -> String {
        let Some(instruction) = self.instruction else { return "this".into() };
        match (self.ir.opcode(instruction), self.ir.code(instruction)) {
            (_, ir::Code::Extended { import, number, .. }) => {
                let import = &self.ir.header.imports[import as usize];
                let name = import.set.instruction(number).map(|entry| entry.name().into());
                let name = name.unwrap_or_else(|| format!("instruction {number}"));
                format!("{name} of {}", &self.ir[import.name])
            }
            (Some(ir::Opcode { name: Some(name), .. }), _) => format!("Op{name}"),
            (Some(opcode), _) => format!("opcode {}", opcode.number),
            (None, _) => "this instruction".into(),
        }
    }

    fn not_modelled(&self) -> Fault {
        cannot_run(format!("{} is not modelled", self.subject()))
    }

    fn ill_typed(&self) -> Fault {
        cannot_run(format!(
            "{} cannot be run, because its operands do not have the types that it needs",
            self.subject()
        ))
    }

    /// A value's name, or else its id.
    fn name(&self, value: ValueId) -> String {
        let name = self.ir.name(value).filter(|name| !name.is_empty());
        name.or_else(|| self.ir.source_id(value)).unwrap_or("a value").into()
    }
}

fn cannot_run(message: String) -> Fault {
    Fault::new(CANNOT_RUN, message)
}
