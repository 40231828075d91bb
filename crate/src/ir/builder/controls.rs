//! Controls. Each is made with its blocks empty, and the builder stays just after it.

use cranelift_entity::EntityList;

use super::{BuildError, Builder, Built};
use crate::ir::{
    Added, BlockId, BlockRole, ControlId, ControlKind, EdgeId, Module, Origin, Owner, Target, Type,
    TypeId, ValueId,
};

/// A new `if`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct If {
    /// What its exits name.
    pub control: ControlId,
    /// The block that runs if the condition holds.
    pub on_true: BlockId,
    /// The block that runs otherwise.
    pub on_false: BlockId,
}

/// A new `loop`. [`Module::initializer`] gives it a block that runs once before the others.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// What its terminators name.
    pub control: ControlId,
    /// The block that starts each iteration.
    pub body: BlockId,
    /// The block that `continue` goes to.
    pub continuing: BlockId,
}

/// A new `switch`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Switch {
    /// What its exits name.
    pub control: ControlId,
    /// One block for each case, in the order given.
    pub cases: Vec<BlockId>,
}

/// A new `scope`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Scope {
    /// What its exits name.
    pub control: ControlId,
    /// Its one block.
    pub body: BlockId,
}

/// One case of a `switch` that is to be made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Case<'a> {
    /// The constants that choose it.
    pub selectors: &'a [ValueId],
    /// Whether it is chosen when no other case is.
    pub is_default: bool,
    /// What the switch passes to it. Its block gets a parameter for each.
    pub arguments: &'a [ValueId],
}

impl Builder<'_> {
    /// An `if` with results of these types.
    pub fn if_(&mut self, condition: ValueId, results: &[TypeId]) -> Built<If> {
        self.expect_types("if", &[condition], &[TypeId::BOOL])?;
        Ok(self.unchecked_if(condition, results))
    }

    /// A `loop` with results of these types.
    pub fn loop_(&mut self, results: &[TypeId]) -> Loop {
        let control = self.control(ControlKind::Loop, None, results);
        let [body, continuing] =
            [BlockRole::Body, BlockRole::Continuing].map(|role| self.block_in(control, role));
        Loop { control, body, continuing }
    }

    /// A `switch` with results of these types. Exactly one case is the default.
    pub fn switch(
        &mut self,
        selector: ValueId,
        cases: &[Case],
        results: &[TypeId],
    ) -> Built<Switch> {
        let ty = self.type_of(selector);
        if !matches!(self[ty], Type::Int { .. }) {
            return Err(self.wrong_type("switch", "an integer", &[selector]));
        }
        let defaults = cases.iter().filter(|case| case.is_default).count();
        if defaults != 1 {
            return Err(BuildError(format!("switch takes one default case, not {defaults}")));
        }
        for &constant in cases.iter().flat_map(|case| case.selectors) {
            self.expect_types("a case of this switch", &[constant], &[ty])?;
            self.integer(constant)
                .ok_or_else(|| BuildError("a case takes only constants".into()))?;
        }
        let control = self.control(ControlKind::Switch, Some(selector), results);
        let blocks = cases.iter().map(|case| {
            let (block, edge) = self.add_case(control, case.selectors, case.is_default);
            for &argument in case.arguments {
                self.module.add_receiver(Target::Block(block), self.module.type_of(argument));
                self.add_argument(edge, argument);
            }
            block
        });
        Ok(Switch { control, cases: blocks.collect() })
    }

    /// A `scope` with results of these types.
    pub fn scope(&mut self, results: &[TypeId]) -> Scope {
        let control = self.control(ControlKind::Scope, None, results);
        Scope { control, body: self.block_in(control, BlockRole::Body) }
    }

    pub(crate) fn unchecked_if(&mut self, condition: ValueId, results: &[TypeId]) -> If {
        let control = self.control(ControlKind::If, Some(condition), results);
        let [on_true, on_false] =
            [BlockRole::True, BlockRole::False].map(|role| self.block_in(control, role));
        If { control, on_true, on_false }
    }

    /// A `switch` that has no case yet.
    pub(crate) fn unchecked_switch(&mut self, selector: ValueId) -> ControlId {
        self.control(ControlKind::Switch, Some(selector), &[])
    }

    fn control(
        &mut self,
        kind: ControlKind,
        operand: Option<ValueId>,
        results: &[TypeId],
    ) -> ControlId {
        let control = self.module.add_control(kind, self.block, self.next);
        if let Some(value) = operand {
            self.module.add_operand(self.module.control_instruction(control), value);
        }
        for &ty in results {
            self.add_receiver(Target::After(control), ty);
        }
        control
    }

    fn block_in(&mut self, control: ControlId, role: BlockRole) -> BlockId {
        self.add_block(role, Owner::Control(control))
    }
}

impl Module {
    /// A loop's initializer, which this makes if it has none. Its `next_iteration` gives the body's
    /// parameters their first values.
    pub fn initializer(&mut self, looped: Loop) -> BlockId {
        let made = self.block_with_role(looped.control, BlockRole::Initializer);
        made.unwrap_or_else(|| {
            self.add_block(BlockRole::Initializer, Owner::Control(looped.control))
        })
    }

    /// The edge from a loop's initializer to its body. A loop that has no initializer gets one, for
    /// the branch into it.
    pub(crate) fn entry_edge(&mut self, looped: Loop) -> EdgeId {
        let (initializer, body) = (self.initializer(looped), Target::Block(looped.body));
        if let Some(last) = self.blocks[initializer].last.expand() {
            return self.edges(last)[0];
        }
        let edge = self.build_in(initializer).jump(body);
        let (instruction, origins) = (self.origin(edge), &mut self.origins);
        match origins.loop_entries.get(&looped.control) {
            Some(&(branch, labels)) => {
                origins.instructions[instruction] = Origin { index: branch.into(), added: None };
                origins.edges[edge] = Some(labels);
            }
            None => origins.instructions[instruction].added = Some(Added::FirstIteration),
        }
        edge
    }

    /// The blocks of a control, if it is a loop.
    pub fn as_loop(&self, control: ControlId) -> Option<Loop> {
        let &[.., body, continuing] = self.blocks(control) else { return None };
        (self.control_kind(control) == ControlKind::Loop).then_some(Loop {
            control,
            body,
            continuing,
        })
    }

    /// Gives a switch one more case: its block, and the switch's own edge to it.
    pub(crate) fn add_case(
        &mut self,
        switch: ControlId,
        selectors: &[ValueId],
        is_default: bool,
    ) -> (BlockId, EdgeId) {
        let block = self.add_block(BlockRole::Case, Owner::Control(switch));
        self.blocks[block].selectors = EntityList::from_slice(selectors, &mut self.value_lists);
        self.blocks[block].is_default = is_default;
        (block, self.add_edge(self.control_instruction(switch), Target::Block(block)))
    }
}
