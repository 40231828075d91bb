//! What a module holds that is newer than the grammar: it is kept, and named once in a warning.

use rustc_hash::FxHashSet;
use spirv_names::Op;

use super::{Id, InstructionIndex, Module, Operand, OperandKind, codes};
use crate::diagnostic::{Code, Finding, Findings};
use crate::limits;
use crate::text::Span;

impl Module {
    /// Finds the results of unknown opcodes, so that the ids they define do not look undefined.
    ///
    /// A type and then an id that nothing else defines are a result type and a result. Such an
    /// id alone is a result if another instruction mentions it or if types may be declared here.
    /// `id_of` gives the id that a bare word is, and makes it if need be and if told to.
    pub(super) fn infer_results(
        &mut self,
        id_of: &mut dyn FnMut(&mut Self, u32, bool) -> Option<Id>,
    ) {
        let mut in_declarations = true;
        for index in self.instructions.keys() {
            in_declarations &= self[index].op != Some(Op::Function);
            if self[index].is_understood() || self[index].damaged {
                continue;
            }
            let mut id_at = |module: &mut Self, position: usize, may_make: bool| {
                let operand = *module.operands(index).get(position)?;
                operand.id().or_else(|| id_of(module, operand.word(), may_make))
            };
            let result_type = id_at(self, 0, false).filter(|&id| self.is_type_before(id, index));
            let position = usize::from(result_type.is_some());
            let result = id_at(self, position, result_type.is_some() || in_declarations);
            if let Some(result) = result.filter(|&id| self.definition(id).is_none()) {
                self.define(index, result_type, result);
            }
        }
    }

    fn is_type_before(&self, id: Id, index: InstructionIndex) -> bool {
        self.definition(id).filter(|&definition| definition < index).is_some_and(|definition| {
            let instruction = &self[definition];
            instruction.op.map_or(instruction.result_type.is_none(), Op::is_type)
        })
    }

    fn define(&mut self, index: InstructionIndex, result_type: Option<Id>, result: Id) {
        let ids = result_type.map(|id| (OperandKind::ResultType, id));
        let ids = ids.into_iter().chain([(OperandKind::Result, result)]);
        let first = self[index].operands.start as usize;
        for (operand, (kind, id)) in self.operands[first..].iter_mut().zip(ids) {
            *operand = Operand::new(kind, id.as_u32(), operand.span);
        }
        self.instructions[index].result_type = result_type;
        self.instructions[index].result = Some(result);
        self.ids[result].definition = Some(index);
    }

    /// Warns of each unknown opcode, enumerant and instruction set, where it first appears.
    pub(super) fn warn_of_unknowns(&self, findings: &mut Findings) {
        let mut warned = FxHashSet::default();
        let mut warn = |code: Code, span: Span, what: String| {
            if warned.len() <= limits::DIAGNOSTICS && warned.insert(what.clone()) {
                let message = format!("{what} is not known, so it is kept and shown by number");
                findings.add(Finding::warning(code, span, message));
            }
        };
        let has_verbatim = self.operands.iter().any(|operand| operand.verbatim);
        for (index, instruction) in self.instructions.iter().filter(|entry| !entry.1.damaged) {
            if !instruction.is_understood() {
                let what = format!("opcode {}", instruction.opcode);
                warn(codes::UNKNOWN_OPCODE, instruction.span, what);
            }
            if instruction.op == Some(Op::ExtInstImport)
                && let Some(set) = instruction.result.and_then(|id| self.instruction_set(id))
                && let (None, [name]) = (set.table, self.arguments(index))
            {
                let what =
                    format!("the instruction set \"{}\"", super::shorten(&self.string(name)));
                warn(codes::UNKNOWN_INSTRUCTION_SET, name.span, what);
            }
            let operands = if has_verbatim { self.operands(index) } else { &[] };
            for operand in operands.iter().filter(|operand| operand.verbatim) {
                let (code, what) = match operand.kind {
                    OperandKind::Enumerant(kind) => (codes::UNKNOWN_ENUMERANT, kind.name()),
                    OperandKind::Opcode => (codes::UNKNOWN_OPCODE, "opcode"),
                    OperandKind::ExtendedOpcode => (codes::UNKNOWN_OPCODE, "extended instruction"),
                    _ => continue,
                };
                warn(code, operand.span, format!("{what} {}", operand.word()));
            }
        }
    }
}
