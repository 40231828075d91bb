//! Tells a fault from the error that reassociation brings.
//!
//! No fixed tolerance can: `fract(sin(x) * 43758.5)` turns one last bit into any number, and a
//! comparison turns it into another path. So each side runs again with the last bits of its inexact
//! results disturbed, and a symptom counts only if it is far larger than what that changes.

use rustc_hash::FxHashMap;

use super::outcome::Outcome;
use super::symptom::{Symptom, agree};
use super::trial::{Trial, convert};
use crate::compare::{AFTER, BEFORE, Matching, Side};
use crate::ir::{InstructionId, Module, Stage};
use crate::run::{Cell, Machine, Mask, Scalar};
use crate::spirv::Op;

/// How many disturbed runs of each side settle a symptom.
pub(super) const ROUNDS: u64 = 6;
/// By how many units in the last place a result is moved, at most.
const UNITS: i64 = 3;
/// How many times larger than the noise a difference must be.
const MARGIN: f64 = 4.0;

/// Keeps the symptoms that rounding cannot explain. Gives the work that this took.
pub(super) fn sift(
    matching: &Matching,
    trial: &Trial,
    outcomes: &[Outcome; 2],
    symptoms: &mut Vec<Symptom>,
    rounds: u64,
) -> u64 {
    let (mut work, mut is_exact) = (0, outcomes.each_ref().map(|outcome| !outcome.has_ended));
    for (round, side) in (0..rounds).flat_map(|round| [(round, BEFORE), (round, AFTER)]) {
        if is_exact[side] || symptoms.is_empty() {
            continue;
        }
        let (ir, usual) = (matching.module(side), &outcomes[side]);
        let mut noise = Noise {
            ir,
            round,
            random: fastrand::Rng::with_seed(round),
            assumes_finite: side == BEFORE
                && trial.setup.programs[side].stage != Some(Stage::Kernel),
            has_disturbed: false,
        };
        let disturbed = trial.run_by(side, 2 * usual.work, |machine| noise.step(machine));
        work += 2 * disturbed.work;
        is_exact[side] = !noise.has_disturbed;
        if !disturbed.has_ended
            || disturbed.is_discarded != usual.is_discarded
            || disturbed.undefined.is_some() != usual.undefined.is_some()
        {
            symptoms.clear();
        }
        let outputs: FxHashMap<_, _> =
            disturbed.outputs.iter().map(|it| (it.address, it)).collect();
        symptoms.retain(|symptom| match *symptom {
            Symptom::Output { address, scalar, cells } => outputs.get(&address).is_none_or(|it| {
                stands_out(scalar, cells, side, convert(it.cell, it.scalar, scalar))
            }),
            _ => true,
        });
    }
    work
}

fn stands_out(scalar: Scalar, cells: [Cell; 2], side: Side, disturbed: Cell) -> bool {
    let distance =
        |one: Cell, other: Cell| (scalar.number(one.bits) - scalar.number(other.bits)).abs();
    match (cells[side].defined, disturbed.defined) {
        (true, true) if cells[side] == disturbed || !cells[AFTER].defined => true,
        (true, true) => {
            let (noise, gap) = (distance(cells[side], disturbed), distance(cells[0], cells[1]));
            noise.is_finite() && (gap.is_nan() || MARGIN * noise < gap)
        }
        (was_defined, is_defined) => was_defined == is_defined,
    }
}

struct Noise<'a> {
    ir: &'a Module,
    /// The first rounds away from zero, the second towards it, and the others at random.
    round: u64,
    random: fastrand::Rng,
    /// A shader's compiler may assume that no result is infinite or NaN, so one that is counts as undefined.
    assumes_finite: bool,
    has_disturbed: bool,
}

impl Noise<'_> {
    fn step(&mut self, machine: &mut Machine) {
        let (next, lanes) = (machine.next(), *machine.active());
        machine.advance(1, &mut ());
        next.into_iter()
            .for_each(|instruction| self.doubt_close_call(machine, instruction, &lanes));
        if let Some(instruction) = next.filter(|&next| may_round(self.ir, next))
            && let Some(&result) = self.ir.results(instruction).first()
        {
            machine.alter(result, &lanes, |scalar, cell| self.disturb(scalar, cell));
        }
    }

    /// A comparison of two floats that differ only in their last bits may go either way.
    fn doubt_close_call(
        &mut self,
        machine: &mut Machine,
        instruction: InstructionId,
        lanes: &Mask,
    ) {
        let floats = Op::FOrdEqual as u32..=Op::FUnordGreaterThanEqual as u32;
        if !self.ir.op(instruction).is_some_and(|op| floats.contains(&(op as u32))) {
            return;
        }
        let (&[left, right], &[result]) =
            (&self.ir.spirv_operands(instruction)[..], self.ir.results(instruction))
        else {
            return;
        };
        let Some(shape) = machine.program().shape_of(left) else { return };
        let scalar = machine.program().shapes[shape].scalar;
        for lane in lanes.lanes() {
            let is_close = |(one, other): (Cell, Cell)| {
                let has_one_sign = scalar.number(one.bits) * scalar.number(other.bits) > 0.0;
                one != other && has_one_sign && agree(scalar, one, other)
            };
            if machine.cells(left, lane).zip(machine.cells(right, lane)).any(is_close) {
                machine.alter(result, &Mask::from_iter([lane]), |_, cell| cell.defined_if(false));
                self.has_disturbed = true;
            }
        }
    }

    fn disturb(&mut self, scalar: Scalar, cell: Cell) -> Cell {
        if !scalar.is_float() || !cell.defined {
            return cell;
        }
        // A result that ends in many zeros is most likely exact, as a loop's counter is.
        let is_exact = cell.bits.trailing_zeros() >= scalar.width() / 4;
        let units = match self.round {
            0 => UNITS,
            1 => -UNITS,
            _ => self.random.i64(-UNITS..=UNITS),
        };
        let disturbed = match scalar.number(cell.bits) {
            number if !number.is_finite() => cell.defined_if(!self.assumes_finite),
            number if is_exact || number.abs() < 1e-30 => cell,
            _ => Cell::of(cell.bits.wrapping_add_signed(units) & scalar.ones()),
        };
        self.has_disturbed |= disturbed != cell;
        disturbed
    }
}

fn may_round(ir: &Module, instruction: InstructionId) -> bool {
    use Op::*;
    ir.extended(instruction).is_some()
        || matches!(
            ir.op(instruction),
            Some(
                FAdd | FSub
                    | FMul
                    | FDiv
                    | FRem
                    | FMod
                    | FConvert
                    | Dot
                    | OuterProduct
                    | VectorTimesScalar
                    | MatrixTimesScalar
                    | VectorTimesMatrix
                    | MatrixTimesVector
                    | MatrixTimesMatrix
            )
        )
}
