//! Prints the outer layers of a module: its structs, its variables and the heads of its functions.

use rustc_hash::FxHashSet;

use super::Compact;
use super::forms::Precedence;
use crate::ir::{
    Access, AddressSpace, Attribute, BlockId, Constant, FunctionId, InstructionId, OperandId,
    StructId, Type, TypeId, ValueId,
};
use crate::print::names::identifier;
use crate::print::spell::space_name;
use crate::print::{Line, TooLong};
use crate::spirv::Op;
use crate::text::Span;

/// How many characters of names one declaration has.
const NAMES_WIDTH: usize = 72;

impl Compact<'_, '_> {
    pub(super) fn module(&mut self) -> Result<(), TooLong> {
        let ir = self.ir;
        for id in ir.structs.keys() {
            self.printer.blank_line()?;
            self.structure(id)?;
        }
        let long_constants = self.printer.speller.spell_long_constants().ok_or(TooLong)?;
        let globals: Vec<_> = ir.instructions(BlockId::ROOT).collect();
        let has_root = !long_constants.is_empty() || !globals.is_empty();
        self.number(has_root);
        if has_root {
            self.printer.blank_line()?;
        }
        for (constant, text) in long_constants {
            self.printer.start_line(Line::Constant(constant));
            self.definition(constant);
            self.text(" = ");
            self.printer.out.text.push_str(self.printer.speller.kept(text));
            self.end_line()?;
        }
        let runs: Vec<_> =
            globals.chunk_by(|&one, &other| self.are_declared_alike(one, other)).collect();
        for run in runs {
            if let &[only] = run {
                self.fitted_line(only, |this| this.operation(only))?;
                self.end_line()?;
            } else {
                self.variable_lines(run)?;
            }
        }
        ir.functions().try_for_each(|function| {
            self.printer.blank_line()?;
            self.function(function)
        })
    }

    /// A member with no name, or with one that is taken, goes by its number.
    fn structure(&mut self, id: StructId) -> Result<(), TooLong> {
        let (ir, mut taken) = (self.ir, FxHashSet::default());
        self.printer.start_line(Line::Struct(id));
        self.text("struct ");
        self.printer.out.text.push_str(self.printer.speller.namer.structure(id));
        self.printer.attributes(&ir[id].attributes, " ");
        self.text(" {");
        self.end_line()?;
        self.printer.depth += 1;
        for (number, member) in ir[id].members.iter().enumerate() {
            let mut name = member.name.map_or(format!("m{number}"), |name| identifier(&ir[name]));
            while name.is_empty() || !taken.insert(name.clone()) {
                name += &format!("_{number}");
            }
            self.printer.start_line(Line::Struct(id));
            self.text(&name);
            self.text(": ");
            self.printer.ty(member.ty);
            self.printer.attributes(&member.attributes, " ");
            self.end_line()?;
            self.members[id].push(name);
        }
        self.printer.close(Line::Struct(id))
    }

    pub(super) fn member_name(&mut self, id: StructId, number: usize) {
        if !self.printer.is_too_long() {
            self.printer.text(&self.members[id][number]);
        }
    }

    /// The pointer of a variable that has no initializer.
    fn plain_variable(&self, instruction: InstructionId) -> Option<ValueId> {
        let ir = self.ir;
        ir.op(instruction).filter(|&op| op == Op::Variable)?;
        let &[pointer] = ir.results(instruction) else { return None };
        let is_plain = ir.operands(instruction).iter().all(|&it| self.is_undefined(it));
        (is_plain && self.names_memory(pointer)).then_some(pointer)
    }

    fn is_undefined(&self, operand: OperandId) -> bool {
        self.ir.constant(self.ir.value(operand)) == Some(&Constant::Undef)
    }

    /// Whether two instructions are variables that one declaration can have.
    pub(super) fn are_declared_alike(&self, one: InstructionId, other: InstructionId) -> bool {
        let ir = self.ir;
        let ty = |variable| self.plain_variable(variable).map(|pointer| ir.type_of(pointer));
        ty(one).is_some_and(|first| ty(other) == Some(first))
            && ir.attributes(one) == ir.attributes(other)
    }

