//! Tells why only some lanes may reach a derivative or a barrier: as a warning, and as a route from
//! what differs between them to the branch that parts them.

use super::selected::position;
use super::{Router, Side, clipped};
use crate::dataflow::{Cause, Hazard, Site};
use crate::diagnostic::Finding;
use crate::divergence::{DIVERGENT_BARRIER, DIVERGENT_DERIVATIVE};
use crate::ir::{ControlId, Convergence, InstructionId, Kind, Source, Target, Terminator, ValueId};
use crate::spirv::Op;
use crate::text::Span;
use crate::{Lanes, Place, Role};

/// What the id of a cause's route starts with. The position of its instruction follows.
pub(in crate::ide) const CAUSE: &str = "cause:";

impl Router<'_> {
    pub(super) fn cause_id(&self, hazard: &Hazard) -> Option<String> {
        Some(CAUSE.to_owned() + &position(self.correspondence, hazard.instruction)?)
    }

    pub(super) fn warning(&self, hazard: &Hazard) -> Finding {
        let is_barrier = self.ir.convergence(hazard.instruction) == Some(Convergence::Barrier);
        let code = if is_barrier { DIVERGENT_BARRIER } else { DIVERGENT_DERIVATIVE };
        let span = self.correspondence.origin_span(hazard.instruction);
        let mut warning = Finding::warning(code, span, self.danger(hazard));
        let Some(cause) = &hazard.cause else { return warning };
        warning.route = self.cause_id(hazard);
        if let Some(branch) = self.branch(cause) {
            warning = warning
                .related(self.correspondence.origin_span(branch), "the lanes part at this branch");
        }
        match self.start(cause, hazard.needs) {
            Some((name, text, _, span)) => {
                warning.message += &format!(", as a branch depends on {name}");
                warning.related(span, text)
            }
            None => warning,
        }
    }

    fn danger(&self, &Hazard { instruction, needs, .. }: &Hazard) -> String {
        let (what, group) = (self.describe(instruction), group(needs));
        match self.ir.convergence(instruction) {
            Some(Convergence::Barrier) => {
                format!("{what} waits for its whole {group}, but only some lanes may reach it")
            }
            _ => format!(
                "{what} takes a derivative over its {group}, but only some lanes may reach it"
            ),
        }
    }

    /// The last branch of a cause.
    fn branch(&self, cause: &Cause) -> Option<InstructionId> {
        cause.sites.iter().rev().find_map(|site| match *site {
            Site::Instruction(it)
                if matches!(self.ir.op(it), Some(Op::BranchConditional | Op::Switch)) =>
            {
                Some(it)
            }
            _ => None,
        })
    }

    /// What differs to begin with: its name, a sentence, and its spans in the IR and the assembly.
    fn start(&self, cause: &Cause, within: Lanes) -> Option<(String, String, Span, Span)> {
        let (ir, correspondence, group) = (self.ir, self.correspondence, group(within));
        let (value, name) = match (&cause.input, cause.sites.first()?) {
            (Some(place), _) => {
                let root = place.root.pointer().unwrap_or(place.region.pointer());
                (root, self.place_name(place, root))
            }
            (None, &Site::Value(value)) => (value, self.spoken(value)),
            (None, site) => {
                let instruction = site.instruction(ir)?;
                let what = self.describe(instruction);
                let text = format!("what {what} writes may differ within a {group}");
                return Some((
                    what,
                    text,
                    self.instruction_span(instruction),
                    correspondence.origin_span(instruction),
                ));
            }
        };
        let text = match ir.source(value) {
            _ if cause.input.is_some() => format!("the input {name} may differ within a {group}"),
            Source::Result(maker, _) => {
                format!("{} may differ within a {group}", self.describe(maker))
            }
            _ => format!("nothing is known of what callers pass for {name}"),
        };
        let span = correspondence.definition_span(correspondence.built.subject(value)?);
        Some((name, text, self.value_span(value), span))
    }

    /// The route of a warning.
    pub(super) fn cause(&mut self, hazard: &Hazard) -> Option<()> {
        let (correspondence, cause, end) =
            (self.correspondence, hazard.cause.as_ref()?, hazard.instruction);
        let place = correspondence.instruction(end);
        self.route.title = self.title_of(end);
        self.say(self.danger(hazard) + ".");
        let (mut last, mut sites) = (Span::default(), &cause.sites[..]);
        if let Some((name, text, shown, span)) = self.start(cause, hazard.needs) {
            let line =
                self.branch(cause).map(|branch| correspondence.instruction(branch).assembly.line);
            let at = line.map_or("a branch".into(), |line| format!("the branch on line {line}"));
            self.say(format!("They part at {at}, which depends on {name}."));
            self.step(
                Side::Origins,
                Role::Origin,
                capitalized(&text),
                correspondence.place(shown, span),
            );
            (last, sites) = (shown, &sites[usize::from(cause.input.is_none())..]);
        }
        if !cause.is_whole {
            self.say("The first steps after that are left out: a cause has a limit.".into());
        }
        for (at, &site) in sites.iter().enumerate() {
            let next = sites.get(at + 1).and_then(|next| next.instruction(self.ir)).unwrap_or(end);
            let Some((role, text, shown, place)) = self.link(site, next) else { continue };
            self.step(Side::Origins, role, text, place);
            self.arrow(last, shown, role);
            last = if shown.end > 0 { shown } else { last };
        }
        self.arrow(last, self.instruction_span(end), Role::Use);
        let text = format!("{} needs all lanes of its {}", self.describe(end), group(hazard.needs));
        self.step(Side::Onwards, Role::Definition, text, place);
        self.route.is_whole &= cause.is_whole;
        Some(())
    }

    /// One step of a cause, with its span in the IR. `next` is the instruction that it leads to.
    fn link(&self, site: Site, next: InstructionId) -> Option<(Role, String, Span, Place)> {
        let (ir, correspondence) = (self.ir, self.correspondence);
        let instruction = match site {
            Site::Value(value) => return self.divergent_value(value),
            _ => site.instruction(ir)?,
        };
        let what = self.describe(instruction);
        let (role, text) = match (ir.kind(instruction), ir.callee(instruction)) {
            (Kind::Control(control), _) => (Role::Exit, self.parting(control, next)),
            (Kind::Terminator(Terminator::BreakIf), _) => {
                (Role::Exit, "Lanes leave the loop here in different iterations".into())
            }
            (_, Some(callee)) => {
                let flow = &self.facts.dataflow.flow;
                let way = if flow.function(next) == Some(callee) {
                    "takes the difference into"
                } else {
                    "brings a difference out of"
                };
                (Role::Exit, format!("{what} {way} {}", self.spoken(ir.function_value(callee))))
            }
            _ => {
                let stored = ir.operands(instruction).get(1).and_then(|&it| self.stored_to(it));
                (
                    Role::Store,
                    format!(
                        "{what} makes {} differ",
                        stored.as_deref().unwrap_or("what it writes")
                    ),
                )
            }
        };
        Some((
            role,
            text,
            self.instruction_span(instruction),
            correspondence.instruction(instruction),
        ))
    }

    fn divergent_value(&self, value: ValueId) -> Option<(Role, String, Span, Place)> {
        let (ir, correspondence, shown) = (self.ir, self.correspondence, self.value_span(value));
        let (role, text, span) = match (ir.as_receiver(value), ir.source(value)) {
            (Some((target, _)), _) => {
                let text =
                    format!("{}, {}, differs", self.printed(value), self.receiver_name(target));
                let phi = correspondence.built.merged_subject(value).filter(|&it| self.is_phi(it));
                (
                    Role::Arrival,
                    text,
                    phi.map_or_else(
                        || self.label_span(value, target),
                        |it| correspondence.definition_span(it),
                    ),
                )
            }
            (None, Source::Result(maker, _)) => {
                let role = if ir.op(maker) == Some(Op::Load) { Role::Load } else { Role::Use };
                let index = correspondence.origin(maker)?;
                (
                    role,
                    format!("{} differs", self.describe(maker)),
                    correspondence.checked.module.result_span(index),
                )
            }
            (None, _) => {
                let span = correspondence.definition_span(correspondence.built.subject(value)?);
                (Role::Arrival, format!("The parameter {} differs", self.spoken(value)), span)
            }
        };
        Some((role, text, shown, correspondence.place(shown, span)))
    }

    /// How a control with a divergent condition bears on an instruction.
    fn parting(&self, control: ControlId, next: InstructionId) -> String {
        let (ir, scopes) = (self.ir, &self.facts.dataflow.flow.scopes);
        let name = clipped(self.correspondence.control_name(Target::After(control)));
        let parts = format!("Lanes take different blocks of {name}");
        if scopes.control_encloses(ir, control, scopes.time(next)) {
            return parts;
        }
        let exits = ir.blocks(control).iter().filter_map(|&block| ir.terminator(block));
        let leaves = |&exit: &InstructionId| match ir.edges(exit).first() {
            Some(&edge) => ir.control_of(ir.target(edge)) != Some(control),
            None => ir.kind(exit) != Kind::Terminator(Terminator::Unreachable),
        };
        let Some(exit) = exits.into_iter().find(leaves) else { return parts };
        let target = ir.edges(exit).first().map(|&edge| ir.target(edge));
        format!("{parts}, and only some leave it by {}", self.way_out(exit, target))
    }
}

fn group(lanes: Lanes) -> &'static str {
    match lanes {
        Lanes::Quad => "quad",
        Lanes::Subgroup => "subgroup",
        Lanes::Workgroup => "workgroup",
    }
}

fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
