//! Prints the outer layers of a module: its structs, its root block, its functions and their blocks.

use super::names::identifier;
use super::{Line, Printer, TooLong};
use crate::ir::{BlockId, Event, FunctionId, Owner, StructId, Target, ValueId};
use crate::text::Span;

impl Printer<'_> {
    pub(super) fn declarations(&mut self) -> Result<(), TooLong> {
        for id in self.module.structs.keys() {
            self.blank_line()?;
            self.structure(id)?;
        }
        let long_constants = self.speller.spell_long_constants().ok_or(TooLong)?;
        if !long_constants.is_empty() || self.module.instructions(BlockId::ROOT).next().is_some() {
            self.blank_line()?;
            self.root(&long_constants)?;
        }
        if self.module.functions().next().is_some() {
            self.blank_line()?;
        }
        self.module.functions().try_for_each(|function| self.function(function))
    }

    /// Sets a section off from the one before it.
    pub(super) fn blank_line(&mut self) -> Result<(), TooLong> {
        if self.out.text.is_empty() {
            return Ok(());
        }
        self.start_line(Line::Blank);
        self.end_line()
    }

    #[inline(never)]
    fn structure(&mut self, id: StructId) -> Result<(), TooLong> {
        let (module, namer) = (self.module, &mut self.speller.namer);
        // Tint makes up the members' names before their struct's.
        let mut names = Vec::new();
        for (number, member) in module[id].members.iter().enumerate() {
            names.push(match member.name {
                Some(name) => identifier(&module[name]),
                None if self.style.goes_by_ids() => format!("m{number}"),
                None => namer.anonymous(),
            });
        }
        self.start_line(Line::Struct(id));
        self.out.text.push_str(self.speller.namer.structure(id));
        self.text(" = struct");
        self.attributes(&module[id].attributes, ", ");
        self.text(" {");
        self.end_line()?;
        self.depth += 1;
        for (member, name) in module[id].members.iter().zip(&names) {
            self.start_line(Line::Struct(id));
            self.text(name);
            self.text(":");
            self.ty(member.ty);
            self.attributes(&member.attributes, ", ");
            self.end_line()?;
        }
        self.close(Line::Struct(id))
    }

    fn root(&mut self, long_constants: &[(ValueId, Span)]) -> Result<(), TooLong> {
        self.open_block(BlockId::ROOT)?;
        for &(constant, text) in long_constants {
            self.start_line(Line::Constant(constant));
            self.definition(constant);
            self.text(" = let ");
            self.out.text.push_str(self.speller.kept(text));
            self.end_line()?;
        }
        self.module.walk(BlockId::ROOT).skip(1).try_for_each(|event| self.event(event))
    }

    fn function(&mut self, function: FunctionId) -> Result<(), TooLong> {
        let (module, start) = (self.module, self.out.text.len());
        let value = module.function_value(function);
        if module.function(function).is_left_out {
            return self.left_out(function);
        }
        self.last_source_line = None;
        self.start_line(Line::Function(function));
        self.defined_name(value);
        self.text(" =");
        self.attributes(&module.function(function).attributes, " ");
        self.text(" func(");
        self.list(module.function_parameters(function), ", ", |printer, &parameter| {
            printer.definition(parameter)
        });
        self.text("):");
        self.ty(module.return_type(function));
        self.text(" {");
        self.end_line()?;
        self.depth += 1;
        if let Some(body) = module.body(function) {
            module.walk(body).try_for_each(|event| self.event(event))?;
        }
        self.close(Line::FunctionEnd(function))?;
        if self.keeps_spans {
            self.out.functions[function] = Span::new(start, self.out.text.len() - 1);
        }
        Ok(())
    }

    pub(super) fn left_out(&mut self, function: FunctionId) -> Result<(), TooLong> {
        let value = self.module.function_value(function);
        self.start_line(Line::Function(function));
        self.text("# ");
        self.defined_name(value);
        self.text(" is left out: its control flow has a fault");
        self.end_line()
    }

    fn event(&mut self, event: Event) -> Result<(), TooLong> {
        match event {
            Event::Enter(block) => self.open_block(block),
            Event::Instruction(instruction) => self.instruction(instruction),
            Event::Leave(block) => self.close(Line::BlockEnd(block)),
            Event::Close(control) => self.close(Line::ControlEnd(control)),
        }
    }

    fn open_block(&mut self, block: BlockId) -> Result<(), TooLong> {
        self.start_line(Line::Block(block));
        let span = self.block_name(block);
        if self.keeps_spans {
            self.out.blocks[block] = span;
        }
        let parameters = self.module.receivers(Target::Block(block));
        if !parameters.is_empty() {
            self.text(" (");
            self.list(parameters, ", ", |printer, &parameter| printer.definition(parameter));
            self.text(")");
        }
        self.text(": {");
        if !matches!(self.module.owner(block), Owner::Function(_)) {
            self.text("  # ");
            self.word(self.module.role(block).spelling());
        }
        self.depth += 1;
        self.end_line()
    }

    pub(super) fn block_name(&mut self, block: BlockId) -> Span {
        let (start, number) = (self.out.text.len(), self.block_number(block));
        self.text("$B");
        self.number(number);
        self.since(start)
    }

    pub(super) fn block_number(&mut self, block: BlockId) -> u32 {
        if self.out.block_numbers[block] == 0 {
            self.block_count += 1;
            self.out.block_numbers[block] = self.block_count;
        }
        self.out.block_numbers[block]
    }
}
