//! What a module states before its types: its version, what it needs, and its entry points.
//!
//! The rest of the header, such as OpSource, stands in the root block as hidden instructions.

use super::{
    Code, Constant, Decorated, Decorations, Form, FunctionId, Module, Source, Symbol, ValueId,
};
use crate::spirv::grammar::{Enumeration, InstructionSet};
use crate::spirv::{
    Capability, Decoration, ExecutionMode, ExecutionModel, GlslStd450Op, Id, LinkageType, Op,
    Version, string_words,
};

#[derive(Clone, Default)]
pub(crate) struct Header {
    /// None for a text that states none, and for a module that was built.
    pub version: Option<Version>,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<Symbol>,
    pub imports: Vec<Import>,
    /// The addressing model and the memory model.
    pub models: Option<[u32; 2]>,
    pub entry_points: Vec<EntryPoint>,
    /// The value that is decorated as the WorkgroupSize, which overrides every LocalSize.
    pub workgroup_size: Option<ValueId>,
    /// Whether it is a kernel's module, whose control flow need not be structured.
    pub is_unstructured: bool,
    /// Whether the types and constants that nothing uses are to be left out when it is written.
    pub is_pruned: bool,
}

/// An OpExtInstImport.
#[derive(Clone)]
pub(crate) struct Import {
    pub name: Symbol,
    pub set: InstructionSet,
    pub id: Option<Id>,
}

/// An OpExecutionMode, or an OpExecutionModeId.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    pub word: u32,
    pub operands: Vec<ValueId>,
    pub takes_ids: bool,
}

impl Mode {
    pub fn is(&self, mode: ExecutionMode) -> bool {
        self.word == mode as u32
    }

    pub fn is_local_size(&self) -> bool {
        self.is(ExecutionMode::LocalSize) || self.is(ExecutionMode::LocalSizeId)
    }
}

/// A function that a pipeline can start at.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name that the pipeline asks for.
    pub name: Symbol,
    /// Its function, which several entry points may share.
    pub function: FunctionId,
    /// Its execution model.
    pub stage: Stage,
    /// The variables that it lists. None if it was built, and they are to be worked out.
    pub(crate) interface: Option<Vec<ValueId>>,
}

/// An execution model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// `Vertex`.
    Vertex,
    /// `Fragment`.
    Fragment,
    /// `GLCompute`.
    Compute,
    /// An OpenCL kernel.
    Kernel,
    /// Any other, by its number in SPIR-V, such as 3 for `Geometry`.
    Other(u32),
}

impl Stage {
    pub(crate) fn from_word(word: u32) -> Self {
        let named = [Self::Vertex, Self::Fragment, Self::Compute, Self::Kernel];
        named.into_iter().find(|stage| stage.word() == word).unwrap_or(Self::Other(word))
    }

    pub(crate) fn word(self) -> u32 {
        match self {
            Self::Vertex => ExecutionModel::Vertex as u32,
            Self::Fragment => ExecutionModel::Fragment as u32,
            Self::Compute => ExecutionModel::GLCompute as u32,
            Self::Kernel => ExecutionModel::Kernel as u32,
            Self::Other(word) => word,
        }
    }

    pub(crate) fn model(self) -> Option<ExecutionModel> {
        ExecutionModel::from_u32(self.word())
    }

    /// Whether it is a shader stage that runs in workgroups.
    pub(crate) fn has_workgroups(self) -> bool {
        use ExecutionModel::*;
        matches!(self.model(), Some(GLCompute | TaskNV | MeshNV | TaskEXT | MeshEXT))
    }
}

impl Module {
    /// The module's entry points, in the order in which it declares them.
    pub fn entry_points(&self) -> &[EntryPoint] {
        &self.header.entry_points
    }

    /// Declares an entry point. A stage that runs in workgroups gets this size, or else 1, 1, 1.
    /// When the module is written, the entry point lists the variables that it uses.
    pub fn add_entry_point(
        &mut self,
        function: FunctionId,
        name: &str,
        stage: Stage,
        workgroup_size: Option<[u32; 3]>,
    ) {
        let name = self.symbol(name);
        self.list_entry_point(EntryPoint { name, function, stage, interface: None });
        let mut add_mode = |mode: ExecutionMode, words: &[u32]| {
            let operands = words.iter().map(|&word| self.number(word.into())).collect();
            let modes = &mut self.functions[function].modes;
            modes.retain(|earlier| !earlier.is(mode));
            modes.push(Mode { word: mode as u32, operands, takes_ids: false });
        };
        if let Some(size) = workgroup_size.or(stage.has_workgroups().then_some([1; 3])) {
            add_mode(ExecutionMode::LocalSize, &size);
        }
        if stage == Stage::Fragment {
            add_mode(ExecutionMode::OriginUpperLeft, &[]);
        }
        self.respell_function(function);
    }

