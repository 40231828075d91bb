//! What a module says about its ids before it defines them: names, decorations and entry points.

use cranelift_entity::{EntityList, ListPool, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::cfg::Program;
use crate::spirv::{Decoration, Id, InstructionIndex, Module, Op, Operand};

/// Groups let a small module put any number of decorations on each of its ids. No valid module
/// comes near this many on one.
const MOST_DECORATIONS: usize = 256;

/// An id, or one member of a struct.
#[derive(Clone, Copy)]
pub(super) enum Annotated {
    Id(Id),
    Member(Id, u32),
}

/// One decoration, with the instruction that states it.
#[derive(Clone, Copy)]
pub(super) struct Stated<'a> {
    pub index: InstructionIndex,
    pub word: u32,
    pub parameters: &'a [Operand],
}

#[derive(Clone, Copy, Default)]
struct Remarks {
    names: EntityList<InstructionIndex>,
    /// Its decorations, the groups that it is in, its OpEntryPoints and its execution modes.
    instructions: EntityList<InstructionIndex>,
}

pub(crate) struct Annotations<'a> {
    module: &'a Module,
    ids: SecondaryMap<Id, Remarks>,
    members: FxHashMap<(Id, u32), Remarks>,
    lists: ListPool<InstructionIndex>,
}

impl Stated<'_> {
    pub fn is(&self, decoration: Decoration) -> bool {
        self.word == decoration as u32
    }
}

impl<'a> Annotations<'a> {
    pub fn new(module: &'a Module, program: &Program) -> Self {
        let (ids, members, lists) = Default::default();
        let mut annotations = Self { module, ids, members, lists };
        for &index in &program.globals {
            annotations.record(index);
        }
        annotations
    }

    fn record(&mut self, index: InstructionIndex) -> Option<()> {
        let (module, arguments) = (self.module, self.module.arguments(index));
        let whole = |position| module.id_argument(index, position).map(Annotated::Id);
        let member =
            |pair: &[Operand]| Some(Annotated::Member(pair.first()?.id()?, pair.get(1)?.word()));
        match module[index].op? {
            Op::Name => self.add_name(whole(0)?, index),
            Op::MemberName => self.add_name(member(arguments)?, index),
            Op::Decorate | Op::DecorateId | Op::DecorateString => self.add(whole(0)?, index),
            Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
                self.add(member(arguments)?, index)
            }
            Op::GroupDecorate => {
                (1..arguments.len()).filter_map(whole).for_each(|target| self.add(target, index))
            }
            Op::GroupMemberDecorate => arguments[1..]
                .chunks(2)
                .filter_map(member)
                .for_each(|target| self.add(target, index)),
            Op::EntryPoint => self.add(whole(1)?, index),
            Op::GraphEntryPointARM | Op::ExecutionMode | Op::ExecutionModeId => {
                self.add(whole(0)?, index)
            }
            _ => {}
        }
        None
    }

    fn remarks_mut(
        &mut self,
        target: Annotated,
    ) -> (&mut Remarks, &mut ListPool<InstructionIndex>) {
        let remarks = match target {
            Annotated::Id(id) => &mut self.ids[id],
            Annotated::Member(id, member) => self.members.entry((id, member)).or_default(),
        };
        (remarks, &mut self.lists)
    }

    fn add(&mut self, target: Annotated, index: InstructionIndex) {
        let (remarks, lists) = self.remarks_mut(target);
        remarks.instructions.push(index, lists);
    }

    fn add_name(&mut self, target: Annotated, index: InstructionIndex) {
        let (remarks, lists) = self.remarks_mut(target);
        remarks.names.push(index, lists);
    }

    fn remarks(&self, target: Annotated) -> Option<&Remarks> {
        match target {
            Annotated::Id(id) => self.ids.get(id),
            Annotated::Member(id, member) => self.members.get(&(id, member)),
        }
    }

    /// The instructions that are about `target`, other than its name, in the order of the text.
    pub(super) fn about(&self, target: Annotated) -> &[InstructionIndex] {
        self.remarks(target).map_or(&[], |remarks| remarks.instructions.as_slice(&self.lists))
    }

    pub(super) fn is_remarked(&self, target: Annotated) -> bool {
        self.remarks(target).is_some_and(|it| !it.names.is_empty() || !it.instructions.is_empty())
    }

    /// Its OpNames or OpMemberNames.
    pub(super) fn names(&self, target: Annotated) -> impl DoubleEndedIterator<Item = String> {
        let names = self.remarks(target).map_or(&[][..], |it| it.names.as_slice(&self.lists));
        names
            .iter()
            .filter_map(|&index| Some(self.module.string(self.module.arguments(index).last()?)))
    }

    /// Its last name, unless that is empty.
    pub(super) fn name(&self, target: Annotated) -> Option<String> {
        self.names(target).next_back().filter(|name| !name.is_empty())
    }

    /// The name of a function's first entry point, or else its OpName.
    pub fn function_name(&self, function: Id) -> Option<String> {
        let entry_name = self.about(Annotated::Id(function)).iter().find_map(|&index| {
            match self.module[index].op? {
                Op::EntryPoint => self.module.arguments(index).get(2),
                Op::GraphEntryPointARM => self.module.arguments(index).get(1),
                _ => None,
            }
        });
        let entry_name =
            entry_name.map(|name| self.module.string(name)).filter(|name| !name.is_empty());
        entry_name.or_else(|| self.name(Annotated::Id(function)))
    }

    /// Its own decorations and those of its groups.
    pub(super) fn decorations(&self, target: Annotated) -> impl Iterator<Item = Stated<'a>> {
        let module = self.module;
        let stated = self.about(target).iter().flat_map(move |index| {
            match (module[*index].op, module.id_argument(*index, 0)) {
                (Some(Op::GroupDecorate | Op::GroupMemberDecorate), Some(group)) => {
                    self.about(Annotated::Id(group))
                }
                _ => std::slice::from_ref(index),
            }
        });
        stated.take(MOST_DECORATIONS).filter_map(move |&index| {
            let position = match module[index].op? {
                Op::Decorate | Op::DecorateId | Op::DecorateString => 1,
                Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => 2,
                _ => return None,
            };
            let (decoration, parameters) =
                module.arguments(index).get(position..)?.split_first()?;
            Some(Stated { index, word: decoration.word(), parameters })
        })
    }

    pub(super) fn has(&self, target: Annotated, decoration: Decoration) -> bool {
        self.decorations(target).any(|found| found.is(decoration))
    }

    /// The first parameter of a decoration, such as an offset.
    pub(super) fn number(&self, target: Annotated, decoration: Decoration) -> Option<u32> {
        self.decorations(target)
            .find(|found| found.is(decoration))?
            .parameters
            .first()
            .map(Operand::word)
    }
}
