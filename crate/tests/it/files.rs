//! File tests: each `.spvasm` under `tests/` has what it should give beside it, in a `.ir` file.
//!
//! Comments in the module choose what is shown: `; names: source`, `; passes: promote-vars`,
//! `; view: compact`, `; source lines`, and any number of `; route: %id`. `UPDATE_EXPECT=1` rewrites the expected files.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;

use expect_test::expect_file;
use spirv_throughline::ide::{Analysis, Pane, Position};
use spirv_throughline::{Input, Names, Pass, Range, Role, read};

use crate::folders::{modules, top};
use crate::told::tell;
use crate::{PIPELINES, complete, options, whole};

fn show(text: &str) -> String {
    let settings = |key: &'static str| text.lines().filter_map(move |line| line.strip_prefix(key));
    let names = settings("; names: ").next().map_or(Names::Tint, |names| names.parse().unwrap());
    let passes: Vec<_> = settings("; passes: ").map(|pass| pass.parse().unwrap()).collect();
    let mut options = options(names, &passes);
    options.view = settings("; view: ").next().unwrap_or("tint").parse().unwrap();
    options.source_lines = settings("; source lines").next().is_some();
    let analysis = Analysis::new(Input::Text(text), &options);
    let reading = analysis.reading();
    let mut shown = reading.ir;
    for found in reading.diagnostics {
        writeln!(shown, "# {}:{}: {:?}: {}", found.line, found.column, found.severity, found.code)
            .unwrap();
    }
    for id in settings("; route: ") {
        shown += &tell(&analysis.route(id).unwrap_or_else(|| panic!("{id} has no route")));
    }
    shown
}

const FOLDERS: [&str; 8] =
    ["compact", "examples", "structure", "notation", "variables", "routes", "passes", "faulty"];

#[test]
fn each_module_gives_its_expected_file() {
    for (path, text) in FOLDERS.into_iter().flat_map(modules) {
        expect_file![path.with_extension("ir")].assert_eq(&show(&text));
    }
}

/// A module after each pipeline that gives it another IR.
fn distinct_analyses(text: &str) -> impl Iterator<Item = (&'static [Pass], Analysis)> {
    let mut seen = HashSet::new();
    let analyse = move |passes| Analysis::new(Input::Text(text), &options(Names::Source, passes));
    let analyses = PIPELINES.into_iter().map(move |passes| (passes, analyse(passes)));
    analyses.filter(move |(_, analysis)| seen.insert(analysis.reading().ir))
}

#[test]
fn traces_are_complete_and_routes_are_whole() {
    let folders = FOLDERS.into_iter().filter(|&folder| folder != "faulty").chain(["valid"]);
    for (path, text) in folders.flat_map(modules) {
        for (passes, analysis) in distinct_analyses(&text) {
            let reading = analysis.reading();
            assert!(reading.ok, "{path:?}: {:?}", reading.diagnostics);
            // Other passes put one id's value where the assembly has another.
            let keeps_ids = passes.iter().all(|&pass| pass == Pass::PromoteVars);
            let check = if keeps_ids { complete::check } else { complete::check_arguments };
            assert_eq!(check(&reading), Ok(()), "{path:?} with {passes:?}");
            assert_eq!(
                whole::check(&analysis, &reading.ir, |_| {}).err(),
                None,
                "{path:?} with {passes:?}"
            );
        }
    }
}

#[test]
fn the_completeness_check_notices_a_missing_exit() {
    let mut reading = read(Input::Text(&multi_exit()), &options(Names::Source, &[]));
    reading.traces[0].hops[0].exits.pop();
    assert!(complete::check(&reading).is_err());
}

#[test]
fn the_wholeness_check_notices_a_missing_exit_arrival_or_arrow() {
    let analysis = Analysis::new(Input::Text(&multi_exit()), &options(Names::Source, &[]));
    let check = |alter| whole::check(&analysis, &analysis.reading().ir, alter);
    assert_eq!(check(|_| {}), Ok(2));
    assert!(check(|route| _ = route.steps.remove(2)).unwrap_err().contains("lacks the exit"));
    assert!(check(|route| _ = route.steps.remove(3)).unwrap_err().contains("lacks the arrival"));
    assert!(check(|route| _ = route.arrows.remove(0)).unwrap_err().contains("lacks the arrow"));
}

