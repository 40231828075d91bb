//! Undoes what a listing's characters went through: a terminal, a web page, a host language's
//! string, a word processor.
//!
//! A step that could change a module's own strings is taken only on evidence that it is needed.

use crate::input::line::{self, anchor};
use crate::input::view::Edits;

/// A terminal's colour codes, whether their escape character is there, spelt out, or lost.
pub(super) fn colours(text: &str, edits: &mut Edits) {
    const ESCAPES: [&str; 9] =
        ["\x1b", "^[", "\\u001b", "\\x1b", "\\033", "\\e", "␛", "←", "\u{fffd}"];
    if !text.contains('\x1b') && !text.contains("[0m") {
        return;
    }
    for bracket in memchr::memchr_iter(b'[', text.as_bytes()) {
        let after = &text[bracket + 1..];
        let rest = after.trim_start_matches(|next: char| next.is_ascii_digit() || next == ';');
        let escape = ESCAPES.iter().find(|escape| text[..bracket].ends_with(**escape));
        let is_code = match escape {
            Some(_) => rest.starts_with(['m', 'K']),
            None => rest.starts_with('m') && rest.len() < after.len(),
        };
        if is_code {
            edits.remove(
                bracket - escape.map_or(0, |escape| escape.len()),
                text.len() - rest.len() + 1,
            );
        }
    }
}

/// The evidence is a page's markup outside the module's strings, which may hold any.
pub(super) fn html(text: &str, edits: &mut Edits) {
    const SIGNS: [&str; 10] =
        ["&quot;", "&#", "&nbsp;", "&gt;", "<br", "<span", "<div", "<td", "<pre", "<code"];
    let has_markup = |(_, line): (usize, &str)| {
        line.split('"').step_by(2).any(|outside| SIGNS.iter().any(|sign| outside.contains(sign)))
    };
    if memchr::memchr2(b'&', b'<', text.as_bytes()).is_none() || !line::split(text).any(has_markup)
    {
        return;
    }
    for at in memchr::memchr2_iter(b'&', b'<', text.as_bytes()) {
        if let Some((length, meaning)) = entity(&text[at..]).or_else(|| tag(&text[at..])) {
            edits.replace_by_char(at, at + length, meaning);
        }
    }
}

/// The length of the entity that `text` starts with, and its character.
fn entity(text: &str) -> Option<(usize, Option<char>)> {
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let character = match text[..end].strip_prefix('&')? {
        "quot" | "ldquo" | "rdquo" => '"',
        "apos" => '\'',
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "nbsp" => ' ',
        name => char::from_u32(match name.strip_prefix("#x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((end + 1, Some(character)))
}

/// The length of the tag that `text` starts with, and the line break that it may make.
fn tag(text: &str) -> Option<(usize, Option<char>)> {
    let inside = text.strip_prefix('<')?;
    let end = inside.find(['<', '>', '\n']).filter(|&end| inside[end..].starts_with('>'))?;
    let meaning = match inside[..end].trim_start_matches('/').split([' ', '/']).next()? {
        "br" | "p" | "div" | "pre" | "tr" | "li" => Some('\n'),
        "td" => Some(' '),
        "span" | "code" | "font" | "a" | "b" | "i" | "em" | "strong" => None,
        _ => return None,
    };
    Some((end + 2, meaning))
}

/// An array of strings, one for each line, that is itself printed on one line.
pub(super) fn array_on_one_line(text: &str, edits: &mut Edits) {
    let Some((_, after_label)) = text.split_once("OpLabel") else { return };
    let joints = ["\",\"", "\", \"", "','", "', '"];
    if let Some(joint) = joints.into_iter().find(|joint| after_label.starts_with(joint)) {
        text.match_indices(joint).for_each(|(at, _)| edits.replace(at, at + joint.len(), "\n"));
    }
}

/// The backslash escapes of C, JSON, Python, Rust and their kin.
pub(super) fn string_escapes(text: &str, edits: &mut Edits) {
    if !first_marks(text).any(|mark| {
        ["\\n", "\\r", "\\\"", "\\\\", "\\u"].iter().any(|escape| mark.starts_with(escape))
    }) {
        return;
    }
    let mut at = 0;
    while let Some(found) = text[at..].find('\\') {
        let start = at + found;
        at = start + 1;
        let (length, meaning) = match text.as_bytes().get(at) {
            Some(b'n') => match closing_length(&text[at + 1..]) {
                Some(closing) => (1 + closing, None),
                None => (1, Some('\n')),
            },
            Some(b'r') => (1, None),
            Some(b't') => (1, Some('\t')),
            Some(&byte @ (b'"' | b'\'' | b'\\' | b'/' | b'`')) => (1, Some(byte.into())),
            Some(b'u') if let Some(character) = text.get(at + 1..at + 5).and_then(code_point) => {
                (5, Some(character))
            }
            _ => continue,
        };
        at += length;
        edits.replace_by_char(start, at, meaning);
    }
}

fn code_point(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

/// If the line has nothing more than the end of a literal, such as `",` or `\`, how long that is.
fn closing_length(rest: &str) -> Option<usize> {
    let end = rest.find(|next: char| line::is_word_character(next) || "\r\n/#".contains(next))?;
    let closing = &rest[..end];
    let is_comment = rest[end..].starts_with(['/', '#']) && closing.ends_with(' ');
    let closes = closing.starts_with(['"', '\'', '`']) || closing.trim_end() == "\\";
    (closes && (is_comment || rest[end..].starts_with(['\r', '\n'])))
        .then(|| rest.find(['\r', '\n']).unwrap_or(rest.len()))
}

/// The quotes of a CSV field or a verbatim string.
pub(super) fn doubled_quotes(text: &str, edits: &mut Edits) {
    let opens_name = |mark: &str| {
        mark.strip_prefix("\"\"").is_some_and(|name| name.starts_with(line::is_word_character))
    };
    if first_marks(text).any(opens_name) {
        text.match_indices("\"\"").for_each(|(at, _)| edits.remove(at, at + 1));
    }
}

/// The text from the first quote, backslash or line end after a few instructions that nearly every
/// module has. In plain assembly that is never a backslash.
fn first_marks(text: &str) -> impl Iterator<Item = &str> {
    let opcodes = ["OpMemoryModel", "OpEntryPoint", "OpExt", "OpName", "OpDecorate", "OpLabel"];
    let mentions =
        opcodes.into_iter().flat_map(|opcode| text.match_indices(opcode).map(|(at, _)| at).take(4));
    mentions.filter_map(|at| Some(&text[at + text[at..].find(['"', '\\', ';', '\n'])?..]))
}

/// Fancy spaces anywhere, and fancy quotes and dashes in instructions that have no plain quotes.
pub(super) fn typography(text: &str, edits: &mut Edits) {
    for (start, line) in line::split(text).filter(|(_, line)| !line.is_ascii()) {
        let has_fancy_marks = anchor(line).is_some_and(|at| !line[at..].contains('"'));
        for (at, character) in line.char_indices().filter(|(_, character)| !character.is_ascii()) {
            let plain = match character {
                '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
                '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{2060}' | '\u{feff}' => None,
                '“' | '”' | '„' | '«' | '»' | '″' if has_fancy_marks => Some('"'),
                '−' | '–' | '‑' if has_fancy_marks => Some('-'),
                _ if character.is_whitespace() => Some(' '),
                _ => continue,
            };
            edits.replace_by_char(start + at, start + at + character.len_utf8(), plain);
        }
    }
}
