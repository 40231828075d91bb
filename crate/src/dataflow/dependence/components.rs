//! Splits each type into the components that are followed separately.
//!
//! They are its scalars, in order. A long array has the components of one element, which stand for
//! all its elements. A type that is still too wide or too deep is one component.

use std::rc::Rc;

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::dataflow::Index;
use crate::ir::{Module, Type, TypeId};

/// An array with more scalars has its elements taken as one.
const WIDEST_ARRAY: u64 = 64;
const DEEPEST: u32 = 16;

pub(super) type Path = SmallVec<[Index; 3]>;

#[derive(Clone, Copy, Default)]
struct Shape {
    /// Both are 0 for a type that is one component.
    width: u32,
    depth: u32,
    has_one_element: bool,
    is_known: bool,
}

pub(super) struct Components {
    shapes: SecondaryMap<TypeId, Shape>,
    paths: SecondaryMap<TypeId, Option<Rc<[Path]>>>,
}

impl Components {
    /// No type has more than `widest`.
    pub fn new(ir: &Module, widest: u32) -> Self {
        let mut all = Self { shapes: SecondaryMap::new(), paths: SecondaryMap::new() };
        let (mut work, mut opened) =
            (Vec::from_iter(ir.types.keys().map(|ty| (ty, false))), EntitySet::new());
        // A struct has its handle before its members have theirs, so this sorts the types.
        while let Some((ty, is_ready)) = work.pop() {
            if is_ready {
                all.shapes[ty] = all.shape(ir, ty, widest);
            } else if opened.insert(ty) {
                work.push((ty, true));
                let is_alike = !matches!(ir[ty], Type::Struct(_));
                work.extend(elements(ir, ty, is_alike).map(|(_, element)| (element, false)));
            }
        }
        all
    }

    /// Its elements have theirs already, unless a faulty module has a type inside itself.
    fn shape(&self, ir: &Module, ty: TypeId, widest: u32) -> Shape {
        let has_one_element = matches!(ir[ty], Type::Array { element, .. } if {
            let count = ir.element_count(ty).unwrap_or(u64::MAX);
            count.saturating_mul(self.width(element).into()) > WIDEST_ARRAY
        });
        let whole = Shape { is_known: true, ..Shape::default() };
        let mut shape = Shape { has_one_element, ..whole };
        for (_, element) in elements(ir, ty, has_one_element) {
            shape.width += self.width(element);
            shape.depth = shape.depth.max(self.shapes[element].depth + 1);
            if shape.width > widest || shape.depth > DEEPEST || !self.shapes[element].is_known {
                return whole;
            }
        }
        shape
    }

    #[inline]
    pub fn width(&self, ty: TypeId) -> u32 {
        self.shapes[ty].width.max(1)
    }

    /// The indices that lead to each component. This recurses no more than [`DEEPEST`] times.
    pub fn paths(&mut self, ir: &Module, ty: TypeId) -> Rc<[Path]> {
        if let Some(known) = &self.paths[ty] {
            return known.clone();
        }
        let (Shape { width, has_one_element, .. }, mut paths) = (self.shapes[ty], Vec::new());
        if width == 0 {
            paths.push(Path::new());
        } else {
            for (index, element) in elements(ir, ty, has_one_element) {
                let inner = self.paths(ir, element);
                paths
                    .extend(inner.iter().map(|path| [index].iter().chain(path).copied().collect()));
            }
        }
        self.paths[ty].insert(paths.into()).clone()
    }
}

fn elements(ir: &Module, ty: TypeId, has_one: bool) -> impl Iterator<Item = (Index, TypeId)> {
    let count = if has_one { 1 } else { ir.element_count(ty).unwrap_or(0) };
    (0..count).map_while(move |at| match has_one {
        true => Some((Index::Any, ir.element_type(ty, None)?)),
        false => Some((Index::At(at as u32), ir.element_type(ty, Some(at))?)),
    })
}

/// Whether two paths may lead to something in common.
#[inline]
pub(super) fn may_meet(one: &[Index], other: &[Index]) -> bool {
    one.iter().zip(other).all(|(one, &other)| one.may_equal(other))
}

/// Whether a component surely lies within the element that `path` leads to.
#[inline]
pub(super) fn is_within(component: &[Index], path: &[Index]) -> bool {
    component.starts_with(path) && path.iter().all(|index| index.constant().is_some())
}
