//! The actions that reach into memory.

use std::rc::Rc;

use super::fault::{Turn, Undefined};
use super::maths::Meaning;
use super::memory::{Home, Memory};
use super::races::Races;
use super::registers::{Register, Registers};
use super::scalar::{Cell, Scalar};
use super::shape::Leaf;
use crate::limits;

/// The work of a step that was broken off for its length. It ends the run, whatever its limit.
pub(super) const ENDLESS: u64 = 1 << 62;

/// A step of an access chain that is known only at run time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Index {
    pub index: Register,
    pub stride: u64,
    /// Without one, only the object's own size bounds it.
    pub count: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) enum Access {
    Chain {
        result: Register,
        base: u32,
        offset: u64,
        indices: Box<[Index]>,
    },
    Load {
        result: u32,
        pointer: u32,
        leaves: Rc<[Leaf]>,
    },
    Store {
        value: u32,
        pointer: u32,
        leaves: Rc<[Leaf]>,
    },
    /// Gives what was there, and stores `update` of that and the operands.
    Atomic {
        result: Register,
        pointer: u32,
        update: Meaning,
        operands: [Register; 2],
    },
    /// How many elements lie between `offset` past a pointer and the end of its object.
    Length {
        result: Register,
        pointer: u32,
        offset: u64,
        stride: u64,
    },
    CopyBytes {
        to: u32,
        from: u32,
        size: u32,
    },
    /// A group's one copy of `count` elements. `stride` spaces those that are not in its own memory.
    CopyElements {
        to: u32,
        from: u32,
        count: u32,
        stride: u32,
        size: u64,
    },
    /// The pointer if its object has this home, or else null.
    Cast {
        result: u32,
        pointer: u32,
        home: Home,
    },
}

const BYTE: Scalar = Scalar::unsigned(8);

impl Access {
    /// Gives the work that depends on a value, such as the size of a copy.
    #[inline(never)]
    pub fn run(
        &self,
        memory: &mut Memory,
        registers: &mut Registers,
        races: Option<&mut Races>,
        turn: &mut Turn,
    ) -> u64 {
        // A group's copy is made by one lane for all.
        let races =
            races.filter(|_| !matches!(self, Self::Atomic { .. } | Self::CopyElements { .. }));
        let mut accessor = Accessor { memory, registers, races, turn };
        match *self {
            Self::Chain { result, base, offset, ref indices } => {
                accessor.chain(result, base, offset, indices);
            }
            Self::Load { result, pointer, ref leaves } => accessor.load(result, pointer, leaves),
            Self::Store { value, pointer, ref leaves } => accessor.store(value, pointer, leaves),
            Self::Atomic { result, pointer, update, operands } => {
                accessor.atomic(result, pointer, update, operands);
            }
            Self::Length { result, pointer, offset, stride } => {
                for lane in accessor.turn.active.lanes() {
                    let address = accessor.registers.get(pointer, lane);
                    let length =
                        accessor.memory.room(address.bits).saturating_sub(offset) / stride.max(1);
                    accessor.registers.set(result.row, lane, Cell { bits: length, ..address });
                }
            }
            Self::CopyBytes { to, from, size } => return accessor.copy_bytes(to, from, size),
            Self::CopyElements { to, from, count, stride, size } => {
                return accessor.copy_elements([to, from, count, stride], size);
            }
            Self::Cast { result, pointer, home } => {
                for lane in accessor.turn.active.lanes() {
                    let address = accessor.registers.get(pointer, lane);
                    let is_there = accessor.memory.object(address.bits).0.home == home;
                    let bits = if is_there { address.bits } else { 0 };
                    accessor.registers.set(result, lane, Cell { bits, ..address });
                }
            }
        }
        0
    }
}

/// All that one access touches.
struct Accessor<'a, 'b> {
    memory: &'a mut Memory,
    registers: &'a mut Registers,
    races: Option<&'a mut Races>,
    turn: &'a mut Turn<'b>,
}

impl Accessor<'_, '_> {
    fn address(&mut self, pointer: u32, lane: usize) -> u64 {
        let cell = self.registers.get(pointer, lane);
        if !cell.defined {
            self.turn.warn(lane, Undefined::Other("an undefined value decides this address"));
        }
        cell.bits
    }

    fn read(&mut self, lane: usize, address: u64, scalar: Scalar) -> Cell {
        let Some(cell) = self.memory.read(self.registers, lane, address, scalar) else {
            self.turn.warn(lane, Undefined::Read { address });
            return Cell::ZERO;
        };
        if let Some(races) = &mut self.races
            && self.memory.is_shared(address)
            && races.read(address, lane)
        {
            self.turn.warn(lane, Undefined::Race { address });
        }
        cell
    }

    fn write(&mut self, lane: usize, address: u64, scalar: Scalar, cell: Cell) {
        if self.memory.is_shared(address) {
            if self.turn.helpers.contains(lane) {
                return;
            }
            if let Some(races) = &mut self.races
                && let Some(old) = self.memory.read(self.registers, lane, address, scalar)
                && races.write(address, lane, old != cell)
            {
                self.turn.warn(lane, Undefined::Race { address });
            }
        }
        if self.memory.write(self.registers, lane, address, scalar, cell).is_none() {
            self.turn.warn(lane, Undefined::Write { address });
        }
    }

