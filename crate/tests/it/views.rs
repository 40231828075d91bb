//! What can be asked of Tint's notation has the same answer in the compact view.

use std::fs;

use spirv_throughline::ide::{Analysis, Pane, Position};
use spirv_throughline::{Input, Names, Pass, Route, View};

use crate::folders::{modules, top};
use crate::options;

fn analysis(text: &str, view: View, passes: &[Pass]) -> Analysis {
    let mut options = options(Names::Source, passes);
    options.view = view;
    Analysis::new(Input::Text(text), &options)
}

/// Each step's role, its place in the assembly, and whether the IR shows it.
fn outline(route: Route) -> Vec<String> {
    let steps = route.origins.iter().chain(&route.steps);
    let mut steps: Vec<_> = steps
        .map(|it| format!("{:?} {:?} {}", it.role, it.place.assembly, it.place.ir.is_some()))
        .collect();
    steps.sort();
    steps
}

#[test]
fn routes_and_twins_are_those_of_tints_notation() {
    let mut routes = 0;
    for (path, text) in ["compact", "examples", "variables", "routes"].into_iter().flat_map(modules)
    {
        for passes in [&[][..], &[Pass::PromoteVars]] {
            let [tint, compact] = [View::Tint, View::Compact].map(|it| analysis(&text, it, passes));
            for id in text.lines().filter_map(|line| Some(line.trim().split_once(" = ")?.0)) {
                let [expected, found] = [&tint, &compact].map(|it| it.route(id).map(outline));
                routes += usize::from(found.is_some());
                assert_eq!(found, expected, "{id} in {path:?} with {passes:?}");
            }
            let [expected, found] = [&tint, &compact].map(|it| it.outline().twins);
            for (line, (expected, found)) in text.lines().zip(expected.iter().zip(&found)) {
                let is_lost = *expected != 0 && *found == 0 && !line.contains("OpLabel");
                assert!(!is_lost, "`{line}` has no twin in {path:?} with {passes:?}");
            }
        }
    }
    assert!(routes > 500);
}

#[test]
fn a_position_is_about_the_innermost_expression() {
    let text = fs::read_to_string(top().join("tests/compact/loop.spvasm")).unwrap();
    let analysis = analysis(&text, View::Compact, &[]);
    let ir = analysis.reading().ir;
    let (line, shown) = (1..).zip(ir.lines()).find(|(_, line)| line.contains("sample(")).unwrap();
    for (word, id, ty) in [
        ("ample(", "%63", "vec4<f32>"),
        ("v + ", "%56", "vec2<f32>"),
        ("+ u.taps", "%62", "vec2<f32>"),
        ("aps[", "%60", "vec4<f32>"),
        ("89]", "%89", "i32"),
        ("yz", "%64", "vec3<f32>"),
    ] {
        let column = shown.find(word).unwrap() as u32 + 1;
        let selected = analysis.selects(Position { pane: Pane::Ir, line, column });
        assert_eq!(selected.as_deref(), Some(id), "{word}");
        let hover = analysis.ir_hover(line, column).unwrap();
        assert_eq!(hover.code, format!("{id}: {ty}"));
        assert!(hover.facts[0].starts_with(&format!("{id} = Op")), "{hover:?}");
    }
}
