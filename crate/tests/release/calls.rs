//! `read`, `assemble` and `disassemble`, with every option and every field of their results.

use spirv_throughline::{
    AssembleOptions, Assembled, Diagnostic, DisassembleOptions, Disassembled, Edge, Hop, Input,
    Names, Pass, Place, Range, ReadOptions, Reading, Related, Severity, Trace, UnknownOption,
    Version, assemble, disassemble, read,
};

use crate::module_text;

fn text_at(text: &str, Range { line, column, end_line, end_column }: Range) -> &str {
    assert_eq!(line, end_line);
    &text.lines().nth(line as usize - 1).unwrap()[column as usize - 1..end_column as usize - 1]
}

#[test]
fn a_reading_ties_the_two_texts() {
    let (text, mut options) = (module_text("multi-exit"), ReadOptions::default());
    options.names = "source".parse().unwrap();
    let Reading { ok, assembly, ir, diagnostics, traces, links, .. } =
        read(Input::Text(&text), &options);
    assert_eq!((ok, &assembly, diagnostics), (true, &text, vec![]));
    let [Trace { id, definition, hops, uses, stores: None, loads: None, .. }] = &traces[..] else {
        panic!("{traces:?}")
    };
    let [Hop { control, exits, arrives, into: None, .. }] = &hops[..] else { panic!("{hops:?}") };
    let in_ir = |place: &Place| text_at(&ir, place.ir.unwrap());
    assert_eq!((id.as_str(), control.as_str()), ("%sum", "loop_1"));
    assert_eq!((in_ir(definition), text_at(&assembly, definition.assembly)), ("%sum", "%sum"));
    assert_eq!(exits.iter().map(|exit| exit.assembly.line).collect::<Vec<_>>(), [24, 26]);
    assert_eq!((in_ir(arrives), in_ir(&uses[0])), ("%sum_1", "%sum_1"));
    assert_eq!(links[definition.ir.unwrap().line as usize - 1], 20u32);
}

#[test]
fn a_promoted_variable_has_stores_and_loads() {
    let (text, mut options) = (module_text("loop-with-several-exits"), ReadOptions::default());
    options.passes = vec!["promote-vars".parse::<Pass>().unwrap()];
    let traces = read(Input::Text(&text), &options).traces;
    let variable = traces.iter().find(|trace| trace.stores.is_some()).unwrap();
    for (places, opcode) in [(&variable.stores, "OpStore"), (&variable.loads, "OpLoad")] {
        let line = places.as_ref().unwrap()[0].assembly.line;
        assert!(text.lines().nth(line as usize - 1).unwrap().contains(opcode));
    }
}

#[test]
fn a_bad_branch_has_a_place_an_edge_and_a_related_place() {
    let text = module_text("multi-exit").replacen("OpBranch %after", "OpBranch %body", 1);
    let reading = read(Input::Text(&text), &ReadOptions::default());
    let Diagnostic {
        severity,
        code,
        message,
        line,
        column,
        end_line,
        end_column,
        related,
        edge,
        ..
    } = reading.diagnostics[0].clone();
    let is_error = match severity {
        Severity::Error => true,
        Severity::Warning | Severity::Note => false,
    };
    assert_eq!((reading.ok, is_error, code), (false, true, "back-edge-to-non-loop"));
    assert_eq!(text_at(&text, Range { line, column, end_line, end_column }), "%body");
    assert_eq!(edge, Some(Edge { from: "%left".into(), to: "%body".into() }));
    assert!(message.contains("%left"));
    let Related { message, line, column, end_line, end_column, .. } = related[0].clone();
    assert_eq!(text_at(&text, Range { line, column, end_line, end_column }), "%body");
    assert!(message.contains("%body"));
}

#[test]
fn assembling_and_disassembling() {
    let mut options = AssembleOptions::default();
    (options.version, options.preserve_numeric_ids) = (Some(Version { major: 1, minor: 3 }), true);
    let Assembled { ok, binary, diagnostics, .. } = assemble("%7 = OpTypeFloat 32", &options);
    assert_eq!((ok, diagnostics), (true, vec![]));
    assert_eq!(binary[..8], [3, 2, 0x23, 7, 0, 3, 1, 0]);
    assert_eq!(binary[20..], [22, 0, 3, 0, 7, 0, 0, 0, 32, 0, 0, 0]);

    let mut options = DisassembleOptions::default();
    assert!(disassemble(&binary, &options).assembly.ends_with("%float = OpTypeFloat 32\n"));
    options.raw_ids = true;
    let Disassembled { ok, assembly, diagnostics, .. } = disassemble(&binary, &options);
    assert_eq!((ok, diagnostics), (true, vec![]));
    assert!(assembly.ends_with("%7 = OpTypeFloat 32\n"));
}

#[test]
fn a_binary_reads_as_its_text_does() {
    let text = module_text("multi-exit");
    let binary = assemble(&text, &AssembleOptions::default()).binary;
    let [from_text, from_binary] = [Input::Text(&text), Input::Binary(&binary)].map(|input| {
        let is_text = match input {
            Input::Text(_) => true,
            Input::Binary(_) => false,
        };
        let reading = read(input, &ReadOptions::default());
        assert_eq!(reading.assembly == text, is_text);
        reading.ir
    });
    assert!(from_text.contains("exit_loop") && from_text == from_binary);
}

#[test]
fn options_are_parsed_from_their_names() {
    let is_source = |names| match names {
        Names::Tint => false,
        Names::Source => true,
    };
    assert!(!is_source(Names::default()) && !is_source("tint".parse().unwrap()));
    let error: UnknownOption = "fast".parse::<Pass>().unwrap_err();
    assert!(error.to_string().contains("promote-vars"));
}
