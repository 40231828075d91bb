//! The rules for loops, declared or natural.

use super::flow::Node;
use super::{Arrival, Branch, Cursor, Done, Task, Tree};
use crate::ir::{Added, Identity, Loop, Mention, Target, TypeId};
use crate::spirv::Op;

impl Tree<'_, '_> {
    pub(super) fn is_loop_header(&self, node: Node) -> bool {
        self.joins.incoming[node].back > 0 || self.is_declared_loop_header(node)
    }

    pub(super) fn is_declared_loop_header(&self, node: Node) -> bool {
        self.flow.merge(node).is_some_and(|merge| merge.continue_target.is_some())
    }

    /// A loop's continue target, unless it declares none or is its own.
    fn continue_target(&self, header: Node) -> Option<Node> {
        self.flow.merge(header)?.continue_target.filter(|&target| target != header)
    }

    /// A loop starts its body with the header's instructions.
    pub(super) fn start_loop(&mut self, header: Node, arrival: Arrival, at: Cursor) -> Done {
        let merge = self.flow.merge(header).filter(|merge| merge.continue_target.is_some());
        let (cause, added) = match (merge, self.flow.cycle(header)) {
            (Some(merge), _) => (merge.instruction, None),
            (None, None) => (self.label(header), Some(Added::NaturalLoop)),
            (None, Some(_)) => (self.label(header), Some(Added::Dispatch)),
        };
        let joins = self.joins.after_loop(header);
        let at = self.wrap_in_scopes(joins.get(1..).unwrap_or_default(), cause, at);
        let looped = self.reader.ir.build_in(at.block).loop_(&[]);
        self.record_control(looped.control, cause, added);
        self.declare_merge(looped.control, merge);
        if let Arrival::Edge(Branch { from, destination }) = arrival {
            let entry = (self.terminator(from), (self.label(from), self.label(destination)));
            self.reader.ir.origins.loop_entries.insert(looped.control, entry);
        }
        self.loops[header] = Some(looped);
        self.join_after(looped.control, joins.first().copied(), cause, at);
        self.open_continuing_block(header, looped);
        self.add_phi_receivers(header, Target::Block(looped.body), true);
        self.initializer_only_for_phis(header, looped, arrival)?;
        self.bind_phis(header, Arrival::Receivers(Target::Block(looped.body)));
        self.place(header, Cursor::plain(looped.body))
    }

    fn open_continuing_block(&mut self, header: Node, looped: Loop) {
        let target = Target::Block(looped.continuing);
        if let Some(node) = self.continue_target(header) {
            self.open_join(node, target);
            return self.tasks.push(Task::Join(node, target, Cursor::plain(looped.continuing)));
        }
        if !self.passes_phis_later(header) {
            self.add_phi_receivers(header, target, false);
        }
        self.tasks.push(Task::Repeat(header, looped));
    }

    fn initializer_only_for_phis(&mut self, header: Node, looped: Loop, arrival: Arrival) -> Done {
        let body = Target::Block(looped.body);
        if self.reader.ir.receivers(body).is_empty() {
            return Ok(());
        }
        let at = Cursor::plain(self.reader.ir.initializer(looped));
        match arrival {
            Arrival::Edge(branch) => {
                let edge = self.jump(body, branch, at);
                self.pass_phi_inputs(edge, branch)
            }
            Arrival::Receivers(source) => {
                self.forward(header, source, body, at, Added::FirstIteration)
            }
            Arrival::Entry => unreachable!("no edge leads to the entry block of a sound function"),
        }
    }

    /// A back edge from a continue construct is `next_iteration`. In a loop that has none of its
    /// own, each back edge is a `continue`.
    pub(super) fn back_edge_target(&self, header: Node) -> Option<Target> {
        let looped = self.loops[header]?;
        Some(Target::Block(if self.continue_target(header).is_some() {
            looped.body
        } else {
            looped.continuing
        }))
    }

    /// Whether a loop's one back edge is a bare `continue`, and leaves the header's phi inputs to
    /// the `next_iteration`. With several, they travel as the continuing block's parameters.
    pub(super) fn passes_phis_later(&self, header: Node) -> bool {
        self.continue_target(header).is_none() && self.joins.incoming[header].back == 1
    }

    pub(super) fn continuing_block_that_only_repeats(
        &mut self,
        header: Node,
        looped: Loop,
    ) -> Done {
        let (body, at) = (Target::Block(looped.body), Cursor::plain(looped.continuing));
        let Some(latch) =
            self.joins.incoming[header].latch.expand().filter(|_| self.passes_phis_later(header))
        else {
            return self.forward(
                header,
                Target::Block(looped.continuing),
                body,
                at,
                Added::NextIteration,
            );
        };
        let branch = Branch { from: latch, destination: header };
        let edge = self.jump(body, branch, at);
        self.record(
            self.reader.ir.origin(edge),
            self.terminator(latch),
            Some(Added::NextIteration),
        );
        self.pass_phi_inputs(edge, branch)
    }

    /// A `next_iteration` that passes on the receivers of `source` as they are.
    fn forward(
        &mut self,
        header: Node,
        source: Target,
        body: Target,
        at: Cursor,
        added: Added,
    ) -> Done {
        let edge = self.reader.ir.build_in(at.block).jump(body);
        self.record(self.reader.ir.origin(edge), self.label(header), Some(added));
        for value in self.reader.ir.receivers(source).to_vec() {
            self.reader.ir.add_argument(edge, value);
        }
        self.check_argument_limit(header)
    }

    /// Where a continue construct's back-edge block can also leave to the merge block, the two
    /// edges are one `break_if`. None for any other conditional branch.
    pub(super) fn break_if(&mut self, sides: [Branch; 2], at: Cursor) -> Option<Done> {
        let (node, index) = (sides[0].from, self.terminator(sides[0].from));
        let repeats_if_true = self.flow.is_back_edge(node, sides[0].destination);
        let [again, out] = if repeats_if_true { sides } else { [sides[1], sides[0]] };
        let header =
            Some(again.destination).filter(|&header| self.flow.is_back_edge(node, header))?;
        self.continue_target(header)?;
        let looped = self.loops[header].filter(|_| {
            self.flow.merge(header).is_some_and(|merge| merge.block == out.destination)
        })?;

        let mut condition = self.reader.argument(index, 0);
        if repeats_if_true {
            let not = self.reader.ir.build_in(at.block).spirv(
                Op::LogicalNot,
                Some(TypeId::BOOL),
                &[condition],
            );
            self.reader.record(not, index, &[Mention::new(index, 0)]);
            self.record(not, index, Some(Added::Negation));
            condition = self.reader.ir.results(not)[0];
            self.reader.ir.origins.values[condition] =
                self.reader.spirv.id_argument(index, 0).map(Identity::Negates);
        }
        let edges = self.reader.ir.build_in(at.block).unchecked_break_if(looped, condition);
        let instruction = self.reader.ir.origin(edges[0]);
        self.record(instruction, index, None);
        self.state_literals(instruction, index);
        if !repeats_if_true {
            self.mention_first_operand(instruction, index);
        }
        Some(edges.into_iter().zip([again, out]).try_for_each(|(edge, branch)| {
            self.record_edge(edge, branch);
            self.pass_phi_inputs(edge, branch)
        }))
    }
}
