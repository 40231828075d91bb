//! All that actions change, and how plain values go into it and come out.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::image::{IMAGE_BITS, Image, Sampler};
use super::memory::{Home, Memory};
use super::races::Races;
use super::registers::Registers;
use super::scalar::{Cell, Scalar};
use super::shape::{Form, ImageType, ShapeId, Shapes};
use super::value::Value;

#[derive(Clone, Debug)]
pub(super) struct State {
    pub lanes: usize,
    pub subgroup_size: usize,
    pub registers: Registers,
    pub memory: Memory,
    pub images: Vec<Image>,
    /// None if they are not looked for.
    pub races: Option<Races>,
    /// For the address of each pointer that an input gave a pointee, the address of that.
    pub targets: FxHashMap<u64, u64>,
    /// How much has been done, where copying one scalar for one lane counts 1.
    pub work: u64,
}

/// Where the scalars of a value are.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Row(u32),
    Address(u64),
}

impl Site {
    fn moved(self, offset: u64) -> Self {
        match self {
            Self::Row(row) => Self::Row(row + offset as u32),
            Self::Address(address) => Self::Address(address.saturating_add(offset)),
        }
    }
}

impl State {
    pub fn new(registers: Registers, memory: Memory, lanes: usize, subgroup_size: usize) -> Self {
        let (images, targets) = Default::default();
        Self { lanes, subgroup_size, registers, memory, images, races: None, targets, work: 0 }
    }

    /// Orders all accesses so far before all that follow.
    pub fn synchronize(&mut self) {
        self.races.iter_mut().for_each(Races::synchronize);
    }

    /// Puts a value that fits its shape at an address, for every lane.
    pub fn write(
        &mut self,
        shapes: &Shapes,
        shape: ShapeId,
        address: u64,
        value: &Value,
    ) -> Result<(), Fault> {
        let scalar = shapes[shape].scalar;
        let cell = match (&shapes[shape].form, value, value.get("pointee")) {
            (&Form::Bound(buffer), ..) => Cell::of(self.bind(shapes, buffer, address, value)?),
            (&Form::Pointer(Some(pointee)), _, Some(value)) => {
                let target = self.bind(shapes, pointee, address, value)?;
                self.targets.insert(address, target);
                Cell::of(target)
            }
            (&Form::Handle { image, .. }, ..) => {
                let image = image.map(|ty| self.add_image(ty, address, value)).transpose()?;
                Cell::of(image.unwrap_or(0) | Sampler::from(value).handle())
            }
            (form, Value::List(items), _) => {
                if let Form::List { count: None, stride, .. } = form {
                    self.grow(address, stride.saturating_mul(items.len() as u64))?;
                }
                for (index, item) in (0..).zip(items) {
                    if let Some((part, offset, _)) = shapes.part(shape, index) {
                        self.write(shapes, part, address.saturating_add(offset), item)?;
                    }
                }
                return Ok(());
            }
            _ if let Some(Value::Text(text)) = value.get("base64") => {
                let bytes = BASE64_STANDARD.decode(text).unwrap_or_default();
                self.grow(address, bytes.len() as u64)?;
                for (at, byte) in (address..).zip(bytes) {
                    self.put(at, Scalar::unsigned(8), Cell::of(byte.into()));
                }
                return Ok(());
            }
            _ => scalar.cell(value).unwrap_or_default(),
        };
        self.put(address, scalar, cell);
        Ok(())
    }

    fn grow(&mut self, address: u64, size: u64) -> Result<(), Fault> {
        if self.memory.is_shared(address) { self.memory.extend(address, size) } else { Ok(()) }
    }

    fn put(&mut self, address: u64, scalar: Scalar, cell: Cell) {
        for lane in 0..if self.memory.is_shared(address) { 1 } else { self.lanes } {
            self.memory.write(&mut self.registers, lane, address, scalar, cell);
        }
    }

    /// Makes an object for what the pointer at `slot` points at, and gives its address.
    fn bind(
        &mut self,
        shapes: &Shapes,
        shape: ShapeId,
        slot: u64,
        value: &Value,
    ) -> Result<u64, Fault> {
        let address = self.allocate_for(slot, shapes[shape].size)?;
        self.write(shapes, shape, address, value).map(|()| address)
    }

    fn allocate_for(&mut self, slot: u64, size: u64) -> Result<u64, Fault> {
        let name = Rc::clone(&self.memory.object(slot).0.name);
        let address = self.memory.allocate(name, Home::Shared, size)?;
        self.memory.set_owner(address, slot);
        Ok(address)
    }

