//! Lists, for each id that crosses an exit, its definition, its hops and its uses.
//!
//! Every argument in the IR belongs to a trace: that of its value or, for a constant, that of the
//! phi that receives it. All traces together are as large as the IR, since each stops at a phi.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::Correspondence;
use crate::diagnostic::Finding;
use crate::ir::Subject;
use crate::ir::{BlockRole, Event, OperandId, Target, ValueId};
use crate::passes::promote::{Transfer, Variable};
use crate::sort::SharedSort;
use crate::spirv::{Id, Op};
use crate::text::Span;
use crate::{Hop, Trace, limits};

struct Tracer<'a> {
    correspondence: Correspondence<'a>,
    drafts: Vec<Draft>,
    positions: FxHashMap<Subject, usize>,
    /// The trace that gets the uses of an id that the IR has no value of its own for: a phi with
    /// one edge, or a promoted variable's pointers and loads.
    aliases: SecondaryMap<Id, Option<Subject>>,
    /// The values that hold something with a trace, other than under its own id.
    holders: Vec<ValueId>,
    places: usize,
    /// Of the ids in the traces.
    bytes: usize,
}

struct Draft {
    trace: Trace,
    /// The receiver of the trace's last hop.
    last: Option<ValueId>,
}

impl Correspondence<'_> {
    /// In the order of their definitions in the assembly. Past a limit there are none, but a warning.
    pub fn traces(&self) -> Result<Vec<Trace>, Finding> {
        let mut tracer = Tracer {
            correspondence: *self,
            drafts: Vec::new(),
            positions: FxHashMap::default(),
            aliases: SecondaryMap::new(),
            holders: Vec::new(),
            places: 0,
            bytes: 0,
        };
        tracer.phis();
        self.built.report.promotion.variables.iter().for_each(|variable| tracer.variable(variable));
        tracer.hops();
        tracer.uses();
        if tracer.is_full() {
            let message = format!(
                "the traces are left out, since they would hold more than {} places or {} MiB of \
                 ids, which is the limit; ask for one value's route instead",
                limits::TRACE_PLACES,
                limits::TRACE_BYTES >> 20
            );
            return Err(Finding::warning(limits::TRACES_TOO_LARGE, Span::default(), message));
        }
        let mut traces: Vec<_> = tracer.drafts.into_iter().map(|draft| draft.trace).collect();
        traces.shared_sort_by_key(|trace| trace.definition.assembly.line);
        Ok(traces)
    }
}

