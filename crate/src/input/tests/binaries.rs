//! Binaries that are newer than the grammar, or broken.

use expect_test::{Expect, expect};

use super::{Outcome, binary_of, outline};
use crate::{DisassembleOptions, Input, disassemble};

/// Shows how the binary of `text` is disassembled, and checks that this reads back.
fn check(text: &str, expected: Expect) {
    let binary = binary_of(text);
    let outcome = Outcome::of(Input::Binary(&binary));
    let lines = outcome.loaded.text.lines().skip(5).map(|line| format!("{}\n", line.trim()));
    expected.assert_eq(&(lines.collect::<String>() + &outcome.report()));

    let again = Outcome::of(Input::Text(&outcome.loaded.text));
    assert_eq!(outline(&again.loaded.module), outline(&outcome.loaded.module));
    assert_eq!(again.report(), outcome.report());
    let raw = disassemble(&binary, &DisassembleOptions { raw_ids: true }).assembly;
    assert_eq!(binary_of(&raw)[20..], binary[20..]);
}

#[test]
fn an_unknown_opcode_defines_what_its_words_make_evident() {
    check(
        "%1 = OpTypeInt 32 0  %2 = OpConstant %1 7  OpUnknown(9000, 3) %3 %1
         %4 = OpFunction %1 None %9  OpUnknown(9001, 5) %3 %5 %2 99  OpUnknown(9002, 2) %5
         OpReturnValue %5",
        expect![[r#"
            %1 = OpTypeInt 32 0
            %2 = OpConstant %1 7
            OpUnknown(9000, 3) %3 1
            %4 = OpFunction %1 None %9
            OpUnknown(9001, 5) %3 %5 2 99
            OpUnknown(9002, 2) 5
            OpReturnValue %5
            8:16: Warning unknown-opcode: opcode 9000 is not known, so it is kept and shown by number
            10:16: Warning unknown-opcode: opcode 9001 is not known, so it is kept and shown by number
            11:16: Warning unknown-opcode: opcode 9002 is not known, so it is kept and shown by number
        "#]],
    );
}

#[test]
fn an_unknown_enumerant_is_an_immediate() {
    check(
        "OpCapability !9999  OpEntryPoint !77 %1 \"main\" %2  OpDecorate %2 !9999 8 9
         OpStore %2 %2 !0x40000002 16 5  %3 = OpTypeImage %4 !9 0 0 0 0 0",
        expect![[r#"
            OpCapability !9999
            OpEntryPoint !77 %1 "main" %2
            OpDecorate %2 !9999 8 9
            OpStore %2 %2 !1073741826 16 5
            %3 = OpTypeImage %4 !9 0 0 0 0 0
            6:29: Warning unknown-enumerant: Capability 9999 is not known, so it is kept and shown by number
            7:29: Warning unknown-enumerant: ExecutionModel 77 is not known, so it is kept and shown by number
            8:30: Warning unknown-enumerant: Decoration 9999 is not known, so it is kept and shown by number
            9:30: Warning unknown-enumerant: MemoryAccess 1073741826 is not known, so it is kept and shown by number
            10:31: Warning unknown-enumerant: Dim 9 is not known, so it is kept and shown by number
        "#]],
    );
}

#[test]
fn an_unknown_extended_instruction_keeps_its_values() {
    check(
        "%1 = OpExtInstImport \"GLSL.std.450\"  %2 = OpExtInstImport \"New.std\"
         %3 = OpTypeBool  %4 = OpUndef %3
         %5 = OpExtInst %3 %1 !999 %4  %6 = OpExtInst %3 %2 7 %5 !100",
        expect![[r#"
            %1 = OpExtInstImport "GLSL.std.450"
            %2 = OpExtInstImport "New.std"
            %bool = OpTypeBool
            %4 = OpUndef %bool
            %5 = OpExtInst %bool %1 !999 %4
            %6 = OpExtInst %bool %2 7 %5 !100
            7:32: Warning unknown-instruction-set: the instruction set "New.std" is not known, so it is kept and shown by number
            10:35: Warning unknown-opcode: extended instruction 999 is not known, so it is kept and shown by number
        "#]],
    );
}

#[test]
fn literals_with_no_spelling_keep_their_words() {
    check(
        "OpSourceExtension !0xe9  %1 = OpTypeInt 128 0  %2 = OpConstant %1 !1 2 3 4
         %3 = OpTypeInt 16 1  %4 = OpConstant %3 !0xffff",
        expect![[r#"
            OpSourceExtension !233
            %u128 = OpTypeInt 128 0
            %u128_1_2_3_4 = OpConstant %u128 !1 !2 !3 !4
            %short = OpTypeInt 16 1
            %short_65535 = OpConstant %short !65535
        "#]],
    );
}

#[test]
fn wrong_operands_damage_one_instruction() {
    check(
        "!0x00030015 %1 32  !0x00030013 %2 5  !0x00030005 %2 !0x41414141  %3 = OpTypeBool",
        expect![[r#"
            OpUnknown(21, 3) %1 32
            OpUnknown(19, 3) %2 5
            OpUnknown(5, 3) %2 1094795585
            %bool = OpTypeBool
            6:16: Error missing-operand: OpTypeInt ends where it needs an integer
            7:16: Error extra-operand: OpTypeVoid has 1 word too many
            8:16: Error bad-string: the string runs to the instruction's end with no terminating zero
        "#]],
    );
}

#[test]
fn an_immediate_after_the_last_operand_starts_an_instruction() {
    assert_eq!(
        binary_of("OpCapability Shader !0x00010000"),
        binary_of("OpCapability Shader OpNop")
    );
}

#[test]
fn an_extended_instruction_is_named_only_if_spirv_as_knows_the_name() {
    check(
        "%1 = OpExtInstImport \"NonSemantic.DebugBreak\"  %3 = OpExtInst %9 %1 DebugBreak
         %2 = OpExtInstImport \"NonSemantic.ClspvReflection.5\"  %4 = OpExtInst %9 %2 1 %7 %8",
        expect![[r#"
            %1 = OpExtInstImport "NonSemantic.DebugBreak"
            %3 = OpExtInst %9 %1 1
            %2 = OpExtInstImport "NonSemantic.ClspvReflection.5"
            %4 = OpExtInst %9 %2 Kernel %7 %8
        "#]],
    );
}

#[test]
fn names_are_unique() {
    check(
        "OpName %1 \"2\"  OpName %3 \"a b\"  OpName %4 \"a_b\"  OpName %5 \"a_b_0\"  OpName %6 \"\"
         %2 = OpLabel",
        expect![[r#"
            OpName %2 "2"
            OpName %a_b "a b"
            OpName %a_b_0 "a_b"
            OpName %a_b_0_0 "a_b_0"
            OpName %_ ""
            %2_0 = OpLabel
        "#]],
    );
}

#[test]
fn a_bad_header_or_word_count_is_reported() {
    let report = |words: &[u32]| {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Outcome::of(Input::Binary(&bytes)).report()
    };
    let reports = [
        report(&[0x0723_0203, 0x0001_0000]),
        report(&[0x0723_0203, 0x0001_0700, 0, u32::MAX, 0, 0x0002_0013, 4_000_000_000]),
        report(&[0x0723_0203, 0x0001_0000, 0, 2, 0, 0x0003_0005, 2, 0, 0x0002_0013, 0]),
        report(&[0x0723_0203, 0x0001_0000, 0, 2, 0, 0x0000_0013, 1]),
    ];
    expect![[r#"
        1:1: Error cut-short: the binary is cut short: it has 8 of a header's 20 bytes
        4:1: Error bound-too-large: the id bound is 4294967295, and the limit is 4194303
        2:1: Warning unknown-version: version 1.7 is not known, so it is read as 1.0 to 1.6 are
        6:23: Error id-out-of-bound: an id must be above 0 and below the bound, 2: 2 is outside that (1 more too)
        5:12: Error bad-word-count: the OpTypeVoid at byte 20 has a word count of 0, so the last 8 bytes cannot be read
    "#]].assert_eq(&reports.concat());
}
