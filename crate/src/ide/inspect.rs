//! Works out what a position in either pane is about, and all that the inspector says of it.

use super::route::{Aliases, Facts, Selected, block_name};
use super::{Analysis, Inspection, Pane, Position};
use crate::ir::{Added, InstructionId, Kind, OperandId, Operation, Target, ValueId};
use crate::print::Line;
use crate::spirv::{Id, InstructionIndex, Op};
use crate::trace::Correspondence;
use crate::{Role, Step};

/// What is at a position: an instruction of each text, and what a route would start from.
#[derive(Default)]
struct Found {
    index: Option<InstructionIndex>,
    instruction: Option<InstructionId>,
    selected: Option<Selected>,
}

impl Analysis {
    pub fn inspect(&self, position: Position) -> Inspection {
        let found = self.find_at(position).unwrap_or_default();
        let route = found.selected.and_then(|selected| self.route_of(selected));
        Inspection { route, ..self.remarks_on(found) }
    }

    /// As [`Self::inspect`], without the route.
    pub fn remarks(&self, position: Position) -> Inspection {
        self.remarks_on(self.find_at(position).unwrap_or_default())
    }

    fn remarks_on(&self, Found { index, instruction, .. }: Found) -> Inspection {
        let correspondence = self.correspondence();
        Inspection {
            route: None,
            added: correspondence
                .zip(instruction)
                .and_then(|(correspondence, instruction)| why_added(correspondence, instruction)),
            target: correspondence
                .zip(instruction)
                .and_then(|(correspondence, instruction)| target(correspondence, instruction)),
            line: index.map(|index| self.checked.lines.line(self.checked.module[index].span.start)),
            source: index.and_then(|index| self.sources().line(&self.checked.module, index)),
        }
    }

    /// The id of the route that [`Self::inspect`] would give.
    pub fn selects(&self, position: Position) -> Option<String> {
        self.find_at(position)?.selected?.id(self.correspondence()?, self.facts()?)
    }

    fn find_at(&self, position: Position) -> Option<Found> {
        match position.pane {
            Pane::Assembly => self.in_assembly(position),
            Pane::Ir => in_ir(self.correspondence()?, self.facts()?, position),
        }
    }

    fn in_assembly(&self, position: Position) -> Option<Found> {
        let (module, offset) = (&self.checked.module, self.offset(position.line, position.column));
        let index = self.checked.instruction_at(position.line, position.column)?;
        let Some((correspondence, facts)) = self.correspondence().zip(self.facts()) else {
            return Some(Found { index: Some(index), ..Found::default() });
        };
        let has_value = |id: &Id| correspondence.built.ir.origins.ids[*id].is_some();
        let touched = module
            .operands(index)
            .iter()
            .filter(|operand| operand.span.touches(offset))
            .find_map(|operand| operand.id());
        let named = touched.filter(has_value).or(module[index].result.filter(has_value));
        let selected =
            named.map(Selected::of_id).or_else(|| Selected::of_write(correspondence, facts, index));
        // A branch may have become several terminators: the cursor's label tells which is meant.
        let (ir, origins) = (&correspondence.built.ir, &correspondence.built.ir.origins);
        let is_meant = |to: InstructionIndex| {
            touched.is_some_and(|id| module[to].result == Some(id))
                || module[index].op == Some(Op::Branch)
        };
        let edges =
            origins.edges.iter().filter(|(_, labels)| labels.is_some_and(|(_, to)| is_meant(to)));
        let instruction = edges.map(|(edge, _)| ir.origin(edge)).find(|&from| {
            correspondence.origin(from) == Some(index) && origins.instructions[from].added.is_none()
        });
        Some(Found { index: Some(index), instruction, selected })
    }
}