    /// Gives the image's half of a handle.
    fn add_image(&mut self, ty: ImageType, slot: u64, value: &Value) -> Result<u64, Fault> {
        let size = value.get("size").and_then(Value::extents).unwrap_or([1; 3]);
        let texels = value.get("texels").map_or(&[][..], Value::items);
        let bytes = u64::from(ty.scalar.bytes());
        let address = self.allocate_for(slot, 4 * bytes * texels.len() as u64)?;
        for (index, component) in (0..).zip(texels.iter().flat_map(Value::items)) {
            let cell =
                ty.quantize(index as usize % 4, ty.scalar.cell(component).unwrap_or_default());
            self.put(address + index * bytes, ty.scalar, cell);
        }
        self.images.push(Image { ty, size, address });
        Ok(self.images.len() as u64)
    }

    pub fn cell(&self, site: Site, lane: usize, scalar: Scalar) -> Cell {
        match site {
            Site::Row(row) => self.registers.get(row, lane),
            Site::Address(at) => {
                self.memory.read(&self.registers, lane, at, scalar).unwrap_or_default()
            }
        }
    }
}

/// Reads values as one lane sees them.
pub(super) struct Reader<'a> {
    pub state: &'a State,
    pub shapes: &'a Shapes,
    pub lane: usize,
    /// Whether pointers and images are shown as inputs have them, rather than by name.
    pub is_deep: bool,
    /// How many more values it may read. Types that overlap can show one buffer any number of times.
    pub room: u64,
}

impl Reader<'_> {
    fn parts(&mut self, shape: ShapeId, site: Site, count: u64) -> Value {
        let mut items = Vec::new();
        for (part, offset, _) in (0..count).map_while(|index| self.shapes.part(shape, index)) {
            let Some(room) = self.room.checked_sub(1) else {
                items.push(Value::Text("more than the limit".into()));
                break;
            };
            self.room = room;
            items.push(self.read(part, site.moved(offset)));
        }
        Value::List(items)
    }

    pub fn read(&mut self, shape: ShapeId, site: Site) -> Value {
        let (scalar, state, lane) = (self.shapes[shape].scalar, self.state, self.lane);
        let cell = || state.cell(site, lane, scalar);
        match (&self.shapes[shape].form, site) {
            (&Form::List { count: None, stride, .. }, Site::Address(address)) => {
                self.parts(shape, site, state.memory.room(address).checked_div(stride).unwrap_or(0))
            }
            (Form::List { count, .. }, _) => self.parts(shape, site, count.unwrap_or(0)),
            (Form::Struct(members), _) => self.parts(shape, site, members.len() as u64),
            _ if !cell().defined => Value::Undefined,
            (Form::Number, _) => scalar.value(cell()),
            (&Form::Bound(buffer), _) => self.read(buffer, Site::Address(cell().bits)),
            (&Form::Pointer(Some(pointee)), Site::Address(slot))
                if self.is_deep && self.state.targets.get(&slot) == Some(&cell().bits) =>
            {
                Value::Object(vec![(
                    "pointee".into(),
                    self.read(pointee, Site::Address(cell().bits)),
                )])
            }
            (Form::Pointer(_), _) => self.pointer(cell().bits),
            (Form::Handle { .. }, _) => self.handle(cell().bits),
        }
    }

    /// An object's number differs from one form of a shader to another, so it is shown by its name.
    fn pointer(&self, address: u64) -> Value {
        match self.state.memory.object(address) {
            (object, _) if object.name.is_empty() => Scalar::U64.value(Cell::of(address)),
            (object, 0) => Value::Text(format!("&{}", object.name)),
            (object, offset) if offset <= object.size => {
                Value::Text(format!("&{}+{offset}", object.name))
            }
            (object, _) => Value::Text(format!("outside {}", object.name)),
        }
    }

    fn handle(&self, handle: u64) -> Value {
        let Some(image) = self.state.images.get(((handle & IMAGE_BITS) as usize).wrapping_sub(1))
        else {
            return Value::Text(Sampler::of(handle).to_string());
        };
        let (object, scalar) = (self.state.memory.object(image.address).0, image.ty.scalar);
        if !self.is_deep {
            return Value::Text(object.name.to_string());
        }
        let texel = |index: u64| -> Value {
            let at = |component: u64| {
                image.address + (4 * index + component) * u64::from(scalar.bytes())
            };
            (0..4)
                .map(|component| {
                    scalar.value(self.state.cell(Site::Address(at(component)), 0, scalar))
                })
                .collect()
        };
        Value::Object(vec![
            ("size".into(), image.size.into_iter().map(f64::from).collect()),
            ("texels".into(), (0..object.size / image.texel_bytes()).map(texel).collect()),
        ])
    }
}
