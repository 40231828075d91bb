//! What an image's type says of its coordinates and its texels.

use crate::run::scalar::{Cell, Scalar};
use crate::run::shape::ImageType;
use crate::spirv::{Dim, ImageFormat};

impl ImageType {
    /// How many coordinates there are, without the layer.
    pub(in crate::run) fn axes(self) -> usize {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D => 3,
            _ => 2,
        }
    }

    /// What a component becomes when it is stored in the image's format.
    pub(in crate::run) fn quantize(self, component: usize, cell: Cell) -> Cell {
        use ImageFormat::*;
        let components = match self.format {
            R32f | R16f | R16 | R8 | R16Snorm | R8Snorm | R32i | R16i | R8i | R64i => 1,
            R32ui | R16ui | R8ui | R64ui => 1,
            Rg32f | Rg16f | Rg16 | Rg8 | Rg16Snorm | Rg8Snorm | Rg32i | Rg16i | Rg8i => 2,
            Rg32ui | Rg16ui | Rg8ui => 2,
            R11fG11fB10f => 3,
            _ => 4,
        };
        let x = self.scalar.number(cell.bits);
        let normalized =
            |least: f64, steps: f64| (x.clamp(least, 1.0) * steps).round_ties_even() / steps;
        let within = |least: f64, greatest: f64| cell.defined_if((least..=greatest).contains(&x));
        let ten_or_two = if component == 3 { 3.0 } else { 1023.0 };
        let number = match self.format {
            _ if component >= components => {
                return Cell::of(self.scalar.nearest((component == 3).into()));
            }
            Rgba8 | Rg8 | R8 => normalized(0.0, 255.0),
            Rgba16 | Rg16 | R16 => normalized(0.0, 65535.0),
            Rgb10A2 => normalized(0.0, ten_or_two),
            Rgba8Snorm | Rg8Snorm | R8Snorm => normalized(-1.0, 127.0),
            Rgba16Snorm | Rg16Snorm | R16Snorm => normalized(-1.0, 32767.0),
            Rgba16f | Rg16f | R16f => Scalar::F16.number(Scalar::F16.nearest(x)),
            R11fG11fB10f => {
                let dropped = if component == 2 { 5 } else { 4 };
                Scalar::F16.number(Scalar::F16.nearest(x.max(0.0)) >> dropped << dropped)
            }
            Rgba8i | Rg8i | R8i => return within(-128.0, 127.0),
            Rgba16i | Rg16i | R16i => return within(-32768.0, 32767.0),
            Rgba8ui | Rg8ui | R8ui => return within(0.0, 255.0),
            Rgba16ui | Rg16ui | R16ui => return within(0.0, 65535.0),
            Rgb10a2ui => return within(0.0, ten_or_two),
            _ => return cell,
        };
        Cell { bits: self.scalar.nearest(number), ..cell }
    }
}

/// A component of a texel, between the type of an image and that of an operand.
pub(super) fn convert(cell: Cell, from: Scalar, to: Scalar) -> Cell {
    match from.is_float() || to.is_float() {
        true if from != to => Cell { bits: to.nearest(from.number(cell.bits)), ..cell },
        _ => Cell { bits: cell.bits & to.ones(), ..cell },
    }
}
