//! Turns a function's control-flow graph into a tree of controls.
//!
//! It walks the dominator tree in the order of the printed text, on a stack of its own, and keeps
//! the *open targets*: the blocks that a terminator can reach from here. `docs/ir.md` states the
//! rules; each is a function here or in a module beside this one, named after it.

mod branches;
mod children;
mod flow;
mod irreducible;
mod iterations;
mod joins;
mod loops;
mod phis;

use cranelift_entity::{EntitySet, SecondaryMap};

use self::flow::{Flow, Node};
use self::joins::Joins;
use self::phis::Phis;
use super::{Reader, TooManyArguments, codes};
use crate::cfg::{self, Function};
use crate::diagnostic::{Finding, Findings};
use crate::ir::{Added, BlockId, ControlId, EdgeId, InstructionId, Loop, Merge, Origin, Target};
use crate::spirv::{InstructionIndex, Op};

type Done = Result<(), TooManyArguments>;

/// Fills `body` with the blocks of a sound function.
pub(super) fn build(
    reader: &mut Reader,
    function: &Function,
    body: BlockId,
    findings: &mut Findings,
) -> Done {
    let flow =
        &Flow::new(reader.spirv, function, reader.program.structured, &mut reader.searched_edges);
    let mut tree = Tree {
        phis: &Phis::new(reader, flow),
        joins: &Joins::new(flow),
        reader,
        flow,
        open: SecondaryMap::new(),
        loops: SecondaryMap::new(),
        placed: EntitySet::new(),
        tasks: Vec::new(),
    };
    tree.arrive(cfg::BlockId::ENTRY, Arrival::Entry, Cursor::plain(body))?;
    while let Some(task) = tree.tasks.pop() {
        match task {
            Task::Follow(branch, at) => tree.follow(branch, at)?,
            Task::Join(node, target, at) => tree.arrive(node, Arrival::Receivers(target), at)?,
            Task::Repeat(header, looped) => {
                tree.continuing_block_that_only_repeats(header, looped)?
            }
        }
    }
    tree.note_dead_blocks(findings);
    Ok(())
}

struct Tree<'a, 'r> {
    reader: &'a mut Reader<'r>,
    flow: &'a Flow<'a>,
    joins: &'a Joins,
    phis: &'a Phis,
    /// Where a forward edge to each open node leads.
    open: SecondaryMap<Node, Option<Target>>,
    /// The loop that each header has started.
    loops: SecondaryMap<Node, Option<Loop>>,
    placed: EntitySet<Node>,
    /// The last is done first.
    tasks: Vec<Task>,
}

/// The end of an IR block, where instructions go next.
#[derive(Clone, Copy)]
struct Cursor {
    block: BlockId,
    /// Whether the block is the side of a branch that goes on, in which further ones are flat guards.
    goes_on: bool,
}

impl Cursor {
    fn plain(block: BlockId) -> Self {
        Self { block, goes_on: false }
    }
}

/// An edge of the function, or of an irreducible cycle's header.
#[derive(Clone, Copy)]
struct Branch {
    from: Node,
    destination: cfg::BlockId,
}

/// Where a node's phis get their values from.
#[derive(Clone, Copy)]
enum Arrival {
    Entry,
    /// Its only forward edge.
    Edge(Branch),
    /// The results or parameters that all its forward edges lead to.
    Receivers(Target),
}

enum Task {
    Follow(Branch, Cursor),
    Join(Node, Target, Cursor),
    Repeat(Node, Loop),
}

impl Tree<'_, '_> {
    /// An edge to an open target is that target's terminator. Any other edge leads to a block with
    /// no other predecessor, whose instructions go on in the same IR block.
    fn follow(&mut self, branch: Branch, at: Cursor) -> Done {
        let node = self.flow.next(branch.from, branch.destination);
        let Some(target) = self.open_target(branch) else {
            return self.arrive(node, Arrival::Edge(branch), at);
        };
        let edge = self.jump(target, branch, at);
        if self.flow.is_back_edge(branch.from, node) && self.passes_phis_later(node) {
            return Ok(());
        }
        self.pass_phi_inputs(edge, branch)
    }

    fn open_target(&self, branch: Branch) -> Option<Target> {
        let node = self.flow.next(branch.from, branch.destination);
        if self.flow.is_back_edge(branch.from, node) {
            self.back_edge_target(node)
        } else {
            self.open[node]
        }
    }

    fn arrive(&mut self, node: Node, arrival: Arrival, at: Cursor) -> Done {
        // The rules that a sound function keeps bring each block here once.
        assert!(
            self.placed.insert(node),
            "a block was reached twice while it was being structured"
        );
        if self.is_loop_header(node) {
            return self.start_loop(node, arrival, at);
        }
        self.bind_phis(node, arrival);
        self.place(node, at)
    }

    /// Reads a node's instructions and then its branch.
    fn place(&mut self, node: Node, at: Cursor) -> Done {
        if let Some(block) = self.flow.function.blocks.get(node) {
            let ir = &mut self.reader.ir;
            if ir.origins.blocks[at.block].is_none() && ir.instructions(at.block).next().is_none() {
                ir.origins.blocks[at.block] = block.label.into();
            }
            if self.reader.spirv[block.label].op == Some(Op::Label) {
                self.reader.hide(block.label, at.block);
            }
            block.instructions().for_each(|index| self.reader.instruction(index, at.block));
        }
        self.branch(node, at)
    }

