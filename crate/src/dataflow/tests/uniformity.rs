//! Watches a run for a value, or a mask of lanes, that differs where it is said not to.

use super::{PASSES, options, shaders};
use crate::dataflow::{Dataflow, Uniformity};
use crate::ir::{InstructionId, Kind, Module, Type, ValueId};
use crate::run::{Machine, Mask, Observer, Program};
use crate::{Input, Lanes, RunOptions, read_ir};

pub(super) fn check(ir: &Module, options: &RunOptions) -> Result<usize, String> {
    hold_to_a_run(ir, options, &Uniformity::new(ir, &Dataflow::new(ir)))
}

fn hold_to_a_run(ir: &Module, options: &RunOptions, said: &Uniformity) -> Result<usize, String> {
    let Ok(mut machine) = Program::new(ir, options).and_then(|it| Machine::new(&it, options))
    else {
        return Ok(0);
    };
    let subgroup = options.subgroup_size as usize;
    // Where there are atomics, a run's subgroups take turns.
    let is_atomic =
        |it| ir.opcode(it).and_then(|it| it.name).is_some_and(|it| it.starts_with("Atomic"));
    let together = if ir.instructions.keys().any(is_atomic) { subgroup } else { usize::MAX };
    let mut watch = Watch { ir, said, subgroup, together, verdict: Ok(0) };
    machine.finish(&mut watch);
    watch.verdict
}

struct Watch<'a> {
    ir: &'a Module,
    said: &'a Uniformity,
    subgroup: usize,
    together: usize,
    verdict: Result<usize, String>,
}

impl Watch<'_> {
    /// How many neighbours agree on what differs within a group and no smaller.
    fn agreeing(&self, within: Option<Lanes>) -> usize {
        match within {
            Some(Lanes::Quad) => 1,
            Some(Lanes::Subgroup) => 4,
            Some(Lanes::Workgroup) => self.subgroup,
            None => self.together,
        }
    }

    fn claim(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        if let Ok(claims) = self.verdict {
            self.verdict = if holds { Ok(claims + 1) } else { Err(fault()) };
        }
    }

    fn value(&mut self, machine: &Machine, value: ValueId, lanes: &Mask, line: Option<u32>) {
        let (ir, size) = (self.ir, self.agreeing(self.said.values[value]));
        // Each lane has its own variables, at addresses of their own.
        if size == 1
            || ir.constant(value).is_some()
            || matches!(ir[ir.type_of(value)], Type::Pointer { .. })
        {
            return;
        }
        let agree = |(one, other): (usize, usize)| {
            let mut cells = machine.cells(value, one).zip(machine.cells(value, other));
            one / size != other / size
                || cells.all(|(a, b)| !a.defined || !b.defined || a.bits == b.bits)
        };
        let holds = lanes.lanes().zip(lanes.lanes().skip(1)).all(agree);
        self.claim(holds, || format!("{:?} differs on line {line:?}", ir.source_id(value)));
    }
}

impl Observer for Watch<'_> {
    fn instruction(&mut self, machine: &Machine, instruction: InstructionId, lanes: &Mask) {
        let (ir, line) = (self.ir, self.ir.source_line(instruction));
        if machine.lanes() < 2 || !machine.faults().is_empty() {
            return;
        }
        let has_result =
            matches!(ir.kind(instruction), Kind::Operation(_)) && ir.callee(instruction).is_none();
        let results = ir.results(instruction).iter().copied().filter(|_| has_result);
        for value in ir.operands(instruction).iter().map(|&it| ir.value(it)).chain(results) {
            self.value(machine, value, lanes, line);
        }
        let size = self.agreeing(self.said.instructions[instruction]);
        let is_together = |lane: usize| {
            lane.is_multiple_of(size) || lanes.contains(lane) == lanes.contains(lane - 1)
        };
        if size > 1 {
            self.claim((0..machine.lanes()).all(is_together), || {
                format!("only some lanes run line {line:?}")
            });
        }
    }
}

#[test]
fn the_check_notices_a_divergent_value_or_control_that_is_called_uniform() {
    let noticed = |damage: fn(&mut Uniformity), fault: &str| {
        (0..10).any(|seed| {
            let ir = read_ir(Input::Text(&shaders::shader(seed, true)), PASSES[1]).0.unwrap();
            let mut said = Uniformity::new(&ir, &Dataflow::new(&ir));
            damage(&mut said);
            hold_to_a_run(&ir, &options(0), &said).is_err_and(|found| found.contains(fault))
        })
    };
    assert!(noticed(|said| said.values.clear(), "differs"));
    assert!(noticed(|said| said.instructions.clear(), "only some lanes"));
}
