//! Makes up the paths that a piece does not show: from each parent to its phi, round each loop,
//! and into each block that no shown branch leads to.
//!
//! Compilers write a construct's blocks together, so a block with no way in is taken to follow
//! the nearest loose end above it. A loose end that nothing needs leads nowhere.

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::{self, Body, Node};
use crate::spirv::{Id, Module, Op};

/// `taken` has the undefined labels that earlier functions have given a block.
pub(super) fn connect(module: &Module, body: &mut Body, taken: &mut FxHashSet<Id>) {
    if body.shown == 0 {
        return;
    }
    let labels = (0..).zip(&body.nodes).filter_map(|(at, node)| Some((node.label?, at))).collect();
    let mut paths = Paths {
        module,
        body,
        labels,
        taken,
        entered: FxHashSet::default(),
        declared: FxHashSet::default(),
        edges: FxHashSet::default(),
        loose: Vec::new(),
        last_source: None,
        constructs: Vec::new(),
    };
    paths.name_blocks_after_parents();
    paths.name_blocks_after_phis();
    paths.add_shown_edges();
    paths.walk();
    paths.reach_the_rest();
    paths.fork_after_merges();
}

#[derive(Clone, Copy)]
struct Construct {
    header: usize,
    merge: usize,
    continue_target: Option<usize>,
    /// The block that is to have a loop's back edge, if none is shown.
    latch: Option<usize>,
}

struct Paths<'a> {
    module: &'a Module,
    body: &'a mut Body,
    labels: FxHashMap<Id, usize>,
    taken: &'a mut FxHashSet<Id>,
    /// The blocks that the walk has found a way into.
    entered: FxHashSet<usize>,
    /// The merge blocks and continue targets that shown instructions name.
    declared: FxHashSet<usize>,
    edges: FxHashSet<(usize, usize)>,
    /// Open blocks that lead nowhere yet, each with the shown block at which the walk met it.
    loose: Vec<(usize, usize)>,
    /// Likewise, the last open block that was made to lead somewhere.
    last_source: Option<(usize, usize)>,
    /// The constructs that the walk is in, innermost last.
    constructs: Vec<Construct>,
}

