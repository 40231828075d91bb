//! Writes the bindings of a wasm file into a folder: `throughline-bindgen INPUT FOLDER [--names]`.
//!
//! The generator must be the same version as the `wasm-bindgen` crate. Both pin the same
//! `wasm-bindgen-shared`, so sharing one lock file guarantees it.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let (input, folder, keep_names) = match &arguments[..] {
        [input, folder] => (input, folder, false),
        [input, folder, flag] if flag == "--names" => (input, folder, true),
        _ => bail!("usage: throughline-bindgen INPUT FOLDER [--names]"),
    };
    Bindgen::new()
        .input_path(input)
        .out_name("throughline")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .reset_state_function(true)
        .remove_name_section(!keep_names)
        .remove_producers_section(true)
        .generate(folder)
}
