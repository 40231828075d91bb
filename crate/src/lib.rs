//! Reads SPIR-V into a structured IR, and traces each value through every exit.

#[doc(hidden)]
pub mod analysis;
mod cfg;
mod diagnostic;
mod limits;
mod options;
mod reading;
mod spirv;
mod text;
#[cfg(feature = "wasm")]
mod wasm;

pub use diagnostic::{Diagnostic, Edge, Related, Severity};
pub use options::{AssembleOptions, DisassembleOptions, Input, Names, Pass, ReadOptions};
pub use reading::{Assembled, Disassembled, Hop, Place, Reading, Trace};
pub use spirv::{Version, assemble, disassemble};
pub use text::Range;
