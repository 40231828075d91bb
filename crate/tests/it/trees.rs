//! Random trees of controls, with exits across any of them, and what each computes.
//!
//! A tree is plain data. [`Tree::evaluate`] gives its meaning without the crate, and
//! [`Tree::build`] makes it with the builder. Every control and block passes one number on.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use spirv_throughline::ir::{
    AddressSpace, BlockId, Builder, Case, ControlId, FunctionId, Module, Stage, Target, TypeId,
    ValueId,
};

/// After this many iterations and cases, each one returns at once.
const FUEL: u32 = 60;

#[derive(Clone, Copy, Debug)]
enum Operand {
    Constant(u32),
    Value(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    If,
    Scope,
    Switch,
    /// An initializer, a body and a continuing block.
    Loop,
}

#[derive(Debug)]
enum Statement {
    Mix(usize, Operand, Operand),
    /// To the function's own variable, and back.
    Store(Operand),
    Load(usize),
    Output(Operand),
    Call(usize, usize, Operand),
    Burn,
    Control {
        result: usize,
        shape: Shape,
        on: Operand,
        blocks: Vec<Block>,
    },
}

/// A control is named by its result, and a block by its position there. With no block it is an exit.
#[derive(Clone, Copy, Debug)]
enum End {
    Return(Operand),
    Jump(usize, Option<usize>, Operand),
    BreakIf(usize, Operand),
}

#[derive(Debug)]
struct Block {
    parameter: Option<usize>,
    statements: Vec<Statement>,
    end: End,
}

/// A function calls only those before it.
#[derive(Debug)]
pub struct Tree(Vec<Block>);

pub fn trees() -> impl Strategy<Value = Tree> {
    Just(()).prop_perturb(|(), rng| {
        let mut maker = Maker { rng, count: 0, functions: 0, open: Vec::new() };
        let functions = (0..3).map(|function| {
            maker.functions = function;
            maker.block(true, &mut Vec::new(), false)
        });
        Tree(functions.collect())
    })
}

struct Maker {
    rng: TestRng,
    count: usize,
    functions: usize,
    /// Each control round the place in hand, its shape, its number of blocks and the one that is open.
    open: Vec<(usize, Shape, usize, usize)>,
}

impl Maker {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn define(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn operand(&mut self, known: &[usize]) -> Operand {
        match self.below(6) {
            0 => Operand::Constant(self.below(8) as u32),
            _ => Operand::Value(known[known.len() - 1 - self.below(known.len().min(4))]),
        }
    }

    /// Leaves in `known` what the block computes before its first control.
    fn block(&mut self, has_parameter: bool, known: &mut Vec<usize>, burns: bool) -> Block {
        let parameter = has_parameter.then(|| self.define());
        known.extend(parameter);
        let (mut statements, mut certain) =
            (Vec::from_iter(burns.then_some(Statement::Burn)), None);
        for _ in 0..self.below(5) + 3 * usize::from(self.open.is_empty()) {
            let (one, other, made) = (self.operand(known), self.operand(known), self.define());
            let statement = match self.below(9) {
                0 => Statement::Store(one),
                1 => Statement::Load(made),
                2 | 3 => Statement::Output(one),
                4 if self.functions > 0 => Statement::Call(made, self.below(self.functions), one),
                5..=7 if self.open.len() < 4 => {
                    certain.get_or_insert(known.len());
                    self.control(made, one, known)
                }
                _ => Statement::Mix(made, one, other),
            };
            known.extend(
                (!matches!(statement, Statement::Store(_) | Statement::Output(_))).then_some(made),
            );
            statements.push(statement);
        }
        let passed = self.operand(known);
        known.truncate(certain.unwrap_or(known.len()));
        Block { parameter, statements, end: self.end(passed) }
    }

    fn control(&mut self, result: usize, on: Operand, known: &mut Vec<usize>) -> Statement {
        let (shape, count) = [
            (Shape::If, 2),
            (Shape::If, 2),
            (Shape::Scope, 1),
            (Shape::Switch, 1),
            (Shape::Switch, 3),
            (Shape::Loop, 3),
        ][self.below(6)];
        let mut blocks = Vec::new();
        for position in 0..count {
            self.open.push((result, shape, count, position));
            let has_parameter = shape == Shape::Switch || (shape == Shape::Loop && position > 0);
            let mut inner = known.clone();
            blocks.push(self.block(
                has_parameter,
                &mut inner,
                has_parameter && position < 2 || shape == Shape::Switch,
            ));
            // What a scope starts with dominates the code after it, and has to be carried there.
            if shape == Shape::Scope {
                *known = inner;
            }
            self.open.pop();
        }
        Statement::Control { result, shape, on, blocks }
    }

    fn end(&mut self, passed: Operand) -> End {
        if self.open.is_empty() || self.below(12) == 0 {
            return End::Return(passed);
        }
        let level =
            if self.below(3) > 0 { self.open.len() - 1 } else { self.below(self.open.len()) };
        let (control, shape, count, position) = self.open[level];
        match (shape, position, self.below(6)) {
            (Shape::Switch, _, 0 | 1) => End::Jump(control, Some(self.below(count)), passed),
            (Shape::Loop, 2, 1 | 2) => End::BreakIf(control, passed),
            (Shape::Loop, _, 1..) => {
                End::Jump(control, Some(if position == 1 { 2 } else { 1 }), passed)
            }
            _ => End::Jump(control, None, passed),
        }
    }
}

#[derive(Default)]
struct State {
    burnt: u32,
    output: u32,
}

#[derive(Default)]
struct Frame {
    values: HashMap<usize, u32>,
    variable: u32,
}

impl Frame {
    fn get(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Constant(number) => number,
            Operand::Value(value) => self.values[&value],
        }
    }
}

/// The control and the block that a terminator leads to, or none for a return, and what it passes.
type Leaving = (Option<(usize, Option<usize>)>, u32);

fn mix(one: u32, other: u32) -> u32 {
    one.wrapping_mul(31).wrapping_add(other) ^ (one >> 3)
}

impl Tree {
    /// What the module stores for this input.
    pub fn evaluate(&self, input: u32) -> u32 {
        let mut state = State::default();
        let returned = self.call(self.0.len() - 1, input, &mut state);
        mix(state.output, returned)
    }

