//! Which writes reach a read and which reads a write reaches, by component and through calls.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Access, Memory, Place, State, Version};
use crate::ir::InstructionId;
use crate::sort::SharedSort;

/// Where what a place holds can come from.
#[derive(Default)]
pub(crate) struct Reaching {
    /// In the order of the text. A call is among them only if its callee has no body.
    pub writes: Vec<InstructionId>,
    /// The calls that those happen in, in the order of the text.
    pub calls: Vec<InstructionId>,
    /// The parts that may hold what they held at first, each in the terms of the function that it
    /// starts in.
    pub initial: Vec<Place>,
}

/// A version, and whether it was found by going down into a call.
type Node = (Version, bool);

/// All that some versions are made from.
#[derive(Default)]
struct Search {
    nodes: IndexSet<Node, FxBuildHasher>,
    done: usize,
    /// From a node to one that keeps something of it, by their positions.
    links: Vec<(usize, usize)>,
}

impl Search {
    fn run(&mut self, memory: &mut Memory) {
        while let Some(&(version, is_in_call)) = self.nodes.get_index(self.done) {
            let inputs = memory.state(version).inputs();
            let mut inputs: Vec<_> =
                inputs.map(|input| (version.with(input), is_in_call)).collect();
            inputs.extend(memory.returned(version).into_iter().map(|(_, inner)| (inner, true)));
            let (function, place) = memory.location(version);
            if matches!(memory.state(version), State::Entry)
                && !is_in_call
                && !place.root.is_local(memory.ir)
            {
                for &call in memory.flow.calls(function) {
                    inputs.extend(memory.passed(version, call).iter().map(|&outer| (outer, false)));
                }
            }
            for input in inputs {
                self.links.push((self.nodes.insert_full(input).0, self.done));
            }
            self.done += 1;
        }
    }
}

impl<'a> Memory<'a> {
    /// What may have written a place, for an instruction that reads it.
    pub fn reaching(&mut self, at: InstructionId, place: &Place) -> Reaching {
        let mut search = Search::default();
        search.nodes.extend(self.versions(at, place).iter().map(|&version| (version, false)));
        search.run(self);
        let mut found = Reaching::default();
        for &(version, is_in_call) in &search.nodes {
            match *self.state(version) {
                State::Written { instruction, .. } => {
                    let body = self.ir.callee(instruction).and_then(|f| self.ir.body(f));
                    if body.is_some() { &mut found.calls } else { &mut found.writes }
                        .push(instruction);
                }
                State::Entry if !is_in_call && self.starts_here(version) => {
                    found.initial.push(self.location(version).1.clone());
                }
                _ => {}
            }
        }
        for list in [&mut found.writes, &mut found.calls] {
            list.shared_sort_by_key(|&instruction| self.flow.scopes.time(instruction));
            list.dedup();
        }
        found.initial.shared_sort();
        found.initial.dedup();
        found
    }

    /// The reads that may see what an instruction writes to a place, in the order of the text.
    pub fn reached(&mut self, write: InstructionId, place: &Place) -> Vec<&'a Access> {
        let (ir, pointers) = (self.ir, self.pointers);
        let (mut search, mut reads) = (Search::default(), Vec::new());
        for access in pointers.accesses(place.region).iter().filter(|access| access.reads) {
            let read = pointers.place_of(access);
            let common = match read.root == place.root {
                true => read.intersection(place),
                // A parameter may be another function's variable, so only the search can tell.
                false => Some(read.clone()),
            };
            for version in
                common.iter().flat_map(|common| self.versions(ir.user(access.operand), common))
            {
                reads.push((access, search.nodes.insert_full((version, false)).0));
            }
        }
        search.run(self);
        search.links.shared_sort();
        let is_start = |&node: &usize| matches!(self.state(search.nodes[node].0), State::Written { instruction, .. } if *instruction == write);
        let mut work: Vec<_> = (0..search.nodes.len()).filter(is_start).collect();
        let mut seen: FxHashSet<_> = work.iter().copied().collect();
        while let Some(node) = work.pop() {
            let links = &search.links[search.links.partition_point(|&(from, _)| from < node)..];
            let later = links.iter().take_while(|&&(from, _)| from == node).map(|&(_, to)| to);
            work.extend(later.filter(|&later| seen.insert(later)));
        }
        reads.retain(|(_, node)| seen.contains(node));
        reads.dedup_by_key(|(access, _)| access.operand);
        reads.into_iter().map(|(access, _)| access).collect()
    }
}
