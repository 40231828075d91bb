//! What each opcode does to one component, at any width.
//!
//! A float is widened to binary64, computed on, and rounded once to its type. For the four basic
//! operations and the square root, that is the correctly rounded result. An integer is widened to
//! 128 bits, and its result wraps. The commonest opcodes also have a kernel for whole rows.

mod core;
mod glsl;
mod kernels;
mod map;
mod opencl;

pub(super) use self::core::{FLUSH, of_opcode};
pub(super) use self::glsl::of_glsl;
pub(super) use self::kernels::{glsl_kernel, kernel};
pub(super) use self::map::Map;
pub(super) use self::opencl::of_opencl;
use super::scalar::{Cell, Scalar};
use crate::spirv::FPRoundingMode;

/// The operands of an integer operation, and the width of the first.
#[derive(Clone, Copy)]
pub(super) struct Integers {
    pub a: i128,
    pub b: i128,
    pub c: i128,
    pub d: i128,
    pub width: u32,
    /// The least and the greatest integer of that width.
    pub range: (i128, i128),
}

impl Integers {
    fn saturate(self, integer: i128) -> i128 {
        integer.clamp(self.range.0, self.range.1)
    }

    /// The upper half of the product of `a` and `b`.
    pub fn high_product(self) -> i128 {
        self.a.wrapping_mul(self.b) >> self.width
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    /// An operand that is an integer, such as an exponent, counts as signed.
    Real(fn(f64, f64, f64) -> f64),
    /// The result is undefined where the second function is false.
    RealWhere(fn(f64, f64, f64) -> f64, fn(f64, f64, f64) -> bool),
    Test(fn(f64, f64) -> bool),
    Integer(Sign, fn(Integers) -> i128),
    /// With no result it is undefined.
    IntegerWhere(Sign, fn(Integers) -> Option<i128>),
    /// With no result the behaviour is undefined, as the text says.
    Checked(Sign, fn(Integers) -> Option<i128>, &'static str),
    /// It needs the type of its first operand, and the bits of all.
    Bits(fn(Scalar, [u64; 3]) -> u64),
    Convert(Conversion),
    /// Only the condition and the operand that it chooses need be defined.
    Select,
    /// The second operand, whatever the first is.
    Replace,
    /// A logical `and` or `or`, which either operand settles alone if it has this value.
    SettledBy(bool),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Conversion {
    pub from: Sign,
    pub to: Sign,
    pub saturates: bool,
    pub rounding: Option<FPRoundingMode>,
}

impl Conversion {
    fn apply(self, from: Scalar, to: Scalar, bits: u64) -> Cell {
        let (least, greatest) = to.range(self.to == Sign::Signed);
        let wrap = |integer: i128| Cell::of(integer as u64 & to.ones());
        let integer = from.integer(bits, self.from == Sign::Signed);
        match (from.is_float(), to.is_float()) {
            (true, false) => {
                let number = from.number(bits);
                let whole = match self.rounding.unwrap_or(FPRoundingMode::RTZ) {
                    FPRoundingMode::RTE => number.round_ties_even(),
                    FPRoundingMode::RTZ => number,
                    FPRoundingMode::RTP => number.ceil(),
                    FPRoundingMode::RTN => number.floor(),
                } as i128;
                let fits = (least..=greatest).contains(&whole) && !number.is_nan();
                wrap(whole.clamp(least, greatest)).defined_if(fits || self.saturates)
            }
            (false, false) if self.saturates => wrap(integer.clamp(least, greatest)),
            (false, false) => wrap(integer),
            (true, true) => Cell::of(to.rounded(from.number(bits), self.mode())),
            (false, true) => Cell::of(self.integer_to_float(integer, to)),
        }
    }

    fn mode(self) -> FPRoundingMode {
        self.rounding.unwrap_or(FPRoundingMode::RTE)
    }

    /// An integer may have more digits than binary64, and must still be rounded only once.
    fn integer_to_float(self, integer: i128, to: Scalar) -> u64 {
        let (magnitude, mode) = (integer.unsigned_abs() as u64, self.mode());
        let extra = 11u32.saturating_sub(magnitude.leading_zeros());
        let cut = magnitude >> extra << extra;
        let last = u64::from(cut != magnitude) << extra;
        let number = match (to, mode, integer < 0) {
            (Scalar::F64, FPRoundingMode::RTE, _) => magnitude as f64,
            (Scalar::F64, FPRoundingMode::RTP, false)
            | (Scalar::F64, FPRoundingMode::RTN, true) => cut as f64 + last as f64,
            (Scalar::F64, ..) => cut as f64,
            _ => (cut | last) as f64,
        };
        to.rounded(if integer < 0 { -number } else { number }, mode)
    }
}

impl Meaning {
    /// One component's result. The error says what undefined behaviour there was.
    pub fn apply(self, result: Scalar, operands: &[(Scalar, Cell)]) -> Result<Cell, &'static str> {
        let cell = |index: usize| operands.get(index).map_or(Cell::ZERO, |&(_, cell)| cell);
        let real = |index: usize| match operands.get(index) {
            Some(&(scalar @ Scalar::Float(_), cell)) => scalar.number(cell.bits),
            Some(&(scalar, cell)) => scalar.integer(cell.bits, true) as i64 as f64,
            None => 0.0,
        };
        let first = operands.first().map_or(result, |&(scalar, _)| scalar);
        let integers = |sign: Sign| {
            let signed = sign == Sign::Signed;
            let get = |index: usize| {
                operands.get(index).map_or(0, |(scalar, cell)| scalar.integer(cell.bits, signed))
            };
            let (width, range) = (first.width(), first.range(signed));
            Integers { a: get(0), b: get(1), c: get(2), d: get(3), width, range }
        };
        let defined = operands.iter().all(|(_, cell)| cell.defined);
        let wrap = |integer: i128| Cell::of(integer as u64 & result.ones());
        let computed = match self {
            Self::Real(function) => Cell::of(result.nearest(function(real(0), real(1), real(2)))),
            Self::RealWhere(function, domain) => {
                let (x, y, z) = (real(0), real(1), real(2));
                Cell::of(result.nearest(function(x, y, z))).defined_if(domain(x, y, z))
            }
            Self::Test(test) => Cell::of(test(real(0), real(1)).into()),
            Self::Integer(sign, function) => wrap(function(integers(sign))),
            Self::IntegerWhere(sign, function) => {
                function(integers(sign)).map_or(Cell::UNDEFINED, wrap)
            }
            Self::Checked(sign, function, fault) => match function(integers(sign)) {
                Some(integer) => wrap(integer),
                None if defined => return Err(fault),
                None => Cell::UNDEFINED,
            },
            Self::Bits(function) => {
                wrap(function(first, [cell(0).bits, cell(1).bits, cell(2).bits]).into())
            }
            Self::Convert(conversion) => conversion.apply(first, result, cell(0).bits),
            Self::Select => {
                return Ok(cell(if cell(0).bits != 0 { 1 } else { 2 }).defined_if(cell(0).defined));
            }
            Self::Replace => return Ok(cell(1)),
            Self::SettledBy(truth) => {
                let settled = Cell::of(truth.into());
                if cell(0) == settled || cell(1) == settled {
                    return Ok(settled);
                }
                Cell::of((!truth).into())
            }
        };
        Ok(computed.defined_if(defined))
    }
}
