//! The instructions of OpenCL.std that work on each component alone.

use std::f64::consts::PI;

use super::Meaning::{self, Bits, Integer, Real};
use super::Sign::{Signed, Unsigned};
use super::{of_glsl, of_opcode};
use crate::run::scalar::Scalar;
use crate::spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

/// The `half_` and `native_` forms may be coarse, and are computed as the full ones are.
pub(in crate::run) fn of_opencl(op: Cl) -> Option<Meaning> {
    if let Some(same) = in_glsl(op) {
        return of_glsl(same);
    }
    if let Some(same) = in_core(op) {
        return of_opcode(same);
    }
    Some(match op {
        Cl::acospi => Real(|x, _, _| libm::acos(x) / PI),
        Cl::asinpi => Real(|x, _, _| libm::asin(x) / PI),
        Cl::atanpi => Real(|x, _, _| libm::atan(x) / PI),
        Cl::atan2 => Real(|y, x, _| libm::atan2(y, x)),
        Cl::atan2pi => Real(|y, x, _| libm::atan2(y, x) / PI),
        Cl::sinpi => Real(|x, _, _| sin_pi(x)),
        Cl::cospi => Real(|x, _, _| sin_pi(x.abs() % 2.0 + 0.5)),
        Cl::tanpi => Real(|x, _, _| sin_pi(x) / sin_pi(x.abs() % 2.0 + 0.5)),
        Cl::cbrt => Real(|x, _, _| libm::cbrt(x)),
        Cl::copysign => Real(|x, y, _| x.copysign(y)),
        Cl::erf => Real(|x, _, _| libm::erf(x)),
        Cl::erfc => Real(|x, _, _| libm::erfc(x)),
        Cl::exp10 | Cl::half_exp10 | Cl::native_exp10 => Real(|x, _, _| libm::exp10(x)),
        Cl::expm1 => Real(|x, _, _| libm::expm1(x)),
        Cl::fdim => Real(|x, y, _| libm::fdim(x, y)),
        Cl::fmod => Real(|x, y, _| x % y),
        Cl::hypot => Real(|x, y, _| libm::hypot(x, y)),
        Cl::ilogb => Real(|x, _, _| libm::ilogb(x).into()),
        Cl::logb => Real(|x, _, _| match x.abs() {
            0.0 => f64::NEG_INFINITY,
            finite if finite.is_finite() => libm::ilogb(x).into(),
            other => other,
        }),
        Cl::lgamma => Real(|x, _, _| libm::lgamma(x)),
        Cl::tgamma => Real(|x, _, _| libm::tgamma(x)),
        Cl::log10 | Cl::half_log10 | Cl::native_log10 => Real(|x, _, _| libm::log10(x)),
        Cl::log1p => Real(|x, _, _| libm::log1p(x)),
        Cl::maxmag => Real(|x, y, _| by_magnitude(x, y).map_or(libm::fmax(x, y), |both| both.1)),
        Cl::minmag => Real(|x, y, _| by_magnitude(x, y).map_or(libm::fmin(x, y), |both| both.0)),
        Cl::nan => Real(|_, _, _| f64::NAN),
        Cl::nextafter => Bits(next_after),
        Cl::pow | Cl::pown => Real(|x, y, _| libm::pow(x, y)),
        Cl::powr | Cl::half_powr | Cl::native_powr => {
            Real(
                |x, y, _| {
                    if (y * libm::log2(x)).is_nan() { f64::NAN } else { libm::pow(x.abs(), y) }
                },
            )
        }
        Cl::rootn => Real(|x, n, _| match n % 2.0 {
            0.0 if x < 0.0 || n == 0.0 => f64::NAN,
            0.0 => libm::pow(x, 1.0 / n),
            _ => libm::pow(x.abs(), 1.0 / n).copysign(x),
        }),
        Cl::remainder => Real(|x, y, _| libm::remainder(x, y)),
        Cl::round => Real(|x, _, _| libm::round(x)),
        Cl::half_recip | Cl::native_recip => Real(|x, _, _| 1.0 / x),
        Cl::sign => Real(|x, _, _| match x {
            0.0 => x,
            _ if x.is_nan() => 0.0,
            _ => x.signum(),
        }),

        Cl::u_abs => Integer(Unsigned, |n| n.a),
        Cl::s_mul_hi | Cl::s_mad_hi => Integer(Signed, |n| n.high_product() + n.c),
        Cl::u_mul_hi | Cl::u_mad_hi => Integer(Unsigned, |n| n.high_product() + n.c),
        Cl::s_mad_sat => Integer(Signed, |n| n.saturate(n.a * n.b + n.c)),
        Cl::u_mad_sat => {
            Integer(Unsigned, |n| n.saturate(n.a.saturating_mul(n.b).saturating_add(n.c)))
        }
        Cl::s_mul24 | Cl::s_mad24 | Cl::u_mul24 | Cl::u_mad24 => {
            Integer(Signed, |n| n.a * n.b + n.c)
        }
        Cl::rotate => Integer(Unsigned, |n| {
            let by = n.b as u32 % n.width;
            n.a << by | n.a >> (n.width - by)
        }),
        Cl::s_upsample | Cl::u_upsample => Integer(Unsigned, |n| n.a << n.width | n.b),
        Cl::bitselect => Bits(|_, [a, b, c]| a & !c | b & c),
        _ => return None,
    })
}

