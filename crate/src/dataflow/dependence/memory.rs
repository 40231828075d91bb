//! What a read depends on: the versions of its memory, and what each write puts there.

use smallvec::SmallVec;

use super::components::may_meet;
use super::{Dependences, Goal, Hub, Node, Question, Site, Tie};
use crate::dataflow::{Access, Index, Place, Root, State, StateId, Version};
use crate::ir::{
    AddressSpace, Convergence, Decorations, Effect, FunctionId, InstructionId, Module, Source,
    Type, ValueId,
};
use crate::spirv::{BuiltIn, Decoration, Op};
use crate::{Direction, limits};

/// What a write's node and edges count for towards [`limits::DEPENDENCES`].
const STEPS_OF_A_WRITE: usize = 8;

impl<'a> Dependences<'a> {
    pub(super) fn load(&mut self, load: InstructionId, result: ValueId) {
        let (ir, nodes) = (self.ir, self.value(result));
        let Some(pointer) = ir.spirv_operand(load, 0) else { return };
        let (address, place) = (self.value(pointer).first, self.pointers.place(ir, pointer));
        let paths = self.components.paths(ir, ir.type_of(result));
        for (node, path) in nodes.into_iter().zip(paths.iter()) {
            self.graph.uses(node, [address]);
            if let Some(place) = place {
                self.read(node, load, &place.element(path.iter().copied()), Tie::Copies);
            }
        }
    }

    /// The length of a buffer's array comes with the buffer, and no write changes it.
    pub(super) fn measure(&mut self, instruction: InstructionId, length: ValueId) {
        let (ir, node) = (self.ir, self.value(length).first);
        self.use_operands(node, instruction);
        let block = ir.spirv_operand(instruction, 0).and_then(|it| self.pointers.place(ir, it));
        let member = ir.spirv_operand(instruction, 1).and_then(|member| ir.word(member));
        let Some((block, member)) = block.zip(member) else { return };
        let array = self.initial(&match block.root {
            Root::Variable(_) => block.element([Index::At(member)]),
            _ => Place::whole(Root::Unknown, block.region),
        });
        self.graph.uses(node, [array]);
    }

    /// Makes a node depend on what a place holds just before an instruction. It has the tie
    /// `if_exact` where that is one and the same thing.
    fn read(&mut self, node: Node, at: InstructionId, place: &Place, if_exact: Tie) {
        let ir = self.ir;
        let tie = |is_one: bool| if is_one && place.is_exact() { if_exact } else { Tie::Uses };
        if matches!(place.root, Root::Variable(_)) && !place.is_writable(ir) {
            let initial = self.initial(place);
            return self.graph.tie(node, tie(true), initial);
        }
        if self.memory.is_too_costly(place) {
            let (initial, written) = (self.initial(place), self.written(place));
            self.graph.uses(node, [initial]);
            return self.graph.tie(node, Tie::Anywhere, written);
        }
        let is_raced = self.question != Question::Uniformity
            && place.is_shared(ir)
            && (place.space(ir) == Some(AddressSpace::Workgroup)
                || ir.effect(at) == Effect::Other
                || is_coherent(ir, place));
        let versions = self.memory.versions(at, place);
        for &version in &versions {
            let held = self.version(version);
            self.graph.tie(node, tie(versions.len() == 1 && !is_raced), held);
        }
        if is_raced {
            let others = self.written(place);
            self.graph.tie(node, Tie::Anywhere, others);
        }
    }

    /// A node for what a place holds when a function returns.
    pub fn left_at_return(&mut self, function: FunctionId, place: &Place) -> Node {
        let node = self.graph.add(Site::None);
        for &exit in self.flow.returns(function) {
            self.read(node, exit, place, Tie::Copies);
        }
        self.merges.push((node, Goal::Return(function)));
        node
    }

    /// Whether a function may end without having written all of a place.
    pub fn may_keep(&mut self, function: FunctionId, place: &Place) -> bool {
        let mut exits = self.flow.returns(function).iter();
        !self.discards.is_empty()
            || self.memory.is_coarse()
            || exits.any(|&exit| !self.memory.reaching(exit, place).initial.is_empty())
    }

