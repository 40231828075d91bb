//! Every method of the builder, and every edit.

use spirv_throughline::ir::{
    Access, AddressSpace, ArrayCount, Attribute, BinaryOp, BlockId, BuildError, Builder, Case,
    Constant, FloatFormat, FunctionId, If, InstructionId, Kind, Module, Operation, Scope, Source,
    Switch, Target, TooManyArguments, Type, TypeId, UnaryOp, ValueId, VerifyError,
};
use spirv_throughline::{Input, read_ir};

use crate::{answers, difference, folder, module_text};

fn maker(module: &Module, value: ValueId) -> InstructionId {
    let Source::Result(instruction, _) = module.source(value) else { panic!("no result") };
    instruction
}

fn operators(module: &mut Module) -> Result<FunctionId, BuildError> {
    let function = module.add_function("operators", &[TypeId::U32, TypeId::BOOL], TypeId::U32);
    let &[x, p] = module.function_parameters(function) else { panic!("two parameters") };
    let mut b: Builder<'_> = module.build(function);
    let two = b.u32(2);
    for operator in [
        Builder::and,
        Builder::or,
        Builder::xor,
        Builder::equal,
        Builder::not_equal,
        Builder::less_than,
        Builder::greater_than,
        Builder::less_than_equal,
        Builder::greater_than_equal,
        Builder::shift_left,
        Builder::shift_right,
        Builder::add,
        Builder::subtract,
        Builder::multiply,
        Builder::divide,
        Builder::modulo,
    ] {
        operator(&mut b, x, two)?;
    }
    b.logical_and(p, p)?;
    b.logical_or(p, p)?;
    b.unary(UnaryOp::Not, p)?;
    b.unary(UnaryOp::Complement, x)?;
    let (signed, float) = (b.bitcast(TypeId::I32, x)?, b.convert(TypeId::F32, x)?);
    b.unary(UnaryOp::Negation, signed)?;
    b.binary(BinaryOp::Modulo, float, float)?;
    assert!(b.add(x, float).unwrap_err().to_string().contains("u32 and f32"));
    b.ret(Some(x))?;
    Ok(function)
}

fn operations(module: &mut Module, callee: FunctionId) -> Result<(), BuildError> {
    let vec2 = module.add_type(Type::Vector { element: TypeId::F32, count: 2 });
    let matrix = module.add_type(Type::Matrix { column: vec2, count: 2 });
    let (count, stride) = (ArrayCount::Fixed(4), Some(8));
    let array = module.add_type(Type::Array { element: vec2, count, stride });
    let half = module.add_type(Type::Float(FloatFormat::F16));
    let long = module.add_type(Type::Int { signed: true, width: 64 });
    let pair = module.add_struct("Pair", &[("list", array), ("half", half), ("long", long)]);
    let (zero, one, yes) = (module.u32(0), module.f32(1.5), module.bool(true));
    let global = module.build_in(BlockId::ROOT).var(AddressSpace::Private, pair, None)?;
    module.set_name(global, "global");

    let function = module.add_function("operations", &[matrix], TypeId::VOID);
    let m = module.function_parameters(function)[0];
    let mut b = module.build(function);
    let ones = b.add_constant(vec2, Constant::Composite(Box::new([one, one])));
    let local = b.var(AddressSpace::Function, vec2, Some(ones))?;
    let pointer = Type::Pointer {
        space: AddressSpace::Function,
        pointee: Some(vec2),
        access: Access::ReadWrite,
    };
    assert_eq!(b.add_type(pointer), b.type_of(local));
    let element = b.access(global, &[zero, zero])?;
    let loaded = b.load(element)?;
    let turned = b.swizzle(loaded, &[1, 0])?;
    let product = b.multiply(m, turned)?;
    let store = b.store(local, product)?;
    let (name, word) = (b.symbol("my_own"), b.symbol("word"));
    let word = b.add_constant(TypeId::VOID, Constant::Immediate(word));
    b.set_attributes(store, vec![Attribute { name, arguments: vec![zero, word] }]);
    let root = b.call_builtin("sqrt", TypeId::F32, &[one]);
    let sqrt = Operation::Builtin { name: b.symbol("sqrt"), template: None };
    assert_eq!(b.kind(maker(&b, root)), Kind::Operation(sqrt));
    b.call_builtin("no_such_builtin", TypeId::F32, &[root]);
    let (unknown, null) = (b.undef(TypeId::F32), b.add_constant(TypeId::F32, Constant::Null));
    b.construct(vec2, &[unknown, null])?;
    let (name, minus) = (b.symbol("spirv.add"), b.i32(-1));
    let add = Operation::Builtin { name, template: Some(TypeId::I32) };
    b.operation(add, &[TypeId::I32], &[minus, minus]);
    b.call(callee, &[zero, yes])?;
    let discard = b.discard();
    b.before(discard).let_(root);
    let body = b.current_block();
    b.at_end(body).terminate_invocation();
    Ok(())
}

