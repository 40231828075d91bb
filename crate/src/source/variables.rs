//! Which variable of the source, or which part of one, debug info says that a value is.

use rustc_hash::FxHashMap;

use super::{constant, debug_argument, debug_name, string};
use crate::spirv::{Id, InstructionIndex, Module, Op};

const LONGEST_NAME: usize = 100;
/// Types may name each other in a circle, so only this many typedefs and qualifiers are followed.
const MOST_ALIASES: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Variables {
    by_value: FxHashMap<Id, String>,
    /// The start of each OpString, since any number of values may share one.
    strings: FxHashMap<Id, Option<String>>,
    /// The DebugTypeMembers of each DebugTypeComposite.
    members: FxHashMap<InstructionIndex, Vec<InstructionIndex>>,
}

impl Variables {
    pub fn is_empty(&self) -> bool {
        self.by_value.is_empty()
    }

    pub fn get(&self, id: Id) -> Option<&str> {
        self.by_value.get(&id).map(String::as_str)
    }

    /// Records a DebugGlobalVariable, a DebugDeclare or a DebugValue. A value keeps the first
    /// variable that it is given to. A constant is shared by all that have it, so it is nobody's.
    pub fn note(&mut self, module: &Module, index: InstructionIndex, name: &str) -> Option<()> {
        let argument = |position| debug_argument(module, index, position);
        let (value, variable, indices) = match name {
            "DebugGlobalVariable" => (argument(7)?, index, 0..0),
            _ => (argument(1)?, module.definition(argument(0)?)?, 3..3 + LONGEST_NAME),
        };
        let is_shared = module.defining_op(value).is_some_and(|op| {
            use Op::*;
            matches!(
                op,
                Undef | Constant | ConstantTrue | ConstantFalse | ConstantNull | ConstantComposite
            )
        });
        let kind = debug_name(module, variable)?;
        if is_shared || !matches!(kind, "DebugLocalVariable" | "DebugGlobalVariable") {
            return None;
        }
        let mut path = self.name_of(module, variable)?;
        let (mut ty, mut dimension) = (type_argument(module, variable, 1), 0);
        for element in indices.map_while(argument) {
            let element = constant(module, element);
            let member = ty.zip(element).and_then(|(ty, element)| self.member(module, ty, element));
            match (member, ty.and_then(|ty| debug_name(module, ty)), element) {
                (Some(member), ..) => {
                    path = format!("{path}.{}", self.name_of(module, member)?);
                    ty = type_argument(module, member, 1);
                    continue;
                }
                (_, Some("DebugTypeVector"), Some(element @ 0..4)) => {
                    path += [".x", ".y", ".z", ".w"][element as usize];
                }
                (.., Some(element)) => path += &format!("[{element}]"),
                (.., None) => path += "[…]",
            }
            // An array's type has one count for each of its dimensions.
            dimension += 1;
            let array = ty.filter(|&ty| debug_name(module, ty) == Some("DebugTypeArray"));
            if array.is_none_or(|array| debug_argument(module, array, dimension + 1).is_none()) {
                (ty, dimension) = (ty.and_then(|ty| type_argument(module, ty, 0)), 0);
            }
        }
        self.by_value.entry(value).or_insert_with(|| path.chars().take(LONGEST_NAME).collect());
        Some(())
    }

    fn name_of(&mut self, module: &Module, named: InstructionIndex) -> Option<String> {
        let id = debug_argument(module, named, 0)?;
        let shortened = || Some(string(module, id)?.chars().take(LONGEST_NAME).collect());
        self.strings.entry(id).or_insert_with(shortened).clone()
    }

    fn member(
        &mut self,
        module: &Module,
        ty: InstructionIndex,
        position: u32,
    ) -> Option<InstructionIndex> {
        debug_name(module, ty).filter(|&name| name == "DebugTypeComposite")?;
        let members = self.members.entry(ty).or_insert_with(|| {
            let named = module.arguments(ty).iter().filter_map(|operand| operand.id());
            let named = named.filter_map(|id| module.definition(id));
            named.filter(|&named| debug_name(module, named) == Some("DebugTypeMember")).collect()
        });
        members.get(position as usize).copied()
    }
}

/// The type that an operand names, past typedefs and qualifiers.
fn type_argument(
    module: &Module,
    user: InstructionIndex,
    position: usize,
) -> Option<InstructionIndex> {
    let named = |user, position| module.definition(debug_argument(module, user, position)?);
    let aliased = |&ty: &InstructionIndex| match debug_name(module, ty)? {
        "DebugTypedef" => named(ty, 1),
        "DebugTypeQualifier" => named(ty, 0),
        _ => None,
    };
    std::iter::successors(named(user, position), aliased).take(MOST_ALIASES).last()
}
