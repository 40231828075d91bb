//! What a route can start from, and the id by which each is asked for again.
//!
//! | Id | Is |
//! |---|---|
//! | `%sum` | An id of the assembly, or an irreducible cycle's selector |
//! | `%sum_2nd` | That id in the second copy that `inline` has made of its function |
//! | `store:37`, `store:37:20` | The instruction on line 37 that writes memory; the one at column 20, if it is not the line's first. `store:37#2` is its second copy |
//! | `%found@loop_1`, `%found@$B3`, `%found@37` | What a promoted variable holds after a control, at the start of a block, or after the store on a line |
//!
//! None of them depends on how the IR names values.

use super::Facts;
use crate::ir::{Identity, InstructionId, Source, Subject, Target, ValueId};
use crate::spirv::{Id, InstructionIndex};
use crate::trace::Correspondence;

const WRITE: &str = "store:";
/// How links and drafts of version 1 name a store.
const WRITE_IN_VERSION_1: &str = "OpStore on line ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ide) enum Selected {
    Subject(Subject),
    /// One of the values that a promoted variable has become.
    Held(ValueId),
    /// An instruction that writes memory, or did before a pass.
    Write(InstructionId),
}

impl Selected {
    pub fn of_id(id: Id) -> Self {
        Self::Subject(Subject::Id(id))
    }

    /// What a value of the IR stands for. A copy stands for what it carries.
    pub fn of_value(correspondence: Correspondence, facts: &Facts, value: ValueId) -> Option<Self> {
        let ir = &correspondence.built.ir;
        let value = ir.original(value);
        Some(match ir.origins.values[value]? {
            Identity::Holds(_) if facts.promoted.holds(value) => Self::Held(value),
            Identity::Is(subject) | Identity::Holds(subject) => Self::Subject(subject),
            Identity::Negates(condition) => Self::of_id(condition),
        })
    }

    /// The write that an instruction of the assembly is, if it is one.
    pub fn of_write(
        correspondence: Correspondence,
        facts: &Facts,
        index: InstructionIndex,
    ) -> Option<Self> {
        Self::writes(correspondence, facts, index).next()
    }

    /// The same in each copy of its function.
    pub fn writes(
        correspondence: Correspondence,
        facts: &Facts,
        index: InstructionIndex,
    ) -> impl Iterator<Item = Self> {
        let (ir, promotion) = (&correspondence.built.ir, &correspondence.built.report.promotion);
        let is_write = move |&instruction: &InstructionId| match facts
            .promoted
            .transfer(promotion, instruction)
        {
            Some((_, transfer)) => transfer.is_store,
            None => {
                let accesses = facts.dataflow.pointers.accesses_by(ir, instruction);
                ir.block_of(instruction).is_some() && accesses.iter().any(|it| it.writes)
            }
        };
        let own =
            move |&instruction: &InstructionId| correspondence.origin(instruction) == Some(index);
        ir.instructions.keys().filter(own).filter(is_write).map(Self::Write)
    }

    pub fn id(self, correspondence: Correspondence, facts: &Facts) -> Option<String> {
        let (ir, printed) = (&correspondence.built.ir, &correspondence.shown.printed);
        Some(match self {
            Self::Subject(subject) => correspondence.name(subject).into(),
            Self::Write(instruction) => WRITE.to_owned() + &position(correspondence, instruction)?,
            Self::Held(value) => {
                let variable =
                    facts.promoted.variable(&correspondence.built.report.promotion, value);
                let name = correspondence.name(correspondence.built.subject(variable?.pointer)?);
                let at = match (ir.as_receiver(value), ir.source(value)) {
                    (Some((Target::Block(block), _)), _) => printed.block_name(block),
                    (Some((target, _)), _) => correspondence.control_name(target).into(),
                    (None, Source::Result(insert, _)) => position(correspondence, insert)?,
                    (None, _) => return None,
                };
                format!("{name}@{at}")
            }
        })
    }

    /// The reverse of [`Self::id`]. The `%` may be left out.
    pub fn parse(correspondence: Correspondence, facts: &Facts, id: &str) -> Option<Self> {
        let (module, built) = (&correspondence.checked.module, correspondence.built);
        let bare = id.strip_prefix('%').unwrap_or(id);
        if let Some(at) = bare.strip_prefix(WRITE).or(bare.strip_prefix(WRITE_IN_VERSION_1)) {
            let at = at.split('#').next()?;
            let (line, column) = at.split_once(':').unwrap_or((at, "1"));
            let (line, column) = (line.parse().ok()?, column.parse().ok()?);
            let index = correspondence.checked.instruction_at(line, column)?;
            let copy = bare.split_once('#').map(|(_, copy)| format!("#{copy}"));
            let is_meant = |write: &Self| {
                copy.as_ref().is_none_or(|copy| {
                    write.id(correspondence, facts).is_some_and(|id| id.ends_with(copy))
                })
            };
            return Self::writes(correspondence, facts, index).find(is_meant);
        }
        let named = |name: &str| {
            let mut subjects =
                module.ids.keys().map(Subject::Id).chain(built.ir.origins.added_subjects());
            subjects.find(|&subject| correspondence.name(subject)[1..] == *name)
        };
        named(bare).map(Self::Subject).or_else(|| {
            let subject = named(bare.rsplit_once('@')?.0)?;
            let variables = built.report.promotion.variables.iter();
            variables
                .filter(|variable| built.subject(variable.pointer) == Some(subject))
                .flat_map(|variable| variable.values.iter().map(|&value| Self::Held(value)))
                .find(|held| held.id(correspondence, facts).is_some_and(|own| own[1..] == *bare))
        })
    }
}

/// Such as `37`, or `37:20` for an instruction that is not the first on its line.
pub(super) fn position(
    correspondence: Correspondence,
    instruction: InstructionId,
) -> Option<String> {
    let (checked, index) = (correspondence.checked, correspondence.origin(instruction)?);
    let line = checked.lines.line(checked.module[index].span.start);
    let mut position = line.to_string();
    if checked.instruction_at(line, 1) != Some(index) {
        position += &format!(":{}", checked.lines.range(checked.module[index].span).column);
    }
    if let copy @ 2.. = correspondence.built.ir.origins.copies[instruction] {
        position += &format!("#{copy}");
    }
    Some(position)
}
