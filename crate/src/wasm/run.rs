//! Runs, and their plain data as JavaScript has it.

use std::collections::BTreeMap;

use js_sys::{Array, ArrayBuffer, Object};
use serde::{Serialize, Serializer};
use wasm_bindgen::prelude::*;

use super::{Analysis, to_js};
use crate::{RunOptions, Value, limits};

#[wasm_bindgen(typescript_custom_section)]
const VALUE: &str = r#"
/**
 * An input or an output of a run. `null` is an undefined scalar. A string is a number that JSON cannot hold, such as
 * `"NaN"` or an integer past 2⁵³. An object is a struct by its members' names, an image or a sampler.
 */
export type Value = null | boolean | number | string | Value[] | { [name: string]: Value };
"#;

#[wasm_bindgen]
impl Analysis {
    /// What `run` gives.
    #[wasm_bindgen(unchecked_return_type = "Run")]
    pub fn run(&self, options: &JsValue) -> Result<JsValue, JsError> {
        Ok(to_js(&self.analysis.run(&options_from_js(options)?)))
    }

    /// A run, with its values in words.
    #[wasm_bindgen(js_name = listRun, unchecked_return_type = "RunListing")]
    pub fn list_run(&self, options: &JsValue) -> Result<JsValue, JsError> {
        Ok(to_js(&self.analysis.list_run(&options_from_js(options)?)))
    }
}

pub(crate) fn options_from_js(options: &JsValue) -> Result<RunOptions, JsError> {
    Ok(RunOptions::try_from(&value_from_js(options)?)?)
}

/// A typed array is a list, and a field that is `undefined` is left out.
pub(crate) fn value_from_js(value: &JsValue) -> Result<Value, JsError> {
    nested_value(value, 0, &mut (2 * limits::RUN_VALUES))
}

/// `room` bounds the work, since JavaScript's lists can share their items or hold themselves.
fn nested_value(value: &JsValue, depth: u32, room: &mut u64) -> Result<Value, JsError> {
    let (deepest, most) = (2 * limits::TYPE_DEPTH, limits::RUN_VALUES);
    if depth > deepest {
        return Err(JsError::new(&format!(
            "an input nests more than {deepest} deep, which is the limit"
        )));
    }
    *room = room.checked_sub(1).ok_or_else(|| {
        JsError::new(&format!("the inputs have more than {most} values, which is the limit"))
    })?;
    let mut inner = |item: &JsValue| nested_value(item, depth + 1, room);
    Ok(match value {
        _ if let Some(number) = value.as_f64() => number.into(),
        _ if let Some(truth) = value.as_bool() => Value::Bool(truth),
        _ if let Some(text) = value.as_string() => Value::Text(text),
        _ if let Some(integer) = value.dyn_ref::<js_sys::BigInt>() => {
            Value::Text(integer.to_string(10).map(String::from).unwrap_or_default())
        }
        _ if value.is_null_or_undefined() => Value::Undefined,
        _ if Array::is_array(value) => value
            .unchecked_ref::<Array>()
            .iter()
            .map(|item| inner(&item))
            .collect::<Result<_, _>>()?,
        _ if ArrayBuffer::is_view(value)
            && let Ok(Some(items)) = js_sys::try_iter(value) =>
        {
            items.flatten().map(|item| inner(&item)).collect::<Result<_, _>>()?
        }
        _ if value.is_object() => {
            let fields = Object::entries(value.unchecked_ref::<Object>())
                .to_vec()
                .into_iter()
                .map(Array::unchecked_from_js);
            let given = fields.filter(|field: &Array| !field.get(1).is_undefined());
            Value::Object(
                given
                    .map(|field| {
                        Ok((field.get(0).as_string().unwrap_or_default(), inner(&field.get(1))?))
                    })
                    .collect::<Result<_, JsError>>()?,
            )
        }
        _ => return Err(JsError::new("an option or an input cannot be a function or a symbol")),
    })
}

fn value_to_js(value: &Value) -> JsValue {
    match value {
        Value::Undefined => JsValue::NULL,
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.into(),
        Value::List(items) => items.iter().map(value_to_js).collect::<Array>().into(),
        Value::Object(fields) => object(fields.iter().map(|(name, value)| (name, value))),
    }
}

fn object<'a>(fields: impl Iterator<Item = (&'a String, &'a Value)>) -> JsValue {
    let entries: Array =
        fields.map(|(name, value)| Array::of2(&name.into(), &value_to_js(value))).collect();
    Object::from_entries(&entries).unwrap_throw().into()
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_wasm_bindgen::preserve::serialize(&value_to_js(self), serializer)
    }
}

/// Serializes values by their keys as a plain object, and not as a `Map`.
pub(crate) fn record<S: Serializer>(
    values: &BTreeMap<String, Value>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serde_wasm_bindgen::preserve::serialize(&object(values.iter()), serializer)
}
