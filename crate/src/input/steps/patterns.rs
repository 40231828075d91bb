//! FileCheck's patterns. `[[x:pattern]]` and `[[x]]` become the id `%x`, a pattern for any id
//! becomes a new id, and any other pattern becomes dots.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::input::line::{self, anchor, is_word_character};
use crate::input::view::Edits;

/// How a pattern starts that matches no id.
const LITERALS: [&str; 6] = ["[0-9", "[1-9", "\\d", "\\w", "-", "0x"];
const DOTS: &str = " ... ";

pub(super) fn variables(text: &str, edits: &mut Edits) {
    if !text.contains("[[") && !text.contains("{{") {
        return;
    }
    let lines = line::split(text).filter(|(_, line)| anchor(line).is_some());
    let patterns = lines.flat_map(|(start, line)| {
        std::iter::successors(Pattern::next(line, 0), move |last| Pattern::next(line, last.end))
            .map(move |pattern| (start, pattern))
    });
    let patterns: Vec<_> = patterns.collect();
    let spelt = text.split('%').skip(1).map(|rest| line::leading_word(rest).into());
    let mut names = Names { taken: spelt.collect(), variables: FxHashMap::default() };
    for name in
        patterns.iter().filter_map(|(_, pattern)| pattern.name.filter(|_| pattern.is_result))
    {
        names.variables.entry(name).or_default().results_to_come += 1;
    }
    for (start, pattern) in patterns {
        edits.replace(start + pattern.start, start + pattern.end, &names.spell(&pattern));
    }
}

/// A `[[…]]` or a `{{…}}`, with the rest of the word that it is in, as in `%bb{{[0-9]+}}`.
struct Pattern<'a> {
    start: usize,
    end: usize,
    /// The variable that it captures or uses.
    name: Option<&'a str>,
    /// None if it only uses a variable.
    regex: Option<&'a str>,
    /// Whether it is certainly an id.
    is_id: bool,
    is_result: bool,
}

impl<'a> Pattern<'a> {
    /// The next one that is outside a string.
    fn next(line: &'a str, from: usize) -> Option<Self> {
        let mut in_string = false;
        let open = (from..line.len()).find(|&at| {
            in_string ^= line.as_bytes()[at] == b'"';
            !in_string && matches!(line.as_bytes()[at..], [b'[', b'[', ..] | [b'{', b'{', ..])
        })?;
        let closing = if line[open..].starts_with('[') { "]]" } else { "}}" };
        // A regex may end in a bracket of its own.
        let after =
            line[open + 2 + line[open + 2..].find(closing)?..].trim_start_matches(&closing[..1]);
        let inside = &line[open + 2..line.len() - after.len() - 2];
        let after = after.trim_start_matches(is_word_character);
        let before = line[from..open].trim_end_matches(is_word_character);
        let is_result = after.trim_start().starts_with('=');
        let (name, regex) = match inside.trim_start_matches(['#', '$']) {
            _ if closing == "}}" => ("", Some(inside)),
            variable => variable
                .split_once(':')
                .map_or((variable, None), |(name, regex)| (name, Some(regex))),
        };
        let is_blank = regex.is_some_and(|regex| {
            closing == "}}" && regex.trim_matches(['$', '^', ' ', '*', '+']).is_empty()
        });
        Some(Self {
            start: if is_blank {
                open
            } else {
                from + before.strip_suffix('%').unwrap_or(before).len()
            },
            end: if is_blank { open + inside.len() + 4 } else { line.len() - after.len() },
            name: Some(name).filter(|name| !name.is_empty() && name.chars().all(is_word_character)),
            regex: if is_blank { Some(" ") } else { regex },
            is_id: !is_blank && (before.ends_with('%') || is_result || inside.contains('%')),
            is_result,
        })
    }
}

struct Names<'a> {
    /// Without their `%`.
    taken: FxHashSet<String>,
    variables: FxHashMap<&'a str, Variable>,
}

#[derive(Default)]
struct Variable {
    /// Its id, or dots if it is a literal.
    spelling: Option<String>,
    was_result: bool,
    results_to_come: usize,
}

impl<'a> Names<'a> {
    fn spell(&mut self, pattern: &Pattern<'a>) -> String {
        let Some(name) = pattern.name else {
            return match pattern.regex {
                _ if pattern.is_id => fresh(&mut self.taken, "any"),
                Some(" ") => " ".into(),
                _ => DOTS.into(),
            };
        };
        let variable = self.variables.entry(name).or_default();
        // Tests capture a name again both for the same id and for another. Another needs a result.
        if variable.was_result && variable.results_to_come > 0 && pattern.regex.is_some() {
            (variable.spelling, variable.was_result) = (None, false);
        }
        if pattern.is_result {
            (variable.was_result, variable.results_to_come) = (true, variable.results_to_come - 1);
        }
        let is_literal =
            |regex: &str| regex.is_empty() || LITERALS.iter().any(|start| regex.starts_with(start));
        let is_id =
            pattern.is_id || variable.results_to_come > 0 || !pattern.regex.is_some_and(is_literal);
        variable
            .spelling
            .get_or_insert_with(|| if is_id { fresh(&mut self.taken, name) } else { DOTS.into() })
            .clone()
    }
}

/// The text may already spell the name as an id of its own, as in `[[x:%\d+]] = OpLoad %int %x`.
fn fresh(taken: &mut FxHashSet<String>, stem: &str) -> String {
    let numbered = (taken.len()..).map(|number| format!("{stem}_{number}"));
    let mut candidates = std::iter::once(stem.to_string()).chain(numbered);
    format!("%{}", candidates.find(|name| taken.insert(name.clone())).unwrap_or_default())
}
