//! The interpreter. It takes all invocations of a workgroup, or the fragments of a quad, through
//! the tree together, each in a *lane*, under a mask.
//!
//! ```text
//! ir::Module ─ lower → Program ─ with inputs → Machine ─ step by step → outputs and faults
//! ```
//!
//! - A [`Program`] is an entry point made ready, once, for any number of runs. It depends only on
//!   the options' `entry` and specialization constants. Its [`Port`]s are the inputs and outputs,
//!   each with a key, a name and a shape. [`Program::inputs`] makes up those that are not given.
//! - A [`Machine`] is one run. A step is one instruction of the IR, for all lanes that are at it.
//!   [`Machine::advance`] takes some steps and pauses, and a clone is a checkpoint.
//!   [`Machine::with_lanes`] runs many fragments at once, each with inputs of its own.
//!   Where atomics can tell, its subgroups take turns from one barrier to the next.
//! - An [`Observer`] is shown each instruction, edge and block with its lanes, and can ask the
//!   machine for any value. `()` observes nothing and costs nothing.
//!
//! A run is the same on every machine, and never guesses: a scalar that the specification leaves
//! undefined is marked so, and an instruction that is not modelled is a [`Fault`] when it is reached.

mod access;
mod action;
mod builtins;
pub(crate) mod codes;
mod fault;
mod group;
mod image;
mod inputs;
mod inspect;
mod lanes;
mod lower;
mod machine;
mod maths;
mod memory;
mod observer;
mod options;
mod program;
mod races;
mod registers;
mod report;
mod scalar;
mod shape;
mod state;
mod threads;
mod value;

pub(crate) use fault::Fault;
pub(crate) use image::Sampler;
pub(crate) use lanes::Mask;
pub(crate) use lower::{Entry, entries};
pub(crate) use machine::Machine;
pub(crate) use observer::Observer;
pub use options::{BadRunOption, RunOptions};
pub(crate) use program::{Port, Program, Role};
pub use report::Run;
pub(crate) use report::run;
pub(crate) use scalar::{Cell, Scalar};
pub(crate) use shape::{Form, ShapeId, Shapes};
pub use value::Value;
