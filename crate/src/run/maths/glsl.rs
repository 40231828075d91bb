//! The instructions of GLSL.std.450 that work on each component alone.

use super::Meaning::{self, Bits, Integer, IntegerWhere, Real, RealWhere};
use super::Sign::{Signed, Unsigned};
use super::core::fused;
use crate::spirv::GlslStd450Op as Glsl;

/// Where the set leaves a result undefined and IEEE 754 has one, such as for the root of a negative
/// number, the result is IEEE's.
pub(in crate::run) fn of_glsl(op: Glsl) -> Option<Meaning> {
    Some(match op {
        Glsl::Round | Glsl::RoundEven => Real(|x, _, _| x.round_ties_even()),
        Glsl::Trunc => Real(|x, _, _| x.trunc()),
        Glsl::Floor => Real(|x, _, _| x.floor()),
        Glsl::Ceil => Real(|x, _, _| x.ceil()),
        Glsl::Fract => Real(|x, _, _| x - x.floor()),
        Glsl::FAbs => Real(|x, _, _| x.abs()),
        Glsl::FSign => Real(|x, _, _| if x == 0.0 { x } else { x.signum() }),
        Glsl::Radians => Real(|x, _, _| x.to_radians()),
        Glsl::Degrees => Real(|x, _, _| x.to_degrees()),
        Glsl::Sin => Real(|x, _, _| libm::sin(x)),
        Glsl::Cos => Real(|x, _, _| libm::cos(x)),
        Glsl::Tan => Real(|x, _, _| libm::tan(x)),
        Glsl::Asin => Real(|x, _, _| libm::asin(x)),
        Glsl::Acos => Real(|x, _, _| libm::acos(x)),
        Glsl::Atan => Real(|x, _, _| libm::atan(x)),
        Glsl::Sinh => Real(|x, _, _| libm::sinh(x)),
        Glsl::Cosh => Real(|x, _, _| libm::cosh(x)),
        Glsl::Tanh => Real(|x, _, _| libm::tanh(x)),
        Glsl::Asinh => Real(|x, _, _| libm::asinh(x)),
        Glsl::Acosh => Real(|x, _, _| libm::acosh(x)),
        Glsl::Atanh => Real(|x, _, _| libm::atanh(x)),
        Glsl::Atan2 => RealWhere(|y, x, _| libm::atan2(y, x), |y, x, _| x != 0.0 || y != 0.0),
        Glsl::Pow => RealWhere(
            |x, y, _| libm::pow(x, y),
            |x, y, _| x > 0.0 || x.is_nan() || (x == 0.0 && y > 0.0),
        ),
        Glsl::Exp => Real(|x, _, _| libm::exp(x)),
        Glsl::Exp2 => Real(|x, _, _| libm::exp2(x)),
        Glsl::Log => Real(|x, _, _| libm::log(x)),
        Glsl::Log2 => Real(|x, _, _| libm::log2(x)),
        Glsl::Sqrt => Real(|x, _, _| x.sqrt()),
        Glsl::InverseSqrt => Real(|x, _, _| 1.0 / x.sqrt()),
        Glsl::FMin | Glsl::NMin => Real(|x, y, _| least(x, y)),
        Glsl::FMax | Glsl::NMax => Real(|x, y, _| greatest(x, y)),
        Glsl::FClamp | Glsl::NClamp => RealWhere(
            |x, low, high| least(greatest(x, low), high),
            |_, low, high| low <= high || low.is_nan() || high.is_nan(),
        ),
        Glsl::FMix => Real(|x, y, a| x * (1.0 - a) + y * a),
        Glsl::Step => Real(|edge, x, _| if x < edge { 0.0 } else { 1.0 }),
        Glsl::SmoothStep => RealWhere(smooth_step, |low, high, _| low != high),
        Glsl::Fma => Bits(fused),
        Glsl::Ldexp => Real(|x, exponent, _| libm::ldexp(x, exponent as i32)),

        Glsl::SAbs => Integer(Signed, |n| n.a.abs()),
        Glsl::SSign => Integer(Signed, |n| n.a.signum()),
        Glsl::UMin => Integer(Unsigned, |n| n.a.min(n.b)),
        Glsl::SMin => Integer(Signed, |n| n.a.min(n.b)),
        Glsl::UMax => Integer(Unsigned, |n| n.a.max(n.b)),
        Glsl::SMax => Integer(Signed, |n| n.a.max(n.b)),
        Glsl::UClamp => IntegerWhere(Unsigned, |n| (n.b <= n.c).then(|| n.a.clamp(n.b, n.c))),
        Glsl::SClamp => IntegerWhere(Signed, |n| (n.b <= n.c).then(|| n.a.clamp(n.b, n.c))),
        Glsl::FindILsb => Integer(Unsigned, |n| highest_bit(n.a & -n.a)),
        Glsl::FindUMsb => Integer(Unsigned, |n| highest_bit(n.a)),
        Glsl::FindSMsb => Integer(Signed, |n| highest_bit(n.a.max(!n.a))),
        _ => return None,
    })
}

// `f64::min` may give either zero, and a run must be the same on every machine.
fn least(x: f64, y: f64) -> f64 {
    if y < x || x.is_nan() { y } else { x }
}

fn greatest(x: f64, y: f64) -> f64 {
    if x < y || x.is_nan() { y } else { x }
}

fn smooth_step(low: f64, high: f64, x: f64) -> f64 {
    let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn highest_bit(integer: i128) -> i128 {
    integer.checked_ilog2().map_or(-1, i128::from)
}
