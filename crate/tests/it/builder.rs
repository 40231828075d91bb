//! Each kind of instruction: its results, their source, its operands' uses, and what it refuses.

use spirv_throughline::ir::{
    AddressSpace, BinaryOp, BuildError, Builder, InstructionId, Kind, Module, Operation, Source,
    Type, TypeId, UnaryOp, ValueId,
};

/// The parameters of the function that every test builds in.
struct Inputs {
    int: ValueId,
    uint: ValueId,
    float: ValueId,
    truth: ValueId,
    vec3: ValueId,
    mat3x2: ValueId,
}

fn with_builder(test: impl FnOnce(&mut Builder, Inputs)) {
    let mut module = Module::new();
    let [vec2, vec3] =
        [2, 3].map(|count| module.add_type(Type::Vector { element: TypeId::F32, count }));
    let matrix = module.add_type(Type::Matrix { column: vec2, count: 3 });
    let function = module.add_function(
        "f",
        &[TypeId::I32, TypeId::U32, TypeId::F32, TypeId::BOOL, vec3, matrix],
        TypeId::VOID,
    );
    let &[int, uint, float, truth, vec3, mat3x2] = module.function_parameters(function) else {
        unreachable!()
    };
    assert_eq!(module.source(uint), Source::FunctionParameter(function, 1));
    test(&mut module.build(function), Inputs { int, uint, float, truth, vec3, mat3x2 });
    module.build(function).ret(None).unwrap();
    assert_eq!(module.verify(), []);
}

pub fn assert_operands(module: &Module, instruction: InstructionId, values: &[ValueId]) {
    let operands = module.operands(instruction);
    assert_eq!(operands.iter().map(|&operand| module.value(operand)).collect::<Vec<_>>(), values);
    for (position, &operand) in operands.iter().enumerate() {
        assert_eq!((module.user(operand), module.position(operand)), (instruction, position));
        assert!(module.uses(values[position]).any(|used| used == operand));
    }
}

/// `value` is the only result of `operation` on `operands`, and its type is printed as `ty`.
fn assert_made(
    module: &Module,
    value: ValueId,
    operation: Operation,
    operands: &[ValueId],
    ty: &str,
) {
    let Source::Result(instruction, 0) = module.source(value) else {
        panic!("{:?}", module.source(value))
    };
    assert_eq!(
        (module.kind(instruction), module.results(instruction)),
        (Kind::Operation(operation), &[value][..])
    );
    assert_eq!(module.type_name(module.type_of(value)), ty);
    assert_operands(module, instruction, operands);
}

pub fn refusal<T: std::fmt::Debug>(built: Result<T, BuildError>) -> String {
    built.unwrap_err().to_string()
}

#[test]
fn binary_operators_by_name() {
    type Method = fn(&mut Builder, ValueId, ValueId) -> Result<ValueId, BuildError>;
    let methods: [(Method, _, _); 16] = [
        (|b, x, y| b.and(x, y), BinaryOp::And, "u32"),
        (|b, x, y| b.or(x, y), BinaryOp::Or, "u32"),
        (|b, x, y| b.xor(x, y), BinaryOp::Xor, "u32"),
        (|b, x, y| b.equal(x, y), BinaryOp::Equal, "bool"),
        (|b, x, y| b.not_equal(x, y), BinaryOp::NotEqual, "bool"),
        (|b, x, y| b.less_than(x, y), BinaryOp::LessThan, "bool"),
        (|b, x, y| b.greater_than(x, y), BinaryOp::GreaterThan, "bool"),
        (|b, x, y| b.less_than_equal(x, y), BinaryOp::LessThanEqual, "bool"),
        (|b, x, y| b.greater_than_equal(x, y), BinaryOp::GreaterThanEqual, "bool"),
        (|b, x, y| b.shift_left(x, y), BinaryOp::ShiftLeft, "u32"),
        (|b, x, y| b.shift_right(x, y), BinaryOp::ShiftRight, "u32"),
        (|b, x, y| b.add(x, y), BinaryOp::Add, "u32"),
        (|b, x, y| b.subtract(x, y), BinaryOp::Subtract, "u32"),
        (|b, x, y| b.multiply(x, y), BinaryOp::Multiply, "u32"),
        (|b, x, y| b.divide(x, y), BinaryOp::Divide, "u32"),
        (|b, x, y| b.modulo(x, y), BinaryOp::Modulo, "u32"),
    ];
    with_builder(|b, Inputs { uint, float, truth, .. }| {
        let two = b.u32(2);
        for (method, op, ty) in methods {
            let value = method(b, uint, two).unwrap();
            assert_made(b, value, Operation::Binary(op), &[uint, two], ty);
            assert!(refusal(method(b, uint, float)).ends_with("not u32 and f32"));
        }
        let (both, either) =
            (b.logical_and(truth, truth).unwrap(), b.logical_or(truth, truth).unwrap());
        assert_made(b, both, Operation::Binary(BinaryOp::And), &[truth, truth], "bool");
        assert_made(b, either, Operation::Binary(BinaryOp::Or), &[truth, truth], "bool");
        assert_eq!(refusal(b.logical_or(uint, uint)), "logical or takes booleans, not u32 and u32");
        assert_eq!(b.uses(float).count(), 0, "a refused instruction leaves no trace");
    });
}

