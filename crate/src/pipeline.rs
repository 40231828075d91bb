//! Runs the stages in order. Each gives what it could make, and adds to the one list of findings.
//!
//! `input → spirv → validate → reader → passes → propagation → printer`

use crate::diagnostic::{Finding, Findings};
use crate::input::{self, Loaded};
use crate::ir::{self, Assembly};
use crate::passes;
use crate::print;
use crate::reader;
use crate::spirv::InstructionIndex;
use crate::stages::{Built, Checked, Shown};
use crate::text::Span;
use crate::trace::Naming;
use crate::validate;
use crate::{Input, Pass, ReadOptions, limits};

/// Is told the name of each stage as it ends.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(&'static str);

pub(crate) fn check(input: Input, findings: &mut Findings, done: Observer) -> Checked {
    check_loaded(input::load(input, findings), findings, done)
}

/// As [`check`], for a module that was chosen from [`input::Modules`].
pub(crate) fn check_loaded(loaded: Loaded, findings: &mut Findings, done: Observer) -> Checked {
    let Loaded { text, lines, mut module, disassembled } = loaded;
    done("spirv");
    if !disassembled {
        validate::complete(&mut module);
    }
    let program = validate::check(&module, findings);
    done("validate");
    Checked { text, lines, module: module.into(), disassembled, program }
}

/// None if there is nothing to show: every function has a faulty branch, or a limit is passed.
pub(crate) fn build(
    checked: &Checked,
    options: &ReadOptions,
    findings: &mut Findings,
    done: Observer,
) -> Option<Built> {
    let program = &checked.program;
    let mut bodies =
        program.functions.iter().filter(|function| !function.sound || !function.blocks.is_empty());
    if findings.error_count() > 0
        && bodies.clone().next().is_some()
        && !bodies.any(|function| function.sound)
    {
        return None;
    }
    let mut built = transform(checked, &options.passes, findings, done)?;
    let propagated = built.ir.propagate();
    propagated
        .map_err(|error| findings.add(past_limit(checked, arrival(&built.ir, error))))
        .ok()?;
    done("propagation");
    if cfg!(debug_assertions) && findings.error_count() == 0 {
        assert_eq!(built.ir.verify(), [], "the IR of a valid module does not verify");
    }
    Some(built)
}

/// The IR as the passes leave it, before propagation. None past the limit on arguments.
pub(crate) fn transform(
    checked: &Checked,
    passes: &[Pass],
    findings: &mut Findings,
    done: Observer,
) -> Option<Built> {
    let assembly = Assembly { module: checked.module.clone(), lines: checked.lines.clone() };
    let read = reader::read(&assembly, &checked.program, findings);
    let mut ir = read.map_err(|error| findings.add(past_limit(checked, Some(error.0)))).ok()?;
    done("reader");
    let mut report = passes::Report::default();
    for &pass in passes {
        passes::run(&mut ir, pass, &mut report);
        if cfg!(debug_assertions) && findings.error_count() == 0 {
            assert_eq!(ir.verify_before_propagation(), [], "{pass:?} has broken the IR");
        }
    }
    done("passes");
    passes::report::tell(&ir, &report, findings);
    Some(Built { ir, report })
}

/// The instruction of the control at which propagation passed the limit.
fn arrival(ir: &ir::Module, error: ir::TooManyArguments) -> Option<InstructionIndex> {
    ir.origins.instructions[ir.control_instruction(ir.control_of(error.target)?)].index.expand()
}

fn past_limit(checked: &Checked, at: Option<InstructionIndex>) -> Finding {
    let span = at.map_or(Span::default(), |index| checked.module[index].span);
    Finding::error(limits::TOO_MANY_ARGUMENTS, span, limits::too_many_arguments())
}

pub(crate) fn show(
    checked: &Checked,
    built: &Built,
    options: &ReadOptions,
    findings: &mut Findings,
    done: Observer,
) -> Option<Shown> {
    let naming = Naming::for_printing(checked, built, options);
    let printed = print::print(&built.ir, &naming);
    let (printed, lines) = printed.map_err(|error| findings.add(error.into())).ok()?;
    done("printer");
    Some(Shown { printed, lines })
}
