//! Names the ids of a binary, as `spirv-dis` does: after their OpName, built-in, type or value.
//!
//! Afterwards every id has a name, and no two have the same.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use spirv_names::{BuiltIn, Decoration, Op};

use crate::limits;
use crate::spirv::grammar::{self, Enumeration};
use crate::spirv::{
    FloatFormat, Id, Instruction, InstructionIndex, Module, NumberType, OperandKind,
};
use crate::text::{Span, push_short};

/// A type's name holds those of its parts, so without a limit names could double at each step.
const LONGEST_NAME: usize = 1024;

#[inline(never)]
pub(super) fn assign(module: &mut Module, raw_ids: bool) {
    let mut namer = Namer::default();
    module.names.reserve(8 * module.ids.len());
    if !raw_ids {
        namer.suggest_all(module);
    }
    for id in module.ids.keys() {
        namer.keep_number(module, id);
    }
}

/// An id whose number has no spelling among `given` is spelt as that number.
pub(super) fn assign_given(module: &mut Module, given: &FxHashMap<u32, &str>) {
    let spellings: FxHashSet<_> = given.values().copied().collect();
    for id in module.ids.keys() {
        let (start, number) = (module.names.len(), module.ids[id].number);
        let name = given.get(&number).map(|&name| name.to_owned()).unwrap_or_else(|| {
            // An OpName of digits may have given that spelling to another id.
            let mut names = (0..).map(|zeros| format!("%{}{number}", "_".repeat(zeros)));
            names.find(|name| !spellings.contains(&name[..])).unwrap_or_default()
        });
        module.names.push_str(&name);
        module.ids[id].name = Span::new(start, module.names.len());
    }
}

/// Whether `spirv-dis` would call `id` anything but its number.
pub(crate) fn has_friendly_name(module: &Module, id: Id) -> bool {
    let mut whole = module.instructions.keys().filter(|&index| !module[index].damaged);
    whole.any(|index| suggestion(module, index, &mut String::new()) == Some(id))
}

#[derive(Default)]
struct Namer {
    /// Each name in use, with the next suffix to try if it is wanted again.
    taken: HashTable<(Span, u32)>,
    /// Whether an OpName is all digits. Until one is, a number cannot be taken.
    numbers_may_clash: bool,
    wanted: String,
}

impl Namer {
    fn suggest_all(&mut self, module: &mut Module) {
        self.numbers_may_clash = module.instructions.iter().any(|(index, instruction)| {
            let name = || module.literal_words(&module.arguments(index)[1]).iter();
            let is_digit_or_padding = |byte: u8| byte == 0 || byte.is_ascii_digit();
            instruction.op == Some(Op::Name)
                && name().flat_map(|word| word.to_le_bytes()).all(is_digit_or_padding)
        });
        self.keep_numbers_of_unknown_words(module);
        for index in module.instructions.keys() {
            let Instruction { result_type, result, op, .. } = module[index];
            // Most instructions compute a value, and those suggest nothing.
            if let (Some(_), Some(id)) = (result_type, result)
                && !matches!(op, Some(Op::Constant | Op::ConstantTrue | Op::ConstantFalse))
            {
                self.keep_number(module, id);
                continue;
            }
            self.wanted.clear();
            let has_room = module.names.len() < limits::PRINTED_BYTES / 8;
            match suggestion(module, index, &mut self.wanted) {
                Some(id) if has_room && self.wanted.len() <= LONGEST_NAME => self.name(module, id),
                _ => module[index].result.into_iter().for_each(|id| self.keep_number(module, id)),
            }
        }
    }

    /// An unknown word may be an id. That id stays a number, so that a reader can find it and
    /// preserving numeric ids keeps the word right.
    fn keep_numbers_of_unknown_words(&mut self, module: &mut Module) {
        let unknown = module.operands.iter().filter(|operand| operand.kind == OperandKind::Unknown);
        let words: FxHashSet<u32> = unknown.map(|operand| operand.word()).collect();
        if words.is_empty() {
            return;
        }
        for id in module.ids.keys() {
            if words.contains(&module.ids[id].number) {
                self.keep_number(module, id);
            }
        }
    }

    fn keep_number(&mut self, module: &mut Module, id: Id) {
        if is_named(module, id) {
            return;
        }
        let mut digits = itoa::Buffer::new();
        let digits = digits.format(module.ids[id].number);
        if self.numbers_may_clash {
            digits.clone_into(&mut self.wanted);
            return self.name(module, id);
        }
        let start = module.names.len();
        module.names.push('%');
        push_short(&mut module.names, digits);
        module.ids[id].name = Span::new(start, module.names.len());
    }

    /// Gives `id` the wanted name, made fit for assembly and unique, unless it has one.
    fn name(&mut self, module: &mut Module, id: Id) {
        if is_named(module, id) {
            return;
        }
        let names = &mut module.names;
        let start = names.len();
        names.push('%');
        let fit = |byte: u8| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' };
        names.extend(self.wanted.bytes().map(fit));
        if self.wanted.is_empty() {
            names.push('_');
        }
        let stem = Span::new(start, names.len());
        while self.next_suffix(names, &names[start..]).is_some() {
            let Some(next) = self.next_suffix(names, stem.of(names)) else { break };
            let suffix = std::mem::replace(next, *next + 1);
            names.truncate(stem.end as usize);
            names.push('_');
            push_short(names, itoa::Buffer::new().format(suffix));
        }
        let span = Span::new(start, names.len());
        let hash = |(span, _): &(Span, u32)| FxBuildHasher.hash_one(span.of(names));
        self.taken.insert_unique(hash(&(span, 0)), (span, 0), hash);
        module.ids[id].name = span;
    }

