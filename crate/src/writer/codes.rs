//! The codes of the writer's diagnostics.

crate::code::codes! {
    CANNOT_WRITE = "cannot-write",
}
