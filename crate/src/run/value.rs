//! The plain data that goes into a run and comes out of it.

use std::fmt;

/// An input or an output of a run. It has the forms of JSON, and `Display` writes it so.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An undefined scalar, which JSON spells `null`.
    #[default]
    Undefined,
    /// `true` or `false`.
    Bool(bool),
    /// A finite number.
    Number(f64),
    /// What a number cannot hold: `NaN`, `Infinity`, `-Infinity` or an integer past 2⁵³. Also a
    /// sampler's settings, and a buffer's base64.
    Text(String),
    /// A vector, a matrix by its columns, an array or a struct.
    List(Vec<Value>),
    /// A struct by its members' names, an image or a sampler.
    Object(Vec<(String, Value)>),
}

impl Value {
    /// An object's field.
    pub fn get(&self, name: &str) -> Option<&Value> {
        let Self::Object(fields) = self else { return None };
        fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// A list's items, or else nothing.
    pub(crate) fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// A whole number, if it is one that fits.
    pub(crate) fn whole<T: TryFrom<u64>>(&self) -> Option<T> {
        let &Self::Number(number) = self else { return None };
        T::try_from(number as u64).ok().filter(|_| number >= 0.0 && number.fract() == 0.0)
    }

    /// A list of one to three whole numbers from 1. Those that are left out are 1.
    pub(crate) fn extents(&self) -> Option<[u32; 3]> {
        let items = Some(self.items()).filter(|items| (1..=3).contains(&items.len()))?;
        let mut extents = [1; 3];
        for (extent, item) in extents.iter_mut().zip(items) {
            *extent = item.whole().filter(|&extent| extent > 0)?;
        }
        Some(extents)
    }

    /// How a message calls it, after "not".
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Text(text) => format!("\"{}\"", crate::spirv::shorten(text)),
            Self::List(items)
                if items.len() <= 4 && items.iter().all(|it| matches!(it, Self::Number(_))) =>
            {
                self.to_string()
            }
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Object(_) => "an object".into(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index: usize| if index == 0 { "" } else { ", " };
        match self {
            Self::Undefined => f.write_str("null"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Number(number) if *number == 0.0 || (1e-5..1e16).contains(&number.abs()) => {
                write!(f, "{number}")
            }
            Self::Number(number) => write!(f, "{number:e}"),
            Self::Text(text) => write_string(text, f),
            Self::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_str("]")
            }
            Self::Object(fields) => {
                f.write_str("{")?;
                for (index, (name, value)) in fields.iter().enumerate() {
                    f.write_str(comma(index))?;
                    write_string(name, f)?;
                    write!(f, ": {value}")?;
                }
                f.write_str("}")
            }
        }
    }
}

fn write_string(text: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_str("\"")?;
    for character in text.chars() {
        match character {
            '"' | '\\' => write!(f, "\\{character}")?,
            _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character))?,
            _ => write!(f, "{character}")?,
        }
    }
    f.write_str("\"")
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        match number {
            f64::INFINITY => Self::Text("Infinity".into()),
            f64::NEG_INFINITY => Self::Text("-Infinity".into()),
            _ if number.is_nan() => Self::Text("NaN".into()),
            _ => Self::Number(number),
        }
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
