//! Which part of one module is which of another.

use super::declarations::fingerprint;
use super::edits::{Edit, edits_of_promoted};
use super::graph::{Class, Graph, NodeId, Part};
use super::likeness::Fingerprints;
use super::matcher::{Pair, Partners, both, match_graphs, namesakes};
use crate::ir::{FunctionId, Module, ValueId};
use crate::passes::promote::Promotion;

/// An index into whatever comes in twos.
pub(crate) type Side = usize;
pub(crate) const BEFORE: Side = 0;
pub(crate) const AFTER: Side = 1;

/// Pairs the parts of two modules, each with at most one of the other's.
pub(crate) struct Matching<'a> {
    pub(super) graphs: [Graph<'a>; 2],
    partners: Partners,
    /// How many operations were paired by more than their opcode.
    alike: usize,
    edits: Vec<Edit>,
}

impl<'a> Matching<'a> {
    /// Both should have been through `promote-vars`, or a variable will not match its phis.
    pub fn new(modules: [&'a Module; 2]) -> Self {
        let graphs = modules.map(Graph::new);
        let prints = graphs.each_ref().map(Fingerprints::new);
        let namesakes = namesakes(&graphs, &prints);
        let (partners, alike) = match_graphs(&graphs, &prints, &namesakes);
        let mut matching = Self { graphs, partners, alike, edits: Vec::new() };
        matching.edits = matching.find_edits();
        // Ids may be the same by chance, so they count only if they explain the modules no worse.
        if !namesakes.is_empty() && !matching.edits.is_empty() {
            let (mut partners, alike) = match_graphs(&matching.graphs, &prints, &[]);
            std::mem::swap(&mut matching.partners, &mut partners);
            match matching.find_edits() {
                edits if edits.len() < matching.edits.len() => {
                    (matching.edits, matching.alike) = (edits, alike);
                }
                _ => matching.partners = partners,
            }
        }
        matching
    }

    /// `promotions` are what `promote-vars` did to each side.
    pub fn edits(&self, promotions: [&Promotion; 2]) -> Vec<Edit> {
        let sides = [BEFORE, AFTER].map(|side| (self.module(side), promotions[side]));
        self.edits.iter().cloned().chain(edits_of_promoted(sides)).collect()
    }

    pub fn module(&self, side: Side) -> &'a Module {
        self.graphs[side].ir
    }

    /// What a part of one side is on the other. None if it has no partner, and for what is no part
    /// of the meaning: debug information, a copy, and an instruction that the reader added.
    pub fn partner(&self, side: Side, part: Part) -> Option<Part> {
        let node = self.graphs[side].of_part(part)?;
        let partner = self.partner_of(side, node)?;
        (self.graphs[side][node].part == part).then_some(self.graphs[1 - side][partner].part)
    }

    /// The part that makes a value. A carried value or a copy has that of its source.
    pub fn part_of(&self, side: Side, value: ValueId) -> Option<Part> {
        let graph = &self.graphs[side];
        let node = graph.of_value(value)?;
        let has_partner = self.partner_of(side, node).is_some();
        Some(graph[if has_partner { node } else { graph.resolve(node) }].part)
    }

    /// The function that a part is or is in.
    pub fn function_of(&self, side: Side, part: Part) -> Option<FunctionId> {
        let graph = &self.graphs[side];
        let function = graph.enclosing(graph.of_part(part)?, |class| class == Class::Function)?;
        if let Part::Function(function) = graph[function].part { Some(function) } else { None }
    }

    /// Whether the loops or else the functions that two parts are directly in are partners.
    pub fn repeat_together(&self, parts: [Part; 2]) -> bool {
        let around = both([BEFORE, AFTER].map(|side| {
            let (graph, repeats) =
                (&self.graphs[side], |it| matches!(it, Class::Loop | Class::Function));
            graph.enclosing(graph[graph.of_part(parts[side])?].parent.expand()?, repeats)
        }));
        around.is_some_and(|[before, after]| self.partner_of(BEFORE, before) == Some(after))
    }

    pub(super) fn partner_of(&self, side: Side, node: NodeId) -> Option<NodeId> {
        self.partners[side][node].expand()
    }

    /// In the order of the later module.
    pub(super) fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.partners[AFTER].iter().filter_map(|(after, before)| Some([before.expand()?, after]))
    }

    pub(super) fn parts(&self, pair: Pair) -> [Part; 2] {
        [BEFORE, AFTER].map(|side| self.graphs[side][pair[side]].part)
    }

    /// Whether two operands are the same value.
    pub(super) fn agree(&self, pair: Pair) -> bool {
        let resolved = [BEFORE, AFTER].map(|side| self.graphs[side].resolve(pair[side]));
        [BEFORE, AFTER].into_iter().any(|side| {
            let partner = self.partner_of(side, resolved[side]);
            partner.map(|it| self.graphs[1 - side].resolve(it)) == Some(resolved[1 - side])
        })
    }

    /// A number that a constant or a value of the root block shares with its partner alone.
    pub(super) fn identity(&self, side: Side, value: ValueId) -> u64 {
        let graph = &self.graphs[side];
        match graph.of_value(value).filter(|&node| graph[node].class != Class::Constant) {
            Some(node) => match self.partner_of(side, node).filter(|_| side == AFTER) {
                Some(partner) => fingerprint((BEFORE, partner)),
                None => fingerprint((side, node)),
            },
            None => graph.declarations.constant(value),
        }
    }

    /// Whether the two have little in common, neither in their code nor in what they declare.
    /// An optimizer may leave little of the code, but it keeps the inputs and the outputs.
    pub fn are_unrelated(&self) -> bool {
        let fewest = |class| {
            let count = |graph: &Graph| graph.nodes.values().filter(|it| it.class == class).count();
            count(&self.graphs[BEFORE]).min(count(&self.graphs[AFTER]))
        };
        let name = |side: Side, part: Part| self.module(side).name(part.value(self.module(side))?);
        let is_shared = |&pair: &Pair| {
            let ([before, after], parts) = (&self.graphs, self.parts(pair));
            let ty = |graph: &Graph, part: Part| {
                part.value(graph.ir).map(|value| graph.declarations.ty(graph.ir.type_of(value)))
            };
            let names = both([BEFORE, AFTER].map(|side| name(side, parts[side])));
            before[pair[BEFORE]].class == Class::Global
                && ty(before, parts[BEFORE]) == ty(after, parts[AFTER])
                && names.is_none_or(|[one, other]| one == other)
        };
        4 * self.alike < fewest(Class::Operation)
            && 2 * self.pairs().filter(is_shared).count() <= fewest(Class::Global)
    }
}
