//! Scalars: their types, their bits, and how a number is rounded to them.

use half::{bf16, f16};

use super::value::Value;
use crate::ir::FloatFormat;
use crate::spirv::FPRoundingMode;

/// One scalar of one lane. The bits above its type's width are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cell {
    /// An undefined cell has bits too, so that a run can go on after it has warned.
    pub bits: u64,
    pub defined: bool,
}

impl Cell {
    pub const UNDEFINED: Self = Self { bits: 0, defined: false };
    pub const ZERO: Self = Self::of(0);

    pub const fn of(bits: u64) -> Self {
        Self { bits, defined: true }
    }

    /// The same bits, undefined unless `condition` holds.
    pub fn defined_if(self, condition: bool) -> Self {
        Self { defined: self.defined && condition, ..self }
    }
}

/// How to read a cell. A pointer, an image and a sampler are unsigned integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Bool,
    Int { width: u8, signed: bool },
    Float(FloatFormat),
}

/// The largest integer that JSON's numbers tell from both its neighbours.
const EXACT: i128 = (1 << 53) - 1;

impl Scalar {
    pub const U32: Self = Self::unsigned(32);
    pub const U64: Self = Self::unsigned(64);
    pub const F16: Self = Self::Float(FloatFormat::F16);
    pub const F32: Self = Self::Float(FloatFormat::F32);
    pub const F64: Self = Self::Float(FloatFormat::F64);

    pub const fn unsigned(width: u8) -> Self {
        Self::Int { width, signed: false }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int { width, .. } => width.into(),
            Self::Float(format) => format.width(),
        }
    }

    pub fn bytes(self) -> u8 {
        self.width().div_ceil(8) as u8
    }

    /// All of its bits.
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// The bits as an integer. The opcode says whether they are signed, and not the type.
    pub fn integer(self, bits: u64, signed: bool) -> i128 {
        let unused = 64 - self.width();
        if signed {
            ((bits << unused).cast_signed() >> unused).into()
        } else {
            (bits & self.ones()).into()
        }
    }

    /// The least and the greatest integer of its width.
    pub fn range(self, signed: bool) -> (i128, i128) {
        let greatest = i128::from(self.ones() >> u32::from(signed));
        (if signed { -greatest - 1 } else { 0 }, greatest)
    }

    /// The number that the bits stand for.
    pub fn number(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::Float(format) => format.to_f64(bits),
            Self::Int { signed: true, .. } => self.integer(bits, true) as i64 as f64,
            _ => bits as f64,
        }
    }

    /// The nearest float, ties to even. An integer is cut towards zero, and wraps.
    pub fn nearest(self, number: f64) -> u64 {
        match self {
            Self::F32 => (number as f32).to_bits().into(),
            Self::F64 => number.to_bits(),
            Self::F16 => f16::from_f32(round_to_odd(number)).to_bits().into(),
            Self::Float(_) => bf16::from_f32(round_to_odd(number)).to_bits().into(),
            _ => number as i128 as u64 & self.ones(),
        }
    }

    /// A float, rounded as `mode` says.
    pub fn rounded(self, number: f64, mode: FPRoundingMode) -> u64 {
        let nearest = self.nearest(number);
        let away = match mode {
            FPRoundingMode::RTE => return nearest,
            FPRoundingMode::RTZ => false,
            FPRoundingMode::RTP => number > 0.0,
            FPRoundingMode::RTN => number < 0.0,
        };
        // Floats of one sign are in the order of their bits.
        match self.number(nearest).abs() {
            found if away && found < number.abs() => nearest + 1,
            found if !away && found > number.abs() => nearest - 1,
            _ => nearest,
        }
    }

    pub fn value(self, cell: Cell) -> Value {
        match self {
            _ if !cell.defined => Value::Undefined,
            Self::Bool => Value::Bool(cell.bits != 0),
            Self::Int { signed, .. } => match self.integer(cell.bits, signed) {
                small if small.abs() <= EXACT => Value::Number(small as f64),
                large => Value::Text(large.to_string()),
            },
            Self::Float(_) => self.tidy(cell.bits).into(),
        }
    }

    /// A number of few digits that rounds to these bits: 0.1 and not 0.10000000149011612.
    fn tidy(self, bits: u64) -> f64 {
        let exact = self.number(bits);
        if self != Self::F32 || (exact.fract() == 0.0 && exact.abs() < 1e16) {
            return exact;
        }
        let short = format!("{:e}", exact as f32).parse().ok();
        short.filter(|&short| self.nearest(short) == bits).unwrap_or(exact)
    }

    /// None if the value does not fit.
    pub fn cell(self, value: &Value) -> Option<Cell> {
        let bits = match (self, value) {
            (_, Value::Undefined) => return Some(Cell::UNDEFINED),
            (Self::Bool, &Value::Bool(truth)) => truth.into(),
            (Self::Float(_), &Value::Number(number)) => self.nearest(number),
            (_, &Value::Number(number))
                if number.fract() == 0.0 && number.abs() <= EXACT as f64 =>
            {
                self.fit(number as i128)?
            }
            // GLSL keeps a buffer's booleans as integers.
            (Self::Int { .. }, &Value::Bool(truth)) => truth.into(),
            (_, Value::Text(text)) => self.parse(text)?,
            _ => return None,
        };
        Some(Cell::of(bits))
    }

    fn parse(self, text: &str) -> Option<u64> {
        Some(match (self.is_float(), text) {
            (true, "NaN") => self.nearest(f64::NAN),
            (true, "Infinity") => self.nearest(f64::INFINITY),
            (true, "-Infinity") => self.nearest(f64::NEG_INFINITY),
            (true, _) => self.nearest(f64::from_bits(FloatFormat::F64.parse(text)?)),
            (false, _) => self.fit(match text.strip_prefix("0x") {
                Some(digits) => i128::from_str_radix(digits, 16).ok()?,
                None => text.parse().ok()?,
            })?,
        })
    }

    /// A kernel's integers have no sign, so any integer takes either reading of its bits.
    fn fit(self, integer: i128) -> Option<u64> {
        let least = if self == Self::Bool { 0 } else { self.range(true).0 };
        (least..=self.range(false).1).contains(&integer).then(|| integer as u64 & self.ones())
    }

    /// What would fit, for a message.
    pub fn describe(self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Int { width: 64, .. } => {
                "an integer of 64 bits, in quotes if it is past 2⁵³".into()
            }
            Self::Int { width, .. } => format!("an integer of {width} bits"),
            Self::Float(_) => "a number".into(),
        }
    }
}