    fn chain(&mut self, result: Register, base: u32, offset: u64, indices: &[Index]) {
        let (active, memory) = (self.turn.active, &*self.memory);
        let follow = |registers: &Registers, lane: usize| {
            let (mut cell, mut distance) = (registers.get(base, lane), i64::try_from(offset).ok());
            for &Index { index, stride, count } in indices {
                let found = registers.get(index.row, lane);
                let index = index.scalar.integer(found.bits, true) as i64;
                cell.defined &= found.defined;
                distance = distance
                    .filter(|_| count.is_none_or(|count| index.cast_unsigned() < count))
                    .and_then(|sum| sum.checked_add(index.checked_mul(stride.try_into().ok()?)?));
            }
            Cell { bits: memory.moved(cell.bits, distance) & result.scalar.ones(), ..cell }
        };
        let mut rows = indices.iter().map(|step| step.index.row).chain([base]);
        if rows.all(|row| self.registers.uniform(row, active).is_some()) {
            let cell = follow(self.registers, active.spans()[0].start);
            return self.registers.fill(result.row, cell, active);
        }
        for lane in active.lanes() {
            let cell = follow(self.registers, lane);
            self.registers.set(result.row, lane, cell);
        }
    }

    fn load(&mut self, result: u32, pointer: u32, leaves: &[Leaf]) {
        let active = self.turn.active;
        if let Some(address) = self.registers.uniform(pointer, active) {
            if let Some(row) = self.memory.rows(address, leaves.len() as u32) {
                return self.registers.copy(result, row, leaves.len() as u32, active);
            }
            if self.memory.is_shared(address) {
                let mut readers = active.lanes().filter(|&lane| !self.turn.helpers.contains(lane));
                let (first, second) =
                    (readers.next().unwrap_or(active.spans()[0].start), readers.next());
                for (row, leaf) in (result..).zip(leaves) {
                    let address = address.saturating_add(leaf.offset);
                    let cell = self.read(first, address, leaf.scalar);
                    // As far as races go, two readers are as many as any.
                    if let Some(second) = second.filter(|_| self.races.is_some()) {
                        self.read(second, address, leaf.scalar);
                    }
                    self.registers.fill(row, cell, active);
                }
                return;
            }
        }
        for lane in active.lanes() {
            let address = self.address(pointer, lane);
            for (row, leaf) in (result..).zip(leaves) {
                let cell = self.read(lane, address.saturating_add(leaf.offset), leaf.scalar);
                self.registers.set(row, lane, cell);
            }
        }
    }

    fn store(&mut self, value: u32, pointer: u32, leaves: &[Leaf]) {
        let (active, count) = (self.turn.active, leaves.len() as u32);
        let address = self.registers.uniform(pointer, active);
        if let Some(row) = address.and_then(|address| self.memory.rows(address, count)) {
            return self.registers.copy(row, value, count, active);
        }
        for lane in active.lanes() {
            let address = self.address(pointer, lane);
            for (row, leaf) in (value..).zip(leaves) {
                let cell = self.registers.get(row, lane);
                self.write(lane, address.saturating_add(leaf.offset), leaf.scalar, cell);
            }
        }
    }

    fn atomic(&mut self, result: Register, pointer: u32, update: Meaning, operands: [Register; 2]) {
        let scalar = result.scalar;
        for lane in self.turn.active.lanes() {
            let address = self.address(pointer, lane);
            for (index, row) in (0..).zip(result.rows()) {
                let address = address.saturating_add(u64::from(index * u32::from(scalar.bytes())));
                let old = match update {
                    // Out of bounds, this is to be warned of as a write.
                    Meaning::Replace => self
                        .memory
                        .read(self.registers, lane, address, scalar)
                        .unwrap_or(Cell::ZERO),
                    _ => self.read(lane, address, scalar),
                };
                let [value, other] = operands
                    .map(|operand| (scalar, self.registers.get(operand.row_at(index), lane)));
                let new = update.apply(scalar, &[(scalar, old), value, other]).unwrap_or_default();
                self.write(lane, address, scalar, new);
                self.registers.set(row, lane, old);
            }
        }
    }

    fn copy_bytes(&mut self, to: u32, from: u32, size: u32) -> u64 {
        let mut work = 0;
        for lane in self.turn.active.lanes() {
            if work > limits::RUN_WORK {
                return ENDLESS;
            }
            let [to, from, size] = [to, from, size].map(|row| self.address(row, lane));
            work += self.copy_span(lane, to, from, size);
        }
        work
    }

    fn copy_elements(&mut self, rows: [u32; 4], size: u64) -> u64 {
        let lane = self.turn.active.spans()[0].start;
        let [to, from, count, stride] = rows.map(|row| self.address(row, lane));
        let gathers = self.memory.object(to).0.home == Home::Workgroup;
        let (own, strides) = if gathers { (to, [1, stride]) } else { (from, [stride, 1]) };
        // One element past the end is enough to warn.
        let copies = (0..count.min(self.memory.room(own) / size.max(1) + 1)).map(|index| {
            let [to, from] = [(to, strides[0]), (from, strides[1])].map(|(start, stride)| {
                self.memory
                    .moved(start, index.saturating_mul(stride).saturating_mul(size).try_into().ok())
            });
            self.copy_span(lane, to, from, size)
        });
        copies.sum()
    }

    /// Gives its work.
    fn copy_span(&mut self, lane: usize, to: u64, from: u64, size: u64) -> u64 {
        // One byte past the end is enough to warn.
        let size = size.min(self.memory.room(to) + 1);
        for offset in 0..size {
            let cell = self.read(lane, from.saturating_add(offset), BYTE);
            self.write(lane, to.saturating_add(offset), BYTE, cell);
        }
        8 * size
    }
}
