//! Tells the printer what the assembly calls each value, and which operands are faulty.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::quotes::Quotes;
use crate::ir::{Constant, InstructionId, Module, OperandId, ValueId};
use crate::ir::{Identity, Subject};
use crate::print::{Name, Style, given_name};
use crate::stages::{Built, Checked};
use crate::{Names, ReadOptions, View};

pub(crate) struct Naming<'a> {
    checked: &'a Checked,
    built: &'a Built,
    names: Names,
    view: View,
    quotes: Quotes,
    /// The ids that a made-up name could be, without their `%`: any, if values go by the source's
    /// variables, and else those that look as if they had been given a suffix.
    reserved: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> Naming<'a> {
    pub fn new(checked: &'a Checked, built: &'a Built, names: Names) -> Self {
        let (view, quotes, reserved) = Default::default();
        Self { checked, built, names, view, quotes, reserved }
    }

    pub fn for_printing(checked: &'a Checked, built: &'a Built, options: &ReadOptions) -> Self {
        let quotes = options.source_lines.then(|| Quotes::new(&checked.module, built));
        let quotes = quotes.unwrap_or_default();
        Self { view: options.view, quotes, ..Self::new(checked, built, options.names) }
    }
}

impl Style for Naming<'_> {
    fn name<'a>(&'a self, module: &'a Module, value: ValueId) -> Name<'a> {
        match (self.quotes.variable(module.original(value)), self.names) {
            (Some(variable), _) => return Name::Wanted(variable),
            (None, Names::Tint) => return given_name(module, value),
            (None, Names::Source) => {}
        }
        let (origins, original) = (&self.built.ir.origins, self.built.ir.original(value));
        let spelling = |subject| &origins.name(&self.checked.module, subject)[1..];
        match (origins.values[original], module.constant(value)) {
            (Some(Identity::Is(subject)), _) if original == value => Name::Exact(spelling(subject)),
            (Some(Identity::Is(subject) | Identity::Holds(subject)), _) => {
                Name::After(spelling(subject))
            }
            (Some(Identity::Negates(condition)), _) => {
                Name::After(spelling(Subject::Id(condition)))
            }
            (None, Some(&Constant::Unknown(name))) => Name::Exact(&module[name]),
            (None, _) => Name::After(module.name(original).unwrap_or("unnamed")),
        }
    }

    fn goes_by_ids(&self) -> bool {
        self.names == Names::Source
    }

    fn reserves(&self, name: &str) -> bool {
        let module = &self.checked.module;
        let has_suffix =
            |name: &&str| name.trim_end_matches(|last: char| last.is_ascii_digit()).ends_with('_');
        let may_clash = |name: &&str| self.quotes.names_any() || has_suffix(name);
        let reserved =
            || module.ids.keys().map(|id| &module.name(id)[1..]).filter(may_clash).collect();
        self.names == Names::Source && self.reserved.get_or_init(reserved).contains(name)
    }

    fn is_compact(&self) -> bool {
        self.view == View::Compact
    }

    fn has_source_lines(&self) -> bool {
        !self.quotes.texts.is_empty()
    }

    fn source_line(&self, instruction: InstructionId) -> Option<u32> {
        self.quotes.lines[instruction]
    }

    fn source_text(&self, line: u32) -> &str {
        &self.quotes.texts[line as usize]
    }

    fn is_source_variable(&self, value: ValueId) -> bool {
        self.quotes.variable(value).is_some()
    }

    fn has_faults(&self) -> bool {
        !self.checked.program.faulty.is_empty()
    }

    fn fault(&self, operand: OperandId) -> Option<&str> {
        let (module, faulty) = (&self.checked.module, &self.checked.program.faulty);

        let mention = self.built.ir.origins.operands[operand];
        let id = mention.operand(module)?.id()?;
        faulty.contains(&(mention.index.expand()?, mention.position)).then(|| module.name(id))
    }
}
