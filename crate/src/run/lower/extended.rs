//! Lowers the instructions of GLSL.std.450 and OpenCL.std that have several results, or pack, load
//! or store.

use super::{Lowered, Lowerer};
use crate::ir::InstructionId;
use crate::run::action::Action;
use crate::run::maths::Meaning::{self, Bits, Convert, Integer, Real};
use crate::run::maths::Sign::{Signed, Unsigned};
use crate::run::maths::{Conversion, of_glsl, of_opencl};
use crate::run::registers::Register;
use crate::run::scalar::{Cell, Scalar};
use crate::run::shape::{Form, ShapeId};
use crate::spirv::{FPRoundingMode, GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl, SetFamily};

const MODF: [Meaning; 2] = [Real(|x, _, _| libm::modf(x).0), Real(|x, _, _| x.trunc())];
const FREXP: [Meaning; 2] =
    [Real(|x, _, _| libm::frexp(x).0), Real(|x, _, _| libm::frexp(x).1.into())];

impl Lowerer<'_> {
    pub(super) fn extended(&mut self, instruction: InstructionId) -> Lowered {
        match self.ir.extended(instruction) {
            Some((SetFamily::Glsl, number)) if let Some(op) = Glsl::from_u32(number) => {
                self.glsl(op)
            }
            Some((SetFamily::OpenCl, number)) if let Some(op) = Cl::from_u32(number) => {
                self.opencl(op)
            }
            Some((SetFamily::DebugInfo | SetFamily::NonSemantic, _)) => Ok(()),
            _ => Err(self.not_modelled()),
        }
    }

    fn glsl(&mut self, op: Glsl) -> Lowered {
        let (byte, short) = (Scalar::unsigned(8), Scalar::unsigned(16));
        match op {
            Glsl::Modf => self.with_second_result(MODF),
            Glsl::Frexp => self.with_second_result(FREXP),
            Glsl::ModfStruct | Glsl::FrexpStruct => {
                let (value, results) = (self.operand(0)?, self.result_pair()?);
                let meanings = if op == Glsl::ModfStruct { MODF } else { FREXP };
                meanings
                    .into_iter()
                    .zip(results)
                    .try_for_each(|(meaning, result)| self.map(meaning, result, &[value]))
            }
            Glsl::PackUnorm4x8 => {
                self.pack(byte, Real(|x, _, _| (x.clamp(0.0, 1.0) * 255.0).round_ties_even()))
            }
            Glsl::PackSnorm4x8 => {
                self.pack(byte, Real(|x, _, _| (x.clamp(-1.0, 1.0) * 127.0).round_ties_even()))
            }
            Glsl::PackUnorm2x16 => {
                self.pack(short, Real(|x, _, _| (x.clamp(0.0, 1.0) * 65535.0).round_ties_even()))
            }
            Glsl::PackSnorm2x16 => {
                self.pack(short, Real(|x, _, _| (x.clamp(-1.0, 1.0) * 32767.0).round_ties_even()))
            }
            Glsl::PackHalf2x16 => self.pack(Scalar::F16, Real(|x, _, _| x)),
            // `Real` reads an integer as signed.
            Glsl::UnpackUnorm4x8 => self.unpack(byte, Real(|x, _, _| x.rem_euclid(256.0) / 255.0)),
            Glsl::UnpackSnorm4x8 => self.unpack(byte, Real(|x, _, _| (x / 127.0).max(-1.0))),
            Glsl::UnpackUnorm2x16 => {
                self.unpack(short, Real(|x, _, _| x.rem_euclid(65536.0) / 65535.0))
            }
            Glsl::UnpackSnorm2x16 => self.unpack(short, Real(|x, _, _| (x / 32767.0).max(-1.0))),
            Glsl::UnpackHalf2x16 => self.unpack(Scalar::F16, Real(|x, _, _| x)),
            Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32 => {
                let (value, result) = (self.operand(0)?, self.result()?);
                self.repack(result, value)
            }
            // An input is the same all over its fragment.
            Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
                self.load_result()
            }
            _ if of_glsl(op).is_some() => {
                let (operands, result) = (self.all_operands()?, self.result()?);
                self.apply_glsl(op, result, &operands)
            }
            _ if self.geometry(op)? => Ok(()),
            _ => Err(self.not_modelled()),
        }
    }

    fn pack(&mut self, part: Scalar, meaning: Meaning) -> Lowered {
        let (value, result) = (self.operand(0)?, self.result()?);
        let parts = self.compute_by(part, meaning, [value])?;
        self.repack(result, parts)
    }

    fn unpack(&mut self, part: Scalar, meaning: Meaning) -> Lowered {
        let (value, result) = (self.operand(0)?, self.result()?);
        let parts = self.scratch(part, result.count)?;
        self.repack(parts, value)?;
        self.map(meaning, result, &[parts])
    }

    /// The last operand points at where the second result goes.
    fn with_second_result(&mut self, [first, second]: [Meaning; 2]) -> Lowered {
        let (mut operands, result) = (self.all_operands()?, self.result()?);
        operands.pop();
        let pointer = self.value(operands.len())?;
        let shape = self.pointee(pointer)?;
        let stored = self.scratch_of(shape)?;
        self.map(first, result, &operands)?;
        self.map(second, stored, &operands)?;
        self.store(pointer, stored, shape)
    }

    fn opencl(&mut self, op: Cl) -> Lowered {
        match op {
            Cl::modf => self.with_second_result(MODF),
            Cl::frexp => self.with_second_result(FREXP),
            Cl::fract => self.with_second_result([Bits(fraction), Real(|x, _, _| x.floor())]),
            Cl::sincos => self
                .with_second_result([Real(|x, _, _| libm::sin(x)), Real(|x, _, _| libm::cos(x))]),
            Cl::remquo => self.with_second_result([
                Real(|x, y, _| libm::remquo(x, y).0),
                Real(|x, y, _| (libm::remquo(x, y).1 % 128).into()),
            ]),
            Cl::lgamma_r => self.with_second_result([
                Real(|x, _, _| libm::lgamma(x)),
                Real(|x, _, _| libm::lgamma_r(x).1.into()),
            ]),
            Cl::cross => self.geometry(Glsl::Cross).map(drop),
            Cl::length | Cl::fast_length => self.geometry(Glsl::Length).map(drop),
            Cl::distance | Cl::fast_distance => self.geometry(Glsl::Distance).map(drop),
            Cl::normalize | Cl::fast_normalize => {
                let (vector, result) = (self.operand(0)?, self.result()?);
                let length = self.length(vector)?;
                let unless_zero = Real(|x, length, _| if length == 0.0 { x } else { x / length });
                self.map(unless_zero, result, &[vector, length])
            }
            Cl::select => self.select(),
            Cl::shuffle | Cl::shuffle2 => self.shuffle_by_mask(),
            Cl::vloadn => self.load_vector(None, false),
            Cl::vload_half | Cl::vload_halfn => self.load_vector(Some(Scalar::F16), false),
            Cl::vloada_halfn => self.load_vector(Some(Scalar::F16), true),
            Cl::vstoren => self.store_vector(None, false),
            Cl::vstore_half | Cl::vstore_half_r | Cl::vstore_halfn | Cl::vstore_halfn_r => {
                self.store_vector(Some(Scalar::F16), false)
            }
            Cl::vstorea_halfn | Cl::vstorea_halfn_r => self.store_vector(Some(Scalar::F16), true),
            Cl::prefetch => Ok(()),
            // Nothing is printed, and that succeeds.
            Cl::printf => {
                self.result().and_then(|result| self.emit(Action::Fill(result, Cell::ZERO)))
            }
            _ => {
                let meaning = of_opencl(op).ok_or_else(|| self.not_modelled())?;
                let (operands, result) = (self.all_operands()?, self.result()?);
                self.map(meaning, result, &operands)
            }
        }
    }

    /// A vector chooses by the highest bit of each component, and a scalar by any.
    fn select(&mut self) -> Lowered {
        let (on_false, on_true, mut condition, result) =
            (self.operand(0)?, self.operand(1)?, self.operand(2)?, self.result()?);
        if condition.count > 1 {
            condition =
                self.compute_by(Scalar::Bool, Integer(Signed, |n| (n.a < 0).into()), [condition])?;
        }
        self.apply(Op::Select, result, &[condition, on_true, on_false])
    }

    fn shuffle_by_mask(&mut self) -> Lowered {
        let (operands, result) = (self.all_operands()?, self.result()?);
        let Some((&mask, vectors @ [first, ..])) = operands.split_last() else {
            return Err(self.ill_typed());
        };
        let all = self.scratch(first.scalar, first.count * vectors.len().min(2) as u32)?;
        for (index, &vector) in (0..2).zip(vectors) {
            self.copy(all.part(index * first.count, first.count), vector)?;
        }
        let count = self.bits(Scalar::U32, all.count.into())?;
        let indices = self.compute(Op::UMod, [mask, count])?;
        let chosen = self.choose(all, indices)?;
        self.deliver(result, chosen)
    }

    /// The address and the shape of the vector that the offset at `at` and the pointer after it name.
    fn vector_in_memory(
        &mut self,
        at: usize,
        vector: Register,
        is_aligned: bool,
    ) -> Lowered<(Register, ShapeId)> {
        let (offset, pointer, size) =
            (self.operand(at)?, self.operand(at + 1)?, u64::from(vector.scalar.bytes()));
        let element = self.program.shapes.single(Form::Number, vector.scalar, true);
        let shape = self.program.shapes.list(element, Some(vector.count.into()), size);
        let count = if is_aligned { vector.count.next_power_of_two() } else { vector.count };
        Ok((self.offset_pointer(pointer, offset, size * u64::from(count))?, shape))
    }

    fn load_vector(&mut self, stored: Option<Scalar>, is_aligned: bool) -> Lowered {
        let result = self.result()?;
        let loaded = stored.map_or(Ok(result), |scalar| self.scratch(scalar, result.count))?;
        let (address, shape) = self.vector_in_memory(0, loaded, is_aligned)?;
        self.load_from(loaded, address, shape)?;
        stored.map_or(Ok(()), |_| self.apply(Op::FConvert, result, &[loaded]))
    }

    fn store_vector(&mut self, stored: Option<Scalar>, is_aligned: bool) -> Lowered {
        let mut value = self.operand(0)?;
        if let Some(scalar) = stored {
            let rounding = self.literal(3).ok().and_then(FPRoundingMode::from_u32);
            let conversion =
                Conversion { from: Unsigned, to: Unsigned, saturates: false, rounding };
            value = self.compute_by(scalar, Convert(conversion), [value])?;
        }
        let (address, shape) = self.vector_in_memory(1, value, is_aligned)?;
        self.store_to(address, value, shape)
    }
}

/// OpenCL's `fract`, which stays below 1.
fn fraction(float: Scalar, [x, ..]: [u64; 3]) -> u64 {
    match float.number(x) {
        x if x.is_infinite() => float.nearest(0f64.copysign(x)),
        x if x == 0.0 || x.is_nan() => float.nearest(x),
        x => float.nearest(x - x.floor()).min(float.nearest(1.0).saturating_sub(1)),
    }
}
