//! The text of types and constants, kept in proportion to the module.
//!
//! A few instructions can declare a type or a constant whose full text is astronomically long. So
//! a long type is cut short and a long constant is named. The functions that call themselves here
//! write text on each call and stop at [`LONGEST`], which bounds their depth.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::names::{Namer, Style};
use super::short;
use crate::ir::{
    Access, AddressSpace, ArrayCount, Constant, ConstantKey, Decorations, FloatFormat, Module,
    Source, Type, TypeId, ValueId,
};
use crate::limits;
use crate::spirv::Decoration;
use crate::text::Span;

const LONGEST: usize = 1000;

pub(super) struct Speller<'a> {
    module: &'a Module,
    pub namer: Namer<'a>,
    /// Whether it spells for the compact view.
    is_short: bool,
    /// The texts that have been made, end to end.
    texts: String,
    types: SecondaryMap<TypeId, Span>,
    constants: SecondaryMap<ValueId, Span>,
}

impl<'a> Speller<'a> {
    pub fn new(module: &'a Module, style: &'a dyn Style) -> Self {
        let (types, constants) = (SecondaryMap::new(), SecondaryMap::new());
        let (namer, is_short) = (Namer::new(module, style), style.is_compact());
        Self { module, namer, is_short, texts: String::new(), types, constants }
    }

    pub fn ty(&mut self, ty: TypeId) -> &str {
        self.type_span(ty).of(&self.texts)
    }

    #[inline(always)]
    pub fn push_type(&mut self, ty: TypeId, out: &mut String) {
        self.type_span(ty).push_from(&self.texts, out);
    }

    /// A constant's text, or any other value's name.
    pub fn value(&mut self, value: ValueId) -> &str {
        let (span, texts) = self.value_span(value);
        span.of(texts)
    }

    #[inline(always)]
    pub fn push_value(&mut self, value: ValueId, out: &mut String) {
        let (span, texts) = self.value_span(value);
        span.push_from(texts, out);
    }

    #[inline(always)]
    fn type_span(&mut self, ty: TypeId) -> Span {
        if self.types[ty].end == 0 {
            self.spell_type(ty);
        }
        self.types[ty]
    }

    #[inline(always)]
    fn value_span(&mut self, value: ValueId) -> (Span, &str) {
        if !matches!(self.module.source(value), Source::Constant) {
            return self.namer.value_span(value);
        }
        if self.constants[value].end == 0 {
            self.spell_constant(value);
        }
        (self.constants[value], &self.texts)
    }

    #[inline(never)]
    fn spell_type(&mut self, ty: TypeId) {
        let mut text = String::new();
        self.write_type(&mut text, ty, LONGEST);
        self.types[ty] = self.keep(&text);
    }

    #[inline(never)]
    fn spell_constant(&mut self, value: ValueId) {
        if let Some(constant) = self.module.constant(value) {
            let mut text = String::new();
            self.write_constant(&mut text, value, constant, LONGEST);
            self.constants[value] = self.keep(&text);
        }
    }

    /// Spells the strings, and each composite from its parts, which come before it. Gives those that are
    /// too long to repeat, each with its text: from here on they go by name. None past the limit on text.
    #[inline(never)]
    pub fn spell_long_constants(&mut self) -> Option<Vec<(ValueId, Span)>> {
        // Tint's spelling decides for both views, or their values would have different numbers.
        let mut long_in_tint = FxHashSet::default();
        if self.is_short {
            let mut tint = Self { is_short: false, ..Self::new(self.module, self.namer.style) };
            long_in_tint.extend(tint.spell_long_constants()?.into_iter().map(|(value, _)| value));
        }
        let mut long = Vec::new();
        for (ConstantKey { ty, constant, .. }, &value) in &self.module.constants {
            let text = match constant {
                // Its type may name an override, which must not get its number before it is printed.
                Constant::Composite(parts) if matches!((&self.module[*ty], &**parts), (Type::Opaque { .. }, &[only]) if self.is_scalar(only)) =>
                {
                    continue;
                }
                Constant::Composite(parts) => self.composite(*ty, parts),
                &Constant::Immediate(text) if self.module.uses(value).next().is_some() => {
                    self.module[text].into()
                }
                _ => continue,
            };
            self.constants[value] = self.keep(&text);
            let is_long = !self.is_short && text.len() > LONGEST;
            if is_long || long_in_tint.contains(&value) {
                long.push((value, self.constants[value]));
                let name = self.namer.value(value).to_string();
                self.constants[value] = self.keep(&name);
            }
            if self.texts.len() > limits::PRINTED_BYTES {
                return None;
            }
        }
        Some(long)
    }

    fn composite(&mut self, ty: TypeId, parts: &[ValueId]) -> String {
        let mut text = format!("{}(", self.ty(ty));
        for (position, &part) in parts.iter().enumerate() {
            text += if position > 0 { ", " } else { "" };
            text += self.value(part);
        }
        text + ")"
    }

