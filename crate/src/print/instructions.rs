//! Prints one instruction's line.

use super::{Line, Printer, TooLong};
use crate::ir::{
    ControlId, ControlKind, EdgeId, InstructionId, Kind, OperandId, Operation, Target, Terminator,
    TypeId, ValueId,
};

impl Printer<'_> {
    pub(super) fn instruction(&mut self, instruction: InstructionId) -> Result<(), TooLong> {
        let module = self.module;
        self.start_line(Line::Instruction(instruction));
        let (start, results) = (self.out.text.len(), module.results(instruction));
        // Tint's void result of a barrier or an image write has no id to go by.
        let has_id = |&result: &ValueId| {
            module.type_of(result) != TypeId::VOID || module.origins.values[result].is_some()
        };
        if results.first().is_some_and(|first| !self.style.goes_by_ids() || has_id(first)) {
            self.list(results, ", ", |printer, &result| printer.definition(result));
            self.text(" = ");
        }
        match module.kind(instruction) {
            Kind::Operation(operation) => self.operation(instruction, operation),
            Kind::Control(control) => self.control(instruction, control),
            Kind::Terminator(terminator) => self.terminator(instruction, terminator),
        }
        self.attributes(module.attributes(instruction), " ");
        self.out.instructions[instruction] = self.since(start);
        match module.kind(instruction) {
            Kind::Operation(_) => {}
            Kind::Control(control) => self.open_control(control),
            Kind::Terminator(_) => self.destination(module.edges(instruction)),
        }
        if self.has_faults {
            self.faults(instruction);
        }
        self.end_line()
    }

    fn operation(&mut self, instruction: InstructionId, operation: Operation) {
        let module = self.module;
        self.text(match operation {
            Operation::Binary(op) => op.spelling(),
            Operation::Unary(op) => op.spelling(),
            Operation::Access => "access",
            Operation::Swizzle => "swizzle",
            Operation::Construct => "construct",
            Operation::Convert => "convert",
            Operation::Bitcast => "bitcast",
            Operation::Var => "var",
            Operation::Override => "override",
            Operation::Load => "load",
            Operation::Store => "store",
            Operation::Let => "let",
            Operation::Call => "call",
            Operation::Discard => "discard",
            Operation::Builtin { name, .. } => &module[name],
        });
        let template = match operation {
            Operation::Bitcast => {
                module.results(instruction).first().map(|&result| module.type_of(result))
            }
            Operation::Builtin { template, .. } => template,
            _ => None,
        };
        if let Some(ty) = template {
            self.text("<");
            self.ty(ty);
            self.text(">");
        }
        self.operands(module.operands(instruction));
    }

    fn control(&mut self, instruction: InstructionId, control: ControlId) {
        let module = self.module;
        self.text(module.control_kind(control).spelling());
        self.operands(module.operands(instruction));
        self.text(" [");
        if module.control_kind(control) == ControlKind::Switch {
            self.list(module.edges(instruction), ", ", |printer, &edge| printer.case(edge));
        } else {
            self.list(module.blocks(control), ", ", |printer, &block| {
                printer.text(&module.role(block).spelling()[..1]);
                printer.text(": ");
                printer.block_name(block);
            });
        }
        self.text("]");
    }

    fn open_control(&mut self, control: ControlId) {
        let kind = self.module.control_kind(control);
        self.control_counts[kind as usize] += 1;
        self.text(" {  # ");
        let start = self.out.text.len();
        self.text(kind.spelling());
        self.text("_");
        self.number(self.control_counts[kind as usize]);
        self.out.controls[control] = self.since(start);
        self.depth += 1;
    }

    /// `c: (1u 2u default, $B3 [ %4 ])`
    fn case(&mut self, edge: EdgeId) {
        let Target::Block(block) = self.module.target(edge) else { return };
        let (selectors, is_default) = self.module.selectors(block);
        let mut texts: Vec<String> =
            selectors.iter().map(|&selector| self.speller.value(selector).into()).collect();
        texts.sort();
        texts.extend(is_default.then(|| "default".into()));
        self.text("c: (");
        self.list(&texts, " ", |printer, text| printer.text(text));
        self.text(", ");
        self.block_name(block);
        self.bracketed(" [", edge);
        self.text(")");
    }

    fn terminator(&mut self, instruction: InstructionId, terminator: Terminator) {
        let (module, edges) = (self.module, self.module.edges(instruction));
        self.text(terminator.spelling(module));
        self.operands(module.operands(instruction));
        match *edges {
            [edge] => {
                if let Target::After(control) = module.target(edge) {
                    self.text(module.control_kind(control).spelling());
                }
                self.operands(module.arguments(edge));
            }
            [again, out] => {
                self.bracketed(" next_iteration: [", again);
                self.bracketed(" exit_loop: [", out);
            }
            _ => {}
        }
    }

    /// The comment that says where a terminator's edges lead.
    fn destination(&mut self, edges: &[EdgeId]) {
        match *edges {
            [edge] => {
                let target = self.module.target(edge);
                self.text(if matches!(target, Target::After(_)) { "  # " } else { "  # -> " });
                self.target_name(target);
            }
            [again, out] => {
                self.text("  # -> [t: exit_loop ");
                self.target_name(self.module.target(out));
                self.text(", f: ");
                self.target_name(self.module.target(again));
                self.text("]");
            }
            _ => {}
        }
    }

    fn target_name(&mut self, target: Target) {
        match target {
            Target::After(control) => {
                let name = self.out.controls[control];
                self.out.text.extend_from_within(name.start as usize..name.end as usize);
            }
            Target::Block(block) => _ = self.block_name(block),
        }
    }

    fn faults(&mut self, instruction: InstructionId) {
        let style = self.style;
        let mut separator = "  # error: ";
        for name in self.module.all_operands(instruction).filter_map(|operand| style.fault(operand))
        {
            if !self.is_too_long() {
                self.text(std::mem::replace(&mut separator, ", "));
                self.text(name);
            }
        }
    }

    /// An edge's arguments in brackets, or nothing if it has none.
    fn bracketed(&mut self, opening: &str, edge: EdgeId) {
        let arguments = self.module.arguments(edge);
        if !arguments.is_empty() {
            self.text(opening);
            self.operands(arguments);
            self.text(" ]");
        }
    }

    fn operands(&mut self, operands: &[OperandId]) {
        for (position, &operand) in operands.iter().enumerate() {
            if position > 0 {
                self.text(",");
            }
            self.text(" ");
            self.out.operands[operand] = self.value(self.module.value(operand));
        }
    }
}
