//! In each text, `‸` is the cursor.

use expect_test::expect;

use super::{Editor, Origin};
use crate::diagnostic::Findings;
use crate::text::{Lines, Span};

const MODULE: &str = r#"OpCapability Shader
%std = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpName %sum "the total"
OpDecorate %sum RelaxedPrecision
%half = OpTypeFloat 16
%fn = OpTypeFunction %half
%c = OpConstant %half 0x1.8p+1
%other = OpFunction %half None %fn
%3 = OpLabel
%hidden = OpFNegate %half %c
OpReturnValue %hidden
OpFunctionEnd
%main = OpFunction %half Pure %fn
%entry = OpLabel
%sum = OpExtInst %half %std Pow %c %c
; here
OpReturnValue %sum
OpFunctionEnd
"#;

fn ask<T>(marked: &str, question: impl FnOnce(Editor, u32) -> T) -> T {
    let offset = marked.find('‸').unwrap_or(0) as u32;
    let text = &marked.replace('‸', "");
    let module = &crate::input::load(crate::Input::Text(text), &mut Findings::default()).module;
    question(Editor { text, lines: &Lines::new(text), module }, offset)
}

#[test]
fn hover_tells_what_a_word_is() {
    let places = [
        "OpRetu‸rnValue %sum",
        "Value %su‸m",
        "%half ‸0x1.8p",
        "P‸ow",
        "Pu‸re",
        "OpDec‸orate",
        "; he‸re",
    ];
    let answers = places.map(|marked| {
        let hover = ask(&MODULE.replace(&marked.replace('‸', ""), marked), |editor, offset| {
            editor.hover(offset)
        });
        hover.map_or("nothing\n".into(), |hover| {
            format!("{} | {}\n", hover.code, hover.facts.join(" | "))
        })
    });
    expect![[r#"
        OpReturnValue %value | opcode 254
        %sum = OpExtInst %half %std Pow %c %c | a value, defined on line 16 and used once | type: %half = OpTypeFloat 16 | OpName %sum "the total" | OpDecorate %sum RelaxedPrecision
        0x1.8p+1 | a 16-bit float, with the bits 0x4200 | value: 3
        Pow %id %id | extended instruction 26 | %std = OpExtInstImport "GLSL.std.450"
        Pure | FunctionControl 0x4
        OpDecorate %target Decoration | opcode 71
        nothing
    "#]].assert_eq(&answers.concat());
}

#[test]
fn completions_follow_the_grammar_through_a_half_typed_line() {
    let lines = [
        "‸",
        "%x = Op‸",
        "%x = OpFAdd ‸",
        "%x = OpFAdd %half %c %‸",
        "%x = OpFAdd %half %c %c ‸",
        "%x = OpPhi %half %c ‸",
        "%x = OpFunctionCall %half %m‸",
        "%x = OpExtInst %half %std Sq‸",
        "OpLoopMerge %a %b Unroll|‸",
        "OpDecorate %c BuiltIn ‸",
        "OpBranch %later\n%‸",
        "OpName %c \"a ‸",
        "OpBranch ; ‸",
    ];
    let answers = lines.map(|line| {
        let completions =
            ask(&MODULE.replace("; here", line), |editor, offset| editor.completions(offset));
        let labels: Vec<_> =
            completions.items.iter().take(3).map(|item| item.label.as_str()).collect();
        format!("{line:?} from column {}: {labels:?}\n", completions.column)
    });
    expect![[r#"
        "‸" from column 1: ["OpNop", "OpSourceContinued", "OpSource"]
        "%x = Op‸" from column 6: ["OpUndef", "OpString", "OpExtInstImport"]
        "%x = OpFAdd ‸" from column 13: ["%half", "%fn"]
        "%x = OpFAdd %half %c %‸" from column 22: ["%sum", "%c"]
        "%x = OpFAdd %half %c %c ‸" from column 25: []
        "%x = OpPhi %half %c ‸" from column 21: ["%entry"]
        "%x = OpFunctionCall %half %m‸" from column 27: ["%main", "%other"]
        "%x = OpExtInst %half %std Sq‸" from column 27: ["Round", "RoundEven", "Trunc"]
        "OpLoopMerge %a %b Unroll|‸" from column 26: ["None", "Unroll", "DontUnroll"]
        "OpDecorate %c BuiltIn ‸" from column 23: ["Position", "PointSize", "ClipDistance"]
        "OpBranch %later\n%‸" from column 1: ["%later"]
        "OpName %c \"a ‸" from column 14: []
        "OpBranch ; ‸" from column 12: []
    "#]]
    .assert_eq(&answers.concat());
}

#[test]
fn ids_are_ranked_by_fitting_type_and_then_by_nearness() {
    let types = "%bool = OpTypeBool\n%int = OpTypeInt 32 1\n%to_int = OpTypePointer Private %int
%to_half = OpTypePointer Private %half\n%takes_bool = OpTypeFunction %half %bool\n%c =";
    let values = "%pi = OpUndef %to_int\n%ph = OpUndef %to_half\n%far = OpUndef %int
%near = OpUndef %int\n%b = OpUndef %bool\n%last = OpUndef %fn\n; here\n%later = OpUndef %int";
    let module = MODULE.replace("%c =", types).replace("; here", values);
    for (line, best) in [
        ("%x = OpIAdd %int ‸", &["%near", "%far", "%last"][..]),
        ("%x = OpIAdd ‸", &["%int"]),
        ("%x = OpFOrdEqual ‸", &["%bool"]),
        ("%x = OpFOrdEqual %bool ‸", &["%sum", "%c"]),
        ("%x = OpSLessThan %bool %far ‸", &["%near", "%far"]),
        ("%x = OpLoad %int ‸", &["%pi", "%last"]),
        ("%x = OpPhi %int ‸", &["%x", "%later", "%near"]),
        ("%x = OpFunctionCall %half %other ‸", &["%b"]),
        ("OpStore ‸", &["%ph", "%pi"]),
        ("OpStore %ph ‸", &["%sum", "%c"]),
        ("OpBranchConditional ‸", &["%b"]),
        ("OpReturnValue ‸", &["%sum", "%c"]),
    ] {
        let text = module.replace("None %fn", "None %takes_bool").replace("; here", line);
        let items = ask(&text, |editor, offset| editor.completions(offset)).items;
        let labels: Vec<_> = items.iter().map(|item| item.label.as_str()).collect();
        assert_eq!(labels[..best.len()], *best, "{line}");
    }
}

#[test]
fn a_label_may_be_new_or_only_named_so_far() {
    let after = |line: &str| {
        let lines = format!("%y = OpFNegate %half %typo\nOpSelectionMerge %merge None\n{line}");
        let found = ask(&MODULE.replace("; here", &lines), |editor, at| editor.completions(at));
        (found.items.into_iter().map(|item| item.label).collect::<Vec<_>>(), found.may_be_new)
    };
    assert_eq!(after("OpBranch %me‸"), (vec!["%merge".into(), "%entry".into()], true));
    assert!(!after("OpReturnValue %me‸").1);
}

#[test]
fn references_part_the_definition_from_the_uses() {
    let references = ask(&MODULE.replace("Value %sum", "Value %sum‸"), |editor, offset| {
        editor.references(editor.id_at(offset)?)
    })
    .unwrap();
    assert_eq!((references.id.as_str(), references.definition.unwrap().line), ("%sum", 16));
    assert_eq!(references.uses.iter().map(|range| range.line).collect::<Vec<_>>(), [4, 5, 18]);
}

#[test]
fn go_to_takes_what_other_tools_cite() {
    let queries = [
        "%sum",
        "sum",
        "the total",
        "%3",
        "'3[%3]'",
        "2[%the_total]",
        "9[%sum]",
        "5",
        "1",
        "#1",
        "#0",
        "%none",
        "Line 3",
        "line 17",
        "0X34",
        "byte 27",
        "error: line 3: Invalid",
        "error: line 16: ID '2[%sum]' is not '5[%c]'   %sum = OpExtInst",
        "error: shader.spv:2: Invalid",
        "error: 6: 21: Expected operand",
    ];
    let answers = queries.map(|query| {
        let found = ask(MODULE, |editor, _| editor.find(query, Origin::Text));
        let line = |span: Span| Lines::new(MODULE).line(span.start);
        let places = found.iter().map(|(span, label)| format!(" | {} {label}", line(*span)));
        format!("{query}{}", places.collect::<String>()).trim_end().to_owned() + "\n"
    });
    expect![[r#"
        %sum | 16
        sum | 16
        the total | 16
        %3 | 10
        '3[%3]' | 10 id 3 in the download, with --preserve-numeric-ids | 6 id 3 after spirv-as
        2[%the_total] | 16 id 2
        9[%sum] | 16 by its name | 14 id 9
        5 | 7 id 5 in the download, with --preserve-numeric-ids | 8 id 5 after spirv-as
        1 | 2 id 1
        #1 | 1 instruction 1
        #0
        %none
        Line 3 | 3 instruction 3
        line 17 | 18 instruction 17 | 17 line of the text
        0X34 | 3 byte 0x34
        byte 27 | 1 byte 0x1b
        error: line 3: Invalid | 3 instruction 3
        error: line 16: ID '2[%sum]' is not '5[%c]'   %sum = OpExtInst | 16 instruction 16 | 16 id 2 | 8 id 5 after spirv-as
        error: shader.spv:2: Invalid | 2 instruction 2
        error: 6: 21: Expected operand | 6 line of the text
    "#]].assert_eq(&answers.concat());
}

#[test]
fn any_position_can_be_asked_about() {
    let text = MODULE.replace("; here", "%é = OpSpecConstantOp %half | \"\nOpName !1 “ = %");
    ask(&text, |editor, _| {
        for (offset, _) in text.char_indices().chain([(text.len(), ' ')]) {
            let offset = offset as u32;
            let line = editor.lines.line(offset);
            assert!(editor.hover(offset).is_none_or(|hover| hover.range.line == line));
            let start = editor.lines.offset(&text, line, editor.completions(offset).column);
            let replaced = text[start as usize..offset as usize].trim_start_matches('%');
            assert!(replaced.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
            assert!(
                !text[..start as usize].ends_with('%') || text[start as usize..].starts_with('%')
            );
        }
    });
}
