//! What an instruction is lowered to: actions on whole rows, for the active lanes.

use super::access::Access;
use super::fault::Turn;
use super::group::Group;
use super::image::ImageAccess;
use super::maths::Map;
use super::registers::{Register, Registers};
use super::scalar::Cell;
use super::state::State;

#[derive(Clone, Debug)]
pub(super) enum Action {
    Copy {
        to: u32,
        from: u32,
        count: u32,
    },
    Fill(Register, Cell),
    /// Gives all bytes of the object at an address zero, defined or not.
    Clear {
        address: u64,
        defined: bool,
    },
    Map(Map),
    /// The same bits as components of another width. The first component has the lowest bits.
    Repack {
        result: Register,
        value: Register,
    },
    Access(Access),
    Image(Box<ImageAccess>),
    Group(Box<Group>),
    /// Writes whether each lane is a helper.
    IsHelper(u32),
    /// A fence. Lanes see each other's writes at once, so it matters only to what counts as a race.
    Synchronize,
}

impl Action {
    #[inline(always)]
    pub fn run(&self, state: &mut State, turn: &mut Turn) {
        let State { registers, memory, .. } = state;
        match *self {
            Self::Copy { to, from, count } => registers.copy(to, from, count, turn.active),
            Self::Map(ref map) => state.work += map.run(registers, turn),
            Self::Access(ref access) => {
                state.work += access.run(memory, registers, state.races.as_mut(), turn)
            }
            Self::Fill(register, cell) => {
                register.rows().for_each(|row| registers.fill(row, cell, turn.active));
            }
            Self::Clear { address, defined } => state.work += memory.clear(address, defined) / 64,
            Self::Repack { result, value } => repack(result, value, registers, turn),
            Self::Image(ref image) => image.run(&state.images, memory, registers, turn),
            Self::Group(ref group) => group.run(registers, turn, state.lanes, state.subgroup_size),
            Self::Synchronize => state.synchronize(),
            Self::IsHelper(row) => {
                for lane in turn.active.lanes() {
                    registers.set(row, lane, Cell::of(turn.helpers.contains(lane).into()));
                }
            }
        }
    }

    /// About how long it takes for each lane, where copying one scalar takes 1.
    pub fn weight(&self) -> u32 {
        match self {
            Self::Copy { count, .. } => *count,
            Self::Fill(result, _) => result.count,
            Self::Map(map) => map.weight(),
            Self::Repack { result, .. } => 8 * result.count,
            Self::Access(Access::Load { leaves, .. } | Access::Store { leaves, .. }) => {
                8 * leaves.len() as u32
            }
            Self::Group(group) => 8 * group.result.count,
            Self::Image(_) => 128,
            Self::Access(_) | Self::Clear { .. } | Self::IsHelper(_) => 8,
            Self::Synchronize => 0,
        }
    }
}

fn repack(result: Register, value: Register, registers: &mut Registers, turn: &Turn) {
    let (to, from) = (result.scalar.width(), value.scalar.width());
    for lane in turn.active.lanes() {
        for (index, row) in (0..).zip(result.rows()) {
            let mut cell = Cell::ZERO;
            for bit in (0..to).step_by(from as usize) {
                let at = index * to + bit;
                let part = registers.get(value.row_at(at / from), lane);
                cell.bits |= part.bits >> (at % from) << bit;
                cell.defined &= part.defined;
            }
            registers.set(row, lane, Cell { bits: cell.bits & result.scalar.ones(), ..cell });
        }
    }
}
