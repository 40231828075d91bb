//! An entry point in the form that a machine runs: a flat list of steps over rows of registers.
//!
//! Each block, and the place after each control, has a *slot* in which lanes wait for it. A
//! terminator puts its lanes into its target's slot. The machine goes through the list in the order
//! of the text, so a control reconverges its lanes.

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::action::Action;
use super::fault::Fault;
use super::memory::Memory;
use super::registers::{Register, Registers};
use super::shape::{ShapeId, Shapes};
use super::value::Value;
use crate::ir::{BlockId, EdgeId, FunctionId, InstructionId, Stage, ValueId};
use crate::spirv::BuiltIn;

pub(crate) struct Program {
    /// The name of the entry point or the function.
    pub entry: String,
    pub function: FunctionId,
    /// That function, and then all that it may call.
    pub functions: Vec<FunctionId>,
    /// None for a function that is no entry point.
    pub stage: Option<Stage>,
    /// In the order of their declarations.
    pub ports: Vec<Port>,
    pub shapes: Shapes,
    pub(super) steps: Vec<Step>,
    /// The first step of each function.
    pub(super) starts: SecondaryMap<FunctionId, Start>,
    pub(super) slots: u32,
    pub(super) loops: Vec<Loop>,
    /// What is done once, for one lane, and what is done before each workgroup, for all.
    pub(super) setup: Vec<Action>,
    pub(super) prologue: Vec<Action>,
    /// The built-in inputs that follow from a lane's place.
    pub(super) builtins: Vec<(BuiltIn, Register)>,
    pub(super) workgroup_size: Option<[u32; 3]>,
    /// Whether four neighbouring lanes of a workgroup are a square, for derivatives.
    pub(super) has_quads: bool,
    pub(super) has_atomics: bool,
    pub has_barriers: bool,
    pub has_derivatives: bool,
    /// Whether an instruction takes values from all of a workgroup at once.
    pub(super) spans_workgroup: bool,
    /// One lane, with the constants.
    pub(super) registers: Registers,
    pub(super) memory: Memory,
    pub(super) values: SecondaryMap<ValueId, Option<(Register, ShapeId)>>,
    /// How what each pointer points at is laid out.
    pub(super) pointees: FxHashMap<ValueId, ShapeId>,
}

/// An input, an output or both.
#[derive(Clone, Debug)]
pub(crate) struct Port {
    /// Such as `binding 0.1`. An input and an output may have the same.
    pub key: String,
    pub name: Option<String>,
    /// The variable, the parameter or the specialization constant. For a result, the function.
    pub variable: ValueId,
    pub shape: ShapeId,
    pub role: Role,
    pub is_input: bool,
    pub is_output: bool,
    /// Whether it is a fragment's input whose floats change from pixel to pixel. No built-in is.
    pub is_interpolated: bool,
    pub(super) address: u64,
    /// What a fault of its input points at. A parameter has none.
    pub(super) declaration: Option<InstructionId>,
    /// The value that a specialization constant was given when the program was made.
    pub(super) settled: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A stage's input or output that has a location.
    Varying,
    BuiltIn(BuiltIn),
    /// A buffer, an image, a sampler or another variable that all lanes share.
    Resource,
    Specialization,
    /// A function's parameter or its result.
    Argument,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    pub step: u32,
    /// The slot of the function's body.
    pub slot: u32,
}

pub(super) struct Loop {
    pub instruction: InstructionId,
    /// How a message calls it.
    pub name: String,
    pub steps: Range<u32>,
}

pub(super) enum Step {
    /// One instruction of the IR. Its weight is about how many rows it touches.
    Instruction { instruction: InstructionId, weight: u32, actions: Box<[Action]>, flow: Flow },
    /// Takes up the lanes that wait in a slot. If there is none, goes on at `skip`.
    Enter { slot: u32, block: Option<BlockId>, skip: u32 },
    /// Goes back to the start of one of the loops if lanes wait in any of these slots.
    Repeat { slots: Box<[u32]>, looped: u32 },
    /// The end of a function, where the lanes that have returned wait in `slot`.
    Leave { slot: u32 },
}

/// Where an instruction's lanes go after its actions.
pub(super) enum Flow {
    Next,
    Jump(Way),
    /// The first way is for the lanes in which the condition holds.
    Branch {
        condition: u32,
        ways: Box<[Way; 2]>,
    },
    Switch(Box<Switch>),
    /// The actions pass the arguments, and `after` takes the result.
    Call {
        function: FunctionId,
        after: Box<[Action]>,
    },
    Barrier,
    Demote,
    Kill,
    Unreachable,
    Fail(Rc<Fault>),
}

impl Flow {
    pub fn ways(&self) -> &[Way] {
        match self {
            Self::Jump(way) => std::slice::from_ref(way),
            Self::Branch { ways, .. } => &ways[..],
            Self::Switch(switch) => &switch.ways,
            _ => &[],
        }
    }
}

pub(super) struct Switch {
    pub selector: u32,
    /// The way for each literal, and for any other.
    pub cases: FxHashMap<u64, usize>,
    pub default: usize,
    pub ways: Vec<Way>,
}

pub(super) struct Way {
    pub edge: Option<EdgeId>,
    pub slot: u32,
    /// They pass the edge's arguments.
    pub moves: Box<[Action]>,
}

impl Program {
    /// The input that has this key, or else this name.
    pub fn input(&self, key: &str) -> Option<&Port> {
        let mut inputs = self.ports.iter().filter(|port| port.is_input);
        let by_key = inputs.clone().find(|port| port.key == key);
        by_key.or_else(|| inputs.find(|port| port.name.as_deref() == Some(key)))
    }

    pub fn has_workgroups(&self) -> bool {
        matches!(self.stage, Some(Stage::Compute | Stage::Kernel))
    }

    /// Whether the size of a workgroup is left to the options.
    pub fn takes_workgroup_size(&self) -> bool {
        self.stage == Some(Stage::Kernel) && self.workgroup_size.is_none()
    }

    /// Whether the subgroups of a workgroup take turns.
    pub(super) fn runs_by_subgroup(&self) -> bool {
        self.has_workgroups() && self.has_atomics && !self.spans_workgroup
    }

    /// None for a value that the run never computes.
    pub fn shape_of(&self, value: ValueId) -> Option<ShapeId> {
        self.values[value].map(|(_, shape)| shape)
    }

    /// How many fragments to run at once, so that their registers take about 2 MiB. A power of two.
    pub fn suggested_lanes(&self) -> usize {
        ((1 << 18) / self.registers.rows().max(1)).clamp(16, 256).next_power_of_two()
    }
}

impl Port {
    /// Its key and its name, for a message.
    pub fn title(&self) -> String {
        match &self.name {
            Some(name) => format!("\"{}\" ({name})", self.key),
            None => format!("\"{}\"", self.key),
        }
    }
}
