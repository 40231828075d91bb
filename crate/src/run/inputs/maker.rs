//! Checks a value that is given against its shape, and makes up what it leaves out.
//!
//! A made-up scalar depends on the seed, its input's key and its place within that input. So two
//! forms of one shader get the same, and giving one part changes no other.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::limits;
use crate::run::builtins::Grid;
use crate::run::codes::BAD_INPUT;
use crate::run::fault::{Fault, listed};
use crate::run::program::{Port, Role};
use crate::run::scalar::Scalar;
use crate::run::shape::{Form, Member, ShapeId, Shapes};
use crate::run::value::Value;
use crate::spirv::BuiltIn;

/// The source of the numbers for one part of an input.
#[derive(Clone, Copy)]
pub(super) struct Seed(u64);

impl Seed {
    fn of(seed: u32, key: &str) -> Self {
        key.bytes().fold(Self(seed.into()), |seed, byte| seed.part(byte.into()))
    }

    pub fn part(self, index: u64) -> Self {
        let spread = fastrand::Rng::with_seed(index).u64(..);
        Self(fastrand::Rng::with_seed(self.0 ^ spread).u64(..))
    }

    pub fn below(self, end: u64) -> u64 {
        self.0 % end
    }
}

/// The part of a run's slope that one scalar of an input has along an axis: eighths from -1 to 1, but not 0.
pub(in crate::run) fn made_up_slope(key: &str, component: u32, axis: u32) -> f64 {
    let seed = Seed::of(axis, key).part(component.into());
    (1 + seed.below(8)) as f64 / if seed.part(0).below(2) == 0 { 8.0 } else { -8.0 }
}

/// Why a value does not fit its shape.
pub(super) enum Misfit {
    /// The path within the input, and the rest of the sentence.
    At(String, String),
    TooLarge,
}

impl Misfit {
    pub fn wanted(what: &str, found: &Value) -> Self {
        Self::At(String::new(), format!("must be {what}, not {}", found.describe()))
    }

    pub fn within(self, step: &str) -> Self {
        if let Self::At(path, problem) = self {
            Self::At(format!("{step}{path}"), problem)
        } else {
            self
        }
    }
}

pub(super) type Made = Result<Value, Misfit>;

/// How many physical pointers in a row are made up. The next is null.
const POINTERS: u32 = 2;

/// The most values that a runtime array is given so that each invocation has an element.
const COVERING: u64 = 1 << 17;

pub(in crate::run) struct Maker<'a> {
    shapes: &'a Shapes,
    seed: u32,
    /// How many invocations there are along each axis. Arrays and images are made to cover them.
    pub(super) extents: [u64; 3],
    /// How many more values may be made.
    room: u64,
    /// How many pointers lead to the part that is being made.
    pointers: u32,
}

impl<'a> Maker<'a> {
    pub fn new(shapes: &'a Shapes, seed: u32, grid: Grid) -> Self {
        Self { shapes, seed, extents: grid.extents(), room: limits::RUN_VALUES, pointers: 0 }
    }

    pub fn input(&mut self, port: &Port, given: Option<&Value>) -> Result<Value, Fault> {
        let seed = Seed::of(self.seed, &port.key);
        let usual = usual(port.role, if self.seed == 0 { Seed(0) } else { seed });
        let made = match given {
            Some(given) if matches!(port.role, Role::Resource | Role::Argument) => {
                self.buffer(port.shape, given, seed)
            }
            Some(_) => self.value(port.shape, given, seed),
            None => {
                let usual = usual.and_then(|usual| self.value(port.shape, Some(&usual), seed).ok());
                usual.map_or_else(|| self.value(port.shape, None, seed), Ok)
            }
        };
        let fault = |misfit| match misfit {
            Misfit::At(path, problem) => {
                let at = if path.is_empty() { path } else { format!(" at {path}") };
                Fault::new(BAD_INPUT, format!("the input {}{at} {problem}", port.title()))
            }
            Misfit::TooLarge => Fault::too_many_values(),
        };
        made.map_err(|misfit| Fault { instruction: port.declaration, ..fault(misfit) })
    }

