//! What a module says about the source that it was compiled from: lines, text and variables.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::SourceLine;
use crate::spirv::{Id, InstructionIndex, Module, Op, SetFamily};

const LONGEST_NAME: usize = 100;

#[derive(Debug, Default)]
pub(crate) struct Sources {
    /// Each instruction at which the location changes, in order.
    changes: Vec<(InstructionIndex, Option<Location>)>,
    /// Each embedded file, in order.
    files: Vec<File>,
    /// For each value that stands for a variable, the OpString of the variable's name.
    variables: FxHashMap<Id, Id>,
    /// The start of each such name, since any number of values may share one.
    names: FxHashMap<Id, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Location {
    /// The OpString of the file's name.
    file: Id,
    line: u32,
}

#[derive(Debug)]
struct File {
    name: Id,
    /// The instructions that end in a piece of its text.
    pieces: Vec<InstructionIndex>,
}

impl Sources {
    pub fn new(module: &Module) -> Self {
        let mut sources = Self::default();
        // OpLine and DebugLine do not end each other. Both end with their block.
        let (mut plain, mut debug) = (None, None);
        let (mut previous, mut in_block) = (None, false);
        for (index, instruction) in &module.instructions {
            let left_block =
                in_block && instruction.op == Some(Op::Label) && previous != Some(Op::Line);
            if left_block || previous == Some(Op::FunctionEnd) {
                (plain, debug) = (None, None);
            }
            match (instruction.op, debug_name(module, index)) {
                (Some(Op::Label), _) => in_block = true,
                (Some(Op::FunctionEnd), _) => in_block = false,
                (Some(Op::Line), _) => plain = plain_location(module, index),
                (Some(Op::NoLine), _) => plain = None,
                (_, Some("DebugLine")) => debug = debug_location(module, index),
                (_, Some("DebugNoLine")) => debug = None,
                (_, name) => _ = sources.note(module, index, name),
            }
            let location = debug.or(plain);
            if sources.changes.last().and_then(|&(_, last)| last) != location {
                sources.changes.push((index, location));
            }
            previous = instruction.op;
        }
        sources
    }

    /// The line that an instruction was compiled from.
    pub fn line(&self, module: &Module, index: InstructionIndex) -> Option<SourceLine> {
        let passed = self.changes.partition_point(|&(start, _)| start <= index);
        let Location { file, line } = self.changes[..passed].last()?.1?;
        let file_name = string(module, file)?;
        let text_of = |embedded: &File| {
            let name = string(module, embedded.name)?;
            line_of(&embedded.text(module), &name, &file_name, line).map(String::from)
        };
        // After preprocessing, one file's text holds the lines of those that it included.
        let own = self.files.iter().find(|embedded| embedded.name == file);
        let text = own.into_iter().chain(self.files.first()).find_map(text_of);
        Some(SourceLine { file: file_name, line, text })
    }

    /// The name of the variable whose value `id` is, or whose storage.
    pub fn variable(&self, id: Id) -> Option<&str> {
        self.names.get(self.variables.get(&id)?).map(String::as_str)
    }

    /// Records the text or the variable that an instruction declares.
    fn note(
        &mut self,
        module: &Module,
        index: InstructionIndex,
        debug_name: Option<&str>,
    ) -> Option<()> {
        let argument = |position| debug_argument(module, index, position);
        match (module[index].op?, debug_name) {
            (Op::Source, _) if module.arguments(index).len() == 4 => {
                self.files.push(File { name: module.id_argument(index, 2)?, pieces: vec![index] });
            }
            (_, Some("DebugSource")) => {
                let text = module.definition(argument(1)?)?;
                self.files.push(File { name: argument(0)?, pieces: vec![text] });
            }
            (Op::SourceContinued, _) => self.files.last_mut()?.pieces.push(index),
            (_, Some("DebugSourceContinued")) => {
                self.files.last_mut()?.pieces.push(module.definition(argument(0)?)?);
            }
            (_, Some("DebugGlobalVariable")) => self.add_variable(module, argument(7)?, index)?,
            (_, Some("DebugValue" | "DebugDeclare")) => {
                self.add_variable(module, argument(1)?, module.definition(argument(0)?)?)?;
            }
            _ => {}
        }
        Some(())
    }

    /// A value keeps the first variable that it is given to.
    fn add_variable(
        &mut self,
        module: &Module,
        value: Id,
        variable: InstructionIndex,
    ) -> Option<()> {
        debug_name(module, variable)
            .filter(|&name| name == "DebugLocalVariable" || name == "DebugGlobalVariable")?;
        let name = debug_argument(module, variable, 0)?;
        if let Entry::Vacant(entry) = self.names.entry(name) {
            entry.insert(string(module, name)?.chars().take(LONGEST_NAME).collect());
        }
        self.variables.entry(value).or_insert(name);
        Some(())
    }
}

impl File {
    /// A piece counts once, so the text is never longer than the module.
    fn text(&self, module: &Module) -> String {
        let mut seen = rustc_hash::FxHashSet::default();
        let pieces = self.pieces.iter().filter(|&&piece| seen.insert(piece));
        let operands = pieces.filter_map(|&piece| module.arguments(piece).last());
        operands.map(|operand| module.string(operand)).collect()
    }
}

/// Line `wanted_line` of `wanted_file` in the text of `file`, whose `#line` directives renumber it.
/// The last line to have the number is the one: compilers put their own lines before the first.
fn line_of<'a>(
    text: &'a str,
    mut file: &'a str,
    wanted_file: &str,
    wanted_line: u32,
) -> Option<&'a str> {
    let (mut number, mut found) = (1u32, None);
    for line in text.lines() {
        if let Some((next_number, next_file)) = line_directive(line) {
            (number, file) = (next_number, next_file.unwrap_or(file));
            continue;
        }
        if number == wanted_line && file == wanted_file {
            found = Some(line);
        }
        number = number.saturating_add(1);
    }
    found
}