    fn is_scalar(&self, value: ValueId) -> bool {
        matches!(self.module.constant(value), Some(Constant::Bits(_) | Constant::Bool(_)))
    }

    pub fn kept(&self, span: Span) -> &str {
        span.of(&self.texts)
    }

    fn keep(&mut self, text: &str) -> Span {
        self.texts += text;
        Span::new(self.texts.len() - text.len(), self.texts.len())
    }

    /// Writes `ty`, with `…` for whatever would start once `out` is `room` long.
    fn write_type(&mut self, out: &mut String, ty: TypeId, room: usize) {
        let module = self.module;
        if out.len() >= room {
            return out.push('…');
        }
        if self.is_short
            && let Some(name) = short::type_name(module, ty)
        {
            return out.push_str(&name);
        }
        let (before, inner, after) = match module[ty] {
            Type::Void => return out.push_str("void"),
            Type::Bool => return out.push_str("bool"),
            Type::Int { signed, width } => {
                return *out += &format!("{}{width}", if signed { 'i' } else { 'u' });
            }
            Type::Float(format) => return out.push_str(float_names(format).0),
            Type::Struct(id) => return out.push_str(self.namer.structure(id)),
            Type::Unknown(name) => return out.push_str(&module[name]),
            Type::Opaque { name, ref parameters } => {
                out.push_str(self.unprefixed(&module[name]));
                return self.write_values(out, ['<', '>'], parameters, room);
            }
            Type::Vector { element, count } => (format!("vec{count}<"), Some(element), ">".into()),
            Type::Matrix { column, count } => {
                let rows = module.element_count(column).unwrap_or(0);
                (format!("mat{count}x{rows}<"), Some(module.scalar_type(ty)), ">".into())
            }
            Type::Array { element, count, stride } => {
                let count = match count {
                    ArrayCount::Fixed(count) => format!(", {count}"),
                    ArrayCount::Value(value) => format!(", {}", self.namer.value(value)),
                    ArrayCount::Runtime => String::new(),
                };
                match stride
                    .map(|stride| stride.to_string())
                    .or_else(|| self.stride(ty, Decoration::ArrayStrideIdEXT))
                {
                    Some(stride) => (
                        if self.is_short { "array<" } else { "spirv.explicit_layout_array<" }
                            .into(),
                        Some(element),
                        format!("{count}, stride={stride}>"),
                    ),
                    None => ("array<".into(), Some(element), count + ">"),
                }
            }
            Type::Pointer { space, pointee, access } => {
                let access = match access {
                    Access::Read => ", read",
                    _ if self.is_short => "",
                    _ => ", read_write",
                };
                let strides = [Decoration::ArrayStride, Decoration::ArrayStrideIdEXT];
                let stride = strides.into_iter().find_map(|decoration| self.stride(ty, decoration));
                let stride = stride.map_or(String::new(), |stride| format!(", stride={stride}"));
                let space = space_name(module, space);
                (
                    pointee
                        .map_or(format!("spirv.untyped_ptr<{space}"), |_| format!("ptr<{space}, ")),
                    pointee,
                    format!("{access}{stride}>"),
                )
            }
            Type::Function { ref parameters, result } => {
                out.push_str("func<");
                let types = [&[result], &**parameters].concat();
                write_list(out, &types, room, &mut |out, ty| self.write_type(out, ty, room - 1));
                return out.push('>');
            }
        };
        *out += &before;
        if let Some(inner) = inner {
            self.write_type(out, inner, room.saturating_sub(after.len()));
        }
        *out += &after;
    }

