//! Small modules that ask for a great deal, and deep ones that would overflow a stack.

use spirv_throughline::{Input, Names, Pass, Reading, read};

use crate::options;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Reads a kernel on a stack that is smaller than wasm's.
fn kernel(declarations: &str, body: &str, passes: &'static [Pass]) -> Reading {
    let text = format!(
        "OpCapability Kernel\n%void = OpTypeVoid\n%bool = OpTypeBool\n%t0 = OpTypeInt 32 0\n%fn = OpTypeFunction %void
        %yes = OpConstantTrue %bool\n%c0 = OpConstant %t0 1\n%two = OpConstant %t0 2\n%ptr = OpTypePointer Function %t0
        {declarations}\n%main = OpFunction %void None %fn\n%entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"
    );
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    thread
        .spawn(move || read(Input::Text(&text), &options(Names::Source, passes)))
        .unwrap()
        .join()
        .unwrap()
}

fn codes(reading: &Reading) -> Vec<&str> {
    reading.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn a_deep_type_is_cut_short_with_its_brackets_balanced() {
    let types = lines(20_000, |n| format!("%t{} = OpTypeArray %t{n} %two", n + 1));
    let reading = kernel(
        &(types + "%null = OpConstantNull %t20000"),
        "%copy = OpCopyObject %t20000 %null",
        &[],
    );
    let line = reading.ir.lines().find(|line| line.contains("%copy")).unwrap();
    assert!(reading.ok && line.len() < 2100 && line.ends_with(", 2>()"), "{line}");
    assert_eq!(
        (line.matches('<').count(), line.matches("<…").count()),
        (line.matches('>').count(), 2)
    );
}

#[test]
fn a_constant_that_doubles_at_each_step_is_named_once_it_is_long() {
    let step = |n: usize| {
        format!(
            "%t{m} = OpTypeStruct %t{n} %t{n} %bool\n%c{m} = OpConstantComposite %t{m} %c{n} %c{n} %yes",
            m = n + 1
        )
    };
    let body = "%a = OpCopyObject %t100 %c100\n%b = OpCopyObject %t100 %null";
    let reading = kernel(&(lines(100, step) + "%null = OpConstantNull %t100"), body, &[]);
    assert!(reading.ok && reading.ir.len() < 50_000);
    assert!(
        reading.ir.contains("  %c7:t7 = let t7(t6(") && reading.ir.contains("%b:t100 = let t100()"),
        "{}",
        reading.ir
    );
}

#[test]
fn a_long_string_is_declared_once() {
    let declarations = format!(
        "%set = OpExtInstImport \"NonSemantic.Notes\"\n%text = OpString \"{}\"",
        "s".repeat(2000)
    );
    let reading =
        kernel(&declarations, &lines(10, |n| format!("%v{n} = OpExtInst %void %set 1 %text")), &[]);
    assert_eq!((reading.ir.matches("sss\"").count(), reading.ir.matches("%text").count()), (1, 11));
}

#[test]
fn merges_that_turn_out_to_be_needless_do_not_count_as_arguments() {
    let cases: String = (0..1500).map(|n| format!(" {n} %k{n}")).collect();
    let body = [
        lines(1500, |n| format!("%v{n} = OpVariable %ptr Function")),
        format!("OpSwitch %two %leave{cases}\n%leave = OpLabel\n"),
        lines(1500, |n| format!("OpStore %v{n} %two")) + "OpReturn\n",
        lines(1500, |n| format!("%k{n} = OpLabel\nOpBranch %after")) + "%after = OpLabel\n",
        lines(1500, |n| format!("%w{n} = OpLoad %t0 %v{n}")),
    ];
    let reading = kernel("", &body.concat(), &[Pass::PromoteVars]);
    assert!(reading.ok && reading.traces.iter().all(|trace| trace.hops.is_empty()));
}

#[test]
fn an_array_costs_nothing_for_the_length_that_it_claims() {
    let declarations = "%many = OpConstant %t0 4000000000\n%big = OpTypeArray %t0 %many\n%null = OpConstantNull %big";
    let reading = kernel(declarations, "%copy = OpCopyObject %big %null", &[]);
    assert!(reading.ir.contains("let array<u32, 4000000000>(0u)"));
}

#[test]
fn ten_thousand_nested_loops_need_no_stack_and_stop_indenting() {
    let enter = lines(10_000, |n| format!("OpBranch %h{n}\n%h{n} = OpLabel"));
    let leave = lines(10_000, |n| {
        format!("OpBranchConditional %yes %h{} %m{n}\n%m{n} = OpLabel", 9_999 - n)
    });
    let body =
        format!("%x = OpVariable %ptr Function\n{enter}OpStore %x %two\n{leave}%y = OpLoad %t0 %x");
    let reading = kernel("", &body, &[Pass::PromoteVars]);
    assert_eq!((codes(&reading), reading.traces[0].hops.len()), (vec![], 10_000));
    assert_eq!(
        reading.ir.lines().map(|line| line.len() - line.trim_start().len()).max(),
        Some(200)
    );
}

#[test]
fn irreducible_cycles_stop_nesting_once_the_search_for_them_is_long() {
    // A chain that runs both ways and is entered at both ends: each pair of ends hides another.
    let cycles = |length| {
        let chain = lines(length, |n| {
            format!("%b{} = OpLabel\nOpBranchConditional %yes %b{n} %b{}", n + 1, n + 2)
        });
        let ends = format!("%b0 = OpLabel\nOpReturn\n%b{} = OpLabel", length + 1);
        let reading =
            kernel("", &format!("OpBranchConditional %yes %b1 %b{length}\n{chain}{ends}"), &[]);
        assert!(reading.diagnostics.is_empty());
        reading.ir.matches("switch %selector").count()
    };
    assert_eq!(cycles(2000), 1000);
    assert!((600..700).contains(&cycles(20_000)));
}

#[test]
fn past_two_million_arguments_values_are_refused_and_variables_stay() {
    let exits = lines(1500, |n| format!("OpBranchConditional %yes %after %g{n}\n%g{n} = OpLabel"));
    let looped = |before: String, inside: String, after: String| {
        format!(
            "{before}OpBranch %head\n%head = OpLabel\n{inside}{exits}OpBranch %head\n%after = OpLabel\n{after}"
        )
    };
    let values = looped(
        String::new(),
        lines(1500, |n| format!("%v{n} = OpCopyObject %t0 %two")),
        lines(1500, |n| format!("%w{n} = OpCopyObject %t0 %v{n}")),
    );
    let variables = looped(
        lines(1500, |n| format!("%v{n} = OpVariable %ptr Function")),
        lines(1500, |n| format!("OpStore %v{n} %two")),
        lines(1500, |n| format!("%w{n} = OpLoad %t0 %v{n}")),
    );
    let reading = kernel("", &values, &[]);
    assert_eq!((codes(&reading), reading.ir.as_str()), (vec!["too-many-arguments"], ""));
    let line = reading.diagnostics[0].line as usize;
    assert!(reading.assembly.lines().nth(line - 1).unwrap().contains("%head"));
    let reading = kernel("", &variables, &[Pass::PromoteVars]);
    assert_eq!((reading.ok, codes(&reading)), (true, vec!["variables-not-promoted"]));
    assert!((1..1500).contains(&reading.ir.matches(" = var ").count()));
}

/// A phi of this name, with an input from each of so many cases.
fn wide_phi(name: &str, inputs: usize) -> String {
    let cases: String = (1..inputs).map(|n| format!(" {n} %k{n}")).collect();
    let blocks =
        lines(inputs, |n| format!("%k{n} = OpLabel\n%v{n} = OpIAdd %t0 %two %two\nOpBranch %end"));
    let inputs: String = (0..inputs).map(|n| format!(" %v{n} %k{n}")).collect();
    format!("OpSwitch %two %k0{cases}\n{blocks}%end = OpLabel\n%{name} = OpPhi %t0{inputs}")
}

#[test]
fn traces_that_repeat_a_long_name_are_left_out_past_their_limit() {
    let name = "x".repeat(100_000);
    let [few, many] = [100, 400].map(|inputs| kernel("", &wide_phi(&name, inputs), &[]));
    assert_eq!((codes(&few), few.traces.len()), (vec![], 101));
    assert_eq!((codes(&many), many.traces.len()), (vec!["traces-too-large"], 0));
    assert!(many.ok && many.ir.contains(&name));
}

#[test]
fn a_long_name_used_often_is_refused_past_the_limit_on_text() {
    let name = format!(
        "OpName %long \"{}\"\n%long = OpTypeStruct %t0\n%null = OpUndef %long",
        "n".repeat(200_000)
    );
    let reading = kernel(&name, &lines(1400, |n| format!("%v{n} = OpCopyObject %long %null")), &[]);
    assert_eq!((codes(&reading), reading.ir.as_str()), (vec!["output-too-large"], ""));
}
