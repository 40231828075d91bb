//! A diff holds two texts: the old one lacks the added lines, and the new one the removed lines.

use crate::input::line::{self, anchor, listed_lines};
use crate::input::view::Edits;
use crate::text::Span;

/// Gives what plain `diff` prints, with `<` and `>` under headings such as `4,5c4`, the signs of `diff -u`.
pub(super) fn unify(text: &str, edits: &mut Edits) {
    let is_range = |range: &str| range.split(',').all(|number| number.parse::<u32>().is_ok());
    let mut is_in_hunk = false;
    let mut lines = line::split(text).peekable();
    while let Some((start, line)) = lines.next() {
        let is_heading = lines.peek().is_some_and(|(_, next)| next.starts_with(['<', '>']))
            && line.split_once(['a', 'c', 'd']).is_some_and(|it| is_range(it.0) && is_range(it.1));
        match line.as_bytes() {
            _ if is_heading => {
                edits.replace(start, start + line.len(), "@@ @@");
                is_in_hunk = true;
            }
            [b'<', ..] if is_in_hunk => edits.replace(start, start + 1, "-"),
            [b'>', ..] if is_in_hunk => edits.replace(start, start + 1, "+"),
            b"---" if is_in_hunk => edits.remove(start, start + line.len()),
            _ => is_in_hunk = false,
        }
    }
}

/// Whether instruction lines are a mix of added, removed and unchanged ones.
pub(super) fn is_diff(text: &str) -> bool {
    if !line::split(text).any(|(_, line)| line.starts_with(['+', '-'])) {
        return false;
    }
    let mut seen = [false; 3];
    for listed in
        listed_lines(text).filter(|listed| line::instruction(listed.instruction).is_some())
    {
        if let Some(side) = ["+", "-", ""].iter().position(|&sign| sign == listed.before.trim_end())
        {
            seen[side] = true;
        }
    }
    seen.iter().filter(|&&seen| seen).count() > 1
}

pub(super) fn old_side(text: &str, edits: &mut Edits) {
    let note = "this is a diff: its old side is read, and added lines are passed over";
    keep_side(text, edits, '+', note);
}

pub(super) fn new_side(text: &str, edits: &mut Edits) {
    let note = "this is a diff: its new side is read, and removed lines are passed over";
    keep_side(text, edits, '-', note);
}

fn keep_side(text: &str, edits: &mut Edits, other_sign: char, note: &str) {
    let mut note = Some(note);
    for (start, line) in line::split(text) {
        let end = start + line.len();
        if line.starts_with(other_sign) {
            if let Some(note) = note.take_if(|_| anchor(line).is_some()) {
                edits.note(Span::new(start, end), note);
            }
            edits.remove(start, end);
        } else if line.starts_with("+++ ") || line.starts_with("--- ") {
            edits.remove(start, end);
        } else if line.starts_with(['+', '-']) {
            edits.remove(start, start + 1);
        }
    }
}
