//! A dump as base64, in either alphabet, on one line or wrapped, with or without its padding.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::found::Dump;
use crate::input::line::{self, Shape};
use crate::text::Span;

/// The magic number in each byte order.
const OPENINGS: [&str; 2] = ["AwIjB", "ByMCA"];

/// OpFunctionEnd in each alignment. After it, a piece too short for another function is prose.
const FUNCTION_ENDS: [&[u8]; 3] = [b"OAABAA", b"gAAQA", b"4AAEA"];
const SHORTEST_FUNCTION: usize = 32;

static ENGINE: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::RequireNone)
        .with_decode_allow_trailing_bits(true),
);

/// The dump that starts at `start`, if one does. It ends with its padding, with a blank line, or
/// with a piece that is shorter than the one before.
pub(super) fn read(text: &str, start: usize) -> Option<Dump> {
    OPENINGS.iter().find(|opening| text[start..].starts_with(*opening))?;
    let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let margin = Shape::of(&text[line_start..start]);
    let (mut digits, mut end, mut width) = (Vec::new(), start, 0);
    'lines: for (at, whole) in line::split(&text[start..]) {
        let mut rest = margin.strip(whole).filter(|_| at > 0).unwrap_or(whole);
        if rest.trim().is_empty() {
            break;
        }
        while let Some(piece) = next_piece(&mut rest) {
            if piece.len() < SHORTEST_FUNCTION
                && FUNCTION_ENDS.iter().any(|end| digits.ends_with(end))
            {
                break 'lines;
            }
            digits.extend(piece.bytes().filter(|&digit| digit != b'\\').map(|digit| match digit {
                b'-' => b'+',
                b'_' => b'/',
                _ => digit,
            }));
            end = start + at + whole.len() - rest.len();
            if rest.starts_with('=') || piece.len() + 8 < width {
                break 'lines;
            }
            width = piece.len();
        }
        if !rest.is_empty() {
            break;
        }
    }
    // One digit alone is less than a byte.
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    Some(Dump { bytes: ENGINE.decode(digits).ok()?, span: Span::new(start, end), fault: None })
}

/// Takes the next run of digits, past whatever joins the pieces of a string.
fn next_piece<'a>(rest: &mut &'a str) -> Option<&'a str> {
    loop {
        let joint = match rest.as_bytes() {
            [b'\\', b'n' | b'r', ..] | [b' ', b'+', b' ', ..] | [b' ', b'+'] => 2,
            [b' ' | b'\t' | b'"' | b'\'' | b',', ..] | [b'\\'] => 1,
            _ => break,
        };
        *rest = &rest[joint..];
    }
    let bytes = rest.as_bytes();
    let is_digit = |at: usize| match bytes[at..] {
        // JSON may escape a slash.
        [b'\\', b'/', ..] => true,
        [byte, ..] => byte.is_ascii_alphanumeric() || b"+/-_".contains(&byte),
        [] => false,
    };
    let piece;
    (piece, *rest) = rest.split_at((0..).take_while(|&at| is_digit(at)).count());
    (!piece.is_empty()).then_some(piece)
}