    /// What an instruction reads that is no plain load, and what it does to an image's texels.
    pub(super) fn touch_memory(&mut self, whole: Node, instruction: InstructionId) {
        let (ir, pointers) = (self.ir, self.pointers);
        let mut asks_if_helper = ir.op(instruction) == Some(Op::IsHelperInvocationEXT);
        for access in pointers.accesses_by(ir, instruction) {
            let place = pointers.place_of(&access);
            let built_in = ir.decorations(access.pointer).word(ir, Decoration::BuiltIn);
            asks_if_helper |= built_in == Some(BuiltIn::HelperInvocation as u32);
            if access.reads {
                self.read(whole, instruction, place, Tie::Uses);
            }
            if access.writes && place.space(ir) == Some(AddressSpace::Handle) {
                self.write_texels(whole, Some(place));
                self.read_texels(whole, Some(place));
            }
        }
        match ir.op(instruction) {
            Some(Op::ImageWrite) => self.write_texels(whole, self.image(instruction)),
            Some(Op::ImageRead | Op::ImageSparseRead) => {
                self.read_texels(whole, self.image(instruction))
            }
            Some(Op::DemoteToHelperInvocation) => {
                let demoted = self.hub(Hub::Demoted);
                self.graph.tie(demoted, Tie::Anywhere, whole);
            }
            _ if asks_if_helper => {
                let demoted = self.hub(Hub::Demoted);
                self.graph.uses(whole, [demoted]);
            }
            _ => {}
        }
    }