fn line_directive(line: &str) -> Option<(u32, Option<&str>)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("line")?;
    Some((rest.split_ascii_whitespace().next()?.parse().ok()?, rest.split('"').nth(1)))
}

fn plain_location(module: &Module, index: InstructionIndex) -> Option<Location> {
    Some(Location { file: module.id_argument(index, 0)?, line: module.arguments(index)[1].word() })
}

fn debug_location(module: &Module, index: InstructionIndex) -> Option<Location> {
    let source = module.definition(debug_argument(module, index, 0)?)?;
    let constant = module.definition(debug_argument(module, index, 1)?)?;
    let line =
        module.arguments(constant).first().filter(|_| module[constant].op == Some(Op::Constant))?;
    Some(Location { file: debug_argument(module, source, 0)?, line: module.bits(line) as u32 })
}

fn debug_name(module: &Module, index: InstructionIndex) -> Option<&'static str> {
    module.extended(index).filter(|extended| extended.family == SetFamily::DebugInfo)?.name
}

/// An id among an extended instruction's own operands.
fn debug_argument(module: &Module, index: InstructionIndex, position: usize) -> Option<Id> {
    module.id_argument(index, 2 + position)
}

fn string(module: &Module, id: Id) -> Option<String> {
    let definition = module.definition(id).filter(|&index| module[index].op == Some(Op::String))?;
    Some(module.string(module.arguments(definition).first()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Findings;

    fn load(text: &str) -> (Module, Sources) {
        let mut findings = Findings::default();
        let module = crate::input::load(crate::Input::Text(text), &mut findings).module;
        assert_eq!(findings.error_count(), 0);
        let sources = Sources::new(&module);
        (module, sources)
    }

    fn id(module: &Module, name: &str) -> Id {
        module.ids.keys().find(|&id| module.name(id) == name).unwrap()
    }

    fn lines<const N: usize>(text: &str, names: [&str; N]) -> [String; N] {
        let (module, sources) = load(text);
        names.map(|name| {
            match sources.line(&module, module.definition(id(&module, name)).unwrap()) {
                Some(SourceLine { file, line, text }) => {
                    format!("{file}:{line} {}", text.unwrap_or_default())
                }
                None => String::new(),
            }
        })
    }

    #[test]
    fn op_line_lasts_until_the_next_or_the_end_of_the_block() {
        let text = "%file = OpString \"a.comp\"  %header = OpString \"b.h\"
            OpSource GLSL 450 %file \"// options\n#line 1\none\ntw\"
            OpSourceContinued \"o\n#line 7 \\\"b.h\\\"\nseven\"
            OpLine %file 1 0  %f = OpFunction %void None %fn  %entry = OpLabel
            OpLine %file 2 0  %a = OpUndef %t  OpNoLine  %b = OpUndef %t
            OpLine %header 7 0  %c = OpUndef %t  OpBranch %next
            %next = OpLabel  OpLine %file 9 0  %d = OpUndef %t  OpReturn  OpFunctionEnd
            %g = OpFunction %void None %fn";
        assert_eq!(
            lines(text, ["%entry", "%a", "%b", "%c", "%next", "%d", "%g"]),
            ["a.comp:1 one", "a.comp:2 two", "", "b.h:7 seven", "", "a.comp:9 ", ""]
        );
    }

    #[test]
    fn debug_line_names_a_debug_source() {
        let text = "%set = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"
            %file = OpString \"a.hlsl\"  %start = OpString \"one\nt\"  %rest = OpString \"wo\"
            %uint = OpTypeInt 32 0  %two = OpConstant %uint 2
            %source = OpExtInst %void %set DebugSource %file %start
            %1 = OpExtInst %void %set DebugSourceContinued %rest
            %2 = OpExtInst %void %set DebugLine %source %two %two %two %two  OpNoLine
            %a = OpUndef %t  %3 = OpExtInst %void %set DebugNoLine  %b = OpUndef %t";
        assert_eq!(lines(text, ["%a", "%b"]), ["a.hlsl:2 two", ""]);
    }

    #[test]
    fn each_debug_set_names_variables() {
        for (set, place, local_flags, global_flags) in [
            ("DebugInfo", "1 2", "", "None"),
            ("OpenCL.DebugInfo.100", "1 2", "FlagIsLocal", "None"),
            ("NonSemantic.Shader.DebugInfo.100", "%n %n", "%n", "%n"),
        ] {
            let (module, sources) = load(&format!(
                "%set = OpExtInstImport \"{set}\"  %sum = OpString \"sum\"  %max = OpString \"max\"
                %local = OpExtInst %void %set DebugLocalVariable %sum %t %s {place} %p {local_flags}
                %1 = OpExtInst %void %set DebugGlobalVariable %max %t %s {place} %p %max %global {global_flags}
                %2 = OpExtInst %void %set DebugDeclare %local %storage %e
                %3 = OpExtInst %void %set DebugValue %local %value %e"
            ));
            let names = ["%storage", "%value", "%global", "%e"]
                .map(|name| sources.variable(id(&module, name)));
            assert_eq!(names, [Some("sum"), Some("sum"), Some("max"), None], "{set}");
        }
    }
}
