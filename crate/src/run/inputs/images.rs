//! Checks and makes up images and samplers.

use super::maker::{Made, Maker, Misfit, Seed};
use crate::run::fault::listed;
use crate::run::image::Sampler;
use crate::run::scalar::Scalar;
use crate::run::shape::ImageType;
use crate::run::value::Value;
use crate::spirv::Dim;

impl Maker<'_> {
    pub(super) fn handle(
        &mut self,
        image: Option<ImageType>,
        is_sampler: bool,
        given: Option<&Value>,
        seed: Seed,
    ) -> Made {
        let settings = if is_sampler { &Sampler::SETTINGS[..] } else { &[] };
        let of_image = if image.is_some() { &["size", "texels"][..] } else { &[] };
        let known = || of_image.iter().copied().chain(settings.iter().map(|setting| setting.0));
        let names = || listed(known().map(String::from)).unwrap_or_default();
        let given = match given {
            None => &Value::Undefined,
            Some(given @ Value::Object(fields)) => {
                if let Some((name, _)) =
                    fields.iter().find(|(name, _)| known().all(|known| known != name))
                {
                    return Err(Misfit::At(
                        String::new(),
                        format!("has no field \"{name}\"; its fields are {}", names()),
                    ));
                }
                given
            }
            Some(given) => {
                return Err(Misfit::wanted(&format!("an object with {}", names()), given));
            }
        };
        let mut fields = Vec::new();
        if let Some(image) = image {
            let size = self.image_size(image, given).map_err(|misfit| misfit.within(".size"))?;
            let texels = self.texels(image, size, given.get("texels"), seed);
            fields.push(("size".into(), size.into_iter().map(f64::from).collect()));
            fields.push(("texels".into(), texels.map_err(|misfit| misfit.within(".texels"))?));
        }
        for (index, &(name, words)) in settings.iter().enumerate() {
            let word = match given.get(name) {
                Some(Value::Text(word)) if words.contains(&word.as_str()) => word,
                Some(other) => {
                    let wanted = format!("one of \"{}\"", words.join("\", \""));
                    return Err(Misfit::wanted(&wanted, other).within(&format!(".{name}")));
                }
                // Only the filter and the addressing are worth showing unasked.
                None if index < 2 => words[0],
                None => continue,
            };
            fields.push((name.into(), Value::Text(word.into())));
        }
        Ok(Value::Object(fields))
    }

    fn image_size(&self, image: ImageType, given: &Value) -> Result<[u32; 3], Misfit> {
        let faces = if image.dim == Dim::DimCube { 6 } else { 1 };
        let Some(size) = given.get("size") else {
            let [width, height, depth] = self.extents.map(|extent| extent.min(256) as u32);
            let layers = if image.arrayed { 4 } else { 1 };
            return Ok(match (image.dim, given.get("texels")) {
                (Dim::DimCube, _) => [4, 4, faces * layers],
                (_, Some(Value::List(texels))) if !texels.is_empty() => [texels.len() as u32, 1, 1],
                (Dim::DimSubpassData, _) => [1; 3],
                (Dim::Dim3D, _) => [width, height, depth].map(|extent| extent.clamp(4, 32)),
                _ if image.axes() == 1 => [width.max(16), 1, layers],
                _ => [width.max(8), height.max(8), layers],
            });
        };
        match size.extents() {
            Some([width, height, layers]) if faces == 6 && (width != height || layers % 6 != 0) => {
                Err(Misfit::wanted("a square with six layers for each cube", size))
            }
            extents => {
                extents.ok_or_else(|| Misfit::wanted("[width, height, layers or depth]", size))
            }
        }
    }

    fn texels(
        &mut self,
        image: ImageType,
        size: [u32; 3],
        given: Option<&Value>,
        seed: Seed,
    ) -> Made {
        let count = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        self.spend(count.saturating_mul(5))?;
        let texels = match given {
            None => {
                return Ok((0..count)
                    .map(|index| pattern(image.scalar, size, index, seed))
                    .collect());
            }
            Some(Value::List(texels)) if texels.len() as u64 == count => texels,
            Some(given) => return Err(Misfit::wanted(&format!("a list of {count} texels"), given)),
        };
        let texel = |texel: &Value| match texel {
            Value::List(parts) if parts.len() == 4 => parts
                .iter()
                .map(|part| self.number(image.scalar, Some(part), seed))
                .collect::<Made>(),
            _ => Err(Misfit::wanted("[r, g, b, a]", texel)),
        };
        let made = texels.iter().enumerate().map(|(index, given)| {
            texel(given).map_err(|misfit| misfit.within(&format!("[{index}]")))
        });
        made.collect()
    }
}

/// A texel of a made-up image: a chequerboard over ramps, in colours that the seed chooses.
fn pattern(scalar: Scalar, [width, height, _]: [u32; 3], index: u64, seed: Seed) -> Value {
    let (width, height) = (u64::from(width), u64::from(height));
    let (x, y, layer) = (index % width, index / width % height, index / width / height);
    let ramps = [30 * x / width, 30 * y / height, 30 - 15 * x / width - 15 * y / height];
    let component = |at: usize| {
        let base = seed.part(layer).part(at as u64).below(30);
        match ramps.get(at) {
            _ if !scalar.is_float() => ((base + x + 2 * y) % 4) as f64,
            Some(ramp) => (15 + base + ramp + (x + y) % 2 * 25) as f64 / 100.0,
            None => 1.0,
        }
    };
    (0..4).map(component).collect()
}
