//! Puts a counterexample into words.

use super::speaker::{Speaker, both_names};
use crate::compare::{
    AFTER, BEFORE, Counterexample, Culprit, Matching, Moment, Part, Side, Symptom,
};
use crate::ide::run::{scalar_words, words};
use crate::ir::{InstructionId, Kind, OperandId, Terminator, ValueId};
use crate::source::Sources;
use crate::spirv::Op;
use crate::text::Escaped;
use crate::{Cause, Difference, DifferenceKind, NamedValue, RunOptions, Value, Witness};

/// How many scalars of a value are told, how many operands, and how many characters of a line.
const SCALARS: usize = 16;
const OPERANDS: usize = 4;
const CHARACTERS: usize = 120;

pub(super) fn of(
    speakers: &[Speaker; 2],
    matching: &Matching,
    found: Counterexample,
) -> Difference {
    let Counterexample { options, settings, symptom, output, steps, cause } = found;
    let mut outputs = None;
    let (kind, message) = match symptom {
        Symptom::Output { scalar, cells, .. } => {
            let (key, name) = output.unwrap_or_default();
            outputs = Some(cells.map(|cell| named(&key, &name, scalar.value(cell))));
            let [was, now] = cells.map(|cell| scalar_words(&scalar.value(cell)));
            (DifferenceKind::Output, format!("{name} was {was}, and is now {now}"))
        }
        Symptom::Discard(BEFORE) => {
            (DifferenceKind::Discard, "the fragment was discarded, and is now kept".into())
        }
        Symptom::Discard(_) => {
            (DifferenceKind::Discard, "the fragment was kept, and is now discarded".into())
        }
        Symptom::RunsOn(side) => {
            let [was, now] = steps;
            let message = match side {
                BEFORE => format!("it had not ended after {was} steps, and now ends after {now}"),
                _ => format!("it ended after {was} steps, and now has not ended after {now}"),
            };
            (DifferenceKind::Ending, message)
        }
        Symptom::Undefined(fault) => {
            let told = speakers[AFTER].fault(&fault);
            (DifferenceKind::UndefinedBehaviour, format!("it now has undefined behaviour {told}"))
        }
    };
    Difference {
        kind,
        message: Escaped(&message).to_string(),
        inputs: settings.into_iter().map(|it| named(&it.key, &it.name, it.value)).collect(),
        output: outputs,
        options: options.map(as_value),
        cause: cause.and_then(|culprit| self::cause(speakers, matching, &culprit)),
    }
}

fn named(key: &str, name: &str, value: Value) -> NamedValue {
    NamedValue { key: key.into(), name: Escaped(name).to_string(), value }
}

fn as_value(options: RunOptions) -> Value {
    let extents = |extents: [u32; 3]| extents.into_iter().map(f64::from).collect();
    let fields = [
        ("entry", Value::Text(options.entry.unwrap_or_default())),
        ("workgroups", extents(options.workgroups)),
        ("workgroupSize", extents(options.workgroup_size)),
        ("subgroupSize", Value::Number(options.subgroup_size.into())),
        ("slope", Value::Number(options.slope)),
        ("inputs", Value::Object(options.inputs.into_iter().collect())),
    ];
    Value::Object(fields.map(|(name, value)| (name.into(), value)).into())
}

fn cause(speakers: &[Speaker; 2], matching: &Matching, culprit: &Culprit) -> Option<Cause> {
    let Culprit { moments, is_first } = culprit;
    let parts = moments.each_ref().map(|moment| moment.part);
    let writing =
        parts.iter().position(|part| matches!(part, Part::Function(_))).map(|idle| 1 - idle);
    let side = writing.unwrap_or(AFTER);
    let Moment { machine, lane, value, repeats, .. } = &moments[side];
    let name =
        writing.map_or_else(|| both_names(speakers, parts), |_| speakers[side].part(parts[side]));
    let mut message = match (value, parts[side].value(speakers[side].ir)) {
        _ if writing.is_some() => format!("only one stage leaves that output changed, by {name}"),
        _ if !is_first => format!("the two can be followed back as far as {name}"),
        (None, _) => format!("the first wrong turn is at {name}"),
        (_, None) => format!("the first wrong value is at {name}"),
        _ => format!("the first wrong value is {name}"),
    };
    if *repeats > 0 {
        message += &format!(", the {} time that it is reached", ordinal(repeats + 1));
    }
    let has_neighbours = machine.helpers().is_empty() && machine.lanes() > 1;
    if has_neighbours {
        let [x, y, z] = machine.local_id(*lane);
        message += &format!(", in invocation {x}, {y}, {z}");
    }
    if let [x, y, z] = machine.workgroup()
        && x + y + z > 0
    {
        let joint = if has_neighbours { " of" } else { ", in" };
        message += &format!("{joint} workgroup {x}, {y}, {z}");
    }
    let [before, after] = [BEFORE, AFTER].map(|side| Scene {
        matching,
        side,
        speaker: &speakers[side],
        moment: &moments[side],
    });
    let message = Escaped(&message).to_string();
    Some(Cause { message, before: before.witness()?, after: after.witness()? })
}

fn ordinal(number: usize) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// One side at the first wrong value.
struct Scene<'a, 's> {
    matching: &'a Matching<'a>,
    side: Side,
    speaker: &'a Speaker<'s>,
    moment: &'a Moment,
}

