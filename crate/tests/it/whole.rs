//! Checks that routes are whole, against the printed IR alone. It needs source names.
//!
//! For every argument of a terminator, the route of the value that is passed and the route of the
//! value that receives it both have that exit, and the arrows into and out of it. Each route is
//! asked for as a person would: by a click on the value's definition, or on a constant itself.

use std::collections::{HashMap, HashSet};

use spirv_throughline::ide::{Analysis, Pane, Position};
use spirv_throughline::{Role, Route};

use crate::complete::{argument_lists, column};

/// A line and a column of the IR.
type Spot = (u32, u32);

struct Argument {
    at: Spot,
    /// Where the value is defined. None for a constant.
    passed: Option<Spot>,
    receiver: Spot,
}

/// The name that a text starts with.
fn name(text: &str) -> &str {
    text.split([' ', ',', ':', '>', ')']).next().unwrap_or_default()
}

/// Reads every argument from the text, with the two definitions that it joins.
fn arguments(ir: &str) -> Vec<Argument> {
    let (mut values, mut receivers) = (HashMap::new(), HashMap::new());
    for (number, line) in (1..).zip(ir.lines()) {
        let defined: Vec<_> = (line.match_indices('%'))
            .map(|(at, _)| (at, name(&line[at..])))
            .filter(|(at, name)| line[at + name.len()..].starts_with(':'))
            .map(|(at, name)| (name, (number, column(line, at))))
            .collect();
        let label = Some(name(line.trim_start())).filter(|first| first.starts_with("$B"));
        if let Some(target) = label.or(line.split_once("{  # ").map(|(_, control)| name(control))) {
            receivers.insert(target, Vec::from_iter(defined.iter().map(|&(_, spot)| spot)));
        }
        for (name, spot) in defined {
            values.entry(name).or_insert(spot);
        }
    }
    let mut found = Vec::new();
    for (number, line) in (1..).zip(ir.lines()) {
        for list in argument_lists(line) {
            let (before, comment) = (&line[..list[0]], line.rsplit("  # ").next().unwrap());
            let after = |mark| name(comment.split_once(mark).unwrap().1).trim_end_matches(']');
            let target = match before.strip_suffix(" [ ").and_then(|it| it.rsplit(' ').next()) {
                Some("exit_loop:") => after("exit_loop "),
                Some("next_iteration:") => after("f: "),
                Some(case) => case,
                None => name(comment.trim_start_matches("-> ")),
            };
            assert_eq!(list.len(), receivers[target].len(), "{line}");
            found.extend(list.iter().zip(&receivers[target]).map(|(&at, &receiver)| Argument {
                at: (number, column(line, at)),
                passed: values.get(name(&line[at..])).copied(),
                receiver,
            }));
        }
    }
    found
}

/// What a route marks and draws in the IR.
struct Drawn {
    exits: HashSet<Spot>,
    arrivals: HashSet<Spot>,
    arrows: HashSet<(u32, u32)>,
}

impl Drawn {
    fn new(route: &Route) -> Self {
        let spots = |roles: &[Role]| {
            let steps = route.origins.iter().chain(&route.steps);
            let ranges = steps.filter(|it| roles.contains(&it.role)).filter_map(|it| it.place.ir);
            ranges.map(|range| (range.line, range.column)).collect()
        };
        Self {
            exits: spots(&[Role::Exit]),
            arrivals: spots(&[Role::Arrival, Role::Definition]),
            arrows: route.arrows.iter().map(|arrow| (arrow.from, arrow.to)).collect(),
        }
    }

    fn lacks(&self, &Argument { at, passed, receiver }: &Argument) -> Option<&'static str> {
        let joins = |from: Spot, to: Spot| from.0 == to.0 || self.arrows.contains(&(from.0, to.0));
        let parts = [
            (self.exits.contains(&at), "the exit"),
            (self.arrivals.contains(&receiver), "the arrival"),
            (passed.is_none_or(|passed| joins(passed, at)), "the arrow to the exit"),
            (joins(at, receiver), "the arrow from the exit"),
        ];
        parts.into_iter().find(|&(has, _)| !has).map(|(_, what)| what)
    }
}

/// Gives the number of arguments. `alter` may damage each route, to show that the check notices.
pub fn check(analysis: &Analysis, ir: &str, alter: fn(&mut Route)) -> Result<usize, String> {
    let (arguments, mut asked) = (arguments(ir), HashMap::<_, (_, Vec<_>)>::new());
    for argument in &arguments {
        for (line, column) in [argument.passed.unwrap_or(argument.at), argument.receiver] {
            let position = Position { pane: Pane::Ir, line, column };
            let id = analysis.selects(position).ok_or(format!("{line}:{column} has no route"))?;
            asked.entry(id).or_insert((position, Vec::new())).1.push(argument);
        }
    }
    for (id, (position, arguments)) in asked {
        let mut route = analysis.inspect(position).route.ok_or(format!("{id} has no route"))?;
        alter(&mut route);
        let drawn = Drawn::new(&route);
        for argument in arguments {
            if let Some(what) = drawn.lacks(argument) {
                return Err(format!("the route of {id} lacks {what} at {:?}", argument.at));
            }
        }
    }
    Ok(arguments.len())
}
