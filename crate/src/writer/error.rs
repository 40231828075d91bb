//! Why a module cannot be written.

use std::fmt;

use crate::ir::InstructionId;

/// Why a module cannot be written as SPIR-V. `Display` gives the message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteError {
    /// What is wrong.
    pub message: String,
    /// The instruction at fault, if it is one.
    pub instruction: Option<InstructionId>,
}

impl WriteError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), instruction: None }
    }

    pub(super) fn at(self, instruction: InstructionId) -> Self {
        Self { instruction: Some(instruction), ..self }
    }
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for WriteError {}
