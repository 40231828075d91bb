//! Images and samplers. An image has one level and one sample, and its texels are in memory.
//!
//! A handle is a cell. Its lower half counts images from 1, and its upper half is a sampler's
//! settings, so a sampled image is the bitwise `or` of the two.

use std::fmt;

use super::fault::{Turn, Undefined};
use super::memory::Memory;
use super::registers::{Register, Registers};
use super::scalar::{Cell, Scalar};
use super::shape::ImageType;
use super::value::Value;
use crate::spirv::{Dim, ImageFormat};

pub(super) const IMAGE_BITS: u64 = u32::MAX as u64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Image {
    pub ty: ImageType,
    /// The last is the depth, or the layers. A cube has six layers, one for each face.
    pub size: [u32; 3],
    /// Of the texels: rows within layers, and four components each.
    pub address: u64,
}

/// Each setting is its place in its list of names, and the first is the default.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sampler(pub [u8; 4]);

impl Sampler {
    pub const SETTINGS: [(&str, &[&str]); 4] = [
        ("filter", &["linear", "nearest"]),
        ("address", &["repeat", "clamp", "mirror", "border"]),
        (
            "compare",
            &[
                "less-equal",
                "less",
                "greater-equal",
                "greater",
                "equal",
                "not-equal",
                "always",
                "never",
            ],
        ),
        ("coordinates", &["normalized", "texels"]),
    ];

    /// Each setting has the first of its words that is chosen, or else its default.
    pub fn with(is_chosen: impl Fn(&str) -> bool) -> Self {
        Self(
            Self::SETTINGS
                .map(|(_, words)| words.iter().position(|word| is_chosen(word)).unwrap_or(0) as u8),
        )
    }

    pub fn of(handle: u64) -> Self {
        Self(((handle >> 32) as u32).to_le_bytes())
    }

    pub fn handle(self) -> u64 {
        u64::from(u32::from_le_bytes(self.0)) << 32
    }

    fn is_linear(self) -> bool {
        self.0[0] == 0
    }

    fn is_normalized(self) -> bool {
        self.0[3] == 0
    }

    /// The texel that stands for one at any position. None in the border.
    fn wrap(self, position: i64, size: i64) -> Option<i64> {
        match self.0[1] {
            _ if (0..size).contains(&position) => Some(position),
            0 => Some(position.rem_euclid(size)),
            1 => Some(position.clamp(0, size - 1)),
            2 => Some(position.rem_euclid(2 * size).min((-1 - position).rem_euclid(2 * size))),
            _ => None,
        }
    }

    fn passes(self, reference: f64, depth: f64) -> bool {
        let (x, y) = (reference, depth);
        [x <= y, x < y, x >= y, x > y, x == y, x != y, true, false][usize::from(self.0[2] % 8)]
    }
}

impl From<&Value> for Sampler {
    fn from(value: &Value) -> Self {
        let Value::Object(fields) = value else { return Self::default() };
        Self::with(|word| {
            fields.iter().any(|(_, field)| matches!(field, Value::Text(text) if text == word))
        })
    }
}

impl fmt::Display for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |at: usize| Self::SETTINGS[at].1.get(usize::from(self.0[at])).unwrap_or(&"?");
        write!(f, "{}, {}", word(0), word(1))
    }
}

impl ImageType {
    /// How many coordinates there are, without the layer.
    pub(super) fn axes(self) -> usize {
        match self.dim {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim3D => 3,
            _ => 2,
        }
    }

    /// What a component becomes when it is stored in the image's format.
    pub(super) fn quantize(self, component: usize, cell: Cell) -> Cell {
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

fn convert(cell: Cell, from: Scalar, to: Scalar) -> Cell {
    match from.is_float() || to.is_float() {
        true if from != to => Cell { bits: to.nearest(from.number(cell.bits)), ..cell },
        _ => Cell { bits: cell.bits & to.ones(), ..cell },
    }
}

/// One lane's look into an image.
struct Lookup<'a> {
    access: &'a ImageAccess,
    image: &'a Image,
    sampler: Sampler,
    memory: &'a Memory,
    registers: &'a Registers,
    lane: usize,
    /// Whether all that it has read is.
    defined: bool,
}

/// Where a sample falls, in texels.
struct Point {
    at: [f64; 3],
    layer: i64,
    reference: Option<f64>,
}

impl Lookup<'_> {
    fn cell(&self, number: f64) -> Cell {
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

    fn read(&self, texel: u64) -> [Cell; 4] {
        let (from, to) = (self.image.ty.scalar, self.access.texel.scalar);
        [0, 1, 2, 3].map(|index| convert(self.component(texel, index), from, to))
    }

    /// The texel at a coordinate of integers.
    fn addressed(&mut self) -> Option<u64> {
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

    fn is_of_first_level(&mut self) -> bool {
        self.access.selectors.into_iter().all(|selector| self.operand(selector, 0) == 0.0)
    }

    fn size(&mut self) -> [f64; 4] {
        let (ty, mut size) = (self.image.ty, self.image.size.map(f64::from));
        size[ty.axes().min(2)] = size[2] / if ty.dim == Dim::DimCube { 6.0 } else { 1.0 };
        self.defined &= self.operand(self.access.selectors[0], 0) == 0.0;
        [size[0], size[1], size[2], 0.0]
    }

    /// The level that is read, which is the only one, and the level that would suit.
    fn detail(&mut self) -> [f64; 4] {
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

    fn sample(&mut self, projects: bool) -> [f64; 4] {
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

    fn gather(&mut self) -> [f64; 4] {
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

/// For each face of a cube: the axis and the sign of its s, of its t, and of its outward direction.
const FACES: [[(usize, f64); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// The face that a direction meets, and where, from 0 to 1.
fn to_face(direction: [f64; 3]) -> (usize, [f64; 2]) {
    let [x, y, z] = direction.map(f64::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    (face, on_face(face, direction))
}

fn on_face(face: usize, direction: [f64; 3]) -> [f64; 2] {
    let [s, t, outward] = FACES[face].map(|(axis, sign)| sign * direction[axis]);
    [s, t].map(|at| 0.5 * at / outward + 0.5)
}

/// The texel of the next face that stands for one just past a face's edge.
fn across_seam([x, y, layer]: [i64; 3], size: i64) -> [i64; 3] {
    if (0..size).contains(&x) && (0..size).contains(&y) {
        return [x, y, layer];
    }
    let centre = |at: i64| (2.0 * at as f64 + 1.0) / size as f64 - 1.0;
    let mut direction = [0.0; 3];
    for ((axis, sign), length) in
        FACES[(layer % 6) as usize].into_iter().zip([centre(x), centre(y), 1.0])
    {
        direction[axis] = sign * length;
    }
    let (face, at) = to_face(direction);
    let [x, y] = at.map(|at| ((at * size as f64) as i64).clamp(0, size - 1));
    [x, y, layer - layer % 6 + face as i64]
}
