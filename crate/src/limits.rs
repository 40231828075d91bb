//! The limits that keep time and memory in bounds, and the codes that name them.

/// Bytes of input.
pub(crate) const INPUT_BYTES: usize = 64 << 20;
/// A module's id bound: SPIR-V's own universal limit.
pub(crate) const ID_BOUND: u32 = 4_194_303;
/// Depth of declared constructs: SPIR-V's own universal limit.
pub(crate) const NESTING: u32 = 1023;
/// Terminator arguments in a module. Propagation costs values times exits.
pub(crate) const ARGUMENTS: usize = 2_000_000;
/// Instructions and operands that `inline` adds to a module.
pub(crate) const INLINED: usize = 1_000_000;
/// Bytes of printed text, the IR or a disassembly.
pub(crate) const PRINTED_BYTES: usize = 256 << 20;
/// Places in all of a reading's traces, and bytes of the ids in them.
pub(crate) const TRACE_PLACES: usize = 2_000_000;
pub(crate) const TRACE_BYTES: usize = 32 << 20;
/// Bytes of one route's steps.
pub(crate) const ROUTE_BYTES: usize = 32 << 20;
/// Writes and edges looked at for one question about memory, before its parts are taken as one.
pub(crate) const MEMORY_STEPS: usize = 8_000_000;
/// Nodes and edges of a dependence graph, past which its components, places and calls grow coarse.
pub(crate) const DEPENDENCES: usize = 8_000_000;
/// Steps of the cause of one warning about uniformity.
pub(crate) const CAUSE_STEPS: usize = 500;
/// Diagnostics of one severity.
pub(crate) const DIAGNOSTICS: usize = 200;
/// Invocations in a workgroup, and fragments that run together.
pub(crate) const LANES: usize = 1024;
/// Bytes that a run's registers and memory take.
pub(crate) const RUN_BYTES: u64 = 512 << 20;
/// Values in a run's inputs or in one variable, and scalars in all its registers.
pub(crate) const RUN_VALUES: u64 = 4_000_000;
/// The work of a run that has no limit on its steps. Copying one scalar for one lane counts 1.
pub(crate) const RUN_WORK: u64 = 1 << 30;
/// The moments that the page keeps of a run to step back from, and the bytes that they take.
pub(crate) const CHECKPOINTS: usize = 256;
pub(crate) const CHECKPOINT_BYTES: u64 = 128 << 20;
/// The passages along a route that the page lists.
pub(crate) const PASSAGES: usize = 5000;
/// Depth of the types that a run uses: SPIR-V's own universal limit for structs.
pub(crate) const TYPE_DEPTH: u32 = 255;

/// What is said past [`ARGUMENTS`], to a reader of diagnostics and to a caller of the IR alike.
pub(crate) fn too_many_arguments() -> String {
    format!("the IR would need more than {ARGUMENTS} terminator arguments, which is the limit")
}

crate::code::codes! {
    INPUT_TOO_LARGE = "input-too-large",
    BOUND_TOO_LARGE = "bound-too-large",
    NESTING_TOO_DEEP = "nesting-too-deep",
    TOO_MANY_ARGUMENTS = "too-many-arguments",
    VARIABLES_NOT_PROMOTED = "variables-not-promoted",
    TRACES_TOO_LARGE = "traces-too-large",
    OUTPUT_TOO_LARGE = "output-too-large",
    TOO_MANY_DIAGNOSTICS = "too-many-diagnostics",
}
