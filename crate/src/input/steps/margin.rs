//! Takes away what stands before and after the instructions on a listing's lines.
//!
//! A margin is what most instruction lines have, so one line with something odd before its
//! instruction keeps that, and is reported.

use crate::input::line::{self, Shape, listed_lines};
use crate::input::view::Edits;
use crate::spirv::shorten;
use crate::text::Span;

/// How many instruction lines decide what the margins are.
const VOTERS: usize = 24;

pub(super) fn strip(text: &str, edits: &mut Edits) {
    let Some(margins) = Margins::find(text) else { return };
    if let Some(span) = margins.example {
        let margin = shorten(span.of(text));
        edits.note(span, format!("the margin of each line is passed over, such as `{margin}`"));
    }
    margins.strip(text, edits);
}

/// Copied from a table, each line number may be on a line of its own.
pub(super) fn drop_lines_of_numbers(text: &str, edits: &mut Edits) {
    let numbered = line::split(text).filter_map(|(start, line)| {
        Some((line.trim().parse::<u32>().ok()?, start, start + line.len()))
    });
    let first = numbered.clone().take(VOTERS).map(|(number, ..)| u64::from(number));
    let first: Vec<_> = first.collect();
    if first.len() > 4 && first.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
        numbered.for_each(|(_, start, end)| edits.remove(start, end));
    }
}

struct Margins {
    left: Shape,
    /// Whether the left margin opens a literal, which each line then closes.
    is_quoted: bool,
    right: String,
    example: Option<Span>,
}

impl Margins {
    fn find(text: &str) -> Option<Self> {
        // Commented instructions are the listing only if there are no others.
        let has_live_lines = listed_lines(text).any(|listed| !listed.before.contains(';'));
        let mut lines =
            listed_lines(text).filter(|listed| !has_live_lines || !listed.before.contains(';'));
        let mut from_model =
            lines.clone().skip_while(|listed| !listed.instruction.starts_with("OpMemoryModel "));
        let mut voters: Vec<_> = from_model.by_ref().take(VOTERS).collect();
        if voters.is_empty() {
            voters.extend(lines.by_ref().take(VOTERS));
        }

        let shapes: Vec<_> = voters.iter().map(|voter| Shape::of(voter.before)).collect();
        let votes = |at: usize| shapes.iter().filter(|&shape| *shape == shapes[at]).count();
        let winner = (0..voters.len()).max_by_key(|&at| (votes(at), shapes[at].is_empty()))?;
        // Before a lone instruction there is prose, not a margin.
        let left = if votes(winner) > 1 { shapes[winner].clone() } else { Shape::default() };
        let first = voters[shapes.iter().position(|shape| *shape == shapes[winner])?];
        let margin = first.before.trim();
        let start = first.start + first.before.len() - first.before.trim_start().len();
        let example = (!left.is_empty()).then(|| Span::new(start, start + margin.len()));
        let is_quoted = !left.is_empty() && margin.ends_with(['"', '\'', '`']);
        // A literal's end is found by its quote, unless code such as `<< std::endl;` follows that.
        let right = Some(right_margin(text))
            .filter(|right| !is_quoted || right.contains(line::is_word_character));
        Some(Self { left, is_quoted, right: right.unwrap_or("").into(), example })
    }

    fn strip(&self, text: &str, edits: &mut Edits) {
        if self.left.is_empty() && self.right.is_empty() {
            return;
        }
        let mut in_string = false;
        for (start, line) in line::split(text) {
            let end = start + line.len();
            let Some(rest) = self.left.strip(line).or_else(|| self.left.strip_unlike(line)) else {
                if self.is_quoted && line.trim_start().starts_with(['/', '#']) {
                    // A comment between the literals is a comment in the listing.
                    edits.insert(start, ";");
                }
                continue;
            };
            let content = match rest.trim_end().strip_suffix(&self.right) {
                Some(content) if !self.right.is_empty() => content,
                _ if self.is_quoted => before_closing_quote(rest, &mut in_string),
                _ => rest,
            };
            edits.remove(start, end - rest.len());
            edits.remove(end - rest.len() + content.len(), end);
        }
    }
}

/// What follows the instructions whose end is plain to see, if the first few agree on it.
fn right_margin(text: &str) -> &str {
    let endings = listed_lines(text).filter_map(|listed| {
        let mut rest = &listed.instruction[listed.instruction.find("Op")?..];
        let words = match line::leading_word(rest) {
            "OpLabel" | "OpReturn" | "OpFunctionEnd" | "OpTypeVoid" => 1,
            "OpCapability" => 2,
            "OpMemoryModel" => 3,
            _ => return None,
        };
        for _ in 0..words {
            rest = rest.trim_start_matches(line::is_word_character).trim_start();
        }
        Some(rest.trim_end())
    });
    let endings: Vec<_> = endings.take(VOTERS / 4).collect();
    let is_shared = |ending: &&str| {
        let votes = endings.iter().filter(|other| other == &ending).count();
        votes > 1 && votes + 1 >= endings.len()
    };
    let is_margin = |ending: &&str| {
        ending.starts_with(|first: char| !line::is_word_character(first) && !";%".contains(first))
            && !ending.starts_with("...")
    };
    endings.iter().copied().find(is_shared).filter(is_margin).unwrap_or("")
}

/// The rest of a literal's line, up to its closing quote if that is still there. The instruction's
/// own quotes come in pairs, though one of its strings may span lines.
fn before_closing_quote<'a>(rest: &'a str, in_string: &mut bool) -> &'a str {
    let is_unpaired = (rest.matches('"').count() % 2 == 1) != *in_string;
    let closing = rest.rfind(['"', '\'', '`']).filter(|&at| {
        let after = rest[at + 1..].split(['/', '#']).next().unwrap_or("");
        let is_comment = after.len() < rest.len() - at - 1;
        (is_unpaired || !rest[at..].starts_with('"'))
            && !after.contains(line::is_word_character)
            && (!is_comment || after.ends_with(' '))
    });
    *in_string = is_unpaired && closing.is_none();
    &rest[..closing.unwrap_or(rest.len())]
}
