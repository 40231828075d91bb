//! Which operand comes next. The decoder, the assembler and completion all follow this one walk.

use super::{Count, Enumeration, Kind, Slot};

/// The operands that an instruction has yet to get. It is reused from one instruction to the next.
#[derive(Debug, Default)]
pub(crate) struct Expected {
    slots: &'static [Slot],
    /// What must come before the rest of `slots`, last first: parameters, and halves of pairs.
    inserted: Vec<Slot>,
}

impl Expected {
    /// From here on, `slots` and nothing else are expected.
    pub fn start(&mut self, slots: &'static [Slot]) {
        self.slots = slots;
        self.inserted.clear();
    }

    pub fn peek(&self) -> Option<Slot> {
        self.inserted.last().or(self.slots.first()).copied()
    }

    /// The kind of the next operand, if the instruction cannot end without it.
    #[inline]
    pub fn required(&self) -> Option<Kind> {
        self.peek().filter(|slot| slot.count == Count::One).map(|slot| slot.kind)
    }

    /// Passes one operand, and gives its kind.
    #[inline]
    pub fn advance(&mut self) -> Option<Kind> {
        let slot = self.peek()?;
        if slot.count != Count::Any && self.inserted.pop().is_none() {
            self.slots = &self.slots[1..];
        }
        let second_half = match slot.kind {
            Kind::Case | Kind::IdAndId => Kind::Id,
            Kind::IdAndInteger => Kind::Integer,
            kind => return Some(kind),
        };
        self.inserted.push(Slot { kind: second_half, count: Count::One });
        Some(slot.kind)
    }

    /// Expects the parameters of the enumerant just passed, up to its first unknown part.
    /// Returns whether all of it is known.
    pub fn parameters(&mut self, enumeration: Enumeration, word: u32) -> bool {
        let first = self.inserted.len();
        let known = enumeration.parts(word).all(|part| {
            self.inserted.extend(part.map_or(&[][..], |entry| entry.slots()));
            part.is_some()
        });
        self.inserted[first..].reverse();
        known
    }
}
