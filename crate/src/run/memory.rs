//! Variables and buffers, and the actions that reach into them.
//!
//! An address is an object's number in its upper bits and an offset in the lower, so logical,
//! physical and untyped pointers are all alike, and no access can leave its object. Object 0 is
//! empty, for the null pointer.

use std::rc::Rc;

use super::fault::{Fault, Turn, Undefined};
use super::maths::Meaning;
use super::registers::{Register, Registers};
use super::scalar::{Cell, Scalar};
use super::shape::Leaf;
use crate::limits;

/// Where an object's contents are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    /// In registers, from this row on, and its offsets count cells. Each lane has its own.
    Rows(u32),
    /// In bytes, of which each lane has its own. A kernel may read a variable as another type.
    Private,
    /// In bytes that all lanes share.
    Shared,
}

#[derive(Clone, Debug)]
pub(super) struct Object {
    pub name: Rc<str>,
    pub home: Home,
    pub size: u64,
    /// The address of the pointer or the handle that an input made it for.
    owner: Option<u64>,
    /// Clones of a machine share these until one writes.
    bytes: Rc<Bytes>,
}

#[derive(Clone, Debug, Default)]
struct Bytes {
    data: Vec<u8>,
    undefined: Vec<bool>,
}

#[derive(Clone, Debug)]
pub(super) struct Memory {
    /// How many bits of an address are its offset.
    shift: u32,
    lanes: usize,
    objects: Vec<Object>,
    /// What counts towards [`limits::RUN_BYTES`].
    used: u64,
}

impl Memory {
    /// For pointers of this many bits. No object has its bytes until [`Self::spread`].
    pub fn new(pointer_width: u32) -> Self {
        let null = Object {
            name: "".into(),
            home: Home::Shared,
            size: 0,
            owner: None,
            bytes: Rc::default(),
        };
        Self {
            shift: if pointer_width == 32 { 22 } else { 32 },
            lanes: 0,
            objects: vec![null],
            used: 0,
        }
    }

    /// A copy in which every object has its bytes, for this many lanes.
    pub fn spread(&self, lanes: usize, rows: usize) -> Result<Self, Fault> {
        let mut spread = Self { lanes, ..self.clone() };
        spread.charge(rows as u64 * lanes as u64 * 8)?;
        for index in 0..self.objects.len() {
            spread.extend((index as u64) << self.shift, self.objects[index].size)?;
        }
        Ok(spread)
    }

