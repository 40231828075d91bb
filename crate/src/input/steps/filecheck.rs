//! The expectations of a FileCheck or Effcee test: lines of assembly in comments.

use rustc_hash::FxHashMap;

use crate::input::line::{self, anchor};
use crate::input::view::Edits;
use crate::spirv::shorten;
use crate::text::Span;

const SUFFIXES: [&str; 7] = ["-NEXT", "-DAG", "-LABEL", "-SAME", "-NOT", "-EMPTY", "-COUNT"];

/// Such as `// CHECK-NEXT: OpReturn`.
struct Directive<'a> {
    prefix: &'a str,
    suffix: &'a str,
    pattern: &'a str,
}

fn directive(line: &str) -> Option<Directive<'_>> {
    let comment = line.trim_start().trim_start_matches(['/', ';', '#']).trim_start();
    let is_in_name =
        |next: char| next.is_ascii_uppercase() || next.is_ascii_digit() || "-_".contains(next);
    let (name, rest) = comment.split_at(comment.find(|next| !is_in_name(next))?);
    let pattern = rest
        .strip_prefix(':')
        .filter(|_| name.starts_with(|first: char| first.is_ascii_uppercase()))?;
    let suffix = SUFFIXES.iter().find_map(|&suffix| Some((name.rfind(suffix)?, suffix)));
    let (end, suffix) = suffix.unwrap_or((name.len(), ""));
    Some(Directive { prefix: &name[..end], suffix, pattern })
}

/// The prefix with the most instructions, unless the test has assembly of its own to be read.
fn chosen_prefix(text: &str) -> Option<&str> {
    if !text.contains("CHECK") && !text.contains("FileCheck") {
        return None;
    }
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for (_, line) in line::split(text).filter(|(_, line)| anchor(line).is_some()) {
        match directive(line) {
            Some(directive) => *counts.entry(directive.prefix).or_default() += 1,
            None if line::is_attempt(line) && line::instruction(line).is_some() => return None,
            None => {}
        }
    }
    counts.into_iter().max_by_key(|&(prefix, count)| (count, prefix)).map(|(prefix, _)| prefix)
}

/// Keeps the patterns of one prefix. A pattern need only match the start of a line, and lines may
/// lie between two, so each gets dots.
pub(super) fn directives(text: &str, edits: &mut Edits) {
    let Some(prefix) = chosen_prefix(text) else { return };
    // Where the last pattern ends, if its dots are still to come.
    let mut open = None;
    let mut in_string = false;
    for (start, line) in line::split(text) {
        let is_wanted = |found: &Directive| found.prefix == prefix && found.suffix != "-NOT";
        let Some(Directive { suffix, pattern, .. }) = directive(line).filter(is_wanted) else {
            continue;
        };
        let (from, to) = (start + line.len() - pattern.len(), start + line.trim_end().len());
        let joint = match open {
            None => {
                let span = Span::new(start, from);
                let prefix = shorten(prefix);
                edits.note(
                    span,
                    format!(
                        "this is a test: its {prefix} lines are read, and the rest is passed over"
                    ),
                );
                ""
            }
            Some(_) if suffix == "-SAME" => " ",
            Some(_) if in_string => "\n",
            Some(_) => " ...\n",
        };
        edits.replace(open.unwrap_or(0), from, joint);
        in_string ^= pattern.matches('"').count() % 2 == 1;
        open = Some(to.max(from));
    }
    if let Some(end) = open {
        edits.replace(end, text.len(), " ...");
    }
}
