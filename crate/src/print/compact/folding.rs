//! Decides which instructions are printed inside the one that uses them.
//!
//! It works on *stretches*: the operations between two controls, with the control or terminator that
//! ends them. So nothing moves into, out of or past a control. A folded instruction happens when its
//! line does, after its operands. Any fold may be undone afterwards, and the order still holds.
//!
//! A *path*, such as `u.lights[%i].tint` or `%v.xy`, is as good as a name: it computes nothing, and
//! means the same wherever it stands. It is folded into its first use and repeated at the others.

use std::cell::OnceCell;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::forms::{self, Form};
use super::order::Order;
use crate::ir::{
    AddressSpace, BlockId, Effect, Event, InstructionId, Kind, Module, OperandId, Source, TypeId,
    ValueId,
};
use crate::print::Style;
use crate::spirv::Op;
use crate::table::table;

/// How deep an expression may be. Addresses and their loads may go a little further.
const DEEPEST: u8 = 32;
const DEEPEST_PLACE: u8 = 40;
/// An instruction does not pass more reads or writes than this, so that time stays linear.
const MOST_PASSED: usize = 32;
/// The most names and indices of a path.
const LONGEST_PATH: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Fold {
    /// It has a line of its own.
    #[default]
    Statement,
    /// It stands where it is used.
    Folded,
    /// It stands there and cannot be taken out again, like the sum in `x += 1` or the load in `x * x`.
    Fixed,
    /// It is a path that stands at each of its uses, with all that is folded into it.
    Repeated,
    /// Another instruction's text shows it too, as `x +=` shows the load. Its operands are no uses.
    Absorbed,
}

pub(super) struct Folding {
    pub folds: SecondaryMap<InstructionId, Fold>,
    /// The stores to components that are one `v.xy = …`, by the first of them.
    pub stores: FxHashMap<InstructionId, SmallVec<[InstructionId; 4]>>,
    /// The uses of each repeated path but the first, which alone has its instructions' spans.
    pub repetitions: EntitySet<OperandId>,
}

impl Folding {
    pub fn new(ir: &Module, style: &dyn Style) -> Self {
        let (rows, dataflow) = (ir.instructions.len(), OnceCell::new());
        let mut folder = Folder {
            ir,
            style,
            order: Order::new(ir, &dataflow),
            folding: Self {
                folds: table(rows),
                stores: FxHashMap::default(),
                repetitions: EntitySet::new(),
            },
            spots: table(rows),
            path_lengths: table(rows),
            first: 1,
            writers: Vec::new(),
            readers: Vec::new(),
        };
        let mut stretch = Vec::new();
        for event in ir.walk_all().skip_while(|&event| event != Event::Leave(BlockId::ROOT)) {
            match event {
                Event::Instruction(instruction) => stretch.push(instruction),
                _ if stretch.is_empty() => {}
                _ => {
                    folder.stretch(&stretch);
                    stretch.clear();
                }
            }
        }
        folder.folding
    }
}

/// Where an instruction is and where it is printed, as positions that grow through the module.
#[derive(Clone, Copy, Default)]
struct Spot {
    position: u32,
    /// The statement that holds it.
    statement: u32,
    /// What its operands come just before: the nearest write that holds it, or else its statement.
    deadline: u32,
    /// How many folded writes hold it, itself included.
    writes: u8,
    depth: u8,
    /// Whether it is under `&&`, `||` or `?:`, where a reader would take a write to be conditional.
    looks_conditional: bool,
}

struct Folder<'a> {
    ir: &'a Module,
    style: &'a dyn Style,
    order: Order<'a>,
    folding: Folding,
    spots: SecondaryMap<InstructionId, Spot>,
    /// 0 for an instruction that is no path.
    path_lengths: SecondaryMap<InstructionId, u8>,
    /// The position of the stretch's first instruction.
    first: u32,
    /// Those of the stretch that come after the instruction in hand, the nearest last.
    writers: Vec<InstructionId>,
    readers: Vec<InstructionId>,
}

