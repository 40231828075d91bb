//! Prints a module in Tint's notation or in the [`compact`] view, and records a span for everything
//! that it prints.
//!
//! It changes nothing. Blocks, controls and values are numbered in order of first appearance.

mod compact;
mod declarations;
mod instructions;
mod lookup;
mod names;
mod short;
mod spell;

use std::fmt;

use cranelift_entity::SecondaryMap;

pub(crate) use names::{Name, Style, given_name, identifier};

use self::names::TintStyle;
use self::spell::Speller;
use crate::diagnostic::Finding;
use crate::ir::{
    Attribute, BlockId, ControlId, FunctionId, InstructionId, Module, OperandId, StructId, Type,
    TypeId, ValueId,
};
use crate::limits;
use crate::table::table;
use crate::text::{Lines, Span, push_short};

/// Indentation stops growing here, or the text of a deep nest would be quadratic.
const DEEPEST: usize = 200;
const SPACES: &str = match str::from_utf8(&[b' '; DEEPEST]) {
    Ok(spaces) => spaces,
    Err(_) => unreachable!(),
};

/// The bytes after which a text with no spans starts a new chunk.
const CHUNK: usize = 1 << 15;

/// What a line of the text shows. A closing brace counts as the thing that it closes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Blank,
    Struct(StructId),
    Constant(ValueId),
    Function(FunctionId),
    FunctionEnd(FunctionId),
    Block(BlockId),
    BlockEnd(BlockId),
    Instruction(InstructionId),
    ControlEnd(ControlId),
    /// The line of the source that this instruction, which follows, was compiled from.
    Source(InstructionId),
}

/// The text of a module, and where everything is in it. What was not printed has an empty span.
///
/// In the compact view a line holds several instructions. One that is folded has its expression, as
/// its value and the operand that uses it have, and one that is implied has a closing brace.
#[derive(Default)]
pub(crate) struct Printed {
    pub text: String,
    pub lines: Vec<Line>,
    /// The name of each value where it is defined.
    pub values: SecondaryMap<ValueId, Span>,
    pub operands: SecondaryMap<OperandId, Span>,
    /// An instruction's own line, without its indentation and comment.
    pub instructions: SecondaryMap<InstructionId, Span>,
    /// The `$B1` on a block's first line, or its brace.
    pub blocks: SecondaryMap<BlockId, Span>,
    /// The `loop_1` on a control's first line, or else its keyword.
    pub controls: SecondaryMap<ControlId, Span>,
    pub functions: SecondaryMap<FunctionId, Span>,
    /// The conditions that the compact view writes as their opposites.
    pub negated: Vec<OperandId>,
    pub is_compact: bool,
    /// The names of the values, end to end.
    names: String,
    value_names: SecondaryMap<ValueId, Span>,
    /// The names of the controls, end to end.
    labels: String,
    control_labels: SecondaryMap<ControlId, Span>,
    block_numbers: SecondaryMap<BlockId, u32>,
}

/// Everything has the same name in both views, although the compact one prints few of them.
impl Printed {
    /// Such as `%sum`. None for a value that the text does not define.
    pub fn value_name(&self, value: ValueId) -> Option<&str> {
        let name = self.value_names[value];
        (name.end > 0 && self.values[value].end > 0).then(|| name.of(&self.names))
    }

    /// Such as `loop_1`.
    pub fn control_name(&self, control: ControlId) -> &str {
        self.control_labels[control].of(&self.labels)
    }

    /// Such as `$B1`.
    pub fn block_name(&self, block: BlockId) -> String {
        format!("$B{}", self.block_numbers[block])
    }
}

/// The text would pass [`limits::PRINTED_BYTES`].
pub(crate) struct TooLong;

impl From<TooLong> for Finding {
    fn from(_: TooLong) -> Self {
        let limit = limits::PRINTED_BYTES >> 20;
        let message = format!("the IR would be longer than {limit} MiB, which is the limit");
        Self::error(limits::OUTPUT_TOO_LARGE, Span::default(), message)
    }
}