#[test]
fn operators_follow_the_shapes_of_vectors_and_matrices() {
    with_builder(|b, Inputs { float, vec3, mat3x2, .. }| {
        let vec2 = b.multiply(mat3x2, vec3).unwrap();
        let made = [
            Ok(vec2),
            b.multiply(vec2, mat3x2),
            b.multiply(float, mat3x2),
            b.add(float, vec3),
            b.less_than(vec3, vec3),
        ];
        let types = made.map(|value| b.type_name(b.type_of(value.unwrap())));
        assert_eq!(types, ["vec2<f32>", "vec3<f32>", "mat3x2<f32>", "vec3<f32>", "vec3<bool>"]);
        for wrong in [
            b.multiply(vec3, mat3x2),
            b.multiply(mat3x2, mat3x2),
            b.divide(mat3x2, mat3x2),
            b.add(vec2, vec3),
        ] {
            assert!(refusal(wrong).contains("numbers whose types fit together"));
        }
    });
}

#[test]
fn unary_operators_and_conversions() {
    with_builder(|b, Inputs { int, uint, float, truth, vec3, .. }| {
        for (op, right, ty, wrong) in [
            (UnaryOp::Not, truth, "bool", int),
            (UnaryOp::Negation, float, "f32", uint),
            (UnaryOp::Complement, int, "i32", float),
        ] {
            let value = b.unary(op, right).unwrap();
            assert_made(b, value, Operation::Unary(op), &[right], ty);
            assert!(b.unary(op, wrong).is_err());
        }
        let (converted, cast, copy) = (
            b.convert(TypeId::F32, int).unwrap(),
            b.bitcast(TypeId::U32, float).unwrap(),
            b.let_(int),
        );
        assert_made(b, converted, Operation::Convert, &[int], "f32");
        assert_made(b, cast, Operation::Bitcast, &[float], "u32");
        assert_made(b, copy, Operation::Let, &[int], "i32");
        assert_eq!(
            refusal(b.convert(TypeId::I32, vec3)),
            "converting to i32 takes numbers of the same shape, not vec3<f32>"
        );
        assert_eq!(
            refusal(b.bitcast(TypeId::U32, truth)),
            "a bitcast to u32 takes numbers of the same size, not bool"
        );
    });
}

#[test]
fn composites() {
    with_builder(|b, Inputs { int, float, vec3, mat3x2, .. }| {
        let (one, three, vec3_type) = (b.u32(1), b.u32(3), b.type_of(vec3));
        let element = b.access(mat3x2, &[int, one]).unwrap();
        assert_made(b, element, Operation::Access, &[mat3x2, int, one], "f32");
        assert_eq!(refusal(b.access(vec3, &[three])), "vec3<f32> has no element 3");
        assert_eq!(refusal(b.access(vec3, &[float])), "access takes integer indices, not f32");

        let zx = b.swizzle(vec3, &[2, 0]).unwrap();
        assert!(b.to_string().contains(":vec2<f32> = swizzle %6, zx\n"));
        assert_eq!(
            refusal(b.swizzle(vec3, &[3])),
            "swizzle takes one to four components, each less than 3"
        );
        let joined = b.construct(vec3_type, &[zx, float]).unwrap();
        assert_made(b, joined, Operation::Construct, &[zx, float], "vec3<f32>");
        assert_eq!(
            refusal(b.construct(vec3_type, &[zx, zx])),
            "constructing vec3<f32> takes 3 elements, not 4"
        );

        let light = b.add_struct("Light", &[("id", TypeId::I32), ("color", vec3_type)]);
        let made = b.construct(light, &[int, vec3]).unwrap();
        assert_eq!(
            refusal(b.construct(light, &[vec3, int])),
            "constructing Light takes i32, not vec3<f32>"
        );
        assert_eq!(refusal(b.access(made, &[int])), "Light has no element at a run-time index");
    });
}

