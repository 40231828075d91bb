//! Packs rspirv's grammar into the tables that `src/spirv/grammar` reads.
//!
//! rspirv's own tables are searched linearly and are large in wasm. These are sorted, and
//! hold nothing that does not compress.

mod collect;
mod pack;
mod supplement;

use std::path::PathBuf;

/// The opcodes, an enumeration or an extended instruction set.
struct Table {
    name: String,
    is_mask: bool,
    entries: Vec<Entry>,
    /// Other spellings of the entries' values.
    aliases: Vec<(String, u32)>,
}

struct Entry {
    name: String,
    value: u32,
    /// An instruction's operands, or an enumerant's parameters.
    operands: Vec<rspirv::grammar::LogicalOperand>,
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    let directory = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut enumerations = collect::enumerations();
    enumerations.extend(supplement::debug_enumerations());
    let source = pack::source(
        collect::opcodes(),
        enumerations,
        collect::instruction_sets(),
        &collect::implied_capabilities(),
    );
    std::fs::write(directory.join("grammar.rs"), source)
}
