//! Seeded properties: any words survive being text, and any text is survived.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use rspirv::binary::Assemble;
use rspirv::spirv;

use super::{Outcome, binary_of, clean_binary, clean_text, outline};
use crate::spirv::FloatFormat;
use crate::spirv::grammar::{Expected, Kind, Table};
use crate::{DisassembleOptions, Input, assemble, disassemble};

const PREAMBLE: &str = "%1 = OpTypeInt 32 1  %2 = OpTypeInt 64 0  %3 = OpTypeFloat 16
    %4 = OpTypeFloat 64  %5 = OpUndef %2  %6 = OpExtInstImport \"OpenCL.DebugInfo.100\"
    %7 = OpExtInstImport \"OpenCL.std\"  %8 = OpExtInstImport \"NonSemantic.New\"";

/// Words that follow the grammar loosely: ids are plausible, and literals are anything.
fn instruction(opcode: Index, result: u32, choices: &[u32]) -> Vec<u32> {
    let often = [12, 43, 71, 251].map(|opcode| Table::OPCODES.by_value(opcode).unwrap());
    let entries: Vec<_> = Table::OPCODES.entries().chain(often.repeat(100)).collect();
    let entry = *opcode.get(&entries);
    let (mut expected, mut words) = (Expected::default(), vec![0]);
    expected.start(entry.slots());
    for &choice in choices {
        words.push(match expected.advance() {
            Some(Kind::Result) => result,
            Some(Kind::ResultType | Kind::Id | Kind::IdAndId | Kind::IdAndInteger) => {
                1 + choice % 8
            }
            Some(Kind::String) => choice & 0x7f7f,
            Some(Kind::Enumerant(enumeration)) => {
                expected.parameters(enumeration, choice % 40);
                choice % 40
            }
            Some(Kind::ExtendedOpcode) => {
                expected.start(crate::spirv::grammar::ANY_IDS);
                choice % 40
            }
            None if choice % 8 > 0 => break,
            Some(Kind::Constant | Kind::Float) => choice,
            // A wrong count of words may make an id of it, which must be within the limit.
            _ => choice >> 12,
        });
    }
    words[0] = (words.len() as u32) << 16
        | if choices[0].is_multiple_of(16) { 9999 } else { entry.value() };
    words
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn disassembling_and_assembling_gives_the_same_words(
        instructions in vec((any::<Index>(), vec(any::<u32>(), 1..12)), 1..30),
    ) {
        let mut binary = binary_of(PREAMBLE);
        binary[12] = 100;
        for ((opcode, choices), result) in instructions.iter().zip(9..) {
            binary.extend(instruction(*opcode, result, choices).iter().flat_map(|word| word.to_le_bytes()));
        }
        let raw = disassemble(&binary, &DisassembleOptions { raw_ids: true }).assembly;
        prop_assert_eq!(&binary_of(&raw)[20..], &binary[20..], "{}", raw);

        let first = Outcome::of(Input::Binary(&binary)).loaded;
        let second = Outcome::of(Input::Text(&first.text)).loaded;
        prop_assert_eq!(outline(&first.module), outline(&second.module), "{}", first.text);
    }

    #[test]
    fn every_float_reads_back(bits: u64, shift in 0..64) {
        for (format, bits) in [(FloatFormat::F64, bits >> shift), (FloatFormat::F32, bits >> 32 >> (shift / 2))] {
            let mut text = String::new();
            format.write(bits, &mut text);
            prop_assert_eq!(format.parse(&text), Some(bits), "{}", text);
        }
    }

    #[test]
    fn a_damaged_binary_keeps_its_spans_in_order(edits in vec((any::<Index>(), any::<u8>()), 1..20)) {
        let mut binary = clean_binary();
        for (at, byte) in edits {
            *at.get_mut(&mut binary) = byte;
        }
        Outcome::of(Input::Binary(&binary));
    }

    #[test]
    fn damaged_text_keeps_its_spans_in_order(
        margin in select(&["", "> ", "\"", "12: "][..]),
        edits in vec((any::<Index>(), 0..40usize, select(&SCRAPS[..])), 1..20),
    ) {
        let mut text: String = clean_text().lines().map(|line| format!("{margin}{line}\n")).collect();
        for (at, length, scrap) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), scrap);
        }
        Outcome::of(Input::Text(&text));
        let assembled = assemble(&text, &Default::default());
        prop_assert_eq!(assembled.ok, !assembled.binary.is_empty());
    }
}

const SCRAPS: [&str; 24] = [
    "",
    "\n",
    "\"",
    "\\",
    "\\n",
    "%",
    " = ",
    "!",
    " !7 ",
    "\n!0x00020011 ",
    "OpUnknown(5, 2) ",
    "é",
    "“",
    "\u{a0}",
    "\u{feff}",
    "\x1b[0m",
    "&quot;",
    "<br>",
    ";",
    "\n```\n",
    ")\"",
    "\n-",
    "|",
    " 0x07230203 ",
];

#[test]
fn rspirv_and_the_assembler_agree_on_a_module() {
    let mut builder = rspirv::dr::Builder::new();
    builder.set_version(1, 3);
    builder.capability(spirv::Capability::Shader);
    builder.memory_model(spirv::AddressingModel::Logical, spirv::MemoryModel::GLSL450);
    let long = builder.type_int(64, 1);
    let constant = builder.constant_bit64(long, -2i64 as u64);
    let signature = builder.type_function(long, []);
    let control = spirv::FunctionControl::PURE | spirv::FunctionControl::INLINE;
    let function = builder.begin_function(long, None, control, signature).unwrap();
    builder.name(function, "a \"b\"");
    builder.begin_block(None).unwrap();
    builder.ret_value(constant).unwrap();
    builder.end_function().unwrap();
    let built: Vec<u8> =
        builder.module().assemble().iter().flat_map(|word| word.to_le_bytes()).collect();

    let text = r#"; Version: 1.3
        OpCapability Shader  OpMemoryModel Logical GLSL450  OpName %4 "a \"b\""
        %1 = OpTypeInt 64 1  %2 = OpConstant %1 -2  %3 = OpTypeFunction %1
        %4 = OpFunction %1
            Pure|Inline %3 ; An instruction may span lines.
        %5 = OpLabel  OpReturnValue %2  OpFunctionEnd"#;
    let ours = binary_of(text);
    assert_eq!((&ours[..8], &ours[12..]), (&built[..8], &built[12..]));
    assert_eq!(rspirv::dr::load_bytes(&ours).unwrap().functions.len(), 1);
}
