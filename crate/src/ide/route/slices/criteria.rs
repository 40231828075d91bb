//! Where the slice of what is selected starts, also if `promote-vars` has taken that apart.

use super::component::Component;
use crate::Direction;
use crate::dataflow::{Criterion, Index};
use crate::ide::route::{Router, Selected, clipped};
use crate::ir::{Source, TypeId, ValueId};
use crate::passes::promote::{Transfer, Variable};
use crate::text::Escaped;

impl Router<'_> {
    /// A component of what is selected, which the user calls `title`, and where its slice starts.
    pub(in crate::ide) fn component_of(
        &self,
        selected: Selected,
        title: &str,
        component: &str,
        direction: Direction,
    ) -> Result<(Component, Vec<Criterion>), String> {
        let (ir, title) = (self.ir, clipped(title));
        let ty =
            self.sliced_type(selected).ok_or_else(|| format!("{title} has no value in the IR"))?;
        let component = Component::parse(ir, ty, component).map_err(|(inner, rest)| {
            let known = clipped(&component[..component.len() - rest.len()]);
            let ty = clipped(&self.type_name(inner));
            format!("{title}{known} has no component {}: its type is {ty}", Escaped(&clipped(rest)))
        })?;
        let paths = component.paths().into_iter();
        let criteria = paths.flat_map(|path| self.criteria(selected, path, direction)).collect();
        Ok((component, criteria))
    }

    /// The type that components are chosen from. For a pointer, that is what it points at.
    fn sliced_type(&self, selected: Selected) -> Option<TypeId> {
        let ir = self.ir;
        let value = match selected {
            Selected::Subject(subject) => ir.origins.value(subject)?,
            Selected::Held(value) => value,
            Selected::Write(write) => match self.transfer(write) {
                Some((_, store)) => return Some(ir.type_of(store.value)),
                None => {
                    let accesses = self.facts.dataflow.pointers.accesses_by(ir, write);
                    accesses.iter().find(|access| access.writes)?.pointer
                }
            },
        };
        Some(match (ir.source(value), self.promoted_root(value)) {
            (Source::Function(_), _) => TypeId::VOID,
            (_, Some(variable)) if variable.pointer == value => variable.ty,
            _ => ir.pointee(ir.type_of(value)).unwrap_or(ir.type_of(value)),
        })
    }

    /// The promoted variable that a pointer was to, or into.
    fn promoted_root(&self, pointer: ValueId) -> Option<&Variable> {
        let (promoted, promotion) =
            (&self.facts.promoted, &self.correspondence.built.report.promotion);
        promoted.variable(promotion, pointer).filter(|_| !promoted.holds(pointer))
    }

    fn criteria(
        &self,
        selected: Selected,
        path: Vec<Index>,
        direction: Direction,
    ) -> Vec<Criterion> {
        let value = match selected {
            Selected::Subject(subject) => self.ir.origins.value(subject),
            Selected::Held(value) => Some(value),
            Selected::Write(write) => match self.transfer(write) {
                Some((_, store)) => Some(store.value),
                None => return vec![Criterion::Write(write, path)],
            },
        };
        let Some(value) = value else { return Vec::new() };
        let Some(variable) = self.promoted_root(value) else {
            return vec![Criterion::Value(value, path)];
        };
        let path = [self.path_into(variable, value), path].concat();
        let moved = |transfer: &Transfer| {
            let own = transfer.path.iter().zip(&path);
            let meets =
                own.into_iter().all(|(&own, index)| index.constant().is_none_or(|it| it == own));
            let rest = path.get(transfer.path.len()..).unwrap_or(&[]);
            meets.then(|| {
                Criterion::Value(transfer.replacement.unwrap_or(transfer.value), rest.into())
            })
        };
        let transfers =
            if direction == Direction::Backward { &variable.stores } else { &variable.loads };
        let held = variable.values.iter().map(|&held| Criterion::Value(held, path.clone()));
        transfers.iter().filter_map(moved).chain(held).collect()
    }

    /// The indices by which a pointer led into a variable before that was promoted.
    fn path_into(&self, variable: &Variable, pointer: ValueId) -> Vec<Index> {
        let transfer = variable
            .stores
            .iter()
            .chain(&variable.loads)
            .next()
            .filter(|_| pointer != variable.pointer);
        let before =
            transfer.and_then(|it| self.facts.with_memory(self.correspondence, it.instruction));
        let place = before.and_then(|(ir, dataflow)| dataflow.pointers.place(ir, pointer));
        place.map_or(Vec::new(), |place| place.path.to_vec())
    }
}