    fn call(&self, function: usize, argument: u32, state: &mut State) -> u32 {
        self.run(&self.0[function], argument, &mut Frame::default(), state).1
    }

    fn run(&self, block: &Block, argument: u32, frame: &mut Frame, state: &mut State) -> Leaving {
        frame.values.extend(block.parameter.map(|parameter| (parameter, argument)));
        for statement in &block.statements {
            match *statement {
                Statement::Mix(made, one, other) => {
                    _ = frame.values.insert(made, mix(frame.get(one), frame.get(other)))
                }
                Statement::Store(value) => frame.variable = frame.get(value),
                Statement::Load(made) => _ = frame.values.insert(made, frame.variable),
                Statement::Output(value) => state.output = mix(state.output, frame.get(value)),
                Statement::Call(made, function, value) => {
                    _ = frame.values.insert(made, self.call(function, frame.get(value), state))
                }
                Statement::Burn if state.burnt >= FUEL => return (None, 1),
                Statement::Burn => state.burnt += 1,
                Statement::Control { result, shape, on, ref blocks } => {
                    let mut passed = frame.get(on);
                    let mut next = Some(match shape {
                        Shape::If => usize::from(!holds(passed, on)),
                        Shape::Switch => (selector(passed, on) as usize).min(blocks.len() - 1),
                        Shape::Scope | Shape::Loop => 0,
                    });
                    while let Some(position) = next {
                        match self.run(&blocks[position], passed, frame, state) {
                            (Some((control, to)), value) if control == result => {
                                (next, passed) = (to, value)
                            }
                            further => return further,
                        }
                    }
                    frame.values.insert(result, passed);
                }
            }
        }
        match block.end {
            End::Return(value) => (None, frame.get(value)),
            End::Jump(control, to, value) => (Some((control, to)), frame.get(value)),
            End::BreakIf(control, value) => {
                (Some((control, (!holds(frame.get(value), value)).then_some(1))), frame.get(value))
            }
        }
    }

