//! Chooses what to run, and finds what that needs of the module.

use cranelift_entity::EntitySet;

use super::{Lowered, cannot_run};
use crate::ir::{self, BlockId, EntryPoint, FunctionId, InstructionId, Source, Stage, ValueId};
use crate::run::codes::NO_ENTRY;
use crate::run::fault::{Fault, listed};

#[derive(Clone)]
pub(crate) struct Entry {
    pub name: String,
    pub function: FunctionId,
    pub stage: Option<Stage>,
    /// The variables that an entry point lists.
    pub interface: Vec<ValueId>,
}

/// What the option `entry` may be: the entry points that can be run, and then the other functions.
pub(crate) fn entries(ir: &ir::Module) -> Vec<String> {
    Entry::all(ir).filter(Entry::can_run).map(|entry| entry.name).collect()
}

impl Entry {
    pub fn all(ir: &ir::Module) -> impl Iterator<Item = Self> {
        let mut names = rustc_hash::FxHashSet::default();
        let points =
            ir.entry_points().iter().map(|EntryPoint { name, function, stage, interface }| Self {
                name: ir[*name].into(),
                function: *function,
                stage: Some(*stage),
                interface: interface.clone().unwrap_or_default(),
            });
        let others =
            ir.functions().filter(|&function| !ir.is_entry_point(function)).map(|function| {
                let value = ir.function_value(function);
                // glslang follows a function's name with its signature.
                let name = ir.name(value).and_then(|name| name.split('(').next());
                let name = name.filter(|name| !name.is_empty()).or_else(|| ir.source_id(value));
                Self {
                    name: name.unwrap_or_default().into(),
                    function,
                    stage: None,
                    interface: Vec::new(),
                }
            });
        let with_bodies = points.chain(others).filter(|entry| ir.body(entry.function).is_some());
        with_bodies.map(move |entry| match ir.source_id(ir.function_value(entry.function)) {
            Some(id) if !names.insert(entry.name.clone()) => Self { name: id.into(), ..entry },
            _ => entry,
        })
    }

    fn can_run(&self) -> bool {
        !matches!(self.stage, Some(Stage::Other(_)))
    }

    /// By an entry point's name, or by a function's name or id.
    pub fn choose(ir: &ir::Module, wanted: Option<&str>) -> Lowered<Self> {
        let chosen = match wanted {
            Some(wanted) => Self::all(ir).find(|entry| entry.name == wanted).or_else(|| {
                Self::all(ir).find(|entry| {
                    let value = ir.function_value(entry.function);
                    [ir.name(value), ir.source_id(value)].contains(&Some(wanted))
                })
            }),
            None if ir.entry_points().is_empty() => {
                Self::all(ir).next().filter(|_| Self::all(ir).count() == 1)
            }
            None => {
                let points = || Self::all(ir).filter(|entry| entry.stage.is_some());
                points().find(Self::can_run).or_else(|| points().next())
            }
        };
        let chosen = chosen.ok_or_else(|| {
            let problem = match wanted {
                Some(wanted) => format!(
                    "\"{}\" is no entry point and no function",
                    crate::spirv::shorten(wanted)
                ),
                None => "the module has no entry point".into(),
            };
            let known = listed(entries(ir).into_iter())
                .map(|known| format!("; the entry can be one of {known}"));
            Fault::new(NO_ENTRY, problem + &known.unwrap_or_default())
        })?;
        match chosen.stage.filter(|_| !chosen.can_run()) {
            Some(stage) => {
                let stage = stage
                    .model()
                    .map_or("its stage".into(), |model| format!("the stage {model:?}"));
                Err(cannot_run(format!(
                    "{} cannot be run: {stage} is not modelled, only compute, fragment and vertex shaders and kernels",
                    chosen.name
                )))
            }
            None => Ok(chosen),
        }
    }
}

/// The functions that an entry may call, itself first, and the values that they use.
pub(super) struct Reach {
    pub functions: Vec<FunctionId>,
    pub used: EntitySet<ValueId>,
}

impl Reach {
    pub fn from(ir: &ir::Module, entry: &Entry) -> Self {
        let mut reach = Self { functions: vec![entry.function], used: EntitySet::new() };
        reach.used.insert(ir.function_value(entry.function));
        let mut next = 0;
        while let Some(body) = reach.functions.get(next).and_then(|&function| ir.body(function)) {
            ir.nested_instructions(body).for_each(|instruction| reach.add(ir, instruction));
            next += 1;
        }
        let root: Vec<_> = ir.instructions(BlockId::ROOT).collect();
        for &instruction in root.iter().rev() {
            if ir.results(instruction).iter().any(|&result| reach.used.contains(result)) {
                ir.spirv_operands(instruction)
                    .into_iter()
                    .for_each(|value| _ = reach.used.insert(value));
            }
        }
        reach
    }

    fn add(&mut self, ir: &ir::Module, instruction: InstructionId) {
        for operand in ir.all_operands(instruction).chain(ir.stated(instruction).iter().copied()) {
            let value = ir.value(operand);
            if self.used.insert(value)
                && let Source::Function(function) = ir.source(value)
                && ir.body(function).is_some()
            {
                self.functions.push(function);
            }
        }
    }
}
