//! Tint's notation for SPIR-V's meanings, in both directions.
//!
//! The public [`Operation`](super::Operation)s and [`Attribute`](super::Attribute)s are spellings.
//! They are worked out here when an instruction is stated, and only printers read them. The
//! public builder speaks in spellings, so [`meanings`] works the other way.

mod attributes;
mod meanings;
pub(crate) mod names;
mod operations;

use smallvec::SmallVec;

use super::ValueId;

/// An operand in one of an instruction's two lists, given the other list.
#[derive(Clone, Copy)]
enum Slot {
    /// The other list's operand at this position.
    Shared(usize),
    Own(ValueId),
}

type Slots = SmallVec<[Slot; 8]>;

fn shared(positions: std::ops::Range<usize>) -> Slots {
    positions.map(Slot::Shared).collect()
}
