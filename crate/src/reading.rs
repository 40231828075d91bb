//! What `read`, `assemble` and `disassemble` give back: plain data, the same in Rust and JavaScript.

use crate::{Diagnostic, Divergence, Range};

/// A module's assembly and IR, and the ties between the two.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Reading {
    /// False if any diagnostic is an error.
    pub ok: bool,
    /// The text as given, or the disassembly of a binary or of a hex or base64 dump.
    pub assembly: String,
    /// The structured IR, of as much of the module as could be read.
    pub ir: String,
    /// Errors, then warnings, then notes, each in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// One for each id that crosses an exit, each phi and each promoted variable.
    pub traces: Vec<Trace>,
    /// For each line of `ir`, the line of `assembly` that it came from, or 0. Line 1 is at index 0.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub links: Vec<u32>,
    /// The modules that the input holds, if it holds several. The option `module` chooses one.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub modules: Option<Vec<ModuleSummary>>,
    /// With the option `uniformity`: each value and control that is divergent. The rest are uniform.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub divergent: Option<Vec<Divergence>>,
}

/// One of several modules in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct ModuleSummary {
    /// The pass that made it, its side of a diff, its heading or its entry point. Else `module 2`.
    pub name: String,
    /// Its first line in the input, from 1.
    pub line: u32,
    /// Its last line in the input.
    pub end_line: u32,
    /// Whether it is the one that was read.
    pub chosen: bool,
}

/// The way of one id from its definition to its uses. It stops at a phi, which has its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Trace {
    /// The id as the assembly spells it, such as `%sum`.
    pub id: String,
    /// Where the value is made.
    pub definition: Place,
    /// Each result or block parameter that it is passed to.
    pub hops: Vec<Hop>,
    /// The operands that use it, other than those that pass it on.
    pub uses: Vec<Place>,
    /// The stores to a promoted variable.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub stores: Option<Vec<Place>>,
    /// The loads from a promoted variable.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub loads: Option<Vec<Place>>,
}

/// One step of a trace: the arguments that pass a value to one result or block parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Hop {
    /// The control that receives the value, such as `loop_1`.
    pub control: String,
    /// Each argument in the IR, with the branch that its terminator came from.
    pub exits: Vec<Place>,
    /// The result or parameter, with its phi or the definition of the value that it carries.
    pub arrives: Place,
    /// The id of the phi or promoted variable that receives the value, if one does.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub into: Option<String>,
}

/// A range in the IR, and the range in the assembly that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Place {
    /// Absent for an instruction that the IR does not show, such as one that a pass removed.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub ir: Option<Range>,
    /// The range in the assembly.
    pub assembly: Range,
}

/// A binary that was assembled or written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Assembled {
    /// False if any diagnostic is an error.
    pub ok: bool,
    /// The module's words, little-endian. Empty unless `ok`.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::bytes"),
        tsify(type = "Uint8Array<ArrayBuffer>")
    )]
    pub binary: Vec<u8>,
    /// Their positions point into the text, or into a binary's disassembly.
    pub diagnostics: Vec<Diagnostic>,
}

/// The text form of a binary.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Disassembled {
    /// False if any diagnostic is an error.
    pub ok: bool,
    /// As much of the module as could be decoded.
    pub assembly: String,
    /// Their positions point into `assembly`.
    pub diagnostics: Vec<Diagnostic>,
}
