//! Runs the module, and puts what went in and came out into words.

use std::collections::BTreeMap;

use super::Analysis;
use crate::diagnostic::Findings;
use crate::run::{self, Form, Machine, Port, ShapeId, Shapes};
use crate::sort::SharedSort;
use crate::{Diagnostic, Run, RunOptions, Severity, Value, ir};

/// A run as the command prints it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
pub struct RunListing {
    /// What ran, and how it ended. Empty if the run could not start.
    pub summary: String,
    pub inputs: Vec<ListedValue>,
    pub outputs: Vec<ListedValue>,
    pub diagnostics: Vec<Diagnostic>,
}

/// An input or an output, or one member of it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
pub struct ListedValue {
    pub key: String,
    /// Such as `u.count`. It may be empty.
    pub name: String,
    /// With the names of members, and without the end of a long list.
    pub text: String,
}

/// How many scalars of one value are listed.
const OF_INPUT: usize = 16;
const OF_OUTPUT: usize = 256;

impl Analysis {
    pub fn run(&self, options: &RunOptions) -> Run {
        let (machine, diagnostics) = self.run_to_end(options);
        let ok = diagnostics.iter().all(|found| found.severity != Severity::Error);
        Run { ok, diagnostics, ..machine.as_ref().map(Machine::summary).unwrap_or_default() }
    }

    pub fn list_run(&self, options: &RunOptions) -> RunListing {
        let (machine, diagnostics) = self.run_to_end(options);
        let Some(machine) = machine else {
            return RunListing { diagnostics, ..RunListing::default() };
        };
        let program = machine.program();
        let list = |values: &BTreeMap<String, Value>, is_listed: fn(&&Port) -> bool, room| {
            let ports = program.ports.iter().filter(is_listed);
            ports
                .filter_map(|port| Some(rows(&program.shapes, port, values.get(&port.key)?, room)))
                .flatten()
                .collect()
        };
        RunListing {
            summary: summary(&machine),
            inputs: list(machine.inputs(), |port| port.is_input, OF_INPUT),
            outputs: list(&machine.outputs(0), |port| port.is_output, OF_OUTPUT),
            diagnostics,
        }
    }

    /// A module with an error is not run.
    pub(super) fn runnable(&self) -> Option<&ir::Module> {
        let valid = self.structured.as_ref().filter(|_| self.findings.error_count() == 0);
        valid.map(|(built, _)| &built.ir)
    }

    fn run_to_end(&self, options: &RunOptions) -> (Option<Machine>, Vec<Diagnostic>) {
        let mut findings = Findings::default();
        let machine = self.runnable().and_then(|ir| {
            let machine = run::run(ir, options);
            let faults = machine.as_ref().map_or_else(std::slice::from_ref, Machine::faults);
            faults.iter().for_each(|fault| findings.add(fault.finding(ir)));
            machine.ok()
        });
        let mut diagnostics = self.diagnostics(&findings);
        diagnostics.shared_sort_by_key(|found| found.severity as u8);
        (machine, diagnostics)
    }
}

fn summary(machine: &Machine) -> String {
    let (entry, steps) = (&machine.program().entry, machine.steps());
    let steps = format!("{steps} step{}", if steps == 1 { "" } else { "s" });
    match machine.invocations() {
        _ if !machine.is_ok() => {
            format!("{entry} was stopped after {steps}. The outputs are as it left them.")
        }
        _ if machine.discarded().contains(0) => {
            format!("{entry} discarded its fragment after {steps}.")
        }
        1 => format!("{entry} ran in {steps}."),
        invocations => format!("{entry} ran {invocations} invocations in {steps}."),
    }
}

/// A struct whose members have names gets a row for each.
fn rows(shapes: &Shapes, port: &Port, value: &Value, room: usize) -> Vec<ListedValue> {
    let row = |name: String, shape, value| ListedValue {
        key: port.key.clone(),
        name,
        text: words(shapes, shape, value, &mut { room }),
    };
    match (&shapes[port.shape].form, value) {
        (Form::Struct(members), Value::List(items))
            if members.iter().all(|member| member.name.is_some()) =>
        {
            let path =
                |member| port.name.iter().chain(member).cloned().collect::<Vec<_>>().join(".");
            members
                .iter()
                .zip(items)
                .map(|(member, item)| row(path(&member.name), member.shape, item))
                .collect()
        }
        _ => vec![row(port.name.clone().unwrap_or_default(), port.shape, value)],
    }
}

/// `room` is how many more scalars may be shown. A vector that is begun is finished.
pub(super) fn words(shapes: &Shapes, shape: ShapeId, value: &Value, room: &mut usize) -> String {
    match (&shapes[shape].form, value) {
        (&Form::Bound(buffer), _) => words(shapes, buffer, value, room),
        (&Form::Pointer(Some(pointee)), _) if let Some(value) = value.get("pointee") => {
            format!("&{}", words(shapes, pointee, value, room))
        }
        (&Form::List { element, .. }, Value::List(items)) => {
            format!(
                "[{}]",
                shortened(items.len(), room, |at, room| words(shapes, element, &items[at], room))
            )
        }
        (Form::Struct(members), Value::List(items)) => {
            let member = |at: usize, room: &mut usize| {
                let name = members[at].name.as_ref().map(|name| format!("{name}: "));
                name.unwrap_or_default() + &words(shapes, members[at].shape, &items[at], room)
            };
            format!("{{{}}}", shortened(items.len(), room, member))
        }
        (Form::Handle { .. }, Value::Object(fields)) => {
            let field = |(name, value): &(String, Value)| match (name.as_str(), value) {
                ("texels", Value::List(texels)) => {
                    let texel = |at: usize, room: &mut usize| {
                        *room = room.saturating_sub(16);
                        texels[at].to_string()
                    };
                    format!("texels: [{}]", shortened(texels.len(), room, texel))
                }
                _ => format!("{name}: {value}"),
            };
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        (_, Value::Object(_)) => "the bytes that were given".into(),
        _ => {
            *room = room.saturating_sub(1);
            scalar_words(value)
        }
    }
}

pub(super) fn scalar_words(value: &Value) -> String {
    match value {
        Value::Undefined => "undefined".into(),
        Value::Text(text) => text.clone(),
        _ => value.to_string(),
    }
}

fn shortened(
    count: usize,
    room: &mut usize,
    mut item: impl FnMut(usize, &mut usize) -> String,
) -> String {
    let (mut shown, is_begun) = (Vec::new(), *room > 0);
    while shown.len() < count && (*room > 0 || (is_begun && count <= 4)) {
        shown.push(item(shown.len(), room));
    }
    match count - shown.len() {
        0 => {}
        all if all == count => shown.push("…".into()),
        more => shown.push(format!("… {more} more")),
    }
    shown.join(", ")
}
