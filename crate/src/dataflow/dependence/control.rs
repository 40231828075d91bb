//! Which branches decide whether an instruction runs, and by which edge a target is reached.
//!
//! This follows the tree, as lanes do: they meet again after a control, and at the start of a
//! continuing block. Each block hands its control the [`Jump`]s that leave it, and the control
//! settles those that end at it and hands on the rest.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Dependences, Hub, Node, Question, Site, Tie};
use crate::ir::{
    BlockId, Constant, ControlId, EdgeId, Event, FunctionId, InstructionId, Kind, Target,
    Terminator,
};
use crate::spirv::Op;

/// A block that is left for more targets has the rest taken together, to keep the work linear.
const MOST_JUMPS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Goal {
    Target(Target),
    Return(FunctionId),
    /// The end of the invocation.
    End,
    /// Any of the targets past [`MOST_JUMPS`].
    Elsewhere(FunctionId),
}

/// All the ways out of a block or a control to one goal. Its nodes hold only the branches inside.
#[derive(Clone, Copy)]
struct Jump {
    goal: Goal,
    /// Whether any of them is taken.
    whether: Option<Node>,
    /// Which is taken, and in which iteration.
    which: Option<Node>,
    /// Whether the latest of them in a block is taken, once its control is reached.
    latest: Option<Node>,
}

type Jumps = SmallVec<[Jump; 2]>;

struct OpenBlock {
    block: BlockId,
    /// Whether the instruction at hand is reached: from the block's start, and at all.
    passed: Option<Node>,
    runs: Node,
    jumps: Jumps,
    /// The blocks that are done, of the control at hand.
    inner: SmallVec<[(BlockId, Jumps); 2]>,
}

