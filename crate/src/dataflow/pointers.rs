//! Where each pointer points, and who reads or writes through it.
//!
//! One walk gives each pointer a single [`Place`], and unites the regions of pointers that meet,
//! as Steensgaard's analysis does. An address that goes where it cannot be followed, such as into
//! memory or an integer, meets every pointer of its address space that comes from there.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Effect, Flow, Index, Place, Region, Root};
use crate::ir::{
    AddressSpace, Constant, Decorations, Event, FunctionId, InstructionId, Kind, Module, OperandId,
    Operation, Owner, Terminator, ValueId,
};
use crate::spirv::{Decoration, Op, SetFamily};

/// The bits of a function's control that promise that it writes nothing.
const PURE_OR_CONST: u32 = 4 | 8;

/// An operand through which an instruction itself reads or writes. A call has none, unless its
/// callee has no body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub operand: OperandId,
    pub pointer: ValueId,
    pub reads: bool,
    pub writes: bool,
    /// Whether it surely writes all that the pointer points at.
    pub replaces: bool,
    /// Nothing is known of the instruction or its callee, so it is taken to do both.
    pub is_guessed: bool,
}

#[derive(Default)]
struct RegionData {
    /// In the order of the text.
    accesses: Vec<Access>,
    variables: Vec<ValueId>,
    is_written: bool,
    /// Code outside the module may have its addresses.
    is_open: bool,
    has_global: bool,
    /// Its variables may be the same memory.
    has_aliases: bool,
    /// Some call is given a pointer into it whose root is not known.
    passes_unknown: bool,
}

pub(crate) struct Pointers {
    places: FxHashMap<ValueId, Place>,
    regions: IndexMap<Region, RegionData, FxBuildHasher>,
    /// The calls of functions that have no body, and may write.
    unseen_calls: Vec<InstructionId>,
}

impl Pointers {
    pub fn new(ir: &Module) -> Self {
        let (places, parents, outside, bindings, aliased, passed_unknown, accesses, unseen_calls) =
            Default::default();
        let mut walk = Walk {
            ir,
            places,
            parents,
            outside,
            bindings,
            aliased,
            passed_unknown,
            accesses,
            unseen_calls,
        };
        ir.functions().for_each(|function| walk.parameters(function));
        let mut function = None;
        for event in ir.walk_all() {
            match event {
                Event::Enter(block) if let Owner::Function(entered) = ir.owner(block) => {
                    function = Some(entered);
                }
                Event::Instruction(instruction) => walk.instruction(instruction, function),
                _ => {}
            }
        }
        walk.finish()
    }

    /// None for a value that is no pointer.
    pub fn place(&self, ir: &Module, pointer: ValueId) -> Option<&Place> {
        self.places.get(&ir.original(pointer))
    }

    pub fn place_of(&self, access: &Access) -> &Place {
        &self.places[&access.pointer]
    }

    pub fn regions(&self) -> impl Iterator<Item = Region> {
        self.regions.keys().copied()
    }

    /// Every access to a region, in the order of the text.
    pub fn accesses(&self, region: Region) -> &[Access] {
        self.regions.get(&region).map_or(&[], |region| &region.accesses)
    }

    pub fn accesses_by(&self, ir: &Module, instruction: InstructionId) -> SmallVec<[Access; 2]> {
        accesses(ir, instruction).filter(|it| self.places.contains_key(&it.pointer)).collect()
    }

    pub fn access(&self, ir: &Module, operand: OperandId) -> Option<Access> {
        self.accesses_by(ir, ir.user(operand)).into_iter().find(|it| it.operand == operand)
    }

    /// Whether two places of one function may have memory in common.
    pub fn may_overlap(&self, ir: &Module, one: &Place, other: &Place) -> bool {
        one.region == other.region
            && match (one.root, other.root) {
                (one_root, other_root) if one_root == other_root => {
                    one.intersection(other).is_some()
                }
                (Root::Variable(_), Root::Variable(_)) => self.has_aliases(one.region),
                // No caller can have the address of a variable that its callee is yet to make.
                (Root::Parameter(_), root) | (root, Root::Parameter(_)) => !root.is_local(ir),
                _ => true,
            }
    }

    /// Whether an access may touch a root through a pointer that [`Self::uses`] does not find.
    pub fn may_alias(&self, root: &Place, access: &Access) -> bool {
        let place = self.place_of(access);
        let region = self.regions.get(&root.region).filter(|_| place.region == root.region);
        region.is_some_and(|region| match place.root {
            Root::Variable(_) => region.has_aliases,
            Root::Parameter(_) => region.has_aliases || region.passes_unknown,
            Root::Unknown => true,
        })
    }

