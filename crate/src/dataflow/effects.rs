//! What one function reads and writes of one region, sorted so that a place finds its own.

use std::cell::OnceCell;
use std::ops::Range;

use super::{Index, Place, Pointers, Root};
use crate::ir::{InstructionId, Module, TypeId};
use crate::sort::SharedSort;

/// An array with more elements that no write names has one part for them all.
const MOST_UNNAMED_PARTS: u64 = 16;

/// A read or a write, by an instruction or by something that it calls.
#[derive(Clone, Debug)]
pub(super) struct Effect {
    pub instruction: InstructionId,
    /// In the terms of the instruction's own function.
    pub place: Place,
    pub is_write: bool,
    /// Whether it surely writes all that its pointer points at.
    pub replaces: bool,
}

/// The writes are in the order of their places, so those below any path stand together.
#[derive(Default)]
pub(super) struct Effects {
    pub reads: Vec<Effect>,
    pub writes: Vec<Effect>,
    /// The positions of the writes, in the order of their instructions.
    by_instruction: OnceCell<Vec<usize>>,
}

/// The writes of one root whose paths agree on their first `depth` indices.
#[derive(Clone, Copy)]
struct Subtree<'a> {
    writes: &'a [Effect],
    depth: usize,
}

impl<'a> Subtree<'a> {
    fn range(self, index: Option<Index>) -> Range<usize> {
        let next = |write: &Effect| write.place.path.get(self.depth).copied();
        self.writes.partition_point(|write| next(write) < index)
            ..self.writes.partition_point(|write| next(write) <= index)
    }

    /// The writes whose paths end here.
    fn own(self) -> &'a [Effect] {
        &self.writes[self.range(None)]
    }

    fn child(self, index: Index) -> Self {
        Self { writes: &self.writes[self.range(Some(index))], depth: self.depth + 1 }
    }

    fn children(self) -> impl Iterator<Item = (Index, Self)> {
        let mut next = self.own().len();
        std::iter::from_fn(move || {
            let index = self.writes.get(next)?.place.path[self.depth];
            let child = self.child(index);
            next += child.writes.len();
            Some((index, child))
        })
    }
}

impl Effects {
    pub fn new(effects: Vec<Effect>) -> Self {
        let (mut writes, reads): (Vec<_>, _) =
            effects.into_iter().partition(|effect| effect.is_write);
        writes.shared_sort_by(|one, other| one.place.cmp(&other.place));
        Self { reads, writes, by_instruction: OnceCell::new() }
    }

    pub fn writes_of(&self, instruction: InstructionId) -> impl Iterator<Item = &Effect> {
        let writer = |&position: &usize| self.writes[position].instruction;
        let positions = self.by_instruction.get_or_init(|| {
            let mut positions = Vec::from_iter(0..self.writes.len());
            positions.shared_sort_by_key(writer);
            positions
        });
        let own = &positions[positions.partition_point(|it| writer(it) < instruction)..];
        own.iter().map(|&it| &self.writes[it]).take_while(move |it| it.instruction == instruction)
    }

    fn of_root(&self, root: Root) -> Subtree<'_> {
        let start = self.writes.partition_point(|write| write.place.root < root);
        let end = self.writes.partition_point(|write| write.place.root <= root);
        Subtree { writes: &self.writes[start..end], depth: 0 }
    }

    /// The writes that may change any of a place.
    pub fn overlapping(&self, ir: &Module, pointers: &Pointers, place: &Place) -> Vec<&Effect> {
        // One variable is seldom another, and the variables come first.
        let skipped = match place.root {
            Root::Variable(_) if !pointers.has_aliases(place.region) => {
                self.writes.partition_point(|write| matches!(write.place.root, Root::Variable(_)))
            }
            _ => 0,
        };
        let mut found: Vec<_> = (self.writes[skipped..].iter())
            .filter(|write| write.place.root != place.root)
            .filter(|write| pointers.may_overlap(ir, place, &write.place))
            .collect();
        let mut work = vec![self.of_root(place.root)];
        while let Some(tree) = work.pop() {
            let Some(&index) = place.path.get(tree.depth).filter(|_| !tree.writes.is_empty())
            else {
                found.extend(tree.writes);
                continue;
            };
            found.extend(tree.own());
            match index {
                Index::At(_) => work.extend([tree.child(index), tree.child(Index::Any)]),
                Index::Any => work.extend(tree.children().map(|(_, child)| child)),
                Index::Rest => work.push(tree.child(Index::Any)),
            }
        }
        found
    }

    /// Splits a place into the largest parts that each write with a constant path covers or misses.
    pub fn parts(&self, ir: &Module, place: &Place) -> Vec<Place> {
        let whole = Place::whole(place.root, place.region);
        let Some(ty) = whole.ty(ir).filter(|_| !place.is_anywhere) else {
            return vec![place.clone()];
        };
        let mut parts = Vec::new();
        let mut work: Vec<(Place, Option<TypeId>, _)> =
            vec![(whole, Some(ty), self.of_root(place.root))];
        while let Some((part, ty, tree)) = work.pop() {
            let wanted = place.path.get(tree.depth).and_then(|index| index.constant());
            let is_split = tree.children().next().is_some_and(|(index, _)| index != Index::Any);
            let Some(ty) = ty.filter(|_| is_split) else {
                parts.push(part.element(place.path.iter().skip(tree.depth).copied()));
                continue;
            };
            let indices: Vec<_> = match (wanted, ir.element_count(ty)) {
                (Some(index), _) => vec![Index::At(index)],
                (None, count) => {
                    let named = tree.children().map(|(index, _)| index);
                    let named: Vec<_> = named.filter(|&index| index != Index::Any).collect();
                    match count.filter(|&count| count <= named.len() as u64 + MOST_UNNAMED_PARTS) {
                        Some(count) => (0..count as u32).map(Index::At).collect(),
                        None => named.into_iter().chain([Index::Rest]).collect(),
                    }
                }
            };
            work.extend(indices.into_iter().rev().map(|index| {
                let element = ir.element_type(ty, index.constant().map(u64::from));
                (part.element([index]), element, tree.child(index))
            }));
        }
        parts
    }
}
