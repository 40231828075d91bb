//! What a caller can choose for a run.

use std::collections::BTreeMap;
use std::fmt;

use super::value::Value;
use crate::ReadOptions;
use crate::text::Escaped;

/// The options of [`run`](crate::run()). They can be made from the JSON that `--inputs` reads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// An entry point, or any function. Without one it is the first entry point that can be run.
    pub entry: Option<String>,
    /// How many workgroups to run along each axis.
    pub workgroups: [u32; 3],
    /// The size of a workgroup, for a kernel that states none.
    pub workgroup_size: [u32; 3],
    /// A power of two up to 128.
    pub subgroup_size: u32,
    /// The most by which a fragment's interpolated inputs change from one pixel to the next.
    pub slope: f64,
    /// What the inputs that are not given are made up from.
    pub seed: u32,
    /// Where to stop a run that does not end. Without it, a run gets a few seconds' work.
    pub max_steps: Option<u64>,
    /// By key, such as `binding 0.1`, or by name.
    pub inputs: BTreeMap<String, Value>,
    /// How the module is read. The run takes the IR as its passes leave it.
    pub read: ReadOptions,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            entry: None,
            workgroups: [1; 3],
            workgroup_size: [1; 3],
            subgroup_size: 32,
            slope: 0.0,
            seed: 0,
            max_steps: None,
            inputs: BTreeMap::new(),
            read: ReadOptions::default(),
        }
    }
}

/// A value is not the options of a run. `Display` says why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadRunOption(String);

impl fmt::Display for BadRunOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Escaped(&self.0).fmt(f)
    }
}

impl std::error::Error for BadRunOption {}

const NAMES: &str = "entry, inputs, maxSteps, seed, slope, subgroupSize, workgroups, workgroupSize";

impl TryFrom<&Value> for RunOptions {
    type Error = BadRunOption;

    fn try_from(value: &Value) -> Result<Self, BadRunOption> {
        let Value::Object(fields) = value else {
            let found = value.describe();
            return Err(BadRunOption(format!("the options must be an object, not {found}")));
        };
        let mut options = Self::default();
        for (name, value) in fields.iter().filter(|(_, value)| *value != Value::Undefined) {
            options.set(name, value)?;
        }
        Ok(options)
    }
}

impl RunOptions {
    fn set(&mut self, name: &str, value: &Value) -> Result<(), BadRunOption> {
        let must_be = |what: &str| {
            BadRunOption(format!("the option {name} must be {what}, not {}", value.describe()))
        };
        let extents =
            || value.extents().ok_or_else(|| must_be("a list of 1 to 3 whole numbers from 1"));
        match (name, value) {
            ("entry", Value::Text(entry)) => self.entry = Some(entry.clone()),
            ("entry", _) => return Err(must_be("a name")),
            ("inputs", Value::Object(inputs)) => self.inputs = inputs.iter().cloned().collect(),
            ("inputs", _) => return Err(must_be("an object")),
            ("workgroups", _) => self.workgroups = extents()?,
            ("workgroupSize", _) => self.workgroup_size = extents()?,
            ("subgroupSize", _) => {
                let size = value.whole().filter(|&size| is_subgroup_size(size));
                self.subgroup_size = size.ok_or_else(|| must_be("a power of two up to 128"))?;
            }
            ("slope", &Value::Number(slope)) => self.slope = slope,
            ("slope", _) => return Err(must_be("a number")),
            ("seed", _) => {
                self.seed = value.whole().ok_or_else(|| must_be("a whole number below 2³²"))?;
            }
            ("maxSteps", _) => {
                self.max_steps = Some(value.whole().ok_or_else(|| must_be("a whole number"))?);
            }
            _ => {
                return Err(BadRunOption(format!(
                    "unknown option \"{}\"; the options are {NAMES}, and an input goes under inputs",
                    crate::spirv::shorten(name)
                )));
            }
        }
        Ok(())
    }
}

/// A ballot has 128 bits.
pub(super) fn is_subgroup_size(size: u32) -> bool {
    size.is_power_of_two() && size <= 128
}