impl Scene<'_, '_> {
    fn witness(&self) -> Option<Witness> {
        let (speaker, &Moment { part, edge, lane, value, ref machine, .. }) =
            (self.speaker, self.moment);
        let (ir, checked) = (speaker.ir, speaker.checked);
        let (index, message) = match (part, edge) {
            (Part::Receiver(receiver), Some(edge)) => {
                let argument = ir.value(*ir.arguments(edge).get(ir.as_receiver(receiver)?.1)?);
                let brought = self.brought(argument, receiver);
                (
                    speaker.index_of_input(part, edge),
                    format!("{} brings {brought}", speaker.edge(edge)),
                )
            }
            (Part::Instruction(instruction), _) => (speaker.index(part), self.action(instruction)),
            _ => (None, "that output ends as it started".into()),
        };
        let index = index.or_else(|| speaker.index(part))?;
        let line = checked.module[index].span.of(&checked.text);
        let mut text: String = line.chars().take(CHARACTERS).collect();
        text.extend((text.len() < line.len()).then_some('…'));
        Some(Witness {
            message: Escaped(&message).to_string(),
            id: part.value(ir).and_then(|value| ir.source_id(value)).map(String::from),
            value: value.and_then(|value| machine.value(value, lane)),
            range: speaker.range(index),
            text: Escaped(&text).to_string(),
            exit: edge.and_then(|edge| speaker.index_of_edge(edge)).map(|it| speaker.range(it)),
            source: Sources::new(&checked.module).line(&checked.module, index),
            step: machine.steps(),
            lane: lane as u32,
        })
    }

    fn action(&self, instruction: InstructionId) -> String {
        let (speaker, ir) = (self.speaker, self.speaker.ir);
        if !matches!(
            ir.kind(instruction),
            Kind::Operation(_) | Kind::Terminator(Terminator::Return)
        ) {
            return self.turn(instruction);
        }
        let Some(value) = self.moment.value else { return "it writes the output".into() };
        let mut stated = ir.stated(instruction).iter().copied();
        if Part::Instruction(instruction).value(ir).is_none() {
            let verb =
                if ir.op(instruction) == Some(Op::ReturnValue) { "returns" } else { "writes" };
            let operand = stated.rfind(|&operand| ir.value(operand) == value);
            let name = operand.map_or_else(|| speaker.value(value), |it| speaker.operand(it));
            return format!("it {verb} {}", self.with_value(name, value));
        }
        let mut told: Vec<_> =
            stated.filter_map(|operand| self.operand(operand)).take(OPERANDS).collect();
        told.dedup();
        let result = self.spell(value).unwrap_or_default();
        match told.is_empty() {
            true => format!("{} gives {result}", speaker.opcode(instruction)),
            false => format!(
                "{} gives {result}, where {}",
                speaker.opcode(instruction),
                told.join(" and ")
            ),
        }
    }

    /// Such as "%a is 3". None for a pointer, and for what is spelt as a constant.
    fn operand(&self, operand: OperandId) -> Option<String> {
        let (ir, name) = (self.speaker.ir, self.speaker.operand(operand));
        let value = ir.value(operand);
        let is_told = name.starts_with('%') && ir.storage_class(ir.type_of(value)).is_none();
        Some(format!("{name} is {}", self.spell(value).filter(|_| is_told)?))
    }

    fn turn(&self, branch: InstructionId) -> String {
        let (speaker, ir) = (self.speaker, self.speaker.ir);
        let way = match (self.moment.edge, self.moment.block) {
            (Some(edge), _) => format!("takes {}", speaker.edge(edge)),
            (None, block) => match block.and_then(|arm| speaker.label_of_arm(branch, arm)) {
                Some(label) => format!("goes to {label}"),
                None => {
                    format!("takes {}", block.map(|arm| speaker.block(arm)).unwrap_or_default())
                }
            },
        };
        // The condition of a `break_if` may be a negation that the module does not have.
        let is_break_if = ir.kind(branch) == Kind::Terminator(Terminator::BreakIf);
        let decider = ir.operands(branch).first().filter(|_| !is_break_if);
        match decider.and_then(|&decider| self.operand(decider)) {
            Some(told) => format!("{told}, so it {way}"),
            None => format!("it {way}"),
        }
    }

    /// What an edge brings a receiver, by the name of its source.
    fn brought(&self, argument: ValueId, receiver: ValueId) -> String {
        let source = self.matching.part_of(self.side, argument);
        let source = source.and_then(|part| part.value(self.speaker.ir)).unwrap_or(argument);
        self.with_value(self.speaker.value(source), receiver)
    }

    /// A constant speaks for itself.
    fn with_value(&self, name: String, holder: ValueId) -> String {
        match self.spell(holder).filter(|_| name.starts_with('%')) {
            Some(told) => format!("{name}, which is {told}"),
            None => name,
        }
    }

    fn spell(&self, value: ValueId) -> Option<String> {
        let Moment { machine, lane, .. } = self.moment;
        let (shape, value) = (machine.program().shape_of(value)?, machine.value(value, *lane)?);
        Some(words(&machine.program().shapes, shape, &value, &mut { SCALARS }))
    }
}
