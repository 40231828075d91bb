//! Decorations and control masks as attributes: Tint's where it has one, else in snake case.

use super::Reader;
use super::annotations::{Annotated, Decorated};
use super::spellings::{self, snake_case};
use crate::ir::{Attribute, Symbol, ValueId};
use crate::spirv::grammar::{self, Enumeration};
use crate::spirv::{Decoration, InstructionIndex, OperandKind};

/// Tint's attributes come first, in this order. The others follow in the order of the text.
const TINT_ORDER: [&str; 11] = [
    "offset",
    "row_major",
    "matrix_stride",
    "id",
    "binding_point",
    "input_attachment_index",
    "invariant",
    "location",
    "blend_src",
    "interpolate",
    "builtin",
];

impl Reader<'_> {
    pub(super) fn attribute(&mut self, name: &str, arguments: Vec<ValueId>) -> Attribute {
        Attribute { name: self.ir.symbol(name), arguments }
    }

    pub(super) fn attributes(&mut self, target: Annotated) -> Vec<Attribute> {
        let annotations = self.annotations;
        let mut attributes: Vec<Attribute> = Vec::new();
        if annotations.about(target).is_empty() {
            return attributes;
        }
        for decorated in annotations.decorations(target) {
            let Some(attribute) =
                self.decoration(target, decorated).filter(|new| !attributes.contains(new))
            else {
                continue;
            };
            let rank = |attribute: &Attribute| {
                TINT_ORDER
                    .iter()
                    .position(|&name| name == &self.ir[attribute.name])
                    .unwrap_or(TINT_ORDER.len())
            };
            let position = attributes.partition_point(|earlier| rank(earlier) <= rank(&attribute));
            attributes.insert(position, attribute);
        }
        attributes
    }

    /// Where several decorations make one attribute, each of them gives all of it.
    fn decoration(&mut self, target: Annotated, decorated: Decorated) -> Option<Attribute> {
        use Decoration::*;
        let annotations = self.annotations;
        let binding_point =
            || annotations.number(target, DescriptorSet).zip(annotations.number(target, Binding));
        let name = match Decoration::from_u32(decorated.word) {
            // RelaxedPrecision is on nearly every line of some shaders, and ColMajor is the default.
            Some(RelaxedPrecision | ColMajor) => return None,
            Some(DescriptorSet | Binding) if let Some((group, binding)) = binding_point() => {
                let arguments = vec![self.ir.number(group.into()), self.ir.number(binding.into())];
                return Some(self.attribute("binding_point", arguments));
            }
            Some(Flat | NoPerspective | Centroid | Sample) => {
                return Some(self.interpolation(target));
            }
            Some(BuiltIn) => {
                let name =
                    self.ir.immediate(&spellings::builtin(decorated.parameters.first()?.word()));
                return Some(self.attribute("builtin", vec![name]));
            }
            Some(SpecId) => self.ir.symbol("id"),
            Some(Index) => self.ir.symbol("blend_src"),
            _ => self.enumerant_symbol(Enumeration::DECORATION, decorated.word),
        };
        let arguments = decorated
            .parameters
            .iter()
            .map(|operand| self.operand(decorated.index, operand))
            .collect();
        Some(Attribute { name, arguments })
    }

    fn interpolation(&mut self, target: Annotated) -> Attribute {
        let first = |choices: [(Decoration, &'static str); 2]| {
            choices
                .into_iter()
                .find(|&(decoration, _)| self.annotations.has(target, decoration))
                .map(|(_, name)| name)
        };
        let kind = first([(Decoration::Flat, "flat"), (Decoration::NoPerspective, "linear")])
            .or(Some("perspective"));
        let sampling = first([(Decoration::Centroid, "centroid"), (Decoration::Sample, "sample")]);
        let arguments =
            [kind, sampling].into_iter().flatten().map(|name| self.ir.immediate(name)).collect();
        self.attribute("interpolate", arguments)
    }

    /// An attribute for each bit of the mask at `position`, with that bit's parameters.
    pub(super) fn mask_attributes(
        &mut self,
        index: InstructionIndex,
        position: usize,
    ) -> Vec<Attribute> {
        let mut operands = self.spirv.arguments(index).iter().skip(position);
        let Some((OperandKind::Enumerant(enumeration), mut mask)) =
            operands.next().map(|mask| (mask.kind, mask.word()))
        else {
            return Vec::new();
        };
        let mut attributes = Vec::with_capacity(mask.count_ones() as usize);
        while mask != 0 {
            let bit = 1 << mask.trailing_zeros();
            mask ^= bit;
            let count = enumeration.table().by_value(bit).map_or(0, |entry| entry.slots().len());
            let parameters = operands.by_ref().take(count);
            let arguments = parameters.map(|operand| self.operand(index, operand)).collect();
            attributes.push(Attribute { name: self.enumerant_symbol(enumeration, bit), arguments });
        }
        attributes
    }

    fn enumerant_symbol(&mut self, enumeration: Enumeration, word: u32) -> Symbol {
        *self
            .enumerant_names
            .entry((enumeration, word))
            .or_insert_with(|| self.ir.symbol(&enumerant(enumeration, word)))
    }
}

/// An enumerant in snake case. One that the grammar lacks goes by its enumeration and its number.
pub(super) fn enumerant(enumeration: Enumeration, word: u32) -> String {
    grammar::enumerant_name(enumeration, word)
        .map_or_else(|| format!("{}_{word}", snake_case(enumeration.name())), snake_case)
}
