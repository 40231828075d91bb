//! The codes of what a run can find wrong.

crate::code::codes! {
    UNDEFINED_BEHAVIOUR = "undefined-behaviour",
    CANNOT_RUN = "cannot-run",
    TOO_MANY_STEPS = "too-many-steps",
    RUN_TOO_LARGE = "run-too-large",
    BAD_INPUT = "bad-input",
    NO_ENTRY = "no-entry",
}
