//! The questions that can be asked of a machine, at any step.

use std::collections::BTreeMap;

use super::fault::Fault;
use super::lanes::Mask;
use super::machine::Machine;
use super::program::{Port, Program, Role, Step};
use super::races::Races;
use super::scalar::Cell;
use super::state::{Reader, Site};
use super::value::Value;
use crate::ir::{InstructionId, ValueId};

impl Machine {
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How much has been done, in the unit of [`RUN_WORK`](crate::limits::RUN_WORK).
    pub fn work(&self) -> u64 {
        self.state.work
    }

    /// The warnings so far, and then the error that ended the run, if one did.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    pub fn is_ok(&self) -> bool {
        !self.faults.iter().any(Fault::is_error)
    }

    /// The most that a clone can come to cost.
    pub fn bytes(&self) -> u64 {
        self.state.memory.used() + self.state.races.as_ref().map_or(0, Races::bytes)
    }

    /// The instruction that the next step runs.
    pub fn next(&self) -> Option<InstructionId> {
        self.instruction_at(self.thread.next).filter(|_| !self.has_ended)
    }

    pub(super) fn instruction_at(&self, step: u32) -> Option<InstructionId> {
        match self.program.steps.get(step as usize)? {
            &Step::Instruction { instruction, .. } => Some(instruction),
            _ => None,
        }
    }

    /// The lanes that the next step runs on.
    pub fn active(&self) -> &Mask {
        self.thread.active.mask()
    }

    pub fn lanes(&self) -> usize {
        self.state.lanes
    }

    /// The lanes that run only for their neighbours' derivatives, and those that were discarded.
    pub fn helpers(&self) -> &Mask {
        &self.helpers
    }

    pub fn discarded(&self) -> &Mask {
        &self.discarded
    }

    /// In all workgroups.
    pub fn invocations(&self) -> u64 {
        self.grid.extents().into_iter().fold(1, u64::saturating_mul)
    }

    pub fn workgroup(&self) -> [u32; 3] {
        self.grid.workgroup
    }

    pub fn local_id(&self, lane: usize) -> [u32; 3] {
        self.grid.local_id(lane)
    }

    /// The calls that have not returned, the outermost first.
    pub fn calls(&self) -> impl Iterator<Item = InstructionId> {
        self.thread.calls.iter().filter_map(|&step| self.instruction_at(step))
    }

    pub fn inputs(&self) -> &BTreeMap<String, Value> {
        &self.inputs
    }

    /// What a lane has in its outputs now. One that was discarded has only the resources.
    pub fn outputs(&self, lane: usize) -> BTreeMap<String, Value> {
        let is_kept = |port: &&Port| {
            port.is_output && (port.role == Role::Resource || !self.discarded.contains(lane))
        };
        let mut reader = self.reader(lane, true);
        self.program
            .ports
            .iter()
            .filter(is_kept)
            .map(|port| (port.key.clone(), reader.read(port.shape, Site::Address(port.address))))
            .collect()
    }

    /// One scalar of a port.
    pub fn component(&self, port: &Port, component: u32, lane: usize) -> Cell {
        self.program.shapes.leaf(port.shape, component.into()).map_or(Cell::UNDEFINED, |leaf| {
            self.state.cell(Site::Address(port.address + leaf.offset), lane, leaf.scalar)
        })
    }

    fn reader(&self, lane: usize, is_deep: bool) -> Reader<'_> {
        Reader {
            state: &self.state,
            shapes: &self.program.shapes,
            lane,
            is_deep,
            room: 2 * crate::limits::RUN_VALUES,
        }
    }

    /// What a lane last computed for a value. A pointer and an image are shown by name.
    pub fn value(&self, value: ValueId, lane: usize) -> Option<Value> {
        let (register, shape) = self.program.values[value]?;
        Some(self.reader(lane, false).read(shape, Site::Row(register.row)))
    }

    /// The scalars of [`Self::value`].
    pub fn cells(&self, value: ValueId, lane: usize) -> impl Iterator<Item = Cell> {
        let rows = self.program.values[value].map_or(0..0, |(register, shape)| {
            register.row..register.row + self.program.shapes[shape].scalars as u32
        });
        rows.map(move |row| self.state.registers.get(row, lane))
    }

    /// What a pointer points at now.
    pub fn pointee(&self, pointer: ValueId, lane: usize) -> Option<Value> {
        let (&shape, address) =
            (self.program.pointees.get(&pointer)?, self.cells(pointer, lane).next()?);
        let is_small = self.program.shapes[shape].parts <= crate::limits::RUN_VALUES;
        is_small.then(|| self.reader(lane, false).read(shape, Site::Address(address.bits)))
    }

    /// The address of each scalar that a pointer points at.
    pub fn addresses(&self, pointer: ValueId, lane: usize) -> Vec<u64> {
        let mut leaves = Vec::new();
        if let (Some(&shape), Some(address)) =
            (self.program.pointees.get(&pointer), self.cells(pointer, lane).next())
            && self.program.shapes[shape].parts <= crate::limits::RUN_VALUES
        {
            self.program.shapes.leaves(shape, address.bits, &mut leaves);
        }
        leaves.iter().map(|leaf| leaf.offset).collect()
    }

    /// False if each lane has its own at that address.
    pub fn is_shared(&self, address: u64) -> bool {
        self.state.memory.is_shared(address)
    }

    /// The input or output that holds an address itself, and the offset there.
    pub fn offset_in_port(&self, address: u64) -> Option<(&Port, u64)> {
        let port = self.port_at(address).filter(|_| self.state.memory.owner(address) == address)?;
        Some((port, address - port.address))
    }

    /// The input or output that holds an address, or leads to it.
    pub fn port_at(&self, address: u64) -> Option<&Port> {
        let address = self.state.memory.owner(address);
        let start = address - self.state.memory.object(address).1;
        let holders =
            self.program.ports.iter().filter(|port| (start..=address).contains(&port.address));
        holders.filter(|port| port.settled.is_none()).max_by_key(|port| port.address)
    }
}
