//! How a route is asked for: by a click, by its id, or by a name that the IR prints.

use std::fs;

use spirv_throughline::ide::{Analysis, Pane, Position};
use spirv_throughline::{Input, Names, Pass, Role, Route, RouteOptions, route};

use crate::folders::top;
use crate::options;

fn text(path: &str) -> String {
    fs::read_to_string(top().join(path)).unwrap()
}

fn followed_variables() -> Analysis {
    let text = text("web/page/examples/variables.spvasm");
    Analysis::new(Input::Text(&text), &options(Names::Source, &[Pass::PromoteVars]))
}

/// The route of a click on the last word of a phrase.
fn click(analysis: &Analysis, pane: Pane, phrase: &str) -> Route {
    let reading = analysis.reading();
    let text = if pane == Pane::Ir { reading.ir } else { reading.assembly };
    let mut lines = (1..).zip(text.lines());
    let (line, at) = lines.find_map(|(number, line)| Some((number, line.find(phrase)?))).unwrap();
    let column = (at + phrase.len()) as u32;
    analysis.inspect(Position { pane, line, column }).route.unwrap()
}

/// The lines of the IR that the steps of one role are on, without their comments.
fn shown(analysis: &Analysis, route: &Route, role: Role) -> Vec<String> {
    let ir = analysis.reading().ir;
    let ranges = route.steps.iter().filter(|it| it.role == role).filter_map(|it| it.place.ir);
    let lines = ranges.map(|range| ir.lines().nth(range.line as usize - 1).unwrap());
    lines.map(|line| line.split('#').next().unwrap().trim().into()).collect()
}

#[test]
fn a_constant_that_a_variable_carries_has_a_route_through_its_exit() {
    let analysis = followed_variables();
    let eight = click(&analysis, Pane::Ir, "exit_loop 8u");
    assert_eq!(shown(&analysis, &eight, Role::Exit), ["exit_loop 8u"]);
    let zero = click(&analysis, Pane::Ir, "next_iteration 0u");
    assert_eq!(shown(&analysis, &zero, Role::Exit), ["next_iteration 0u", "exit_loop %i_1"]);
}

#[test]
fn a_loaded_value_goes_on_through_the_variable_that_it_is_stored_to() {
    let analysis = followed_variables();
    let route = click(&analysis, Pane::Assembly, "OpStore %found %index");
    assert_eq!(shown(&analysis, &route, Role::Exit), ["exit_loop %i_1"]);
    assert_eq!(shown(&analysis, &route, Role::Use).last().unwrap(), "store %out, %found_1");
}

#[test]
fn a_removed_store_shows_the_value_that_it_stored() {
    let analysis = followed_variables();
    let stores = shown(&analysis, &analysis.route("%i").unwrap(), Role::Store);
    assert_eq!(stores, ["next_iteration 0u", "%next:u32 = spirv.add<u32> %i_1, 1u"]);
}

#[test]
fn each_route_that_a_step_offers_can_be_asked_for_and_starts_at_that_step() {
    let text = text("tests/routes/members.spvasm");
    let analysis = Analysis::new(Input::Text(&text), &options(Names::Source, &[]));
    let buffer = analysis.route("%buf").unwrap();
    let offered = buffer.steps.iter().filter_map(|step| Some((step, step.route.as_ref()?)));
    let ids = offered.map(|(step, id)| {
        let own = analysis.route(id).unwrap();
        assert_eq!(own.steps[0].place.assembly.line, step.place.assembly.line);
        own.id
    });
    assert_eq!(Vec::from_iter(ids), ["store:42", "%b", "%a", "store:45"]);
    assert_eq!(analysis.route("OpStore on line 42"), analysis.route("store:42"));
}

/// Tint's names number `%7` as `%2` and `%2` as `%3`, and the label `%3` has no value.
const NUMBERED: &str = "OpCapability Kernel
    %uint = OpTypeInt 32 0
    %fn = OpTypeFunction %uint %uint
    %f = OpFunction %uint None %fn
    %7 = OpFunctionParameter %uint
    %3 = OpLabel
    %2 = OpIAdd %uint %7 %7
    OpReturnValue %2
    OpFunctionEnd";

fn ask(text: &str, name: &str, names: Names) -> (String, Vec<(&'static str, String)>) {
    let mut asked = RouteOptions::default();
    asked.read.names = names;
    let Route { id, diagnostics, .. } = route(Input::Text(text), name, &asked);
    (id, diagnostics.into_iter().map(|found| (found.code, found.message)).collect())
}

#[test]
fn a_name_with_two_readings_gets_a_warning_that_gives_both() {
    let (id, found) = ask(NUMBERED, "%2", Names::Tint);
    let [("ambiguous-name", message)] = &found[..] else { panic!("{found:?}") };
    assert!(id == "%2" && message.contains("%2, on line 7") && message.contains("%7 on line 5"));
    assert_eq!(ask(NUMBERED, "%2", Names::Source), ("%2".into(), vec![]));
    let (id, found) = ask(NUMBERED, "%3", Names::Tint);
    assert_eq!((id.as_str(), found[0].0), ("%2", "ambiguous-name"));
}

#[test]
fn a_name_that_only_the_ir_has_gives_the_route_of_its_value() {
    let text = text("tests/examples/multi-exit.spvasm");
    for names in [Names::Source, Names::Tint] {
        assert_eq!(ask(&text, "sum_1", names), ("%sum".into(), vec![]));
    }
    for name in ["%nothing", "%body", "store:1", "store:99999999999", ""] {
        assert_eq!(ask(&text, name, Names::Source).1[0].0, "no-such-value", "{name}");
    }
}
