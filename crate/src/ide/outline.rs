//! Gathers what the page draws beside the two texts.

use super::{Analysis, FunctionSummary, Outline, graph};

use crate::print::{Line, Style};

use crate::reader::Annotations;
use crate::spirv::Op;
use crate::stages::Checked;
use crate::text::Escaped;
use crate::trace::{Correspondence, Naming};
use crate::{Names, Range, View};

impl Analysis {
    pub fn outline(&self) -> Outline {
        let Checked { module, program, lines, disassembled, .. } = &self.checked;
        let (nesting, constructs) = graph::nesting(module, program, lines);
        let correspondence = self.correspondence();
        let (promotable, behind_calls) = self.promotable();
        Outline {
            disassembled: *disassembled,
            version: module.version.map(|version| format!("{}.{}", version.major, version.minor)),
            functions: self.functions(),
            has_source: self.sources().tells_anything(),
            twins: correspondence
                .map_or_else(|| vec![0; lines.count()], |correspondence| correspondence.twins()),
            nesting,
            constructs,
            debug_runs: self.debug_runs(),
            block_labels: correspondence
                .filter(|_| self.options.view == View::Tint)
                .map_or(Vec::new(), block_labels),
            divergent_lines: self.divergent_lines(),
            faulty: correspondence.map_or(Vec::new(), faulty_operands),
            promotable: promotable as u32,
            behind_calls: behind_calls as u32,
            source_variables: self.source_variables(),
        }
    }

    fn source_variables(&self) -> Vec<(String, String)> {
        let (module, sources) = (&self.checked.module, self.sources());
        let named = module.ids.keys().filter_map(|id| Some((id, sources.variable(id)?)));
        named.map(|(id, name)| (module.name(id).into(), name.into())).collect()
    }

    fn functions(&self) -> Vec<FunctionSummary> {
        let Checked { module, program, lines, .. } = &self.checked;
        let annotations = Annotations::new(module, program);
        let summaries = program.functions.iter().map(|function| {
            let id = module[function.definition].result;
            FunctionSummary {
                id: id.map_or("", |id| module.name(id)).into(),
                name: id
                    .and_then(|id| annotations.function_name(id))
                    .map(|name| Escaped(&name).to_string()),
                assembly: lines
                    .range(module[function.definition].span.to(module[function.last].span)),
                ir: None,
                blocks: function.blocks.len() as u32,
            }
        });
        let mut summaries: Vec<_> = summaries.collect();
        if let Some(Correspondence { built, shown, .. }) = self.correspondence() {
            for (function, &span) in shown.printed.functions.iter().filter(|(_, span)| span.end > 0)
            {
                summaries[built.ir.origins.functions[function] as usize].ir =
                    Some(shown.lines.range(span));
            }
        }
        summaries
    }

    fn debug_runs(&self) -> Vec<u32> {
        let Checked { module, lines, .. } = &self.checked;
        let (mut runs, mut in_run) = (Vec::new(), false);
        for (index, instruction) in &module.instructions {
            let goes_on = std::mem::replace(
                &mut in_run,
                module.is_debug(index) || instruction.op.is_some_and(Op::is_debug),
            );
            if in_run {
                let first = if goes_on { runs.pop().and(runs.pop()) } else { None };
                runs.extend([
                    first.unwrap_or_else(|| lines.line(instruction.span.start)),
                    lines.line(instruction.span.end),
                ]);
            }
        }
        runs
    }
}

fn block_labels(correspondence: Correspondence) -> Vec<u32> {
    let Checked { module, lines, .. } = correspondence.checked;
    let labelled = (1..).zip(&correspondence.shown.printed.lines).filter_map(|(number, &line)| {
        let Line::Block(block) = line else { return None };
        let label = lines
            .range(module.result_span(correspondence.built.ir.origins.blocks[block].expand()?));
        Some([number, label.line, label.column, label.end_column])
    });
    labelled.flatten().collect()
}

fn faulty_operands(correspondence: Correspondence) -> Vec<Range> {
    let naming = Naming::new(correspondence.checked, correspondence.built, Names::Source);
    if !naming.has_faults() {
        return Vec::new();
    }
    let operands = correspondence.shown.printed.operands.iter();
    let printed =
        operands.filter(|&(operand, span)| span.end > 0 && naming.fault(operand).is_some());
    printed.map(|(_, &span)| correspondence.shown.lines.range(span)).collect()
}
