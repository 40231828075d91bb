//! `write`, as JavaScript calls it.

use serde::Serialize;
use tsify::Tsify;
use wasm_bindgen::prelude::*;

use super::{parse_version, to_js};
use crate::spirv::binary::print_with_names;
use crate::writing::Written;
use crate::{Assembled, Input, WriteOptions};

/// What `write` gives, and the texts that the command and the page need beside it.
#[derive(Serialize, Tsify)]
pub struct Emitted {
    result: Assembled,
    /// The disassembly of what was written, if it was asked for.
    written: String,
    /// The assembly that the diagnostics point into, if there are any.
    assembly: String,
}

/// Writes a text or else a binary. `original` is the binary whose disassembly the text was.
#[wasm_bindgen(unchecked_return_type = "Emitted")]
#[expect(clippy::too_many_arguments, reason = "an object would cost a deserializer")]
pub fn write(
    text: Option<String>,
    bytes: &[u8],
    passes: Vec<String>,
    module: Option<u32>,
    version: Option<String>,
    extract: Option<String>,
    original: Option<Vec<u8>>,
    as_assembly: bool,
) -> Result<JsValue, JsError> {
    let passes = passes.iter().map(|pass| pass.parse()).collect::<Result<_, _>>()?;
    let version = version.as_deref().map(parse_version).transpose()?;
    let options = WriteOptions { passes, module, version, extract };
    let input = text.as_deref().map_or(Input::Binary(bytes), Input::Text);
    let Written { result, source: (checked, numbers) } =
        Written::new(input, &options, original.as_deref());
    // Each id is spelt as the input spells it.
    let names =
        || checked.module.ids.keys().map(|id| (numbers[id], checked.module.name(id))).collect();
    let written = (as_assembly && result.ok).then(|| print_with_names(&result.binary, &names()));
    let assembly = if result.diagnostics.is_empty() { "" } else { &checked.text[..] };
    let (written, assembly) = (written.flatten().unwrap_or_default(), assembly.into());
    Ok(to_js(&Emitted { result, written, assembly }))
}
