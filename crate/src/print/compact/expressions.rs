//! Prints an operation, with all that is folded into it.

use smallvec::SmallVec;

use super::Compact;
use super::folding::Fold;
use super::forms::{self, Form, Operator, Precedence};
use crate::ir::{InstructionId, OperandId, Source, ValueId};
use crate::spirv::Op;
use crate::text::Span;

impl Compact<'_, '_> {
    /// The instruction that is printed in an operand's place.
    pub(super) fn folded(&self, operand: OperandId) -> Option<InstructionId> {
        match self.ir.source(self.ir.value(operand)) {
            Source::Result(made, _) if self.folding.folds[made] != Fold::Statement => Some(made),
            _ => None,
        }
    }

    /// Prints an operand, in parentheses if it holds together less tightly than `least`.
    pub(super) fn operand(&mut self, operand: OperandId, least: Precedence) {
        self.as_operand(operand, |this| match this.folded(operand) {
            Some(made) => this.expression(made, least),
            None => this.named(this.ir.value(operand), least),
        });
    }

    /// Gives an operand the span of what `print` prints for it.
    #[inline(always)]
    pub(super) fn as_operand(&mut self, operand: OperandId, print: impl FnOnce(&mut Self) -> Span) {
        let was_repeating = self.is_repeating;
        self.is_repeating |= self.folding.repetitions.contains(operand);
        let span = print(self);
        self.is_repeating = was_repeating;
        self.show_operand(operand, span);
    }

    pub(super) fn operands(&mut self, operands: &[OperandId]) {
        self.list(operands, |this, &operand| this.operand(operand, Precedence::With));
    }

    /// Records where an operand is, and with it the instruction that is folded there.
    pub(super) fn show_operand(&mut self, operand: OperandId, span: Span) {
        if self.is_repeating {
            return;
        }
        self.printer.out.operands[operand] = span;
        if let Some(made) = self.folded(operand)
            && !self.folding.repetitions.contains(operand)
        {
            self.printer.out.instructions[made] = span;
            self.printer.out.values[self.ir.value(operand)] = span;
        }
        if self.printer.has_faults && self.printer.style.fault(operand).is_some() {
            self.faulty.push(operand);
        }
    }

    /// A constant, a value's name, or the address of named memory.
    fn named(&mut self, value: ValueId, least: Precedence) -> Span {
        let is_memory = self.names_memory(value);
        let is_unary = least == Precedence::Postfix
            && (is_memory || self.printer.speller.value(value).starts_with('-'));
        self.grouped(is_unary, |this| {
            if is_memory {
                this.text("&");
                this.memory_name(value);
            } else {
                this.printer.value(value);
            }
        })
    }

    /// Gives the span of what `print` prints, without the parentheses.
    pub(super) fn grouped(&mut self, is_needed: bool, print: impl FnOnce(&mut Self)) -> Span {
        self.text(if is_needed { "(" } else { "" });
        let span = self.spanned(print);
        self.text(if is_needed { ")" } else { "" });
        span
    }

    pub(super) fn expression(&mut self, instruction: InstructionId, least: Precedence) -> Span {
        let form = forms::form(self.ir, instruction);
        let own = self.precedence(instruction, &form);
        if !forms::has_attributes(self.ir, instruction) {
            let inner = if own < least { Precedence::With } else { least };
            return self.grouped(own < least, |this| this.form(instruction, form, inner));
        }
        self.spanned(|this| {
            let print = |this: &mut Self| this.form(instruction, form, Precedence::Postfix);
            this.grouped(own < Precedence::Postfix, print);
            this.attributes(instruction, "");
        })
    }

    pub(super) fn attributes(&mut self, instruction: InstructionId, before: &str) {
        for attribute in forms::attributes(self.ir, instruction) {
            self.text(before);
            self.printer.attribute_list(std::slice::from_ref(attribute), "");
        }
    }

    fn precedence(&self, instruction: InstructionId, form: &Form) -> Precedence {
        match form {
            Form::Binary(operator) => operator.precedence,
            Form::Unary(_) | Form::Chain => Precedence::Unary,
            Form::Select => Precedence::Select,
            Form::Update(_) => Precedence::With,
            Form::Load if !self.is_place(self.ir.operands(instruction)[0]) => Precedence::Unary,
            _ => Precedence::Postfix,
        }
    }

    /// `least` is for a copy, which is printed as what it copies.
    fn form(&mut self, instruction: InstructionId, form: Form, least: Precedence) {
        let (ir, operands) = (self.ir, self.ir.operands(instruction));
        match form {
            Form::Binary(operator) => self.binary(instruction, operator),
            Form::Unary(symbol) => {
                self.text(symbol);
                self.operand(operands[0], Precedence::Postfix);
            }
            Form::Select => {
                for (before, &operand) in ["", " ? ", " : "].into_iter().zip(operands) {
                    self.text(before);
                    self.operand(operand, Precedence::Logic);
                }
            }
            Form::Copy => self.operand(operands[0], least),
            Form::Load => self.place(operands[0], Precedence::Unary),
            Form::Chain => {
                self.text("&");
                self.chain(instruction);
            }
            Form::Extract => {
                self.operand(operands[0], Precedence::Postfix);
                self.steps(Some(ir.type_of(ir.value(operands[0]))), &operands[1..], ".");
            }
            Form::Swizzle => {
                self.operand(operands[0], Precedence::Postfix);
                self.text(".");
                self.operand(operands[1], Precedence::With);
            }
            Form::Update(update) => self.updates(instruction, update),
            Form::Joined(runs) => self.typed(instruction, |this| {
                let span = this.spanned(|this| {
                    this.list(&runs, |this, (vector, components)| {
                        this.operand(*vector, Precedence::Postfix);
                        this.letters(".", components);
                    });
                });
                let last = Span { start: span.end - 1, ..span };
                operands[2..].iter().for_each(|&literal| this.show_operand(literal, last));
            }),
            Form::Construct { .. } if forms::is_splat(ir, instruction) => {
                self.typed(instruction, |this| this.operands(&operands[..1]));
                let spans = &mut self.printer.out.operands;
                operands[1..].iter().for_each(|&operand| spans[operand] = spans[operands[0]]);
            }
            Form::Construct { is_vector: true } => {
                self.typed(instruction, |this| this.components(operands))
            }
            Form::Construct { .. } => self.typed(instruction, |this| this.operands(operands)),
            Form::Store | Form::Call => self.call(instruction),
        }
    }

