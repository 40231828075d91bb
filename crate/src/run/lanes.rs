//! Sets of lanes. A lane is one invocation among those that run together.

use std::ops::{BitAnd, BitOr, Range, Sub};

use crate::limits;

const WORDS: usize = limits::LANES / 64;

/// A set of lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mask([u64; WORDS]);

impl Mask {
    pub const NONE: Self = Self([0; WORDS]);

    pub fn contains(&self, lane: usize) -> bool {
        self.0.get(lane / 64).is_some_and(|word| word >> (lane % 64) & 1 == 1)
    }

    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let bit = (rest != 0).then(|| rest.trailing_zeros())?;
                rest &= rest - 1;
                Some(64 * index + bit as usize)
            })
        })
    }

    pub(super) fn words(&self) -> &[u64; WORDS] {
        &self.0
    }

    pub(super) fn words_mut(&mut self) -> &mut [u64; WORDS] {
        &mut self.0
    }

    #[inline(always)]
    fn with(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for (word, other) in self.0.iter_mut().zip(other.0) {
            *word = combine(*word, other);
        }
        self
    }
}

impl FromIterator<usize> for Mask {
    fn from_iter<I: IntoIterator<Item = usize>>(lanes: I) -> Self {
        let mut mask = Self::NONE;
        lanes.into_iter().for_each(|lane| mask.insert(lane));
        mask
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.with(other, |ours, theirs| ours & theirs)
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other, |ours, theirs| ours | theirs)
    }
}

impl Sub for Mask {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.with(other, |ours, theirs| ours & !theirs)
    }
}

/// The lanes that an instruction runs on, also as spans of neighbours, which loop quickly.
#[derive(Clone, Debug, Default)]
pub(super) struct Active {
    mask: Mask,
    spans: Vec<Range<usize>>,
}

impl Active {
    pub fn new(mask: Mask) -> Self {
        let mut active = Self::default();
        active.set(&mask);
        active
    }

    pub fn set(&mut self, mask: &Mask) {
        self.set_words(mask.0.iter().copied());
    }

    /// Takes the lanes of `within` out of a row of a table.
    pub fn take(&mut self, table: &mut Masks, row: u32, within: &Mask) {
        self.set_words(table.row_mut(row).iter_mut().zip(&within.0).map(|(word, within)| {
            let taken = *word & within;
            *word ^= taken;
            taken
        }));
    }

    /// The words that it is not given must be empty.
    #[inline(always)]
    fn set_words(&mut self, words: impl Iterator<Item = u64>) {
        self.spans.clear();
        for (index, (word, own)) in words.zip(&mut self.mask.0).enumerate() {
            *own = word;
            let mut rest = word;
            while rest != 0 {
                let bit = rest.trailing_zeros();
                let start = 64 * index + bit as usize;
                let end = start + (rest >> bit).trailing_ones() as usize;
                // The carry clears the lowest run of ones.
                rest &= rest.wrapping_add(1 << bit);
                match self.spans.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ => self.spans.push(start..end),
                }
            }
        }
    }

    pub fn mask(&self) -> &Mask {
        &self.mask
    }

    pub fn spans(&self) -> &[Range<usize>] {
        &self.spans
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        self.spans.iter().flat_map(Range::clone)
    }
}

/// A table of masks, each only as wide as the run's lanes need.
#[derive(Clone, Debug)]
pub(super) struct Masks {
    width: usize,
    words: Vec<u64>,
}

impl Masks {
    pub fn new(rows: usize, lanes: usize) -> Self {
        let width = lanes.div_ceil(64);
        Self { width, words: vec![0; rows * width] }
    }

    pub fn resize(&mut self, rows: usize) {
        self.words.resize(rows * self.width, 0);
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[u64] {
        &self.words[row as usize * self.width..][..self.width]
    }

    #[inline(always)]
    fn row_mut(&mut self, row: u32) -> &mut [u64] {
        &mut self.words[row as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn contains(&self, row: u32, lane: usize) -> bool {
        self.words[row as usize * self.width + lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn put(&mut self, row: u32, lane: usize, is_in: bool) {
        let word = &mut self.words[row as usize * self.width + lane / 64];
        *word = *word & !(1 << (lane % 64)) | u64::from(is_in) << (lane % 64);
    }

    pub fn meets(&self, row: u32, mask: &Mask) -> bool {
        self.row(row).iter().zip(&mask.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    pub fn add(&mut self, row: u32, mask: &Mask) {
        self.row_mut(row).iter_mut().zip(&mask.0).for_each(|(ours, theirs)| *ours |= theirs);
    }

    pub fn remove(&mut self, row: u32, mask: &Mask) {
        self.row_mut(row).iter_mut().zip(&mask.0).for_each(|(ours, theirs)| *ours &= !theirs);
    }

    /// Within `mask`, makes a row the union of three others.
    #[inline(always)]
    pub fn unite(&mut self, row: u32, [x, y, z]: [u32; 3], mask: &Mask) {
        let at = |row: u32| row as usize * self.width;
        let (row, x, y, z) = (at(row), at(x), at(y), at(z));
        for (index, within) in mask.0[..self.width].iter().enumerate() {
            let union = self.words[x + index] | self.words[y + index] | self.words[z + index];
            self.words[row + index] = self.words[row + index] & !within | union & within;
        }
    }
}
