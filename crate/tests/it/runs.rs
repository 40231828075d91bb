//! Runs, against what real drivers computed and what the specification says. `tests/runs/README.md`
//! has the formats.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use spirv_throughline::{Input, Pass, Run, RunOptions, Value, run};

use crate::folders::top;
use crate::json;

/// The files of a folder of `tests/runs` that have one of these extensions.
pub fn files(folder: &str, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = fs::read_dir(top().join("tests/runs").join(folder)).unwrap();
    let paths = paths.map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| extensions.iter().any(|&it| path.extension().unwrap() == it)).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// Runs a module as it is, and with its variables promoted.
fn run_both_ways(path: &Path, options: &Value) -> [Run; 2] {
    let bytes = fs::read(path).unwrap();
    let text = str::from_utf8(&bytes).ok().filter(|_| path.extension().unwrap() != "spv");
    [vec![], vec![Pass::PromoteVars]].map(|passes| {
        let mut options = RunOptions::try_from(options).unwrap();
        options.read.passes = passes;
        run(text.map_or(Input::Binary(&bytes), Input::Text), &options)
    })
}

fn scalars(value: &Value) -> Vec<&Value> {
    match value {
        Value::List(items) => items.iter().flat_map(scalars).collect(),
        scalar => vec![scalar],
    }
}

/// Says where two values differ. Numbers may differ by `slack`, in proportion to their size.
fn difference(got: &Value, wanted: &Value, slack: impl Fn(usize) -> f64) -> Option<String> {
    let (got, wanted) = (scalars(got), scalars(wanted));
    let is_close = |at: usize| match (got[at], wanted[at]) {
        (Value::Number(got), Value::Number(wanted)) if slack(at) > 0.0 => {
            (got - wanted).abs() <= slack(at) * wanted.abs().max(1.0)
        }
        (got, wanted) => got.to_string().trim_matches('"') == wanted.to_string().trim_matches('"'),
    };
    if got.len() != wanted.len() {
        return Some(format!("{} scalars, not {}", got.len(), wanted.len()));
    }
    let at = (0..got.len()).find(|&at| !is_close(at))?;
    Some(format!("scalar {at} is {}, not {}", got[at], wanted[at]))
}

