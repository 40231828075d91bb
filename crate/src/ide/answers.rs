//! What an analysis answers to the page and the command.

use crate::{Place, Range, Route, SourceLine, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify), serde(rename_all = "camelCase"))]
pub enum Pane {
    Assembly,
    Ir,
}

/// A cursor, just before the character at a line and a column. Both count from 1.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify), serde(rename_all = "camelCase"))]
pub struct Position {
    pub pane: Pane,
    pub line: u32,
    pub column: u32,
}

/// A place that a query of the go-to box may mean.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
pub struct Found {
    pub range: Range,
    /// How the query was taken, such as "id 12 after spirv-as". Empty for a name.
    pub label: String,
}

/// What the page draws beside the two texts. Lines count from 1; line 1 is at index 0 of a table.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Outline {
    /// Whether the assembly is a disassembly: of a binary, or of a hex or base64 dump.
    pub disassembled: bool,
    /// What the binary's header or the text's `; Version:` line states, such as "1.3".
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub version: Option<String>,
    pub functions: Vec<FunctionSummary>,
    /// Whether debug info ties any of the code to a line or a variable of its source.
    pub has_source: bool,
    /// For each line of the assembly, the line of the IR that shows it, or 0.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub twins: Vec<u32>,
    /// For each line of the assembly, how many constructs its block is in.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub nesting: Vec<u32>,
    /// The first and last assembly line of each construct whose blocks stand together, in order.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub constructs: Vec<u32>,
    /// The first and last assembly line of each run of debug instructions, in order.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub debug_runs: Vec<u32>,
    /// Four numbers for each IR block that starts at a SPIR-V label, in order: the block's line in
    /// the IR, then the line, column and end column of the label's id in the assembly.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub block_labels: Vec<u32>,
    /// With `uniformity`, for each line of the IR: the smallest group of which only some lanes may run
    /// it, from 1 for a quad, or else 0.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub divergent_lines: Vec<u32>,
    /// The operands in the IR that an error is about.
    pub faulty: Vec<Range>,
    /// How many variables `promote-vars` takes, or would take.
    pub promotable: u32,
    /// How many more stay because of a call that `inline` would take out.
    pub behind_calls: u32,
    /// Each id that debug info ties to a variable of the source, with that variable's name.
    pub source_variables: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct FunctionSummary {
    /// Its id, such as `%main`.
    pub id: String,
    /// Its OpName or entry point name.
    pub name: Option<String>,
    pub assembly: Range,
    /// Absent for a function that has a faulty branch, or that a pass has removed.
    pub ir: Option<Range>,
    pub blocks: u32,
}

/// All that the inspector says about a position.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Inspection {
    /// The route of the value there, or else of the value that the line makes or stores.
    pub route: Option<Route>,
    /// Why the IR has this line, if no SPIR-V instruction stands for it.
    pub added: Option<String>,
    /// On a terminator: the control that it leaves or the block that it goes to.
    pub target: Option<Step>,
    /// The line of the assembly that has the instruction there. A compact line shows several.
    pub line: Option<u32>,
    pub source: Option<SourceLine>,
}

/// What the page shows of a slice.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct SliceOutline {
    pub title: String,
    pub type_name: Option<String>,
    pub summary: String,
    /// The one that it is of, such as `.x`, and others to offer. The whole is the empty string.
    pub component: String,
    pub components: Vec<String>,
    /// Its inputs or its outputs.
    pub ports: Vec<Step>,
    /// The lines that hold it, in order.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub assembly: Vec<u32>,
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::words"),
        tsify(type = "Uint32Array")
    )]
    pub ir: Vec<u32>,
}

/// A value that was found by its printed name.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
pub struct Named {
    /// The id of its route.
    pub id: String,
    pub place: Place,
}

/// A function's control-flow graph. Blocks and constructs are named by their index here.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Graph {
    /// In the order of the text, then one for each target that is no block of this function.
    pub blocks: Vec<GraphBlock>,
    pub edges: Vec<GraphEdge>,
    /// A construct comes after the one that holds it.
    pub constructs: Vec<GraphConstruct>,
}

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct GraphBlock {
    /// Its label's id, such as `%body`.
    pub id: String,
    /// From the label to the terminator; for a missing block, the operand that names it.
    pub assembly: Range,
    /// The opcode that ends it, such as `OpReturn`, or nothing.
    pub terminator: String,
    pub instructions: u32,
    /// The innermost construct that holds it.
    pub construct: Option<u32>,
    pub reachable: bool,
    /// A branch names it, but the function has no such block.
    pub missing: bool,
    /// The message of an error in it that is about none of its edges.
    pub fault: Option<String>,
}

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct GraphEdge {
    pub from: u32,
    pub to: u32,
    pub kind: EdgeKind,
    /// `true`, `false`, a switch's selectors, or nothing.
    pub label: String,
    /// The operand that names its target.
    pub assembly: Range,
    /// The message of the error that is about this edge.
    pub fault: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub enum EdgeKind {
    Branch,
    /// A branch back to a block that it came through.
    Back,
    /// From a header to the merge block that it declares.
    Merge,
    /// From a loop header to the continue target that it declares.
    Continue,
}

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct GraphConstruct {
    pub kind: ConstructKind,
    /// The block that it starts at.
    pub header: u32,
    pub parent: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub enum ConstructKind {
    Selection,
    Switch,
    Loop,
    Continue,
}

/// What a word of the assembly is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Hover {
    pub range: Range,
    /// An opcode with its operands, an id's defining instruction, or a value with its type.
    pub code: String,
    /// Further facts, such as an id's type, one to a line.
    pub facts: Vec<String>,
}

/// What may be typed at a position, not yet filtered by what has been typed of it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Completions {
    /// The column at which the word that they replace starts.
    pub column: u32,
    /// The best come first.
    pub items: Vec<Completion>,
    /// Whether an id that is nowhere yet, such as a new label, may be meant.
    pub may_be_new: bool,
}

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// An opcode's operands, or an id's type.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub enum CompletionKind {
    Opcode,
    Enumerant,
    Value,
    Type,
    Label,
    Function,
}

/// Every mention of an id in the assembly.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
pub struct References {
    pub id: String,
    pub definition: Option<Range>,
    pub uses: Vec<Range>,
}
