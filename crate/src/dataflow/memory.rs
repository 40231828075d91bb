//! The versions of memory: a [`History`] for each place that is asked about, joined up over calls.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cranelift_entity::EntitySet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::effects::Effects;
use super::lanes;
use super::{Effect, Flow, History, Index, Place, Pointers, Region, Root, State, StateId, Write};
use crate::ir::{FunctionId, InstructionId, Module, Source};
use crate::sort::SharedSort;
use crate::spirv::Op;
use crate::{Lanes, limits};

/// A call that touches more places of one root counts as touching any of it.
const MOST_PLACES_OF_A_CALL: usize = 64;
/// What each effect of each call counts for towards [`limits::MEMORY_STEPS`].
const STEPS_OF_A_CALL: usize = 32;

/// What one part of memory holds over some stretch of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Version {
    history: u32,
    pub state: StateId,
}

impl Version {
    /// Another state of the same part.
    pub fn with(self, state: StateId) -> Self {
        Self { state, ..self }
    }
}

pub(crate) type Versions = SmallVec<[Version; 4]>;

pub(crate) struct Memory<'a> {
    pub(super) ir: &'a Module,
    pub(super) flow: &'a Flow,
    pub(super) pointers: &'a Pointers,
    surveyed: FxHashSet<Region>,
    effects: FxHashMap<(FunctionId, Region), Rc<Effects>>,
    histories: IndexMap<(FunctionId, Place), History<'a>, FxBuildHasher>,
    /// The histories of each place's parts.
    parts: FxHashMap<(FunctionId, Place), Rc<[u32]>>,
    /// Those that count as writes to all shared memory.
    barriers: Vec<InstructionId>,
    cost: usize,
}

impl<'a> Memory<'a> {
    pub(super) fn new(ir: &'a Module, flow: &'a Flow, pointers: &'a Pointers) -> Self {
        let (surveyed, effects, histories, parts, barriers, cost) = Default::default();
        Self { ir, flow, pointers, surveyed, effects, histories, parts, barriers, cost }
    }

    /// Takes each barrier of a workgroup for a write that replaces all shared memory.
    pub(super) fn with_barriers(self) -> Self {
        let is_barrier = |&it: &InstructionId| {
            self.ir.op(it) == Some(Op::ControlBarrier)
                && lanes::needed_by(self.ir, it) == Some(Lanes::Workgroup)
        };
        Self { barriers: self.ir.instructions.keys().filter(is_barrier).collect(), ..self }
    }

    /// The places of some regions that each function or its callees may write, among others.
    pub(super) fn writes(
        &mut self,
        regions: impl Iterator<Item = Region>,
    ) -> impl Iterator<Item = (FunctionId, &Place)> {
        regions.for_each(|region| self.survey(region));
        self.effects.iter().flat_map(|(&(function, _), effects)| {
            effects.writes.iter().map(move |write| (function, &write.place))
        })
    }

    /// Whether it has stopped telling the parts of a root apart, since parts times writes can be
    /// quadratic. Its answers then miss nothing, but may hold writes that cannot reach.
    pub fn is_coarse(&self) -> bool {
        self.cost > limits::MEMORY_STEPS
    }

    /// Whether a global variable is better not asked about, since variables times calls can be
    /// quadratic. Any write among [`Pointers::accesses`] is then to be taken to reach any read.
    pub(super) fn is_too_costly(&self, place: &Place) -> bool {
        self.is_coarse()
            && matches!(place.root, Root::Variable(_) if !place.root.is_local(self.ir))
            && !self.surveyed.contains(&place.region)
            && !self.pointers.is_open(place.region)
    }

    /// What a place holds just before an instruction, part by part.
    pub fn versions(&mut self, at: InstructionId, place: &Place) -> Versions {
        let Some(function) = self.flow.function(at) else { return Versions::new() };
        self.survey(place.region);
        let key = (function, if self.is_coarse() { place.anywhere() } else { place.clone() });
        let parts = self.parts.get(&key).cloned().unwrap_or_else(|| {
            let parts = self.split(function, &key.1);
            self.parts.insert(key, parts.clone());
            parts
        });
        parts.iter().map(|&history| self.version(history, at)).collect()
    }

    pub fn state(&self, version: Version) -> &State {
        &self.histories[version.history as usize].states[version.state]
    }

    /// The function and the part of memory that a version is of.
    pub fn location(&self, version: Version) -> (FunctionId, &Place) {
        let ((function, place), _) =
            self.histories.get_index(version.history as usize).expect("a version has a history");
        (*function, place)
    }