/// The page asks about wherever the cursor is, in any module.
#[test]
fn every_position_has_an_answer() {
    let mut routes = 0;
    let texts = FOLDERS.iter().chain(&["valid", "invalid"]).flat_map(|folder| modules(folder));
    for (_, text) in texts {
        for analysis in distinct_analyses(&text).map(|(_, analysis)| analysis) {
            let reading = analysis.reading();
            assert_eq!(analysis.outline().twins.len(), reading.assembly.split('\n').count());
            for (pane, text) in [(Pane::Assembly, &reading.assembly), (Pane::Ir, &reading.ir)] {
                for (line, content) in
                    (0..).zip([""].into_iter().chain(text.lines()).chain(["", ""]))
                {
                    for column in (0..content.len().min(120) as u32 + 2).step_by(7) {
                        let route = analysis.inspect(Position { pane, line, column }).route;
                        routes += usize::from(route.is_some());
                        assert!(route.is_none_or(|route| route.steps[0].role == Role::Definition));
                    }
                }
            }
        }
    }
    assert!(routes > 1000);
}

fn multi_exit() -> String {
    fs::read_to_string(top().join("tests/examples/multi-exit.spvasm")).unwrap()
}

#[test]
fn a_value_that_leaves_a_loop_has_one_hop_with_both_exits() {
    let reading = read(Input::Text(&multi_exit()), &options(Names::Tint, &[]));
    let [trace] = &reading.traces[..] else { panic!("{:?}", reading.traces) };
    let [hop] = &trace.hops[..] else { panic!("{trace:?}") };
    assert_eq!((trace.id.as_str(), hop.control.as_str(), &hop.into), ("%sum", "loop_1", &None));
    let exits: Vec<_> =
        hop.exits.iter().map(|exit| (exit.ir.unwrap().line, exit.assembly.line)).collect();
    assert_eq!(exits, [(8, 24), (11, 26)]);
    assert_eq!(hop.arrives.ir, Some(Range { line: 3, column: 5, end_line: 3, end_column: 7 }));
    assert_eq!((reading.links[7], trace.uses[0].assembly.line), (24, 32));
}

#[test]
fn a_terminator_says_where_it_goes_and_an_added_line_says_why() {
    let analysis = Analysis::new(Input::Text(&multi_exit()), &options(Names::Source, &[]));
    let inspect = |pane, line| analysis.inspect(Position { pane, line, column: 1 });
    for exit in [inspect(Pane::Ir, 8), inspect(Pane::Assembly, 24)] {
        assert_eq!(exit.target.unwrap().text, "Leaves loop_1");
    }
    assert_eq!(inspect(Pane::Ir, 8).route.unwrap().id, "%sum");
    let text =
        fs::read_to_string(top().join("tests/examples/conditional-back-edge.spvasm")).unwrap();
    let analysis = Analysis::new(Input::Text(&text), &options(Names::Source, &[]));
    let added = analysis.inspect(Position { pane: Pane::Ir, line: 20, column: 1 }).added;
    assert!(added.unwrap().contains("break_if"));
}

#[test]
fn a_route_knows_its_source_line_and_variable() {
    let text =
        fs::read_to_string(top().join("tests/examples/nonsemantic-debug-info.spvasm")).unwrap();
    let route =
        Analysis::new(Input::Text(&text), &options(Names::Source, &[])).route("%doubled").unwrap();
    let source = route.source.unwrap();
    assert_eq!(
        (source.file.as_str(), source.line, route.variable.as_deref()),
        ("pad.comp", 4, Some("doubled"))
    );
}

/// An `ir` block that follows `<!-- FILE -->` in the docs is a run of lines of that expected file.
#[test]
fn the_docs_quote_what_is_printed() {
    let mut quotes = 0;
    for page in
        ["README.md", "docs/compact.md", "docs/ir.md", "docs/passes.md", "docs/variables.md"]
    {
        let text = fs::read_to_string(top().join(page)).unwrap();
        assert_eq!(
            text.matches("```ir\n").count(),
            text.matches(" -->\n```ir\n").count(),
            "{page}"
        );
        for (before, after) in text
            .match_indices(" -->\n```ir\n")
            .map(|(at, mark)| (&text[..at], &text[at + mark.len()..]))
        {
            let file =
                fs::read_to_string(top().join(before.rsplit("<!-- ").next().unwrap())).unwrap();
            let trimmed = |text: &str| {
                text.lines().map(|line| format!("\n{}", line.trim())).collect::<String>()
            };
            for run in after.split("```").next().unwrap().split("…\n") {
                assert!(trimmed(&file).contains(trimmed(run).trim_end()), "{page} quotes:\n{run}");
            }
            quotes += 1;
        }
    }
    assert!(quotes > 5);
}
