//! Checks a module's structure, its use lists, visibility and what its edges carry.
//!
//! It gathers every error. It does not check an operation's typing: the reader trusts the types
//! that a module declares.

use std::fmt;

use cranelift_entity::EntitySet;

use super::{
    BlockId, BlockRole, ControlId, ControlKind, Dominance, EdgeId, Event, InstructionId, Kind,
    Module, OperandId, Scopes, Source, Target, Terminator, Type, TypeId,
};

/// A broken rule of the IR.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerifyError {
    /// The block that it is in.
    pub block: BlockId,
    /// The instruction at fault, unless it is the block itself.
    pub instruction: Option<InstructionId>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for VerifyError {}

impl Module {
    /// Every rule that the module breaks, in the order of the text. Values are visible only once
    /// they have been [propagated](Self::propagate).
    pub fn verify(&self) -> Vec<VerifyError> {
        self.verify_with(None)
    }

    /// What holds between passes: a definition dominates its uses, and need not be visible there.
    pub(crate) fn verify_before_propagation(&self) -> Vec<VerifyError> {
        self.verify_with(Some(Dominance::new(self)))
    }

    fn verify_with(&self, dominance: Option<Dominance>) -> Vec<VerifyError> {
        let mut verifier = Verifier {
            module: self,
            dominance,
            scopes: Scopes::new(self),
            listed_uses: EntitySet::new(),
            listed_edges: EntitySet::new(),
            errors: Vec::new(),
        };
        verifier.read_lists();
        for event in self.walk_all() {
            match event {
                Event::Enter(block) => verifier.block(block),
                Event::Instruction(instruction) => verifier.instruction(instruction),
                Event::Leave(_) | Event::Close(_) => {}
            }
        }
        verifier.errors
    }
}

struct Verifier<'a> {
    module: &'a Module,
    scopes: Scopes,
    /// If it is given, it judges the operands in place of visibility.
    dominance: Option<Dominance>,
    /// The operands that are on their own value's use list.
    listed_uses: EntitySet<OperandId>,
    /// The edges that are on their own target's list.
    listed_edges: EntitySet<EdgeId>,
    errors: Vec<VerifyError>,
}

