//! Prints the operations that go by a name, with their scopes and masks by name too.

use super::Compact;
use super::forms::{self, Precedence};
use crate::ir::spelling::names::{self, Spelling};
use crate::ir::{Form, InstructionId, Kind, OperandId, Operation, Type, TypeId};
use crate::spirv::grammar::{self, Enumeration};
use crate::spirv::{GlslStd450Op, Op, SetFamily};
use crate::text::Span;

impl Compact<'_, '_> {
    pub(super) fn call(&mut self, instruction: InstructionId) {
        let ir = self.ir;
        let mut operands = ir.operands(instruction);
        let name = self.spanned(|this| match (ir.kind(instruction), operands) {
            (Kind::Operation(Operation::Call), [callee, arguments @ ..]) => {
                this.operand(*callee, Precedence::Postfix);
                operands = arguments;
            }
            _ => this.function_name(instruction),
        });
        self.text("(");
        let mask = self.image_mask(instruction).filter(|&at| at < operands.len());
        let (plain, masked) = operands.split_at(mask.unwrap_or(operands.len()));
        self.list(plain, |this, &operand| this.argument(instruction, operand));
        if let [mask, ref parameters @ ..] = *masked {
            self.image_operands(mask, parameters, name);
        }
        self.text(")");
    }

    /// Tint's name without `spirv.`, and the result's type where the operands do not tell it.
    fn function_name(&mut self, instruction: InstructionId) {
        let ir = self.ir;
        let Kind::Operation(operation) = ir.kind(instruction) else { return };
        let result = ir.results(instruction).first().map_or(TypeId::VOID, |&it| ir.type_of(it));
        let types = || ir.operands(instruction).iter().map(|&it| ir.type_of(ir.value(it)));
        let all_have = |sign| types().chain([result]).all(|ty| forms::sign(ir, ty) == sign);
        let glsl = ir.extended(instruction).filter(|&(family, _)| family == SetFamily::Glsl);
        let spelling = operation.spelling(ir);
        let spelling =
            spelling.strip_prefix("spirv.").or(spelling.strip_prefix("glsl.")).unwrap_or(spelling);
        let glsl = glsl.and_then(|(_, number)| GlslStd450Op::from_u32(number));
        let name = match (ir.op(instruction), glsl) {
            (_, Some(GlslStd450Op::RoundEven)) => "round_even",
            (_, Some(GlslStd450Op::SAbs)) if !all_have(Some(true)) => "s_abs",
            (_, Some(GlslStd450Op::SSign)) if !all_have(Some(true)) => "s_sign",
            (Some(Op::FRem), _) => "rem",
            (Some(Op::FMod), _) => "mod",
            (Some(Op::UMod), _) if !all_have(Some(false)) => "u_mod",
            (Some(Op::UDiv), _) => "u_div",
            (Some(Op::ConvertFToU), _) => "convert_f_to_u",
            (Some(Op::SampledImage), _) => "sampled_image",
            (Some(Op::Image), _) => "image",
            (Some(Op::DemoteToHelperInvocation), _) => "demote_to_helper",
            _ if let Some(sample) = sample_name(spelling) => sample,
            _ => match spelling.split_at_checked(2) {
                Some(("s_", rest @ ("min" | "max" | "clamp" | "mod" | "rem"))) => {
                    if all_have(Some(true)) { rest } else { spelling }
                }
                Some(("u_", rest @ ("min" | "max" | "clamp"))) if all_have(Some(false)) => rest,
                _ => spelling,
            },
        };
        self.text(name);
        let changes_sign = matches!(operation, Operation::Builtin { template: Some(_), .. })
            && types()
                .next()
                .and_then(|ty| forms::sign(ir, ty))
                .is_some_and(|first| forms::sign(ir, result).is_some_and(|sign| sign != first));
        let gives_pointer = matches!(ir[result], Type::Pointer { .. });
        let converts = name.contains("convert") || name == "bitcast" || name == "override";
        if changes_sign || converts || gives_pointer && operation != Operation::Call {
            self.text("<");
            self.printer.ty(result);
            self.text(">");
        }
    }

