//! Gives each value and struct a name of its own, when it first appears in the text.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{Constant, InstructionId, Module, OperandId, StructId, ValueId};
use crate::text::{Span, push_short};

/// What a value would like to be called, without the `%`.
#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    /// Its place in the order of appearance.
    Numbered,
    /// This, once it is made an identifier and free.
    Wanted(&'a str),
    /// Exactly this, which the style knows to be unique.
    Exact(&'a str),
    /// This with the first free suffix.
    After(&'a str),
}

/// What the printer cannot know from the IR alone. The defaults are Tint's.
pub(crate) trait Style {
    fn name<'a>(&'a self, module: &'a Module, value: ValueId) -> Name<'a> {
        given_name(module, value)
    }

    /// Whether what has no name goes by its id in the assembly.
    fn goes_by_ids(&self) -> bool {
        false
    }

    /// Whether a name is kept for a [`Name::Exact`].
    fn reserves(&self, _name: &str) -> bool {
        false
    }

    fn is_compact(&self) -> bool {
        false
    }

    fn has_source_lines(&self) -> bool {
        false
    }

    /// A number for the line of the source that is to stand above an instruction.
    fn source_line(&self, _instruction: InstructionId) -> Option<u32> {
        None
    }

    /// The text of such a line, with its place.
    fn source_text(&self, _line: u32) -> &str {
        ""
    }

    /// Whether a value is named for a variable of the source.
    fn is_source_variable(&self, _value: ValueId) -> bool {
        false
    }

    fn has_faults(&self) -> bool {
        false
    }

    /// What to call an operand that an error is about.
    fn fault(&self, _operand: OperandId) -> Option<&str> {
        None
    }
}

pub(super) struct TintStyle;

impl Style for TintStyle {}

/// The name that a value has in the module itself.
pub(crate) fn given_name(module: &Module, value: ValueId) -> Name<'_> {
    match module.constant(value) {
        Some(&Constant::Unknown(name)) => Name::Wanted(&module[name]),
        _ => module.name(value).map_or(Name::Numbered, Name::Wanted),
    }
}

/// Each character other than a letter or a digit becomes `_`.
pub(crate) fn identifier(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return name.into();
    }
    name.chars()
        .map(|character| if character.is_alphanumeric() { character } else { '_' })
        .collect()
}

/// The names that are taken, and for each the last suffix that was tried after it.
#[derive(Default)]
struct Namespace(FxHashMap<String, u32>);

impl Namespace {
    /// Takes `base` if that is allowed and free, or else `base` with the first free suffix.
    fn take(
        &mut self,
        base: &str,
        may_be_bare: bool,
        is_reserved: &dyn Fn(&str) -> bool,
    ) -> String {
        let known = self.0.get(base).copied();
        let mut suffix = known.unwrap_or(0);
        let mut name = base.to_string();
        if !may_be_bare || known.is_some() {
            while name.len() == base.len() || self.0.contains_key(&name) || is_reserved(&name) {
                suffix += 1;
                name.truncate(base.len());
                name.push('_');
                name.push_str(itoa::Buffer::new().format(suffix));
            }
            self.0.insert(base.into(), suffix);
        }
        self.0.insert(name.clone(), 0);
        name
    }

    fn take_wanted(&mut self, wanted: &str, is_reserved: &dyn Fn(&str) -> bool) -> String {
        let name = identifier(wanted);
        self.take(
            &name,
            !name.bytes().all(|byte| byte.is_ascii_digit()) && !is_reserved(&name),
            is_reserved,
        )
    }
}

pub(super) struct Namer<'a> {
    module: &'a Module,
    pub style: &'a dyn Style,
    text: String,
    values: SecondaryMap<ValueId, Span>,
    structs: SecondaryMap<StructId, Span>,
    value_names: Namespace,
    struct_names: Namespace,
    /// How many values have appeared. Named ones use up a number too.
    count: u32,
}

impl<'a> Namer<'a> {
    pub fn new(module: &'a Module, style: &'a dyn Style) -> Self {
        let (values, structs) = (SecondaryMap::new(), SecondaryMap::new());
        let (value_names, struct_names) = Default::default();
        Self {
            module,
            style,
            text: String::new(),
            values,
            structs,
            value_names,
            struct_names,
            count: 0,
        }
    }

    pub fn expect_every_value(&mut self) {
        self.values.resize(self.module.values.len());
        self.text.reserve(8 * self.module.values.len());
    }

    /// All names end to end, and where each value's is.
    pub fn into_value_names(self) -> (String, SecondaryMap<ValueId, Span>) {
        (self.text, self.values)
    }

    /// A value's name, with its `%`.
    pub fn value(&mut self, value: ValueId) -> &str {
        let (span, names) = self.value_span(value);
        span.of(names)
    }

    /// Where that is among all the names.
    #[inline(always)]
    pub fn value_span(&mut self, value: ValueId) -> (Span, &str) {
        if self.values[value].end == 0 {
            self.name_value(value);
        }
        (self.values[value], &self.text)
    }

    #[inline(never)]
    fn name_value(&mut self, value: ValueId) {
        let (start, style) = (self.text.len(), self.style);
        let is_reserved = |name: &str| style.reserves(name);
        self.count += 1;
        self.text.push('%');
        match style.name(self.module, value) {
            Name::Numbered => push_short(&mut self.text, itoa::Buffer::new().format(self.count)),
            Name::Wanted(name) => self.text += &self.value_names.take_wanted(name, &is_reserved),
            Name::Exact(name) => push_short(&mut self.text, name),
            Name::After(name) => self.text += &self.value_names.take(name, false, &is_reserved),
        }
        self.values[value] = Span::new(start, self.text.len());
    }

    pub fn structure(&mut self, id: StructId) -> &str {
        if self.structs[id].end == 0 {
            let start = self.text.len();
            let name = match self.module[id].name {
                Some(name) => self.struct_names.take_wanted(&self.module[name], &|_| false),
                None if self.style.goes_by_ids()
                    && let Some(name) = self.struct_id(id) =>
                {
                    self.struct_names.take_wanted(&name, &|_| false)
                }
                None => self.anonymous(),
            };
            self.text += &name;
            self.structs[id] = Span::new(start, self.text.len());
        }
        self.structs[id].of(&self.text)
    }

    fn struct_id(&self, id: StructId) -> Option<String> {
        let origins = &self.module.origins;
        let spirv = &origins.assembly.as_ref()?.module;
        let spelling = &spirv.name(spirv[origins.structs[id].expand()?].result?)[1..];
        let is_number = spelling.starts_with(|first: char| first.is_ascii_digit());
        Some(format!("{}{spelling}", if is_number { "struct_" } else { "" }))
    }

    /// A name for a struct or a member that has none.
    pub fn anonymous(&mut self) -> String {
        self.struct_names.take("tint_symbol", true, &|_| false)
    }
}
