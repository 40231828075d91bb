//! The compact view's spelling of the types and numbers that Tint's notation is long about.

use crate::ir::{Constant, FloatFormat, Module, Type, TypeId, ValueId};

/// `vec3`, `ivec2`, `mat4` or `texture_2d`. None for a type that is spelt from its parts.
pub(super) fn type_name(module: &Module, ty: TypeId) -> Option<String> {
    match module[ty] {
        Type::Vector { element, count } => {
            let prefixes =
                [(TypeId::F32, ""), (TypeId::I32, "i"), (TypeId::U32, "u"), (TypeId::BOOL, "b")];
            let (_, prefix) = prefixes.into_iter().find(|&(ty, _)| ty == element)?;
            Some(format!("{prefix}vec{count}"))
        }
        Type::Matrix { column, count } if module.scalar_type(ty) == TypeId::F32 => {
            Some(match module.element_count(column)? {
                rows if rows == count.into() => format!("mat{count}"),
                rows => format!("mat{count}x{rows}"),
            })
        }
        Type::Opaque { name, ref parameters } => match (&module[name], &**parameters) {
            ("spirv.image", &[sampled, ref rest @ ..]) => image(module, sampled, rest),
            _ => None,
        },
        _ => None,
    }
}

/// An image that is sampled is a texture. What is usual for an image goes unsaid.
fn image(module: &Module, sampled: ValueId, parameters: &[ValueId]) -> Option<String> {
    let texts = parameters.iter().map(|&parameter| match module.constant(parameter)? {
        &Constant::Immediate(text) => Some(&module[text]),
        _ => None,
    });
    let [dimension, depth, arrayed, samples, usage, format, access] =
        texts.collect::<Option<Vec<_>>>()?[..]
    else {
        return None;
    };
    let kind = if usage == "sampling_compatible" { "texture" } else { "image" };
    let mut name = format!("{kind}_{dimension}");
    let suffixes = [
        (depth == "depth", "_depth"),
        (arrayed == "arrayed", "_array"),
        (samples == "multi_sampled", "_ms"),
    ];
    name.extend(suffixes.into_iter().filter(|&(holds, _)| holds).map(|(_, suffix)| suffix));
    let &Constant::Type(sampled) = module.constant(sampled)? else { return None };
    let texel = match module[sampled] {
        Type::Void | Type::Float(FloatFormat::F32) => None,
        Type::Float(FloatFormat::F16) => Some("f16".into()),
        Type::Int { signed, width } => Some(format!("{}{width}", if signed { 'i' } else { 'u' })),
        _ => return None,
    };
    let unusual =
        [format, access].into_iter().filter(|it| !matches!(*it, "undefined" | "read_write"));
    let arguments: Vec<_> = texel.as_deref().into_iter().chain(unusual).collect();
    Some(if arguments.is_empty() { name } else { format!("{name}<{}>", arguments.join(", ")) })
}

/// Whether an unsigned number reads better in hex, as `0xffff` and `0x3f800000` do.
pub(super) fn is_bit_pattern(bits: u64) -> bool {
    bits >= 0xffff && matches!(bits & 0xfff, 0 | 0xfff)
}

/// Writes a finite number with the fewest digits that give it back, and always as a float.
pub(super) fn write_float(out: &mut String, format: FloatFormat, bits: u64) {
    let start = out.len();
    match format {
        FloatFormat::F16 | FloatFormat::BF16 => {
            FloatFormat::F64.write_shortest(rounded(format, bits).to_bits(), out)
        }
        _ => format.write_shortest(bits, out),
    }
    if !out[start..].contains(['.', 'e']) {
        out.push_str(".0");
    }
}

/// The shortest decimal that is nearer to a narrow float than to either of its neighbours.
fn rounded(format: FloatFormat, bits: u64) -> f64 {
    let value = format.to_f64(bits);
    if value.fract() == 0.0 && value.abs() < 1e5 {
        return value;
    }
    let gaps = [bits - 1, bits + 1].map(|neighbour| (format.to_f64(neighbour) - value).abs());
    let decimals = (0..5).filter_map(|digits| format!("{value:.digits$e}").parse::<f64>().ok());
    decimals.into_iter().find(|it| 2.0 * (it - value).abs() < gaps[0].min(gaps[1])).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_has_the_fewest_digits_that_read_back() {
        use FloatFormat::*;
        let single = |value: f32| u64::from(value.to_bits());
        for (format, bits, expected) in [
            (F32, single(0.081632), "0.081632"),
            (F32, single(-0.0), "-0.0"),
            (F32, single(16.0), "16.0"),
            (F32, single(f32::MIN_POSITIVE), "1.1754944e-38"),
            (F16, 0x2e66, "0.1"),
            (F16, 0x3c01, "1.001"),
            (F16, 0x7bff, "65504.0"),
            (F16, 0x0001, "6e-8"),
            (F64, 0.1f64.to_bits(), "0.1"),
        ] {
            let mut text = String::new();
            write_float(&mut text, format, bits);
            assert_eq!(text, expected);
        }
    }
}
