//! The order of a module's instructions, which of them can run, and who calls whom.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{
    BlockRole, Event, FunctionId, InstructionId, Kind, Module, OperandId, Owner, Scopes, Target,
    Terminator, ValueId,
};
use crate::table::table;

pub(crate) struct Flow {
    pub scopes: Scopes,
    live: EntitySet<InstructionId>,
    owners: SecondaryMap<InstructionId, PackedOption<FunctionId>>,
    functions: SecondaryMap<FunctionId, Links>,
    /// The live calls whose callee does not rank below their own function.
    pub(super) recursive_calls: Vec<InstructionId>,
}

#[derive(Clone, Default)]
struct Links {
    calls: Vec<InstructionId>,
    callees: Vec<FunctionId>,
    returns: Vec<InstructionId>,
    rank: u32,
}

impl Flow {
    pub fn new(ir: &Module) -> Self {
        let mut flow = Self {
            scopes: Scopes::new(ir),
            live: EntitySet::new(),
            owners: table(ir.instructions.len()),
            functions: SecondaryMap::new(),
            recursive_calls: Vec::new(),
        };
        let (mut is_live, mut function) = (true, None);
        for event in ir.walk_all() {
            let has_live_edge =
                |target| ir.incoming(target).iter().any(|&edge| flow.is_live(ir.origin(edge)));
            match event {
                Event::Enter(block) => match ir.owner(block) {
                    Owner::Module => {}
                    Owner::Function(entered) => (is_live, function) = (true, Some(entered)),
                    Owner::Control(_) if ir.role(block) == BlockRole::Continuing => {
                        is_live = has_live_edge(Target::Block(block));
                    }
                    Owner::Control(control) => {
                        is_live = flow.is_live(ir.control_instruction(control));
                    }
                },
                Event::Instruction(instruction) => {
                    flow.owners[instruction] = function.into();
                    if is_live {
                        flow.add_live(ir, instruction);
                    }
                }
                Event::Close(control) => is_live = has_live_edge(Target::After(control)),
                Event::Leave(_) => {}
            }
        }
        flow.rank_functions(ir);
        let calls =
            ir.functions().flat_map(|it| flow.calls(it).iter().map(move |&call| (it, call)));
        let recursive = calls.filter(|&(callee, call)| flow.recurses(call, callee));
        flow.recursive_calls = recursive.map(|(_, call)| call).collect();
        flow
    }

    fn add_live(&mut self, ir: &Module, instruction: InstructionId) {
        self.live.insert(instruction);
        let Some(function) = self.function(instruction) else { return };
        if ir.kind(instruction) == Kind::Terminator(Terminator::Return) {
            self.functions[function].returns.push(instruction);
        } else if let Some(callee) = ir.callee(instruction) {
            self.functions[callee].calls.push(instruction);
            self.functions[function].callees.push(callee);
        }
    }

    /// Numbers the functions in a postorder of the call graph.
    fn rank_functions(&mut self, ir: &Module) {
        let (mut seen, mut stack, mut rank) = (EntitySet::new(), Vec::new(), 0);
        for first in ir.functions() {
            stack.extend(seen.insert(first).then_some((first, 0)));
            while let Some((function, next)) = stack.pop() {
                match self.functions[function].callees.get(next) {
                    Some(&callee) => {
                        stack.push((function, next + 1));
                        stack.extend(seen.insert(callee).then_some((callee, 0)));
                    }
                    None => {
                        self.functions[function].rank = rank;
                        rank += 1;
                    }
                }
            }
        }
    }

    /// The parameter that a call's argument becomes, if the callee has a body.
    pub fn parameter(ir: &Module, argument: OperandId) -> Option<ValueId> {
        let callee = ir.callee(ir.user(argument)).filter(|&it| ir.body(it).is_some())?;
        ir.function_parameters(callee).get(ir.position(argument).checked_sub(1)?).copied()
    }

    /// Whether a path leads to an instruction from the start of its function.
    pub fn is_live(&self, instruction: InstructionId) -> bool {
        self.live.contains(instruction)
    }

    /// None for an instruction of the root block, or one that was removed.
    pub fn function(&self, instruction: InstructionId) -> Option<FunctionId> {
        self.owners[instruction].expand()
    }

    /// The live calls of a function, in the order of the text.
    pub fn calls(&self, function: FunctionId) -> &[InstructionId] {
        &self.functions[function].calls
    }

    /// A function's live `ret`s, in the order of the text.
    pub fn returns(&self, function: FunctionId) -> &[InstructionId] {
        &self.functions[function].returns
    }

    pub(super) fn recurses(&self, call: InstructionId, callee: FunctionId) -> bool {
        self.function(call).is_none_or(|caller| self.rank(caller) <= self.rank(callee))
    }

    /// A callee's rank is below its callers', unless it recurses, which Vulkan and OpenCL forbid.
    pub fn rank(&self, function: FunctionId) -> u32 {
        self.functions[function].rank
    }
}
