//! What `compare` gives back: plain data, the same in Rust and JavaScript.

use crate::{Diagnostic, Range};

/// The verdicts on a series of modules.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Comparison {
    /// False if a stage is invalid or behaves differently, or if there are not two stages.
    pub ok: bool,
    /// One for each module of each input, in order.
    pub stages: Vec<Stage>,
}

/// One module of a comparison, and how it differs from the one before it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Stage {
    /// The name of its input, or what that calls it, such as the pass that made it.
    pub name: String,
    /// Which input holds it, counted from 1.
    pub input: u32,
    /// Which of that input's modules it is, as the option `module` of `read` counts them.
    pub module: u32,
    /// False if any diagnostic is an error.
    pub ok: bool,
    /// They point into the `assembly` that `read` gives for this module, as all its ranges do.
    pub diagnostics: Vec<Diagnostic>,
    /// The stage that it is compared with, counted from 1. That is the one before it, unless that
    /// one is invalid or cannot be run and an earlier one is neither.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub since: Option<u32>,
    /// In the order of its text.
    pub changes: Vec<Change>,
    /// Whether it computes what the earlier stage does. The first stage's is the same.
    pub behaviour: Behaviour,
    /// What `behaviour` rests on, such as "24 runs reached 11 of 12 branches", or why it is unknown.
    pub reason: String,
}

/// One edit. Ids, names, debug information and the order of declarations are none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Change {
    /// What sort of edit it is.
    pub kind: ChangeKind,
    /// One line, in the modules' own ids, with control characters escaped.
    pub message: String,
    /// Its place in the earlier stage's assembly, if it has one there.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub before: Option<Range>,
    /// Its place in this stage's assembly, if it has one here.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub after: Option<Range>,
}

/// The sorts of edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Code, a variable or a function is new.
    Added,
    /// Code, a variable or a function is gone.
    Removed,
    /// An instruction is in another block, or on the other side of an effect.
    Moved,
    /// An instruction does something else.
    Operation,
    /// An operand, or what an exit brings, is another value.
    Operand,
    /// A branch leads somewhere else.
    Branch,
    /// A type is another.
    Type,
    /// A decoration, a hint, an execution mode or a line of the header differs.
    Statement,
    /// The edits are not listed: the modules have little in common, or a function has errors.
    Unmatched,
}

/// Whether two stages compute the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "kebab-case")
)]
pub enum Behaviour {
    /// Nothing changed, or no run showed a difference. The latter is evidence, not proof.
    Same,
    /// A run showed a difference.
    Different,
    /// They could not be run side by side.
    Unknown,
}

impl Comparison {
    pub(crate) fn of(stages: Vec<Stage>) -> Self {
        let is_fine = |stage: &Stage| stage.ok && stage.behaviour != Behaviour::Different;
        Self { ok: stages.len() > 1 && stages.iter().all(is_fine), stages }
    }
}
