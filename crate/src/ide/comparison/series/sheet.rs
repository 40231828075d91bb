//! One side's IR or assembly as lines of words, with keys that see through names and numbers.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::pair::{Key, Matched, Pair, key};
use crate::compare::{Edit, Part, Side, Slot};
use crate::ir::{BlockRole, InstructionId, Kind, OperandId};
use crate::print;
use crate::sort::SharedSort;
use crate::spirv::{Id, InstructionIndex, Op};
use crate::text::{Lines, Span};

pub(super) struct Sheet<'a> {
    pub text: &'a str,
    pub index: &'a Lines,
    pub lines: Vec<Line>,
}

pub(super) struct Line {
    /// In the whole text, from 1.
    pub number: u32,
    /// What it shares with the line that shows the same thing, if that is known.
    pub identity: Option<Key>,
    pub words: Vec<Word>,
    /// Whether it lists receivers or their arguments, whose order means nothing.
    pub is_unordered: bool,
}

pub(super) struct Word {
    pub span: Span,
    pub key: Key,
    /// Whether an edit says that it is another value now.
    pub is_edited: bool,
}

impl<'a> Sheet<'a> {
    pub fn of_ir(matched: &Matched<'a>, side: Side) -> Self {
        let (ir, shown) = (&matched.sides[side].built.ir, matched.sides[side].shown);
        let printed = &shown.printed;
        // The compact view spells a variable without its `%`, as it does where it declares it.
        let names = printed.values.iter().filter_map(|(value, span)| {
            let key = matched.key_of_value(side, value)?;
            let (name, declared) = (printed.value_name(value)?, span.of(&printed.text));
            let is_bare = declared.trim_start_matches('$') == &name[1..];
            Some([(name, key), (if is_bare { declared } else { name }, key)])
        });
        let names: FxHashMap<_, _> = names.flatten().collect();
        let mut edited: Vec<_> =
            edited_arguments(matched, side).map(|it| printed.operands[it].start).collect();
        edited.shared_sort();
        let line = |(number, &line): (u32, &print::Line)| {
            let words = words(&printed.text, shown.lines.span(number)).map(|span| {
                let text = span.of(&printed.text);
                let is_member = matches!(line, print::Line::Struct(_))
                    || printed.text[..span.start as usize].ends_with('.');
                let named = names.get(text).copied().filter(|_| !is_member);
                let key = named.unwrap_or_else(|| key(without_number(text)));
                Word { span, key, is_edited: edited.binary_search(&span.start).is_ok() }
            });
            let part = match line {
                print::Line::Function(it) | print::Line::FunctionEnd(it) => {
                    Some(Part::Function(it))
                }
                print::Line::Block(it) | print::Line::BlockEnd(it) => Some(Part::Block(it)),
                print::Line::Instruction(it) | print::Line::Source(it) => {
                    Some(Part::Instruction(it))
                }
                print::Line::ControlEnd(it) => Some(Part::Instruction(ir.control_instruction(it))),
                print::Line::Blank | print::Line::Struct(_) | print::Line::Constant(_) => None,
            };
            let identity = part.and_then(|part| matched.key_of_part(side, part));
            let is_unordered = match line {
                print::Line::Instruction(it) => !matches!(ir.kind(it), Kind::Operation(_)),
                print::Line::Block(_) => true,
                _ => false,
            };
            let identity = identity.map(|it| key((std::mem::discriminant(&line), it)));
            Line { number, identity, words: words.collect(), is_unordered }
        };
        let lines = (1..).zip(&printed.lines).map(line).collect();
        Self { text: &printed.text, index: &shown.lines, lines }
    }

    /// Only the lines that hold the module's instructions: a log or a diff has others among them.
    pub fn of_assembly(pair: &Pair<'a>, side: Side) -> Self {
        let checked = &pair.sides[side].checked;
        let (module, text) = (&checked.module, checked.text.as_str());
        let ids = keys_of_ids(pair, side);
        let names: FxHashMap<_, _> =
            module.ids.keys().map(|id| (module.name(id), ids[id])).collect();
        let effects = pair.matched.as_ref().map(|it| keys_of_effects(it, side)).unwrap_or_default();
        let mut lines = Vec::<Line>::new();
        for (index, instruction) in module.instructions.iter() {
            let (range, whole) = (checked.lines.range(instruction.span), instruction.span);
            let mut identity = instruction.result.map(|id| ids[id]).or(effects[index]);
            // A number is one word, however it is spelt.
            let is_number = matches!(instruction.op, Some(Op::Constant | Op::SpecConstant))
                && !instruction.damaged
                && range.line == range.end_line;
            let literal = module.arguments(index).last().filter(|_| is_number);
            let whole = Span { end: literal.map_or(whole.end, |it| it.span.start), ..whole };
            for number in range.line..=range.end_line {
                let Span { start, end } = checked.lines.span(number);
                let within = Span { start: start.max(whole.start), end: end.min(whole.end) };
                let words = words(text, within).map(|span| {
                    let key = names.get(span.of(text)).copied().unwrap_or(key(span.of(text)));
                    Word { span, key, is_edited: false }
                });
                let words = words.chain(literal.map(|it| Word {
                    span: it.span,
                    key: key(module.encoding(it)),
                    is_edited: false,
                }));
                match lines.last_mut().filter(|last| last.number >= number) {
                    Some(last) => last.words.extend(words),
                    None => lines.push(Line {
                        number,
                        identity: identity.take(),
                        words: words.collect(),
                        is_unordered: false,
                    }),
                }
            }
        }
        Self { text, index: &checked.lines, lines }
    }
}

