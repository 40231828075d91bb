//! Images and samplers. An image has one level and one sample, and its texels are in memory.
//!
//! A handle is a cell. Its lower half counts images from 1, and its upper half is a sampler's
//! settings, so a sampled image is the bitwise `or` of the two.

mod cube;
mod format;
mod lookup;
mod sampler;

use self::format::convert;
use self::lookup::Lookup;
pub(crate) use self::sampler::Sampler;
use super::fault::{Turn, Undefined};
use super::memory::Memory;
use super::registers::{Register, Registers};
use super::scalar::Cell;
use super::shape::ImageType;

pub(super) const IMAGE_BITS: u64 = u32::MAX as u64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Image {
    pub ty: ImageType,
    /// The last is the depth, or the layers. A cube has six layers, one for each face.
    pub size: [u32; 3],
    /// Of the texels: rows within layers, and four components each.
    pub address: u64,
}

impl Image {
    pub fn texel_bytes(&self) -> u64 {
        4 * u64::from(self.ty.scalar.bytes())
    }

    /// The address of a texel, if there is one there.
    fn texel(&self, position: [i64; 3]) -> Option<u64> {
        let mut index = 0;
        for (at, size) in position.into_iter().zip(self.size.map(i64::from)).rev() {
            index = index * size + (0..size).contains(&at).then_some(at)?;
        }
        Some(self.address + index.cast_unsigned() * self.texel_bytes())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Sample {
        projects: bool,
    },
    Gather,
    Read,
    Write,
    /// The address of a texel, for an atomic.
    Pointer,
    Size,
    /// The level of detail, from the coordinate's two derivatives.
    Detail,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ImageAccess {
    pub purpose: Purpose,
    /// The result, or what is written.
    pub texel: Register,
    pub handle: u32,
    pub coordinate: Option<Register>,
    /// One offset, or four for a gather.
    pub offset: Option<Register>,
    /// The depth to compare with.
    pub reference: Option<Register>,
    /// The component to gather.
    pub component: Option<Register>,
    /// A read's level and its sample.
    pub selectors: [Option<Register>; 2],
    pub gradients: [Option<Register>; 2],
}

const OUTSIDE: &str = "this texel is outside the image";
const ONE_LEVEL: &str =
    "this texel is outside the image, which in a run has one level and one sample";

impl ImageAccess {
    pub fn run(
        &self,
        images: &[Image],
        memory: &mut Memory,
        registers: &mut Registers,
        turn: &mut Turn,
    ) {
        for lane in turn.active.lanes() {
            let handle = registers.get(self.handle, lane);
            let image = images.get(((handle.bits & IMAGE_BITS) as usize).wrapping_sub(1));
            let Some(image) = image.filter(|_| handle.defined) else {
                turn.warn(lane, Undefined::Other("no image is bound here"));
                if self.purpose != Purpose::Write {
                    self.texel.rows().for_each(|row| registers.set(row, lane, Cell::ZERO));
                }
                continue;
            };
            let sampler = Sampler::of(handle.bits);
            let mut lookup =
                Lookup { access: self, image, sampler, memory, registers, lane, defined: true };
            let cells = match self.purpose {
                Purpose::Sample { projects } => lookup.sample(projects).map(|x| lookup.cell(x)),
                Purpose::Gather => lookup.gather().map(|x| lookup.cell(x)),
                Purpose::Size => lookup.size().map(|x| lookup.cell(x)),
                Purpose::Detail => lookup.detail().map(|x| lookup.cell(x)),
                Purpose::Read | Purpose::Write | Purpose::Pointer => {
                    let texel = lookup.addressed();
                    if !lookup.defined {
                        turn.warn(
                            lane,
                            Undefined::Other("an undefined value decides this address"),
                        );
                    } else if texel.is_none() {
                        let why = if lookup.is_of_first_level() { OUTSIDE } else { ONE_LEVEL };
                        turn.warn(lane, Undefined::Other(why));
                    }
                    match texel {
                        Some(texel) if self.purpose == Purpose::Read => lookup.read(texel),
                        Some(texel)
                            if self.purpose == Purpose::Write && !turn.helpers.contains(lane) =>
                        {
                            self.write(image, texel, memory, registers, lane);
                            continue;
                        }
                        _ if self.purpose == Purpose::Write => continue,
                        _ => [Cell::of(texel.unwrap_or(0)); 4],
                    }
                }
            };
            self.texel.rows().zip(cells).for_each(|(row, cell)| registers.set(row, lane, cell));
        }
    }

    fn write(
        &self,
        image: &Image,
        texel: u64,
        memory: &mut Memory,
        registers: &mut Registers,
        lane: usize,
    ) {
        let scalar = image.ty.scalar;
        for index in 0..4 {
            let cell = registers.get(self.texel.row_at(index), lane);
            let cell =
                convert(cell, self.texel.scalar, scalar).defined_if(index < self.texel.count);
            let address = texel + u64::from(index * u32::from(scalar.bytes()));
            memory.write(registers, lane, address, scalar, image.ty.quantize(index as usize, cell));
        }
    }
}