    /// Bitwise and logical operators get parentheses wherever they meet another kind.
    fn binary(&mut self, instruction: InstructionId, operator: Operator) {
        use Precedence::*;
        let (ir, operands) = (self.ir, self.ir.operands(instruction));
        let right = match operator.precedence {
            Logic => Comparison,
            Comparison => Sum,
            Sum => Product,
            _ => Unary,
        };
        let goes_on = match operator.precedence {
            Sum | Product => true,
            Comparison => false,
            _ => self.folded(operands[0]).is_some_and(|left| ir.op(left) == ir.op(instruction)),
        };
        self.operand(operands[0], if goes_on { operator.precedence } else { right });
        for text in [" ", operator.symbol, operator.mark, " "] {
            self.text(text);
        }
        self.operand(operands[1], right);
    }

    /// The result's type, and what `print` prints in parentheses.
    fn typed(&mut self, instruction: InstructionId, print: impl FnOnce(&mut Self)) {
        if let Some(&result) = self.ir.results(instruction).first() {
            self.printer.ty(self.ir.type_of(result));
        }
        self.grouped(true, print);
    }

    /// The parts of a vector. Those that were joined are one swizzle.
    fn components(&mut self, operands: &[OperandId]) {
        let is_absorbed = |&it: &OperandId| {
            self.folded(it).is_some_and(|it| self.folding.folds[it] == Fold::Absorbed)
        };
        let runs: Vec<_> = operands.chunk_by(|_, next| is_absorbed(next)).collect();
        self.list(&runs, |this, run| this.swizzle(run));
    }

    /// One operand, or extracts from one vector that were joined. All of it, in order, is the vector.
    pub(super) fn swizzle(&mut self, run: &[OperandId]) {
        let ir = self.ir;
        let extracts: SmallVec<[_; 4]> = run.iter().filter_map(|&it| self.folded(it)).collect();
        if let [first, _, ..] = extracts[..]
            && let vector = ir.operands(first)[0]
            && let Some(count) = forms::lettered(ir, ir.type_of(ir.value(vector)))
            && extracts.iter().map(|&it| forms::extracted(ir, it)).eq((0..count).map(Some))
        {
            self.operand(vector, Precedence::With);
            let span = self.printer.out.operands[vector];
            for (&operand, &extract) in run.iter().zip(&extracts) {
                ir.operands(extract).iter().for_each(|&it| self.printer.out.operands[it] = span);
                self.show_operand(operand, span);
            }
        } else {
            self.operand(run[0], Precedence::With);
            run[1..].iter().for_each(|&operand| self.further_letter(operand, run[0]));
        }
    }

    /// Adds one letter to the swizzle that `first` has just started. `operand` is an extract or an
    /// access chain that differs from `first` in its last index only.
    pub(super) fn further_letter(&mut self, operand: OperandId, first: OperandId) {
        let ir = self.ir;
        let Some((made, first)) = self.folded(operand).zip(self.folded(first)) else { return };
        let component = forms::extracted(ir, made).or_else(|| forms::addressed(ir, made));
        let letter = self.letters("", component.as_slice());
        let Some((&last, stem)) = ir.operands(made).split_last() else { return };
        for (&own, &shown) in stem.iter().zip(ir.operands(first)) {
            self.printer.out.operands[own] = self.printer.out.operands[shown];
        }
        self.show_operand(last, letter);
        self.show_operand(operand, letter);
    }

    /// Gives the span of the letters.
    pub(super) fn letters(&mut self, before: &str, components: &[u8]) -> Span {
        self.text(before);
        self.spanned(|this| {
            for &component in components {
                this.text(["x", "y", "z", "w"][usize::from(component)]);
            }
        })
    }

    /// A condition, or its opposite. Two negations cancel.
    pub(super) fn condition(&mut self, operand: OperandId, is_negated: bool) {
        let ir = self.ir;
        let not = self.folded(operand).filter(|&made| {
            ir.op(made) == Some(Op::LogicalNot) && !forms::has_attributes(ir, made)
        });
        self.printer.out.negated.extend(is_negated.then_some(operand));
        match (is_negated, not.map(|not| ir.operands(not))) {
            (false, _) => self.operand(operand, Precedence::Logic),
            (true, Some(&[inner])) => {
                let span = self.spanned(|this| this.operand(inner, Precedence::Logic));
                // The text is the opposite of this value, so the value has the space before it.
                self.show_operand(operand, Span { start: span.start - 1, ..span });
            }
            (true, _) => {
                self.text("!");
                self.operand(operand, Precedence::Postfix);
            }
        }
    }
}
