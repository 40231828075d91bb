//! Decorations, masks and modes as attributes: Tint's where it has one, else in snake case.

use smallvec::SmallVec;

use super::names;
use crate::ir::{
    Attribute, Decorated, Decorations, Form, FunctionId, InstructionId, Kind, Module, Source,
    Stage, Symbol, ValueId,
};
use crate::sort::SharedSort;
use crate::spirv::grammar::Enumeration;
use crate::spirv::{Decoration, ExecutionMode, Op};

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

impl Module {
    /// Works out the attributes that show a value's decorations.
    pub(in crate::ir) fn respell_value(&mut self, value: ValueId) {
        match self.source(value) {
            Source::Function(function) => self.respell_function(function),
            Source::Result(made, _) if matches!(self.kind(made), Kind::Operation(_)) => {
                self.respell(made)
            }
            Source::Constant => {}
            _ => match self.attributes_of_value(value) {
                attributes if attributes.is_empty() => _ = self.value_attributes.remove(&value),
                attributes => _ = self.value_attributes.insert(value, attributes),
            },
        }
    }

    /// Works out an instruction's attributes: those of its mask, then those of its result.
    pub(crate) fn respell(&mut self, instruction: InstructionId) {
        let after = |shown| self.stated(instruction).iter().skip(shown).map(|&it| self.value(it));
        let masked: SmallVec<[_; 2]> = match (self.kind(instruction), self.op(instruction)) {
            (Kind::Control(control), _) => self.controls[control].hints[..].into(),
            (_, Some(Op::Load)) => after(1).collect(),
            (_, Some(Op::Store)) => after(2).collect(),
            _ => SmallVec::new(),
        };
        let decorations = match (self.kind(instruction), self.results(instruction)) {
            (Kind::Operation(_), &[result]) => self.decorations(result).into(),
            _ => SmallVec::new(),
        };
        let key = (self.mask_list(&masked), decorations);
        let list = self.spelt_lists.get(&key).copied().unwrap_or_else(|| {
            let mut attributes = self.attribute_lists[key.0 as usize].clone();
            attributes.extend(self.attributes_of(&key.1));
            let list = self.add_attribute_list(attributes);
            self.spelt_lists.insert(key, list);
            list
        });
        self.instructions[instruction].attributes = list;
    }

    /// The list of attributes that spells a mask with its parameters.
    pub(super) fn mask_list(&mut self, operands: &[ValueId]) -> u32 {
        self.mask_lists.get(operands).copied().unwrap_or_else(|| {
            let attributes = self.mask_attributes(operands);
            let list = self.add_attribute_list(attributes);
            self.mask_lists.insert(operands.into(), list);
            list
        })
    }

    /// Its stages, its workgroup size, its other modes, its control mask and its decorations.
    pub(crate) fn respell_function(&mut self, function: FunctionId) {
        let (data, mut attributes) = (self.functions[function].clone(), Vec::new());
        for stage in data.stages {
            let name = match stage {
                Stage::Compute => self.symbol("compute"),
                _ => self.enumerant_symbol(Enumeration::EXECUTION_MODEL, stage.word()),
            };
            attributes.push(Attribute { name, arguments: Vec::new() });
        }
        attributes.dedup();
        if let Some(size) = self.workgroup_size(function).filter(|_| !attributes.is_empty()) {
            let extents = size.map(|extent| match self.form(extent) {
                Some(&Form::Word(_, word)) => self.u32(word),
                _ => extent,
            });
            attributes.push(self.attribute("workgroup_size", extents.into()));
        }
        for mode in data.modes {
            if !mode.is_local_size() && !mode.is(ExecutionMode::OriginUpperLeft) {
                let name = self.enumerant_symbol(Enumeration::EXECUTION_MODE, mode.word);
                attributes.push(Attribute { name, arguments: mode.operands });
            }
        }
        attributes.extend(data.graph_type.map(|_| self.attribute("graph", Vec::new())));
        let control = self.enumerant(Enumeration::FUNCTION_CONTROL, data.control);
        attributes.extend(self.mask_attributes(&[control]));
        attributes.extend(self.attributes_of_value(data.value));
        self.functions[function].attributes = attributes;
    }

