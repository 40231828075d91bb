//! The IR's text alone, in as little memory as that takes: what the command prints by default.
//!
//! Nothing can be asked about it afterwards, so each stage's results are freed once no later stage
//! reads them. A wasm memory never shrinks, but the text's chunks fill the room that they leave.

use std::sync::Arc;

use crate::diagnostic::Findings;
use crate::input::Loaded;
use crate::trace::Naming;
use crate::{Diagnostic, ReadOptions, View, pipeline, print};

pub(crate) struct Printout {
    pub diagnostics: Vec<Diagnostic>,
    /// The text of [`Reading::ir`](crate::Reading::ir), in chunks of whole lines.
    pub chunks: Vec<String>,
}

impl Printout {
    /// `findings` are those of loading the module.
    pub fn new(loaded: Loaded, mut findings: Findings, options: &ReadOptions) -> Self {
        let loaded = Loaded { text: Arc::default(), ..loaded };
        let mut checked = pipeline::check_loaded(loaded, &mut findings, &mut |_| {});
        let built = pipeline::build(&checked, options, &mut findings, &mut |_| {});
        let chunks = built.and_then(|mut built| {
            // Tint's notation of a sound module shows nothing of where its parts came from.
            if options.view == View::Tint
                && !options.source_lines
                && checked.program.faulty.is_empty()
            {
                checked.program = Default::default();
                built.ir.origins.keep_only_names();
            }
            let naming = Naming::for_printing(&checked, &built, options);
            print::chunks(&built.ir, &naming).map_err(|error| findings.add(error.into())).ok()
        });
        Self { diagnostics: findings.locate(&checked.lines), chunks: chunks.unwrap_or_default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Input, Names, input, read};

    #[test]
    fn it_has_the_text_and_the_diagnostics_of_a_reading() {
        let sum = |n| format!("%v{} = OpIAdd %int %v{n} %v0\n", n + 1);
        for last in ["%v5000", "%missing"] {
            let text = format!(
                "OpCapability Kernel\n%int = OpTypeInt 32 0\n%pair = OpTypeStruct %int %int
                %fn = OpTypeFunction %int %int\n%f = OpFunction %int None %fn
                %v0 = OpFunctionParameter %int\n%entry = OpLabel\n{}OpReturnValue {last}\nOpFunctionEnd",
                (0..5000).map(sum).collect::<String>()
            );
            for (names, view) in [
                (Names::Tint, View::Tint),
                (Names::Source, View::Tint),
                (Names::Source, View::Compact),
            ] {
                let options = ReadOptions { names, view, ..ReadOptions::default() };
                let mut findings = Findings::default();
                let loaded = input::load(Input::Text(&text), &mut findings);
                let Printout { diagnostics, chunks } = Printout::new(loaded, findings, &options);
                let reading = read(Input::Text(&text), &options);
                assert_eq!((chunks.concat(), diagnostics), (reading.ir, reading.diagnostics));
                assert!(view == View::Compact || chunks.len() > 1);
                assert!(chunks.iter().all(|chunk| chunk.ends_with('\n')));
            }
        }
    }
}
