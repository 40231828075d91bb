//! Follows a variable's pointer to its loads and stores, or to the reason why it has to stay.

use smallvec::SmallVec;

use super::variables::{Transfer, Variable};
use crate::dataflow::{Dataflow, Flow, Pointers};
use crate::ir::{
    AddressSpace, BlockId, Decorations, Event, InstructionId, Kind, Module, OperandId, Operation,
    Owner, Scopes, TypeId, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::Decoration;

/// Why a variable stays, and the instruction that shows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle {
    pub reason: Reason,
    pub at: InstructionId,
}

impl Obstacle {
    /// Whether it is a call of a function that has a body, or a use in a function that is called.
    pub fn yields_to_inlining(self, module: &Module, flow: &Flow) -> bool {
        match self.reason {
            Reason::Call => module.callee(self.at).is_some_and(|it| module.body(it).is_some()),
            Reason::Shared => {
                module.entry_points().len() == 1
                    && flow.function(self.at).is_some_and(|it| !flow.calls(it).is_empty())
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// It is neither a function variable nor a private one.
    OtherSpace,
    Call,
    RunTimeIndex,
    Volatile,
    /// Its address is stored, returned, passed on an edge or given to any other instruction.
    Escapes,
    /// It holds the address of a variable, which would otherwise stop escaping.
    HoldsAddress,
    /// An index is out of range, or a type does not fit.
    Mistyped,
    /// It is private, and a function touches it that is not the one entry point.
    Shared,
    /// It is private, and other modules or a function that was left out may touch it.
    Unseen,
    /// It is private and only written. With no load to carry them to, its stores would just vanish.
    NeverRead,
    /// Its arguments would pass the limit.
    TooCostly,
}

pub(crate) struct Survey<'a> {
    module: &'a Module,
    scopes: &'a Scopes,
    pointers: &'a Pointers,
    sees_every_function: bool,
}

impl<'a> Survey<'a> {
    pub fn new(module: &'a Module, Dataflow { flow, pointers }: &'a Dataflow) -> Self {
        let sees_every_function =
            module.functions().all(|function| !module.function(function).is_left_out);
        Self { module, scopes: &flow.scopes, pointers, sees_every_function }
    }

    /// Every variable in the order of the text, or why it has to stay.
    pub fn all(&self) -> impl Iterator<Item = Result<Variable, Obstacle>> {
        let instructions = self.module.walk_all().filter_map(Event::instruction);
        let declarations =
            instructions.filter(|&it| self.module.kind(it) == Kind::Operation(Operation::Var));
        declarations.map(|declaration| self.variable(declaration))
    }

    /// The loads and stores of a `var`, or why it has to stay.
    pub fn variable(&self, declaration: InstructionId) -> Result<Variable, Obstacle> {
        let (module, pointer) = (self.module, self.module.results(declaration)[0]);
        let stay = |reason| Obstacle { reason, at: declaration };
        let ty =
            module.pointee(module.type_of(pointer)).filter(|_| is_local_address(module, pointer));
        let (ty, initializer) =
            ty.zip(module.operand_value(declaration, 0)).ok_or(stay(Reason::OtherSpace))?;
        self.check_transfer(declaration, initializer, ty).map_err(stay)?;
        let (stores, loads, chains, values, operands) = Default::default();
        let mut variable = Variable {
            declaration,
            pointer,
            ty,
            initializer,
            stores,
            loads,
            chains,
            values,
            operands,
            pass: 0,
        };

        let mut earliest = None::<Obstacle>;
        for operand in self.pointers.own_uses(module, pointer) {
            let (at, time) = (module.user(operand), |at| self.scopes.time(at));
            let is_copied = module.receiver_of(operand).is_some_and(|it| module.original(it) != it);
            if !is_copied
                && let Err(reason) = self.record(operand, &mut variable)
                && earliest.is_none_or(|earliest| time(at) < time(earliest.at))
            {
                earliest = Some(Obstacle { reason, at });
            }
        }
        earliest.map_or(Ok(()), Err)?;
        for touches in [&mut variable.stores, &mut variable.loads] {
            touches.shared_sort_by_key(|touch| self.scopes.time(touch.instruction));
        }
        if module.block_of(declaration) == Some(BlockId::ROOT) {
            self.check_one_entry_point_touches(&variable)?;
        }
        Ok(variable)
    }

    /// Records one use of a pointer into a variable.
    fn record(&self, operand: OperandId, variable: &mut Variable) -> Result<(), Reason> {
        let (module, instruction) = (self.module, self.module.user(operand));
        let (operation, value) = match (module.kind(instruction), module.position(operand)) {
            (Kind::Operation(Operation::Call), _) => return Err(Reason::Call),
            (Kind::Operation(Operation::Store), 0) => {
                (Operation::Store, module.operand_value(instruction, 1))
            }
            (
                Kind::Operation(operation @ (Operation::Load | Operation::Access | Operation::Let)),
                0,
            ) => (operation, module.results(instruction).first().copied()),
            _ => return Err(Reason::Escapes),
        };
        let value = value.ok_or(Reason::Mistyped)?;
        let is_chain = matches!(operation, Operation::Access | Operation::Let);
        let pointer = if is_chain { value } else { module.value(operand) };
        let mut indices = module.operands(instruction)[1..].iter().filter(|_| is_chain);
        if indices.any(|&index| module.integer(module.value(index)).is_none()) {
            return Err(Reason::RunTimeIndex);
        }
        let place = self.pointers.place(module, pointer).ok_or(Reason::Mistyped)?;
        let path: Option<SmallVec<_>> = place.path.iter().map(|index| index.constant()).collect();
        let (path, ty) = path.zip(place.ty(module)).ok_or(Reason::Mistyped)?;
        if is_chain {
            variable.chains.push(instruction);
            return Ok(());
        }
        self.check_transfer(instruction, value, ty)?;
        let is_store = operation == Operation::Store;
        let transfers = if is_store { &mut variable.stores } else { &mut variable.loads };
        transfers.push(Transfer {
            instruction,
            is_store,
            path,
            value,
            replacement: None,
            before: None,
        });
        Ok(())
    }

    /// Checks an instruction that moves `value` into or out of a component of type `ty`.
    fn check_transfer(
        &self,
        instruction: InstructionId,
        value: ValueId,
        ty: TypeId,
    ) -> Result<(), Reason> {
        let module = self.module;
        if module.is_volatile(instruction) {
            Err(Reason::Volatile)
        } else if module.type_of(value) != ty {
            Err(Reason::Mistyped)
        } else if is_local_address(module, value) {
            Err(Reason::HoldsAddress)
        } else {
            Ok(())
        }
    }

    /// A private variable lives as long as one call only in an entry point that nothing calls.
    fn check_one_entry_point_touches(&self, variable: &Variable) -> Result<(), Obstacle> {
        let module = self.module;
        let is_linked = module.decorations(variable.pointer).has(Decoration::LinkageAttributes);
        if is_linked || !self.sees_every_function {
            return Err(Obstacle { reason: Reason::Unseen, at: variable.declaration });
        }
        let mut first = None;
        for touch in variable.stores.iter().chain(&variable.loads) {
            let top = module
                .block_of(touch.instruction)
                .map(|block| self.scopes.outermost(block, |_| true));
            let is_entry_point = matches!(top.map(|top| module.owner(top)), Some(Owner::Function(function))
                if module.is_entry_point(function) && module.uses(module.function_value(function)).next().is_none());
            if !is_entry_point || *first.get_or_insert(top) != top {
                return Err(Obstacle { reason: Reason::Shared, at: touch.instruction });
            }
        }
        match variable.stores.first() {
            Some(store) if variable.loads.is_empty() => {
                Err(Obstacle { reason: Reason::NeverRead, at: store.instruction })
            }
            _ => Ok(()),
        }
    }
}

/// Whether a value points into a function variable or a private one.
pub(super) fn is_local_address(module: &Module, value: ValueId) -> bool {
    matches!(
        module.address_space(module.type_of(value)),
        Some(AddressSpace::Function | AddressSpace::Private)
    )
}
