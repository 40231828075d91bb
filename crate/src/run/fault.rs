//! What a run can find wrong.

use super::codes::{RUN_TOO_LARGE, UNDEFINED_BEHAVIOUR};
use super::lanes::{Active, Mask};
use crate::diagnostic::{Code, Finding};
use crate::ir::{self, InstructionId};
use crate::limits;
use crate::text::Span;

/// An error that ends a run or keeps it from starting, or a warning of undefined behaviour.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    pub code: Code,
    pub message: String,
    pub instruction: Option<InstructionId>,
}

impl Fault {
    pub(super) fn new(code: Code, message: String) -> Self {
        Self { code, message, instruction: None }
    }

    pub(super) fn past_limit(limit: &str) -> Self {
        Self::new(RUN_TOO_LARGE, format!("the run needs more than {limit}, which is the limit"))
    }

    pub(super) fn too_large() -> Self {
        Self::past_limit(&format!("{} MiB", limits::RUN_BYTES >> 20))
    }

    pub(super) fn too_many_values() -> Self {
        Self::past_limit(&format!("{} values", limits::RUN_VALUES))
    }

    pub fn is_error(&self) -> bool {
        self.code != UNDEFINED_BEHAVIOUR
    }

    /// Points at the instruction's place in the assembly.
    pub fn finding(&self, ir: &ir::Module) -> Finding {
        let index = self.instruction.and_then(|at| ir.origins.instructions[at].index.expand());
        let place = ir.origins.assembly.as_ref().zip(index);
        let span = place.map_or(Span::default(), |(assembly, index)| assembly.module[index].span);
        let make = if self.is_error() { Finding::error } else { Finding::warning };
        make(self.code, span, self.message.clone())
    }
}

/// The first few of some names, for a message. None if there is none.
pub(super) fn listed(mut names: impl Iterator<Item = String>) -> Option<String> {
    let first: Vec<_> = names.by_ref().take(12).collect();
    match (&first[..], names.count()) {
        ([], _) => None,
        ([only], _) => Some(only.clone()),
        ([others @ .., last], 0) => Some(format!("{} and {last}", others.join(", "))),
        (_, more) => Some(format!("{} and {more} more", first.join(", "))),
    }
}

/// A kind of undefined behaviour. It is put into words only the first time at each instruction.
#[derive(Clone, Copy, Debug)]
pub(super) enum Undefined {
    Read { address: u64 },
    Write { address: u64 },
    Race { address: u64 },
    Other(&'static str),
}

/// The lanes that an instruction runs on, and what it finds in them.
pub(super) struct Turn<'a> {
    pub active: &'a Active,
    /// They have no effect on memory that others see, and nothing that they do is a fault.
    pub helpers: &'a Mask,
    /// The first undefined behaviour, with its lane.
    pub found: Option<(usize, Undefined)>,
}

impl Turn<'_> {
    pub fn warn(&mut self, lane: usize, undefined: Undefined) {
        if self.found.is_none() && !self.helpers.contains(lane) {
            self.found = Some((lane, undefined));
        }
    }
}
