//! Packs rspirv's grammar into the tables that `src/spirv/grammar` reads.
//!
//! rspirv's own tables are searched linearly, and lack aliases and the newest entries. These are
//! sorted and whole.

mod collect;
mod newer;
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
    enumerations.iter_mut().for_each(newer::update);
    let mut opcodes = collect::opcodes();
    newer::update(&mut opcodes);
    let mut sets = collect::instruction_sets();
    sets.extend(newer::instruction_sets());
    let mut implied_capabilities = collect::implied_capabilities();
    newer::update_implied_capabilities(&mut implied_capabilities);

    let source = pack::source(opcodes, enumerations, sets, &implied_capabilities);
    std::fs::write(directory.join("grammar.rs"), source)
}
