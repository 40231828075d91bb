//! Prints where a block goes on to, and what it carries there.

use super::Compact;
use crate::ir::{BlockId, BlockRole, EdgeId, InstructionId, OperandId, Target, Terminator};

impl Compact<'_, '_> {
    /// `holder` is the block in whose braces it stands.
    pub(super) fn terminator(
        &mut self,
        instruction: InstructionId,
        terminator: Terminator,
        holder: BlockId,
    ) {
        let (ir, operands) = (self.ir, self.ir.operands(instruction));
        self.printer.out.instructions[instruction] = self.spanned(|this| {
            match (terminator, ir.edges(instruction), operands) {
                (Terminator::BreakIf, &[again, out], &[condition]) => {
                    this.text("if ");
                    this.condition(condition, false);
                    this.text(" { ");
                    this.edge(out);
                    this.text(" }");
                    if !ir.arguments(again).is_empty() {
                        this.text(" else { ");
                        this.edge(again);
                        this.text(" }");
                    }
                }
                (Terminator::Exit, &[edge], _) if this.yields(instruction, holder) => {
                    this.text("yield");
                    this.carried(ir.arguments(edge));
                }
                (_, &[edge], _) => this.edge(edge),
                (Terminator::Return, ..) => {
                    this.text(if operands.is_empty() { "return" } else { "return " });
                    this.operands(operands);
                }
                _ => {
                    this.text(terminator.spelling(ir).trim_start_matches("spirv."));
                    this.carried(operands);
                }
            }
            this.attributes(instruction, " ");
        });
    }

    fn edge(&mut self, edge: EdgeId) {
        let (ir, target) = (self.ir, self.ir.target(edge));
        let Some(control) = ir.control_of(target) else { return };
        let (word, is_named) = match target {
            Target::After(_) => ("exit", true),
            Target::Block(block) => match ir.role(block) {
                BlockRole::Case => ("fallthrough", true),
                BlockRole::Continuing => ("continue", self.loops.last() != Some(&control)),
                _ => ("next", self.loops.last() != Some(&control)),
            },
        };
        self.text(word);
        if is_named {
            self.text(" ");
            self.printer.control_name(control);
        }
        if let Target::Block(case) = target
            && ir.role(case) == BlockRole::Case
        {
            self.text(" ");
            match ir.selectors(case) {
                (&[first, ..], false) => {
                    self.text("case ");
                    self.printer.value(first);
                }
                _ => self.text("default"),
            }
        }
        self.carried(ir.arguments(edge));
    }

    fn carried(&mut self, arguments: &[OperandId]) {
        if !arguments.is_empty() {
            self.text(" (");
            self.operands(arguments);
            self.text(")");
        }
    }
}
