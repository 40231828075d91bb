//! What a module says about the source that it was compiled from: lines, text and variables.

mod numbering;
mod variables;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use self::numbering::Numbered;
use self::variables::Variables;
use crate::SourceLine;
use crate::spirv::{Id, InstructionIndex, Module, Op, SetFamily};

#[derive(Debug, Default)]
pub(crate) struct Sources {
    /// Each instruction at which the location changes, in order.
    changes: Vec<(InstructionIndex, Option<Location>)>,
    /// Each embedded file, in order.
    files: Vec<File>,
    /// The first of them with each name.
    by_name: FxHashMap<Id, usize>,
    variables: Variables,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    /// The OpString of the file's name.
    file: Id,
    line: u32,
}

#[derive(Debug)]
struct File {
    name: Id,
    /// The instructions that end in a piece of its text.
    pieces: Vec<InstructionIndex>,
    /// None if its numbering cannot be known.
    lines: OnceCell<Option<Numbered>>,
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
        self.line_at(module, self.location(index)?)
    }

    pub fn location(&self, index: InstructionIndex) -> Option<Location> {
        self.changes[..self.changes.partition_point(|&(start, _)| start <= index)].last()?.1
    }

    pub fn line_at(
        &self,
        module: &Module,
        Location { file, line }: Location,
    ) -> Option<SourceLine> {
        let file_name = string(module, file)?;
        let text_of = |embedded: &File| {
            let number = || Numbered::new(embedded.text(module), &string(module, embedded.name)?);
            embedded.lines.get_or_init(number).as_ref()?.line(&file_name, line).map(String::from)
        };
        // After preprocessing, one file's text holds the lines of those that it included.
        let own = self.by_name.get(&file).map(|&own| &self.files[own]);
        let text = own.into_iter().chain(self.files.first()).find_map(text_of);
        Some(SourceLine { file: file_name, line, text })
    }

    /// Whether any instruction has a line, or any value a variable.
    pub fn tells_anything(&self) -> bool {
        !self.changes.is_empty() || !self.variables.is_empty()
    }

    /// The variable whose value or storage `id` is, or the part of one, such as `light.tint`.
    pub fn variable(&self, id: Id) -> Option<&str> {
        self.variables.get(id)
    }

    fn embed(&mut self, name: Id, text: InstructionIndex) {
        self.by_name.entry(name).or_insert(self.files.len());
        self.files.push(File { name, pieces: vec![text], lines: OnceCell::new() });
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
                self.embed(module.id_argument(index, 2)?, index);
            }
            (_, Some("DebugSource")) => {
                let text = module.definition(argument(1)?)?;
                self.embed(argument(0)?, text);
            }
            (Op::SourceContinued, _) => self.files.last_mut()?.pieces.push(index),
            (_, Some("DebugSourceContinued")) => {
                self.files.last_mut()?.pieces.push(module.definition(argument(0)?)?);
            }
            (_, Some(name @ ("DebugGlobalVariable" | "DebugValue" | "DebugDeclare"))) => {
                self.variables.note(module, index, name)?;
            }
            _ => {}
        }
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

fn plain_location(module: &Module, index: InstructionIndex) -> Option<Location> {
    Some(Location { file: module.id_argument(index, 0)?, line: module.arguments(index)[1].word() })
}

fn debug_location(module: &Module, index: InstructionIndex) -> Option<Location> {
    let source = module.definition(debug_argument(module, index, 0)?)?;
    let line = constant(module, debug_argument(module, index, 1)?)?;
    Some(Location { file: debug_argument(module, source, 0)?, line })
}

fn constant(module: &Module, id: Id) -> Option<u32> {
    let definition =
        module.definition(id).filter(|&index| module[index].op == Some(Op::Constant))?;
    Some(module.bits(module.arguments(definition).first()?) as u32)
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

    #[test]
    fn a_value_is_named_as_the_part_that_it_is_and_a_constant_is_nobodys() {
        let (module, sources) = load(
            "%set = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"
            %s = OpString \"s\"  %p = OpString \"p\"  %q = OpString \"q\"
            %uint = OpTypeInt 32 0  %n = OpConstant %uint 0  %one = OpConstant %uint 1
            %vector = OpExtInst %void %set DebugTypeVector %t %n
            %grid = OpExtInst %void %set DebugTypeArray %vector %n %n
            %first = OpExtInst %void %set DebugTypeMember %p %t %f %n %n %n %n %n
            %second = OpExtInst %void %set DebugTypeMember %q %grid %f %n %n %n %n %n
            %S = OpExtInst %void %set DebugTypeComposite %s %n %f %n %n %f %s %n %n %first %second
            %local = OpExtInst %void %set DebugLocalVariable %s %S %f %n %n %f %n
            %1 = OpExtInst %void %set DebugValue %local %a %e %n
            %2 = OpExtInst %void %set DebugValue %local %b %e %one %n %i %one
            %3 = OpExtInst %void %set DebugValue %local %one %e %n",
        );
        let names = ["%a", "%b", "%one"].map(|name| sources.variable(id(&module, name)));
        assert_eq!(names, [Some("s.p"), Some("s.q[0][…].y"), None]);
    }
}
