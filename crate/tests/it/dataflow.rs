//! Slices and uniformity, on the shaders of `tests/dataflow`, whose comments say what is right.
//!
//! `//= a.x depends on b, c` and `//= a affects nothing` give the ports of a slice. `//! uv.x` stands
//! on each line that gets a warning, and names where its cause starts. Each `.spv` is made by
//! `glslang -V -g --target-env vulkan1.1`, and has its source in it.

use std::fs;

use spirv_throughline::ide::Analysis;
use spirv_throughline::{Direction, Input, Lanes, Names, Pass, Role, Route, View};

use crate::folders::top;
use crate::options;

/// A shader's source, and its analyses with each set of passes.
fn analyses(name: &str) -> (String, Vec<Analysis>) {
    let path = top().join("tests/dataflow").join(name);
    let (source, binary) =
        (fs::read_to_string(&path).unwrap(), fs::read(path.with_extension("spv")).unwrap());
    assert!(
        binary.windows(source.len()).any(|it| it == source.as_bytes()),
        "{name} is not compiled"
    );
    let choices = [
        (&[][..], View::Tint),
        (&[Pass::PromoteVars], View::Compact),
        (&[Pass::Inline, Pass::PromoteVars], View::Tint),
    ];
    let all = choices.map(|(passes, view)| {
        let mut options = options(Names::Source, passes);
        (options.uniformity, options.view) = (true, view);
        Analysis::new(Input::Binary(&binary), &options)
    });
    (source, all.into())
}

fn ports(route: &Route) -> Vec<&str> {
    let mut names: Vec<_> =
        route.origins.iter().filter_map(|it| it.text.split(',').next()).collect();
    names.sort();
    names
}

#[test]
fn each_slice_has_the_inputs_or_outputs_that_its_comment_gives() {
    let (mut checked, mut faults) = (0, Vec::new());
    for name in
        ["components.frag", "operations.frag", "calls.frag", "branches.comp", "emitted.geom"]
    {
        let (source, analyses) = analyses(name);
        for claim in source.lines().filter_map(|line| line.trim().strip_prefix("//= ")) {
            let ((id, list), direction) = match claim.split_once(" depends on ") {
                Some(parts) => (parts, Direction::Backward),
                None => (claim.split_once(" affects ").unwrap(), Direction::Forward),
            };
            let mut expected: Vec<_> = list.split(", ").filter(|&it| it != "nothing").collect();
            expected.sort();
            for (passes, analysis) in analyses.iter().enumerate() {
                let route = analysis.slice_by_name(id, None, direction);
                if !route.ok || ports(&route) != expected {
                    faults
                        .push(format!("{name}, {passes} passes: {claim}, not {:?}", ports(&route)));
                }
                checked += 1;
            }
        }
    }
    assert!(faults.is_empty() && checked > 100, "{faults:#?}");
}

#[test]
fn the_marked_lines_get_a_warning_and_no_others_do() {
    for (name, code) in [
        ("derivatives.frag", "divergent-derivative"),
        ("barriers.comp", "divergent-barrier"),
        ("groups.comp", "divergent-barrier"),
    ] {
        let (source, analyses) = analyses(name);
        let marked = (1..)
            .zip(source.lines())
            .filter_map(|(number, line)| Some((number, line.split_once("//! ")?.1)));
        let marked: Vec<(u32, &str)> = marked.collect();
        for (passes, analysis) in analyses.iter().enumerate() {
            let warnings = analysis.reading().diagnostics;
            assert!(warnings.iter().all(|warning| warning.code == code), "{warnings:?}");
            let mut causes: Vec<_> = warnings
                .iter()
                .map(|it| analysis.route(it.route.as_ref().unwrap()).unwrap())
                .collect();
            let line = |cause: &Route| cause.source.as_ref().unwrap().line;
            causes.sort_by_key(line);
            let lines = Vec::from_iter(marked.iter().map(|it| it.0));
            assert_eq!(Vec::from_iter(causes.iter().map(line)), lines, "{name}, {passes} passes");
            for (cause, (_, start)) in causes.iter().zip(&marked) {
                let first = &cause.origins[0];
                assert!(first.role == Role::Origin && first.text.contains(start), "{cause:#?}");
            }
        }
    }
}

#[test]
fn the_arrows_of_a_cause_lead_from_its_input_to_its_instruction() {
    let analysis = &analyses("derivatives.frag").1[0];
    for warning in analysis.reading().diagnostics {
        let cause = analysis.route(&warning.route.unwrap()).unwrap();
        let mut reached = vec![cause.origins[0].place.ir.unwrap().line];
        for arrow in &cause.arrows {
            assert!(reached.contains(&arrow.from), "{cause:#?}");
            reached.push(arrow.to);
        }
        assert_eq!(reached.last(), Some(&cause.steps[0].place.ir.unwrap().line));
        assert_eq!(cause.steps[0].place.assembly.line, warning.line);
    }
}

#[test]
fn a_flat_input_is_divergent_between_quads_and_a_uniform_is_not_listed() {
    let reading = analyses("derivatives.frag").1[0].reading();
    let within = |phrase: &str| {
        let line = 1 + reading.ir.lines().position(|line| line.contains(phrase)).unwrap() as u32;
        let mut all = reading.divergent.iter().flatten();
        all.find(|found| found.place.ir.unwrap().line == line).map(|found| found.within)
    };
    let expected = [Some(Lanes::Quad), Some(Lanes::Subgroup), Some(Lanes::Workgroup), None];
    assert_eq!(["load %uv", "load %kind", "subgroupAny", "load %i"].map(within), expected);
}

