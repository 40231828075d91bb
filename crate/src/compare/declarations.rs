//! Fingerprints of types and constants, which are the same in any module that declares their like.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::ir::{ArrayCount, Constant, ConstantKey, Form, Module, Type, TypeId, ValueId};

/// How many levels of a type its fingerprint covers. A bound lets a struct point at itself.
const TYPE_DEPTH: usize = 5;

pub(super) fn fingerprint(content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}

/// A type without its decorations.
pub(super) struct TypeParts {
    /// Its kind, and the numbers that it states.
    pub head: u64,
    pub types: SmallVec<[TypeId; 4]>,
    /// The values that it names, such as an array's length.
    pub values: SmallVec<[ValueId; 4]>,
}

impl TypeParts {
    pub fn of(ir: &Module, ty: TypeId) -> Self {
        let (mut types, mut values) = (SmallVec::new(), SmallVec::new());
        let numbers = match ir[ty] {
            Type::Void | Type::Bool | Type::Unknown(_) => 0,
            Type::Int { .. } | Type::Float(_) => fingerprint(&ir[ty]),
            Type::Vector { element, count } | Type::Matrix { column: element, count } => {
                types.push(element);
                count.into()
            }
            Type::Array { element, count, .. } => {
                types.push(element);
                values.extend(if let ArrayCount::Value(count) = count {
                    Some(count)
                } else {
                    None
                });
                fingerprint((discriminant(&count), ir.element_count(ty)))
            }
            Type::Struct(id) => {
                types.extend(ir[id].members.iter().map(|member| member.ty));
                0
            }
            Type::Pointer { pointee, .. } => {
                types.extend(pointee);
                fingerprint(ir.storage_class_word(ty))
            }
            Type::Function { ref parameters, result } => {
                types.extend(parameters.iter().copied().chain([result]));
                0
            }
            Type::Opaque { .. } => ir.declaration(ty).map_or(0, |declaration| {
                for &operand in &declaration.operands {
                    match ir.constant(operand) {
                        Some(&Constant::Type(part)) => types.push(part),
                        _ => values.push(operand),
                    }
                }
                declaration.opcode.into()
            }),
        };
        let head = fingerprint((discriminant(&ir[ty]), numbers, types.len(), values.len()));
        Self { head, types, values }
    }
}

/// Names and decorations are no part of these fingerprints.
pub(super) struct Declarations {
    types: SecondaryMap<TypeId, u64>,
    constants: SecondaryMap<ValueId, u64>,
}

impl Declarations {
    pub fn new(ir: &Module) -> Self {
        let parts: Vec<_> = ir.types.keys().map(|ty| (ty, TypeParts::of(ir, ty))).collect();
        let mut found = Self { types: SecondaryMap::new(), constants: SecondaryMap::new() };
        for _ in 0..TYPE_DEPTH {
            let shallower = found.types.clone();
            for (ty, TypeParts { head, types, values }) in &parts {
                let words = values.iter().map(|&value| ir.word(value).map_or(0, u64::from));
                let parts = types.iter().map(|&part| shallower[part]).chain(words);
                found.types[*ty] = fingerprint((head, parts.collect::<SmallVec<[_; 8]>>()));
            }
        }
        // A composite is made after its parts.
        for (key, &value) in &ir.constants {
            found.constants[value] = fingerprint((found.ty(key.ty), found.content(ir, key)));
        }
        found
    }

    fn content(&self, ir: &Module, ConstantKey { constant, form, .. }: &ConstantKey) -> u64 {
        match (constant, form) {
            (_, Form::Word(_, word)) => fingerprint(word),
            (_, Form::Words(words) | Form::String(words)) => fingerprint(words),
            (_, Form::Reference(_)) => 0,
            (Constant::Composite(parts), _) => {
                fingerprint(parts.iter().map(|&part| self.constant(part)).collect::<Vec<_>>())
            }
            (&Constant::Type(ty), _) => self.ty(ty),
            (&Constant::Immediate(text) | &Constant::Unknown(text), _) => fingerprint(&ir[text]),
            (Constant::Bool(_) | Constant::Bits(_) | Constant::Null | Constant::Undef, _) => {
                fingerprint(constant)
            }
        }
    }

    pub fn ty(&self, ty: TypeId) -> u64 {
        self.types[ty]
    }

    /// Zero for a value that is no constant.
    pub fn constant(&self, value: ValueId) -> u64 {
        self.constants[value]
    }
}
