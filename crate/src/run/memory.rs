//! Variables and buffers.
//!
//! An address is an object's number in its upper bits and an offset in the lower, so logical,
//! physical and untyped pointers are all alike, and no access can leave its object. Object 0 is
//! empty, for the null pointer.

use std::rc::Rc;

use super::fault::Fault;
use super::registers::Registers;
use super::scalar::{Cell, Scalar};
use crate::limits;
use crate::spirv::StorageClass;

/// Where an object's contents are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    /// In registers, from this row on, and its offsets count cells. Each lane has its own.
    Rows(u32),
    /// In bytes, of which each lane has its own. A kernel may read a variable as another type.
    Private,
    /// In bytes that all lanes share.
    Shared,
    /// The same, for the memory of a workgroup.
    Workgroup,
}

impl Home {
    /// Of an object that is laid out in bytes.
    pub fn of(class: StorageClass) -> Self {
        match class {
            StorageClass::Function | StorageClass::Private => Self::Private,
            StorageClass::Workgroup => Self::Workgroup,
            _ => Self::Shared,
        }
    }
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
            let limit = self.objects.len() - 1;
            return Err(Fault::past_limit(&format!(
                "{limit} variables and buffers with 32-bit pointers"
            )));
        }
        self.charge(128)?;
        self.objects.push(Object { name, home, size: 0, owner: None, bytes: Rc::default() });
        self.extend(address, size).map(|()| address)
    }

    /// Makes an object hold at least `size` bytes from `address` on.
    pub fn extend(&mut self, address: u64, size: u64) -> Result<(), Fault> {
        let (index, offset) = self.split(address);
        let size = offset.saturating_add(size).max(self.objects[index].size);
        if size > limits::RUN_BYTES {
            return Err(Fault::too_large());
        }
        if size >= self.outside() {
            let limit = self.outside() >> 20;
            return Err(Fault::past_limit(&format!(
                "{limit} MiB in one buffer with 32-bit pointers"
            )));
        }
        let copies = match self.objects[index].home {
            Home::Rows(_) => 0,
            Home::Private => self.lanes,
            Home::Shared | Home::Workgroup => self.lanes.min(1),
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
        // An address just before an object belongs to it, and has a vast offset.
        let index = address.wrapping_add(self.outside() - 1) >> self.shift;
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
            Some(distance) if distance.unsigned_abs() < self.outside() => {
                address.wrapping_add_signed(distance)
            }
            _ => (self.split(address).0 as u64) << self.shift | self.outside(),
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
            Home::Shared | Home::Workgroup => offset as usize,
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

    /// Four binary32 in a row in shared memory, if they are there and defined. Sampling reads many.
    pub fn four_floats(&self, address: u64) -> Option<[f64; 4]> {
        let (object, start) = self.object(address);
        let span = start as usize..start as usize + 16;
        let (words, _) = object.bytes.data.get(span.clone())?.as_chunks();
        let is_defined = !object.bytes.undefined[span].iter().fold(false, |any, &byte| any | byte);
        is_defined.then(|| [0, 1, 2, 3].map(|index| f32::from_le_bytes(words[index]).into()))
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
        matches!(self.object(address).0.home, Home::Shared | Home::Workgroup)
    }
}
