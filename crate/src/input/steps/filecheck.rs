//! The expectations of a FileCheck or Effcee test: lines of assembly in comments, with patterns.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::input::line::{self, anchor, is_word_character};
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

/// `[[x:pattern]]` and `[[x]]` become the id `%x`, a pattern for any id becomes a new id, and any
/// other pattern becomes dots.
pub(super) fn variables(text: &str, edits: &mut Edits) {
    if !text.contains("[[") && !text.contains("{{") {
        return;
    }
    let spelt = text.split('%').skip(1).map(line::leading_word);
    let mut names = Names { taken: spelt.map(String::from).collect(), ..Names::default() };
    for (start, line) in line::split(text).filter(|(_, line)| anchor(line).is_some()) {
        let mut at = 0;
        while let Some((open, close)) = next_pattern(line, at) {
            let (inside, after) = (&line[open + 2..close - 2], &line[close..]);
            // The start and the end of an id may be spelt out, as in `%bb{{[0-9]+}}`.
            let word = at + line[at..open].trim_end_matches(is_word_character).len();
            let from = line[at..word].strip_suffix('%').map_or(open, |before| at + before.len());
            let is_result = after.trim_start().starts_with('=');
            let is_id = from < open || is_result || inside.contains('%');
            let (name, pattern) = match inside.trim_start_matches(['#', '$']).split_once(':') {
                Some((name, pattern)) => (name, Some(pattern)),
                None => (inside.trim_start_matches(['#', '$']), None),
            };
            let is_variable = line[open..].starts_with("[[")
                && !name.is_empty()
                && name.chars().all(is_word_character);
            let with = match is_variable {
                true if pattern.is_some()
                    && !is_id
                    && pattern.is_some_and(|pattern| !pattern.contains(['.', 'S'])) =>
                {
                    names.literal(name)
                }
                true => names.variable(name, pattern.is_some(), is_result, is_id),
                false if is_id => names.fresh("any"),
                false if inside.trim_matches(['$', '^', ' ', '*', '+']).is_empty() => " ".into(),
                false => " ... ".into(),
            };
            at = close + if with.starts_with('%') { line::leading_word(after).len() } else { 0 };
            edits.replace(start + from, start + at, &with);
        }
    }
}

/// The start and the end of the next `[[…]]` or `{{…}}` outside a string.
fn next_pattern(line: &str, from: usize) -> Option<(usize, usize)> {
    let mut in_string = false;
    let open = (from..line.len()).find(|&at| {
        in_string ^= line.as_bytes()[at] == b'"';
        !in_string && matches!(line.as_bytes()[at..], [b'[', b'[', ..] | [b'{', b'{', ..])
    })?;
    let closing = if line[open..].starts_with('[') { "]]" } else { "}}" };
    let close = open + 2 + line[open + 2..].find(closing)?;
    // A pattern may end in a bracket of its own.
    Some((open, line.len() - line[close..].trim_start_matches(&closing[..1]).len()))
}

#[derive(Default)]
struct Names<'a> {
    /// Without their `%`.
    taken: FxHashSet<String>,
    /// Each variable's id, and whether an instruction has that as its result. None for a literal.
    variables: FxHashMap<&'a str, Option<(String, bool)>>,
}

impl<'a> Names<'a> {
    /// A variable that is captured again, after it has been a result, stands for another id.
    fn variable(
        &mut self,
        name: &'a str,
        is_captured: bool,
        is_result: bool,
        is_id: bool,
    ) -> String {
        let (id, was_result) = match self.variables.get(name) {
            Some(None) if !is_id && !is_captured => return self.literal(name),
            Some(Some((id, was_result))) if !(is_captured && *was_result) => {
                (id.clone(), *was_result)
            }
            _ => (self.fresh(name), false),
        };
        self.variables.insert(name, Some((id.clone(), was_result || is_result)));
        id
    }

    fn literal(&mut self, name: &'a str) -> String {
        self.variables.insert(name, None);
        " ... ".into()
    }

    fn fresh(&mut self, stem: &str) -> String {
        let numbered = (self.taken.len()..).map(|number| format!("{stem}_{number}"));
        let mut candidates = std::iter::once(stem.to_string()).chain(numbered);
        let name = candidates.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        format!("%{name}")
    }
}