    pub(super) fn variable_lines(
        &mut self,
        mut variables: &[InstructionId],
    ) -> Result<(), TooLong> {
        while let [first, ..] = *variables {
            let mut width = 0;
            let fitting = variables.iter().take_while(|&&variable| {
                width += self.printer.speller.namer.value(self.ir.results(variable)[0]).len() + 1;
                width <= NAMES_WIDTH
            });
            let line;
            (line, variables) = variables.split_at(fitting.count().max(1));
            self.wrapped_line(Line::Instruction(first), |this| this.variables(line));
            self.end_line()?;
        }
        Ok(())
    }

    /// `var<private> a, b: vec4`. Only one on its own has an initializer.
    pub(super) fn variables(&mut self, variables: &[InstructionId]) {
        let (ir, first) = (self.ir, variables[0]);
        let ty = ir.type_of(ir.results(first)[0]);
        self.text("var");
        self.address_space(ty);
        self.text(" ");
        self.list(variables, |this, &variable| {
            let name = this.memory_name(ir.results(variable)[0]);
            this.printer.out.values[ir.results(variable)[0]] = name;
            this.printer.out.instructions[variable] = name;
            ir.operands(variable).iter().for_each(|&operand| this.show_operand(operand, name));
        });
        self.text(": ");
        self.printer.ty(ir.pointee(ty).unwrap_or(ty));
        if let Some(&initializer) = ir.operands(first).first().filter(|&&it| !self.is_undefined(it))
        {
            self.text(" = ");
            self.operand(initializer, Precedence::With);
        }
        self.declared_attributes(ir.attributes(first));
    }

    fn declared_attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes.chunks(1) {
            self.gap();
            self.printer.attribute_list(attribute, "");
        }
    }

    /// `<storage, read>`, or nothing for a function's own memory.
    fn address_space(&mut self, pointer: TypeId) {
        if let Type::Pointer { space, access, .. } = self.ir[pointer]
            && space != AddressSpace::Function
        {
            let is_read_only = space == AddressSpace::Storage && access == Access::Read;
            self.text("<");
            self.text(space_name(self.ir, space).trim_start_matches('_'));
            self.text(if is_read_only { ", read>" } else { ">" });
        }
    }

    fn function(&mut self, function: FunctionId) -> Result<(), TooLong> {
        let (ir, start) = (self.ir, self.here());
        if ir.function(function).is_left_out {
            return self.printer.left_out(function);
        }
        self.printer.last_source_line = None;
        self.wrapped_line(Line::Function(function), |this| this.function_head(function));
        match ir.body(function) {
            Some(body) => self.body(body, Line::FunctionEnd(function))?,
            None => self.end_line()?,
        }
        self.printer.out.functions[function] = Span::new(start, self.here() - 1);
        Ok(())
    }

    /// `func %shade(&light: Light, %scale: f32) -> vec3 @inline`
    fn function_head(&mut self, function: FunctionId) {
        let (ir, value) = (self.ir, self.ir.function_value(function));
        self.text("func ");
        self.printer.out.values[value] = self.printer.value(value);
        self.text("(");
        self.list(ir.function_parameters(function), |this, &parameter| {
            let mut ty = ir.type_of(parameter);
            this.defined_name(parameter);
            this.text(": ");
            if this.names_memory(parameter) && ir.address_space(ty) == Some(AddressSpace::Function)
            {
                ty = ir.pointee(ty).unwrap_or(ty);
            }
            this.printer.ty(ty);
            this.value_attributes(parameter);
        });
        self.text(")");
        if ir.return_type(function) != TypeId::VOID {
            self.text(" -> ");
            self.printer.ty(ir.return_type(function));
        }
        self.declared_attributes(&ir.function(function).attributes);
    }
}
