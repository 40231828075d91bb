//! Dumps in the forms that tools and languages give them.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use expect_test::expect;

use super::{Outcome, assert_all_clean, binary_of, clean_binary};
use crate::Input;

/// Rows of `row` bytes, each given its offset, its bytes and its characters.
fn rows(bytes: &[u8], row: usize, print: &dyn Fn(usize, &[u8], String) -> String) -> String {
    let shown = |&byte: &u8| if byte.is_ascii_graphic() { char::from(byte) } else { '.' };
    let rows = bytes.chunks(row).enumerate();
    rows.map(|(at, bytes)| print(at * row, bytes, bytes.iter().map(shown).collect()) + "\n")
        .collect()
}

fn numbers(bytes: &[u8], size: usize, print: &dyn Fn(u64) -> String) -> String {
    let value =
        |unit: &[u8]| unit.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
    bytes.chunks(size).map(value).map(print).collect()
}

#[test]
fn every_form_holds_the_clean_module() {
    let bytes = &clean_binary();
    let table = |print: &dyn Fn(usize, &[u8], String) -> String| rows(bytes, 16, print);
    let hex = |row: &[u8]| numbers(row, 1, &|byte| format!("{byte:02x}"));
    let spaced = |row: &[u8]| numbers(row, 1, &|byte| format!("{byte:02x} "));
    let pairs = |row: &[u8]| row.chunks(2).map(|pair| hex(pair) + " ").collect::<String>();
    let words = |row: &[u8]| numbers(row, 4, &|word| format!("0x{word:08x}, "));
    let indexed = |print: &dyn Fn(usize, u32) -> String| -> String {
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        words.enumerate().map(|(at, word)| print(at, word)).collect()
    };
    let base64 = BASE64_STANDARD.encode(bytes);
    let wrapped =
        |print: &dyn Fn(&str) -> String| rows(base64.as_bytes(), 64, &|_, _, line| print(&line));
    assert_all_clean(vec![
        ("xxd", table(&|at, row, shown| format!("{at:08x}: {:41}{shown}", pairs(row)))),
        ("xxd -p", rows(bytes, 30, &|_, row, _| hex(row))),
        (
            "xxd -e",
            table(&|at, row, shown| {
                format!("{at:08x}: {:37}{shown}", numbers(row, 4, &|word| format!("{word:08x} ")))
            }),
        ),
        (
            "hexdump -C",
            table(&|at, row, shown| format!("{at:08x}  {:49}|{shown}|", spaced(row)))
                + "000004f0\n$ ls",
        ),
        (
            "hexdump",
            table(&|at, row, _| {
                format!("{at:07x} {}", numbers(row, 2, &|half| format!("{half:04x} ")))
            }) + "00004f0",
        ),
        (
            "od",
            table(&|at, row, _| {
                format!("{at:07o}{}", numbers(row, 2, &|half| format!(" {half:06o}")))
            }),
        ),
        (
            "od -t x8",
            table(&|at, row, _| {
                format!("{at:07o}{}", numbers(row, 8, &|long| format!(" {long:016x}")))
            }),
        ),
        ("od -A n -t u4", table(&|_, row, _| numbers(row, 4, &|word| format!("{word:11}")))),
        (
            "gdb",
            table(&|at, row, _| {
                format!("0x5555{at:04x} <code{}>:\t{}", if at > 0 { "+16" } else { "" }, words(row))
            }),
        ),
        ("solid hex", format!("0x{}", hex(bytes).to_uppercase())),
        ("dashed bytes", spaced(bytes).trim().replace(' ', "-")),
        (
            "bytes, then prose",
            format!("Here:\n{}A fault is in there.", table(&|_, row, _| spaced(row))),
        ),
        ("unpadded words", numbers(bytes, 4, &|word| format!("{word:x}\n"))),
        (
            "suffixes",
            format!("{{ {} }}; // 316", numbers(bytes, 4, &|word| format!("0x{word:X}u, "))),
        ),
        (
            "Rust",
            format!(
                "const A: [u32; 316] = [{}];",
                numbers(bytes, 4, &|word| format!(
                    "0x{:04x}_{:04x}_u32,\n",
                    word >> 16,
                    word & 0xffff
                ))
            ),
        ),
        (
            "comments",
            format!(
                "{{\n{}}}",
                table(&|at, row, _| format!("/* {at} */ {}// OpNop 7", words(row)))
            ),
        ),
        (
            "decimal words",
            format!("{{\"code\": [{}]}}", numbers(bytes, 4, &|word| format!("{word},"))),
        ),
        (
            "signed bytes",
            format!("new byte[] {{{}}}", numbers(bytes, 1, &|byte| format!("{}, ", byte as i8))),
        ),
        ("Java casts", numbers(bytes, 1, &|byte| format!("(byte) 0x{byte:02x}, "))),
        (
            "LLVM array",
            format!("[{}]", numbers(bytes, 4, &|word| format!("i32 {}, ", word as i32))),
        ),
        (
            "typed array as JSON",
            format!("{{{}}}", indexed(&|at, word| format!("\"{at}\":{word},"))),
        ),
        (
            "typed array in a console",
            format!("{{{}}}", indexed(&|at, word| format!("{at}: {word}, "))),
        ),
        ("watch window", indexed(&|at, word| format!("\t[{at}]\t0x{word:08x}\tunsigned int\n"))),
        ("percent escapes", numbers(bytes, 1, &|byte| format!("%{byte:02X}"))),
        (
            "hex escapes",
            table(&|_, row, _| {
                format!("\"{}\"", numbers(row, 1, &|byte| format!("\\x{byte:02x}")))
            }),
        ),
        ("octal escapes", format!("\"{}\"", numbers(bytes, 1, &|byte| format!("\\{byte:03o}")))),
        ("Python bytes", format!("b'{}'", bytes.escape_ascii())),
        (
            "wrapped Python bytes",
            format!("({})", table(&|_, row, _| format!(" b'{}'", row.escape_ascii()))),
        ),
        ("log", table(&|at, row, _| format!("[12:00:{}] I/gpu: {}", at / 99, words(row)))),
        ("quoted", table(&|_, row, _| format!("> {}", words(row)))),
        ("numbered", table(&|at, row, _| format!("{:4} | {}", at / 16 + 1, words(row)))),
        (
            "fenced",
            format!(
                "The magic is 0x07230203.\n```\n{}```\n2 errors",
                table(&|_, row, _| words(row))
            ),
        ),
        (
            "under a complaint",
            format!("error: bad\n  %34 = OpLabel\n\n{}", table(&|_, row, _| words(row))),
        ),
        ("data URL", format!("data:application/octet-stream;base64,{base64}")),
        ("URL-safe base64", format!("?module={}&x=1", BASE64_URL_SAFE_NO_PAD.encode(bytes))),
        (
            "base64 in JSON",
            format!(
                "{{\"a\": \"{}\"}}",
                wrapped(&|line| line.replace('/', "\\/")).replace('\n', "\\n")
            ),
        ),
        ("base64 in literals", wrapped(&|line| format!("  \"{line}\" +"))),
        ("quoted base64", wrapped(&|line| format!("> {line}"))),
        (
            "armoured base64",
            format!("-----BEGIN A-----\n{}-----END A-----", wrapped(&|line| line.into())),
        ),
    ]);
}

