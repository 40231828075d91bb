//! Lowers what mixes the components of vectors and matrices, as sums and products that each round.

use super::{Lowered, Lowerer};
use crate::run::maths::Meaning::Integer;
use crate::run::maths::Sign::{Signed, Unsigned};
use crate::run::registers::Register;
use crate::run::scalar::Scalar;
use crate::spirv::{GlslStd450Op as Glsl, Op};

/// A square matrix with some of its columns and rows left out.
#[derive(Clone, Copy)]
struct Minor {
    matrix: Register,
    size: u32,
    /// One bit for each that is left.
    columns: u32,
    rows: u32,
}

impl Minor {
    fn without(self, column: u32, row: u32) -> Self {
        Self { columns: self.columns & !(1 << column), rows: self.rows & !(1 << row), ..self }
    }
}

impl Lowerer<'_> {
    /// False if the opcode is of another family.
    pub(super) fn algebra(&mut self, op: Op) -> Lowered<bool> {
        let value = match op {
            Op::Any | Op::All => {
                let vector = self.operand(0)?;
                self.reduce(if op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd }, vector)?
            }
            Op::Dot => {
                let (left, right) = (self.operand(0)?, self.operand(1)?);
                self.dot(left, right)?
            }
            Op::MatrixTimesVector => {
                let (matrix, vector) = (self.operand(0)?, self.operand(1)?);
                self.transform(matrix, vector)?
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                self.integer_dot(op)?
            }
            Op::VectorTimesMatrix | Op::MatrixTimesMatrix | Op::OuterProduct | Op::Transpose => {
                return self.by_columns(op).map(|()| true);
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                return self.extended_arithmetic(op).map(|()| true);
            }
            _ => return Ok(false),
        };
        let result = self.result()?;
        self.deliver(result, value).map(|()| true)
    }

    fn dot(&mut self, left: Register, right: Register) -> Lowered<Register> {
        let products = self.compute(Op::FMul, [left, right])?;
        self.reduce(Op::FAdd, products)
    }

    fn transform(&mut self, matrix: Register, vector: Register) -> Lowered<Register> {
        let rows = (matrix.count / vector.count).max(1);
        let first = self.compute(Op::FMul, [matrix.part(0, rows), vector.at(0)])?;
        (1..vector.count).try_fold(first, |sum, column| {
            let product =
                self.compute(Op::FMul, [matrix.part(column * rows, rows), vector.at(column)])?;
            self.compute(Op::FAdd, [sum, product])
        })
    }

    fn by_columns(&mut self, op: Op) -> Lowered {
        let (left, right, result) =
            (self.operand(0)?, self.operand(self.operands.len().min(2) - 1)?, self.result()?);
        let columns = if op == Op::VectorTimesMatrix {
            result.count
        } else {
            self.columns(self.result_value()?)?
        };
        let column_of = |matrix: Register, index: u32| {
            let rows = (matrix.count / columns).max(1);
            matrix.part(index * rows, rows)
        };
        for index in 0..columns {
            let (column, right) = (column_of(result, index), column_of(right, index));
            let value = match op {
                Op::VectorTimesMatrix => self.dot(left, right)?,
                Op::MatrixTimesMatrix => self.transform(left, right)?,
                Op::OuterProduct => self.compute(Op::FMul, [left, right])?,
                _ => {
                    (0..column.count).try_for_each(|row| {
                        self.copy(column.at(row), left.at(row * columns + index))
                    })?;
                    continue;
                }
            };
            self.deliver(column, value)?;
        }
        Ok(())
    }

    fn extended_arithmetic(&mut self, op: Op) -> Lowered {
        let (operands, [low, high]) = ([self.operand(0)?, self.operand(1)?], self.result_pair()?);
        let (op, upper) = match op {
            Op::IAddCarry => (Op::IAdd, Integer(Unsigned, |n| (n.a + n.b) >> n.width)),
            Op::ISubBorrow => (Op::ISub, Integer(Unsigned, |n| (n.a < n.b).into())),
            Op::UMulExtended => (Op::IMul, Integer(Unsigned, |n| n.high_product())),
            _ => (Op::IMul, Integer(Signed, |n| n.high_product())),
        };
        self.apply(op, low, &operands)?;
        self.map(upper, high, &operands)
    }

    /// A scalar operand is four packed bytes.
    fn integer_dot(&mut self, op: Op) -> Lowered<Register> {
        let scalar = self.result()?.scalar;
        let is_unsigned = matches!(op, Op::UDot | Op::UDotAccSat);
        let mut widened = |at: usize, is_signed: bool| {
            let mut vector = self.operand(at)?;
            if vector.count == 1 {
                let bytes = self.scratch(Scalar::unsigned(8), 4)?;
                self.repack(bytes, vector)?;
                vector = bytes;
            }
            self.compute_as(scalar, if is_signed { Op::SConvert } else { Op::UConvert }, [vector])
        };
        let operands =
            [widened(0, !is_unsigned)?, widened(1, matches!(op, Op::SDot | Op::SDotAccSat))?];
        let products = self.compute(Op::IMul, operands)?;
        let sum = self.reduce(Op::IAdd, products)?;
        if matches!(op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(sum);
        }
        let accumulator = self.operand(2)?;
        self.compute(
            if is_unsigned { Op::UAddSatINTEL } else { Op::IAddSatINTEL },
            [sum, accumulator],
        )
    }

    /// The geometric functions of GLSL.std.450, and its two on matrices. False for any other.
    pub(super) fn geometry(&mut self, op: Glsl) -> Lowered<bool> {
        let value = match op {
            Glsl::Length | Glsl::Normalize => {
                let vector = self.operand(0)?;
                let length = self.length(vector)?;
                if op == Glsl::Length { length } else { self.compute(Op::FDiv, [vector, length])? }
            }
            Glsl::Distance => {
                let operands = [self.operand(0)?, self.operand(1)?];
                let difference = self.compute(Op::FSub, operands)?;
                self.length(difference)?
            }
            Glsl::Cross => self.cross()?,
            Glsl::FaceForward => {
                let (normal, incident, reference) =
                    (self.operand(0)?, self.operand(1)?, self.operand(2)?);
                let facing = self.dot(reference, incident)?;
                let (is_front, flipped) =
                    (self.is_negative(facing)?, self.compute(Op::FNegate, [normal])?);
                self.compute(Op::Select, [is_front, normal, flipped])?
            }
            Glsl::Reflect => {
                let (incident, normal) = (self.operand(0)?, self.operand(1)?);
                let along = self.dot(normal, incident)?;
                let twice = self.compute(Op::FAdd, [along, along])?;
                let turn = self.compute(Op::FMul, [twice, normal])?;
                self.compute(Op::FSub, [incident, turn])?
            }
            Glsl::Refract => self.refract()?,
            Glsl::Determinant => {
                let matrix = self.square()?;
                self.determinant(matrix)?
            }
            Glsl::MatrixInverse => self.inverse()?,
            _ => return Ok(false),
        };
        let result = self.result()?;
        self.deliver(result, value).map(|()| true)
    }

    pub(super) fn length(&mut self, vector: Register) -> Lowered<Register> {
        if vector.count == 1 {
            return self.compute_glsl(Glsl::FAbs, [vector]);
        }
        let square = self.dot(vector, vector)?;
        self.compute_glsl(Glsl::Sqrt, [square])
    }

    fn is_negative(&mut self, value: Register) -> Lowered<Register> {
        let zero = self.bits(value.scalar, 0)?;
        self.compute_as(Scalar::Bool, Op::FOrdLessThan, [value, zero])
    }

    /// A kernel's vectors may have a fourth component, which becomes zero.
    fn cross(&mut self) -> Lowered<Register> {
        let (left, right) = (self.operand(0)?, self.operand(1)?);
        let (result, zero) = (self.scratch(left.scalar, left.count)?, self.bits(left.scalar, 0)?);
        self.copy(result.at(3), zero)?;
        for at in 0..3 {
            let (next, last) = ((at + 1) % 3, (at + 2) % 3);
            let products = [
                self.compute(Op::FMul, [left.at(next), right.at(last)])?,
                self.compute(Op::FMul, [right.at(next), left.at(last)])?,
            ];
            self.apply(Op::FSub, result.at(at), &products)?;
        }
        Ok(result)
    }

    /// With k = 1 - η²(1 - (N·I)²), it is zero if k < 0, and else ηI - (η(N·I) + √k)N.
    fn refract(&mut self) -> Lowered<Register> {
        let (incident, normal, eta) = (self.operand(0)?, self.operand(1)?, self.operand(2)?);
        let (zero, one) = (self.bits(normal.scalar, 0)?, self.number(normal.scalar, 1.0)?);
        let (eta, cosine) =
            (self.compute_as(normal.scalar, Op::FConvert, [eta])?, self.dot(normal, incident)?);
        let (eta_squared, cosine_squared) =
            (self.compute(Op::FMul, [eta, eta])?, self.compute(Op::FMul, [cosine, cosine])?);
        let sine_squared = self.compute(Op::FSub, [one, cosine_squared])?;
        let bent = self.compute(Op::FMul, [eta_squared, sine_squared])?;
        let k = self.compute(Op::FSub, [one, bent])?;
        let terms = [self.compute(Op::FMul, [eta, cosine])?, self.compute_glsl(Glsl::Sqrt, [k])?];
        let factor = self.compute(Op::FAdd, terms)?;
        let terms =
            [self.compute(Op::FMul, [eta, incident])?, self.compute(Op::FMul, [factor, normal])?];
        let (refracted, is_total) = (self.compute(Op::FSub, terms)?, self.is_negative(k)?);
        self.compute(Op::Select, [is_total, zero, refracted])
    }

    fn square(&mut self) -> Lowered<Minor> {
        let (matrix, size) = (self.operand(0)?, self.columns(self.value(0)?)?);
        let all = (1 << size) - 1;
        if matrix.count == size * size {
            Ok(Minor { matrix, size, columns: all, rows: all })
        } else {
            Err(self.ill_typed())
        }
    }

    /// Expands along the first column. A matrix has at most four.
    fn determinant(&mut self, minor: Minor) -> Lowered<Register> {
        let (column, mut sum) = (minor.columns.trailing_zeros(), None);
        for (place, row) in (0..minor.size).filter(|row| minor.rows >> row & 1 == 1).enumerate() {
            let mut term = minor.matrix.at(column * minor.size + row);
            if minor.rows.count_ones() > 1 {
                let rest = self.determinant(minor.without(column, row))?;
                term = self.compute(Op::FMul, [term, rest])?;
            }
            sum = Some(match sum {
                Some(sum) => self.compute([Op::FAdd, Op::FSub][place % 2], [sum, term])?,
                None => term,
            });
        }
        sum.map_or_else(|| self.number(minor.matrix.scalar, 1.0), Ok)
    }

    fn inverse(&mut self) -> Lowered<Register> {
        let whole = self.square()?;
        let adjugate = self.scratch(whole.matrix.scalar, whole.matrix.count)?;
        for at in 0..adjugate.count {
            let (column, row) = (at / whole.size, at % whole.size);
            let minor = self.determinant(whole.without(row, column))?;
            match (column + row) % 2 {
                0 => self.copy(adjugate.at(at), minor)?,
                _ => self.apply(Op::FNegate, adjugate.at(at), &[minor])?,
            }
        }
        let determinant = self.determinant(whole)?;
        self.compute(Op::FDiv, [adjugate, determinant])
    }
}