    /// A compute shader whose one buffer has the input, and then the output.
    pub fn build(&self) -> Module {
        let mut module = Module::new();
        let data = module.add_struct("Data", &[("input", TypeId::U32), ("output", TypeId::U32)]);
        let mut b = module.build_in(BlockId::ROOT);
        let zero = b.u32(0);
        let buffer = b.var(AddressSpace::Storage, data, None).unwrap();
        let [burnt, output] =
            [0; 2].map(|_| b.var(AddressSpace::Private, TypeId::U32, Some(zero)).unwrap());
        let (values, controls, functions) = Default::default();
        let mut building = Building { burnt, output, variable: zero, values, controls, functions };
        for body in &self.0 {
            let function = module.add_function("step", &[TypeId::U32], TypeId::U32);
            building
                .values
                .insert(body.parameter.unwrap(), module.function_parameters(function)[0]);
            let mut b = module.build(function);
            building.variable = b.var(AddressSpace::Function, TypeId::U32, Some(zero)).unwrap();
            building.block(&mut b, body);
            building.functions.push(function);
        }
        let main = module.add_function("main", &[], TypeId::VOID);
        module.add_entry_point(main, "main", Stage::Compute, None);
        let mut b = module.build(main);
        let [input, result] = [0, 1].map(|member| {
            let index = b.u32(member);
            b.access(buffer, &[index]).unwrap()
        });
        let input = b.load(input).unwrap();
        let returned = b.call(building.functions[self.0.len() - 1], &[input]).unwrap();
        let so_far = b.load(output).unwrap();
        let mixed = build_mix(&mut b, so_far, returned);
        b.store(result, mixed).unwrap();
        b.ret(None).unwrap();
        module
    }
}

/// A constant decides a branch by itself, so that a pass can fold it.
fn selector(number: u32, operand: Operand) -> u32 {
    if let Operand::Constant(_) = operand { number } else { number % 3 }
}

fn holds(number: u32, operand: Operand) -> bool {
    selector(number, operand) < 2
}

fn build_mix(b: &mut Builder, one: ValueId, other: ValueId) -> ValueId {
    let (factor, shift) = (b.u32(31), b.u32(3));
    let product = b.multiply(one, factor).unwrap();
    let (sum, high) = (b.add(product, other).unwrap(), b.shift_right(one, shift).unwrap());
    b.xor(sum, high).unwrap()
}

struct Building {
    burnt: ValueId,
    output: ValueId,
    variable: ValueId,
    values: HashMap<usize, ValueId>,
    controls: HashMap<usize, (Shape, ControlId, Vec<BlockId>)>,
    functions: Vec<FunctionId>,
}

impl Building {
    fn get(&self, b: &mut Builder, operand: Operand) -> ValueId {
        match operand {
            Operand::Constant(number) => b.u32(number),
            Operand::Value(value) => self.values[&value],
        }
    }

    fn selector(&self, b: &mut Builder, operand: Operand) -> ValueId {
        let (value, three) = (self.get(b, operand), b.u32(3));
        if let Operand::Constant(_) = operand { value } else { b.modulo(value, three).unwrap() }
    }

    fn holds(&self, b: &mut Builder, operand: Operand) -> ValueId {
        let (selector, two) = (self.selector(b, operand), b.u32(2));
        b.less_than(selector, two).unwrap()
    }

