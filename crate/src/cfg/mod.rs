//! Functions as control-flow graphs, and the rules of control flow and ids.

mod digraph;
mod dominators;
mod program;

pub(crate) use digraph::{BlockId, Digraph};
pub(crate) use dominators::Dominators;
pub(crate) use program::{Block, Function, Merge, Program};
