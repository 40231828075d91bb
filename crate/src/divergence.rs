//! What the option `uniformity` adds to a reading: plain data, the same in Rust and JavaScript.

crate::code::codes! {
    DIVERGENT_DERIVATIVE = "divergent-derivative",
    DIVERGENT_BARRIER = "divergent-barrier",
    UNIFORMITY_IS_COARSE = "uniformity-is-coarse",
}

/// A group of invocations. Each lies within the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub enum Lanes {
    /// The four that a derivative is taken over.
    Quad,
    /// Those that subgroup operations work on.
    Subgroup,
    /// A workgroup, a patch, or else all of a draw.
    Workgroup,
}
