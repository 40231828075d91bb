//! Keeps lines readable: one that is too wide gives up some of its folds, and a long list wraps.

use smallvec::SmallVec;

use super::Compact;
use super::folding::Fold;
use super::forms;
use crate::ir::{InstructionId, Kind};
use crate::print::{Line, TooLong};
use crate::sort::SharedSort;
use crate::spirv::Op;
use crate::text::Span;

/// What a line should fit in, after its indentation.
const WIDTH: usize = 100;
/// What it may take where the only remedy would be to move nearly all of it to another line. One
/// that stays wider has its lists wrapped, at the first gap past `WRAP_AT`.
const WIDEST: usize = 120;
const WRAP_AT: usize = 72;
const LEAST_LEFT: usize = 30;
/// What follows the head of a control, such as ` {  # switch_100`.
const OPENING: usize = 16;
/// A fold is not given up for fewer characters than this, or than the second if the line would do.
const LEAST_SAVINGS: [usize; 2] = [12, 24];

/// How much had been printed, at the end of a line.
#[derive(Clone, Copy)]
struct Mark {
    text: usize,
    lines: usize,
}

impl Compact<'_, '_> {
    #[inline(always)]
    pub(super) fn text(&mut self, text: &str) {
        self.printer.text(text);
    }

    pub(super) fn here(&self) -> usize {
        self.printer.out.text.len()
    }

    #[inline(always)]
    pub(super) fn spanned(&mut self, print: impl FnOnce(&mut Self)) -> Span {
        let start = self.here();
        print(self);
        self.printer.since(start)
    }

    pub(super) fn list<T>(&mut self, items: &[T], mut print: impl FnMut(&mut Self, &T)) {
        for (position, item) in items.iter().enumerate() {
            if position > 0 {
                self.separator();
            }
            print(self, item);
        }
    }

    pub(super) fn separator(&mut self) {
        self.text(",");
        self.gap();
    }

    /// A space, or a new line if the one in hand wraps and is full.
    pub(super) fn gap(&mut self) {
        match self.wrapping {
            Some(line) if self.width() > WRAP_AT => {
                self.text("\n");
                self.printer.start_line(line);
                self.text("    ");
            }
            _ => self.text(" "),
        }
    }

    /// That of the line in hand.
    pub(super) fn width(&self) -> usize {
        let start = self.printer.line_starts.last().map_or(0, |&start| start as usize);
        (self.here() - start).saturating_sub(self.printer.indentation())
    }

    pub(super) fn end_line(&mut self) -> Result<(), TooLong> {
        if !self.faulty.is_empty() {
            self.printer.faults(self.faulty.drain(..));
        }
        self.wrapping = None;
        self.printer.end_line()
    }

    fn mark(&self) -> Mark {
        Mark { text: self.here(), lines: self.printer.out.lines.len() }
    }

    /// The spans of what is taken back are recorded anew when it is printed again.
    fn rewind(&mut self, mark: Mark) {
        self.printer.out.text.truncate(mark.text);
        self.printer.out.lines.truncate(mark.lines);
        self.printer.line_starts.truncate(mark.lines);
        self.faulty.clear();
    }

    /// Prints a line if it fits as it is, and leaves it open.
    pub(super) fn try_line(&mut self, line: Line, print: impl FnOnce(&mut Self)) -> bool {
        self.try_within(WIDTH, line, print)
    }

    fn try_within(&mut self, room: usize, line: Line, print: impl FnOnce(&mut Self)) -> bool {
        let mark = self.mark();
        self.printer.start_line(line);
        print(self);
        let fits = self.width() <= room;
        if !fits {
            self.rewind(mark);
        }
        fits
    }

    /// Prints a line that has nothing folded into it, and leaves it open.
    pub(super) fn wrapped_line(&mut self, line: Line, print: impl Fn(&mut Self)) {
        self.line_within(WIDTH, line, print);
    }

    fn line_within(&mut self, room: usize, line: Line, print: impl Fn(&mut Self)) {
        if !self.try_within(room, line, &print) {
            self.wrapping = Some(line);
            self.printer.start_line(line);
            print(self);
        }
    }

    /// Prints a line about `root`, after any lines that it takes to make it fit, and leaves it open.
    pub(super) fn fitted_line(
        &mut self,
        root: InstructionId,
        print: impl Fn(&mut Self),
    ) -> Result<(), TooLong> {
        let (mark, line) = (self.mark(), Line::Instruction(root));
        self.printer.start_line(line);
        print(self);
        if self.width() <= WIDTH {
            return Ok(());
        } else if self.printer.is_too_long() {
            return Err(TooLong);
        }
        let mut cuts = Vec::new();
        let more = if matches!(self.ir.kind(root), Kind::Control(_)) { OPENING } else { 0 };
        self.shorten(root, self.width() + more, WIDTH, &mut cuts);
        let spans = &self.printer.out.instructions;
        cuts.shared_sort_by_key(|&cut| spans[cut].end);
        self.rewind(mark);
        cuts.iter().for_each(|&cut| self.folding.folds[cut] = Fold::Statement);
        for cut in cuts {
            self.line_within(WIDEST, Line::Instruction(cut), |this| this.operation(cut));
            self.end_line()?;
        }
        self.line_within(WIDEST - more, line, print);
        Ok(())
    }

    /// Chooses the folds to give up so that an expression, which has just been printed `width` wide,
    /// fits in `room`: the widest first, once each of them fits a line. Gives the width that is left.
    fn shorten(
        &mut self,
        instruction: InstructionId,
        mut width: usize,
        room: usize,
        cuts: &mut Vec<InstructionId>,
    ) -> usize {
        if width <= room {
            return width;
        }
        let mut choices = Vec::new();
        for inner in self.separable(instruction) {
            let span = self.printer.out.instructions[inner];
            let name = self.printer.speller.namer.value(self.ir.results(inner)[0]).len();
            let (whole, before) = ((span.end - span.start) as usize, name + " = ".len());
            let left = self.shorten(inner, whole, WIDTH.saturating_sub(before), cuts);
            width = width.saturating_sub(whole - left);
            choices.push((left.saturating_sub(name), inner));
        }
        choices.shared_sort_by_key(|&(saving, _)| saving);
        while width > room
            && let Some((saving, cut)) = choices.pop().filter(|choice| choice.0 >= LEAST_SAVINGS[0])
            && (width > room + (WIDEST - WIDTH)
                || saving >= LEAST_SAVINGS[1] && width >= saving + LEAST_LEFT)
        {
            width = width.saturating_sub(saving);
            cuts.push(cut);
        }
        width
    }

    /// The outermost folds in an instruction that can be given up. An address stays with its use,
    /// and so does the pair of an image and a sampler.
    fn separable(&self, instruction: InstructionId) -> Vec<InstructionId> {
        let (ir, mut found) = (self.ir, Vec::new());
        let mut work = SmallVec::<[_; 8]>::from_iter([instruction]);
        while let Some(outer) = work.pop() {
            for operand in ir.all_operands(outer).filter(|&it| !forms::repeats_first(ir, it)) {
                let Some(inner) = self.folded(operand) else { continue };
                let stays = ir.address_space(ir.type_of(ir.value(operand))).is_some()
                    || ir.op(inner) == Some(Op::SampledImage);
                match self.folding.folds[inner] {
                    Fold::Folded if !stays => found.push(inner),
                    Fold::Absorbed | Fold::Repeated => {}
                    _ => work.push(inner),
                }
            }
        }
        found
    }
}