    fn next_suffix(&mut self, names: &str, name: &str) -> Option<&mut u32> {
        let hash = FxBuildHasher.hash_one(name);
        self.taken.find_mut(hash, |(span, _)| span.of(names) == name).map(|(_, suffix)| suffix)
    }
}

fn is_named(module: &Module, id: Id) -> bool {
    module.ids[id].name != Span::default()
}

/// Writes the name that an instruction suggests, and gives the id that it is for.
fn suggestion(module: &Module, index: InstructionIndex, out: &mut String) -> Option<Id> {
    let instruction = &module[index];
    let arguments = module.arguments(index);
    let id = |id: Id, out: &mut String| match module.name(id).get(1..) {
        Some(name) => out.push_str(name),
        None => out.push_str(itoa::Buffer::new().format(module.ids[id].number)),
    };
    // A digit in the pattern stands for the argument at that position.
    let pattern = match instruction.op? {
        Op::Name => {
            out.push_str(&module.string(&arguments[1]));
            return arguments[0].id();
        }
        Op::Decorate if arguments[1].word() == Decoration::BuiltIn as u32 => {
            write_built_in(arguments[2].word(), out)?;
            return arguments[0].id();
        }
        Op::Constant => {
            id(instruction.result_type?, out);
            out.push('_');
            module.write_literal(index, &arguments[0], out);
            while let Some(minus) = out.find('-') {
                out.replace_range(minus..=minus, "n");
            }
            ""
        }
        Op::TypeInt | Op::TypeFloat => match module.number_type(instruction.result?) {
            Some(number_type) => {
                write_number_type(number_type, out);
                ""
            }
            None => "fp0",
        },
        Op::TypeStruct => {
            out.push_str("_struct_");
            out.push_str(itoa::Buffer::new().format(module.ids[instruction.result?].number));
            ""
        }
        Op::TypeVoid => "void",
        Op::TypeBool => "bool",
        Op::TypeVector => "v10",
        Op::TypeMatrix => "mat10",
        Op::TypeArray => "_arr_0_1",
        Op::TypeRuntimeArray => "_runtimearr_0",
        Op::TypeNodePayloadArrayAMDX => "_payloadarr_0",
        Op::TypePointer => "_ptr_0_1",
        Op::TypeUntypedPointerKHR => "_ptr_0",
        Op::TypePipe => "Pipe0",
        Op::TypeOpaque => "Opaque_0",
        Op::TypeEvent => "Event",
        Op::TypeDeviceEvent => "DeviceEvent",
        Op::TypeReserveId => "ReserveId",
        Op::TypeQueue => "Queue",
        Op::TypePipeStorage => "PipeStorage",
        Op::TypeNamedBarrier => "NamedBarrier",
        Op::ConstantTrue => "true",
        Op::ConstantFalse => "false",
        _ => return None,
    };
    for character in pattern.chars() {
        let Some(position) = character.to_digit(10) else {
            out.push(character);
            continue;
        };
        let argument = &arguments[position as usize];
        match argument.id() {
            Some(part) => id(part, out),
            None if argument.kind == OperandKind::String => out.push_str(&module.string(argument)),
            None => module.write_literal(index, argument, out),
        }
    }
    instruction.result
}

fn write_number_type(number_type: NumberType, out: &mut String) {
    let name = match number_type {
        NumberType::Float(FloatFormat::F16) => "half",
        NumberType::Float(FloatFormat::F32) => "float",
        NumberType::Float(FloatFormat::F64) => "double",
        NumberType::Float(FloatFormat::BF16) => "bfloat16",
        NumberType::Float(FloatFormat::F8E4M3) => "fp8e4m3",
        NumberType::Float(FloatFormat::F8E5M2) => "fp8e5m2",
        NumberType::Float(FloatFormat::F6E2M3) => "fp6e2m3",
        NumberType::Float(FloatFormat::F6E3M2) => "fp6e3m2",
        NumberType::Float(FloatFormat::F4E2M1) => "fp4e2m1",
        NumberType::Float(FloatFormat::F8E8M0) => "fp8e8m0",
        NumberType::Float(FloatFormat::MXInt8) => "mxint8",
        NumberType::Signed { width } | NumberType::Unsigned { width } => {
            let is_signed = matches!(number_type, NumberType::Signed { .. });
            out.push_str(if is_signed { "" } else { "u" });
            match width {
                8 => "char",
                16 => "short",
                32 => "int",
                64 => "long",
                _ => &format!("{}{width}", if is_signed { "i" } else { "" }),
            }
        }
    };
    out.push_str(name);
}

/// The built-ins of SPIR-V 1.0 take GLSL's spelling, or their own if they are for kernels.
fn write_built_in(value: u32, out: &mut String) -> Option<()> {
    let within = |first: BuiltIn, last: BuiltIn| (first as u32..=last as u32).contains(&value);
    let name = grammar::enumerant_name(Enumeration::BUILT_IN, value)?;
    if within(BuiltIn::WorkDim, BuiltIn::SubgroupLocalInvocationId) {
        out.push_str(name);
    } else if within(BuiltIn::SubgroupEqMask, BuiltIn::SubgroupLtMask) {
        out.extend([name, "KHR"]);
    } else if within(BuiltIn::Position, BuiltIn::InstanceIndex)
        || value == BuiltIn::BaseInstance as u32
    {
        out.extend(["gl_", &name.replace("Id", "ID").replace("Workgroup", "WorkGroup")]);
    } else {
        return None;
    }
    Some(())
}
