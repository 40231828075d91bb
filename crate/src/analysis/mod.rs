//! A module after every stage, kept so that the page and the command can ask about it.
#![allow(missing_docs)]

mod answers;
mod editor;
mod graph;
mod source;

pub use answers::*;
