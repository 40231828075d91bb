//! Checks what is written from each valid module of a corpus: `check-written MANIFEST.tsv [PART]`.
//!
//! After each pass, and with each function or output extracted, `spirv-val` accepts the module, and
//! writing it again changes nothing. It takes the modules whose paths have `PART` in them.

#[path = "../tests/support/spirv_val.rs"]
mod spirv_val;

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use spirv_throughline::Pass::{self, Inline, PromoteVars, RemoveDead, Robustness};
use spirv_throughline::ir::{AddressSpace, BlockId, Constant, Type, ValueId};
use spirv_throughline::{
    AssembleOptions, Input, RunOptions, Version, WriteOptions, assemble, read_ir, run, write,
};

const PIPELINES: [&[Pass]; 6] = [
    &[],
    &[PromoteVars],
    &[Inline],
    &[RemoveDead],
    &[Robustness],
    &[Inline, PromoteVars, RemoveDead],
];

/// The most functions that are extracted from one module, at even distances.
const MOST_EXTRACTED: usize = 100;
const MOST_OUTPUTS: usize = 3;

fn extractable(input: Input) -> Vec<String> {
    let Some(ir) = read_ir(input, &[]).0 else { return Vec::new() };
    let functions: Vec<_> = ir
        .functions()
        .filter(|&it| ir.body(it).is_some())
        .map(|it| ir.function_value(it))
        .collect();
    let chosen = functions.iter().step_by((functions.len() / MOST_EXTRACTED).max(1));
    let is_output = |&&value: &&ValueId| {
        matches!(
            ir[ir.type_of(value)],
            Type::Pointer { space: AddressSpace::Out | AddressSpace::Storage, .. }
        )
    };
    let outputs = ir.instructions(BlockId::ROOT).flat_map(|it| ir.results(it)).filter(is_output);
    chosen
        .chain(outputs.take(MOST_OUTPUTS))
        .filter_map(|&it| ir.source_id(it))
        .map(String::from)
        .collect()
}

/// A slice of an output computes that output as the whole module does, where that is defined.
fn changed_output(input: Input, id: &str, extracted: &[u8]) -> Option<String> {
    // A run shows what an address points at as part of the buffer that holds it, and a slice does not.
    let ir =
        read_ir(input, &[]).0.filter(|ir| !ir.to_string().contains("physical_storage_buffer"))?;
    let variable = ir
        .instructions(BlockId::ROOT)
        .find(|&it| ir.results(it).iter().any(|&it| ir.source_id(it) == Some(id)))?;
    let number = |&value| {
        if let Some(Constant::Immediate(text)) = ir.constant(value) { &ir[*text] } else { "" }
    };
    let key = ir.attributes(variable).iter().find_map(|attribute| {
        let numbers = attribute.arguments.iter().map(number).collect::<Vec<_>>().join(".");
        let kinds = [("location", "location"), ("binding_point", "binding")];
        kinds
            .iter()
            .find(|kind| ir[attribute.name] == *kind.0)
            .map(|kind| format!("{} {numbers}", kind.1))
    })?;
    let mut options = RunOptions::default();
    options.max_steps = Some(20_000);
    let part = run(Input::Binary(extracted), &options);
    // An entry point that does not write the output is left out, so the first may be another.
    options.entry = Some(part.entry).filter(|entry| !entry.is_empty());
    let whole = Some(run(input, &options)).filter(|whole| whole.diagnostics.is_empty())?;
    let differs = part
        .outputs
        .get(&key)
        .is_some_and(|value| whole.outputs.get(&key).is_some_and(|it| it != value));
    (differs || part.discarded != whole.discarded).then(|| format!("{key} is not what it was"))
}

/// After `robustness`, a run goes out of bounds only where the pass says that it cannot clamp, or by
/// an address that is made from a number.
fn out_of_bounds(input: Input) -> Option<String> {
    read_ir(input, &[]).0.filter(|ir| !ir.to_string().contains("convert_u_to_ptr"))?;
    let mut options = RunOptions::default();
    (options.read.passes, options.max_steps) = (vec![Robustness], Some(20_000));
    let told = run(input, &options).diagnostics;
    let outside = told.iter().find(|it| it.message.contains("out of bounds"))?;
    let is_warned_of = told.iter().any(|it| it.code == "indices-not-clamped");
    (!is_warned_of).then(|| format!("after robustness, line {}: {}", outside.line, outside.message))
}

/// Gives how many different modules were written, and the faults.
fn check(bytes: &[u8], environment: &str) -> (usize, Vec<String>) {
    let mut options = AssembleOptions::default();
    options.version = version(environment);
    let assembled =
        (!bytes.contains(&0)).then(|| assemble(&String::from_utf8_lossy(bytes), &options).binary);
    let input = Input::Binary(assembled.as_deref().unwrap_or(bytes));
    let jobs = PIPELINES.iter().map(|&passes| (passes, None));
    let extracts = extractable(input).into_iter().map(|id| (&[][..], Some(id)));
    let mut seen = HashSet::new();
    let faults = jobs.chain(extracts).filter_map(|(passes, extract)| {
        let mut options = WriteOptions::default();
        (options.passes, options.extract) = (passes.into(), extract);
        let fault = match std::panic::catch_unwind(|| write(input, &options)) {
            Err(_) => "it panics".into(),
            Ok(written) if !written.ok => written.diagnostics[0].message.clone(),
            Ok(written) if !seen.insert(written.binary.clone()) => return None,
            Ok(written) => match spirv_val::validate(&written.binary, environment) {
                Err(complaint) => complaint,
                Ok(())
                    if write(Input::Binary(&written.binary), &WriteOptions::default()).binary
                        == written.binary =>
                {
                    changed_output(input, options.extract.as_ref()?, &written.binary)?
                }
                Ok(()) => "it changes when it is written again".into(),
            },
        };
        Some(format!("{passes:?} {}: {fault}", options.extract.unwrap_or_default()))
    });
    let faults = faults.chain(out_of_bounds(input)).collect();
    (seen.len(), faults)
}

/// What `spirv-as` writes for an environment.
fn version(environment: &str) -> Option<Version> {
    let minor = match environment {
        "vulkan1.0" => 0,
        "vulkan1.1" => 3,
        "vulkan1.1spv1.4" => 4,
        "vulkan1.2" => 5,
        "opencl2.2" => 2,
        "vulkan1.3" | "vulkan1.4" => 6,
        _ => environment.strip_prefix("spv1.")?.parse().ok()?,
    };
    Some(Version { major: 1, minor })
}

fn main() -> std::io::Result<ExitCode> {
    let argument = |position| std::env::args().nth(position).unwrap_or_default();
    let (manifest, part) = (PathBuf::from(argument(1)), argument(2));
    let table = std::fs::read_to_string(&manifest)?;
    let mut rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap_or_default();
    let [valid, environment] =
        ["valid", "target_env"].map(|name| header.iter().position(|&it| it == name).unwrap_or(0));
    let (mut passed, mut failed, mut written) = (0, 0, 0);
    for row in rows.filter(|row| row[valid] == "yes" && row[0].contains(&part)) {
        let (count, faults) =
            check(&std::fs::read(manifest.with_file_name(row[0]))?, row[environment]);
        faults.iter().for_each(|fault| println!("{}: {fault}", row[0]));
        *(if faults.is_empty() { &mut passed } else { &mut failed }) += 1;
        written += count;
    }
    println!("{written} different modules were written");
    println!("{passed} passed, {failed} failed");
    Ok(ExitCode::from(u8::from(failed > 0 || passed == 0)))
}
