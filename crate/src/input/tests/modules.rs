//! Several modules in one text.

use std::sync::Arc;

use expect_test::expect;

use super::{Outcome, clean_binary, clean_text};
use crate::diagnostic::Findings;
use crate::input::Modules;
use crate::{Input, ReadOptions, read};

fn small(model: &str, constant: u32) -> String {
    format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint {model} %main \"main\"\n\
         %int = OpTypeInt 32 1\n%k = OpConstant %int {constant}\n"
    )
}

/// Each module's name and last instruction.
fn listed(text: &str) -> String {
    let mut modules = Modules::split(Input::Text(text));
    let lines = (0..modules.entries.len()).map(|index| {
        let mut findings = Findings::default();
        let loaded = modules.load(index, &mut findings);
        let shown = loaded.module.instructions.values().map(|last| last.span.of(&loaded.text));
        let last = shown.rev().find(|text| !text.is_empty()).unwrap();
        format!("{:?}: {last}\n", modules.entries[index].name)
    });
    lines.collect()
}

#[test]
fn an_optimizers_stage_is_named_after_the_pass_that_made_it() {
    let [a, b, c] = [1, 2, 3].map(|constant| small("Vertex", constant));
    let text = format!(
        "; IR before pass ccp\n{a}\n; IR before pass dce\n; SPIR-V\n{b}\n; IR after last pass\n{c}"
    );
    expect![[r#"
        None: %k = OpConstant %int 1
        Some("ccp"): %k = OpConstant %int 2
        Some("dce"): %k = OpConstant %int 3
    "#]]
    .assert_eq(&listed(&text));
}

#[test]
fn a_module_in_a_post_is_named_by_its_heading_or_its_entry_point() {
    let [a, b, c] = [small("Vertex", 1), small("Vertex", 2), small("Fragment", 3)];
    let text = format!("Before:\n```\n{a}```\n## After\n```\n{b}```\nAnd one more.\n```\n{c}```");
    expect![[r#"
        Some("Before"): %k = OpConstant %int 1
        Some("After"): %k = OpConstant %int 2
        Some("Fragment \"main\""): %k = OpConstant %int 3
    "#]]
    .assert_eq(&listed(&text));
}

#[test]
fn a_diff_is_two_modules_and_the_new_one_is_read() {
    let text = small("Vertex", 1).replace("%k", "-%k") + "+%k = OpConstant %int 2\n";
    expect![[r#"
        Some("before"): %k = OpConstant %int 1
        Some("after"): %k = OpConstant %int 2
    "#]]
    .assert_eq(&listed(&text));
    let modules = read(Input::Text(&text), &ReadOptions::default()).modules.unwrap();
    assert_eq!(modules.iter().map(|module| module.chosen).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn each_block_of_code_is_a_piece() {
    let text = "Was:\n```\n%a = OpLabel\nOpReturn\n```\nIs:\n```\n%a = OpLabel\nOpKill\n```";
    expect![[r#"
        Some("Was"): OpReturn
        Some("Is"): OpKill
    "#]]
    .assert_eq(&listed(text));
}

#[test]
fn a_chosen_module_is_read_with_no_warning() {
    let hex: String = clean_binary().iter().map(|byte| format!("{byte:02x}")).collect();
    for text in [small("Vertex", 1) + &clean_text(), format!("{}\n\nand\n\n{hex}", &hex[..56])] {
        let outcome = Outcome::of_module(Input::Text(&text), Some(2));
        assert_eq!(outcome.difference_from_clean(), None);
        assert!(!outcome.report().contains("more-modules"));
    }
}

#[test]
fn a_module_that_is_not_there_is_an_error() {
    let two = small("Vertex", 1).repeat(2);
    let report = |input, number| Outcome::of_module(input, Some(number)).report();
    let binary = clean_binary();
    let reports = [
        report(Input::Text(&two), 3),
        report(Input::Text(&two), 0),
        report(Input::Binary(&binary), 2),
    ];
    expect![[r#"
        1:1: Error no-such-module: there is no module 3: the input holds 2, counted from 1
        1:1: Error no-such-module: there is no module 0: the input holds 2, counted from 1
        1:1: Error no-such-module: there is no module 2: the input holds only one
    "#]]
    .assert_eq(&reports.concat());
}

#[test]
fn the_modules_of_a_text_share_it() {
    let text = small("Vertex", 1).repeat(2);
    let mut modules = Modules::split(Input::Text(&text));
    let [first, second] = [0, 1].map(|index| modules.load(index, &mut Findings::default()));
    assert!(Arc::ptr_eq(&first.text, &second.text) && Arc::ptr_eq(&first.lines, &second.lines));
}
