//! A structured IR in the manner of Tint's: `if`, `loop` and `switch` with results.
//!
//! A [`Module`] owns everything, and the rest are small handles into it. Every value has a type, a
//! [`Source`] and a list of its uses, and every edit keeps these true. A [`Builder`] makes
//! instructions. It asks only that a definition dominates its uses: [`Module::propagate`] then
//! carries each value out of the controls that hide it.
//!
//! An instruction shows in Tint's notation, as its [`Kind`], and also knows its exact
//! [`Opcode`] and the line that it came from.
//!
//! A handle belongs to the module that made it. With another module, a method may panic.
//!
//! # A loop with two exits
//!
//! ```
//! use spirv_throughline::ir::{Module, TypeId};
//!
//! let mut module = Module::new();
//! let function = module.add_function("twice", &[TypeId::I32, TypeId::BOOL], TypeId::I32);
//! let &[n, early] = module.function_parameters(function) else { unreachable!() };
//!
//! let mut b = module.build(function);
//! let outer = b.current_block();
//! let looped = b.loop_(&[]);
//! b.at_end(looped.body);
//! let sum = b.add(n, n)?;
//! let choice = b.if_(early, &[])?;
//! b.unreachable();
//! b.at_end(choice.on_true).exit(looped.control, &[])?;
//! b.at_end(choice.on_false).exit(looped.control, &[])?;
//! b.at_end(looped.continuing).next_iteration(looped.control, &[])?;
//! b.at_end(outer).ret(Some(sum))?;
//!
//! // `sum` is used outside its loop, so both exits have to carry it.
//! module.propagate()?;
//! assert_eq!(module.verify(), []);
//! assert_eq!(module.to_string(), "\
//! %twice = func(%2:i32, %3:bool):i32 {
//!   $B1: {
//!     %4:i32 = loop [b: $B2, c: $B3] {  # loop_1
//!       $B2: {  # body
//!         %5:i32 = add %2, %2
//!         if %3 [t: $B4, f: $B5] {  # if_1
//!           $B4: {  # true
//!             exit_loop %5  # loop_1
//!           }
//!           $B5: {  # false
//!             exit_loop %5  # loop_1
//!           }
//!         }
//!         unreachable
//!       }
//!       $B3: {  # continuing
//!         next_iteration  # -> $B2
//!       }
//!     }
//!     ret %4
//!   }
//! }
//! ");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A compute shader, as a binary
//!
//! It halves a number until that is odd or has been halved eight times, and stores what is left.
//!
//! ```
//! use spirv_throughline::ir::{AddressSpace, BlockId, Module, Stage, Target, TypeId};
//! use spirv_throughline::{Input, RunOptions, Value, run};
//!
//! let mut module = Module::new();
//! let data = module.add_struct("Data", &[("number", TypeId::U32)]);
//! let buffer = module.build_in(BlockId::ROOT).var(AddressSpace::Storage, data, None)?;
//! let main = module.add_function("main", &[], TypeId::VOID);
//! module.add_entry_point(main, "main", Stage::Compute, Some([1, 1, 1]));
//!
//! let mut b = module.build(main);
//! let (outer, [zero, one, eight]) = (b.current_block(), [0, 1, 8].map(|n| b.u32(n)));
//! let slot = b.access(buffer, &[zero])?;
//! let given = b.load(slot)?;
//! let looped = b.loop_(&[TypeId::U32]);
//! let [number, count] = [TypeId::U32; 2].map(|ty| b.add_receiver(Target::Block(looped.body), ty));
//! let initializer = b.initializer(looped);
//! b.at_end(initializer).next_iteration(looped.control, &[given, zero])?;
//!
//! let low = b.at_end(looped.body).and(number, one)?;
//! let is_odd = b.equal(low, one)?;
//! let choice = b.if_(is_odd, &[])?;
//! b.continue_(looped.control, &[])?;
//! b.at_end(choice.on_true).exit(looped.control, &[number])?;
//! b.at_end(choice.on_false).exit(choice.control, &[])?;
//!
//! let half = b.at_end(looped.continuing).shift_right(number, one)?;
//! let next = b.add(count, one)?;
//! let is_done = b.equal(next, eight)?;
//! b.break_if(looped.control, is_done, &[half, next], &[half])?;
//!
//! let left = b.receivers(Target::After(looped.control))[0];
//! b.at_end(outer).store(slot, left)?;
//! b.ret(None)?;
//! let binary = module.write()?;
//!
//! for (given, left) in [(40.0, 5.0), (1024.0, 4.0)] {
//!     let mut options = RunOptions::default();
//!     options.inputs.insert("binding 0.0".into(), Value::List(vec![Value::Number(given)]));
//!     let outputs = run(Input::Binary(&binary), &options).outputs;
//!     assert_eq!(outputs["binding 0.0"], Value::List(vec![Value::Number(left)]));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod constant;
mod copy;
mod dominance;
mod edit;
mod effects;
mod handles;
mod header;
mod instruction;
mod layout;
mod opcode;
mod origins;
mod propagate;
mod query;
mod remarks;
mod restructure;
mod scopes;
pub(crate) mod spelling;
mod storage;
mod types;
mod verify;
mod walk;

pub use builder::{BuildError, Builder, Case, If, Loop, Scope, Switch};
pub use constant::Constant;
pub(crate) use constant::{ConstantKey, Form};
pub(crate) use copy::Copies;
pub(crate) use dominance::Dominance;
pub(crate) use effects::{Convergence, Effect};
pub use handles::{
    BlockId, ControlId, EdgeId, FunctionId, InstructionId, OperandId, StructId, Symbol, TypeId,
    ValueId,
};
pub use header::{EntryPoint, Stage};
pub(crate) use header::{Import, Mode};
pub use instruction::{
    Attribute, BinaryOp, BlockRole, ControlKind, Kind, Operation, Target, Terminator, UnaryOp,
};
pub(crate) use layout::Layout;
pub(crate) use opcode::Code;
pub use opcode::Opcode;
pub(crate) use origins::{
    Added, Assembly, Identity, Instance, Location, Mention, Origin, Origins, Selector, Subject,
};
pub use propagate::TooManyArguments;
pub use query::{Owner, Source};
pub(crate) use remarks::{Decorated, Decorations, Remarks};
pub(crate) use scopes::{Scopes, Time};
pub use storage::Module;
pub(crate) use storage::{Merge, Room};
pub use types::{Access, AddressSpace, ArrayCount, Member, Struct, Type};
pub(crate) use types::{CLASSES, Declaration};
pub use verify::VerifyError;
pub use walk::Event;

pub use crate::spirv::FloatFormat;
