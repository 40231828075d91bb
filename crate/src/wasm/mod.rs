//! The boundary with JavaScript: the only code that calls wasm-bindgen, serde-wasm-bindgen and web-sys.
//!
//! A wrong call throws an `Error`. Anything else that is thrown is a trap, after which the instance
//! must not be used again.

mod clock;

use serde::Serialize;
use wasm_bindgen::prelude::*;

use self::clock::Clock;
use crate::analysis::{self, Pane};
use crate::{AssembleOptions, DisassembleOptions, Input, ReadOptions, Version};

#[wasm_bindgen(start)]
fn report_panics_to_the_console() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

// Reading three fields here keeps serde's deserializer, and the float printing of its errors, out of the wasm.
#[wasm_bindgen]
extern "C" {
    /// A cursor in one of the panes.
    #[wasm_bindgen(typescript_type = "Position")]
    pub type Position;

    #[wasm_bindgen(method, getter)]
    fn pane(this: &Position) -> String;

    #[wasm_bindgen(method, getter)]
    fn line(this: &Position) -> u32;

    #[wasm_bindgen(method, getter)]
    fn column(this: &Position) -> u32;
}

/// A module after every stage. It holds memory in the wasm until it is freed.
#[wasm_bindgen]
pub struct Analysis {
    analysis: analysis::Analysis,
    clock: Clock,
}

#[wasm_bindgen]
impl Analysis {
    /// Reads assembly, or a dump of a binary.
    #[wasm_bindgen(js_name = ofText)]
    pub fn of_text(
        text: &str,
        #[wasm_bindgen(unchecked_param_type = "Names")] names: &str,
        #[wasm_bindgen(unchecked_param_type = "Pass[]")] passes: Vec<String>,
    ) -> Result<Analysis, JsError> {
        Self::new(Input::Text(text), names, &passes)
    }

    /// Reads a binary.
    #[wasm_bindgen(js_name = ofBinary)]
    pub fn of_binary(
        bytes: &[u8],
        #[wasm_bindgen(unchecked_param_type = "Names")] names: &str,
        #[wasm_bindgen(unchecked_param_type = "Pass[]")] passes: Vec<String>,
    ) -> Result<Analysis, JsError> {
        Self::new(Input::Binary(bytes), names, &passes)
    }

    /// What `read` gives.
    #[wasm_bindgen(unchecked_return_type = "Reading")]
    pub fn reading(&mut self) -> JsValue {
        self.clock.restart();
        let reading = self.analysis.reading();
        self.clock.lap("trace");
        let reading = to_js(&reading);
        self.clock.lap("boundary");
        reading
    }

    /// Each stage that has run, with its milliseconds.
    #[wasm_bindgen(unchecked_return_type = "[string, number][]")]
    pub fn timings(&self) -> JsValue {
        to_js(&self.clock.laps)
    }

    /// What the page draws beside the texts.
    #[wasm_bindgen(unchecked_return_type = "Outline")]
    pub fn outline(&self) -> JsValue {
        to_js(&self.analysis.outline())
    }

    /// All that the inspector says about a position.
    #[wasm_bindgen(unchecked_return_type = "Inspection")]
    pub fn inspect(&self, position: &Position) -> JsValue {
        let pane = if position.pane() == "ir" { Pane::Ir } else { Pane::Assembly };
        to_js(&self.analysis.inspect(analysis::Position {
            pane,
            line: position.line(),
            column: position.column(),
        }))
    }

    /// The route of an id.
    #[wasm_bindgen(unchecked_return_type = "Route | undefined")]
    pub fn route(&self, id: &str) -> JsValue {
        to_js(&self.analysis.route(id))
    }

    /// Where an id or an instruction is, as other tools' errors cite them.
    #[wasm_bindgen(unchecked_return_type = "Range | undefined")]
    pub fn find(&self, query: &str) -> JsValue {
        to_js(&self.analysis.find(query))
    }

    /// What a word of the assembly is.
    #[wasm_bindgen(unchecked_return_type = "Hover | undefined")]
    pub fn hover(&self, line: u32, column: u32) -> JsValue {
        to_js(&self.analysis.hover(line, column))
    }

    /// What may be typed at a position of the assembly.
    #[wasm_bindgen(unchecked_return_type = "Completions")]
    pub fn completions(&self, line: u32, column: u32) -> JsValue {
        to_js(&self.analysis.completions(line, column))
    }

    /// Every mention of the id at a position of the assembly.
    #[wasm_bindgen(unchecked_return_type = "References | undefined")]
    pub fn references(&self, line: u32, column: u32) -> JsValue {
        to_js(&self.analysis.references(line, column))
    }

    /// The graph of a function, by its place in the outline.
    #[wasm_bindgen(unchecked_return_type = "Graph | undefined")]
    pub fn graph(&self, index: usize) -> JsValue {
        to_js(&self.analysis.graph(index))
    }
}

impl Analysis {
    fn new(input: Input, names: &str, passes: &[String]) -> Result<Self, JsError> {
        let passes = passes.iter().map(|pass| pass.parse()).collect::<Result<_, _>>()?;
        let (options, mut clock) = (ReadOptions { names: names.parse()?, passes }, Clock::new());
        Ok(Self {
            analysis: analysis::Analysis::observed(input, &options, &mut |stage| clock.lap(stage)),
            clock,
        })
    }
}

/// Turns assembly into a binary of a version such as "1.3".
#[wasm_bindgen(unchecked_return_type = "Assembled")]
pub fn assemble(
    text: &str,
    version: Option<String>,
    preserve_numeric_ids: bool,
) -> Result<JsValue, JsError> {
    let version = version.map(|version| match *version.as_bytes() {
        [b'1', b'.', minor @ b'0'..=b'6'] => Ok(Version { major: 1, minor: minor - b'0' }),
        _ => Err(JsError::new(&format!(
            "unknown version \"{version}\"; the known ones are 1.0 to 1.6"
        ))),
    });
    Ok(to_js(&crate::assemble(
        text,
        &AssembleOptions { version: version.transpose()?, preserve_numeric_ids },
    )))
}

/// Turns a binary into assembly.
#[wasm_bindgen(unchecked_return_type = "Disassembled")]
pub fn disassemble(bytes: &[u8], raw_ids: bool) -> JsValue {
    to_js(&crate::disassemble(bytes, &DisassembleOptions { raw_ids }))
}

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_throw()
}

/// Serializes a table as a `Uint32Array`, which crosses the boundary in one copy.
pub(crate) fn words<S: serde::Serializer>(words: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    serde_wasm_bindgen::preserve::serialize(&js_sys::Uint32Array::from(words), serializer)
}

/// Serializes bytes as a `Uint8Array`.
pub(crate) fn bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
