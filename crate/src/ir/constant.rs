//! Constants. They are interned values that no block holds, so they are visible everywhere.

use super::storage::Definition;
use super::{Module, Symbol, Type, TypeId, ValueId};
use crate::spirv::Id;
use crate::spirv::grammar::Enumeration;

/// What a constant holds. Its type says how to read it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// `true` or `false`.
    Bool(bool),
    /// The bits of an integer or a float, with zeros above the type's width.
    Bits(u64),
    /// A vector, matrix, array or struct of other constants. One element stands for all.
    Composite(Box<[ValueId]>),
    /// The zero of any other type.
    Null,
    /// Any value.
    Undef,
    /// An operand that is only text, such as an enumerant or an index. Its type is `void`.
    Immediate(Symbol),
    /// A type where an operand stands. Its own type is `void`.
    Type(TypeId),
    /// A value that the input names and does not define.
    Unknown(Symbol),
}

/// How SPIR-V states a constant, where its type and its [`Constant`] do not tell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Plain,
    /// A scalar's OpConstantNull.
    Null,
    /// An OpConstantCompositeReplicateEXT.
    Replicated,
    /// A composite of this many equal parts, whose type does not say how many.
    Repeated(u32),
    /// A literal of one word: a number, or a value or a mask of an enumeration.
    Word(Option<Enumeration>, u32),
    /// A literal string, or a number that has no type here or is too wide for `Bits`.
    Words(Box<[u32]>),
    /// An OpString.
    String(Box<[u32]>),
    /// Stands for an id that is not a value to see here: a later declaration, a label or debug
    /// information. [`Module::referent`] gives what it names.
    Reference(Id),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ConstantKey {
    pub ty: TypeId,
    pub constant: Constant,
    pub form: Form,
    /// A constant that is decorated is not shared with equal ones.
    pub decorated: Option<Id>,
}

impl Module {
    /// The value of a constant, which is the same each time. The type is trusted.
    pub fn add_constant(&mut self, ty: TypeId, constant: Constant) -> ValueId {
        self.add_constant_as(ty, constant, Form::Plain, None)
    }

    pub(crate) fn add_constant_as(
        &mut self,
        ty: TypeId,
        constant: Constant,
        mut form: Form,
        decorated: Option<Id>,
    ) -> ValueId {
        let constant = match (constant, &self[ty]) {
            (Constant::Null, Type::Bool) => Constant::Bool(false),
            (Constant::Null, Type::Int { .. } | Type::Float(_)) => Constant::Bits(0),
            (Constant::Bits(bits), &Type::Int { width: width @ 1..64, .. }) => {
                Constant::Bits(bits & ((1 << width) - 1))
            }
            (Constant::Composite(parts), _)
                if parts.len() > 1 && parts.iter().all(|&part| part == parts[0]) =>
            {
                if self.element_count(ty) != Some(parts.len() as u64) {
                    form = Form::Repeated(parts.len() as u32);
                }
                Constant::Composite([parts[0]].into())
            }
            (constant, _) => constant,
        };
        let (next, index) = (self.values.next_key(), self.constants.len() as u32);
        let value =
            *self.constants.entry(ConstantKey { ty, constant, form, decorated }).or_insert(next);
        if value == next {
            self.add_value(ty, Definition::Constant(index));
        }
        value
    }

    /// The constant `true` or `false`.
    pub fn bool(&mut self, value: bool) -> ValueId {
        self.add_constant(TypeId::BOOL, Constant::Bool(value))
    }

    /// An `i32` constant.
    pub fn i32(&mut self, value: i32) -> ValueId {
        self.add_constant(TypeId::I32, Constant::Bits(value.cast_unsigned().into()))
    }

    /// A `u32` constant.
    pub fn u32(&mut self, value: u32) -> ValueId {
        self.add_constant(TypeId::U32, Constant::Bits(value.into()))
    }

    /// An `f32` constant.
    pub fn f32(&mut self, value: f32) -> ValueId {
        self.add_constant(TypeId::F32, Constant::Bits(value.to_bits().into()))
    }

    /// The `undef` of a type.
    pub fn undef(&mut self, ty: TypeId) -> ValueId {
        self.add_constant(ty, Constant::Undef)
    }

    pub(crate) fn immediate(&mut self, text: &str) -> ValueId {
        let symbol = self.symbol(text);
        self.add_constant(TypeId::VOID, Constant::Immediate(symbol))
    }

    /// An operand that is shown as `text` and stated as `form`.
    pub(crate) fn literal(&mut self, text: &str, form: Form) -> ValueId {
        let symbol = self.symbol(text);
        self.add_constant_as(TypeId::VOID, Constant::Immediate(symbol), form, None)
    }

    /// A literal number.
    pub(crate) fn number(&mut self, number: u64) -> ValueId {
        match u32::try_from(number) {
            Ok(word) => self.word_literal(None, word),
            Err(_) => self.immediate(itoa::Buffer::new().format(number)),
        }
    }

    pub(crate) fn enumerant(&mut self, enumeration: Enumeration, word: u32) -> ValueId {
        self.word_literal(Some(enumeration), word)
    }

    fn word_literal(&mut self, enumeration: Option<Enumeration>, word: u32) -> ValueId {
        if let Some(&known) = self.literals.get(&(enumeration, word)) {
            return known;
        }
        let names = enumeration.and_then(|enumeration| {
            enumeration.parts(word).map(|part| Some(part?.name())).collect::<Option<Vec<_>>>()
        });
        let text = names.map_or_else(|| word.to_string(), |names| names.join("|"));
        let value = self.literal(&text, Form::Word(enumeration, word));
        self.literals.insert((enumeration, word), value);
        value
    }

    #[inline(always)]
    pub(crate) fn constant_key(&self, value: ValueId) -> Option<&ConstantKey> {
        let Definition::Constant(index) = self.values[value].definition else { return None };
        self.constants.get_index(index as usize).map(|(key, _)| key)
    }

    pub(crate) fn form(&self, value: ValueId) -> Option<&Form> {
        self.constant_key(value).map(|key| &key.form)
    }

    /// The number that a literal, an enumerant or an integer constant holds, if it fits a word.
    pub(crate) fn word(&self, value: ValueId) -> Option<u32> {
        match self.constant_key(value)? {
            ConstantKey { form: Form::Word(_, word), .. } => Some(*word),
            ConstantKey { form: Form::Plain, constant: Constant::Immediate(text), .. } => {
                self[*text].parse().ok()
            }
            _ => self.integer(value)?.try_into().ok(),
        }
    }

    /// What a [`Form::Reference`] names, or else the value itself.
    pub(crate) fn referent(&self, value: ValueId) -> ValueId {
        self.referents.get(&value).copied().unwrap_or(value)
    }

    /// What a value holds, if it is a constant.
    #[inline(always)]
    pub fn constant(&self, value: ValueId) -> Option<&Constant> {
        self.constant_key(value).map(|key| &key.constant)
    }

    /// The parts of a composite constant. Nothing for any other value.
    pub(crate) fn parts(&self, value: ValueId) -> &[ValueId] {
        if let Some(Constant::Composite(parts)) = self.constant(value) { parts } else { &[] }
    }

    /// The bits of an integer constant.
    pub(crate) fn integer(&self, value: ValueId) -> Option<u64> {
        match (self.constant(value)?, &self[self.type_of(value)]) {
            (&Constant::Bits(bits), Type::Int { .. }) => Some(bits),
            _ => None,
        }
    }
}
