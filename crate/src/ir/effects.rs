//! What an operation reads, writes and needs of other lanes. This is the one place that knows.
//!
//! An opcode that is not listed is taken to do anything: it has an effect, and it reads and writes
//! through every pointer that it is given.

use super::{Decorations, InstructionId, Kind, Module, OperandId, Source, Type};
use crate::spirv::{Decoration, GlslStd450Op, Op, SetFamily, grammar};

/// The Volatile bit of a memory access.
const VOLATILE: u32 = 1;

/// From the least that an operation can do to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// Its result follows from its operands, in this lane or in others.
    Pure,
    /// Its result depends on memory, an image or the invocation's state. Unused, it can go.
    Reads,
    /// It changes nothing but what its pointer operands point at.
    Writes,
    /// It is a call, a barrier or an atomic, or it changes an image, an output stream or the like.
    Other,
}

/// What an instruction does with the memory that one of its operands points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PointerUse {
    pub reads: bool,
    pub writes: bool,
}

/// Why an operation needs other lanes to reach it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convergence {
    /// A derivative, or a sample or query that takes one: the lanes of a quad.
    Derivative,
    /// A control barrier: the lanes of the scope that its first operand gives.
    Barrier,
    /// A group, subgroup or quad operation.
    Group,
}

impl Module {
    pub(crate) fn effect(&self, instruction: InstructionId) -> Effect {
        let effect = match (self.extended(instruction), self.op(instruction)) {
            (Some((SetFamily::Glsl, number)), _) => of_glsl(number),
            (Some((SetFamily::OpenCl, number)), _) => of_opencl(number),
            (Some((SetFamily::DebugInfo, _)), _) => Effect::Pure,
            (Some(_), _) => Effect::Other,
            (None, Some(op)) => of_opcode(op),
            (None, None) => match self.kind(instruction) {
                Kind::Operation(operation) if operation.is_expression() => Effect::Pure,
                _ => Effect::Other,
            },
        };
        let is_access = matches!(effect, Effect::Reads | Effect::Writes);
        if is_access && self.is_volatile(instruction) { Effect::Other } else { effect }
    }

    /// The pointer operands that an instruction reads or writes through. What a call does with its
    /// arguments is up to its callee, so it is said to do both.
    pub(crate) fn pointer_uses(
        &self,
        instruction: InstructionId,
    ) -> impl Iterator<Item = (OperandId, PointerUse)> {
        let (op, effect) = (self.op(instruction), self.effect(instruction));
        let is_operation = matches!(self.kind(instruction), Kind::Operation(_));
        let stated =
            if is_operation && effect != Effect::Pure { self.stated(instruction) } else { &[] };
        stated.iter().enumerate().filter_map(move |(position, &operand)| {
            let Type::Pointer { .. } = self[self.type_of(self.value(operand))] else { return None };
            let (reads, writes) = match (op, position) {
                (Some(Op::Store | Op::AtomicStore | Op::AtomicFlagClear), 0) => (false, true),
                (Some(Op::Store | Op::AtomicStore), _) => return None,
                (Some(Op::Load | Op::AtomicLoad), _) => (true, false),
                (Some(Op::CopyMemory | Op::CopyMemorySized), _) => (position == 1, position == 0),
                (Some(Op::LifetimeStart | Op::LifetimeStop), _) => (false, true),
                _ if effect == Effect::Reads => (true, false),
                _ if effect == Effect::Writes => (false, true),
                _ => (true, true),
            };
            Some((operand, PointerUse { reads, writes }))
        })
    }

