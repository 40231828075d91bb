//! The options of a reading, as JavaScript gives them.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::ReadOptions;

/// The package has checked their types. Their names are checked here.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Given {
    names: Option<String>,
    passes: Option<Vec<String>>,
    module: Option<u32>,
    view: Option<String>,
    source_lines: Option<bool>,
    uniformity: Option<bool>,
}

pub(super) fn read_options(options: JsValue) -> Result<ReadOptions, JsError> {
    let given: Given = serde_wasm_bindgen::from_value(options)?;
    Ok(ReadOptions {
        names: given.names.map(|names| names.parse()).transpose()?.unwrap_or_default(),
        passes: given.passes.iter().flatten().map(|pass| pass.parse()).collect::<Result<_, _>>()?,
        module: given.module,
        view: given.view.map(|view| view.parse()).transpose()?.unwrap_or_default(),
        source_lines: given.source_lines.unwrap_or_default(),
        uniformity: given.uniformity.unwrap_or_default(),
    })
}
