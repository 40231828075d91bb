//! Names values, blocks and controls in the order of Tint's notation, so that each has the same
//! name in both views.

use super::Compact;
use crate::ir::{Attribute, BlockId, Event, Kind, Target, ValueId};

impl Compact<'_, '_> {
    pub(super) fn number(&mut self, has_root: bool) {
        let ir = self.ir;
        if has_root {
            self.number_code(BlockId::ROOT);
        }
        for function in ir.functions() {
            self.name_all([ir.function_value(function)]);
            self.name_arguments(&ir.function(function).attributes);
            self.name_all(ir.function_parameters(function).iter().copied());
            ir.body(function).into_iter().for_each(|body| self.number_code(body));
        }
    }

    fn number_code(&mut self, top: BlockId) {
        let ir = self.ir;
        for event in ir.walk(top) {
            match event {
                Event::Enter(block) => {
                    self.printer.block_number(block);
                    self.name_all(ir.receivers(Target::Block(block)).iter().copied());
                }
                Event::Instruction(instruction) => {
                    self.name_all(self.printer.shown_results(instruction).iter().copied());
                    // A function is named where it is first used, which may be before its definition.
                    let used = ir.operands(instruction).iter().map(|&it| ir.value(it));
                    self.name_all(used.filter(|&it| ir.constant(it).is_none()));
                    self.name_arguments(ir.attributes(instruction));
                    if let Kind::Control(control) = ir.kind(instruction) {
                        self.printer.label_control(control);
                        ir.blocks(control).iter().for_each(|&it| _ = self.printer.block_number(it));
                    }
                }
                _ => {}
            }
        }
    }

    fn name_arguments(&mut self, attributes: &[Attribute]) {
        self.name_all(attributes.iter().flat_map(|it| it.arguments.iter().copied()));
    }

    fn name_all(&mut self, values: impl IntoIterator<Item = ValueId>) {
        values.into_iter().for_each(|value| _ = self.printer.speller.value(value));
    }
}
