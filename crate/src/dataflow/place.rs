//! A part of memory: a root, and a path of indices into it.

use smallvec::SmallVec;

use crate::ir::{AddressSpace, BlockId, Module, Source, TypeId, ValueId};

/// SPIR-V's universal limit on the indices of one extract or insert.
const LONGEST_PATH: usize = 255;

/// Memory whose addresses may meet: in a phi, in a parameter, or by being stored. Places of
/// different regions never overlap. It goes by one of its pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Region(pub(super) ValueId);

impl Region {
    pub fn pointer(self) -> ValueId {
        self.0
    }
}

/// What a pointer was first made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Root {
    /// The result of a `var`.
    Variable(ValueId),
    /// A function's parameter: whatever each call passes.
    Parameter(ValueId),
    /// Anything in the place's region.
    Unknown,
}

impl Root {
    pub fn pointer(self) -> Option<ValueId> {
        match self {
            Self::Variable(pointer) | Self::Parameter(pointer) => Some(pointer),
            Self::Unknown => None,
        }
    }

    /// Whether it is a variable of a function, and so lives as long as one call.
    pub fn is_local(self, ir: &Module) -> bool {
        matches!(self, Self::Variable(pointer) if matches!(
            ir.source(pointer),
            Source::Result(declaration, _) if ir.block_of(declaration) != Some(BlockId::ROOT)
        ))
    }
}

/// One step into a composite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Index {
    At(u32),
    /// It is only known at run time.
    Any,
    /// Each element of a long array that no write names by a constant. Only the location of a
    /// [`Version`](super::Version) has it.
    Rest,
}

impl Index {
    pub fn of(ir: &Module, index: ValueId) -> Self {
        ir.integer(index).and_then(|index| index.try_into().ok()).map_or(Self::Any, Self::At)
    }

    pub fn constant(self) -> Option<u32> {
        if let Self::At(index) = self { Some(index) } else { None }
    }

    /// As another function takes it, whose writes name other elements.
    pub(super) fn outside(self) -> Self {
        if self == Self::Rest { Self::Any } else { self }
    }

    pub(super) fn may_equal(self, other: Self) -> bool {
        self.constant().zip(other.constant()).is_none_or(|(one, other)| one == other)
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub root: Root,
    pub path: SmallVec<[Index; 3]>,
    /// A cast or pointer arithmetic has lost the way: it is anywhere in the root, and has no path.
    pub is_anywhere: bool,
    pub region: Region,
}

/// A `SmallVec` clones its items one by one, and a slice clones a place for each component it reads.
impl Clone for Place {
    fn clone(&self) -> Self {
        Self { path: SmallVec::from_slice(&self.path), ..*self }
    }
}

impl Place {
    pub(super) fn whole(root: Root, region: Region) -> Self {
        Self { root, path: SmallVec::new(), is_anywhere: root == Root::Unknown, region }
    }

    /// Somewhere in the same root.
    pub(super) fn anywhere(&self) -> Self {
        Self { is_anywhere: true, ..Self::whole(self.root, self.region) }
    }

    /// The component of this place at further indices.
    pub fn element(&self, indices: impl IntoIterator<Item = Index>) -> Self {
        let mut element = self.clone();
        indices.into_iter().for_each(|index| element.path.push(index));
        if self.is_anywhere || element.path.len() > LONGEST_PATH {
            self.anywhere()
        } else {
            element
        }
    }

    /// Whether it is the same memory each time, within one call of its function.
    pub fn is_exact(&self) -> bool {
        !self.is_anywhere && self.path.iter().all(|index| index.constant().is_some())
    }

    /// Whether a write to all of this place leaves nothing of what `other` held.
    pub fn covers(&self, other: &Self) -> bool {
        self.root == other.root
            && self.is_exact()
            && !other.is_anywhere
            && other.path.starts_with(&self.path)
    }

    /// What two places of one root may have in common.
    pub(super) fn intersection(&self, other: &Self) -> Option<Self> {
        let (long, short) =
            if self.path.len() < other.path.len() { (other, self) } else { (self, other) };
        let mut common = long.clone();
        for (index, &other) in common.path.iter_mut().zip(&short.path) {
            *index = index.may_equal(other).then_some(other.min(*index))?;
        }
        Some(common)
    }

    /// The type of the memory here, if the path is known and fits.
    pub fn ty(&self, ir: &Module) -> Option<TypeId> {
        let whole = ir.pointee(ir.type_of(self.root.pointer().filter(|_| !self.is_anywhere)?))?;
        self.path
            .iter()
            .try_fold(whole, |ty, index| ir.element_type(ty, index.constant().map(u64::from)))
    }

    pub fn space(&self, ir: &Module) -> Option<AddressSpace> {
        ir.address_space(ir.type_of(self.root.pointer().unwrap_or(self.region.0)))
    }

    pub fn is_writable(&self, ir: &Module) -> bool {
        use AddressSpace::*;
        !matches!(self.space(ir), Some(Uniform | Handle | In | Immediate))
    }

    /// Whether it holds something before the module runs: an input, a buffer or an argument.
    pub fn is_supplied(&self, ir: &Module) -> bool {
        use AddressSpace::*;
        !matches!(self.space(ir), Some(Function | Private | Workgroup | Out))
    }

    /// Whether other invocations may have the same memory. A stage's outputs count as its own.
    pub fn is_shared(&self, ir: &Module) -> bool {
        use AddressSpace::*;
        !matches!(self.space(ir), Some(Function | Private | In | Out))
    }
}
