//! Functions as control-flow graphs: blocks and edges, their order, dominators and constructs.
//!
//! Nothing here judges a module or recurses. [`crate::validate`] makes the [`Program`].

mod constructs;
mod digraph;
mod dominators;
mod program;

pub(crate) use constructs::{Construct, ConstructKind, Constructs};
pub(crate) use digraph::{BlockId, Digraph, Edge};
pub(crate) use dominators::Dominators;
pub(crate) use program::{Block, Function, Merge, Program};
