//! Reads SPIR-V into a structured IR, and traces each value through every exit.
//!
//! [`read`] takes assembly or a binary and gives both texts, with the ties between them.
//!
//! ```
//! use spirv_throughline::{Input, ReadOptions, read};
//!
//! let text = "
//!     OpCapability Shader
//!     OpMemoryModel Logical GLSL450
//!     OpEntryPoint GLCompute %main \"main\"
//!     %void = OpTypeVoid
//!     %signature = OpTypeFunction %void
//!     %main = OpFunction %void None %signature
//!     %entry = OpLabel
//!     OpReturn
//!     OpFunctionEnd";
//! let reading = read(Input::Text(text), &ReadOptions::default());
//! assert!(reading.ok);
//! assert_eq!(reading.ir, "%main = @compute func():void {\n  $B1: {\n    ret\n  }\n}\n");
//! ```
//!
//! [`read_ir`] gives the IR itself, which the [`ir`] module lets you inspect, change and build.
//! [`assemble`] and [`disassemble`] stand in for `spirv-as` and `spirv-dis`. No input makes any of
//! them fail or panic: what is wrong with it comes back as [`Diagnostic`]s.

mod cfg;
mod code;
mod compare;
mod comparison;
mod dataflow;
mod diagnostic;
mod divergence;
#[doc(hidden)]
pub mod ide;
mod input;
pub mod ir;
mod limits;
mod options;
mod passes;
mod pipeline;
mod print;
#[cfg(any(feature = "wasm", test))]
mod printout;
mod reader;
mod reading;
mod routes;
mod run;
mod sort;
mod source;
mod spirv;
mod stages;
mod table;
mod text;
mod trace;
mod validate;
#[cfg(feature = "wasm")]
mod wasm;
mod writer;
mod writing;

#[cfg(doctest)]
#[doc = include_str!("../../docs/api.md")]
mod api_page {}

pub use comparison::{
    Behaviour, Cause, Change, ChangeKind, CompareOptions, Comparison, Difference, DifferenceKind,
    NamedValue, Stage, Witness,
};
pub use diagnostic::{Diagnostic, Edge, Related, Severity};
pub use divergence::{Divergence, Lanes};
pub use options::{
    AssembleOptions, Direction, DisassembleOptions, Input, Names, Pass, ReadOptions, RouteOptions,
    UnknownOption, View, WriteOptions,
};
pub use reading::{Assembled, Disassembled, Hop, ModuleSummary, Place, Reading, Trace};
pub use routes::{Arrow, Role, Route, SourceLine, Step};
pub use run::{BadRunOption, Run, RunOptions, Value};
pub use spirv::{Version, assemble, disassemble};
pub use text::Range;
pub use writer::WriteError;

/// Reads a module, and gives its assembly, its IR as text, and the links and traces between them.
pub fn read(input: Input, options: &ReadOptions) -> Reading {
    ide::Analysis::new(input, options).reading()
}

/// Reads a module, and gives the way of one value through it: from its origins to its uses.
///
/// `id` is an id of the assembly, a name that the IR prints, or a [`Route::id`].
pub fn route(input: Input, id: &str, options: &RouteOptions) -> Route {
    let (analysis, seen) = (ide::Analysis::new(input, &options.read), Some(options.read.names));
    match options.slice {
        Some(direction) => analysis.slice_by_name(id, seen, direction),
        None => analysis.route_by_name(id, seen),
    }
}

/// Runs an entry point or a function, on the inputs that are given and on made-up ones for the rest.
///
/// A module with an error is not run.
pub fn run(input: Input, options: &RunOptions) -> Run {
    ide::Analysis::new(input, &options.read).run(options)
}

/// Reads a module into the IR, with its passes run and its values propagated.
///
/// A function with a faulty branch has no body. The IR of a module with errors need not verify, and
/// there is none if no function can be read or a limit is passed. It prints with Tint's names.
pub fn read_ir(input: Input, passes: &[Pass]) -> (Option<ir::Module>, Vec<Diagnostic>) {
    let (mut findings, options) = (
        diagnostic::Findings::default(),
        ReadOptions { names: Names::Tint, passes: passes.into(), ..ReadOptions::default() },
    );
    let checked = pipeline::check(input, &mut findings, &mut |_| {});
    let built = pipeline::build(&checked, &options, &mut findings, &mut |_| {});
    (built.map(|built| built.ir), findings.locate(&checked.lines))
}

/// Compares each module of each named input with the one before it: what changed, and whether it
/// still computes the same. An input may hold many modules, as the log of `spirv-opt --print-all` does.
pub fn compare(inputs: &[(&str, Input)], options: &CompareOptions) -> Comparison {
    let mut stages = Vec::new();
    ide::comparison::judge_all(inputs, options, &mut |stage| stages.push(stage));
    Comparison::of(stages)
}

/// Reads a module, runs its passes, and writes it as a binary that keeps its ids.
///
/// A module with errors is not written. The diagnostics point into the assembly that [`read`] gives.
pub fn write(input: Input, options: &WriteOptions) -> Assembled {
    writing::Written::new(input, options, None).result
}
