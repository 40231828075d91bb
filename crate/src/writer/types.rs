//! Writes type declarations.

use super::output::{Item, Words, Writer};
use crate::ir::{FloatFormat, Type, TypeId};
use crate::spirv::{Capability, Id, Op};

impl Writer<'_> {
    /// The id of a type, which this declares if need be.
    #[inline]
    pub fn type_id(&mut self, ty: TypeId) -> u32 {
        if !self.declared_types.contains(ty) && !self.declare_forward(ty) {
            self.declare(Item::Type(ty));
        }
        self.type_ids[ty]
    }

    /// The id of a type that may be declared later.
    pub fn reserve_type(&mut self, ty: TypeId) -> u32 {
        if self.type_ids[ty] == 0 {
            self.type_ids[ty] = self.number(self.own_id(ty));
            self.promised.push(Item::Type(ty));
        }
        self.type_ids[ty]
    }

    fn own_id(&self, ty: TypeId) -> Option<Id> {
        self.ir.origins.assembly.as_ref()?.module[self.ir.origins.types[ty].expand()?].result
    }

    /// A pointer that the module declares after its use is how a struct can point at itself.
    fn declare_forward(&mut self, ty: TypeId) -> bool {
        let user = self.attempt.as_ref().and_then(|attempt| attempt.origin);
        let is_later = user.is_some() && self.origin(Item::Type(ty)) > user;
        let Some(class) = self.ir.storage_class_word(ty).filter(|_| is_later) else { return false };
        let id = self.reserve_type(ty);
        self.attempt.iter_mut().for_each(|attempt| attempt.forward.push([id, class]));
        true
    }

    pub fn attempt_type(&mut self, ty: TypeId) {
        let (ir, mut words) = (self.ir, Words::new());
        let opcode = match ir.declaration(ty) {
            Some(declaration) => {
                declaration.operands.iter().for_each(|&it| self.operand(it, &mut words));
                declaration.opcode
            }
            None => self.type_operands(ty, &mut words) as u16,
        };
        let decorations = ir.type_decorations(ty);
        self.declare_operands_of(decorations);
        let members = if let Type::Struct(id) = ir[ty] { Some(&ir[id].members) } else { None };
        for member in members.into_iter().flatten() {
            self.declare_operands_of(&member.remarks.decorations);
        }
        if !self.is_ready() {
            return;
        }
        let is_twin = ir.declaration(ty).is_some_and(|declaration| declaration.twin.is_some());
        let reserved = self.type_ids[ty];
        let can_share = reserved == 0 && members.is_none() && decorations.is_empty() && !is_twin;
        let (id, is_new) = self.choose_id(opcode, &words, self.own_id(ty), reserved, can_share);
        self.type_ids[ty] = id;
        if is_new {
            words.insert(0, id);
            self.emit_continued(opcode, &words, self.origin(Item::Type(ty)));
            self.remark_type(ty, id);
            if self.origin(Item::Type(ty)).is_none() {
                self.capabilities.extend(capability(&ir[ty]).map(|it| it as u32));
            }
        }
    }

    fn type_operands(&mut self, ty: TypeId, words: &mut Words) -> Op {
        let ir = self.ir;
        match ir[ty] {
            Type::Void => Op::TypeVoid,
            Type::Bool => Op::TypeBool,
            Type::Int { signed, width } => {
                words.extend([width, signed.into()]);
                Op::TypeInt
            }
            Type::Float(format) => {
                words.push(format.width());
                words.extend(format.encoding());
                Op::TypeFloat
            }
            Type::Vector { element, count } => {
                words.extend([self.type_id(element), count]);
                Op::TypeVector
            }
            Type::Matrix { column, count } => {
                words.extend([self.type_id(column), count]);
                Op::TypeMatrix
            }
            Type::Struct(id) => {
                words.extend(ir[id].members.iter().map(|member| self.type_id(member.ty)));
                Op::TypeStruct
            }
            Type::Pointer { pointee, .. } if let Some(class) = ir.storage_class_word(ty) => {
                words.push(class);
                words.extend(pointee.map(|pointee| self.type_id(pointee)));
                if pointee.is_some() { Op::TypePointer } else { Op::TypeUntypedPointerKHR }
            }
            Type::Function { ref parameters, result } => {
                words.extend([result].iter().chain(parameters).map(|&part| self.type_id(part)));
                Op::TypeFunction
            }
            Type::Opaque { name, .. } if &ir[name] == "sampler" => Op::TypeSampler,
            _ => {
                self.fail(format!("{} is not a type that SPIR-V has", ir.type_name(ty)));
                Op::TypeVoid
            }
        }
    }
}

fn capability(ty: &Type) -> Option<Capability> {
    Some(match ty {
        Type::Int { width: 8, .. } => Capability::Int8,
        Type::Int { width: 16, .. } => Capability::Int16,
        Type::Int { width: 64, .. } => Capability::Int64,
        Type::Float(FloatFormat::F16) => Capability::Float16,
        Type::Float(FloatFormat::F64) => Capability::Float64,
        _ => return None,
    })
}