pub(crate) fn print(module: &Module, style: &dyn Style) -> Result<(Printed, Lines), TooLong> {
    let line_count = module.instructions.len() + 3 * module.blocks.len();
    let out = Printed {
        text: String::with_capacity(module.instructions.len() * 72),
        lines: Vec::with_capacity(line_count),
        values: table(module.values.len()),
        operands: table(module.operands.len()),
        instructions: table(module.instructions.len()),
        is_compact: style.is_compact(),
        ..Printed::default()
    };
    let mut printer = Printer::new(module, style, out);
    printer.line_starts.reserve(line_count);
    if style.is_compact() { compact::print(&mut printer) } else { printer.declarations() }?;
    let Printer { mut out, mut line_starts, speller, .. } = printer;
    (out.names, out.value_names) = speller.namer.into_value_names();
    line_starts.push(out.text.len() as u32);
    let lines = Lines::with_starts(&out.text, line_starts);
    Ok((out, lines))
}

/// The text alone, in chunks of whole lines. The compact view lays its lines out by their spans, so
/// it is printed as ever.
#[cfg(any(feature = "wasm", test))]
pub(crate) fn chunks(module: &Module, style: &dyn Style) -> Result<Vec<String>, TooLong> {
    if style.is_compact() {
        return Ok(vec![print(module, style)?.0.text]);
    }
    let mut printer =
        Printer { keeps_spans: false, ..Printer::new(module, style, Printed::default()) };
    printer.declarations()?;
    printer.chunks.push(printer.out.text);
    Ok(printer.chunks)
}

/// Spells a type or a constant on its own, for a message.
pub(crate) fn spell_value(module: &Module, style: &dyn Style, value: ValueId) -> String {
    Speller::new(module, style).value(value).into()
}

pub(crate) fn spell_type(module: &Module, style: &dyn Style, ty: TypeId) -> String {
    Speller::new(module, style).ty(ty).into()
}

impl Module {
    /// A type as it is printed, such as `vec3<f32>`.
    pub fn type_name(&self, ty: TypeId) -> String {
        spell_type(self, &TintStyle, ty)
    }

