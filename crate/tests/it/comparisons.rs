//! Comparisons. Each `.diff` under `tests/comparisons` is two modules, and has its verdict beside it.

use std::fmt::Write;
use std::fs;

use expect_test::expect_file;
use fastrand::Rng;
use proptest::prelude::*;
use spirv_throughline::ide::Analysis;
use spirv_throughline::{
    Behaviour, ChangeKind, CompareOptions, DifferenceKind, Input, ReadOptions, RunOptions, Stage,
    Value, compare, run,
};

use crate::compared::tell;
use crate::folders::{files, modules, top};
use crate::programs::programs;
use crate::properties::appended;

fn stages_with(texts: &[&str], options: &CompareOptions) -> Vec<Stage> {
    let inputs: Vec<_> = texts.iter().map(|&text| ("module", Input::Text(text))).collect();
    compare(&inputs, options).stages
}

fn stages(texts: &[&str]) -> Vec<Stage> {
    let mut options = CompareOptions::default();
    options.run.max_steps = Some(3000);
    stages_with(texts, &options)
}

fn with_runs(runs: u32) -> CompareOptions {
    let mut options = CompareOptions::default();
    (options.runs, options.run.max_steps) = (Some(runs), Some(3000));
    options
}

/// The two modules of a diff.
fn sides(diff: &str) -> [String; 2] {
    ['+', '-'].map(|other| {
        let kept = diff.lines().filter(|line| !line.starts_with(other));
        kept.fold(String::new(), |text, line| text + line.get(1..).unwrap_or("") + "\n")
    })
}

fn case(name: &str) -> [String; 2] {
    sides(&fs::read_to_string(top().join(format!("tests/comparisons/{name}.diff"))).unwrap())
}

#[test]
fn each_diff_gives_its_verdict_and_a_difference_can_be_run_again() {
    for (path, diff) in files("comparisons", "diff") {
        let [_, stage] = &stages(&[&diff])[..] else { panic!("{path:?} is not two modules") };
        expect_file![path.with_extension("txt")].assert_eq(&tell(stage));
        let Some(difference) = &stage.difference else { continue };
        let [before, after] = [0, 1].map(|side| {
            let mut options = RunOptions::try_from(&difference.options[side]).unwrap();
            options.max_steps = Some(10_000);
            run(Input::Text(&sides(&diff)[side]), &options)
        });
        let differ = match difference.kind {
            // A run lists a buffer by its members, and not by their offsets.
            _ if stage.changes[0].kind == ChangeKind::Statement => continue,
            DifferenceKind::Output => before.ok && after.ok && before.outputs != after.outputs,
            DifferenceKind::Discard => before.discarded != after.discarded,
            DifferenceKind::Ending => before.ok != after.ok,
            _ => {
                before.diagnostics.is_empty() && after.diagnostics[0].code == "undefined-behaviour"
            }
        };
        assert!(differ, "{path:?}: {before:?} {after:?}");
    }
}

#[test]
fn modules_that_differ_in_one_fact_have_that_change() {
    let mut told = String::new();
    for (path, diff) in files("comparisons/pairs", "diff") {
        let changes = stages_with(&[&diff], &with_runs(0)).remove(1).changes;
        assert!(!changes.is_empty(), "{path:?}");
        for change in changes {
            writeln!(told, "{}: {}", path.file_stem().unwrap().display(), change.message).unwrap();
        }
    }
    expect_file![top().join("tests/comparisons/pairs/changes.txt")].assert_eq(&told);
}

#[test]
fn the_stages_after_one_that_is_invalid_or_cannot_be_run_are_still_judged() {
    let [good, _] = case("invalid");
    let wrong = good.replace("OpStore %p_result %count", "OpStore %p_result %u2");
    for name in ["invalid", "cannot-be-run"] {
        let [_, obstacle] = case(name);
        let stages = stages(&[&good, &obstacle, &obstacle, &wrong, &wrong]);
        assert_eq!(stages[1].behaviour, Behaviour::Unknown);
        let last: Vec<_> = stages[3..].iter().map(|stage| (stage.since, stage.behaviour)).collect();
        assert_eq!(last, [(Some(1), Behaviour::Different), (Some(4), Behaviour::Same)], "{name}");
    }
}

#[test]
fn unrelated_modules_get_a_plain_answer() {
    let [[looping, _], [hashing, _]] = ["wrong-phi-input", "now-discards"].map(case);
    let [_, stage] = &stages(&[&looping, &hashing])[..] else { panic!() };
    assert_eq!(stage.behaviour, Behaviour::Unknown);
    assert_eq!(stage.changes.iter().map(|it| it.kind).collect::<Vec<_>>(), [ChangeKind::Unmatched]);
}

