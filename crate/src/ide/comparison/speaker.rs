//! What a sentence calls the parts of one module, and where they are in its assembly.

use std::cell::{OnceCell, RefCell};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::compare::Part;
use crate::ide::route::count;
use crate::ir::{
    BlockId, BlockRole, Code, ControlId, ControlKind, EdgeId, Event, InstructionId, Kind, Module,
    OperandId, Owner, Source, Target, Terminator, Type, TypeId, ValueId,
};
use crate::run::Fault;
use crate::spirv::{InstructionIndex, Op, shorten};
use crate::stages::{Built, Checked};
use crate::trace::Naming;
use crate::{Names, Range, print};

/// How many operands of an instruction are told.
const OPERANDS: usize = 8;

/// Spells a float with the fewest digits.
struct Short;

impl print::Style for Short {
    fn is_compact(&self) -> bool {
        true
    }
}

pub(super) struct Speaker<'a> {
    pub checked: &'a Checked,
    pub ir: &'a Module,
    naming: Naming<'a>,
    /// As the printer numbers them.
    controls: OnceCell<SecondaryMap<ControlId, u32>>,
    constants: RefCell<FxHashMap<ValueId, String>>,
}

impl<'a> Speaker<'a> {
    pub fn new(checked: &'a Checked, built: &'a Built) -> Self {
        let (naming, (controls, constants)) =
            (Naming::new(checked, built, Names::Source), Default::default());
        Self { checked, ir: &built.ir, naming, controls, constants }
    }

    /// An operand by the id that its line has, which may be that of a load which `promote-vars` removed.
    pub fn operand(&self, operand: OperandId) -> String {
        let (module, value) = (&self.checked.module, self.ir.value(operand));
        let id = self.ir.origins.operands[operand].operand(module).and_then(|it| it.id());
        let is_constant = |id| {
            let op = module.definition(id).and_then(|index| module[index].op);
            self.ir.constant(value).is_some() && op != Some(Op::Load)
        };
        id.filter(|&id| !is_constant(id))
            .map_or_else(|| self.value(value), |id| module.short_name(id).into())
    }

    /// Such as `%sum` or `1.5f`.
    pub fn value(&self, value: ValueId) -> String {
        if self.ir.constant(value).is_none() {
            return shorten(self.ir.source_id(value).unwrap_or("a value"));
        }
        let spell = || shorten(&print::spell_value(self.ir, &Short, value));
        self.constants.borrow_mut().entry(value).or_insert_with(spell).clone()
    }

    pub fn ty(&self, ty: TypeId) -> String {
        let name = shorten(&print::spell_type(self.ir, &self.naming, ty));
        match self.ir[ty] {
            Type::Struct(id) => {
                format!("{name} with {}", count(self.ir[id].members.len(), "member"))
            }
            _ => name,
        }
    }

    /// Such as `loop_1`.
    pub fn control(&self, control: ControlId) -> String {
        let numbers = self.controls.get_or_init(|| {
            let (mut numbers, mut counts) = (SecondaryMap::new(), [0; 4]);
            for event in self.ir.walk_all() {
                if let Event::Instruction(instruction) = event
                    && let Kind::Control(control) = self.ir.kind(instruction)
                {
                    let count = &mut counts[self.ir.control_kind(control) as usize];
                    *count += 1;
                    numbers[control] = *count;
                }
            }
            numbers
        });
        format!("{}_{}", self.ir.control_kind(control).spelling(), numbers[control])
    }

    /// Such as "if_2's true arm".
    pub fn block(&self, block: BlockId) -> String {
        let control = match self.ir.owner(block) {
            Owner::Module => return "the module".into(),
            Owner::Function(function) => return self.value(self.ir.function_value(function)),
            Owner::Control(control) => self.control(control),
        };
        match (self.ir.role(block), self.ir.selectors(block).0.first()) {
            (role @ (BlockRole::True | BlockRole::False), _) => {
                format!("{control}'s {} arm", role.spelling())
            }
            (BlockRole::Case, Some(&first)) => format!("{control}'s case {}", self.value(first)),
            (BlockRole::Case, None) => format!("{control}'s default"),
            (BlockRole::Body, _) => format!("{control}'s body"),
            (role, _) => format!("{control}'s {} block", role.spelling()),
        }
    }

