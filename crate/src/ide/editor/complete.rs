//! What may be typed at the cursor.
//!
//! The line is followed through the grammar up to the cursor, so it need not assemble yet.

use std::ops::Range;

use cranelift_entity::iter_entity_range;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::fit::{Fit, Typed};
use super::{Editor, signature};
use crate::ide::{Completion, CompletionKind, Completions};
use crate::sort::SharedSort;
use crate::spirv::grammar::{self, Entry, Expected, Kind, Table};
use crate::spirv::{Id, InstructionIndex, Lexer, Op, TokenKind, parse_word};
use crate::validate::kinds;

/// Only the best of the ids are offered.
const MOST_IDS: usize = 1000;

/// What the grammar expects after the start of a line.
enum Wanted {
    Opcode {
        has_result: bool,
    },
    Names(Table, CompletionKind),
    ResultType(Option<Op>),
    /// An id, as the next argument.
    Argument(Typed),
}

/// The place of an id that is being typed.
struct Slot {
    here: InstructionIndex,
    kind: Option<kinds::Kind>,
    fit: Option<Fit>,
    /// Whether the id may be defined later.
    looks_ahead: bool,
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
        let wanted = self.wanted_after(&self.text[start as usize..word.start as usize]);
        let (items, may_be_new) = match wanted {
            Some(Wanted::Opcode { has_result: false }) if typed.starts_with('%') => {
                (self.undefined_ids(offset), true)
            }
            Some(Wanted::Opcode { has_result }) => (opcodes(has_result), false),
            Some(Wanted::Names(table, kind)) => (names(table, kind), false),
            _ => match wanted.and_then(|wanted| self.slot(&wanted, offset)) {
                Some(slot) => (self.ids(&slot, offset, typed), slot.looks_ahead),
                None => (Vec::new(), false),
            },
        };
        Completions { column: self.lines.range(word).column, items, may_be_new }
    }

    fn slot(&self, wanted: &Wanted, offset: u32) -> Option<Slot> {
        let (module, here) = (self.module, self.instruction_before(offset)?);
        match wanted {
            Wanted::ResultType(op) => {
                let (kind, fit) = (Some(kinds::Kind::Type), op.and_then(Fit::of_result));
                Some(Slot { here, kind, fit, looks_ahead: false })
            }
            Wanted::Argument(typed @ Typed { op, position, .. }) => {
                let kind = kinds::wanted(module, here, *op, *position);
                let function = self.scopes(here).1.and_then(|body| module[body.start].result);
                let returned = function.and_then(|function| module.type_of(function));
                let fit = Fit::of_argument(module, typed, returned)
                    .filter(|_| kind == Some(kinds::Kind::Value));
                let looks_ahead = kinds::may_refer_forwards(
                    module,
                    here,
                    *op,
                    *position,
                    kind.unwrap_or_default(),
                );
                Some(Slot { here, kind, fit, looks_ahead })
            }
            Wanted::Opcode { .. } | Wanted::Names(..) => None,
        }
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
        let (op, mut result_type) = (Op::from_u32(entry.value()), None);
        if entry.result_position() == Some(1) {
            let Some(word) = words.next() else { return Some(Wanted::ResultType(op)) };
            result_type = self.id_spelt(word);
        }
        let (first, position) =
            (words.clone().next().and_then(|word| self.id_spelt(word)), words.len());
        let set = first.and_then(|id| self.module.instruction_set(id));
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
                Wanted::Argument(Typed { op: op?, result_type, first, position })
            }
            Kind::Enumerant(enumeration) => {
                Wanted::Names(enumeration.table(), CompletionKind::Enumerant)
            }
            Kind::ExtendedOpcode => Wanted::Names(set?.table?, CompletionKind::Opcode),
            Kind::Opcode => Wanted::Names(Table::OPCODES, CompletionKind::Opcode),
            _ => return None,
        })
    }

    /// The ids that may stand in a slot, leaving out what belongs to other functions. Those that
    /// begin as `typed` does come first, then those in reach, of a fitting type, and near.
    fn ids(&self, slot: &Slot, offset: u32, typed: &str) -> Vec<Completion> {
        let (module, here) = (self.module, slot.here);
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
                && slot.kind.is_none_or(|wanted| {
                    kind == wanted || (kind == kinds::Kind::Opaque && wanted == kinds::Kind::Value)
                })
        };
        let defined = module.ids.keys().filter_map(|id| Some((id, module.definition(id)?)));
        let mut places: Vec<_> = defined.filter(suits).collect();
        if slot.looks_ahead {
            places.extend(self.awaited_ids(slot, function, offset));
        }
        places.shared_sort_by_key(|&(id, place)| {
            let is_like = module.name(id)[1..].starts_with(typed.trim_start_matches('%'));
            let is_in_reach = slot.looks_ahead || place < here;
            let ty =
                if slot.kind == Some(kinds::Kind::Type) { Some(id) } else { module.type_of(id) };
            let fits = slot.fit.zip(ty).is_some_and(|(fit, ty)| fit.suits(module, ty));
            (!is_like, !is_in_reach, !fits, place.as_u32().abs_diff(here.as_u32()))
        });
        places.iter().take(MOST_IDS).map(|&(id, _)| self.completion(id)).collect()
    }

    /// The ids that nothing defines yet, but that the function names in a slot of the same kind.
    /// Each comes with the last instruction that does. The one at `offset` does not count.
    fn awaited_ids(
        &self,
        slot: &Slot,
        function: Option<Range<InstructionIndex>>,
        offset: u32,
    ) -> IndexMap<Id, InstructionIndex, FxBuildHasher> {
        let (module, mut awaited) = (self.module, IndexMap::default());
        for index in function.into_iter().flat_map(iter_entity_range) {
            let Some(op) = module[index].op else { continue };
            for (position, operand) in module.arguments(index).iter().enumerate() {
                if let Some(id) = operand.id()
                    && module.definition(id).is_none()
                    && !operand.span.touches(offset)
                    && kinds::wanted(module, index, op, position) == slot.kind
                {
                    awaited.insert(id, index);
                }
            }
        }
        awaited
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