impl Paths<'_> {
    /// The block with a label. If nothing defines the label, that is an unseen block.
    fn node(&mut self, label: Id) -> Option<usize> {
        if self.module.definition(label).is_none() && self.taken.insert(label) {
            let node = self.unseen(Some(label));
            self.labels.insert(label, node);
        }
        self.labels.get(&label).copied()
    }

    fn unseen(&mut self, label: Option<Id>) -> usize {
        self.body.nodes.push(Node { label, is_open: true, ..Node::default() });
        self.body.nodes.len() - 1
    }

    fn add_edge(&mut self, from: usize, to: usize) {
        if self.edges.insert((from, to)) {
            self.body.nodes[from].targets.push(to);
        }
    }

    /// A block whose label is not shown is where a parent of its phi, or its continue target, leads.
    fn name_blocks_after_parents(&mut self) {
        let module = self.module;
        for at in 0..self.body.shown {
            let Node { label: None, phi, merge, .. } = self.body.nodes[at] else { continue };
            let latch = merge.and_then(|merge| module.id_argument(merge, 1));
            let parents = phi.into_iter().flat_map(|phi| cut::parents(module, phi)).chain(latch);
            let terminators =
                parents.filter_map(|parent| self.body.nodes[*self.labels.get(&parent)?].terminator);
            let merge_block = merge.and_then(|merge| module.id_argument(merge, 0));
            // Where a branch has several unseen targets, nothing tells which is this one.
            let mut labels = terminators.filter_map(|terminator| {
                let targets = cut::targets(module, terminator).take(3);
                let mut unseen = targets
                    .filter(|&to| module.definition(to).is_none() && Some(to) != merge_block);
                unseen.next().filter(|_| unseen.next().is_none())
            });
            let label = labels.find(|&label| self.taken.insert(label));
            self.body.nodes[at].label = label;
            self.labels.extend(label.map(|label| (label, at)));
        }
    }

    /// Or it is one of the unseen parents of the phi that it leads to.
    fn name_blocks_after_phis(&mut self) {
        let module = self.module;
        let mut unclaimed: FxHashMap<usize, Vec<Id>> = FxHashMap::default();
        for at in 0..self.body.shown {
            let node = &self.body.nodes[at];
            let Some(terminator) = node.terminator.filter(|_| node.label.is_none()) else {
                continue;
            };
            let label = cut::targets(module, terminator).find_map(|target| {
                let to = *self.labels.get(&target)?;
                let Node { phi, merge, .. } = self.body.nodes[to];
                let parents = unclaimed.entry(to).or_insert_with(|| {
                    let mut parents: Vec<_> =
                        phi.into_iter().flat_map(|phi| cut::parents(module, phi)).collect();
                    parents.retain(|&parent| module.definition(parent).is_none());
                    // The way into a loop is claimed first, and its continue target last.
                    let latch = merge.and_then(|merge| module.id_argument(merge, 1));
                    if let Some(position) = parents.iter().position(|&parent| Some(parent) == latch)
                    {
                        parents[position..].rotate_left(1);
                    }
                    parents.reverse();
                    parents
                });
                std::iter::from_fn(|| parents.pop()).find(|&parent| self.taken.insert(parent))
            });
            self.body.nodes[at].label = label;
            self.labels.extend(label.map(|label| (label, at)));
        }
    }

    fn add_shown_edges(&mut self) {
        for at in 0..self.body.shown {
            let terminator = self.body.nodes[at].terminator;
            for label in terminator.into_iter().flat_map(|end| cut::targets(self.module, end)) {
                if let Some(to) = self.node(label) {
                    self.add_edge(at, to);
                }
            }
            if let Some(Construct { merge, continue_target, .. }) = self.construct(at) {
                self.declared.extend([merge].into_iter().chain(continue_target));
            }
        }
    }

    fn construct(&mut self, header: usize) -> Option<Construct> {
        let merge = self.body.nodes[header].merge?;
        let mut named = |position| self.node(self.module.id_argument(merge, position)?);
        Some(Construct { header, continue_target: named(1), merge: named(0)?, latch: None })
    }

    fn parents(&mut self, block: usize) -> Vec<usize> {
        let (module, phi) = (self.module, self.body.nodes[block].phi);
        let labels = phi.into_iter().flat_map(|phi| cut::parents(module, phi));
        labels.filter_map(|label| self.node(label)).collect()
    }

    fn walk(&mut self) {
        if self.body.lacks_entry {
            let entry = self.unseen(None);
            self.body.entry = Some(entry);
            self.last_source = Some((entry, 0));
            self.entered.insert(entry);
        } else {
            self.entered.insert(0);
        }
        let back_edges = self.edges.iter().filter(|&&(from, to)| to <= from);
        let has_back_edge: FxHashSet<_> = back_edges.map(|&(_, to)| to).collect();
        let mut awaited = FxHashSet::default();
        for block in 0..self.body.shown {
            while (awaited.contains(&block) || self.has_left_construct(block))
                && let Some(construct) = self.constructs.pop()
            {
                awaited.remove(&construct.merge);
                self.close(construct, block);
            }
            let (mut construct, mut parents) = (self.construct(block), self.parents(block));
            if let Some(Construct { continue_target: Some(target), latch, .. }) = &mut construct
                && !has_back_edge.contains(&block)
            {
                *latch = Some(self.take_latch(block, *target, &mut parents));
            }
            self.lead_into(block, &parents);
            if self.body.nodes[block].is_open {
                self.loose.push((block, block));
            }
            for at in (0..self.body.nodes[block].targets.len()).rev() {
                self.enter(self.body.nodes[block].targets[at], block);
            }
            awaited.extend(construct.map(|construct| construct.merge));
            self.constructs.extend(construct);
        }
        while let Some(construct) = self.constructs.pop() {
            self.close(construct, self.body.shown);
        }
    }

    /// Whether `block` can only follow the innermost construct, whose merge block is unseen.
    fn has_left_construct(&self, block: usize) -> bool {
        let Some(&Construct { header, merge, continue_target, .. }) = self.constructs.last() else {
            return false;
        };
        let shown = self.body.shown;
        merge >= shown
            && self.entered.contains(&merge)
            && !self.entered.contains(&block)
            && continue_target.is_none_or(|target| !(block..shown).contains(&target))
            && self.loose.last().is_none_or(|&(_, met)| met < header)
    }

    /// Notes a way into `block`, which the walk meets at `at`.
    fn enter(&mut self, block: usize, at: usize) {
        if self.entered.insert(block) && block >= self.body.shown && !self.declared.contains(&block)
        {
            self.loose.push((block, at));
        }
    }

    /// The block with the back edge of a loop that shows none: one of its phi's parents if it has
    /// a phi, and else its continue target.
    fn take_latch(&self, header: usize, target: usize, parents: &mut Vec<usize>) -> usize {
        let may_follow = |&parent: &usize| parent >= header && self.body.nodes[parent].is_open;
        let is_late = |parent: &usize| may_follow(parent) && !self.entered.contains(parent);
        let position = (parents.iter().position(|&parent| parent == target))
            .or_else(|| parents.iter().rposition(is_late).filter(|_| parents.len() > 1));
        position.map_or(target, |position| parents.remove(position))
    }

    fn lead_into(&mut self, block: usize, parents: &[usize]) {
        for &parent in parents {
            if self.body.nodes[parent].is_open {
                if parent >= self.body.shown {
                    self.attach(parent, None, block);
                }
                self.add_edge(parent, block);
                self.entered.extend((parent < block || parent >= self.body.shown).then_some(block));
            }
        }
        let floor = match self.declared.contains(&block) {
            true if self.is_dead_end(block) => return,
            true => self.constructs.last().map(|construct| construct.header),
            false => None,
        };
        match parents.first() {
            _ if self.entered.contains(&block) => {}
            // Every parent is written later.
            Some(&parent) => self.attach(parent, None, block),
            None => self.attach(block, floor, block),
        }
    }

    fn is_dead_end(&self, block: usize) -> bool {
        let Node { range, terminator, .. } = &self.body.nodes[block];
        range.len() == 2
            && terminator.is_some_and(|end| self.module[end].op == Some(Op::Unreachable))
    }

    /// Whatever the walk has left out of reach follows the last open block that is in reach, so
    /// that all that is shown is in the IR. A merge block or a continue target may well be dead.
    fn reach_the_rest(&mut self) {
        let (mut reached, mut work) = (FxHashSet::default(), vec![self.body.entry.unwrap_or(0)]);
        let mut source = None;
        for block in 0..self.body.shown {
            while let Some(next) = work.pop() {
                if reached.insert(next) {
                    let node = &self.body.nodes[next];
                    source = if node.is_open { Some(next) } else { source };
                    work.extend(&node.targets);
                }
            }
            let Some(source) = source else { return };
            if reached.contains(&block) || self.declared.contains(&block) {
                continue;
            }
            let parents = self.parents(block);
            let is_way_in = |&parent: &usize| {
                self.edges.contains(&(parent, block)) && self.body.nodes[parent].phi.is_none()
            };
            let first = parents.into_iter().find(is_way_in).unwrap_or(block);
            self.add_edge(source, first);
            work.push(first);
        }
    }

    /// Gives `block` a way in if it has none, from an open block that the walk met at or after `floor`.
    fn attach(&mut self, block: usize, floor: Option<usize>, at: usize) {
        if self.entered.contains(&block) {
            return;
        }
        let entry = self.body.entry;
        let is_inside = |(end, met): (usize, usize)| {
            floor.is_none_or(|floor| met >= floor && Some(end) != entry)
        };
        let mut ends = std::iter::from_fn(|| self.loose.pop_if(|end| is_inside(*end)));
        let nearest = ends.find(|&(end, _)| self.body.nodes[end].targets.is_empty());
        let source = nearest.or(self.last_source).filter(|&source| is_inside(source));
        if let Some((from, _)) = source {
            self.last_source = source;
            self.add_edge(from, block);
            self.enter(block, at);
        }
    }

    /// Leads a construct's loose ends to its continue target and its merge block, as needed.
    fn close(&mut self, construct: Construct, at: usize) {
        let Construct { header, merge, continue_target, latch } = construct;
        let shown = self.body.shown;
        if let Some(target) = continue_target {
            if target >= shown {
                self.attach(target, Some(header), at);
            }
            let latch = match latch {
                Some(latch) if self.body.nodes[latch].is_open => Some(latch),
                Some(_) => self.loose.pop_if(|&mut (_, met)| met >= target).map(|(end, _)| end),
                None => None,
            };
            if let Some(latch) = latch {
                if latch != target && target >= shown {
                    self.add_edge(target, latch);
                } else if latch != target && latch >= shown {
                    self.attach(latch, Some(target), at);
                }
                self.add_edge(latch, header);
            }
        }
        let has_phi = self.body.nodes[merge].phi.is_some();
        if !has_phi {
            self.attach(merge, Some(header), at);
        }
        if merge >= shown {
            self.loose.push((merge, at));
        } else if !has_phi && !self.entered.contains(&merge) {
            // Nothing that is open lies inside, so nothing can lead there.
            self.entered.insert(merge);
        }
    }

    /// A merge instruction stands before a branch, and an OpSelectionMerge before a fork.
    fn fork_after_merges(&mut self) {
        for at in 0..self.body.shown {
            let Node { merge, is_open, .. } = self.body.nodes[at];
            let wanted = match merge
                .filter(|merge| is_open && merge.index() + 1 == self.body.nodes[at].range.end)
            {
                Some(merge) if self.module[merge].op == Some(Op::SelectionMerge) => 2,
                Some(_) => 1,
                None => 0,
            };
            while self.body.nodes[at].targets.len() < wanted {
                let arm = self.unseen(None);
                self.add_edge(at, arm);
            }
        }
    }
}
