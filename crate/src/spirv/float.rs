//! Floating-point literals of every width, read and written bit for bit as SPIRV-Tools does.
//!
//! An infinity or a NaN is spelt as the hex float that its bits would be if its exponent were
//! an ordinary one, such as `0x1p+128`, so every bit pattern has a spelling.

use super::FloatFormat;

impl FloatFormat {
    pub(crate) fn width(self) -> u32 {
        u32::from(self != Self::F8E8M0) + self.exponent_bits() + self.fraction_bits()
    }

    /// The number that `bits` stand for. Every format fits in binary64 exactly.
    pub(crate) fn to_f64(self, bits: u64) -> f64 {
        if self == Self::F64 {
            return f64::from_bits(bits);
        }
        if let Some(single) = self.as_single(bits) {
            return if single == f32::INFINITY { f64::NAN } else { single.into() };
        }
        let (negative, exponent, fraction) = self.fields(bits);
        let magnitude = match (self.is_finite(bits), fraction) {
            (false, 0) => f64::INFINITY,
            (false, _) => f64::NAN,
            (true, _) => {
                let significand = fraction | u64::from(exponent != 0) << self.fraction_bits();
                let scale = exponent.max(1) - self.bias() - i64::from(self.fraction_bits());
                significand as f64 * f64::from_bits(((scale + 1023) as u64) << 52)
            }
        };
        if negative { -magnitude } else { magnitude }
    }

    /// Two formats are no sign, exponent and fraction. They are spelt as the binary32 given here.
    fn as_single(self, bits: u64) -> Option<f32> {
        match self {
            Self::F8E8M0 => Some(f32::from_bits((u32::from(bits as u8) << 23).max(1 << 22))),
            Self::MXInt8 => Some(f32::from(bits as i8) / 64.0),
            _ => None,
        }
    }

    /// Writes a hex float such as `-0x1.8p+3`.
    fn write_hex(self, bits: u64, out: &mut String) {
        let (negative, exponent, fraction) = self.fields(bits);
        out.push_str(if negative { "-0x" } else { "0x" });
        if exponent == 0 && fraction == 0 {
            return out.push_str("0p+0");
        }
        let mut digits = fraction << (64 - self.fraction_bits());
        let mut power = exponent - self.bias();
        if exponent == 0 {
            power -= i64::from(digits.leading_zeros());
            digits <<= digits.leading_zeros() + 1;
        }
        out.push_str(if digits == 0 { "1" } else { "1." });
        while digits != 0 {
            out.extend(char::from_digit((digits >> 60) as u32, 16));
            digits <<= 4;
        }
        out.push_str(if power < 0 { "p" } else { "p+" });
        out.push_str(itoa::Buffer::new().format(power));
    }

    /// Writes a normal binary32 or binary64, or a zero, in decimal, and anything else in hex.
    pub(crate) fn write(self, bits: u64, out: &mut String) {
        if let Some(single) = self.as_single(bits) {
            return Self::F32.write_hex(single.to_bits().into(), out);
        }
        let (_, exponent, fraction) = self.fields(bits);
        let is_ordinary = self.is_finite(bits) && (exponent != 0 || fraction == 0);
        match self {
            Self::F32 | Self::F64 if is_ordinary => self.write_general(self.to_f64(bits), out),
            _ => self.write_hex(bits, out),
        }
    }

    /// Writes a finite number as Tint does: with up to twenty decimals if those give it back.
    pub(crate) fn write_as_tint(self, bits: u64, out: &mut String) {
        let value = self.to_f64(bits);
        let fixed = format!("{value:.20}");
        // From a thousandth up, enough of the twenty are significant.
        if value.abs() < 1e-3 && !self.is_spelt(value, &fixed) {
            return self.write_general(value, out);
        }
        out.push_str(fixed.trim_end_matches('0'));
        if out.ends_with('.') {
            out.push('0');
        }
    }

    /// Writes the number for a person: with the fewest digits that give it back.
    pub(crate) fn write_shortest(self, bits: u64, out: &mut String) {
        let value = self.to_f64(bits);
        let is_plain = value == 0.0 || (1e-4..1e9).contains(&value.abs());
        *out += &match (self, is_plain) {
            (Self::F64, true) => format!("{value}"),
            (Self::F64, false) => format!("{value:e}"),
            (_, true) => format!("{}", value as f32),
            (_, false) => format!("{:e}", value as f32),
        };
    }