    /// The resource that an instruction's first operand was loaded from. None for an image that was
    /// kept in a variable on its way.
    pub fn image(&self, instruction: InstructionId) -> Option<&'a Place> {
        let (ir, mut user) = (self.ir, instruction);
        // A faulty module may have a copy of itself.
        for _ in 0..8 {
            let operand = ir.original(ir.spirv_operand(user, 0)?);
            let Source::Result(maker, _) = ir.source(operand) else { break };
            match ir.op(maker)? {
                Op::Load => {
                    let place = self.pointers.place(ir, ir.spirv_operand(maker, 0)?);
                    return place.filter(|it| it.space(ir) == Some(AddressSpace::Handle));
                }
                Op::CopyObject | Op::Image | Op::SampledImage => user = maker,
                _ => break,
            }
        }
        None
    }

    fn write_texels(&mut self, write: Node, image: Option<&Place>) {
        for hub in [Hub::Texels(image.map(|it| it.region)), Hub::AllTexels] {
            let texels = self.hub(hub);
            self.graph.tie(texels, Tie::Anywhere, write);
        }
    }

    /// In any order: an image has no versions.
    pub fn read_texels(&mut self, read: Node, image: Option<&Place>) {
        let own = image.map_or(Hub::AllTexels, |it| Hub::Texels(Some(it.region)));
        let texels = [self.hub(own), self.hub(Hub::Texels(None))];
        self.graph.uses(read, texels);
    }

    fn version(&mut self, version: Version) -> Node {
        *self.versions.entry(version).or_insert_with(|| {
            self.graph.add(match *self.memory.state(version) {
                State::Written { instruction, .. } => Site::Instruction(instruction),
                State::Merged { target, .. } => Site::Merge(target),
                State::Entry | State::Unreached => Site::None,
            })
        })
    }

    pub(super) fn follow_versions(&mut self) {
        while let Some((&version, &node)) = self.versions.get_index(self.followed) {
            self.followed += 1;
            match *self.memory.state(version) {
                State::Unreached => {}
                State::Entry => self.entry(node, version),
                // No lane's own write is told from another's after this.
                State::Written { instruction, .. }
                    if self.ir.convergence(instruction) == Some(Convergence::Barrier) => {}
                State::Written { instruction, before } => {
                    let before = before.map(|before| self.version(version.with(before)));
                    self.graph.uses(node, before);
                    match self.ir.callee(instruction).filter(|&it| self.ir.body(it).is_some()) {
                        Some(_) => self.returned(node, instruction, version),
                        None => {
                            let place = self.memory.location(version).1.clone();
                            self.write(node, instruction, &place, before.is_none());
                        }
                    }
                }
                ref merged @ State::Merged { target, .. } => {
                    let inputs: SmallVec<[_; 4]> = merged.inputs().collect();
                    for input in inputs.into_iter().filter(|&input| input != StateId::UNREACHED) {
                        let input = self.version(version.with(input));
                        self.graph.tie(node, Tie::Copies, input);
                    }
                    self.merges.push((node, Goal::Target(target)));
                }
            }
        }
    }

    fn entry(&mut self, node: Node, version: Version) {
        let (function, place) = self.memory.location(version);
        let place = place.clone();
        if self.memory.starts_here(version) {
            let initial = self.initial(&place);
            self.graph.uses(node, [initial]);
        }
        for &call in self.flow.calls(function).iter().filter(|_| !place.root.is_local(self.ir)) {
            let given = self.graph.add(Site::Instruction(call));
            self.graph.tie(node, self.ties_of(call, function).0, given);
            for outer in self.memory.passed(version, call) {
                let outer = self.version(outer);
                self.graph.uses(given, [outer]);
            }
        }
    }

    fn returned(&mut self, node: Node, call: InstructionId, version: Version) {
        let Some(callee) = self.ir.callee(call) else { return };
        let versions: Vec<_> =
            self.memory.returned(version).into_iter().map(|(_, it)| it).collect();
        let left = self.returned.get(&versions).copied().unwrap_or_else(|| {
            let left = self.graph.add(Site::None);
            for &inner in &versions {
                let inner = self.version(inner);
                self.graph.tie(left, Tie::Copies, inner);
            }
            self.merges.push((left, Goal::Return(callee)));
            self.returned.insert(versions, left);
            left
        });
        self.graph.tie(node, self.ties_of(call, callee).1, left);
        if self.question != Question::Uniformity {
            self.graph.uses(node, self.runs(call));
        }
    }

    /// Makes a node depend on what an instruction puts into a place.
    fn write(&mut self, node: Node, instruction: InstructionId, place: &Place, replaces: bool) {
        let (ir, op) = (self.ir, self.ir.op(instruction));
        let operands = ir.spirv_operand(instruction, 0).zip(ir.spirv_operand(instruction, 1));
        let Some((pointer, source)) =
            operands.filter(|_| matches!(op, Some(Op::Store | Op::CopyMemory)))
        else {
            let whole = self.whole(instruction);
            return self.graph.uses(node, [whole]);
        };
        let (address, target) = (self.value(pointer).first, self.pointers.place(ir, pointer));
        self.graph.uses(node, [address]);
        if self.question != Question::Uniformity {
            self.graph.uses(node, self.runs(instruction));
        }
        let target = target.filter(|it| it.root == place.root && !it.is_anywhere);
        let within = target.and_then(|target| place.path.get(target.path.len()..)).unwrap_or(&[]);
        if op == Some(Op::Store) {
            let parts = self.element(source, within);
            let tie = if replaces && parts.len() == 1 && place.is_exact() {
                Tie::Copies
            } else {
                Tie::Uses
            };
            parts.into_iter().for_each(|part| self.graph.tie(node, tie, part));
        } else if let Some(from) = self.pointers.place(ir, source) {
            let address = self.value(source);
            self.graph.uses(node, address);
            self.read(
                node,
                instruction,
                &from.element(within.iter().map(|it| it.outside())),
                Tie::Uses,
            );
        }
    }

    /// A node for what one write puts into a place, and for whether it does.
    pub fn put(&mut self, instruction: InstructionId, place: &Place) -> Node {
        let node = self.graph.add(Site::Instruction(instruction));
        self.write(node, instruction, place, false);
        if self.question == Question::Uniformity {
            self.graph.uses(node, self.runs(instruction));
        }
        self.puts.push((place.clone(), node));
        node
    }

    /// A node for all that any write, in any function, may put into a place.
    pub fn written(&mut self, place: &Place) -> Node {
        let accesses = self.pointers.accesses(place.region);
        self.is_coarse |= self.looked_at + self.graph.size() > limits::DEPENDENCES;
        let place =
            if self.is_coarse { Place::whole(Root::Unknown, place.region) } else { place.clone() };
        if let Some(&known) = self.written.get(&place) {
            return known;
        }
        let node = self.graph.add(Site::None);
        self.written.insert(place.clone(), node);
        self.looked_at += STEPS_OF_A_WRITE * accesses.len();
        self.unwritten.push((node, place));
        node
    }

    /// Gives the nodes of [`Self::written`] their edges. A copy reads as it writes, so this waits.
    pub(super) fn follow_writes(&mut self) {
        let (ir, pointers) = (self.ir, self.pointers);
        while let Some((node, place)) = self.unwritten.pop() {
            let overlaps =
                |it: &&Access| it.writes && pointers.may_overlap(ir, &place, pointers.place_of(it));
            for write in pointers.accesses(place.region).iter().filter(overlaps) {
                if self.flow.is_live(ir.user(write.operand)) {
                    let put = self.put(ir.user(write.operand), &place);
                    self.graph.tie(node, Tie::Anywhere, put);
                }
            }
        }
    }

    /// A node for what a place holds before any write.
    pub fn initial(&mut self, place: &Place) -> Node {
        if let Some(&known) = self.initial.get(place) {
            return known;
        }
        let (ir, node) = (self.ir, self.graph.add(Site::None));
        self.initial.insert(place.clone(), node);
        match place.root {
            Root::Variable(variable) => {
                let declaration = Site::Value(variable)
                    .instruction(ir)
                    .filter(|&it| ir.op(it) == Some(Op::Variable));
                let initializer = declaration.and_then(|it| ir.spirv_operand(it, 1));
                let parts = initializer.map(|initializer| self.element(initializer, &place.path));
                let declared = self.value(variable);
                self.graph.uses(node, parts.into_iter().flatten().chain(declared));
            }
            Root::Parameter(_) => {}
            Root::Unknown => {
                for &variable in self.pointers.variables(place.region) {
                    let initial =
                        self.initial(&Place::whole(Root::Variable(variable), place.region));
                    self.graph.uses(node, [initial]);
                }
            }
        }
        node
    }

    /// The nodes of all that a place holds at any time, as far as something reads it.
    pub fn ever_held(&self, place: &Place) -> Vec<Node> {
        let versions = self.versions.iter().map(|(&it, &node)| (self.memory.location(it).1, node));
        let all = versions.chain(self.initial.iter().map(|(place, &node)| (place, node)));
        all.filter(|(held, _)| held.root == place.root && may_meet(&held.path, &place.path))
            .map(|(_, node)| node)
            .collect()
    }

    /// The nodes of what an instruction leaves in memory, at some indices into that.
    pub fn left_by(&self, write: InstructionId, path: &[Index]) -> Vec<Node> {
        let accesses = self.pointers.accesses_by(self.ir, write);
        let target = accesses.iter().find(|access| access.writes).filter(|_| !path.is_empty());
        let target = target.map(|it| self.pointers.place_of(it).element(path.iter().copied()));
        let is_part = |place: &Place| {
            target.as_ref().is_none_or(|it| self.pointers.may_overlap(self.ir, it, place))
        };
        let versions = self.versions.iter().map(|(&it, &node)| (self.memory.location(it).1, node));
        let puts = self.puts.iter().map(|(place, node)| (place, *node));
        (versions.chain(puts))
            .filter(|&(place, node)| {
                self.graph.site(node) == Site::Instruction(write) && is_part(place)
            })
            .map(|(_, node)| node)
            .chain(self.wholes[write].expand())
            .collect()
    }

    pub fn has_written_texels(&self, image: &Place) -> bool {
        let hubs = [Some(image.region), None].map(|region| self.hubs.get(&Hub::Texels(region)));
        hubs.into_iter()
            .flatten()
            .any(|&it| self.graph.neighbours(it, Direction::Backward).next().is_some())
    }

    /// The components of a place, as far as its type is known.
    pub fn parts(&mut self, place: &Place) -> Vec<Place> {
        let Some(ty) = place.ty(self.ir) else { return vec![place.clone()] };
        self.components
            .paths(self.ir, ty)
            .iter()
            .map(|path| place.element(path.iter().copied()))
            .collect()
    }
}

/// Whether a buffer is declared so that invocations can see each other's writes.
fn is_coherent(ir: &Module, place: &Place) -> bool {
    let Root::Variable(variable) = place.root else { return false };
    let block = ir.pointee(ir.type_of(variable)).map(|ty| match ir[ty] {
        Type::Array { element, .. } => element,
        _ => ty,
    });
    let members = match block.map(|block| &ir[block]) {
        Some(&Type::Struct(id)) => &ir[id].members[..],
        _ => &[],
    };
    let first = members.first().map_or(&[][..], |member| &member.remarks.decorations);
    let chosen =
        place.path.first().and_then(|index| members.get(Index::constant(*index)? as usize));
    let chosen = chosen.map_or(first, |member| &member.remarks.decorations);
    ir.decorations(variable).has(Decoration::Coherent) || chosen.has(Decoration::Coherent)
}