#[test]
fn prose_after_unpadded_base64_is_not_part_of_it() {
    for nops in 0..3 {
        let bytes = binary_of(&format!("{}OpFunctionEnd", "OpNop ".repeat(nops)));
        let outcome =
            Outcome::of(Input::Text(&format!("{} Thanks", BASE64_URL_SAFE_NO_PAD.encode(&bytes))));
        assert_eq!(outcome.loaded.text, Outcome::of(Input::Binary(&bytes)).loaded.text);
        assert!(!outcome.loaded.module.cut_short);
    }
}

#[test]
fn a_star_repeats_the_row_above() {
    let bytes = binary_of(&format!("%1 = OpTypeStruct {}\nOpNop", "%2 ".repeat(30)));
    let mut dump = String::new();
    for (at, row) in bytes.chunks(16).enumerate() {
        if at == 0 || row != &bytes[at * 16 - 16..at * 16] {
            dump +=
                &format!("{:07o} {}\n", at * 16, numbers(row, 4, &|word| format!("{word:08x} ")));
        } else if !dump.ends_with("*\n") {
            dump += "*\n";
        }
    }
    assert!(dump.contains('*'));
    assert_eq!(
        Outcome::of(Input::Text(&dump)).loaded.text,
        Outcome::of(Input::Binary(&bytes)).loaded.text
    );
}

#[test]
fn a_broken_or_second_dump_is_reported() {
    let dump =
        rows(&clean_binary(), 16, &|_, row, _| numbers(row, 4, &|word| format!("0x{word:08x}, ")));
    let report = |text: &str| Outcome::of(Input::Text(text)).report();
    expect![[r#"
        7:37: Error bad-dump: `0x0003ooo3` is in the middle of a dump, and is none of its numbers
    "#]]
    .assert_eq(&report(&dump.replacen("0x00030003", "0x0003ooo3", 1)));
    expect![[r#"
        7:1: Error bad-dump: `...` is in the middle of a dump, and is none of its numbers
    "#]]
    .assert_eq(&report(&dump.replacen("\n0x00000008", "\n...\n0x00000008", 1)));
    expect![[r#"
        1:1: Warning more-modules: module 1 of 2 is read; the option `module` chooses another: 2 at line 81 of the input
        1:1: Note text-passed-over: this is the disassembly of the dump in lines 1 to 79 of the input: the text around it is passed over
    "#]].assert_eq(&report(&format!("a = {{{dump}}};\nb = {{{dump}}};")));
    expect![[r#"
        1:1: Error cut-short: the binary is cut short: it has 12 of a header's 20 bytes
    "#]]
    .assert_eq(&report(&dump[..30]));
}
