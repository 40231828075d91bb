//! What the routes of a module have in common. It is worked out for the first, and kept.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::ReadOptions;
use crate::dataflow::Dataflow;
use crate::diagnostic::Findings;
use crate::ir::{InstructionId, Module, OperandId, ValueId};
use crate::passes::promote::{Held, Promoted, Survey, Transfer, Variable};
use crate::pipeline;
use crate::spirv::Id;
use crate::stages::{Built, Checked};
use crate::trace::Correspondence;

pub(in crate::ide) struct Facts {
    pub dataflow: Dataflow,
    pub promoted: Promoted,
    /// The copies that propagation has made of each value.
    copies: FxHashMap<ValueId, Vec<ValueId>>,
    /// The load from a promoted variable that each id stands for.
    pub loads: FxHashMap<Id, InstructionId>,
    first_uses: OnceCell<FxHashMap<InstructionId, OperandId>>,
    options: ReadOptions,
    /// The stages have to know whether the module is faulty, when they run again.
    findings: Findings,
    /// For each pass, the IR as it found it.
    earlier: Vec<OnceCell<Option<(Module, Dataflow)>>>,
}

impl Facts {
    pub fn new(
        Built { ir, report, .. }: &Built,
        options: &ReadOptions,
        findings: &Findings,
    ) -> Self {
        let mut copies = FxHashMap::<_, Vec<_>>::default();
        for copy in ir.values.keys().filter(|&value| ir.original(value) != value) {
            copies.entry(ir.original(copy)).or_default().push(copy);
        }
        let loads = report.promotion.variables.iter().flat_map(|variable| &variable.loads);
        Self {
            dataflow: Dataflow::new(ir),
            promoted: Promoted::new(ir, &report.promotion),
            copies,
            loads: loads
                .filter_map(|load| Some((ir.origins.id(load.value)?, load.instruction)))
                .collect(),
            first_uses: OnceCell::new(),
            options: options.clone(),
            findings: findings.clone(),
            earlier: options.passes.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn copies(&self, value: ValueId) -> &[ValueId] {
        self.copies.get(&value).map_or(&[], Vec::as_slice)
    }

    /// The first operand in the text that has what a promoted variable's load or store moved.
    pub fn first_use(&self, correspondence: Correspondence, of: &Transfer) -> Option<OperandId> {
        let (promotion, printed) =
            (&correspondence.built.report.promotion, &correspondence.shown.printed);
        let find = || {
            let mut first = FxHashMap::<_, OperandId>::default();
            for (operand, span) in printed.operands.iter().filter(|(_, span)| span.end > 0) {
                let load =
                    correspondence.mentioned(operand).and_then(|id| self.loads.get(&id).copied());
                let loaded = load.and_then(|load| self.promoted.transfer(promotion, load));
                let loaded = loaded.and_then(|(variable, load)| Some((variable, load.before?)));
                let store = match self.promoted.held(promotion, operand).or(loaded) {
                    Some((variable, Held::Stored(store))) => {
                        Some(variable.stores[store].instruction)
                    }
                    _ => None,
                };
                for transfer in load.into_iter().chain(store) {
                    let earliest = first.entry(transfer).or_insert(operand);
                    if span.start < printed.operands[*earliest].start {
                        *earliest = operand;
                    }
                }
            }
            first
        };
        self.first_uses.get_or_init(find).get(&of.instruction).copied()
    }

    pub fn survey<'a>(&'a self, ir: &'a Module) -> Survey<'a> {
        Survey::new(ir, &self.dataflow)
    }

    /// An IR in which an instruction still reads or writes memory. For a promoted variable that is
    /// the one before the pass, which is built again. Its handles are the same, since an edit only
    /// adds to the arenas.
    pub fn with_memory<'a>(
        &'a self,
        correspondence: Correspondence<'a>,
        instruction: InstructionId,
    ) -> Option<(&'a Module, &'a Dataflow)> {
        let Correspondence { checked, built, .. } = correspondence;
        match self.promoted.transfer(&built.report.promotion, instruction) {
            Some((variable, _)) => self.before(checked, variable),
            None => Some((&built.ir, &self.dataflow)),
        }
    }

    fn before(&self, checked: &Checked, variable: &Variable) -> Option<(&Module, &Dataflow)> {
        let rebuild = || {
            let mut options = self.options.clone();
            options.passes.truncate(variable.pass);
            let ir =
                pipeline::build(checked, &options, &mut self.findings.clone(), &mut |_| {})?.ir;
            let dataflow = Dataflow::new(&ir);
            Some((ir, dataflow))
        };
        let (ir, dataflow) = self.earlier[variable.pass].get_or_init(rebuild).as_ref()?;
        Some((ir, dataflow))
    }
}