impl Folder<'_> {
    fn stretch(&mut self, stretch: &[InstructionId]) {
        for (position, &instruction) in (self.first..).zip(stretch) {
            self.spots[instruction].position = position;
        }
        for &instruction in stretch {
            self.path_lengths[instruction] = self.path_length(instruction).unwrap_or(0);
        }
        self.join_stores(stretch);
        self.writers.clear();
        self.readers.clear();
        // A user comes after its operands, so its line is known when theirs is chosen.
        for &instruction in stretch.iter().rev() {
            self.place(instruction);
        }
        self.first += stretch.len() as u32;
    }

    fn place(&mut self, instruction: InstructionId) {
        let (ir, position) = (self.ir, self.spots[instruction].position);
        self.spots[instruction] =
            Spot { position, statement: position, deadline: position, ..Spot::default() };
        if !matches!(ir.kind(instruction), Kind::Operation(_)) {
            return;
        }
        let (op, effect) = (ir.op(instruction), ir.effect(instruction));
        let is_writer = effect >= Effect::Writes;
        let is_reader =
            effect == Effect::Reads || !is_writer && forms::needs_lanes(ir, instruction);
        if let Some(operand) = self.only_use(instruction) {
            let user = ir.user(operand);
            let outer = self.spots[user];
            let looks_conditional = outer.looks_conditional
                || matches!(ir.op(user), Some(Op::LogicalAnd | Op::LogicalOr | Op::Select));
            let is_place = matches!(op, Some(Op::Load | Op::AccessChain));
            let may_move = match (is_writer, is_reader) {
                _ if self.folding.folds[instruction] != Fold::Statement => true,
                _ if outer.depth >= if is_place { DEEPEST_PLACE } else { DEEPEST } => false,
                (true, _) => !looks_conditional && self.write_may_move(instruction, outer),
                (_, true) => self.read_may_move(instruction, outer),
                _ => true,
            };
            if may_move {
                self.spots[instruction] = Spot {
                    position,
                    statement: outer.statement,
                    deadline: if is_writer { position } else { outer.deadline },
                    writes: outer.writes + u8::from(is_writer),
                    depth: outer.depth + 1,
                    looks_conditional,
                };
                if self.folding.folds[instruction] == Fold::Statement {
                    self.folding.folds[instruction] = Fold::Folded;
                }
                if op == Some(Op::Load) && !is_writer {
                    self.join_update(instruction, operand);
                }
            }
        } else if let Some(first) = self.first_use_of_path(instruction) {
            self.spots[instruction] = Spot { position, ..self.spots[ir.user(first)] };
            self.folding.folds[instruction] = Fold::Repeated;
            self.folding.repetitions.extend(ir.uses(ir.value(first)).filter(|&it| it != first));
        } else if op == Some(Op::Load) && !is_writer && self.may_repeat(instruction) {
            self.folding.folds[instruction] = Fold::Fixed;
        }
        if op == Some(Op::CompositeConstruct) {
            self.join_components(instruction);
        }
        if is_writer {
            self.writers.push(instruction);
        } else if is_reader {
            self.readers.push(instruction);
        }
    }

    /// The operand that an operation could stand in for.
    fn only_use(&self, instruction: InstructionId) -> Option<OperandId> {
        let ir = self.ir;
        let &[value] = ir.results(instruction) else { return None };
        let mut uses = self.uses(value);
        uses.next().filter(|&operand| uses.next().is_none() && self.may_hold(operand, instruction))
    }

    /// Those that are printed.
    fn uses(&self, value: ValueId) -> impl Iterator<Item = OperandId> {
        self.ir.uses(value).filter(|&operand| {
            self.folding.folds[self.ir.user(operand)] != Fold::Absorbed
                && !forms::repeats_first(self.ir, operand)
        })
    }

    fn may_hold(&self, operand: OperandId, instruction: InstructionId) -> bool {
        let ir = self.ir;
        let (user, value) = (ir.user(operand), ir.value(operand));
        // An argument of a `switch` or a `break_if` is printed in one of its arms.
        let is_in_arm = ir.edge_of(operand).is_some() && !ir.operands(user).is_empty();
        (self.first..self.spots[user].position).contains(&self.spots[instruction].position)
            && !is_in_arm
            && (self.folding.folds[user] != Fold::Repeated || self.path_lengths[instruction] > 0)
            && ir.type_of(value) != TypeId::VOID
            && !matches!(ir.op(instruction), Some(Op::Variable | Op::UntypedVariableKHR))
            && !ir.is_held(value)
            && !self.style.is_source_variable(value)
            && self.share_source_line(instruction, user)
    }

    /// How many names and indices an instruction has, if it is a path.
    fn path_length(&self, instruction: InstructionId) -> Option<u8> {
        let ir = self.ir;
        let is_step = match forms::form(ir, instruction) {
            Form::Chain | Form::Extract | Form::Swizzle => true,
            Form::Load => {
                ir.effect(instruction) == Effect::Reads
                    && self.order.never_changes(ir.operand_value(instruction, 0)?)
            }
            _ => false,
        };
        if !is_step || forms::has_attributes(ir, instruction) {
            return None;
        }
        let mut length = 0;
        for value in ir.operands(instruction).iter().map(|&operand| ir.value(operand)) {
            length += match ir.source(value) {
                Source::Result(made, _) if self.path_lengths[made] > 0 => self.path_lengths[made],
                // That would lose its fold.
                Source::Result(made, _) if self.only_use(made).is_some() => return None,
                _ => 1,
            } as usize;
        }
        (length <= LONGEST_PATH).then_some(length as u8)
    }

    /// Where to fold a path that has several uses. One that the module names keeps its line.
    fn first_use_of_path(&self, path: InstructionId) -> Option<OperandId> {
        let ir = self.ir;
        let &[value] = ir.results(path) else { return None };
        if self.path_lengths[path] == 0 || ir.name(value).is_some() {
            return None;
        }
        // A later stretch has no positions yet. A faulty module may have a use before the path.
        let position = |&operand: &OperandId| self.spots[ir.user(operand)].position.wrapping_sub(1);
        let first = self.uses(value).min_by_key(position)?;
        self.may_hold(first, path).then_some(first)
    }

    /// Whether a load of a whole variable can be its name at each of its uses, which one line has.
    fn may_repeat(&mut self, load: InstructionId) -> bool {
        use AddressSpace::*;
        let ir = self.ir;
        let (&[pointer], &[value]) = (ir.operands(load), ir.results(load)) else { return false };
        let pointer = ir.value(pointer);
        let is_variable = matches!(ir.source(pointer), Source::Result(made, _) if ir.op(made) == Some(Op::Variable));
        let is_own = matches!(ir.address_space(ir.type_of(pointer)), Some(Function | Private));
        if !is_variable || !is_own || forms::has_attributes(ir, load) {
            return false;
        }
        let uses: SmallVec<[_; 4]> = self.uses(value).collect();
        let spot = |&operand: &OperandId| self.spots[ir.user(operand)];
        let Some(last) = uses.iter().map(spot).max_by_key(|spot| spot.deadline) else {
            return false;
        };
        uses.iter().all(|it| spot(it).statement == last.statement && self.may_hold(*it, load))
            && self.read_may_move(load, last)
    }

    fn share_source_line(&self, one: InstructionId, other: InstructionId) -> bool {
        self.style.source_line(one).is_none_or(|line| self.style.source_line(other) == Some(line))
    }

    fn read_may_move(&mut self, reader: InstructionId, outer: Spot) -> bool {
        let passed = before(&self.writers, &self.spots, outer.deadline);
        passed.len() <= MOST_PASSED && !passed.iter().any(|&it| self.order.disturbs(it, reader))
    }

    /// A write passes no other, but for those that wait for its result.
    fn write_may_move(&mut self, writer: InstructionId, outer: Spot) -> bool {
        let passed = before(&self.readers, &self.spots, outer.statement);
        before(&self.writers, &self.spots, outer.statement).len() == usize::from(outer.writes)
            && passed.len() <= MOST_PASSED
            && !passed.iter().any(|&reader| self.order.disturbs(writer, reader))
    }

    /// Makes `x += y` or `v.xy = y` of a folded load whose value is changed and stored back.
    fn join_update(&mut self, load: InstructionId, operand: OperandId) -> Option<()> {
        let (ir, change) = (self.ir, self.ir.user(operand));
        let is_plain = |it| !forms::has_attributes(ir, it);
        if self.folding.folds[change] != Fold::Folded || !is_plain(load) || !is_plain(change) {
            return None;
        }
        let (stored, pointer) = (self.only_use(change)?, ir.operand_value(load, 0)?);
        let store = ir.user(stored);
        if ir.op(store) != Some(Op::Store) || ir.operand_value(store, 0) != Some(pointer) {
            return None;
        }
        // Another invocation could tell a store of the whole from a store of a part.
        let is_own = matches!(
            ir.address_space(ir.type_of(pointer))?,
            AddressSpace::Function | AddressSpace::Private
        );
        let fits = match forms::form(ir, change) {
            Form::Binary(operator) => operator.assigns() && ir.position(operand) == 0,
            Form::Update(update) => is_own && update.base == operand,
            _ => false,
        };
        fits.then(|| {
            self.folding.folds[change] = Fold::Fixed;
            self.folding.folds[load] = Fold::Absorbed;
        })
    }

    /// Makes `vec4(v.xyz, 1.0)` of `vec4(v.x, v.y, v.z, 1.0)`.
    fn join_components(&mut self, construct: InstructionId) {
        let ir = self.ir;
        if !matches!(forms::form(ir, construct), Form::Construct { is_vector: true })
            || forms::is_splat(ir, construct)
        {
            return;
        }
        let mut previous: Option<(InstructionId, ValueId)> = None;
        for &operand in ir.operands(construct) {
            let component = self.component(operand);
            match previous.zip(component) {
                Some(((first, vector), (next, same))) if vector == same => {
                    self.folding.folds[first] = Fold::Fixed;
                    self.folding.folds[next] = Fold::Absorbed;
                }
                _ => previous = component,
            }
        }
    }

    /// The extract that an operand alone uses, and the vector that it is from.
    fn component(&self, operand: OperandId) -> Option<(InstructionId, ValueId)> {
        let extract = self.own_definition(operand)?;
        forms::extracted(self.ir, extract)?;
        Some((extract, self.ir.operand_value(extract, 0)?))
    }

    fn own_definition(&self, operand: OperandId) -> Option<InstructionId> {
        let Source::Result(made, _) = self.ir.source(self.ir.value(operand)) else { return None };
        let is_own = self.spots[made].position >= self.first
            && self.only_use(made) == Some(operand)
            && !forms::has_attributes(self.ir, made);
        is_own.then_some(made)
    }

    /// Makes `v.xy = e.xy` of `v.x = e.x` and `v.y = e.y`, which is how glslang stores a swizzle.
    fn join_stores(&mut self, stretch: &[InstructionId]) {
        let ir = self.ir;
        let mut run = SmallVec::<[[InstructionId; 3]; 4]>::new();
        for (at, &store) in stretch.iter().enumerate() {
            let Some(next) = self.component_store(store) else { continue };
            let stem = |it| {
                let operands = ir.operands(it);
                operands[..operands.len() - 1].iter().map(|&operand| ir.value(operand))
            };
            let goes_on = run.last().is_some_and(|last| {
                at.checked_sub(3).is_some_and(|before| stretch[before] == last[2])
                    && next[..2].iter().all(|it| stretch[at - 2..at].contains(it))
                    && (0..2).all(|part| stem(last[part]).eq(stem(next[part])))
                    && self.share_source_line(store, last[2])
            });
            let target = |it: &[InstructionId; 3]| forms::addressed(ir, it[0]);
            if !goes_on || run.iter().any(|earlier| target(earlier) == target(&next)) {
                self.end_run(&std::mem::take(&mut run));
            }
            run.push(next);
        }
        self.end_run(&run);
    }

    /// The access chain, the extract and the store of `v.x = e.y`.
    fn component_store(&self, store: InstructionId) -> Option<[InstructionId; 3]> {
        let ir = self.ir;
        let &[pointer, value] = ir.operands(store) else { return None };
        if ir.op(store) != Some(Op::Store) || forms::has_attributes(ir, store) {
            return None;
        }
        let (extract, chain) = (self.component(value)?.0, self.own_definition(pointer)?);
        forms::addressed(ir, chain).map(|_| [chain, extract, store])
    }

    fn end_run(&mut self, run: &[[InstructionId; 3]]) {
        let [[chain, extract, store], rest @ ..] = run else { return };
        if !rest.is_empty() {
            let folds = &mut self.folding.folds;
            (folds[*chain], folds[*extract]) = (Fold::Fixed, Fold::Fixed);
            rest.as_flattened().iter().for_each(|&later| folds[later] = Fold::Absorbed);
            self.folding.stores.insert(*store, run.iter().map(|parts| parts[2]).collect());
        }
    }
}

/// Those of `later` that come before a position.
fn before<'a>(
    later: &'a [InstructionId],
    spots: &SecondaryMap<InstructionId, Spot>,
    position: u32,
) -> &'a [InstructionId] {
    &later[later.partition_point(|&it| spots[it].position >= position)..]
}
