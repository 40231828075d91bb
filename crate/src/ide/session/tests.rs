use std::rc::Rc;

use super::{Colouring, Motion, Note, Session, Task};
use crate::ide::{Analysis, Pane};
use crate::{Input, Names, Pass, ReadOptions, RunOptions, Value, View, limits};

const COUNTDOWN: &str = include_str!("../../../../tests/browser/fixtures/countdown.spvasm");
const LIGHTS: &str = include_str!("../../../../tests/browser/fixtures/lights.spvasm");
const NEWTON: &str = include_str!("../../../../web/page/examples/newton.spvasm");

fn numbers(numbers: &[f64]) -> Value {
    numbers.iter().copied().collect()
}

fn record(
    text: &str,
    read: &ReadOptions,
    inputs: &[(&str, Value)],
    pixel: Option<[u32; 2]>,
) -> Session {
    let inputs = inputs.iter().map(|(key, value)| (key.to_string(), value.clone())).collect();
    let analysis = Rc::new(Analysis::new(Input::Text(text), read));
    let mut session =
        Session::new(analysis, RunOptions { inputs, ..RunOptions::default() }, pixel).unwrap();
    while !session.record() {}
    session
}

fn by_ids() -> ReadOptions {
    ReadOptions { names: Names::Source, ..ReadOptions::default() }
}

fn countdown(from: [f64; 4]) -> Session {
    record(COUNTDOWN, &by_ids(), &[("data", Value::from_iter([numbers(&from)]))], None)
}

fn newton(pixel: Option<[u32; 2]>) -> Session {
    let view = Value::from_iter([numbers(&[0.0, 0.0]), 3.0.into(), 24.0.into()]);
    record(NEWTON, &by_ids(), &[("push", view)], pixel)
}

fn line_of(text: &str, part: &str) -> u32 {
    text.lines()
        .position(|line| line.contains(part))
        .unwrap_or_else(|| panic!("no {part} in\n{text}")) as u32
        + 1
}

fn note<'a>(notes: &'a [Note], text: &str, part: &str) -> Option<&'a str> {
    notes.iter().find(|note| note.line == line_of(text, part)).map(|note| note.text.as_str())
}

#[test]
fn each_lane_has_its_own_values_and_exits_count_all_lanes() {
    let mut session = countdown([3.0, 0.0, 1.0, 4.0]);
    for (lane, sum, more) in [(0, "6", Some("6")), (1, "0", None), (3, "10", Some("10"))] {
        let standing = session.seek(u64::MAX, lane);
        assert_eq!(note(&standing.assembly, COUNTDOWN, "%sum ="), Some(sum));
        assert_eq!(note(&standing.assembly, COUNTDOWN, "%more ="), more);
        assert_eq!(note(&standing.assembly, COUNTDOWN, "OpStore"), Some(sum));
        assert_eq!(
            note(&standing.assembly, COUNTDOWN, "%slot ="),
            Some(&*format!("&data.numbers[{lane}]"))
        );
    }
    let counts = session.summary().counts.assembly;
    assert_eq!(note(&counts.exits, COUNTDOWN, "OpBranchConditional"), Some("true ×4, false ×8"));
    assert_eq!(counts.idle, []);
    let latch = line_of(COUNTDOWN, "%latch =");
    assert_eq!(countdown([0.0; 4]).summary().counts.assembly.idle, [(latch, latch + 3)]);
}

#[test]
fn a_long_run_keeps_few_checkpoints_and_reaches_any_step_in_any_order() {
    const FROM: u64 = 60_000;
    let mut session = countdown([FROM as f64, 1.0, 1.0, 1.0]);
    assert!(session.steps() > 1024 * limits::CHECKPOINTS as u64);
    assert!(session.recording.checkpoints.len() <= limits::CHECKPOINTS);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let from = random.u64(100..session.steps() - 100);
        let step = session.find(from, Motion::Iteration, random.bool(), 0).finish().unwrap();
        let iteration = session.seek(step, 0).iteration.unwrap();
        let left: u64 = session.held("%left", 0).unwrap().text.unwrap().parse().unwrap();
        assert!(step.abs_diff(from) < 10);
        assert_eq!(iteration, format!("iteration {} of loop_1", FROM + 1 - left));
    }
    let load = Motion::Line(Pane::Assembly, line_of(COUNTDOWN, "%start ="));
    assert_eq!(session.find(session.steps(), load, true, 0).finish(), Some(3));
    assert_eq!(session.find(3, load, true, 0).finish(), None);
}

#[test]
fn a_step_over_a_call_stays_in_the_caller_both_ways() {
    let mut session = newton(Some([3, 20]));
    let call = Motion::Line(Pane::Assembly, line_of(NEWTON, "OpFunctionCall"));
    let at_call = session.find(0, call, false, 1).finish().unwrap();
    let after = session.find(at_call, Motion::OverCall, false, 1).finish().unwrap();
    assert_eq!(session.seek(after, 1).place.unwrap().assembly.line, line_of(NEWTON, "%i_next ="));
    assert_eq!(session.find(after, Motion::OverCall, true, 1).finish(), Some(at_call));
    assert_eq!(session.seek(at_call + 1, 1).place.unwrap().assembly.line, line_of(NEWTON, "%x ="));
}

