//! Declares every function before any body is read, since a call may come before its callee.

use super::annotations::Annotated;
use super::ids::Meaning;
use super::{Reader, TooManyArguments, structure};
use crate::cfg;
use crate::diagnostic::Findings;
use crate::ir::{FunctionId, Remarks, TypeId};
use crate::spirv::{InstructionIndex, Op, Operand};

impl Reader<'_> {
    pub(super) fn declare_functions(&mut self) -> Vec<FunctionId> {
        let functions = self.program.functions.iter();
        let declared: Vec<_> = (0..)
            .zip(functions)
            .map(|(position, function)| self.declare_function(position, function))
            .collect();
        for (operand, id) in std::mem::take(&mut self.early_uses) {
            if let Meaning::Value(function) = self.meanings[id] {
                self.ir.repoint(operand, function);
            }
        }
        self.read_entry_points();
        for (&declared, function) in declared.iter().zip(&self.program.functions) {
            let id = self.spirv[function.definition].result;
            let remarks = id.map_or_else(Remarks::default, |id| self.remarks(Annotated::Id(id)));
            self.ir.set_remarks(self.ir.function_value(declared), remarks);
        }
        declared
    }

    fn declare_function(&mut self, position: u32, function: &cfg::Function) -> FunctionId {
        let (index, id) = (function.definition, self.spirv[function.definition].result);
        let is_graph = self.spirv[index].op == Some(Op::GraphARM);
        let parameters: Vec<_> =
            function.parameters.iter().map(|&parameter| self.result_type(parameter)).collect();
        let result = if is_graph { TypeId::VOID } else { self.result_type(index) };
        let name = id.and_then(|id| self.annotations.function_name(id)).unwrap_or_default();
        let declared = self.ir.add_function(&name, &parameters, result);
        let value = self.ir.function_value(declared);
        self.bind(index, value);
        self.ir.origins.values[value] = self.standing(index);
        self.ir.origins.functions[declared] = position;

        let graph_type = is_graph.then(|| self.result_type(index));
        let control = self
            .spirv
            .arguments(index)
            .first()
            .filter(|it| it.id().is_none())
            .map_or(0, Operand::word);
        let data = self.ir.function_mut(declared);
        (data.control, data.graph_type, data.is_left_out) = (control, graph_type, !function.sound);
        declared
    }

    pub(super) fn function_body(
        &mut self,
        declared: FunctionId,
        function: &cfg::Function,
        findings: &mut Findings,
    ) -> Result<(), TooManyArguments> {
        if !function.sound {
            return Ok(());
        }
        for (position, &index) in function.parameters.iter().enumerate() {
            let parameter = self.ir.function_parameters(declared)[position];
            self.define(index, parameter);
        }
        if !function.blocks.is_empty() {
            let body = self.ir.build(declared).current_block();
            structure::build(self, function, body, findings)?;
        }
        for index in (function.definition.as_u32() + 1..=function.last.as_u32())
            .map(InstructionIndex::from_u32)
        {
            if let Some(id) = self.first_definition(index) {
                self.meanings[id] = Meaning::Unread;
            }
        }
        Ok(())
    }
}
