//! Runs the IR of a random program, through the public surface alone.

use std::collections::HashMap;

use spirv_throughline::ir::{
    AddressSpace, BlockId, Constant, ControlKind, EdgeId, InstructionId, Kind, Module, Operation,
    Target, Terminator, Type, TypeId, UnaryOp, ValueId,
};

const OUTPUTS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Undef,
    Number(u64),
    Parts(Vec<Datum>),
    Pointer(ValueId, Vec<usize>),
}

struct Machine<'a> {
    module: &'a Module,
    values: HashMap<ValueId, Datum>,
    memory: HashMap<ValueId, Datum>,
    coin: u64,
    outputs: Vec<Datum>,
}

/// The first values that the module's one function stores to workgroup memory.
pub fn run(module: &Module, coin: u64) -> Vec<Datum> {
    let mut machine = Machine {
        module,
        values: HashMap::new(),
        memory: HashMap::new(),
        coin,
        outputs: Vec::new(),
    };
    machine.block(BlockId::ROOT);
    machine.block(module.body(module.functions().next().unwrap()).unwrap());
    machine.outputs
}

fn part<'a>(whole: &'a mut Datum, path: &[usize]) -> &'a mut Datum {
    path.iter().fold(whole, |datum, &index| match datum {
        Datum::Parts(parts) => &mut parts[index],
        other => panic!("{other:?} has no parts"),
    })
}

fn index(datum: &Datum) -> usize {
    if let Datum::Number(number) = datum {
        *number as usize
    } else {
        panic!("{datum:?} is no number")
    }
}

impl Machine<'_> {
    fn filled(&self, ty: TypeId, leaf: &Datum) -> Datum {
        let element = |index| self.filled(self.module.element_type(ty, Some(index)).unwrap(), leaf);
        self.module
            .element_count(ty)
            .map_or(leaf.clone(), |count| Datum::Parts((0..count).map(element).collect()))
    }

    fn get(&self, value: ValueId) -> Datum {
        match self.module.constant(value) {
            None => self.values[&value].clone(),
            Some(&Constant::Bits(bits)) => Datum::Number(bits),
            Some(&Constant::Immediate(text)) => Datum::Number(self.module[text].parse().unwrap()),
            Some(Constant::Null) => self.filled(self.module.type_of(value), &Datum::Number(0)),
            Some(Constant::Undef) => self.filled(self.module.type_of(value), &Datum::Undef),
            Some(other) => panic!("no program has {other:?}"),
        }
    }

    /// Gives where the block leaves for, or none at the end of the run.
    fn block(&mut self, block: BlockId) -> Option<Target> {
        let module = self.module;
        for instruction in module.instructions(block) {
            let inputs: Vec<_> = module
                .operands(instruction)
                .iter()
                .map(|&operand| self.get(module.value(operand)))
                .collect();
            let edges = module.edges(instruction);
            match module.kind(instruction) {
                _ if self.outputs.len() >= OUTPUTS => return None,
                Kind::Operation(operation) => self.operation(instruction, operation, inputs),
                Kind::Terminator(Terminator::Return) => return None,
                Kind::Terminator(Terminator::BreakIf) => {
                    return Some(self.take(edges[index(&inputs[0])]));
                }
                Kind::Terminator(_) => return Some(self.take(edges[0])),
                Kind::Control(control) => {
                    let blocks = module.blocks(control);
                    let mut target = match module.control_kind(control) {
                        ControlKind::If => Target::Block(blocks[1 - index(&inputs[0])]),
                        ControlKind::Switch => {
                            let chooses = |&case: &BlockId| {
                                module.selectors(case).0.iter().any(|&it| self.get(it) == inputs[0])
                            };
                            self.take(edges[blocks.iter().position(chooses).unwrap_or(0)])
                        }
                        _ => Target::Block(blocks[0]),
                    };
                    while let Some(&own) = blocks.iter().find(|&&own| Target::Block(own) == target)
                    {
                        target = self.block(own)?;
                    }
                    if target != Target::After(control) {
                        return Some(target);
                    }
                }
            }
        }
        None
    }

    fn take(&mut self, edge: EdgeId) -> Target {
        let module = self.module;
        let passed: Vec<_> = module
            .arguments(edge)
            .iter()
            .map(|&argument| self.get(module.value(argument)))
            .collect();
        self.values.extend(module.receivers(module.target(edge)).iter().copied().zip(passed));
        module.target(edge)
    }

    fn operation(
        &mut self,
        instruction: InstructionId,
        operation: Operation,
        mut inputs: Vec<Datum>,
    ) {
        let module = self.module;
        let is_shared = |variable| {
            matches!(
                module[module.type_of(variable)],
                Type::Pointer { space: AddressSpace::Workgroup, .. }
            )
        };
        let indices = |inputs: &[Datum]| inputs.iter().map(index).collect::<Vec<_>>();
        let name = if let Operation::Builtin { name, .. } = operation { &module[name] } else { "" };
        let result = match (operation, name, &mut inputs[..]) {
            (Operation::Var, _, [initializer]) => {
                self.memory.insert(module.results(instruction)[0], initializer.clone());
                Datum::Pointer(module.results(instruction)[0], Vec::new())
            }
            (Operation::Load, _, [Datum::Pointer(variable, _)]) if is_shared(*variable) => {
                self.coin = self.coin.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                Datum::Number(self.coin >> 62)
            }
            (Operation::Store, _, [Datum::Pointer(variable, _), value]) if is_shared(*variable) => {
                return self.outputs.push(value.clone());
            }
            (Operation::Load, _, [Datum::Pointer(variable, path)]) => {
                part(self.memory.get_mut(variable).unwrap(), path).clone()
            }
            (Operation::Store, _, [Datum::Pointer(variable, path), value]) => {
                return *part(self.memory.get_mut(variable).unwrap(), path) = value.clone();
            }
            (Operation::Access, _, [Datum::Pointer(variable, path), rest @ ..]) => {
                Datum::Pointer(*variable, [path.clone(), indices(rest)].concat())
            }
            (Operation::Access, _, [whole, rest @ ..]) => part(whole, &indices(rest)).clone(),
            (Operation::Construct, _, parts) => Datum::Parts(parts.to_vec()),
            (Operation::Unary(UnaryOp::Not), _, [Datum::Number(truth)]) => {
                Datum::Number(1 - *truth)
            }
            (_, "spirv.composite_insert", [value, whole, rest @ ..]) => {
                *part(whole, &indices(rest)) = value.clone();
                whole.clone()
            }
            (_, "spirv.u_less_than", [Datum::Number(left), Datum::Number(right)]) => {
                Datum::Number((left < right).into())
            }
            (_, "spirv.add", [Datum::Number(left), Datum::Number(right)]) => {
                Datum::Number(left.wrapping_add(*right))
            }
            (_, "spirv.add", _) => Datum::Undef,
            other => panic!("no program has {other:?}"),
        };
        self.values.insert(module.results(instruction)[0], result);
    }
}
