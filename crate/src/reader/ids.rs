//! Resolves ids and literals to types and values. Every question has an answer.

use std::fmt::Write;

use super::Reader;
use crate::ir::{Constant, Form, Identity, Subject, Type, TypeId, ValueId};
use crate::spirv::{Id, InstructionIndex, Op, Operand, OperandKind};
use crate::text::Escaped;

/// What an id has been read as. Labels, strings and instruction sets need no reading.
#[derive(Clone, Copy, Default)]
pub(super) enum Meaning {
    #[default]
    Unread,
    Type(TypeId),
    Value(ValueId),
}

impl Reader<'_> {
    /// Makes `value` the meaning of an instruction's result id.
    #[inline]
    pub(super) fn bind(&mut self, index: InstructionIndex, value: ValueId) {
        if let Some(id) = self.first_definition(index) {
            self.meanings[id] = Meaning::Value(value);
            self.ir.origins.ids[id] = value.into();
        }
    }

    /// What a value that is made for an instruction's result is to that id.
    #[inline]
    pub(super) fn standing(&self, index: InstructionIndex) -> Option<Identity> {
        let again = || self.spirv[index].result.map(|id| Identity::Holds(Subject::Id(id)));
        self.first_definition(index).map(|id| Identity::Is(Subject::Id(id))).or_else(again)
    }

    /// Binds a value that was made for an instruction's result, and gives it the id's remarks.
    #[inline]
    pub(super) fn define(&mut self, index: InstructionIndex, value: ValueId) {
        self.bind(index, value);
        self.ir.origins.values[value] = self.standing(index);
        self.remark(self.spirv[index].result, value, true);
    }

    /// Gives an id a value that only hidden operands and references lead to.
    pub(super) fn define_hidden(&mut self, index: InstructionIndex, value: ValueId) {
        let Some(id) = self.first_definition(index) else { return };
        self.hidden[id] = value.into();
        if self.ir.origins.values[value].is_none() {
            self.ir.origins.values[value] = self.standing(index);
            self.remark(Some(id), value, self.ir.constant(value).is_some());
        }
    }

    /// Constants are shared, and a long one is printed by name: that of the first id that has it.
    pub(super) fn define_constant(&mut self, index: InstructionIndex, value: ValueId) {
        match self.ir.origins.values[value] {
            Some(_) => self.bind(index, value),
            None => self.define(index, value),
        }
    }

    /// An instruction's result id, unless an earlier one has it too.
    #[inline(always)]
    pub(super) fn first_definition(&self, index: InstructionIndex) -> Option<Id> {
        self.spirv[index].result.filter(|&id| self.spirv.definition(id) == Some(index))
    }

    #[inline]
    pub(super) fn result_type(&mut self, index: InstructionIndex) -> TypeId {
        self.ty(self.spirv[index].result_type)
    }

    pub(super) fn type_argument(&mut self, index: InstructionIndex, position: usize) -> TypeId {
        self.ty(self.spirv.id_argument(index, position))
    }

    pub(super) fn ty(&mut self, id: Option<Id>) -> TypeId {
        let known = id.and_then(|id| match self.meanings[id] {
            Meaning::Type(ty) => Some(ty),
            _ => self.forward_pointer(id),
        });
        known.unwrap_or_else(|| {
            let name = self.ir.symbol(id.map_or("?", |id| self.spirv.name(id)));
            self.ir.add_type(Type::Unknown(name))
        })
    }

    /// The value of an instruction's argument, or `undef` if it has none there.
    pub(super) fn argument(&mut self, index: InstructionIndex, position: usize) -> ValueId {
        match self.spirv.arguments(index).get(position) {
            Some(operand) => self.operand(index, operand),
            None => self.ir.undef(TypeId::VOID),
        }
    }

    #[inline(always)]
    pub(super) fn operand(&mut self, index: InstructionIndex, operand: &Operand) -> ValueId {
        match operand.id().map(|id| (id, self.meanings[id])) {
            Some((_, Meaning::Value(value))) => value,
            Some((_, Meaning::Type(ty))) => self.ir.add_constant(TypeId::VOID, Constant::Type(ty)),
            Some((id, Meaning::Unread)) => self.unread(id),
            None => self.literal(index, operand),
        }
    }

    /// An operand of an instruction that is not shown, which may name another such.
    pub(super) fn hidden_operand(&mut self, index: InstructionIndex, operand: &Operand) -> ValueId {
        let hidden = operand.id().and_then(|id| self.hidden[id].expand());
        hidden.unwrap_or_else(|| self.operand(index, operand))
    }

    /// The value of an OpString.
    pub(super) fn string(&mut self, index: InstructionIndex) -> ValueId {
        let Some(operand) = self.spirv.arguments(index).first() else {
            return self.ir.undef(TypeId::VOID);
        };
        let words = self.spirv.encoding(operand).into();
        let value = self.ir.literal(&self.literal_text(index, operand), Form::String(words));
        self.define_hidden(index, value);
        value
    }

    /// Shows as the id's spelling, and leads to what the id turns out to be.
    fn reference(&mut self, id: Id) -> ValueId {
        let value = self.ir.literal(&self.spirv.name(id)[1..], Form::Reference(id));
        self.references.push((value, id));
        value
    }

    pub(super) fn resolve_references(&mut self) {
        for (reference, id) in std::mem::take(&mut self.references) {
            let referent = match self.meanings[id] {
                Meaning::Type(ty) => Some(self.ir.add_constant(TypeId::VOID, Constant::Type(ty))),
                _ => self.ir.origins.ids[id].expand().or(self.hidden[id].expand()),
            };
            self.ir.referents.extend(referent.map(|referent| (reference, referent)));
        }
    }

    fn unread(&mut self, id: Id) -> ValueId {
        let module = self.spirv;
        match module.definition(id) {
            Some(index) if module[index].op == Some(Op::String) => {
                let string = self.hidden[id].expand().unwrap_or_else(|| self.string(index));
                self.bind(index, string);
                string
            }
            // The root block may name what follows it, and cannot use that as a value.
            Some(_) if self.ir.functions.is_empty() => self.reference(id),
            // Its definition comes later in the tree, or was left out.
            Some(index) if module[index].result_type.is_some() && !module.is_debug(index) => {
                let ty = self.result_type(index);
                self.ir.undef(ty)
            }
            // A label, an instruction set or debug information: the IR shows nothing for it.
            Some(_) => self.reference(id),
            None => self.opaque(id),
        }
    }

    fn opaque(&mut self, id: Id) -> ValueId {
        let (ty, name) = (self.ty(None), self.ir.symbol(&self.spirv.name(id)[1..]));
        self.ir.add_constant(ty, Constant::Unknown(name))
    }

    /// An argument that has to be a value. An unknown opcode with no result type was only guessed
    /// to declare a type, so here its id is opaque.
    pub(super) fn value_argument(&mut self, index: InstructionIndex, position: usize) -> ValueId {
        let module = self.spirv;
        let is_guess =
            |at: InstructionIndex| !module[at].is_understood() && module[at].result_type.is_none();
        match module.id_argument(index, position) {
            Some(id) if module.definition(id).is_some_and(is_guess) => self.opaque(id),
            _ => self.argument(index, position),
        }
    }

    fn literal(&mut self, index: InstructionIndex, operand: &Operand) -> ValueId {
        match (operand.kind, self.spirv.encoding(operand)) {
            (OperandKind::Integer, _) => self.ir.number(operand.word().into()),
            (OperandKind::Enumerant(enumeration), _) => {
                self.ir.enumerant(enumeration, operand.word())
            }
            (_, words) => {
                self.ir.literal(&self.literal_text(index, operand), Form::Words(words.into()))
            }
        }
    }

    fn literal_text(&self, index: InstructionIndex, operand: &Operand) -> String {
        let mut text = String::new();
        if operand.kind == OperandKind::String {
            let string = self.spirv.string(operand).replace('\\', "\\\\").replace('"', "\\\"");
            let _ = write!(text, "\"{}\"", Escaped(&string));
        } else {
            self.spirv.write_literal(index, operand, &mut text);
        }
        // The `!` of a word that the grammar does not explain is the assembler's notation.
        text.trim_start_matches('!').into()
    }

    /// An instruction's arguments, with those of the `Op…ContinuedINTEL` instructions after it.
    pub(super) fn continued_ids(&self, index: InstructionIndex) -> Vec<(InstructionIndex, usize)> {
        let later = (index.as_u32() + 1..)
            .map(InstructionIndex::from_u32)
            .take_while(|&next| self.spirv.is_continuation(next));
        let positions =
            |index| (0..self.spirv.arguments(index).len()).map(move |position| (index, position));
        std::iter::once(index).chain(later).flat_map(positions).collect()
    }
}
