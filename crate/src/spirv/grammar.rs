//! The SPIR-V grammar.

/// A set of enumerants or mask bits, such as `StorageClass`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Enumeration(u8);
