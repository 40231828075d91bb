//! Writes names and decorations.

use super::output::{Section, Words, Writer};
use crate::ir::{Decorated, InstructionId, Remarks, Symbol, Type, TypeId, ValueId};
use crate::spirv::{Id, Op, string_words};

impl Writer<'_> {
    /// Remarks on an instruction's result, if SPIR-V gives it one.
    #[inline]
    pub fn remark_result(&mut self, instruction: InstructionId) {
        if let Some(&result) = self.ir.results(instruction).first()
            && self.value_ids[result] != 0
        {
            self.remark_value(result, self.value_ids[result]);
        }
    }

    pub fn remark_value(&mut self, value: ValueId, id: u32) {
        match (self.ir.remarks.get(&value), self.ir.values[value].name.expand()) {
            (Some(remarks), _) => self.remark(&[id], remarks),
            (None, Some(name)) => self.name(&[id], name),
            (None, None) => {}
        }
    }

    pub fn remark_type(&mut self, ty: TypeId, id: u32) {
        let ir = self.ir;
        let Type::Struct(declared) = ir[ty] else {
            ir.types[ty].names.iter().for_each(|&name| self.name(&[id], name));
            return ir.type_decorations(ty).iter().for_each(|it| self.decorate(&[id], it, None));
        };
        self.remark(&[id], &ir[declared].remarks);
        for (number, member) in (0..).zip(&ir[declared].members) {
            self.remark(&[id, number], &member.remarks);
        }
    }

    /// Some decorations may name only what is declared before their target.
    pub fn declare_operands_of(&mut self, decorations: &[Decorated]) {
        for decoration in decorations.iter().filter(|decoration| decoration.op == Op::DecorateId) {
            decoration.operands.iter().for_each(|&it| self.operand(it, &mut Words::new()));
        }
    }

    /// `target` is an id, or a struct's id and the number of a member.
    fn remark(&mut self, target: &[u32], remarks: &Remarks) {
        remarks.names.iter().for_each(|&name| self.name(target, name));
        for (position, decoration) in remarks.decorations.iter().enumerate() {
            let group = remarks.groups.iter().find(|group| group.0 == position);
            self.decorate(target, decoration, group.map(|group| group.1));
        }
    }

    fn name(&mut self, target: &[u32], name: Symbol) {
        let words: Words = target.iter().copied().chain(string_words(&self.ir[name])).collect();
        let section = if self.attempt.is_some() { Section::Names } else { Section::LocalNames };
        self.emit(section, if target.len() > 1 { Op::MemberName } else { Op::Name }, &words);
    }

    fn decorate(&mut self, target: &[u32], decoration: &Decorated, group: Option<Id>) {
        let (is_member, group) = (target.len() > 1, group.map(|group| [self.number(Some(group))]));
        let mut words = Words::from_slice(group.as_ref().map_or(target, |group| group));
        words.push(decoration.word);
        for &operand in &decoration.operands {
            match decoration.op {
                Op::Decorate => self.literal(operand, &mut words),
                _ => self.operand(operand, &mut words),
            }
        }
        let section =
            if self.attempt.is_some() { Section::Decorations } else { Section::LocalDecorations };
        if let Some(group) = group {
            self.emit_once(Section::GroupDecorations, decoration.op, &words);
            self.emit_once(Section::Groups, Op::DecorationGroup, &group);
            let op = if is_member { Op::GroupMemberDecorate } else { Op::GroupDecorate };
            return self.emit_once(section, op, &[&group, target].concat());
        }
        let op = match decoration.op {
            op if !is_member => op,
            Op::DecorateId => Op::MemberDecorateIdEXT,
            Op::DecorateString => Op::MemberDecorateString,
            _ => Op::MemberDecorate,
        };
        self.emit(section, op, &words);
    }
}
