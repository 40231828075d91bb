//! Holds the compact text against the IR, by its spans alone. Nothing here asks the folding or
//! `dataflow`, so a mistake of theirs shows.

mod conflicts;

use std::fs;
use std::path::Path;

use self::conflicts::{may_conflict, reads_constants};
use crate::diagnostic::Findings;
use crate::ir::{BlockId, Effect, Event, InstructionId, Kind, Module, Owner, Target};
use crate::print::Printed;
use crate::text::Span;
use crate::{Input, Pass, ReadOptions, View, pipeline};

type Verdict = Result<(), String>;

/// The IR of a module, and its text in Tint's notation and in the compact view.
fn both_views(bytes: &[u8], passes: &[Pass]) -> Option<(Module, Printed, Printed)> {
    let text = String::from_utf8_lossy(bytes);
    let input = if bytes.contains(&0) { Input::Binary(bytes) } else { Input::Text(&text) };
    let options = |view| ReadOptions { view, passes: passes.into(), ..ReadOptions::default() };
    let (findings, done) = (&mut Findings::default(), &mut |_| {});
    let checked = pipeline::check(input, findings, done);
    let built = pipeline::build(&checked, &options(View::Tint), findings, done)?;
    let [tint, compact] = [View::Tint, View::Compact]
        .map(|view| pipeline::show(&checked, &built, &options(view), findings, done));
    Some((built.ir, tint?.printed, compact?.printed))
}

fn check(ir: &Module, tint: &Printed, compact: &Printed) -> Verdict {
    has_everything(ir, tint, compact)?;
    let braces = enclosing_braces(&compact.text);
    ir.walk_all().try_for_each(|event| match event {
        Event::Enter(block) if block != BlockId::ROOT => {
            stays_in_its_braces(ir, compact, &braces, block)?;
            keeps_its_order(ir, compact, block)
        }
        _ => Ok(()),
    })
}

/// All that Tint's notation prints has a place and the same name, and each operand is its value.
fn has_everything(ir: &Module, tint: &Printed, compact: &Printed) -> Verdict {
    let is_placed = |span: Span| !span.is_empty() && span.end as usize <= compact.text.len();
    for event in ir.walk_all() {
        let (receivers, holds, shown) = match event {
            Event::Enter(block) if block != BlockId::ROOT => {
                let holds = is_placed(compact.blocks[block])
                    && tint.block_name(block) == compact.block_name(block);
                (ir.receivers(Target::Block(block)), holds, tint.blocks[block])
            }
            Event::Close(control) => {
                let holds = is_placed(compact.controls[control])
                    && tint.control_name(control) == compact.control_name(control);
                (&[][..], holds, tint.controls[control])
            }
            Event::Instruction(instruction) => {
                let shows_its_value = |operand| {
                    let (value, text) =
                        (ir.value(operand), compact.operands[operand].of(&compact.text));
                    ir.constant(value).is_some()
                        || bare(text) == bare(compact.values[value].of(&compact.text))
                };
                let holds = is_placed(compact.instructions[instruction])
                    && (ir.all_operands(instruction))
                        .all(|it| is_placed(compact.operands[it]) && shows_its_value(it));
                (ir.results(instruction), holds, tint.instructions[instruction])
            }
            _ => continue,
        };
        if !holds || receivers.iter().any(|&it| tint.value_name(it) != compact.value_name(it)) {
            return Err(format!("`{}` lacks its place or its name", shown.of(&tint.text)));
        }
    }
    Ok(())
}

fn bare(text: &str) -> &str {
    text.trim_start_matches(['(', '*', '&']).trim_end_matches(')')
}

/// For each offset, that of the innermost brace that is open there.
fn enclosing_braces(text: &str) -> Vec<u32> {
    let (mut open, mut quoted_until, mut is_escaped) = (vec![0], None, false);
    let enclosing = (0..).zip(text.bytes()).map(|(at, byte)| {
        let before = open[open.len() - 1];
        match (quoted_until, byte) {
            (Some(b'"'), _) if std::mem::take(&mut is_escaped) => {}
            (Some(b'"'), b'\\') => is_escaped = true,
            (Some(end), _) => quoted_until = Some(end).filter(|_| byte != end),
            (None, b'"') => quoted_until = Some(b'"'),
            (None, b'#') => quoted_until = Some(b'\n'),
            (None, b'{') => open.push(at),
            (None, b'}') => _ = open.pop(),
            _ => {}
        }
        before
    });
    enclosing.collect()
}

/// Where an instruction is carried out: in its own text, and at each use that does not name it and
/// so seems to read again what may have changed.
fn occurrences(ir: &Module, printed: &Printed, instruction: InstructionId) -> Vec<Span> {
    let own = printed.instructions[instruction];
    let folded = ir.results(instruction).iter().filter(|&&result| {
        printed.values[result] == own
            && ir.effect(instruction) == Effect::Reads
            && !reads_constants(ir, instruction)
    });
    folded.flat_map(|&it| ir.uses(it)).map(|it| printed.operands[it]).chain([own]).collect()
}

