//! Reads the names and decorations of ids and members, and the lines that OpLine gives.

use super::Reader;
use super::annotations::Annotated;
use crate::ir::{Decorated, Decorations, Location, Remarks, ValueId};
use crate::spirv::{BuiltIn, Decoration, Id, Op};

impl Reader<'_> {
    pub(super) fn remarks(&mut self, target: Annotated) -> Remarks {
        let annotations = self.annotations;
        let names = annotations.names(target).map(|name| self.ir.symbol(&name)).collect();
        let mut remarks = Remarks { names, ..Remarks::default() };
        for stated in annotations.decorations(target) {
            let op = match self.spirv[stated.index].op {
                Some(Op::DecorateId | Op::MemberDecorateIdEXT) => Op::DecorateId,
                Some(Op::DecorateString | Op::MemberDecorateString) => Op::DecorateString,
                _ => Op::Decorate,
            };
            let operands =
                stated.parameters.iter().map(|it| self.operand(stated.index, it)).collect();
            let decorated = Decorated { op, word: stated.word, operands };
            if !remarks.decorations.contains(&decorated) {
                let group = self.spirv.id_argument(stated.index, 0);
                let group =
                    group.filter(|&id| self.spirv.defining_op(id) == Some(Op::DecorationGroup));
                remarks.groups.extend(group.map(|group| (remarks.decorations.len(), group)));
                remarks.decorations.push(decorated);
            }
        }
        self.ir.hold_operands_of(&remarks.decorations);
        remarks
    }

    /// Gives a value the names and decorations of an id. Tint shows no name for a phi or a label.
    #[inline(always)]
    pub(super) fn remark(&mut self, id: Option<Id>, value: ValueId, shows_name: bool) {
        let Some(target) = id.map(Annotated::Id).filter(|&it| self.annotations.is_remarked(it))
        else {
            return;
        };
        let remarks = self.remarks(target);
        if shows_name {
            let name = remarks.names.last().copied().filter(|&name| !self.ir[name].is_empty());
            self.ir.values[value].name = name.into();
        }
        let builtin = remarks.decorations.word(&self.ir, Decoration::BuiltIn);
        if builtin == Some(BuiltIn::WorkgroupSize as u32) {
            self.ir.header.workgroup_size = Some(value);
        }
        self.ir.set_remarks(value, remarks);
    }

    /// An OpLine holds until the next one, an OpNoLine or the end of its block.
    pub(super) fn read_locations(&mut self) {
        let (module, mut is_in_force) = (self.spirv, false);
        for (index, instruction) in &module.instructions {
            let location = match instruction.op {
                Some(Op::Line) if let [file, line, column] = module.arguments(index) => {
                    let file = self.hidden_operand(index, file);
                    Some(Location { file, line: line.word(), column: column.word() })
                }
                Some(Op::NoLine | Op::Label | Op::FunctionEnd) if is_in_force => None,
                _ => continue,
            };
            is_in_force = location.is_some();
            self.ir.origins.locations.push((index, location));
        }
    }
}
