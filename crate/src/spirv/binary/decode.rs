//! Splits a binary's words into instructions.
//!
//! An instruction with wrong operands is kept as damaged. Only a word count that cannot be right
//! ends the decoding, since nothing then tells where the next instruction starts.

use rustc_hash::FxHashMap;

use super::HEADER_WORDS;
use crate::diagnostic::{Finding, Findings};
use crate::limits;
use crate::spirv::grammar::{self, Expected};
use crate::spirv::words::{Fault, WordIds, Words};
use crate::spirv::{Id, InstructionIndex, Module, Version, codes};
use crate::text::Span;

/// A module with no names and no spans yet, and the faults that wait for those.
pub(super) struct Decoded {
    pub module: Module,
    damage: Vec<(InstructionIndex, Fault)>,
    /// Why the decoding stopped early.
    stop: Option<Fault>,
}

/// `words` start with a header. They came from `byte_count` bytes, which may hold part of another.
#[inline(never)]
pub(super) fn decode(words: Vec<u32>, byte_count: usize) -> Decoded {
    let [_, major, minor, _] = words[1].to_be_bytes();
    let bound = words[3];
    let mut ids =
        Numbers { dense: vec![NO_ID; words.len().min(bound as usize)], ..Numbers::default() };
    let mut module =
        Module { version: Some(Version { major, minor }), is_decoded: true, ..Module::default() };
    let count = instruction_count(&words);
    module.instructions.reserve(count);
    module.operands.reserve(words.len() - count);
    module.ids.reserve(count.min(bound as usize));
    module.words = words;

    let (mut damage, mut stop, mut expected) = (Vec::new(), None, Expected::default());
    let mut at = HEADER_WORDS;
    while at * 4 < byte_count {
        let end = match instruction_end(&module.words, at, byte_count) {
            Ok(end) => end,
            Err(fault) => {
                stop = Some(fault);
                break;
            }
        };
        let opcode = module.words[at] as u16;
        let words =
            Words { module: &mut module, ids: &mut ids, expected: &mut expected, at: at + 1, end };
        let fault = words.read(opcode).err();
        let index = module.close_instruction(opcode, fault.is_some(), Span::default());
        damage.extend(
            fault.filter(|_| damage.len() <= limits::DIAGNOSTICS).map(|fault| (index, fault)),
        );
        at = end;
    }
    module.cut_short = stop.is_some();
    module.infer_results(&mut |module, number, may_make| {
        let made = || (may_make && (1..bound).contains(&number)).then_some(number);
        ids.get(number).or_else(|| Some(ids.intern(module, made()?)))
    });
    Decoded { module, damage, stop }
}

/// So that the tables need not move as they grow, which would leave their old room behind.
fn instruction_count(words: &[u32]) -> usize {
    let (mut at, mut count) = (HEADER_WORDS, 0);
    while let Some(&first @ 0x1_0000..) = words.get(at) {
        (at, count) = (at + (first >> 16) as usize, count + 1);
    }
    count
}

#[inline]
fn instruction_end(words: &[u32], at: usize, byte_count: usize) -> Result<usize, Fault> {
    let offset = at * 4;
    let Some(&first) = words.get(at) else {
        let message =
            format!("the binary is cut short, inside the word that starts at byte {offset}");
        return Err((codes::CUT_SHORT, message));
    };
    let count = (first >> 16) as usize;
    if count > 0 && at + count <= words.len() {
        return Ok(at + count);
    }
    let name =
        grammar::opcode_name(first as u16).map_or("instruction".into(), |name| format!("Op{name}"));
    let left = byte_count - offset;
    Err(if count > 0 {
        let message = format!(
            "the binary is cut short, inside the {name} that starts at byte {offset}: it has {left} \
             of its {} bytes",
            count * 4
        );
        (codes::CUT_SHORT, message)
    } else {
        let message = format!(
            "the {name} at byte {offset} has a word count of 0, so the last {left} bytes cannot be read"
        );
        (codes::BAD_WORD_COUNT, message)
    })
}

impl Decoded {
    /// Reports every fault at its place in `text`, the module's disassembly.
    pub fn report(self, text: &str, findings: &mut Findings) -> Module {
        let Self { module, damage, stop } = self;
        check_header(&module, text, findings);
        for (index, (code, message)) in damage {
            findings.add(Finding::error(code, module[index].span, message));
        }
        if let Some((code, message)) = stop {
            let end = text.len() - 1;
            findings.add(Finding::error(code, Span::new(end, end), message));
        }
        module
    }
}

fn check_header(module: &Module, text: &str, findings: &mut Findings) {
    let header_line = |label: &str| {
        let start = text.find(label).unwrap_or(0);
        Span::new(start, start + text[start..].find('\n').unwrap_or(0))
    };
    if let Some(version) = module.version.filter(|version| !version.is_known()) {
        findings.add(version.unknown(header_line("; Version")));
    }
    let bound = module.words[3];
    if bound > limits::ID_BOUND {
        let message = format!("the id bound is {bound}, and the limit is {}", limits::ID_BOUND);
        findings.add(Finding::error(limits::BOUND_TOO_LARGE, header_line("; Bound"), message));
    }
    let is_outside = |id: Id| !(1..bound).contains(&module.ids[id].number);
    let count = module.ids.keys().filter(|&id| is_outside(id)).count();
    let mut mentions =
        module.operands.iter().filter_map(|operand| Some((operand.id()?, operand.span)));
    if count > 0
        && let Some((id, span)) = mentions.find(|&(id, _)| is_outside(id))
    {
        let others = if count > 1 { format!(" ({} more too)", count - 1) } else { String::new() };
        let message = format!(
            "an id must be above 0 and below the bound, {bound}: {} is outside that{others}",
            module.ids[id].number
        );
        findings.add(Finding::error(codes::ID_OUT_OF_BOUND, span, message));
    }
}

const NO_ID: u32 = u32::MAX;

/// The id of each number. The array is no longer than the binary, whatever bound it claims.
#[derive(Default)]
struct Numbers {
    dense: Vec<u32>,
    sparse: FxHashMap<u32, u32>,
}

impl Numbers {
    fn get(&self, number: u32) -> Option<Id> {
        let id = *self.dense.get(number as usize).or_else(|| self.sparse.get(&number))?;
        (id != NO_ID).then(|| Id::from_u32(id))
    }

    #[inline(always)]
    fn intern(&mut self, module: &mut Module, number: u32) -> Id {
        let id = match self.dense.get_mut(number as usize) {
            Some(id) => id,
            None => self.sparse.entry(number).or_insert(NO_ID),
        };
        if *id == NO_ID {
            *id = module.add_id(number).as_u32();
        }
        Id::from_u32(*id)
    }
}

impl WordIds for Numbers {
    #[inline(always)]
    fn id(&mut self, module: &mut Module, at: usize) -> Id {
        self.intern(module, module.words[at])
    }

    fn existing(&self, module: &Module, at: usize) -> Option<Id> {
        self.get(module.words[at])
    }

    fn spelt(&self, _: usize) -> Option<Id> {
        None
    }
}