    pub(super) fn spend(&mut self, values: u64) -> Result<(), Misfit> {
        self.room = self.room.checked_sub(values).ok_or(Misfit::TooLarge)?;
        Ok(())
    }

    /// A value that may also be given as its bytes.
    fn buffer(&mut self, shape: ShapeId, given: &Value, seed: Seed) -> Made {
        let Some(text) = given.get("base64").filter(|_| self.shapes[shape].is_plain_bytes) else {
            return self.value(shape, Some(given), seed);
        };
        let bytes =
            if let Value::Text(text) = text { BASE64_STANDARD.decode(text).ok() } else { None };
        let length = bytes.ok_or_else(|| Misfit::wanted("base64", text))?.len() as u64;
        let size = self.shapes[shape].size;
        if length < size {
            return Err(Misfit::At(
                String::new(),
                format!("must have {size} bytes or more, not {length}"),
            ));
        }
        self.spend(length / u64::from(self.shapes[shape].scalar.bytes()))?;
        Ok(given.clone())
    }

    fn value(&mut self, shape: ShapeId, given: Option<&Value>, seed: Seed) -> Made {
        self.spend(1)?;
        let scalar = self.shapes[shape].scalar;
        match (&self.shapes[shape].form, given) {
            (Form::Number, _) => self.number(scalar, given, seed),
            (&Form::List { element, count, .. }, _) => self.list(element, count, given, seed),
            (Form::Struct(members), _) => self.structure(members, given, seed),
            (&Form::Bound(buffer), Some(given)) => self.buffer(buffer, given, seed),
            (&Form::Bound(buffer), None) => self.value(buffer, None, seed),
            (&Form::Pointer(pointee), _) => self.pointer(scalar, pointee, given, seed),
            (&Form::Handle { image, sampler }, _) => self.handle(image, sampler, given, seed),
        }
    }

    pub(super) fn number(&self, scalar: Scalar, given: Option<&Value>, seed: Seed) -> Made {
        if let Some(given) = given {
            let cell = scalar.cell(given);
            return cell
                .map(|_| given.clone())
                .ok_or_else(|| Misfit::wanted(&scalar.describe(), given));
        }
        // The first seed keeps clear of zero and of negative numbers, so that most code has work to do.
        Ok(match scalar {
            Scalar::Bool => Value::Bool(self.seed == 0 || seed.below(2) == 0),
            Scalar::Int { .. } if self.seed == 0 => Value::Number((1 + seed.below(3)) as f64),
            Scalar::Int { .. } => {
                Value::from([0., 0., 1., 1., 2., 2., 3., 4., 5., 7.][seed.below(10) as usize])
            }
            Scalar::Float(_) => {
                let sign = if self.seed != 0 && seed.part(0).below(8) == 0 { -1.0 } else { 1.0 };
                Value::Number(sign * (25 + seed.below(151)) as f64 / 100.0)
            }
        })
    }

    fn list(
        &mut self,
        element: ShapeId,
        count: Option<u64>,
        given: Option<&Value>,
        seed: Seed,
    ) -> Made {
        let items = match (given, count) {
            (None, _) => None,
            (Some(Value::List(items)), _)
                if count.is_none_or(|count| count == items.len() as u64) =>
            {
                Some(items)
            }
            (Some(given), Some(count)) => {
                return Err(Misfit::wanted(&format!("a list of {count}"), given));
            }
            (Some(given), None) => return Err(Misfit::wanted("a list", given)),
        };
        let invocations = match self.shapes[element].form {
            Form::Bound(_) | Form::Handle { .. } => 1,
            // Each of its pointers would get an array as long.
            _ if self.shapes[element].leads_on => 1,
            _ => self.extents.into_iter().fold(1, u64::saturating_mul),
        };
        let most = (COVERING / self.shapes[element].parts).max(1);
        let count = items
            .map(|items| items.len() as u64)
            .or(count)
            .unwrap_or(invocations.max(16).min(most));
        if count > self.room {
            return Err(Misfit::TooLarge);
        }
        let made = (0..count).map(|index| {
            let given = items.map(|items| &items[index as usize]);
            self.value(element, given, seed.part(index))
                .map_err(|misfit| misfit.within(&format!("[{index}]")))
        });
        made.collect()
    }

