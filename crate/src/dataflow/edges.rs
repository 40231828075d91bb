//! How a value moves through edges: the arguments that pass it and the receivers that it becomes.
//!
//! A way runs through any number of phis, so all ways together would be quadratic. Each is worked
//! out when it is asked for, in time that follows its own size.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::ir::{Module, OperandId, ValueId};

/// The arguments that pass a value to one receiver.
#[derive(Clone, Default)]
pub(crate) struct Hop {
    pub arguments: Vec<OperandId>,
    /// How many phis lie between it and where the way was asked from. Copies do not count.
    pub distance: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Way {
    /// By their receivers.
    pub hops: IndexMap<ValueId, Hop, FxBuildHasher>,
    /// Onwards, the operands that use the value and do not pass it on. Back, the arguments at
    /// which a value that is no phi enters a phi.
    pub ends: Vec<OperandId>,
}

impl Way {
    /// Some arguments, and the copies that bring their values to them.
    pub fn of_arguments(ir: &Module, arguments: &[OperandId]) -> Self {
        let mut way = Self::default();
        for &argument in arguments {
            if let Some(receiver) = ir.receiver_of(argument) {
                way.hops.entry(receiver).or_default().arguments.push(argument);
            }
        }
        way.add_copies(ir, arguments.iter().map(|&argument| ir.value(argument)));
        way
    }

    /// Adds those of `values` that are copies, with every exit from the original to them.
    pub fn add_copies(&mut self, ir: &Module, values: impl IntoIterator<Item = ValueId>) {
        for (copy, hop) in Self::back(ir, values, |value| ir.original(value) != value).hops {
            self.hops.entry(copy).or_default().arguments = hop.arguments;
        }
    }

    /// How many arguments it has.
    pub fn arguments(&self) -> usize {
        self.hops.values().map(|hop| hop.arguments.len()).sum()
    }

    /// Where the values of some operands go. Give it a value's uses for all that becomes of that.
    pub fn onwards(ir: &Module, starts: impl IntoIterator<Item = OperandId>) -> Self {
        let (mut way, mut seen, mut next) = (Self::default(), FxHashSet::default(), 0);
        let starts = starts.into_iter().filter(|&start| seen.insert(start));
        let mut work: Vec<_> = starts.map(|start| (0, start)).collect();
        while let Some(&(distance, operand)) = work.get(next) {
            next += 1;
            let Some(receiver) = ir.receiver_of(operand) else {
                way.ends.push(operand);
                continue;
            };
            let hop = way.hops.entry(receiver).or_insert_with(|| {
                let after = distance + u32::from(ir.original(receiver) == receiver);
                let later = ir.uses(receiver).filter(|&later| seen.insert(later));
                work.extend(later.map(|later| (after, later)));
                Hop { arguments: Vec::new(), distance }
            });
            hop.arguments.push(operand);
        }
        way
    }

    /// Every argument that brings any of some values, from where it is made. Only the receivers
    /// that `passes` are gone through.
    pub fn back(
        ir: &Module,
        values: impl IntoIterator<Item = ValueId>,
        passes: impl Fn(ValueId) -> bool,
    ) -> Self {
        let (mut way, mut next) = (Self::default(), 0);
        let is_passed = |value| ir.as_receiver(value).is_some() && passes(value);
        let values = values.into_iter().filter(|&value| is_passed(value));
        way.hops.extend(values.map(|value| (value, Hop::default())));
        while let Some((&receiver, &Hop { distance, .. })) = way.hops.get_index(next) {
            let is_phi = ir.original(receiver) == receiver;
            for argument in ir.inputs(receiver) {
                let passed = ir.value(argument);
                if is_passed(passed) {
                    let distance = distance + u32::from(is_phi);
                    way.hops.entry(passed).or_insert(Hop { arguments: Vec::new(), distance });
                }
                if is_phi && !is_passed(ir.original(passed)) {
                    way.ends.push(argument);
                }
                way.hops[next].arguments.push(argument);
            }
            next += 1;
        }
        way
    }
}