    fn argument(&mut self, instruction: InstructionId, operand: OperandId) {
        let ir = self.ir;
        let is_image_operation = || self.image_mask(instruction).is_some();
        // An image and its sampler are two arguments, as in WGSL.
        if let Some(made) = self.folded(operand)
            && ir.op(made) == Some(Op::SampledImage)
            && !forms::has_attributes(ir, made)
            && is_image_operation()
        {
            let span = self.spanned(|this| this.operands(ir.operands(made)));
            return self.show_operand(operand, span);
        }
        let word = ir.integer(ir.value(operand)).and_then(|word| u32::try_from(word).ok());
        let names = word.and_then(|word| {
            let parts = self.enumeration(instruction, operand)?.parts(word);
            parts.map(|part| Some(part?.name())).collect::<Option<Vec<_>>>()
        });
        match names {
            Some(names) => {
                let span = self.spanned(|this| this.text(&names.join("|")));
                self.show_operand(operand, span);
            }
            None => self.operand(operand, Precedence::With),
        }
    }

    /// What an id operand holds, if it is a scope or memory semantics.
    fn enumeration(&self, instruction: InstructionId, operand: OperandId) -> Option<Enumeration> {
        let op = self.ir.op(instruction)?;
        let name = grammar::opcode_name(op as u16)?;
        let (scopes, semantics) = match op {
            Op::ControlBarrier => (0..2, 2..3),
            Op::MemoryBarrier => (0..1, 1..2),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => (1..2, 2..4),
            _ if name.starts_with("Atomic") => (1..2, 2..3),
            _ if has_execution_scope(name) => (0..1, 0..0),
            _ => return None,
        };
        let position = self.ir.stated(instruction).iter().position(|&it| it == operand)?;
        match (scopes.contains(&position), semantics.contains(&position)) {
            (true, _) => Some(Enumeration::SCOPE),
            (_, true) => Some(Enumeration::MEMORY_SEMANTICS),
            _ => None,
        }
    }

    /// The position of an instruction's image operands.
    fn image_mask(&self, instruction: InstructionId) -> Option<usize> {
        let ir = self.ir;
        if let Spelling::WithMask(at) = names::of_opcode(ir.op(instruction)?) {
            return Some(at);
        }
        ir.operands(instruction).iter().position(|&operand| {
            matches!(ir.form(ir.value(operand)), Some(&Form::Word(Some(kind), _)) if kind == Enumeration::IMAGE_OPERANDS)
        })
    }

    /// `, lod: 0.0, grad: (%dx, %dy)`. An empty mask has the span of the instruction's name.
    fn image_operands(&mut self, mask: OperandId, mut parameters: &[OperandId], name: Span) {
        let Some(word) = self.ir.word(self.ir.value(mask)) else {
            self.separator();
            return self.operands(&[&[mask], parameters].concat());
        };
        let mut first = None;
        for bit in (0..u32::BITS).map(|bit| 1 << bit).filter(|bit| word & bit != 0) {
            let entry = Enumeration::IMAGE_OPERANDS.table().by_value(bit);
            let count = entry.map_or(0, |entry| entry.slots().len());
            let own;
            (own, parameters) = parameters.split_at(count.min(parameters.len()));
            self.separator();
            let label = names::enumerant(Enumeration::IMAGE_OPERANDS, bit);
            first = first.or(Some(self.spanned(|this| this.text(&label))));
            self.text(if own.is_empty() { "" } else { ": " });
            self.grouped(own.len() > 1, |this| this.operands(own));
        }
        self.show_operand(mask, first.unwrap_or(name));
        if !parameters.is_empty() {
            self.separator();
            self.operands(parameters);
        }
    }
}

/// An explicit level shows in the `lod:` or `grad:` that it must have.
fn sample_name(spelling: &str) -> Option<&'static str> {
    let kind = spelling.strip_prefix("image_sample_")?;
    Some(match kind.strip_suffix("implicit_lod").or(kind.strip_suffix("explicit_lod"))? {
        "" => "sample",
        "dref_" => "sample_dref",
        "proj_" => "sample_proj",
        "proj_dref_" => "sample_proj_dref",
        _ => return None,
    })
}

/// Whether the first operand of the opcode with this name is its execution scope.
fn has_execution_scope(name: &str) -> bool {
    let has_none = ["QuadAll", "QuadAny", "Partition"].iter().any(|part| name.contains(part));
    name.starts_with("Group") && !has_none
}
