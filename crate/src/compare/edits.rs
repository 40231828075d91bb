//! Turns a matching into the edits that lead from one module to the other.
//!
//! One edit stands for all that follows from it: code that only uses a changed value is none, and
//! nor is the code that came or went with another edit. If there is no edit, the two modules
//! compute the same.

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::declarations::TypeParts;
use super::facts::{self, Fact};
use super::graph::{Class, Node, NodeId, Part, ROOT};
use super::likeness::operation;
use super::matcher::{Pair, both};
use super::matching::{AFTER, BEFORE, Matching, Side};
use crate::ir::{Constant, Effect, Module, Type, TypeId};
use crate::passes::promote::Promotion;
use crate::sort::SharedSort;
use crate::spirv::Op;

/// One difference between two modules. Whatever comes in twos has the earlier module's first.
#[derive(Clone, Debug)]
pub(crate) enum Edit {
    /// Only one side has this part, and `more` instructions that it holds or alone needs.
    Only {
        side: Side,
        part: Part,
        more: usize,
    },
    /// An instruction has another opcode, another number of operands or another target.
    Altered([Part; 2]),
    /// An `if` or a `break_if` goes the other way.
    Swapped([Part; 2]),
    /// These operands of one instruction, or inputs of one receiver, are other values.
    Operands(Vec<Use>),
    /// In all these uses, one value takes the place of one other.
    Replaced(Vec<Use>),
    /// An instruction, and `more` with it, is in another block or at another place among the effects.
    Moved {
        parts: [Part; 2],
        more: usize,
        is_in_same_block: bool,
    },
    /// The innermost types that differ, and the first values that were found to have them.
    Retyped {
        types: [TypeId; 2],
        of: [Part; 2],
    },
    Stated {
        holder: Holder,
        facts: [Option<Fact>; 2],
    },
    /// A function has errors, so its body is not known.
    Unread([Part; 2]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub user: [Part; 2],
    pub slot: Slot,
    pub values: [Part; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    /// By its place among the stated operands.
    Operand(usize),
    /// What the edge from this terminator, switch or loop brings a receiver.
    Input([Part; 2]),
}

/// What a fact is about.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Holder {
    Module,
    Part([Part; 2]),
    Type([TypeId; 2], Option<usize>),
}

type Groups<Key, Item> = IndexMap<Key, Vec<Item>, FxBuildHasher>;

impl Matching<'_> {
    pub(super) fn find_edits(&self) -> Vec<Edit> {
        let (edits, uses, moves, types, covered) = Default::default();
        let mut finder = Finder { matching: self, edits, uses, moves, types, covered };
        finder.facts(Holder::Module, [BEFORE, AFTER].map(|side| self.facts_of_module(side)));
        self.pairs().for_each(|pair| finder.compare(pair));
        finder.group_uses();
        finder.group_moves();
        [BEFORE, AFTER].into_iter().for_each(|side| finder.only_on(side));
        finder.edits
    }
}

/// `promote-vars` takes the pointers into a variable away with it, so no matching sees whether they
/// claim to be in bounds. If both sides had equally many, this gives those whose claim differs.
pub(super) fn edits_of_promoted(sides: [(&Module, &Promotion); 2]) -> Vec<Edit> {
    let chains = sides.map(|(ir, promotion)| {
        let chains = promotion.variables.iter().flat_map(|variable| &variable.chains);
        let is_in_bounds = |chain| ir.op(chain) == Some(Op::InBoundsAccessChain);
        let mut chains: Vec<_> = chains.map(|&chain| (chain, is_in_bounds(chain))).collect();
        chains.shared_sort();
        chains
    });
    let counts = chains.each_ref().map(|list| (list.len(), list.iter().filter(|it| it.1).count()));
    if counts[BEFORE].0 != counts[AFTER].0 || counts[BEFORE] == counts[AFTER] {
        return Vec::new();
    }
    let differing =
        chains[BEFORE].iter().zip(&chains[AFTER]).filter(|(one, other)| one.1 != other.1);
    differing.map(|(one, other)| Edit::Altered([one.0, other.0].map(Part::Instruction))).collect()
}

