//! Prints memory. A name without a `%` is memory: to name it is to load it, and `&` is its address.

use super::Compact;
use super::forms::{self, Form, Precedence};
use crate::ir::{AddressSpace, InstructionId, OperandId, Source, Type, TypeId, ValueId};
use crate::spirv::Op;
use crate::text::Span;

/// The words that memory cannot go by.
const KEYWORDS: &str = "case continue continuing default else exit fallthrough false func if inf \
    initializer loop nan next return scope switch true undef unreachable var with yield";

impl Compact<'_, '_> {
    /// Whether a pointer goes by the name of what it points at. One that can be counted with, as a
    /// kernel's can, is a value as it is in C.
    pub(super) fn names_memory(&self, value: ValueId) -> bool {
        let ir = self.ir;
        let Type::Pointer { space, pointee: Some(_), .. } = ir[ir.type_of(value)] else {
            return false;
        };
        match ir.source(value) {
            Source::Constant => false,
            Source::Result(made, _) if ir.op(made) == Some(Op::Variable) => true,
            _ => {
                !ir.header.is_unstructured
                    && !matches!(space, AddressSpace::Other(name) if &ir[name] == "physical_storage_buffer")
            }
        }
    }

    /// The pointer's name without its `%`, or with `$` for it if it would be no identifier.
    pub(super) fn memory_name(&mut self, pointer: ValueId) -> Span {
        self.spanned(|this| {
            if !this.printer.is_too_long() {
                let name = &this.printer.speller.namer.value(pointer)[1..];
                let is_identifier = name.starts_with(|it: char| it.is_alphabetic() || it == '_')
                    && name.chars().all(|it| it.is_alphanumeric() || it == '_')
                    && !is_keyword(name);
                this.printer.out.text.push_str(if is_identifier { "" } else { "$" });
                this.printer.out.text.push_str(name);
            }
        })
    }

    /// Whether what a pointer points at can be written without a `*`.
    pub(super) fn is_place(&self, pointer: OperandId) -> bool {
        match self.folded(pointer) {
            Some(made) => matches!(forms::form(self.ir, made), Form::Chain),
            None => self.names_memory(self.ir.value(pointer)),
        }
    }

    /// Prints what a pointer points at.
    pub(super) fn place(&mut self, pointer: OperandId, least: Precedence) {
        if !self.is_place(pointer) {
            self.grouped(least == Precedence::Postfix, |this| {
                this.text("*");
                this.operand(pointer, Precedence::Postfix);
            });
            return;
        }
        self.as_operand(pointer, |this| match this.folded(pointer) {
            Some(chain) => this.spanned(|this| {
                this.chain(chain);
                this.attributes(chain, "");
            }),
            None => this.memory_name(this.ir.value(pointer)),
        });
    }

    /// Prints what an access chain points at.
    pub(super) fn chain(&mut self, chain: InstructionId) {
        let ir = self.ir;
        let &[base, ref indices @ ..] = ir.operands(chain) else { return };
        let whole = ir.pointee(ir.type_of(ir.value(base)));
        let is_named = |&index: &OperandId| whole.is_some_and(|ty| self.is_named(ty, index));
        let (offset, indices) = match (ir.op(chain), indices) {
            (Some(Op::PtrAccessChain | Op::InBoundsPtrAccessChain), [offset, rest @ ..]) => {
                (Some(*offset), rest)
            }
            _ => (None, indices),
        };
        // LLVM starts the way into what a pointer points at with an offset of 0, which goes unsaid.
        let is_said =
            |&offset: &OperandId| indices.is_empty() || ir.word(ir.value(offset)) != Some(0);
        if let Some(offset) = offset.filter(is_said) {
            self.operand(base, Precedence::Postfix);
            self.steps(None, &[offset], ".");
            return self.steps(whole, indices, ".");
        }
        if !self.is_place(base) && indices.first().is_some_and(is_named) {
            self.operand(base, Precedence::Postfix);
            self.steps(whole, indices, "->");
        } else {
            self.place(base, Precedence::Postfix);
            self.steps(whole, indices, ".");
        }
        if let Some(offset) = offset {
            self.show_operand(offset, self.printer.out.operands[base]);
        }
    }

    fn is_named(&self, composite: TypeId, index: OperandId) -> bool {
        let ir = self.ir;
        let count = match ir[composite] {
            Type::Struct(id) => ir[id].members.len(),
            _ => forms::lettered(ir, composite).unwrap_or(0).into(),
        };
        ir.word(ir.value(index)).is_some_and(|index| (index as usize) < count)
    }

    /// Prints the way into a composite, such as `.lights[%i].x`. `dot` goes before a first name.
    pub(super) fn steps(&mut self, mut ty: Option<TypeId>, indices: &[OperandId], mut dot: &str) {
        let ir = self.ir;
        for &index in indices {
            let number = ir.word(ir.value(index));
            match (ty.filter(|&ty| self.is_named(ty, index)).map(|ty| &ir[ty]), number) {
                (Some(&Type::Struct(id)), Some(number)) => {
                    self.text(dot);
                    let span = self.spanned(|this| this.member_name(id, number as usize));
                    self.show_operand(index, span);
                }
                (Some(_), Some(number)) => {
                    let span = self.letters(dot, &[number as u8]);
                    self.show_operand(index, span);
                }
                _ => {
                    self.text("[");
                    self.index(index, number);
                    self.text("]");
                }
            }
            (ty, dot) = (ty.and_then(|ty| ir.element_type(ty, number.map(u64::from))), ".");
        }
    }

    /// A small constant needs no suffix: it is the same index in every type.
    fn index(&mut self, index: OperandId, number: Option<u32>) {
        let largest = match self.ir[self.ir.type_of(self.ir.value(index))] {
            Type::Int { width: width @ 1..32, .. } => (1 << (width - 1)) - 1,
            _ => i32::MAX as u32,
        };
        match number.filter(|&number| number <= largest) {
            Some(number) => {
                let span = self.spanned(|this| this.printer.number(number));
                self.show_operand(index, span);
            }
            None => self.operand(index, Precedence::With),
        }
    }
}

fn is_keyword(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_lowercase()) && KEYWORDS.split(' ').any(|it| it == name)
}
