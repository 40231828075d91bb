//! What the option `uniformity` adds: its warnings, their routes, and the list of what is divergent.

use super::{Analysis, route};
use crate::dataflow::Uniformity;
use crate::diagnostic::Finding;
use crate::divergence::UNIFORMITY_IS_COARSE;
use crate::ir::{Kind, Source, TypeId};
use crate::print::Line;
use crate::sort::SharedSort;
use crate::text::Span;
use crate::{Divergence, Lanes, Route};

impl Analysis {
    fn uniformity(&self) -> Option<&Uniformity> {
        let (correspondence, facts) = self.correspondence().zip(self.facts())?;
        Some(
            self.uniformity
                .get_or_init(|| Uniformity::new(&correspondence.built.ir, &facts.dataflow)),
        )
    }

    pub(super) fn warnings_of_divergence(&self) -> Vec<Finding> {
        let Some((router, uniformity)) = self.router().zip(self.uniformity()) else {
            return Vec::new();
        };
        let mut warnings = route::warnings(&router, &uniformity.hazards);
        if !uniformity.is_exact {
            let message = "the module is too intricate to follow in full, so some of what is called divergent may not be";
            warnings.push(Finding::note(UNIFORMITY_IS_COARSE, Span::default(), message.into()));
        }
        warnings
    }

    /// The route of a warning, by an id such as `cause:37`.
    pub(super) fn cause(&self, id: &str) -> Option<Route> {
        let id = Some(id.trim_start_matches('%')).filter(|id| id.starts_with(route::CAUSE))?;
        let (mut found, instruction) =
            route::cause(self.router()?, &self.uniformity()?.hazards, id)?;
        let index = self.correspondence()?.origin(instruction);
        found.source = index.and_then(|index| self.sources().line(&self.checked.module, index));
        Some(found)
    }

    /// In the order of the IR.
    pub(super) fn divergent(&self) -> Vec<Divergence> {
        let Some((correspondence, uniformity)) = self.correspondence().zip(self.uniformity())
        else {
            return Vec::new();
        };
        let (built, printed) = (correspondence.built, &correspondence.shown.printed);
        let (ir, module) = (&built.ir, &self.checked.module);
        let values = uniformity.values.iter().filter_map(|(value, &within)| {
            let (within, name) = (within?, printed.value_name(value)?);
            let made = match ir.source(value) {
                Source::Result(maker, _) if !matches!(ir.kind(maker), Kind::Control(_)) => {
                    correspondence.origin(maker)
                }
                _ => None,
            };
            let assembly = made.map(|index| module.result_span(index));
            let assembly =
                assembly.or_else(|| Some(correspondence.definition_span(built.subject(value)?)));
            (ir.type_of(value) != TypeId::VOID).then_some((
                printed.values[value],
                assembly?,
                name,
                within,
            ))
        });
        let controls = uniformity.controls.iter().filter_map(|(control, &within)| {
            let assembly = correspondence.origin_span(ir.control_instruction(control));
            Some((printed.controls[control], assembly, printed.control_name(control), within?))
        });
        let mut all: Vec<_> = values.chain(controls).filter(|(shown, ..)| shown.end > 0).collect();
        all.shared_sort_by_key(|(shown, ..)| shown.start);
        let entry = |(shown, assembly, name, within): (_, _, &str, _)| Divergence {
            name: route::clipped(name),
            within,
            place: correspondence.place(shown, assembly),
        };
        all.into_iter().map(entry).collect()
    }

    /// For each line of the IR that only some lanes of a group may run, the smallest such group,
    /// counted from 1 for a quad. 0 for any other line.
    pub(super) fn divergent_lines(&self) -> Vec<u32> {
        let asked = self.correspondence().filter(|_| self.options.uniformity);
        let Some((correspondence, uniformity)) =
            asked.and_then(|it| Some((it, self.uniformity()?)))
        else {
            return Vec::new();
        };
        let ir = &correspondence.built.ir;
        let within = |line: &Line| -> Option<Lanes> {
            uniformity.instructions[match *line {
                Line::Instruction(instruction) | Line::Source(instruction) => instruction,
                Line::Block(block) | Line::BlockEnd(block) => ir.instructions(block).next()?,
                Line::ControlEnd(control) => ir.control_instruction(control),
                _ => return None,
            }]
        };
        correspondence
            .shown
            .printed
            .lines
            .iter()
            .map(|it| within(it).map_or(0, |it| it as u32 + 1))
            .collect()
    }
}
