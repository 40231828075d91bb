//! What `compare` gives back: plain data, the same in Rust and JavaScript.

use crate::{Diagnostic, Range, RunOptions, SourceLine, Value};

/// The options of [`compare`](crate::compare()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The inputs that it gives are used in every run, and the rest are searched for. Its `read` has no effect.
    pub run: RunOptions,
    /// How many sets of inputs to try on each entry point. With 0 only the changes are listed.
    /// Without it, the search goes on while it reaches new branches, within a budget.
    pub runs: Option<u32>,
}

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
    /// What `behaviour` rests on, such as "24 runs took 11 of 12 branches", or why it is unknown.
    pub reason: String,
    /// What shows that its behaviour is different.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub difference: Option<Difference>,
}

/// Inputs on which two stages differ. Whatever comes in twos has the earlier stage's first.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Difference {
    /// How it shows.
    pub kind: DifferenceKind,
    /// Such as "work.mask was 20, and is now 16".
    pub message: String,
    /// The scalars and vectors that are not zero, which are as few as could be found, and the
    /// specialization constants that were set.
    pub inputs: Vec<NamedValue>,
    /// One scalar that differs, as it was and as it is. Only for the kind `Output`.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub output: Option<[NamedValue; 2]>,
    /// The options of `run` that repeat each stage's run, with all of its inputs.
    #[cfg_attr(
        feature = "wasm",
        tsify(
            type = "{ entry: string; workgroups: number[]; workgroupSize: number[]; subgroupSize: number; slope: number; inputs: Record<string, Value> }[]"
        )
    )]
    pub options: [Value; 2],
    /// There is none if the runs are too long to follow, or if nothing in them can be paired.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub cause: Option<Cause>,
}

/// How a difference shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// An output, a buffer or an image ends with another value.
    Output,
    /// Only one stage discards the fragment.
    Discard,
    /// One stage ends, and the other runs on.
    Ending,
    /// Only the later stage has undefined behaviour.
    UndefinedBehaviour,
}

/// A part of an input or of an output.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct NamedValue {
    /// That of the whole, such as `binding 0.1`.
    pub key: String,
    /// Such as `u.lights[2].colour`. Where the module has no name, it starts with the key.
    pub name: String,
    /// A scalar or a vector.
    pub value: Value,
}

/// The first value that differs on the way to a difference, or the first branch that goes another way.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Cause {
    /// Such as "the first wrong value is loop_1's %sum, the 2nd time that it is reached".
    pub message: String,
    /// What the earlier stage does there.
    pub before: Witness,
    /// What this stage does there.
    pub after: Witness,
}

/// What one stage does at a cause.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Witness {
    /// Such as "the break %4 → %9 brings %next, which is 20".
    pub message: String,
    /// The value's id, or that of the variable which it is a state of. A store and a branch have none.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub id: Option<String>,
    /// What it makes or stores. A branch has none.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub value: Option<Value>,
    /// The instruction. For a state of a variable, that is the branch which brings it.
    pub range: Range,
    /// That instruction's text, cut short if it is long.
    pub text: String,
    /// The branch of the exit that brings the value, if one does.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub exit: Option<Range>,
    /// The line that it was compiled from, if the module says.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub source: Option<SourceLine>,
    /// After how many steps the value is there, in a run with the pass `promote-vars`.
    pub step: u64,
    /// Which invocation of the workgroup or the quad has it, counted from 0.
    pub lane: u32,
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
