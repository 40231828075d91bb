//! The routes of memory that is not followed as values: why it stays, and what may write or read it.
//!
//! Pointers are followed through access chains, edges and calls, in both directions, so an argument
//! leads to the callee's parameter and the stores through it.

use rustc_hash::FxHashSet;

use super::{Router, count};
use crate::ide::{Role, Step};
use crate::ir::Subject;
use crate::ir::{Access, InstructionId, Kind, OperandId, Operation, Source, Type, ValueId};
use crate::passes::promote::{Obstacle, Reason};

impl Router<'_> {
    /// The route of a variable that stays, or of a pointer parameter.
    pub(super) fn pointer(&mut self, subject: Subject, pointer: ValueId) -> Option<()> {
        self.ir.address_space(self.ir.type_of(pointer))?;
        let is_variable = self.declaration(pointer).is_some();
        if !(is_variable || matches!(self.ir.source(pointer), Source::FunctionParameter(..)))
            || self.is_phi(subject)
        {
            return None;
        }
        self.definition(subject, pointer);
        for argument in self.call_arguments(pointer) {
            let text = format!(
                "{} passes {}",
                self.describe(self.ir.user(argument)),
                self.spoken(self.ir.value(argument))
            );
            self.origin(Role::Origin, text, self.correspondence.operand(argument), None);
            self.arrow(self.operand_span(argument), self.value_span(pointer), Role::Origin);
        }
        let touches = self.touches(vec![pointer]);
        let with = |role| touches.iter().filter(|(_, step)| step.role == role).count();
        let caller =
            || format!("{} points into its caller's memory.", self.correspondence.name(subject));
        let about = if is_variable { self.why_it_stays(pointer) } else { Some(caller()) };
        let (writes, loads) =
            (count(with(Role::Store), "possible write"), count(with(Role::Load), "load"));
        self.route.summary = match about {
            Some(about) => format!("{about} It has {writes} and {loads}."),
            None => {
                format!(
                    "{} has {writes} and {loads} in this module.",
                    self.correspondence.name(subject)
                )
            }
        };
        for (operand, step) in touches {
            let to = step
                .place
                .ir
                .filter(|_| step.role != Role::Arrival)
                .map(|_| self.operand_span(operand));
            self.arrow(self.value_span(self.ir.value(operand)), to.unwrap_or_default(), step.role);
            self.route.steps.push(step);
        }
        Some(())
    }

    /// Adds to the route of a load what may have written the memory that it reads.
    pub(super) fn load_from_memory(&mut self, subject: Subject, value: ValueId) -> Option<()> {
        let Source::Result(load, _) = self.ir.source(value) else { return None };
        if self.ir.kind(load) != Kind::Operation(Operation::Load) || self.is_phi(subject) {
            return None;
        }
        let (about, writers) = self.others(load, &[Role::Store, Role::Exit])?;
        let stores = writers.iter().filter(|step| step.role == Role::Store).count();
        if stores > 0 || !about.is_empty() {
            self.route.summary += &format!(
                " The memory that it loads has {}.{about}",
                count(stores, "possible write")
            );
        }
        self.route.origins.extend(writers);
        Some(())
    }

    pub(super) fn store_to_memory(&mut self, store: InstructionId) -> Option<()> {
        let (pointer, value) = (self.ir.operand_value(store, 0)?, self.ir.operand_value(store, 1)?);
        let text = format!("OpStore writes {} to {}", self.spoken(value), self.spoken(pointer));
        let (about, loads) = self.others(store, &[Role::Load])?;
        self.route.summary =
            format!("This {text}, which {} may read.{about}", count(loads.len(), "load"));
        self.step(Role::Definition, text, self.correspondence.instruction(store), None);
        self.route.steps.extend(loads);
        Some(())
    }

    /// What is known of the variables that a load or a store touches, and their steps with these roles.
    fn others(
        &mut self,
        instruction: InstructionId,
        roles: &[Role],
    ) -> Option<(String, Vec<Step>)> {
        let roots = self.roots(self.ir.operand_value(instruction, 0)?);
        let about = roots
            .iter()
            .find_map(|&root| self.why_it_stays(root))
            .map_or(String::new(), |why| format!(" {why}"));
        let touches =
            self.touches(roots).into_iter().filter(|(_, step)| roles.contains(&step.role));
        Some((about, touches.map(|(_, step)| step).collect()))
    }

    fn declaration(&self, pointer: ValueId) -> Option<InstructionId> {
        let Source::Result(instruction, _) = self.ir.source(pointer) else { return None };
        (self.ir.kind(instruction) == Kind::Operation(Operation::Var)).then_some(instruction)
    }

    /// Why a function or private variable stays in memory. None for any other pointer.
    fn why_it_stays(&self, pointer: ValueId) -> Option<String> {
        let Obstacle { reason, at } = self.survey.variable(self.declaration(pointer)?).err()?;
        let (line, what) = (self.correspondence.instruction(at).assembly.line, self.describe(at));
        let why = match reason {
            Reason::OtherSpace => return None,
            Reason::Call => format!(
                "it is passed to {} on line {line}",
                self.spoken(self.ir.operand_value(at, 0)?)
            ),
            Reason::RunTimeIndex => format!("it is indexed by a run-time value on line {line}"),
            Reason::Volatile => format!("it is volatile, by line {line}"),
            Reason::Escapes => format!("its address escapes into {what} on line {line}"),
            Reason::HoldsAddress => {
                format!("it holds the address of another variable on line {line}")
            }
            Reason::Mistyped => format!("a type or an index on line {line} does not fit it"),
            Reason::Shared => format!(
                "it is private, and line {line} touches it outside one entry point's own function"
            ),
            Reason::NeverRead => {
                "it is private and nothing reads it, so there is nothing to follow".into()
            }
            Reason::Unseen => "it is private, and code that is not shown here may touch it".into(),
        };
        Some(format!("{} stays in memory: {why}.", self.spoken(pointer)))
    }

    /// The variables and other first pointers that `pointer` may have been made from.
    fn roots(&self, pointer: ValueId) -> Vec<ValueId> {
        let (ir, mut roots) = (self.ir, Vec::new());
        let (mut work, mut seen) = (vec![pointer], FxHashSet::from_iter([pointer]));
        while let Some(pointer) = work.pop() {
            let sources = match (ir.source(pointer), ir.as_receiver(pointer)) {
                (_, Some(_)) => ir.inputs(pointer).collect(),
                (Source::Result(instruction, _), _) if self.derives_pointer(instruction) => {
                    ir.operands(instruction).to_vec()
                }
                _ => self.call_arguments(pointer),
            };
            let sources: Vec<_> = sources
                .into_iter()
                .map(|operand| ir.value(operand))
                .filter(|&source| self.is_pointer(source))
                .collect();
            roots.extend(sources.is_empty().then_some(pointer));
            work.extend(sources.into_iter().filter(|&source| seen.insert(source)));
        }
        roots
    }

    /// What each call passes for a parameter.
    fn call_arguments(&self, parameter: ValueId) -> Vec<OperandId> {
        let Source::FunctionParameter(function, position) = self.ir.source(parameter) else {
            return Vec::new();
        };
        let calls =
            self.ir.uses(self.ir.function_value(function)).map(|operand| self.ir.user(operand));
        let calls = calls.filter(|&call| self.ir.kind(call) == Kind::Operation(Operation::Call));
        let mut arguments = calls
            .filter_map(|call| self.ir.operands(call).get(position as usize + 1).copied())
            .collect();
        self.sort(&mut arguments);
        arguments
    }

    /// A step for each instruction that is given one of `pointers`, or a pointer made from them.
    fn touches(&self, mut pointers: Vec<ValueId>) -> Vec<(OperandId, Step)> {
        let (ir, correspondence) = (self.ir, self.correspondence);
        let (mut seen, mut operands): (FxHashSet<_>, _) =
            (pointers.iter().copied().collect(), Vec::new());
        while let Some(pointer) = pointers.pop() {
            for operand in ir.uses(pointer) {
                let derived =
                    self.derives_pointer(ir.user(operand)).then(|| ir.results(ir.user(operand))[0]);
                let next = ir.receiver_of(operand).or(derived).or(self.parameter_for(operand));
                pointers.extend(next.filter(|&next| seen.insert(next)));
                operands.push(operand);
            }
        }
        self.sort(&mut operands);
        let mut steps = Vec::new();
        for operand in operands {
            let (user, pointer) = (ir.user(operand), self.spoken(ir.value(operand)));
            let mut add =
                |role, text, place| steps.push((operand, Step { role, text, place, edge: None }));
            let (what, place) = (self.describe(user), correspondence.operand(operand));
            let is_writable = matches!(
                ir[ir.type_of(ir.value(operand))],
                Type::Pointer { access: Access::ReadWrite, .. }
            );
            match (ir.kind(user), ir.position(operand), self.parameter_for(operand)) {
                (.., Some(parameter)) => {
                    let (callee, name) =
                        (self.spoken(ir.value(ir.operands(user)[0])), self.spoken(parameter));
                    add(Role::Exit, format!("{what} passes {pointer} to {callee}"), place);
                    if let Some(subject) = correspondence.built.subject(parameter) {
                        add(
                            Role::Arrival,
                            format!("{callee} has it as {name}"),
                            correspondence.definition(subject),
                        );
                    }
                }
                (Kind::Operation(Operation::Load), ..) => {
                    add(Role::Load, format!("{what} reads {pointer}"), place)
                }
                (Kind::Operation(Operation::Store), 0, _) => {
                    let stored =
                        ir.operand_value(user, 1).map_or(String::new(), |value| self.spoken(value));
                    add(Role::Store, format!("{what} writes {stored} to {pointer}"), place);
                }
                _ if ir.edge_of(operand).is_some() => {
                    add(Role::Use, format!("{what} carries {pointer}"), place)
                }
                (Kind::Operation(Operation::Call | Operation::Builtin { .. }), ..)
                    if is_writable && !self.derives_pointer(user) =>
                {
                    add(Role::Store, format!("{what} may write {pointer}"), place);
                }
                _ => add(Role::Use, format!("{what} uses {pointer}"), place),
            }
        }
        steps
    }

    /// The parameter that a call's argument becomes, if the callee has a body.
    fn parameter_for(&self, argument: OperandId) -> Option<ValueId> {
        let call = Some(self.ir.user(argument))
            .filter(|&call| self.ir.kind(call) == Kind::Operation(Operation::Call))?;
        let Source::Function(callee) = self.ir.source(self.ir.operand_value(call, 0)?) else {
            return None;
        };
        self.ir.body(callee)?;
        self.ir.function_parameters(callee).get(self.ir.position(argument).checked_sub(1)?).copied()
    }

    /// Whether an instruction makes a pointer from others, as an access chain or a cast does.
    fn derives_pointer(&self, instruction: InstructionId) -> bool {
        use Operation::*;
        matches!(
            self.ir.kind(instruction),
            Kind::Operation(Access | Let | Bitcast | Builtin { .. })
        ) && self.ir.results(instruction).first().is_some_and(|&result| self.is_pointer(result))
    }

    fn is_pointer(&self, value: ValueId) -> bool {
        self.ir.address_space(self.ir.type_of(value)).is_some() && self.ir.constant(value).is_none()
    }
}