#[test]
fn a_component_that_a_type_lacks_is_an_error_that_names_the_type() {
    let analysis = &analyses("components.frag").1[0];
    let slice = |id| analysis.slice_by_name(id, None, Direction::Backward);
    for (id, message) in [
        ("%turned.z", "%turned has no component .z: its type is vec2<f32>"),
        ("p.table[4]", "%p.table has no component [4]: its type is "),
        ("mixed.xy.x", "%mixed has no component .xy.x"),
        ("mixed[", "%mixed has no component ["),
        ("nothing.x", "the module has no value %nothing"),
    ] {
        let route = slice(id);
        assert!(!route.ok && route.diagnostics[0].message.starts_with(message), "{route:?}");
    }
    assert_eq!(["mixed.b", "mixed[2]", "%mixed.2"].map(|id| slice(id).id), ["%mixed.z"; 3]);
}

fn slice_of_text(text: &str, id: &str, view: View) -> Route {
    let mut options = options(Names::Source, &[]);
    options.view = view;
    Analysis::new(Input::Text(text), &options).slice_by_name(id, None, Direction::Backward)
}

#[test]
fn a_slice_in_the_compact_view_lists_no_expression_that_another_step_holds() {
    let text = fs::read_to_string(top().join("tests/compact/paths.spvasm")).unwrap();
    let route = slice_of_text(&text, "%sum", View::Compact);
    assert_eq!(
        Vec::from_iter(route.steps[1..].iter().map(|step| &step.text)),
        [
            "%scaled = uv * u.gain",
            "color = %scaled",
            "%may_change = color.x",
            "%may_change + %scaled.y"
        ]
    );
}

#[test]
fn a_port_that_has_only_a_number_says_where_it_is_bound() {
    let text = fs::read_to_string(top().join("tests/compact/paths.spvasm")).unwrap();
    let text = text.replace("%uv", "%77").replace("OpMemberName %Block 0 \"gain\"", "");
    let route = slice_of_text(&text, "%position", View::Tint);
    assert!(route.summary.starts_with("%position depends on %77."), "{}", route.summary);
    assert_eq!(route.origins[0].text, "%77, an input (location 0)");
    assert_eq!(route.inputs.unwrap(), ["77"]);
    assert_eq!(slice_of_text(&text, "u.m0", View::Compact).id, "%u[0]");
}

#[test]
fn past_the_limit_on_variables_times_calls_nothing_is_missed() {
    const COUNT: usize = 520;
    let each = |line: &dyn Fn(usize) -> String| String::from_iter((0..COUNT).map(line));
    let globals = each(&|at| format!("%g{at} = OpVariable %private Private\n"));
    let calls = each(&|at| format!("%call{at} = OpFunctionCall %void %clear\n"));
    let loads = each(&|at| format!("%load{at} = OpLoad %float %g{at}\n"));
    let stores = each(&|at| format!("OpStore %g{at} %zero\n"));
    let text = format!(
        "OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint Fragment %main \"main\" %x
        %void = OpTypeVoid  %bool = OpTypeBool  %float = OpTypeFloat 32  %zero = OpConstant %float 0
        %action = OpTypeFunction %void  %private = OpTypePointer Private %float
        %input = OpTypePointer Input %float  %x = OpVariable %input Input
        {globals} %last = OpVariable %private Private
        %main = OpFunction %void None %action  %entry = OpLabel
        {calls} {loads} %given = OpLoad %float %x  %is_low = OpFOrdLessThan %bool %given %zero
        OpSelectionMerge %end None  OpBranchConditional %is_low %then %end
        %then = OpLabel  OpStore %last %zero  OpBranch %end
        %end = OpLabel  %result = OpLoad %float %last  OpReturn  OpFunctionEnd
        %clear = OpFunction %void None %action  %start = OpLabel  {stores} OpReturn  OpFunctionEnd"
    );
    let mut options = options(Names::Source, &[]);
    options.uniformity = true;
    let analysis = Analysis::new(Input::Text(&text), &options);
    assert!(analysis.reading().divergent.unwrap().iter().any(|found| found.name == "%result"));
    let route = analysis.slice_by_name("%result", Some(Names::Source), Direction::Backward);
    assert!(route.summary.contains("too intricate"), "{}", route.summary);
    assert_eq!(route.inputs.unwrap(), ["x"]);
}

#[test]
fn a_member_of_a_block_with_no_name_goes_by_its_own() {
    let route =
        analyses("emitted.geom").1[0].slice_by_name("gl_PointSize", None, Direction::Backward);
    assert!(route.summary.starts_with("gl_PointSize depends on "), "{}", route.summary);
}

#[test]
fn a_promoted_load_has_its_stores_in_a_module_with_an_error() {
    let text = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
        %bool = OpTypeBool  %true = OpConstantTrue %bool  %pointer = OpTypePointer Function %bool
        %type = OpTypeFunction %bool  %f = OpFunction %bool None %type  %entry = OpLabel
        %v = OpVariable %pointer Function  OpStore %v %true  %loaded = OpLoad %bool %v
        OpSelectionMerge %end None  OpBranchConditional %loaded %then %end
        %then = OpLabel  %inner = OpLogicalNot %bool %loaded  OpBranch %end
        %end = OpLabel  OpReturnValue %inner  OpFunctionEnd";
    let options = options(Names::Source, &[Pass::Inline, Pass::PromoteVars]);
    let route = Analysis::new(Input::Text(text), &options).route_by_name("%loaded", None);
    assert!(!route.ok);
    assert_eq!(route.origins[0].text, "OpStore writes %true to %v");
}
