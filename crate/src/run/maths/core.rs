//! The core's opcodes that work on each component alone.

use super::Meaning::{self, Bits, Checked, Convert, Integer, Real, RealWhere, Test};
use super::Sign::{self, Signed, Unsigned};
use super::{Conversion, Integers};
use crate::run::scalar::Scalar;
use crate::spirv::Op;

const BY_ZERO: &str = "this divides by zero";
const OVERFLOWS: &str = "this divides by zero, or the least integer by -1";
const TOO_FAR: &str = "this shifts by as many bits as the value has, or more";
const OUTSIDE: &str = "this bit field reaches past the value's bits";

/// Makes a subnormal float a zero of its sign.
pub(in crate::run) const FLUSH: Meaning =
    Bits(
        |float, [x, ..]| {
            if x & float.nearest(f64::INFINITY) == 0 { x & 1 << (float.width() - 1) } else { x }
        },
    );

pub(in crate::run) fn of_opcode(op: Op) -> Option<Meaning> {
    Some(match op {
        Op::FNegate => Bits(|float, [x, ..]| x ^ 1 << (float.width() - 1)),
        Op::FAdd => Real(|x, y, _| x + y),
        Op::FSub => Real(|x, y, _| x - y),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => Real(|x, y, _| x * y),
        Op::FDiv => Real(|x, y, _| x / y),
        Op::FRem => RealWhere(|x, y, _| x % y, |_, y, _| y != 0.0),
        Op::FMod => RealWhere(|x, y, _| modulo(x, y), |_, y, _| y != 0.0),
        Op::FmaKHR => Bits(fused),
        Op::QuantizeToF16 => Real(|x, _, _| match Scalar::F16.number(Scalar::F16.nearest(x)) {
            subnormal if subnormal.abs() < half::f16::MIN_POSITIVE.into() => 0f64.copysign(x),
            normal => normal,
        }),

        Op::FOrdEqual => Test(|x, y| x == y),
        Op::FUnordNotEqual => Test(|x, y| x != y),
        Op::FOrdLessThan => Test(|x, y| x < y),
        Op::FOrdGreaterThan => Test(|x, y| x > y),
        Op::FOrdLessThanEqual => Test(|x, y| x <= y),
        Op::FOrdGreaterThanEqual => Test(|x, y| x >= y),
        Op::FOrdNotEqual | Op::LessOrGreater => Test(|x, y| x != y && !unordered(x, y)),
        Op::FUnordEqual => Test(|x, y| x == y || unordered(x, y)),
        Op::FUnordLessThan => Test(|x, y| x < y || unordered(x, y)),
        Op::FUnordGreaterThan => Test(|x, y| x > y || unordered(x, y)),
        Op::FUnordLessThanEqual => Test(|x, y| x <= y || unordered(x, y)),
        Op::FUnordGreaterThanEqual => Test(|x, y| x >= y || unordered(x, y)),
        Op::Ordered => Test(|x, y| !unordered(x, y)),
        Op::Unordered => Test(unordered),
        Op::IsNan => Test(|x, _| x.is_nan()),
        Op::IsInf => Test(|x, _| x.is_infinite()),
        Op::IsFinite => Test(|x, _| x.is_finite()),
        Op::IsNormal => Bits(|float, [x, ..]| {
            let exponent = float.nearest(f64::INFINITY);
            (x & exponent != 0 && x & exponent != exponent).into()
        }),
        Op::SignBitSet => Bits(|float, [x, ..]| x >> (float.width() - 1)),

        Op::SNegate => Integer(Signed, |n| -n.a),
        Op::IAdd => Integer(Unsigned, |n| n.a + n.b),
        Op::ISub => Integer(Unsigned, |n| n.a - n.b),
        Op::IMul => Integer(Unsigned, |n| n.a.wrapping_mul(n.b)),
        Op::UDiv => Checked(Unsigned, |n| n.a.checked_div(n.b), BY_ZERO),
        Op::UMod => Checked(Unsigned, |n| n.a.checked_rem(n.b), BY_ZERO),
        Op::SDiv => Checked(Signed, |n| Some(n.a / divisor(n)?), OVERFLOWS),
        Op::SRem => Checked(Signed, |n| Some(n.a % divisor(n)?), OVERFLOWS),
        Op::SMod => Checked(Signed, |n| Some((n.a % divisor(n)? + n.b) % n.b), OVERFLOWS),

        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => Integer(Unsigned, |n| (n.a == n.b).into()),
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => {
            Integer(Unsigned, |n| (n.a != n.b).into())
        }
        Op::ULessThan => Integer(Unsigned, |n| (n.a < n.b).into()),
        Op::SLessThan => Integer(Signed, |n| (n.a < n.b).into()),
        Op::UGreaterThan => Integer(Unsigned, |n| (n.a > n.b).into()),
        Op::SGreaterThan => Integer(Signed, |n| (n.a > n.b).into()),
        Op::ULessThanEqual => Integer(Unsigned, |n| (n.a <= n.b).into()),
        Op::SLessThanEqual => Integer(Signed, |n| (n.a <= n.b).into()),
        Op::UGreaterThanEqual => Integer(Unsigned, |n| (n.a >= n.b).into()),
        Op::SGreaterThanEqual => Integer(Signed, |n| (n.a >= n.b).into()),

        Op::LogicalAnd => Meaning::SettledBy(false),
        Op::LogicalOr => Meaning::SettledBy(true),
        Op::Select => Meaning::Select,
        Op::Not | Op::LogicalNot => Integer(Unsigned, |n| !n.a),
        Op::BitwiseAnd => Integer(Unsigned, |n| n.a & n.b),
        Op::BitwiseOr => Integer(Unsigned, |n| n.a | n.b),
        Op::BitwiseXor => Integer(Unsigned, |n| n.a ^ n.b),
        Op::ShiftLeftLogical => Checked(Unsigned, |n| Some(n.a << shift(n)?), TOO_FAR),
        Op::ShiftRightLogical => Checked(Unsigned, |n| Some(n.a >> shift(n)?), TOO_FAR),
        Op::ShiftRightArithmetic => Checked(Signed, |n| Some(n.a >> shift(n)?), TOO_FAR),
        Op::BitCount => Integer(Unsigned, |n| n.a.count_ones().into()),
        Op::BitReverse => Bits(|int, [x, ..]| x.reverse_bits() >> (64 - int.width())),
        Op::BitFieldInsert => Checked(Unsigned, insert_field, OUTSIDE),
        Op::BitFieldUExtract => Checked(Unsigned, extract_field, OUTSIDE),
        Op::BitFieldSExtract => {
            Checked(Unsigned, |n| extract_field(n).map(|x| x - (x << 1 & 1 << n.c)), OUTSIDE)
        }

        Op::ConvertFToU | Op::ConvertUToF | Op::UConvert | Op::FConvert => convert(Unsigned),
        Op::ConvertPtrToU | Op::ConvertUToPtr => convert(Unsigned),
        Op::ConvertFToS | Op::ConvertSToF | Op::SConvert => convert(Signed),
        Op::SatConvertSToU => saturate(Signed, Unsigned),
        Op::SatConvertUToS => saturate(Unsigned, Signed),

        Op::UCountLeadingZerosINTEL => Integer(Unsigned, leading_zeros),
        Op::UCountTrailingZerosINTEL => Integer(Unsigned, trailing_zeros),
        Op::AbsISubINTEL => Integer(Signed, |n| (n.a - n.b).abs()),
        Op::AbsUSubINTEL => Integer(Unsigned, |n| (n.a - n.b).abs()),
        Op::IAddSatINTEL => Integer(Signed, |n| n.saturate(n.a + n.b)),
        Op::UAddSatINTEL => Integer(Unsigned, |n| n.saturate(n.a + n.b)),
        Op::ISubSatINTEL => Integer(Signed, |n| n.saturate(n.a - n.b)),
        Op::USubSatINTEL => Integer(Unsigned, |n| n.saturate(n.a - n.b)),
        Op::IAverageINTEL => Integer(Signed, |n| (n.a + n.b) >> 1),
        Op::UAverageINTEL => Integer(Unsigned, |n| (n.a + n.b) >> 1),
        Op::IAverageRoundedINTEL => Integer(Signed, |n| (n.a + n.b + 1) >> 1),
        Op::UAverageRoundedINTEL => Integer(Unsigned, |n| (n.a + n.b + 1) >> 1),
        Op::IMul32x16INTEL => Integer(Signed, |n| n.a * i128::from(n.b as i16)),
        Op::UMul32x16INTEL => Integer(Unsigned, |n| n.a * i128::from(n.b as u16)),
        _ => return None,
    })
}

