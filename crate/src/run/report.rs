//! A whole run, and what it gives back.

use std::collections::BTreeMap;

use super::fault::Fault;
use super::machine::Machine;
use super::options::RunOptions;
use super::program::Program;
use super::value::Value;
use crate::{Diagnostic, ir};

/// What a run was given, and what it computed.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Run {
    /// False if any diagnostic is an error.
    pub ok: bool,
    /// The entry point or the function that ran. Empty if none could start.
    pub entry: String,
    /// Every input under its key, given or made up. Giving these back repeats the run.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::run::record"),
        tsify(type = "Record<string, Value>")
    )]
    pub inputs: BTreeMap<String, Value>,
    /// Each output and each writable buffer or image, as it was when the run ended or was stopped.
    #[cfg_attr(
        feature = "wasm",
        serde(serialize_with = "crate::wasm::run::record"),
        tsify(type = "Record<string, Value>")
    )]
    pub outputs: BTreeMap<String, Value>,
    /// Whether the fragment was discarded. Then `outputs` has only buffers and images.
    pub discarded: bool,
    /// How many instructions ran. One that several invocations run together counts once.
    pub steps: u64,
    /// Those of reading the module and those of the run: errors, then warnings, then notes.
    pub diagnostics: Vec<Diagnostic>,
}

impl Machine {
    /// The run so far, without its diagnostics.
    pub fn summary(&self) -> Run {
        Run {
            ok: self.is_ok(),
            entry: self.program.entry.clone(),
            inputs: self.inputs().clone(),
            outputs: self.outputs(0),
            discarded: self.discarded().contains(0),
            steps: self.steps(),
            diagnostics: Vec::new(),
        }
    }
}

/// Runs a module to its end.
pub(crate) fn run(ir: &ir::Module, options: &RunOptions) -> Result<Machine, Fault> {
    let mut machine = Machine::new(&Program::new(ir, options)?, options)?;
    machine.finish(&mut ());
    Ok(machine)
}
