//! Writes the IR as SPIR-V.
//!
//! It keeps the ids of the module that was read. A function whose control flow is as the reader
//! left it gets its own graph back, and any other is first [lowered](lower) to what SPIR-V can say.
//! What has been written comes out the same when it is read and written again.

pub(crate) mod codes;
mod declarations;
mod error;
mod functions;
mod graph;
mod header;
mod instructions;
mod lower;
mod output;
mod remarks;
mod types;

pub use error::WriteError;

use self::graph::Graph;
use self::output::Writer;
use crate::ir::Module;
use crate::sort::SharedSort;
use crate::spirv::numbering::{self, Numbers};

impl Module {
    /// The module as a little-endian SPIR-V binary. It need not have been propagated.
    ///
    /// A module that was built is written for SPIR-V 1.3, with the capabilities that it needs. Its
    /// buffers are laid out by WGSL's rules, and one that has no `@binding_point` gets the next free
    /// binding of set 0.
    ///
    /// # Errors
    ///
    /// If the module does not [verify](Self::verify), a definition does not dominate its use, or
    /// something in it has no meaning in SPIR-V, such as a built-in function of an unknown name.
    pub fn write(&self) -> Result<Vec<u8>, WriteError> {
        let mut module = self.clone();
        if let Some(error) = module.verify_before_propagation().into_iter().next() {
            return Err(WriteError { message: error.message, instruction: error.instruction });
        }
        module.withdraw();
        let assembly = module.origins.assembly.as_ref();
        let numbers = assembly.map(|assembly| numbering::kept(&assembly.module, None));
        write(module, &numbers.unwrap_or_default())
    }
}

/// `ir` has not been propagated. `numbers` has those of the ids of the module that it was read from.
pub(crate) fn write(mut ir: Module, numbers: &Numbers) -> Result<Vec<u8>, WriteError> {
    if let Some(function) = ir.functions().find(|&function| ir.function(function).is_left_out) {
        let name = ir.source_id(ir.function_value(function)).unwrap_or_default();
        return Err(WriteError::new(format!("the function {name} could not be read")));
    }
    lower::lower(&mut ir)?;
    let mut functions: Vec<_> =
        ir.functions().map(|function| (function, Graph::new(&mut ir, function))).collect();
    // SPIR-V wants the functions that are only declared first.
    functions.shared_sort_by_key(|(_, graph)| graph.is_some());

    let mut writer = Writer::new(&ir, numbers);
    let mut trailing = writer.declarations().into_iter().peekable();
    for (function, graph) in &functions {
        let start = writer.origin_of_value(ir.function_value(*function));
        while let Some((_, item)) = trailing.next_if(|&(index, _)| Some(index) < start) {
            writer.declare(item);
        }
        writer.function(*function, graph.as_ref());
    }
    trailing.for_each(|(_, item)| writer.declare(item));
    writer.header();
    writer.finish()
}