#[test]
fn memory() {
    with_builder(|b, Inputs { int, float, vec3, .. }| {
        let ty = b.type_of(vec3);
        let variable = b.var(AddressSpace::Function, ty, Some(vec3)).unwrap();
        assert_made(b, variable, Operation::Var, &[vec3], "ptr<function, vec3<f32>, read_write>");
        let pointer = b.access(variable, &[int]).unwrap();
        assert_made(
            b,
            pointer,
            Operation::Access,
            &[variable, int],
            "ptr<function, f32, read_write>",
        );
        let (store, loaded) = (b.store(pointer, float).unwrap(), b.load(pointer).unwrap());
        assert_eq!((b.kind(store), b.results(store)), (Kind::Operation(Operation::Store), &[][..]));
        assert_operands(b, store, &[pointer, float]);
        assert_made(b, loaded, Operation::Load, &[pointer], "f32");
        assert_eq!(
            refusal(b.var(AddressSpace::Function, ty, Some(int))),
            "var takes vec3<f32>, not i32"
        );
        assert_eq!(refusal(b.store(pointer, int)), "this store takes f32, not i32");
        assert_eq!(refusal(b.load(int)), "load takes a pointer, not i32");
    });
}

#[test]
fn calls_and_the_generic_form() {
    with_builder(|b, Inputs { int, float, .. }| {
        let callee = b.add_function("g", &[TypeId::I32], TypeId::F32);
        let (called, root) =
            (b.call(callee, &[int]).unwrap(), b.call_builtin("sqrt", TypeId::F32, &[float]));
        assert_made(b, called, Operation::Call, &[b.function_value(callee), int], "f32");
        let sqrt = Operation::Builtin { name: b.symbol("sqrt"), template: None };
        assert_made(b, root, sqrt, &[float], "f32");
        assert_eq!(refusal(b.call(callee, &[])), "this call takes 1 value, not 0");

        let (discard, split) =
            (b.discard(), b.operation(sqrt, &[TypeId::F32, TypeId::I32], &[float]));
        assert_eq!((b.results(discard).len(), b.operands(discard).len()), (0, 0));
        assert_eq!(b.source(b.results(split)[1]), Source::Result(split, 1));
    });
}

#[test]
fn edits_keep_the_use_lists_true() {
    with_builder(|b, Inputs { int, .. }| {
        let (old, new) = (b.let_(int), b.i32(-1));
        let (sum, product) = (b.add(old, old).unwrap(), b.multiply(old, int).unwrap());
        let [copy, sum, product] = [old, sum, product].map(|value| match b.source(value) {
            Source::Result(instruction, _) => instruction,
            other => panic!("{other:?}"),
        });
        let second = b.operands(sum)[1];
        b.set_operand(second, int);
        assert_eq!((b.uses(old).count(), b.uses(int).count()), (2, 3));
        b.replace_all_uses_with(old, old);
        b.replace_all_uses_with(old, new);
        assert_operands(b, sum, &[new, int]);
        assert_operands(b, product, &[new, int]);
        assert!(b.remove_operation(copy) && !b.remove_operation(copy));
        assert_eq!((b.uses(old).count(), b.uses(int).count(), b.block_of(copy)), (0, 2, None));
        b.before(sum).discard();
        assert!(
            b.to_string()
                .contains("    discard\n    %8:i32 = add -1i, %2\n    %9:i32 = mul -1i, %2\n")
        );
    });
}
