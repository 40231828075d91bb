//! Where values are kept: one row for each scalar, with one cell for each lane.

use std::ops::Range;

use super::lanes::{Active, Mask, Masks};
use super::scalar::{Cell, Scalar};

/// The rows of a value, which has its scalars in the order of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register {
    pub row: u32,
    pub count: u32,
    /// The type of its first scalar.
    pub scalar: Scalar,
}

impl Register {
    /// Some of its rows. In a module whose types do not agree, there may be fewer than asked for.
    pub fn part(self, start: u32, count: u32) -> Self {
        let start = start.min(self.count.saturating_sub(1));
        Self { row: self.row + start, count: count.min(self.count - start), ..self }
    }

    /// One scalar. Past the end it is the last, so a scalar serves as a vector of itself.
    pub fn at(self, index: u32) -> Self {
        self.part(index, 1)
    }

    #[inline(always)]
    pub fn row_at(self, index: u32) -> u32 {
        self.row + index.min(self.count - 1)
    }

    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.row < other.row + other.count && other.row < self.row + self.count
    }

    pub fn rows(self) -> Range<u32> {
        self.row..self.row + self.count
    }
}

/// Computes a span of one row from the same span of three others. False if it could not for every
/// lane, as when one divides by zero.
pub(super) type Kernel = fn(&mut [u64], &[u64], &[u64], &[u64]) -> bool;

/// Only active lanes are written, so a cell holds what its lane last computed.
#[derive(Clone, Debug)]
pub(super) struct Registers {
    lanes: usize,
    bits: Vec<u64>,
    undefined: Masks,
}

impl Registers {
    /// With one lane and no rows.
    pub fn new() -> Self {
        Self { lanes: 1, bits: Vec::new(), undefined: Masks::new(0, 1) }
    }

    /// Gives each of `lanes` what the first lane has.
    pub fn spread(&self, lanes: usize) -> Self {
        let (rows, all) = (self.rows(), (0..lanes).collect());
        let mut spread =
            Self { lanes, bits: vec![0; rows * lanes], undefined: Masks::new(rows, lanes) };
        for (row, cells) in (0..).zip(spread.bits.chunks_mut(lanes)) {
            match self.get(row, 0) {
                Cell::ZERO => {}
                Cell { defined: false, .. } => spread.undefined.add(row, &all),
                Cell { bits, .. } => cells.fill(bits),
            }
        }
        spread
    }

    pub fn rows(&self) -> usize {
        self.bits.len() / self.lanes
    }

    /// Adds rows of zeros, and gives the first.
    pub fn grow(&mut self, count: u32) -> u32 {
        let first = self.rows();
        self.bits.resize((first + count as usize) * self.lanes, 0);
        self.undefined.resize(first + count as usize);
        first as u32
    }

    #[inline(always)]
    pub fn get(&self, row: u32, lane: usize) -> Cell {
        let bits = self.bits[row as usize * self.lanes + lane];
        Cell { bits, defined: !self.undefined.contains(row, lane) }
    }

    #[inline(always)]
    pub fn set(&mut self, row: u32, lane: usize, cell: Cell) {
        self.bits[row as usize * self.lanes + lane] = cell.bits;
        self.undefined.put(row, lane, !cell.defined);
    }

    #[inline(always)]
    fn row(&self, row: u32) -> &[u64] {
        &self.bits[row as usize * self.lanes..][..self.lanes]
    }

    pub fn is_defined(&self, row: u32, active: &Active) -> bool {
        !self.undefined.meets(row, active.mask())
    }

    /// A row's bits, if they are defined and the same in all active lanes.
    pub fn uniform(&self, row: u32, active: &Active) -> Option<u64> {
        let cells = self.row(row);
        let first = cells[active.spans().first()?.start];
        let mut differences = 0;
        for span in active.spans() {
            differences |= cells[span.clone()].iter().fold(0, |all, bits| all | bits ^ first);
        }
        (differences == 0 && self.is_defined(row, active)).then_some(first)
    }

    /// Whether a row is not zero, if that is the same in all active lanes.
    pub fn unanimous(&self, row: u32, active: &Active) -> Option<bool> {
        let (cells, mut any, mut all) = (self.row(row), 0, 1);
        for span in active.spans() {
            cells[span.clone()].iter().for_each(|bits| (any, all) = (any | bits, all & bits));
        }
        (any == 0 || all == 1).then_some(any != 0)
    }

    /// The active lanes in which a row is not zero.
    pub fn where_true(&self, row: u32, active: &Active) -> Mask {
        let mut mask = Mask::NONE;
        let words = mask.words_mut().iter_mut().zip(active.mask().words());
        for ((word, within), cells) in words.zip(self.row(row).chunks(64)) {
            *word = within & cells.iter().rfold(0, |word, &bits| word << 1 | u64::from(bits != 0));
        }
        mask
    }

    pub fn fill(&mut self, row: u32, cell: Cell, active: &Active) {
        let cells = &mut self.bits[row as usize * self.lanes..][..self.lanes];
        for span in active.spans() {
            cells[span.clone()].fill(cell.bits);
        }
        if cell.defined {
            self.undefined.remove(row, active.mask());
        } else {
            self.undefined.add(row, active.mask());
        }
    }

    #[inline(always)]
    pub fn copy(&mut self, to: u32, from: u32, count: u32, active: &Active) {
        let ones = std::hint::black_box(u64::MAX);
        for index in (0..count).filter(|_| to != from) {
            self.apply(to + index, [from + index; 3], active, |to, from, _, _| {
                // A plain copy would become `memory.copy`, which in wasm is a call and slower than
                // a short loop. The compiler does not know that `ones` changes nothing.
                to.iter_mut().zip(from).for_each(|(to, from)| *to = from & ones);
                true
            });
        }
    }

    /// Runs a [`Kernel`]. The result is undefined where an operand is, and must be none of them.
    #[inline(always)]
    pub fn apply(
        &mut self,
        to: u32,
        operands: [u32; 3],
        active: &Active,
        kernel: impl Fn(&mut [u64], &[u64], &[u64], &[u64]) -> bool,
    ) -> bool {
        let lanes = self.lanes;
        let (before, rest) = self.bits.split_at_mut(to as usize * lanes);
        let (result, after) = rest.split_at_mut(lanes);
        let read = |row: u32| match row.checked_sub(to + 1) {
            Some(later) => &after[later as usize * lanes..][..lanes],
            None => &before[row as usize * lanes..][..lanes],
        };
        let (x, y, z) = (read(operands[0]), read(operands[1]), read(operands[2]));
        let mut is_done = true;
        for &Range { start, end } in active.spans() {
            is_done &=
                kernel(&mut result[start..end], &x[start..end], &y[start..end], &z[start..end]);
        }
        self.undefined.unite(to, operands, active.mask());
        is_done
    }
}