    /// Such as `%sum`, "loop_1's %i", "if_2", "OpStore to %out" or "the break %4 → %9".
    pub fn part(&self, part: Part) -> String {
        match (part, part.value(self.ir)) {
            (Part::Receiver(value), _) => {
                let control = self.ir.as_receiver(value).and_then(|it| self.ir.control_of(it.0));
                let owner = control.map(|control| format!("{}'s ", self.control(control)));
                owner.unwrap_or_default() + &self.value(value)
            }
            (Part::Block(block), _) => self.block(block),
            (Part::Instruction(instruction), None) => self.statement(instruction),
            (_, value) => value.map(|value| self.value(value)).unwrap_or_default(),
        }
    }

    /// As [`Self::part`], and with the opcode of an instruction that has a result.
    pub fn definition(&self, part: Part) -> String {
        match (part, part.value(self.ir)) {
            (Part::Instruction(instruction), Some(value)) => {
                format!("{} = {}", self.value(value), self.opcode(instruction))
            }
            (Part::Function(_), _) => format!("the function {}", self.part(part)),
            (Part::Parameter(_), _) => format!("the parameter {}", self.part(part)),
            _ => self.part(part),
        }
    }

    fn statement(&self, instruction: InstructionId) -> String {
        let ir = self.ir;
        let mut written = ir.pointer_uses(instruction).filter(|(_, used)| used.writes);
        match (ir.kind(instruction), ir.edges(instruction), written.next()) {
            (Kind::Control(control), ..) => self.control(control),
            (Kind::Terminator(_), &[edge, ..], _) => self.edge(edge),
            (.., Some((pointer, _))) => {
                format!("{} to {}", self.opcode(instruction), self.value(ir.value(pointer)))
            }
            _ => self.opcode(instruction),
        }
    }

    /// Such as "the break %4 → %9".
    pub fn edge(&self, edge: EdgeId) -> String {
        let (ir, from) = (self.ir, self.ir.origin(edge));
        let control = ir.control_of(ir.target(edge));
        let is_entry = ir.block_of(from).is_some_and(|it| ir.role(it) == BlockRole::Initializer);
        let word = match (ir.kind(from), ir.target(edge), control.map(|it| ir.control_kind(it))) {
            _ if is_entry => "entry",
            (_, Target::After(_), Some(ControlKind::Loop | ControlKind::Switch)) => "break",
            (_, Target::After(_), _) => "exit",
            (Kind::Terminator(Terminator::Continue), ..) => "continue",
            (Kind::Terminator(Terminator::Fallthrough), ..) => "fallthrough",
            (Kind::Control(_), ..) => "case",
            _ => "back edge",
        };
        let entry = || Some(ir.origins.loop_entries.get(&control.filter(|_| is_entry)?)?.1);
        let label = |index: InstructionIndex| {
            let module = &self.checked.module;
            module[index].result.map_or("?", |id| module.short_name(id))
        };
        match ir.origins.edges[edge].or_else(entry) {
            Some((from, to)) => format!("the {word} {} → {}", label(from), label(to)),
            None => format!("the {word}"),
        }
    }

    /// The label that an `if`'s branch names for one of its arms.
    pub fn label_of_arm(&self, branch: InstructionId, arm: BlockId) -> Option<&str> {
        let (module, index) = (&self.checked.module, self.index(Part::Instruction(branch))?);
        let position = if self.ir.role(arm) == BlockRole::True { 1 } else { 2 };
        let label = module.arguments(index).get(position)?.id()?;
        (module[index].op == Some(Op::BranchConditional)).then(|| module.short_name(label))
    }

    /// The edge that leads from a terminator, a switch or a loop to a receiver.
    pub fn edge_to(&self, receiver: Part, source: Part) -> Option<EdgeId> {
        let (ir, Part::Instruction(mut source)) = (self.ir, source) else { return None };
        if let Kind::Control(control) = ir.kind(source)
            && let Some(initializer) = ir.block_with_role(control, BlockRole::Initializer)
        {
            source = ir.instructions(initializer).last()?;
        }
        let (target, _) = ir.as_receiver(receiver.value(ir)?)?;
        ir.edges(source).iter().copied().find(|&edge| ir.target(edge) == target)
    }

    /// Such as `OpIAdd` or `RoundEven`.
    pub fn opcode(&self, instruction: InstructionId) -> String {
        let Some(opcode) = self.ir.opcode(instruction) else { return "an invalid line".into() };
        match (self.ir.code(instruction), opcode.name) {
            (Code::Extended { import, number, .. }, _) => {
                let import = &self.ir.header.imports[import as usize];
                let by_number = || format!("\"{}\" {number}", shorten(&self.ir[import.name]));
                import.set.instruction(number).map_or_else(by_number, |entry| entry.name().into())
            }
            (_, Some(name)) => format!("Op{name}"),
            (_, None) => format!("opcode {}", opcode.number),
        }
    }

