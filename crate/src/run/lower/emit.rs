//! Gives values their rows, and emits the actions that every family of instructions is made of.

use smallvec::SmallVec;

use super::types::Layout;
use super::{Lowered, Lowerer, cannot_run};
use crate::ir::{Constant, Source, Type, ValueId};
use crate::limits;
use crate::run::action::Action;
use crate::run::fault::Fault;
use crate::run::maths::{self, Map, Meaning};
use crate::run::registers::{Kernel, Register};
use crate::run::scalar::{Cell, Scalar};
use crate::run::shape::{Form, ShapeId};
use crate::spirv::{ExecutionMode, GlslStd450Op, Op};

impl Lowerer<'_> {
    /// New rows. Even a value with no scalar has one.
    pub(super) fn rows(&mut self, scalar: Scalar, count: u64) -> Lowered<Register> {
        if count.saturating_add(self.program.registers.rows() as u64) > limits::RUN_VALUES {
            return Err(Fault::too_many_values());
        }
        let count = count.max(1) as u32;
        Ok(Register { row: self.program.registers.grow(count), count, scalar })
    }

    pub(super) fn rows_for(&mut self, shape: ShapeId) -> Lowered<Register> {
        self.check_size(shape)?;
        self.rows(self.program.shapes[shape].scalar, self.program.shapes[shape].scalars)
    }

    pub(super) fn check_size(&self, shape: ShapeId) -> Lowered {
        if self.program.shapes[shape].parts > limits::RUN_VALUES {
            Err(Fault::too_many_values())
        } else {
            Ok(())
        }
    }

    /// Rows that last until the end of the instruction.
    pub(super) fn scratch(&mut self, scalar: Scalar, count: u32) -> Lowered<Register> {
        let register = match self.free.get_mut(&count).and_then(Vec::pop) {
            Some(row) => Register { row, count, scalar },
            None => self.rows(scalar, count.into())?,
        };
        self.borrowed.push(register);
        Ok(register)
    }

    pub(super) fn register(&mut self, value: ValueId) -> Lowered<Register> {
        self.placed(value).map(|(register, _)| register)
    }

    pub(super) fn placed(&mut self, value: ValueId) -> Lowered<(Register, ShapeId)> {
        if let Some(fault) = self.failures.get(&value) {
            return Err(fault.clone());
        }
        if let Some(known) = self.program.values[value] {
            return Ok(known);
        }
        let ty = self.ir.type_of(value);
        let shape = self.shape(ty, Layout::Cells)?;
        let register = self.rows_for(shape)?;
        match self.ir.source(value) {
            Source::Constant => self.set_constant(value, shape, register.row)?,
            Source::Function(_) => {
                return Err(cannot_run("a pointer to a function is not modelled".into()));
            }
            _ => {}
        }
        self.program.values[value] = Some((register, shape));
        Ok((register, shape))
    }

    fn set_constant(&mut self, value: ValueId, shape: ShapeId, row: u32) -> Lowered {
        let (ir, scalars) = (self.ir, self.program.shapes[shape].scalars as u32);
        let is_number = matches!(self.program.shapes[shape].form, Form::Number);
        let cell = match ir.constant(value) {
            Some(Constant::Null) => Cell::ZERO,
            Some(Constant::Undef) => Cell::UNDEFINED,
            Some(&Constant::Bool(truth)) if is_number => Cell::of(truth.into()),
            Some(&Constant::Bits(bits)) if is_number => Cell::of(bits),
            Some(Constant::Composite(parts)) if !is_number => {
                for index in 0.. {
                    let Some((inner, _, first)) = self
                        .program
                        .shapes
                        .part(shape, index)
                        .filter(|part| part.2 < scalars.into())
                    else {
                        break;
                    };
                    let part = parts.get(if parts.len() == 1 { 0 } else { index as usize });
                    self.set_constant(
                        *part.ok_or_else(|| self.ill_typed())?,
                        inner,
                        row + first as u32,
                    )?;
                }
                return Ok(());
            }
            _ => return Err(self.ill_typed()),
        };
        (row..row + scalars).for_each(|row| self.program.registers.set(row, 0, cell));
        Ok(())
    }

    /// The bits of a literal, a constant or a specialization constant.
    pub(super) fn known(&mut self, value: ValueId) -> Lowered<u64> {
        if let Some(bits) = self.ir.integer(value).or_else(|| self.ir.word(value).map(u64::from)) {
            return Ok(bits);
        }
        match (self.ir.source(value), self.program.values[value]) {
            (Source::Result(made, _), Some((register, _)))
                if self.ir.block_of(made) == Some(crate::ir::BlockId::ROOT)
                    && !self.failures.contains_key(&value) =>
            {
                Ok(self.program.registers.get(register.row, 0).bits)
            }
            _ => Err(self.failures.get(&value).cloned().unwrap_or_else(|| self.ill_typed())),
        }
    }

    pub(super) fn word(&mut self, value: ValueId) -> Lowered<u32> {
        self.known(value).map(|bits| bits as u32)
    }

    pub(super) fn value(&self, at: usize) -> Lowered<ValueId> {
        self.operands.get(at).copied().ok_or_else(|| self.ill_typed())
    }

    pub(super) fn operand(&mut self, at: usize) -> Lowered<Register> {
        self.register(self.value(at)?)
    }

    pub(super) fn literal(&mut self, at: usize) -> Lowered<u32> {
        self.word(self.value(at)?)
    }

    pub(super) fn result_value(&self) -> Lowered<ValueId> {
        let results = self.instruction.map_or(&[][..], |instruction| self.ir.results(instruction));
        results.first().copied().ok_or_else(|| self.ill_typed())
    }

    pub(super) fn result(&mut self) -> Lowered<Register> {
        self.register(self.result_value()?)
    }

    /// The two members of a result that is a struct.
    pub(super) fn result_pair(&mut self) -> Lowered<[Register; 2]> {
        let (register, shape) = self.placed(self.result_value()?)?;
        let member = |index| {
            let (part, _, first) = self.program.shapes.part(shape, index)?;
            let part = &self.program.shapes[part];
            (part.scalars > 0)
                .then(|| register.part(first as u32, part.scalars as u32).of(part.scalar))
        };
        member(0).zip(member(1)).map(Into::into).ok_or_else(|| self.ill_typed())
    }

    /// How many columns a matrix has.
    pub(super) fn columns(&self, matrix: ValueId) -> Lowered<u32> {
        if let Type::Matrix { count: count @ 1..=4, .. } = self.ir[self.ir.type_of(matrix)] {
            Ok(count)
        } else {
            Err(self.ill_typed())
        }
    }

    pub(super) fn bits(&mut self, scalar: Scalar, bits: u64) -> Lowered<Register> {
        if let Some(&known) = self.constants.get(&(scalar, bits)) {
            return Ok(known);
        }
        let register = self.rows(scalar, 1)?;
        self.program.registers.set(register.row, 0, Cell::of(bits));
        self.constants.insert((scalar, bits), register);
        Ok(register)
    }

    pub(super) fn number(&mut self, scalar: Scalar, number: f64) -> Lowered<Register> {
        self.bits(scalar, scalar.nearest(number))
    }

    pub(super) fn emit(&mut self, action: Action) -> Lowered {
        self.program.memory.charge(size_of::<Action>() as u64)?;
        self.actions.push(action);
        Ok(())
    }

    pub(super) fn copy(&mut self, to: Register, from: Register) -> Lowered {
        if to.count != from.count {
            return Err(self.ill_typed());
        }
        self.emit(Action::Copy { to: to.row, from: from.row, count: to.count })
    }

    /// Puts a value that nothing else will read into `result`. What computed it can write it there.
    pub(super) fn deliver(&mut self, result: Register, value: Register) -> Lowered {
        match self.actions.last_mut() {
            Some(Action::Map(map))
                if map.result == value
                    && result.count == value.count
                    && self.borrowed.last() == Some(&value) =>
            {
                map.result.row = result.row;
                Ok(())
            }
            _ => self.copy(result, value),
        }
    }

    pub(super) fn map(
        &mut self,
        meaning: Meaning,
        result: Register,
        operands: &[Register],
    ) -> Lowered {
        self.map_quickly(meaning, None, result, operands)
    }

    fn map_quickly(
        &mut self,
        meaning: Meaning,
        kernel: Option<Kernel>,
        result: Register,
        operands: &[Register],
    ) -> Lowered {
        let moves_bits = matches!(meaning, Meaning::Select);
        if !moves_bits && self.has_float_mode(ExecutionMode::RoundingModeRTZ, result.scalar) {
            return Err(cannot_run("the execution mode RoundingModeRTZ is not modelled".into()));
        }
        let flushes = |this: &Self, register: Register| {
            !moves_bits && this.has_float_mode(ExecutionMode::DenormFlushToZero, register.scalar)
        };
        let mut operands = SmallVec::<[Register; 4]>::from(operands);
        for operand in &mut operands {
            if flushes(self, *operand) {
                let flushed = self.scratch(operand.scalar, operand.count)?;
                self.emit_map(maths::FLUSH, None, flushed, &[*operand])?;
                *operand = flushed;
            }
        }
        self.emit_map(meaning, kernel, result, &operands)?;
        if flushes(self, result) {
            self.emit_map(maths::FLUSH, None, result, &[result])
        } else {
            Ok(())
        }
    }

    fn emit_map(
        &mut self,
        meaning: Meaning,
        kernel: Option<Kernel>,
        result: Register,
        operands: &[Register],
    ) -> Lowered {
        let map = Map::new(meaning, kernel, result, operands).ok_or_else(|| self.ill_typed())?;
        self.emit(Action::Map(map))
    }

    /// Whether the entry point has an execution mode for floats of this type.
    fn has_float_mode(&self, mode: ExecutionMode, scalar: Scalar) -> bool {
        scalar.is_float() && self.float_modes.contains(&(mode as u32, scalar.width()))
    }

    /// An opcode that works on each component alone.
    pub(super) fn apply(&mut self, op: Op, result: Register, operands: &[Register]) -> Lowered {
        let meaning = maths::of_opcode(op).ok_or_else(|| self.not_modelled())?;
        let kernel =
            operands.first().and_then(|first| maths::kernel(op, first.scalar, result.scalar));
        self.map_quickly(meaning, kernel, result, operands)
    }

    /// The same for an instruction of GLSL.std.450.
    pub(super) fn apply_glsl(
        &mut self,
        op: GlslStd450Op,
        result: Register,
        operands: &[Register],
    ) -> Lowered {
        let meaning = maths::of_glsl(op).ok_or_else(|| self.not_modelled())?;
        let kernel =
            operands.first().and_then(|first| maths::glsl_kernel(op, first.scalar, result.scalar));
        self.map_quickly(meaning, kernel, result, operands)
    }

    /// Scratch rows with as many components as the longest operand.
    pub(super) fn scratch_for(
        &mut self,
        scalar: Scalar,
        operands: &[Register],
    ) -> Lowered<Register> {
        self.scratch(scalar, operands.iter().map(|operand| operand.count).max().unwrap_or(1))
    }

    /// An opcode whose result has the type of its last operand.
    pub(super) fn compute<const N: usize>(
        &mut self,
        op: Op,
        operands: [Register; N],
    ) -> Lowered<Register> {
        self.compute_as(operands[N - 1].scalar, op, operands)
    }

    pub(super) fn compute_as<const N: usize>(
        &mut self,
        scalar: Scalar,
        op: Op,
        operands: [Register; N],
    ) -> Lowered<Register> {
        let result = self.scratch_for(scalar, &operands)?;
        self.apply(op, result, &operands).map(|()| result)
    }

    pub(super) fn compute_glsl<const N: usize>(
        &mut self,
        op: GlslStd450Op,
        operands: [Register; N],
    ) -> Lowered<Register> {
        let result = self.scratch_for(operands[0].scalar, &operands)?;
        self.apply_glsl(op, result, &operands).map(|()| result)
    }

    pub(super) fn compute_by<const N: usize>(
        &mut self,
        scalar: Scalar,
        meaning: Meaning,
        operands: [Register; N],
    ) -> Lowered<Register> {
        let result = self.scratch_for(scalar, &operands)?;
        self.map(meaning, result, &operands).map(|()| result)
    }

    /// Combines a vector's components, from the first to the last.
    pub(super) fn reduce(&mut self, op: Op, vector: Register) -> Lowered<Register> {
        (1..vector.count)
            .try_fold(vector.at(0), |so_far, index| self.compute(op, [so_far, vector.at(index)]))
    }
}
