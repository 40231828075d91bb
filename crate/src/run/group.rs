//! What lanes do together: derivatives, and the operations of quads, subgroups and workgroups.

use std::ops::Range;

use super::fault::Turn;
use super::maths::Meaning;
use super::registers::{Register, Registers};
use super::scalar::Cell;
use crate::spirv::GroupOperation;

/// The lanes that an operation spans. They are neighbours, from a multiple of their number on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// Helper lanes take part in these alone.
    Quad,
    Subgroup,
    Workgroup,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Exchange {
    /// The value of the lane that this gives, from a lane's own place and its operand. All places
    /// count from the start of the scope.
    From(fn(u64, u64) -> u64),
    /// The value of the lane that is the operand further on, round the cluster.
    Rotate,
    /// The value of the first lane that takes part.
    First,
    /// The lanes in which the value is true, as words of 32 bits.
    Ballot,
    /// A lane's place in the scope.
    Place,
    /// How many lanes the scope has room for.
    Size,
    /// Combines the lanes' values in order. An exclusive scan starts with the bits given here.
    Fold(Meaning, GroupOperation, u64),
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub exchange: Exchange,
    pub scope: Scope,
    /// It splits the scope into clusters of this many lanes.
    pub cluster: Option<usize>,
    pub result: Register,
    pub value: Register,
    pub operand: Register,
}

impl Group {
    pub fn run(&self, registers: &mut Registers, turn: &Turn, lanes: usize, subgroup: usize) {
        let size = match self.scope {
            Scope::Quad => 4,
            Scope::Subgroup => subgroup,
            Scope::Workgroup => lanes,
        };
        let size = self.cluster.map_or(size, |cluster| cluster.clamp(1, size));
        let (mut active, mut members) = (Vec::new(), Vec::new());
        let (first, end) =
            (turn.active.spans()[0].start, turn.active.spans().last().map_or(0, |span| span.end));
        for start in (first - first % size..end).step_by(size) {
            active.clear();
            active.extend((start..start + size).filter(|&lane| turn.active.mask().contains(lane)));
            members.clone_from(&active);
            if self.scope != Scope::Quad && active.iter().any(|&lane| !turn.helpers.contains(lane))
            {
                members.retain(|&lane| !turn.helpers.contains(lane));
            }
            for index in (0..self.result.count).filter(|_| !active.is_empty()) {
                self.component(registers, index, start..start + size, &active, &members);
            }
        }
    }

    /// Gives one component to each `active` lane, from the values of `members`.
    fn component(
        &self,
        registers: &mut Registers,
        index: u32,
        scope: Range<usize>,
        active: &[usize],
        members: &[usize],
    ) {
        let (result, value) = (self.result.row + index, self.value.row_at(index));
        let (scalar, size) = (self.result.scalar, scope.len() as u64);
        let (mut folded, mut rest) = (None, members);
        for &lane in active {
            let (place, operand) =
                ((lane - scope.start) as u64, registers.get(self.operand.row, lane));
            let from = |place: u64| match scope.start + place.min(size) as usize {
                source if members.binary_search(&source).is_ok() => {
                    registers.get(value, source).defined_if(operand.defined)
                }
                _ => Cell::UNDEFINED,
            };
            let cell = match self.exchange {
                Exchange::From(source) => from(source(place, operand.bits)),
                Exchange::Rotate => from(place.wrapping_add(operand.bits) % size),
                Exchange::First => registers.get(value, members[0]),
                Exchange::Place => Cell::of(place),
                Exchange::Size => Cell::of(size),
                Exchange::Ballot => *folded.get_or_insert_with(|| {
                    let mut word = Cell::ZERO;
                    for &member in members {
                        let (bit, vote) = (member - scope.start, registers.get(value, member));
                        if bit / 32 == index as usize {
                            word.bits |= (vote.bits & 1) << (bit % 32);
                            word.defined &= vote.defined;
                        }
                    }
                    word
                }),
                Exchange::Fold(meaning, operation, identity) => {
                    let end = match operation {
                        GroupOperation::InclusiveScan => lane + 1,
                        GroupOperation::ExclusiveScan => lane,
                        _ => scope.end,
                    };
                    while let Some(&member) = rest.first().filter(|&&member| member < end) {
                        let next = registers.get(value, member);
                        let with =
                            |so_far| meaning.apply(scalar, &[(scalar, so_far), (scalar, next)]);
                        folded = Some(folded.map_or(Ok(next), with).unwrap_or_default());
                        rest = &rest[1..];
                    }
                    folded.unwrap_or(Cell::of(identity))
                }
            };
            registers.set(result, lane, cell);
        }
    }
}
