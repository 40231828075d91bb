//! `inline`: each call gives way to its callee's body, in a `scope` if that returns early.
//!
//! Callers come before their callees, so a body is copied while it is still its own size, and the
//! work is linear in the result. The first call of a function that nothing else needs takes the
//! body itself, and so keeps its ids.

use cranelift_entity::SecondaryMap;

use super::instances::Instances;
use super::{scopes, unused};
use crate::dataflow::Flow;
use crate::ir::{
    BlockId, Copies, Decorated, Decorations, Event, FunctionId, InstructionId, Kind, Module,
    Source, Target, Terminator, TypeId, ValueId,
};
use crate::limits;
use crate::sort::SharedSort;
use crate::spirv::grammar::Enumeration;
use crate::spirv::{Decoration, FunctionParameterAttribute, Op, StorageClass};

/// Why the calls of a function stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Recursive,
    TooLarge,
    TooDeep,
    /// An argument or a returned value does not have the declared type.
    Mistyped,
    /// It returns an image or a sampler from inside a control, and no phi may hold that.
    ReturnsHandle,
}

/// A call, and how many controls stand round it.
#[derive(Clone, Copy)]
struct Site {
    call: InstructionId,
    depth: u32,
}

/// What a function's body holds.
#[derive(Default)]
struct Contents {
    /// Its instructions and their operands.
    size: usize,
    depth: u32,
    calls: Vec<Site>,
    returns: Vec<InstructionId>,
}

/// Gives a call of each function that stays, with the reason.
pub(super) fn run(ir: &mut Module) -> Vec<(InstructionId, Refusal)> {
    let (flow, needed) = (Flow::new(ir), unused::needed_whoever_calls(ir));
    let mut functions: Vec<_> = ir.functions().collect();
    functions.shared_sort_by_key(|&function| std::cmp::Reverse(flow.rank(function)));
    let mut waiting: SecondaryMap<FunctionId, Vec<Site>> = SecondaryMap::new();
    let (mut room, mut refused, mut instances) = (limits::INLINED, Vec::new(), Instances::new(ir));
    for function in functions {
        let Some(body) = ir.body(function) else { continue };
        let (contents, mut sites) =
            (contents(ir, &flow, body), std::mem::take(&mut waiting[function]));
        sites.shared_sort_by_key(|site| site.call);
        let is_only_called = !needed.contains(function)
            && ir.uses(ir.function_value(function)).count() == sites.len();
        let growth = contents.size * sites.len().saturating_sub(is_only_called.into());
        if let Some(refusal) = refusal(ir, &flow, function, &contents, &sites, growth > room) {
            refused.extend(flow.calls(function).first().map(|&call| (call, refusal)));
            sites.clear();
        } else {
            room -= growth;
            let callers = flow.calls(function).iter().filter_map(|&call| flow.function(call));
            callers.for_each(|caller| ir.function_mut(caller).is_restructured = true);
        }
        let mut queue = |ir: &Module, call, depth| {
            ir.callee(call)
                .into_iter()
                .for_each(|callee| waiting[callee].push(Site { call, depth }));
        };
        let heir = (is_only_called && !sites.is_empty()).then(|| sites.remove(0));
        for site in sites {
            let made_before = ir.instructions.len();
            let copies = inline(ir, site.call, function, false);
            instances.name(ir, function, &copies, made_before);
            for inner in &contents.calls {
                if let Source::Result(call, _) =
                    ir.source(copies.values[&ir.results(inner.call)[0]])
                {
                    queue(ir, call, site.depth + 1 + inner.depth);
                }
            }
        }
        if let Some(heir) = heir {
            inline(ir, heir.call, function, true);
            ir.remove_function(function);
        }
        let depth = heir.map_or(0, |heir| heir.depth + 1);
        contents.calls.iter().for_each(|inner| queue(ir, inner.call, depth + inner.depth));
    }
    refused
}

/// A call in dead code is left alone, since the ranks take no account of it.
fn contents(ir: &Module, flow: &Flow, body: BlockId) -> Contents {
    let (mut contents, mut depth) = (Contents::default(), 0);
    for event in ir.walk(body) {
        let Event::Instruction(instruction) = event else {
            depth -= u32::from(matches!(event, Event::Close(_)));
            continue;
        };
        contents.size += 1 + ir.all_operands(instruction).count();
        match ir.kind(instruction) {
            Kind::Control(_) => depth += 1,
            Kind::Terminator(Terminator::Return) => contents.returns.push(instruction),
            _ if ir.callee(instruction).is_some()
                && flow.is_live(instruction)
                && ir.results(instruction).len() == 1 =>
            {
                contents.calls.push(Site { call: instruction, depth })
            }
            _ => {}
        }
        contents.depth = contents.depth.max(depth);
    }
    contents
}

