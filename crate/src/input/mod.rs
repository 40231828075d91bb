//! Finds the modules in a text that is not just assembly. There are two kinds:
//!
//! - A *listing* is instruction lines with something around and before them. It is unwrapped
//!   into plain assembly, which is read, and every span is then carried back to the text as given.
//! - A *dump* is a run of numbers, or base64, that starts with the magic number. It is read as the
//!   binary that it spells.
//!
//! What is passed over is named in a note. A line between a module's first and last is either
//! read, reported, or named in a note of its own.

mod choice;
mod classify;
mod dump;
mod explain;
mod extent;
mod line;
mod listing;
mod modules;
mod names;
mod steps;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use choice::{choose, load};
pub(crate) use modules::{Loaded, Modules};
