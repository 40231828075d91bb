//! What is written is valid, computes the same, and stays as it is when it is written again.

use std::collections::HashSet;

use proptest::prelude::*;
use spirv_throughline::ide::Analysis;
use spirv_throughline::{
    AssembleOptions, Input, Names, Pass, RunOptions, Value, Version, WriteOptions, assemble, read,
    write,
};

use crate::folders::modules;
use crate::spirv_val::validate;
use crate::trees::{Tree, trees};
use crate::{PIPELINES, options};

const VALID: [&str; 7] =
    ["examples", "structure", "notation", "variables", "routes", "passes", "valid"];

fn written(input: Input, passes: &[Pass]) -> Vec<u8> {
    let mut options = WriteOptions::default();
    options.passes = passes.into();
    let written = write(input, &options);
    assert!(written.ok, "{:?}", written.diagnostics);
    written.binary
}

/// The tree as the builder made it, after each pipeline on that IR, and after each on what was read
/// back. Equal binaries are listed once, with the number of the first.
fn forms(tree: &Tree) -> Vec<(usize, Vec<u8>)> {
    let built = tree.build();
    let plain = built.write().unwrap();
    let both = PIPELINES.iter().flat_map(|&passes| {
        let mut module = built.clone();
        passes.iter().for_each(|&pass| module.run_pass(pass).unwrap());
        module.propagate().unwrap();
        assert_eq!(module.verify(), []);
        [module.write().unwrap(), written(Input::Binary(&plain), passes)]
    });
    let mut seen = HashSet::new();
    both.enumerate().filter(|(_, binary)| seen.insert(binary.clone())).collect()
}

fn output(analysis: &Analysis, input: u32) -> Value {
    let mut options = RunOptions::default();
    let buffer = Value::List(vec![Value::Number(input.into()), Value::Number(0.0)]);
    options.inputs.insert("binding 0.0".into(), buffer);
    let run = analysis.run(&options);
    assert!(run.ok, "{:?}", run.diagnostics);
    match &run.outputs["binding 0.0"] {
        Value::List(members) => members[1].clone(),
        buffer => buffer.get("output").unwrap().clone(),
    }
}

proptest! {
    #![proptest_config(crate::seeded(11, 16))]

    #[test]
    fn what_is_built_and_written_computes_the_same(tree in trees(), inputs in any::<[u32; 2]>()) {
        for (form, binary) in forms(&tree) {
            let analysis = Analysis::new(Input::Binary(&binary), &options(Names::Source, &[]));
            for input in inputs {
                let expected = Value::Number(tree.evaluate(input).into());
                prop_assert_eq!(output(&analysis, input), expected, "form {}:\n{}", form, analysis.reading().ir);
            }
        }
    }

    #[test]
    #[ignore = "it needs spirv-val on PATH"]
    fn spirv_val_accepts_what_is_built_and_written(tree in trees()) {
        for (form, binary) in forms(&tree) {
            prop_assert_eq!(validate(&binary, "vulkan1.1"), Ok(()), "form {}", form);
        }
    }
}

#[test]
fn a_written_module_reads_as_the_same_ir_and_is_written_the_same() {
    let mut count = 0;
    for (path, text) in
        VALID.into_iter().flat_map(modules).filter(|(_, text)| text.contains("OpMemoryModel"))
    {
        if path.ends_with("unknown-terminator.spvasm") {
            let refused = write(Input::Text(&text), &WriteOptions::default()).diagnostics.remove(0);
            assert_eq!((refused.code, refused.line), ("cannot-write", 12));
            continue;
        }
        for passes in PIPELINES {
            let once = written(Input::Text(&text), passes);
            assert!(
                once == written(Input::Binary(&once), &[]),
                "{path:?} with {passes:?} changes when it is written again"
            );
        }
        // SPIR-V 1.6 forbids a branch with equal targets, which some of the texts have.
        let mut older = AssembleOptions::default();
        older.version = Some(Version { major: 1, minor: 5 });
        let given = assemble(&text, &older).binary;
        let [before, after] =
            [Input::Binary(&given), Input::Binary(&written(Input::Binary(&given), &[]))]
                .map(|it| read(it, &options(Names::Tint, &[])).ir);
        assert_eq!(before, after, "{path:?}");
        count += 1;
    }
    assert!(count > 50);
}

