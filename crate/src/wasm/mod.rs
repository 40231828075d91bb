//! The boundary with JavaScript: the only code that calls wasm-bindgen, serde-wasm-bindgen and web-sys.
//!
//! A wrong call throws an `Error`. Anything else that is thrown is a trap, after which the instance
//! must not be used again.

mod clock;
mod compare;
mod options;
mod place;
mod printout;
mod queries;
pub(crate) mod run;
mod series;
mod session;

use std::rc::Rc;
mod write;

use js_sys::JsString;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use self::clock::Clock;
use self::options::read_options;
use crate::ide;
use crate::{AssembleOptions, DisassembleOptions, Input, Version};

#[wasm_bindgen(start)]
fn report_panics_to_the_console() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

// The texts are most of what crosses the boundary, so each is copied once, by the host's own code.
#[wasm_bindgen]
extern "C" {
    type TextEncoder;

    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;

    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &JsString) -> Vec<u8>;

    type Texts;

    #[wasm_bindgen(method, setter)]
    fn set_assembly(this: &Texts, text: &JsString);

    #[wasm_bindgen(method, setter)]
    fn set_ir(this: &Texts, text: &str);
}

/// A module after every stage. It holds memory in the wasm until it is freed.
#[wasm_bindgen]
pub struct Analysis {
    analysis: Rc<ide::Analysis>,
    /// The assembly, if JavaScript has it already.
    given: Option<JsString>,
    clock: Clock,
}

#[wasm_bindgen]
impl Analysis {
    /// Reads assembly, or a dump of a binary.
    #[wasm_bindgen(js_name = ofText)]
    pub fn of_text(
        text: JsString,
        #[wasm_bindgen(unchecked_param_type = "object")] options: JsValue,
    ) -> Result<Analysis, JsError> {
        let utf8 = String::from_utf8(TextEncoder::new().encode(&text))?;
        let analysis = Self::new(Input::Text(&utf8), options)?;
        Ok(Self { given: analysis.analysis.keeps(&utf8).then_some(text), ..analysis })
    }

    /// Reads a binary.
    #[wasm_bindgen(js_name = ofBinary)]
    pub fn of_binary(
        bytes: &[u8],
        #[wasm_bindgen(unchecked_param_type = "object")] options: JsValue,
    ) -> Result<Analysis, JsError> {
        Self::new(Input::Binary(bytes), options)
    }

    /// What `read` gives.
    #[wasm_bindgen(unchecked_return_type = "Reading")]
    pub fn reading(&mut self, with_traces: bool) -> JsValue {
        self.clock.restart();
        let reading = self.analysis.reading_without_texts(with_traces);
        self.clock.lap("trace");
        let reading: Texts = to_js(&reading).unchecked_into();
        reading
            .set_assembly(&self.given.clone().unwrap_or_else(|| self.analysis.assembly().into()));
        reading.set_ir(self.analysis.ir());
        self.clock.lap("boundary");
        reading.into()
    }

    /// Each stage that has run, with its milliseconds.
    #[wasm_bindgen(unchecked_return_type = "[string, number][]")]
    pub fn timings(&self) -> JsValue {
        to_js(&self.clock.laps)
    }
}

impl Analysis {
    fn new(input: Input, options: JsValue) -> Result<Self, JsError> {
        let (options, mut clock) = (read_options(options)?, Clock::new());
        Ok(Self {
            analysis: ide::Analysis::observed(input, &options, &mut |stage| clock.lap(stage))
                .into(),
            given: None,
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
    let version = version.as_deref().map(parse_version);
    Ok(to_js(&crate::assemble(
        text,
        &AssembleOptions { version: version.transpose()?, preserve_numeric_ids },
    )))
}

fn parse_version(version: &str) -> Result<Version, JsError> {
    match *version.as_bytes() {
        [b'1', b'.', minor @ b'0'..=b'6'] => Ok(Version { major: 1, minor: minor - b'0' }),
        _ => Err(JsError::new(&format!(
            "unknown version \"{version}\"; the known ones are 1.0 to 1.6"
        ))),
    }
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

/// Serializes numbers as a `Float32Array`.
pub(crate) fn floats<S: serde::Serializer>(
    floats: &[f32],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serde_wasm_bindgen::preserve::serialize(&js_sys::Float32Array::from(floats), serializer)
}

/// Serializes bytes as a `Uint8Array`.
pub(crate) fn bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
