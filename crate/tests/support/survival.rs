//! What must hold for any input at all. The tests, the fuzzer and `check-damaged` share it.
//!
//! What the package reports as an internal error is a panic here.

use spirv_throughline::ide::{Analysis, Pane, Position};
use spirv_throughline::{
    CompareOptions, Direction, Input, Names, Pass, ReadOptions, Reading, RunOptions, Severity,
    View, WriteOptions, compare, write,
};

/// Reads `bytes` with each kind of names, with and without passes, and panics at a broken promise.
pub fn read_every_way(bytes: &[u8]) {
    let is_binary = bytes.starts_with(&[3, 2, 0x23, 7]) || bytes.starts_with(&[7, 0x23, 2, 3]);
    let text = String::from_utf8_lossy(bytes);
    let input = if is_binary { Input::Binary(bytes) } else { Input::Text(&text) };
    // The length decides which names go with the pass, so that all four pairs are tried.
    let mut names = [Names::Tint, Names::Source];
    names.rotate_left(bytes.len() / 4 % 2);
    let mut all = vec![Pass::Inline, Pass::PromoteVars, Pass::RemoveDead, Pass::Robustness];
    all.rotate_left(bytes.len() / 8 % 4);
    for (names, passes) in names.into_iter().zip([vec![], all]) {
        let mut options = ReadOptions::default();
        (options.names, options.passes) = (names, passes);
        // One of the two readings is compact, and the other has its uniformity.
        let is_compact = options.passes.is_empty() == (bytes.len() / 32).is_multiple_of(2);
        options.view = if is_compact { View::Compact } else { View::Tint };
        (options.uniformity, options.source_lines) = (!is_compact, bytes.len() / 64 % 2 == 1);
        let analysis = Analysis::new(input, &options);
        let reading = analysis.reading();
        check(&reading);
        let has_every_function = analysis.outline().functions.iter().all(|it| it.ir.is_some());
        assert!(has_every_function || !reading.ok || !options.passes.is_empty());
        ask_as_the_page_does(&analysis, &reading);
        write_it(input, &reading, &options.passes);
        let mut options = RunOptions::default();
        options.max_steps = Some(2000);
        assert!(reading.ok || !analysis.run(&options).ok);
        analysis.list_run(&options);
    }
    let stages = compare(&[("one", input), ("other", input)], &CompareOptions::default()).stages;
    if let [one, other] = &stages[..] {
        assert!(!one.ok || other.changes.is_empty(), "it differs from itself: {:?}", other.changes);
    }
}

/// As a whole, and then cut down to the first value that has a trace.
fn write_it(input: Input, reading: &Reading, passes: &[Pass]) {
    let mut options = WriteOptions::default();
    options.passes = passes.into();
    let written = write(input, &options);
    assert!(reading.ok || !written.ok);
    assert_eq!(written.ok, !written.binary.is_empty());
    options.extract = reading.traces.first().map(|trace| trace.id.clone());
    if options.extract.is_some() {
        write(input, &options);
    }
}

fn check(reading: &Reading) {
    let lines = reading.assembly.matches(['\n', '\r']).count() as u32 + 1;
    for diagnostic in &reading.diagnostics {
        assert!((1..=lines).contains(&diagnostic.line), "{diagnostic:?} is outside the text");
        assert!(!diagnostic.message.contains(char::is_control), "{diagnostic:?} is not escaped");
    }
    let has_error = reading.diagnostics.iter().any(|found| found.severity == Severity::Error);
    assert_eq!(reading.ok, !has_error);
    assert_eq!(reading.links.len(), reading.ir.lines().count());
    assert!(reading.links.iter().all(|&line| line <= lines));
}

fn ask_as_the_page_does(analysis: &Analysis, reading: &Reading) {
    const SAMPLES: usize = 3;
    for number in 0..analysis.outline().functions.len() {
        let graph = analysis.graph(number).unwrap();
        assert!(graph.edges.iter().all(|edge| (edge.to as usize) < graph.blocks.len()));
    }
    for found in reading.diagnostics.iter().take(SAMPLES) {
        let (line, column) = (found.line, found.column);
        analysis.hover(line, column);
        analysis.completions(line, column);
        analysis
            .id_at(Position { pane: Pane::Assembly, line, column })
            .and_then(|id| analysis.references(&id));
        analysis.inspect(Position { pane: Pane::Assembly, line, column });
        found.route.as_ref().and_then(|cause| analysis.route(cause));
    }
    for trace in reading.traces.iter().take(SAMPLES) {
        analysis.route(&trace.id);
    }
    for line in (1..=reading.links.len()).step_by(reading.links.len() / SAMPLES + 1) {
        analysis.inspect(Position { pane: Pane::Ir, line: line as u32, column: 8 });
        analysis.ir_hover(line as u32, 8);
    }
    // A slice goes back from the last thing that can be selected, and on from the first.
    let selected = |line| analysis.selects(Position { pane: Pane::Ir, line, column: 8 });
    let mut lines = 1..=reading.links.len() as u32;
    if let Some(first) = lines.find_map(selected) {
        let last = lines.rev().find_map(selected).unwrap_or(first.clone());
        analysis.slice_by_name(&first, None, Direction::Forward);
        analysis.slice(&last, ".x", Direction::Backward);
    }
}
