//! Prints what gives something a value: a definition, a store, and a composite with new parts.

use smallvec::{SmallVec, smallvec};

use super::Compact;
use super::folding::Fold;
use super::forms::{self, Form, Precedence, Update};
use crate::ir::{InstructionId, OperandId, TypeId, ValueId};
use crate::spirv::Op;
use crate::text::Span;

impl Compact<'_, '_> {
    /// An operation that has a line of its own.
    pub(super) fn operation(&mut self, instruction: InstructionId) {
        let (ir, start) = (self.ir, self.here());
        match (ir.op(instruction), ir.operands(instruction), ir.results(instruction)) {
            (Some(Op::Variable), [] | [_], &[pointer]) if self.names_memory(pointer) => {
                self.variables(&[instruction])
            }
            (Some(Op::Store), &[pointer, value], []) => {
                self.store(instruction, pointer, value);
                self.attributes(instruction, " ");
            }
            (_, _, &[result])
                if ir.type_of(result) == TypeId::VOID && ir.uses(result).next().is_none() =>
            {
                self.printer.out.values[result] = self.expression(instruction, Precedence::With);
            }
            _ => {
                self.results(instruction);
                self.expression(instruction, Precedence::With);
            }
        }
        let span = self.printer.since(start);
        self.printer.out.instructions[instruction] = span;
        for &store in self.folding.stores.get(&instruction).into_iter().flatten() {
            self.printer.out.instructions[store] = span;
        }
    }

    /// `%a, %b = `, or nothing.
    pub(super) fn results(&mut self, instruction: InstructionId) {
        let results = self.ir.results(instruction);
        self.list(results, |this, &result| this.definition(result));
        self.text(if results.is_empty() { "" } else { " = " });
    }

    pub(super) fn definition(&mut self, value: ValueId) {
        self.defined_name(value);
        self.value_attributes(value);
    }

    pub(super) fn defined_name(&mut self, value: ValueId) {
        self.printer.out.values[value] = if self.names_memory(value) {
            self.text("&");
            self.memory_name(value)
        } else {
            self.printer.value(value)
        };
    }

    pub(super) fn value_attributes(&mut self, value: ValueId) {
        let attributes = self.ir.value_attributes.get(&value).into_iter().flatten();
        for attribute in attributes.filter(|it| forms::is_shown(self.ir, it)) {
            self.text(" ");
            self.printer.attribute_list(std::slice::from_ref(attribute), "");
        }
    }

    fn store(&mut self, store: InstructionId, pointer: OperandId, value: OperandId) {
        let ir = self.ir;
        if let Some(stores) = self.folding.stores.get(&store).cloned() {
            self.place(pointer, Precedence::Unary);
            stores[1..].iter().for_each(|&it| self.further_letter(ir.operands(it)[0], pointer));
            self.text(" = ");
            let parts: SmallVec<[_; 4]> = stores.iter().map(|&it| ir.operands(it)[1]).collect();
            return self.swizzle(&parts);
        }
        let change = self.folded(value).filter(|&it| self.folding.folds[it] == Fold::Fixed);
        let form = change.map(|change| (change, forms::form(ir, change)));
        let is_partial = matches!(form, Some((_, Form::Update(_))));
        let least = if is_partial { Precedence::Postfix } else { Precedence::Unary };
        let target = self.spanned(|this| this.place(pointer, least));
        let (old, new) = match form {
            Some((change, Form::Binary(operator))) => {
                self.text(" ");
                let new = self.spanned(|this| {
                    this.text(operator.symbol);
                    this.text("= ");
                    this.operand(ir.operands(change)[1], Precedence::With);
                });
                (ir.operands(change)[0], new)
            }
            Some((change, Form::Update(update))) => {
                (update.base, self.spanned(|this| this.replacement(change, &update)))
            }
            _ => {
                self.text(" = ");
                return self.operand(value, Precedence::With);
            }
        };
        if let Some(load) = self.folded(old) {
            self.printer.out.operands[ir.operands(load)[0]] = target;
        }
        self.show_operand(old, target);
        self.show_operand(value, new);
    }

    /// `%v with (.x = 1.0, .zw = %e)`, for a chain of inserts and shuffles that ends in `last`.
    pub(super) fn updates(&mut self, last: InstructionId, update: Update) {
        let (ir, start) = (self.ir, self.here());
        let mut base = update.base;
        let mut chain: SmallVec<[_; 4]> = smallvec![(last, update)];
        while let Some(earlier) = self.folded(base).filter(|&it| !forms::has_attributes(ir, it))
            && let Form::Update(update) = forms::form(ir, earlier)
        {
            base = update.base;
            chain.push((earlier, update));
        }
        chain.reverse();
        self.operand(base, Precedence::Postfix);
        self.text(" with (");
        let mut so_far = None;
        self.list(&chain, |this, (instruction, update)| {
            this.replacement(*instruction, update);
            if let Some(span) = so_far.replace(this.printer.since(start)) {
                this.show_operand(update.base, span);
            }
        });
        self.text(")");
    }

    /// `.xy = %e`
    fn replacement(&mut self, instruction: InstructionId, update: &Update) {
        let (ir, indices) = (self.ir, &self.ir.operands(instruction)[2..]);
        let taken = match &update.components {
            Some((to, from)) => {
                let span: Span = self.letters(".", to);
                indices.iter().for_each(|&literal| self.show_operand(literal, span));
                &from[..]
            }
            None => {
                self.steps(Some(ir.type_of(ir.value(update.base))), indices, ".");
                &[]
            }
        };
        self.text(" = ");
        if taken.is_empty() {
            self.operand(update.part, Precedence::Select);
        } else {
            self.operand(update.part, Precedence::Postfix);
            self.letters(".", taken);
        }
    }
}
