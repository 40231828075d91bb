//! What the printed IR quotes of a shader's source: its lines, and the names of its variables.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::SourceLine;
use crate::ir::{InstructionId, Kind, Operation, Source, ValueId};
use crate::print::identifier;
use crate::source::Sources;
use crate::spirv::Module;
use crate::stages::Built;
use crate::text::Escaped;

/// How many characters of a line, and of a file's name, are quoted.
const LONGEST_LINE: usize = 160;
const LONGEST_FILE: usize = 40;

#[derive(Default)]
pub(super) struct Quotes {
    /// For each instruction, the place of its line in `texts`.
    pub lines: SecondaryMap<InstructionId, Option<u32>>,
    /// Such as `blur.comp:12: sum += weight;`
    pub texts: Vec<String>,
    variables: FxHashMap<ValueId, String>,
}

impl Quotes {
    pub fn new(module: &Module, built: &Built) -> Self {
        let (mut quotes, sources) = (Self::default(), Sources::new(module));
        if sources.tells_anything() {
            quotes.find_lines(module, built, &sources);
            quotes.find_variables(module, built, &sources);
        }
        quotes
    }

    pub fn names_any(&self) -> bool {
        !self.variables.is_empty()
    }

    pub fn variable(&self, value: ValueId) -> Option<&str> {
        self.variables.get(&value).map(String::as_str)
    }

    /// A variable's declaration is hoisted, and what only leaves a block is no code of its line.
    fn find_lines(&mut self, module: &Module, Built { ir, .. }: &Built, sources: &Sources) {
        let mut known = FxHashMap::default();
        let bodies = ir.functions().filter_map(|function| ir.body(function));
        for instruction in bodies.flat_map(|body| ir.nested_instructions(body)) {
            let is_code = match ir.kind(instruction) {
                Kind::Operation(operation) => operation != Operation::Var,
                Kind::Control(_) => true,
                Kind::Terminator(_) => {
                    let is_own = ir.origins.instructions[instruction].added.is_none();
                    is_own && ir.edges(instruction).len() != 1
                }
            };
            let index = ir.origins.instructions[instruction].index.expand().filter(|_| is_code);
            let Some(location) = index.and_then(|index| sources.location(index)) else { continue };
            self.lines[instruction] = *known.entry(location).or_insert_with(|| {
                self.texts.push(quote(&sources.line_at(module, location)?));
                Some(self.texts.len() as u32 - 1)
            });
        }
    }

    /// What was stored to a promoted variable is that variable too. Memory has its name already.
    fn find_variables(&mut self, module: &Module, built: &Built, sources: &Sources) {
        let ir = &built.ir;
        let name = |value| {
            let id = ir.origins.id_of(built.subject(value)?)?;
            sources.variable(id).map(|name| (id, identifier(name)))
        };
        for value in ir.values.keys() {
            if let Some((id, name)) = name(value)
                && ir.name(value).is_none_or(|_| ir.address_space(ir.type_of(value)).is_none())
                && (ir.origins.id(value).is_none() || module.name(id)[1..] != name)
            {
                self.variables.insert(value, name);
            }
        }
        for variable in &built.report.promotion.variables {
            let Some((_, name)) = name(variable.pointer) else { continue };
            for store in variable.stores.iter().filter(|store| store.path.is_empty()) {
                if matches!(ir.source(store.value), Source::Result(..)) {
                    self.variables.entry(store.value).or_insert_with(|| name.clone());
                }
            }
        }
    }
}

fn quote(SourceLine { file, line, text }: &SourceLine) -> String {
    let file = clipped(file.rsplit(['/', '\\']).next().unwrap_or(file), LONGEST_FILE);
    match text {
        Some(text) => format!("{file}:{line}: {}", clipped(text.trim(), LONGEST_LINE)),
        None => format!("{file}:{line}"),
    }
}

fn clipped(text: &str, longest: usize) -> String {
    let end = text.char_indices().nth(longest).map_or(text.len(), |(at, _)| at);
    let more = if end < text.len() { "…" } else { "" };
    format!("{}{more}", Escaped(&text[..end].replace('\t', " ")))
}
