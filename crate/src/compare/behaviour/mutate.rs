//! Makes new inputs from old ones. It is seeded, so a comparison always gives the same answer.

use fastrand::Rng;

use super::probe::Aim;
use super::trial::{Setup, Trial};
use crate::compare::{AFTER, BEFORE, Matching};
use crate::ir::{Constant, Type};
use crate::run::{Cell, RunOptions, Scalar};
use crate::sort::SharedSort;

/// The slope of the trials that have one, where the user gives none.
const SLOPE: f64 = 0.25;

pub(super) struct Mutator {
    random: Rng,
    /// The constants of both modules.
    integers: Vec<f64>,
    floats: Vec<f64>,
}

/// Where the new numbers of one trial come from.
#[derive(Clone, Copy)]
enum Style {
    Signed,
    Fraction,
    Binary,
    Large,
    Constants,
    Bits,
}

impl Mutator {
    pub fn new(matching: &Matching, seed: u32) -> Self {
        let (mut integers, mut floats) = (vec![0.0, 1.0], vec![0.0, 1.0]);
        for ir in [BEFORE, AFTER].map(|side| matching.module(side)) {
            for key in ir.constants.keys() {
                match (&key.constant, &ir[key.ty]) {
                    (&Constant::Bits(bits), Type::Int { .. }) => {
                        integers.push((bits as i32).into())
                    }
                    (&Constant::Bits(bits), &Type::Float(format)) => {
                        floats.push(format.to_f64(bits))
                    }
                    _ => {}
                }
            }
        }
        for numbers in [&mut integers, &mut floats] {
            numbers.retain(|number| number.abs() < 1e10);
            numbers.shared_sort_by(f64::total_cmp);
            numbers.dedup();
        }
        Self { random: Rng::with_seed(seed.into()), integers, floats }
    }

    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// The same on 32 bits as on 64.
    fn below(&mut self, end: usize) -> usize {
        self.random.u32(..end as u32) as usize
    }

    /// Gives other values to some of the specialization constants that the options leave open.
    pub fn specialize(&mut self, setup: &Setup, options: &mut RunOptions) {
        for port in setup.specializable() {
            let scalar = setup.programs[BEFORE].shapes[port.shape].scalar;
            // They are often the sizes of arrays and workgroups.
            let number = match self.number(scalar, Style::Constants) {
                number if scalar.is_float() || (0.0..=16.0).contains(&number) => number,
                _ => self.below(4) as f64,
            };
            if self.random.bool() {
                options
                    .inputs
                    .entry(port.key.clone())
                    .or_insert(scalar.value(cell(scalar, number)));
            }
        }
    }

    /// Changes a few scalars or many, of all inputs or of some, and a fragment's slope.
    pub fn scatter(&mut self, trial: &Trial) -> Trial {
        use Style::*;
        let mut trial = trial.clone();
        let styles =
            [Signed, Signed, Fraction, Fraction, Binary, Large, Constants, Constants, Bits];
        let (mut style, is_mixed) = (*self.choose(&styles), self.random.bool());
        let has_derivatives = trial.setup.programs.iter().any(|program| program.has_derivatives);
        if has_derivatives && trial.setup.options.slope == 0.0 {
            trial.slope = *self.choose(&[0.0, SLOPE]);
        }
        let mut cells = trial.cells.iter_mut();
        for slots in trial.setup.slots.chunk_by(|one, other| one.port == other.port) {
            let rarity = *self.choose(&[1, 1, 2, 4, slots.len(), 8 * slots.len()]);
            style = if is_mixed { *self.choose(&styles) } else { style };
            for (slot, old) in slots.iter().zip(&mut cells) {
                if !slot.is_given && self.below(rarity) == 0 {
                    *old = cell(slot.scalar, self.number(slot.scalar, style));
                }
            }
        }
        trial
    }

    /// Makes all of some inputs 0, which keeps most indices and offsets within their bounds.
    pub fn clear_some(&mut self, trial: &mut Trial) {
        let mut cells = trial.cells.iter_mut();
        for slots in trial.setup.slots.chunk_by(|one, other| one.port == other.port) {
            let is_cleared = self.random.bool();
            let open =
                slots.iter().zip(&mut cells).filter(|(slot, _)| is_cleared && !slot.is_given);
            open.for_each(|(_, cell)| *cell = Cell::ZERO);
        }
    }

    fn number(&mut self, scalar: Scalar, style: Style) -> f64 {
        let between = |random: &mut Rng, least: i32, most: i32| f64::from(random.i32(least..=most));
        let random = &mut self.random;
        match (scalar, style) {
            (Scalar::Bool, _) | (_, Style::Binary) => between(random, 0, 1),
            (Scalar::Float(_), Style::Signed) => between(random, -200, 200) / 100.0,
            (Scalar::Float(_), Style::Fraction) => between(random, 1, 100) / 100.0,
            (Scalar::Float(_), Style::Large) => between(random, -100, 1000) / 10.0,
            (Scalar::Float(_), Style::Bits) => between(random, -100, 100) / 1000.0,
            (Scalar::Float(_), Style::Constants) => {
                let factor = *self.choose(&[1.0, 1.0, 0.5, 1.5]);
                let at = self.below(self.floats.len());
                factor * self.floats[at]
            }
            (Scalar::Int { signed: true, .. }, Style::Signed) => between(random, -4, 4),
            (_, Style::Signed | Style::Fraction) => between(random, 0, 4),
            (_, Style::Large) => between(random, 0, 40),
            (_, Style::Bits) => random.i32(..).into(),
            (_, Style::Constants) => {
                let offset = *self.choose(&[0.0, 0.0, 1.0, -1.0]);
                let at = self.below(self.integers.len());
                offset + self.integers[at]
            }
        }
    }

    /// An input that equals the value which was found may well be that value: the attempts change
    /// all such, half of them and one. None if there is nothing left to try.
    pub fn follow(&mut self, trial: &Trial, aim: Aim, attempt: u32) -> Option<Trial> {
        let slots = &trial.setup.slots;
        let is_equal = |&at: &usize| !slots[at].is_given && trial.number(at) == aim.found;
        let mut equal: Vec<_> = (0..slots.len()).filter(is_equal).collect();
        match (attempt, equal.len()) {
            (_, 0) | (1.., 1) | (3.., _) => return None,
            (0, _) => {}
            (1, _) => equal.retain(|_| self.random.bool()),
            _ => equal = vec![*self.choose(&equal)],
        }
        let mut next = trial.clone();
        equal.into_iter().for_each(|at| next.set(at, aim.wanted));
        Some(next)
    }
}

impl Trial {
    pub fn number(&self, slot: usize) -> f64 {
        self.setup.slots[slot].scalar.number(self.cells[slot].bits)
    }

    pub fn set(&mut self, slot: usize, number: f64) {
        self.cells[slot] = cell(self.setup.slots[slot].scalar, number);
    }
}

/// Never an infinity, which shaders need not handle.
fn cell(scalar: Scalar, number: f64) -> Cell {
    let bits = scalar.nearest(number);
    Cell::of(if scalar.number(bits).is_finite() { bits } else { scalar.nearest(1.0) })
}
