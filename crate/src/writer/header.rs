//! Writes what a module states before its types. It runs last, when all that is needed is known.

use rustc_hash::FxHashSet;

use super::output::{Section, Words, Writer};
use crate::spirv::{Op, string_words};

impl Writer<'_> {
    pub fn header(&mut self) {
        let (ir, header) = (self.ir, &self.ir.header);
        for entry_point in &header.entry_points {
            let function = self.id(ir.function_value(entry_point.function));
            let mut words = Words::from_slice(&[entry_point.stage.word(), function]);
            words.extend(string_words(&ir[entry_point.name]));
            let interface = entry_point.interface.iter().flatten().filter(|&&it| ir.is_present(it));
            words.extend(interface.map(|&variable| self.id(variable)));
            self.emit(Section::EntryPoints, Op::EntryPoint, &words);
        }
        for function in ir.functions() {
            for mode in &ir.function(function).modes {
                let mut words =
                    Words::from_slice(&[self.id(ir.function_value(function)), mode.word]);
                mode.operands.iter().for_each(|&operand| self.operand(operand, &mut words));
                let op = if mode.takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
                self.emit(Section::Modes, op, &words);
            }
        }
        if let Some(size) = header.workgroup_size.filter(|&size| ir.is_present(size)) {
            self.id(size);
        }
        while let Some(item) = self.promised.pop() {
            self.declare(item);
        }

        let (needed, mut stated) = (std::mem::take(&mut self.capabilities), FxHashSet::default());
        for &capability in
            header.capabilities.iter().chain(&needed).filter(|&&it| stated.insert(it))
        {
            self.emit(Section::Capabilities, Op::Capability, &[capability]);
        }
        for &extension in &header.extensions {
            self.emit(
                Section::Extensions,
                Op::Extension,
                &string_words(&ir[extension]).collect::<Words>(),
            );
        }
        for (position, import) in header.imports.iter().enumerate() {
            let words: Words = [self.import_ids[position]]
                .into_iter()
                .chain(string_words(&ir[import.name]))
                .collect();
            self.emit(Section::Imports, Op::ExtInstImport, &words);
        }
        if let Some(models) = header.models {
            self.emit(Section::MemoryModel, Op::MemoryModel, &models);
        }
    }
}
