//! Where a pointer may point, what reaches a load, and how a value moves through edges.
//!
//! Handles go in and handles come out. Nothing here changes the IR or makes a sentence. It works
//! before and after propagation, on valid and faulty modules, and never recurses. An edit to the
//! IR outdates all of it.
//!
//! | Question | Ask |
//! |---|---|
//! | Where does this pointer point? | [`Pointers::place`]: a [`Root`] and a path of indices |
//! | May these two be the same memory? | [`Pointers::may_overlap`] |
//! | Who reads or writes this memory, in any order? | [`Pointers::accesses`] |
//! | May this instruction, or anything that it calls, write this? | [`Memory::may_write`] |
//! | Which writes reach this read? Which reads does this write reach? | [`Memory::reaching`], [`Memory::reached`] |
//! | Which exits take this value on? Which bring it? | [`Way::onwards`], [`Way::back`] |
//! | What does this depend on? What does it affect? | [`Slice`] |
//! | Does this differ between lanes, and why? | [`Uniformity`] |
//! | Which function is this in, who calls it, and can it run? | [`Flow`] |
//!
//! [`Dataflow::new`] takes one pass over the module, and may be kept beside it.
//! [`Dataflow::memory`] costs nothing: it works out what it is asked, and remembers that.
//!
//! # Memory as values
//!
//! An analysis of many loads, such as a slice, should not call [`Memory::reaching`] for each. It
//! walks the graph of [`Version`]s, which is SSA form for memory, and visits each version once.
//! [`Memory::versions`] gives those that a place has just before an instruction: one for each
//! part of it that is written separately. Ask for `place.element(…)` to follow one component.
//! [`Memory::location`] says which part a version is of, and [`Memory::state`] how it came about:
//!
//! | [`State`] | Goes on to |
//! |---|---|
//! | `Written { instruction, before }` | What the instruction writes. For a call, that is [`Memory::returned`]. Also `before`, if the write may leave some of the part as it was |
//! | `Merged { target, inputs }` | Each input, by its edge. It is a phi at `target` |
//! | `Entry` | [`Memory::passed`], for each call of the function. If [`Memory::starts_here`], the variable's initializer or what the host supplies |
//! | `Unreached` | Nothing: it is in dead code |
//!
//! Make the version of a state of the same location with [`Version::with`]. After going down
//! into a call, ignore `Entry`: the call's own `before` stands for it, so calls are not mixed up.
//!
//! # What is assumed
//!
//! - Two variables are different memory, unless they are `Aliased` or share a binding.
//! - A pointer from a phi, a select, a call or memory has the root [`Root::Unknown`]. It may
//!   point anywhere in its [`Region`]: the memory whose addresses may have met it.
//! - Versions follow one invocation. For [shared](Place::is_shared) memory, another may have run
//!   any write among [`Pointers::accesses`].
//! - An image's texels are not memory here: instructions take an image as a value.

mod dependence;
mod edges;
mod effects;
mod flow;
mod history;
mod lanes;
mod memory;
mod place;
mod pointers;
mod reach;
mod slice;
#[cfg(test)]
mod tests;
mod uniformity;

pub(crate) use dependence::Site;
pub(crate) use edges::Way;
use effects::Effect;
pub(crate) use flow::Flow;
pub(crate) use history::{History, State, StateId, Write};
pub(crate) use memory::{Memory, Version};
pub(crate) use place::{Index, Place, Region, Root};
pub(crate) use pointers::{Access, Pointers};
pub(crate) use slice::{Criterion, Port, Slice};
pub(crate) use uniformity::{Cause, Hazard, Uniformity};

use crate::ir::Module;

/// What is worked out for a whole module at once, in linear time.
pub(crate) struct Dataflow {
    pub flow: Flow,
    pub pointers: Pointers,
}

impl Dataflow {
    pub fn new(ir: &Module) -> Self {
        Self { flow: Flow::new(ir), pointers: Pointers::new(ir) }
    }

    pub fn memory<'a>(&'a self, ir: &'a Module) -> Memory<'a> {
        Memory::new(ir, &self.flow, &self.pointers)
    }
}