    fn structure(&mut self, members: &[Member], given: Option<&Value>, seed: Seed) -> Made {
        let names = || listed(members.iter().filter_map(|member| member.name.clone()));
        match given {
            None => {}
            Some(Value::List(items)) if items.len() == members.len() => {}
            Some(Value::Object(fields)) => {
                let is_member =
                    |name| members.iter().any(|member| member.name.as_ref() == Some(name));
                if let Some((name, _)) = fields.iter().find(|(name, _)| !is_member(name)) {
                    let known = names()
                        .map_or("its members have no names, so give a list".into(), |names| {
                            format!("its members are {names}")
                        });
                    return Err(Misfit::At(
                        String::new(),
                        format!("has no member \"{name}\"; {known}"),
                    ));
                }
            }
            Some(given) => {
                let object = names().map(|names| format!(", or an object with {names}"));
                let wanted = format!("a list of {}{}", members.len(), object.unwrap_or_default());
                return Err(Misfit::wanted(&wanted, given));
            }
        }
        let made = members.iter().enumerate().map(|(index, Member { name, shape, .. })| {
            let given = match given {
                Some(Value::List(items)) => Some(&items[index]),
                _ => given.zip(name.as_ref()).and_then(|(given, name)| given.get(name)),
            };
            self.value(*shape, given, seed.part(index as u64)).map_err(|misfit| {
                misfit
                    .within(&name.as_ref().map_or(format!("[{index}]"), |name| format!(".{name}")))
            })
        });
        made.collect()
    }

    fn pointer(
        &mut self,
        scalar: Scalar,
        pointee: Option<ShapeId>,
        given: Option<&Value>,
        seed: Seed,
    ) -> Made {
        let target = given.and_then(|given| given.get("pointee"));
        match (pointee, given) {
            (Some(pointee), _)
                if target.is_some() || (given.is_none() && self.pointers < POINTERS) =>
            {
                self.pointers += 1;
                let made = match target {
                    Some(target) => self.buffer(pointee, target, seed),
                    None => self.value(pointee, None, seed),
                };
                self.pointers -= 1;
                let made = made.map_err(|misfit| misfit.within(".pointee"))?;
                Ok(Value::Object(vec![("pointee".into(), made)]))
            }
            (_, None) => Ok(Value::Number(0.0)),
            (_, Some(given)) if scalar.cell(given).is_some() => Ok(given.clone()),
            (Some(_), Some(given)) => Err(Misfit::wanted("an object with a pointee, or 0", given)),
            (None, Some(given)) => Err(Misfit::wanted("an address", given)),
        }
    }
}

/// The built-in inputs for which any small number would not do.
fn usual(role: Role, seed: Seed) -> Option<Value> {
    let Role::BuiltIn(builtin) = role else { return None };
    Some(match builtin {
        BuiltIn::FragCoord => {
            let [x, y] = [seed.below(16), seed.below(256) / 16].map(|at| at as f64 + 0.5);
            [x, y, 0.5, 1.0].into_iter().collect()
        }
        BuiltIn::PointCoord | BuiltIn::SamplePosition => [0.5, 0.5].into_iter().collect(),
        BuiltIn::SampleMask => [1.0].into_iter().collect(),
        BuiltIn::SampleId | BuiltIn::ViewIndex | BuiltIn::DeviceIndex => Value::Number(0.0),
        _ => return None,
    })
}
