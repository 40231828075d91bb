//! Reads what a module states before its types: what it needs, its entry points and their modes.

use super::Reader;
use super::ids::Meaning;
use crate::ir::{BlockId, EntryPoint, FunctionId, Import, Mode, Source, Stage};
use crate::spirv::grammar::InstructionSet;
use crate::spirv::{Id, InstructionIndex, Op, Operand};

impl Reader<'_> {
    /// Reads an instruction outside the functions that has no result type and is no type itself.
    pub(super) fn statement(&mut self, index: InstructionIndex, op: Op) {
        let module = self.spirv;
        match (op, module.arguments(index)) {
            (Op::Capability, [capability]) => self.ir.header.capabilities.push(capability.word()),
            (Op::Extension, [name]) => {
                let name = self.ir.symbol(&module.string(name));
                self.ir.header.extensions.push(name);
            }
            (Op::ExtInstImport, _) => _ = module[index].result.map(|id| self.import(id)),
            (Op::MemoryModel, [addressing, memory]) => {
                self.ir.header.models = Some([addressing, memory].map(Operand::word))
            }
            (Op::String, _) => _ = self.string(index),
            // These are read with the ids that they are about, or the writer works them out.
            (Op::Name | Op::MemberName | Op::Line | Op::NoLine | Op::TypeForwardPointer, _) => {}
            (Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId, _) => {}
            (Op::MemberDecorateIdEXT, _) => {}
            _ if op.is_annotation() || module.is_continuation(index) => {}
            _ => self.hide(index, BlockId::ROOT),
        }
    }

    /// The place of an instruction set among the header's imports. A piece of a module may lack
    /// the OpExtInstImport.
    pub(super) fn import(&mut self, id: Id) -> u32 {
        *self.imports.entry(id).or_insert_with(|| {
            let module = self.spirv;
            let name = module.definition(id).and_then(|index| module.arguments(index).first());
            let name = self.ir.symbol(&name.map(|name| module.string(name)).unwrap_or_default());
            let set = module.instruction_set(id).unwrap_or(InstructionSet::UNKNOWN);
            self.ir.header.imports.push(Import { name, set, id: Some(id) });
            self.ir.header.imports.len() as u32 - 1
        })
    }

    /// Runs once the functions and the variables that they name are declared.
    pub(super) fn read_entry_points(&mut self) {
        let module = self.spirv;
        for &index in &self.program.globals {
            match (module[index].op, module.arguments(index)) {
                (Some(Op::EntryPoint), [model, function, name, interface @ ..])
                    if let Some(function) = self.function_named(function) =>
                {
                    let interface = interface.iter().map(|it| self.operand(index, it)).collect();
                    let (name, stage) =
                        (self.ir.symbol(&module.string(name)), Stage::from_word(model.word()));
                    self.ir.list_entry_point(EntryPoint {
                        name,
                        function,
                        stage,
                        interface: Some(interface),
                    });
                }
                (
                    Some(op @ (Op::ExecutionMode | Op::ExecutionModeId)),
                    [function, mode, operands @ ..],
                ) if let Some(function) = self.function_named(function) => {
                    let operands = operands.iter().map(|it| self.operand(index, it)).collect();
                    let takes_ids = op == Op::ExecutionModeId;
                    self.ir.add_mode(function, Mode { word: mode.word(), operands, takes_ids });
                }
                _ => {}
            }
        }
    }

    fn function_named(&self, operand: &Operand) -> Option<FunctionId> {
        let Meaning::Value(value) = self.meanings[operand.id()?] else { return None };
        if let Source::Function(function) = self.ir.source(value) { Some(function) } else { None }
    }
}
