//! The commonest opcodes on 32 bits, as loops over a row that the compiler can vectorize.

use std::convert::identity;

use crate::run::registers::Kernel;
use crate::run::scalar::Scalar;
use crate::spirv::{GlslStd450Op as Glsl, Op};

/// A kernel from an expression in its operands, and the condition under which that is the result.
macro_rules! kernel {
    ($read:expr, $write:expr, |$x:pat_param, $y:pat_param| $($rest:tt)*) => {
        kernel!($read, $write, |$x, $y, _| $($rest)*)
    };
    ($read:expr, $write:expr, |$x:pat_param, $y:pat_param, $z:pat_param| $result:expr) => {
        kernel!($read, $write, |$x, $y, $z| $result, if true)
    };
    ($read:expr, $write:expr, |$x:pat_param, $y:pat_param, $z:pat_param| $result:expr, if $holds:expr) => {
        |results, x, y, z| {
            each(results, x, y, z, |x, y, z| {
                let ($x, $y, $z) = ($read(x), $read(y), $read(z));
                ($write($result), $holds)
            })
        }
    };
}

/// Gives each lane its result, and says whether all are sound.
#[inline(always)]
pub(super) fn each(
    results: &mut [u64],
    x: &[u64],
    y: &[u64],
    z: &[u64],
    compute: impl Fn(u64, u64, u64) -> (u64, bool),
) -> bool {
    let mut are_sound = true;
    for (((result, &x), &y), &z) in results.iter_mut().zip(x).zip(y).zip(z) {
        let (bits, is_sound) = compute(x, y, z);
        *result = bits;
        are_sound &= is_sound;
    }
    are_sound
}

#[inline(always)]
pub(super) fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline(always)]
pub(super) fn bits(float: f32) -> u64 {
    float.to_bits().into()
}

#[inline(always)]
fn signed(bits: u64) -> i32 {
    bits as i32
}

#[inline(always)]
fn unsigned(bits: u64) -> u32 {
    bits as u32
}

/// A quicker form of an opcode's meaning, for operands and a result of these types.
pub(in crate::run) fn kernel(op: Op, operand: Scalar, result: Scalar) -> Option<Kernel> {
    let is_word = |scalar| matches!(scalar, Scalar::Int { width: 32, .. });
    match (op, operand, result) {
        (Op::Select, ..) => Some(kernel!(identity, identity, |x, y, z| if x != 0 { y } else { z })),
        (Op::LogicalNot, Scalar::Bool, _) => Some(kernel!(identity, identity, |x, _| x ^ 1)),
        (Op::LogicalAnd, Scalar::Bool, _) => Some(kernel!(identity, identity, |x, y| x & y)),
        (Op::LogicalOr, Scalar::Bool, _) => Some(kernel!(identity, identity, |x, y| x | y)),
        (Op::ConvertSToF, word, Scalar::F32) if is_word(word) => {
            Some(kernel!(signed, bits, |x, _| x as f32))
        }
        (Op::ConvertUToF, word, Scalar::F32) if is_word(word) => {
            Some(kernel!(unsigned, bits, |x, _| x as f32))
        }
        (Op::ConvertFToS, Scalar::F32, word) if is_word(word) => {
            Some(kernel!(float, u64::from, |x, _| (x as i32).cast_unsigned(), if x.abs() < 2e9))
        }
        (Op::ConvertFToU, Scalar::F32, word) if is_word(word) => {
            Some(kernel!(float, u64::from, |x, _| x as u32, if (0.0..4e9).contains(&x)))
        }
        (_, Scalar::F32, Scalar::F32 | Scalar::Bool) => on_floats(op),
        _ if is_word(operand) && (is_word(result) || result == Scalar::Bool) => on_words(op),
        _ => None,
    }
}

/// The same for an instruction of GLSL.std.450.
pub(in crate::run) fn glsl_kernel(op: Glsl, operand: Scalar, result: Scalar) -> Option<Kernel> {
    if operand != Scalar::F32 || result != Scalar::F32 {
        return None;
    }
    Some(match op {
        Glsl::Sqrt => kernel!(float, bits, |x, _| x.sqrt()),
        Glsl::FAbs => kernel!(float, bits, |x, _| x.abs()),
        Glsl::Floor => kernel!(float, bits, |x, _| x.floor()),
        Glsl::Fract => kernel!(float, bits, |x, _| x - x.floor()),
        Glsl::FMin | Glsl::NMin => {
            kernel!(float, bits, |x, y| if y < x || x.is_nan() { y } else { x })
        }
        Glsl::FMax | Glsl::NMax => {
            kernel!(float, bits, |x, y| if x < y || x.is_nan() { y } else { x })
        }
        _ => return None,
    })
}

