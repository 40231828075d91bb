//! Which stores reach a load, and which loads a store reaches, component by component.
//!
//! It searches the function's own graph, not the IR: the selector of an irreducible cycle merges
//! paths that no run takes. A variable is split into *atoms*, the largest parts that every load and
//! store either covers or misses. For one atom, a store that covers it hides those before.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cfg::{BlockId, Digraph, Dominators, Function};
use crate::passes::promote::{Transfer, Variable};
use crate::spirv::InstructionIndex;
use crate::trace::Correspondence;

/// Ends the path of an atom that is all the elements that no load or store names on its own.
const THE_REST: u32 = u32::MAX;

/// The stores that reach a load or the loads that a store reaches, and the ways between.
#[derive(Default)]
pub(super) struct Reach<'a> {
    /// In the order of the text.
    pub touches: Vec<&'a Transfer>,
    /// Whether part of what a load reads may not have been stored at all.
    pub sees_initializer: bool,
    /// The edges on the way, by the labels at their ends.
    pub edges: FxHashSet<(InstructionIndex, InstructionIndex)>,
}

#[derive(Clone, Copy)]
struct Event<'a> {
    index: InstructionIndex,
    touch: &'a Transfer,
    is_store: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Backwards,
    Forwards,
}

/// What one search of one atom meets.
#[derive(Default)]
struct Met {
    events: Vec<usize>,
    entry: bool,
    edges: FxHashSet<(InstructionIndex, InstructionIndex)>,
}

/// A variable's loads and stores, in the one function that has them.
pub(super) struct Timeline<'a> {
    correspondence: Correspondence<'a>,
    variable: &'a Variable,
    function: &'a Function,
    predecessors: Digraph,
    reached: Dominators,
    /// In the order of the text.
    events: Vec<Event<'a>>,
}

impl<'a> Timeline<'a> {
    /// None for a variable that nothing touches.
    pub fn new(correspondence: Correspondence<'a>, variable: &'a Variable) -> Option<Self> {
        let touches = variable
            .stores
            .iter()
            .map(|store| (store, true))
            .chain(variable.loads.iter().map(|load| (load, false)));
        let event = |(touch, is_store): (&'a Transfer, _)| {
            Some(Event { index: correspondence.origin(touch.instruction)?, touch, is_store })
        };
        let mut events: Vec<_> = touches.filter_map(event).collect();
        events.sort_by_key(|event| event.index);
        let (functions, first) = (&correspondence.checked.program.functions, events.first()?.index);
        let function =
            functions.get(functions.partition_point(|function| function.last < first))?;
        let (predecessors, reached) =
            (function.successors.reversed(), Dominators::new(&function.successors, BlockId::ENTRY));
        Some(Self { correspondence, variable, function, predecessors, reached, events })
    }

    /// For a load, the stores that reach it. For a store, the loads that it reaches.
    pub fn reach(&self, touch: &Transfer) -> Reach<'a> {
        let (mut reach, mut found) = (Reach::default(), vec![false; self.events.len()]);
        let start =
            self.events.iter().position(|event| event.touch.instruction == touch.instruction);
        let Some(start) = start.filter(|&start| self.reached.reaches(self.block(start))) else {
            return reach;
        };
        for atom in self.atoms(&touch.path) {
            let met = if self.events[start].is_store {
                let mut met = self.search(&atom, &[start], Direction::Forwards);
                let back = self.search(&atom, &met.events, Direction::Backwards);
                met.edges.retain(|edge| back.edges.contains(edge));
                met
            } else {
                self.search(&atom, &[start], Direction::Backwards)
            };
            met.events.iter().for_each(|&event| found[event] = true);
            reach.sees_initializer |= met.entry;
            reach.edges.extend(met.edges);
        }
        reach.touches = self
            .events
            .iter()
            .zip(found)
            .filter(|(_, found)| *found)
            .map(|(event, _)| event.touch)
            .collect();
        reach
    }

    /// Goes from each of `starts` until a store covers the atom. Backwards it meets those stores,
    /// and forwards the loads on the way.
    fn search(&self, atom: &[u32], starts: &[usize], direction: Direction) -> Met {
        let forwards = direction == Direction::Forwards;
        let label = |block: BlockId| self.function.blocks[block].label;
        let (mut met, mut seen) = (Met::default(), EntitySet::new());
        let mut work: Vec<_> =
            starts.iter().map(|&start| (self.block(start), Some(start))).collect();
        'blocks: while let Some((block, start)) = work.pop() {
            let all = self.events_in(block);
            let mut events = start.map_or(all.clone(), |start| {
                if forwards { start + 1..all.end } else { all.start..start }
            });
            while let Some(position) = if forwards { events.next() } else { events.next_back() } {
                let event = self.events[position];
                if atom.starts_with(&event.touch.path) {
                    met.events.extend((event.is_store != forwards).then_some(position));
                    if event.is_store {
                        continue 'blocks;
                    }
                }
            }
            met.entry |= !forwards && block == BlockId::ENTRY;
            let graph = if forwards { &self.function.successors } else { &self.predecessors };
            for &next in graph.targets(block).iter().filter(|&&next| self.reached.reaches(next)) {
                met.edges.insert(if forwards {
                    (label(block), label(next))
                } else {
                    (label(next), label(block))
                });
                work.extend(seen.insert(next).then_some((next, None)));
            }
        }
        met
    }

    fn block(&self, event: usize) -> BlockId {
        let blocks = self.function.blocks.values().as_slice();
        BlockId::from_u32(
            blocks.partition_point(|block| block.body.end <= self.events[event].index) as u32,
        )
    }

    fn events_in(&self, block: BlockId) -> std::ops::Range<usize> {
        let body = &self.function.blocks[block].body;
        let before = |end: InstructionIndex| self.events.partition_point(|event| event.index < end);
        before(body.start)..before(body.end)
    }

    /// The paths of the atoms that make up the component at `path`.
    fn atoms(&self, path: &[u32]) -> Vec<Vec<u32>> {
        let ir = &self.correspondence.built.ir;
        // For each component that is named on the way to a touch, how many of its elements are.
        let mut named: FxHashMap<&[u32], u64> = FxHashMap::from_iter([(path, 0)]);
        for touch in
            self.events.iter().map(|event| event.touch).filter(|touch| touch.path.starts_with(path))
        {
            for length in path.len() + 1..=touch.path.len() {
                if !named.contains_key(&touch.path[..length]) {
                    named.insert(&touch.path[..length], 0);
                    *named.entry(&touch.path[..length - 1]).or_default() += 1;
                }
            }
        }
        let atom = |(component, elements): (&[u32], u64)| {
            let ty = component
                .iter()
                .try_fold(self.variable.ty, |ty, &index| ir.element_type(ty, Some(index.into())))?;
            (elements == 0 || ir.element_count(ty) != Some(elements))
                .then(|| [component, &[THE_REST]].concat())
        };
        named.into_iter().filter_map(atom).collect()
    }
}