    /// Writes a finite number as C's `%.9g` does, or `%.17g` for binary64.
    fn write_general(self, value: f64, out: &mut String) {
        let scientific = format!("{value:.*e}", self.digits() as usize - 1);
        let (significand, power) = scientific.split_once('e').expect("the number is finite");
        let power: i32 = power.parse().expect("an exponent is an integer");
        if !(-4..self.digits()).contains(&power) {
            return *out += &format!("{}e{power:+03}", without_trailing_zeros(significand));
        }
        // Moving the point is much quicker than working the digits out again.
        let mut plain = significand.replace('.', "");
        let first = usize::from(value.is_sign_negative());
        match power {
            0.. => plain.insert(first + 1 + power as usize, '.'),
            _ => plain.insert_str(first, &"0.000"[..(1 - power) as usize]),
        }
        out.push_str(without_trailing_zeros(&plain));
    }

    /// Whether `text` reads as `value`, at the precision of binary32 or better.
    fn is_spelt(self, value: f64, text: &str) -> bool {
        match self {
            Self::F64 => text.parse() == Ok(value),
            _ => text.parse() == Ok(value as f32),
        }
    }

    /// How many significant digits tell any two numbers apart.
    fn digits(self) -> i32 {
        if self == Self::F64 { 17 } else { 9 }
    }

