//! A sampler's settings, which are the upper half of a handle.

use std::fmt;

use crate::run::value::Value;

/// Each setting is its place in its list of names, and the first is the default.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sampler(pub [u8; 4]);

impl Sampler {
    pub const SETTINGS: [(&str, &[&str]); 4] = [
        ("filter", &["linear", "nearest"]),
        ("address", &["repeat", "clamp", "mirror", "border"]),
        (
            "compare",
            &[
                "less-equal",
                "less",
                "greater-equal",
                "greater",
                "equal",
                "not-equal",
                "always",
                "never",
            ],
        ),
        ("coordinates", &["normalized", "texels"]),
    ];

    /// Each setting has the first of its words that is chosen, or else its default.
    pub fn with(is_chosen: impl Fn(&str) -> bool) -> Self {
        Self(
            Self::SETTINGS
                .map(|(_, words)| words.iter().position(|word| is_chosen(word)).unwrap_or(0) as u8),
        )
    }

    pub fn of(handle: u64) -> Self {
        Self(((handle >> 32) as u32).to_le_bytes())
    }

    pub fn handle(self) -> u64 {
        u64::from(u32::from_le_bytes(self.0)) << 32
    }

    pub(super) fn is_linear(self) -> bool {
        self.0[0] == 0
    }

    pub(super) fn is_normalized(self) -> bool {
        self.0[3] == 0
    }

    /// The texel that stands for one at any position. None in the border.
    pub(super) fn wrap(self, position: i64, size: i64) -> Option<i64> {
        match self.0[1] {
            _ if (0..size).contains(&position) => Some(position),
            0 => Some(position.rem_euclid(size)),
            1 => Some(position.clamp(0, size - 1)),
            2 => Some(position.rem_euclid(2 * size).min((-1 - position).rem_euclid(2 * size))),
            _ => None,
        }
    }

    pub(super) fn passes(self, reference: f64, depth: f64) -> bool {
        let (x, y) = (reference, depth);
        [x <= y, x < y, x >= y, x > y, x == y, x != y, true, false][usize::from(self.0[2] % 8)]
    }
}

impl From<&Value> for Sampler {
    fn from(value: &Value) -> Self {
        let Value::Object(fields) = value else { return Self::default() };
        Self::with(|word| {
            fields.iter().any(|(_, field)| matches!(field, Value::Text(text) if text == word))
        })
    }
}

impl fmt::Display for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |at: usize| Self::SETTINGS[at].1.get(usize::from(self.0[at])).unwrap_or(&"?");
        write!(f, "{}, {}", word(0), word(1))
    }
}
