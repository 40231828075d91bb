//! Names the inputs that a slice reads, or the outputs that it affects.

use rustc_hash::FxHashSet;

use super::component::letters;
use crate::dataflow::{Index, Place, Port, Root, Slice};
use crate::ide::route::{Router, Side, clipped, is_nameless_block};
use crate::ir::{AddressSpace, Decorations, Source, Type, ValueId};
use crate::print::identifier;
use crate::sort::SharedSort;
use crate::spirv::{BuiltIn, Decoration, Op};
use crate::{Direction, Role, Step};

impl Router<'_> {
    /// Lists the inputs or outputs as origins, and gives their names. The components of a vector or
    /// a matrix are told as one.
    pub(super) fn ports(&mut self, slice: &Slice, direction: Direction) -> Vec<String> {
        let (ir, correspondence) = (self.ir, self.correspondence);
        let role = if direction == Direction::Backward { Role::Origin } else { Role::Store };
        let member = |port: &Port| match port {
            Port::Memory(place) => Port::Memory(self.member_of(place)),
            other => other.clone(),
        };
        let mut members: Vec<_> = slice.ports.iter().map(|port| (member(port), port)).collect();
        members.shared_sort();
        let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
        for parts in members.chunk_by(|one, other| one.0 == other.0) {
            let of_value =
                |value| (self.source_name(value), self.correspondence.built.subject(value));
            let ((name, subject), kind) = match parts[0].0 {
                Port::Memory(ref place) => match place.root.pointer() {
                    Some(root) => {
                        ((self.port_name(root, place), of_value(root).1), self.kind_of(place))
                    }
                    None => (
                        ("*".into(), of_value(place.region.pointer()).1),
                        "memory that a pointer leads to",
                    ),
                },
                Port::Value(value) if let Source::FunctionParameter(..) = ir.source(value) => {
                    (of_value(value), "a parameter")
                }
                Port::Value(value) => (of_value(value), "a specialization constant"),
                Port::Result(function) => {
                    (of_value(ir.function_value(function)), "a function's result")
                }
                Port::Instruction(instruction) => {
                    let (name, place) = (
                        self.opcode(correspondence.origin(instruction)),
                        correspondence.instruction(instruction),
                    );
                    self.step(
                        Side::Origins,
                        role,
                        format!("{} deals with the world outside", self.describe(instruction)),
                        place,
                    );
                    names.extend(seen.insert(name.clone()).then_some(name));
                    continue;
                }
            };
            let Some(subject) = subject else { continue };
            let components = self.some_components(&parts[0].0, parts.iter().map(|it| it.1));
            let slot = self.slot_of(&parts[0].0, &name).unwrap_or_default();
            let text = format!("{}{components}, {kind}{slot}", in_a_sentence(&name));
            let route = Some(correspondence.name(subject).into());
            self.add(
                Side::Origins,
                Step { role, text, place: correspondence.definition(subject), edge: None, route },
            );
            names.extend(seen.insert(name.clone()).then_some(name));
        }
        names
    }

    /// Such as " (location 2)", for a variable whose name is only a number.
    fn slot_of(&self, port: &Port, name: &str) -> Option<String> {
        let Port::Memory(place) = port else { return None };
        let decorations = self.ir.decorations(place.root.pointer().filter(|_| is_number(name))?);
        let word = |decoration| decorations.word(self.ir, decoration);
        Some(match (word(Decoration::BuiltIn), word(Decoration::Binding)) {
            (Some(built_in), _) => format!(" (builtin {:?})", BuiltIn::from_u32(built_in)?),
            (_, Some(binding)) => {
                format!(" (binding {}.{binding})", word(Decoration::DescriptorSet).unwrap_or(0))
            }
            _ => format!(" (location {})", word(Decoration::Location)?),
        })
    }

    /// A place without its indices into a vector or a matrix.
    fn member_of(&self, place: &Place) -> Place {
        let (ir, mut member) = (self.ir, place.clone());
        let mut ty = place.root.pointer().and_then(|root| ir.pointee(ir.type_of(root)));
        let outer = place.path.iter().take_while(|index| {
            let whole =
                ty.filter(|&ty| !matches!(ir[ty], Type::Vector { .. } | Type::Matrix { .. }));
            ty = whole.and_then(|whole| ir.element_type(whole, index.constant().map(u64::from)));
            whole.is_some()
        });
        member.path = outer.map(|&index| index.constant().map_or(Index::Any, Index::At)).collect();
        member
    }

    /// Such as `.xz`, if some ports are not all of a vector.
    fn some_components<'p>(&self, member: &Port, parts: impl Iterator<Item = &'p Port>) -> String {
        let Port::Memory(member) = member else { return String::new() };
        let Some(&Type::Vector { count: count @ ..=4, .. }) =
            member.ty(self.ir).map(|ty| &self.ir[ty])
        else {
            return String::new();
        };
        let component = |port: &Port| match port {
            Port::Memory(part) => part.path.get(member.path.len())?.constant(),
            _ => None,
        };
        let mut components = parts.map(component).collect::<Option<Vec<_>>>().unwrap_or_default();
        components.dedup();
        if components.len() < count as usize {
            letters(components.into_iter())
        } else {
            String::new()
        }
    }

    /// A value's OpName, or else its id without the `%`.
    fn source_name(&self, value: ValueId) -> String {
        match self.ir.name(value).filter(|name| !name.is_empty()) {
            Some(name) => clipped(&identifier(name)),
            None => self.spoken(value).trim_start_matches('%').into(),
        }
    }

    /// Such as `u.count`. The members of a block that has an empty name go by their own.
    fn port_name(&self, root: ValueId, place: &Place) -> String {
        let ir = self.ir;
        let path = place.path.iter().map(|index| index.constant());
        let member =
            ir.pointee(ir.type_of(root)).map_or(String::new(), |ty| ir.component_name(ty, path));
        match member.strip_prefix('.').filter(|_| is_nameless_block(ir, root)) {
            Some(own) => clipped(own),
            None => clipped(&(self.source_name(root) + &member)),
        }
    }

    fn kind_of(&self, place: &Place) -> &'static str {
        let ir = self.ir;
        let mut types = std::iter::successors(place.ty(ir), |&ty| ir.element_type(ty, None));
        match place.space(ir) {
            _ if matches!(place.root, Root::Parameter(_)) => "what a parameter points at",
            Some(AddressSpace::In) => "an input",
            Some(AddressSpace::Out) => "an output",
            Some(AddressSpace::Uniform) => "in a uniform buffer",
            Some(AddressSpace::Storage) => "in a storage buffer",
            Some(AddressSpace::Immediate) => "a push constant",
            Some(AddressSpace::Handle) => match types
                .find_map(|ty| ir.type_op(ty).filter(|_| matches!(ir[ty], Type::Opaque { .. })))
            {
                Some(Op::TypeSampler) => "a sampler",
                Some(Op::TypeImage | Op::TypeSampledImage) => "an image",
                _ => "a resource",
            },
            _ => "memory outside the module",
        }
    }
}

fn is_number(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

/// A port's name, with a `%` if it would be taken for a number.
pub(super) fn in_a_sentence(name: &str) -> String {
    format!("{}{name}", if is_number(name) { "%" } else { "" })
}
