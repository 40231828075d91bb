//! Cuts a module down to one function, or to one slice, with what it needs.

use cranelift_entity::EntitySet;

use super::{dead, unused};
use crate::dataflow::Flow;
use crate::ir::{BlockId, FunctionId, InstructionId, Module, Type, TypeId, ValueId};
use crate::spirv::grammar::Enumeration;
use crate::spirv::{Capability, LinkageType, Op, StorageClass};

/// Keeps a function as it is. An entry point stays one, and a kernel or a library exports it.
/// Vulkan has no exports, so in a shader an entry point is emptied and then calls it.
pub(crate) fn function(ir: &mut Module, function: FunctionId) {
    let can_link =
        ir.header.is_unstructured || ir.header.capabilities.contains(&(Capability::Linkage as u32));
    let mut roots = vec![ir.function_value(function)];
    let caller = calling_entry_point(ir, function);
    match caller.or(ir.entry_points().first().map(|it| it.function)) {
        _ if ir.is_entry_point(function) => {}
        Some(entry) if !can_link => {
            // A function that no entry point reaches may not suit any of their stages.
            call_from(ir, entry, caller.map(|_| function));
            roots.push(ir.function_value(entry));
        }
        _ if ir.body(function).is_some() => {
            ir.set_linkage(function, LinkageType::Export);
        }
        _ => ir.require(Capability::Linkage),
    }
    unused::remove(ir, roots);
}

/// Keeps the instructions of a slice, and the functions that they are reached from.
pub(crate) fn slice(ir: &mut Module, instructions: &[InstructionId]) {
    let (flow, needed) = (Flow::new(ir), unused::needed_whoever_calls(ir));
    let reaching = callers(&flow, instructions.iter().filter_map(|&it| flow.function(it)));
    let mut tops: Vec<_> =
        reaching.iter().filter(|&it| needed.contains(it) || flow.calls(it).is_empty()).collect();
    if !tops.iter().any(|&top| ir.is_entry_point(top)) {
        tops.extend(ir.entry_points().first().map(|it| it.function));
    }
    let globals =
        instructions.iter().flat_map(|&it| ir.results(it)).copied().filter(|&it| ir.is_global(it));
    let roots: Vec<_> = tops.into_iter().map(|top| ir.function_value(top)).chain(globals).collect();
    dead::sweep::all_but(ir, instructions);
    dead::fold(ir);
    unused::remove(ir, roots);
}

/// These functions, and all that lead to a call of one.
fn callers(flow: &Flow, functions: impl Iterator<Item = FunctionId>) -> EntitySet<FunctionId> {
    let (mut waiting, mut found): (Vec<_>, _) = (functions.collect(), EntitySet::new());
    while let Some(function) = waiting.pop() {
        if found.insert(function) {
            waiting.extend(flow.calls(function).iter().filter_map(|&call| flow.function(call)));
        }
    }
    found
}

fn calling_entry_point(ir: &Module, function: FunctionId) -> Option<FunctionId> {
    let callers = callers(&Flow::new(ir), [function].into_iter());
    ir.entry_points().iter().map(|it| it.function).find(|&it| callers.contains(it))
}

/// Gives an entry point a body that only calls a function, if it can be given its arguments.
fn call_from(ir: &mut Module, entry: FunctionId, callee: Option<FunctionId>) {
    let Some(body) = ir.body(entry) else { return };
    let arguments = callee.and_then(|callee| {
        let parameters = ir.function_parameters(callee).to_vec();
        parameters.iter().map(|&it| Argument::of(ir, it)).collect::<Option<Vec<_>>>()
    });
    ir.remove_instructions(ir.all_instructions(body).collect::<Vec<_>>());
    if let Some((callee, arguments)) = callee.zip(arguments) {
        let mut operands = vec![ir.function_value(callee)];
        operands.extend(arguments.into_iter().map(|argument| argument.make(ir, body)));
        let returned = ir.return_type(callee);
        ir.build_in(body).spirv(Op::FunctionCall, Some(returned), &operands);
    }
    ir.build_in(body).leave(Op::Return.into(), &[]);
    ir.function_mut(entry).is_restructured = true;
}

enum Argument {
    Undefined(TypeId),
    /// A new variable, by the type of its pointer.
    Variable(TypeId, StorageClass),
    /// One of the module's own variables, or an element of one.
    Global {
        variable: ValueId,
        element: Option<TypeId>,
    },
    /// An image or a sampler, from one of the module's variables.
    Loaded(ValueId, TypeId),
}

impl Argument {
    fn of(ir: &Module, parameter: ValueId) -> Option<Self> {
        use StorageClass::*;
        let ty = ir.type_of(parameter);
        let globals = || {
            ir.instructions(BlockId::ROOT)
                .filter(|&it| ir.is_variable(it))
                .flat_map(|it| ir.results(it))
                .copied()
        };
        let holds = |global| ir.pointee(ir.type_of(global));
        match (&ir[ty], ir.storage_class(ty)) {
            (_, Some(class @ (Function | Private | Workgroup))) => Some(Self::Variable(ty, class)),
            (_, Some(PhysicalStorageBuffer)) => Some(Self::Undefined(ty)),
            (Type::Pointer { pointee, .. }, class) => globals()
                .filter(|&it| ir.storage_class(ir.type_of(it)) == class)
                .find_map(|variable| {
                    let element = holds(variable).and_then(|array| ir.element_type(array, None));
                    match () {
                        _ if ir.is_same_type(ir.type_of(variable), ty) => {
                            Some(Self::Global { variable, element: None })
                        }
                        _ => (element.is_some() && element == *pointee)
                            .then_some(Self::Global { variable, element: Some(ty) }),
                    }
                }),
            (Type::Opaque { .. }, _)
                if let Some(global) = globals().find(|&it| holds(it) == Some(ty)) =>
            {
                Some(Self::Loaded(global, ty))
            }
            _ => Some(Self::Undefined(ty)),
        }
    }

    fn make(self, ir: &mut Module, body: BlockId) -> ValueId {
        match self {
            Self::Undefined(ty) => ir.undef(ty),
            Self::Variable(ty, class) => {
                let word = ir.enumerant(Enumeration::STORAGE_CLASS, class as u32);
                let block = if class == StorageClass::Function { body } else { BlockId::ROOT };
                ir.build_in(block).compute(Op::Variable, ty, &[word])
            }
            Self::Global { variable, element: None } => variable,
            Self::Global { variable, element: Some(ty) } => {
                let first = ir.u32(0);
                ir.build_in(body).compute(Op::AccessChain, ty, &[variable, first])
            }
            Self::Loaded(variable, ty) => ir.build_in(body).compute(Op::Load, ty, &[variable]),
        }
    }
}
