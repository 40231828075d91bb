//! Two stages with their matching, and the keys by which their texts are compared.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::super::changes;
use super::super::speaker::Speaker;
use crate::Change;
use crate::compare::{AFTER, BEFORE, Edit, Matching, Part, Side};
use crate::ide::Analysis;
use crate::ir::ValueId;
use crate::spirv::Id;
use crate::trace::Correspondence;

/// Equal for two things that count as the same.
pub(super) type Key = u64;

/// Hashes in two halves, since the hasher has only 32 bits in wasm.
pub(super) fn key(of: impl Hash) -> Key {
    FxBuildHasher.hash_one((1u8, &of)) ^ FxBuildHasher.hash_one((&of, 2u8)).rotate_left(32)
}

/// The ids are taken as kept if at most one in so many matched values has another.
const RENAMED: usize = 16;

pub(super) struct Pair<'a> {
    pub sides: [&'a Analysis; 2],
    /// None if a side has no IR.
    pub matched: Option<Matched<'a>>,
    /// Whether an id means the same on both sides, as it does after most passes and edits.
    pub keeps_ids: bool,
}

pub(super) struct Matched<'a> {
    pub sides: [Correspondence<'a>; 2],
    pub matching: Matching<'a>,
    pub edits: Vec<Edit>,
    speakers: [Speaker<'a>; 2],
}

impl<'a> Pair<'a> {
    pub fn new(sides: [&'a Analysis; 2]) -> Self {
        let both = sides[BEFORE].correspondence().zip(sides[AFTER].correspondence());
        let matched = both.map(|both| Matched::new(both.into()));
        Self { sides, keeps_ids: matched.as_ref().is_none_or(Matched::keeps_ids), matched }
    }
}

impl<'a> Matched<'a> {
    fn new(sides: [Correspondence<'a>; 2]) -> Self {
        let matching = Matching::new(sides.map(|side| &side.built.ir));
        let edits = matching.edits(sides.map(|side| &side.built.report.promotion));
        let speakers = sides.map(|side| Speaker::new(side.checked, side.built));
        Self { sides, matching, edits, speakers }
    }

    pub fn changes(&self, edits: &[Edit]) -> Vec<Change> {
        changes::of(&self.speakers, &self.matching, edits)
    }

    /// What a part has in common with its partner alone.
    pub fn key_of_part(&self, side: Side, part: Part) -> Option<Key> {
        let partner = self.matching.partner(side, part)?;
        Some(key(if side == BEFORE { part } else { partner }))
    }

    pub fn key_of_value(&self, side: Side, value: ValueId) -> Option<Key> {
        self.key_of_part(side, self.matching.part_of(side, value)?)
    }

    /// The part that an id's own instruction has become. A promoted load has none.
    pub fn part_of_id(&self, side: Side, id: Id) -> Option<Part> {
        let ir = &self.sides[side].built.ir;
        let part = self.matching.part_of(side, ir.origins.ids[id].expand()?)?;
        let is_own = part.value(ir).and_then(|value| ir.origins.id(value)) == Some(id);
        (is_own && !matches!(part, Part::Constant(_))).then_some(part)
    }

    fn keeps_ids(&self) -> bool {
        let [before, after] = self.sides;
        let names = before.checked.module.ids.keys().filter_map(|id| {
            let partner = self.matching.partner(BEFORE, self.part_of_id(BEFORE, id)?)?;
            let other = after.built.ir.origins.id(partner.value(&after.built.ir)?)?;
            Some(before.checked.module.name(id) == after.checked.module.name(other))
        });
        let (all, renamed) = names.fold((0, 0), |sum, same| (sum.0 + 1, sum.1 + !same as usize));
        renamed * RENAMED <= all
    }
}
