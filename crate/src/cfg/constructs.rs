//! The tree of the constructs that a function's merge instructions declare.
//!
//! Structural dominance counts a header's edges to its merge block and continue target. A header
//! that dominates those is their immediate dominator, so one walk down the dominator tree places
//! every block. It works on any function; whether the branches fit the tree is for others to say.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::digraph::{BlockId, Digraph};
use super::dominators::Dominators;
use super::program::{Function, Merge};
use crate::spirv::{Module, Op};

/// A construct comes after the one that holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ConstructId(u32);
entity_impl!(ConstructId, "construct");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ConstructKind {
    Selection,
    Switch,
    Loop,
    /// A loop that is its own continue target has none.
    Continue,
}

#[derive(Clone, Copy)]
pub(crate) struct Construct {
    pub kind: ConstructKind,
    /// For a continue construct, the header of its loop.
    pub header: BlockId,
    pub merge: Merge,
    /// For a continue construct, its loop.
    pub parent: Option<ConstructId>,
    /// 1 for an outermost construct. A continue construct is as deep as its loop.
    pub depth: u32,
    /// The innermost loop or continue construct among this one and those that hold it.
    pub nearest_loop: Option<ConstructId>,
    /// Likewise the innermost switch, unless a loop is nearer.
    pub nearest_switch: Option<ConstructId>,
    pub nearest_continue: Option<ConstructId>,
}

pub(crate) struct Constructs {
    pub all: PrimaryMap<ConstructId, Construct>,
    /// Each block's edges to its merge block, its continue target and its successors.
    pub graph: Digraph,
    /// Of `graph`. Blocks that it does not reach are in no construct.
    pub dominators: Dominators,
    places: SecondaryMap<BlockId, Place>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    around: PackedOption<ConstructId>,
    innermost: PackedOption<ConstructId>,
}

impl Constructs {
    /// The function must have a block.
    pub fn new(module: &Module, function: &Function) -> Self {
        let graph = structural_graph(function);
        let dominators = Dominators::new(&graph, BlockId::ENTRY);
        let mut places = SecondaryMap::new();
        places.resize(graph.len());
        let mut tree = Self { all: PrimaryMap::new(), graph, dominators, places };
        for position in 0..tree.dominators.order().len() {
            let block = tree.dominators.order()[position];
            let around = tree.place(function, block);
            let terminator = function.blocks[block].terminator.and_then(|index| module[index].op);
            let headed = function.blocks[block].merge.map(|merge| {
                let kind = match (merge.continue_target, terminator) {
                    (Some(_), _) => ConstructKind::Loop,
                    (None, Some(Op::Switch)) => ConstructKind::Switch,
                    (None, _) => ConstructKind::Selection,
                };
                tree.add(kind, block, merge, around)
            });
            tree.places[block] =
                Place { around: around.into(), innermost: headed.or(around).into() };
        }
        tree
    }

    /// The construct round `block`, which its immediate dominator decides.
    fn place(&mut self, function: &Function, block: BlockId) -> Option<ConstructId> {
        let above = self.dominators.immediate(block)?;
        match function.blocks[above].merge {
            Some(merge) if merge.block == block => self.around(above),
            Some(merge) if merge.continue_target == Some(block) => {
                Some(self.add(ConstructKind::Continue, above, merge, self.innermost(above)))
            }
            _ => self.innermost(above),
        }
    }

    fn add(
        &mut self,
        kind: ConstructKind,
        header: BlockId,
        merge: Merge,
        parent: Option<ConstructId>,
    ) -> ConstructId {
        let (this, outer) = (Some(self.all.next_key()), parent.map(|parent| self.all[parent]));
        let is_loop = matches!(kind, ConstructKind::Loop | ConstructKind::Continue);
        self.all.push(Construct {
            kind,
            header,
            merge,
            parent,
            depth: outer.map_or(0, |outer| outer.depth)
                + u32::from(kind != ConstructKind::Continue),
            nearest_loop: if is_loop { this } else { outer.and_then(|outer| outer.nearest_loop) },
            nearest_switch: match kind {
                ConstructKind::Switch => this,
                ConstructKind::Selection => outer.and_then(|outer| outer.nearest_switch),
                ConstructKind::Loop | ConstructKind::Continue => None,
            },
            nearest_continue: match kind {
                ConstructKind::Continue => this,
                _ => outer.and_then(|outer| outer.nearest_continue),
            },
        })
    }

    pub fn get(&self, construct: Option<ConstructId>) -> Option<&Construct> {
        construct.map(|construct| &self.all[construct])
    }

    /// The innermost construct that holds `block`, other than the one that it is the header of.
    pub fn around(&self, block: BlockId) -> Option<ConstructId> {
        self.places[block].around.expand()
    }

    /// The innermost construct that holds `block`. A header is in its own.
    pub fn innermost(&self, block: BlockId) -> Option<ConstructId> {
        self.places[block].innermost.expand()
    }

    /// Whether `block` is in `construct` at any depth. A loop holds its continue construct.
    pub fn holds(&self, construct: &Construct, block: BlockId) -> bool {
        self.dominators.dominates(construct.start(), block)
            && !self.dominators.dominates(construct.merge.block, block)
    }
}

impl Construct {
    /// The block that it is entered at.
    pub fn start(&self) -> BlockId {
        self.merge
            .continue_target
            .filter(|_| self.kind == ConstructKind::Continue)
            .unwrap_or(self.header)
    }
}

fn structural_graph(function: &Function) -> Digraph {
    let mut edges = Vec::with_capacity(2 * function.blocks.len());
    for (block, contents) in &function.blocks {
        if let Some(merge) = contents.merge {
            edges.push((block, merge.block));
            edges.extend(merge.continue_target.map(|target| (block, target)));
        }
        edges.extend(function.successors.targets(block).iter().map(|&target| (block, target)));
    }
    Digraph::new(function.blocks.len(), &edges)
}