/// Names and numbers, and each other character that is no space.
fn words(text: &str, within: Span) -> impl Iterator<Item = Span> {
    let is_inner = |character: char| character.is_alphanumeric() || character == '_';
    let mut rest = text.get(within.start as usize..within.end as usize).unwrap_or("");
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let (first, start) = (rest.chars().next()?, within.end as usize - rest.len());
        rest = &rest[first.len_utf8()..];
        if is_inner(first) || matches!(first, '%' | '$') {
            rest = rest.trim_start_matches(is_inner);
        }
        Some(Span::new(start, within.end as usize - rest.len()))
    })
}

/// Blocks, controls and structs without names are numbered in order, so one more shifts all the rest.
fn without_number(word: &str) -> &str {
    let stem = word.trim_end_matches(|character: char| character.is_ascii_digit());
    let is_counted = ["$B", "if_", "loop_", "switch_", "scope_", "_struct_"].contains(&stem);
    if is_counted { stem } else { word }
}

/// The arguments of exits that an edit is about.
pub(super) fn edited_arguments(matched: &Matched, side: Side) -> impl Iterator<Item = OperandId> {
    let ir = &matched.sides[side].built.ir;
    let terminator = move |source: InstructionId| match ir.kind(source) {
        Kind::Control(control) => (ir.block_with_role(control, BlockRole::Initializer))
            .and_then(|initializer| ir.instructions(initializer).last())
            .unwrap_or(source),
        _ => source,
    };
    let uses = matched.edits.iter().flat_map(|edit| match edit {
        Edit::Operands(uses) | Edit::Replaced(uses) => uses.as_slice(),
        _ => &[],
    });
    uses.filter_map(move |used| {
        let Slot::Input(sources) = used.slot else { return None };
        let Part::Instruction(source) = sources[side] else { return None };
        let source = terminator(source);
        ir.inputs(used.user[side].value(ir)?).find(|&argument| ir.user(argument) == source)
    })
}

/// Where ids are not kept, one that is not matched goes by what defines it, and a label by nothing.
fn keys_of_ids(pair: &Pair, side: Side) -> SecondaryMap<Id, Key> {
    let checked = &pair.sides[side].checked;
    let (module, mut keys) = (&checked.module, SecondaryMap::new());
    let Some(matched) = pair.matched.as_ref().filter(|_| !pair.keeps_ids) else {
        module.ids.keys().for_each(|id| keys[id] = key(module.name(id)));
        return keys;
    };
    for (index, instruction) in module.instructions.iter() {
        let Some(id) = instruction.result else { continue };
        let own = matched.part_of_id(side, id).and_then(|part| matched.key_of_part(side, part));
        keys[id] = own.unwrap_or_else(|| {
            let operands = module.operands(index).iter().filter(|it| it.id() != Some(id));
            operands.fold(key(instruction.opcode), |sum, operand| match operand.id() {
                Some(used) => key((sum, keys[used])),
                None => key((sum, module.encoding(operand))),
            })
        });
    }
    keys
}

/// Those of the matched instructions that have no result, such as stores.
fn keys_of_effects(matched: &Matched, side: Side) -> SecondaryMap<InstructionIndex, Option<Key>> {
    let (correspondence, mut keys) = (matched.sides[side], SecondaryMap::new());
    let ir = &correspondence.built.ir;
    for instruction in ir.instructions.keys() {
        if let (Kind::Operation(_), Some(index)) =
            (ir.kind(instruction), correspondence.origin(instruction))
            && ir.results(instruction).is_empty()
        {
            keys[index] = matched.key_of_part(side, Part::Instruction(instruction));
        }
    }
    keys
}