    /// Whether any instruction may write to a region.
    pub fn is_written(&self, region: Region) -> bool {
        self.regions.get(&region).is_some_and(|region| region.is_written)
    }

    pub(super) fn variables(&self, region: Region) -> &[ValueId] {
        self.regions.get(&region).map_or(&[], |region| &region.variables)
    }

    /// Whether code outside the module may have a region's addresses.
    pub fn is_open(&self, region: Region) -> bool {
        self.regions.get(&region).is_some_and(|region| region.is_open)
    }

    pub(super) fn has_aliases(&self, region: Region) -> bool {
        self.regions.get(&region).is_some_and(|region| region.has_aliases)
    }

    /// The operands that hold a pointer, a copy of it, or a pointer into what it points at.
    pub fn own_uses(&self, ir: &Module, pointer: ValueId) -> Vec<OperandId> {
        follow(ir, pointer, |operand| ir.receiver_of(operand).filter(|&it| ir.original(it) != it))
    }

    /// Like [`Self::own_uses`], and on through phis and into the functions that it is passed to.
    pub fn uses(&self, ir: &Module, pointer: ValueId) -> Vec<OperandId> {
        follow(ir, pointer, |operand| ir.receiver_of(operand).or(Flow::parameter(ir, operand)))
    }

    /// What instructions themselves do to a region, and what functions with no body may do.
    pub(super) fn effects(&self, ir: &Module, region: Region) -> Vec<Effect> {
        let mut effects = Vec::new();
        let mut add = |instruction, place: &Place, reads, writes, replaces| {
            let kinds = [(reads, false), (writes, true)].into_iter().filter(|&(does, _)| does);
            effects.extend(kinds.map(|(_, is_write)| Effect {
                instruction,
                place: place.clone(),
                is_write,
                replaces: replaces && is_write,
            }));
        };
        let Some(data) = self.regions.get(&region) else { return effects };
        for access @ &Access { operand, reads, writes, replaces, .. } in &data.accesses {
            add(ir.user(operand), self.place_of(access), reads, writes, replaces);
        }
        let anywhere = Place::whole(Root::Unknown, region);
        if (data.is_open || data.has_global) && anywhere.is_writable(ir) {
            for &call in &self.unseen_calls {
                let is_left_out = ir.callee(call).is_none_or(|it| ir.function(it).is_left_out);
                if data.is_open || is_left_out {
                    add(call, &anywhere, true, true, false);
                }
            }
        }
        effects
    }
}

fn follow(
    ir: &Module,
    pointer: ValueId,
    becomes: impl Fn(OperandId) -> Option<ValueId>,
) -> Vec<OperandId> {
    let (mut work, mut seen, mut found) = (vec![pointer], FxHashSet::default(), Vec::new());
    while let Some(pointer) = work.pop() {
        for operand in ir.uses(pointer) {
            let user = ir.user(operand);
            work.extend(match base(ir, user) {
                Some(base) if base == operand => {
                    ir.results(user).first().copied().filter(|&derived| seen.insert(derived))
                }
                _ => becomes(operand).filter(|&next| seen.insert(next)),
            });
            found.push(operand);
        }
    }
    found
}

/// The pointer that an instruction makes another from, which has the same root.
fn base(ir: &Module, instruction: InstructionId) -> Option<OperandId> {
    use Op::*;
    ir.results(instruction).first().filter(|&&result| is_pointer(ir, result))?;
    let position = match ir.op(instruction)? {
        AccessChain
        | InBoundsAccessChain
        | PtrAccessChain
        | InBoundsPtrAccessChain
        | CopyObject
        | Bitcast
        | PtrCastToGeneric
        | GenericCastToPtr
        | GenericCastToPtrExplicit
        | ImageTexelPointer => 0,
        UntypedAccessChainKHR
        | UntypedInBoundsAccessChainKHR
        | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR => 1,
        _ => return None,
    };
    let base = *ir.stated(instruction).get(position)?;
    Some(base).filter(|&base| is_pointer(ir, ir.value(base)))
}

fn is_pointer(ir: &Module, value: ValueId) -> bool {
    ir.address_space(ir.type_of(value)).is_some()
}

fn is_unseen_call(ir: &Module, instruction: InstructionId) -> bool {
    ir.kind(instruction) == Kind::Operation(Operation::Call)
        && ir.callee(instruction).is_none_or(|callee| ir.body(callee).is_none())
}

