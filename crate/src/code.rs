//! The stable names of rules and limits.

/// A rule's stable name. Each stage declares its own with [`codes!`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code(pub &'static str);

/// Declares a stage's codes, and lists them for the test that holds `docs/diagnostics.md` to them.
macro_rules! codes {
    ($($name:ident = $text:literal,)*) => {
        $(pub(crate) const $name: crate::code::Code = crate::code::Code($text);)*
        #[cfg(test)]
        pub(crate) const ALL_CODES: &[crate::code::Code] = &[$($name),*];
    };
}
pub(crate) use codes;
