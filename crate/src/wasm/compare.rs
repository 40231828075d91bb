//! `compare`, for JavaScript.

use js_sys::{Function, JsString, Uint8Array};
use wasm_bindgen::prelude::*;

use super::run::options_from_js;
use super::{TextEncoder, to_js};
use crate::ide::comparison::judge_all;
use crate::{CompareOptions, Input};

/// Judges each module of each input, and calls `verdict` with each stage as it is ready.
#[wasm_bindgen]
pub fn compare(
    names: Vec<String>,
    #[wasm_bindgen(unchecked_param_type = "(string | Uint8Array)[]")] inputs: Vec<JsValue>,
    options: &JsValue,
    runs: Option<u32>,
    #[wasm_bindgen(unchecked_param_type = "(stage: Stage) => void")] verdict: &Function,
) -> Result<(), JsError> {
    let options = CompareOptions { run: options_from_js(options)?, runs };
    let copy = |input: &JsValue| match input.dyn_ref::<JsString>() {
        Some(text) => TextEncoder::new().encode(text),
        None => input.unchecked_ref::<Uint8Array>().to_vec(),
    };
    let copies: Vec<_> = inputs.iter().map(copy).collect();
    let mut named = Vec::new();
    for ((name, input), bytes) in names.iter().zip(&inputs).zip(&copies) {
        let text = input.is_string().then(|| str::from_utf8(bytes)).transpose()?;
        named.push((name.as_str(), text.map_or(Input::Binary(bytes), Input::Text)));
    }
    judge_all(&named, &options, &mut |stage| _ = verdict.call1(&JsValue::NULL, &to_js(&stage)));
    Ok(())
}