struct Finder<'a> {
    matching: &'a Matching<'a>,
    edits: Vec<Edit>,
    /// The uses that differ, by what they held and hold.
    uses: Groups<Pair, Use>,
    /// The instructions that went to another block, by where they were and are.
    moves: Groups<Pair, Pair>,
    /// Those that have been compared.
    types: FxHashSet<[TypeId; 2]>,
    /// The nodes without a partner that an edit accounts for.
    covered: [EntitySet<NodeId>; 2],
}

impl<'a> Finder<'a> {
    fn nodes(&self, pair: Pair) -> [&'a Node; 2] {
        [BEFORE, AFTER].map(|side| &self.matching.graphs[side][pair[side]])
    }

    fn are_partners(&self, [before, after]: Pair) -> bool {
        self.matching.partner_of(BEFORE, before) == Some(after)
    }

    fn compare(&mut self, pair: Pair) {
        let (matching, [before, after]) = (self.matching, self.nodes(pair));
        let parts = matching.parts(pair);
        self.facts(Holder::Part(parts), [BEFORE, AFTER].map(|side| matching.facts_of(side, parts)));
        match before.class {
            Class::Function if self.is_unread(pair) => self.edits.push(Edit::Unread(parts)),
            Class::Block if pair != [ROOT; 2] => self.compare_order(pair),
            Class::Receiver => self.compare_inputs(pair),
            Class::Parameter if before.position != after.position => {
                self.edits.push(Edit::Moved { parts, more: 0, is_in_same_block: true });
            }
            Class::Constant | Class::Function | Class::Block | Class::Parameter => {}
            _ if self.is_altered(pair) => {
                for (side, node) in [before, after].into_iter().enumerate() {
                    node.operands.iter().for_each(|&operand| _ = self.cover(side, operand));
                }
                // Another opcode accounts for another type too.
                self.edits.push(Edit::Altered(parts));
                return self.compare_place(pair);
            }
            _ => self.compare_instructions(pair),
        }
        let types = [BEFORE, AFTER].map(|side| {
            let (ir, part) = (matching.module(side), parts[side]);
            Some(match (part, ir.constant(part.value(ir)?)) {
                (Part::Function(function), _) => ir.return_type(function),
                (_, Some(&Constant::Type(ty))) => ty,
                _ => ir.type_of(part.value(ir)?),
            })
        });
        both(types).into_iter().for_each(|types| self.compare_types(types, parts));
    }

    fn is_unread(&self, pair: Pair) -> bool {
        self.matching.parts(pair).into_iter().enumerate().any(|(side, part)| {
            matches!(part, Part::Function(it) if self.matching.module(side).function(it).is_left_out)
        })
    }

    fn is_altered(&self, pair: Pair) -> bool {
        let [before, after] = self.nodes(pair);
        let operations = [BEFORE, AFTER].map(|side| {
            let graph = &self.matching.graphs[side];
            graph.instruction(pair[side]).map(|instruction| operation(graph.ir, instruction))
        });
        // Where a target has no partner, its control came or went, which is the edit.
        let is_retargeted = |(&one, &other): (&NodeId, &NodeId)| {
            let partner = self.matching.partner_of(BEFORE, one);
            partner.is_some_and(|partner| partner != other)
                && self.matching.partner_of(AFTER, other).is_some()
        };
        operations[BEFORE] != operations[AFTER]
            || before.operands.len() != after.operands.len()
            || before.class == Class::Terminator
                && before.targets.iter().zip(&after.targets).any(is_retargeted)
    }

    fn compare_instructions(&mut self, pair: Pair) {
        let ([before, after], graphs) = (self.nodes(pair), &self.matching.graphs);
        for (at, (&one, &other)) in before.operands.iter().zip(&after.operands).enumerate() {
            self.compare_use(pair, Slot::Operand(at), [one, other]);
        }
        let is_swapped = match before.class {
            Class::If => self.are_partners([before.children[0], after.children[1]]),
            _ => graphs[BEFORE].repeats_if_true(pair[0]) != graphs[AFTER].repeats_if_true(pair[1]),
        };
        if is_swapped {
            self.edits.push(Edit::Swapped(self.matching.parts(pair)));
        }
        self.compare_place(pair);
    }

