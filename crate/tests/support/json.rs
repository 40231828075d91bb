//! JSON as the values of a run.

use serde_json::Value as Json;
use spirv_throughline::Value;

pub fn parse(text: &str) -> Result<Value, serde_json::Error> {
    serde_json::from_str(text).map(convert)
}

fn convert(json: Json) -> Value {
    match json {
        Json::Null => Value::Undefined,
        Json::Bool(truth) => Value::Bool(truth),
        Json::Number(integer)
            if !integer.is_f64()
                && integer.as_f64().is_some_and(|it| it.abs() >= 2f64.powi(53)) =>
        {
            Value::Text(integer.to_string())
        }
        Json::Number(number) => number.as_f64().map_or(Value::Undefined, Value::Number),
        Json::String(text) => Value::Text(text),
        Json::Array(items) => items.into_iter().map(convert).collect(),
        Json::Object(fields) => {
            Value::Object(fields.into_iter().map(|(name, field)| (name, convert(field))).collect())
        }
    }
}