    /// For a version that a call writes, the callee's versions at each of its `ret`s.
    pub fn returned(&mut self, version: Version) -> Vec<(InstructionId, Version)> {
        let (ir, flow, pointers) = (self.ir, self.flow, self.pointers);
        let &State::Written { instruction: call, .. } = self.state(version) else {
            return Vec::new();
        };
        let Some(callee) = ir.callee(call) else { return Vec::new() };
        let place = self.location(version).1.clone();
        let (mut inside, mut found) = (Vec::new(), Vec::new());
        for (position, &parameter) in ir.function_parameters(callee).iter().enumerate() {
            let passed = ir.operand_value(call, position + 1);
            let passed = passed.and_then(|passed| pointers.place(ir, passed));
            if let Some((passed, parameter)) = passed.zip(pointers.place(ir, parameter))
                && pointers.may_overlap(ir, passed, &place)
            {
                let is_inside = passed.root == place.root && !passed.is_anywhere;
                inside.push(match is_inside && !place.is_anywhere {
                    true => parameter.element(outside(&place).skip(passed.path.len())),
                    false => parameter.anywhere(),
                });
            }
        }
        let is_global = matches!(place.root, Root::Variable(_)) && !place.root.is_local(ir);
        let reaches_past_parameters = |write: &Effect| {
            !matches!(write.place.root, Root::Parameter(_))
                && !write.place.root.is_local(ir)
                && pointers.may_overlap(ir, &write.place, &place)
        };
        if self.effects_in(callee, place.region).writes.iter().any(reaches_past_parameters) {
            inside.push(match is_global {
                true => Place { path: outside(&place).collect(), ..place },
                false => Place::whole(Root::Unknown, place.region),
            });
        }
        for place in &inside {
            for &exit in flow.returns(callee) {
                found.extend(self.versions(exit, place).into_iter().map(|found| (exit, found)));
            }
        }
        found
    }

    /// For a version at its function's entry, what the same memory holds just before `call`.
    pub fn passed(&mut self, version: Version, call: InstructionId) -> Versions {
        let place = self.location(version).1;
        let place = Place { path: outside(place).collect(), ..place.clone() };
        self.in_caller(&place, call).map_or(Versions::new(), |place| self.versions(call, &place))
    }

    /// Whether a version at its function's entry can be the memory's first: it is of the function's
    /// own variable, or the function is an entry point or is never called.
    pub fn starts_here(&self, version: Version) -> bool {
        let (function, place) = self.location(version);
        place.root.is_local(self.ir)
            || self.flow.calls(function).is_empty()
            || self.ir.is_entry_point(function)
    }

    /// Whether an instruction, or anything that it calls, may write some of a place.
    pub fn may_write(&mut self, instruction: InstructionId, place: &Place) -> bool {
        let Some(function) = self.flow.function(instruction) else { return false };
        self.is_too_costly(place) || {
            self.survey(place.region);
            let effects = self.effects_in(function, place.region);
            let mut writes = effects.writes_of(instruction);
            writes.any(|write| self.pointers.may_overlap(self.ir, place, &write.place))
        }
    }

    /// A callee's place as its caller knows it. None for the callee's own variables.
    fn in_caller(&self, place: &Place, call: InstructionId) -> Option<Place> {
        let ir = self.ir;
        let Root::Parameter(parameter) = place.root else {
            return (!place.root.is_local(ir)).then(|| place.clone());
        };
        let Source::FunctionParameter(_, position) = ir.source(parameter) else { return None };
        let passed = self.pointers.place(ir, ir.operand_value(call, position as usize + 1)?)?;
        Some(match place.is_anywhere {
            true => passed.anywhere(),
            false => passed.element(place.path.iter().copied()),
        })
    }

    fn effects_in(&self, function: FunctionId, region: Region) -> Rc<Effects> {
        self.effects.get(&(function, region)).cloned().unwrap_or_default()
    }

    fn split(&mut self, function: FunctionId, place: &Place) -> Rc<[u32]> {
        let mut histories = Vec::new();
        for part in self.effects_in(function, place.region).parts(self.ir, place) {
            if self.is_coarse() {
                return [self.history(function, place.anywhere())].into();
            }
            histories.push(self.history(function, part));
        }
        histories.into()
    }

    fn history(&mut self, function: FunctionId, place: Place) -> u32 {
        let key = (function, place);
        self.histories.get_index_of(&key).unwrap_or_else(|| {
            let (effects, place) = (self.effects_in(function, key.1.region), &key.1);
            let writes = effects.overlapping(self.ir, self.pointers, place).into_iter();
            let writes = writes.map(|write| Write {
                instruction: write.instruction,
                replaces: write.replaces && write.place.covers(place),
            });
            let history = History::new(self.ir, self.flow, writes).following_selectors();
            self.cost += history.cost;
            self.histories.insert_full(key, history).0
        }) as u32
    }

    fn version(&mut self, history: u32, at: InstructionId) -> Version {
        let states = &mut self.histories[history as usize];
        let (cost, state) = (states.cost, states.before(at));
        self.cost = self.cost.saturating_add(states.cost - cost + 1);
        Version { history, state }
    }

