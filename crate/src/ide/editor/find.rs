//! Go-to: finds the places that another tool's message cites.

use super::Editor;
use crate::spirv::numbering;
use crate::spirv::{self, Id, InstructionIndex, Op, parse_word};
use crate::text::Span;

const HEADER_BYTES: usize = 20;
/// A message cites a few ids, and each costs a search of the module.
const MOST_CITATIONS: usize = 8;

/// The binary that the text stands for, whose numbers another tool may have seen.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Text,
    /// The module was decoded from it.
    Binary,
    /// The text is an edit of its disassembly.
    Edited(&'a [u8]),
}

/// A place, and why the query may mean it.
type Candidate = (Span, String);

impl Editor<'_> {
    /// Each place that one of these may mean, the likeliest first:
    ///
    /// - an id by its name or its OpName: `%sum`, `sum`;
    /// - an id by its number: `%12`, `12`, or as `spirv-val` cites one, `'12[%sum]'`;
    /// - an instruction by its position from 1, which `spirv-val` calls a line: `line 59`, `#59`;
    /// - an instruction by an offset in the binary: `0x4c8`, `byte 1224`, `word 306`;
    /// - a whole message, which may cite an instruction or a line and several ids.
    pub fn find(&self, query: &str, origin: Origin) -> Vec<Candidate> {
        let query = query.trim_matches([' ', '\t', '\n', '\'', '"', '`']);
        let name = query.strip_prefix('%').unwrap_or(query);
        let number = name.parse().ok();
        // A bare number is more likely a tool's than a spelling.
        if let Some(id) = self.id_named(name).filter(|_| number.is_none() || name != query) {
            return self.places(vec![(id, String::new())]);
        }
        if let Some(number) = number {
            return self.places(self.ids_numbered(number, origin));
        }
        let mut found = self.cited_instructions(&query.to_ascii_lowercase());
        for (number, name) in citations(query).take(MOST_CITATIONS) {
            for place in self.places(self.cited_ids(number, name, origin)) {
                if !found.contains(&place) {
                    found.push(place);
                }
            }
        }
        found
    }

    fn places(&self, ids: Vec<(Id, String)>) -> Vec<Candidate> {
        let span = |id| self.definition_span(id).or_else(|| Some(self.mentions(id).next()?.1.span));
        ids.into_iter().filter_map(|(id, label)| Some((span(id)?, label))).collect()
    }

    fn cited_instructions(&self, message: &str) -> Vec<Candidate> {
        let words: Vec<_> = message
            .split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
            .filter(|word| !word.is_empty())
            .collect();
        let after =
            |label| words.windows(2).find_map(|w| parse_word(w[1]).filter(|_| w[0] == label));
        let first = words.first().copied().and_then(parse_word);
        // `spirv-as` and compilers cite `12:5`, and `spirv-val` may cite `shader.spv:12:`.
        let mut fields = message.split(':').map(|field| field.trim().parse::<u32>().ok());
        let (field, column) = (fields.find_map(|field| field), fields.next().flatten());

        let position = (after("line").or(after("instruction")))
            .or(first.filter(|_| message.starts_with('#')))
            .or(field.filter(|_| column.is_none()));
        let offset = (first.filter(|_| message.starts_with("0x")))
            .or(after("byte"))
            .or_else(|| after("word")?.checked_mul(4));
        let line = column.and(field).or(after("line").filter(|_| words.len() == 2));

        let instructions = self.module.instructions.values().as_slice();
        let by_position = position.and_then(|position| {
            let instruction = instructions.get(position.checked_sub(1)? as usize)?;
            Some((instruction.span, format!("instruction {position}")))
        });
        let by_offset = offset.and_then(|offset| {
            let index = self.instruction_at_byte(offset as usize)?;
            Some((self.module[index].span, format!("byte {offset:#x}")))
        });
        let is_listed =
            |line| by_position.iter().any(|(span, _)| self.lines.line(span.start) == line);
        let by_line = line
            .filter(|&line| (1..=self.lines.count()).contains(&(line as usize)) && !is_listed(line))
            .map(|line| {
                let at = self.lines.offset(self.text, line, 1) as usize;
                (Span::new(at, at), "line of the text".into())
            });
        [by_position, by_offset, by_line].into_iter().flatten().collect()
    }

    /// The name beside a number tells the numberings apart. It is the number again if the id has
    /// no friendly name, or if the tool was told to use none, so that only orders them.
    fn cited_ids(&self, number: u32, name: &str, origin: Origin) -> Vec<(Id, String)> {
        let numbered = self.ids_numbered(number, origin).into_iter();
        if name.parse() == Ok(number) {
            let (named, unnamed): (Vec<_>, Vec<_>) =
                numbered.partition(|&(id, _)| spirv::binary::has_friendly_name(self.module, id));
            return [unnamed, named].concat();
        }
        let Some(named) = self.id_named(name) else { return numbered.collect() };
        let (agreeing, others): (Vec<_>, Vec<_>) = numbered.partition(|&(id, _)| id == named);
        if agreeing.is_empty() {
            [vec![(named, "by its name".into())], others].concat()
        } else {
            agreeing
        }
    }

    fn id_named(&self, name: &str) -> Option<Id> {
        let module = self.module;
        self.id_spelt(&format!("%{name}")).or_else(|| {
            module.instructions.iter().find_map(|(index, instruction)| {
                let (target, string) = match (instruction.op?, module.arguments(index)) {
                    (Op::Name, [target, string]) | (Op::EntryPoint, [_, target, string, ..]) => {
                        (target, string)
                    }
                    _ => return None,
                };
                target.id().filter(|_| module.string(string) == name)
            })
        })
    }

    /// Nothing says which binary the tool saw, so this tries each way to make one.
    fn ids_numbered(&self, number: u32, origin: Origin) -> Vec<(Id, String)> {
        let module = self.module;
        let with =
            |numbers: numbering::Numbers| module.ids.keys().find(|&id| numbers[id] == number);
        let preserved = with(numbering::preserving(module, None));
        let own = match origin {
            Origin::Text => (preserved, "in the download"),
            Origin::Binary => {
                (module.ids.keys().find(|&id| module.ids[id].number == number), "in the binary")
            }
            Origin::Edited(bytes) => {
                (with(numbering::preserving(module, Some(bytes))), "in the binary")
            }
        };
        let afresh = with(numbering::afresh(module));
        if own.0 == afresh && afresh == preserved {
            return afresh.map(|id| (id, format!("id {number}"))).into_iter().collect();
        }
        let mut found: Vec<(Id, String)> = Vec::new();
        let ways = [own, (afresh, "after spirv-as"), (preserved, "with --preserve-numeric-ids")];
        for (id, way) in ways.into_iter().filter_map(|(id, way)| Some((id?, way))) {
            match found.iter_mut().find(|(other, _)| *other == id) {
                Some((_, label)) => *label += &format!(", {way}"),
                None => found.push((id, format!("id {number} {way}"))),
            }
        }
        found
    }

    fn instruction_at_byte(&self, offset: usize) -> Option<InstructionIndex> {
        let (offset, mut end) = (offset.checked_sub(HEADER_BYTES)?, 0);
        self.module.instructions.keys().find(|&index| {
            end += 4 * self.module.word_count(index);
            offset < end
        })
    }
}

/// The number and the name of each `12[%sum]`.
fn citations(message: &str) -> impl Iterator<Item = (u32, &str)> {
    message.match_indices("[%").filter_map(|(at, opening)| {
        let (before, after) = (&message[..at], &message[at + opening.len()..]);
        let digits = &before[before.trim_end_matches(|digit: char| digit.is_ascii_digit()).len()..];
        Some((digits.parse().ok()?, after.split_once(']')?.0))
    })
}