impl Dependences<'_> {
    /// Its callees have to be done.
    pub(super) fn function(&mut self, function: FunctionId) {
        let (ir, mut open) = (self.ir, Vec::<OpenBlock>::new());
        let Some(body) = ir.body(function) else { return };
        for event in ir.walk(body) {
            match (event, open.last_mut()) {
                (Event::Enter(block), _) => {
                    let (runs, (jumps, inner)) = (self.hub(Hub::Start(block)), Default::default());
                    open.push(OpenBlock { block, passed: None, runs, jumps, inner });
                    self.receivers(Target::Block(block));
                }
                (Event::Instruction(instruction), Some(block)) => {
                    self.runs[instruction] = block.runs.into();
                    match ir.kind(instruction) {
                        Kind::Control(_) => {}
                        Kind::Terminator(_) if !self.flow.is_live(instruction) => {}
                        Kind::Terminator(kind) => {
                            self.terminator(function, block, instruction, kind)
                        }
                        Kind::Operation(_) => {
                            self.operation(instruction);
                            self.may_end_in_call(function, block, instruction);
                        }
                    }
                }
                (Event::Close(control), Some(block)) => {
                    self.close(function, block, control);
                    self.receivers(Target::After(control));
                }
                _ => {
                    let Some(OpenBlock { block, mut jumps, .. }) = open.pop() else { break };
                    if let [only] = &mut jumps[..]
                        && only.goal != Goal::Elsewhere(function)
                    {
                        only.whether = None;
                    }
                    match open.last_mut() {
                        Some(outer) => outer.inner.push((block, jumps)),
                        None => self.leave(function, &jumps),
                    }
                }
            }
        }
    }

    fn receivers(&mut self, target: Target) {
        let ir = self.ir;
        for &receiver in ir.receivers(target) {
            let nodes = self.value(receiver);
            for argument in ir.inputs(receiver).filter(|&it| self.flow.is_live(ir.user(it))) {
                self.copy(nodes, ir.value(argument));
            }
            self.merges.extend(nodes.into_iter().map(|node| (node, Goal::Target(target))));
        }
    }

    fn terminator(
        &mut self,
        function: FunctionId,
        block: &mut OpenBlock,
        at: InstructionId,
        kind: Terminator,
    ) {
        let (ir, taken) = (self.ir, self.graph.add(Site::Instruction(at)));
        let edges = ir.edges(at).iter().filter(|&&edge| self.can_take(edge));
        let mut goals: SmallVec<[Goal; 2]> =
            edges.map(|&edge| Goal::Target(ir.target(edge))).collect();
        match kind {
            Terminator::BreakIf => self.use_operands(taken, at),
            Terminator::Return => {
                goals.push(Goal::Return(function));
                if let Some(value) = ir.operand_value(at, 0) {
                    for (component, node) in (0..).zip(self.value(value)) {
                        let result = self.result(function, component);
                        self.graph.tie(result, Tie::Copies, node);
                    }
                }
            }
            Terminator::TerminateInvocation | Terminator::Other(_) => {
                goals.push(Goal::End);
                self.discards.push(at);
            }
            _ => {}
        }
        for goal in goals {
            if self.question != Question::Uniformity {
                let (arrival, exit) = (self.hub(Hub::Arrival(goal)), self.effect(at));
                self.graph.uses(exit, [taken]);
                self.graph.uses(arrival, [exit]);
            }
            self.add_jump(function, block, goal, Some(taken), None);
        }
    }

    /// A component of what a function returns.
    pub(super) fn result(&mut self, function: FunctionId, component: u32) -> Node {
        let hub = Hub::Result(function, component);
        let (is_new, node) = (!self.hubs.contains_key(&hub), self.hub(hub));
        self.merges.extend(is_new.then_some((node, Goal::Return(function))));
        node
    }

    /// Code generators wrap code that they want to break out of in a loop that never repeats.
    fn can_take(&self, edge: EdgeId) -> bool {
        let (ir, from) = (self.ir, self.ir.origin(edge));
        let leaves = || ir.constant(ir.operand_value(from, 0)?);
        let is_false = || {
            let negation = Site::Value(ir.operand_value(from, 0)?).instruction(ir)?;
            let negated =
                ir.spirv_operand(negation, 0).filter(|_| ir.op(negation) == Some(Op::LogicalNot));
            Some(ir.constant(negated?)? == &Constant::Bool(false))
        };
        let is_last = ir.kind(from) == Kind::Terminator(Terminator::BreakIf)
            && matches!(ir.target(edge), Target::Block(_))
            && (leaves() == Some(&Constant::Bool(true)) || is_false() == Some(true));
        self.flow.is_live(from) && !is_last
    }

    fn may_end_in_call(
        &mut self,
        function: FunctionId,
        block: &mut OpenBlock,
        call: InstructionId,
    ) {
        let Some(callee) = self.ir.callee(call).filter(|_| self.flow.is_live(call)) else { return };
        let Some(&ends) = self.hubs.get(&Hub::Ends(callee)) else { return };
        let here = self.graph.add(Site::Instruction(call));
        self.graph.tie(here, self.ties_of(call, callee).1, ends);
        self.add_jump(function, block, Goal::End, Some(here), None);
        self.go_on_if(block, Some(here));
    }

    /// Adds a way out of a block, by the terminator, the call or the control at hand.
    fn add_jump(
        &mut self,
        function: FunctionId,
        block: &mut OpenBlock,
        mut goal: Goal,
        latest: Option<Node>,
        mut which: Option<Node>,
    ) {
        let whether = self.graph.join(block.passed, latest);
        if let Goal::Target(target) = goal
            && block.jumps.len() >= MOST_JUMPS
            && block.jumps.iter().all(|jump| jump.goal != goal)
        {
            let elsewhere = self.hub(Hub::Arrival(Goal::Elsewhere(function)));
            let arrival = self.hub(Hub::Arrival(goal));
            self.graph.uses(arrival, [elsewhere]);
            if let Target::Block(later) = target {
                let start = self.hub(Hub::Start(later));
                self.graph.uses(start, [elsewhere]);
            }
            goal = Goal::Elsewhere(function);
        }
        match block.jumps.iter_mut().find(|jump| jump.goal == goal) {
            Some(earlier) => {
                which = self.graph.join(which, earlier.latest);
                earlier.which = self.graph.join(earlier.which, which);
                earlier.whether = self.graph.join(earlier.whether, whether);
                earlier.latest = latest;
            }
            None => block.jumps.push(Jump { goal, whether, which, latest }),
        }
    }

    /// Makes the rest of a block depend on a node.
    fn go_on_if(&mut self, block: &mut OpenBlock, stays: Option<Node>) {
        block.passed = self.graph.join(block.passed, stays);
        block.runs = self.graph.join(Some(block.runs), stays).unwrap_or(block.runs);
    }

    fn close(&mut self, function: FunctionId, outer: &mut OpenBlock, control: ControlId) {
        let (ir, blocks) = (self.ir, std::mem::take(&mut outer.inner));
        let (instruction, looped) = (ir.control_instruction(control), ir.as_loop(control));
        let is_own = |jump: &Jump| matches!(jump.goal, Goal::Target(it) if ir.control_of(it) == Some(control));
        let is_inward =
            |jump: &Jump| is_own(jump) && jump.goal != Goal::Target(Target::After(control));
        let is_unknown = |jump: &Jump| jump.goal == Goal::Elsewhere(function);
        let repeats = looped.is_some_and(|looped| {
            let edges = ir.incoming(Target::Block(looped.body)).iter();
            let is_back = |edge| {
                self.flow.scopes.time(ir.origin(edge))
                    > self.flow.scopes.arrival(Target::Block(looped.body))
            };
            edges.copied().any(|edge| is_back(edge) && self.can_take(edge))
        });

        // What sends lanes to one block of the control or another, or round again.
        let condition = self.graph.add(Site::Instruction(instruction));
        self.use_operands(condition, instruction);
        let mut selects = Some(condition);
        for (_, jumps) in &blocks {
            let goes_on = jumps.iter().any(|jump| is_inward(jump) || is_unknown(jump));
            for jump in jumps.iter().filter(|jump| goes_on && is_inward(jump) != looped.is_some()) {
                selects = self.graph.join(selects, jump.whether);
            }
        }
        self.choices.push((control, selects.filter(|_| repeats).unwrap_or(condition)));
        for &(block, _) in &blocks {
            let start = self.hub(Hub::Start(block));
            let chooses = match looped {
                Some(looped) if block == looped.continuing || block == looped.body && repeats => {
                    selects
                }
                _ => Some(condition),
            };
            self.graph.uses(start, chooses.into_iter().chain([outer.runs]));
        }

        let (mut merged, mut stays) = (IndexMap::<Goal, Jump, FxBuildHasher>::default(), None);
        for (block, jumps) in &blocks {
            let may_stay = jumps.iter().any(|jump| is_own(jump) || is_unknown(jump));
            for jump in jumps {
                if !is_own(jump) {
                    stays = self.graph.join(stays.or(selects), jump.whether.filter(|_| may_stay));
                }
                if let Goal::Target(Target::Block(case)) = jump.goal
                    && is_own(jump)
                    && looped.is_none()
                {
                    let (later, earlier) =
                        (self.hub(Hub::Start(case)), self.hub(Hub::Start(*block)));
                    self.graph.uses(later, jump.whether.into_iter().chain([earlier]));
                }
                // Lanes that leave a loop by one edge may do so in different iterations.
                let has_several = match is_inward(jump) {
                    true => looped.is_none(),
                    false => repeats || merged.contains_key(&jump.goal),
                };
                let which = self.graph.join(jump.which, selects.filter(|_| has_several));
                let all = merged.entry(jump.goal).or_insert(Jump {
                    whether: selects,
                    which: None,
                    ..*jump
                });
                all.which = self.graph.join(all.which, which);
                all.whether = self.graph.join(all.whether, jump.whether.filter(|_| !is_own(jump)));
            }
        }
        for jump in merged.values() {
            if is_own(jump) {
                let arrival = self.hub(Hub::Arrival(jump.goal));
                self.graph.uses(arrival, jump.which);
            } else {
                self.add_jump(function, outer, jump.goal, jump.whether, jump.which);
            }
        }
        self.go_on_if(outer, stays);
    }

    fn leave(&mut self, function: FunctionId, jumps: &[Jump]) {
        for &Jump { goal, whether, which, .. } in jumps {
            let (hub, needed) = match goal {
                Goal::End => (Hub::Ends(function), [whether, None]),
                Goal::Elsewhere(_) => (Hub::Arrival(goal), [whether, which]),
                _ => (Hub::Arrival(goal), [which, None]),
            };
            let node = self.hub(hub);
            self.graph.uses(node, needed.into_iter().flatten());
        }
    }
}