#[test]
fn a_route_tells_what_each_exit_carried() {
    let taken = countdown([3.0, 0.0, 1.0, 4.0]).taken("%more", 0).unwrap().finish();
    let carried = taken.passages.iter().filter(|passage| passage.label == "next_iteration");
    let carried: Vec<_> = carried.map(|passage| (passage.iteration, &*passage.value)).collect();
    assert_eq!(carried, [(Some(1), "3"), (Some(2), "5"), (Some(3), "6")]);

    // In this lane the phi only ever holds its first value, so the exit does not carry %more.
    let taken = countdown([3.0, 0.0, 1.0, 4.0]).taken("%more", 1).unwrap().finish();
    assert_eq!(taken.total, 0);
    assert!(taken.visits.iter().flatten().all(|visits| visits.count == 0));
}

#[test]
fn a_value_goes_back_to_its_store_and_its_input() {
    let u = Value::Object(vec![("count".into(), 2.0.into())]);
    let mut session = record(LIGHTS, &by_ids(), &[("u", u)], None);
    let end = session.seek(u64::MAX, 0).step;
    let why = |id| session.cause(session.held(id, 0).unwrap().handle, end, 0).finish();
    assert_eq!(why("%61").text, "%61 = 2 is the input u.count");
    let stored = why("%51");
    assert_eq!(stored.text, "%51 = 2 was last written by OpStore");
    let sum = session.cause(stored.operands[0].handle.unwrap(), stored.step.unwrap(), 0).finish();
    assert!(sum.text.ends_with(" = 2 was made by OpIAdd"), "{}", sum.text);
    assert_eq!(sum.operands.iter().map(|operand| &*operand.value).collect::<Vec<_>>(), ["1", "1"]);
}

#[test]
fn a_pixel_computes_alone_what_it_does_in_the_picture() {
    let whole = newton(None);
    let exits = whole.picture(Colouring::Exit("loop_1".into())).finish();
    let colours = whole.picture(Colouring::Output("location 0".into())).finish();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..30 {
        let [x, y] = [random.u32(..128), random.u32(..128)];
        let (at, summary) = ((y * 128 + x) as usize, newton(Some([x, y])).summary());
        let alone = summary.outputs[0]
            .value
            .items()
            .iter()
            .map(|part| part.to_string().parse::<f32>().unwrap());
        assert_eq!(alone.collect::<Vec<_>>(), colours.numbers[at * 4..][..4]);
        let exit = exits.ways[exits.numbers[at * 2] as usize].place.ir.unwrap().line;
        assert!(summary.counts.ir.exits.iter().any(|note| note.line == exit && note.text == "×1"));
    }
}

#[test]
fn an_input_that_does_not_fit_is_left_out_and_the_rest_runs() {
    let summary =
        record(LIGHTS, &by_ids(), &[("uv", 1.0.into()), ("mode", 7.0.into())], None).summary();
    assert_eq!(
        summary.left_out.iter().map(|unfit| unfit.key.as_deref()).collect::<Vec<_>>(),
        [Some("uv")]
    );
    assert!(summary.inputs.iter().any(|input| input.value == 7.0.into()));
}

#[test]
fn a_compact_line_shows_its_condition_as_it_is_written_and_the_count_of_its_own_exit() {
    let u = Value::Object(vec![("count".into(), 3.0.into()), ("cutoff".into(), 99.0.into())]);
    let read = ReadOptions { view: View::Compact, ..by_ids() };
    let mut session = record(LIGHTS, &read, &[("u", u)], None);
    let (values, exits) = (session.seek(u64::MAX, 0).ir, session.summary().counts.ir.exits);
    let text = session.setup.analysis.ir();
    assert_eq!(note(&values, text, "if !(i < u.count)"), Some("true"));
    assert_eq!(note(&exits, text, "if !(i < u.count)"), Some("×1"));
    assert_eq!(note(&values, text, "> u.cutoff"), Some("false"));
    assert_eq!(note(&exits, text, "> u.cutoff"), Some("×0"));
    assert_eq!(note(&values, text, "i += 1"), Some("3"));
}

#[test]
fn the_assembly_is_dimmed_and_counted_the_same_whatever_the_passes() {
    for text in [NEWTON, LIGHTS] {
        let shown = |passes: &[Pass]| {
            let read = ReadOptions { passes: passes.into(), ..by_ids() };
            let counts = record(text, &read, &[], None).summary().counts;
            let exits: Vec<_> =
                counts.assembly.exits.into_iter().map(|note| (note.line, note.text)).collect();
            (counts.assembly.idle, exits, counts.blocks)
        };
        assert!(shown(&[]).1.len() > 5);
        assert_eq!(shown(&[Pass::PromoteVars]), shown(&[]));
        assert_eq!(shown(&[Pass::Inline, Pass::PromoteVars]), shown(&[]));
    }
}
