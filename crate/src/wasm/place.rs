//! Makes a place in one call. Traces are mostly places, and serde would make a call for each field.

use serde::{Serialize, Serializer};
use wasm_bindgen::prelude::*;

use crate::{Place, Range};

#[wasm_bindgen(inline_js = "
const range = (line, column, endLine, endColumn) => ({ line, column, endLine, endColumn });
export function place(a, b, c, d, e, f, g, h) {
  const assembly = range(e, f, g, h);
  return a === 0 ? { assembly } : { ir: range(a, b, c, d), assembly };
}")]
extern "C" {
    /// The fields of the range in the IR, which are 0 if there is none, then of that in the assembly.
    #[allow(clippy::too_many_arguments)]
    fn place(a: u32, b: u32, c: u32, d: u32, e: u32, f: u32, g: u32, h: u32) -> JsValue;
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = |range: Range| [range.line, range.column, range.end_line, range.end_column];
        let ([a, b, c, d], [e, f, g, h]) = (self.ir.map_or([0; 4], fields), fields(self.assembly));
        serde_wasm_bindgen::preserve::serialize(&place(a, b, c, d, e, f, g, h), serializer)
    }
}
