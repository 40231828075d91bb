//! A dump: a binary spelt as text, found by its magic number.

mod base64;
mod escaped;
mod found;
mod numbers;

pub(super) use self::found::Dump;
use crate::diagnostic::{Finding, Findings};
use crate::spirv::binary::{self, HEADER_WORDS};
use crate::spirv::{Loaded, codes, shorten};
use crate::text::{Lines, Span};

/// How far into a text a dump may start.
const SEARCHED_BYTES: usize = 1 << 20;
/// How many mentions of the magic number are tried.
const MOST_TRIED: usize = 32;
/// How many dumps of one text can be chosen.
const MOST_DUMPS: usize = 256;

/// The first dump that starts between `from` and `to`. A mere mention of the magic number is none.
fn find(text: &str, from: usize, to: usize) -> Option<Dump> {
    let searched = text.as_bytes().get(from..to.min(from + SEARCHED_BYTES))?;
    let starts = (0..searched.len()).filter(|&at| {
        let starts_word = at == 0 || !searched[at - 1].is_ascii_alphanumeric();
        starts_word && matches!(searched[at], b'0'..=b'9' | b'x' | b'A' | b'B' | b'\\')
    });
    let dumps = starts.map(|at| from + at).filter_map(|at| {
        escaped::read(text, at)
            .or_else(|| numbers::read(text, at))
            .or_else(|| base64::read(text, at))
    });
    let mut cut_short = None;
    for dump in dumps.take(MOST_TRIED) {
        match dump.bytes.len() / 4 {
            HEADER_WORDS.. => return Some(dump),
            2.. if to == text.len() => cut_short = cut_short.or(Some(dump)),
            _ => {}
        }
    }
    cut_short
}

/// A dump that starts before `to`, and those that follow it.
pub(super) fn find_all(text: &str, to: usize) -> Vec<Dump> {
    let following = |dump: &Dump| find(text, dump.span.end as usize, text.len());
    let mut dumps = std::iter::successors(find(text, 0, to), following).take(MOST_DUMPS);
    let first = dumps.next();
    first.into_iter().chain(dumps.filter(|dump| dump.bytes.len() > HEADER_WORDS * 4)).collect()
}

/// Gives nothing, and an error that points into `given`, if the dump is broken.
pub(super) fn load(
    dump: &Dump,
    given: &str,
    lines: &Lines,
    findings: &mut Findings,
) -> Option<Loaded> {
    if let Some(span) = dump.fault {
        let message = format!(
            "`{}` is in the middle of a dump, and is none of its numbers",
            shorten(span.of(given))
        );
        findings.add(Finding::error(codes::BAD_DUMP, span, message));
        return None;
    }
    let Span { start, end } = dump.span;
    if [&given[..start as usize], &given[end as usize..]]
        .iter()
        .any(|text| text.bytes().any(|byte| byte.is_ascii_alphabetic()))
    {
        let (first, last) = (lines.line(start), lines.line(end));
        let message = format!(
            "this is the disassembly of the dump in lines {first} to {last} of the input: the \
             text around it is passed over"
        );
        findings.add(Finding::note(codes::TEXT_PASSED_OVER, Span::default(), message));
    }
    Some(binary::load(&dump.bytes, false, findings))
}
