//! Lowers the instructions on images and samplers.

use super::{Lowered, Lowerer};
use crate::run::action::Action;
use crate::run::image::{IMAGE_BITS, ImageAccess, Purpose, Sampler};
use crate::run::scalar::{Cell, Scalar};
use crate::spirv::{ImageOperands, Op, SamplerAddressingMode, SamplerFilterMode};

/// What follows an instruction's coordinate, before its image operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Third {
    Nothing,
    Reference,
    Component,
    Texel,
}

impl Lowerer<'_> {
    /// False if the opcode is of another family.
    pub(super) fn image(&mut self, op: Op) -> Lowered<bool> {
        use Op::*;
        let [plain, projected] = [false, true].map(|projects| Purpose::Sample { projects });
        let (purpose, third) = match op {
            ImageSampleImplicitLod
            | ImageSampleExplicitLod
            | ImageSparseSampleImplicitLod
            | ImageSparseSampleExplicitLod => (plain, Third::Nothing),
            ImageSampleDrefImplicitLod
            | ImageSampleDrefExplicitLod
            | ImageSparseSampleDrefImplicitLod
            | ImageSparseSampleDrefExplicitLod => (plain, Third::Reference),
            ImageSampleProjImplicitLod | ImageSampleProjExplicitLod => (projected, Third::Nothing),
            ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod => {
                (projected, Third::Reference)
            }
            ImageGather | ImageSparseGather => (Purpose::Gather, Third::Component),
            ImageDrefGather | ImageSparseDrefGather => (Purpose::Gather, Third::Reference),
            ImageFetch | ImageRead | ImageSparseFetch | ImageSparseRead => {
                (Purpose::Read, Third::Nothing)
            }
            ImageWrite => (Purpose::Write, Third::Texel),
            _ => return self.about_image(op),
        };
        let mut access = self.image_access(purpose)?;
        access.coordinate = Some(self.operand(1)?);
        match third {
            Third::Reference => access.reference = Some(self.operand(2)?),
            Third::Component => access.component = Some(self.operand(2)?),
            Third::Nothing | Third::Texel => {}
        }
        self.image_operands(&mut access, 2 + usize::from(third != Third::Nothing))?;
        if third != Third::Texel
            && matches!(self.ir[self.ir.type_of(self.result_value()?)], crate::ir::Type::Struct(_))
        {
            // Every texel of a sparse image is resident.
            let [residency, texel] = self.result_pair()?;
            self.emit(Action::Fill(residency, Cell::ZERO))?;
            access.texel = texel;
        }
        self.emit(Action::Image(Box::new(access))).map(|()| true)
    }

    fn image_access(&mut self, purpose: Purpose) -> Lowered<ImageAccess> {
        Ok(ImageAccess {
            purpose,
            handle: self.operand(0)?.row,
            texel: if purpose == Purpose::Write { self.operand(2)? } else { self.result()? },
            coordinate: None,
            offset: None,
            reference: None,
            component: None,
            selectors: [None; 2],
            gradients: [None; 2],
        })
    }

    /// An image has one level, so what only chooses a level to sample is passed over.
    fn image_operands(&mut self, access: &mut ImageAccess, mut at: usize) -> Lowered {
        if at >= self.operands.len() {
            return Ok(());
        }
        for operand in ImageOperands::from_bits_truncate(self.literal(at)?) {
            match operand {
                ImageOperands::LOD => access.selectors[0] = Some(self.operand(at + 1)?),
                ImageOperands::SAMPLE => access.selectors[1] = Some(self.operand(at + 1)?),
                ImageOperands::CONST_OFFSET
                | ImageOperands::OFFSET
                | ImageOperands::CONST_OFFSETS
                | ImageOperands::OFFSETS => {
                    access.offset = Some(self.operand(at + 1)?);
                }
                ImageOperands::GRAD => at += 1,
                ImageOperands::BIAS
                | ImageOperands::MIN_LOD
                | ImageOperands::MAKE_TEXEL_AVAILABLE
                | ImageOperands::MAKE_TEXEL_VISIBLE => {}
                _ => continue,
            }
            at += 1;
        }
        Ok(())
    }

    /// The queries, and what makes handles.
    fn about_image(&mut self, op: Op) -> Lowered<bool> {
        let action = match op {
            Op::SampledImage | Op::Image => {
                let (image, result) = (self.operand(0)?, self.result()?);
                let (op, other) = if op == Op::Image {
                    (Op::BitwiseAnd, self.bits(Scalar::U64, IMAGE_BITS)?)
                } else {
                    (Op::BitwiseOr, self.operand(1)?)
                };
                return self.apply(op, result, &[image, other]).map(|()| true);
            }
            Op::ConstantSampler => {
                Action::Fill(self.result()?, Cell::of(self.constant_sampler()?.handle()))
            }
            Op::ImageQueryLevels | Op::ImageQuerySamples | Op::ImageSparseTexelsResident => {
                Action::Fill(self.result()?, Cell::of(1))
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let level = (op == Op::ImageQuerySizeLod).then(|| self.operand(1)).transpose()?;
                Action::Image(Box::new(ImageAccess {
                    selectors: [level, None],
                    ..self.image_access(Purpose::Size)?
                }))
            }
            Op::ImageQueryLod => {
                let coordinate = self.operand(1)?;
                let gradients = [
                    Some(self.derivative(Op::DPdx, coordinate)?),
                    Some(self.derivative(Op::DPdy, coordinate)?),
                ];
                Action::Image(Box::new(ImageAccess {
                    coordinate: Some(coordinate),
                    gradients,
                    ..self.image_access(Purpose::Detail)?
                }))
            }
            Op::ImageTexelPointer => {
                let (variable, shape) = (self.operand(0)?, self.pointee(self.value(0)?)?);
                let handle = self.scratch(Scalar::U64, 1)?;
                self.load_from(handle, variable, shape)?;
                let (coordinate, selectors) =
                    (Some(self.operand(1)?), [None, Some(self.operand(2)?)]);
                Action::Image(Box::new(ImageAccess {
                    handle: handle.row,
                    coordinate,
                    selectors,
                    ..self.image_access(Purpose::Pointer)?
                }))
            }
            _ => return Ok(false),
        };
        self.emit(action).map(|()| true)
    }

    fn constant_sampler(&mut self) -> Lowered<Sampler> {
        let address = match SamplerAddressingMode::from_u32(self.literal(0)?) {
            Some(SamplerAddressingMode::Repeat) => "repeat",
            Some(SamplerAddressingMode::RepeatMirrored) => "mirror",
            Some(SamplerAddressingMode::Clamp) => "border",
            _ => "clamp",
        };
        let coordinates = if self.literal(1)? == 0 { "texels" } else { "normalized" };
        let filter =
            if self.literal(2)? == SamplerFilterMode::Linear as u32 { "linear" } else { "nearest" };
        Ok(Sampler::with(|word| [filter, address, coordinates].contains(&word)))
    }
}