    /// How a shader would spell a component of a type, such as `[2].color.x`.
    pub(crate) fn component_name(
        &self,
        mut ty: TypeId,
        path: impl Iterator<Item = Option<u32>>,
    ) -> String {
        let mut text = String::new();
        for index in path {
            let Some(index) = index else {
                text += "[…]";
                ty = self.element_type(ty, None).unwrap_or(ty);
                continue;
            };
            let member = match self[ty] {
                Type::Vector { count: ..=4, .. } => "xyzw".get(index as usize..=index as usize),
                Type::Struct(id) => self[id]
                    .members
                    .get(index as usize)
                    .and_then(|member| Some(&self[member.name?])),
                _ => None,
            };
            text += &member
                .map_or(format!("[{index}]"), |member| format!(".{}", names::identifier(member)));
            ty = self.element_type(ty, Some(index.into())).unwrap_or(ty);
        }
        text
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match print(self, &TintStyle) {
            Ok((printed, _)) => f.write_str(&printed.text),
            Err(TooLong) => writeln!(
                f,
                "# the text would pass the limit of {} MiB",
                limits::PRINTED_BYTES >> 20
            ),
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

struct Printer<'a> {
    module: &'a Module,
    style: &'a dyn Style,
    speller: Speller<'a>,
    out: Printed,
    line_starts: Vec<u32>,
    /// Without them, the lines and the spans of `out` are not filled, and its text is the last chunk.
    keeps_spans: bool,
    chunks: Vec<String>,
    /// The bytes that the limit leaves after those chunks.
    room: usize,
    /// What `style` says, since each instruction asks.
    has_faults: bool,
    has_source_lines: bool,
    goes_by_ids: bool,
    depth: usize,
    last_source_line: Option<u32>,
    block_count: u32,
    /// By kind.
    control_counts: [u32; 4],
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, style: &'a dyn Style, mut out: Printed) -> Self {
        let mut speller = Speller::new(module, style);
        speller.namer.expect_every_value();
        out.block_numbers = table(module.blocks.len());
        out.control_labels = table(module.controls.len());
        Self {
            module,
            style,
            speller,
            out,
            line_starts: Vec::new(),
            keeps_spans: true,
            chunks: Vec::new(),
            room: limits::PRINTED_BYTES,
            has_faults: style.has_faults(),
            has_source_lines: style.has_source_lines(),
            goes_by_ids: style.goes_by_ids(),
            depth: 0,
            last_source_line: None,
            block_count: 0,
            control_counts: [0; 4],
        }
    }

    fn start_line(&mut self, line: Line) {
        if self.keeps_spans {
            self.out.lines.push(line);
            self.line_starts.push(self.out.text.len() as u32);
        } else if self.out.text.len() >= CHUNK {
            self.room = self.room.saturating_sub(self.out.text.len());
            self.chunks.push(self.out.text.clone());
            self.out.text.clear();
        }
        Span::new(0, self.indentation()).push_from(SPACES, &mut self.out.text);
    }

    fn indentation(&self) -> usize {
        DEEPEST.min(2 * self.depth)
    }

    /// Prints the line of the source that an instruction is from, unless that was the last one.
    #[inline]
    fn source_line(&mut self, instruction: InstructionId) -> Result<(), TooLong> {
        if self.has_source_lines { self.new_source_line(instruction) } else { Ok(()) }
    }

    fn new_source_line(&mut self, instruction: InstructionId) -> Result<(), TooLong> {
        let line = self.style.source_line(instruction);
        let Some(new) = line.filter(|_| line != self.last_source_line) else { return Ok(()) };
        self.last_source_line = line;
        self.start_line(Line::Source(instruction));
        self.text("# ");
        self.text(self.style.source_text(new));
        self.end_line()
    }

    #[inline]
    fn end_line(&mut self) -> Result<(), TooLong> {
        self.out.text.push('\n');
        if self.is_too_long() { Err(TooLong) } else { Ok(()) }
    }

    fn close(&mut self, line: Line) -> Result<(), TooLong> {
        self.depth -= 1;
        self.start_line(line);
        self.text("}");
        self.end_line()
    }

    /// One line can hold a long name any number of times, so nothing long is written once this holds.
    fn is_too_long(&self) -> bool {
        self.out.text.len() > self.room
    }

    #[inline(always)]
    fn text(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    /// As [`Self::text`], for a short one that is not a literal.
    fn word(&mut self, word: &str) {
        push_short(&mut self.out.text, word);
    }

    fn number(&mut self, number: u32) {
        self.word(itoa::Buffer::new().format(number));
    }

    fn since(&self, start: usize) -> Span {
        Span::new(start, self.out.text.len())
    }

    fn value(&mut self, value: ValueId) -> Span {
        let start = self.out.text.len();
        if !self.is_too_long() {
            self.speller.push_value(value, &mut self.out.text);
        }
        self.since(start)
    }

    fn ty(&mut self, ty: TypeId) {
        if !self.is_too_long() {
            self.speller.push_type(ty, &mut self.out.text);
        }
    }

    /// A value's name, where it is defined.
    #[inline]
    fn defined_name(&mut self, value: ValueId) {
        let span = self.value(value);
        if self.keeps_spans {
            self.out.values[value] = span;
        }
    }

    /// `%1:i32`, or for a parameter or a receiver `%1:i32 [@non_uniform]`
    fn definition(&mut self, value: ValueId) {
        self.defined_name(value);
        self.text(":");
        self.ty(self.module.type_of(value));
        if let Some(attributes) = self.module.value_attributes.get(&value) {
            self.text(" [");
            self.attribute_list(attributes, ", ");
            self.text("]");
        }
    }

    #[inline(always)]
    fn list<T>(&mut self, items: &[T], separator: &str, mut print: impl FnMut(&mut Self, &T)) {
        for (position, item) in items.iter().enumerate() {
            if position > 0 {
                self.text(separator);
            }
            print(self, item);
        }
    }

    fn attribute_list(&mut self, attributes: &[Attribute], separator: &str) {
        self.list(attributes, separator, |printer, attribute| {
            printer.text("@");
            printer.word(&printer.module[attribute.name]);
            if !attribute.arguments.is_empty() {
                printer.text("(");
                printer
                    .list(&attribute.arguments, ", ", |printer, &value| _ = printer.value(value));
                printer.text(")");
            }
        });
    }

    /// A space and the attributes, if there are any.
    #[inline]
    fn attributes(&mut self, attributes: &[Attribute], separator: &str) {
        if !attributes.is_empty() {
            self.text(" ");
            self.attribute_list(attributes, separator);
        }
    }
}