fn in_glsl(op: Cl) -> Option<Glsl> {
    Some(match op {
        Cl::acos => Glsl::Acos,
        Cl::acosh => Glsl::Acosh,
        Cl::asin => Glsl::Asin,
        Cl::asinh => Glsl::Asinh,
        Cl::atan => Glsl::Atan,
        Cl::atanh => Glsl::Atanh,
        Cl::ceil => Glsl::Ceil,
        Cl::cos | Cl::half_cos | Cl::native_cos => Glsl::Cos,
        Cl::cosh => Glsl::Cosh,
        Cl::exp | Cl::half_exp | Cl::native_exp => Glsl::Exp,
        Cl::exp2 | Cl::half_exp2 | Cl::native_exp2 => Glsl::Exp2,
        Cl::fabs => Glsl::FAbs,
        Cl::floor => Glsl::Floor,
        Cl::fma | Cl::mad => Glsl::Fma,
        Cl::fmax | Cl::fmax_common => Glsl::NMax,
        Cl::fmin | Cl::fmin_common => Glsl::NMin,
        Cl::ldexp => Glsl::Ldexp,
        Cl::log | Cl::half_log | Cl::native_log => Glsl::Log,
        Cl::log2 | Cl::half_log2 | Cl::native_log2 => Glsl::Log2,
        Cl::rint => Glsl::RoundEven,
        Cl::rsqrt | Cl::half_rsqrt | Cl::native_rsqrt => Glsl::InverseSqrt,
        Cl::sin | Cl::half_sin | Cl::native_sin => Glsl::Sin,
        Cl::sinh => Glsl::Sinh,
        Cl::sqrt | Cl::half_sqrt | Cl::native_sqrt => Glsl::Sqrt,
        Cl::tan | Cl::half_tan | Cl::native_tan => Glsl::Tan,
        Cl::tanh => Glsl::Tanh,
        Cl::trunc => Glsl::Trunc,
        Cl::fclamp => Glsl::NClamp,
        Cl::degrees => Glsl::Degrees,
        Cl::radians => Glsl::Radians,
        Cl::mix => Glsl::FMix,
        Cl::step => Glsl::Step,
        Cl::smoothstep => Glsl::SmoothStep,
        Cl::s_abs => Glsl::SAbs,
        Cl::s_clamp => Glsl::SClamp,
        Cl::u_clamp => Glsl::UClamp,
        Cl::s_max => Glsl::SMax,
        Cl::u_max => Glsl::UMax,
        Cl::s_min => Glsl::SMin,
        Cl::u_min => Glsl::UMin,
        _ => return None,
    })
}

fn in_core(op: Cl) -> Option<Op> {
    Some(match op {
        Cl::half_divide | Cl::native_divide => Op::FDiv,
        Cl::s_abs_diff => Op::AbsISubINTEL,
        Cl::u_abs_diff => Op::AbsUSubINTEL,
        Cl::s_add_sat => Op::IAddSatINTEL,
        Cl::u_add_sat => Op::UAddSatINTEL,
        Cl::s_sub_sat => Op::ISubSatINTEL,
        Cl::u_sub_sat => Op::USubSatINTEL,
        Cl::s_hadd => Op::IAverageINTEL,
        Cl::u_hadd => Op::UAverageINTEL,
        Cl::s_rhadd => Op::IAverageRoundedINTEL,
        Cl::u_rhadd => Op::UAverageRoundedINTEL,
        Cl::clz => Op::UCountLeadingZerosINTEL,
        Cl::ctz => Op::UCountTrailingZerosINTEL,
        Cl::popcount => Op::BitCount,
        _ => return None,
    })
}

/// Exactly zero at every integer.
fn sin_pi(x: f64) -> f64 {
    if x.fract() == 0.0 { 0f64.copysign(x) } else { libm::sin(x % 2.0 * PI) }
}

/// The one nearer to zero and then the other, if either is.
fn by_magnitude(x: f64, y: f64) -> Option<(f64, f64)> {
    (x.abs() < y.abs()).then_some((x, y)).or((y.abs() < x.abs()).then_some((y, x)))
}

fn next_after(float: Scalar, [from, towards, _]: [u64; 3]) -> u64 {
    match (float.number(from), float.number(towards)) {
        (x, y) if x.is_nan() || y.is_nan() => float.nearest(f64::NAN),
        (x, y) if x == y => towards,
        (0.0, y) => float.nearest(0f64.copysign(y)) + 1,
        (x, y) if (x < y) == (x > 0.0) => from + 1,
        _ => from - 1,
    }
}
