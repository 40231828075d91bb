//! The lanes that go through the program together, and the order in which such sets take turns.
//!
//! A whole workgroup is one thread, unless the program has atomics. Those show the order in which
//! invocations run, so then each subgroup runs to the next barrier before the next one starts, as a
//! GPU's may. The tree and the slots are the same for all, since each has its own lanes.

use std::collections::VecDeque;
use std::mem::take;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::lanes::{Active, Mask};
use crate::ir::FunctionId;

#[derive(Clone, Default)]
pub(super) struct Thread {
    /// All its lanes, wherever they wait.
    pub lanes: Mask,
    /// The next step. Unless the run has ended, it is an instruction, and some lane is active.
    pub next: u32,
    pub active: Active,
    /// The step of each call that has not returned, and the functions of those calls.
    pub calls: Vec<u32>,
    pub running: EntitySet<FunctionId>,
    /// How often each loop that it is in has gone round.
    pub iterations: FxHashMap<u32, u64>,
}

/// The threads of a workgroup that are not running.
#[derive(Clone, Default)]
pub(super) struct Threads {
    ready: VecDeque<Thread>,
    at_barrier: Vec<Thread>,
}

impl Threads {
    /// Threads of `size` lanes that are about to take `step`.
    pub fn new(lanes: usize, size: usize, step: u32) -> Self {
        let thread = |first: usize| Thread {
            lanes: (first..lanes.min(first + size)).collect(),
            next: step,
            ..Thread::default()
        };
        Self { ready: (0..lanes).step_by(size).map(thread).collect(), at_barrier: Vec::new() }
    }

    pub fn wait(&mut self, thread: &mut Thread) {
        self.at_barrier.push(take(thread));
    }

    pub fn next_ready(&mut self) -> Option<Thread> {
        self.ready.pop_front()
    }

    /// Lets all that wait go on. Gives the step after the first one's barrier, and the lanes there.
    pub fn release(&mut self) -> Option<(u32, Mask)> {
        let next = self.at_barrier.first()?.next;
        let there = self.at_barrier.iter().filter(|thread| thread.next == next);
        let lanes = there.fold(Mask::NONE, |lanes, thread| lanes | *thread.active.mask());
        self.ready.extend(self.at_barrier.drain(..));
        Some((next, lanes))
    }
}
