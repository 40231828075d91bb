//! Finds the port of each input that is given, and completes the inputs of a run.

mod images;
mod maker;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub(super) use self::maker::Maker;
use super::builtins::Grid;
use super::codes::BAD_INPUT;
use super::fault::{Fault, listed};
use super::options::RunOptions;
use super::program::{Port, Program};
use super::value::Value;

impl Program {
    /// Every input under its key, as it was given or as it is made up.
    pub fn inputs(&self, options: &RunOptions) -> Result<BTreeMap<String, Value>, Fault> {
        // A key comes before a name, and the first port of a name before the others.
        let ports = self.ports.iter().filter(|port| port.is_input).rev();
        let named = ports.clone().filter_map(|port| Some((port.name.as_ref()?, port)));
        let known: FxHashMap<_, _> = named.chain(ports.map(|port| (&port.key, port))).collect();
        let mut given = BTreeMap::new();
        for (key, value) in &options.inputs {
            let port = known.get(key).ok_or_else(|| self.unknown_input(key))?;
            if given.insert(&port.key, value).is_some() {
                let message = format!("the input {} is given by key and by name", port.title());
                return Err(Fault {
                    instruction: port.declaration,
                    ..Fault::new(BAD_INPUT, message)
                });
            }
        }
        let mut maker = Maker::new(&self.shapes, options.seed, Grid::new(self, options));
        let inputs = self.ports.iter().filter(|port| port.is_input).map(|port| {
            let value = match &port.settled {
                Some(value) => value.clone(),
                None => maker.input(port, given.get(&port.key).copied())?,
            };
            Ok((port.key.clone(), value))
        });
        inputs.collect()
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