impl Verifier<'_> {
    fn read_lists(&mut self) {
        let module = self.module;
        for value in module.values.keys() {
            for operand in module.uses(value) {
                if module.value(operand) == value && module.is_in_use(operand) {
                    self.listed_uses.insert(operand);
                } else {
                    self.fail(
                        module.user(operand),
                        "a value lists a use that does not hold it".into(),
                    );
                }
            }
        }
        for target in
            module.controls.keys().map(Target::After).chain(module.blocks.keys().map(Target::Block))
        {
            self.listed_edges.extend(
                module
                    .incoming(target)
                    .iter()
                    .copied()
                    .filter(|&edge| module.target(edge) == target),
            );
        }
    }

    fn block(&mut self, block: BlockId) {
        let module = self.module;
        let mut fail = |message: &str| {
            self.errors.push(VerifyError { block, instruction: None, message: message.into() })
        };
        let last = module.blocks[block].last.map(|last| module.kind(last));
        if block != BlockId::ROOT && !matches!(last, Some(Kind::Terminator(_))) {
            fail("the block does not end in a terminator");
        }
        let control = module.control_of(Target::Block(block));
        let takes_arguments = match module.role(block) {
            BlockRole::Case | BlockRole::Continuing => true,
            BlockRole::Body => control.is_some_and(|control| {
                module.role(module.blocks(control)[0]) == BlockRole::Initializer
            }),
            _ => false,
        };
        let parameters = module.receivers(Target::Block(block));
        if !takes_arguments && !parameters.is_empty() {
            fail("nothing gives the block's parameters their first arguments");
        }
        if (0..).zip(parameters).any(|(position, &value)| {
            module.source(value) != Source::BlockParameter(block, position)
        }) {
            fail("a parameter does not have the block as its source");
        }
    }

    fn instruction(&mut self, instruction: InstructionId) {
        let module = self.module;
        let mut results = (0..).zip(module.results(instruction));
        if results
            .any(|(position, &value)| module.source(value) != Source::Result(instruction, position))
        {
            self.fail(instruction, "a result does not have the instruction as its source".into());
        }
        for (position, operand) in module.all_operands(instruction).enumerate() {
            if !self.listed_uses.contains(operand) {
                self.fail(instruction, format!("operand {position} is not among its value's uses"));
            }
            let (value, time) = (module.value(operand), self.scopes.time(instruction));
            let fault = match &self.dominance {
                Some(dominance) if dominance.dominates(module, value, instruction) => continue,
                Some(_) => "is not computed on every path that leads here",
                None if self.scopes.is_visible(module, value, time) => continue,
                None => "is not visible here",
            };
            self.fail(instruction, format!("operand {position} {fault}"));
        }
        let in_root = module.block_of(instruction) == Some(BlockId::ROOT);
        match module.kind(instruction) {
            Kind::Operation(_) => {}
            _ if in_root => self.fail(instruction, "the root block holds only operations".into()),
            Kind::Control(control) => self.control(control),
            Kind::Terminator(terminator) => self.terminator(instruction, terminator),
        }
        module.edges(instruction).iter().for_each(|&edge| self.arguments(edge));
    }

    fn control(&mut self, control: ControlId) {
        let module = self.module;
        let defaults =
            module.blocks(control).iter().filter(|&&case| module.selectors(case).1).count();
        if module.control_kind(control) == ControlKind::Switch && defaults != 1 {
            self.fail(
                module.control_instruction(control),
                format!("the switch has {defaults} default cases"),
            );
        }
    }

    fn terminator(&mut self, instruction: InstructionId, terminator: Terminator) {
        let (module, time) = (self.module, self.scopes.time(instruction));
        if module.instructions[instruction].next.is_some() {
            self.fail(instruction, "a terminator is not last in its block".into());
        }
        for &edge in module.edges(instruction) {
            let Some(control) = module.control_of(module.target(edge)) else { continue };
            let within = |role| {
                module
                    .block_with_role(control, role)
                    .is_some_and(|block| self.scopes.encloses(block, time))
            };
            let message = match terminator {
                _ if !self.scopes.control_encloses(module, control, time) => {
                    "it names a control that does not enclose it"
                }
                Terminator::Continue if !within(BlockRole::Body) => {
                    "a continue stands outside its loop's body"
                }
                Terminator::NextIteration if within(BlockRole::Body) => {
                    "a next_iteration stands in its loop's body"
                }
                Terminator::BreakIf if !within(BlockRole::Continuing) => {
                    "a break_if stands outside its continuing block"
                }
                _ => continue,
            };
            return self.fail(instruction, message.into());
        }
    }

    fn arguments(&mut self, edge: EdgeId) {
        let (module, from) = (self.module, self.module.origin(edge));
        if !self.listed_edges.contains(edge) {
            self.fail(from, "an edge is not on its target's list".into());
        }
        let (arguments, receivers) =
            (module.arguments(edge), module.receivers(module.target(edge)));
        if arguments.len() != receivers.len() {
            return self.fail(
                from,
                format!(
                    "{} values are passed where {} are taken",
                    arguments.len(),
                    receivers.len()
                ),
            );
        }
        let is_known = |ty: TypeId| !matches!(module[ty], Type::Unknown(_));
        for (&argument, &receiver) in arguments.iter().zip(receivers) {
            let (passed, taken) =
                (module.type_of(module.value(argument)), module.type_of(receiver));
            if !module.is_same_type(passed, taken)
                && module[passed] != module[taken]
                && is_known(passed)
                && is_known(taken)
            {
                self.fail(
                    from,
                    format!(
                        "{} is passed where {} is taken",
                        module.type_name(passed),
                        module.type_name(taken)
                    ),
                );
            }
        }
    }

    fn fail(&mut self, instruction: InstructionId, message: String) {
        let block = self.module.block_of(instruction).unwrap_or(BlockId::ROOT);
        self.errors.push(VerifyError { block, instruction: Some(instruction), message });
    }
}
