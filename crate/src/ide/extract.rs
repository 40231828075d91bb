//! Cuts the IR down to what a name stands for: a function, or a value's slice.

use super::Analysis;
use super::route::Selected;
use crate::dataflow::{Criterion, Slice};
use crate::diagnostic::{Finding, Findings};
use crate::ir::{FunctionId, InstructionId, Module, Source};
use crate::passes::extract;
use crate::routes::NO_SUCH_VALUE;
use crate::stages::Checked;
use crate::text::{Escaped, Span};
use crate::{Direction, Names};

enum Kept {
    Function(FunctionId),
    Slice(Vec<InstructionId>),
}

impl Analysis {
    /// The IR is ready to be written. There is none if the findings have an error.
    pub(crate) fn into_extract(self, name: &str) -> (Checked, Findings, Option<Module>) {
        let kept = (self.findings.error_count() == 0).then(|| self.kept(name.trim()));
        let Self { checked, mut findings, structured, .. } = self;
        let kept = kept.and_then(|kept| {
            kept.map_err(|message| {
                findings.add(Finding::error(NO_SUCH_VALUE, Span::default(), message))
            })
            .ok()
        });
        let ir = structured.zip(kept).map(|((built, _), kept)| {
            let mut ir = built.ir;
            ir.withdraw();
            match kept {
                Kept::Function(function) => extract::function(&mut ir, function),
                Kept::Slice(instructions) => extract::slice(&mut ir, &instructions),
            }
            ir
        });
        (checked, findings, ir)
    }

    /// `name` is any that a slice takes, or else a function's OpName or an entry point's name.
    fn kept(&self, name: &str) -> Result<Kept, String> {
        let missing = || format!("there is no function or value {} to extract", Escaped(name));
        let (correspondence, facts) =
            self.correspondence().zip(self.facts()).ok_or_else(missing)?;
        let (ir, (base, component)) =
            (&correspondence.built.ir, self.split(name, Some(Names::Source)));
        let by_id = Selected::parse(correspondence, facts, &base);
        if let Some(function) =
            function_called(ir, name.trim_start_matches('%')).filter(|_| by_id.is_none())
        {
            return Ok(Kept::Function(function));
        }
        let selected = by_id
            .or_else(|| Some(self.readings(&base, Some(Names::Source)).first()?.1))
            .ok_or_else(missing)?;
        if let Selected::Subject(subject) = selected
            && let Some(value) = ir.origins.value(subject)
            && let Source::Function(function) = ir.source(value)
        {
            let gone = || format!("a pass has removed the function {}", Escaped(name));
            return ir.is_present(value).then_some(Kept::Function(function)).ok_or_else(gone);
        }
        let (_, mut criteria) = self.router().ok_or_else(missing)?.component_of(
            selected,
            &base,
            &component,
            Direction::Backward,
        )?;
        if let Some(&Criterion::Value(value, _)) = criteria.first()
            && let Source::Result(made, _) = ir.source(value)
        {
            criteria.push(Criterion::Runs(made));
        }
        let instructions = Slice::executable(ir, &facts.dataflow, &criteria).instructions;
        Ok(Kept::Slice(instructions.iter().filter(|&it| ir.block_of(it).is_some()).collect()))
    }
}

fn function_called(ir: &Module, name: &str) -> Option<FunctionId> {
    // A front end may add the parameters' types to a name, as glslang does in `blur(vf2;`.
    let stem = |function| ir.name(ir.function_value(function))?.split('(').next();
    let entry_point = ir.entry_points().iter().find(|it| ir[it.name] == *name);
    entry_point.map(|it| it.function).or_else(|| ir.functions().find(|&it| stem(it) == Some(name)))
}
