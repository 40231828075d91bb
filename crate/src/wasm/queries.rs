//! What the page and the command ask of an analysis.

use wasm_bindgen::prelude::*;

use super::{Analysis, to_js};
use crate::ide::{self, Pane};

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

impl From<&Position> for ide::Position {
    fn from(position: &Position) -> Self {
        let pane = if position.pane() == "ir" { Pane::Ir } else { Pane::Assembly };
        Self { pane, line: position.line(), column: position.column() }
    }
}

#[wasm_bindgen]
impl Analysis {
    /// What the page draws beside the texts.
    #[wasm_bindgen(unchecked_return_type = "Outline")]
    pub fn outline(&self) -> JsValue {
        to_js(&self.analysis.outline())
    }

    /// All that the inspector says about a position.
    #[wasm_bindgen(unchecked_return_type = "Inspection")]
    pub fn inspect(&self, position: &Position) -> JsValue {
        to_js(&self.analysis.inspect(position.into()))
    }

    /// What the inspector says about a position, without its route.
    #[wasm_bindgen(unchecked_return_type = "Inspection")]
    pub fn remarks(&self, position: &Position) -> JsValue {
        to_js(&self.analysis.remarks(position.into()))
    }

    /// The route of an id.
    #[wasm_bindgen(unchecked_return_type = "Route | undefined")]
    pub fn route(&self, id: &str) -> JsValue {
        to_js(&self.analysis.route(id))
    }

    /// What `route` gives. `seen` are the names of the IR that the user has read, if that is known.
    #[wasm_bindgen(js_name = routeByName, unchecked_return_type = "Route")]
    pub fn route_by_name(
        &self,
        name: &str,
        seen: Option<String>,
        slice: Option<String>,
    ) -> Result<JsValue, JsError> {
        let seen = seen.map(|names| names.parse()).transpose()?;
        Ok(to_js(&match slice {
            Some(direction) => self.analysis.slice_by_name(name, seen, direction.parse()?),
            None => self.analysis.route_by_name(name, seen),
        }))
    }

    /// What the page shows of the slice of a component of a route's value.
    #[wasm_bindgen(unchecked_return_type = "SliceOutline | undefined")]
    pub fn slice(
        &self,
        id: &str,
        component: &str,
        #[wasm_bindgen(unchecked_param_type = "Direction")] direction: &str,
    ) -> Result<JsValue, JsError> {
        Ok(to_js(&self.analysis.slice(id, component, direction.parse()?)))
    }

    /// The value that the IR prints by a name.
    #[wasm_bindgen(unchecked_return_type = "Named | undefined")]
    pub fn printed(&self, name: &str) -> JsValue {
        to_js(&self.analysis.printed(name))
    }

    /// Where an id or an instruction is, as other tools' errors cite them.
    #[wasm_bindgen(unchecked_return_type = "Found[]")]
    pub fn find(&self, query: &str, original: Option<Vec<u8>>) -> JsValue {
        to_js(&self.analysis.find(query, original.as_deref()))
    }

    /// The module as assembly, without what a log has around it.
    #[wasm_bindgen(js_name = plainAssembly)]
    pub fn plain_assembly(&self) -> String {
        self.analysis.plain_assembly().into()
    }

    /// The module as a binary, with the numbers of `original`. `version` is for a text that states none.
    #[wasm_bindgen(unchecked_return_type = "Assembled")]
    pub fn binary(
        &self,
        original: Option<Vec<u8>>,
        version: Option<String>,
    ) -> Result<JsValue, JsError> {
        let version = version.as_deref().map(super::parse_version).transpose()?;
        Ok(to_js(&self.analysis.binary(original.as_deref(), version)))
    }

    /// What a word of the assembly is.
    #[wasm_bindgen(unchecked_return_type = "Hover | undefined")]
    pub fn hover(&self, line: u32, column: u32) -> JsValue {
        to_js(&self.analysis.hover(line, column))
    }

    /// What a value of the IR is.
    #[wasm_bindgen(js_name = irHover, unchecked_return_type = "Hover | undefined")]
    pub fn ir_hover(&self, line: u32, column: u32) -> JsValue {
        to_js(&self.analysis.ir_hover(line, column))
    }

    /// What may be typed at a position of the assembly.
    #[wasm_bindgen(unchecked_return_type = "Completions")]
    pub fn completions(&self, line: u32, column: u32) -> JsValue {
        to_js(&self.analysis.completions(line, column))
    }

    /// The id that a position is about.
    #[wasm_bindgen(js_name = idAt)]
    pub fn id_at(&self, position: &Position) -> Option<String> {
        self.analysis.id_at(position.into())
    }

    /// Every mention of an id in the assembly.
    #[wasm_bindgen(unchecked_return_type = "References | undefined")]
    pub fn references(&self, id: &str) -> JsValue {
        to_js(&self.analysis.references(id))
    }

    /// The graph of a function, by its place in the outline.
    #[wasm_bindgen(unchecked_return_type = "Graph | undefined")]
    pub fn graph(&self, index: usize) -> JsValue {
        to_js(&self.analysis.graph(index))
    }
}
