//! Finds data races among the invocations of a workgroup, which running them in step would hide.
//!
//! It errs towards silence: any barrier or fence orders all that came before it, atomics race with
//! nothing, and a write that changes nothing is no write.

use rustc_hash::FxHashMap;

use crate::limits;

/// Who has touched each scalar of shared memory since the lanes last synchronized.
#[derive(Clone, Debug, Default)]
pub(super) struct Races(FxHashMap<u64, Accesses>);

#[derive(Clone, Copy, Debug, Default)]
struct Accesses {
    readers: Lanes,
    writer: Lanes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Lanes {
    #[default]
    None,
    One(u16),
    Several,
}

impl Lanes {
    fn has_other_than(self, lane: usize) -> bool {
        self != Self::None && self != Self::One(lane as u16)
    }
}

impl Races {
    pub fn synchronize(&mut self) {
        // Clearing would take as long as the largest that it has been.
        self.0 = FxHashMap::default();
    }

    /// About what its table takes. The table's own capacity differs from one machine to another.
    pub fn bytes(&self) -> u64 {
        (2 * self.0.len() * size_of::<(u64, Accesses)>()) as u64
    }

    /// It forgets all rather than outgrow the run's own memory.
    fn accesses(&mut self, address: u64) -> &mut Accesses {
        if self.0.len() as u64 >= limits::RUN_VALUES {
            self.synchronize();
        }
        self.0.entry(address).or_default()
    }

    /// True if the read races.
    pub fn read(&mut self, address: u64, lane: usize) -> bool {
        let Accesses { readers, writer } = self.accesses(address);
        *readers =
            if readers.has_other_than(lane) { Lanes::Several } else { Lanes::One(lane as u16) };
        writer.has_other_than(lane)
    }

    /// True if the write races. Once two lanes have written the same, any may read it.
    pub fn write(&mut self, address: u64, lane: usize, changes: bool) -> bool {
        let Accesses { readers, writer } = self.accesses(address);
        let is_second = writer.has_other_than(lane);
        if changes {
            *writer = Lanes::One(lane as u16);
        } else if is_second {
            *writer = Lanes::None;
        }
        changes && (is_second || readers.has_other_than(lane))
    }
}