/// A block that has no braces of its own comes after its control, in the same braces as that.
fn stays_in_its_braces(ir: &Module, printed: &Printed, braces: &[u32], block: BlockId) -> Verdict {
    let (brace, after) = match (printed.blocks[block], ir.owner(block)) {
        (own, _) if own.of(&printed.text) == "{" => (own.start, own.end),
        (_, Owner::Control(control)) => {
            let head = printed.instructions[ir.control_instruction(control)];
            (braces[head.start as usize], head.end)
        }
        _ => return Err("a function has no braces".into()),
    };
    let code = ir.instructions(block).filter(|&it| !matches!(ir.kind(it), Kind::Terminator(_)));
    let mut spans = code.flat_map(|instruction| occurrences(ir, printed, instruction));
    match spans.find(|span| braces[span.start as usize] != brace || span.start < after) {
        Some(span) => Err(format!("`{}` has left its block", span.of(&printed.text))),
        None => Ok(()),
    }
}

/// An instruction is done where its text ends. Of two that stand side by side in one line, either
/// may be taken to come first.
fn keeps_its_order(ir: &Module, printed: &Printed, block: BlockId) -> Verdict {
    let is_control = |it| matches!(ir.kind(it), Kind::Control(_));
    let line_end =
        |span: Span| printed.text[span.end as usize..].find('\n').map(|it| it as u32 + span.end);
    // What has been seen, in the order of the ends of its lines.
    let mut seen: Vec<(Option<u32>, Span, InstructionId)> = Vec::new();
    for later in ir.instructions(block).filter(|&it| !matches!(ir.kind(it), Kind::Terminator(_))) {
        let spans = occurrences(ir, printed, later);
        for &span in &spans {
            let first = seen.partition_point(|&(end, ..)| end < line_end(span));
            for &(_, before, earlier) in &seen[first..] {
                let is_inside = span.start <= before.start && before.end <= span.end;
                let matters =
                    is_control(earlier) || is_control(later) || may_conflict(ir, earlier, later);
                if !is_inside && matters {
                    let [before, span] = [before, span].map(|it| it.of(&printed.text));
                    return Err(format!("`{before}` does not come before `{span}`"));
                }
            }
        }
        for span in spans {
            let at = seen.partition_point(|&(end, ..)| end <= line_end(span));
            seen.insert(at, (line_end(span), span, later));
        }
    }
    Ok(())
}

/// Gives how many texts were checked.
fn check_files(paths: impl Iterator<Item = std::path::PathBuf>) -> usize {
    let (mut count, mut faults) = (0, Vec::new());
    for path in paths {
        for passes in [&[][..], &[Pass::Inline, Pass::PromoteVars, Pass::RemoveDead]] {
            let views = both_views(&fs::read(&path).unwrap(), passes);
            let verdict = views.map(|(ir, tint, compact)| check(&ir, &tint, &compact));
            count += usize::from(verdict.is_some());
            if let Some(Err(fault)) = verdict {
                faults.push(format!("{} {passes:?}: {fault}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{} of {count} fail:\n{}", faults.len(), faults.join("\n"));
    count
}

#[test]
fn the_test_modules_are_whole_and_in_order() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests");
    let folders = ["compact", "examples", "structure", "notation", "variables", "routes", "valid"];
    let entries = folders.iter().flat_map(|folder| fs::read_dir(top.join(folder)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    assert!(
        check_files(paths.filter(|path| path.extension().is_some_and(|it| it == "spvasm"))) > 100
    );
}

/// `MANIFEST=corpus/MANIFEST.tsv cargo test --lib compact -- --ignored`.
#[test]
#[ignore = "it needs a corpus"]
fn the_corpus_is_whole_and_in_order() {
    let manifest = std::env::var("MANIFEST").unwrap();
    let rows = fs::read_to_string(&manifest).unwrap();
    let names = rows.lines().skip(1).filter_map(|row| row.split('\t').next());
    let count = check_files(names.map(|name| Path::new(&manifest).with_file_name(name)));
    println!("{count} texts are whole and in order");
    assert!(count > 0);
}

#[test]
fn the_check_notices_what_is_missing_or_has_moved() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/compact/order.spvasm");
    let verdict = |damage: &dyn Fn(&mut Printed, InstructionId)| {
        let (ir, tint, mut compact) = both_views(&fs::read(&path).unwrap(), &[]).unwrap();
        let old = ir.values.keys().find(|&it| ir.source_id(it) == Some("%old")).unwrap();
        let crate::ir::Source::Result(load, _) = ir.source(old) else { panic!() };
        damage(&mut compact, load);
        check(&ir, &tint, &compact).err().unwrap_or_default()
    };
    let moved_to = |text: &'static str| {
        move |printed: &mut Printed, load| {
            let at = printed.text.find(text).unwrap();
            printed.instructions[load] = Span::new(at, at + 1);
        }
    };
    assert_eq!(verdict(&|_, _| {}), "");
    assert!(
        verdict(&|it, load| it.instructions[load] = Span::default()).contains("lacks its place")
    );
    assert!(verdict(&moved_to("b = %old")).contains("does not come before"));
    assert!(verdict(&moved_to("b = %outside")).contains("has left its block"));
}