    /// What an instruction does, such as "OpIAdd %a 1u" or "the break %4 → %9 of loop_1".
    pub fn action(&self, instruction: InstructionId) -> String {
        let ir = self.ir;
        if let Some(&edge) = ir.edges(instruction).first()
            && let Some(control) = ir.control_of(ir.target(edge))
        {
            return format!("{} of {}", self.edge(edge), self.control(control));
        }
        let operands = ir.stated(instruction).iter().map(|&operand| self.operand(operand));
        format!("{} {}", self.opcode(instruction), listed(operands)).trim_end().into()
    }

    pub fn values(&self, values: &[ValueId]) -> String {
        listed(values.iter().map(|&value| self.value(value)))
    }

    /// The instruction of the assembly that a part comes from. A state of a variable has its control's.
    pub fn index(&self, part: Part) -> Option<InstructionIndex> {
        let (ir, origins) = (self.ir, &self.ir.origins);
        let of_control = |target| {
            origins.instructions[ir.control_instruction(ir.control_of(target)?)].index.expand()
        };
        match part {
            Part::Instruction(instruction) => origins.instructions[instruction].index.expand(),
            Part::Block(block) => {
                origins.blocks[block].expand().or(of_control(Target::Block(block)))
            }
            _ => {
                let value = part.value(ir)?;
                let stated = origins.id(value).and_then(|id| self.checked.module.definition(id));
                stated.or_else(|| of_control(ir.as_receiver(value)?.0))
            }
        }
    }

    /// The branch that an edge stands for.
    pub fn index_of_edge(&self, edge: EdgeId) -> Option<InstructionIndex> {
        let (ir, from) = (self.ir, self.ir.origin(edge));
        let is_entry = ir.block_of(from).is_some_and(|it| ir.role(it) == BlockRole::Initializer);
        let looped = ir.control_of(ir.target(edge)).filter(|_| is_entry);
        let entry = looped.and_then(|looped| ir.origins.loop_entries.get(&looped));
        entry.map(|entry| entry.0).or(self.index(Part::Instruction(from)))
    }

    /// Where the assembly gives a receiver its input on an edge: at its phi, or else at the branch.
    pub fn index_of_input(&self, receiver: Part, edge: EdgeId) -> Option<InstructionIndex> {
        let is_phi = receiver.value(self.ir).is_some_and(|it| self.ir.origins.id(it).is_some());
        if is_phi { self.index(receiver) } else { self.index_of_edge(edge) }
    }

    /// Such as "at line 12: this divides by zero".
    pub fn fault(&self, fault: &Fault) -> String {
        let line = fault.instruction.and_then(|instruction| self.ir.source_line(instruction));
        format!(
            "{}: {}",
            line.map_or(String::new(), |line| format!("at line {line}")),
            fault.message
        )
    }

    pub fn range(&self, index: InstructionIndex) -> Range {
        self.checked.lines.range(self.checked.module[index].span)
    }

    /// The block that holds an instruction, or the function that has a parameter.
    pub fn home(&self, part: Part) -> Option<String> {
        match part {
            Part::Instruction(instruction) => {
                let block = self.ir.block_of(instruction).filter(|&block| block != BlockId::ROOT);
                block.map(|block| self.block(block))
            }
            Part::Parameter(value) => match self.ir.source(value) {
                Source::FunctionParameter(function, _) => Some(self.part(Part::Function(function))),
                _ => None,
            },
            _ => None,
        }
    }
}

fn listed(operands: impl ExactSizeIterator<Item = String>) -> String {
    let more = (operands.len() > OPERANDS).then(|| "…".into());
    operands.take(OPERANDS).chain(more).collect::<Vec<_>>().join(" ")
}

/// What two partners are called: the earlier name, and the later one too if that is another.
pub(super) fn both_names(speakers: &[Speaker; 2], parts: [Part; 2]) -> String {
    let [before, after] = [0, 1].map(|side| speakers[side].part(parts[side]));
    let has_name = |side: usize| match parts[side] {
        Part::Instruction(it) if matches!(speakers[side].ir.kind(it), Kind::Control(_)) => true,
        part => part.value(speakers[side].ir).is_some(),
    };
    if before == after || !(has_name(0) && has_name(1)) {
        return after;
    }
    // "loop_1's %sum (now %405)"
    let owner = before.find("'s ").map_or("", |end| &before[..end + 3]);
    format!("{before} (now {})", after.strip_prefix(owner).unwrap_or(&after))
}
