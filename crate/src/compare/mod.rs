//! Matches two modules, finds the edits between them, and searches for inputs on which they differ.
//!
//! Handles go in and handles come out: [`ide::comparison`](crate::ide) has the sentences, and judges
//! the stages of a pipeline one at a time. Whatever comes in twos is indexed by [`BEFORE`] and [`AFTER`].
//!
//! - [`Matching::new`] takes two IRs that have been through `promote-vars`. Reading is deterministic,
//!   so its handles hold for any other reading of the same module with that pass.
//! - [`Matching::partner`] leads from a [`Part`] of one side to the other's: a function, a block, an
//!   operation, a control (by its instruction), a terminator, a parameter or a phi.
//!   [`Matching::part_of`] gives the part that makes a value, and [`Part::value`] the value again.
//! - The way to ids and lines is the IR's own: `source_id`, `source_line`, and `origins.value` for
//!   the value of an id. `Printed` has the span of each handle in the IR's text.
//! - [`Matching::edits`] gives the [`Edit`]s. If there is none, the two compute the same.
//! - [`judge`] runs both, and gives a [`Verdict`].
//!
//! Matching takes near-linear time, and does not need ids. They count only where following them gives
//! no more edits, and names only settle ties.

mod behaviour;
mod declarations;
mod edits;
mod facts;
mod graph;
mod likeness;
mod matcher;
mod matching;

pub(crate) use behaviour::{
    Counterexample, Culprit, Evidence, Moment, Obstacle, Symptom, Verdict, judge,
};
pub(crate) use edits::{Edit, Holder, Slot, Use};
pub(crate) use facts::{Fact, Topic};
pub(crate) use graph::Part;
pub(crate) use matching::{AFTER, BEFORE, Matching, Side};

pub(crate) mod codes {
    crate::code::codes! {
        NOTHING_TO_COMPARE = "nothing-to-compare",
    }
}
