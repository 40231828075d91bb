//! What a caller can choose.

use std::fmt;
use std::str::FromStr;

use crate::Version;
use crate::text::Escaped;

/// A module in any form that can be read.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// Assembly, perhaps with other text around it, or a hex or base64 dump of a binary.
    Text(&'a str),
    /// A binary in either byte order.
    Binary(&'a [u8]),
}

/// How values are named in the printed IR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify), serde(rename_all = "kebab-case"))]
pub enum Names {
    /// As Tint names them: by OpName, or else numbered in order of appearance.
    #[default]
    Tint,
    /// As the assembly spells their ids.
    Source,
}

/// The notation that the IR is printed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum View {
    /// Tint's: one instruction to a line, with its type.
    #[default]
    Tint,
    /// Expressions with operators, and members by name. It is for people, and may change.
    Compact,
}

/// A step from IR to IR that runs before propagation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Pass {
    /// Turns each variable whose address does not escape into values.
    PromoteVars,
    /// Puts each callee's body in the place of its calls. Recursion stays, and growth has a limit.
    Inline,
    /// Folds the branches that constants decide, and removes what affects no output.
    RemoveDead,
    /// Clamps each index into an array, a vector or a matrix.
    Robustness,
}

/// The options of [`read`](crate::read).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// How values are named.
    pub names: Names,
    /// The passes to run, in order.
    pub passes: Vec<Pass>,
    /// Which of the input's [modules](crate::Reading::modules) to read, counted from 1.
    pub module: Option<u32>,
    /// The notation of the printed IR.
    pub view: View,
    /// Whether each line of the source stands above its code, and values take the names of the
    /// source's variables, as far as the module's debug information tells them.
    pub source_lines: bool,
    /// Whether to work out what is [divergent](crate::Reading::divergent), and warn of each
    /// derivative and barrier that only some of its lanes may reach.
    pub uniformity: bool,
}

/// The options of [`route`](crate::route).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RouteOptions {
    /// How the module is read.
    pub read: ReadOptions,
    /// Gives the value's slice in place of its route. The id may then end in a component: `%color.x`.
    pub slice: Option<Direction>,
}

/// Which way a slice goes from a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify), serde(rename_all = "kebab-case"))]
pub enum Direction {
    /// To all that it depends on.
    Backward,
    /// To all that it affects.
    Forward,
}

/// The options of [`write`](crate::write()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The passes to run, in order.
    pub passes: Vec<Pass>,
    /// Which of the input's [modules](crate::Reading::modules) to write, counted from 1.
    pub module: Option<u32>,
    /// The version for a text that has no `; Version:` line. Without one it is 1.6.
    pub version: Option<Version>,
    /// A function such as `%blur`, or an output such as `%color.x`. Only that is kept, with what it
    /// needs, after the passes.
    pub extract: Option<String>,
}

/// The options of [`assemble`](crate::assemble).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AssembleOptions {
    /// The version to write. Without one it is the text's `; Version:` line, or else 1.6.
    pub version: Option<Version>,
    /// Whether an id that is spelt as a number keeps that number.
    pub preserve_numeric_ids: bool,
}

/// The options of [`disassemble`](crate::disassemble).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DisassembleOptions {
    /// Whether every id is printed as its number, with no friendly names.
    pub raw_ids: bool,
}

/// A string is not the name of any pass, or of any way of naming. `Display` lists the known ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownOption(String);

impl fmt::Display for UnknownOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UnknownOption {}

impl FromStr for Names {
    type Err = UnknownOption;

    fn from_str(name: &str) -> Result<Self, UnknownOption> {
        choose("names", name, &[("tint", Self::Tint), ("source", Self::Source)])
    }
}

impl FromStr for Direction {
    type Err = UnknownOption;

    fn from_str(name: &str) -> Result<Self, UnknownOption> {
        choose("slice", name, &[("backward", Self::Backward), ("forward", Self::Forward)])
    }
}

impl FromStr for View {
    type Err = UnknownOption;

    fn from_str(name: &str) -> Result<Self, UnknownOption> {
        choose("view", name, &[("tint", Self::Tint), ("compact", Self::Compact)])
    }
}

impl FromStr for Pass {
    type Err = UnknownOption;

    fn from_str(name: &str) -> Result<Self, UnknownOption> {
        choose(
            "pass",
            name,
            &[
                ("promote-vars", Self::PromoteVars),
                ("inline", Self::Inline),
                ("remove-dead", Self::RemoveDead),
                ("robustness", Self::Robustness),
            ],
        )
    }
}

fn choose<T: Copy>(what: &str, name: &str, known: &[(&str, T)]) -> Result<T, UnknownOption> {
    known.iter().find(|(spelling, _)| *spelling == name).map(|&(_, choice)| choice).ok_or_else(
        || {
            let known: Vec<_> = known.iter().map(|&(spelling, _)| spelling).collect();
            UnknownOption(format!(
                "unknown {what} \"{}\"; the known ones are: {}",
                Escaped(name),
                known.join(", ")
            ))
        },
    )
}
