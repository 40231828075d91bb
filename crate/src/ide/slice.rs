//! The slice of a name, for `route` and for the page.

use super::route::{self, Selected};
use super::{Analysis, SliceOutline};
use crate::diagnostic::{Finding, Findings};
use crate::ir::{BlockId, Subject, Type};
use crate::routes::NO_SUCH_VALUE;
use crate::text::Span;
use crate::{Direction, Names, Route};

impl Analysis {
    /// Of a component, such as `.x`, of what has this [`Route::id`]. Of all of it if it has no such.
    pub fn slice(&self, id: &str, component: &str, direction: Direction) -> Option<SliceOutline> {
        let selected = Selected::parse(self.correspondence()?, self.facts()?, id)?;
        let outline =
            |component| route::outline_slice(self.router()?, selected, component, direction);
        outline(component).or_else(|| outline(""))
    }

    /// As [`Self::route_by_name`]. The name may end in a component, such as `%color.x`.
    pub fn slice_by_name(&self, name: &str, seen: Option<Names>, direction: Direction) -> Route {
        let (base, component) = self.split(name, seen);
        let mut findings = Findings::default();
        let found = self.look_up(&base, seen, &mut findings).and_then(|(selected, whole)| {
            let router = self.router()?;
            let line = self.checked.lines.span(whole.steps[0].place.assembly.line);
            route::slice(router, selected, whole, &component, direction)
                .map_err(|message| {
                    findings.add(Finding::error(
                        NO_SUCH_VALUE,
                        Span { end: line.start, ..line },
                        message,
                    ))
                })
                .ok()
        });
        self.with_diagnostics(found.unwrap_or_else(|| Route::new(name.into())), &findings)
    }

    /// A name, and the component after it. A member of a block that has no name may stand alone.
    pub(super) fn split(&self, name: &str, seen: Option<Names>) -> (String, String) {
        let (base, component) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
        if !component.is_empty() && !self.readings(name, seen).is_empty() {
            return (name.into(), String::new());
        }
        let block = || {
            let correspondence =
                self.correspondence().filter(|_| self.readings(base, seen).is_empty())?;
            let ir = &correspondence.built.ir;
            let mut variables = ir.instructions(BlockId::ROOT).flat_map(|it| ir.results(it));
            let block = variables.find(|&&variable| {
                match ir.pointee(ir.type_of(variable)).map(|ty| &ir[ty]) {
                    Some(&Type::Struct(id)) if route::is_nameless_block(ir, variable) => {
                        ir[id].members.iter().any(|it| {
                            it.name.is_some_and(|it| ir[it] == *base.trim_start_matches('%'))
                        })
                    }
                    _ => false,
                }
            })?;
            Some(correspondence.name(Subject::Id(ir.origins.id(*block)?)))
        };
        match block() {
            Some(block) => (block.into(), format!(".{}", name.trim_start_matches('%'))),
            None => (base.into(), component.into()),
        }
    }
}
