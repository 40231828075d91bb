//! The capabilities that change the rules of control flow.

use super::placement::is_merge;
use crate::spirv::{Capability, InstructionIndex, Module, Op, grammar};

#[derive(Clone, Copy, Default)]
pub(super) struct Capabilities {
    /// Whether Shader is declared or implied. A function that is pasted without its module declares
    /// nothing, and there a merge instruction is the sign of a shader.
    pub structured: bool,
    bindless_textures: bool,
}

impl Capabilities {
    pub fn of(module: &Module, globals: &[InstructionIndex]) -> Self {
        let declarations = globals.iter().filter(|&&index| {
            matches!(module[index].op, Some(Op::Capability | Op::ConditionalCapabilityINTEL))
        });
        let mut work: Vec<u32> = declarations
            .filter_map(|&index| Some(module.arguments(index).last()?.word()))
            .collect();
        let mut found = Self::default();
        if work.is_empty() {
            found.structured =
                module.instructions.values().any(|instruction| is_merge(instruction.op));
        }
        while let Some(capability) = work.pop() {
            found.structured |= capability == Capability::Shader as u32;
            found.bindless_textures |= capability == Capability::BindlessTextureNV as u32;
            work.extend(grammar::implied_capabilities(capability));
        }
        found
    }

    /// What a value of the type that `op` declares is, if no phi may yield one.
    pub fn barred_from_phis(self, op: Op) -> Option<&'static str> {
        match op {
            Op::TypeVoid => Some("void"),
            _ if self.bindless_textures => None,
            Op::TypeSampledImage => Some("a sampled image"),
            Op::TypeImage if self.structured => Some("an image in a shader"),
            Op::TypeSampler if self.structured => Some("a sampler in a shader"),
            _ => None,
        }
    }
}
