//! What a lane holds at a moment. A machine has a register for each value, which holds the latest.

use super::recording::Moment;
use super::tally::Point;
use crate::ir::{
    InstructionId, Kind, Module, Operation, Source, Terminator, Type, TypeId, ValueId,
};
use crate::run::Value;
use crate::spirv::Op;

/// A variable with more parts is not read for every step.
const MOST_PARTS: usize = 128;

impl Moment {
    /// What a lane last computed for a value. For a variable, what it holds now.
    pub fn held(&self, ir: &Module, value: ValueId, lane: usize) -> Option<Value> {
        if !self.tally.has(ir, value, lane) {
            return None;
        }
        match ir[ir.type_of(value)] {
            Type::Pointer { pointee, .. } if is_variable(ir, value) => pointee
                .filter(|&ty| is_small(ir, ty))
                .and_then(|_| self.machine.pointee(value, lane)),
            Type::Pointer { .. } => {
                let address = self.machine.value(value, lane)?;
                // The machine spells it as `&name+offset`.
                match (&address, self.path(ir, value, lane)) {
                    (Value::Text(text), Some((_, path))) if text.starts_with('&') => {
                        Some(Value::Text(format!(
                            "{}{path}",
                            text.rsplit_once('+').map_or(&**text, |(name, _)| name)
                        )))
                    }
                    _ => Some(address),
                }
            }
            Type::Void | Type::Opaque { .. } => None,
            _ => self.machine.value(value, lane),
        }
    }

    /// The variable that a pointer leads into and the way there, such as `.lights[1].tint`, if it
    /// is made by plain accesses whose indices the lane still holds.
    pub fn path(&self, ir: &Module, pointer: ValueId, lane: usize) -> Option<(ValueId, String)> {
        let made = self.tally.last_given(ir, pointer);
        let (mut pointer, mut indices) = (ir.original(pointer), Vec::new());
        while !is_variable(ir, pointer) {
            let Source::Result(access, _) = ir.source(pointer) else { return None };
            let is_plain = matches!(ir.op(access), Some(Op::AccessChain | Op::InBoundsAccessChain));
            let (&base, steps) = ir
                .operands(access)
                .split_first()
                .filter(|_| is_plain && indices.len() < MOST_PARTS)?;
            for index in steps.iter().rev().map(|&step| ir.value(step)) {
                let is_held = |_: &Value| self.tally.last_given(ir, index) < made;
                let held = || self.machine.value(index, lane).filter(is_held)?.whole();
                indices.push(Some(ir.integer(index).or_else(held)?.try_into().ok()?));
            }
            pointer = ir.original(ir.value(base));
            // A chain of accesses that have no indices would be walked once for each of them.
            if steps.is_empty() && !is_variable(ir, pointer) {
                return None;
            }
        }
        let Type::Pointer { pointee, .. } = ir[ir.type_of(pointer)] else { return None };
        Some((pointer, ir.component_name(pointee?, indices.into_iter().rev())))
    }

    /// What a lane last stored or returned, if that is sure to be still there.
    pub fn passed_on(&self, ir: &Module, user: InstructionId, lane: usize) -> Option<Value> {
        let step_of = |at| Some(self.tally.visits(Point::Instruction(at), lane)?.latest_step);
        let step = step_of(user)?;
        let operand = match ir.kind(user) {
            Kind::Operation(Operation::Store) => ir.operand_value(user, 1)?,
            Kind::Terminator(Terminator::Return) => ir.operand_value(user, 0)?,
            _ => return None,
        };
        let is_fresh = match ir.source(operand) {
            _ if self.tally.latest == Some(user) && self.tally.active.contains(lane) => true,
            _ if self.tally.last_given(ir, operand) < Some(step) => true,
            Source::Result(maker, _) => {
                always_follows(ir, maker, user) && step_of(maker) < Some(step)
            }
            _ => false,
        };
        self.machine.value(operand, lane).filter(|_| is_fresh)
    }
}

/// Whether no lane can leave between two instructions that are near each other.
fn always_follows(ir: &Module, first: InstructionId, last: InstructionId) -> bool {
    let earlier = |&at: &InstructionId| ir.instructions[at].previous.expand();
    let between = std::iter::successors(earlier(&last), earlier).take(64);
    between.take_while(|&at| !matches!(ir.kind(at), Kind::Control(_))).any(|at| at == first)
}

pub(super) fn is_variable(ir: &Module, value: ValueId) -> bool {
    matches!(ir.source(value), Source::Result(maker, _) if ir.kind(maker) == Kind::Operation(Operation::Var))
}

fn is_small(ir: &Module, ty: TypeId) -> bool {
    let (mut parts, mut seen) = (vec![ty], 0);
    while let Some(&part) = parts.get(seen).filter(|_| parts.len() <= MOST_PARTS) {
        if let Type::Opaque { .. } = ir[part] {
            return false;
        }
        parts.extend((0..=MOST_PARTS as u64).map_while(|at| ir.element_type(part, Some(at))));
        seen += 1;
    }
    parts.len() <= MOST_PARTS
}