fn in_ir(correspondence: Correspondence, facts: &Facts, position: Position) -> Option<Found> {
    let (ir, printed) = (&correspondence.built.ir, &correspondence.shown.printed);
    let line = *printed.lines.get(position.line.checked_sub(1)? as usize)?;
    let offset = correspondence.shown.lines.offset(&printed.text, position.line, position.column);
    let line = printed.instruction_at(ir, offset).map_or(line, Line::Instruction);
    let instruction =
        if let Line::Instruction(instruction) = line { Some(instruction) } else { None };
    let defined = match line {
        Line::Instruction(instruction) => ir.results(instruction).to_vec(),
        Line::Block(block) => ir.receivers(Target::Block(block)).to_vec(),
        Line::Function(function) => {
            [&[ir.function_value(function)], ir.function_parameters(function)].concat()
        }
        Line::Constant(constant) => vec![constant],
        _ => Vec::new(),
    };
    let operands: Vec<_> =
        instruction.into_iter().flat_map(|instruction| ir.all_operands(instruction)).collect();
    let of_value = |value: ValueId| Selected::of_value(correspondence, facts, value);
    // A constant has many ids or none. Its own is the one that it came from.
    let of_operand = |&operand: &OperandId| match ir.constant(ir.value(operand)) {
        None => of_value(ir.value(operand)),
        Some(_) => (Aliases { correspondence, facts }.first(operand))
            .filter(|&id| ir.origins.ids[id].is_some())
            .map(Selected::of_id)
            .or_else(|| of_value(ir.receiver_of(operand).unwrap_or(ir.value(operand)))),
    };
    let index = correspondence.line_origin(line);
    let is_valueless = |&shown: &InstructionId| {
        matches!(ir.kind(shown), Kind::Operation(Operation::Store | Operation::Builtin { .. }))
            && index.is_some_and(|index| correspondence.checked.module[index].result.is_none())
            && !defined.iter().any(|&insert| printed.values[insert].touches(offset))
    };
    let selected = printed
        .operand_at(ir, offset)
        .as_ref()
        .and_then(of_operand)
        .or_else(|| {
            instruction.filter(is_valueless).and_then(|it| {
                Selected::writes(correspondence, facts, index?)
                    .find(|&write| write == Selected::Write(it))
            })
        })
        .or_else(|| of_value(printed.value_at(ir, offset)?.0))
        .or_else(|| {
            defined
                .iter()
                .rev()
                .find(|&&value| printed.values[value].start <= offset)
                .and_then(|&value| of_value(value))
        })
        .or_else(|| of_value(*defined.first()?))
        .or_else(|| {
            operands.iter().filter(|&&operand| ir.edge_of(operand).is_some()).find_map(of_operand)
        });
    Some(Found { index, instruction, selected })
}

fn why_added(correspondence: Correspondence, instruction: InstructionId) -> Option<String> {
    let module = &correspondence.checked.module;
    let label =
        |index: InstructionIndex| module[index].result.map_or("its block", |id| module.name(id));
    let at = correspondence.origin(instruction).map_or("", label);
    let break_if = if correspondence.shown.printed.is_compact { "this line" } else { "break_if" };
    Some(match correspondence.built.ir.origins.instructions[instruction].added? {
        Added::Edit => "Added by a pass, for the instruction that it is linked to.".into(),
        Added::Negation => format!("Added: {break_if} leaves when its condition holds, but this branch repeats when it does."),
        Added::Scope(join) => format!("Added: several ways meet at {}, and some skip an earlier join. They leave this scope.", label(join)),
        Added::NoJoin => "Added: no edge leads to just after the control above, and a block has to end in a terminator.".into(),
        Added::FirstIteration => "Added: it gives the parameters of the loop's body their first values.".into(),
        Added::NextIteration => "Added: the loop has no continue construct of its own, so this block only repeats it.".into(),
        Added::NaturalLoop => format!("No OpLoopMerge counts here: this is the natural loop of the edges back to {at}."),
        Added::Dispatch => format!("Added: the cycle through {at} has several entries, so a selector says which comes next."),
    })
}

/// The control that a terminator leaves, or the block that it goes to.
fn target(correspondence: Correspondence, instruction: InstructionId) -> Option<Step> {
    let (ir, printed) = (&correspondence.built.ir, &correspondence.shown.printed);
    let &edge = ir
        .edges(instruction)
        .last()
        .filter(|_| matches!(ir.kind(instruction), Kind::Terminator(_)))?;
    let target = ir.target(edge);
    let (verb, shown, line) = match target {
        Target::After(control) => ("Leaves", printed.controls[control], Line::ControlEnd(control)),
        Target::Block(block) => ("Goes to", printed.blocks[block], Line::Block(block)),
    };
    let (text, assembly) = (
        format!("{verb} {}", block_name(correspondence, target)),
        correspondence.checked.module[correspondence.line_origin(line)?].span,
    );
    Some(Step {
        role: Role::Arrival,
        text,
        place: correspondence.place(shown, assembly),
        edge: correspondence.edge(edge),
        route: None,
    })
}
