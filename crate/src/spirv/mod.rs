//! Words and text: the grammar, the decoder, the assembler, the disassembler and pasted forms.

pub(crate) mod grammar;
mod module;

pub use module::{FloatFormat, Version};
pub(crate) use module::{Id, Index, Instruction, Module, NumberType, Operand, OperandKind};
pub(crate) use spirv_names::{Capability, Decoration, Op, StorageClass};
