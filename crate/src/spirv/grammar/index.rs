//! The ways into the grammar's tables. Offsets and hashes do not compress, so they are not stored
//! in the wasm, and are worked out in one pass at first use.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::FxBuildHasher;
use spirv_names::Op;

use super::{Entry, NAMES, Table, search_instruction};

pub(super) static INDEX: LazyLock<Index> = LazyLock::new(Index::new);

/// Opcodes from here on belong to extensions, and are few and far between.
const CORE_OPCODES: u16 = 512;
const BUCKETS: usize = 4096;

pub(super) struct Index {
    /// By opcode.
    pub core: Vec<Option<(Option<Op>, Entry)>>,
    names: Vec<&'static str>,
    /// The entries whose names hash alike are chained: `first` is by hash, and `next` by entry.
    first: Vec<Option<Entry>>,
    next: Vec<Option<Entry>>,
}

impl Index {
    fn new() -> Self {
        let names: Vec<_> = NAMES.split_terminator(' ').collect();
        let (mut first, mut next) = (vec![None; BUCKETS], vec![None; names.len()]);
        // The common opcodes have the lowest numbers, and so head their chains.
        for (at, name) in names.iter().enumerate().rev() {
            next[at] = first[bucket(name)].replace(Entry(at as u16));
        }
        Self { core: (0..CORE_OPCODES).map(search_instruction).collect(), names, first, next }
    }

    pub fn name(&self, entry: Entry) -> &'static str {
        self.names[usize::from(entry.0)]
    }

    pub fn find(&self, table: Table, name: &str) -> Option<Entry> {
        let row = table.row();
        std::iter::successors(self.first[bucket(name)], |entry| self.next[usize::from(entry.0)])
            .find(|&entry| {
                (row.start..row.aliases_end).contains(&entry.0) && self.name(entry) == name
            })
    }
}

fn bucket(name: &str) -> usize {
    FxBuildHasher.hash_one(name) as usize % BUCKETS
}
