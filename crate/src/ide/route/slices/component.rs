//! Reads the component of a value as a shader spells it: `.x`, `.rgb`, `.lights[2].tint`.

use crate::dataflow::Index;
use crate::ir::{Module, Type, TypeId};
use crate::print::identifier;

const LETTERS: [&str; 3] = ["xyzw", "rgba", "stpq"];
/// The most components to offer at one level.
const MOST_CHOICES: u64 = 32;

/// The indices of an element, or of the vector that several components were chosen from.
pub(in crate::ide) struct Component {
    path: Vec<Index>,
    /// The type at `path`.
    pub ty: TypeId,
    /// The components of a swizzle with several letters.
    swizzle: Vec<u32>,
    whole: TypeId,
}

impl Component {
    /// The error has the type that lacks a component, and the text from there on.
    pub fn parse<'a>(ir: &Module, whole: TypeId, text: &'a str) -> Result<Self, (TypeId, &'a str)> {
        let (mut found, mut rest) =
            (Self { path: Vec::new(), ty: whole, swizzle: Vec::new(), whole }, text);
        while !rest.is_empty() {
            rest = found.step(ir, rest).ok_or((found.ty, rest))?;
        }
        Ok(found)
    }

    fn step<'a>(&mut self, ir: &Module, text: &'a str) -> Option<&'a str> {
        let (index, rest) = match text.strip_prefix('[') {
            Some(inner) => match inner.split_once(']')? {
                ("" | "*" | "…" | "...", rest) if !matches!(ir[self.ty], Type::Struct(_)) => {
                    (None, rest)
                }
                (number, rest) => (Some(number.parse().ok()?), rest),
            },
            None => {
                let text = text.strip_prefix('.')?;
                let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
                match self.named(ir, name)?[..] {
                    [index] => (Some(index), rest),
                    ref several if rest.is_empty() && !several.is_empty() => {
                        self.swizzle = several.into();
                        return Some(rest);
                    }
                    _ => return None,
                }
            }
        };
        self.ty = ir.element_type(self.ty, index.map(u64::from))?;
        self.path.push(index.map_or(Index::Any, Index::At));
        Some(rest)
    }

    fn named(&self, ir: &Module, name: &str) -> Option<Vec<u32>> {
        let numbered = || Some(vec![name.parse().ok()?]);
        match ir[self.ty] {
            Type::Struct(id) => {
                let mut names =
                    ir[id].members.iter().map(|it| it.name.map(|name| identifier(&ir[name])));
                let position = names.position(|own| own.as_deref() == Some(name));
                // The compact view calls a member that has no name `m2`.
                let unnamed = || name.strip_prefix('m')?.parse().ok();
                let position = position.map(|position| position as u32).or_else(unnamed);
                position.map(|position| vec![position]).or_else(numbered)
            }
            Type::Vector { count, .. } => {
                let index = |letters: &str, letter| {
                    letters.find(letter).map(|it| it as u32).filter(|&it| it < count)
                };
                let spelt = |letters: &&str| name.chars().map(|it| index(letters, it)).collect();
                LETTERS.iter().find_map(spelt).or_else(numbered)
            }
            _ => numbered(),
        }
    }

    /// The indices of each element that it names.
    pub fn paths(&self) -> Vec<Vec<Index>> {
        match self.swizzle.is_empty() {
            true => vec![self.path.clone()],
            false => {
                self.swizzle.iter().map(|&at| [&self.path[..], &[Index::At(at)]].concat()).collect()
            }
        }
    }

    pub fn is_swizzle(&self) -> bool {
        !self.swizzle.is_empty()
    }

    pub fn spell(&self, ir: &Module) -> String {
        spell(ir, self.whole, &self.path) + &letters(self.swizzle.iter().copied())
    }

    /// The whole, each element on the way to this one, and then its own or else its neighbours.
    pub fn choices(&self, ir: &Module) -> Vec<String> {
        let is_leaf = ir.element_type(self.ty, Some(0)).is_none();
        let path = &self.path[..self.path.len().saturating_sub(is_leaf.into())];
        let ty = path
            .iter()
            .try_fold(self.whole, |ty, it| ir.element_type(ty, it.constant().map(u64::from)));
        let elements: Vec<_> = match ty.map(|ty| (ir.element_count(ty), &ir[ty])) {
            Some((Some(count), Type::Struct(_))) => {
                (0..count.min(MOST_CHOICES) as u32).map(Index::At).collect()
            }
            Some((Some(count @ ..=4), _)) => (0..count as u32).map(Index::At).collect(),
            Some((_, Type::Array { .. } | Type::Vector { .. })) => vec![Index::Any],
            _ => Vec::new(),
        };
        let outer = (0..=path.len()).map(|length| spell(ir, self.whole, &path[..length]));
        outer
            .chain(elements.iter().map(|&it| spell(ir, self.whole, &[path, &[it]].concat())))
            .collect()
    }
}

fn spell(ir: &Module, ty: TypeId, path: &[Index]) -> String {
    ir.component_name(ty, path.iter().map(|index| index.constant()))
}

/// Such as `.xz`. Nothing for no components.
pub(super) fn letters(components: impl Iterator<Item = u32>) -> String {
    let letters: String = components.filter_map(|at| LETTERS[0].chars().nth(at as usize)).collect();
    if letters.is_empty() { letters } else { format!(".{letters}") }
}