fn accesses(ir: &Module, instruction: InstructionId) -> impl Iterator<Item = Access> {
    let (op, extended) = (ir.op(instruction), ir.extended(instruction));
    let is_guessed = is_unseen_call(ir, instruction) || (op.is_none() && extended.is_none());
    let is_own = is_guessed || op != Some(Op::FunctionCall);
    let writes_all = matches!(op, Some(Op::Store | Op::CopyMemory | Op::AtomicStore))
        || matches!(extended, Some((SetFamily::Glsl, _)));
    // These only say when the memory is in use.
    let is_own = is_own && !matches!(op, Some(Op::LifetimeStart | Op::LifetimeStop));
    ir.pointer_uses(instruction).filter(move |_| is_own).map(move |(operand, used)| Access {
        operand,
        pointer: ir.original(ir.value(operand)),
        reads: used.reads,
        writes: used.writes,
        replaces: used.writes && !used.reads && writes_all,
        is_guessed,
    })
}

struct Walk<'a> {
    ir: &'a Module,
    /// Until the end, a place's region is that of its root alone.
    places: FxHashMap<ValueId, Place>,
    /// The regions, as disjoint sets. A function stands for the pointers that it returns.
    parents: SecondaryMap<ValueId, PackedOption<ValueId>>,
    /// For each address space, one of the pointers that were lost sight of.
    outside: FxHashMap<AddressSpace, ValueId>,
    /// The first variable of each set and binding. Those that are `Aliased` have none.
    bindings: FxHashMap<Option<[Option<u32>; 2]>, ValueId>,
    aliased: Vec<ValueId>,
    passed_unknown: Vec<ValueId>,
    accesses: Vec<Access>,
    unseen_calls: Vec<InstructionId>,
}

