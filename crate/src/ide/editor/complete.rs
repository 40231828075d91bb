//! What may be typed at the cursor.
//!
//! The line is followed through the grammar up to the cursor, so it need not assemble yet.

use std::ops::Range;

use super::{Editor, signature};
use crate::ide::{Completion, CompletionKind, Completions};
use crate::spirv::grammar::{self, Entry, Expected, Kind, Table};
use crate::spirv::{Id, InstructionIndex, Lexer, Op, TokenKind, parse_word};
use crate::validate::kinds;

/// Past this many ids, those that begin as the typed word does come first, then the nearest.
const MOST_IDS: usize = 1000;

/// What the grammar expects after the start of a line.
enum Wanted {
    Opcode {
        has_result: bool,
    },
    Names(Table, CompletionKind),
    ResultType,
    /// An id, at a position among the instruction's arguments.
    Argument(Op, usize),
}

impl Editor<'_> {
    pub fn completions(&self, offset: u32) -> Completions {
        let word = self.word_at(offset);
        let line_start = self.lines.span(self.lines.line(offset)).start;
        let typed = &self.text[word.start as usize..offset as usize];
        // Starting at the instruction leaves out a listing's margin, and takes in earlier lines.
        let instruction =
            self.module.instruction_at(word.start).map(|index| self.module[index].span.start);
        let start = instruction.unwrap_or(line_start);
        let items = match self.wanted_after(&self.text[start as usize..word.start as usize]) {
            Some(Wanted::Opcode { has_result: false }) if typed.starts_with('%') => {
                self.undefined_ids(offset)
            }
            Some(Wanted::Opcode { has_result }) => opcodes(has_result),
            Some(Wanted::Names(table, kind)) => names(table, kind),
            Some(Wanted::ResultType) => self.ids(Some(kinds::Kind::Type), offset, typed),
            Some(Wanted::Argument(op, position)) => {
                let index = self.instruction_before(offset);
                let kind = index.and_then(|index| kinds::wanted(self.module, index, op, position));
                self.ids(kind, offset, typed)
            }
            None => Vec::new(),
        };
        Completions { column: self.lines.range(word).column, items }
    }

    /// Nothing is wanted in a comment or a string, or where a literal or no operand belongs.
    fn wanted_after(&self, start: &str) -> Option<Wanted> {
        let tokens: Vec<_> = Lexer::new(start).collect();
        let tail = &start[tokens.last().map_or(0, |last| last.span.end as usize)..];
        if tail.rsplit(['\n', '\r']).next()?.contains(';')
            || tokens.last().is_some_and(|last| last.kind == TokenKind::BrokenString)
        {
            return None;
        }
        let Some(opcode) = tokens.iter().rposition(|token| token.kind == TokenKind::Opcode) else {
            let last = tokens.last().map_or("", |last| last.span.of(start));
            return (!last.starts_with('%')).then_some(Wanted::Opcode { has_result: last == "=" });
        };
        let entry = Entry::opcode(tokens[opcode].span.of(start))?;
        let mut operands = &tokens[opcode + 1..];
        // A mask that is still being typed has not been passed.
        if start.ends_with('|') {
            operands = operands.split_last()?.1;
        }

        let mut expected = Expected::default();
        expected.start(entry.argument_slots());
        let mut words = operands.iter().map(|token| token.span.of(start));
        if entry.result_position() == Some(1) && words.next().is_none() {
            return Some(Wanted::ResultType);
        }
        let set =
            words.clone().next().and_then(|name| self.module.instruction_set(self.id_spelt(name)?));
        let position = words.len();
        for word in words {
            match expected.advance()? {
                Kind::Enumerant(enumeration) => {
                    let parts =
                        word.split('|').filter_map(|part| enumeration.table().by_name(part));
                    expected
                        .parameters(enumeration, parts.fold(0, |mask, part| mask | part.value()));
                }
                Kind::ExtendedOpcode => {
                    let number = || Some(set?.table?.by_name(word)?.value());
                    let slots =
                        parse_word(word).or_else(number).and_then(|number| set?.slots(number));
                    expected.start(slots.unwrap_or(grammar::ANY_IDS));
                }
                Kind::Opcode => expected.start(Table::OPCODES.by_name(word)?.argument_slots()),
                _ => {}
            }
        }
        Some(match expected.advance()? {
            Kind::Id | Kind::IdAndId | Kind::IdAndInteger => {
                Wanted::Argument(Op::from_u32(entry.value())?, position)
            }
            Kind::Enumerant(enumeration) => {
                Wanted::Names(enumeration.table(), CompletionKind::Enumerant)
            }
            Kind::ExtendedOpcode => Wanted::Names(set?.table?, CompletionKind::Opcode),
            Kind::Opcode => Wanted::Names(Table::OPCODES, CompletionKind::Opcode),
            _ => return None,
        })
    }

    /// The ids of a kind, or of any, leaving out what belongs to other functions.
    fn ids(&self, wanted: Option<kinds::Kind>, offset: u32, typed: &str) -> Vec<Completion> {
        let module = self.module;
        let Some(here) = self.instruction_before(offset) else { return Vec::new() };
        let (globals, function) = self.scopes(here);
        let suits = |&(_, definition): &(Id, InstructionIndex)| {
            let kind = kinds::of_result(module, definition);
            let is_visible = function.as_ref().is_none_or(|function| {
                definition < globals
                    || function.contains(&definition)
                    || kind == kinds::Kind::Function
            });
            let is_own_result = definition == here && module[here].opcode != Op::Phi as u16;
            is_visible
                && !is_own_result
                && wanted.is_none_or(|wanted| {
                    kind == wanted || (kind == kinds::Kind::Opaque && wanted == kinds::Kind::Value)
                })
        };
        let defined = module.ids.keys().filter_map(|id| Some((id, module.definition(id)?)));
        let mut ranked: Vec<u64> = (defined.filter(suits))
            .map(|(id, definition)| {
                let is_unlike = !module.name(id)[1..].starts_with(typed.trim_start_matches('%'));
                let distance = definition.as_u32().abs_diff(here.as_u32());
                u64::from(is_unlike) << 63 | u64::from(distance) << 32 | u64::from(id.as_u32())
            })
            .collect();
        ranked.sort_unstable();
        ranked
            .iter()
            .take(MOST_IDS)
            .map(|&rank| self.completion(Id::from_u32(rank as u32)))
            .collect()
    }

    /// A new result may well be an id that is used already.
    fn undefined_ids(&self, offset: u32) -> Vec<Completion> {
        let typed = self.operand_at(offset).and_then(|(_, operand)| operand.id());
        let ids = self
            .module
            .ids
            .keys()
            .filter(|&id| self.module.definition(id).is_none() && Some(id) != typed);
        ids.take(MOST_IDS).map(|id| self.completion(id)).collect()
    }

    fn completion(&self, id: Id) -> Completion {
        let module = self.module;
        let definition = module.definition(id);
        let kind = match definition.map(|definition| kinds::of_result(module, definition)) {
            Some(kinds::Kind::Type) => CompletionKind::Type,
            Some(kinds::Kind::Label) => CompletionKind::Label,
            Some(kinds::Kind::Function) => CompletionKind::Function,
            _ => CompletionKind::Value,
        };
        let detail = match (module.type_of(id), definition) {
            (Some(type_id), _) => crate::spirv::shorten(module.name(type_id)),
            (None, Some(definition)) => module.opcode_name(definition),
            (None, None) => "not defined yet".into(),
        };
        Completion { label: module.name(id).into(), kind, detail }
    }

    fn instruction_before(&self, offset: u32) -> Option<InstructionIndex> {
        let instructions = self.module.instructions.values().as_slice();
        let started = instructions.partition_point(|instruction| instruction.span.start <= offset);
        Some(InstructionIndex::from_u32(started.checked_sub(1)? as u32))
    }

    /// Where the global declarations end, and the function that `here` is in.
    fn scopes(
        &self,
        here: InstructionIndex,
    ) -> (InstructionIndex, Option<Range<InstructionIndex>>) {
        let end = self.module.instructions.next_key();
        let functions = self
            .module
            .instructions
            .iter()
            .filter(|(_, instruction)| instruction.opcode == Op::Function as u16);
        let starts: Vec<_> = functions.map(|(index, _)| index).collect();
        let (before, after) = starts.split_at(starts.partition_point(|&start| start <= here));
        let function = before.last().map(|&start| start..after.first().copied().unwrap_or(end));
        (starts.first().copied().unwrap_or(end), function)
    }
}

fn opcodes(has_result: bool) -> Vec<Completion> {
    let entries =
        Table::OPCODES.entries().filter(|entry| entry.result_position().is_some() == has_result);
    let completion = |entry: Entry| Completion {
        label: format!("Op{}", entry.name()),
        kind: CompletionKind::Opcode,
        detail: signature::of_arguments(entry),
    };
    entries.map(completion).collect()
}

fn names(table: Table, kind: CompletionKind) -> Vec<Completion> {
    let completion = |entry: Entry| Completion {
        label: entry.name().into(),
        kind,
        detail: signature::of_parameters(entry),
    };
    table.entries().map(completion).collect()
}