fn refusal(
    ir: &Module,
    flow: &Flow,
    function: FunctionId,
    contents: &Contents,
    sites: &[Site],
    is_too_large: bool,
) -> Option<Refusal> {
    let has_type = |value, ty: TypeId| {
        ir.is_same_type(ir.type_of(value), ty) || ir[ir.type_of(value)] == ir[ty]
    };
    let (parameters, returned) = (ir.function_parameters(function), ir.return_type(function));
    let fits = |&Site { call, .. }: &Site| {
        let arguments = &ir.spirv_operands(call)[1..];
        arguments.len() == parameters.len()
            && arguments
                .iter()
                .zip(parameters)
                .all(|(&given, &taken)| has_type(given, ir.type_of(taken)))
            && has_type(ir.results(call)[0], returned)
    };
    let returns_its_type = |&ret: &InstructionId| match ir.operand_value(ret, 0) {
        Some(value) => has_type(value, returned),
        None => returned == TypeId::VOID,
    };
    let mut callers = flow.calls(function).iter().filter_map(|&call| flow.function(call));
    Some(match () {
        _ if callers.any(|caller| flow.rank(caller) <= flow.rank(function)) => Refusal::Recursive,
        _ if is_too_large => Refusal::TooLarge,
        _ if contents.depth > 0
            && sites.iter().any(|site| site.depth + contents.depth >= limits::NESTING) =>
        {
            Refusal::TooDeep
        }
        _ if !sites.iter().all(fits) || !contents.returns.iter().all(returns_its_type) => {
            Refusal::Mistyped
        }
        _ if ir.forbids_phi(returned)
            && contents.returns.iter().any(|&ret| ir.block_of(ret) != ir.body(function)) =>
        {
            Refusal::ReturnsHandle
        }
        _ => return None,
    })
}

/// Puts the callee's body, or else a copy of it, in the place of a call.
fn inline(ir: &mut Module, call: InstructionId, callee: FunctionId, takes_body: bool) -> Copies {
    let (mut copies, result) = (Copies::default(), ir.results(call)[0]);
    let Some(body) = ir.body(callee) else { return copies };
    let parameters = ir.function_parameters(callee).to_vec();
    for (parameter, &argument) in parameters.into_iter().zip(&ir.spirv_operands(call)[1..]) {
        let passed = bind(ir, call, argument, parameter);
        copies.values.insert(parameter, passed);
    }
    let scope = ir.build_before(call).scope(&[]);
    if takes_body {
        let hidden =
            ir.walk_with_hidden(body).filter_map(Event::instruction).filter(|&it| ir.is_hidden(it));
        ir.remove_instructions(hidden.collect::<Vec<_>>());
        ir.move_contents(body, scope.body, None);
        copies.values.drain().for_each(|(parameter, passed)| ir.replace_value(parameter, passed));
    } else {
        ir.copy_contents(body, scope.body, &mut copies);
    }
    let after = Target::After(scope.control);
    let received =
        (ir.type_of(result) != TypeId::VOID).then(|| ir.add_receiver(after, ir.type_of(result)));
    for instruction in ir.nested_instructions(scope.body).collect::<Vec<_>>() {
        if ir.kind(instruction) == Kind::Terminator(Terminator::Return) {
            ir.turn_into_jump(instruction, after, received.is_some());
        } else if ir.is_variable(instruction) {
            ir.store_initializer(instruction);
        }
    }
    let stands_for_result = received.unwrap_or_else(|| ir.undef(TypeId::VOID));
    received.into_iter().for_each(|received| ir.hand_over(result, received));
    ir.replace_all_uses_with(result, stands_for_result);
    ir.remove_operation(call);
    scopes::dissolve(ir, scope.control);
    copies
}

/// What stands for a parameter: its argument, unless the parameter's decorations ask for more.
fn bind(ir: &mut Module, call: InstructionId, argument: ValueId, parameter: ValueId) -> ValueId {
    let (ty, decorations) = (ir.type_of(parameter), ir.decorations(parameter).to_vec());
    let is_by_value = |found: &Decorated| {
        found.is(Decoration::FuncParamAttr)
            && found.operands.first().and_then(|&it| ir.word(it))
                == Some(FunctionParameterAttribute::ByVal as u32)
    };
    if decorations.iter().any(is_by_value) && ir.storage_class(ty) == Some(StorageClass::Function) {
        let class = ir.enumerant(Enumeration::STORAGE_CLASS, StorageClass::Function as u32);
        let mut builder = ir.build_before(call);
        let copy = builder.compute(Op::Variable, ty, &[class]);
        builder.spirv(Op::CopyMemory, None, &[copy, argument]);
        return copy;
    }
    let Some(mark) = decorations.find(Decoration::NonUniform) else { return argument };
    let copy = ir.build_before(call).compute(Op::CopyObject, ty, &[argument]);
    ir.set_decorations(copy, std::slice::from_ref(mark));
    copy
}
