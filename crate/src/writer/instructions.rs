//! Encodes one instruction, and its operands.

use super::output::{Item, Section, Words, Writer};
use crate::ir::{
    Added, BlockId, Code, Constant, Form, InstructionId, Kind, Operation, Source, Type, TypeId,
    ValueId,
};
use crate::spirv::{Op, SetFamily, grammar};

/// DebugInfoNone, in every set of debug instructions.
const NO_DEBUG_INFO: u32 = 0;

impl Writer<'_> {
    /// The opcode and the operands of an operation, or of a terminator that leaves its function.
    /// None for debug information about a value that is gone.
    pub fn encode(&mut self, instruction: InstructionId) -> Option<(u16, Words)> {
        let (ir, code) = (self.ir, self.code(instruction));
        let operands = ir.stated(instruction).iter().map(|&operand| ir.value(operand));
        let is_local = ir.block_of(instruction) != Some(BlockId::ROOT);
        let is_debug = matches!(ir.extended(instruction), Some((SetFamily::DebugInfo, _)));
        if is_debug && is_local && !operands.clone().all(|value| self.is_written(value)) {
            if let Some(&result) = ir.results(instruction).first() {
                self.places[result] = 0;
            }
            return None;
        }
        let (opcode, prefix) = match code {
            Code::Core(opcode) => (opcode, Words::new()),
            Code::Specialized(opcode) => (Op::SpecConstantOp as u16, [opcode.into()][..].into()),
            Code::Extended { import, number, has_forward_references } => {
                let op = if has_forward_references {
                    Op::ExtInstWithForwardRefsKHR
                } else {
                    Op::ExtInst
                };
                (op as u16, [self.import_ids[import as usize], number][..].into())
            }
            Code::Unstated => {
                self.fail(match ir.kind(instruction) {
                    Kind::Operation(Operation::Builtin { name, .. }) => {
                        format!("{} is not an instruction that SPIR-V has", &ir[name])
                    }
                    _ => "SPIR-V has no such operation on values of these types".into(),
                });
                return None;
            }
        };
        let mut words = self.result_words(instruction, opcode);
        words.extend(prefix);
        // Tint shows these literals as constants, and the builder takes them so.
        let first_literal = match code.op() {
            Some(Op::CompositeExtract) => 1,
            Some(Op::CompositeInsert | Op::VectorShuffle) => 2,
            Some(Op::SpecConstantTrue | Op::SpecConstantFalse) => return Some((opcode, words)),
            Some(Op::SpecConstant) => {
                self.typed_literal(ir.constant_key(operands.clone().next()?)?, &mut words);
                return Some((opcode, words));
            }
            _ => usize::MAX,
        };
        for (position, value) in operands.enumerate() {
            match code {
                _ if position >= first_literal => self.literal(value, &mut words),
                Code::Extended { import, .. } if is_debug && !self.is_written(value) => {
                    words.push(self.no_debug_info(import))
                }
                _ => self.operand(value, &mut words),
            }
        }
        Some((opcode, words))
    }

    /// What the builder puts into the root block is worked out when the module is specialized.
    fn code(&self, instruction: InstructionId) -> Code {
        let (ir, code) = (self.ir, self.ir.code(instruction));
        let is_built = ir.origins.instructions[instruction].added == Some(Added::Edit);
        match (code, code.op()) {
            _ if !is_built || ir.block_of(instruction) != Some(BlockId::ROOT) => code,
            (Code::Core(_), Some(Op::CompositeConstruct)) => Op::SpecConstantComposite.into(),
            (Code::Core(opcode), Some(op)) if !op.is_constant() && !ir.is_variable(instruction) => {
                Code::Specialized(opcode)
            }
            _ => code,
        }
    }

    /// Tint gives some instructions a `void` result that they have not in SPIR-V.
    fn result_words(&mut self, instruction: InstructionId, opcode: u16) -> Words {
        let (ir, mut words) = (self.ir, Words::new());
        let result = ir.results(instruction).first().copied();
        let ty = result.map_or(TypeId::VOID, |result| ir.type_of(result));
        let position = match grammar::instruction(opcode) {
            Some((_, entry)) => entry.result_position(),
            None => result.map(|_| usize::from(!matches!(ir[ty], Type::Void | Type::Unknown(_)))),
        };
        words.extend((position == Some(1)).then(|| self.type_id(ty)));
        words.extend(position.map(|_| match result {
            Some(result) => self.reserve(result),
            None => self.number(None),
        }));
        words
    }

    /// Whether a value has a definition in what is written, which comes before the place in hand
    /// if the value is a function's own.
    pub fn is_written(&self, value: ValueId) -> bool {
        let (ir, named) = (self.ir, self.ir.referent(value));
        match ir.source(named) {
            Source::Constant => match ir.form(named) {
                Some(&Form::Reference(id)) => ir.header.imports.iter().any(|it| it.id == Some(id)),
                _ => true,
            },
            Source::Function(_) => ir.is_present(named),
            Source::Result(made, _) if ir.block_of(made) == Some(BlockId::ROOT) => true,
            _ if named != value => ir.is_present(named),
            _ => (1..=self.place).contains(&self.places[value]),
        }
    }

    /// The id of a value or of a type. What stands outside the functions is declared if need be.
    #[inline]
    pub fn id(&mut self, value: ValueId) -> u32 {
        if (1..=self.place).contains(&self.places[value]) {
            return self.reserve(value);
        }
        if let Some(key) = self.ir.constant_key(value) {
            return match (&key.constant, &key.form) {
                (_, &Form::Reference(id)) => match self.ir.referents.get(&value) {
                    Some(&named) => self.forward_id(named),
                    None => self.number(Some(id)),
                },
                (&Constant::Type(ty), _) => self.type_id(ty),
                _ => {
                    self.declare(Item::Constant(value));
                    self.value_ids[value]
                }
            };
        }
        match self.ir.source(value) {
            _ if !self.is_written(value) => return self.undef(self.ir.type_of(value)),
            Source::Result(made, _) => self.declare(Item::Instruction(made)),
            _ => {}
        }
        self.reserve(value)
    }

    /// The id of something that is named before its definition.
    fn forward_id(&mut self, value: ValueId) -> u32 {
        match self.ir.constant(value) {
            Some(&Constant::Type(ty)) => return self.reserve_type(ty),
            Some(_) => self.promised.push(Item::Constant(value)),
            None => {}
        }
        self.reserve(value)
    }

    /// Adds the words of an operand: a literal's own, or else an id.
    #[inline]
    pub fn operand(&mut self, value: ValueId, words: &mut Words) {
        match self.ir.constant_key(value).filter(|key| key.ty == TypeId::VOID).map(|key| &key.form)
        {
            Some(Form::Words(literal)) => words.extend_from_slice(literal),
            Some(_) if let Some(word) = self.ir.word(value) => words.push(word),
            _ => words.push(self.id(value)),
        }
    }

    /// As [`Self::operand`], where a constant stands for its number.
    pub fn literal(&mut self, value: ValueId, words: &mut Words) {
        match self.ir.word(value) {
            Some(word) => words.push(word),
            None => self.operand(value, words),
        }
    }

    fn no_debug_info(&mut self, import: u32) -> u32 {
        let mut words = Words::from_slice(&[
            self.type_id(TypeId::VOID),
            self.import_ids[import as usize],
            NO_DEBUG_INFO,
        ]);
        if !self.is_ready() {
            return 0;
        }
        let (id, is_new) = self.choose_id(Op::ExtInst as u16, &words, None, 0, true);
        if is_new {
            words.insert(1, id);
            self.emit(Section::Declarations, Op::ExtInst, &words);
        }
        id
    }
}
