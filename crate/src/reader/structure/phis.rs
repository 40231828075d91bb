//! Phis become receivers, and their inputs the arguments of the edges that lead there.

use rustc_hash::FxHashMap;

use super::flow::{Flow, Node};
use super::{Arrival, Branch, Done, Tree};
use crate::cfg::BlockId;
use crate::ir::{EdgeId, Identity, Mention, Selector, Subject, Target, TypeId, ValueId};
use crate::limits;
use crate::reader::{Reader, TooManyArguments};
use crate::spirv::{Id, InstructionIndex, Op};

const SELECTOR: &str = "%selector";

pub(super) struct Phis {
    /// Each with its block. The header of an irreducible cycle has all its entries' again.
    phis: Vec<(InstructionIndex, BlockId)>,
    /// Where each node's phis start in `phis`, and then where the last one's end.
    starts: Vec<u32>,
    /// Where among a phi's arguments its input from a parent is.
    inputs: FxHashMap<(InstructionIndex, Id), u32>,
    /// The selector of the function's first irreducible cycle.
    first_selector: usize,
}

impl Phis {
    #[inline(never)]
    pub fn new(reader: &mut Reader, flow: &Flow) -> Self {
        let (module, blocks) = (reader.spirv, &flow.function.blocks);
        let (mut phis, mut starts, mut inputs) = (Vec::new(), vec![0], FxHashMap::default());
        for node in (0..flow.node_count() as u32).map(Node::from_u32) {
            for &block in flow.blocks(&node) {
                let own =
                    blocks[block].instructions().filter(|&index| module[index].op == Some(Op::Phi));
                phis.extend(own.map(|phi| (phi, block)));
            }
            starts.push(phis.len() as u32);
        }
        for &(phi, _) in &phis[..starts[blocks.len()] as usize] {
            for (position, pair) in (0..).step_by(2).zip(module.arguments(phi).chunks_exact(2)) {
                inputs.extend(pair[1].id().map(|parent| ((phi, parent), position)));
            }
        }
        let first_selector = reader.ir.origins.selectors.len();
        for cycle in 0..flow.cycle_count() {
            let label =
                blocks[flow.blocks(&BlockId::from_u32((blocks.len() + cycle) as u32))[0]].label;
            let name = reader.selector_name();
            reader.ir.origins.selectors.push(Selector { name, label, value: None.into() });
        }
        Self { phis, starts, inputs, first_selector }
    }

    fn of(&self, node: Node) -> &[(InstructionIndex, BlockId)] {
        let node = node.as_u32() as usize;
        &self.phis[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}

impl Reader<'_> {
    /// `%selector`, `%selector2` and so on, past any that the module has itself.
    fn selector_name(&mut self) -> String {
        let module = self.spirv;
        let number = self.selector_suffix.get_or_insert_with(|| {
            let suffixes =
                module.ids.keys().filter_map(|id| module.name(id).strip_prefix(SELECTOR));
            let taken = suffixes.filter_map(|suffix| {
                if suffix.is_empty() { Some(1) } else { suffix.parse::<u32>().ok() }
            });
            taken.max().unwrap_or(0).into()
        });
        *number += 1;
        if *number == 1 { SELECTOR.into() } else { format!("{SELECTOR}{number}") }
    }
}

impl Tree<'_, '_> {
    /// Gives `target` a receiver for each of a node's phis. The header of an irreducible cycle takes
    /// a selector and then every entry's phis. `principal` says whether they bear the phis' names.
    pub(super) fn add_phi_receivers(&mut self, node: Node, target: Target, principal: bool) {
        let reader = &mut *self.reader;
        if let Some(cycle) = self.flow.cycle(node) {
            let (value, selector) =
                (reader.ir.add_receiver(target, TypeId::U32), self.phis.first_selector + cycle);
            let stands = if principal { Identity::Is } else { Identity::Holds };
            reader.ir.origins.values[value] = Some(stands(Subject::Selector(selector as u32)));
            if principal {
                reader.ir.origins.selectors[selector].value = value.into();
            }
        }
        for &(phi, _) in self.phis.of(node) {
            let ty = reader.result_type(phi);
            let value = reader.ir.add_receiver(target, ty);
            let beside = reader.spirv[phi].result.map(|id| Identity::Holds(Subject::Id(id)));
            reader.ir.origins.values[value] = if principal { reader.standing(phi) } else { beside };
            if principal {
                reader.remark(reader.spirv[phi].result, value, false);
            }
        }
    }

    /// Makes a node's phis mean its receivers. With one edge, they are other names for their inputs.
    pub(super) fn bind_phis(&mut self, node: Node, arrival: Arrival) {
        let first = usize::from(self.flow.cycle(node).is_some());
        for (position, &(phi, _)) in (first..).zip(self.phis.of(node)) {
            let value = match arrival {
                Arrival::Receivers(target) => self.reader.ir.receivers(target)[position],
                // The cycle's header has bound them.
                Arrival::Edge(branch) if self.flow.cycle(branch.from).is_some() => return,
                Arrival::Edge(branch) => self.phi_input(phi, Some(branch.from)).0,
                Arrival::Entry => self.phi_input(phi, None).0,
            };
            self.reader.bind(phi, value);
        }
    }

    /// Passes what the phis at the end of an edge take from it. An edge to an entry of an
    /// irreducible cycle passes the entry's number, and `undef` for the other entries' phis.
    pub(super) fn pass_phi_inputs(&mut self, edge: EdgeId, branch: Branch) -> Done {
        let node = self.flow.next(branch.from, branch.destination);
        if self.flow.cycle(node).is_some() {
            let number = self.reader.ir.u32(self.flow.entry_number(branch.destination));
            self.reader.ir.add_argument(edge, number);
        }
        for &(phi, block) in self.phis.of(node) {
            let (value, mention) =
                self.phi_input(phi, (block == branch.destination).then_some(branch.from));
            let argument = self.reader.ir.add_argument(edge, value);
            self.reader.ir.origins.operands[argument] = mention;
        }
        self.check_argument_limit(branch.from)
    }

    /// The selector that the header of an irreducible cycle switches on.
    pub(super) fn selector_of(&self, node: Node) -> Option<ValueId> {
        self.reader.ir.origins.selectors[self.phis.first_selector + self.flow.cycle(node)?]
            .value
            .expand()
    }

    pub(super) fn check_argument_limit(&self, node: Node) -> Done {
        if self.reader.ir.argument_count() > limits::ARGUMENTS {
            Err(TooManyArguments(self.terminator(node)))
        } else {
            Ok(())
        }
    }

    /// What a phi takes from a parent, or `undef` if there is no such parent or no such input.
    fn phi_input(&mut self, phi: InstructionIndex, parent: Option<BlockId>) -> (ValueId, Mention) {
        let parent =
            parent.and_then(|parent| self.flow.function.blocks[parent].id(self.reader.spirv));
        match parent.and_then(|parent| self.phis.inputs.get(&(phi, parent))) {
            Some(&position) => (
                self.reader.value_argument(phi, position as usize),
                Mention::new(phi, position as usize),
            ),
            None => {
                let ty = self.reader.result_type(phi);
                (self.reader.ir.undef(ty), Mention::default())
            }
        }
    }
}
