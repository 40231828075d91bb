//! Works out the header for what was built: the models, capabilities, linkage and interfaces.

use cranelift_entity::EntitySet;

use crate::ir::{
    Added, AddressSpace, BlockId, FunctionId, InstructionId, Module, Source, Stage, ValueId,
};
use crate::spirv::{AddressingModel, Capability, LinkageType, MemoryModel, Op, Version, grammar};

/// The first version that has storage buffers and subgroups without an extension.
const BUILT_VERSION: Version = Version { major: 1, minor: 3 };
/// From this version on, an entry point lists every variable that it uses.
const WHOLE_INTERFACES: Version = Version { major: 1, minor: 4 };

/// Says whether a module that was built is a shader or a kernel.
pub(super) fn start(ir: &mut Module) {
    if ir.origins.assembly.is_some() {
        return;
    }
    let is_kernel = ir.entry_points().iter().any(|entry_point| entry_point.stage == Stage::Kernel);
    let (capabilities, models): (&[_], _) = match is_kernel {
        true => (
            &[Capability::Kernel, Capability::Addresses],
            (AddressingModel::Physical64, MemoryModel::OpenCL),
        ),
        false => (&[Capability::Shader], (AddressingModel::Logical, MemoryModel::GLSL450)),
    };
    capabilities.iter().for_each(|&capability| ir.require(capability));
    (ir.header.version, ir.header.is_unstructured) = (Some(BUILT_VERSION), is_kernel);
    ir.header.models = Some([models.0 as u32, models.1 as u32]);
    if ir.entry_points().is_empty() {
        ir.require(Capability::Linkage);
    }
}

pub(super) fn finish(ir: &mut Module) {
    for function in ir.functions() {
        if ir.body(function).is_none() && ir.origins.id(ir.function_value(function)).is_none() {
            ir.set_linkage(function, LinkageType::Import);
        }
    }
    let built: Vec<_> = ir.instructions.keys().filter(|&it| is_built(ir, it)).collect();
    for op in built.iter().filter_map(|&instruction| ir.op(instruction)).collect::<Vec<_>>() {
        capability(op).into_iter().for_each(|capability| ir.require(capability));
        if op == Op::DemoteToHelperInvocation {
            ir.require_extension("SPV_EXT_demote_to_helper_invocation");
        }
    }
    let has_new_variables = built.iter().any(|&it| ir.block_of(it) == Some(BlockId::ROOT));
    for position in 0..ir.entry_points().len() {
        let entry_point = &ir.entry_points()[position];
        if entry_point.interface.is_none() || has_new_variables {
            let interface = interface(
                ir,
                entry_point.function,
                entry_point.interface.as_deref().unwrap_or(&[]),
            );
            ir.header.entry_points[position].interface = Some(interface);
        }
    }
}

fn is_built(ir: &Module, instruction: InstructionId) -> bool {
    ir.origins.instructions[instruction].added == Some(Added::Edit)
        && ir.block_of(instruction).is_some()
}

/// The variables that are listed already, and then the others that a function and its callees use.
fn interface(ir: &Module, function: FunctionId, listed: &[ValueId]) -> Vec<ValueId> {
    let lists_all = ir.header.version.is_none_or(|version| version >= WHOLE_INTERFACES);
    let (mut interface, mut seen, mut waiting) =
        (listed.to_vec(), EntitySet::new(), vec![function]);
    seen.extend(listed.iter().copied());
    while let Some(function) = waiting.pop() {
        let instructions =
            ir.body(function).into_iter().flat_map(|body| ir.nested_instructions(body));
        for value in instructions.flat_map(|it| ir.all_operands(it)).map(|it| ir.value(it)) {
            let is_listed = lists_all
                || matches!(
                    ir.address_space(ir.type_of(value)),
                    Some(AddressSpace::In | AddressSpace::Out)
                );
            match ir.source(value) {
                Source::Function(callee) if seen.insert(value) => waiting.push(callee),
                Source::Result(made, _)
                    if is_listed
                        && ir.is_variable(made)
                        && ir.is_global(value)
                        && seen.insert(value) =>
                {
                    interface.push(value)
                }
                _ => {}
            }
        }
    }
    interface
}

/// What an instruction of a shader needs, of those that the builder has a name for.
fn capability(op: Op) -> Option<Capability> {
    use Capability::*;
    let name = grammar::opcode_name(op as u16)?;
    Some(match name.strip_prefix("GroupNonUniform") {
        Some("Elect") => GroupNonUniform,
        Some("All" | "Any" | "AllEqual") => GroupNonUniformVote,
        Some("Shuffle" | "ShuffleXor") => GroupNonUniformShuffle,
        Some("ShuffleUp" | "ShuffleDown") => GroupNonUniformShuffleRelative,
        Some(rest) if rest.starts_with("Quad") => GroupNonUniformQuad,
        Some(rest) if rest.starts_with("Broadcast") || rest.contains("Ballot") => {
            GroupNonUniformBallot
        }
        Some(_) => GroupNonUniformArithmetic,
        None if name.ends_with("Fine") || name.ends_with("Coarse") => DerivativeControl,
        None if name.starts_with("ImageQuery") => ImageQuery,
        None if op == Op::DemoteToHelperInvocation => DemoteToHelperInvocation,
        None => return None,
    })
}
