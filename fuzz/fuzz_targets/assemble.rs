//! Any text gives a binary or an error, and the decoder takes that binary.
#![no_main]

use spirv_throughline::{AssembleOptions, DisassembleOptions, assemble, disassemble};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    for preserve_numeric_ids in [false, true] {
        let mut options = AssembleOptions::default();
        options.preserve_numeric_ids = preserve_numeric_ids;
        let assembled = assemble(&text, &options);
        assert_eq!(assembled.ok, !assembled.binary.is_empty());
        disassemble(&assembled.binary, &DisassembleOptions::default());
    }
});
