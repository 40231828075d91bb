//! Prints one instruction's line.

use super::{Line, Printer, TooLong};
use crate::ir::{
    ControlId, ControlKind, EdgeId, InstructionId, Kind, OperandId, Operation, Target, Terminator,
    TypeId, ValueId,
};
use crate::sort::SharedSort;
use crate::text::Span;

impl<'a> Printer<'a> {
    pub(super) fn instruction(&mut self, instruction: InstructionId) -> Result<(), TooLong> {
        let module = self.module;
        self.source_line(instruction)?;
        self.start_line(Line::Instruction(instruction));
        let (start, results) = (self.out.text.len(), self.shown_results(instruction));
        if !results.is_empty() {
            self.list(results, ", ", |printer, &result| printer.definition(result));
            self.text(" = ");
        }
        match module.kind(instruction) {
            Kind::Operation(operation) => self.operation(instruction, operation),
            Kind::Control(control) => self.control(instruction, control),
            Kind::Terminator(terminator) => self.terminator(instruction, terminator),
        }
        self.attributes(module.attributes(instruction), " ");
        if self.keeps_spans {
            self.out.instructions[instruction] = self.since(start);
        }
        match module.kind(instruction) {
            Kind::Operation(_) => {}
            Kind::Control(control) => self.open_control(control),
            Kind::Terminator(_) => self.destination(module.edges(instruction)),
        }
        if self.has_faults {
            self.faults(module.all_operands(instruction));
        }
        self.end_line()
    }

    /// Tint's void result of a barrier or an image write has no id to go by.
    #[inline]
    pub(super) fn shown_results(&self, instruction: InstructionId) -> &'a [ValueId] {
        let (module, results) = (self.module, self.module.results(instruction));
        let has_id = |&result: &ValueId| {
            module.type_of(result) != TypeId::VOID || module.origins.values[result].is_some()
        };
        if self.goes_by_ids && !results.first().is_some_and(has_id) { &[] } else { results }
    }

    fn operation(&mut self, instruction: InstructionId, operation: Operation) {
        let module = self.module;
        self.word(operation.spelling(module));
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

    #[inline(never)]
    fn control(&mut self, instruction: InstructionId, control: ControlId) {
        let module = self.module;
        self.word(module.control_kind(control).spelling());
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
        self.label_control(control);
        self.text(" {  # ");
        let span = self.control_name(control);
        if self.keeps_spans {
            self.out.controls[control] = span;
        }
        self.depth += 1;
    }

    /// Gives a control the next name of its kind.
    pub(super) fn label_control(&mut self, control: ControlId) {
        let (kind, labels) = (self.module.control_kind(control), &mut self.out.labels);
        let (start, count) = (labels.len(), &mut self.control_counts[kind as usize]);
        *count += 1;
        labels.extend([kind.spelling(), "_", itoa::Buffer::new().format(*count)]);
        self.out.control_labels[control] = Span::new(start, labels.len());
    }

    pub(super) fn control_name(&mut self, control: ControlId) -> Span {
        let start = self.out.text.len();
        self.out.control_labels[control].push_from(&self.out.labels, &mut self.out.text);
        self.since(start)
    }

    /// `c: (1u 2u default, $B3 [ %4 ])`
    fn case(&mut self, edge: EdgeId) {
        let Target::Block(block) = self.module.target(edge) else { return };
        let (selectors, is_default) = self.module.selectors(block);
        let mut texts: Vec<String> =
            selectors.iter().map(|&selector| self.speller.value(selector).into()).collect();
        texts.shared_sort();
        texts.extend(is_default.then(|| "default".into()));
        self.text("c: (");
        self.list(&texts, " ", |printer, text| printer.text(text));
        self.text(", ");
        self.block_name(block);
        self.bracketed(" [", edge);
        self.text(")");
    }

    #[inline(never)]
    fn terminator(&mut self, instruction: InstructionId, terminator: Terminator) {
        let (module, edges) = (self.module, self.module.edges(instruction));
        self.word(terminator.spelling(module));
        self.operands(module.operands(instruction));
        match *edges {
            [edge] => {
                if let Target::After(control) = module.target(edge) {
                    self.word(module.control_kind(control).spelling());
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
            Target::After(control) => _ = self.control_name(control),
            Target::Block(block) => _ = self.block_name(block),
        }
    }

    pub(super) fn faults(&mut self, operands: impl Iterator<Item = OperandId>) {
        let style = self.style;
        let mut separator = "  # error: ";
        for name in operands.filter_map(|operand| style.fault(operand)) {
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
            let span = self.value(self.module.value(operand));
            if self.keeps_spans {
                self.out.operands[operand] = span;
            }
        }
    }
}
