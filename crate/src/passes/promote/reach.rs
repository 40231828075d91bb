//! Which stores reach a load, and which loads a store reaches, component by component.
//!
//! A variable is split into *atoms*: the largest parts that every load and store either covers or
//! misses. One atom at a time, a store that covers it hides those before, and others are passed.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::states::{State, StateId};
use super::{Touch, Variable};
use crate::ir::{EdgeId, Module};

/// Ends the path of an atom that is all the elements that no load or store names on its own.
const THE_REST: u32 = u32::MAX;

/// The loads or stores at the other end, and the ways between.
#[derive(Default)]
pub(crate) struct Reach {
    /// By their places among the variable's, in order.
    pub touches: Vec<usize>,
    /// Whether part of what a load reads may not have been stored at all.
    pub sees_initializer: bool,
    /// The edges that carry the variable from the stores to the loads.
    pub edges: EntitySet<EdgeId>,
}

impl Variable {
    pub fn stores_reaching(&self, module: &Module, load: &Touch) -> Reach {
        let (mut reach, mut found) = (Reach::default(), vec![false; self.stores.len()]);
        for atom in self.atoms(module, &load.path) {
            for state in self
                .search_back(&atom, load.state.into_iter().collect(), &|_| true, &mut reach.edges)
                .iter()
            {
                match self.states[state] {
                    State::Initial => reach.sees_initializer = true,
                    State::Stored { store, .. } => {
                        found[store] |= atom.starts_with(&self.stores[store].path)
                    }
                    _ => {}
                }
            }
        }
        Reach { touches: positions(&found), ..reach }
    }

    pub fn loads_reached(&self, module: &Module, store: &Touch) -> Reach {
        let (mut reach, mut found) = (Reach::default(), vec![false; self.loads.len()]);
        let mut readers: SecondaryMap<StateId, SmallVec<[StateId; 2]>> = SecondaryMap::new();
        for state in self.states.keys() {
            self.inputs(state, &mut |_, input| readers[input].push(state));
        }
        for atom in self.atoms(module, &store.path) {
            let (mut holding, mut work) = (EntitySet::new(), Vec::from_iter(store.state));
            while let Some(state) = work.pop() {
                if holding.insert(state) {
                    work.extend(
                        readers[state].iter().filter(|&&reader| !self.overwrites(reader, &atom)),
                    );
                }
            }
            let mut ends = Vec::new();
            for (load, is_found) in self.loads.iter().zip(&mut found) {
                let state = load
                    .state
                    .filter(|&state| holding.contains(state) && atom.starts_with(&load.path));
                *is_found |= state.is_some();
                ends.extend(state);
            }
            self.search_back(&atom, ends, &|state| holding.contains(state), &mut reach.edges);
        }
        Reach { touches: positions(&found), ..reach }
    }

    /// The states that an atom of `work`'s states comes through, and the edges that it takes.
    fn search_back(
        &self,
        atom: &[u32],
        mut work: Vec<StateId>,
        is_allowed: &dyn Fn(StateId) -> bool,
        edges: &mut EntitySet<EdgeId>,
    ) -> EntitySet<StateId> {
        let mut seen = EntitySet::new();
        while let Some(state) = work.pop() {
            if seen.insert(state) && !self.overwrites(state, atom) {
                self.inputs(state, &mut |edge, input| {
                    if is_allowed(input) && !matches!(self.states[input], State::Unreached) {
                        edges.extend(edge);
                        work.push(input);
                    }
                });
            }
        }
        seen
    }

    fn inputs(&self, state: StateId, visit: &mut dyn FnMut(Option<EdgeId>, StateId)) {
        match self.states[state] {
            State::Stored { before: Some(input), .. } | State::Same(input) => visit(None, input),
            State::Merged { ref inputs, .. } => {
                inputs.iter().for_each(|&(edge, input)| visit(edge, input))
            }
            _ => {}
        }
    }

    fn overwrites(&self, state: StateId, atom: &[u32]) -> bool {
        matches!(self.states[state], State::Stored { store, .. } if atom.starts_with(&self.stores[store].path))
    }

    /// The paths of the atoms that make up the component at `path`.
    fn atoms(&self, module: &Module, path: &[u32]) -> Vec<Vec<u32>> {
        // For each component that is named on the way to a touch, how many of its elements are.
        let mut named: FxHashMap<&[u32], u64> = FxHashMap::from_iter([(path, 0)]);
        for touch in
            self.stores.iter().chain(&self.loads).filter(|touch| touch.path.starts_with(path))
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
                .try_fold(self.ty, |ty, &index| module.element_type(ty, Some(index.into())))?;
            (elements == 0 || module.element_count(ty) != Some(elements))
                .then(|| [component, &[THE_REST]].concat())
        };
        named.into_iter().filter_map(atom).collect()
    }
}

fn positions(found: &[bool]) -> Vec<usize> {
    (0..found.len()).filter(|&position| found[position]).collect()
}
