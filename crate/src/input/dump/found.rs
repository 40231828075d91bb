//! What each spelling of a dump gives.

use crate::text::Span;

pub(in crate::input) struct Dump {
    pub bytes: Vec<u8>,
    /// From the magic number to the last of the bytes.
    pub span: Span,
    /// What stands in the middle of the dump and is no part of one.
    pub fault: Option<Span>,
}
