//! Writes what stands outside the functions, each thing after those that it names.
//!
//! An item is encoded once to learn what it lacks, and again when that has been written. So one
//! function knows each item's operands, and nothing recurses on how deep types nest.

use rustc_hash::FxHashSet;

use super::output::{Attempt, Item, MOST_OPERAND_WORDS, Section, Words, Writer};
use crate::ir::{BlockId, Constant, ConstantKey, Form, InstructionId, Type, TypeId, ValueId};
use crate::sort::SharedSort;
use crate::spirv::{Id, InstructionIndex, Op};

impl Writer<'_> {
    /// Writes the root block, with the module's own types and constants in their order. Gives the
    /// instructions that stood after a function, which may name it.
    pub fn declarations(&mut self) -> Vec<(InstructionIndex, Item)> {
        let ir = self.ir;
        let mut items = Vec::new();
        if !ir.header.is_pruned {
            let constants = ir.constants.values().copied().map(Item::Constant);
            items.extend(ir.types.keys().map(Item::Type).chain(constants));
            items.retain(|&item| self.origin(item).is_some());
        }
        items.extend(ir.all_instructions(BlockId::ROOT).map(Item::Instruction));
        items.shared_sort_by_key(|&item| self.origin(item).map_or(u32::MAX, |it| it.as_u32()));
        let mut trailing = Vec::new();
        for item in items {
            match (item, self.origin(item)) {
                (Item::Instruction(it), Some(index)) if self.section(it) == Section::Functions => {
                    trailing.push((index, item))
                }
                _ => self.declare(item),
            }
        }
        trailing
    }

    pub fn origin(&self, item: Item) -> Option<InstructionIndex> {
        match item {
            Item::Type(ty) => self.ir.origins.types[ty].expand(),
            Item::Constant(value) => self.origin_of_value(value),
            Item::Instruction(it) => self.ir.origins.instructions[it].index.expand(),
        }
    }

    #[inline]
    pub fn is_declared(&self, item: Item) -> bool {
        match item {
            Item::Type(ty) => self.declared_types.contains(ty),
            Item::Constant(value) => self.declared_constants.contains(value),
            Item::Instruction(instruction) => self.declared_instructions.contains(instruction),
        }
    }

    /// Sees to it that an item is written: now, or before the one that is being attempted.
    #[inline]
    pub fn declare(&mut self, item: Item) {
        if !self.is_declared(item) {
            match &mut self.attempt {
                Some(attempt) => attempt.missing.push(item),
                None => self.declare_with_parts(item),
            }
        }
    }

    fn declare_with_parts(&mut self, item: Item) {
        let (mut stack, mut waiting) = (vec![item], FxHashSet::default());
        while let Some(item) = stack.pop() {
            if self.is_declared(item) {
                continue;
            }
            self.attempt = Some(Attempt {
                origin: self.origin(item),
                missing: Vec::new(),
                forward: Vec::new(),
            });
            match item {
                Item::Type(ty) => self.attempt_type(ty),
                Item::Constant(value) => self.attempt_constant(value),
                Item::Instruction(it) => self.blaming(it, |writer| writer.attempt_instruction(it)),
            }
            let missing = self.attempt.take().map(|attempt| attempt.missing).unwrap_or_default();
            if missing.is_empty() {
                self.mark_declared(item);
            } else if waiting.insert(item) {
                stack.push(item);
                stack.extend(missing.into_iter().rev());
            } else {
                self.fail("a type or a constant is made of itself".into());
                self.mark_declared(item);
            }
        }
    }

    fn mark_declared(&mut self, item: Item) {
        match item {
            Item::Type(ty) => self.declared_types.insert(ty),
            Item::Constant(value) => self.declared_constants.insert(value),
            Item::Instruction(instruction) => self.declared_instructions.insert(instruction),
        };
    }

    /// Whether the item that is being attempted lacks nothing.
    pub fn is_ready(&self) -> bool {
        self.attempt.as_ref().is_none_or(|attempt| attempt.missing.is_empty())
    }

    fn attempt_constant(&mut self, value: ValueId) {
        let Some(key) = self.ir.constant_key(value) else { return };
        if let Form::String(text) = &key.form {
            let words = [&[self.reserve(value)], &text[..]].concat();
            return self.emit(Section::Strings, Op::String, &words);
        }
        let mut words = Words::from_slice(&[self.type_id(key.ty)]);
        let op = self.constant_operands(key, &mut words);
        let decorations = self.ir.decorations(value);
        self.declare_operands_of(decorations);
        if self.is_ready() {
            let reserved = self.value_ids[value];
            let can_share = reserved == 0 && decorations.is_empty();
            let (id, is_new) =
                self.choose_id(op as u16, &words, self.ir.origins.id(value), reserved, can_share);
            self.value_ids[value] = id;
            if is_new {
                words.insert(1, id);
                self.emit_continued(op as u16, &words, self.origin_of_value(value));
                self.remark_value(value, id);
            }
        }
    }

    fn constant_operands(&mut self, key: &ConstantKey, words: &mut Words) -> Op {
        match (&key.constant, &key.form) {
            (_, Form::Null) | (Constant::Null, _) => Op::ConstantNull,
            (Constant::Bool(true), _) => Op::ConstantTrue,
            (Constant::Bool(false), _) => Op::ConstantFalse,
            (Constant::Bits(_), _) | (_, Form::Words(_)) => {
                self.typed_literal(key, words);
                Op::Constant
            }
            (Constant::Composite(parts), Form::Replicated) => {
                words.extend(parts.iter().map(|&part| self.id(part)));
                Op::ConstantCompositeReplicateEXT
            }
            (Constant::Composite(parts), form) => {
                let count = match (form, parts.len()) {
                    (&Form::Repeated(count), _) => count.into(),
                    (_, 1) => self.ir.element_count(key.ty).unwrap_or(1),
                    (_, count) => count as u64,
                };
                if count > crate::limits::INPUT_BYTES as u64 / 4 {
                    self.fail(format!(
                        "a constant has {count} elements, which are too many to list"
                    ));
                } else {
                    let ids: Vec<_> = parts.iter().map(|&part| self.id(part)).collect();
                    words.extend(ids.into_iter().cycle().take(count as usize));
                }
                Op::ConstantComposite
            }
            (Constant::Undef, _) => Op::Undef,
            (&(Constant::Immediate(text) | Constant::Unknown(text)), _) => {
                self.fail(format!("{} is not a value that SPIR-V has", &self.ir[text]));
                Op::Undef
            }
            (Constant::Type(_), _) => {
                self.fail("a type stands where a value has to".into());
                Op::Undef
            }
        }
    }

    /// The words of a number. A signed one that does not fill them is extended by its sign.
    pub fn typed_literal(&mut self, key: &ConstantKey, words: &mut Words) {
        let (bits, width) = match (&key.constant, &key.form, &self.ir[key.ty]) {
            (_, Form::Words(stated), _) => return words.extend_from_slice(stated),
            (&Constant::Bits(bits), _, &Type::Int { signed: true, width: width @ 1..64 }) => {
                (((bits << (64 - width)).cast_signed() >> (64 - width)).cast_unsigned(), width)
            }
            (&Constant::Bits(bits), _, &Type::Int { width, .. }) => (bits, width),
            (&Constant::Bits(bits), _, Type::Float(format)) => (bits, format.width()),
            _ => return words.push(self.fail("a number is wanted, and this is none".into())),
        };
        words.push(bits as u32);
        words.extend((width > 32).then_some((bits >> 32) as u32));
    }

    /// The id for a declaration, and whether it is still to be written. SPIR-V forbids most types
    /// to be declared twice, so equal ones that `can_share` are one.
    pub fn choose_id(
        &mut self,
        opcode: u16,
        operands: &Words,
        own: Option<Id>,
        reserved: u32,
        can_share: bool,
    ) -> (u32, bool) {
        let key = can_share.then(|| (opcode, operands.clone()));
        if let Some(&id) = key.as_ref().and_then(|key| self.shared.get(key)) {
            return (id, false);
        }
        let id = if reserved == 0 { self.number(own) } else { reserved };
        self.shared.extend(key.map(|key| (key, id)));
        (id, self.declared_ids.insert(id))
    }

    /// An id that stands for a value of which no definition is written.
    pub fn undef(&mut self, ty: TypeId) -> u32 {
        let ty = self.type_id(ty);
        let (id, is_new) =
            self.choose_id(Op::Undef as u16, &Words::from_slice(&[ty]), None, 0, true);
        if is_new {
            self.emit(Section::Declarations, Op::Undef, &[ty, id]);
        }
        id
    }

    /// Writes a declaration. A struct or a composite goes on in further instructions where the
    /// module's own did.
    pub fn emit_continued(
        &mut self,
        opcode: u16,
        mut words: &[u32],
        origin: Option<InstructionIndex>,
    ) {
        let (mut opcode, forward) = (opcode, self.attempt.as_ref().map(|it| it.forward.clone()));
        for pointer in forward.unwrap_or_default() {
            self.emit_once(Section::Declarations, Op::TypeForwardPointer, &pointer);
        }
        if let Some((assembly, mut index)) = self.ir.origins.assembly.as_ref().zip(origin) {
            let module = &assembly.module;
            let next = |index: InstructionIndex| InstructionIndex::from_u32(index.as_u32() + 1);
            while let Some(op) = module.instructions.get(next(index)).and_then(|it| it.op)
                && module.is_continuation(next(index))
            {
                let length = module.operands(index).len().min(words.len()).min(MOST_OPERAND_WORDS);
                self.emit_opcode(Section::Declarations, opcode, &words[..length]);
                (opcode, words, index) = (op as u16, &words[length..], next(index));
            }
        }
        self.emit_opcode(Section::Declarations, opcode, words);
    }

    fn attempt_instruction(&mut self, instruction: InstructionId) {
        let Some((opcode, words)) = self.encode(instruction) else { return };
        let result = self.ir.results(instruction).first().copied();
        self.declare_operands_of(result.map_or(&[], |result| self.ir.decorations(result)));
        let origin = self.origin(Item::Instruction(instruction));
        let location = origin.and_then(|index| self.ir.origins.location(index));
        let location = location.filter(|_| self.ir.is_variable(instruction));
        let line = location.map(|it| [self.id(it.file), it.line, it.column]);
        if !self.is_ready() {
            return;
        }
        if let Some(line) = line {
            self.emit(Section::Declarations, Op::Line, &line);
        }
        match self.section(instruction) {
            Section::Declarations => self.emit_continued(opcode, &words, origin),
            section => self.emit_opcode(section, opcode, &words),
        }
        if line.is_some() {
            self.emit(Section::Declarations, Op::NoLine, &[]);
        }
        self.remark_result(instruction);
    }

    fn section(&self, instruction: InstructionId) -> Section {
        let origin = self.origin(Item::Instruction(instruction));
        match self.ir.op(instruction) {
            Some(Op::ConditionalCapabilityINTEL) => Section::Capabilities,
            Some(Op::ConditionalExtensionINTEL) => Section::Extensions,
            Some(Op::SamplerImageAddressingModeNV) => Section::SamplerAddressing,
            Some(Op::ConditionalEntryPointINTEL) => Section::EntryPoints,
            Some(Op::Source | Op::SourceContinued | Op::SourceExtension) => Section::Sources,
            Some(Op::ModuleProcessed) => Section::Processes,
            _ if self.first_function.is_some()
                && origin > self.first_function
                && self.ir.origins.instructions[instruction].added.is_none() =>
            {
                Section::Functions
            }
            Some(Op::GraphEntryPointARM) => Section::GraphEntryPoints,
            _ => Section::Declarations,
        }
    }
}
