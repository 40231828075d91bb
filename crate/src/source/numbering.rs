//! Finds the line of an embedded source that a compiler gave some number.
//!
//! `#line` renumbers a text, and whether one counts may depend on macros that the module does not
//! record. So every numbering that is possible is followed, and a line is only given if it is the
//! one line of code that can have the number.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::sort::SharedSort;
use crate::text::Span;

/// More `#line`s than this under unknown conditions leave the numbering unknown.
const MOST_NUMBERINGS: usize = 16;

/// Whether the preprocessor keeps some lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kept {
    No,
    Perhaps,
    Yes,
}

impl Kept {
    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Perhaps => Self::Perhaps,
            Self::Yes => Self::No,
        }
    }
}

/// An open `#if`.
struct Conditional {
    outside: Kept,
    /// Whether one of its branches so far was taken.
    taken: Kept,
}

/// A text, and the line that has each number in each file.
#[derive(Debug)]
pub(super) struct Numbered {
    text: String,
    /// The names of the files, whose places here are their numbers.
    files: IndexSet<String, FxBuildHasher>,
    lines: Lines,
}

/// By file and line. None where two different lines may have the number.
type Lines = FxHashMap<(usize, u32), Option<Span>>;

impl Numbered {
    /// None if the numbering cannot be known.
    pub fn new(text: String, file: &str) -> Option<Self> {
        let mut files = IndexSet::from_iter([file.to_owned()]);
        Some(Self { lines: number(&text, &mut files)?, text, files })
    }

    pub fn line(&self, file: &str, line: u32) -> Option<&str> {
        Some((*self.lines.get(&(self.files.get_index_of(file)?, line))?)?.of(&self.text))
    }
}

fn number(text: &str, files: &mut IndexSet<String, FxBuildHasher>) -> Option<Lines> {
    let (mut numberings, mut found, mut start) = (vec![(0, 1u32)], Lines::default(), 0);
    let (mut open, mut kept) = (Vec::<Conditional>::new(), Kept::Yes);
    let (mut in_comment, mut names_own_line) = (false, false);
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end_matches(['\n', '\r']);
        let span = Span::new(start, start + line.len());
        start += whole.len();
        let code = first_code(line, &mut in_comment);
        if kept != Kept::No && !code.is_empty() && !code.starts_with('#') {
            for &place in &numberings {
                let known = found.entry(place).or_insert(Some(span));
                *known = known.filter(|&old| old == span || old.of(text) == line);
            }
        }
        numberings.iter_mut().for_each(|(_, number)| *number = number.saturating_add(1));
        let Some(directive) = code.strip_prefix('#') else { continue };
        let mut words = directive.split_ascii_whitespace();
        let (name, first, second) = (words.next().unwrap_or_default(), words.next(), words.next());
        let holds = match (name, first, second) {
            ("else", ..) | ("if" | "elif", Some("1"), None) => Kept::Yes,
            ("if" | "elif", Some("0"), None) => Kept::No,
            _ => Kept::Perhaps,
        };
        match name {
            // Desktop GLSL before 3.30 gives the number to the directive itself.
            "version" => {
                let version = first.and_then(|version| version.parse::<u32>().ok());
                names_own_line = matches!(version, Some(110..330)) && second != Some("es");
            }
            "else" | "elif" if let Some(Conditional { outside, taken }) = open.last_mut() => {
                kept = holds.min(taken.not()).min(*outside);
                *taken = holds.max(*taken);
            }
            "endif" => kept = open.pop().map_or(kept, |closed| closed.outside),
            _ if name.starts_with("if") => {
                open.push(Conditional { outside: kept, taken: holds });
                kept = kept.min(holds);
            }
            "line" if kept != Kept::No => {
                let number = first?.parse::<u32>().ok()?.saturating_add(names_own_line.into());
                let named = directive.split('"').nth(1).map(|it| files.insert_full(it.into()).0);
                let renumbered =
                    numberings.iter().map(|&(file, _)| (named.unwrap_or(file), number));
                let mut renumbered: Vec<_> = renumbered.collect();
                renumbered.extend(numberings.iter().filter(|_| kept == Kept::Perhaps));
                renumbered.shared_sort();
                renumbered.dedup();
                numberings = Some(renumbered).filter(|all| all.len() <= MOST_NUMBERINGS)?;
            }
            _ => {}
        }
    }
    Some(found)
}

/// The first stretch of a line that is neither blank nor a comment.
fn first_code<'a>(mut line: &'a str, in_comment: &mut bool) -> &'a str {
    let mut first = "";
    loop {
        if *in_comment {
            let Some((_, after)) = line.split_once("*/") else { return first };
            (line, *in_comment) = (after, false);
        }
        let comment = line.as_bytes().windows(2).position(|pair| pair == b"//" || pair == b"/*");
        let (code, rest) = line.split_at(comment.unwrap_or(line.len()));
        first = if first.is_empty() { code.trim() } else { first };
        let Some(rest) = rest.strip_prefix("/*") else { return first };
        (line, *in_comment) = (rest, true);
    }
}

#[cfg(test)]
mod tests {
    fn line(text: &str, number: u32) -> Option<&str> {
        let numbered = super::Numbered::new(text.into(), "a")?;
        let line = numbered.line("a", number)?;
        text.lines().find(|&own| own == line)
    }

    #[test]
    fn old_glsl_numbers_the_directive_itself() {
        let text = |version| format!("// options\n#line 1\n#version {version}\n#line 10\nf\ng");
        assert_eq!(line(&text("150"), 11), Some("f"));
        for version in ["330", "100", "300 es"] {
            assert_eq!(line(&text(version), 11), Some("g"), "{version}");
        }
    }

    #[test]
    fn a_directive_that_is_skipped_renumbers_nothing() {
        assert_eq!(line("f\n#if 0\n#line 1\n#endif\ng", 5), Some("g"));
        assert_eq!(line("f\n#if 1\n#else\n#line 1\nh\n#endif\ng", 1), Some("f"));
        assert_eq!(line("f /*\n#line 1\n*/ g", 1), Some("f /*"));
    }

    #[test]
    fn a_number_that_two_lines_may_have_gives_neither() {
        assert_eq!(line("#line 1 1\nf\n#line 1 2\ng", 1), None);
        let unsure = "#ifdef X\n#line 4\n#endif\nf\ng";
        assert_eq!((line(unsure, 4), line(unsure, 5)), (Some("f"), None));
        assert_eq!(line("f\n#line BASE\ng", 1), None);
    }
}
