//! The codes of the reader's diagnostics.

crate::diagnostic::codes! {
    DEAD_BLOCKS = "dead-blocks",
}
