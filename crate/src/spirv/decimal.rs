//! Between floats and decimal text, exactly.
//!
//! The standard library does this with about 20 kB of tables and code in the gzipped wasm. Here
//! `minimal-lexical` parses, and printing is a long multiplication. Tests hold both to the standard library.

const LIMB: u64 = 1_000_000_000;

/// A finite number as `0.digits × 10^point`. The digits neither start nor end with a zero.
pub(super) struct Decimal {
    is_negative: bool,
    digits: Vec<u8>,
    point: i32,
}

impl Decimal {
    pub fn new(value: f64) -> Self {
        let (exponent, fraction) =
            ((value.to_bits() >> 52) as i32 & 0x7ff, value.to_bits() & ((1 << 52) - 1));
        let significand = fraction | u64::from(exponent != 0) << 52;
        let zeros = significand.trailing_zeros() % 64;
        let (significand, power) = (significand >> zeros, exponent.max(1) - 1075 + zeros as i32);
        // Halving is multiplying by 5 and moving the point.
        let (factor, mut remaining) = (if power < 0 { 5u64 } else { 2 }, power.unsigned_abs());
        let mut limbs = vec![significand % LIMB, significand / LIMB];
        while remaining > 0 && significand != 0 {
            let (step, mut carry) = (remaining.min(12), 0);
            for limb in &mut limbs {
                carry += *limb * factor.pow(step);
                (*limb, carry) = (carry % LIMB, carry / LIMB);
            }
            limbs.extend((carry > 0).then_some(carry));
            remaining -= step;
        }
        let mut digits = Vec::with_capacity(9 * limbs.len());
        for limb in limbs.iter().rev() {
            digits.extend_from_slice(&itoa::Buffer::new().format(limb + LIMB).as_bytes()[1..]);
        }
        digits.drain(..digits.iter().take_while(|&&digit| digit == b'0').count());
        let point = if digits.is_empty() { 1 } else { digits.len() as i32 + power.min(0) };
        let mut decimal = Self { is_negative: value.is_sign_negative(), digits, point };
        decimal.trim(b'0');
        decimal
    }

    /// Rounds to this many digits after the point.
    pub fn with_decimals(self, decimals: i32) -> Self {
        let count = self.point + decimals;
        self.with_digits(count)
    }

    /// Rounds to this many significant digits, and to an even one on a tie.
    pub fn with_digits(mut self, count: i32) -> Self {
        let kept = (count.max(0) as usize).min(self.digits.len());
        let is_odd = self.digits[..kept].last().is_some_and(|digit| digit % 2 == 1);
        let rounds_up = match self.digits[kept..] {
            [b'5'] => is_odd,
            [first, ..] => first >= b'5',
            [] => false,
        };
        self.digits.truncate(kept);
        if rounds_up && count >= 0 {
            self.trim(b'9');
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            }
        }
        self.trim(b'0');
        self
    }

    /// With no exponent, and with a point only if digits follow it.
    pub fn write_fixed(&self, out: &mut String) {
        self.write_with_point(if self.digits.is_empty() { 1 } else { self.point }, out);
    }

    /// As C's `%.*g` does.
    pub fn write_general(self, digits: i32, out: &mut String) {
        let rounded = self.with_digits(digits);
        let power = rounded.point - 1;
        if (-4..digits).contains(&power) {
            return rounded.write_fixed(out);
        }
        rounded.write_with_point(1, out);
        out.push_str(if power < 0 { "e-" } else { "e+" });
        out.push_str(if power.abs() < 10 { "0" } else { "" });
        out.push_str(itoa::Buffer::new().format(power.unsigned_abs()));
    }

    fn write_with_point(&self, point: i32, out: &mut String) {
        out.push_str(if self.is_negative { "-" } else { "" });
        for position in (point - 1).min(0)..point.max(self.digits.len() as i32) {
            if position == point {
                out.push('.');
            }
            out.push(
                usize::try_from(position)
                    .ok()
                    .and_then(|at| self.digits.get(at))
                    .map_or('0', |&digit| digit.into()),
            );
        }
    }

    fn trim(&mut self, digit: u8) {
        while self.digits.pop_if(|last| *last == digit).is_some() {}
    }
}

/// The float that is nearest to digits with an optional point and exponent, and no sign.
pub(super) fn parse<F: minimal_lexical::Float>(text: &str) -> Option<F> {
    let (whole, rest) = split_digits(text.as_bytes());
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
    let exponent = match rest {
        [] => 0,
        [b'e' | b'E', b'-', digits @ ..] => -exponent(digits)?,
        [b'e' | b'E', b'+', digits @ ..] | [b'e' | b'E', digits @ ..] => exponent(digits)?,
        _ => return None,
    };
    let is_zero = |digit: &&u8| **digit == b'0';
    let significant = &whole[whole.iter().take_while(is_zero).count()..];
    let decimals = &fraction[..fraction.len() - fraction.iter().rev().take_while(is_zero).count()];
    (whole.len() + fraction.len() > 0)
        .then(|| minimal_lexical::parse_float(significant.iter(), decimals.iter(), exponent))
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// It stops growing far past where every float is zero or infinite, whatever digits come before.
fn exponent(text: &[u8]) -> Option<i32> {
    let (digits @ [_, ..], []) = split_digits(text) else { return None };
    Some(
        digits.iter().fold(0, |number, digit| (number * 10 + i32::from(digit - b'0')).min(1 << 27)),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Any bits, any binary32, and the short binary fractions on which rounding ties.
    fn floats() -> impl Strategy<Value = f64> {
        let ties = (-4000..4000, 0..24)
            .prop_map(|(number, shift)| f64::from(number) / f64::from(1 << shift));
        prop_oneof![any::<u64>().prop_map(f64::from_bits), any::<f32>().prop_map(f64::from), ties]
            .prop_filter("finite", |value| value.is_finite())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

        #[test]
        fn printing_agrees_with_the_standard_library(value in floats(), count in 1..21usize) {
            let (mut fixed, mut general) = (String::new(), String::new());
            Decimal::new(value).with_decimals(count as i32).write_fixed(&mut fixed);
            let expected = format!("{value:.count$}");
            prop_assert_eq!(fixed, expected.trim_end_matches('0').trim_end_matches('.'));
            Decimal::new(value).write_general(count as i32, &mut general);
            prop_assert_eq!(general.parse::<f64>(), format!("{value:.0$e}", count - 1).parse());
        }

        #[test]
        fn parsing_agrees_with_the_standard_library(text in "0{0,2}[0-9]{0,25}(\\.0{0,30}[0-9]{0,25})?([eE][-+]?[0-9]{0,3}(0{12})?)?[x.]?") {
            prop_assert_eq!(parse::<f64>(&text), text.parse().ok());
            prop_assert_eq!(parse::<f32>(&text), text.parse().ok());
        }
    }
}
