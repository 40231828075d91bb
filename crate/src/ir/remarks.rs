//! The names and decorations of values, structs and members, exactly as the module states them.

use smallvec::SmallVec;

use super::{Module, Symbol, ValueId};
use crate::spirv::{Decoration, Id, Op};

/// One decoration. Those of a group stand on each of its targets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Decorated {
    /// OpDecorate, OpDecorateId or OpDecorateString, for a member too.
    pub op: Op,
    pub word: u32,
    pub operands: SmallVec<[ValueId; 2]>,
}

impl Decorated {
    pub fn new(decoration: Decoration, operands: &[ValueId]) -> Self {
        Self { op: Op::Decorate, word: decoration as u32, operands: operands.into() }
    }

    pub fn is(&self, decoration: Decoration) -> bool {
        self.word == decoration as u32
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    /// Every OpName, the empty ones too.
    pub names: SmallVec<[Symbol; 1]>,
    pub decorations: SmallVec<[Decorated; 1]>,
    /// The position of each decoration that a group gives, and that group. `spirv-val` is laxer
    /// with those, so a valid module may stay valid only if they are written that way again.
    pub groups: Vec<(usize, Id)>,
}

/// Questions for a list of decorations.
pub(crate) trait Decorations {
    fn find(&self, decoration: Decoration) -> Option<&Decorated>;

    fn has(&self, decoration: Decoration) -> bool {
        self.find(decoration).is_some()
    }

    /// The first operand of a decoration, if it is a number or an enumerant.
    fn word(&self, module: &Module, decoration: Decoration) -> Option<u32> {
        module.word(*self.find(decoration)?.operands.first()?)
    }
}

impl Decorations for [Decorated] {
    fn find(&self, decoration: Decoration) -> Option<&Decorated> {
        self.iter().find(|found| found.is(decoration))
    }
}

impl Module {
    pub(crate) fn decorations(&self, value: ValueId) -> &[Decorated] {
        self.remarks.get(&value).map_or(&[], |remarks| &remarks.decorations)
    }

    /// The OpNames of a value. A phi has them although Tint gives it no name.
    pub(crate) fn stated_names(&self, value: ValueId) -> SmallVec<[Symbol; 1]> {
        match self.remarks.get(&value) {
            Some(remarks) => remarks.names.clone(),
            None => self.values[value].name.expand().into_iter().collect(),
        }
    }

    /// Replaces a value's names and decorations, and the attributes that show them.
    pub(crate) fn set_remarks(&mut self, value: ValueId, remarks: Remarks) {
        self.hold_operands_of(&remarks.decorations);
        self.remarks.insert(value, remarks);
        self.respell_value(value);
    }

    pub(crate) fn set_decorations(&mut self, value: ValueId, decorations: &[Decorated]) {
        let names = self.stated_names(value);
        self.set_remarks(
            value,
            Remarks { names, decorations: decorations.into(), groups: Vec::new() },
        );
    }

    pub(crate) fn hold_operands_of(&mut self, decorations: &[Decorated]) {
        self.held.extend(decorations.iter().flat_map(|found| found.operands.iter().copied()));
    }

    pub(crate) fn held_values(&self) -> impl Iterator<Item = ValueId> {
        self.held.iter()
    }

    /// Whether something other than an instruction uses a value: a type, a decoration or a mode.
    pub(crate) fn is_held(&self, value: ValueId) -> bool {
        self.held.contains(value)
    }
}