    /// Counts memory that the run holds elsewhere.
    pub fn charge(&mut self, bytes: u64) -> Result<(), Fault> {
        self.used = self.used.saturating_add(bytes);
        if self.used > limits::RUN_BYTES { Err(Fault::too_large()) } else { Ok(()) }
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    /// Adds an object of zeros, and gives its address.
    pub fn allocate(&mut self, name: Rc<str>, home: Home, size: u64) -> Result<u64, Fault> {
        let address = (self.objects.len() as u64) << self.shift;
        if self.shift < 32 && address >> 32 != 0 {
            return Err(Fault::too_large());
        }
        self.charge(128)?;
        self.objects.push(Object { name, home, size: 0, owner: None, bytes: Rc::default() });
        self.extend(address, size).map(|()| address)
    }

    /// Makes an object hold at least `size` bytes from `address` on.
    pub fn extend(&mut self, address: u64, size: u64) -> Result<(), Fault> {
        let (index, offset) = self.split(address);
        let size = offset.saturating_add(size).max(self.objects[index].size);
        if size >= self.outside() {
            return Err(Fault::too_large());
        }
        let copies = match self.objects[index].home {
            Home::Rows(_) => 0,
            Home::Private => self.lanes,
            Home::Shared => self.lanes.min(1),
        };
        let length = size * copies as u64;
        self.charge(2 * (length - self.objects[index].bytes.data.len() as u64))?;
        self.objects[index].size = size;
        let bytes = Rc::make_mut(&mut self.objects[index].bytes);
        bytes.data.resize(length as usize, 0);
        bytes.undefined.resize(length as usize, false);
        Ok(())
    }

    /// An offset that no object reaches.
    fn outside(&self) -> u64 {
        1 << (self.shift - 1)
    }

    #[inline(always)]
    fn split(&self, address: u64) -> (usize, u64) {
        let index = address >> self.shift;
        let index = if index < self.objects.len() as u64 { index as usize } else { 0 };
        (index, address & ((1 << self.shift) - 1))
    }

    /// The object that an address is in, and the offset there.
    pub fn object(&self, address: u64) -> (&Object, u64) {
        let (index, offset) = self.split(address);
        (&self.objects[index], offset)
    }

    /// How much of its object lies from an address on.
    pub fn room(&self, address: u64) -> u64 {
        let (object, offset) = self.object(address);
        object.size.saturating_sub(offset)
    }

    /// An address that is moved. With no distance, or a vast one, it is outside every object.
    pub fn moved(&self, address: u64, distance: Option<i64>) -> u64 {
        match distance {
            Some(distance) if distance.unsigned_abs() < self.outside() / 2 => {
                address.wrapping_add_signed(distance)
            }
            _ => address >> self.shift << self.shift | self.outside(),
        }
    }

    /// The first of `count` rows at an address, if they are all in an object that has rows.
    pub fn rows(&self, address: u64, count: u32) -> Option<u32> {
        match self.object(address) {
            (&Object { home: Home::Rows(row), size, .. }, offset)
                if offset + u64::from(count) <= size =>
            {
                Some(row + offset as u32)
            }
            _ => None,
        }
    }

    /// The object and the bytes of a scalar that does not live in rows.
    #[inline(always)]
    fn span(
        &self,
        address: u64,
        lane: usize,
        length: u8,
    ) -> Option<(usize, std::ops::Range<usize>)> {
        let (index, offset) = self.split(address);
        let object = &self.objects[index];
        let start = match object.home {
            _ if offset + u64::from(length) > object.size => return None,
            Home::Rows(_) => return None,
            Home::Private => lane * object.size as usize + offset as usize,
            Home::Shared => offset as usize,
        };
        Some((index, start..start + usize::from(length)))
    }

    /// None if it is out of bounds.
    pub fn read(
        &self,
        registers: &Registers,
        lane: usize,
        address: u64,
        scalar: Scalar,
    ) -> Option<Cell> {
        let Some((index, span)) = self.span(address, lane, scalar.bytes()) else {
            return self.rows(address, 1).map(|row| registers.get(row, lane));
        };
        let Bytes { data, undefined } = &*self.objects[index].bytes;
        let bits = match data[span.clone()] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        };
        let defined = !undefined[span].iter().fold(false, |any, &byte| any | byte);
        Some(Cell { bits: bits & scalar.ones(), defined })
    }

    /// None if it is out of bounds.
    pub fn write(
        &mut self,
        registers: &mut Registers,
        lane: usize,
        address: u64,
        scalar: Scalar,
        cell: Cell,
    ) -> Option<()> {
        let Some((index, span)) = self.span(address, lane, scalar.bytes()) else {
            return self.rows(address, 1).map(|row| registers.set(row, lane, cell));
        };
        let Bytes { data, undefined } = Rc::make_mut(&mut self.objects[index].bytes);
        for (at, byte) in span.zip(cell.bits.to_le_bytes()) {
            (data[at], undefined[at]) = (byte, !cell.defined);
        }
        Some(())
    }

    /// Gives all bytes of an object zero, defined or not. Gives how many there are.
    pub fn clear(&mut self, address: u64, defined: bool) -> u64 {
        let (index, _) = self.split(address);
        let bytes = Rc::make_mut(&mut self.objects[index].bytes);
        bytes.data.fill(0);
        bytes.undefined.fill(!defined);
        bytes.data.len() as u64
    }

