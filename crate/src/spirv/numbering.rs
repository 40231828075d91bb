//! The numbers that a text's ids get in a binary, which depend on what makes the binary.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Id, Module, binary, parse_word};
use crate::diagnostic::Findings;

pub(crate) type Numbers = SecondaryMap<Id, u32>;

/// As `spirv-as` numbers them: by first mention, whatever they are spelt as.
pub(crate) fn afresh(module: &Module) -> Numbers {
    let mut numbers = Numbers::new();
    fill(module, &mut numbers, 1..);
    numbers
}

/// As `spirv-as --preserve-numeric-ids` does. But if the text is an edit of the disassembly of
/// `original`, each of that binary's names keeps its number, and no new name takes one of them.
pub(crate) fn preserving(module: &Module, original: Option<&[u8]>) -> Numbers {
    let original = original
        .map(|bytes| binary::load(bytes, false, &mut Findings::default()).module)
        .unwrap_or_default();
    let known: FxHashMap<&str, u32> =
        original.ids.iter().map(|(id, entry)| (original.name(id), entry.number)).collect();

    let (mut numbers, mut taken) = (Numbers::new(), FxHashSet::default());
    for id in module.ids.keys() {
        if let Some(&number) = known.get(module.name(id)) {
            numbers[id] = number;
            taken.insert(number);
        }
    }
    for id in module.ids.keys() {
        let spelt = module.name(id).get(1..).and_then(parse_word);
        if let Some(number) = spelt.filter(|&number| numbers[id] == 0 && taken.insert(number)) {
            numbers[id] = number;
        }
    }
    taken.extend(known.values());
    fill(module, &mut numbers, (1..).filter(|number| !taken.contains(number)));
    numbers
}

/// The numbers that a module keeps when it is written: a binary's own, or else as [`preserving`].
pub(crate) fn kept(module: &Module, original: Option<&[u8]>) -> Numbers {
    if !module.is_decoded {
        return preserving(module, original);
    }
    module.ids.iter().map(|(id, entry)| (id, entry.number)).collect()
}

/// Gives each id that has no number the next free one, in the order of their first mentions.
fn fill(module: &Module, numbers: &mut Numbers, mut free: impl Iterator<Item = u32>) {
    for id in module.operands.iter().filter_map(|operand| operand.id()) {
        if numbers[id] == 0 {
            numbers[id] = free.next().unwrap_or_default();
        }
    }
}
