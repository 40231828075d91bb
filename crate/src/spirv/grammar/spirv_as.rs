//! Holds the operands of every opcode and enumerant to `spirv-as`, since the grammar changes under
//! names that stay. `.ci/run` runs it.

use std::io::Write;
use std::process::{Command, Stdio};

use super::{Count, Entry, Enumeration, Kind, Slot, Table};

const HEADER_BYTES: usize = 20;

const KNOWN_DIFFERENCES: [&str; 3] = [
    // spirv-as also holds the width to the encoding.
    "OpTypeFloat 1 ",
    // It takes half a pair.
    "OpPhi %id %id %id %id",
    // It has no name for this empty mask.
    "OpCooperativeMatrixReduceEXT %id %id None",
];

/// Operands for the slots. None if one of them depends on the rest of a module.
fn operands(slots: &[Slot]) -> Option<Vec<String>> {
    let mut words = Vec::new();
    for slot in slots {
        match slot.kind {
            Kind::Result => {}
            Kind::ResultType | Kind::Id => words.push("%id".into()),
            Kind::Integer => words.push("1".into()),
            Kind::Float => words.push("1.5".into()),
            Kind::String => words.push("\"GLSL.std.450\"".into()),
            Kind::IdAndInteger => words.push("%id 1".into()),
            Kind::IdAndId => words.push("%id %id".into()),
            Kind::Enumerant(of) => words.extend(enumerant(of.table().entries().next()?)?),
            Kind::Constant | Kind::Case | Kind::ExtendedOpcode | Kind::Opcode => return None,
        }
    }
    Some(words)
}

fn enumerant(entry: Entry) -> Option<Vec<String>> {
    Some([vec![entry.name().into()], operands(entry.slots())?].concat())
}

/// The instruction as it is, with each of its last operands left off, and with one more.
fn variants(opcode: Entry, operands: &[String], droppable: usize) -> Vec<String> {
    let result = if opcode.result_position().is_some() { "%result = " } else { "" };
    let line = |count| format!("{result}Op{} {}", opcode.name(), operands[..count].join(" "));
    let longer = ["%id", "1", "None"].map(|more| format!("{} {more}", line(operands.len())));
    (operands.len().saturating_sub(droppable)..=operands.len()).map(line).chain(longer).collect()
}

fn opcode_lines(opcode: Entry) -> Option<Vec<String>> {
    let optional = opcode.slots().iter().filter(|slot| slot.count != Count::One).count();
    Some(variants(opcode, &operands(opcode.slots())?, optional + 1))
}

/// Each enumerant stands in the first instruction that ends in its enumeration.
fn enumerant_lines(enumeration: Enumeration) -> Option<Vec<String>> {
    let (opcode, before) = Table::OPCODES.entries().find_map(|opcode| {
        let (last, before) = opcode.slots().split_last()?;
        (last.kind == Kind::Enumerant(enumeration)).then_some((opcode, operands(before)?))
    })?;
    let all = enumeration.table().entries().filter_map(enumerant);
    Some(all.flat_map(|words| variants(opcode, &[&before[..], &words].concat(), 1)).collect())
}

fn spirv_as(line: &str) -> Option<Vec<u8>> {
    let mut command = Command::new("spirv-as");
    command.args(["-", "-o", "-"]).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(line.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    output.status.success().then(|| output.stdout[HEADER_BYTES..].into())
}

#[test]
#[ignore = "it needs spirv-as on PATH"]
fn every_signature_is_that_of_spirv_as() {
    let opcodes = Table::OPCODES.entries().filter_map(opcode_lines);
    let mut lines: Vec<_> =
        opcodes.chain(Enumeration::all().filter_map(enumerant_lines)).flatten().collect();
    assert!(lines.len() > 5000);
    lines.retain(|line| !KNOWN_DIFFERENCES.iter().any(|known| line.contains(known)));
    lines.retain(|line| {
        let ours = crate::assemble(line, &Default::default());
        ours.ok.then(|| ours.binary[HEADER_BYTES..].into()) != spirv_as(line)
    });
    assert!(lines.is_empty(), "these assemble otherwise:\n{}", lines.join("\n"));
}
