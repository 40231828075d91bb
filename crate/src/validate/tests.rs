//! Holds the stage to the modules in `tests/valid` and `tests/invalid`, to the recorded verdicts of
//! `spirv-val`, and the documentation to the codes.

#[path = "../../tests/it/folders.rs"]
pub(crate) mod folders;

use std::fmt::Write;
use std::fs;

use expect_test::expect_file;

use self::folders::{modules, top};
use crate::cfg::Program;
use crate::diagnostic::Findings;
use crate::text::Lines;
use crate::{Diagnostic, Input, Severity, limits, reader, spirv};

fn check(text: &str) -> (Program, Vec<Diagnostic>) {
    let mut findings = Findings::default();
    let loaded = crate::input::load(Input::Text(text), &mut findings);
    let program = super::check(&loaded.module, &mut findings);
    let mut errors = findings.locate(&Lines::new(&loaded.text));
    errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
    (program, errors)
}

fn is_sound(program: &Program) -> bool {
    program.functions.iter().all(|function| function.sound)
}

fn show(program: &Program, errors: &[Diagnostic]) -> String {
    let mut text = String::new();
    for Diagnostic { line, column, code, message, related, edge, .. } in errors {
        writeln!(text, "{line}:{column}: {code}: {message}").unwrap();
        for place in related {
            writeln!(text, "  {}:{}: {}", place.line, place.column, place.message).unwrap();
        }
        if let Some(edge) = edge {
            writeln!(text, "  edge: {} -> {}", edge.from, edge.to).unwrap();
        }
    }
    let sound = program.functions.iter().filter(|function| function.sound).count();
    let (all, faulty) = (program.functions.len(), program.faulty.len());
    writeln!(text, "sound functions: {sound} of {all}; faulty operands: {faulty}").unwrap();
    text
}

#[test]
fn invalid_modules_are_refused_at_their_marked_lines() {
    for (path, text) in modules("invalid") {
        let (program, errors) = check(&text);
        assert!(!errors.is_empty(), "{path:?} is accepted");
        for error in &errors {
            let line = text.lines().nth(error.line as usize - 1).unwrap();
            assert!(line.ends_with("; <- here"), "{path:?}: {error:?}");
        }
        expect_file![path.with_extension("err")].assert_eq(&show(&program, &errors));
    }
}

#[test]
fn valid_modules_are_accepted() {
    for (path, text) in modules("valid") {
        let (program, errors) = check(&text);
        assert_eq!(errors, [], "{path:?}");
        assert!(is_sound(&program) && program.faulty.is_empty(), "{path:?}");
    }
}

/// A shader with one function, whose blocks are written as in `tests/verdicts.txt`.
pub(crate) fn shader(blocks: &str) -> String {
    let mut text = "OpCapability Shader\nOpMemoryModel Logical GLSL450\n%void = OpTypeVoid
%bool = OpTypeBool\n%int = OpTypeInt 32 0\n%true = OpConstantTrue %bool\n%zero = OpConstant %int 0
%type = OpTypeFunction %void\n%main = OpFunction %void None %type\n"
        .to_owned();
    for (number, block) in blocks.split('|').enumerate() {
        writeln!(text, "%b{number} = OpLabel").unwrap();
        for instruction in block.split(',') {
            text += &match instruction.split_whitespace().collect::<Vec<_>>()[..] {
                ["merge", merge] => format!("OpSelectionMerge %b{merge} None\n"),
                ["merge", merge, next] => format!("OpLoopMerge %b{merge} %b{next} None\n"),
                ["to", target] => format!("OpBranch %b{target}\n"),
                ["to", yes, no] => format!("OpBranchConditional %true %b{yes} %b{no}\n"),
                ["switch", default, ref cases @ ..] => {
                    let cases = cases.iter().zip(0..).map(|(case, at)| format!(" {at} %b{case}"));
                    format!("OpSwitch %zero %b{default}{}\n", cases.collect::<String>())
                }
                ["return"] => "OpReturn\n".into(),
                _ => panic!("cannot read {instruction}"),
            };
        }
    }
    text + "OpFunctionEnd\n"
}

#[test]
fn random_graphs_get_the_verdicts_of_spirv_val() {
    let verdicts = fs::read_to_string(top().join("tests/verdicts.txt")).unwrap();
    for line in verdicts.lines().filter(|line| !line.starts_with('#')) {
        let (verdict, blocks) = line.split_once(':').unwrap();
        let (program, errors) = check(&shader(blocks));
        assert_eq!(errors.is_empty(), verdict == "valid", "{line}: {errors:?}");
        let only_order = errors.iter().all(|error| error.code == "block-before-dominator");
        assert_eq!(is_sound(&program), only_order, "{line}: {errors:?}");
    }
}

#[test]
fn nesting_is_refused_just_past_its_limit() {
    let errors_at_depth = |depth: u32| {
        let headers = (0..depth).map(|at| format!("merge {0}, to {1} {0}", 2 * depth - at, at + 1));
        let merges = (depth..2 * depth).map(|at| format!("to {}", at + 1));
        let blocks: Vec<_> = headers.chain(merges).chain(["return".into()]).collect();
        check(&shader(&blocks.join("|"))).1.iter().map(|error| error.code).collect::<Vec<_>>()
    };
    assert_eq!(errors_at_depth(limits::NESTING), [""; 0]);
    assert_eq!(errors_at_depth(limits::NESTING + 1), ["nesting-too-deep"]);
    assert_eq!(errors_at_depth(20_000), ["nesting-too-deep"]);
}

#[test]
fn a_long_path_keeps_its_two_ends() {
    let chain: String = (3..40).map(|next| format!("to {next}|")).collect();
    let text = shader(&format!("merge 39, to 1 2|to 39|{chain}return"))
        .replace("%b1 = OpLabel", "%b1 = OpLabel\n%flag = OpLogicalNot %bool %true")
        .replace("OpReturn", "%copy = OpCopyObject %bool %flag\nOpReturn");
    let message = &check(&text).1[0].message;
    assert!(message.contains(": %b0 -> %b2 -> %b3 -> ... -> %b28 -> "), "{message}");
    assert!(message.ends_with("%b38 -> %b39"), "{message}");
}

#[test]
fn the_documentation_lists_exactly_the_codes() {
    let page = fs::read_to_string(top().join("docs/diagnostics.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    let mut listed: Vec<_> = rows.map(|(code, _)| code).collect();
    let stages = [
        limits::ALL_CODES,
        crate::routes::ALL_CODES,
        crate::divergence::ALL_CODES,
        crate::run::codes::ALL_CODES,
        spirv::codes::ALL_CODES,
        super::codes::ALL_CODES,
        reader::codes::ALL_CODES,
        crate::compare::codes::ALL_CODES,
        crate::writer::codes::ALL_CODES,
        crate::passes::report::codes::ALL_CODES,
    ];
    let mut declared: Vec<_> = stages.concat().iter().map(|code| code.0).collect();
    listed.sort_unstable();
    declared.sort_unstable();
    assert_eq!(listed, declared);
}

#[test]
fn every_rule_has_a_module_that_breaks_it() {
    let errors: Vec<_> = modules("invalid").iter().flat_map(|(_, text)| check(text).1).collect();
    let is_rule = |code: &&_| **code != super::codes::CONSTRUCTS_NOT_SHOWN;
    for code in super::codes::ALL_CODES.iter().filter(is_rule) {
        assert!(errors.iter().any(|error| error.code == code.0), "{code:?}");
    }
}
