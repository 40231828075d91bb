//! What the option `uniformity` adds to a reading: plain data, the same in Rust and JavaScript.

use crate::Place;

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

/// A value or a control that may differ between lanes that run it together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Divergence {
    /// As the IR prints it, such as `%sum` or `loop_1`.
    pub name: String,
    /// The smallest group in which it may differ. A flat input is the same across a quad.
    pub within: Lanes,
    /// Where it is defined.
    pub place: Place,
}