    pub fn set_owner(&mut self, address: u64, slot: u64) {
        let (index, _) = self.split(address);
        self.objects[index].owner = Some(self.owner(slot));
    }

    /// The place in a variable that leads to an address, or else the address itself.
    pub fn owner(&self, address: u64) -> u64 {
        self.object(address).0.owner.unwrap_or(address)
    }

    pub fn is_shared(&self, address: u64) -> bool {
        self.object(address).0.home == Home::Shared
    }
}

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
}

const BYTE: Scalar = Scalar::unsigned(8);

impl Access {
    /// Gives how many bytes it copied, if that depends on a value.
    pub fn run(&self, memory: &mut Memory, registers: &mut Registers, turn: &mut Turn) -> u64 {
        let mut reach = Reach { memory, registers, turn };
        match *self {
            Self::Chain { result, base, offset, ref indices } => {
                reach.chain(result, base, offset, indices);
            }
            Self::Load { result, pointer, ref leaves } => reach.load(result, pointer, leaves),
            Self::Store { value, pointer, ref leaves } => reach.store(value, pointer, leaves),
            Self::Atomic { result, pointer, update, operands } => {
                reach.atomic(result, pointer, update, operands);
            }
            Self::Length { result, pointer, offset, stride } => {
                for lane in reach.turn.active.lanes() {
                    let address = reach.registers.get(pointer, lane);
                    let length =
                        reach.memory.room(address.bits).saturating_sub(offset) / stride.max(1);
                    reach.registers.set(result.row, lane, Cell { bits: length, ..address });
                }
            }
            Self::CopyBytes { to, from, size } => return reach.copy_bytes(to, from, size),
        }
        0
    }
}

struct Reach<'a, 'b> {
    memory: &'a mut Memory,
    registers: &'a mut Registers,
    turn: &'a mut Turn<'b>,
}

impl Reach<'_, '_> {
    fn address(&mut self, pointer: u32, lane: usize) -> u64 {
        let cell = self.registers.get(pointer, lane);
        if !cell.defined {
            self.turn.warn(lane, Undefined::Other("an undefined value decides this address"));
        }
        cell.bits
    }

    fn read(&mut self, lane: usize, address: u64, scalar: Scalar) -> Cell {
        self.memory.read(self.registers, lane, address, scalar).unwrap_or_else(|| {
            self.turn.warn(lane, Undefined::Read { address });
            Cell::ZERO
        })
    }

    fn write(&mut self, lane: usize, address: u64, scalar: Scalar, cell: Cell) {
        let is_dropped = self.turn.helpers.contains(lane) && self.memory.is_shared(address);
        if !is_dropped && self.memory.write(self.registers, lane, address, scalar, cell).is_none() {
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
                let lane = active.lanes().find(|&lane| !self.turn.helpers.contains(lane));
                let lane = lane.unwrap_or(active.spans()[0].start);
                for (row, leaf) in (result..).zip(leaves) {
                    let cell = self.read(lane, address.saturating_add(leaf.offset), leaf.scalar);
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
                let old = self.read(lane, address, scalar);
                let [value, other] = operands
                    .map(|operand| (scalar, self.registers.get(operand.row_at(index), lane)));
                let new = update.apply(scalar, &[(scalar, old), value, other]).unwrap_or_default();
                self.write(lane, address, scalar, new);
                self.registers.set(row, lane, old);
            }
        }
    }

    fn copy_bytes(&mut self, to: u32, from: u32, size: u32) -> u64 {
        let mut copied = 0;
        for lane in self.turn.active.lanes() {
            let (to, from) = (self.address(to, lane), self.address(from, lane));
            // One byte past the end is enough to warn.
            let size = self.address(size, lane).min(self.memory.room(to) + 1);
            for offset in 0..size {
                let cell = self.read(lane, from.saturating_add(offset), BYTE);
                self.write(lane, to.saturating_add(offset), BYTE, cell);
            }
            copied += size;
        }
        copied
    }
}
