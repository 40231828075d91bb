//! A function's tree of controls as SPIR-V's graph of blocks.
//!
//! [`build`] makes a node for every block of the tree and for what follows every control. [`tidy`]
//! takes out those that only hand on, which for a function that was read leaves its own graph.

mod build;
mod tidy;

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

use crate::cfg::{Digraph, Dominators};
use crate::ir::{ControlId, FunctionId, InstructionId, Module, OperandId, ValueId};

pub(super) type NodeId = crate::cfg::BlockId;

pub(super) struct Graph {
    pub nodes: PrimaryMap<NodeId, Node>,
    /// The nodes to write. Their order follows from the graph alone, so writing again keeps it.
    pub order: Vec<NodeId>,
    /// What has to stand in the first block, and stands later in the tree.
    pub hoisted: Vec<InstructionId>,
    /// Whether each labelled node is the block of the module that had its label.
    pub is_as_read: bool,
}

#[derive(Default)]
pub(super) struct Node {
    pub label: Option<ValueId>,
    pub phis: Vec<ValueId>,
    pub instructions: Vec<InstructionId>,
    pub merge: Option<Merge>,
    /// A kernel's merge instruction, which is only a hint.
    pub hint: Option<InstructionId>,
    pub end: End,
    /// The control or the terminator that it ends at, if any.
    pub last: Option<InstructionId>,
    pub edges: SmallVec<[Edge; 2]>,
    /// Whether the rules of structured control flow need it even if it is empty.
    is_pinned: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Merge {
    pub control: ControlId,
    pub block: NodeId,
    pub continue_target: Option<NodeId>,
}

#[derive(Clone, Default)]
pub(super) enum End {
    #[default]
    Branch,
    /// Its first edge is the true one.
    Conditional(OperandId),
    /// Its first edge is the default. Each literal has the position of its edge.
    Switch {
        selector: OperandId,
        literals: Vec<(ValueId, usize)>,
    },
    /// A switch on this constant that has only a default, which is how a construct is broken out of.
    Scope(ValueId),
    Leave,
}

#[derive(Clone)]
pub(super) struct Edge {
    pub to: NodeId,
    /// One for each phi there.
    pub arguments: Vec<OperandId>,
}

impl Graph {
    /// None for a function that is only declared. It replaces the receivers that need no phi.
    pub fn new(ir: &mut Module, function: FunctionId) -> Option<Self> {
        let mut graph = build::build(ir, function)?;
        graph.bypass_empty_nodes(ir);
        graph.order = graph.reverse_postorder();
        graph.drop_needless_phis(ir);
        Some(graph)
    }

    /// A merge block comes after its whole construct, and is there even if no branch leads to it.
    fn reverse_postorder(&self) -> Vec<NodeId> {
        let mut edges = Vec::new();
        for (from, node) in &self.nodes {
            let declared = node.merge.iter().flat_map(|it| [Some(it.block), it.continue_target]);
            let successors = node.edges.iter().rev().map(|edge| edge.to);
            edges.extend(declared.flatten().chain(successors).map(|to| (from, to)));
        }
        Dominators::new(&Digraph::new(self.nodes.len(), &edges), NodeId::ENTRY).order().to_vec()
    }
}
