//! Side tables whose size is known.

use cranelift_entity::{EntityRef, SecondaryMap};

/// A table that has its rows already. One that grows does so a row at a time, on a slow path.
pub(crate) fn table<K: EntityRef, V: Clone + Default>(rows: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(rows);
    table
}

/// Likewise, with room for half as many rows again, which costs nothing until it is used.
pub(crate) fn growing_table<K: EntityRef, V: Clone + Default>(rows: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::with_capacity(rows + rows / 2);
    table.resize(rows);
    table
}