    /// Lists each function's effects on a region. Callees come first, and add to their callers'.
    fn survey(&mut self, region: Region) {
        if !self.surveyed.insert(region) {
            return;
        }
        let flow = self.flow;
        let mut waiting = BTreeMap::<_, Vec<Effect>>::new();
        let add = |waiting: &mut BTreeMap<_, Vec<_>>, effect: Effect| {
            if let Some(function) = flow.function(effect.instruction) {
                waiting.entry((flow.rank(function), function)).or_default().push(effect);
            }
        };
        let own = self.pointers.effects(self.ir, region);
        // A recursive call has no summary yet, so it may do anywhere what anything does.
        for is_write in [false, true] {
            if own.iter().any(|it| it.is_write == is_write && !it.place.root.is_local(self.ir)) {
                self.cost = self.cost.saturating_add(STEPS_OF_A_CALL * flow.recursive_calls.len());
                for &instruction in &flow.recursive_calls {
                    let place = Place::whole(Root::Unknown, region);
                    add(&mut waiting, Effect { instruction, place, is_write, replaces: false });
                }
            }
        }
        let shared = own.iter().filter(|it| it.is_write && it.place.is_shared(self.ir));
        let roots: BTreeSet<_> =
            shared.filter(|_| !self.barriers.is_empty()).map(|it| it.place.root).collect();
        self.cost = self.cost.saturating_add(roots.len().saturating_mul(self.barriers.len()));
        for &root in roots.iter().filter(|_| !self.is_coarse()) {
            let owner = root.pointer().and_then(|pointer| match self.ir.source(pointer) {
                Source::FunctionParameter(function, _) => Some(function),
                _ => None,
            });
            for &instruction in
                self.barriers.iter().filter(|&&it| owner.is_none() || flow.function(it) == owner)
            {
                let place = Place::whole(root, region);
                add(&mut waiting, Effect { instruction, place, is_write: true, replaces: true });
            }
        }
        own.into_iter().for_each(|effect| add(&mut waiting, effect));
        while let Some(((_, function), effects)) = waiting.pop_first() {
            self.effects.insert((function, region), Rc::new(Effects::new(effects)));
            let calls = flow.calls(function);
            let summary =
                if calls.is_empty() { Vec::new() } else { self.summary(function, region) };
            let steps = calls.len().saturating_mul(STEPS_OF_A_CALL * summary.len());
            self.cost = self.cost.saturating_add(steps);
            for &call in calls {
                if !flow.recurses(call, function) {
                    for effect in &summary {
                        let Some(place) = self.in_caller(&effect.place, call) else { continue };
                        add(&mut waiting, Effect { instruction: call, place, ..*effect });
                    }
                }
            }
        }
    }

    /// A function's effects on memory that outlives it, each place once. One `replaces` if no path
    /// returns without writing it.
    fn summary(&mut self, function: FunctionId, region: Region) -> Vec<Effect> {
        let (ir, effects) = (self.ir, self.effects_in(function, region));
        let mut summary: Vec<&Effect> = (effects.reads.iter().chain(&effects.writes))
            .filter(|effect| self.flow.is_live(effect.instruction))
            .filter(|effect| !effect.place.root.is_local(ir))
            .collect();
        summary.shared_sort_by_key(|&effect| (effect.is_write, &effect.place));
        summary.dedup_by_key(|&mut effect| (effect.is_write, &effect.place));
        let mut merged = Vec::new();
        for group in
            summary.chunk_by(|a, b| (a.is_write, a.place.root) == (b.is_write, b.place.root))
        {
            if group.len() > MOST_PLACES_OF_A_CALL {
                let place = group[0].place.anywhere();
                merged.push(Effect { place, replaces: false, ..*group[0] });
                continue;
            }
            for &effect in group {
                let replaces = effect.is_write && self.always_writes(function, &effect.place);
                merged.push(Effect { replaces, ..effect.clone() });
            }
        }
        merged
    }

    fn always_writes(&mut self, function: FunctionId, place: &Place) -> bool {
        if !place.is_exact() || self.is_coarse() {
            return false;
        }
        let (history, flow) = (self.history(function, place.clone()), self.flow);
        let exits = flow.returns(function).iter();
        let mut work: Vec<_> = exits.map(|&exit| self.version(history, exit).state).collect();
        let mut seen = EntitySet::new();
        while let Some(state) = work.pop() {
            if seen.insert(state) {
                work.extend(self.state(Version { history, state }).inputs());
            }
        }
        !seen.contains(StateId::ENTRY)
    }
}

fn outside(place: &Place) -> impl Iterator<Item = Index> {
    place.path.iter().map(|index| index.outside())
}