    fn compare_inputs(&mut self, pair: Pair) {
        let (matching, [before, _]) = (self.matching, self.nodes(pair));
        for (&source, &was) in before.sources.iter().zip(&before.operands) {
            if let Some(partner) = matching.partner_of(BEFORE, source)
                && let Some(now) = matching.graphs[AFTER].input(pair[AFTER], partner)
            {
                self.compare_use(pair, Slot::Input(matching.parts([source, partner])), [was, now]);
            }
        }
    }

    fn compare_use(&mut self, user: Pair, slot: Slot, values: Pair) {
        let matching = self.matching;
        if !matching.agree(values) {
            let values = [BEFORE, AFTER].map(|side| matching.graphs[side].resolve(values[side]));
            let found = Use { user: matching.parts(user), slot, values: matching.parts(values) };
            self.uses.entry(values).or_default().push(found);
            [BEFORE, AFTER].into_iter().for_each(|side| _ = self.cover(side, values[side]));
        }
    }

    fn group_uses(&mut self) {
        let mut by_user: Groups<Part, Use> = Groups::default();
        for ([was, _], uses) in std::mem::take(&mut self.uses) {
            // Two edits may well have the same constants. They are one if the old one is gone.
            let is_constant_in_use = self.matching.graphs[BEFORE][was].class == Class::Constant
                && self.matching.partner_of(BEFORE, was).is_some();
            if is_constant_in_use || uses.iter().all(|it| it.user == uses[0].user) {
                uses.into_iter().for_each(|it| by_user.entry(it.user[AFTER]).or_default().push(it));
            } else {
                self.edits.push(Edit::Replaced(uses));
            }
        }
        self.edits.extend(by_user.into_values().map(Edit::Operands));
    }

    /// Code that leaves a block which goes, or enters one which comes, has not moved by itself.
    fn compare_place(&mut self, pair: Pair) {
        let Some(parents) = both(self.nodes(pair).map(|node| node.parent.expand())) else { return };
        let is_kept = |side: Side| self.matching.partner_of(side, parents[side]).is_some();
        if !self.are_partners(parents) && is_kept(BEFORE) && is_kept(AFTER) {
            self.moves.entry(parents).or_default().push(pair);
        }
    }

    fn group_moves(&mut self) {
        for moved in std::mem::take(&mut self.moves).into_values() {
            self.report_moves(&moved, false);
        }
    }

    fn report_moves(&mut self, moved: &[Pair], is_in_same_block: bool) {
        if let [first, more @ ..] = moved {
            let (parts, more) = (self.matching.parts(*first), more.len());
            self.edits.push(Edit::Moved { parts, more, is_in_same_block });
        }
    }

    /// In a block, what has an effect keeps its order, and a read stays between the same effects.
    fn compare_order(&mut self, blocks: Pair) {
        let [before, after] = &self.matching.graphs;
        let staying = |wanted: fn(Effect) -> bool| {
            let nodes =
                after[blocks[AFTER]].children.iter().filter(|&&it| wanted(after.effect(it)));
            let pairs = nodes.filter_map(|&it| Some([self.matching.partner_of(AFTER, it)?, it]));
            pairs.filter(|pair| before[pair[BEFORE]].parent == blocks[BEFORE].into()).collect()
        };
        let effects: Vec<Pair> = staying(|effect| effect > Effect::Reads);
        let reads: Vec<Pair> = staying(|effect| effect == Effect::Reads);
        let (kept, mut moved) = longest_ascending(effects);
        let effects_before =
            |pair: Pair, side: Side| kept.partition_point(|effect| effect[side] < pair[side]);
        moved.extend(reads.iter().filter(|&&it| effects_before(it, 0) != effects_before(it, 1)));
        self.report_moves(&moved, true);
    }

    fn compare_types(&mut self, types: [TypeId; 2], of: [Part; 2]) {
        let matching = self.matching;
        let mut work = smallvec::SmallVec::<[_; 4]>::from_slice(&[types]);
        while let Some(types) = work.pop() {
            if !self.types.insert(types) {
                continue;
            }
            let parts = [0, 1].map(|side| TypeParts::of(matching.module(side), types[side]));
            let values =
                |side: Side| parts[side].values.iter().map(move |&it| matching.identity(side, it));
            if parts[BEFORE].head != parts[AFTER].head || !values(BEFORE).eq(values(AFTER)) {
                self.edits.push(Edit::Retyped { types, of });
                continue;
            }
            let is_struct = matches!(matching.module(BEFORE)[types[BEFORE]], Type::Struct(_));
            let members = (0..parts[BEFORE].types.len()).filter(|_| is_struct).map(Some);
            for member in [None].into_iter().chain(members) {
                let facts = |side| facts::of_type(matching.module(side), types[side], member);
                self.facts(Holder::Type(types, member), [BEFORE, AFTER].map(facts));
            }
            work.extend(parts[0].types.iter().zip(&parts[1].types).map(|(&a, &b)| [a, b]));
        }
    }

