//! Where each instruction stands: in the module, a function or a block.

use crate::cfg::BlockId;
use crate::spirv::InstructionIndex;

/// Where an instruction stands. A function is known by its defining instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Home {
    /// Outside every function. So is an OpFunction, since all functions can name it.
    #[default]
    Module,
    /// In a function but in none of its blocks, as a parameter is.
    Function(InstructionIndex),
    Block(InstructionIndex, BlockId),
    /// Somewhere that it may not, which has been reported.
    Stray,
}

impl Home {
    pub fn function(self) -> Option<InstructionIndex> {
        match self {
            Self::Function(function) | Self::Block(function, _) => Some(function),
            Self::Module | Self::Stray => None,
        }
    }

    pub fn block(self) -> Option<BlockId> {
        match self {
            Self::Block(_, block) => Some(block),
            _ => None,
        }
    }
}