    /// The bits of a decimal or hex float. A decimal that is too large has none.
    pub(crate) fn parse(self, text: &str) -> Option<u64> {
        if matches!(self, Self::F8E8M0 | Self::MXInt8) {
            let single = f32::from_bits(Self::F32.parse(text)? as u32);
            return (0..256).find(|&bits| self.as_single(bits) == Some(single));
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let sign = u64::from(text.starts_with('-')) << (self.width() - 1);
        let magnitude = match unsigned.as_bytes() {
            [b'0', b'x' | b'X', ..] => self.parse_hex(&unsigned[2..])?,
            [b'0'..=b'9' | b'.', ..] => self.parse_decimal(unsigned)?,
            _ => return None,
        };
        Some(sign | magnitude)
    }

    fn parse_decimal(self, text: &str) -> Option<u64> {
        let bits = match self {
            Self::F64 => text.parse::<f64>().ok()?.to_bits(),
            Self::F32 => text.parse::<f32>().ok()?.to_bits().into(),
            // The narrow formats round to the nearest binary32, and then towards zero.
            _ => {
                let single = text.parse::<f32>().ok()?;
                let largest = match self {
                    Self::F8E4M3 => 448.0,
                    Self::F6E3M2 => 28.0,
                    Self::F6E2M3 => 7.5,
                    Self::F4E2M1 => 6.0,
                    _ => f32::MAX,
                };
                if single > largest {
                    return None;
                }
                let (_, exponent, fraction) = Self::F32.fields(single.to_bits().into());
                self.truncate(fraction | u64::from(exponent != 0) << 23, exponent.max(1) - 150)
            }
        };
        self.is_finite(bits).then_some(bits)
    }

    fn parse_hex(self, text: &str) -> Option<u64> {
        let (digits, power) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mut power = i64::from(power.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        let mut significand = 0u64;
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = digit.to_digit(16)?;
            if significand >> 60 == 0 {
                significand = significand << 4 | u64::from(digit);
            } else {
                power += 4;
            }
        }
        Some(self.truncate(significand, power))
    }

    /// The bits of `significand` × 2^`power`, rounded towards zero.
    fn truncate(self, significand: u64, power: i64) -> u64 {
        let Some(top_bit) = significand.checked_ilog2() else { return 0 };
        let exponent = power + i64::from(top_bit) + self.bias();
        if exponent > self.highest_exponent() {
            return (self.highest_exponent() as u64) << self.fraction_bits();
        }
        let aligned = significand << (63 - top_bit) >> (63 - self.fraction_bits());
        if exponent > 0 {
            // The leading 1 adds to the exponent field what is taken off here.
            (((exponent - 1) as u64) << self.fraction_bits()) + aligned
        } else {
            aligned >> (1 - exponent).min(63)
        }
    }

    fn is_finite(self, bits: u64) -> bool {
        let (_, exponent, fraction) = self.fields(bits);
        self.width() < 8
            || exponent != self.highest_exponent()
            || (self == Self::F8E4M3 && fraction != 0b111)
    }

    /// The sign, the biased exponent and the fraction.
    fn fields(self, bits: u64) -> (bool, i64, u64) {
        let exponent = (bits >> self.fraction_bits()) as i64 & self.highest_exponent();
        (bits >> (self.width() - 1) & 1 == 1, exponent, bits & ((1 << self.fraction_bits()) - 1))
    }

    fn highest_exponent(self) -> i64 {
        (1 << self.exponent_bits()) - 1
    }

    fn bias(self) -> i64 {
        self.highest_exponent() / 2
    }

    fn exponent_bits(self) -> u32 {
        match self {
            Self::MXInt8 => 0,
            Self::F6E2M3 | Self::F4E2M1 => 2,
            Self::F6E3M2 => 3,
            Self::F8E4M3 => 4,
            Self::F16 | Self::F8E5M2 => 5,
            Self::F32 | Self::BF16 | Self::F8E8M0 => 8,
            Self::F64 => 11,
        }
    }

    fn fraction_bits(self) -> u32 {
        match self {
            Self::F8E8M0 => 0,
            Self::F4E2M1 => 1,
            Self::F8E5M2 | Self::F6E3M2 => 2,
            Self::F8E4M3 | Self::F6E2M3 => 3,
            Self::BF16 | Self::MXInt8 => 7,
            Self::F16 => 10,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::FloatFormat::{self, *};

    fn spelling(format: FloatFormat, bits: u64) -> String {
        let mut text = String::new();
        format.write(bits, &mut text);
        text
    }

    #[test]
    fn literals_have_the_bits_and_spellings_of_spirv_tools() {
        for (format, text, bits, written) in [
            (F32, "1e-45", 1, "0x1p-149"),
            (F32, "0x1.8p+128", 0x7fc0_0000, "0x1.8p+128"),
            (F32, "0x1.1p129", 0x7f80_0000, "0x1p+128"),
            (F32, "-0.0", 0x8000_0000, "-0"),
            (F32, "1e10", 0x5015_02f9, "1e+10"),
            (F32, "0.00001", 0x3727_c5ac, "9.99999975e-06"),
            (F32, "0x1.fffffffp0", 0x3fff_ffff, "1.99999988"),
            (F32, "0x1.8p-150", 0, "0"),
            (F32, "+100.", 0x42c8_0000, "100"),
            (F32, "1e8", 0x4cbe_bc20, "100000000"),
            (F64, "1e-300", 0x01a5_6e1f_c2f8_f359, "1e-300"),
            (F64, "0.1", 0x3fb9_9999_9999_999a, "0.10000000000000001"),
            (F16, "0.1", 0x2e66, "0x1.998p-4"),
            (F16, "1e-7", 1, "0x1p-24"),
            (F16, "65519", 0x7bff, "0x1.ffcp+15"),
            (BF16, "0.1", 0x3dcc, "0x1.98p-4"),
            (F8E4M3, "448", 0x7e, "0x1.cp+8"),
            (F8E5M2, "3", 0x42, "0x1.8p+1"),
            (F6E2M3, "7.5", 0x1f, "0x1.ep+2"),
            (F6E3M2, "0.0625", 1, "0x1p-4"),
            (F4E2M1, "-1.5", 0xb, "-0x1.8p+0"),
            (F8E8M0, "0x1p-127", 0, "0x1p-127"),
            (F8E8M0, "8", 0x82, "0x1p+3"),
            (MXInt8, "-1.5", 0xa0, "-0x1.8p+0"),
        ] {
            assert_eq!(format.parse(text), Some(bits), "{text}");
            assert_eq!(spelling(format, bits), written);
        }
    }

    #[test]
    fn what_is_no_float_or_too_large_is_refused() {
        for text in ["inf", "nan", "-infinity", "1e39", "0x10", "0x1.8", "1.0f", "", "-", "."] {
            assert_eq!(F32.parse(text), None, "{text}");
        }
        assert_eq!(F16.parse("65536"), None);
        for (format, text) in [(F8E4M3, "479"), (F4E2M1, "7"), (F8E8M0, "0"), (MXInt8, "0.3")] {
            assert_eq!(format.parse(text), None, "{text}");
        }
    }

    #[test]
    fn every_narrow_float_reads_back() {
        for format in [F16, BF16, F8E4M3, F8E5M2, F6E2M3, F6E3M2, F4E2M1, F8E8M0, MXInt8] {
            for bits in 0..1 << format.width() {
                assert_eq!(format.parse(&spelling(format, bits)), Some(bits));
            }
        }
    }

    #[test]
    fn widening_is_exact() {
        for single in [0.0, -1.5, f32::MAX, 1e-45, f32::NEG_INFINITY] {
            assert_eq!(F32.to_f64(single.to_bits().into()), f64::from(single));
        }
        assert_eq!(F8E4M3.to_f64(0x7e), 448.0);
        assert!(F8E4M3.to_f64(0x7f).is_nan());
    }
}
