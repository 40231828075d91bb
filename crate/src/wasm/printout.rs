//! The IR's text alone, as the command takes it: a chunk at a time.

use wasm_bindgen::prelude::*;

use super::options::read_options;
use super::to_js;
use crate::diagnostic::Findings;
use crate::{Diagnostic, Input, input, printout};

/// It holds memory in the wasm until it is freed.
#[wasm_bindgen]
pub struct Printout {
    /// Whether the diagnostics point into a disassembly, which [`assembly_of`] gives.
    #[wasm_bindgen(readonly)]
    pub disassembled: bool,
    diagnostics: Vec<Diagnostic>,
    chunks: std::vec::IntoIter<String>,
}

#[wasm_bindgen]
impl Printout {
    /// Reads a text or else a binary.
    #[wasm_bindgen(constructor)]
    pub fn new(
        text: Option<String>,
        bytes: Vec<u8>,
        #[wasm_bindgen(unchecked_param_type = "object")] options: JsValue,
    ) -> Result<Printout, JsError> {
        let (options, mut findings) = (read_options(options)?, Findings::default());
        let input = text.as_deref().map_or(Input::Binary(&bytes), Input::Text);
        let (loaded, _) = input::choose(input, options.module, &mut findings);
        drop((text, bytes));
        let disassembled = loaded.disassembled;
        let made = printout::Printout::new(loaded, findings, &options);
        Ok(Self { disassembled, diagnostics: made.diagnostics, chunks: made.chunks.into_iter() })
    }

    /// Those of a reading.
    #[wasm_bindgen(unchecked_return_type = "Diagnostic[]")]
    pub fn diagnostics(&self) -> JsValue {
        to_js(&self.diagnostics)
    }

    /// Some whole lines, until there are no more.
    #[wasm_bindgen(js_name = nextChunk)]
    pub fn next_chunk(&mut self) -> Option<String> {
        self.chunks.next()
    }
}

/// The assembly that a printout's diagnostics point into.
#[wasm_bindgen(js_name = assemblyOf)]
pub fn assembly_of(text: Option<String>, bytes: &[u8], module: Option<u32>) -> String {
    let input = text.as_deref().map_or(Input::Binary(bytes), Input::Text);
    let (loaded, _) = input::choose(input, module, &mut Findings::default());
    loaded.text.to_string()
}