/// A binary32 whose last bit is set if it is inexact, so that a second rounding is right.
fn round_to_odd(number: f64) -> f32 {
    let cut = Scalar::F32.rounded(number, FPRoundingMode::RTZ) as u32;
    f32::from_bits(cut | u32::from(f64::from(f32::from_bits(cut)) != number && !number.is_nan()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_float_is_rounded_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(Scalar::F16.nearest(tie), 0x3c00);
        assert_eq!(Scalar::F16.nearest(tie + 2f64.powi(-40)), 0x3c01);
        assert_eq!(Scalar::F16.nearest(1e300), 0x7c00);
        assert_eq!(Scalar::F16.rounded(1e300, FPRoundingMode::RTZ), 0x7bff);
        assert_eq!(Scalar::F16.rounded(-1e-30, FPRoundingMode::RTN), 0x8001);
    }

    #[test]
    fn a_value_gives_its_bits_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let i64 = Scalar::Int { width: 64, signed: true };
        for scalar in [Scalar::F16, Scalar::F32, Scalar::F64, Scalar::U32, Scalar::U64, i64] {
            for cell in (0..2000).map(|_| Cell::of(random.u64(..) & scalar.ones())) {
                if !scalar.number(cell.bits).is_nan() {
                    assert_eq!(scalar.cell(&scalar.value(cell)), Some(cell), "{scalar:?}");
                }
            }
        }
        assert_eq!(Scalar::F32.value(Cell::of(0.1f32.to_bits().into())), Value::Number(0.1));
    }
}
