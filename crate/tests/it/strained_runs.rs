//! No inputs and no module that can be read make a run panic or hang. `SEEDS` sets how many are tried.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use spirv_throughline::ide::Analysis;
use spirv_throughline::{Input, Names, Pass, RunOptions, Severity, Value, disassemble};

use crate::options;
use crate::runs::files;

fn seeds() -> u64 {
    std::env::var("SEEDS").map_or(600, |seeds| seeds.parse().unwrap())
}

fn modules() -> Vec<String> {
    let paths =
        ["recorded", "worked"].into_iter().flat_map(|folder| files(folder, &["spv", "spvasm"]));
    let text = |bytes: Vec<u8>| match bytes.contains(&0) {
        true => disassemble(&bytes, &Default::default()).assembly,
        false => String::from_utf8(bytes).unwrap(),
    };
    paths.map(|path| text(fs::read(path).unwrap())).collect()
}

/// Whether the run started.
fn survives(seed: u64, analysis: &Analysis, options: &RunOptions) -> bool {
    let both = || (analysis.run(options), analysis.list_run(options));
    let (run, listing) =
        catch_unwind(AssertUnwindSafe(both)).unwrap_or_else(|_| panic!("seed {seed}"));
    assert_eq!(run.ok, run.diagnostics.iter().all(|found| found.severity != Severity::Error));
    assert_eq!(run.diagnostics, listing.diagnostics);
    run.steps > 0
}

const NUMBERS: [f64; 14] =
    [0., 1., -1., 2., 6., 31., 64., 0.5, 1e-320, 65536., 2147483648., 4294967295., -1e15, 1e300];
const WORDS: &str = "size texels filter address compare pointee base64 AAAAAAAAAAAAAAAAAAAAAA== NaN \
    -Infinity 0xffffffffffffffff mirror border nearest seed entry workgroups subgroupSize workgroupSize";

fn any_value(random: &mut Rng, depth: u32) -> Value {
    let word =
        |random: &mut Rng| random.choice(WORDS.split(' ').collect::<Vec<_>>()).unwrap().to_owned();
    match random.u32(..if depth == 0 { 8 } else { 12 }) {
        0 => Value::Undefined,
        1 => Value::Bool(random.bool()),
        2 => Value::Text(word(random)),
        3..8 => Value::Number(random.choice(NUMBERS).unwrap()),
        8..10 => (0..random.u32(..5)).map(|_| any_value(random, depth - 1)).collect(),
        _ => Value::Object(
            (0..random.u32(..3)).map(|_| (word(random), any_value(random, depth - 1))).collect(),
        ),
    }
}

/// Replaces one part, most often a scalar.
fn damage_value(value: &mut Value, random: &mut Rng) {
    let parts: Vec<_> = match value {
        _ if random.u32(..10) == 0 => return *value = any_value(random, 2),
        Value::List(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.iter_mut().map(|(_, field)| field).collect(),
        _ => return *value = any_value(random, 0),
    };
    random.choice(parts).into_iter().for_each(|part| damage_value(part, random));
}

#[test]
fn any_options_are_survived() {
    let read = |text: &String| Analysis::new(Input::Text(text), &Default::default());
    let (analyses, mut started) = (modules().iter().map(read).collect::<Vec<_>>(), 0);
    for seed in 0..seeds() {
        let random = &mut Rng::with_seed(seed);
        let analysis = random.choice(&analyses).unwrap();
        let mut options = RunOptions::try_from(&any_value(random, 2)).unwrap_or_default();
        options.max_steps = Some(0);
        options.inputs = analysis.run(&options).inputs;
        for _ in 0..random.u32(1..4) {
            random
                .choice(options.inputs.values_mut())
                .into_iter()
                .for_each(|input| damage_value(input, random));
        }
        (options.max_steps, options.subgroup_size) = (Some(2000), 1 << random.u32(..8));
        started += u64::from(survives(seed, analysis, &options));
    }
    assert!(started > seeds() / 5, "only {started} started");
}

/// Puts words in the place of others of their kind, so that the module still reads, and its types disagree.
fn damage_module(text: &str, others: &str, random: &mut Rng) -> String {
    let mut lines: Vec<Vec<_>> =
        text.lines().map(|line| line.split_whitespace().collect()).collect();
    let numbers =
        ["0", "1", "2", "3", "5", "8", "16", "64", "65", "1024", "2147483648", "4294967295"];
    for _ in 0..random.u32(1..4) {
        let line = random.usize(1..lines.len());
        let Some(at) = random.choice(0..lines[line].len()) else { continue };
        let word = lines[line][at];
        let choices: Vec<_> = match word.chars().next() {
            Some('%') if at > 0 => {
                let defined = lines[..line].iter().filter(|words| words.get(1) == Some(&"="));
                defined.map(|words| words[0]).collect()
            }
            Some('0'..='9') => numbers.into(),
            _ => {
                let alike = others.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
                let alike = alike.filter(|words| words.len() == lines[line].len());
                alike
                    .map(|words| words[at])
                    .filter(|word| word.starts_with(char::is_alphabetic))
                    .collect()
            }
        };
        lines[line][at] = random.choice(choices).filter(|_| !word.starts_with('=')).unwrap_or(word);
    }
    lines.iter().map(|words| words.join(" ") + "\n").collect()
}

#[test]
fn any_module_that_reads_is_survived() {
    let (modules, mut started) = (modules(), 0);
    for seed in 0..seeds() {
        let random = &mut Rng::with_seed(seed);
        let text = damage_module(
            random.choice(&modules).unwrap(),
            random.choice(&modules).unwrap(),
            random,
        );
        let passes = &[Pass::PromoteVars][..random.usize(..2)];
        let analysis = Analysis::new(Input::Text(&text), &options(Names::Source, passes));
        let mut options = RunOptions::default();
        (options.max_steps, options.seed) = (Some(2000), random.u32(..3));
        started += u64::from(survives(seed, &analysis, &options));
    }
    assert!(started > seeds() / 5, "only {started} started");
}