    pub(crate) fn list_entry_point(&mut self, entry_point: EntryPoint) {
        self.functions[entry_point.function].stages.push(entry_point.stage);
        self.header.entry_points.push(entry_point);
    }

    pub(crate) fn add_mode(&mut self, function: FunctionId, mode: Mode) {
        self.held.extend(mode.operands.iter().copied());
        self.functions[function].modes.push(mode);
    }

    pub(crate) fn is_entry_point(&self, function: FunctionId) -> bool {
        !self.functions[function].stages.is_empty()
    }

    /// The extents of an entry point's workgroup: literals, constants or values of the root block.
    pub(crate) fn workgroup_size(&self, function: FunctionId) -> Option<[ValueId; 3]> {
        let data = &self.functions[function];
        let has_workgroups = data.stages.iter().any(|stage| stage.has_workgroups());
        let decorated = self.header.workgroup_size.filter(|_| has_workgroups);
        decorated.and_then(|size| self.three_parts(size)).or_else(|| {
            data.modes.iter().rfind(|mode| mode.is_local_size())?.operands[..].try_into().ok()
        })
    }

    fn three_parts(&self, composite: ValueId) -> Option<[ValueId; 3]> {
        let parts = match (self.constant(composite), self.source(composite)) {
            (Some(Constant::Composite(parts)), _) => parts[..].into(),
            (_, Source::Result(made, _)) => match self.op(made)? {
                Op::ConstantComposite
                | Op::SpecConstantComposite
                | Op::ConstantCompositeReplicateEXT
                | Op::SpecConstantCompositeReplicateEXT => self.spirv_operands(made),
                _ => return None,
            },
            _ => return None,
        };
        if let [all] = parts[..] { Some([all; 3]) } else { parts[..].try_into().ok() }
    }

    pub(crate) fn require(&mut self, capability: Capability) {
        if !self.header.capabilities.contains(&(capability as u32)) {
            self.header.capabilities.push(capability as u32);
        }
    }

    pub(crate) fn require_extension(&mut self, name: &str) {
        let name = self.symbol(name);
        if !self.header.extensions.contains(&name) {
            self.header.extensions.push(name);
        }
    }

    /// Imports or exports a function, under the name that it is linked by or else its own.
    pub(crate) fn set_linkage(&mut self, function: FunctionId, linkage: LinkageType) {
        let value = self.function_value(function);
        let mut decorations = self.decorations(value).to_vec();
        let linked = decorations.find(Decoration::LinkageAttributes);
        let name = linked.and_then(|it| it.operands.first().copied()).unwrap_or_else(|| {
            let id = self.source_id(value).map(|id| &id[1..]);
            let name = self.name(value).or(id).unwrap_or("function").to_owned();
            self.literal(&format!("{name:?}"), Form::Words(string_words(&name).collect()))
        });
        let kind = self.enumerant(Enumeration::LINKAGE_TYPE, linkage as u32);
        decorations.retain(|decoration| !decoration.is(Decoration::LinkageAttributes));
        decorations.push(Decorated::new(Decoration::LinkageAttributes, &[name, kind]));
        self.set_decorations(value, &decorations);
        self.require(Capability::Linkage);
    }

    /// The code of an instruction of GLSL.std.450, which this imports if need be.
    pub(crate) fn glsl(&mut self, op: GlslStd450Op) -> Code {
        self.extended_code("GLSL.std.450", op as u32)
    }

    pub(crate) fn extended_code(&mut self, set: &str, number: u32) -> Code {
        let name = self.symbol(set);
        let imports = &mut self.header.imports;
        let import = imports.iter().position(|import| import.name == name).unwrap_or_else(|| {
            imports.push(Import { name, set: InstructionSet::imported_as(set), id: None });
            imports.len() - 1
        });
        Code::Extended { import: import as u32, number, has_forward_references: false }
    }
}
