//! Finds the route that a name stands for: an id of the assembly, or a name in the printed IR.

use super::route::{self, Selected, clipped};
use super::{Analysis, Named};
use crate::diagnostic::{Finding, Findings};
use crate::ir::ValueId;
use crate::pipeline;
use crate::routes::{AMBIGUOUS_NAME, NO_SUCH_VALUE};
use crate::sort::SharedSort;
use crate::stages::Shown;
use crate::text::Span;
use crate::{Names, ReadOptions, Route};

impl Analysis {
    /// The route that has this [`Route::id`].
    pub fn route(&self, id: &str) -> Option<Route> {
        let selected = Selected::parse(self.correspondence()?, self.facts()?, id);
        selected.map_or_else(|| self.cause(id), |selected| self.route_of(selected))
    }

    /// The value that the IR prints by this name, with or without its `%`.
    pub fn printed(&self, name: &str) -> Option<Named> {
        let correspondence = self.correspondence()?;
        let value = printed_value(correspondence.shown, name.trim())?;
        let route = self.route_of(Selected::of_value(correspondence, self.facts()?, value)?)?;
        let mut place = route.steps.first()?.place;
        place.ir =
            Some(correspondence.shown.lines.range(correspondence.shown.printed.values[value]));
        Some(Named { id: route.id, place })
    }

    /// The route of a name that a person gives, who may have seen it in IR with the names `seen`, or
    /// with either. An id of the assembly comes first, and a warning names any other reading.
    pub fn route_by_name(&self, name: &str, seen: Option<Names>) -> Route {
        let mut findings = Findings::default();
        let found = self.cause(name).or_else(|| Some(self.look_up(name, seen, &mut findings)?.1));
        self.with_diagnostics(found.unwrap_or_else(|| Route::new(name.into())), &findings)
    }

    pub(super) fn with_diagnostics(&self, route: Route, late: &Findings) -> Route {
        let ok = self.findings.error_count() + late.error_count() == 0;
        Route { ok, diagnostics: self.diagnostics(late), ..route }
    }

    pub(super) fn look_up(
        &self,
        name: &str,
        seen: Option<Names>,
        findings: &mut Findings,
    ) -> Option<(Selected, Route)> {
        let module = &self.checked.module;
        let spelt = format!("%{}", name.trim_start_matches('%'));
        let defined = module
            .ids
            .keys()
            .find(|&id| module.name(id) == spelt)
            .and_then(|id| module.definition(id));
        let (shown, span) =
            (clipped(&spelt), defined.map_or(Span::default(), |it| module.result_span(it)));
        let mut readings = self
            .readings(name, seen)
            .into_iter()
            .filter_map(|(names, selected)| Some((names, self.route_of(selected)?, selected)));
        let found = readings.next();
        let tell = |(names, route, _): &(Option<Names>, Route, Selected)| {
            let (id, line) = (clipped(&route.id), route.steps[0].place.assembly.line);
            match names {
                None => format!("the assembly's {shown}, on line {line}"),
                Some(Names::Tint) => format!(
                    "the {shown} of the IR with Tint's names, which is the assembly's {id} on line {line}"
                ),
                Some(Names::Source) => format!(
                    "the {shown} of the IR with the source's names, which is the assembly's {id} on line {line}"
                ),
            }
        };
        match (&found, readings.next()) {
            (None, _) => {
                let message = match defined {
                    Some(_) => format!("{shown} has no value in the IR"),
                    None => format!("the module has no value {shown}"),
                };
                findings.add(Finding::error(NO_SUCH_VALUE, span, message));
            }
            (Some(found), Some(other)) => {
                let message =
                    format!("this is the route of {}, and not of {}", tell(found), tell(&other));
                findings.add(Finding::warning(AMBIGUOUS_NAME, span, message));
            }
            (Some(found @ (Some(_), ..)), None) if defined.is_some() => {
                let message = format!(
                    "the assembly's {shown} has no value, so this is the route of {}",
                    tell(found)
                );
                findings.add(Finding::warning(AMBIGUOUS_NAME, span, message));
            }
            _ => {}
        }
        found.map(|(_, route, selected)| (selected, route))
    }

    /// The different things that a name may mean, each with the names under which the IR prints it
    /// so. Names that were not seen count only if nothing else fits.
    pub(super) fn readings(
        &self,
        name: &str,
        seen: Option<Names>,
    ) -> Vec<(Option<Names>, Selected)> {
        let Some((correspondence, facts)) = self.correspondence().zip(self.facts()) else {
            return Vec::new();
        };
        let mut readings =
            Vec::from_iter(Selected::parse(correspondence, facts, name).map(|id| (None, id)));
        let mut namings = [Names::Tint, Names::Source];
        namings.shared_sort_by_key(|&names| Some(names) != seen);
        for names in namings {
            if seen.is_some_and(|seen| seen != names) && !readings.is_empty() {
                break;
            }
            let value = if names == self.options.names {
                printed_value(correspondence.shown, name)
            } else {
                let (built, findings) = (correspondence.built, &mut Findings::default());
                let options = ReadOptions { names, ..self.options.clone() };
                pipeline::show(&self.checked, built, &options, findings, &mut |_| {})
                    .and_then(|shown| printed_value(&shown, name))
            };
            let selected = value.and_then(|value| Selected::of_value(correspondence, facts, value));
            if let Some(selected) =
                selected.filter(|&new| readings.iter().all(|&(_, old)| old != new))
            {
                readings.push((Some(names), selected));
            }
        }
        readings
    }

    pub(super) fn route_of(&self, selected: Selected) -> Option<Route> {
        let correspondence = self.correspondence()?;
        let mut route = route::route(self.router()?, selected)?;
        let (module, sources) = (&self.checked.module, self.sources());
        let origins = &correspondence.built.ir.origins;
        let index = match selected {
            Selected::Subject(subject) => {
                origins.id_of(subject).and_then(|id| module.definition(id))
            }
            Selected::Write(instruction) => correspondence.origin(instruction),
            Selected::Held(_) => None,
        };
        let subject = match selected {
            Selected::Subject(subject) => Some(subject),
            Selected::Held(value) => correspondence.built.subject(value),
            Selected::Write(_) => None,
        };
        if let Some(id) = subject.and_then(|subject| origins.id_of(subject)) {
            route.variable = sources.variable(id).map(String::from);
        }
        route.source = index.and_then(|index| sources.line(module, index));
        Some(route)
    }
}

fn printed_value(Shown { printed, .. }: &Shown, name: &str) -> Option<ValueId> {
    let name = name.trim_start_matches(['%', '$']);
    printed
        .values
        .keys()
        .find(|&value| printed.value_name(value).is_some_and(|it| it[1..] == *name))
}
