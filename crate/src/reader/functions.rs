//! Declares every function before any body is read, since a call may come before its callee.

use super::annotations::Annotated;
use super::attributes::enumerant;
use super::ids::Meaning;
use super::{Reader, TooManyArguments, structure};
use crate::cfg;
use crate::diagnostic::Findings;
use crate::ir::{Attribute, FunctionId, TypeId, ValueId};
use crate::spirv::grammar::Enumeration;
use crate::spirv::{ExecutionMode, ExecutionModel, Id, InstructionIndex, Op};

impl Reader<'_> {
    pub(super) fn declare_functions(&mut self) -> Vec<FunctionId> {
        let functions = self.program.functions.iter();
        let declared = (0..)
            .zip(functions)
            .map(|(position, function)| self.declare_function(position, function))
            .collect();
        for (operand, id) in std::mem::take(&mut self.early_uses) {
            if let Meaning::Value(function) = self.meanings[id] {
                self.ir.set_operand(operand, function);
            }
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
        self.provenance.values[value] = self.standing(index);
        self.provenance.functions[declared] = position;

        let mut attributes = id.map_or(Vec::new(), |id| self.stages(id));
        let is_entry_point = !attributes.is_empty();
        attributes.extend(is_graph.then(|| self.attribute("graph", Vec::new())));
        attributes.extend(self.mask_attributes(index, 0));
        attributes.extend(id.map_or(Vec::new(), |id| self.attributes(Annotated::Id(id))));
        let data = self.ir.function_mut(declared);
        (data.attributes, data.is_entry_point, data.is_left_out) =
            (attributes, is_entry_point, !function.sound);
        declared
    }

    /// An attribute for each stage that a function is an entry point of, then its workgroup size.
    fn stages(&mut self, function: Id) -> Vec<Attribute> {
        let (module, annotations) = (self.spirv, self.annotations);
        let (mut attributes, mut size, mut has_workgroups) = (Vec::new(), None, false);
        for &index in annotations.about(Annotated::Id(function)) {
            match (module[index].op, module.arguments(index)) {
                (Some(Op::EntryPoint), [model, ..]) => {
                    use ExecutionModel::*;
                    let known = ExecutionModel::from_u32(model.word());
                    has_workgroups |=
                        matches!(known, Some(GLCompute | TaskNV | MeshNV | TaskEXT | MeshEXT));
                    let name = if known == Some(GLCompute) {
                        "compute".into()
                    } else {
                        enumerant(Enumeration::EXECUTION_MODEL, model.word())
                    };
                    let stage = self.attribute(&name, Vec::new());
                    if attributes.last() != Some(&stage) {
                        attributes.push(stage);
                    }
                }
                (Some(Op::ExecutionMode | Op::ExecutionModeId), [_, mode, ..])
                    if matches!(
                        ExecutionMode::from_u32(mode.word()),
                        Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId)
                    ) =>
                {
                    size = Some((index, 2));
                }
                _ => {}
            }
        }
        let constant =
            annotations.workgroup_size.and_then(|id| module.definition(id)).filter(|&index| {
                has_workgroups
                    && matches!(
                        module[index].op,
                        Some(Op::ConstantComposite | Op::SpecConstantComposite)
                    )
            });
        if let Some((index, first)) =
            constant.map(|index| (index, 0)).or(size).filter(|_| !attributes.is_empty())
        {
            let extents = (first..first + 3).map(|position| self.extent(index, position)).collect();
            attributes.push(self.attribute("workgroup_size", extents));
        }
        attributes
    }

    fn extent(&mut self, index: InstructionIndex, position: usize) -> ValueId {
        match self.spirv.arguments(index).get(position) {
            Some(literal) if literal.id().is_none() => self.ir.u32(literal.word()),
            _ => self.argument(index, position),
        }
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
            let attributes = self.spirv[index]
                .result
                .map_or(Vec::new(), |id| self.attributes(Annotated::Id(id)));
            self.ir.set_parameter_attributes(parameter, attributes);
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
