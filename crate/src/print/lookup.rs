//! What is at an offset of the printed text. Where spans nest, the innermost counts.

use std::cmp::Reverse;

use super::Printed;
use crate::ir::spelling::names::{Spelling, of_opcode};
use crate::ir::{Constant, InstructionId, Module, OperandId, Source, ValueId};
use crate::spirv::Op;
use crate::text::Span;

fn length(span: Span) -> u32 {
    span.end - span.start
}

fn holds(span: Span, offset: u32) -> bool {
    span.end > 0 && span.touches(offset)
}

impl Printed {
    /// Of several with the same text, the outermost. Of several that share a brace, one of the
    /// module's own comes before one that was added.
    pub fn instruction_at(&self, module: &Module, offset: u32) -> Option<InstructionId> {
        let found = self.instructions.iter().filter(|&(_, &span)| holds(span, offset));
        let is_added = |it| module.origins.instructions[it].added.is_some();
        let is_inner = |it, span| {
            let mut uses = module.results(it).iter().flat_map(|&result| module.uses(result));
            uses.any(|operand| self.instructions[module.user(operand)] == span)
        };
        let rank = |&(it, &span): &(_, &Span)| (length(span), is_inner(it, span), is_added(it));
        found.min_by_key(rank).map(|(it, _)| it)
    }

    /// Of several with the same text, the outermost: `u.count` is the load before it is the address.
    pub fn operand_at(&self, module: &Module, offset: u32) -> Option<OperandId> {
        let found = self.operands.iter().filter(|&(_, &span)| holds(span, offset));
        let is_unsaid = |it| is_notation(module, it) || self.is_unsaid_component(module, it);
        let found = found.filter(|&(operand, _)| !(self.is_compact && is_unsaid(operand)));
        let outer = |operand| Reverse(length(self.instructions[module.user(operand)]));
        found.min_by_key(|&(it, &span)| (length(span), outer(it))).map(|(it, _)| it)
    }

    /// Whether it is one of the components that `vec4(v, 1.0)` takes of `v`.
    fn is_unsaid_component(&self, module: &Module, operand: OperandId) -> bool {
        let Source::Result(made, _) = module.source(module.value(operand)) else { return false };
        module.op(made) == Some(Op::CompositeExtract)
            && module
                .operands(made)
                .first()
                .is_some_and(|&it| self.operands[it] == self.operands[operand])
    }

    /// The value that is used or defined there, and the text that stands for it.
    pub fn value_at(&self, module: &Module, offset: u32) -> Option<(ValueId, Span)> {
        let used = self.operand_at(module, offset).map(|it| (module.value(it), self.operands[it]));
        let defined = self.values.iter().filter(|&(_, &span)| holds(span, offset));
        let defined = defined.map(|(value, &span)| (value, span));
        used.or(defined.min_by_key(|&(_, span)| length(span)))
    }
}

/// Whether the compact view writes a constant as part of its user: a member, a mask or an index.
fn is_notation(module: &Module, operand: OperandId) -> bool {
    use Op::{
        AccessChain, CompositeExtract, InBoundsAccessChain, InBoundsPtrAccessChain, PtrAccessChain,
        Variable,
    };
    let (user, value) = (module.user(operand), module.value(operand));
    let Some(constant) = module.constant(value) else { return false };
    match module.op(user) {
        Some(Variable) => *constant == Constant::Undef,
        Some(AccessChain | InBoundsAccessChain | CompositeExtract) => module.position(operand) > 0,
        Some(PtrAccessChain | InBoundsPtrAccessChain) => module.position(operand) > 0,
        Some(op) if let Spelling::WithMask(at) = of_opcode(op) => module.position(operand) == at,
        _ => matches!(constant, Constant::Immediate(_)),
    }
}