    fn unprefixed<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix("spirv.").filter(|_| self.is_short).unwrap_or(name)
    }

    /// A number, or the name of the value that a decoration gives as a type's stride.
    fn stride(&mut self, ty: TypeId, decoration: Decoration) -> Option<String> {
        let module = self.module;
        let stride =
            module.referent(*module.type_decorations(ty).find(decoration)?.operands.first()?);
        Some(
            module
                .word(stride)
                .map_or_else(|| self.namer.value(stride).into(), |it| it.to_string()),
        )
    }

    /// Writes values between two brackets, or nothing if there are none.
    fn write_values(
        &mut self,
        out: &mut String,
        brackets: [char; 2],
        values: &[ValueId],
        room: usize,
    ) {
        if !values.is_empty() {
            out.push(brackets[0]);
            write_list(out, values, room, &mut |out, value| match self.module.constant(value) {
                Some(constant) if self.constants[value].end == 0 => {
                    self.write_constant(out, value, constant, room - 1)
                }
                _ => out.push_str(self.value(value)),
            });
            out.push(brackets[1]);
        }
    }

    fn write_constant(
        &mut self,
        out: &mut String,
        value: ValueId,
        constant: &Constant,
        room: usize,
    ) {
        let ty = self.module.type_of(value);
        match *constant {
            Constant::Bool(value) => out.push_str(if value { "true" } else { "false" }),
            Constant::Bits(bits) => write_number(out, &self.module[ty], bits, self.is_short),
            Constant::Undef => out.push_str("undef"),
            Constant::Immediate(text) => out.push_str(&self.module[text]),
            Constant::Type(ty) => self.write_type(out, ty, room),
            Constant::Unknown(_) => out.push_str(self.namer.value(value)),
            Constant::Composite(ref parts) => {
                self.write_type(out, ty, room);
                self.write_values(out, ['(', ')'], parts, room);
            }
            Constant::Null => {
                let start = out.len();
                self.write_zero(out, ty, room);
                if out.len() > room {
                    out.truncate(start);
                    self.write_type(out, ty, room);
                    out.push_str("()");
                }
            }
        }
    }

    fn write_zero(&mut self, out: &mut String, ty: TypeId, room: usize) {
        let module = self.module;
        let mut parts: Vec<_> = match module[ty] {
            Type::Bool => return out.push_str("false"),
            Type::Int { .. } | Type::Float(_) => {
                return write_number(out, &module[ty], 0, self.is_short);
            }
            Type::Struct(id) => {
                module[id].members.iter().take(LONGEST).map(|member| member.ty).collect()
            }
            _ => module.element_type(ty, None).into_iter().collect(),
        };
        if parts.iter().all(|&part| part == parts[0]) {
            parts.truncate(1);
        }
        self.write_type(out, ty, room);
        out.push('(');
        write_list(out, &parts, room, &mut |out, part| self.write_zero(out, part, room));
        out.push(')');
    }
}

/// Writes items with commas between, and one `…` for all that there is no room for.
fn write_list<T: Copy>(
    out: &mut String,
    items: &[T],
    room: usize,
    write: &mut dyn FnMut(&mut String, T),
) {
    for (position, &item) in items.iter().enumerate() {
        out.push_str(if position > 0 { ", " } else { "" });
        if out.len() >= room {
            return out.push('…');
        }
        write(out, item);
    }
}

fn write_number(out: &mut String, ty: &Type, bits: u64, is_short: bool) {
    let mut digits = itoa::Buffer::new();
    match *ty {
        Type::Int { signed, width } => {
            let unused = 64 - width.clamp(1, 64);
            if signed {
                out.push_str(digits.format((bits << unused).cast_signed() >> unused));
            } else if is_short && short::is_bit_pattern(bits) {
                *out += &format!("{bits:#x}");
            } else {
                out.push_str(digits.format(bits));
            }
            if !(is_short && signed && width == 32) {
                out.push(if signed { 'i' } else { 'u' });
                out.push_str(if width == 32 { "" } else { digits.format(width) });
            }
        }
        Type::Float(format) => write_float(out, format, bits, is_short),
        _ => out.push_str(digits.format(bits)),
    }
}

fn write_float(out: &mut String, format: FloatFormat, bits: u64, is_short: bool) {
    let (value, (name, suffix)) = (format.to_f64(bits), float_names(format));
    if value.is_nan() {
        *out += &format!("nan<{name}>({bits:#x})");
    } else if value.is_infinite() {
        *out += &format!("{}inf<{name}>", if value < 0.0 { "-" } else { "" });
    } else if is_short {
        short::write_float(out, format, bits);
        out.push_str(if format == FloatFormat::F32 { "" } else { suffix });
    } else {
        format.write_as_tint(bits, out);
        out.push_str(suffix);
    }
}

/// A float type's name, and the suffix of its constants.
fn float_names(format: FloatFormat) -> (&'static str, &'static str) {
    match format {
        FloatFormat::F16 => ("f16", "h"),
        FloatFormat::F32 => ("f32", "f"),
        FloatFormat::F64 => ("f64", "f64"),
        FloatFormat::BF16 => ("bf16", "bf16"),
        FloatFormat::F8E4M3 => ("f8e4m3", "f8e4m3"),
        FloatFormat::F8E5M2 => ("f8e5m2", "f8e5m2"),
        FloatFormat::F6E2M3 => ("f6e2m3", "f6e2m3"),
        FloatFormat::F6E3M2 => ("f6e3m2", "f6e3m2"),
        FloatFormat::F4E2M1 => ("f4e2m1", "f4e2m1"),
        FloatFormat::F8E8M0 => ("f8e8m0", "f8e8m0"),
        FloatFormat::MXInt8 => ("mxint8", "mxint8"),
    }
}

pub(super) fn space_name(module: &Module, space: AddressSpace) -> &str {
    match space {
        AddressSpace::Function => "function",
        AddressSpace::Private => "private",
        AddressSpace::Workgroup => "workgroup",
        AddressSpace::Uniform => "uniform",
        AddressSpace::Storage => "storage",
        AddressSpace::Handle => "handle",
        AddressSpace::In => "__in",
        AddressSpace::Out => "__out",
        AddressSpace::Immediate => "immediate",
        AddressSpace::Other(name) => &module[name],
    }
}