impl Tracer<'_> {
    fn is_full(&self) -> bool {
        self.places > limits::TRACE_PLACES || self.bytes > limits::TRACE_BYTES
    }

    fn draft(&mut self, subject: Subject) -> &mut Draft {
        let position = *self.positions.entry(subject).or_insert_with(|| {
            let (id, definition) =
                (self.correspondence.name(subject).into(), self.correspondence.definition(subject));
            self.places += 1;
            let (hops, uses) = (Vec::new(), Vec::new());
            let trace = Trace { id, definition, hops, uses, stores: None, loads: None };
            self.drafts.push(Draft { trace, last: None });
            self.drafts.len() - 1
        });
        &mut self.drafts[position]
    }

    fn phis(&mut self) {
        let checked = self.correspondence.checked;
        let functions = checked.program.functions.iter().filter(|function| function.sound);
        for index in functions
            .flat_map(|function| function.blocks.values())
            .flat_map(|block| block.instructions())
        {
            if let (Some(Op::Phi), Some(id)) =
                (checked.module[index].op, checked.module[index].result)
            {
                let is_alias = self.draft(Subject::Id(id)).trace.definition.ir.is_none();
                self.aliases[id] = is_alias.then_some(Subject::Id(id));
            }
        }
    }

    fn variable(&mut self, variable: &Variable) {
        let (correspondence, origins) =
            (self.correspondence, &self.correspondence.built.ir.origins);
        let Some(subject) = correspondence.built.subject(variable.pointer) else { return };
        let places = |touches: &[Transfer]| {
            Some(
                touches.iter().map(|touch| correspondence.instruction(touch.instruction)).collect(),
            )
        };
        self.places += variable.stores.len() + variable.loads.len();
        let trace = &mut self.draft(subject).trace;
        (trace.stores, trace.loads) = (places(&variable.stores), places(&variable.loads));
        let loads =
            variable.loads.iter().filter(|load| load.replacement.is_some()).map(|load| load.value);
        let pointers = variable
            .chains
            .iter()
            .map(|&chain| correspondence.built.ir.results(chain)[0])
            .chain([variable.pointer]);
        // What a load reads, and what an extract or an insert starts from, may be any stored value.
        let stored = variable.stores.iter().map(|store| store.value).chain([variable.initializer]);
        self.holders.extend(
            stored
                .chain(variable.values.iter().copied())
                .chain(variable.loads.iter().filter_map(|load| load.replacement)),
        );
        for id in loads.chain(pointers).filter_map(|removed| origins.id(removed)) {
            self.aliases[id] = Some(subject);
        }
    }

    /// Takes the targets in the order in which values reach them, so inner hops come first.
    fn hops(&mut self) {
        let ir = &self.correspondence.built.ir;
        for event in ir.walk_all() {
            let Event::Close(control) = event else { continue };
            let (bodies, others): (Vec<_>, Vec<_>) =
                ir.blocks(control).iter().partition(|&&block| ir.role(block) == BlockRole::Body);
            for target in
                others.into_iter().chain(bodies).map(Target::Block).chain([Target::After(control)])
            {
                for &receiver in ir.receivers(target) {
                    self.arrivals(target, receiver);
                }
            }
        }
    }

    fn arrivals(&mut self, target: Target, receiver: ValueId) {
        let built = self.correspondence.built;
        let Some(own) = built.subject(receiver).filter(|_| !self.is_full()) else { return };
        self.holders.push(receiver);
        let is_variable = self
            .positions
            .get(&own)
            .is_some_and(|&position| self.drafts[position].trace.stores.is_some());
        if built.ir.carried[receiver].is_some() {
            // A control with no exit has a result all the same.
            self.hop(own, target, receiver);
        }
        for argument in built.ir.inputs(receiver) {
            if self.is_full() {
                return;
            }
            let passed = built.subject(built.ir.value(argument)).unwrap_or(own);
            for subject in
                [Some(passed), (is_variable && passed != own).then_some(own)].into_iter().flatten()
            {
                self.places += 1;
                let exit = self.correspondence.exit(argument);
                self.hop(subject, target, receiver).exits.push(exit);
            }
        }
    }

    fn hop(&mut self, subject: Subject, target: Target, receiver: ValueId) -> &mut Hop {
        let correspondence = self.correspondence;
        if self.draft(subject).last.replace(receiver) != Some(receiver) {
            let into = correspondence.built.merged_subject(receiver);
            self.places += 1;
            self.bytes += into.map_or(0, |into| correspondence.name(into).len());
            let arrives = correspondence.place(
                correspondence.shown.printed.values[receiver],
                correspondence.definition_span(into.unwrap_or(subject)),
            );
            let (control, into) = (
                correspondence.control_name(target).into(),
                into.map(|into| correspondence.name(into).into()),
            );
            self.draft(subject).trace.hops.push(Hop { control, exits: Vec::new(), arrives, into });
        }
        self.draft(subject).trace.hops.last_mut().expect("the receiver has a hop")
    }

    fn uses(&mut self) {
        let (ir, printed) = (&self.correspondence.built.ir, &self.correspondence.shown.printed);
        let mut is_traced = EntitySet::new();
        let mut sources = self
            .positions
            .keys()
            .filter_map(|&subject| self.correspondence.built.ir.origins.value(subject))
            .collect::<Vec<_>>();
        sources.append(&mut self.holders);
        let mut uses = Vec::new();
        for value in sources.into_iter().filter(|&value| is_traced.insert(value)) {
            uses.extend(ir.uses(value).filter(|&operand| ir.edge_of(operand).is_none()));
        }
        uses.shared_sort_by_key(|&operand| printed.operands[operand].start);
        uses.into_iter().for_each(|operand| self.add_use(operand));
    }

    fn add_use(&mut self, operand: OperandId) {
        let correspondence = self.correspondence;
        let alias = correspondence.mentioned(operand).and_then(|id| self.aliases[id]);
        let subject =
            alias.or_else(|| correspondence.built.subject(correspondence.built.ir.value(operand)));
        if let Some(&position) = subject.and_then(|subject| self.positions.get(&subject))
            && !self.is_full()
        {
            self.places += 1;
            self.drafts[position].trace.uses.push(correspondence.operand(operand));
        }
    }
}
