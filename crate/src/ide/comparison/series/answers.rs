//! What a series answers to the page. Lines and rows count from 1, and 0 stands for none.

use crate::Change;

/// A stage, as its verdict will name it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
pub struct Listed {
    pub name: String,
    pub input: u32,
    pub module: u32,
}

/// Two stages on the same rows, so that matched lines are level.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Spread {
    pub is_ir: bool,
    /// The earlier stage's comes first.
    pub pages: [Page; 2],
    /// The rows on which the two differ in more than names, ascending.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub differing: Vec<u32>,
    /// Those of the later stage's verdict, which may take much longer to come.
    pub changes: Vec<Change>,
}

/// One side of a spread.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Page {
    /// A line for each row, which is empty where only the other side has one.
    pub text: String,
    /// For each row, its line in the stage's own IR or assembly.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub lines: Vec<u32>,
    /// The words that differ from those of the level line: a row, a column and an end column for each.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub words: Vec<u32>,
    /// The line of the assembly that the module starts on.
    pub first_line: u32,
    /// For each line of the assembly from that one on, the row that shows it.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub rows: Vec<u32>,
}

/// What a value of one stage is in another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
pub struct Counterpart {
    /// None if that stage has nothing that matches it.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub id: Option<String>,
    /// The first change between the two that is about it.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub change: Option<String>,
}
