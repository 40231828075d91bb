//! The steps that turn a listing into plain assembly, one for each thing that it went through.
//!
//! A step reads the text as the steps before left it, and makes edits that [`View`] can trace back.
//! To read a new form, write a step and enter it here.

mod delimiters;
mod diff;
mod filecheck;
mod glslang;
mod margin;
mod omissions;
mod patterns;
mod remarks;
mod unescape;

pub(super) use self::omissions::LEFT_OUT;
use super::view::{Step, View};

/// After these, the text's characters are plain, and its instructions are spelt as `spirv-as` does.
const SPELLING: &[Step] = &[
    unescape::colours,
    unescape::html,
    unescape::array_on_one_line,
    // A JSON string may well be inside another.
    unescape::string_escapes,
    unescape::string_escapes,
    unescape::doubled_quotes,
    unescape::typography,
    diff::unify,
    glslang::listing,
    filecheck::directives,
    patterns::variables,
];

/// After these, a line with an instruction has nothing else but a comment.
const SURROUNDINGS: &[Step] = &[
    margin::drop_lines_of_numbers,
    margin::strip,
    delimiters::strip_code_spans,
    delimiters::detach,
    omissions::dots,
    remarks::strip,
];

/// The text after every step. A diff gives two, its old side and its new, each with its name.
pub(super) fn unwrap(text: &str) -> Vec<(Option<&'static str>, View<'_>)> {
    let view = apply(View::new(text), SPELLING);
    let sides = match diff::is_diff(&view.text) {
        true => vec![
            (Some("before"), apply(view.clone(), &[diff::old_side])),
            (Some("after"), apply(view, &[diff::new_side])),
        ],
        false => vec![(None, view)],
    };
    sides.into_iter().map(|(side, view)| (side, apply(view, SURROUNDINGS))).collect()
}

fn apply<'a>(mut view: View<'a>, steps: &[Step]) -> View<'a> {
    steps.iter().for_each(|step| view.edit(&mut |text, edits| step(text, edits)));
    view
}
