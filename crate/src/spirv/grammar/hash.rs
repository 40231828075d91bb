//! Where a name lies in the hash table of all names. The build script fills that table.

pub const BUCKETS: usize = 4096;

/// The buckets to try, in order, for a name of a table.
pub fn probe(table: u8, name: &str) -> impl Iterator<Item = usize> {
    let sum =
        name.bytes().fold(u32::from(table), |sum, byte| sum.wrapping_mul(33) ^ u32::from(byte));
    let first = sum.wrapping_mul(0x9e37_79b1) >> (32 - BUCKETS.ilog2());
    (first as usize..).map(|bucket| bucket % BUCKETS)
}