fn on_floats(op: Op) -> Option<Kernel> {
    Some(match op {
        Op::FNegate => kernel!(float, bits, |x, _| -x),
        Op::FAdd => kernel!(float, bits, |x, y| x + y),
        Op::FSub => kernel!(float, bits, |x, y| x - y),
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => {
            kernel!(float, bits, |x, y| x * y)
        }
        Op::FDiv => kernel!(float, bits, |x, y| x / y),
        Op::FOrdEqual => kernel!(float, u64::from, |x, y| x == y),
        Op::FUnordNotEqual => kernel!(float, u64::from, |x, y| x != y),
        Op::FOrdLessThan => kernel!(float, u64::from, |x, y| x < y),
        Op::FOrdGreaterThan => kernel!(float, u64::from, |x, y| x > y),
        Op::FOrdLessThanEqual => kernel!(float, u64::from, |x, y| x <= y),
        Op::FOrdGreaterThanEqual => kernel!(float, u64::from, |x, y| x >= y),
        _ => return None,
    })
}

fn on_words(op: Op) -> Option<Kernel> {
    Some(match op {
        Op::IAdd => kernel!(unsigned, u64::from, |x, y| x.wrapping_add(y)),
        Op::ISub => kernel!(unsigned, u64::from, |x, y| x.wrapping_sub(y)),
        Op::IMul => kernel!(unsigned, u64::from, |x, y| x.wrapping_mul(y)),
        Op::BitwiseAnd => kernel!(unsigned, u64::from, |x, y| x & y),
        Op::BitwiseOr => kernel!(unsigned, u64::from, |x, y| x | y),
        Op::BitwiseXor => kernel!(unsigned, u64::from, |x, y| x ^ y),
        Op::UDiv => kernel!(unsigned, u64::from, |x, y| x / y.max(1), if y != 0),
        Op::UMod => kernel!(unsigned, u64::from, |x, y| x % y.max(1), if y != 0),
        // A shift's second operand may have another width.
        Op::ShiftLeftLogical => {
            kernel!(identity, u64::from, |x, y| (x as u32) << (y % 32), if y < 32)
        }
        Op::ShiftRightLogical => {
            kernel!(identity, u64::from, |x, y| x as u32 >> (y % 32), if y < 32)
        }
        Op::ShiftRightArithmetic => {
            kernel!(identity, u64::from, |x, y| (signed(x) >> (y % 32)).cast_unsigned(), if y < 32)
        }
        Op::IEqual => kernel!(unsigned, u64::from, |x, y| x == y),
        Op::INotEqual => kernel!(unsigned, u64::from, |x, y| x != y),
        Op::ULessThan => kernel!(unsigned, u64::from, |x, y| x < y),
        Op::ULessThanEqual => kernel!(unsigned, u64::from, |x, y| x <= y),
        Op::UGreaterThan => kernel!(unsigned, u64::from, |x, y| x > y),
        Op::UGreaterThanEqual => kernel!(unsigned, u64::from, |x, y| x >= y),
        Op::SLessThan => kernel!(signed, u64::from, |x, y| x < y),
        Op::SLessThanEqual => kernel!(signed, u64::from, |x, y| x <= y),
        Op::SGreaterThan => kernel!(signed, u64::from, |x, y| x > y),
        Op::SGreaterThanEqual => kernel!(signed, u64::from, |x, y| x >= y),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::maths::{Meaning, of_glsl, of_opcode};
    use crate::run::scalar::Cell;

    fn check(name: &str, kernel: Kernel, meaning: Meaning, operand: Scalar, result: Scalar) {
        let mut random = fastrand::Rng::with_seed(2);
        let edges = [0, 1, 31, 32, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, 0x7f80_0000, 0x4f00_0000];
        let words = (0..20).map(|_| random.u32(..).into()).chain(edges);
        let words: Vec<u64> = words.map(|word: u64| word & operand.ones()).collect();
        let mut compared = 0;
        for (&x, &y) in words.iter().flat_map(|x| words.iter().map(move |y| (x, y))) {
            let mut got = [0];
            if kernel(&mut got, &[x], &[y], &[x]) {
                let wanted =
                    meaning.apply(result, &[x, y, x].map(|bits| (operand, Cell::of(bits))));
                let [got, wanted] =
                    [Cell::of(got[0]), wanted.unwrap()].map(|it| result.value(it).to_string());
                assert_eq!(got, wanted, "{name} of {x:x} and {y:x}");
                compared += 1;
            }
        }
        assert!(compared > 50, "{name}");
    }

    #[test]
    fn each_kernel_gives_what_its_meaning_does() {
        let mut tried = 0;
        for op in (0..400).filter_map(Op::from_u32) {
            let compares = Op::IEqual as u32..=Op::FUnordGreaterThanEqual as u32;
            for operand in [Scalar::F32, Scalar::U32, Scalar::Bool] {
                let result = match op {
                    Op::ConvertSToF | Op::ConvertUToF => Scalar::F32,
                    Op::ConvertFToS | Op::ConvertFToU => Scalar::U32,
                    _ if compares.contains(&(op as u32)) => Scalar::Bool,
                    _ => operand,
                };
                if let Some(kernel) = kernel(op, operand, result) {
                    check(&format!("{op:?}"), kernel, of_opcode(op).unwrap(), operand, result);
                    tried += 1;
                }
            }
        }
        for op in (0..100).filter_map(Glsl::from_u32) {
            if let Some(kernel) = glsl_kernel(op, Scalar::F32, Scalar::F32) {
                check(&format!("{op:?}"), kernel, of_glsl(op).unwrap(), Scalar::F32, Scalar::F32);
                tried += 1;
            }
        }
        assert!(tried > 50);
    }
}