    pub(crate) fn attribute(&mut self, name: &str, arguments: Vec<ValueId>) -> Attribute {
        Attribute { name: self.symbol(name), arguments }
    }

    fn attributes_of_value(&mut self, value: ValueId) -> Vec<Attribute> {
        let Some(remarks) = self.remarks.get_mut(&value) else { return Vec::new() };
        let decorations = std::mem::take(&mut remarks.decorations);
        let attributes = self.attributes_of(&decorations);
        self.remarks.entry(value).or_default().decorations = decorations;
        attributes
    }

    pub(crate) fn attributes_of(&mut self, decorations: &[Decorated]) -> Vec<Attribute> {
        let mut attributes: Vec<Attribute> = Vec::with_capacity(decorations.len());
        for decorated in decorations {
            let attribute = self.decoration_attribute(decorations, decorated);
            attributes.extend(attribute.filter(|new| !attributes.contains(new)));
        }
        attributes.shared_sort_by_key(|attribute| {
            let rank = TINT_ORDER.iter().position(|&name| name == &self[attribute.name]);
            rank.unwrap_or(TINT_ORDER.len())
        });
        attributes
    }

    /// Where several decorations make one attribute, each of them gives all of it.
    fn decoration_attribute(&mut self, all: &[Decorated], one: &Decorated) -> Option<Attribute> {
        use Decoration::*;
        let operand = |decoration| all.find(decoration)?.operands.first().copied();
        let name = match Decoration::from_u32(one.word) {
            Some(ColMajor) => return None,
            Some(DescriptorSet | Binding)
                if let Some(point) = operand(DescriptorSet).zip(operand(Binding)) =>
            {
                return Some(self.attribute("binding_point", vec![point.0, point.1]));
            }
            Some(Flat | NoPerspective | Centroid | Sample) => return Some(self.interpolation(all)),
            Some(BuiltIn) => {
                let name = self.immediate(&names::builtin(self.word(*one.operands.first()?)?));
                return Some(self.attribute("builtin", vec![name]));
            }
            Some(SpecId) => self.symbol("id"),
            Some(Index) => self.symbol("blend_src"),
            _ => self.enumerant_symbol(Enumeration::DECORATION, one.word),
        };
        Some(Attribute { name, arguments: one.operands.to_vec() })
    }

    fn interpolation(&mut self, all: &[Decorated]) -> Attribute {
        let first = |choices: &[(Decoration, &'static str)]| {
            choices.iter().find(|&&(decoration, _)| all.has(decoration)).map(|&(_, name)| name)
        };
        let (kinds, samplings) = names::INTERPOLATIONS.split_at(2);
        let words = [first(kinds).or(Some("perspective")), first(samplings)];
        let arguments = words.into_iter().flatten().map(|name| self.immediate(name)).collect();
        self.attribute("interpolate", arguments)
    }

    /// An attribute for each bit of a mask, with that bit's parameters, which follow the mask.
    fn mask_attributes(&mut self, operands: &[ValueId]) -> Vec<Attribute> {
        let Some(&Form::Word(Some(enumeration), mask)) =
            operands.first().and_then(|&mask| self.form(mask))
        else {
            return Vec::new();
        };
        let mut parameters = operands[1..].iter().copied();
        let bits = (0..u32::BITS).map(|bit| 1 << bit).filter(|bit| mask & bit != 0);
        bits.map(|bit| {
            let count = enumeration.table().by_value(bit).map_or(0, |entry| entry.slots().len());
            let arguments = parameters.by_ref().take(count).collect();
            Attribute { name: self.enumerant_symbol(enumeration, bit), arguments }
        })
        .collect()
    }

    fn enumerant_symbol(&mut self, enumeration: Enumeration, word: u32) -> Symbol {
        if let Some(&name) = self.enumerant_names.get(&(enumeration, word)) {
            return name;
        }
        let name = self.symbol(&names::enumerant(enumeration, word));
        self.enumerant_names.insert((enumeration, word), name);
        name
    }
}
