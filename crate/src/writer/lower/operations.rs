//! Spells out the builder's operations that take several SPIR-V instructions.

use crate::ir::{
    AddressSpace, BlockId, BuildError, Builder, Code, Constant, InstructionId, Kind, Module,
    Operation, Type, TypeId, ValueId,
};
use crate::spirv::Op;
use crate::writer::WriteError;

type Expanded = Result<Option<ValueId>, BuildError>;

/// What it cannot spell out stays, and is refused when it is encoded.
pub(super) fn expand(ir: &mut Module, body: BlockId) -> Result<(), WriteError> {
    let is_unstated = |ir: &Module, it: InstructionId| ir.code(it) == Code::Unstated;
    let mut waiting: Vec<_> =
        ir.nested_instructions(body).filter(|&it| is_unstated(ir, it)).collect();
    while let Some(instruction) = waiting.pop() {
        let (Kind::Operation(operation), &[result]) =
            (ir.kind(instruction), ir.results(instruction))
        else {
            continue;
        };
        let (operands, ty, made_before) =
            (ir.spirv_operands(instruction), ir.type_of(result), ir.instructions.len());
        let expanded = spell_out(&mut ir.build_before(instruction), operation, ty, &operands);
        if let Some(value) =
            expanded.map_err(|error| WriteError::new(error.to_string()).at(instruction))?
        {
            ir.inherit(value, result);
            ir.replace_value(result, value);
            ir.remove_operation(instruction);
            waiting
                .extend(ir.instructions.keys().skip(made_before).filter(|&it| is_unstated(ir, it)));
        }
    }
    Ok(())
}

fn spell_out(b: &mut Builder, operation: Operation, ty: TypeId, operands: &[ValueId]) -> Expanded {
    Ok(Some(match (operation, operands) {
        (Operation::Binary(_) | Operation::Convert, _)
            if let Type::Matrix { column, count } = b[ty] =>
        {
            by_column(b, operation, (column, count), operands)
                .and_then(|columns| b.construct(ty, &columns))?
        }
        (Operation::Binary(op), &[left, right])
            if b.element_count(b.type_of(left)) != b.element_count(b.type_of(right)) =>
        {
            let (left, right) = (splat(b, ty, left)?, splat(b, ty, right)?);
            b.binary(op, left, right)?
        }
        (Operation::Convert, &[value]) => return convert(b, ty, value),
        (Operation::Access, &[base, ref indices @ ..]) => {
            // Only memory can be indexed at run time.
            let copy = b.var(AddressSpace::Function, b.type_of(base), None)?;
            b.store(copy, base)?;
            let element = b.access(copy, indices)?;
            b.load(element)?
        }
        (Operation::Builtin { name, .. }, &[value]) if &b[name] == "abs" => b.let_(value),
        _ => return Ok(None),
    }))
}

fn by_column(
    b: &mut Builder,
    operation: Operation,
    (column, count): (TypeId, u32),
    operands: &[ValueId],
) -> Result<Vec<ValueId>, BuildError> {
    let columns = (0..count).map(|number| {
        let index = b.u32(number);
        let parts: Vec<_> =
            operands.iter().map(|&it| b.access(it, &[index])).collect::<Result<_, _>>()?;
        let made = b.operation(operation, &[column], &parts);
        Ok(b.results(made)[0])
    });
    columns.collect()
}

fn splat(b: &mut Builder, vector: TypeId, value: ValueId) -> Result<ValueId, BuildError> {
    match b.element_count(vector).filter(|_| b.type_of(value) != vector) {
        Some(count) => b.construct(vector, &vec![value; count as usize]),
        None => Ok(value),
    }
}

fn convert(b: &mut Builder, to: TypeId, value: ValueId) -> Expanded {
    let from = b.type_of(value);
    Ok(Some(match (&b[b.scalar_type(from)], &b[b.scalar_type(to)]) {
        (Type::Bool, _) => {
            let numbers = b.reshape(to, TypeId::U32);
            let [one, zero] = [1, 0].map(|number| b.u32(number));
            let (one, zero) = (splat(b, numbers, one)?, splat(b, numbers, zero)?);
            let number = b.compute(Op::Select, numbers, &[value, one, zero]);
            b.convert(to, number)?
        }
        (source, Type::Bool) => {
            let op =
                if matches!(source, Type::Float(_)) { Op::FUnordNotEqual } else { Op::INotEqual };
            let zero = b.add_constant(from, Constant::Null);
            b.compute(op, to, &[value, zero])
        }
        (Type::Int { signed: false, .. }, &Type::Int { signed: true, width }) => {
            let unsigned = b.add_type(Type::Int { signed: false, width });
            let unsigned = b.reshape(to, unsigned);
            let widened = b.convert(unsigned, value)?;
            b.bitcast(to, widened)?
        }
        _ => return Ok(None),
    }))
}
