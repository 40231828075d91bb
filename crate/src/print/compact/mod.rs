//! The compact view: the same IR, with each value that is used once folded into its use.
//!
//! [`folding`] decides what is folded, and [`order`] what may not pass what. The other files print.
//! Every instruction, operand, value, block and control gets a span, as in Tint's notation: a
//! folded one has its expression, and one that is implied has the brace that stands for it.
//!
//! The functions that print an expression call each other, to a depth that [`folding`] bounds.

mod assignments;
mod calls;
mod controls;
mod declarations;
mod expressions;
mod folding;
mod forms;
mod layout;
mod lines;
mod numbering;
mod order;
mod places;
mod terminators;
#[cfg(test)]
mod tests;

use cranelift_entity::SecondaryMap;

use self::folding::Folding;
use super::{Line, Printer, TooLong};
use crate::ir::{ControlId, Module, OperandId, StructId};
use crate::text::Span;

struct Compact<'p, 'a> {
    ir: &'a Module,
    printer: &'p mut Printer<'a>,
    folding: Folding,
    members: SecondaryMap<StructId, Vec<String>>,
    /// The loops round the line in hand, from the outermost.
    loops: Vec<ControlId>,
    /// The operands of the line in hand that an error is about.
    faulty: Vec<OperandId>,
    /// What the line in hand shows, if its lists may go on in a new line.
    wrapping: Option<Line>,
    /// The last closing brace.
    brace: Span,
    /// Whether the text in hand repeats a path, whose parts have their spans at its first use.
    is_repeating: bool,
}

pub(super) fn print(printer: &mut Printer) -> Result<(), TooLong> {
    let ir = printer.module;
    let folding = Folding::new(ir, printer.style);
    let (members, loops, faulty, wrapping, brace, is_repeating) = Default::default();
    Compact { ir, printer, folding, members, loops, faulty, wrapping, brace, is_repeating }.module()
}
