//! Side tables whose size is known.

use cranelift_entity::{EntityRef, SecondaryMap};

/// A table that has its rows already. One that grows does so a row at a time, on a slow path.
pub(crate) fn table<K: EntityRef, V: Clone + Default>(rows: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(rows);
    table
}