    /// Of several joins, the first follows the control itself, and each later one follows a `scope`
    /// that is wrapped round the control and the earlier joins. Gives the innermost scope's body.
    fn wrap_in_scopes(
        &mut self,
        later_joins: &[Node],
        cause: InstructionIndex,
        mut at: Cursor,
    ) -> Cursor {
        for &join in later_joins.iter().rev() {
            let scope = self.reader.ir.build_in(at.block).scope(&[]);
            self.record_control(scope.control, cause, Some(Added::Scope(self.label(join))));
            self.reader.ir.controls[scope.control].merge = Merge::None;
            self.join_after(scope.control, Some(join), cause, at);
            at = Cursor::plain(scope.body);
        }
        at
    }

    /// Has `join` follow a control. A control with no join is followed by `unreachable`.
    fn join_after(
        &mut self,
        control: ControlId,
        join: Option<Node>,
        cause: InstructionIndex,
        at: Cursor,
    ) {
        match join {
            Some(join) => {
                self.open_join(join, Target::After(control));
                self.tasks.push(Task::Join(join, Target::After(control), at));
            }
            None => {
                let instruction = self.reader.ir.build_in(at.block).unreachable();
                self.record(instruction, cause, Some(Added::NoJoin));
            }
        }
    }

    /// Records where the merge block of a node's control is, and the hints of its merge instruction.
    fn declare_merge(&mut self, control: ControlId, merge: Option<cfg::Merge>) {
        let (module, ir) = (self.reader.spirv, &mut self.reader.ir);
        let Some(merge) = merge else { return ir.controls[control].merge = Merge::None };
        if let Some(Target::After(scope)) = self.open[merge.block]
            && scope != control
        {
            ir.controls[control].merge = Merge::After(scope);
        }
        let mask = if merge.continue_target.is_some() { 2 } else { 1 };
        let hints = module.arguments(merge.instruction).get(mask..).unwrap_or_default();
        if hints.first().is_some_and(|mask| mask.word() != 0) {
            let hints =
                hints.iter().map(|hint| self.reader.operand(merge.instruction, hint)).collect();
            let ir = &mut self.reader.ir;
            ir.controls[control].hints = hints;
            ir.respell(ir.control_instruction(control));
        }
    }

    /// Makes a node an open target, whose phis are the receivers of `target`.
    fn open_join(&mut self, node: Node, target: Target) {
        self.open[node] = Some(target);
        // A loop's header has its phis twice, and the body's parameters keep their names.
        self.add_phi_receivers(node, target, !self.is_loop_header(node));
    }

    /// The terminator for an edge, with no argument yet.
    fn jump(&mut self, target: Target, branch: Branch, at: Cursor) -> EdgeId {
        let edge = self.reader.ir.build_in(at.block).jump(target);
        self.record(self.reader.ir.origin(edge), self.terminator(branch.from), None);
        self.record_edge(edge, branch);
        edge
    }

    /// Unreachable blocks that no merge instruction leads to are left out.
    fn note_dead_blocks(&self, findings: &mut Findings) {
        let (module, blocks) = (self.reader.spirv, &self.flow.function.blocks);
        let mut dead = blocks
            .iter()
            .filter(|&(block, _)| !self.placed.contains(block))
            .map(|(_, block)| block);
        let Some(first) = dead.next() else { return };
        let name = first.id(module).map_or("a block", |id| module.name(id));
        let message = match dead.count() {
            0 => format!("nothing leads to {name}, so the IR leaves it out"),
            1 => format!("nothing leads to {name} and 1 more block, so the IR leaves them out"),
            more => {
                format!("nothing leads to {name} and {more} more blocks, so the IR leaves them out")
            }
        };
        findings.add(Finding::note(codes::DEAD_BLOCKS, module.result_span(first.label), message));
    }

    /// A block's label, or that of the first entry of a header's cycle.
    fn label(&self, node: Node) -> InstructionIndex {
        self.flow.function.blocks[self.flow.blocks(&node)[0]].label
    }

    /// A block's terminator. A cycle's header has none, and is placed at its label.
    fn terminator(&self, node: Node) -> InstructionIndex {
        self.flow
            .function
            .blocks
            .get(node)
            .and_then(|block| block.terminator)
            .unwrap_or_else(|| self.label(node))
    }

    fn record(
        &mut self,
        instruction: InstructionId,
        index: InstructionIndex,
        added: Option<Added>,
    ) {
        self.reader.ir.origins.instructions[instruction] = Origin { index: index.into(), added };
    }

    fn record_control(
        &mut self,
        control: ControlId,
        index: InstructionIndex,
        added: Option<Added>,
    ) {
        self.record(self.reader.ir.control_instruction(control), index, added);
    }

    fn record_edge(&mut self, edge: EdgeId, branch: Branch) {
        if self.flow.cycle(branch.from).is_none() {
            self.reader.ir.origins.edges[edge] =
                Some((self.label(branch.from), self.label(branch.destination)));
        }
    }
}
