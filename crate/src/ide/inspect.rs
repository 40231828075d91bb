//! Works out what a position in either pane is about, and all that the inspector says of it.

use super::route::{self, STORE_AT, Selected, block_name};
use super::{Analysis, Inspection, Pane, Position, Role, Route, Step};
use crate::ir::{Added, Identity, Subject};
use crate::ir::{InstructionId, Kind, Operation, Target, ValueId};
use crate::print::Line;
use crate::spirv::{Id, InstructionIndex, Op};
use crate::trace::Correspondence;

/// What is at a position: an instruction of each text, and what a route would start from.
#[derive(Default)]
struct Found {
    index: Option<InstructionIndex>,
    instruction: Option<InstructionId>,
    selected: Option<Selected>,
}

impl Analysis {
    pub fn inspect(&self, position: Position) -> Inspection {
        let correspondence = self.correspondence();
        let found = match position.pane {
            Pane::Assembly => self.in_assembly(position),
            Pane::Ir => correspondence.and_then(|correspondence| in_ir(correspondence, position)),
        };
        let Found { index, instruction, selected } = found.unwrap_or_default();
        Inspection {
            route: selected.and_then(|selected| self.route_of(selected)),
            added: correspondence
                .zip(instruction)
                .and_then(|(correspondence, instruction)| why_added(correspondence, instruction)),
            target: correspondence
                .zip(instruction)
                .and_then(|(correspondence, instruction)| target(correspondence, instruction)),
            source: index.and_then(|index| self.sources().line(&self.checked.module, index)),
        }
    }

    /// The route of an id as the assembly spells it, with or without its `%`, or of a [`Route::id`].
    pub fn route(&self, id: &str) -> Option<Route> {
        let (module, correspondence) = (&self.checked.module, self.correspondence()?);
        if let Some(line) = id.strip_prefix(STORE_AT) {
            let position = Position { pane: Pane::Assembly, line: line.parse().ok()?, column: 1 };
            let index = self
                .in_assembly(position)?
                .index
                .filter(|&index| module[index].op == Some(Op::Store))?;
            return self.route_of(Selected::Store(index));
        }
        let selectors =
            (0..correspondence.built.ir.origins.selectors.len() as u32).map(Subject::Selector);
        let mut subjects = module.ids.keys().map(Subject::Id).chain(selectors);
        self.route_of(Selected::Subject(
            subjects.find(|&subject| {
                correspondence.name(subject)[1..] == *id.trim_start_matches('%')
            })?,
        ))
    }

    fn route_of(&self, selected: Selected) -> Option<Route> {
        let correspondence = self.correspondence()?;
        let survey = self.survey(correspondence.built);
        let mut route =
            route::route(correspondence, self.names, survey, self.variables(), selected)?;
        let (module, sources) = (&self.checked.module, self.sources());
        let index = match selected {
            Selected::Subject(Subject::Id(id)) => {
                route.variable = sources.variable(id).map(String::from);
                module.definition(id)
            }
            Selected::Subject(Subject::Selector(_)) => None,
            Selected::Store(index) => Some(index),
        };
        route.source = index.and_then(|index| sources.line(module, index));
        Some(route)
    }

    fn in_assembly(&self, position: Position) -> Option<Found> {
        let (module, offset) = (&self.checked.module, self.offset(position.line, position.column));
        let line = self.checked.lines.span(position.line);
        let index = module.instruction_at(offset).or_else(|| {
            let instructions = module.instructions.values().as_slice();
            let first =
                instructions.partition_point(|instruction| instruction.span.end <= line.start);
            instructions
                .get(first)
                .filter(|found| found.span.start < line.end)
                .map(|_| InstructionIndex::from_u32(first as u32))
        })?;
        let Some(correspondence) = self.correspondence() else {
            return Some(Found { index: Some(index), ..Found::default() });
        };
        let has_value = |id: &Id| correspondence.built.ir.origins.ids[*id].is_some();
        let touched = module
            .operands(index)
            .iter()
            .filter(|operand| operand.span.touches(offset))
            .find_map(|operand| operand.id());
        let selected = match touched.filter(has_value).or(module[index].result.filter(has_value)) {
            Some(id) => Some(Selected::Subject(Subject::Id(id))),
            None => (module[index].op == Some(Op::Store)).then_some(Selected::Store(index)),
        };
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

fn in_ir(correspondence: Correspondence, position: Position) -> Option<Found> {
    let (ir, printed) = (&correspondence.built.ir, &correspondence.shown.printed);
    let line = *printed.lines.get(position.line.checked_sub(1)? as usize)?;
    let offset = correspondence.shown.lines.offset(&printed.text, position.line, position.column);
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
    let of_value = |value: ValueId| match correspondence.built.ir.origins.values
        [correspondence.built.ir.original(value)]?
    {
        Identity::Is(subject) | Identity::Holds(subject) => Some(Selected::Subject(subject)),
        Identity::Negates(condition) => Some(Selected::Subject(Subject::Id(condition))),
    };
    let of_operand = |&operand| {
        of_value(ir.value(operand)).or_else(|| {
            correspondence.mentioned(operand).map(|id| Selected::Subject(Subject::Id(id)))
        })
    };
    let index = correspondence.line_origin(line);
    let is_store = index
        .is_some_and(|index| correspondence.checked.module[index].op == Some(Op::Store))
        && instruction.is_some_and(|shown| {
            matches!(ir.kind(shown), Kind::Operation(Operation::Store | Operation::Builtin { .. }))
        });
    let selected = (operands
        .iter()
        .filter(|&&operand| printed.operands[operand].touches(offset))
        .find_map(of_operand))
    .or_else(|| index.filter(|_| is_store).map(Selected::Store))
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
    Some(match correspondence.built.ir.origins.instructions[instruction].added? {
        Added::Edit => "Added by a pass, for the instruction that it is linked to.".into(),
        Added::Negation => "Added: break_if leaves when its condition holds, but this branch repeats when it does.".into(),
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
    })
}