fn convert(sign: Sign) -> Meaning {
    Convert(Conversion { from: sign, to: sign, saturates: false, rounding: None })
}

fn saturate(from: Sign, to: Sign) -> Meaning {
    Convert(Conversion { from, to, saturates: true, rounding: None })
}

fn unordered(x: f64, y: f64) -> bool {
    x.is_nan() || y.is_nan()
}

/// The remainder that has the sign of the divisor.
fn modulo(x: f64, y: f64) -> f64 {
    let remainder = x % y;
    if remainder != 0.0 && (remainder < 0.0) != (y < 0.0) { remainder + y } else { remainder }
}

/// A product and a sum, with one rounding.
pub(super) fn fused(float: Scalar, bits: [u64; 3]) -> u64 {
    let [x, y, z] = bits.map(|bits| float.number(bits));
    float.nearest(match float {
        Scalar::F32 => libm::fmaf(x as f32, y as f32, z as f32).into(),
        _ => libm::fma(x, y, z),
    })
}

fn divisor(n: Integers) -> Option<i128> {
    (n.b != 0 && (n.a, n.b) != (n.range.0, -1)).then_some(n.b)
}

fn shift(n: Integers) -> Option<i128> {
    (0..n.width.into()).contains(&n.b).then_some(n.b)
}

/// The bits of a field.
fn field(offset: i128, count: i128, width: u32) -> Option<i128> {
    (offset + count <= width.into()).then(|| ((1 << count) - 1) << offset)
}

fn insert_field(n: Integers) -> Option<i128> {
    field(n.c, n.d, n.width).map(|field| n.a & !field | n.b << n.c & field)
}

fn extract_field(n: Integers) -> Option<i128> {
    field(n.b, n.c, n.width).map(|field| (n.a & field) >> n.b)
}

pub(super) fn leading_zeros(n: Integers) -> i128 {
    (n.a.leading_zeros() + n.width - 128).into()
}

pub(super) fn trailing_zeros(n: Integers) -> i128 {
    n.a.trailing_zeros().min(n.width).into()
}