#[test]
fn given_inputs_are_kept_and_the_rest_are_searched() {
    let [before, after] = case("only-at-a-boundary");
    let given = |member: &str, number: f64| {
        let mut options = CompareOptions::default();
        let io = Value::Object(vec![(member.into(), number.into())]);
        options.run.inputs.insert("io".into(), io);
        stages_with(&[&before, &after], &options)
    };
    assert_eq!(given("x", 5.0)[1].behaviour, Behaviour::Same);
    let inputs = given("count", 9.0).remove(1).difference.unwrap().inputs;
    let inputs: Vec<_> = inputs.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
    assert_eq!(inputs, ["io.count = 9", "io.x = 123.456"]);
    let misspelt = given("y", 1.0);
    assert_eq!(misspelt[0].diagnostics[0].code, "bad-input");
    assert_eq!(misspelt[1].behaviour, Behaviour::Unknown);
}

/// Gives one operand in a function the id that another line of the same opcode has there, or drops a line.
fn edited(text: &str, random: &mut Rng) -> String {
    let mut lines: Vec<Vec<&str>> =
        text.lines().map(|it| it.split_whitespace().collect()).collect();
    let start = lines.iter().position(|line| line.contains(&"OpLabel")).unwrap_or(0);
    let at = random.usize(start..lines.len().max(1));
    let Some(line) = lines.get(at).filter(|line| !line.is_empty()) else { return text.into() };
    let ids = text.split_whitespace().filter(|word| word.starts_with('%'));
    let position = random.usize(line.len() / 2..line.len());
    let opcode = |line: &[&str]| line.iter().position(|word| word.starts_with("Op"));
    let is_alike =
        |other: &&Vec<&str>| opcode(other).map(|it| other[it]) == opcode(line).map(|it| line[it]);
    let alike = lines.iter().filter(is_alike).filter_map(|other| other.get(position).copied());
    let words: Vec<_> = if random.bool() { alike.collect() } else { ids.collect() };
    match random.choice(words).filter(|_| random.u8(..8) > 0) {
        Some(word) => lines[at][position] = word,
        None => lines[at].clear(),
    }
    lines.iter().map(|line| line.join(" ") + "\n").collect()
}

/// A trap is a panic here, and the budgets that end a comparison count work, so a hang would be seen.
#[test]
fn any_module_can_be_compared_with_an_edit_of_it_and_with_any_other() {
    let folders =
        ["examples", "structure", "notation", "variables", "passes", "faulty", "valid", "invalid"];
    let mut texts: Vec<_> = folders.into_iter().flat_map(modules).collect();
    texts.sort();
    let runnable =
        files("comparisons", "diff").into_iter().map(|(path, diff)| (path, sides(&diff)));
    texts.extend(runnable.flat_map(|(path, sides)| sides.map(|side| (path.clone(), side))));
    let (mut random, mut counts) = (Rng::with_seed(14), [0; 3]);
    for (path, text) in &texts {
        let edits = [(); 3].map(|()| edited(text, &mut random));
        let other = &texts[random.usize(..texts.len())].1;
        let stages =
            stages_with(&[text, text, &edits[0], &edits[1], &edits[2], other], &with_runs(3));
        assert!(!stages[0].ok || stages[1].changes.is_empty(), "{path:?}: {}", tell(&stages[1]));
        for stage in stages.iter().filter(|stage| !stage.changes.is_empty()) {
            assert_eq!(stage.difference.is_some(), stage.behaviour == Behaviour::Different);
            assert!(!stage.reason.is_empty() && !stage.reason.contains(char::is_control));
            counts[stage.behaviour as usize] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count >= 10), "{counts:?}");
}

/// Gives every id another name, in another order.
fn renamed(text: &str) -> String {
    let rename = |word: &str| match word.strip_prefix('%') {
        Some(name) => format!("%x{}", name.chars().rev().collect::<String>()),
        None => word.into(),
    };
    text.lines().map(|it| it.split(' ').map(rename).collect::<Vec<_>>().join(" ") + "\n").collect()
}

proptest! {
    #![proptest_config(crate::seeded(14, 32))]

    /// A stage that has no change is not run, so this must hold.
    #[test]
    fn ids_are_no_change_and_what_has_no_change_computes_the_same(program in programs(), seed: u64) {
        let text = &program.text;
        prop_assert_eq!(&stages_with(&[text, &renamed(text)], &with_runs(0))[1].changes, &[]);
        let mut random = Rng::with_seed(seed);
        let stores: Vec<_> = text.lines().filter(|line| line.starts_with("OpStore")).collect();
        let Some(store) = random.choice(stores) else { return Ok(()) };
        let edit = text.replacen(&format!("{store}\n"), "", 1);
        if stages_with(&[text, &edit], &with_runs(0))[1].changes.is_empty() {
            let analyses = [text, &edit].map(|it| Analysis::new(Input::Text(it), &ReadOptions::default()));
            for coin in [1, 3, 5] {
                // A run that is stopped has got further with one store fewer.
                let [(before, has_ended), (after, _)] = analyses.each_ref().map(|it| appended(it, coin));
                prop_assert!(after.starts_with(&before) && (!has_ended || before == after));
            }
        }
    }
}
