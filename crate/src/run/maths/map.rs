//! Applies a meaning to each component of its operands, in every active lane.

use super::Meaning;
use super::kernels::{bits, each, float};
use crate::run::fault::{Turn, Undefined};
use crate::run::registers::{Kernel, Register, Registers};
use crate::run::scalar::{Cell, Scalar};

#[derive(Clone, Debug)]
pub(in crate::run) struct Map {
    meaning: Meaning,
    shortcut: Shortcut,
    pub result: Register,
    /// The first `count` are its own, and the rest repeat the last of those.
    operands: [Register; 4],
    count: u8,
}

/// A quicker way to what the meaning gives, for a whole row.
#[derive(Clone, Copy, Debug)]
enum Shortcut {
    None,
    Kernel(Kernel),
    /// The meaning is a real function, and all its operands and its result are binary32.
    Single,
}

impl Map {
    /// None unless there are from one to four operands.
    pub fn new(
        meaning: Meaning,
        kernel: Option<Kernel>,
        result: Register,
        operands: &[Register],
    ) -> Option<Self> {
        let is_single = operands.iter().chain([&result]).all(|it| it.scalar == Scalar::F32);
        let shortcut = match (kernel, meaning) {
            _ if operands.len() > 3 || operands.iter().any(|it| it.overlaps(result)) => {
                Shortcut::None
            }
            (Some(kernel), _) => Shortcut::Kernel(kernel),
            (None, Meaning::Real(_) | Meaning::RealWhere(..)) if is_single => Shortcut::Single,
            _ => Shortcut::None,
        };
        let (count, last) =
            (operands.len() as u8, *operands.last().filter(|_| operands.len() <= 4)?);
        let operands = [0, 1, 2, 3].map(|at| operands.get(at).copied().unwrap_or(last));
        Some(Self { meaning, shortcut, result, operands, count })
    }

    /// About how long it takes for each lane, where copying one scalar takes 1.
    pub fn weight(&self) -> u32 {
        self.result.count * if matches!(self.shortcut, Shortcut::Kernel(_)) { 1 } else { BY_LANE }
    }

    /// Gives the work that it did beyond its weight.
    #[inline(always)]
    pub fn run(&self, registers: &mut Registers, turn: &mut Turn) -> u64 {
        let (active, [x, y, z, _]) = (turn.active, &self.operands);
        let mut work = 0;
        for (index, row) in (0..).zip(self.result.rows()) {
            let rows = [x.row_at(index), y.row_at(index), z.row_at(index)];
            let is_done = match self.shortcut {
                Shortcut::Kernel(kernel) => registers.apply(row, rows, active, kernel),
                Shortcut::Single => self.run_single(row, rows, registers, turn),
                Shortcut::None => false,
            };
            // These two can be defined although an operand is not, which a kernel does not know.
            let may_settle = matches!(self.meaning, Meaning::Select | Meaning::SettledBy(_));
            if !is_done || (may_settle && !registers.is_defined(row, active)) {
                work += self.run_by_lane(index, registers, turn);
            }
        }
        work
    }

    #[inline(never)]
    fn run_single(&self, row: u32, rows: [u32; 3], registers: &mut Registers, turn: &Turn) -> bool {
        let (function, domain) = match self.meaning {
            Meaning::Real(function) => (function, None),
            Meaning::RealWhere(function, domain) => (function, Some(domain)),
            _ => return false,
        };
        registers.apply(row, rows, turn.active, |results, x, y, z| {
            each(results, x, y, z, |x, y, z| {
                let (x, y, z) = (float(x).into(), float(y).into(), float(z).into());
                (bits(function(x, y, z) as f32), domain.is_none_or(|domain| domain(x, y, z)))
            })
        })
    }

    #[inline(never)]
    fn run_by_lane(&self, index: u32, registers: &mut Registers, turn: &mut Turn) -> u64 {
        let mut cells = [(Scalar::Bool, Cell::ZERO); 4];
        for lane in turn.active.lanes() {
            for (cell, operand) in cells.iter_mut().zip(&self.operands[..self.count.into()]) {
                *cell = (operand.scalar, registers.get(operand.row_at(index), lane));
            }
            let result = self.meaning.apply(self.result.scalar, &cells[..self.count.into()]);
            let cell = result.unwrap_or_else(|fault| {
                turn.warn(lane, Undefined::Other(fault));
                Cell::UNDEFINED
            });
            registers.set(self.result.row + index, lane, cell);
        }
        (BY_LANE * turn.active.mask().count()).into()
    }
}

/// How much longer a meaning takes than a kernel.
const BY_LANE: u32 = 8;