#[test]
fn a_run_gives_what_real_drivers_gave() {
    let mut faults = Vec::new();
    for path in files("recorded", &["comp", "frag", "spvasm"]) {
        let cases = fs::read_to_string(path.with_extension("jsonl")).unwrap();
        assert!(!cases.is_empty(), "{path:?} has no case");
        for line in cases.lines() {
            let (case, raw) =
                (json::parse(line).unwrap(), line.parse::<serde_json::Value>().unwrap());
            let module = top().join("tests/runs").join(raw["module"].as_str().unwrap());
            let Some(Value::Object(outputs)) = case.get("outputs") else { panic!("{path:?}") };
            for ran in run_both_ways(&module, case.get("run").unwrap()) {
                faults.extend(ran.diagnostics.iter().map(|found| format!("{path:?}: {found:?}")));
                for (key, wanted) in outputs {
                    // Drivers approximate some functions, and a case keeps six digits of a float.
                    let slack =
                        |at: usize| if raw["outputs"][key][at].is_f64() { 5e-4 } else { 0.0 };
                    let found = difference(
                        ran.outputs.get(key).unwrap_or(&Value::Undefined),
                        wanted,
                        slack,
                    );
                    faults.extend(found.map(|found| format!("{path:?}: in {key}, {found}")));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The comments that start with `word`, each with its number. An indented comment goes on with one.
fn comments(source: &str, word: &str) -> Vec<(u32, String)> {
    let lines: Vec<_> = source.lines().map(|line| line.trim_start()).collect();
    let comment =
        |line: &str| line.strip_prefix("// ").or(line.strip_prefix("; ")).map(String::from);
    let whole = |at: usize| {
        let first = comment(lines[at])?.strip_prefix(word)?.to_owned();
        let rest =
            lines[at + 1..].iter().map_while(|line| comment(line).filter(|it| it.starts_with(' ')));
        Some((at as u32 + 1, first + &rest.collect::<String>()))
    };
    (0..lines.len()).filter_map(whole).collect()
}

#[test]
fn a_run_gives_what_the_specification_says() {
    let mut faults = Vec::new();
    for path in files("worked", &["comp", "frag", "vert", "spvasm"]) {
        let source = fs::read_to_string(&path).unwrap();
        let is_assembly = path.extension().unwrap() == "spvasm";
        let module = if is_assembly { path.clone() } else { path.with_extension("spv") };
        let options = comments(&source, "options: ").pop().map_or("{}".into(), |(_, text)| text);
        let (gives, finds) = (comments(&source, "gives "), comments(&source, "finds "));
        assert!(gives.len() + finds.len() > 0, "{path:?} expects nothing");
        let [plain, promoted] = run_both_ways(&module, &json::parse(&options).unwrap());
        for ran in [&plain, &promoted] {
            for (key, wanted) in gives.iter().map(|(_, text)| text.split_once(": ").unwrap()) {
                let got = ran.outputs.get(key).unwrap_or(&Value::Undefined);
                if *got != json::parse(wanted).unwrap() {
                    faults.push(format!("{path:?}: {key} is {got}, not {wanted}"));
                }
            }
            assert_eq!(ran.discarded, !comments(&source, "discards").is_empty(), "{path:?}");
            assert!(!ran.discarded || ran.outputs.keys().all(|key| key.starts_with("binding")));
        }
        let is_found = |(line, text): &(u32, String)| {
            let (code, words) = text.split_once(": ").unwrap();
            let mut found = plain.diagnostics.iter();
            found.any(|it| {
                it.code == code
                    && it.message.contains(words)
                    && (!is_assembly || it.line == line + 1)
            })
        };
        if plain.diagnostics.len() != finds.len() || !finds.iter().all(is_found) {
            faults.push(format!("{path:?}: {:#?}", plain.diagnostics));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A function that gives the result of one instruction on its parameters.
#[derive(Default)]
struct OneInstruction {
    declared: BTreeSet<String>,
    types: String,
}

impl OneInstruction {
    /// Declares a type by its name in `instructions.txt`, and gives its id.
    fn declare(&mut self, name: &str) -> String {
        let declaration = if let Some(pointee) = name.strip_prefix('*') {
            format!("OpTypePointer Function {}", self.declare(pointee))
        } else if let Some((first, second)) = name.split_once(',') {
            format!("OpTypeStruct {} {}", self.declare(first), self.declare(second))
        } else if let Some((element, count)) = name.split_once('x') {
            format!("OpTypeVector {} {count}", self.declare(element))
        } else {
            match name.split_at(1) {
                ("f", width) => format!("OpTypeFloat {width}"),
                ("i", width) => format!("OpTypeInt {width} 1"),
                ("u", width) => format!("OpTypeInt {width} 0"),
                _ => "OpTypeBool".into(),
            }
        };
        let id = format!("%{}", name.replace(['*', ','], "_"));
        if self.declared.insert(id.clone()) {
            self.types += &format!("{id} = {declaration}\n");
        }
        id
    }

    /// The module, its options, and what each output should be.
    fn of(mut self, words: &[&str], result: &str) -> (String, RunOptions, Vec<(String, Value)>) {
        let (ty, value) = result.split_once(':').unwrap();
        let (ty, mut wanted) =
            (self.declare(ty), vec![("result".into(), json::parse(value).unwrap())]);
        let mut instruction = match words[0].split_once('.') {
            Some((set, name)) => format!("OpExtInst {ty} %{set} {name}"),
            None => format!("{} {ty}", words[0]),
        };
        let [mut decorations, mut signature, mut parameters] = <[String; 3]>::default();
        let mut options = RunOptions::default();
        for (index, word) in words[1..].iter().enumerate() {
            if let Some(decoration) = word.strip_prefix('@') {
                decorations += &format!("OpDecorate %result {}\n", decoration.replace('=', " "));
            } else if let Some((name, value)) = word.split_once(':') {
                let (ty, entry) = (
                    self.declare(name),
                    (format!("argument {index}"), json::parse(value).unwrap()),
                );
                signature += &format!(" {ty}");
                parameters += &format!("%p{index} = OpFunctionParameter {ty}\n");
                instruction += &format!(" %p{index}");
                if name.starts_with('*') {
                    wanted.push(entry)
                } else {
                    options.inputs.extend([entry])
                }
            } else {
                instruction += &format!(" {word}");
            }
        }
        let types = self.types;
        let module = format!(
            "OpCapability Linkage\n%glsl = OpExtInstImport \"GLSL.std.450\"\n%cl = OpExtInstImport \"OpenCL.std\"
            OpMemoryModel Logical GLSL450\n{decorations}{types}%type = OpTypeFunction {ty}{signature}
            %function = OpFunction {ty} None %type\n{parameters}%entry = OpLabel
            %result = {instruction}\nOpReturnValue %result\nOpFunctionEnd"
        );
        (module, options, wanted)
    }
}

#[test]
fn an_instruction_gives_what_the_specification_says() {
    let table = fs::read_to_string(top().join("tests/runs/instructions.txt")).unwrap();
    let mut faults = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let words: Vec<_> = line.split(' ').collect();
        let [words @ .., arrow, result] = &words[..] else { panic!("{line}") };
        let (module, options, wanted) = OneInstruction::default().of(words, result);
        let ran = run(Input::Text(&module), &options);
        let codes: Vec<_> = ran.diagnostics.iter().map(|found| found.code).collect();
        if codes != ["undefined-behaviour"][..usize::from(*arrow == "!>")] {
            faults.push(format!("{line}: {:?}", ran.diagnostics));
            continue;
        }
        for (key, wanted) in wanted {
            let found =
                difference(
                    &ran.outputs[&key],
                    &wanted,
                    |_| if *arrow == "~>" { 1e-6 } else { 0.0 },
                );
            faults.extend(found.map(|found| format!("{line}: in {key}, {found}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn made_up_inputs_follow_from_the_seed_and_repeat_the_run() {
    for path in ["recorded", "worked"].into_iter().flat_map(|folder| files(folder, &["spv"])) {
        let binary = fs::read(&path).unwrap();
        let with = |seed, inputs| {
            let mut options = RunOptions::default();
            (options.seed, options.inputs) = (seed, inputs);
            run(Input::Binary(&binary), &options)
        };
        let first = with(1, [].into());
        assert!(first.ok, "{path:?}: {:?}", first.diagnostics);
        assert_eq!(with(2, first.inputs.clone()), first, "{path:?}");
        assert_ne!(with(2, [].into()).inputs, first.inputs, "{path:?}");
    }
}

#[test]
fn an_input_that_does_not_fit_is_named_with_what_would() {
    let says = |module: &str, options: &str| {
        let [ran, _] =
            run_both_ways(&top().join("tests/runs").join(module), &json::parse(options).unwrap());
        assert!(!ran.ok && ran.outputs.is_empty(), "{options}");
        let [found] = &ran.diagnostics[..] else { panic!("{:?}", ran.diagnostics) };
        format!("{} at line {}: {}\n", found.code, found.line, found.message)
    };
    let layouts =
        |inputs: &str| says("recorded/layouts.spv", &format!(r#"{{"inputs": {inputs}}}"#));
    let sampling = |image: &str| {
        says("worked/sampling.spv", &format!(r#"{{"inputs": {{"cubes": {image}}}}}"#))
    };
    let said = [
        layouts(r#"{"binding 0.7": 1}"#),
        layouts(r#"{"push": [1]}"#),
        layouts(r#"{"push": {"shfit": [1, 2]}}"#),
        layouts(r#"{"push": {"pick": 1.5}}"#),
        layouts(r#"{"push": {"pick": 4294967296}}"#),
        layouts(r#"{"push": {}, "Push": {}}"#),
        layouts(r#"{"push": {}, "Push.pick": 1}"#),
        layouts(r#"{"Padded.outer": {"inner": []}, "Padded.outer.inner": []}"#),
        layouts(r#"{"Push.pick": 1, "Push.shfit": [1, 2]}"#),
        layouts(r#"{"binding 0.0.outer.inner": 1}"#),
        layouts(r#"{"Padded": {"outer": {"inner": [{}, {"direction": [1, 2]}]}}}"#),
        layouts(r#"{"Padded": {"base64": "AAAA"}}"#),
        layouts(r#"{"Padded": {"base64": "?"}}"#),
        says(
            "recorded/widths.spv",
            r#"{"inputs": {"Out": [[{"u64": [1e18, 0, 0, 0, 0, 0, 0, 0, 0]}, {}, {}, {}]]}}"#,
        ),
        sampling(r#"{"size": [2, 2, 5]}"#),
        sampling(r#"{"size": [1, 1, 6], "texels": [[0, 0, 0, 0]]}"#),
        sampling(r#"{"filter": "cubic"}"#),
        sampling(r#"{"size": [60000, 60000, 6]}"#),
        says("recorded/specialization.spv", r#"{"inputs": {"spec 2": 7}}"#),
        says("recorded/specialization.spv", r#"{"inputs": {"spec 0": 2000}}"#),
        says("recorded/control.spv", r#"{"entry": "serach"}"#),
    ];
    expect_test::expect_file![top().join("tests/runs/misfits.txt")].assert_eq(&said.concat());
}