fn controls(module: &mut Module) -> Result<(), BuildError> {
    let function = module.add_function("controls", &[TypeId::I32, TypeId::BOOL], TypeId::I32);
    let &[x, p] = module.function_parameters(function) else { panic!("two parameters") };
    let mut b = module.build(function);
    let (top, one) = (b.current_block(), b.i32(1));
    let looped = b.loop_(&[TypeId::I32]);
    let counter = b.add_receiver(Target::Block(looped.body), TypeId::I32);
    let initializer = b.initializer(looped);
    b.at_end(initializer).next_iteration(looped.control, &[x])?;

    let next = b.at_end(looped.body).add(counter, one)?;
    b.set_name(next, "next");
    let Scope { control: scope, body, .. } = b.scope(&[]);
    b.continue_(looped.control, &[])?;
    b.at_end(looped.continuing).break_if(looped.control, p, &[next], &[counter])?;

    let cases = [
        Case { selectors: &[one], is_default: false, arguments: &[] },
        Case { is_default: true, ..Case::default() },
    ];
    let Switch { control: switch, cases, .. } = b.at_end(body).switch(x, &cases, &[])?;
    b.exit(scope, &[])?;
    b.at_end(cases[0]).fallthrough(cases[1], &[])?;
    let If { control, on_true, on_false, .. } = b.at_end(cases[1]).if_(p, &[])?;
    b.exit(switch, &[])?;
    b.at_end(on_false).unreachable();
    let exit = b.at_end(on_true).exit(control, &[])?;
    b.add_receiver(Target::After(control), TypeId::I32);
    let edge = b.edges(exit)[0];
    b.add_argument(edge, x);
    b.at_end(top).ret(Some(next))?;
    Ok(())
}

#[test]
fn what_is_built_gives_the_answers_of_the_release() {
    let mut module = Module::new();
    let callee = operators(&mut module).unwrap();
    operations(&mut module, callee).unwrap();
    controls(&mut module).unwrap();

    let errors = module.verify();
    let [VerifyError { block, instruction: Some(instruction), message, .. }] = &errors[..] else {
        panic!("only the value that escapes its loop is at fault: {errors:?}")
    };
    assert_eq!(module.block_of(*instruction), Some(*block));
    assert!(errors[0].to_string().contains(message));
    assert_eq!(module.propagate().map_err(|TooManyArguments { target, .. }| target), Ok(()));
    assert_eq!(difference(&folder().join("built.answers"), &answers::of(&module.clone())), None);
}

#[test]
fn a_module_that_was_read_can_be_edited() {
    let mut module = read_ir(Input::Text(&module_text("fragment")), &[]).0.unwrap();
    let body = module.body(module.functions().last().unwrap()).unwrap();
    let find = |module: &Module, operation| {
        module.instructions(body).find(|&at| module.kind(at) == Kind::Operation(operation)).unwrap()
    };
    let sqrt = Operation::Builtin { name: module.symbol("sqrt"), template: None };
    let (sqrt, swizzle) = (find(&module, sqrt), find(&module, Operation::Swizzle));
    let (operand, four) = (module.operands(sqrt)[0], module.f32(4.0));
    module.set_operand(operand, four);
    assert!(module.to_string().contains("sqrt 4.0f"));

    let old = module.results(swizzle)[0];
    let (ty, uses) = (module.type_of(old), module.uses(old).count());
    assert_eq!(uses, 7);
    assert!(!module.remove_operation(module.instructions(body).last().unwrap()), "a terminator");
    let new = module.build_in(body).before(swizzle).construct(ty, &[four, four]).unwrap();
    module.replace_all_uses_with(old, new);
    assert_eq!((module.uses(old).count(), module.uses(new).count()), (0, uses));
    assert!(module.remove_operation(swizzle));
    assert_eq!((module.block_of(swizzle), module.verify()), (None, vec![]));
}
