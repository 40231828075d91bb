//! Which values and controls differ between the lanes that run them together, and why.
//!
//! Lanes follow the tree: they part at a branch and meet again after its control. Memory that they
//! share holds the same for all at one address, but for a lane's own writes since the last barrier.
//! That is so unless the shader has a data race.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::dependence::{Dependences, Node, Nodes, Question, Search, Site};
use super::lanes::{self, Spread};
use super::{Dataflow, Place};
use crate::ir::{ControlId, Decorations, FunctionId, InstructionId, Module, ValueId};
use crate::limits;
use crate::sort::SharedSort;
use crate::spirv::Decoration;
use crate::table::table;
use crate::{Direction, Lanes};

/// Each entry is the smallest group of lanes within which something may differ.
pub(crate) struct Uniformity {
    pub values: SecondaryMap<ValueId, Option<Lanes>>,
    /// Whether lanes take different blocks of a control, or leave a loop at different times.
    pub controls: SecondaryMap<ControlId, Option<Lanes>>,
    /// Whether some lanes run an instruction and others do not.
    pub instructions: SecondaryMap<InstructionId, Option<Lanes>>,
    /// In the order of the text.
    pub hazards: Vec<Hazard>,
    /// False if a limit was met, so that something may be called divergent that is not.
    pub is_exact: bool,
}

/// A derivative or a barrier that only some of the lanes that it needs may reach.
pub(crate) struct Hazard {
    pub instruction: InstructionId,
    pub needs: Lanes,
    /// None past the number of warnings that are listed.
    pub cause: Option<Cause>,
}

/// A shortest chain of dependences from something that differs between lanes to a branch.
pub(crate) struct Cause {
    /// The input that it starts at. Without one, it starts at its first site.
    pub input: Option<Place>,
    pub sites: Vec<Site>,
    /// False if some were left out of the middle.
    pub is_whole: bool,
}

const GROUPS: [Lanes; 3] = [Lanes::Quad, Lanes::Subgroup, Lanes::Workgroup];

impl Uniformity {
    pub fn new(ir: &Module, dataflow: &Dataflow) -> Self {
        let mut all = Dependences::new(ir, dataflow, Question::Uniformity);
        let mut sources = sources(ir, dataflow, &mut all);
        let mut choosers = choosers(ir, &mut all);
        let is_exact = all.finish();
        let inputs = all.initial.iter();
        sources
            .extend(inputs.filter_map(|(place, &node)| Some((lanes::of_memory(ir, place)?, node))));
        let mut found = Self {
            values: table(ir.values.len()),
            controls: table(ir.controls.len()),
            instructions: table(ir.instructions.len()),
            hazards: Vec::new(),
            is_exact,
        };
        let mut search = Search::new(&all.graph, Direction::Forward);
        let mut groups = SecondaryMap::<Node, Option<Lanes>>::new();
        for group in GROUPS {
            let done = search.reached(0).len();
            search.run(sources.iter().filter(|source| source.0 == group).map(|source| source.1));
            let mut seen = 0;
            while group == Lanes::Workgroup && search.reached(seen).len() > 0 {
                let chosen = search.reached(seen).filter_map(|node| choosers.remove(&node));
                let chosen: Vec<_> = chosen.flatten().collect();
                seen += search.reached(seen).len();
                search.run(chosen);
            }
            for node in search.reached(done) {
                groups[node].get_or_insert(group);
                if let Site::Value(value) = all.graph.site(node) {
                    found.values[value].get_or_insert(group);
                }
            }
        }
        for instruction in ir.instructions.keys() {
            found.instructions[instruction] = all.runs(instruction).and_then(|runs| groups[runs]);
        }
        for &(control, choice) in &all.choices {
            found.controls[control] = groups[choice];
        }
        let can_run = functions_that_can_run(ir, dataflow);
        all.special.shared_sort_by_key(|&instruction| dataflow.flow.scopes.time(instruction));
        for &instruction in &all.special {
            if let Some(needs) = lanes::needed_by(ir, instruction)
                && found.instructions[instruction].is_some_and(|group| group <= needs)
                && dataflow.flow.function(instruction).is_some_and(|it| can_run.contains(it))
            {
                let is_listed = found.hazards.len() < limits::DIAGNOSTICS;
                let cause =
                    all.runs(instruction).filter(|_| is_listed).map(|it| cause(&all, &search, it));
                found.hazards.push(Hazard { instruction, needs, cause });
            }
        }
        found
    }
}

/// The operations and parameters that differ between lanes to begin with.
fn sources(ir: &Module, dataflow: &Dataflow, all: &mut Dependences) -> Vec<(Lanes, Node)> {
    let mut sources = Vec::new();
    for instruction in all.special.clone() {
        if let Spread::Always(Some(group)) = lanes::of_operation(ir, instruction) {
            sources.push((group, all.whole(instruction)));
            for &result in ir.results(instruction) {
                sources.extend(all.value(result).into_iter().map(|node| (group, node)));
            }
        }
    }
    // A kernel's arguments are the same for all. Nothing is known of any other caller's.
    let is_open = |function| {
        !ir.is_entry_point(function)
            && (dataflow.flow.calls(function).is_empty() || is_linked(ir, function))
    };
    for function in ir.functions().filter(|&function| is_open(function)) {
        for &parameter in ir.function_parameters(function) {
            sources.extend(all.value(parameter).into_iter().map(|node| (Lanes::Quad, node)));
        }
    }
    sources
}

/// The results of the operations that are [`Spread::BetweenSubgroups`], by a node for their operands.
fn choosers(ir: &Module, all: &mut Dependences) -> FxHashMap<Node, Nodes> {
    let mut choosers = FxHashMap::default();
    for instruction in all.special.clone() {
        if let (Spread::BetweenSubgroups, &[result]) =
            (lanes::of_operation(ir, instruction), ir.results(instruction))
        {
            choosers.insert(all.whole(instruction), all.value(result));
        }
    }
    choosers
}

fn is_linked(ir: &Module, function: FunctionId) -> bool {
    ir.decorations(ir.function_value(function)).has(Decoration::LinkageAttributes)
}

/// Those that an entry point calls, or all if the module has none.
fn functions_that_can_run(ir: &Module, Dataflow { flow, .. }: &Dataflow) -> EntitySet<FunctionId> {
    let (mut functions, mut can_run) = (Vec::from_iter(ir.functions()), EntitySet::new());
    functions.shared_sort_by_key(|&function| std::cmp::Reverse(flow.rank(function)));
    for function in functions {
        let mut callers = flow.calls(function).iter().filter_map(|&call| flow.function(call));
        if ir.entry_points().is_empty()
            || ir.is_entry_point(function)
            || callers.any(|it| can_run.contains(it))
        {
            can_run.insert(function);
        }
    }
    can_run
}

fn cause(all: &Dependences, search: &Search, runs: Node) -> Cause {
    let (mut sites, mut first, mut is_whole) = (Vec::new(), runs, true);
    for node in search.way_back(runs) {
        let site = all.graph.site(node);
        if !matches!(site, Site::None | Site::Merge(_)) && sites.last() != Some(&site) {
            if sites.len() == limits::CAUSE_STEPS {
                is_whole = false;
                sites.pop();
            }
            sites.push(site);
        }
        first = node;
    }
    sites.reverse();
    let input =
        all.initial.iter().find(|&(_, &node)| node == first).map(|(place, _)| place.clone());
    Cause { input, sites, is_whole }
}
