//! Lowers access chains, loads, stores and copies.
//!
//! A pointer is an address. How its pointee is laid out is known here, from the chain that made it.
//! Where the address is known too, a load or a store of a lane's own variable is only a copy.

use std::rc::Rc;

use super::types::Layout;
use super::{Lowered, Lowerer};
use crate::ir::ValueId;
use crate::run::access::{Access, Index};
use crate::run::action::Action;
use crate::run::group::Scope;
use crate::run::maths::Meaning::Integer;
use crate::run::maths::Sign::Unsigned;
use crate::run::memory::Home;
use crate::run::registers::Register;
use crate::run::scalar::Scalar;
use crate::run::shape::{Form, Leaf, ShapeId};
use crate::spirv::Op;

/// The part of an access chain that has been followed and not yet emitted.
struct Chain {
    base: Register,
    /// The base's address, if it is the same in every run.
    address: Option<u64>,
    offset: u64,
    indices: Vec<Index>,
}

impl Lowerer<'_> {
    /// False if the opcode is of another family.
    pub(super) fn through_pointer(&mut self, op: Op) -> Lowered<bool> {
        match op {
            Op::Variable | Op::UntypedVariableKHR => self.local()?,
            Op::Load => self.load_result()?,
            Op::Store => self.store_operand()?,
            Op::AccessChain | Op::InBoundsAccessChain => self.chain(false, false)?,
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => self.chain(false, true)?,
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => {
                self.chain(true, false)?
            }
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => {
                self.chain(true, true)?
            }
            Op::CopyMemory => self.copy_memory()?,
            Op::CopyMemorySized => {
                let (to, from, size) =
                    (self.operand(0)?.row, self.operand(1)?.row, self.operand(2)?.row);
                self.emit(Action::Access(Access::CopyBytes { to, from, size }))?;
            }
            Op::GroupAsyncCopy => self.copy_elements()?,
            Op::GenericCastToPtrExplicit => {
                let class = self.ir.storage_class(self.ir.type_of(self.result_value()?));
                let home = Home::of(class.ok_or_else(|| self.ill_typed())?);
                let (pointer, result) = (self.operand(0)?.row, self.result()?.row);
                self.emit(Action::Access(Access::Cast { result, pointer, home }))?;
            }
            Op::ArrayLength => self.array_length(false)?,
            Op::UntypedArrayLengthKHR => self.array_length(true)?,
            Op::PtrDiff => {
                let (left, right, result) = (self.operand(0)?, self.operand(1)?, self.result()?);
                let (pointer, shape) = (self.value(0)?, self.pointee(self.value(0)?).ok());
                let stride = shape.map_or(1, |shape| self.element_stride(pointer, shape));
                let stride = self.bits(Scalar::U64, stride.max(1))?;
                self.map(Integer(Unsigned, |n| (n.a - n.b) / n.c), result, &[left, right, stride])?;
            }
            Op::SizeOf => {
                let (pointer, result) = (self.value(0)?, self.result()?);
                let ty = self.ir.pointee(self.ir.type_of(pointer)).or(self.type_in(pointer));
                let shape = self.shape(ty.ok_or_else(|| self.ill_typed())?, Layout::Bytes)?;
                let size = self
                    .bits(result.scalar, self.program.shapes[shape].size & result.scalar.ones())?;
                self.copy(result, size)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn pointee(&mut self, pointer: ValueId) -> Lowered<ShapeId> {
        if let Some(&known) = self.program.pointees.get(&pointer) {
            return Ok(known);
        }
        let ty = self.ir.type_of(pointer);
        let shape =
            self.shape(self.ir.pointee(ty).ok_or_else(|| self.ill_typed())?, self.layout(ty))?;
        self.program.pointees.insert(pointer, shape);
        Ok(shape)
    }

    /// Only the chain that made a pointer knows the stride of a matrix behind it.
    pub(super) fn inherit_pointee(&mut self, copy: ValueId, original: ValueId) {
        if let Some(&shape) = self.program.pointees.get(&original) {
            self.program.pointees.insert(copy, shape);
        }
    }

    /// What a pointer points at when `value` is loaded or stored through it.
    fn accessed(&mut self, pointer: ValueId, value: ValueId) -> Lowered<ShapeId> {
        let (ty, wanted) = (self.ir.type_of(pointer), self.ir.type_of(value));
        if self.ir.pointee(ty).is_some() {
            self.pointee(pointer)
        } else {
            self.shape(wanted, self.layout(ty))
        }
    }

    /// The operand at `at` is a type, which lays out what the next one points at.
    fn stated_pointee(&mut self, at: usize) -> Lowered<ShapeId> {
        let ty = self.type_in(self.value(at)?).ok_or_else(|| self.ill_typed())?;
        self.shape(ty, self.layout(self.ir.type_of(self.value(at + 1)?)))
    }

    fn element_stride(&self, pointer: ValueId, pointee: ShapeId) -> u64 {
        let ty = self.ir.type_of(pointer);
        self.array_stride(ty)
            .filter(|_| self.layout(ty) != Layout::Cells)
            .unwrap_or(self.program.shapes[pointee].size)
    }

    fn chain(&mut self, is_untyped: bool, has_element: bool) -> Lowered {
        let (first, result) = (usize::from(is_untyped), self.result_value()?);
        let (pointer, base) = (self.value(first)?, self.operand(first)?);
        let mut shape = if is_untyped { self.stated_pointee(0)? } else { self.pointee(pointer)? };
        let mut chain = Chain {
            base,
            address: self.addresses.get(&pointer).copied(),
            offset: 0,
            indices: Vec::new(),
        };
        for at in first + 1..self.operands.len() {
            let constant = self.ir.integer(self.value(at)?);
            let part = constant
                .filter(|&index| index < 1 << 31)
                .and_then(|index| self.program.shapes.part(shape, index));
            match (&self.program.shapes[shape].form, part) {
                _ if has_element && at == first + 1 => {
                    let stride = self.element_stride(pointer, shape);
                    if constant != Some(0) {
                        chain.indices.push(Index { index: self.operand(at)?, stride, count: None });
                    }
                }
                (_, Some((part, offset, _))) => {
                    (shape, chain.offset) = (part, chain.offset.saturating_add(offset))
                }
                (&Form::List { element, count, stride }, None) => {
                    // A kernel may index past an array's end, as long as it stays in the object.
                    let count = Some(count.unwrap_or(1 << 31)).filter(|_| !self.is_physical);
                    chain.indices.push(Index { index: self.operand(at)?, stride, count });
                    shape = element;
                }
                _ => return Err(self.ill_typed()),
            }
            if let Form::Bound(buffer) = self.program.shapes[shape].form {
                let (slot, base) = (self.scratch(self.pointer, 1)?, self.scratch(self.pointer, 1)?);
                self.follow(slot, chain)?;
                self.load_from(base, slot, shape)?;
                (shape, chain) =
                    (buffer, Chain { base, address: None, offset: 0, indices: Vec::new() });
            }
        }
        self.program.pointees.insert(result, shape);
        match chain.address.filter(|_| chain.indices.is_empty()) {
            Some(address) => self.fix_address(
                result,
                self.program.memory.moved(address, chain.offset.try_into().ok()),
            ),
            None => self.register(result).and_then(|result| self.follow(result, chain)),
        }
    }

    fn follow(&mut self, result: Register, Chain { base, offset, indices, .. }: Chain) -> Lowered {
        self.emit(Action::Access(Access::Chain {
            result,
            base: base.row,
            offset,
            indices: indices.into(),
        }))
    }

    /// The address that is `index` times `stride` bytes past a pointer.
    pub(super) fn offset_pointer(
        &mut self,
        base: Register,
        index: Register,
        stride: u64,
    ) -> Lowered<Register> {
        let (result, indices) =
            (self.scratch(self.pointer, 1)?, vec![Index { index, stride, count: None }]);
        self.follow(result, Chain { base, address: None, offset: 0, indices }).map(|()| result)
    }

    fn array_length(&mut self, is_untyped: bool) -> Lowered {
        let at = usize::from(is_untyped);
        let (pointer, member, result) =
            (self.operand(at)?.row, self.literal(at + 1)?, self.result()?);
        let shape =
            if is_untyped { self.stated_pointee(0)? } else { self.pointee(self.value(0)?)? };
        let (array, offset, _) =
            self.program.shapes.part(shape, member.into()).ok_or_else(|| self.ill_typed())?;
        let Form::List { stride, .. } = self.program.shapes[array].form else {
            return Err(self.ill_typed());
        };
        self.emit(Action::Access(Access::Length { result, pointer, offset, stride }))
    }

    /// The places of a shape's scalars, which `value` must have as many of.
    fn leaves(&mut self, shape: ShapeId, value: Register) -> Lowered<Rc<[Leaf]>> {
        self.check_size(shape)?;
        if self.program.shapes[shape].scalars.max(1) != value.count.into() {
            return Err(self.ill_typed());
        }
        if let Some(known) = self.leaves.get(&shape) {
            return Ok(Rc::clone(known));
        }
        let mut leaves = Vec::new();
        self.program.memory.charge(u64::from(value.count) * size_of::<Leaf>() as u64)?;
        self.program.shapes.leaves(shape, 0, &mut leaves);
        Ok(Rc::clone(self.leaves.entry(shape).or_insert(leaves.into())))
    }

    /// The rows that a pointer points at, if they are known now.
    fn rows_behind(&self, pointer: ValueId, like: Register, shape: ShapeId) -> Option<Register> {
        let row = self.program.memory.rows(*self.addresses.get(&pointer)?, like.count)?;
        (self.program.shapes[shape].scalars == like.count.into())
            .then_some(Register { row, ..like })
    }

    pub(super) fn load_result(&mut self) -> Lowered {
        let (pointer, address, result) = (self.value(0)?, self.operand(0)?, self.result()?);
        let shape = self.accessed(pointer, self.result_value()?)?;
        match self.rows_behind(pointer, result, shape) {
            Some(rows) => self.copy(result, rows),
            None => self.load_from(result, address, shape),
        }
    }

    fn store_operand(&mut self) -> Lowered {
        let (pointer, _, value) = (self.value(0)?, self.operand(0)?, self.operand(1)?);
        let shape = self.accessed(pointer, self.value(1)?)?;
        self.store(pointer, value, shape)
    }

    pub(super) fn store(&mut self, pointer: ValueId, value: Register, shape: ShapeId) -> Lowered {
        match self.rows_behind(pointer, value, shape) {
            Some(rows) => self.copy(rows, value),
            None => self.register(pointer).and_then(|address| self.store_to(address, value, shape)),
        }
    }

    pub(super) fn load_from(
        &mut self,
        result: Register,
        address: Register,
        shape: ShapeId,
    ) -> Lowered {
        let leaves = self.leaves(shape, result)?;
        self.emit(Action::Access(Access::Load { result: result.row, pointer: address.row, leaves }))
    }

    pub(super) fn store_to(
        &mut self,
        address: Register,
        value: Register,
        shape: ShapeId,
    ) -> Lowered {
        let leaves = self.leaves(shape, value)?;
        self.emit(Action::Access(Access::Store { value: value.row, pointer: address.row, leaves }))
    }

    pub(super) fn scratch_of(&mut self, shape: ShapeId) -> Lowered<Register> {
        self.check_size(shape)?;
        self.scratch(
            self.program.shapes[shape].scalar,
            self.program.shapes[shape].scalars.max(1) as u32,
        )
    }

    /// One of the two pointers may be untyped.
    fn copy_memory(&mut self) -> Lowered {
        let (to, from) = (self.value(0)?, self.value(1)?);
        let typed =
            [to, from].into_iter().find_map(|pointer| self.ir.pointee(self.ir.type_of(pointer)));
        let (_, address, ty) =
            (self.operand(0)?, self.operand(1)?, typed.ok_or_else(|| self.ill_typed())?);
        let mut shape_at = |pointer: ValueId| match self.ir.pointee(self.ir.type_of(pointer)) {
            Some(_) => self.pointee(pointer),
            None => self.shape(ty, self.layout(self.ir.type_of(pointer))),
        };
        let (written, read) = (shape_at(to)?, shape_at(from)?);
        let value = self.scratch_of(read)?;
        self.load_from(value, address, read)?;
        self.store(to, value, written)
    }

    /// The copy is done at once, so its event is only passed on.
    fn copy_elements(&mut self) -> Lowered {
        let (&[_, to, from, count, stride, event], Scope::Workgroup) =
            (&self.all_operands()?[..], self.scope()?)
        else {
            return Err(self.not_modelled());
        };
        let (shape, result) = (self.pointee(self.value(1)?)?, self.result()?);
        let [to, from, count, stride] = [to, from, count, stride].map(|register| register.row);
        let size = self.program.shapes[shape].size;
        self.emit(Action::Access(Access::CopyElements { to, from, count, stride, size }))?;
        self.copy(result, event)
    }
}