    fn facts(&mut self, holder: Holder, facts: [Vec<Fact>; 2]) {
        let differing = self.matching.differing_facts(facts).into_iter();
        self.edits.extend(differing.map(|facts| Edit::Stated { holder, facts }));
    }

    /// Marks a node that has no partner, with all such that it holds or needs. Gives how many
    /// instructions that is. An effect, a function and a global are edits even if one needs them.
    fn cover(&mut self, side: Side, node: NodeId) -> usize {
        self.spread(side, self.is_needed_only(side, node).then_some(node))
    }

    fn is_needed_only(&self, side: Side, node: NodeId) -> bool {
        let graph = &self.matching.graphs[side];
        graph[node].parent != ROOT.into()
            && graph[node].class != Class::Parameter
            && graph.effect(node) <= Effect::Reads
    }

    fn spread(&mut self, side: Side, start: Option<NodeId>) -> usize {
        let graph = &self.matching.graphs[side];
        let (mut work, mut count) = (Vec::from_iter(start), 0);
        while let Some(node) = work.pop() {
            if self.matching.partner_of(side, node).is_none() && self.covered[side].insert(node) {
                let Node { class, children, receivers, operands, alias, .. } = &graph[node];
                count += usize::from(*class == Class::Operation && alias.is_none());
                work.extend(children.iter().chain(receivers));
                work.extend(operands.iter().filter(|&&it| self.is_needed_only(side, it)));
            }
        }
        count
    }

    /// Takes what holds other code first, and then users before their operands.
    fn only_on(&mut self, side: Side) {
        let (matching, graph) = (self.matching, &self.matching.graphs[side]);
        let mut is_told: SecondaryMap<NodeId, bool> = SecondaryMap::new();
        let mut lone = Vec::new();
        for (node, found) in &graph.nodes {
            let Some(parent) = found.parent.expand() else { continue };
            let partner = matching.partner_of(side, parent);
            let pair = partner.map(|it| if side == BEFORE { [parent, it] } else { [it, parent] });
            is_told[node] = is_told[parent] || pair.is_some_and(|pair| self.is_unread(pair));
            let is_silent = found.class == Class::Receiver || found.alias.is_some();
            if matching.partner_of(side, node).is_none()
                && partner.is_some()
                && !(is_silent || is_told[node])
            {
                lone.push(node);
            }
        }
        lone.shared_sort_by_key(|&node| (graph[node].children.is_empty(), std::cmp::Reverse(node)));
        for node in lone {
            if !self.covered[side].contains(node) {
                let own = usize::from(graph[node].class == Class::Operation);
                let more = self.spread(side, Some(node)) - own;
                self.edits.push(Edit::Only { side, part: graph[node].part, more });
            }
        }
    }
}

/// Splits pairs that are in the later module's order into the most that are in the earlier one's too, and the rest.
fn longest_ascending(pairs: Vec<Pair>) -> (Vec<Pair>, Vec<Pair>) {
    // For each length, the least end of a run that long, and for each pair, the length of its run.
    let (mut ends, mut lengths) = (Vec::new(), Vec::with_capacity(pairs.len()));
    for &[before, _] in &pairs {
        let shorter = ends.partition_point(|&end| end < before);
        if shorter == ends.len() {
            ends.push(before)
        } else {
            ends[shorter] = before
        }
        lengths.push(shorter + 1);
    }
    let (mut kept, mut rest) = (Vec::new(), Vec::new());
    for (pair, length) in pairs.into_iter().zip(lengths).rev() {
        if length == ends.len() - kept.len() { kept.push(pair) } else { rest.push(pair) }
    }
    kept.reverse();
    rest.reverse();
    (kept, rest)
}