    fn block(&mut self, b: &mut Builder, block: &Block) {
        block.statements.iter().for_each(|statement| self.statement(b, statement));
        let (End::Return(operand) | End::Jump(_, _, operand) | End::BreakIf(_, operand)) =
            block.end;
        let passed = [self.get(b, operand)];
        match block.end {
            End::Return(_) => b.ret(Some(passed[0])),
            End::BreakIf(control, _) => {
                let condition = self.holds(b, operand);
                b.break_if(self.controls[&control].1, condition, &passed, &passed)
            }
            End::Jump(control, to, _) => match (&self.controls[&control], to) {
                (&(_, control, _), None) => b.exit(control, &passed),
                (&(Shape::Loop, control, _), Some(1)) => b.next_iteration(control, &passed),
                (&(Shape::Loop, control, _), _) => b.continue_(control, &passed),
                ((_, _, cases), Some(case)) => b.fallthrough(cases[case], &passed),
            },
        }
        .unwrap();
    }

    fn statement(&mut self, b: &mut Builder, statement: &Statement) {
        match *statement {
            Statement::Mix(made, one, other) => {
                let (one, other) = (self.get(b, one), self.get(b, other));
                self.values.insert(made, build_mix(b, one, other));
            }
            Statement::Store(value) => {
                let value = self.get(b, value);
                b.store(self.variable, value).unwrap();
            }
            Statement::Load(made) => _ = self.values.insert(made, b.load(self.variable).unwrap()),
            Statement::Output(value) => {
                let (so_far, value) = (b.load(self.output).unwrap(), self.get(b, value));
                let mixed = build_mix(b, so_far, value);
                b.store(self.output, mixed).unwrap();
            }
            Statement::Call(made, function, argument) => {
                let argument = self.get(b, argument);
                self.values.insert(made, b.call(self.functions[function], &[argument]).unwrap());
            }
            Statement::Burn => {
                let (here, burnt, fuel, one) =
                    (b.current_block(), b.load(self.burnt).unwrap(), b.u32(FUEL), b.u32(1));
                let is_out = b.greater_than_equal(burnt, fuel).unwrap();
                let guard = b.if_(is_out, &[]).unwrap();
                b.at_end(guard.on_true).ret(Some(one)).unwrap();
                b.at_end(guard.on_false).exit(guard.control, &[]).unwrap();
                let more = b.at_end(here).add(burnt, one).unwrap();
                b.store(self.burnt, more).unwrap();
            }
            Statement::Control { result, shape, on, ref blocks } => {
                let (here, (control, made)) =
                    (b.current_block(), self.control(b, shape, on, blocks.len()));
                self.controls.insert(result, (shape, control, made.clone()));
                for (block, made) in blocks.iter().zip(made) {
                    self.values.extend(
                        block.parameter.zip(b.receivers(Target::Block(made)).first().copied()),
                    );
                    self.block(b.at_end(made), block);
                }
                self.values.insert(result, b.at_end(here).receivers(Target::After(control))[0]);
            }
        }
    }

    fn control(
        &self,
        b: &mut Builder,
        shape: Shape,
        on: Operand,
        count: usize,
    ) -> (ControlId, Vec<BlockId>) {
        let results = &[TypeId::U32];
        match shape {
            Shape::If => {
                let condition = self.holds(b, on);
                let made = b.if_(condition, results).unwrap();
                (made.control, vec![made.on_true, made.on_false])
            }
            Shape::Scope => {
                let made = b.scope(results);
                (made.control, vec![made.body])
            }
            Shape::Switch => {
                let (selector, arguments) = (self.selector(b, on), &[self.get(b, on)]);
                let literals: Vec<_> =
                    (0..count as u32 - 1).map(|literal| b.u32(literal)).collect();
                let named = literals.chunks(1).map(|selectors| Case {
                    selectors,
                    is_default: false,
                    arguments,
                });
                let cases: Vec<_> =
                    named.chain([Case { selectors: &[], is_default: true, arguments }]).collect();
                let made = b.switch(selector, &cases, results).unwrap();
                (made.control, made.cases)
            }
            Shape::Loop => {
                let made = b.loop_(results);
                for block in [made.body, made.continuing] {
                    b.add_receiver(Target::Block(block), TypeId::U32);
                }
                (made.control, vec![b.initializer(made), made.body, made.continuing])
            }
        }
    }
}
