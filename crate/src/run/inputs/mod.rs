//! Finds the port of each input that is given, and completes the inputs of a run.

mod images;
mod maker;

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub(super) use self::maker::{Maker, made_up_slope};
use super::builtins::Grid;
use super::codes::BAD_INPUT;
use super::fault::{Fault, listed};
use super::options::RunOptions;
use super::program::{Port, Program};
use super::shape::Form;
use super::value::Value;
use crate::limits;

impl Program {
    /// Every input under its key, as it was given or as it is made up.
    pub fn inputs(&self, options: &RunOptions) -> Result<BTreeMap<String, Value>, Fault> {
        let given = self.given(&options.inputs)?;
        let mut maker = Maker::new(&self.shapes, options.seed, Grid::new(self, options));
        let inputs = self.ports.iter().filter(|port| port.is_input).map(|port| {
            let value = match &port.settled {
                Some(value) => value.clone(),
                None => maker.input(port, given.get(port.key.as_str()).map(Cow::as_ref))?,
            };
            Ok((port.key.clone(), value))
        });
        inputs.collect()
    }

    /// The inputs that are given, by key. Each may go by its name, or by its members as `u.count`.
    pub fn given<'a>(
        &self,
        inputs: &'a BTreeMap<String, Value>,
    ) -> Result<BTreeMap<&str, Cow<'a, Value>>, Fault> {
        // A key comes before a name, and the first port of a name before the others.
        let ports = self.ports.iter().filter(|port| port.is_input).rev();
        let named = ports.clone().filter_map(|port| Some((port.name.as_deref()?, port)));
        let known: FxHashMap<_, _> = named.chain(ports.map(|port| (&*port.key, port))).collect();
        let mut given = BTreeMap::new();
        for (key, value) in inputs {
            let holder = |(dot, _)| {
                let port = *known.get(&key[..dot])?;
                matches!(self.shapes[port.shape].form, Form::Struct(_) | Form::Handle { .. })
                    .then(|| (port, &key[dot + 1..]))
            };
            let (port, is_new) = match known.get(key.as_str()) {
                Some(&port) => (port, given.insert(&*port.key, Cow::Borrowed(value)).is_none()),
                None => {
                    let dots = key.match_indices('.').take(limits::TYPE_DEPTH as usize);
                    let (port, path) =
                        dots.filter_map(holder).last().ok_or_else(|| self.unknown_input(key))?;
                    let whole = given.entry(&port.key).or_insert(Cow::Owned(Value::Undefined));
                    (port, matches!(whole, Cow::Owned(_)) && put(whole.to_mut(), path, value))
                }
            };
            if !is_new {
                let message = format!("the input {} is given more than once", port.title());
                return Err(Fault {
                    instruction: port.declaration,
                    ..Fault::new(BAD_INPUT, message)
                });
            }
        }
        Ok(given)
    }

    fn unknown_input(&self, key: &str) -> Fault {
        let known = listed(self.ports.iter().filter(|port| port.is_input).map(Port::title));
        let (key, entry) = (crate::spirv::shorten(key), &self.entry);
        let message = match known {
            Some(known) => format!("\"{key}\" is no input of {entry}; its inputs are {known}"),
            None => format!("\"{key}\" is no input of {entry}, which has none"),
        };
        Fault::new(BAD_INPUT, message)
    }
}

/// Gives a value to the member at a path such as `light.colour`. False if that already has one.
fn put(mut place: &mut Value, path: &str, value: &Value) -> bool {
    for member in path.splitn(limits::TYPE_DEPTH as usize, '.') {
        if *place == Value::Undefined {
            *place = Value::Object(Vec::new());
        }
        let Value::Object(fields) = place else { return false };
        place = match fields.iter().position(|(name, _)| name == member) {
            Some(at) => &mut fields[at].1,
            None => &mut fields.push_mut((member.into(), Value::Undefined)).1,
        };
    }
    std::mem::replace(place, value.clone()) == Value::Undefined
}
