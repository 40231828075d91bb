//! Puts the lines of two stages on the same rows, and finds the words in which level lines differ.
//!
//! Matched lines are levelled first. Between them come lines that read the same, then lines that
//! start with the same opcode, and what is left stands side by side. Each line has one row, in order.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashSet;

use super::answers::{Page, Spread};
use super::pair::{Key, Matched, Pair, key};
use super::sheet::{Line, Sheet, Word, edited_arguments};
use crate::compare::{AFTER, BEFORE, Side};
use crate::ide::Pane;

const SIDES: [Side; 2] = [BEFORE, AFTER];

/// The ways to tell that two lines belong together, from the surest.
const LIKENESSES: [fn(&Sheet, &Line) -> Key; 3] =
    [|sheet, line| line.identity.unwrap_or_else(|| content(sheet, line)), content, opcode];

fn content(_: &Sheet, line: &Line) -> Key {
    line.words.iter().fold(0, |sum, word| key((sum, word.key)))
}

/// The first word that is no name of a value.
fn opcode(sheet: &Sheet, line: &Line) -> Key {
    let is_plain = |word: &&Word| word.span.of(sheet.text).starts_with(char::is_alphabetic);
    let after_result = line.words.iter().position(|word| word.span.of(sheet.text) == "=");
    let found = line.words[after_result.unwrap_or(0)..].iter().find(is_plain);
    found.map_or_else(|| content(sheet, line), |word| word.key)
}

pub(super) fn spread(pair: &Pair, pane: Pane) -> Spread {
    let in_ir = pair.matched.as_ref().filter(|_| pane == Pane::Ir);
    let sheets = SIDES.map(|side| match in_ir {
        Some(matched) => Sheet::of_ir(matched, side),
        None => Sheet::of_assembly(pair, side),
    });
    let mut layout = Layout { sheets: &sheets, pages: Default::default(), differing: Vec::new() };
    layout.level(SIDES.map(|side| 0..sheets[side].lines.len()), 0);
    let Layout { mut pages, differing, .. } = layout;
    for (side, page) in pages.iter_mut().enumerate() {
        page.text.pop();
        let checked = &pair.sides[side].checked;
        let spans = || checked.module.instructions.values().map(|instruction| instruction.span);
        page.first_line = spans().next().map_or(1, |span| checked.lines.line(span.start));
        let last_line = spans().next_back().map_or(0, |span| checked.lines.line(span.end));
        let rows: Vec<_> = page.lines.iter().copied().zip(1..).filter(|it| it.0 > 0).collect();
        let row_of = |line| rows.binary_search_by_key(&line, |it| it.0).map_or(0, |at| rows[at].1);
        let twins = in_ir.map(|matched| twins(matched, side));
        let shown = |line: u32| twins.as_ref().map_or(line, |twins| twins[line as usize - 1]);
        page.rows = (page.first_line..=last_line).map(|line| row_of(shown(line))).collect();
    }
    let changes = pair.matched.as_ref().map(|it| it.changes(&it.edits)).unwrap_or_default();
    Spread { is_ir: in_ir.is_some(), pages, differing, changes }
}

/// For each line of the assembly, its line of the IR. Where an exit now brings another value, its
/// branch and its phi are shown by that exit, and not by their controls.
fn twins(matched: &Matched, side: Side) -> Vec<u32> {
    let (correspondence, mut twins) = (matched.sides[side], matched.sides[side].twins());
    for argument in edited_arguments(matched, side) {
        for place in [correspondence.exit(argument), correspondence.operand(argument)] {
            if let Some(shown) = place.ir {
                twins[place.assembly.line as usize - 1] = shown.line;
            }
        }
    }
    twins
}

struct Layout<'a> {
    sheets: &'a [Sheet<'a>; 2],
    pages: [Page; 2],
    differing: Vec<u32>,
}

impl Layout<'_> {
    /// Lays out a stretch of each side. It calls itself once deep for each of the [`LIKENESSES`].
    fn level(&mut self, mut stretches: [Range<usize>; 2], depth: usize) {
        let Some(likeness) =
            LIKENESSES.get(depth).filter(|_| !stretches.iter().any(Range::is_empty))
        else {
            while stretches.iter().any(|stretch| !stretch.is_empty()) {
                self.add_row(stretches.each_mut().map(Iterator::next), false);
            }
            return;
        };
        let starts = stretches.each_ref().map(|stretch| stretch.start);
        let diff = diff(SIDES.map(|side| {
            let sheet = &self.sheets[side];
            sheet.lines[stretches[side].clone()].iter().map(move |line| likeness(sheet, line))
        }));
        for hunk in diff.hunks() {
            let ranges = [hunk.before, hunk.after];
            let gaps = SIDES.map(|side| {
                starts[side] + ranges[side].start as usize..starts[side] + ranges[side].end as usize
            });
            while stretches[BEFORE].start < gaps[BEFORE].start {
                self.add_row(stretches.each_mut().map(Iterator::next), true);
            }
            SIDES.into_iter().for_each(|side| stretches[side].start = gaps[side].end);
            self.level(gaps, depth + 1);
        }
        while !stretches[BEFORE].is_empty() {
            self.add_row(stretches.each_mut().map(Iterator::next), true);
        }
    }

    fn add_row(&mut self, positions: [Option<usize>; 2], are_alike: bool) {
        let lines = SIDES.map(|side| positions[side].map(|at| &self.sheets[side].lines[at]));
        let row = self.pages[BEFORE].lines.len() as u32 + 1;
        let marked = match lines {
            [Some(before), Some(after)] if are_alike => Some(differing_words([before, after])),
            _ => None,
        };
        let is_blank = lines.iter().flatten().all(|line| line.words.is_empty());
        if !is_blank && marked.as_ref().is_none_or(|it| it.iter().any(|words| !words.is_empty())) {
            self.differing.push(row);
        }
        for (side, page) in self.pages.iter_mut().enumerate() {
            let Sheet { text, index, .. } = self.sheets[side];
            let number = lines[side].map(|line| line.number);
            page.lines.push(number.unwrap_or(0));
            page.text +=
                number.map_or("", |it| index.span(it).of(text).trim_end_matches(['\r', '\n']));
            page.text.push('\n');
            for word in marked.iter().flat_map(|marked| &marked[side]) {
                let range = index.range(word.span);
                page.words.extend([row, range.column, range.end_column]);
            }
        }
    }
}

fn diff([before, after]: [impl Iterator<Item = Key>; 2]) -> Diff {
    let mut input = InternedInput::default();
    input.update_before(before);
    input.update_after(after);
    Diff::compute(Algorithm::Myers, &input)
}

fn differing_words(lines: [&Line; 2]) -> [Vec<&Word>; 2] {
    let keys = |side: Side| lines[side].words.iter().map(|word| word.key);
    let pick = |side: Side, differs: &dyn Fn(u32, &Word) -> bool| {
        let words = (0..).zip(&lines[side].words);
        words.filter(|&(at, word)| word.is_edited || differs(at, word)).map(|it| it.1).collect()
    };
    if keys(BEFORE).eq(keys(AFTER)) {
        SIDES.map(|side| pick(side, &|_, _| false))
    } else if lines.iter().all(|line| line.is_unordered) {
        let sets = SIDES.map(|side| keys(side).chain([key(",")]).collect::<FxHashSet<_>>());
        SIDES.map(|side| pick(side, &|_, word| !sets[1 - side].contains(&word.key)))
    } else {
        let diff = diff(SIDES.map(keys));
        [pick(BEFORE, &|at, _| diff.is_removed(at)), pick(AFTER, &|at, _| diff.is_added(at))]
    }
}
