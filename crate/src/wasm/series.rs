//! What the page asks of the stages of a comparison. A side is 0 for the earlier stage, and else 1.

use js_sys::JsString;
use wasm_bindgen::prelude::*;

use super::options::read_options;
use super::queries::Position;
use super::{TextEncoder, to_js};
use crate::ide::Pane;
use crate::ide::series::{self, Content};

/// The modules of any number of inputs. It holds memory in the wasm until it is freed.
#[wasm_bindgen]
#[derive(Default)]
pub struct Series(series::Series);

#[wasm_bindgen]
impl Series {
    /// One without stages.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the modules of a text.
    #[wasm_bindgen(js_name = addText)]
    pub fn add_text(&mut self, name: &str, text: &JsString) -> Result<(), JsError> {
        self.0.add(name, Content::Text(String::from_utf8(TextEncoder::new().encode(text))?));
        Ok(())
    }

    /// Adds a binary.
    #[wasm_bindgen(js_name = addBinary)]
    pub fn add_binary(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.add(name, Content::Binary(bytes));
    }

    /// One for each module of each input.
    #[wasm_bindgen(unchecked_return_type = "Listed[]")]
    pub fn stages(&self) -> JsValue {
        to_js(&self.0.stages())
    }

    /// Sets two stages side by side. `options` are those of `read`.
    #[wasm_bindgen(unchecked_return_type = "Spread | undefined")]
    pub fn show(
        &mut self,
        before: u32,
        after: u32,
        as_ir: bool,
        #[wasm_bindgen(unchecked_param_type = "object")] options: JsValue,
    ) -> Result<JsValue, JsError> {
        let pane = if as_ir { Pane::Ir } else { Pane::Assembly };
        Ok(to_js(&self.0.show([before, after], pane, &read_options(options)?)))
    }

    /// The id of what a position on a side selects.
    pub fn selects(&self, side: usize, position: &Position) -> Option<String> {
        self.0.side(side)?.selects(position.into())
    }

    /// The route of an id on a side.
    #[wasm_bindgen(unchecked_return_type = "Route | undefined")]
    pub fn route(&self, side: usize, id: &str) -> JsValue {
        to_js(&self.0.side(side).and_then(|analysis| analysis.route(id)))
    }

    /// Whether a stage has a value.
    pub fn has(&mut self, stage: u32, id: &str) -> bool {
        self.0.has(stage, id)
    }

    /// What a value of one stage is in another.
    #[wasm_bindgen(unchecked_return_type = "Counterpart | undefined")]
    pub fn follow(&mut self, from: u32, to: u32, id: &str) -> JsValue {
        to_js(&self.0.follow(from, to, id))
    }
}
