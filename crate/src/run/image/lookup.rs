//! Finds, filters and reads the texels that one lane asks for.

use super::cube::{across_seam, on_face, to_face};
use super::format::convert;
use super::{Image, ImageAccess, Sampler};
use crate::run::memory::Memory;
use crate::run::registers::{Register, Registers};
use crate::run::scalar::{Cell, Scalar};
use crate::spirv::Dim;

pub(super) struct Lookup<'a> {
    pub access: &'a ImageAccess,
    pub image: &'a Image,
    pub sampler: Sampler,
    pub memory: &'a Memory,
    pub registers: &'a Registers,
    pub lane: usize,
    /// Whether all that it has read is.
    pub defined: bool,
}

/// Where a sample falls, in texels.
struct Point {
    at: [f64; 3],
    layer: i64,
    reference: Option<f64>,
}

impl Lookup<'_> {
    pub fn cell(&self, number: f64) -> Cell {
        Cell { bits: self.access.texel.scalar.nearest(number), defined: self.defined }
    }

    /// A component of an operand, or 0 if there is none.
    fn operand(&mut self, register: Option<Register>, index: usize) -> f64 {
        let Some(register) = register.filter(|found| index < found.count as usize) else {
            return 0.0;
        };
        let cell = self.registers.get(register.row + index as u32, self.lane);
        self.defined &= cell.defined;
        match register.scalar {
            float @ Scalar::Float(_) => float.number(cell.bits),
            int => int.integer(cell.bits, true) as i64 as f64,
        }
    }

    fn component(&self, texel: u64, index: u64) -> Cell {
        let scalar = self.image.ty.scalar;
        let address = texel + index * u64::from(scalar.bytes());
        self.memory.read(self.registers, self.lane, address, scalar).unwrap_or(Cell::ZERO)
    }

    fn numbers(&mut self, texel: u64) -> [f64; 4] {
        let scalar = self.image.ty.scalar;
        let floats = (scalar == Scalar::F32).then(|| self.memory.four_floats(texel)).flatten();
        floats.unwrap_or_else(|| {
            [0, 1, 2, 3].map(|index| {
                let cell = self.component(texel, index);
                self.defined &= cell.defined;
                scalar.number(cell.bits)
            })
        })
    }

    pub fn read(&self, texel: u64) -> [Cell; 4] {
        let (from, to) = (self.image.ty.scalar, self.access.texel.scalar);
        [0, 1, 2, 3].map(|index| convert(self.component(texel, index), from, to))
    }

    /// The texel at a coordinate of integers.
    pub fn addressed(&mut self) -> Option<u64> {
        let (ImageAccess { coordinate, offset, .. }, ty) = (*self.access, self.image.ty);
        let mut position = [0; 3];
        for (axis, at) in position.iter_mut().enumerate().take(ty.axes()) {
            *at = (self.operand(coordinate, axis) + self.operand(offset, axis)) as i64;
        }
        if ty.arrayed || ty.dim == Dim::DimCube {
            position[2] = self.operand(coordinate, ty.axes()) as i64;
        }
        let is_first = self.is_of_first_level();
        self.image.texel(position).filter(|_| is_first)
    }

    pub fn is_of_first_level(&mut self) -> bool {
        self.access.selectors.into_iter().all(|selector| self.operand(selector, 0) == 0.0)
    }

    pub fn size(&mut self) -> [f64; 4] {
        let (ty, mut size) = (self.image.ty, self.image.size.map(f64::from));
        size[ty.axes().min(2)] = size[2] / if ty.dim == Dim::DimCube { 6.0 } else { 1.0 };
        self.defined &= self.operand(self.access.selectors[0], 0) == 0.0;
        [size[0], size[1], size[2], 0.0]
    }

    /// The level that is read, which is the only one, and the level that would suit.
    pub fn detail(&mut self) -> [f64; 4] {
        let (image, mut longest) = (self.image, 0f64);
        let at = [0, 1, 2].map(|axis| self.operand(self.access.coordinate, axis));
        for gradient in self.access.gradients {
            let mut step = [0, 1, 2].map(|axis| self.operand(gradient, axis));
            if image.ty.dim == Dim::DimCube {
                let (face, here) = to_face(at);
                let there = on_face(face, [0, 1, 2].map(|axis| at[axis] + step[axis]));
                step = [there[0] - here[0], there[1] - here[1], 0.0];
            }
            let texels = (0..image.ty.axes()).map(|axis| step[axis] * f64::from(image.size[axis]));
            longest = longest.max(texels.map(|length| length * length).sum());
        }
        [0.0, libm::log2(longest) / 2.0, 0.0, 0.0]
    }

    fn point(&mut self, projects: bool) -> Point {
        let (ImageAccess { coordinate, reference, .. }, Image { ty, size, .. }) =
            (*self.access, *self.image);
        let is_cube = ty.dim == Dim::DimCube;
        let axes = if is_cube { 3 } else { ty.axes() };
        let divisor = if projects { self.operand(coordinate, axes) } else { 1.0 };
        let mut at = [0.0; 3];
        for (axis, at) in at.iter_mut().enumerate().take(axes) {
            *at = self.operand(coordinate, axis) / divisor;
        }
        let faces = if is_cube { 6 } else { 1 };
        let mut layer = 0;
        if ty.arrayed {
            let wanted = self.operand(coordinate, axes).round_ties_even() as i64;
            layer = faces * wanted.min(i64::from(size[2]) / faces - 1).max(0);
        }
        if is_cube {
            let (face, [s, t]) = to_face(at);
            (at, layer) = ([s, t, 0.0], layer + face as i64);
        }
        if ty.dim != Dim::DimRect && self.sampler.is_normalized() {
            at.iter_mut().zip(size).for_each(|(at, size)| *at *= f64::from(size));
        }
        let reference = reference.map(|_| self.operand(reference, 0) / divisor);
        Point { at: at.map(|at| at.clamp(-1e15, 1e15)), layer, reference }
    }

    /// The texel that the sampler finds at a position, compared with the point's depth if it has one.
    fn filtered(&mut self, point: &Point, mut position: [i64; 3]) -> [f64; 4] {
        let Image { ty, size, .. } = *self.image;
        let mut is_border = false;
        if ty.dim == Dim::DimCube {
            position = across_seam([position[0], position[1], point.layer], size[0].into());
        } else {
            for (at, size) in position.iter_mut().zip(size).take(ty.axes()) {
                *at = self.sampler.wrap(*at, size.into()).unwrap_or_else(|| {
                    is_border = true;
                    0
                });
            }
            position[2] += point.layer;
        }
        let texel = self.image.texel(position).filter(|_| !is_border);
        let numbers = texel.map_or([0.0; 4], |texel| self.numbers(texel));
        point.reference.map_or(numbers, |depth| [self.sampler.passes(depth, numbers[0]).into(); 4])
    }

    pub fn sample(&mut self, projects: bool) -> [f64; 4] {
        let (point, axes) = (self.point(projects), self.image.ty.axes());
        let is_linear = self.sampler.is_linear() && self.access.texel.scalar.is_float();
        let (mut first, mut beyond) = ([0; 3], [0.0; 3]);
        for axis in 0..axes {
            let at = point.at[axis] - if is_linear { 0.5 } else { 0.0 };
            first[axis] = (at.floor() + self.operand(self.access.offset, axis)) as i64;
            beyond[axis] = at - at.floor();
        }
        if !is_linear {
            if self.image.ty.dim == Dim::DimCube {
                first = first.map(|at| at.min(i64::from(self.image.size[0]) - 1));
            }
            return self.filtered(&point, first);
        }
        let mut sum = [0.0; 4];
        for corner in 0..1 << axes {
            let (mut position, mut weight) = (first, 1.0);
            for axis in 0..axes {
                let is_far = corner >> axis & 1 == 1;
                position[axis] = position[axis].saturating_add(is_far.into());
                weight *= if is_far { beyond[axis] } else { 1.0 - beyond[axis] };
            }
            if weight != 0.0 {
                let texel = self.filtered(&point, position);
                sum.iter_mut().zip(texel).for_each(|(sum, number)| *sum += weight * number);
            }
        }
        sum
    }

    pub fn gather(&mut self) -> [f64; 4] {
        let (point, offset) = (self.point(false), self.access.offset);
        let component = self.operand(self.access.component, 0) as usize % 4;
        let has_four = offset.is_some_and(|offset| offset.count == 8);
        [0, 1, 2, 3].map(|index: usize| {
            let corner = if has_four {
                [0.0; 2]
            } else {
                [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]][index]
            };
            let [x, y] = [0, 1].map(|axis| {
                let offset = self.operand(offset, axis + if has_four { 2 * index } else { 0 });
                ((point.at[axis] - 0.5).floor() + corner[axis] + offset) as i64
            });
            self.filtered(&point, [x, y, 0])[component]
        })
    }
}
