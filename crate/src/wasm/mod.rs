//! The boundary with JavaScript: the only code that calls wasm-bindgen, serde-wasm-bindgen and web-sys.

/// Serializes a table as a `Uint32Array`, which crosses the boundary in one copy.
pub(crate) fn words<S: serde::Serializer>(words: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
    serde_wasm_bindgen::preserve::serialize(&js_sys::Uint32Array::from(words), serializer)
}

/// Serializes bytes as a `Uint8Array`.
pub(crate) fn bytes<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