#[test]
fn dead_code_is_written_with_no_access_through_an_undefined_pointer() {
    let text = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450
        %bool = OpTypeBool\n%pointer = OpTypePointer Function %bool\n%fn = OpTypeFunction %bool %bool
        %f = OpFunction %bool None %fn\n%c = OpFunctionParameter %bool
        %entry = OpLabel\n%x = OpVariable %pointer Function
        OpSelectionMerge %dead None\nOpBranchConditional %c %left %right
        %left = OpLabel\nOpReturnValue %c\n%right = OpLabel\nOpReturnValue %c
        %dead = OpLabel\nOpSelectionMerge %end None\nOpBranchConditional %c %other %one
        %one = OpLabel\n%copy = OpCopyObject %pointer %x\nOpBranch %end
        %other = OpLabel\nOpStore %copy %c\n%loaded = OpLoad %bool %copy\nOpReturnValue %loaded
        %end = OpLabel\nOpReturnValue %c
        OpFunctionEnd";
    let ir = |input| read(input, &options(Names::Source, &[])).ir;
    assert!(ir(Input::Text(text)).contains("store undef"));
    let binary = written(Input::Text(text), &[]);
    let after = ir(Input::Binary(&binary));
    assert!(
        after.contains("ret undef") && !after.contains("store") && !after.contains("load"),
        "{after}"
    );
}

#[test]
#[ignore = "it needs spirv-val on PATH"]
fn spirv_val_accepts_what_each_pass_makes_of_a_module_that_it_accepts() {
    let mut count = 0;
    for (path, text) in VALID.into_iter().flat_map(modules) {
        if validate(&assemble(&text, &AssembleOptions::default()).binary, "spv1.6").is_ok() {
            for passes in PIPELINES {
                let verdict = validate(&written(Input::Text(&text), passes), "spv1.6");
                assert_eq!(verdict, Ok(()), "{path:?} with {passes:?}");
            }
            count += 1;
        }
    }
    assert!(count > 50, "{count}");
}

#[test]
fn a_slice_keeps_only_the_calls_that_it_needs() {
    let text = include_str!("../../../tests/passes/inline-early-return.spvasm");
    for (value, calls) in [("%x", 0), ("%first", 1), ("%out", 2), ("%double", 2)] {
        let mut wanted = WriteOptions::default();
        wanted.extract = Some(value.into());
        let binary = write(Input::Text(text), &wanted).binary;
        let reading = read(Input::Binary(&binary), &options(Names::Tint, &[]));
        assert_eq!((reading.ok, reading.ir.matches("= call ").count()), (true, calls), "{value}");
    }
}

#[test]
fn a_module_with_errors_is_not_written() {
    for (path, text) in modules("invalid") {
        let written = write(Input::Text(&text), &WriteOptions::default());
        assert!(!written.ok && written.binary.is_empty(), "{path:?}");
        assert_eq!(
            written.diagnostics[0],
            read(Input::Text(&text), &options(Names::Tint, &[])).diagnostics[0]
        );
    }
}

#[test]
fn each_fact_is_written_and_those_that_can_change_a_result_are_printed() {
    let unprinted = [
        "addressing-model",
        "branch-weights",
        "in-bounds",
        "interface",
        "kernel-unroll",
        "kill",
        "memory-model",
        "non-semantic-set",
        "two-entry-names",
    ];
    let pairs = modules("pairs");
    assert_eq!(pairs.len(), 40);
    for [(path, one), (_, other)] in pairs.as_chunks().0 {
        assert!(written(Input::Text(one), &[]) != written(Input::Text(other), &[]), "{path:?}");
        let [one, other] =
            [one, other].map(|it| read(Input::Text(it), &options(Names::Tint, &[])).ir);
        let is_unprinted = unprinted.iter().any(|name| path.ends_with(format!("{name}-a.spvasm")));
        assert_eq!(one == other, is_unprinted, "{path:?}");
    }
}
