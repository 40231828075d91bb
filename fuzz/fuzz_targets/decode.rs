//! Any bytes disassemble, and the assembler takes whatever comes of that.
#![no_main]

use spirv_throughline::{AssembleOptions, DisassembleOptions, assemble, disassemble};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for raw_ids in [false, true] {
        let mut options = DisassembleOptions::default();
        options.raw_ids = raw_ids;
        let disassembled = disassemble(bytes, &options);
        assert!(disassembled.ok || !disassembled.diagnostics.is_empty());
        assemble(&disassembled.assembly, &AssembleOptions::default());
    }
});
