//! Which instructions may not change places.

use std::cell::OnceCell;

use crate::dataflow::{Dataflow, Memory};
use crate::ir::{AddressSpace, BlockId, Decorations, Effect, InstructionId, Module, ValueId};
use crate::spirv::{BuiltIn, Decoration, Op};

pub(super) struct Order<'a> {
    ir: &'a Module,
    /// Many modules never ask a read to pass a write.
    dataflow: &'a OnceCell<Dataflow>,
    memory: Option<Memory<'a>>,
    /// A demotion or a ray changes some built-ins.
    inputs_may_change: bool,
}

impl<'a> Order<'a> {
    pub fn new(ir: &'a Module, dataflow: &'a OnceCell<Dataflow>) -> Self {
        let may_change = |&global: &ValueId| {
            let decorations = ir.decorations(global);
            let built_in = decorations.word(ir, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
            decorations.has(Decoration::Volatile)
                || matches!(built_in, Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR))
        };
        let mut globals = ir.instructions(BlockId::ROOT).flat_map(|it| ir.results(it));
        Self { ir, dataflow, memory: None, inputs_may_change: globals.any(may_change) }
    }

    /// Whether what a pointer points at stays the same for as long as an invocation runs.
    pub fn never_changes(&self, pointer: ValueId) -> bool {
        use AddressSpace::*;
        match self.ir.address_space(self.ir.type_of(pointer)) {
            Some(In) => !self.inputs_may_change,
            space => matches!(space, Some(Uniform | Handle | Immediate)),
        }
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
            if self.never_changes(pointer) {
                return false;
            }
            let is_own = matches!(ir.address_space(ir.type_of(pointer)), Some(Function | Private));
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
            self.memory.get_or_insert_with(|| dataflow.memory(ir)).may_write(writer, read)
        })
    }
}
