//! What `route` gives back: plain data, the same in Rust and JavaScript.

use crate::{Diagnostic, Edge, Place};

crate::code::codes! {
    NO_SUCH_VALUE = "no-such-value",
    AMBIGUOUS_NAME = "ambiguous-name",
}

/// A value's way through a module: back to its origins and on to its uses, through any phis.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub struct Route {
    /// False if any diagnostic is an error, as it is when there is no such value.
    pub ok: bool,
    /// The module's, then any about the id that was asked for.
    pub diagnostics: Vec<Diagnostic>,
    /// The id that gives this route again, such as `%sum`, or `store:37` for a store.
    pub id: String,
    /// What to call it, such as `%sum` or `OpStore on line 37`.
    pub title: String,
    /// Its type, as the IR prints it.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub type_name: Option<String>,
    /// The variable of the source that debug info says it is, or the part of one.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub variable: Option<String>,
    /// The line of the shader's source that it is made on.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub source: Option<SourceLine>,
    /// The route in a few sentences.
    pub summary: String,
    /// What a phi can be or which writes reach a load, then the exits and phis on the way.
    /// For a slice, its inputs or its outputs.
    pub origins: Vec<Step>,
    /// The definition, then each exit, arrival and use after it. Empty if there is no such value.
    pub steps: Vec<Step>,
    /// How the steps join up.
    pub arrows: Vec<Arrow>,
    /// False if steps were left out, past the limit on a route's text.
    pub is_whole: bool,
    /// For a backward slice: the inputs, buffer members and images that it reads, such as `u.count`.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub inputs: Option<Vec<String>>,
    /// For a forward slice: the outputs, buffer members and images that it affects.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub outputs: Option<Vec<String>>,
}

impl Route {
    pub(crate) fn new(id: String) -> Self {
        let (diagnostics, summary, origins, steps, arrows) = Default::default();
        let (title, type_name, variable, source) = (id.clone(), None, None, None);
        Self {
            ok: true,
            diagnostics,
            id,
            title,
            type_name,
            variable,
            source,
            summary,
            origins,
            steps,
            arrows,
            is_whole: true,
            inputs: None,
            outputs: None,
        }
    }
}

/// One place on a route.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Step {
    /// What happens to the value here.
    pub role: Role,
    /// One line, such as "exit_loop carries %sum out of loop_1".
    pub text: String,
    /// In the texts that `read` gives with the same options.
    pub place: Place,
    /// The edge of the control-flow graph that the value takes here.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub edge: Option<Edge>,
    /// For a load or a store, the id of its own route. For an initializer, that of its variable's.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub route: Option<String>,
}

/// What happens to a value at a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "wasm",
    derive(serde::Serialize, tsify::Tsify),
    serde(rename_all = "camelCase")
)]
#[non_exhaustive]
pub enum Role {
    /// It is made.
    Definition,
    /// A terminator or a call passes it on.
    Exit,
    /// It becomes a result or a parameter.
    Arrival,
    /// Any other instruction takes it.
    Use,
    /// Memory is written.
    Store,
    /// Memory is read.
    Load,
    /// A value that reaches a phi, an initializer, or memory that is supplied from outside.
    Origin,
    /// An origin that is `undef`, or a variable read before any store.
    Undef,
}

/// An arrow between two lines of the IR, which count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct Arrow {
    /// Where the value is.
    pub from: u32,
    /// Where it goes.
    pub to: u32,
    /// The role of the step that it stands for.
    pub role: Role,
}

/// A line of the shader's source, from OpLine or debug info.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
#[non_exhaustive]
pub struct SourceLine {
    /// The file's name.
    pub file: String,
    /// As the compiler numbered it.
    pub line: u32,
    /// The line's text, if the module embeds its source and only one line can have the number.
    #[cfg_attr(feature = "wasm", serde(skip_serializing_if = "Option::is_none"))]
    pub text: Option<String>,
}