    /// Whether it is a volatile access, declares a volatile variable, or loads one as a whole.
    pub(crate) fn is_volatile(&self, instruction: InstructionId) -> bool {
        let is_decorated = |value| self.decorations(value).has(Decoration::Volatile);
        let has_mask = |position| {
            let mask = self.spirv_operand(instruction, position).and_then(|mask| self.word(mask));
            mask.is_some_and(|mask| mask & VOLATILE != 0)
        };
        let mask = match self.op(instruction) {
            Some(Op::Load) => 1,
            Some(Op::Store | Op::CopyMemory) => 2,
            Some(Op::CopyMemorySized) => 3,
            _ => return self.results(instruction).iter().any(|&result| is_decorated(result)),
        };
        has_mask(mask)
            || self.spirv_operand(instruction, 0).is_some_and(|pointer| {
                matches!(self.source(pointer), Source::Result(..)) && is_decorated(pointer)
            })
    }

    pub(crate) fn convergence(&self, instruction: InstructionId) -> Option<Convergence> {
        use Op::*;
        Some(match self.op(instruction)? {
            DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse
            | FwidthCoarse | ImageQueryLod => Convergence::Derivative,
            ImageSampleImplicitLod
            | ImageSampleDrefImplicitLod
            | ImageSampleProjImplicitLod
            | ImageSampleProjDrefImplicitLod
            | ImageSparseSampleImplicitLod
            | ImageSparseSampleDrefImplicitLod
            | ImageSparseSampleProjImplicitLod
            | ImageSparseSampleProjDrefImplicitLod => Convergence::Derivative,
            ControlBarrier => Convergence::Barrier,
            op if name(op).starts_with("Group") || name(op).starts_with("Subgroup") => {
                Convergence::Group
            }
            _ => return None,
        })
    }
}

fn name(op: Op) -> &'static str {
    grammar::opcode_name(op as u16).unwrap_or_default()
}

fn of_opcode(op: Op) -> Effect {
    use Op::*;
    let is_in = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    match op {
        Load | IsHelperInvocationEXT | ReadClockKHR | CooperativeMatrixLoadKHR => Effect::Reads,
        Store | CopyMemory | CopyMemorySized | LifetimeStart | LifetimeStop => Effect::Writes,
        ImageRead | ImageSparseRead => Effect::Reads,
        ImageWrite => Effect::Other,
        Variable
        | UntypedVariableKHR
        | Undef
        | CopyLogical
        | SizeOf
        | ImageTexelPointer
        | PtrEqual
        | PtrNotEqual
        | PtrDiff
        | UntypedAccessChainKHR
        | UntypedInBoundsAccessChainKHR
        | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR
        | UntypedArrayLengthKHR
        | ExpectKHR
        | CompositeConstructReplicateEXT
        | CooperativeMatrixLengthKHR => Effect::Pure,
        _ if op.is_constant()
            || is_in(AccessChain, InBoundsPtrAccessChain)
            // Composites, sampling and image queries, conversions, arithmetic, logic and derivatives.
            || is_in(VectorExtractDynamic, FwidthCoarse)
            || is_in(ImageSparseSampleImplicitLod, ImageSparseTexelsResident)
            || is_in(GroupNonUniformElect, GroupNonUniformQuadSwap)
            || is_in(SDot, SUDotAccSat) =>
        {
            Effect::Pure
        }
        _ if name(op).starts_with("RayQueryGet") => Effect::Reads,
        _ => Effect::Other,
    }
}

fn of_glsl(number: u32) -> Effect {
    use GlslStd450Op::*;
    match GlslStd450Op::from_u32(number) {
        Some(Modf | Frexp) => Effect::Writes,
        Some(InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset) => Effect::Reads,
        Some(_) => Effect::Pure,
        None => Effect::Other,
    }
}

fn of_opencl(number: u32) -> Effect {
    let set = grammar::InstructionSet::imported_as("OpenCL.std");
    match set.instruction(number).map(grammar::Entry::name) {
        Some("fract" | "frexp" | "lgamma_r" | "modf" | "remquo" | "sincos") => Effect::Writes,
        Some(name) if name.starts_with("vstore") => Effect::Writes,
        Some(name) if name.starts_with("vload") => Effect::Reads,
        Some("printf" | "prefetch") | None => Effect::Other,
        Some(_) => Effect::Pure,
    }
}
