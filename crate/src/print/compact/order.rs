//! Which instructions may not change places.

use std::cell::OnceCell;

use crate::dataflow::{Dataflow, Memory};
use crate::ir::{AddressSpace, Effect, InstructionId, Module};
use crate::spirv::Op;

pub(super) struct Order<'a> {
    ir: &'a Module,
    /// Many modules never ask a read to pass a write.
    dataflow: &'a OnceCell<Dataflow>,
    memory: Option<Memory<'a>>,
}

impl<'a> Order<'a> {
    pub fn new(ir: &'a Module, dataflow: &'a OnceCell<Dataflow>) -> Self {
        Self { ir, dataflow, memory: None }
    }

    /// Whether `writer` may change what `reader` gives. A reader reads memory, or needs other lanes.
    pub fn disturbs(&mut self, writer: InstructionId, reader: InstructionId) -> bool {
        use AddressSpace::*;
        let ir = self.ir;
        // `dataflow` takes these for no access, but memory means nothing outside its lifetime.
        if matches!(ir.op(writer), Some(Op::LifetimeStart | Op::LifetimeStop)) {
            return true;
        }
        let only_stores = ir.effect(writer) == Effect::Writes;
        if ir.pointer_uses(reader).next().is_none() {
            return !only_stores || ir.effect(reader) != Effect::Pure;
        }
        ir.pointer_uses(reader).any(|(operand, _)| {
            let pointer = ir.value(operand);
            let is_own = match ir.address_space(ir.type_of(pointer)) {
                Some(Uniform | Handle | Immediate) => return false,
                space => matches!(space, Some(Function | Private)),
            };
            // A barrier, or a call that may hold one, lets in the writes of other invocations.
            if !only_stores && !is_own {
                return true;
            }
            let dataflow = self.dataflow.get_or_init(|| Dataflow::new(ir));
            let pointers = &dataflow.pointers;
            let Some(read) = pointers.place(ir, pointer) else { return true };
            if only_stores {
                let mut written = pointers.accesses_by(ir, writer).into_iter();
                return written
                    .any(|it| it.writes && pointers.may_overlap(ir, read, pointers.place_of(&it)));
            }
            let effects = self.memory.get_or_insert_with(|| dataflow.memory(ir)).effects(writer);
            effects.iter().any(|it| it.is_write && pointers.may_overlap(ir, read, &it.place))
        })
    }
}
