//! The commonest opcodes on 32 bits, as loops over a row that the compiler can vectorize.

use crate::run::registers::Kernel;
use crate::run::scalar::Scalar;
use crate::spirv::{GlslStd450Op as Glsl, Op};

macro_rules! kernel {
    ($read:expr, $write:expr, |$x:pat_param, $y:pat_param| $result:expr) => {
        |results, left, right| {
            for ((result, &left), &right) in results.iter_mut().zip(left).zip(right) {
                let ($x, $y) = ($read(left), $read(right));
                *result = $write($result);
            }
        }
    };
}

#[inline(always)]
fn float(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline(always)]
fn bits(float: f32) -> u64 {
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
    if operand == Scalar::F32 && matches!(result, Scalar::F32 | Scalar::Bool) {
        on_floats(op)
    } else if is_word(operand) && result == Scalar::F32 {
        match op {
            Op::ConvertSToF => Some(kernel!(signed, bits, |x, _| x as f32)),
            Op::ConvertUToF => Some(kernel!(unsigned, bits, |x, _| x as f32)),
            _ => None,
        }
    } else if is_word(operand) && (is_word(result) || result == Scalar::Bool) {
        on_words(op)
    } else if operand == Scalar::Bool && op == Op::LogicalNot {
        Some(kernel!(unsigned, u64::from, |x, _| x ^ 1))
    } else {
        None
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
    use crate::run::maths::of_opcode;
    use crate::run::scalar::Cell;

    #[test]
    fn each_kernel_gives_what_its_meaning_does() {
        let mut random = fastrand::Rng::with_seed(2);
        let edges = [0, 1, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, 0x7f80_0000, 0x3f80_0000];
        let words: Vec<u64> = (0..20).map(|_| random.u32(..).into()).chain(edges).collect();
        let mut tried = 0;
        for op in (0..400).filter_map(Op::from_u32) {
            let compares =
                (Op::IEqual as u32..=Op::FUnordGreaterThanEqual as u32).contains(&(op as u32));
            let converts = matches!(op, Op::ConvertSToF | Op::ConvertUToF);
            for operand in [Scalar::F32, Scalar::U32] {
                let result = [[operand, Scalar::F32][usize::from(converts)], Scalar::Bool];
                let result = result[usize::from(compares)];
                let Some(kernel) = kernel(op, operand, result) else { continue };
                tried += 1;
                for (&x, &y) in words.iter().flat_map(|x| words.iter().map(move |y| (x, y))) {
                    let cells = [(operand, Cell::of(x)), (operand, Cell::of(y))];
                    let wanted = of_opcode(op).unwrap().apply(result, &cells).unwrap();
                    let mut got = [0];
                    kernel(&mut got, &[x], &[y]);
                    assert_eq!(result.value(Cell::of(got[0])), result.value(wanted), "{op:?}");
                }
            }
        }
        assert_eq!(tried, 31);
    }
}