impl Walk<'_> {
    fn parameters(&mut self, function: FunctionId) {
        let ir = self.ir;
        let own = ir.function_value(function);
        let is_called = ir.uses(own).any(|operand| ir.callee(ir.user(operand)) == Some(function));
        for &parameter in ir.function_parameters(function) {
            if is_pointer(ir, parameter) {
                self.places
                    .insert(parameter, Place::whole(Root::Parameter(parameter), Region(parameter)));
                let decorations = ir.decorations(parameter);
                let is_restricted = decorations.has(Decoration::Restrict);
                if (!is_called || ir.is_entry_point(function)) && !is_restricted {
                    self.lose(parameter);
                }
            }
        }
    }

    fn instruction(&mut self, instruction: InstructionId, function: Option<FunctionId>) {
        let ir = self.ir;
        let (kind, base) = (ir.kind(instruction), base(ir, instruction));
        let result = ir.results(instruction).first().copied();
        let result = result.filter(|&it| matches!(kind, Kind::Operation(_)) && is_pointer(ir, it));
        let first_access = self.accesses.len();
        self.accesses.extend(accesses(ir, instruction));
        let arguments = ir.edges(instruction).iter().flat_map(|&edge| ir.arguments(edge));
        for &operand in ir.stated(instruction).iter().chain(arguments) {
            let pointer = ir.original(ir.value(operand));
            if !is_pointer(ir, pointer) {
                continue;
            }
            self.place(pointer);
            let access = self.accesses[first_access..].iter().find(|it| it.operand == operand);
            let is_null = matches!(ir.constant(pointer), Some(Constant::Null | Constant::Undef));
            if is_null || base == Some(operand) || access.is_some_and(|it| !it.is_guessed) {
                continue;
            }
            let becomes = match (kind, ir.op(instruction)) {
                (Kind::Terminator(Terminator::Return), _) => {
                    function.map(|it| ir.function_value(it))
                }
                (_, Some(Op::Select)) => result,
                _ => ir.receiver_of(operand).or(Flow::parameter(ir, operand)),
            };
            if Flow::parameter(ir, operand).is_some() && self.place(pointer).root == Root::Unknown {
                self.passed_unknown.push(pointer);
            }
            match becomes {
                Some(other) => self.unite(pointer, ir.original(other)),
                None if only_looks(ir, instruction) => {}
                None => self.lose(pointer),
            }
        }
        let is_pure = |callee| ir.function(callee).control & PURE_OR_CONST != 0;
        if is_unseen_call(ir, instruction) && !ir.callee(instruction).is_some_and(is_pure) {
            self.unseen_calls.push(instruction);
        }
        if let Some(result) = result {
            self.define(instruction, result, base);
        }
    }

    fn define(&mut self, instruction: InstructionId, pointer: ValueId, base: Option<OperandId>) {
        let (ir, op) = (self.ir, self.ir.op(instruction));
        if let Some(base) = base {
            let base = ir.original(ir.value(base));
            let keeps_type = ir.pointee(ir.type_of(base)) == ir.pointee(ir.type_of(pointer));
            let indices = ir.stated(instruction)[1..].iter().map(|&it| Index::of(ir, ir.value(it)));
            let place = match op {
                Some(Op::AccessChain | Op::InBoundsAccessChain) => {
                    self.place(base).element(indices)
                }
                Some(Op::PtrAccessChain | Op::InBoundsPtrAccessChain) => {
                    match indices.clone().next() {
                        Some(Index::At(0)) => self.place(base).element(indices.skip(1)),
                        _ => self.place(base).anywhere(),
                    }
                }
                _ if keeps_type => self.place(base).clone(),
                _ => self.place(base).anywhere(),
            };
            self.places.insert(pointer, place);
        } else if let Some(Op::Variable | Op::UntypedVariableKHR) = op {
            self.variable(pointer);
        } else {
            self.place(pointer);
            match ir.callee(instruction).filter(|&callee| ir.body(callee).is_some()) {
                Some(callee) => self.unite(pointer, ir.function_value(callee)),
                None if op == Some(Op::Select) => {}
                None => self.lose(pointer),
            }
        }
    }

    fn variable(&mut self, pointer: ValueId) {
        let (ir, whole) = (self.ir, Place::whole(Root::Variable(pointer), Region(pointer)));
        let is_typed = ir.pointee(ir.type_of(pointer)).is_some();
        let is_writable = whole.is_writable(ir);
        self.places.insert(pointer, if is_typed { whole } else { whole.anywhere() });
        let decorations = ir.decorations(pointer);
        if decorations.has(Decoration::LinkageAttributes) {
            self.lose(pointer);
        }
        let binding =
            [Decoration::DescriptorSet, Decoration::Binding].map(|it| decorations.word(ir, it));
        let binding = (is_writable && binding[1].is_some()).then_some(Some(binding));
        for key in binding.into_iter().chain(decorations.has(Decoration::Aliased).then_some(None)) {
            let first = *self.bindings.entry(key).or_insert(pointer);
            if first != pointer {
                self.unite(pointer, first);
                self.aliased.push(pointer);
            }
        }
    }

    /// A pointer's place. One that no instruction has given one, such as a phi, has no known root.
    fn place(&mut self, pointer: ValueId) -> &Place {
        self.places.entry(pointer).or_insert_with(|| Place::whole(Root::Unknown, Region(pointer)))
    }

    /// Notes that a pointer goes where it cannot be followed, or comes from there.
    fn lose(&mut self, pointer: ValueId) {
        if let Some(space) = self.ir.address_space(self.ir.type_of(pointer)) {
            let other = *self.outside.entry(space).or_insert(pointer);
            self.unite(pointer, other);
        }
    }

    fn unite(&mut self, one: ValueId, other: ValueId) {
        let (Region(one), Region(other)) = (self.region(one), self.region(other));
        // A region goes by a pointer, for its address space, and a function is none.
        let (child, parent) = if is_pointer(self.ir, other) { (one, other) } else { (other, one) };
        if child != parent {
            self.parents[child] = parent.into();
        }
    }

    fn region(&mut self, pointer: ValueId) -> Region {
        let mut node = self.places.get(&pointer).map_or(pointer, |place| place.region.0);
        while let Some(parent) = self.parents[node].expand() {
            let next = self.parents[parent].expand().unwrap_or(parent);
            self.parents[node] = next.into();
            node = next;
        }
        Region(node)
    }

    fn finish(mut self) -> Pointers {
        let (ir, mut regions) = (self.ir, IndexMap::<_, RegionData, _>::default());
        for access in std::mem::take(&mut self.accesses) {
            let region = regions.entry(self.region(access.pointer)).or_default();
            region.is_written |= access.writes;
            region.accesses.push(access);
        }
        for pointer in std::mem::take(&mut self.outside).into_values() {
            regions.entry(self.region(pointer)).or_default().is_open = true;
        }
        for pointer in std::mem::take(&mut self.aliased) {
            regions.entry(self.region(pointer)).or_default().has_aliases = true;
        }
        for pointer in std::mem::take(&mut self.passed_unknown) {
            regions.entry(self.region(pointer)).or_default().passes_unknown = true;
        }
        let mut places = std::mem::take(&mut self.places);
        for (&pointer, place) in &mut places {
            place.region = self.region(place.region.0);
            if place.root == Root::Variable(pointer)
                && let Some(region) = regions.get_mut(&place.region)
            {
                region.variables.push(pointer);
                region.has_global |= !place.root.is_local(ir);
            }
        }
        Pointers { places, regions, unseen_calls: self.unseen_calls }
    }
}

/// Whether an instruction neither keeps the pointers that it is given nor goes through them.
fn only_looks(ir: &Module, instruction: InstructionId) -> bool {
    use Op::*;
    matches!(ir.extended(instruction), Some((SetFamily::DebugInfo, _)))
        || ir.op(instruction).is_some_and(|op| {
            matches!(op, ArrayLength | UntypedArrayLengthKHR | SizeOf | GenericPtrMemSemantics)
                || matches!(op, PtrEqual | PtrNotEqual | PtrDiff | LifetimeStart | LifetimeStop)
        })
}
